//! The edits by which an input might become simpler, in the order in which they are worth trying.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;

use super::InputFormat;
use super::document::{Document, Value, render};
use super::layout::Column;
use super::removal::{Dimension, KeptEnd, Repair, Subject};

/// Finer edits than this many would use up the budget to little effect.
const MOST_EDITS: usize = 3000;
/// The passes that try many edits for each value wait until an input has no more cells than this.
const SMALL: usize = 120;
const RANDOM_TRIES: u64 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    RemoveRuns,
    RemovePairs,
    LowerColumns,
    /// Small inputs that are cut from the samples or varied from the best, for when editing is stuck.
    SmallerAtRandom,
    LowerValues,
}

impl Pass {
    pub const ALL: [Self; 5] = [
        Self::RemoveRuns,
        Self::RemovePairs,
        Self::LowerColumns,
        Self::SmallerAtRandom,
        Self::LowerValues,
    ];
}

enum Edit {
    Remove(Dimension, usize, [Range<usize>; 2], Repair),
    /// The number of the edge list, and its edges.
    Contract(usize, Range<usize>, KeptEnd),
    /// Removes a position, and adds its numbers to those of the one before it.
    Merge(Dimension, usize, usize),
    Set(Vec<(usize, Value)>),
    Random(u64),
}

pub(crate) struct InputEdits<'a> {
    format: &'a InputFormat,
    subject: Subject<'a>,
    edits: Vec<Edit>,
}

fn set_all(cells: &[usize], value: &Value) -> Edit {
    Edit::Set(cells.iter().map(|&at| (at, value.clone())).collect())
}

