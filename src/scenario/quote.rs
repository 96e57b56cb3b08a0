//! Writes texts so that they read back unchanged.

use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::model::LineEnds;
use crate::text::BOM;

/// The text as a TOML 1.0 string, in a file whose lines end in `newline`.
pub(super) fn text_value(text: &str, newline: &str) -> String {
    if text.contains('\r') {
        return TomlStringBuilder::new(text).as_basic().to_toml_value();
    }
    if !text.contains('\n') {
        return word_value(text);
    }
    let builder = TomlStringBuilder::new(text);
    let string = builder.as_ml_literal().unwrap_or_else(|| builder.as_ml_basic());
    string.to_toml_value().replace('\n', newline)
}

/// A short text on one line.
pub(crate) fn word_value(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    let string = builder.as_basic_pretty().or_else(|| builder.as_literal());
    string.unwrap_or_else(|| builder.as_basic()).to_toml_value()
}

/// The content of a side file that reads back as `text`. A `newline` of `None` is for a comparison
/// under which line ends count, and leaves them as they are.
pub(crate) fn side_file_bytes(text: &str, newline: Option<&str>, with_bom: bool) -> Vec<u8> {
    // Reading drops one BOM, or where every byte counts, one of two.
    let needs_bom = if newline.is_some() {
        with_bom || text.starts_with(BOM)
    } else {
        text.starts_with(&BOM.repeat(2))
    };
    let bom = if needs_bom { BOM } else { "" };
    let text = match newline {
        Some("\r\n") => text.replace('\n', "\r\n"),
        Some(_) => stored_form(text, LineEnds::Lf),
        None => text.to_owned(),
    };
    (bom.to_owned() + &text).into_bytes()
}

/// What a file must hold to be read as `text`. If CRLF will be read as LF, a CR that really ends a
/// line needs a second one.
pub(super) fn stored_form(text: &str, line_ends: LineEnds) -> String {
    if line_ends == LineEnds::Kept { text.to_owned() } else { text.replace("\r\n", "\r\r\n") }
}

/// The line end that a file uses, going by its first.
pub(super) fn newline_of(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
