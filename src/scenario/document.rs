//! A TOML file as a tree in which every key and value has its place.
//!
//! `toml_parser` does the parsing, one statement at a time. Parsing a whole file at once takes
//! dozens of times its size in memory before the first error can be reported.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::decoder::ScalarKind;
use toml_parser::lexer::{Token, TokenKind};
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{Expected, ParseError, Source, Span};

/// No file of ours has nearly so many top-level keys, so reading stops there.
const MOST_TOP_LEVEL_KEYS: usize = 100;
/// Only an inline array of cases has a reason to be longer than this.
const MOST_TOKENS: usize = 100_000;
/// A case takes about 1.5 KiB while its file is run, so these two bound the memory of any file.
const MOST_TABLES: usize = 1_000_000;
const MOST_TOKENS_IN_ALL: usize = 40_000_000;
const DEEPEST: u32 = 16;

#[derive(Debug)]
pub(crate) struct Field<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Range<usize>,
    pub item: Item<'a>,
}

#[derive(Debug)]
pub(crate) struct Item<'a> {
    /// For a table that has a header, this is the header.
    pub span: Range<usize>,
    pub value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    /// The file's own line ends are read as LF. An escaped `\r` is kept.
    Text(Cow<'a, str>),
    Number(f64),
    Boolean(bool),
    Date,
    Array(Vec<Item<'a>>),
    /// A repeated key is kept, for the reader of the table to report.
    Table(Vec<Field<'a>>),
}

pub(super) struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
    /// Where the statement that holds the error starts.
    pub statement: usize,
}

/// The top-level fields, as far as the first syntax error if there is one.
pub(super) fn parse(text: &str) -> (Vec<Field<'_>>, Option<SyntaxError>) {
    let source = Source::new(text);
    let mut tree = Tree { source, root: Vec::new(), header: Vec::new(), error: None };
    let (mut tokens, mut events, mut depth) =
        (Vec::<Token>::with_capacity(16), Vec::with_capacity(8), 0_usize);
    let mut tables = 0;
    for (number, token) in source.lex().enumerate() {
        // A table starts with a brace, or with a bracket at the start of a line.
        let starts_header = tokens.is_empty() && token.kind() == TokenKind::LeftSquareBracket;
        tables += usize::from(starts_header || token.kind() == TokenKind::LeftCurlyBracket);
        if tables > MOST_TABLES || number > MOST_TOKENS_IN_ALL {
            let message = "a file holds at most a million cases; split this one".to_owned();
            let error =
                SyntaxError { span: range(token.span()), message, statement: token.span().start() };
            return (Vec::new(), Some(error));
        }
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
        tokens.push(token);
        let is_too_long = tokens.len() == MOST_TOKENS && !starts_with_case(text, &tokens);
        if is_too_long
            || token.kind() == TokenKind::Eof
            || (token.kind() == TokenKind::Newline && depth == 0)
        {
            tree.add_statement(&tokens, &mut events);
            if let Some(error) = tree.error.take() {
                let error = describe(
                    &error,
                    tokens[0].span().start(),
                    is_too_long.then(|| token.span().start()),
                );
                return (tree.root, Some(error));
            }
            if tree.root.len() > MOST_TOP_LEVEL_KEYS {
                break;
            }
            tokens.clear();
        }
    }
    (tree.root, None)
}

fn starts_with_case(text: &str, tokens: &[Token]) -> bool {
    let key = tokens.iter().find(|token| token.kind() != TokenKind::Whitespace);
    key.is_some_and(|key| {
        text[range(key.span())].trim_matches(['"', '\'']).eq_ignore_ascii_case("case")
    })
}

fn range(span: Span) -> Range<usize> {
    span.start()..span.end()
}

/// `cut_at` is where reading gave up on a statement that was too long.
fn describe(error: &ParseError, statement: usize, cut_at: Option<usize>) -> SyntaxError {
    let span = error.unexpected().or(error.context()).map_or(statement..statement, range);
    if cut_at.is_some_and(|end| span.start + 100 >= end) {
        let message = "this value is far too long; is a quote or a bracket missing?".to_owned();
        return SyntaxError { span: statement..statement, message, statement };
    }
    let name = |expected: &Expected| match expected {
        Expected::Literal("\n") => "a new line".to_owned(),
        Expected::Literal(text) => format!("`{text}`"),
        Expected::Description(text) => (*text).to_owned(),
        _ => "something else".to_owned(),
    };
    let expected: Vec<String> = error.expected().unwrap_or_default().iter().map(name).collect();
    let message = match expected.len() {
        1..=4 => format!("{}, expected {}", error.description(), expected.join(" or ")),
        _ => error.description().to_owned(),
    };
    SyntaxError { span, message, statement }
}

type Key<'a> = (Cow<'a, str>, Range<usize>);
type Events<'e> = std::iter::Peekable<std::vec::Drain<'e, Event>>;

struct Tree<'a> {
    source: Source<'a>,
    root: Vec<Field<'a>>,
    /// The keys of the last table header.
    header: Vec<Key<'a>>,
    error: Option<ParseError>,
}

