//! The edits by which a generator's choices might become simpler, whatever the problem.

use std::ops::Range;

use crate::solver::Trace;

/// Beyond this many values, editing them one by one would use up the budget to little effect.
const MOST_FINELY_EDITED: usize = 600;

pub(super) enum ChoiceEdit {
    Cut(Range<usize>),
    /// Two stretches, the first before the second.
    CutBoth(Range<usize>, Range<usize>),
    Set(usize, u64),
    /// Lowers by one every value from here on that is no lower than this one. When this one is a
    /// size, that keeps the coordinates which come after it in step.
    LowerOnwards(usize),
    /// Cuts one stretch and sets a value, which may make up for what the stretch did.
    CutAndSet(Range<usize>, usize, u64),
}

impl ChoiceEdit {
    pub fn apply(&self, values: &[u64]) -> Vec<u64> {
        let mut values = values.to_vec();
        match self {
            Self::Cut(stretch) => drop(values.drain(stretch.clone())),
            Self::CutBoth(first, second) => {
                values.drain(second.clone());
                values.drain(first.clone());
            }
            Self::Set(at, value) => values[*at] = *value,
            Self::LowerOnwards(at) => {
                let least = values[*at];
                values[*at..].iter_mut().filter(|it| **it >= least).for_each(|it| *it -= 1);
            }
            Self::CutAndSet(stretch, at, value) => {
                values[*at] = *value;
                values.drain(stretch.clone());
            }
        }
        values
    }
}

/// From the kind that gains the most for the fewest tries to the kind that gains the least.
pub(super) const PASSES: [fn(&Trace) -> Vec<ChoiceEdit>; 5] =
    [cut_runs, lower_values, cut_pairs, cut_and_adjust, cut_values];

/// The items of each list. Those of one list follow each other without a gap.
fn lists(trace: &Trace) -> Vec<Vec<Range<usize>>> {
    let mut by_end: std::collections::BTreeMap<usize, Vec<Range<usize>>> = Default::default();
    for item in &trace.items {
        let mut list = by_end.remove(&item.start).unwrap_or_default();
        list.push(item.clone());
        by_end.insert(item.end, list);
    }
    by_end.into_values().rev().collect()
}

/// Halves, quarters and so on of each list, down to single items, the latest first.
fn cut_runs(trace: &Trace) -> Vec<ChoiceEdit> {
    let mut cuts = Vec::new();
    for items in lists(trace) {
        let mut length = items.len().next_power_of_two();
        while length > 0 && items.len() / length <= MOST_FINELY_EDITED / 4 {
            // Short runs are tried at every offset, for items that come in turns, as moves do.
            let step = if length <= 2 { 1 } else { length };
            let ends = (1..=items.len()).rev().step_by(step);
            let stretch = |end: usize| items[end.saturating_sub(length)].start..items[end - 1].end;
            cuts.extend(ends.map(|end| (length, stretch(end))));
            length /= 2;
        }
    }
    cuts.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
    cuts.into_iter().map(|(_, stretch)| ChoiceEdit::Cut(stretch)).collect()
}

fn lower_values(trace: &Trace) -> Vec<ChoiceEdit> {
    let mut edits = Vec::new();
    for (at, &value) in
        trace.values.iter().enumerate().take(MOST_FINELY_EDITED).filter(|(_, value)| **value > 0)
    {
        // Bold steps first: tried in this order, again and again, they make a binary search.
        let mut lower: Vec<u64> = [0, 1, 2].into_iter().filter(|&low| low < value).collect();
        let halving = std::iter::successors(Some(value / 2), |step| Some(step / 2))
            .take_while(|&step| step > 0);
        lower.extend(halving.map(|step| value - step).filter(|&low| low > 2));
        edits.extend(lower.into_iter().map(|low| ChoiceEdit::Set(at, low)));
        edits.push(ChoiceEdit::LowerOnwards(at));
    }
    edits
}

/// Any two items, as one may be needed only because of the other.
fn cut_pairs(trace: &Trace) -> Vec<ChoiceEdit> {
    let items = if trace.items.len() <= 40 { &trace.items[..] } else { &[] };
    let mut edits = Vec::new();
    for second in items.iter().rev() {
        let before = items.iter().rev().filter(|first| first.end <= second.start);
        edits.extend(before.map(|first| ChoiceEdit::CutBoth(first.clone(), second.clone())));
    }
    edits
}

fn cut_and_adjust(trace: &Trace) -> Vec<ChoiceEdit> {
    let mut edits = Vec::new();
    let items = if trace.items.len() <= 12 { &trace.items[..] } else { &[] };
    for item in items.iter().rev() {
        for (at, &value) in
            trace.values.iter().enumerate().take(60).filter(|(at, _)| !item.contains(at))
        {
            let nearby = [value.checked_sub(1), value.checked_add(1)].into_iter().flatten();
            edits.extend(nearby.map(|value| ChoiceEdit::CutAndSet(item.clone(), at, value)));
        }
    }
    edits
}

/// For a generator that draws a count and then loops, in place of using a list.
fn cut_values(trace: &Trace) -> Vec<ChoiceEdit> {
    let values = &trace.values;
    let mut edits = Vec::new();
    let longest = if values.len() <= MOST_FINELY_EDITED { 4 } else { 0 };
    for length in 1..=longest {
        for start in (0..values.len().saturating_sub(length - 1)).rev() {
            for at in (0..start.min(3)).filter(|&at| values[at] > 0) {
                edits.push(ChoiceEdit::CutAndSet(start..start + length, at, values[at] - 1));
            }
        }
    }
    edits
}
