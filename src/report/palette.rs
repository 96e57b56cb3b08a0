//! The colours of every report.

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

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

    /// The style of the words that differ, in a line of this style.
    pub(crate) fn highlight(line: Style) -> Style {
        if line.is_plain() { line } else { line.bold().invert() }
    }
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}
