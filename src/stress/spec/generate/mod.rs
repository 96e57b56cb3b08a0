//! Draws inputs from a spec.

mod attempt;
mod draw;
mod edges;
mod numbers;
mod outlook;
mod style;

use attempt::Attempt;
use draw::Random;
pub(crate) use draw::{Draw, FIRST_WIDE_SIZE, LARGEST_SIZE, SMALL_SIZE};
use numbers::{NumberSource, Unmet};

use super::error::{Fault, SpecError};
use super::grammar::Spec;

/// How many values may be drawn in vain for one input. This many take about a second at most.
const ALLOWANCE: usize = 2_000_000;
/// After this many attempts at the size that was asked for, other sizes are tried.
const ATTEMPTS_AT_ONE_SIZE: usize = 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum GenerateError {
    /// A smaller size may do.
    #[error(transparent)]
    TooLarge(SpecError),
    #[error(transparent)]
    Unmet(SpecError),
}

impl Spec {
    pub(crate) fn generate(&self, draw: Draw) -> Result<String, GenerateError> {
        let (mut random, mut allowance) = (Random::new(draw.seed), ALLOWANCE);
        let mut attempts = 0;
        loop {
            attempts += 1;
            let size = if attempts <= ATTEMPTS_AT_ONE_SIZE {
                draw.size
            } else {
                1 + random.below(draw.size.max(SMALL_SIZE))
            };
            let draw = Draw { size, seed: if attempts == 1 { draw.seed } else { random.seed() } };
            let numbers = NumberSource::new(self, draw, Random::new(random.seed()), allowance);
            let mut attempt = Attempt::new(numbers);
            let Err(unmet) = attempt.nodes(&self.body) else {
                let too_long =
                    Fault::new(0..0, "the input would be larger than the limit of 128 MiB");
                return self
                    .write(&attempt.values)
                    .ok_or_else(|| GenerateError::TooLarge(too_long.in_spec(&self.source)));
            };
            let drawn = attempt.values.len() + attempt.repeated_values;
            allowance = attempt.numbers.allowance_after_failure(drawn);
            if allowance == 0 || matches!(unmet, Unmet::SizeLimit(_)) {
                return Err(self.explain(unmet));
            }
        }
    }

    fn explain(&self, unmet: Unmet) -> GenerateError {
        let (span, cause) = match unmet {
            Unmet::SizeLimit(id) => {
                let why = "the input would have more than ten million items, which is the limit; lower a bound or the size, or add a `require`";
                let fault = Fault::new(self.sequences[id].span.clone(), why);
                return GenerateError::TooLarge(fault.in_spec(&self.source));
            }
            Unmet::EmptyMultiset(id) => {
                (&self.multiset_names[id], "this has no member when one is needed")
            }
            Unmet::EmptyRange(id) => (&self.variables[id].span, "this range is empty"),
            Unmet::Requirement(id) => {
                (&self.requirements[id].span, self.requirements[id].why_unmet())
            }
            Unmet::DistinctRows(id) => {
                (&self.sequences[id].span, "there were too few distinct values for this")
            }
        };
        let fault = Fault::new(span.clone(), format!("{cause}, in every input that was tried"));
        GenerateError::Unmet(fault.in_spec(&self.source))
    }
}
