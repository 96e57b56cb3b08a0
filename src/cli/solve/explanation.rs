//! Draws a solver's explanation.

use anstyle::Style;

use crate::report::{Palette, paint};
use crate::solver::{Emphasis, Explanation};
use crate::text::visible_lines;

pub(crate) fn draw_explanation(explanation: &Explanation, palette: &Palette) -> String {
    let draw = |(emphasis, text): &(Emphasis, String)| {
        let style = match emphasis {
            Emphasis::Plain => Style::new(),
            Emphasis::Heading => palette.strong,
            Emphasis::Marked => palette.notice,
            Emphasis::Faint => palette.faint,
        };
        paint(style, visible_lines(text.as_bytes()))
    };
    let is_open = explanation.spans.last().is_some_and(|(_, text)| !text.ends_with('\n'));
    explanation.spans.iter().map(draw).collect::<String>() + if is_open { "\n" } else { "" }
}
