//! Notices queries that depend on earlier ones, as an erasure does on an insertion.
//!
//! One kind of query is taken to add its values to a multiset. Another kind needs a member if it has
//! had one each time that it occurred.

use std::collections::{BTreeMap, BTreeSet};

/// The tokens of each line, in each occurrence of a `repeat`.
pub(super) type RowsOfRuns<'a> = Vec<Vec<&'a [&'a str]>>;
type Effects<'a> = BTreeMap<&'a str, Effect>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Free,
    /// It has no value, and the multiset has never been empty before it.
    Looks,
    /// It has no value, and the multiset has had a member for each of these to remove.
    Drops,
    /// Its values have been a member, even if each of these removes it.
    Takes,
    Adds,
}

/// The effect of each kind of query. There are none if the queries seem free of each other.
pub(super) fn effects<'a>(runs: &RowsOfRuns<'a>) -> Effects<'a> {
    let first_rows = runs.iter().filter_map(|rows| rows.first()).filter(|row| row.len() > 1);
    let adding_kinds = BTreeSet::from_iter(first_rows.map(|row| row[0]));
    let bare_rows = runs.iter().flatten().filter(|row| row.len() == 1);
    let bare_kinds = Vec::from_iter(BTreeSet::from_iter(bare_rows.map(|row| row[0])));
    let dropping_kinds = [&[][..], &bare_kinds].into_iter().chain(bare_kinds.chunks(1));
    let mut readings = Vec::new();
    for adding in adding_kinds {
        readings.extend(dropping_kinds.clone().filter_map(|it| effects_if(adding, it, runs)));
    }
    // The more kinds are held back, the likelier it is that the inputs are valid.
    let strictness = |effects: &Effects| {
        let count = |wanted: &[Effect]| effects.values().filter(|it| wanted.contains(it)).count();
        (count(&[Effect::Looks, Effect::Drops, Effect::Takes]), count(&[Effect::Drops]))
    };
    readings
        .into_iter()
        .filter(|it| strictness(it).0 > 0)
        .max_by_key(strictness)
        .unwrap_or_default()
}

/// `None` if the queries cannot be read with these kinds as the ones that add and that drop.
fn effects_if<'a>(adding: &str, dropping: &[&str], runs: &RowsOfRuns<'a>) -> Option<Effects<'a>> {
    let mut effects = Effects::new();
    for rows in runs {
        let (mut members, mut size) = (BTreeMap::<&[&str], usize>::new(), 0_usize);
        for (&kind, values) in rows.iter().filter_map(|row| row.split_first()) {
            let copies = members.entry(values).or_default();
            let effect = if kind == adding {
                (*copies, size) = (*copies + 1, size + 1);
                Effect::Adds
            } else if dropping.contains(&kind) {
                size = size.checked_sub(1)?;
                Effect::Drops
            } else if *copies > 0 && size > 0 {
                (*copies, size) = (*copies - 1, size - 1);
                Effect::Takes
            } else if values.is_empty() && size > 0 {
                Effect::Looks
            } else {
                Effect::Free
            };
            effects.entry(kind).and_modify(|known| *known = effect.min(*known)).or_insert(effect);
        }
    }
    // Beside a `take`, nothing would say which member a drop removes.
    (dropping.is_empty() || !effects.values().any(|it| *it == Effect::Takes)).then_some(effects)
}