impl InputFormat {
    pub fn edits(&self, text: &str, pass: Pass) -> InputEdits<'_> {
        let subject =
            Subject::new(Document::read(text, &self.layout).unwrap_or_default(), &self.rules);
        let is_small = (1..=SMALL).contains(&subject.document.cells.len());
        let edits = match pass {
            Pass::RemoveRuns => remove_runs(&subject),
            Pass::RemovePairs if is_small => remove_pairs(&subject),
            Pass::LowerColumns => self.lower_columns(&subject.document),
            Pass::SmallerAtRandom if is_small => (0..RANDOM_TRIES).map(Edit::Random).collect(),
            Pass::LowerValues => self.lower_values(&subject.document),
            _ => Vec::new(),
        };
        InputEdits { format: self, subject, edits }
    }

    /// The simplest values that a column may hold, the simplest first.
    fn simplest(&self, column: Column) -> Vec<Value> {
        let (facts, [least, most]) = (self.rules.facts(column), self.rules.range(column));
        let nearest = 0.clamp(least, most);
        let mut numbers = Vec::new();
        if facts.bounds.is_some() {
            // A generator seldom reaches the true bounds, and a validator will say where they are.
            if self.has_validator && facts.index.is_none() {
                numbers.extend(0..least.min(3));
            }
            let near = [0, 1, -1, 2].into_iter().filter_map(|step| nearest.checked_add(step));
            numbers.extend(near.filter(|number| (least..=most).contains(number)));
        }
        let words = facts.vocabulary.iter().take(3).cloned();
        numbers.into_iter().map(Value::Number).chain(words).collect()
    }

    /// The cells whose values can be changed without changing the layout, by column.
    fn free_cells(&self, document: &Document) -> BTreeMap<Column, Vec<usize>> {
        let mut columns: BTreeMap<Column, Vec<usize>> = BTreeMap::new();
        document
            .for_each_token(|at, _| columns.entry(document.cells[at].column).or_default().push(at));
        columns.retain(|column, _| !self.rules.facts(*column).is_size);
        columns
    }

    fn lower_columns(&self, document: &Document) -> Vec<Edit> {
        let (mut edits, columns) = (Vec::new(), self.free_cells(document));
        let plain = columns.iter().filter(|(column, _)| self.rules.facts(**column).index.is_none());
        let together: Vec<usize> = plain.flat_map(|(_, cells)| cells).copied().collect();
        for cells in [&together].into_iter().chain(columns.values()).filter(|it| !it.is_empty()) {
            let simplest = self.simplest(document.cells[cells[0]].column);
            let held =
                Vec::from_iter(cells.iter().filter_map(|&at| Some((at, document.number(at)?))));
            let numbers = Vec::from_iter(BTreeSet::from_iter(held.iter().map(|it| it.1)));
            let change = |change: &dyn Fn(i64) -> i64| {
                Edit::Set(held.iter().map(|&(at, old)| (at, Value::Number(change(old)))).collect())
            };
            for value in simplest.iter().take(3) {
                edits.push(set_all(cells, value));
                // The numbers keep their order and their signs, and close up.
                if let Value::Number(start @ 0..) = *value {
                    let rank =
                        |number: i64| numbers.partition_point(|&other| other < number) as i64;
                    edits.push(change(&|number| {
                        (rank(number) - rank(0)).saturating_add(if number < 0 { 0 } else { start })
                    }));
                }
            }
            for divisor in [1000, 10, 2] {
                edits.push(change(&|number| number / divisor + (number % divisor).signum()));
            }
        }
        for (column, cells) in columns.iter().filter(|(_, cells)| cells.len() > 8) {
            for value in self.simplest(*column).iter().take(2) {
                let eighths = cells.chunks(cells.len().div_ceil(8));
                edits.extend(eighths.map(|cells| set_all(cells, value)));
            }
        }
        edits
    }

    fn lower_values(&self, document: &Document) -> Vec<Edit> {
        let free = self.free_cells(document).into_values().flatten();
        let (mut edits, cells) = (Vec::new(), BTreeSet::from_iter(free.take(SMALL * 4)));
        for &at in &cells {
            let mut lower = self.simplest(document.cells[at].column);
            // Bold steps come first. Tried in this order, again and again, they make a binary search.
            let number = document.number(at).unwrap_or(0);
            let steps = std::iter::successors(Some(number / 2), |step| Some(step / 2))
                .take_while(|&step| step != 0);
            lower.extend(steps.map(|step| Value::Number(number - step)));
            // A failure may depend on values being equal, so equal ones are also lowered together.
            let is_equal = |other: &usize| document.cells[*other].value == document.cells[at].value;
            let equal: Vec<usize> = cells.iter().copied().filter(is_equal).collect();
            if equal.len() > 1 && equal[0] == at {
                edits.extend(lower.iter().map(|value| set_all(&equal, value)));
            }
            edits.extend(lower.iter().map(|value| set_all(&[at], value)));
        }
        edits
    }

    /// A lawful input of fewer tokens than `best`, if the seed leads to one.
    fn smaller_at_random(&self, best: &Document, seed: u64) -> Option<String> {
        let mut rng = Rng::with_seed(seed << 32 | best.tokens() as u64);
        let sample = rng.choice(&self.samples);
        let sample = sample.filter(|it| it.cells.len() < 10_000 && !seed.is_multiple_of(3));
        let (mut document, mut text) = (sample.unwrap_or(best).clone(), None);
        // Any gain will do, so sizes just below the best's are tried as often as much smaller ones.
        let goal =
            if rng.bool() { best.tokens() } else { rng.usize(best.tokens() / 2..=best.tokens()) };
        for _ in 0..60 {
            if document.tokens() < goal {
                break;
            }
            let share = if document.tokens() > 3 * goal { 0.6 } else { 0.0 };
            let subject = Subject::new(document, &self.rules);
            let smaller = remove_at_random(&subject, share, &mut rng)?;
            document = subject.document;
            if let Some(lawful) = self.read_lawful(&smaller) {
                document = lawful;
                text = Some(smaller);
            }
        }
        let (text, free) = (text?, self.free_cells(&document));
        // Small values make ties and zeros likely, and those are where solutions go wrong.
        let share =
            if sample.is_some() { rng.choice([0.0, 1.0])? } else { rng.choice([0.3, 0.6])? };
        let mut changes = Vec::new();
        for (&column, cells) in free.iter().filter(|it| self.rules.facts(*it.0).index.is_none()) {
            let mut values = self.simplest(column);
            if sample.is_none() {
                values.extend(cells.iter().map(|&at| document.cells[at].value.clone()));
            }
            for &at in cells {
                if let Some(value) = rng.choice(&values)
                    && rng.f64() < share
                {
                    changes.push((at, value.clone()));
                }
            }
        }
        let varied = with_values(&document, &changes);
        Some(if self.read_lawful(&varied).is_some() { varied } else { text })
    }
}

impl InputEdits<'_> {
    pub fn len(&self) -> usize {
        self.edits.len()
    }

    /// `None` if the result would have a false count, or with no validator break a rule.
    pub fn apply(&self, at: usize) -> Option<String> {
        let Self { format, subject, .. } = self;
        let text = match &self.edits[at] {
            Edit::Remove(dimension, size, runs, repair) => {
                let is_removed: Vec<bool> =
                    (0..*size).map(|at| runs.iter().any(|run| run.contains(&at))).collect();
                subject.without(*dimension, &is_removed, *repair)
            }
            Edit::Contract(list, edges, kept) => {
                subject.contracted(&subject.edge_lists[*list], edges.clone(), *kept)
            }
            Edit::Merge(dimension, size, at) => subject.merged(*dimension, *size, *at)?,
            Edit::Set(changes) => with_values(&subject.document, changes),
            Edit::Random(seed) => format.smaller_at_random(&subject.document, *seed)?,
        };
        let document = Document::read(&text, &format.layout)?;
        let is_lawful = format.has_validator || format.rules.allow(&document);
        (is_lawful && !text.trim().is_empty()).then_some(text)
    }
}

