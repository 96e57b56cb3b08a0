//! Runs data-driven scenarios against solvers and programs.

mod problems;
mod solver;
mod text;

pub use solver::{Choices, Explanation, InputError, Problem, Registry, Solver, Tokens};