impl<'a> Tree<'a> {
    fn add_statement(&mut self, tokens: &[Token], events: &mut Vec<Event>) {
        let mut keep = |event: Event| {
            use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
            if !matches!(event.kind(), Whitespace | Comment | Newline | KeySep | ValueSep) {
                events.push(event);
            }
        };
        let mut validated = ValidateWhitespace::new(&mut keep, self.source);
        parse_document(tokens, &mut RecursionGuard::new(&mut validated, DEEPEST), &mut self.error);
        let mut events = events.drain(..).peekable();
        let Some(first) = events.peek().copied().filter(|_| self.error.is_none()) else { return };
        let conflict = match first.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => {
                events.next();
                self.header = self.keys(&mut events);
                let span = first.span().start()..events.last().unwrap_or(first).span().end();
                open_table(
                    &mut self.root,
                    &self.header,
                    span,
                    first.kind() == EventKind::ArrayTableOpen,
                )
            }
            _ => {
                let (keys, item) = self.key_and_value(&mut events);
                if self.error.is_some() {
                    return;
                }
                table_at(&mut self.root, &self.header).and_then(|table| insert(table, keys, item))
            }
        };
        if let Err(span) = conflict {
            let span = Span::new_unchecked(span.start, span.end);
            self.error.get_or_insert(ParseError::new("duplicate key").with_unexpected(span));
        }
    }

    fn keys(&mut self, events: &mut Events) -> Vec<Key<'a>> {
        let mut keys = Vec::with_capacity(1);
        while let Some(event) = events.next_if(|event| event.kind() == EventKind::SimpleKey) {
            let mut key = Cow::Borrowed("");
            if let Some(raw) = self.source.get(event) {
                raw.decode_key(&mut key, &mut self.error);
            }
            if keys.len() == DEEPEST as usize {
                self.error.get_or_insert(
                    ParseError::new("too many dots in a key").with_unexpected(event.span()),
                );
            } else {
                keys.push((key, range(event.span())));
            }
        }
        keys
    }

    fn key_and_value(&mut self, events: &mut Events) -> (Vec<Key<'a>>, Item<'a>) {
        let keys = self.keys(events);
        events.next_if(|event| event.kind() == EventKind::KeyValSep);
        (keys, self.item(events))
    }

    fn item(&mut self, events: &mut Events) -> Item<'a> {
        let Some(first) = events.next() else { return Item { span: 0..0, value: Value::Date } };
        let is_open =
            |events: &mut Events, close| events.peek().is_some_and(|next| next.kind() != close);
        let value = match first.kind() {
            EventKind::ArrayOpen => {
                let mut items = Vec::new();
                while is_open(events, EventKind::ArrayClose) {
                    items.push(self.item(events));
                }
                Value::Array(items)
            }
            EventKind::InlineTableOpen => {
                let mut fields = Vec::new();
                while is_open(events, EventKind::InlineTableClose) {
                    let (keys, item) = self.key_and_value(events);
                    if insert(&mut fields, keys, item).is_err() {
                        self.error.get_or_insert(
                            ParseError::new("duplicate key").with_unexpected(first.span()),
                        );
                    }
                }
                Value::Table(fields)
            }
            _ => return Item { span: range(first.span()), value: self.scalar(first) },
        };
        Item { span: first.span().start()..events.next().unwrap_or(first).span().end(), value }
    }

    fn scalar(&mut self, event: Event) -> Value<'a> {
        let Some(raw) = self.source.get(event) else { return Value::Date };
        let mut decoded = Cow::Borrowed("");
        match raw.decode_scalar(&mut decoded, &mut self.error) {
            ScalarKind::String if memchr::memchr(b'\r', raw.as_bytes()).is_some() => {
                // Only before decoding can the file's CRLF be told from an escaped one.
                let (with_lf, mut text) = (raw.as_str().replace("\r\n", "\n"), String::new());
                let _ = toml_parser::Raw::new_unchecked(&with_lf, event.encoding(), event.span())
                    .decode_scalar(&mut text, &mut ());
                Value::Text(text.into())
            }
            ScalarKind::String => Value::Text(decoded),
            ScalarKind::Boolean(value) => Value::Boolean(value),
            ScalarKind::DateTime => Value::Date,
            ScalarKind::Float => Value::Number(decoded.parse().unwrap_or(f64::NAN)),
            ScalarKind::Integer(radix) => Value::Number(
                i128::from_str_radix(&decoded, radix.value()).map_or(f64::NAN, |n| n as f64),
            ),
        }
    }
}

