//! Changes the items of an array or a table in a scenario's text, and keeps every comment.

use std::ops::Range;

use toml_parser::lexer::TokenKind;

use super::quote::newline_of;
use crate::text::{Splice, line_end};

/// An item as it is written, and what it is to be. `None` removes it.
pub(super) struct ItemChange {
    pub span: Range<usize>,
    pub new: Option<String>,
}

/// For items between brackets or braces, with commas between them.
pub(super) fn in_brackets(
    text: &str,
    span: &Range<usize>,
    items: Vec<ItemChange>,
    added: Vec<String>,
) -> Splice {
    let inside = span.start + 1..span.end - 1;
    let padding = if text[span.start..].starts_with('{') { " " } else { "" };
    // Each piece is an item with the spaces and the comments before it.
    let (mut pieces, mut end, mut left_over) = (Vec::new(), inside.start, None);
    let mut indent = "  ".to_owned();
    for ItemChange { span, new } in items {
        let gap = joined(left_over.take(), without_comma(&text[end..span.start]));
        if let Some((_, spaces)) = gap.rsplit_once('\n') {
            indent = spaces.to_owned();
        }
        match new {
            Some(item) => pieces.push(gap + &item),
            None => left_over = Some(gap),
        }
        end = span.end;
    }
    let after_last = without_comma(&text[end..inside.end]);
    let has_last_comma = after_last.len() < inside.end - end;
    let mut tail = joined(left_over.filter(|gap| gap.contains('\n')), after_last);
    let newline = newline_of(text);
    for item in added {
        let gap = match tail.rfind(newline) {
            Some(at) => tail.drain(..at).collect::<String>() + newline + &indent,
            None if pieces.is_empty() => padding.to_owned(),
            None => " ".to_owned(),
        };
        pieces.push(gap + &item);
    }
    if !tail.contains('\n') && (end == inside.start || pieces.is_empty()) {
        tail = if pieces.is_empty() { "" } else { padding }.to_owned();
    }
    let last_comma = if has_last_comma && !pieces.is_empty() { "," } else { "" };
    (inside, [&pieces.join(","), last_comma, &tail].concat())
}

/// For the keys below a table's header, each of which starts a line.
pub(super) fn below_header(
    text: &str,
    header: &Range<usize>,
    items: Vec<ItemChange>,
    added: Vec<String>,
) -> Splice {
    let (newline, start) = (newline_of(text), end_of_line(text, header.end));
    let (mut written, mut end) = (String::new(), start);
    for ItemChange { span, new } in items {
        let before = &text[end..span.start];
        end = end_of_line(text, span.end);
        let after = &text[span.end..end];
        match new {
            Some(item) => written.extend([before, &item, after]),
            None if after.trim().is_empty() => written += before.trim_end(),
            None => written.extend([before, after.trim_start()]),
        }
    }
    written.extend(added.iter().flat_map(|item| [newline, item]));
    (start..end, written)
}

/// The offset of the CRLF or the LF that follows.
pub(super) fn end_of_line(text: &str, offset: usize) -> usize {
    let end = line_end(text.as_bytes(), offset);
    end - usize::from(text[..end].ends_with('\r'))
}

fn without_comma(gap: &str) -> String {
    let tokens =
        toml_parser::Source::new(gap).lex().filter(|token| token.kind() != TokenKind::Comma);
    tokens.map(|token| &gap[token.span().start()..token.span().end()]).collect()
}

/// The gap after an item, together with the one before it if the item has been removed.
fn joined(before_removed: Option<String>, gap: String) -> String {
    let Some(before) = before_removed else { return gap };
    let rest = gap.trim_start_matches([' ', '\t']);
    let leaves_empty_line = rest.starts_with(['\r', '\n']);
    [if leaves_empty_line { before.trim_end() } else { &before }, rest].concat()
}

#[cfg(test)]
#[test]
fn an_item_is_removed_or_added_in_the_layout_of_its_list() {
    // Each list loses its `B`, and gains an `N`.
    for (old, new) in [
        ("[]", "[N]"),
        ("{}", "{ N }"),
        ("[B]", "[N]"),
        ("[B, A]", "[A, N]"),
        ("{ A, B }", "{ A, N }"),
        ("[\n\tA, # x, y\n\tB,\n]", "[\n\tA, # x, y\n\tN,\n]"),
        ("[\r\n  # x\r\n  B, A # y\r\n]", "[\r\n  # x\r\n  A, # y\r\n  N\r\n]"),
        ("[\n  A,\n  B, # x\n]", "[\n  A,\n  # x\n  N,\n]"),
        ("[A, # x\n B]", "[A, # x\n N\n ]"),
    ] {
        let change = |(at, item): (usize, &str)| ItemChange {
            span: at..at + 1,
            new: (item == "A").then(|| item.to_owned()),
        };
        let items = old.match_indices(['A', 'B']).map(change).collect();
        let splice = in_brackets(old, &(0..old.len()), items, vec!["N".to_owned()]);
        assert_eq!(crate::text::spliced(old, vec![splice]), new);
    }
}
