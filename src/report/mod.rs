//! Events in, text out.

mod diff;
mod explanation;
mod failure;
mod github;
mod human;
#[cfg(feature = "cli")]
mod json;
mod junit;
mod layout;
mod notifier;
mod palette;
mod progress;
#[cfg(feature = "cli")]
mod reporter;
mod rerun;
#[cfg(feature = "cli")]
mod solutions;
mod totals;

pub(crate) use explanation::draw_explanation;
pub(crate) use failure::{failure_text, passing_output};
pub(crate) use human::Verbosity;
pub(crate) use junit::{Junit, check_report_file};
pub(crate) use layout::Layout;
pub(crate) use palette::{Colour, Palette, paint};
pub(crate) use progress::Progress;
#[cfg(feature = "cli")]
pub(crate) use reporter::Reporter;
pub(crate) use rerun::{Rerun, shell_word};
#[cfg(feature = "cli")]
pub(crate) use solutions::{
    invalid_input_json, solution_csv, solution_failures, solution_json, solution_table,
};

pub(crate) use notifier::{Notifier, eprint, print};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Human,
    Json,
    Github,
    Csv,
}

#[derive(Clone)]
pub(crate) struct Style {
    pub format: Format,
    pub colour: Colour,
    pub layout: Layout,
    pub verbosity: Verbosity,
    pub dry_run: bool,
    pub rerun: Rerun,
}

/// Writes `label: message` to standard error, with the message made safe.
pub(crate) fn tell(label: &str, message: &str, colour: Colour, format: Format) {
    let label = match label {
        "error" => crate::run::Label::Error,
        word => crate::run::Label::Status(word),
    };
    Notifier { colour, is_for_github: format == Format::Github }.notify(label, message);
}
