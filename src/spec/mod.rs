//! Input specs. One model of a spec generates inputs, validates them and shrinks them.

mod error;
mod expression;
mod grammar;
mod load;
mod number;
mod parse;

pub(crate) use error::SpecError;
pub(crate) use grammar::Spec;
