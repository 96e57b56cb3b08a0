//! Input specs. One model of a spec generates inputs, validates them and shrinks them.

mod error;
mod expression;
mod generate;
mod grammar;
mod infer;
mod input_cursor;
mod multiset;
mod parse;
mod read;
mod scope;
mod shape;
mod shrink;
mod write;

pub(crate) use generate::{Draw, FIRST_WIDE_SIZE, GenerateError, LARGEST_SIZE, SMALL_SIZE};
pub(crate) use grammar::Spec;
pub(crate) use infer::Fit;
pub(crate) use shrink::Pass;

#[cfg(test)]
mod tests;
