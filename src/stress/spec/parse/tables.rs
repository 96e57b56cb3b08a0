//! Fills a spec's tables as its text is parsed, and knows which names are in reach.

use std::ops::Range;

use super::multisets::Mention;
use crate::model::SpecSource;
use crate::stress::spec::error::{Fault, MOST_ITEMS};
use crate::stress::spec::expression::{Expression, Interval, LARGEST, Name, Operator};
use crate::stress::spec::grammar::{
    Form, Layout, Order, Requirement, Sequence, Shape, Spec, Sum, Variable,
};
use crate::text::{did_you_mean, quoted};

const DEEPEST_NESTING: usize = 10;
pub(super) const UNPRINTED_COUNT: &str =
    "a count that is not printed cannot be used in its own rows";
pub(super) const EARLY_SUM: &str =
    "this sum must follow the `repeat` or the list that it runs over";

/// A part of a spec that a name does not outlive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Sequence(usize),
    /// It is known by its place in the text.
    Alternative(usize),
}

/// Whether the names of blocks that have ended may be used, as they may inside `sum(…)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Open,
    EndedToo,
}

pub(super) struct Tables {
    pub spec: Spec,
    /// The blocks around the place that is being parsed, the outermost first.
    pub blocks: Vec<Block>,
    /// The blocks around each variable.
    homes: Vec<Vec<Block>>,
    names: Vec<(String, usize)>,
    pub mentions: Vec<Mention>,
}

impl Tables {
    pub fn new(source: SpecSource) -> Self {
        let (body, variables, sequences, sums, requirements) = Default::default();
        let (unprinted, multiset_names, blocks, homes, names, mentions) = Default::default();
        let spec = Spec {
            source,
            body,
            variables,
            sequences,
            sums,
            requirements,
            unprinted,
            multiset_names,
        };
        Self { spec, blocks, homes, names, mentions }
    }

    fn is_in_reach(&self, variable: usize) -> bool {
        self.blocks.starts_with(&self.homes[variable])
    }

    pub fn enter(&mut self, block: Block, span: Range<usize>) -> Result<(), Fault> {
        self.blocks.push(block);
        if self.blocks.len() > DEEPEST_NESTING {
            return Err(Fault::new(span, format!("a spec may nest {DEEPEST_NESTING} deep")));
        }
        Ok(())
    }

    pub fn innermost_sequence(&self) -> Option<usize> {
        sequences_in(&self.blocks).last().copied()
    }

    pub fn declare(
        &mut self,
        span: Range<usize>,
        [low, high]: [Expression; 2],
        form: Form,
    ) -> Result<usize, Fault> {
        if low != high {
            let is_filled = low.clone().with(Operator::AtMost, high.clone());
            self.require(span.clone(), is_filled, Some("this range is empty"))?;
        }
        let limits = Interval::new(self.spec.limits(&low).low, self.spec.limits(&high).high);
        let (is_count, indexes, requirements, sums) = Default::default();
        let variable =
            Variable { span, low, high, form, limits, is_count, indexes, requirements, sums };
        self.spec.variables.push(variable);
        self.homes.push(self.blocks.clone());
        Ok(self.homes.len() - 1)
    }

    pub fn give_name(&mut self, span: Range<usize>, variable: usize) -> Result<(), Fault> {
        let name = self.spec.source.text[span.clone()].to_owned();
        if self.names.iter().any(|(other, id)| *other == name && self.is_in_reach(*id)) {
            return Err(Fault::new(span, format!("{} is defined already", quoted(name))));
        }
        self.names.push((name, variable));
        Ok(())
    }

