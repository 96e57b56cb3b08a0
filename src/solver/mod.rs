//! What a solver is, and the tools for writing one.

mod choices;
mod error;
mod explanation;
mod function;
mod listing;
mod problem;
mod registry;
mod tokens;

pub use choices::Choices;
pub(crate) use choices::{Recipe, Trace};
pub use error::InputError;
pub(crate) use explanation::Emphasis;
pub use explanation::Explanation;
pub(crate) use listing::{LISTING_FLAG, Listing};
pub(crate) use problem::InputForm;
pub use problem::Problem;
pub use registry::Registry;
pub(crate) use registry::{BUILT_IN_PROBLEMS, Registered};
pub use tokens::Tokens;

/// Turns a problem's input into its output.
///
/// Only [`problem`](Self::problem) and [`solve`](Self::solve) are required. Every method but
/// `problem` runs in a worker process, where a panic, an abort or an endless loop does no harm.
pub trait Solver: Send + Sync + 'static {
    /// The problem's name, limits and description.
    fn problem(&self) -> Problem;

    /// The output for `input`, or the reason why the input is not valid.
    fn solve(&self, input: &str) -> Result<String, InputError>;

    /// The output for a case that has `args`. Without this method, such a case is invalid.
    ///
    /// It suits puzzles whose example and real input differ in a parameter.
    fn solve_with_args(&self, input: &str, args: &[String]) -> Result<String, InputError> {
        match args {
            [] => self.solve(input),
            _ => Err(InputError::args_not_taken()),
        }
    }

    /// A valid input for `casebook stress`, or `None` if there is no generator.
    ///
    /// Take all randomness from `choices`: that is what lets a failing input be shrunk.
    fn generate(&self, choices: &mut Choices) -> Option<String> {
        let _ = choices;
        None
    }

    /// The output by a slow, obviously right method, which `casebook stress` compares with
    /// [`solve`](Self::solve). `None` if there is no such method, or the input is too large for it.
    fn reference(&self, input: &str) -> Option<String> {
        let _ = input;
        None
    }

    /// The reason for the answer to a valid input, for `casebook solve --explain`.
    fn explain(&self, input: &str) -> Option<Explanation> {
        let _ = input;
        None
    }

    /// The share of its case's marks, from 0 to 1, that the wrong output `actual` earns.
    fn partial_credit(&self, input: &str, expected: &str, actual: &str) -> f64 {
        let _ = (input, expected, actual);
        0.0
    }
}
