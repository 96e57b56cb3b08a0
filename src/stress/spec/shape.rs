//! Checks what the rows of a sequence must be as a whole.

use std::collections::HashSet;

use super::grammar::{GraphRules, Order, Shape};
use super::scope::Scope;

/// The rows of one sequence within an input's values.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub values: &'a [i128],
    /// Where each row starts, and then where the last one ends.
    pub starts: &'a [usize],
}

impl<'a> Rows<'a> {
    pub fn len(self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(self, row: usize) -> &'a [i128] {
        &self.values[self.starts[row]..self.starts[row + 1]]
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [i128]> {
        (0..self.len()).map(move |row| self.get(row))
    }
}

pub(super) struct Misshapen {
    /// The row to blame. A fault of the rows as a whole is shown at the first.
    pub row: usize,
    pub why: &'static str,
}

fn in_row<T>(row: usize, why: &'static str) -> Result<T, Misshapen> {
    Err(Misshapen { row, why })
}

pub(super) fn check(sequence: usize, rows: Rows, scope: &Scope) -> Result<(), Misshapen> {
    match &scope.spec.sequences[sequence].shape {
        Shape::List(order) => {
            check_order(*order, rows, |row| scope.spec.distinct_part(sequence, row))
        }
        Shape::Brackets => bracket_partners(rows.iter().map(|row| row[0] == 0)).map(drop),
        // The bounds of each row say it all.
        Shape::Parents(_) => Ok(()),
        Shape::Graph(vertices, rules) => {
            let edges = rows.iter().map(|row| [row[0] - vertices.first, row[1] - vertices.first]);
            check_graph(scope.value(&vertices.count), &Vec::from_iter(edges), *rules)
        }
        Shape::Grid { marks } => {
            for mark in marks.clone() {
                // A word's first value is its length.
                let letters = rows.iter().flat_map(|word| &word[1..]);
                if letters.filter(|&&letter| letter == mark).count() != 1 {
                    return in_row(0, "this grid must have each of its `once` letters once");
                }
            }
            Ok(())
        }
    }
}

fn check_order<'a>(
    order: Order,
    rows: Rows<'a>,
    distinct_part: impl Fn(&'a [i128]) -> Option<&'a [i128]>,
) -> Result<(), Misshapen> {
    let mut seen = HashSet::new();
    for (at, row) in rows.iter().enumerate() {
        if order.is_sorted && at > 0 && row < rows.get(at - 1) {
            return in_row(at, "this is less than the one before, but they must be sorted");
        } else if order.is_increasing && at > 0 && row[0] <= rows.get(at - 1)[0] {
            return in_row(at, "this must be greater than the one before");
        } else if distinct_part(row).is_some_and(|part| !seen.insert(part)) {
            return in_row(at, "this has occurred before, but they must be distinct");
        }
    }
    Ok(())
}

/// The place of each bracket's partner. Each item tells whether its bracket is an opening one.
pub(super) fn bracket_partners(opens: impl Iterator<Item = bool>) -> Result<Vec<usize>, Misshapen> {
    let (mut partners, mut unclosed) = (Vec::new(), Vec::new());
    for (at, is_opening) in opens.enumerate() {
        partners.push(at);
        if is_opening {
            unclosed.push(at);
        } else if let Some(partner) = unclosed.pop() {
            partners.swap(partner, at);
        } else {
            return in_row(at, "this bracket closes nothing");
        }
    }
    if let Some(&at) = unclosed.first() {
        return in_row(at, "this bracket is never closed");
    }
    Ok(partners)
}

impl GraphRules {
    /// The form in which two edges are equal if they count as the same.
    pub fn identity<T: Ord + Copy>(self, [from, to]: [T; 2]) -> [T; 2] {
        if self.is_directed { [from, to] } else { [from.min(to), from.max(to)] }
    }
}

/// The vertices are numbered from 0.
fn check_graph(vertices: i128, edges: &[[i128; 2]], rules: GraphRules) -> Result<(), Misshapen> {
    let mut seen = HashSet::new();
    for (at, &[from, to]) in edges.iter().enumerate() {
        if from == to && !rules.allows_loops {
            return in_row(at, "this edge is a loop");
        } else if from > to && rules.is_sorted {
            return in_row(at, "the lower end of this edge must come first");
        } else if !rules.allows_repeats && !seen.insert(rules.identity([from, to])) {
            return in_row(at, "this edge has occurred before");
        }
    }
    if rules.is_connected && !is_connected(vertices, edges) {
        return in_row(0, "these edges do not connect all the vertices");
    }
    Ok(())
}

/// The vertices are numbered from 0.
pub(super) fn is_connected(vertices: i128, edges: &[[i128; 2]]) -> bool {
    if vertices > edges.len() as i128 + 1 {
        return false;
    }
    let mut leaders: Vec<usize> = (0..vertices.max(0) as usize).collect();
    let mut parts = leaders.len();
    for edge in edges {
        let [from, to] = edge.map(|end| {
            let mut vertex = end as usize;
            while leaders[vertex] != vertex {
                leaders[vertex] = leaders[leaders[vertex]];
                vertex = leaders[vertex];
            }
            vertex
        });
        leaders[from] = to;
        parts -= usize::from(from != to);
    }
    parts <= 1
}
