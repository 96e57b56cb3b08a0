//! Draws one number, by its style and within what its requirements allow.

use std::ops::Range;

use super::draw::{Draw, LARGEST_SIZE, Random, SMALL_SIZE};
use super::outlook::{LaterRows, Outlook};
use super::style::{Meaning, Position, Style};
use crate::stress::spec::expression::Interval;
use crate::stress::spec::grammar::{Form, Node, Spec};
use crate::stress::spec::scope::Scope;

/// A count inside a `repeat` shares this many rows with its other repetitions, or its own limit if
/// that is more. Statements often give a limit for each test that all tests together could not have.
const SHARED_ROWS: i128 = 1_000_000;
/// How far from a value that fails its neighbours are tried. The gaps between primes are shorter.
const SEARCH_DISTANCE: i128 = 200;
/// Narrowing a range takes about as long as drawing this many values.
const NARROWING_COST: usize = 30;
/// After so many, rows no longer take a fair share of a sum, which is what needs narrowing in each.
const MOST_NARROWINGS: usize = 30_000;

/// Why an attempt has failed. Each holds a place in one of the spec's tables.
#[derive(Clone, Copy)]
pub(super) enum Unmet {
    EmptyRange(usize),
    Requirement(usize),
    DistinctRows(usize),
    EmptyMultiset(usize),
    SizeLimit(usize),
}

/// The sequences around the value that is being drawn.
#[derive(Clone, Copy)]
pub(super) struct Surrounding {
    innermost: Option<usize>,
    /// The product of their counts.
    rows: i128,
}

pub(super) struct NumberSource<'a> {
    pub scope: Scope<'a>,
    pub random: Random,
    /// How many more values may be drawn in vain.
    pub allowance: usize,
    draw: Draw,
    later_rows: LaterRows,
    /// This input takes one alternative far more often than the others.
    favourite: Option<usize>,
    /// The first half of the queries all add to a multiset, which would otherwise stay small.
    fills_first: bool,
    styles: Vec<Option<Style>>,
    /// The range that each variable's requirements left it the last time that they mattered.
    last_narrowed: Vec<Option<Interval>>,
    narrowings: usize,
    counts: Vec<usize>,
    pub surrounding: Surrounding,
}

impl<'a> NumberSource<'a> {
    pub fn new(spec: &'a Spec, draw: Draw, mut random: Random, allowance: usize) -> Self {
        Self {
            scope: Scope::new(spec),
            allowance,
            draw,
            later_rows: random.pick(&[LaterRows::Alike, LaterRows::Alike, LaterRows::Free]),
            favourite: random.one_in(4).then(|| random.below(1000)),
            fills_first: !spec.multiset_names.is_empty()
                && (draw.size >= LARGEST_SIZE || random.one_in(3)),
            random,
            styles: vec![None; spec.variables.len()],
            last_narrowed: vec![None; spec.variables.len()],
            narrowings: 0,
            counts: vec![0; spec.sequences.len()],
            surrounding: Surrounding { innermost: None, rows: 1 },
        }
    }

    /// Gives the surrounding to put back when the sequence ends.
    pub fn start_sequence(&mut self, id: usize, count: usize) -> Surrounding {
        self.scope.start_sequence(id);
        self.counts[id] = count;
        if self.random.one_in(2) {
            self.styles[self.scope.spec.sequences[id].variables.clone()].fill(None);
        }
        let rows = self.surrounding.rows.saturating_mul(count.max(1) as i128);
        std::mem::replace(&mut self.surrounding, Surrounding { innermost: Some(id), rows })
    }

    pub fn waste(&mut self, values: usize) {
        self.allowance = self.allowance.saturating_sub(values + 1);
    }

    /// What is left of the allowance, once this attempt has failed with so many values.
    pub fn allowance_after_failure(mut self, values: usize) -> usize {
        self.waste(values + self.styles.len() + 10 + NARROWING_COST * self.narrowings);
        self.allowance
    }

    /// Widens the choice for these variables, as a row has failed so many times.
    pub fn vary(&mut self, variables: Range<usize>, failures: usize) {
        if failures >= 3 {
            let reach = 1 << (failures * failures / 9).min(100);
            self.styles[variables].fill(Some(Style::varied(&mut self.random, reach + 1)));
        }
    }

    pub fn choose(&mut self, alternatives: &[Vec<Node>]) -> usize {
        let Position { row, rows } = self.position();
        if self.fills_first && row < rows / 2 {
            let adds = |at: &usize| alternatives[*at].iter().any(|it| matches!(it, Node::Add(_)));
            let adding = Vec::from_iter((0..alternatives.len()).filter(adds));
            if !adding.is_empty() {
                return self.random.pick(&adding);
            }
        }
        let alternatives = alternatives.len();
        match self.favourite {
            Some(favourite) if !self.random.one_in(4) => favourite % alternatives,
            _ => self.random.below(alternatives),
        }
    }

    /// Its range must have that many.
    pub fn distinct_values(&mut self, id: usize, count: usize) -> Vec<i128> {
        let range = self.scope.bounds(id);
        self.style(id, range).distinct_values(&mut self.random, range, count)
    }

    /// Draws a whole list of a plain number at once. `None` if its range leaves no choice.
    pub fn plain_values(&mut self, id: usize, rows: usize) -> Option<impl Iterator<Item = i128>> {
        let range = self.scope.bounds(id);
        if rows == 0 || range.width() <= 0 {
            return None;
        }
        let spread = self.style(id, range).within(range);
        Some((0..rows).map(move |row| spread.value(&mut self.random, Position { row, rows })))
    }

