//! A solver with a generator, a reference and a planted fault.

use casebook::{Choices, InputError, Problem, Solver, Tokens};

/// Adds numbers, but leaves out any that is at least its second field.
pub struct Sum(pub &'static str, pub i64);

fn numbers(input: &str) -> Result<Vec<i64>, InputError> {
    let mut tokens = Tokens::new(input);
    let count: usize = tokens.integer("the count", 0..)?;
    (0..count).map(|_| tokens.integer("a number", -1000..=1000)).collect()
}

impl Solver for Sum {
    fn problem(&self) -> Problem {
        Problem::new(self.0)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        Ok(numbers(input)?.into_iter().filter(|&number| number < self.1).sum::<i64>().to_string())
    }

    /// A count and a loop, which is harder to shrink than a list.
    fn generate(&self, choices: &mut Choices) -> Option<String> {
        let count = choices.number(0..=choices.size() + 20);
        Some(
            (0..count).fold(count.to_string(), |text, _| {
                format!("{text} {}", choices.signed(-1000..=110))
            }),
        )
    }

    fn reference(&self, input: &str) -> Option<String> {
        Some(numbers(input).ok()?.into_iter().sum::<i64>().to_string())
    }
}
