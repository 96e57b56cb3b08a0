//! Reads an input by its spec, which validates it.
//!
//! Where a count is a range, as many rows are taken as fit. If the rest of the input then fails, it
//! is read again with fewer.

mod members;
mod unprinted;

use std::collections::BTreeMap;

pub(super) use members::Link;
use members::MemberTexts;
use unprinted::Unprinted;

use super::error::{Breach, Fault, MOST_ITEMS};
use super::expression::{Decimal, Expression, Interval};
use super::grammar::{Form, Layout, Node, Spec};
use super::input_cursor::InputCursor;
use super::scope::{SavedState, Scope};
use super::shape::{self, Rows};
use crate::text::{BOM, quoted};

/// How many steps may be spent on other ways to read an input, once the first has failed.
const MOST_STEPS_AGAIN: usize = 1_000_000;

/// An input that has been read by its spec. A place is an index into `values`.
#[derive(Default)]
pub(super) struct Document {
    pub values: Vec<i128>,
    pub numbers: Vec<NumberAt>,
    /// An inner sequence comes before the one around it.
    pub sequences: Vec<SequenceAt>,
    pub links: Vec<Link>,
}

/// One value of a variable.
pub(super) struct NumberAt {
    pub place: usize,
    pub variable: usize,
    pub bounds: Interval,
    /// The place of the count that it is an index into.
    pub indexes: Option<usize>,
}

/// One occurrence of a sequence.
pub(super) struct SequenceAt {
    /// Where its count of rows is.
    pub place: usize,
    pub sequence: usize,
    /// Where each row starts, and then where the last one ends.
    pub starts: Vec<usize>,
    /// The places of the variables in its count. For a range, that is its own place.
    pub counted_by: Vec<usize>,
    /// The place of the variable that counts its vertices.
    pub vertices_by: Option<usize>,
}

impl Document {
    pub fn rows<'a>(&'a self, sequence: &'a SequenceAt) -> Rows<'a> {
        Rows { values: &self.values, starts: &sequence.starts }
    }
}

/// Whether a document tells where its numbers and sequences are, which takes memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outline {
    Kept,
    Dropped,
}

/// A sequence with a range for its count, at one offset of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    offset: usize,
    sequence: usize,
}

struct Reader<'a> {
    scope: Scope<'a>,
    cursor: InputCursor<'a>,
    document: Document,
    outline: Outline,
    unprinted: Unprinted<'a>,
    member_texts: MemberTexts,
    /// The place of each variable's latest value.
    places: Vec<usize>,
    steps: usize,
    /// The most rows that these may take, as more have led nowhere.
    most_rows: &'a BTreeMap<Occurrence, usize>,
    /// The last one that could have taken a row less, and how many that would be.
    last_choice: Option<(Occurrence, usize)>,
    /// Of the faults that ended a sequence or ruled out an alternative, the one furthest on.
    furthest: Option<Fault>,
}

/// What is needed to take back a row or an alternative.
struct Checkpoint<'a> {
    cursor: InputCursor<'a>,
    state: SavedState,
    unprinted: Unprinted<'a>,
    values: usize,
    numbers: usize,
    sequences: usize,
    links: usize,
}

impl Spec {
    pub(crate) fn check(&self, input: &str) -> Result<(), Breach> {
        let input = input.strip_prefix(BOM).unwrap_or(input);
        self.read(input, Outline::Dropped).map(drop).map_err(|fault| Breach(fault.in_text(input)))
    }

    pub(super) fn read(&self, input: &str, outline: Outline) -> Result<Document, Fault> {
        let mut values = Vec::new();
        if !self.unprinted.is_empty() {
            values = self.read_with(input, Outline::Dropped, Unprinted::Sought(Vec::new()))?.values;
        }
        self.read_with(input, outline, Unprinted::Known(&values))
    }

