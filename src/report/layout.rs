//! The colours and the width that a report is drawn with.

use super::{Colour, Palette};
use crate::text::wrapped;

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
        let measured = terminal_size::terminal_size_of(std::io::stdout()).map(|it| it.0.0.into());
        let width = measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        let width = width.filter(|&width| width >= 20);
        Self { palette: colour.for_stdout(), width, shows_marks: false }
    }

    /// The line and its line end. If it is too wide, it goes on in further lines that are indented.
    pub fn fit(&self, line: &str, indent: usize) -> String {
        self.width.map_or_else(|| line.to_owned(), |width| wrapped(line, width, indent)) + "\n"
    }
}

impl Layout {
    /// The same layout for a file.
    pub(crate) fn plain(self) -> Self {
        Self { shows_marks: self.shows_marks, ..Self::default() }
    }

    /// A line of a list at the end of a report.
    pub fn labelled(&self, label: &str, text: &str) -> String {
        let label = super::paint(self.palette.faint, format_args!("{label:<13}"));
        self.fit(&format!("  {label}  {text}"), 17)
    }

    /// One line of `start`, and of as much of `rest` as fits, unless that would be too little to read.
    pub(crate) fn clip(&self, start: &str, rest: &str) -> String {
        use unicode_width::UnicodeWidthStr;
        let used = anstream::adapter::strip_str(start).to_string().width();
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(used + 1).max(16));
        let rest = rest.as_bytes();
        self.fit(&format!("{start}{}", crate::text::Window::around(rest, 0, room).show(rest)), 17)
    }
}
