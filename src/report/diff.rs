//! Draws a diff with line numbers, the changed words marked, and the invisible made visible.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{Layout, Palette, paint};
use crate::compare::{Diff, Line, Row, Stream};
use crate::text::{counted, spelled_out, visible_bytes};

/// In a line no wider than this, the eye finds the difference unaided.
const GLANCE: usize = 16;

pub(super) fn draw(out: &mut dyn Write, stream: &Stream, diff: &Diff, layout: &Layout) {
    let palette = &layout.palette;
    let digits = diff.last_line.to_string().len();
    let gutter = |expected: Option<usize>, actual: Option<usize>| {
        let [expected, actual] =
            [expected, actual].map(|number| number.map_or(String::new(), |n| n.to_string()));
        paint(palette.faint, format_args!("    {expected:>digits$} {actual:>digits$}   "))
    };
    let blank = " ".repeat(2 * digits + 8);
    let mut put = |line: String| _ = out.write_str(&layout.fit(&line, blank.len() + 2));
    let of_stream = if *stream == Stream::Output {
        String::new()
    } else {
        paint(palette.faint, format_args!("  ({})", stream.name()))
    };
    put(format!(
        "{blank}{}  {}{of_stream}",
        paint(palette.expected, "- expected"),
        paint(palette.actual, "+ actual")
    ));

    // Without colour, carets stand in for the highlight. They go under the actual line if that has
    // any, so those of an expected line wait for the next row.
    let mut waiting_carets = None;
    diff.for_each_row(|row| {
        let replaces_carets = matches!(&row, Row::Actual(line) if !line.marks.is_empty());
        if let Some(carets) = waiting_carets.take()
            && !replaces_carets
        {
            put(carets);
        }
        let (gutter, sign, style, line) = match &row {
            Row::Same(line, actual) => {
                (gutter(Some(line.number), Some(*actual)), ' ', Style::new(), line)
            }
            Row::Expected(line) => (gutter(Some(line.number), None), '-', palette.expected, line),
            Row::Actual(line) => (gutter(None, Some(line.number)), '+', palette.actual, line),
            Row::Gap => return put(format!("{blank}  {}", paint(palette.faint, '⋮'))),
        };
        let (text, carets) = draw_line(line, style, sign != ' ', palette);
        put(format!("{gutter}{} {text}", paint(style, sign)));
        let fits = layout.width.is_none_or(|width| blank.len() + 2 + carets.len() <= width);
        if palette.is_plain()
            && !line.marks.is_empty()
            && carets.len() > GLANCE
            && carets.contains(' ')
            && fits
        {
            let carets = format!("{blank}  {}", carets.trim_end());
            if sign == '-' { waiting_carets = Some(carets) } else { put(carets) }
        }
    });
    waiting_carets.into_iter().for_each(&mut put);
    if let Some([expected, actual]) = diff.clipped {
        let (expected, actual) = (counted(expected, "line"), counted(actual, "line"));
        let note = format!("… clipped; expected {expected}, got {actual}; --full-diff shows all");
        put(format!("{blank}{}", paint(palette.faint, note)));
    }
}

/// The line in stretches, each with whether it is marked.
fn stretches(line: &Line) -> Vec<(&[u8], bool)> {
    let (mut stretches, mut end) = (Vec::new(), 0);
    for mark in &line.marks {
        stretches.extend([(&line.text[end..mark.start], false), (&line.text[mark.clone()], true)]);
        end = mark.end;
    }
    stretches.push((&line.text[end..], false));
    stretches.retain(|(bytes, _)| !bytes.is_empty());
    stretches
}

/// The line, and a caret for each of its columns that is marked.
fn draw_line(line: &Line, style: Style, is_changed: bool, palette: &Palette) -> (String, String) {
    let (mut text, mut carets) = (String::new(), String::new());
    if line.cut_before {
        text = paint(palette.faint, '…');
        carets.push(' ');
    }
    let stretches = stretches(line);
    // Where a word is added, the space beside it is no news.
    let spaces_differ =
        line.marks.iter().all(|mark| line.text[mark.clone()].iter().all(|&byte| byte == b' '));
    for (at, &(bytes, is_marked)) in stretches.iter().enumerate() {
        let mut shown = if is_marked { spelled_out(bytes) } else { visible_bytes(bytes) };
        let is_last = at + 1 == stretches.len();
        if is_marked && (spaces_differ || at == 0 || is_last || bytes.len() > 1) {
            shown = shown.replace(' ', "·");
        } else if is_changed && is_last && !line.cut_after {
            let kept = shown.trim_end_matches(' ').len();
            shown = format!("{}{}", &shown[..kept], "·".repeat(shown.len() - kept));
        }
        carets += &(if is_marked { "^" } else { " " }).repeat(shown.width());
        let is_highlighted = is_marked && !style.is_plain();
        text += &paint(if is_highlighted { style.bold().invert() } else { style }, shown);
    }
    if line.cut_after {
        text += &paint(palette.faint, '…');
    } else if is_changed && line.unterminated {
        text += &paint(palette.faint, "  (no line end)");
    } else if is_changed && line.text.is_empty() {
        text += &paint(palette.faint, "(empty line)");
    }
    (text, carets)
}
