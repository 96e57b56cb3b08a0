//! Runs data-driven scenarios against solvers and programs.

mod config;
mod diagnostic;
mod exec;
mod files;
mod judge;
mod problems;
mod scenario;
mod setup;
mod solver;
mod text;
mod units;

pub use solver::{Choices, Explanation, InputError, Problem, Registry, Solver, Tokens};