    pub fn draw(&mut self, id: usize) -> Result<i128, Unmet> {
        let (variable, mut range) = (&self.scope.spec.variables[id], self.scope.bounds(id));
        if let Form::Letter { marks, .. } = variable.form {
            range.high -= marks as i128;
        }
        if range.is_empty() {
            return Err(Unmet::EmptyRange(id));
        }
        let mut value = self.propose(id, range);
        if !variable.requirements.is_empty() && !self.suits(id, value, self.later_rows) {
            value = self.draw_within_requirements(id, range)?;
        }
        self.scope.set(id, value);
        Ok(value)
    }

    /// Takes the least or the greatest member more often than the others, as solutions go wrong there.
    pub fn draw_member(&mut self, multiset: usize) -> Result<i128, Unmet> {
        let members = self.scope.multiset(multiset);
        let span = members.span().ok_or(Unmet::EmptyMultiset(multiset))?;
        let any = self.random.within(span);
        let near = self.random.pick(&[any, any, any, any, span.low, span.high]);
        Ok(members.nearest(near).unwrap_or(span.low))
    }

    fn outlook(&self, variable: usize, later_rows: LaterRows) -> Outlook<'_> {
        Outlook { scope: &self.scope, counts: &self.counts, variable, later_rows }
    }

    fn suits(&self, id: usize, value: i128, later_rows: LaterRows) -> bool {
        self.outlook(id, later_rows).obstacle(Interval::point(value)).is_none()
    }

    fn draw_within_requirements(&mut self, id: usize, range: Interval) -> Result<i128, Unmet> {
        // Narrowing takes many steps, and in a long list it mostly ends where it did a row before.
        let is_long = self.position().rows > 20_000;
        if let Some(last) = self.last_narrowed[id].map(|it| it.overlap(range))
            && is_long
            && !last.is_empty()
        {
            let value = self.propose(id, last);
            if self.suits(id, value, self.later_rows) {
                return Ok(value);
            }
        }
        self.narrowings += 1;
        if self.narrowings > MOST_NARROWINGS {
            self.later_rows = LaterRows::Free;
        }
        let narrowed = |later_rows| self.outlook(id, later_rows).narrowed(range);
        let narrowed = narrowed(self.later_rows).or_else(|| narrowed(LaterRows::Free));
        self.last_narrowed[id] = narrowed;
        let range = narrowed.unwrap_or(range);
        let value = self.propose(id, range);
        let distance = if narrowed.is_some() { range.width().min(SEARCH_DISTANCE) } else { 0 };
        let neighbours = (0..=distance).flat_map(|distance| [value - distance, value + distance]);
        let mut neighbours = neighbours.filter(|it| range.contains(*it));
        if let Some(value) = neighbours.find(|it| self.suits(id, *it, LaterRows::Free)) {
            return Ok(value);
        }
        self.waste(distance as usize + 20);
        let obstacle = self.outlook(id, LaterRows::Free).obstacle(Interval::point(value));
        Err(obstacle.map_or(Unmet::EmptyRange(id), Unmet::Requirement))
    }

    fn position(&self) -> Position {
        let position = |id: usize| Position { row: self.scope.rows[id], rows: self.counts[id] };
        self.surrounding.innermost.map(position).unwrap_or_default()
    }

    fn style(&mut self, id: usize, range: Interval) -> Style {
        let variable = &self.scope.spec.variables[id];
        let meaning = match variable.form {
            Form::Letter { .. } => Meaning::Letter,
            _ if variable.indexes.is_some() => Meaning::Index,
            _ => Meaning::Number,
        };
        let range = if meaning == Meaning::Number { variable.limits } else { range };
        *self.styles[id]
            .get_or_insert_with(|| Style::new(&mut self.random, self.draw, meaning, range))
    }

    fn propose(&mut self, id: usize, range: Interval) -> i128 {
        if range.width() == 0 {
            range.low
        } else if self.scope.spec.variables[id].is_count {
            self.propose_count(id, range)
        } else if self.draw.size >= LARGEST_SIZE && self.surrounding.innermost.is_none() {
            let any = self.random.within(range);
            self.random.pick(&[range.high, range.high, range.high, any])
        } else {
            let position = self.position();
            self.style(id, range).within(range).value(&mut self.random, position)
        }
    }

    fn propose_count(&mut self, id: usize, range: Interval) -> i128 {
        let Surrounding { rows, innermost } = self.surrounding;
        let mut reach = self.draw.count_reach(range.width());
        if innermost.is_some() {
            let shared = self.draw.count_reach(range.high.max(SHARED_ROWS)).max(200) / rows;
            reach = reach.min((shared - range.low).max(1));
        }
        let most = range.low + reach;
        if self.draw.size <= SMALL_SIZE {
            let any = self.random.within(Interval::new(range.low, most));
            return self.random.pick(&[any, any, most]);
        }
        // Where two counts cannot both be at their limits, each gets its turn.
        if self.outlook(id, LaterRows::Free).restricts_later_counts(most) || self.crowds(id, most) {
            let any = range.low + self.random.of_any_magnitude(reach);
            return self.random.pick(&[range.low, any, most]);
        }
        if self.draw.size >= LARGEST_SIZE {
            most
        } else {
            most - self.random.of_any_magnitude(reach / 2)
        }
    }

    /// Whether so many rows would keep a count inside them from its limit.
    fn crowds(&self, id: usize, rows: i128) -> bool {
        let spec = self.scope.spec;
        let counted = spec.sequences.iter().filter(|it| it.count.variables().contains(&id));
        let mut inner = counted.flat_map(|it| &spec.variables[it.variables.clone()]);
        inner.any(|it| it.is_count && it.limits.high.saturating_mul(rows) > SHARED_ROWS)
    }
}