fn with_values(document: &Document, changes: &[(usize, Value)]) -> String {
    let mut values: Vec<Value> = document.cells.iter().map(|cell| cell.value.clone()).collect();
    changes.iter().for_each(|(at, value)| values[*at] = value.clone());
    render(values.into_iter())
}

/// So many runs of about equal length, from the last. There are none if half as many parts would
/// give single positions already.
fn runs(length: usize, parts: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = if parts / 2 < length { parts } else { 0 };
    let run = move |at| length * at / parts..length * (at + 1) / parts;
    (0..parts).rev().map(run).filter(|run| !run.is_empty())
}

/// Halves of every dimension, then quarters, and so on down to single positions.
fn remove_runs(subject: &Subject) -> Vec<Edit> {
    let (mut edits, dimensions) = (Vec::new(), subject.dimensions());
    for parts in (1..12).map(|level| 1 << level) {
        for &(dimension, size, repairs) in &dimensions {
            for run in runs(size, parts).take(MOST_EDITS.saturating_sub(edits.len())) {
                let remove = |&repair| Edit::Remove(dimension, size, [run.clone(), 0..0], repair);
                edits.extend(repairs.iter().map(remove));
            }
        }
        for (number, list) in subject.edge_lists.iter().enumerate() {
            let runs = runs(list.edges.len(), parts).take(MOST_EDITS.saturating_sub(edits.len()));
            edits.extend(runs.map(|run| Edit::Contract(number, run, KeptEnd::Lower)));
        }
    }
    edits
}

/// Any two positions, as one may be needed only because of the other. Then all the positions of
/// a dimension, two neighbours as their sum, and each edge with either of its ends kept.
fn remove_pairs(subject: &Subject) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (dimension, size, repairs) in subject.dimensions().into_iter().filter(|it| it.1 <= 12) {
        let remove = |runs| Edit::Remove(dimension, size, runs, repairs[0]);
        for second in (0..size).rev() {
            edits.extend((0..second).rev().map(|at| remove([at..at + 1, second..second + 1])));
        }
        edits.push(remove([0..size, 0..0]));
        edits.extend((1..size).map(|at| Edit::Merge(dimension, size, at)));
    }
    for (number, list) in subject.edge_lists.iter().enumerate() {
        for edge in 0..list.edges.len() {
            let ends = [KeptEnd::Higher, KeptEnd::Lower];
            edits.extend(ends.map(|kept| Edit::Contract(number, edge..edge + 1, kept)));
        }
    }
    edits
}

/// Removes one position, and each other with the chance `share`. A long dimension is chosen more often.
fn remove_at_random(subject: &Subject, share: f64, rng: &mut Rng) -> Option<String> {
    let marks = |size: usize, rng: &mut Rng| {
        let (removed, kept) = (rng.usize(..size), rng.usize(..size));
        Vec::from_iter((0..size).map(|at| at == removed || (at != kept && rng.f64() < share)))
    };
    if let Some(list) = rng.choice(&subject.edge_lists)
        && rng.bool()
    {
        let marked = marks(list.edges.len(), rng);
        let chosen = (0..marked.len()).filter(|&at| marked[at]);
        return Some(subject.contracted(list, chosen, KeptEnd::Lower));
    }
    let long = subject.dimensions().into_iter().filter(|(_, size, _)| *size > 1);
    let (dimension, size, repairs) = long.max_by_key(|(_, size, _)| rng.usize(..size * 16))?;
    Some(subject.without(dimension, &marks(size, rng), *rng.choice(repairs)?))
}

/// Learns from texts that are separated by `===`, and carries out edits of the first.
#[cfg(any(test, fuzzing))]
pub(crate) fn exercise(texts: &str) {
    let input = texts.split("===\n").next().unwrap_or_default();
    for has_validator in [false, true] {
        let Some(format) = InputFormat::learn(input, texts.split("===\n").skip(1), has_validator)
        else {
            return;
        };
        assert!(format.read_lawful(input).is_some(), "a sample must fit what was learnt from it");
        for edits in Pass::ALL.map(|pass| format.edits(input, pass)) {
            (0..edits.len().min(20)).for_each(|at| drop(edits.apply(at)));
        }
    }
}
