//! Pieces of a text that are small enough, and safe, to show.

use unicode_width::UnicodeWidthStr;

use super::{count_lines, counted, line_end, line_start, visible_bytes};

/// The bytes of one line of a log that are shown.
const LOG_WIDTH: usize = 200;

/// The same for a build, whose lines often start with a long path.
const BUILD_WIDTH: usize = 300;

/// Words with which sanitizers and runtimes begin to report a fault.
const SIGNS_OF_A_FAULT: [&str; 9] = [
    "==ERROR: ",
    "WARNING: ThreadSanitizer",
    ": runtime error: ",
    "Traceback (most recent call last)",
    "Exception in thread ",
    "terminate called ",
    " panicked at ",
    "stack backtrace:",
    "panic: ",
];

/// The part of a long line that is shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub start: usize,
    pub end: usize,
}

impl Window {
    /// About `width` bytes of `line` that hold the offset `focus`, cut between characters.
    pub fn around(line: &[u8], focus: usize, width: usize) -> Self {
        let boundary = |at: usize| {
            let continues = |at: &usize| line.get(*at).is_some_and(|byte| byte & 0xc0 == 0x80);
            let at = at.min(line.len());
            (at.saturating_sub(3)..=at).rev().find(|at| !continues(at)).unwrap_or(at)
        };
        let shows_start = line.len() <= width || focus < width - width / 4;
        let start = if shows_start { 0 } else { boundary(focus - width / 3) };
        Self { start, end: boundary(start.saturating_add(width)) }
    }

    /// The window's text, with a mark at each end that was cut.
    pub fn show(self, line: &[u8]) -> String {
        let mark = |cut: bool| if cut { "…" } else { "" };
        let text = visible_bytes(&line[self.start..self.end]);
        format!("{}{text}{}", mark(self.start > 0), mark(self.end < line.len()))
    }
}

/// At most the first `length` bytes, cut between characters.
pub(crate) fn clipped(text: &str, length: usize) -> &str {
    &text[..Window::around(text.as_bytes(), 0, length).end]
}

/// A few lines of a text, and a note of how many were left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub head: Vec<String>,
    pub omission: Option<String>,
    pub tail: Vec<String>,
}

impl Excerpt {
    /// The start of an input or an answer.
    pub fn start_of(text: &[u8], width: usize) -> Self {
        Self::ends_of(text, 12, 0, width)
    }

    pub fn whole(text: &[u8]) -> Self {
        Self::ends_of(text, usize::MAX / 2, 0, usize::MAX)
    }

    /// The part of a log that tells the most: the report of a fault if it has one, and otherwise
    /// its start and its end.
    pub fn of_log(text: &[u8]) -> Self {
        let signs =
            SIGNS_OF_A_FAULT.iter().filter_map(|sign| memchr::memmem::find(text, sign.as_bytes()));
        let Some(start) = signs.min().map(|at| line_start(text, at)) else {
            return Self::ends_of(text, 6, 6, LOG_WIDTH);
        };
        // A sanitizer ends with its summary, a dump of memory and a legend. Python ends with the error.
        let summary = memchr::memmem::find(&text[start..], b"\nSUMMARY: ");
        let end = summary.map_or(text.len(), |at| line_end(text, start + at + 1));
        let before = Self::ends_of(&text[..start], 2, 3, LOG_WIDTH);
        before.followed_by(Self::ends_of(&text[start..end], 16, 3, LOG_WIDTH))
    }

    /// The start of a build's log, or its first error if progress and warnings would crowd that out.
    pub fn of_failed_build(text: &[u8]) -> Self {
        let lines = || text.split_inclusive(|&byte| byte == b'\n');
        let Some(first_error) = lines().position(starts_an_error).filter(|&index| index > 20)
        else {
            return Self::ends_of(text, 30, 5, BUILD_WIDTH);
        };
        let (before, rest) = text.split_at(lines().take(first_error).map(<[u8]>::len).sum());
        // The lines just before an error in C++ say which template or header led to it.
        let before = Self::ends_of(before, 5, 5, BUILD_WIDTH);
        before.followed_by(Self::ends_of(rest, 20, 5, BUILD_WIDTH))
    }

    fn followed_by(&self, mut next: Self) -> Self {
        next.head.splice(..0, self.lines().map(String::from));
        next
    }

    pub fn ends_of(text: &[u8], head: usize, tail: usize, width: usize) -> Self {
        let total = count_lines(text);
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        let lines = || text.split(|&byte| byte == b'\n');
        let show = |line: &[u8]| Window::around(line, 0, width).show(line);
        if total <= head + tail + 1 {
            return Self { head: lines().take(total).map(show).collect(), ..Self::default() };
        }
        let mut last: Vec<String> = lines().rev().take(tail).map(show).collect();
        last.reverse();
        Self {
            head: lines().take(head).map(show).collect(),
            omission: Some(format!("… {}", counted(total - head - tail, "more line"))),
            tail: last,
        }
    }