    fn read_with(
        &self,
        input: &str,
        outline: Outline,
        unprinted: Unprinted,
    ) -> Result<Document, Fault> {
        let (mut most_rows, mut first_fault, mut steps_again) = (BTreeMap::new(), None, 0);
        loop {
            let mut reader = Reader {
                scope: Scope::new(self),
                cursor: InputCursor::new(input),
                document: Document::default(),
                outline,
                unprinted: unprinted.clone(),
                member_texts: MemberTexts::default(),
                places: vec![0; self.variables.len()],
                steps: 0,
                most_rows: &most_rows,
                last_choice: None,
                furthest: None,
            };
            let Err(fault) = reader.whole() else { return Ok(reader.document) };
            steps_again += reader.steps;
            let fault = first_fault.take().unwrap_or_else(|| reader.furthest_of(fault));
            match reader.last_choice {
                Some((occurrence, rows)) if steps_again < MOST_STEPS_AGAIN => {
                    most_rows.split_off(&occurrence);
                    most_rows.insert(occurrence, rows);
                    first_fault = Some(fault);
                }
                _ => return Err(fault),
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn whole(&mut self) -> Result<(), Fault> {
        self.nodes(&self.scope.spec.body)?;
        if self.cursor.peek().is_empty() {
            Ok(())
        } else {
            Err(self.cursor.expected("the end of the input"))
        }
    }

    fn nodes(&mut self, nodes: &[Node]) -> Result<(), Fault> {
        for node in nodes {
            match node {
                Node::Literal(text) if text.is_empty() => {}
                Node::Literal(text) => {
                    let token = self.cursor.peek();
                    if self.cursor.text[token.clone()] != *text {
                        return Err(self.cursor.expected(&quoted(text)));
                    }
                    self.cursor.take(&token);
                }
                Node::Variable(id) => self.number(*id)?,
                Node::Let(id) => self.unprinted_number(*id)?,
                Node::Sequence(id) => self.sequence(*id)?,
                Node::Choice(alternatives) => self.choice(alternatives)?,
                Node::Require(id) => self.require(*id)?,
                Node::Add(addition) => self.addition(addition)?,
                Node::Member(member) => {
                    let key = self.member(member.multiset)?;
                    self.scope.use_member(*member, key);
                }
                Node::Drop(multiset) => self.drop_member(*multiset)?,
                Node::LineEnd => self.cursor.end_line()?,
            }
        }
        Ok(())
    }

    fn number(&mut self, id: usize) -> Result<(), Fault> {
        let (token, bounds) = (self.cursor.peek(), self.bounds(id));
        let form = &self.scope.spec.variables[id].form;
        let places = if let Form::Decimal { places } = form { *places } else { 0 };
        let value = Decimal::parse(&self.cursor.text[token.clone()]);
        let Some(value) = value.and_then(|it| it.scaled(places)).filter(|it| bounds.contains(*it))
        else {
            let [low, high] = [bounds.low, bounds.high].map(|digits| Decimal { digits, places });
            return Err(self.cursor.expected(&if bounds.width() == 0 {
                format!("`{low}`")
            } else {
                format!("a number from {low} to {high}")
            }));
        };
        let variable = &self.scope.spec.variables[id];
        if self.unprinted.are_sought() && variable.low == variable.high {
            self.work_out(&variable.low, value, token.clone())?;
        }
        self.cursor.take(&token);
        self.push(id, value, bounds);
        Ok(())
    }

    fn push(&mut self, variable: usize, value: i128, bounds: Interval) {
        let place = self.document.values.len();
        self.document.values.push(value);
        self.scope.set(variable, value);
        self.places[variable] = place;
        if self.outline == Outline::Kept {
            let indexes = self.scope.spec.variables[variable].indexes.map(|it| self.places[it]);
            self.document.numbers.push(NumberAt { place, variable, bounds, indexes });
        }
    }

    fn require(&self, id: usize) -> Result<(), Fault> {
        let spec = self.scope.spec;
        if self.possible_values(&spec.requirements[id].condition).high != 0 {
            return Ok(());
        }
        let condition = quoted(&spec.text()[spec.requirements[id].span.clone()]);
        Err(self.cursor.fault_behind(format!("{condition} does not hold")))
    }

    /// Takes the alternative that reads the most of the line.
    fn choice(&mut self, alternatives: &[Vec<Node>]) -> Result<(), Fault> {
        let (start, token) = (self.checkpoint(), self.cursor.peek());
        let (mut best, mut best_end, mut fault) = (None, 0, None::<Fault>);
        for number in 0..alternatives.len() {
            match self.alternative(alternatives, number) {
                Ok(()) if self.cursor.is_at_line_end() => return Ok(()),
                Ok(()) if best.is_none() || self.cursor.at > best_end => {
                    (best, best_end) = (Some(number), self.cursor.at);
                }
                Err(other) if fault.as_ref().is_none_or(|it| other.span.start > it.span.start) => {
                    fault = Some(other);
                }
                _ => {}
            }
            self.go_back(&start);
        }
        match (best, fault) {
            (Some(number), _) => self.alternative(alternatives, number),
            (None, Some(fault)) if fault.span.start > token.start => Err(fault),
            (None, _) => Err(self.cursor.expected("one of the spec's alternatives")),
        }
    }

    fn alternative(&mut self, alternatives: &[Vec<Node>], number: usize) -> Result<(), Fault> {
        self.step()?;
        self.document.values.push(number as i128);
        self.nodes(&alternatives[number])
    }

    fn sequence(&mut self, id: usize) -> Result<(), Fault> {
        let sequence = &self.scope.spec.sequences[id];
        let counts = match sequence.open_count {
            Some(open) => self.bounds(open),
            None => self.possible_values(&sequence.count),
        };
        if counts.high < 0 || counts.is_empty() {
            return Err(Fault::new(
                self.cursor.peek(),
                "the numbers before this allow no count here",
            ));
        }
        let place = self.document.values.len();
        self.document.values.push(0);
        self.scope.start_sequence(id);
        let mut spans = RowSpans { starts: vec![place + 1], offsets: Vec::new() };
        if sequence.layout == Layout::Joined {
            self.letters(id, counts, &mut spans)?;
        } else {
            self.rows(id, counts, &mut spans)?;
        }
        let rows = spans.offsets.len() as i128;
        self.document.values[place] = rows;
        if let Some(open) = sequence.open_count {
            self.scope.set(open, rows);
            self.places[open] = place;
        }
        if self.unprinted.are_sought() {
            let start = *spans.offsets.first().unwrap_or(&self.cursor.at);
            return self.work_out(&sequence.count, rows, start..start);
        }
        let rows = Rows { values: &self.document.values, starts: &spans.starts };
        if let Err(misshapen) = shape::check(id, rows, &self.scope) {
            let offset = spans.offsets.get(misshapen.row).unwrap_or(&self.cursor.at);
            return Err(Fault::new(*offset..*offset, misshapen.why));
        }
        if self.outline == Outline::Kept {
            let places = |count: &Expression| {
                Vec::from_iter(count.variables().into_iter().map(|it| self.places[it]))
            };
            let counted_by = places(&sequence.count);
            let vertices_by = sequence.shape.vertices().and_then(|it| places(&it.count).pop());
            let starts = spans.starts;
            let at = SequenceAt { place, sequence: id, starts, counted_by, vertices_by };
            self.document.sequences.push(at);
        }
        Ok(())
    }

    fn rows(&mut self, id: usize, counts: Interval, spans: &mut RowSpans) -> Result<(), Fault> {
        let sequence = &self.scope.spec.sequences[id];
        let occurrence = Occurrence { offset: self.cursor.at, sequence: id };
        let most = self.most_rows.get(&occurrence).map_or(counts.high, |&rows| rows as i128);
        let mut row = 0;
        while (row as i128) < most {
            let is_optional = row as i128 >= counts.low;
            if is_optional && sequence.layout == Layout::Spaced && self.cursor.is_at_line_end() {
                break;
            }
            self.step()?;
            self.scope.start_row(id, row);
            let (start, offset) = (self.checkpoint(), self.cursor.peek().start);
            match self.nodes(&sequence.body) {
                Ok(()) if is_optional && self.cursor.at == start.cursor.at => {
                    self.go_back(&start);
                    break;
                }
                Ok(()) => spans.add(offset, self.document.values.len()),
                Err(fault) if is_optional => {
                    self.furthest = Some(self.furthest_of(fault));
                    self.go_back(&start);
                    break;
                }
                Err(fault) => return Err(fault),
            }
            row += 1;
        }
        let is_later = self.last_choice.is_none_or(|(last, _)| occurrence > last);
        if row as i128 > counts.low.max(0) && is_later {
            self.last_choice = Some((occurrence, row - 1));
        }
        Ok(())
    }

    fn letters(&mut self, id: usize, counts: Interval, spans: &mut RowSpans) -> Result<(), Fault> {
        let spec = self.scope.spec;
        let variable = spec.sequences[id].variables.start;
        let Form::Letter { alphabet, .. } = &spec.variables[variable].form else { return Ok(()) };
        let has_spaces = alphabet.contains(&' ');
        let token = if has_spaces { self.cursor.peek_line() } else { self.cursor.peek() };
        let word = &self.cursor.text[token.clone()];
        let is_absent = !word.starts_with(&alphabet[..]) || self.cursor.is_at_line_end();
        if counts.high == 0 || (counts.low <= 0 && is_absent && !has_spaces) {
            return Ok(());
        }
        if !counts.contains(word.chars().count() as i128) {
            let Interval { low, high } = counts;
            let length = if low == high { low.to_string() } else { format!("{low} to {high}") };
            return Err(self.cursor.expected(&format!("a word of length {length}")));
        }
        for (at, letter) in word.char_indices() {
            self.step()?;
            let offset = token.start + at;
            let Some(value) = alphabet.iter().position(|&it| it == letter) else {
                let why = format!("{} is not in this word's alphabet", quoted(letter.to_string()));
                return Err(Fault::new(offset..offset + letter.len_utf8(), why));
            };
            self.push(variable, value as i128, spec.variables[variable].limits);
            spans.add(offset, self.document.values.len());
        }
        self.cursor.take(&token);
        Ok(())
    }

    /// Each alternative that is tried is a step too, so an input may take more steps than it has items.
    fn step(&mut self) -> Result<(), Fault> {
        self.steps += 1;
        if self.steps > 10 * MOST_ITEMS || self.document.values.len() > 2 * MOST_ITEMS {
            let why = "the input has more than ten million items, which is too many to check";
            return Err(Fault::new(self.cursor.peek(), why));
        }
        Ok(())
    }

    fn furthest_of(&mut self, fault: Fault) -> Fault {
        self.furthest.take().filter(|it| it.span.start >= fault.span.start).unwrap_or(fault)
    }

    fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint {
            cursor: self.cursor,
            state: self.scope.save(),
            unprinted: self.unprinted.clone(),
            values: self.document.values.len(),
            numbers: self.document.numbers.len(),
            sequences: self.document.sequences.len(),
            links: self.document.links.len(),
        }
    }

    fn go_back(&mut self, checkpoint: &Checkpoint<'a>) {
        self.cursor = checkpoint.cursor;
        self.scope.restore(&checkpoint.state);
        self.unprinted.clone_from(&checkpoint.unprinted);
        self.document.values.truncate(checkpoint.values);
        self.document.numbers.truncate(checkpoint.numbers);
        self.document.sequences.truncate(checkpoint.sequences);
        self.document.links.truncate(checkpoint.links);
    }
}

/// Where the rows of one sequence are.
struct RowSpans {
    /// In the values, with the end of the last row.
    starts: Vec<usize>,
    /// In the text.
    offsets: Vec<usize>,
}

impl RowSpans {
    fn add(&mut self, offset: usize, end: usize) {
        self.offsets.push(offset);
        self.starts.push(end);
    }
}
