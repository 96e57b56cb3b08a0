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
mod palette;
mod progress;
#[cfg(feature = "cli")]
mod reporter;
mod rerun;
#[cfg(feature = "cli")]
mod solutions;
mod totals;

use std::io::{self, Write};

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

use crate::text::{visible_lines, wrapped};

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

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref())?;
    stdout.flush()
}

/// Writes to standard error, where a failure has nowhere left to be reported.
pub(crate) fn eprint(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Writes `label: message` to standard error, with the message made safe.
pub(crate) fn tell(label: &str, message: &str, colour: Colour, format: Format) {
    let palette = colour.for_stderr();
    let style = if label == "error" { palette.bad } else { palette.notice };
    let text = format!("{style}{label}:{style:#} {}\n", visible_lines(message.as_bytes()));
    // Further lines are snippets and commands, which breaking would spoil.
    let text = match (terminal_size::terminal_size_of(io::stderr()), text.split_once('\n')) {
        (Some((width, _)), Some((first, rest))) => {
            format!("{}\n{rest}", wrapped(first, width.0.into(), 2))
        }
        _ => text,
    };
    eprint(if format == Format::Github { github::inert(&text) } else { text });
}
