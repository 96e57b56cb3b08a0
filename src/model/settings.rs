//! The settings that a flag, a case, its file, `casebook.toml` and the problem can each give.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use super::Limits;
use crate::text::{SharedBytes, choose_by_name};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub compare: Option<Compare>,
    pub tolerance: Option<Tolerance>,
    pub letter_case: Option<LetterCase>,
    /// The input keeps its line ends and any BOM, whatever the comparison.
    pub raw_input: Option<bool>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
}

impl Settings {
    /// These settings, with `defaults` where they are silent.
    ///
    /// A tolerance implies comparing tokens. So if a case sets `tolerance` and its file sets
    /// `compare = "lines"`, or the other way round, the case's setting is used.
    pub fn or(self, defaults: Self) -> Self {
        let by_tokens =
            defaults.compare.filter(|it| it.takes_tolerance()).unwrap_or(Compare::Tokens);
        let implied = self.tolerance.map(|_| by_tokens);
        let takes_tolerance = self.compare.is_none_or(Compare::takes_tolerance);
        let inherited = if takes_tolerance { defaults.tolerance } else { None };
        Self {
            compare: self.compare.or(implied).or(defaults.compare),
            tolerance: self.tolerance.or(inherited),
            letter_case: self.letter_case.or(defaults.letter_case),
            raw_input: self.raw_input.or(defaults.raw_input),
            time_limit: self.time_limit.or(defaults.time_limit),
            memory_limit: self.memory_limit.or(defaults.memory_limit),
        }
    }

    pub fn line_ends(&self) -> LineEnds {
        match self.compare {
            Some(Compare::Bytes | Compare::Custom(_)) => LineEnds::KeptWithBom,
            Some(Compare::SpacedTokens) => LineEnds::Kept,
            _ => LineEnds::Lf,
        }
    }

    /// Where these set no limit, it is that of a helper.
    pub fn limits(&self) -> Limits {
        let time = self.time_limit.unwrap_or(Limits::HELPER.time);
        Limits::new(time, self.memory_limit.unwrap_or(Limits::HELPER.memory))
    }
}

