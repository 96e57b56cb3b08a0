//! The colours and the width that a report is drawn with.

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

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
        let measured =
            terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into());
        let width = measured.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        let width = width.filter(|&width| width >= 20);
        Self { palette: colour.for_stdout(), width, shows_marks: false }
    }

    /// The line and its line end. If it is too wide, it goes on in further lines that are indented.
    pub fn fit(&self, line: &str, indent: usize) -> String {
        self.width.map_or_else(|| line.to_owned(), |width| wrapped(line, width, indent)) + "\n"
    }

    /// This layout without its colours and its width, for a file.
    pub fn plain(self) -> Self {
        Self { shows_marks: self.shows_marks, ..Self::default() }
    }

    /// A line of a list at the end of a report.
    pub fn labelled(&self, label: &str, text: &str) -> String {
        let label = paint(self.palette.faint, format_args!("{label:<13}"));
        self.fit(&format!("  {label}  {text}"), 17)
    }

    /// One line of `start`, and of as much of `rest` as fits, unless that would be too little to read.
    pub fn clip(&self, start: &str, rest: &str) -> String {
        let used = anstream::adapter::strip_str(start).to_string().width();
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(used + 1).max(16));
        let rest = rest.as_bytes();
        self.fit(&format!("{start}{}", Window::around(rest, 0, room).show(rest)), 17)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Colour {
    #[default]
    Auto,
    Always,
    Never,
}

impl std::str::FromStr for Colour {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::text::choose_by_name("choice of colour", name, &Self::NAMED, |(name, _)| name)
            .map(|(_, colour)| colour)
    }
}

impl Colour {
    pub const NAMED: [(&str, Self); 3] =
        [("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)];

    pub fn for_stdout(self) -> Palette {
        self.palette(AutoStream::choice(&std::io::stdout()))
    }

    pub fn for_stderr(self) -> Palette {
        self.palette(AutoStream::choice(&std::io::stderr()))
    }

    fn palette(self, detected: ColorChoice) -> Palette {
        match (self, detected) {
            (Self::Never, _) | (Self::Auto, ColorChoice::Never) => Palette::default(),
            (Self::Auto, _) if !crate::sys::enable_escape_codes() => Palette::default(),
            _ => Palette::COLOURED,
        }
    }
}

/// The default has no colour.
#[derive(Clone, Copy, Default)]
pub(crate) struct Palette {
    pub good: Style,
    pub bad: Style,
    pub notice: Style,
    pub strong: Style,
    pub faint: Style,
    pub expected: Style,
    pub actual: Style,
}

impl Palette {
    const COLOURED: Self = Self {
        good: AnsiColor::Green.on_default().bold(),
        bad: AnsiColor::Red.on_default().bold(),
        notice: AnsiColor::Yellow.on_default().bold(),
        strong: Style::new().bold(),
        faint: Style::new().dimmed(),
        expected: AnsiColor::Red.on_default(),
        actual: AnsiColor::Green.on_default(),
    };

    pub fn is_plain(&self) -> bool {
        self.bad.is_plain()
    }
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}
