//! One attempt at drawing the values of an input.

use std::collections::HashSet;
use std::ops::Range;

use super::edges;
use super::numbers::{NumberSource, Unmet};
use crate::stress::spec::error::MOST_ITEMS;
use crate::stress::spec::expression::Interval;
use crate::stress::spec::grammar::{Addition, Node, Order, Shape};

/// How often a row is drawn again before the attempt is given up.
const TRIES_PER_ROW: usize = 30;

pub(super) struct Attempt<'a> {
    pub numbers: NumberSource<'a>,
    pub values: Vec<i128>,
    /// The rows that have been started, those that were taken back included.
    rows: usize,
    /// The values of the rows that were taken back because they had occurred before.
    pub repeated_values: usize,
}

impl<'a> Attempt<'a> {
    pub fn new(numbers: NumberSource<'a>) -> Self {
        Self { numbers, values: Vec::new(), rows: 0, repeated_values: 0 }
    }

    pub fn nodes(&mut self, nodes: &[Node]) -> Result<(), Unmet> {
        for node in nodes {
            match node {
                Node::Variable(id) | Node::Let(id) => self.values.push(self.numbers.draw(*id)?),
                Node::Sequence(id) => self.sequence(*id)?,
                Node::Choice(alternatives) => self.choice(alternatives)?,
                Node::Require(id) => self.require(*id)?,
                Node::Add(Addition { multiset, item, keys }) => {
                    let start = self.values.len();
                    self.nodes(item)?;
                    let key = keys.of(self.values[start..].iter().copied());
                    self.numbers.scope.add_member(*multiset, key);
                }
                Node::Member(member) => {
                    let key = self.numbers.draw_member(member.multiset)?;
                    self.numbers.scope.use_member(*member, key);
                    self.values.push(key);
                }
                &Node::Drop(id) => {
                    self.numbers.scope.drop_member(id).ok_or(Unmet::EmptyMultiset(id))?;
                }
                Node::Literal(_) | Node::LineEnd => {}
            }
        }
        Ok(())
    }

    /// An alternative that cannot be met here gives way to another.
    fn choice(&mut self, alternatives: &[Vec<Node>]) -> Result<(), Unmet> {
        let (start, saved) = (self.values.len(), self.numbers.scope.save());
        let first = self.numbers.choose(alternatives);
        let mut tried = 0;
        loop {
            let chosen = (first + tried) % alternatives.len();
            self.values.push(chosen as i128);
            tried += 1;
            match self.nodes(&alternatives[chosen]) {
                Err(unmet)
                    if tried < alternatives.len() && !matches!(unmet, Unmet::SizeLimit(_)) =>
                {
                    self.values.truncate(start);
                    self.numbers.scope.restore(&saved);
                }
                result => return result,
            }
        }
    }

    fn require(&self, id: usize) -> Result<(), Unmet> {
        if self.numbers.scope.meets(id) { Ok(()) } else { Err(Unmet::Requirement(id)) }
    }

    fn sequence(&mut self, id: usize) -> Result<(), Unmet> {
        let sequence = &self.numbers.scope.spec.sequences[id];
        let count = match sequence.open_count {
            Some(open) => self.numbers.draw(open)?,
            None => self.numbers.scope.value(&sequence.count),
        };
        sequence.preconditions.iter().try_for_each(|&it| self.require(it))?;
        if count + self.rows.max(self.values.len()) as i128 > MOST_ITEMS as i128 + 1000 {
            return Err(Unmet::SizeLimit(id));
        }
        self.values.push(count);
        let (count, start) = (count as usize, self.values.len());
        self.rows += count;
        let outer = self.numbers.start_sequence(id, count);
        let drawn = self.rows_of(id, count);
        self.numbers.surrounding = outer;
        drawn?;
        match &sequence.shape {
            Shape::List(Order { is_sorted: true, .. }) => sort(&mut self.values[start..], count),
            Shape::Grid { marks } => self.place_marks(marks.clone(), start, count),
            _ => {}
        }
        Ok(())
    }

    fn rows_of(&mut self, id: usize, count: usize) -> Result<(), Unmet> {
        let sequence = &self.numbers.scope.spec.sequences[id];
        if let Shape::List(Order { is_distinct: false, is_increasing: false, .. }) = sequence.shape
            && let Some(only) = self.numbers.scope.spec.plain_number(id)
            && let Some(values) = self.numbers.plain_values(only, count)
        {
            self.values.extend(values);
            return Ok(());
        }
        let planned = if count == 0 { Vec::new() } else { self.plan(id, count) };
        let width = planned.len() / count.max(1);
        let is_distinct =
            matches!(sequence.shape, Shape::List(order) if order.is_distinct || order.is_unique);
        let mut seen = (is_distinct && width == 0).then(HashSet::new);
        for row in 0..count {
            self.row(id, row, &planned[row * width..][..width], seen.as_mut())?;
        }
        Ok(())
    }

