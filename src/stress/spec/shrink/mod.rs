//! Lists the edits by which an input might become simpler. Each that is offered gives a valid input.

mod draft;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use draft::{Draft, Pointers};

use super::error::MOST_ITEMS;
use super::grammar::{Form, Layout, Spec};
use super::read::{Document, NumberAt, Outline};

/// A count's items are split into at most this many runs. Finer cuts follow once it has fallen.
const MOST_RUNS: usize = 128;
/// Beyond this many numbers, editing them one by one would use up the time to little effect.
const MOST_FINELY_EDITED: usize = 300;
/// Edits in two places are only tried on an input of at most this many numbers.
const MOST_EDITED_IN_PAIRS: usize = 40;
/// Above this, a number is only rounded. Its last digits would cost many runs, and tell nothing.
const LARGEST_EXACT: i128 = 10_000;

/// A kind of edit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    RemoveItems,
    LowerTogether,
    LowerEach,
    /// Removes one item, and changes a number to make up for it.
    RemoveAndAdjust,
}

impl Pass {
    /// From the one that gains the most for the fewest tries to the one that gains the least.
    pub const ALL: [Self; 4] =
        [Self::RemoveItems, Self::LowerTogether, Self::LowerEach, Self::RemoveAndAdjust];
}

#[derive(Clone)]
struct Cut {
    /// The place of the number that counts the items.
    count: usize,
    items: Range<usize>,
    pointers: Pointers,
}

#[derive(Clone, Copy)]
enum Change {
    /// The value at a place.
    Set { place: usize, value: i128 },
    /// Every number but a count that has this value.
    Replace { old: i128, new: i128 },
    /// Each value of a variable moves towards its simplest, until this part of the distance is left.
    Divide { variable: usize, divisor: i128 },
    /// The values of a variable become as simple as they can while they keep their order.
    Rank { variable: usize },
}

struct Edit {
    change: Option<Change>,
    cuts: Vec<Cut>,
}

/// The edits of one kind for one input.
pub(crate) struct Edits<'a> {
    spec: &'a Spec,
    document: Document,
    edits: Vec<Edit>,
}

impl Spec {
    /// There are none if the spec does not accept the input.
    pub(crate) fn edits(&self, input: &str, pass: Pass) -> Edits<'_> {
        let document = self.read(input, Outline::Kept).unwrap_or_default();
        let mut edits = Edits { spec: self, document, edits: Vec::new() };
        let only_change = |change| Edit { change: Some(change), cuts: Vec::new() };
        edits.edits = match pass {
            Pass::RemoveItems => {
                edits.cuts().into_iter().map(|cut| Edit { change: None, cuts: vec![cut] }).collect()
            }
            Pass::LowerTogether => {
                let changes = edits.joint_changes().into_iter().map(only_change);
                edits.joint_cuts().into_iter().chain(changes).collect()
            }
            Pass::LowerEach => edits.single_changes().into_iter().map(only_change).collect(),
            Pass::RemoveAndAdjust => edits.adjusted_cuts(),
        };
        edits
    }
}

