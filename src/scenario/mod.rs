//! The scenario format: finding files, loading their cases, and writing them.

mod discover;
mod document;
mod edit;
mod keys;
mod load;
mod quote;
mod resolve;
#[cfg(feature = "cli")]
mod schema;
mod side_file;
mod slips;
mod values;
mod write;

pub(crate) use discover::{Discovery, NoSuchPath, ScenarioFile, discover};
pub(crate) use document::{Field, Item, Value};
pub(crate) use edit::{EditError, ExpectationKey, ScenarioEdit, Target, rewrite_side_file};
pub(crate) use load::{Entry, Loaded, Loader, SideFileUse};
pub(crate) use quote::{side_file_bytes, word_value};
#[cfg(feature = "cli")]
pub(crate) use schema::schema;
pub(crate) use values::{Reader, SETTING_KEYS};
pub(crate) use write::{Draft, DraftText};

/// The project's settings. A file of this name is never a scenario.
pub(crate) const CONFIG_FILE: &str = "casebook.toml";

/// Where a project keeps its scenarios.
pub(crate) const SCENARIO_FOLDER: &str = "scenarios";
