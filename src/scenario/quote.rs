//! Writes texts so that they read back unchanged.

use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::model::LineEnds;
use crate::text::BOM;

/// The text as a TOML 1.0 string, in a file whose lines end in `newline`.
pub(crate) fn text_value(text: &str, newline: &str) -> String {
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

/// An array of short texts, on one line.
pub(crate) fn list_value(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words = Vec::from_iter(texts.into_iter().map(|text| word_value(text.as_ref())));
    format!("[{}]", words.join(", "))
}

/// The content of a side file that reads back as `text`. It takes its line ends and its BOM from
/// `model`, where those do not count.
pub(crate) fn side_file_bytes(text: &str, line_ends: LineEnds, model: &str) -> Vec<u8> {
    // Reading drops one BOM, or where every byte counts, one of two.
    let needs_bom = match line_ends {
        LineEnds::KeptWithBom => text.starts_with(&BOM.repeat(2)),
        LineEnds::Lf | LineEnds::Kept => model.starts_with(BOM) || text.starts_with(BOM),
    };
    let text = if line_ends == LineEnds::Lf && newline_of(model) == "\r\n" {
        text.replace('\n', "\r\n")
    } else {
        stored_form(text, line_ends)
    };
    [if needs_bom { BOM } else { "" }, &text].concat().into_bytes()
}

/// What a file must hold to be read as `text`. If CRLF will be read as LF, a CR that really ends a
/// line needs a second one.
pub(crate) fn stored_form(text: &str, line_ends: LineEnds) -> String {
    if line_ends == LineEnds::Lf { text.replace("\r\n", "\r\r\n") } else { text.to_owned() }
}

/// The line end that a file uses, going by its first.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