impl Edits<'_> {
    pub fn len(&self) -> usize {
        self.edits.len()
    }

    /// The input after one edit, if that is valid.
    pub fn apply(&self, number: usize) -> Option<String> {
        let Edit { change, cuts } = &self.edits[number];
        let mut draft = Draft::new(self.spec, &self.document);
        for Cut { count, items, pointers } in cuts {
            draft.remove(*count, items.clone(), *pointers);
        }
        if let Some(change) = change {
            self.change(*change, &mut draft.values);
        }
        draft.finish()
    }

    fn change(&self, change: Change, values: &mut [i128]) {
        let of = |variable| self.plain_numbers().filter(move |it| it.variable == variable);
        match change {
            Change::Set { place, value } => values[place] = value,
            Change::Replace { old, new } => {
                for number in self.amounts().filter(|it| self.value(it) == old) {
                    values[number.place] = new;
                }
            }
            Change::Divide { variable, divisor } => {
                for number in of(variable) {
                    let simplest = number.bounds.nearest(0);
                    values[number.place] = simplest + (self.value(number) - simplest) / divisor;
                }
            }
            Change::Rank { variable } => {
                let simplest = self.spec.variables[variable].limits.nearest(0);
                let different = of(variable).map(|it| self.value(it)).chain([simplest]);
                let different = Vec::from_iter(different.collect::<BTreeSet<_>>());
                let rank = |value: i128| different.partition_point(|&it| it < value) as i128;
                for number in of(variable) {
                    values[number.place] = simplest + rank(self.value(number)) - rank(simplest);
                }
            }
        }
    }

    fn value(&self, number: &NumberAt) -> i128 {
        self.document.values[number.place]
    }

    /// The numbers and letters that count nothing.
    fn plain_numbers(&self) -> impl Iterator<Item = &NumberAt> {
        self.document.numbers.iter().filter(|it| !self.spec.variables[it.variable].is_count)
    }

    /// Of those, the ones that are no index either.
    fn amounts(&self) -> impl Iterator<Item = &NumberAt> {
        self.plain_numbers().filter(|it| it.indexes.is_none())
    }

    /// Halves, quarters and so on of each count's items, with the cuts that remove the most first.
    fn cuts(&self) -> Vec<Cut> {
        // For each count, how many values it governs, and the ways to treat what points at its items.
        let mut counts: BTreeMap<usize, (usize, bool)> = BTreeMap::new();
        for sequence in &self.document.sequences {
            let values = sequence.starts[sequence.starts.len() - 1] - sequence.place;
            for &count in sequence.counted_by.iter().chain(&sequence.vertices_by) {
                counts.entry(count).or_default().0 += values;
            }
        }
        for count in self.document.numbers.iter().filter_map(|it| it.indexes) {
            counts.entry(count).or_default().1 = true;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, (values, _))| Reverse(*values));
        let mut cuts = Vec::new();
        for (count, (values, has_pointers)) in counts.into_iter().take(MOST_FINELY_EDITED) {
            let items = self.document.values[count];
            if !(1..=MOST_ITEMS as i128).contains(&items) {
                continue;
            }
            let ways = [Pointers::Renumbered, Pointers::Merged, Pointers::Kept];
            let ways = if has_pointers { &ways[..] } else { &ways[..1] };
            for run in runs(items as usize) {
                let gain = values * run.len() / items as usize;
                let cut = |&pointers| (gain, Cut { count, items: run.clone(), pointers });
                cuts.extend(ways.iter().map(cut));
            }
        }
        cuts.sort_by_key(|(gain, _)| Reverse(*gain));
        cuts.into_iter().map(|(_, cut)| cut).collect()
    }

    /// Shortens all the occurrences of a word alike, as a name may have to stay the same name.
    fn joint_cuts(&self) -> Vec<Edit> {
        let mut by_word: BTreeMap<&[i128], Vec<usize>> = BTreeMap::new();
        for word in self.document.sequences.iter().take(MOST_FINELY_EDITED) {
            let sequence = &self.spec.sequences[word.sequence];
            if sequence.layout == Layout::Joined && sequence.open_count.is_some() {
                let letters =
                    &self.document.values[word.place + 1..word.starts[word.starts.len() - 1]];
                by_word.entry(letters).or_default().push(word.place);
            }
        }
        let mut edits = Vec::new();
        for (word, places) in
            by_word.iter().filter(|(word, places)| word.len() > 1 && places.len() > 1)
        {
            for items in runs(word.len()) {
                let cut = |&count| Cut { count, items: items.clone(), pointers: Pointers::Kept };
                edits.push(Edit { change: None, cuts: places.iter().map(cut).collect() });
            }
        }
        edits
    }

    fn joint_changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for variable in self.plain_numbers().map(|it| it.variable).collect::<BTreeSet<_>>() {
            changes.push(Change::Divide { variable, divisor: i128::MAX });
            changes.push(Change::Rank { variable });
            changes.extend([1000, 10, 2].map(|divisor| Change::Divide { variable, divisor }));
        }
        let mut by_value: BTreeMap<i128, Vec<&NumberAt>> = BTreeMap::new();
        for number in self.amounts().take(MOST_FINELY_EDITED) {
            by_value.entry(self.value(number)).or_default().push(number);
        }
        for (old, numbers) in by_value.into_iter().filter(|(_, numbers)| numbers.len() > 1) {
            let simpler = self.simpler_values(numbers[0]).into_iter();
            changes.extend(simpler.map(|new| Change::Replace { old, new }));
        }
        changes
    }

    fn single_changes(&self) -> Vec<Change> {
        let numbers = self.document.numbers.iter().take(MOST_FINELY_EDITED);
        let changes = numbers.flat_map(|number| {
            let values = self.simpler_values(number).into_iter();
            values.map(|value| Change::Set { place: number.place, value })
        });
        changes.collect()
    }

    /// Bold steps come first. Tried in this order, again and again, they make a binary search.
    fn simpler_values(&self, number: &NumberAt) -> Vec<i128> {
        let (value, simplest) = (self.value(number), number.bounds.nearest(0));
        let magnitude = value.abs();
        let mut magnitudes: Vec<i128> = (0..3).map(|step| simplest.abs() + step).collect();
        if !matches!(self.spec.variables[number.variable].form, Form::Letter { .. }) {
            let digits = magnitude.max(1).ilog10();
            let unit = 10_i128.pow(digits);
            magnitudes.extend((1..=digits).map(|digits| 10_i128.pow(digits)));
            magnitudes.extend([magnitude / 10, magnitude / 2]);
            if magnitude > LARGEST_EXACT {
                magnitudes.extend((2..=magnitude / unit).map(|digit| digit * unit));
                magnitudes.extend((1..10).rev().map(|digit| digit * unit / 10));
            } else {
                let steps = (2..14).map(|halvings| magnitude >> halvings);
                magnitudes.extend(steps.chain([2, 1]).map(|step| magnitude - step));
            }
        }
        let mut seen = BTreeSet::new();
        let simpler = magnitudes.into_iter().filter(|it| (0..magnitude).contains(it));
        let simpler = simpler.map(|it| it * value.signum()).chain((value < 0).then_some(magnitude));
        simpler.filter(|&it| number.bounds.contains(it) && seen.insert(it)).collect()
    }

    fn adjusted_cuts(&self) -> Vec<Edit> {
        if self.document.numbers.len() > MOST_EDITED_IN_PAIRS {
            return Vec::new();
        }
        let mut edits = Vec::new();
        let is_single = |cut: &Cut| cut.items.len() == 1 && cut.pointers == Pointers::Renumbered;
        for cut in self.cuts().into_iter().filter(is_single) {
            for number in self.plain_numbers() {
                // It may take over the removed item's amount, or just move a little.
                let others = self.amounts().filter(|it| it.variable == number.variable);
                let steps = [1, -1].into_iter().chain(others.map(|it| self.value(it)));
                let values: BTreeSet<i128> = steps.map(|step| self.value(number) + step).collect();
                for value in values.into_iter().map(|it| number.bounds.nearest(it)).take(5) {
                    let change = Some(Change::Set { place: number.place, value });
                    edits.push(Edit { change, cuts: vec![cut.clone()] });
                }
            }
        }
        edits
    }
}

/// All the items, then halves, quarters and so on, the latest first. Short runs are tried at every
/// offset, and so are all but a few items, as a failure often needs just one of them.
fn runs(items: usize) -> Vec<Range<usize>> {
    let mut runs = vec![0..items, 1..items, 0..items - 1];
    let mut length = items.next_power_of_two() / 2;
    while length > 0 && items / length <= MOST_RUNS {
        let step = if length <= 2 { 1 } else { length };
        runs.extend((1..=items).rev().step_by(step).map(|end| end.saturating_sub(length)..end));
        length /= 2;
    }
    runs.retain(|run| !run.is_empty());
    runs
}
