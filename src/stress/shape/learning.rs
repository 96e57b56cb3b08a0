//! Finds the layout of some inputs.
//!
//! Many layouts fit any set of samples. Each has a cost, which is higher the more it leaves
//! unexplained, and a depth-first search under a rising limit finds the cheapest.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Line, Reader, Value, split_lines};
use super::layout::{Column, Count, Form, Layout, Part};

const MOST_FIELDS: usize = 8;
const MOST_KINDS: usize = 6;
/// The search gives up after reading this many lines. A fuzzer would spend all its time here.
const MOST_STEPS: usize = if cfg!(fuzzing) { 10_000 } else { 3_000_000 };
/// Trying a part at all takes about as long as reading this many lines.
const STEPS_PER_TRY: usize = 30;

impl Count {
    fn cost(self, if_unstated: usize) -> usize {
        match self {
            Self::Stated(_, offset) => offset.unsigned_abs() as usize,
            Self::Unstated => if_unstated,
        }
    }
}

impl Form {
    fn cost(&self) -> usize {
        match self {
            Self::Row { fields, list } => {
                2 + fields + list.map_or(0, |(count, width)| count.cost(12) + width - 1)
            }
            Self::RowByKind(kinds) => 1 + kinds.iter().map(|(_, width)| *width).max().unwrap_or(0),
            Self::Repeat(count, body) => {
                1 + count.cost(24) + body.iter().map(|part| part.form.cost()).sum::<usize>()
            }
        }
    }
}

impl Layout {
    /// Every one of the texts can be read by the result.
    pub fn learn(texts: &[&str]) -> Self {
        let samples: Vec<Vec<Line>> = texts.iter().map(|text| split_lines(text)).collect();
        let any_line =
            Part { id: 1, form: Form::Row { fields: 0, list: Some((Count::Unstated, 1)) } };
        let mut search = Search { best: None, limit: 0, steps: 0, next_id: 0 };
        let start = Sequence {
            parts: Vec::new(),
            readers: samples.iter().map(|lines| Reader::skimming(lines)).collect(),
            scalars: Vec::new(),
        };
        for limit in (12..=72).step_by(6) {
            if search.best.is_none() {
                search.limit = limit;
                search.extend(&start, None, 0);
            }
        }
        let parts = search.best.unwrap_or_else(|| {
            vec![Part { id: 0, form: Form::Repeat(Count::Unstated, vec![any_line]) }]
        });
        let mut layout = Self { parts, strings: BTreeMap::new() };
        let samples = Vec::from_iter(texts.iter().filter_map(|it| Document::read(it, &layout)));
        layout.strings = strings(&samples);
        layout
    }
}

/// Some parts, and how far they have led into each sample.
#[derive(Clone)]
struct Sequence<'a> {
    parts: Vec<Part>,
    readers: Vec<Reader<'a>>,
    /// The columns that a later part may take its count from.
    scalars: Vec<Column>,
}

struct Search {
    best: Option<Vec<Part>>,
    /// A layout must cost less than this.
    limit: usize,
    steps: usize,
    next_id: usize,
}

impl Search {
    /// `outer` is given while `sequence` is the first of several tests, and holds what precedes them.
    fn extend(&mut self, sequence: &Sequence, outer: Option<(&Sequence, Count)>, cost: usize) {
        if cost >= self.limit || self.steps > MOST_STEPS {
            return;
        }
        match outer {
            None if sequence.readers.iter().all(Reader::is_at_end) => {
                self.best = Some(sequence.parts.clone());
                self.limit = cost;
                return;
            }
            Some((outer, count)) if sequence.parts.len() > 1 => {
                let tests = self.part(Form::Repeat(count, sequence.parts.clone()));
                if let Some(whole) = self.followed_by(outer, tests) {
                    self.extend(&whole, None, cost);
                }
            }
            _ => {}
        }
        for part in self.next_parts(sequence, outer.is_none()) {
            self.steps += STEPS_PER_TRY;
            let cost = cost + part.form.cost();
            if cost < self.limit
                && let Some(longer) = self.followed_by(sequence, part)
            {
                self.extend(&longer, outer, cost);
            }
        }
        if outer.is_some() {
            return;
        }
        let stated = sequence.scalars.iter().map(|&column| Count::Stated(column, 0));
        for count in stated.chain([Count::Unstated]) {
            let has_tests = |reader: &&Reader| {
                !reader.is_at_end() && reader.repeats(count).is_some_and(|tests| tests > 0)
            };
            let readers: Vec<Reader> = sequence.readers.iter().filter(has_tests).cloned().collect();
            if !readers.is_empty() {
                let first_test =
                    Sequence { parts: Vec::new(), readers, scalars: sequence.scalars.clone() };
                self.extend(&first_test, Some((sequence, count)), cost + 1 + count.cost(24));
            }
        }
    }

    fn part(&mut self, form: Form) -> Part {
        self.next_id += 1;
        Part { id: self.next_id, form }
    }