/// The table that the keys lead to, which is made if it is new. The error is a key that is taken.
fn table_at<'t, 'a>(
    mut table: &'t mut Vec<Field<'a>>,
    keys: &[Key<'a>],
) -> Result<&'t mut Vec<Field<'a>>, Range<usize>> {
    for key in keys {
        table = match &mut item_at(table, key, || Value::Table(Vec::new())).value {
            Value::Table(fields) => fields,
            Value::Array(items) => match items.last_mut() {
                Some(Item { value: Value::Table(fields), .. }) => fields,
                _ => return Err(key.1.clone()),
            },
            _ => return Err(key.1.clone()),
        };
    }
    Ok(table)
}

fn item_at<'t, 'a>(
    table: &'t mut Vec<Field<'a>>,
    (key, span): &Key<'a>,
    new: fn() -> Value<'a>,
) -> &'t mut Item<'a> {
    // `[[case]]` and `[[Case]]` in one file are meant as one array.
    let is_named = |field: &Field| {
        field.key == *key
            || (matches!(field.item.value, Value::Array(_)) && field.key.eq_ignore_ascii_case(key))
    };
    let at = table.iter().rposition(is_named).unwrap_or_else(|| {
        let item = Item { span: span.clone(), value: new() };
        table.push(Field { key: key.clone(), key_span: span.clone(), item });
        table.len() - 1
    });
    &mut table[at].item
}

fn insert<'a>(
    table: &mut Vec<Field<'a>>,
    mut keys: Vec<Key<'a>>,
    item: Item<'a>,
) -> Result<(), Range<usize>> {
    let (key, key_span) = keys.pop().ok_or(item.span.clone())?;
    table_at(table, &keys)?.push(Field { key, key_span, item });
    Ok(())
}

fn open_table<'a>(
    root: &mut Vec<Field<'a>>,
    header: &[Key<'a>],
    span: Range<usize>,
    is_in_array: bool,
) -> Result<(), Range<usize>> {
    let Some((last, above)) = header.split_last().filter(|_| is_in_array) else {
        return table_at(root, header).map(drop);
    };
    match &mut item_at(table_at(root, above)?, last, || Value::Array(Vec::new())).value {
        Value::Array(items) => {
            if let Some(Item { value: Value::Table(finished), .. }) = items.last_mut() {
                finished.shrink_to_fit();
            }
            items.push(Item { span, value: Value::Table(Vec::new()) });
            Ok(())
        }
        _ => Err(last.1.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(item: &Item, other: &toml::de::DeValue) -> bool {
        match (&item.value, other) {
            (Value::Text(text), toml::de::DeValue::String(other)) => text == other,
            (Value::Number(_), toml::de::DeValue::Integer(_) | toml::de::DeValue::Float(_)) => true,
            (Value::Boolean(value), toml::de::DeValue::Boolean(other)) => value == other,
            (Value::Array(items), toml::de::DeValue::Array(others)) => {
                items.len() == others.len()
                    && items.iter().zip(others.iter()).all(|(a, b)| is_same(a, b.get_ref()))
            }
            (Value::Table(fields), toml::de::DeValue::Table(others)) => {
                let has = |field: &Field| {
                    others.iter().any(|(key, value)| {
                        *key.get_ref() == field.key && is_same(&field.item, value.get_ref())
                    })
                };
                fields.len() == others.len() && fields.iter().all(has)
            }
            _ => false,
        }
    }

    #[test]
    fn whatever_the_toml_crate_reads_gives_the_same_tree() {
        let statements = [
            "a = 'x'",
            "b = \"\\u00e9\\n\"",
            "c = '''\n[\n'''",
            "t.u = 1",
            "t.v = 1_0.5e3",
            "'q r' = true",
            "d = [\n 1, # ]\n [2],\n]",
            "e = { f = 0x1f, g.h = [] }",
            "[[case]]",
            "[case.t]",
            "[t]",
            "[t.w]",
            "[[t.x]]",
            "# [",
            "",
            "  ",
            "a =",
            "= 1",
            "]",
        ];
        let (mut rng, mut compared) = (fastrand::Rng::with_seed(10), 0);
        for _ in 0..20_000 {
            let text: Vec<&str> =
                (0..rng.usize(..7)).map(|_| rng.choice(statements).unwrap()).collect();
            let text = text.join("\n");
            let (fields, error) = parse(&text);
            if let Ok(table) = toml::de::DeTable::parse(&text) {
                let root = Item { span: 0..0, value: Value::Table(fields) };
                assert!(
                    error.is_none()
                        && is_same(&root, &toml::de::DeValue::Table(table.into_inner())),
                    "{text}"
                );
                compared += 1;
            }
        }
        assert!(compared > 5000);
    }

    #[test]
    fn more_than_a_million_cases_are_refused() {
        let text = format!("case = [{}]", "{},".repeat(MOST_TABLES + 1));
        assert!(parse(&text).1.unwrap().message.contains("at most a million cases"));
    }

    #[test]
    fn reading_stops_early_in_a_file_that_is_wrong_early() {
        for (text, cause) in [
            ("1 2 ".repeat(100_000), "expected `=`"),
            (format!("a = [{}", "1, ".repeat(100_000)), "far too long"),
        ] {
            let error = parse(&text).1.unwrap();
            assert!(error.span.start < 10 && error.message.contains(cause), "{}", error.message);
        }
        assert_eq!(parse(&"a = 1\n".repeat(10_000)).0.len(), MOST_TOP_LEVEL_KEYS + 1);
    }
}
