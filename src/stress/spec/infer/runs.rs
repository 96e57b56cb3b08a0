//! What every occurrence of one list or one run of lines has been as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::bounds::Fit;
use super::column::{Column, widen};
use super::layout::{Field, integer};
use crate::stress::spec::expression::Interval;
use crate::stress::spec::shape::is_connected;

#[derive(Clone, Default)]
pub(super) struct Runs {
    pub lengths: Option<Interval>,
    has_text: bool,
    has_descent: bool,
    has_repeat: bool,
    /// Two rows of a run have started with the same token.
    has_tie: bool,
    /// The pairs of rows that could have done so.
    pairs: usize,
    /// The sorted neighbours in runs that do not merely count up, as lazy samples do.
    telling_ascents: usize,
    /// The rows of some run have started with words of different lengths.
    has_uneven_words: bool,
    /// For 0 and for 1 as the first value, whether some run is no such list.
    is_not_permutation: [bool; 2],
    is_not_parents: [bool; 2],
    pub edges: Edges,
    /// The letters that each run of words has had exactly once.
    pub once: Option<BTreeSet<char>>,
}

/// The first two numbers of each row, taken as an edge.
#[derive(Clone, Default)]
pub(super) struct Edges {
    pub has_loop: bool,
    pub has_descent: bool,
    pub has_both_directions: bool,
    pub has_repeat: bool,
    /// For each field in reach, whether some run has not connected that many vertices.
    is_not_spanning: Vec<bool>,
}

impl Runs {
    pub fn add(&mut self, rows: &[&[&str]], fields: &[Field]) {
        widen(&mut self.lengths, rows.len() as i128);
        let numbers = |row: &&[&str]| row.iter().map_while(|token| integer(token)).collect();
        let numbers: Vec<Vec<i128>> = rows.iter().map(numbers).collect();
        self.has_text |= numbers.iter().zip(rows).any(|(own, row)| own.len() < row.len().max(1));
        self.pairs += rows.len() * rows.len().saturating_sub(1) / 2;
        self.has_tie |=
            rows.iter().map(|row| row.first()).collect::<HashSet<_>>().len() < rows.len();
        self.has_repeat |= rows.iter().collect::<HashSet<_>>().len() < rows.len();
        let length = |row: &[&str]| row.first().map(|word| word.chars().count());
        self.has_uneven_words |= rows.windows(2).any(|it| length(it[0]) != length(it[1]));
        if !self.has_text {
            self.add_order(&numbers);
        }
        let edges = numbers.iter().filter_map(|row| row.first_chunk().copied());
        self.edges.add(&Vec::from_iter(edges), fields);
        if rows.iter().all(|row| row.len() == 1)
            && self.once.as_ref().is_none_or(|it| !it.is_empty())
        {
            let mut times = BTreeMap::<char, usize>::new();
            rows.iter()
                .flat_map(|row| row[0].chars())
                .for_each(|it| *times.entry(it).or_default() += 1);
            let once = self.once.get_or_insert_with(|| times.keys().copied().collect());
            once.retain(|letter| times.get(letter) == Some(&1));
        }
    }

    fn add_order(&mut self, rows: &[Vec<i128>]) {
        let (firsts, length) = (Vec::from_iter(rows.iter().map(|row| row[0])), rows.len() as i128);
        self.has_descent |= !rows.is_sorted();
        let is_regular = |it: &[i128]| it[1] - it[0] == it[2] - it[1] || it[1] * 10 == it[2];
        if !firsts.windows(3).all(is_regular) {
            self.telling_ascents += firsts.windows(2).filter(|it| it[0] < it[1]).count();
        }
        for first in 0..2 {
            let fits = |value: i128, count: i128| (0..count).contains(&(value - first as i128));
            self.is_not_permutation[first] |=
                self.has_repeat || !firsts.iter().all(|&it| fits(it, length));
            self.is_not_parents[first] |= !firsts.iter().zip(1..).all(|(&it, row)| fits(it, row));
        }
    }

    /// Samples are often sorted for the reader's sake, so the wider specs ask for four steps in order,
    /// which are about one chance in a hundred.
    pub fn seem_sorted(&self, fit: Fit) -> bool {
        let is_telling = self.telling_ascents >= 4 || (fit == Fit::Exact && self.pairs > 0);
        !self.has_text && !self.has_descent && is_telling && fit != Fit::Loose
    }

    pub fn seem_increasing(&self, fit: Fit) -> bool {
        self.seem_sorted(fit) && !self.has_tie
    }

    pub fn seem_distinct(&self, fit: Fit) -> bool {
        self.pairs > 0 && !self.has_repeat && fit != Fit::Loose
    }

    /// The first numbers of a few rows mostly differ by chance, so the wider specs ask for more.
    pub fn seem_unique(&self, first: &Column, fit: Fit) -> bool {
        let could_have_tied = first.integers().is_none_or(|it| self.pairs as i128 > it.width());
        self.seem_distinct(fit) && !self.has_tie && (fit == Fit::Exact || could_have_tied)
    }

    pub fn have_even_words(&self) -> bool {
        self.pairs > 0 && !self.has_uneven_words
    }

    /// The first value, if each has been a permutation, and not always the plainest one.
    pub fn permutation_from(&self) -> Option<usize> {
        (0..2).find(|&first| !self.has_text && self.has_descent && !self.is_not_permutation[first])
    }

    pub fn parents_from(&self) -> Option<usize> {
        (0..2).find(|&first| !self.has_text && self.pairs > 0 && !self.is_not_parents[first])
    }
}

impl Edges {
    fn add(&mut self, edges: &[[i128; 2]], fields: &[Field]) {
        let mut seen = HashSet::new();
        for &[from, to] in edges {
            self.has_loop |= from == to;
            self.has_descent |= from > to;
            self.has_both_directions |= from != to && seen.contains(&[to, from]);
            self.has_repeat |= !seen.insert([from, to]);
        }
        let connected = vertices_connected_by(edges);
        self.is_not_spanning.resize(fields.len(), false);
        for (is_not_spanning, field) in self.is_not_spanning.iter_mut().zip(fields) {
            *is_not_spanning |= connected.is_none() || field.integer != connected;
        }
    }

    /// Whether each run has connected as many vertices as this field says.
    pub fn span(&self, field: usize) -> bool {
        self.is_not_spanning.get(field) == Some(&false)
    }
}

/// How many vertices there are from the least end to the greatest, if the edges connect them all.
pub(super) fn vertices_connected_by(edges: &[[i128; 2]]) -> Option<i128> {
    let ends = edges.as_flattened().iter().copied();
    let (first, last) = (ends.clone().min().unwrap_or(0), ends.max().unwrap_or(0));
    let from_zero = Vec::from_iter(edges.iter().map(|edge| edge.map(|end| end - first)));
    let vertices = last - first + 1;
    is_connected(vertices, &from_zero).then_some(vertices)
}
