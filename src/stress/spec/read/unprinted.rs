//! Works out the numbers that `let` defines, which an input does not print.
//!
//! Such an input is read twice. The first reading allows whatever some value of those numbers would
//! allow, and takes each from its first use. The second holds the input to the values that it found.

use std::ops::Range;

use super::Reader;
use crate::stress::spec::error::Fault;
use crate::stress::spec::expression::{Expression, Interval, Name};
use crate::text::quoted;

#[derive(Clone)]
pub(super) enum Unprinted<'a> {
    /// This is the first reading, and it has yet to find these variables.
    Sought(Vec<usize>),
    /// All the values of the first reading.
    Known(&'a [i128]),
}

impl Unprinted<'_> {
    pub fn are_sought(&self) -> bool {
        matches!(self, Self::Sought(_))
    }
}

impl Reader<'_> {
    pub(super) fn possible_values(&self, expression: &Expression) -> Interval {
        let Unprinted::Sought(sought) = &self.unprinted else {
            return Interval::point(self.scope.value(expression));
        };
        expression.interval(&|name| match name {
            Name::Variable(id) if sought.contains(&id) => self.scope.spec.limits_of(name),
            // A sum may have gained a term before a number in that term was found.
            Name::Sum(_) => self.scope.spec.limits_of(name),
            _ => Interval::point(self.scope.value_of(name)),
        })
    }

    pub(super) fn bounds(&self, variable: usize) -> Interval {
        let variable = &self.scope.spec.variables[variable];
        let [low, high] = [&variable.low, &variable.high].map(|it| self.possible_values(it));
        Interval::new(low.low, high.high)
    }

    pub(super) fn unprinted_number(&mut self, id: usize) -> Result<(), Fault> {
        let bounds = self.bounds(id);
        let value = match &mut self.unprinted {
            Unprinted::Sought(sought) => {
                if !sought.contains(&id) {
                    sought.push(id);
                }
                // If no row uses the number, it only bounds others, so the greatest allows the most.
                bounds.high
            }
            Unprinted::Known(values) => *values.get(self.document.values.len()).unwrap_or(&0),
        };
        if !bounds.contains(value) {
            let range = quoted(&self.scope.spec.text()[self.scope.spec.variables[id].span.clone()]);
            let why = format!("this needs {value} for a `let`, which is outside {range}");
            return Err(Fault::new(self.cursor.peek(), why));
        }
        self.push(id, value, bounds);
        Ok(())
    }

    /// Learns what it can from the value that an expression has at this place of the input.
    pub(super) fn work_out(
        &mut self,
        expression: &Expression,
        value: i128,
        place: Range<usize>,
    ) -> Result<(), Fault> {
        if let Unprinted::Sought(sought) = &mut self.unprinted {
            let mut unknown = expression.variables();
            unknown.retain(|id| sought.contains(id));
            if let [id] = unknown[..]
                && expression.can_be_solved_for(Name::Variable(id))
            {
                let of = |name| self.scope.value_of(name);
                if let Some(found) = expression.solved_for(Name::Variable(id), value, &of) {
                    sought.retain(|&other| other != id);
                    self.scope.set(id, found);
                    self.document.values[self.places[id]] = found;
                } else if expression.value(&of) != value {
                    return Err(misfit(value, place));
                }
            }
        }
        if self.possible_values(expression).contains(value) {
            Ok(())
        } else {
            Err(misfit(value, place))
        }
    }
}

fn misfit(value: i128, place: Range<usize>) -> Fault {
    Fault::new(place, format!("no value of the `let` gives {value} here"))
}
