//! An input as a layout reads it: its tokens, and the lists that each belongs to.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use super::layout::{Column, Count, Form, Layout, Part};

pub(super) type Line<'a> = Vec<&'a str>;

pub(super) fn split_lines(text: &str) -> Vec<Line<'_>> {
    text.lines().map(|line| line.split_ascii_whitespace().collect()).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Number(i64),
    Word(Arc<str>),
    /// The start of a token whose letters follow as cells of their own.
    StringStart,
    Letter(char),
    LineEnd,
}

impl Value {
    fn starts_token(&self) -> bool {
        !matches!(self, Self::Letter(_) | Self::LineEnd)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => f.write_str(word),
            Self::StringStart => Ok(()),
            Self::Letter(letter) => f.write_char(*letter),
            Self::LineEnd => f.write_char('\n'),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub value: Value,
    pub column: Column,
    /// The innermost item that it is part of.
    pub item: Option<usize>,
}

/// One element of a list: some tokens of a line, a letter, a line or a whole test.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub list: usize,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub(super) struct List {
    /// The place in the layout that it comes from.
    pub source: Column,
    /// The item that holds it. That always comes before this list's own items.
    pub parent: Option<usize>,
    /// The cell that states its length, and how much longer than that it is.
    pub counter: Option<(usize, i64)>,
    pub length: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Document {
    pub cells: Vec<Cell>,
    pub items: Vec<Item>,
    pub lists: Vec<List>,
}

impl Document {
    /// `None` if the text does not fit the layout.
    pub fn read(text: &str, layout: &Layout) -> Option<Self> {
        let lines = split_lines(text);
        let mut reader =
            Reader { recording: Some((Self::default(), layout)), ..Reader::skimming(&lines) };
        layout.parts.iter().try_for_each(|part| reader.read(part, None))?;
        reader.is_at_end().then_some(reader.recording?.0)
    }

    pub fn number(&self, cell: usize) -> Option<i64> {
        if let Value::Number(number) = self.cells[cell].value { Some(number) } else { None }
    }

    pub fn list_of(&self, cell: usize) -> Option<usize> {
        Some(self.items[self.cells[cell].item?].list)
    }

    pub fn parent(&self, item: usize) -> Option<usize> {
        self.lists[self.items[item].list].parent
    }

    pub fn tokens(&self) -> usize {
        self.cells.iter().filter(|cell| cell.value.starts_token()).count()
    }

    /// Visits each number, word and letter, with the earlier numbers that it may depend on: those of
    /// its own item and of the items around that.
    pub fn for_each_token(&self, mut visit: impl FnMut(usize, &[usize])) {
        let mut scope: Vec<usize> = Vec::new();
        for (at, cell) in self.cells.iter().enumerate() {
            if matches!(cell.value, Value::StringStart | Value::LineEnd) {
                continue;
            }
            let around = || std::iter::successors(cell.item, |&item| self.parent(item));
            let is_over = |item| around().all(|outer| outer != item);
            while scope.pop_if(|last| self.cells[*last].item.is_some_and(is_over)).is_some() {}
            visit(at, &scope);
            scope.extend(self.number(at).map(|_| at));
        }
    }
}

/// The text of these values, with one space between tokens.
pub(super) fn render(values: impl Iterator<Item = Value>) -> String {
    let mut text = String::new();
    for value in values {
        if value.starts_token() && !text.is_empty() && !text.ends_with('\n') {
            text.push(' ');
        }
        let _ = write!(text, "{value}");
    }
    text
}

#[derive(Clone)]
pub(super) struct Reader<'a> {
    rest: &'a [Line<'a>],
    /// The cell and the value of the latest number in each column that may be a count.
    latest: BTreeMap<Column, (usize, i64)>,
    recording: Option<(Document, &'a Layout)>,
}