impl From<Limits> for Settings {
    fn from(Limits { time, memory, .. }: Limits) -> Self {
        Self { time_limit: Some(time), memory_limit: Some(memory), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineEnds {
    /// CRLF is read as LF.
    Lf,
    /// A carriage return before a line feed is part of the text.
    Kept,
    /// So is a byte order mark at its start, which is otherwise dropped from a file.
    KeptWithBom,
}

impl LineEnds {
    pub fn apply(self, text: &SharedBytes) -> SharedBytes {
        if self == Self::Lf { text.with_lf() } else { text.clone() }
    }

    /// The same for a whole file, which may start with a byte order mark.
    pub fn apply_to_file(self, content: SharedBytes) -> SharedBytes {
        if self == Self::KeptWithBom { content } else { self.apply(&content.without_bom()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Compare {
    Lines,
    Tokens,
    Exact,
    Bytes,
    Pattern,
    /// Tokens and the whitespace between them, as under Kattis's `space_change_sensitive`.
    SpacedTokens,
    /// Lines without the whitespace at either end, as in cph.
    TrimmedLines,
    /// The tokens of each line, as in CMS.
    LineTokens,
    /// The same, without blank lines, as in DMOJ.
    FilledLineTokens,
    UnorderedLines,
    Json,
    /// A pattern in which all whitespace counts, and `/` also matches a backslash.
    Trycmd,
    /// A pattern in which `/` also matches a backslash. No key asks for this.
    Transcript,
    /// No key asks for this either.
    Custom(&'static CustomComparison),
}

/// A comparison that is given as functions of the expected text and the actual one. They get every
/// byte of both.
#[derive(Debug)]
pub(crate) struct CustomComparison {
    /// What differs, if an output is not accepted.
    pub fault: &'static str,
    pub accepts: Acceptance,
    /// The share of the marks that a solution which fails has earned, even if it has crashed.
    pub share: Option<ShareOfMarks>,
    /// A comparison that differs from it only in rare cases. That one explains a failure if it can,
    /// and takes its place in a scenario.
    pub resembles: Option<Compare>,
}

type Acceptance = fn(&[u8], &[u8], Option<Tolerance>) -> bool;
type ShareOfMarks = fn(&[u8], &[u8]) -> f64;

impl CustomComparison {
    pub const fn new(fault: &'static str, accepts: Acceptance) -> Self {
        Self { fault, accepts, share: None, resembles: None }
    }
}

/// Functions cannot be compared, and no two comparisons have the same fault.
impl PartialEq for CustomComparison {
    fn eq(&self, other: &Self) -> bool {
        self.fault == other.fault
    }
}

impl Compare {
    pub const ALL: [Self; 12] = [
        Self::Lines,
        Self::Tokens,
        Self::Exact,
        Self::Bytes,
        Self::Pattern,
        Self::SpacedTokens,
        Self::TrimmedLines,
        Self::LineTokens,
        Self::FilledLineTokens,
        Self::UnorderedLines,
        Self::Json,
        Self::Trycmd,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Custom(custom) => custom.resembles.unwrap_or(Self::Lines).name(),
            Self::Tokens => "tokens",
            Self::Exact => "exact",
            Self::Bytes => "bytes",
            Self::Pattern | Self::Transcript => "pattern",
            Self::Trycmd => "trycmd",
            Self::SpacedTokens => "spaced-tokens",
            Self::TrimmedLines => "trimmed-lines",
            Self::LineTokens => "line-tokens",
            Self::FilledLineTokens => "filled-line-tokens",
            Self::UnorderedLines => "unordered-lines",
            Self::Json => "json",
        }
    }

    pub fn is_pattern(self) -> bool {
        matches!(self, Self::Pattern | Self::Trycmd | Self::Transcript)
    }

    /// The comparison that a scenario can ask for in place of this one, if there is any.
    pub fn for_scenario(self) -> Option<Self> {
        if let Self::Custom(custom) = self { custom.resembles } else { Some(self) }
    }

    pub fn takes_tolerance(self) -> bool {
        matches!(
            self.for_scenario().unwrap_or(self),
            Self::Tokens
                | Self::SpacedTokens
                | Self::LineTokens
                | Self::FilledLineTokens
                | Self::Json
        )
    }
}

impl FromStr for Compare {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose_by_name("comparison", name, &Self::ALL, Self::name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LetterCase {
    #[default]
    Counts,
    Ignored,
    /// Only the letters A to Z match their other case, as on Kattis.
    IgnoredInAscii,
}

/// How far a number may be from the expected one. Either bound suffices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

impl Tolerance {
    /// `None` unless both bounds are finite and not negative.
    pub fn new(absolute: f64, relative: f64) -> Option<Self> {
        let is_bound = |bound: f64| bound.is_finite() && bound >= 0.0;
        (is_bound(absolute) && is_bound(relative)).then_some(Self { absolute, relative })
    }

    /// What one number stands for. A relative bound of 1 would accept zero for any answer, so from
    /// there on the number is only an absolute bound.
    pub fn of_number(bound: f64) -> Option<Self> {
        Self::new(bound, if bound < 1.0 { bound } else { 0.0 })
    }

    /// A relative bound of 1 or more is nearly always a slip.
    pub fn warning(self) -> Option<String> {
        (self.relative >= 1.0).then(|| {
            format!(
                "a relative tolerance of {} accepts almost any number; did you mean a negative exponent, or `{{ absolute = … }}`?",
                self.relative
            )
        })
    }
}

/// As a value in a scenario file.
impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { absolute, relative } = *self;
        match (absolute, relative) {
            _ if Self::of_number(absolute) == Some(*self) => write!(f, "{absolute:?}"),
            (_, 0.0) => write!(f, "{{ absolute = {absolute:?} }}"),
            (0.0, _) => write!(f, "{{ relative = {relative:?} }}"),
            _ => write!(f, "{{ absolute = {absolute:?}, relative = {relative:?} }}"),
        }
    }
}