    fn followed_by<'a>(&mut self, sequence: &Sequence<'a>, part: Part) -> Option<Sequence<'a>> {
        let mut readers = Vec::new();
        for mut reader in sequence.readers.iter().cloned() {
            let (before, fits) = (reader.rest().len(), reader.read(&part, None));
            self.steps += 1 + before - reader.rest().len();
            readers.push(fits.map(|()| reader)?);
        }
        let fields = if let Form::Row { fields, .. } = part.form { fields } else { 0 };
        let (mut parts, mut scalars) = (sequence.parts.clone(), sequence.scalars.clone());
        scalars.extend((0..fields).map(|field| Column { part: part.id, kind: 0, field }));
        parts.push(part);
        Some(Sequence { parts, readers, scalars })
    }

    /// The parts that fit what comes next in at least one sample, the cheapest first.
    fn next_parts(&mut self, sequence: &Sequence, may_run_to_end: bool) -> Vec<Part> {
        let Some(reader) = sequence.readers.iter().find(|reader| !reader.is_at_end()) else {
            return Vec::new();
        };
        let mut parts = self.rows(reader, &sequence.scalars);
        for count in counts(&sequence.scalars).chain(may_run_to_end.then_some(Count::Unstated)) {
            let readers = sequence.readers.iter();
            let repeated = readers.map(|it| Some((it, it.rest().get(..it.repeats(count)?)?)));
            let Some(repeated) = repeated.collect::<Option<Vec<_>>>() else { continue };
            let Some((reader, _)) = repeated.iter().find(|(_, lines)| !lines.is_empty()) else {
                continue;
            };
            let mut rows = self.rows(reader, &sequence.scalars);
            let lines = repeated.iter().flat_map(|(_, lines)| *lines).inspect(|_| self.steps += 1);
            rows.extend(kinds(lines).map(|kinds| self.part(Form::RowByKind(kinds))));
            parts.extend(rows.into_iter().map(|row| self.part(Form::Repeat(count, vec![row]))));
        }
        parts.sort_by_key(|part| part.form.cost());
        parts
    }

    /// The rows that fit the reader's next line.
    fn rows(&mut self, reader: &Reader, scalars: &[Column]) -> Vec<Part> {
        let line = &reader.rest()[0];
        let mut rows = Vec::new();
        if line.len() <= MOST_FIELDS {
            rows.push(self.part(Form::Row { fields: line.len(), list: None }));
        }
        for fields in 0..=line.len().min(3) {
            let outer = counts(scalars).map(|count| (reader.stated(count), None, count));
            let own =
                (0..fields).map(|field| (line[field].parse().ok(), Some(field), Count::Unstated));
            for (items, own_field, count) in outer.chain(own).collect::<Vec<_>>() {
                let tokens = |width| items.and_then(|items: usize| items.checked_mul(width));
                for width in (1..=4).filter(|&width| tokens(width) == Some(line.len() - fields)) {
                    let count = own_field.map_or(count, |field| {
                        Count::Stated(Column { part: self.next_id + 1, kind: 0, field }, 0)
                    });
                    rows.push(self.part(Form::Row { fields, list: Some((count, width)) }));
                }
            }
        }
        rows.push(self.part(Form::Row { fields: 0, list: Some((Count::Unstated, 1)) }));
        rows
    }
}

fn counts(scalars: &[Column]) -> impl Iterator<Item = Count> {
    let with = |offset| scalars.iter().map(move |&column| Count::Stated(column, offset));
    [0, -1, 1].into_iter().flat_map(with)
}

/// The width of a line for each first token, if a few such tokens decide it.
fn kinds<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Option<Vec<(String, usize)>> {
    let (mut widths, mut total) = (BTreeMap::new(), 0);
    for line in lines {
        let width = *widths.entry(*line.first()?).or_insert(line.len());
        total += 1;
        if width != line.len() || width > MOST_FIELDS || widths.len() > MOST_KINDS {
            return None;
        }
    }
    let distinct: BTreeSet<usize> = widths.values().copied().collect();
    let is_plausible =
        distinct.len() > 1 || ((2..=3).contains(&widths.len()) && !distinct.contains(&1));
    (is_plausible && total >= 4 * widths.len())
        .then(|| widths.into_iter().map(|(kind, width)| (kind.to_owned(), width)).collect())
}

/// Finds the columns that hold strings, as opposed to numbers or words from a small vocabulary.
fn strings(samples: &[Document]) -> BTreeMap<Column, Count> {
    #[derive(Default)]
    struct Seen {
        tokens: usize,
        distinct: BTreeSet<String>,
        has_text: bool,
        /// The counts that have been the length of every token so far.
        lengths: Option<Vec<Count>>,
    }
    let mut columns: BTreeMap<Column, Seen> = BTreeMap::new();
    for sample in samples {
        sample.for_each_token(|at, scope| {
            let (cell, token) = (&sample.cells[at], sample.cells[at].value.to_string());
            let seen = columns.entry(cell.column).or_default();
            let as_count = |&other: &usize| {
                let offset = (token.chars().count() as i64).checked_sub(sample.number(other)?)?;
                (offset.abs() <= 1).then_some(Count::Stated(sample.cells[other].column, offset))
            };
            let fitting: Vec<Count> = scope.iter().filter_map(as_count).collect();
            seen.lengths.get_or_insert_with(|| fitting.clone()).retain(|it| fitting.contains(it));
            let is_decimal = token.contains('.') && token.parse::<f64>().is_ok();
            seen.has_text |= matches!(cell.value, Value::Word(_)) && !is_decimal;
            seen.tokens += 1;
            seen.distinct.extend((seen.distinct.len() <= 20).then_some(token));
        });
    }
    let count_of = |seen: Seen| {
        let longest = seen.distinct.iter().map(|token| token.chars().count()).max()?;
        let is_vocabulary =
            seen.distinct.len() <= 20 && seen.tokens >= 3 * seen.distinct.len() && longest <= 12;
        let stated = seen.lengths?.into_iter().min_by_key(|count| count.cost(0));
        if stated.is_some() && longest > if seen.has_text { 1 } else { 3 } {
            return stated;
        }
        (seen.has_text && !is_vocabulary && longest > 1).then_some(Count::Unstated)
    };
    columns.into_iter().filter_map(|(column, seen)| Some((column, count_of(seen)?))).collect()
}
