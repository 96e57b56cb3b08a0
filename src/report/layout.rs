//! The colours and the width that a report is drawn with.

use unicode_width::UnicodeWidthStr;

use super::palette::paint;
use super::{Colour, Palette};
use crate::text::{Window, wrapped};

/// The default is plain text of any width, as for a file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub palette: Palette,
    /// The terminal's columns, if lines have to fit them.
    pub width: Option<usize>,
    pub shows_marks: bool,
}

impl Layout {
    pub fn for_stdout(colour: Colour) -> Self {
        let measured = terminal_size::terminal_size_of(std::io::stdout())
            .map(|(width, _)| usize::from(width.0));
        let width = measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        Self {
            palette: colour.for_stdout(),
            width: width.filter(|&width| width >= 20),
            shows_marks: false,
        }
    }

    /// The same layout for a file.
    pub(super) fn plain(self) -> Self {
        Self { shows_marks: self.shows_marks, ..Self::default() }
    }

    /// The line and its line end. If it is too wide, it goes on in further lines that are indented.
    pub fn fit(&self, line: &str, indent: usize) -> String {
        self.width.map_or_else(|| line.to_owned(), |width| wrapped(line, width, indent)) + "\n"
    }

    /// A line of a list at the end of a report.
    pub fn labelled(&self, label: &str, text: &str) -> String {
        self.fit(
            &format!("  {}  {text}", paint(self.palette.faint, format_args!("{label:<13}"))),
            17,
        )
    }

    /// One line of `start`, and of as much of `rest` as fits, unless that would be too little to read.
    pub(super) fn clip(&self, start: &str, rest: &str) -> String {
        let used = anstream::adapter::strip_str(start).to_string().width();
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(used + 1).max(16));
        let rest = rest.as_bytes();
        self.fit(&format!("{start}{}", Window::around(rest, 0, room).show(rest)), 17)
    }
}