    /// For the end of a message.
    pub fn on_new_lines(&self) -> String {
        self.lines().flat_map(|line| ["\n  ", line]).collect()
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.head.iter().chain(&self.omission).chain(&self.tail).map(String::as_str)
    }
}

/// Rust and Cargo start the line with the word. GCC, Clang and javac put it after the place.
fn starts_an_error(line: &[u8]) -> bool {
    let has = |sign: &str| memchr::memmem::find(line, sign.as_bytes()).is_some();
    line.starts_with(b"error:")
        || line.starts_with(b"error[")
        || has(": error: ")
        || has(": fatal error: ")
}

/// One line of a text, with the place of an error in it.
#[derive(Clone, Debug)]
pub(crate) struct Snippet {
    line: usize,
    text: String,
    /// The terminal columns before the place.
    indent: usize,
    /// The terminal columns that the place takes, at least one.
    width: usize,
}

impl Snippet {
    /// Marks `length` bytes at `offset`, which lies in line number `line`.
    pub fn at_offset(text: &[u8], line: usize, offset: usize, length: usize, width: usize) -> Self {
        let start = line_start(text, offset);
        let whole = &text[start..line_end(text, offset)];
        let whole = whole.strip_suffix(b"\r").unwrap_or(whole);
        let focus = (offset - start).min(whole.len());
        let window = Window::around(whole, focus, width);
        let columns = |from: usize, to: usize| visible_bytes(&whole[from..to]).width();
        Self {
            line,
            text: window.show(whole),
            indent: usize::from(window.start > 0) + columns(window.start, focus),
            width: columns(focus, (focus + length).min(window.end)).max(1),
        }
    }

    /// The numbered line, and the carets that go under it.
    pub fn lines(&self) -> [String; 2] {
        let number = self.line.to_string();
        let carets = format!("{}{}", " ".repeat(self.indent), "^".repeat(self.width));
        [format!("{number} | {}", self.text), format!("{} | {carets}", " ".repeat(number.len()))]
    }

    /// Marks the word at a line and column, both counted from 1.
    pub fn at_position(text: &[u8], line: usize, column: usize, width: usize) -> Option<Self> {
        let whole = text.split(|&byte| byte == b'\n').nth(line.checked_sub(1)?)?;
        let whole = str::from_utf8(whole).ok()?;
        let offset = whole.char_indices().nth(column.checked_sub(1)?);
        let offset = offset.map_or(whole.len(), |(offset, _)| offset);
        let word = whole[offset..].split(char::is_whitespace).next().unwrap_or_default();
        Some(Self::at_offset(whole.as_bytes(), line, offset, word.len(), width))
    }
}

/// A short sample of the text, in backticks, for use inside a message.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref();
    let window = Window::around(text, 0, 60);
    format!("`{}`", window.show(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_of_a_long_line_still_points_at_the_place() {
        let line = format!("{} wrong {}", "é".repeat(5000), "x".repeat(5000));
        let snippet = Snippet::at_position(line.as_bytes(), 1, 5002, 100).unwrap();
        let marked: String =
            snippet.text.chars().skip(snippet.indent).take(snippet.width).collect();
        assert_eq!(marked, "wrong");
        assert!(snippet.text.len() < 200);
    }

    #[test]
    fn a_sanitizers_error_is_kept_and_its_legend_is_not() {
        let (noise, frames, legend) =
            ("noise\n".repeat(50), "  #1 main\n".repeat(40), "  Heap redzone: fa\n".repeat(30));
        let log = format!(
            "{noise}==7==ERROR: AddressSanitizer: overflow\n{frames}SUMMARY: a.c:3\n{legend}"
        );
        let shown = Excerpt::of_log(log.as_bytes()).on_new_lines();
        assert!(
            shown.contains("ERROR: AddressSanitizer") && shown.ends_with("SUMMARY: a.c:3"),
            "{shown}"
        );
    }

    #[test]
    fn a_builds_first_error_is_shown_wherever_it_lies_among_warnings() {
        let warnings = |count| "warning: unused\n   Compiling thiserror\n".repeat(count);
        for error in ["error[E0425]: no `x`", "error: expected `;`", "a.cpp:3:1: error: no `x`"] {
            for count in 0..40 {
                let log = format!("{}{error}\n --> here\n{}", warnings(count), warnings(40));
                let shown = Excerpt::of_failed_build(log.as_bytes()).on_new_lines();
                assert!(shown.contains(&format!("{error}\n   --> here")), "{shown}");
                assert!(shown.lines().count() < 40, "{shown}");
            }
        }
    }

    #[test]
    fn an_excerpt_counts_what_it_leaves_out() {
        let excerpt = Excerpt::ends_of(b"1\n2\n3\n4\n5\n6\n", 2, 1, 10);
        assert_eq!(excerpt.lines().collect::<Vec<_>>(), ["1", "2", "… 3 more lines", "6"]);
        assert_eq!(Excerpt::start_of(b"", 10).lines().count(), 0);
    }
}
