//! Takes rows out of an input, and keeps its counts, its indices and its shapes true.
//!
//! A count such as `n` stands for n items. Several sequences may each have a row for every item, and
//! numbers elsewhere may point at items. Removing an item concerns all of those.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use crate::stress::spec::grammar::{GraphRules, Order, Shape, Spec, Vertices};
use crate::stress::spec::read::{Document, Link, SequenceAt};
use crate::stress::spec::shape::bracket_partners;

/// What becomes of the numbers that point at items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pointers {
    /// They follow their items. A removed vertex takes its edges with it.
    Renumbered,
    /// The same, but a removed vertex is merged into a neighbour, and a permutation's cycle is closed.
    Merged,
    /// They keep their values, as they may be amounts that only share the count's range.
    Kept,
}

/// An input's values while they are being edited.
pub(super) struct Draft<'a> {
    spec: &'a Spec,
    document: &'a Document,
    pub values: Vec<i128>,
    is_cut: Vec<bool>,
}

/// Which items of one count go.
struct Removal {
    is_removed: Vec<bool>,
    /// For each item and for the end, how many items before it are kept.
    kept_before: Vec<usize>,
}

impl Removal {
    fn new(is_removed: Vec<bool>) -> Self {
        let mut kept_before = vec![0];
        for (item, &is_removed) in is_removed.iter().enumerate() {
            kept_before.push(kept_before[item] + usize::from(!is_removed));
        }
        Self { is_removed, kept_before }
    }

    fn items(&self) -> usize {
        self.is_removed.len()
    }

    fn renumbered(&self, value: i128, first: i128) -> i128 {
        let item = usize::try_from(value - first).ok();
        item.and_then(|it| self.kept_before.get(it)).map_or(value, |&kept| kept as i128 + first)
    }

    /// Whether a row goes, of a sequence whose count is worked out from the items'.
    fn takes_row(&self, row: usize, rows: usize) -> bool {
        let items = self.items();
        let item = if rows > items && rows.is_multiple_of(items) {
            row / (rows / items)
        } else if rows < items && !self.is_removed[0] {
            // There is a row for each item but the first, as for the gaps between them.
            row + items - rows
        } else {
            row
        };
        self.is_removed.get(item) == Some(&true)
    }
}

impl<'a> Draft<'a> {
    pub fn new(spec: &'a Spec, document: &'a Document) -> Self {
        let values = document.values.clone();
        Self { spec, document, is_cut: vec![false; values.len()], values }
    }

    /// Its text, if that is a valid input.
    pub fn finish(mut self) -> Option<String> {
        // A `from` or a `take` follows the edits of the item that added its member.
        for Link { place, added } in &self.document.links {
            let kept = added.places.clone().filter(|&at| self.is_cut.get(at) == Some(&false));
            self.values[*place] = added.keys.of(kept.map(|at| self.values[at]));
        }
        let mut is_cut = self.is_cut.into_iter();
        self.values.retain(|_| is_cut.next() == Some(false));
        self.spec.write(&self.values).filter(|text| self.spec.check(text).is_ok())
    }

