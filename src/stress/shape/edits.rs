//! The edits by which an input might become simpler, in the order in which they are worth trying.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;

use super::InputFormat;
use super::document::{Document, Value, render};
use super::layout::Column;
use super::removal::{Dimension, Repair, Subject};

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
    /// The number of the edge list, its edges, and whether the higher end is kept.
    Contract(usize, Range<usize>, bool),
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
        let near = [0, 1, -1, 2]
            .into_iter()
            .filter_map(|step| nearest.checked_add(step))
            .filter(|number| (least..=most).contains(number));
        // A generator seldom reaches the true bounds, and a validator will say where they are.
        let beyond = [0, 1, 2]
            .into_iter()
            .filter(|&number| self.has_validator && facts.index.is_none() && number < least);
        let numbers = beyond.chain(near).filter(|_| facts.bounds.is_some()).map(Value::Number);
        numbers.chain(facts.vocabulary.iter().take(3).cloned()).collect()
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
        for cells in
            [&together].into_iter().chain(columns.values()).filter(|cells| !cells.is_empty())
        {
            let simplest = self.simplest(document.cells[cells[0]].column);
            let numbers: Vec<i64> = cells
                .iter()
                .filter_map(|&at| document.number(at))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            let change = |change: &dyn Fn(i64) -> i64| {
                Edit::Set(
                    cells
                        .iter()
                        .filter_map(|&at| Some((at, Value::Number(change(document.number(at)?)))))
                        .collect(),
                )
            };
            for value in simplest.iter().take(3) {
                edits.push(Edit::Set(cells.iter().map(|&at| (at, value.clone())).collect()));
                // The numbers keep their order and their signs, and close up.
                if let Value::Number(start @ 0..) = *value {
                    let rank =
                        |number: i64| numbers.partition_point(|&other| other < number) as i64;
                    edits.push(change(&|number| {
                        (rank(number) - rank(0)).saturating_add(if number < 0 { 0 } else { start })
                    }));
                }
            }
            edits.extend(
                [1000, 10, 2].map(|divisor| {
                    change(&|number| number / divisor + (number % divisor).signum())
                }),
            );
        }
        for (column, cells) in columns.iter().filter(|(_, cells)| cells.len() > 8) {
            for value in self.simplest(*column).iter().take(2) {
                let eighths = cells.chunks(cells.len().div_ceil(8));
                edits.extend(
                    eighths.map(|cells| {
                        Edit::Set(cells.iter().map(|&at| (at, value.clone())).collect())
                    }),
                );
            }
        }
        edits
    }

    fn lower_values(&self, document: &Document) -> Vec<Edit> {
        let (mut edits, cells) = (
            Vec::new(),
            self.free_cells(document)
                .into_values()
                .flatten()
                .take(SMALL * 4)
                .collect::<BTreeSet<_>>(),
        );
        for &at in &cells {
            let mut lower = self.simplest(document.cells[at].column);
            // Bold steps come first. Tried in this order, again and again, they make a binary search.
            let number = document.number(at).unwrap_or(0);
            let steps = std::iter::successors(Some(number / 2), |step| Some(step / 2))
                .take_while(|&step| step != 0);
            lower.extend(steps.map(|step| Value::Number(number - step)));
            // A failure may depend on values being equal, so equal ones are also lowered together.
            let equal: Vec<usize> = cells
                .iter()
                .copied()
                .filter(|&other| document.cells[other].value == document.cells[at].value)
                .collect();
            for group in [equal.clone()]
                .into_iter()
                .filter(|_| equal.len() > 1 && equal[0] == at)
                .chain([vec![at]])
            {
                edits.extend(
                    lower.iter().map(|value| {
                        Edit::Set(group.iter().map(|&at| (at, value.clone())).collect())
                    }),
                );
            }
        }
        edits
    }

    /// A lawful input of fewer tokens than `best`, if the seed leads to one.
    fn smaller_at_random(&self, best: &Document, seed: u64) -> Option<String> {
        let mut rng = Rng::with_seed(seed << 32 | best.tokens() as u64);
        let sample = rng
            .choice(&self.samples)
            .filter(|sample| sample.cells.len() < 10_000 && !seed.is_multiple_of(3));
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
            document = self
                .read_lawful(&smaller)
                .inspect(|_| text = Some(smaller))
                .unwrap_or(subject.document);
        }
        let (text, free) = (text?, self.free_cells(&document));
        // Small values make ties and zeros likely, and those are where solutions go wrong.
        let share =
            if sample.is_some() { rng.choice([0.0, 1.0])? } else { rng.choice([0.3, 0.6])? };
        let mut changes = Vec::new();
        for (column, cells) in
            free.iter().filter(|(column, _)| self.rules.facts(**column).index.is_none())
        {
            let others = cells
                .iter()
                .map(|&at| document.cells[at].value.clone())
                .filter(|_| sample.is_none());
            let values: Vec<Value> = self.simplest(*column).into_iter().chain(others).collect();
            changes.extend(cells.iter().filter_map(|&at| {
                Some((at, rng.choice(&values).filter(|_| rng.f64() < share)?.clone()))
            }));
        }
        Some(with_values(&document, &changes))
            .filter(|varied| self.read_lawful(varied).is_some())
            .or(Some(text))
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
            Edit::Contract(list, edges, keeps_higher) => {
                subject.contracted(&subject.edge_lists[*list], edges.clone(), *keeps_higher)
            }
            Edit::Merge(dimension, size, at) => subject.merged(*dimension, *size, *at)?,
            Edit::Set(changes) => with_values(&subject.document, changes),
            Edit::Random(seed) => format.smaller_at_random(&subject.document, *seed)?,
        };
        let document = Document::read(&text, &format.layout).filter(|_| !text.trim().is_empty())?;
        (format.has_validator || format.rules.allow(&document)).then_some(text)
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
    (0..parts)
        .rev()
        .map(move |at| length * at / parts..length * (at + 1) / parts)
        .filter(|run| !run.is_empty())
}

