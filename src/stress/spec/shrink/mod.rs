//! Edits an input by its structure. Every edit that is offered gives a valid input.

mod draft;
mod edits;

pub(crate) use edits::Pass;
