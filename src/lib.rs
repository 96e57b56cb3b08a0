//! Runs data-driven scenarios against solvers, and shows what differs.
//!
//! A scenario is a TOML file that names a problem, an input and the expected output. To run
//! scenarios against your own code, put your functions or your [`Solver`]s in a [`Registry`]. Then
//! hand that to [`test_main`], which makes each scenario a test, or to `casebook::main`, which
//! gives your program the whole `casebook` command line.
//!
//! ```no_run
//! use casebook::Registry;
//!
//! fn main() -> std::process::ExitCode {
//!     let double = |input: &str| input.trim().parse::<i64>().map(|number| 2 * number);
//!     casebook::test_main(Registry::new().with_try_fn("double", double))
//! }
//! ```
//!
//! Solvers run in worker processes, each of which is your executable started again. So whatever
//! precedes that call runs again in each worker, and must build the same registry.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | `casebook::main` and the command. It is on by default, and implies the other two |
//! | `problems` | The three built-in problems, as `Registry::builtin()` |
//! | `sources` | Building a program that is given as a source file or a folder of them |

// The core has some functions and variants that only the command uses. A build with `cli` finds
// whatever is really unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod bless;
#[cfg(feature = "cli")]
mod cli;
mod compare;
#[cfg(feature = "cli")]
mod contest;
mod exec;
mod files;
#[cfg(all(any(test, fuzzing), feature = "cli"))]
#[doc(hidden)]
pub mod fuzzing;
mod harness;
mod model;
#[cfg(feature = "problems")]
mod problems;
mod project;
mod report;
mod run;
mod scenario;
mod solver;
#[cfg(feature = "cli")]
mod stress;
mod sys;
mod text;
#[cfg_attr(not(feature = "sources"), path = "toolchain/absent.rs")]
mod toolchain;

use std::path::Path;
use std::process::ExitCode;

#[cfg(feature = "cli")]
pub use cli::main;
pub use solver::{Choices, Explanation, InputError, Problem, Registry, Solver, Tokens};

/// Makes each case under `scenarios/`, and each command of the project's transcripts, a test, for `cargo test` and `cargo nextest run`.
///
/// Return its result from the `main` of a test target that has `harness = false`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     casebook::test_main(casebook::Registry::new().with_fn("length", str::len))
/// }
/// ```
#[must_use = "a failed test shows only in the exit code"]
pub fn test_main(registry: Registry) -> ExitCode {
    test_main_in(registry, "scenarios")
}

/// [`test_main`] for the scenarios in another folder. Cargo runs tests in the package's root.
#[must_use = "a failed test shows only in the exit code"]
pub fn test_main_in(registry: Registry, folder: impl AsRef<Path>) -> ExitCode {
    exec::serve_if_worker(&registry);
    harness::main(&registry, folder.as_ref())
}

/// The Rust examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