    /// The leading values of each row, if the rows cannot be drawn one by one.
    fn plan(&mut self, id: usize, count: usize) -> Vec<i128> {
        let NumberSource { scope, random, .. } = &mut self.numbers;
        let sequence = &scope.spec.sequences[id];
        match &sequence.shape {
            Shape::Brackets => edges::brackets(random, count),
            Shape::Parents(vertices) => {
                edges::parents(random, count + 1).iter().map(|it| it + vertices.first).collect()
            }
            Shape::Graph(vertices, rules) => {
                let edges = edges::edges(random, scope.value(&vertices.count), count, *rules);
                edges.as_flattened().iter().map(|end| end + vertices.first).collect()
            }
            Shape::List(Order { is_increasing: true, .. }) => {
                let mut firsts = self.numbers.distinct_values(sequence.variables.start, count);
                firsts.sort_unstable();
                firsts
            }
            Shape::List(Order { is_distinct: true, .. }) => match sequence.body[..] {
                [Node::Variable(only)] | [Node::Variable(only), Node::LineEnd]
                    if scope.spec.variables[only].is_alike_in_each_row(id) =>
                {
                    self.numbers.distinct_values(only, count)
                }
                _ => Vec::new(),
            },
            Shape::List(_) | Shape::Grid { .. } => Vec::new(),
        }
    }

    /// `seen` holds the rows so far, if this one must differ from them.
    fn row(
        &mut self,
        id: usize,
        row: usize,
        planned: &[i128],
        mut seen: Option<&mut HashSet<Vec<i128>>>,
    ) -> Result<(), Unmet> {
        let sequence = &self.numbers.scope.spec.sequences[id];
        let (start, saved) = (self.values.len(), self.numbers.scope.save());
        // The last of many distinct rows may have to find the one value that is left.
        let tries = TRIES_PER_ROW + seen.as_ref().map_or(0, |seen| 10 * seen.len());
        let mut tried = 0;
        loop {
            self.numbers.scope.start_row(id, row);
            for (variable, &value) in sequence.variables.clone().zip(planned) {
                self.numbers.scope.set(variable, value);
                self.values.push(value);
            }
            let drawn = self.nodes(&sequence.body[planned.len()..]);
            let unmet = match (drawn, &mut seen) {
                (Ok(()), None) => return Ok(()),
                (Ok(()), Some(seen)) => {
                    let part = self.numbers.scope.spec.distinct_part(id, &self.values[start..]);
                    if seen.insert(part.unwrap_or_default().to_vec()) {
                        return Ok(());
                    }
                    Unmet::DistinctRows(id)
                }
                (Err(unmet), _) => unmet,
            };
            tried += 1;
            // Filling nearly all of a range takes many repeated rows, which are in vain only if the
            // attempt fails in the end.
            if matches!(unmet, Unmet::DistinctRows(own) if own == id) {
                self.repeated_values += self.values.len() - start + 1;
            } else {
                self.numbers.waste(self.values.len() - start);
            }
            if tried == tries || self.numbers.allowance == 0 || matches!(unmet, Unmet::SizeLimit(_))
            {
                return Err(unmet);
            }
            self.values.truncate(start);
            self.numbers.scope.restore(&saved);
            self.numbers.vary(sequence.variables.clone(), tried);
        }
    }

    fn place_marks(&mut self, marks: Range<i128>, start: usize, rows: usize) {
        let Some(&columns) = self.values.get(start) else { return };
        let cells = Interval::new(0, rows as i128 * columns - 1);
        for mark in marks.clone() {
            loop {
                // Two far corners make the longest way through a maze.
                let any = self.numbers.random.within(cells);
                let cell = self.numbers.random.pick(&[any, any, any, cells.low, cells.high]);
                // Each row starts with its length.
                let letter = &mut self.values[start + (cell + cell / columns + 1) as usize];
                if !marks.contains(letter) {
                    *letter = mark;
                    break;
                }
            }
        }
    }
}

/// The rows are all of one length.
fn sort(values: &mut [i128], rows: usize) {
    if values.len() > rows {
        let mut sorted: Vec<&[i128]> = values.chunks(values.len() / rows).collect();
        sorted.sort_unstable();
        let sorted = sorted.concat();
        values.copy_from_slice(&sorted);
    } else {
        values.sort_unstable();
    }
}
