//! Writes texts so that they read back unchanged.

use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::text::BOM;

/// The text as a TOML 1.0 string, in a file whose lines end in `newline`.
pub(super) fn text_value(text: &str, newline: &str) -> String {
    if text.contains('\r') {
        return TomlStringBuilder::new(&with_line_ends(text, "\n")).as_basic().to_toml_value();
    }
    if !text.contains('\n') {
        return word_value(text);
    }
    let builder = TomlStringBuilder::new(text);
    let string = builder.as_ml_literal().unwrap_or_else(|| builder.as_ml_basic());
    string.to_toml_value().replace('\n', newline)
}

/// A short text on one line.
pub(super) fn word_value(text: &str) -> String {
    let builder = TomlStringBuilder::new(text);
    let string = builder.as_basic_pretty().or_else(|| builder.as_literal());
    string.unwrap_or_else(|| builder.as_basic()).to_toml_value()
}

/// The content of a side file. A text that starts with a BOM needs another, as reading drops one.
pub(crate) fn side_file_text(text: &str, newline: &str, with_bom: bool) -> String {
    let bom = if with_bom || text.starts_with(BOM) { BOM } else { "" };
    bom.to_owned() + &with_line_ends(text, newline)
}

/// The inverse of reading CRLF as LF. A CR that ends a line needs a second one to survive that.
pub(super) fn with_line_ends(text: &str, newline: &str) -> String {
    match newline {
        "\n" => text.replace("\r\n", "\r\r\n"),
        _ => text.replace('\n', newline),
    }
}

/// The line end that a file uses, going by its first.
pub(super) fn newline_of(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
