//! Draws a diff with line numbers, the changed words marked, and the invisible made visible.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::Palette;
use super::palette::paint;
use crate::judge::{Diff, Line, Row};
use crate::text::{counted, spelled_out, visible_bytes};

/// In a line no wider than this, the eye finds the difference unaided.
const GLANCE: usize = 16;

pub(super) fn draw(out: &mut String, diff: &Diff, palette: &Palette) {
    let numbers = diff.rows.iter().map(|row| match row {
        Row::Same(line, actual) => line.number.max(*actual),
        Row::Expected(line) | Row::Actual(line) => line.number,
        Row::Gap => 0,
    });
    let digits = numbers.max().unwrap_or(0).to_string().len();
    let gutter = |expected: Option<usize>, actual: Option<usize>| {
        let [expected, actual] =
            [expected, actual].map(|number| number.map_or(String::new(), |n| n.to_string()));
        paint(palette.faint, format_args!("    {expected:>digits$} {actual:>digits$}   "))
    };
    let blank = " ".repeat(2 * digits + 8);
    let _ = writeln!(
        out,
        "{blank}{}  {}",
        paint(palette.expected, "- expected"),
        paint(palette.actual, "+ actual")
    );

    for (at, row) in diff.rows.iter().enumerate() {
        let (gutter, sign, style, line) = match row {
            Row::Same(line, actual) => {
                (gutter(Some(line.number), Some(*actual)), ' ', Style::new(), line)
            }
            Row::Expected(line) => (gutter(Some(line.number), None), '-', palette.expected, line),
            Row::Actual(line) => (gutter(None, Some(line.number)), '+', palette.actual, line),
            Row::Gap => {
                let _ = writeln!(out, "{blank}  {}", paint(palette.faint, '⋮'));
                continue;
            }
        };
        let (text, carets) = draw_line(line, style, sign != ' ', palette);
        let _ = writeln!(out, "{gutter}{} {text}", paint(style, sign));
        // Without colour, carets stand in for the highlight: under the actual line if it has one.
        let next_has_marks = matches!(diff.rows.get(at + 1), Some(Row::Actual(next)) if sign == '-' && has_marks(next));
        if palette.is_plain()
            && has_marks(line)
            && !next_has_marks
            && carets.len() > GLANCE
            && carets.contains(' ')
        {
            let _ = writeln!(out, "{blank}  {}", carets.trim_end());
        }
    }
    if let Some([expected, actual]) = diff.clipped {
        let (expected, actual) = (counted(expected, "line"), counted(actual, "line"));
        let note = format!("… clipped; expected {expected}, got {actual}; --full-diff shows all");
        let _ = writeln!(out, "{blank}{}", paint(palette.faint, note));
    }
}

fn has_marks(line: &Line) -> bool {
    line.stretches.iter().any(|(_, marked)| *marked)
}

/// The line, and a caret for each of its columns that is marked.
fn draw_line(line: &Line, style: Style, is_changed: bool, palette: &Palette) -> (String, String) {
    let (mut text, mut carets) = (String::new(), String::new());
    if line.cut_before {
        (text, carets) = (paint(palette.faint, '…'), " ".to_owned());
    }
    let is_blank = |bytes: &[u8]| bytes.iter().all(|&byte| byte == b' ');
    let is_marked_space = |(bytes, marked): &(Vec<u8>, bool)| *marked && is_blank(bytes);
    // Where a word is added, the space beside it is no news.
    let spaces_differ = line.stretches.iter().filter(|stretch| stretch.1).all(is_marked_space);
    for (at, (bytes, marked)) in line.stretches.iter().enumerate() {
        let mut shown = if *marked { spelled_out(bytes) } else { visible_bytes(bytes) };
        let is_at_edge = at == 0 || at + 1 == line.stretches.len();
        if *marked && (spaces_differ || is_at_edge || bytes.len() > 1) {
            shown = shown.replace(' ', "·");
        } else if is_changed && at + 1 == line.stretches.len() && !line.cut_after {
            let kept = shown.trim_end_matches(' ').len();
            shown = format!("{}{}", &shown[..kept], "·".repeat(shown.len() - kept));
        }
        carets += &(if *marked { "^" } else { " " }).repeat(shown.width());
        text += &paint(if *marked { Palette::highlight(style) } else { style }, shown);
    }
    if line.cut_after {
        text += &paint(palette.faint, '…');
    } else if is_changed && line.unterminated {
        text += &paint(palette.faint, "  (no line end)");
    } else if is_changed && line.stretches.iter().all(|(bytes, _)| bytes.is_empty()) {
        text += &paint(palette.faint, "(empty line)");
    }
    (text, carets)
}
