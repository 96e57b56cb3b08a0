//! Notices queries that depend on earlier ones, as an erasure does on an insertion.
//!
//! One kind of query is taken to add its values to a multiset. Another kind needs a member if it has
//! had one each time that it occurred.

use std::collections::{BTreeMap, BTreeSet};

/// The tokens of each line, in each occurrence of a `repeat`.
pub(super) type RowsOfRuns<'a> = Vec<Vec<&'a [&'a str]>>;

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
pub(super) fn effects<'a>(runs: &RowsOfRuns<'a>) -> BTreeMap<&'a str, Effect> {
    let first_rows = runs.iter().filter_map(|rows| rows.first()).filter(|row| row.len() > 1);
    let adding_kinds = BTreeSet::from_iter(first_rows.map(|row| row[0]));
    let users = |effects: &BTreeMap<&str, Effect>| {
        effects.values().filter(|it| !matches!(it, Effect::Free | Effect::Adds)).count()
    };
    let readings = adding_kinds.into_iter().map(|kind| effects_if_adding(kind, runs));
    readings.filter(|it| users(it) > 0).max_by_key(users).unwrap_or_default()
}

/// The strongest effect that suits every query of each kind.
fn effects_if_adding<'a>(adding_kind: &str, runs: &RowsOfRuns<'a>) -> BTreeMap<&'a str, Effect> {
    let mut effects = BTreeMap::new();
    for rows in runs {
        let (mut members, mut size, mut drops) = (BTreeMap::<&[&str], usize>::new(), 0, 0);
        for (&kind, values) in rows.iter().filter_map(|row| row.split_first()) {
            let copies = members.entry(values).or_default();
            let effect = if kind == adding_kind {
                (*copies, size) = (*copies + 1, size + 1);
                Effect::Adds
            } else if *copies > 0 {
                (*copies, size) = (*copies - 1, size - 1);
                Effect::Takes
            } else if !values.is_empty() || size == 0 {
                Effect::Free
            } else if size > drops {
                drops += 1;
                Effect::Drops
            } else {
                Effect::Looks
            };
            effects.entry(kind).and_modify(|known| *known = effect.min(*known)).or_insert(effect);
        }
    }
    // Beside a `take`, nothing would say which member a drop removes.
    if effects.values().any(|it| *it == Effect::Takes) {
        effects.values_mut().filter(|it| **it == Effect::Drops).for_each(|it| *it = Effect::Looks);
    }
    effects
}
