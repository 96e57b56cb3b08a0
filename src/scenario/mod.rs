//! The scenario format: finding files, loading their cases, and writing them.

mod case_keys;
mod command_values;
mod comments;
mod declaration;
mod discover;
mod document;
mod edit;
mod expand;
mod filling;
mod lists;
mod load;
mod locked_file;
mod make_case;
mod orphans;
mod outcome;
mod place;
mod quote;
mod reader;
mod reasons;
mod resolve;
mod restate;
mod rows;
#[cfg(feature = "cli")]
pub(crate) mod schema;
mod side_file;
mod stated;
mod table;
mod target;
mod transcript;
mod users;
mod values;
#[cfg(feature = "cli")]
pub(crate) mod write;

pub(crate) use declaration::{Key, Keys, Slot, Value, keys};
pub(crate) use discover::{
    Discovery, NoSuchPath, ScenarioFile, discover, is_misnamed, is_transcript, label_separator,
};
pub(crate) use document::Item;
pub(crate) use edit::{ScenarioEdit, inline_files};
pub(crate) use load::{Entry, FileDefaults, Loaded, Loader};
pub(crate) use locked_file::{CaseLabel, EditError, Revision};
pub(crate) use place::{InlineValue, KeyChange, RowValue};
pub(crate) use quote::{
    list_value, newline_of, side_file_bytes, stored_form, text_value, word_value,
};
pub(crate) use reader::{Placed, Reader, in_order};
pub(crate) use restate::{Restated, restate};
pub(crate) use side_file::FileRole;
pub(crate) use target::Target;
pub(crate) use transcript::TranscriptEdit;
pub(crate) use users::SideFileUsers;
pub(crate) use values::{OneOrMore, SettingKeys, Tables};

/// The project's settings. A file of this name is never a scenario.
pub(crate) const CONFIG_FILE: &str = "casebook.toml";

/// Where a project keeps its scenarios.
pub(crate) const SCENARIO_FOLDER: &str = "scenarios";