    pub fn look_up(&self, span: Range<usize>, reach: Reach) -> Result<Name, Fault> {
        let name = &self.spec.source.text[span.clone()];
        let named = self.names.iter().filter(|(other, _)| other == name);
        let named: Vec<usize> = named.map(|(_, id)| *id).collect();
        let in_reach = named.iter().copied().find(|&id| self.is_in_reach(id));
        let shown = quoted(name);
        let why = match (in_reach, &named[..]) {
            (Some(id), _) => return self.whole_number(span, id),
            (None, &[id]) if reach == Reach::EndedToo => return self.whole_number(span, id),
            (None, []) if name.eq_ignore_ascii_case("index") => match self.innermost_sequence() {
                Some(sequence) if reach == Reach::Open => return Ok(Name::Index(sequence)),
                _ => "`index` stands only inside a `repeat` or a `list`, and in no sum".to_owned(),
            },
            (None, []) if self.names.is_empty() => {
                format!("unknown name {shown}; define it first, as in `{name}=1..100`")
            }
            (None, []) => {
                let names = self.names.iter().map(|(name, _)| name.as_str());
                format!("unknown name {shown}; {}", did_you_mean(name, names))
            }
            _ if reach == Reach::EndedToo => {
                format!("several numbers are named {shown}; give each a name of its own")
            }
            _ => format!("{shown} is known only inside its `repeat`, list or alternative"),
        };
        Err(Fault::new(span, why))
    }

    fn whole_number(&self, span: Range<usize>, variable: usize) -> Result<Name, Fault> {
        match self.spec.variables[variable].form {
            Form::Integer => Ok(Name::Variable(variable)),
            _ => Err(Fault::new(span, "only whole numbers can be used in a bound or a condition")),
        }
    }

    /// The sum of a term over the sequences that have ended around it. `None` if there are none.
    pub fn sum(&mut self, span: Range<usize>, term: &Expression) -> Result<Option<Name>, Fault> {
        let variables = term.variables();
        let Some(&last_variable) = variables.iter().max() else { return Ok(None) };
        let home = &self.homes[last_variable];
        let has_other_names = term.names().len() > variables.len();
        if has_other_names || !variables.iter().all(|&id| home.starts_with(&self.homes[id])) {
            return Err(Fault::new(span, "the numbers in a sum must be of the same `repeat`"));
        }
        let shared = home.iter().zip(&self.blocks).take_while(|(a, b)| a == b).count();
        let (ended, id) = (&home[shared..], self.spec.sums.len());
        let over = sequences_in(ended);
        if ended.is_empty() {
            return Ok(None);
        } else if over.is_empty() || matches!(ended[0], Block::Alternative(_)) {
            return Err(Fault::new(span, EARLY_SUM));
        }
        let mut open_counts = over.iter().filter_map(|&it| self.spec.sequences[it].open_count);
        if open_counts.any(|count| variables.contains(&count)) {
            return Err(Fault::new(span, UNPRINTED_COUNT));
        }
        let is_optional = over.len() < ended.len();
        let mut limits = self.spec.limits(term);
        if is_optional {
            limits = limits.including(0);
        }
        for &sequence in &over {
            let counts = self.spec.limits(&self.spec.sequences[sequence].count);
            let possible = Interval::new(0, MOST_ITEMS as i128);
            let counts = Interval::new(possible.nearest(counts.low), possible.nearest(counts.high));
            limits = Operator::Multiply.over(limits, counts);
        }
        check_size(span, limits)?;
        self.spec.variables[last_variable].sums.push(id);
        self.spec.sequences[over[0]].sums.push(id);
        self.spec.sums.push(Sum { term: term.clone(), last_variable, over, is_optional, limits });
        Ok(Some(Name::Sum(id)))
    }

    /// Adds a requirement, unless it always holds. It is an error if it never does.
    pub fn require(
        &mut self,
        span: Range<usize>,
        condition: Expression,
        cause: Option<&'static str>,
    ) -> Result<Option<usize>, Fault> {
        let truth = self.spec.limits(&condition);
        let requirement = Requirement { span, condition, cause };
        if truth.high == 0 {
            return Err(Fault::new(requirement.span.clone(), requirement.why_unmet()));
        } else if truth.low != 0 {
            return Ok(None);
        }
        let id = self.spec.requirements.len();
        for variable in self.bearing_on(&requirement.condition) {
            self.spec.variables[variable].requirements.push(id);
        }
        self.spec.requirements.push(requirement);
        Ok(Some(id))
    }