impl<'a> Reader<'a> {
    /// A reader that only checks whether parts fit.
    pub fn skimming(lines: &'a [Line<'a>]) -> Self {
        Self { rest: lines, latest: BTreeMap::new(), recording: None }
    }

    pub fn rest(&self) -> &'a [Line<'a>] {
        self.rest
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn stated(&self, count: Count) -> Option<usize> {
        let Count::Stated(column, offset) = count else { return None };
        self.latest.get(&column)?.1.checked_add(offset)?.try_into().ok()
    }

    /// How often a part of one line is repeated under this count. `None` if there are too few lines.
    pub fn repeats(&self, count: Count) -> Option<usize> {
        self.length(count, self.rest.len()).filter(|&times| times <= self.rest.len())
    }

    fn length(&self, count: Count, if_unstated: usize) -> Option<usize> {
        if count == Count::Unstated { Some(if_unstated) } else { self.stated(count) }
    }

    /// Reads a part that lies within the item `parent`. `None` if it does not fit.
    pub fn read(&mut self, part: &Part, parent: Option<usize>) -> Option<()> {
        let column = |kind, field| Column { part: part.id, kind, field };
        if let Form::Repeat(count, body) = &part.form {
            let times = self.repeats(*count)?;
            let list = self.begin_list(column(0, 0), *count, parent);
            for _ in 0..times {
                if *count == Count::Unstated && self.is_at_end() {
                    break;
                }
                let item = self.begin_item(list);
                body.iter().try_for_each(|part| self.read(part, item))?;
            }
            return Some(());
        }
        let line = self.rest.split_off_first()?;
        let (kind, fields, list) = match &part.form {
            Form::RowByKind(kinds) => {
                let kind =
                    kinds.iter().position(|(first, _)| line.first() == Some(&first.as_str()))?;
                (kind + 1, kinds[kind].1, None)
            }
            Form::Row { fields, list } => (0, *fields, *list),
            Form::Repeat(..) => return None,
        };
        let (leading, listed) = line.split_at_checked(fields)?;
        for (field, token) in leading.iter().enumerate() {
            let column = column(if field == 0 { 0 } else { kind }, field);
            let cell = self.recording.as_ref().map_or(0, |it| it.0.cells.len());
            self.token(token, column, parent)?;
            match as_number(token) {
                Some(number) => self.latest.insert(column, (cell, number)),
                None => self.latest.remove(&column),
            };
        }
        let (count, width) = list.unwrap_or((Count::Unstated, 0));
        if self.length(count, listed.len())?.checked_mul(width)? != listed.len() {
            return None;
        }
        if list.is_some() && self.recording.is_some() {
            let list = self.begin_list(column(0, fields), count, parent);
            for tokens in listed.chunks(width) {
                let item = self.begin_item(list);
                for (field, token) in (fields..).zip(tokens) {
                    self.token(token, column(0, field), item)?;
                }
            }
        }
        self.push(Value::LineEnd, column(0, 0), parent);
        Some(())
    }

    fn token(&mut self, token: &str, column: Column, item: Option<usize>) -> Option<()> {
        let Some((_, layout)) = &self.recording else { return Some(()) };
        let Some(&count) = layout.strings.get(&column) else {
            let value = as_number(token).map_or_else(|| Value::Word(token.into()), Value::Number);
            self.push(value, column, item);
            return Some(());
        };
        let letters = token.chars().count();
        self.length(count, letters).filter(|&length| length == letters)?;
        self.push(Value::StringStart, column, item);
        let list = self.begin_list(column, count, item);
        for letter in token.chars() {
            let item = self.begin_item(list);
            self.push(Value::Letter(letter), column, item);
        }
        Some(())
    }

    fn push(&mut self, value: Value, column: Column, item: Option<usize>) {
        if let Some((document, _)) = &mut self.recording {
            document.cells.push(Cell { value, column, item });
        }
    }

    fn begin_list(&mut self, source: Column, count: Count, parent: Option<usize>) -> Option<usize> {
        let (document, _) = self.recording.as_mut()?;
        let counter = match count {
            Count::Stated(column, offset) => self.latest.get(&column).map(|it| (it.0, offset)),
            Count::Unstated => None,
        };
        document.lists.push(List { source, parent, counter, length: 0 });
        Some(document.lists.len() - 1)
    }

    fn begin_item(&mut self, list: Option<usize>) -> Option<usize> {
        let ((document, _), list) = (self.recording.as_mut()?, list?);
        document.items.push(Item { list, index: document.lists[list].length });
        document.lists[list].length += 1;
        Some(document.items.len() - 1)
    }
}

/// A token such as `007` is not a number here, as it could not be written back as it was.
fn as_number(token: &str) -> Option<i64> {
    let digits = token.strip_prefix('-').unwrap_or(token);
    if token == "0" || !digits.starts_with(['0', '+']) { token.parse().ok() } else { None }
}
