//! The reports of the command: for people, as JSON, for GitHub and as JUnit XML.

mod console;
mod github;
mod human;
mod json;
mod junit;
mod progress;
mod style;
mod totals;

pub(crate) use self::console::{Console, Output, Report};
pub(crate) use github::Github;
pub(crate) use human::Human;
pub(crate) use json::Json;
pub(crate) use junit::Junit;
pub(crate) use style::{Style, Subject, Verbosity};
pub(crate) use totals::show_points;
