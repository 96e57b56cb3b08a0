//! The reports of `judge` and `verify`.

pub(crate) mod class;
mod csv;
mod feedback;
pub(crate) mod solutions;

pub(crate) use csv::Csv;
pub(crate) use feedback::{Feedback, Secrets};
