//! Input specs. One model of a spec generates inputs, validates them and shrinks them.

mod error;
mod expression;
mod grammar;
mod number;

pub(crate) use error::SpecError;
pub(crate) use grammar::Spec;