/// Halves of every dimension, then quarters, and so on down to single positions.
fn remove_runs(subject: &Subject) -> Vec<Edit> {
    let (mut edits, dimensions) = (Vec::new(), subject.dimensions());
    for parts in (1..12).map(|level| 1 << level) {
        for &(dimension, size, repairs) in &dimensions {
            for run in runs(size, parts).take(MOST_EDITS.saturating_sub(edits.len())) {
                edits.extend(
                    repairs
                        .iter()
                        .map(|&repair| Edit::Remove(dimension, size, [run.clone(), 0..0], repair)),
                );
            }
        }
        for (number, list) in subject.edge_lists.iter().enumerate() {
            edits.extend(
                runs(list.edges.len(), parts)
                    .take(MOST_EDITS.saturating_sub(edits.len()))
                    .map(|run| Edit::Contract(number, run, false)),
            );
        }
    }
    edits
}

/// Any two positions, as one may be needed only because of the other. Then all the positions of
/// a dimension, two neighbours as their sum, and each edge with either of its ends kept.
fn remove_pairs(subject: &Subject) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (dimension, size, repairs) in
        subject.dimensions().into_iter().filter(|(_, size, _)| *size <= 12)
    {
        let pairs = (0..size).rev().flat_map(|second| {
            (0..second).rev().map(move |first| [first..first + 1, second..second + 1])
        });
        edits.extend(
            pairs
                .chain([[0..size, 0..0]])
                .map(|runs| Edit::Remove(dimension, size, runs, repairs[0])),
        );
        edits.extend((1..size).map(|at| Edit::Merge(dimension, size, at)));
    }
    for (number, list) in subject.edge_lists.iter().enumerate() {
        edits.extend((0..list.edges.len()).flat_map(|edge| {
            [true, false].map(|keeps_higher| Edit::Contract(number, edge..edge + 1, keeps_higher))
        }));
    }
    edits
}

/// Removes one position, and each other with the chance `share`. A long dimension is chosen more often.
fn remove_at_random(subject: &Subject, share: f64, rng: &mut Rng) -> Option<String> {
    let marks = |size: usize, rng: &mut Rng| {
        let (removed, kept) = (rng.usize(..size), rng.usize(..size));
        Vec::from_iter((0..size).map(|at| at == removed || (at != kept && rng.f64() < share)))
    };
    if let Some(list) = rng.choice(&subject.edge_lists).filter(|_| rng.bool()) {
        let chosen = marks(list.edges.len(), rng);
        return Some(subject.contracted(list, (0..chosen.len()).filter(|&at| chosen[at]), false));
    }
    let weighted = subject
        .dimensions()
        .into_iter()
        .filter(|(_, size, _)| *size > 1)
        .map(|it| (rng.usize(..it.1 * 16), it));
    let (_, (dimension, size, repairs)) = weighted.max_by_key(|(weight, _)| *weight)?;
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