    fn shape(&self, sequence: &SequenceAt) -> &'a Shape {
        &self.spec.sequences[sequence.sequence].shape
    }

    fn counted_by(&self, count: usize) -> impl Iterator<Item = &'a SequenceAt> + use<'a> {
        self.document.sequences.iter().filter(move |it| it.counted_by.contains(&count))
    }

    /// `count` is the place of the number that counts the items.
    pub fn remove(&mut self, count: usize, items: Range<usize>, pointers: Pointers) {
        let all = 0..self.document.values[count] as usize;
        let mut is_removed: Vec<bool> = all.map(|item| items.contains(&item)).collect();
        for sequence in
            self.counted_by(count).filter(|it| matches!(self.shape(it), Shape::Brackets))
        {
            let opens = self.document.rows(sequence).iter().map(|row| row[0] == 0);
            let partners = bracket_partners(opens).unwrap_or_default();
            if partners.len() == is_removed.len() {
                items.clone().for_each(|item| is_removed[partners[item]] = true);
            }
        }
        self.remove_items(count, &Removal::new(is_removed), pointers);
    }

    fn remove_items(&mut self, count: usize, removal: &Removal, pointers: Pointers) {
        if pointers != Pointers::Kept {
            self.renumber(count, removal);
        }
        for sequence in &self.document.sequences {
            let rows = self.document.rows(sequence).len();
            match self.shape(sequence) {
                Shape::Graph(vertices, rules) if sequence.vertices_by == Some(count) => {
                    self.remove_vertices(sequence, removal, vertices, Some(*rules), pointers);
                }
                Shape::Parents(vertices) if sequence.vertices_by == Some(count) => {
                    self.remove_vertices(sequence, removal, vertices, None, Pointers::Merged);
                }
                _ if sequence.counted_by.contains(&count) => {
                    self.cut_rows(sequence, |row| removal.takes_row(row, rows));
                    self.mend_permutation(sequence, removal, pointers);
                }
                _ => {}
            }
        }
        self.values[count] = removal.kept_before[removal.items()] as i128;
    }

    fn cut_rows(&mut self, sequence: &SequenceAt, is_cut: impl Fn(usize) -> bool) {
        for (_, row) in sequence.starts.windows(2).enumerate().filter(|(row, _)| is_cut(*row)) {
            self.is_cut[row[0]..row[1]].fill(true);
            self.values[sequence.place] -= 1;
        }
    }

    fn renumber(&mut self, count: usize, removal: &Removal) {
        for number in self.document.numbers.iter().filter(|it| it.indexes == Some(count)) {
            let variable = &self.spec.variables[number.variable];
            // A range's right end counts the items up to it, so it goes to the item before a removed one.
            let is_right_end = !variable.low.variables().is_empty();
            let first = if is_right_end { 0 } else { variable.limits.low.clamp(0, 1) };
            if !variable.is_count {
                self.values[number.place] = removal.renumbered(self.values[number.place], first);
            }
        }
    }

    /// Gives the rows that are left the values from the first on, if the sequence is a permutation.
    fn mend_permutation(&mut self, sequence: &SequenceAt, removal: &Removal, pointers: Pointers) {
        let Shape::List(Order { is_distinct: true, .. }) = self.shape(sequence) else { return };
        let rows = self.document.rows(sequence);
        if rows.len() != removal.items() || rows.iter().any(|row| row.len() != 1) {
            return;
        }
        let first = rows.iter().map(|row| row[0]).min().unwrap_or_default();
        if rows.iter().any(|row| row[0] - first >= rows.len() as i128) {
            return;
        }
        let target = |row: usize| (rows.get(row)[0] - first) as usize;
        let mut kept: Vec<(usize, usize)> = Vec::new();
        for row in (0..rows.len()).filter(|&row| !removal.is_removed[row]) {
            let mut value = target(row);
            while pointers == Pointers::Merged && removal.is_removed[value] {
                value = target(value);
            }
            kept.push((value, row));
        }
        kept.sort_unstable();
        for ((_, row), value) in kept.into_iter().zip(first..) {
            self.values[sequence.starts[row]] = value;
        }
    }

    /// Without `rules`, the rows are parents.
    fn remove_vertices(
        &mut self,
        sequence: &SequenceAt,
        removal: &Removal,
        vertices: &Vertices,
        rules: Option<GraphRules>,
        pointers: Pointers,
    ) {
        let (rows, first) = (self.document.rows(sequence), vertices.first);
        let edge = |(at, row): (usize, &[i128])| match rules {
            Some(_) => [row[0], row[1]].map(|end| (end - first) as usize),
            None => [(row[0] - first) as usize, at + 1],
        };
        let edges: Vec<[usize; 2]> = rows.iter().enumerate().map(edge).collect();
        if edges.as_flattened().iter().any(|&end| end >= removal.items()) {
            return;
        }
        let mut hosts: Vec<usize> = (0..removal.items()).collect();
        if pointers == Pointers::Merged || rules.is_some_and(|it| it.is_connected) {
            merge(&mut hosts, &edges, removal, rules.is_some());
        }
        let (rules_or_none, mut seen) = (rules.unwrap_or_default(), HashSet::new());
        let mut is_cut = Vec::new();
        for (row, edge) in edges.iter().enumerate() {
            let mut ends = edge.map(|end| hosts[end]);
            if rules_or_none.is_sorted {
                ends.sort_unstable();
            }
            let has_collapsed =
                ends[0] == ends[1] && (edge[0] != edge[1] || !rules_or_none.allows_loops);
            is_cut.push(
                has_collapsed
                    || ends.iter().any(|&end| removal.is_removed[end])
                    || !(rules_or_none.allows_repeats || seen.insert(rules_or_none.identity(ends))),
            );
            let shown = if rules.is_some() { &ends[..] } else { &ends[..1] };
            for (place, &end) in (sequence.starts[row]..).zip(shown) {
                self.values[place] = removal.kept_before[end] as i128 + first;
            }
        }
        self.remove_edges(sequence, is_cut);
    }

    /// The edges may have a count of their own, which other sequences may share.
    fn remove_edges(&mut self, sequence: &SequenceAt, is_cut: Vec<bool>) {
        match sequence.counted_by[..] {
            [count]
                if Some(count) != sequence.vertices_by
                    && self.values[count] == is_cut.len() as i128
                    && self.counted_by(count).all(|it| it.vertices_by != Some(count))
                    && is_cut.contains(&true) =>
            {
                let removal = Removal::new(is_cut);
                self.renumber(count, &removal);
                for other in self.counted_by(count) {
                    let rows = self.document.rows(other).len();
                    self.cut_rows(other, |row| removal.takes_row(row, rows));
                }
                self.values[count] = removal.kept_before[removal.items()] as i128;
            }
            _ => self.cut_rows(sequence, |row| is_cut[row]),
        }
    }
}

/// Gives each removed vertex the nearest vertex that stays as its host. Unless the edges go both
/// ways, that is an ancestor.
fn merge(hosts: &mut [usize], edges: &[[usize; 2]], removal: &Removal, goes_both_ways: bool) {
    let mut neighbours = vec![Vec::new(); hosts.len()];
    for &[from, to] in edges {
        neighbours[from].push(to);
        if goes_both_ways {
            neighbours[to].push(from);
        }
    }
    let mut queue: VecDeque<usize> =
        (0..hosts.len()).filter(|&it| !removal.is_removed[it]).collect();
    while let Some(vertex) = queue.pop_front() {
        for &next in &neighbours[vertex] {
            if removal.is_removed[hosts[next]] {
                hosts[next] = hosts[vertex];
                queue.push_back(next);
            }
        }
    }
}