    /// The variables that should be drawn with a condition in mind. A condition in an alternative,
    /// or in a sequence that may be empty, does not bind what is outside.
    fn bearing_on(&self, condition: &Expression) -> Vec<usize> {
        let mut variables = condition.variables();
        for name in condition.names() {
            if let Name::Sum(id) = name {
                let Sum { term, over, .. } = &self.spec.sums[id];
                variables.extend(term.variables());
                variables
                    .extend(over.iter().flat_map(|&it| self.spec.sequences[it].count.variables()));
            }
        }
        for id in variables.clone() {
            let Variable { low, high, .. } = &self.spec.variables[id];
            variables.extend(low.variables().into_iter().chain(high.variables()));
        }
        let is_certain = |block: &Block| match block {
            Block::Sequence(id) => self.spec.limits(&self.spec.sequences[*id].count).low > 0,
            Block::Alternative(_) => false,
        };
        variables.retain(|&id| {
            !self.is_in_reach(id) || self.blocks[self.homes[id].len()..].iter().all(is_certain)
        });
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Starts a sequence. Whatever is declared until `end_sequence` is in its body.
    pub fn start_sequence(
        &mut self,
        span: Range<usize>,
        Count { rows: count, open: open_count }: Count,
        layout: Layout,
    ) -> Result<usize, Fault> {
        let is_natural = Expression::Constant(0).with(Operator::AtMost, count.clone());
        let precondition =
            self.require(span.clone(), is_natural, Some("this count is negative"))?;
        self.mark_as_count(&count);
        let (id, first) = (self.spec.sequences.len(), self.spec.variables.len());
        self.spec.sequences.push(Sequence {
            span: span.clone(),
            count,
            open_count,
            body: Vec::new(),
            layout,
            shape: Shape::List(Order::default()),
            variables: first..first,
            preconditions: Vec::from_iter(precondition),
            sums: Vec::new(),
            multisets: Vec::new(),
        });
        self.enter(Block::Sequence(id), span)?;
        Ok(id)
    }

    pub fn end_sequence(&mut self, id: usize) -> &mut Sequence {
        self.blocks.pop();
        let sequence = &mut self.spec.sequences[id];
        sequence.variables.end = self.homes.len();
        sequence
    }

    pub fn mark_as_count(&mut self, count: &Expression) {
        for name in count.names() {
            match name {
                Name::Variable(id) if !self.spec.variables[id].is_count => {
                    self.spec.variables[id].is_count = true;
                    self.mark_as_count(&self.spec.variables[id].low.clone());
                }
                Name::Sum(id) => self.mark_as_count(&self.spec.sums[id].term.clone()),
                _ => {}
            }
        }
    }

    /// Whether an input shows what an unprinted variable is, by a count of rows or by a number.
    fn can_be_worked_out(&self, variable: usize) -> bool {
        let counts = self.spec.sequences.iter().map(|it| &it.count);
        let single_values = self.spec.variables.iter().filter(|it| it.low == it.high);
        let mut shown = counts.chain(single_values.map(|it| &it.low));
        shown.any(|it| it.can_be_solved_for(Name::Variable(variable)))
    }

    /// Only at the end is it known which variables are counts.
    pub fn finish(mut self) -> Result<Spec, Fault> {
        self.finish_multisets()?;
        if let Some(&id) = self.spec.unprinted.iter().find(|&&id| !self.can_be_worked_out(id)) {
            let why = "no input would show this number; use it as a count or print it, with no arithmetic but `+`, `-` and `*`";
            return Err(Fault::new(self.spec.variables[id].span.clone(), why));
        }
        let variables = &mut self.spec.variables;
        for id in 0..variables.len() {
            let bounded_by = |bound: usize| {
                if variables[bound].is_count { Some(bound) } else { variables[bound].indexes }
            };
            variables[id].indexes = variables[id].high.variables().into_iter().find_map(bounded_by);
        }
        Ok(self.spec)
    }
}

#[derive(Clone)]
pub(super) struct Count {
    pub rows: Expression,
    /// The variable that was declared for it, if it is a range.
    pub open: Option<usize>,
}

impl Count {
    pub fn exactly(rows: Expression) -> Self {
        Self { rows, open: None }
    }
}

fn sequences_in(blocks: &[Block]) -> Vec<usize> {
    let sequence = |block: &Block| if let Block::Sequence(id) = block { Some(*id) } else { None };
    blocks.iter().filter_map(sequence).collect()
}

pub(super) fn check_size(span: Range<usize>, limits: Interval) -> Result<(), Fault> {
    if limits.low < -LARGEST || limits.high > LARGEST {
        return Err(Fault::new(
            span,
            "this can exceed 1e30, which is the most that a spec handles",
        ));
    }
    Ok(())
}
