//! Takes items out of a document, and keeps its counts and its indices true.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Value, render};
use super::rules::{Components, EdgeList, LARGEST_SIZE, Rule, Rules, Target, edge_lists, position};

/// The positions along which items can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dimension {
    /// Those that the number in this cell counts, in every list that it counts.
    Size(usize),
    /// Those of a list whose length is not stated.
    List(usize),
}

/// What becomes of an index that names a position which is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repair {
    /// It names the nearest position before that one, as suits the end of a range.
    Nearest,
    /// Its whole item is removed too, as suits an edge.
    RemoveItem,
    /// No index is changed, in case they are really plain values.
    None,
}

/// Which end of an edge that is contracted gives the new vertex its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeptEnd {
    Lower,
    Higher,
}

/// A document, with what is known of its indices.
pub(super) struct Subject<'a> {
    pub document: Document,
    pub targets: Vec<Target>,
    pub edge_lists: Vec<EdgeList>,
    rules: &'a Rules,
}

impl<'a> Subject<'a> {
    pub fn new(document: Document, rules: &'a Rules) -> Self {
        let targets = rules.targets(&document);
        Self { edge_lists: edge_lists(&document, &targets), document, targets, rules }
    }

    /// Each has its number of positions, and the repairs that are worth trying for it.
    pub fn dimensions(&self) -> Vec<(Dimension, usize, &'static [Repair])> {
        let Document { cells, lists, .. } = &self.document;
        let indexed: BTreeSet<usize> =
            self.targets.iter().flatten().map(|(size_cell, _)| *size_cell).collect();
        let size = |cell: usize| {
            let size = self.document.number(cell).filter(|size| {
                (1..=LARGEST_SIZE).contains(size) && self.rules.facts(cells[cell].column).is_size
            })?;
            let repairs: &[Repair] = if indexed.contains(&cell) {
                &[Repair::Nearest, Repair::RemoveItem, Repair::None]
            } else {
                &[Repair::None]
            };
            Some((Dimension::Size(cell), size as usize, repairs))
        };
        let unstated =
            lists.iter().enumerate().filter(|(_, list)| list.counter.is_none() && list.length > 0);
        let unstated =
            unstated.map(|(at, it)| (Dimension::List(at), it.length, &[Repair::None][..]));
        (0..cells.len()).filter_map(size).chain(unstated).collect()
    }

    /// The text without the positions that are marked.
    pub fn without(&self, dimension: Dimension, is_removed: &[bool], repair: Repair) -> String {
        let mut nearest = is_removed.iter().position(|is_removed| !is_removed).unwrap_or(0);
        let heir_of = |at: usize| {
            nearest = if is_removed[at] { nearest } else { at };
            nearest
        };
        let heirs: Vec<usize> = (0..is_removed.len()).map(heir_of).collect();
        let mut removed_items = self.items_at(dimension, is_removed, None);
        for (at, cell) in self.document.cells.iter().enumerate() {
            if repair == Repair::RemoveItem
                && let Some(((size_cell, named), item)) =
                    position(&self.document, &self.targets, at).zip(cell.item)
                && dimension == Dimension::Size(size_cell)
                && self.document.cells[size_cell].item != Some(item)
            {
                removed_items[item] |= is_removed[named];
            }
        }
        let heirs = (repair != Repair::None).then_some(&heirs);
        self.rewritten(dimension, is_removed, heirs, removed_items)
    }

    /// The text in which a position's plain numbers are added to those of the position before it,
    /// and the position is removed. A failure often depends on a sum, and not on its parts.
    pub fn merged(&self, dimension: Dimension, size: usize, at: usize) -> Option<String> {
        let is_removed = Vec::from_iter((0..size).map(|position| position == at));
        let removed_items = self.items_at(dimension, &is_removed, None);
        let (mut document, mut latest) = (self.document.clone(), BTreeMap::new());
        for (own, cell) in self.document.cells.iter().enumerate() {
            let facts = self.rules.facts(cell.column);
            let (Some(item), Some(number)) = (cell.item, self.document.number(own)) else {
                continue;
            };
            if let Some(before) = latest.insert((cell.column, self.document.list_of(own)), own)
                && removed_items[item]
                && !facts.is_size
                && facts.index.is_none()
            {
                let sum = self.document.number(before)?.checked_add(number)?;
                document.cells[before].value = Value::Number(sum);
            }
        }
        Some(Subject::new(document, self.rules).without(dimension, &is_removed, Repair::Nearest))
    }

    /// The text in which the two ends of each of these edges have become one vertex. A tree stays a
    /// tree, and a connected graph stays connected.
    pub fn contracted(
        &self,
        list: &EdgeList,
        chosen: impl Iterator<Item = usize>,
        kept: KeptEnd,
    ) -> String {
        let size = self.document.number(list.size_cell).unwrap_or(0) as usize;
        let mut components = Components::new(size);
        for at in chosen {
            let [a, b] = list.edges[at].1.map(|end| components.root(end));
            let keeps_first = list.is_parent_list || (a > b) == (kept == KeptEnd::Higher);
            components.join(if keeps_first { [a, b] } else { [b, a] });
        }
        let heirs: Vec<usize> = (0..size).map(|at| components.root(at)).collect();
        let dimension = Dimension::Size(list.size_cell);
        let is_removed = Vec::from_iter((0..size).map(|at| heirs[at] != at));
        let mut removed_items = self.items_at(dimension, &is_removed, Some(list.list));
        let mut seen = BTreeSet::new();
        let forbids_repeats =
            self.rules.holds(&Rule::NoRepeatedEdge(self.document.lists[list.list].source));
        for (item, edge) in &list.edges {
            let [a, b] = edge.map(|end| heirs[end]);
            removed_items[*item] =
                a == b || (forbids_repeats && !seen.insert((a.min(b), a.max(b))));
        }
        self.rewritten(dimension, &is_removed, Some(&heirs), removed_items)
    }

    /// Marks the items at these positions, in every list of the dimension but `except`.
    fn items_at(
        &self,
        dimension: Dimension,
        is_removed: &[bool],
        except: Option<usize>,
    ) -> Vec<bool> {
        let first_kept = is_removed.iter().position(|is_removed| !is_removed);
        let marks = self.document.items.iter().map(|item| {
            match (self.document.lists[item.list].counter, dimension) {
                _ if Some(item.list) == except => false,
                // A list that is one short has no item for the first position.
                (Some((cell, -1)), Dimension::Size(own)) if cell == own => {
                    is_removed[item.index + 1] || first_kept == Some(item.index + 1)
                }
                (Some((cell, _)), Dimension::Size(own)) if cell == own => {
                    is_removed.get(item.index) == Some(&true)
                }
                _ => dimension == Dimension::List(item.list) && is_removed[item.index],
            }
        });
        marks.collect()
    }

    /// `heirs` gives, for each position, the one that its indices are to name from now on.
    fn rewritten(
        &self,
        dimension: Dimension,
        is_removed: &[bool],
        heirs: Option<&Vec<usize>>,
        mut removed_items: Vec<bool>,
    ) -> String {
        let document = &self.document;
        let mut lengths = vec![0; document.lists.len()];
        for item in 0..removed_items.len() {
            removed_items[item] |=
                document.parent(item).is_some_and(|parent| removed_items[parent]);
            lengths[document.items[item].list] += i64::from(!removed_items[item]);
        }
        let is_kept =
            |cell: &usize| document.cells[*cell].item.is_none_or(|item| !removed_items[item]);
        let mut numbers: BTreeMap<usize, i64> = BTreeMap::new();
        for (list, length) in document.lists.iter().zip(lengths) {
            // A removed row says nothing of the width that it shared with the other rows.
            let is_gone = list.parent.is_some_and(|parent| removed_items[parent]);
            if length != list.length as i64 && !is_gone {
                numbers.extend(list.counter.map(|(cell, offset)| (cell, length - offset)));
            }
        }
        if let Dimension::Size(size_cell) = dimension {
            let mut kept_before = vec![0];
            is_removed.iter().for_each(|is_removed| {
                kept_before.push(kept_before[kept_before.len() - 1] + i64::from(!is_removed))
            });
            numbers.insert(size_cell, kept_before[is_removed.len()]);
            let mut permutations: BTreeMap<_, Vec<(usize, usize)>> = BTreeMap::new();
            for cell in (0..document.cells.len()).filter(is_kept) {
                let named =
                    position(document, &self.targets, cell).filter(|(own, _)| *own == size_cell);
                let (Some((_, named)), Some((_, first)), Some(heirs)) =
                    (named, self.targets[cell], heirs)
                else {
                    continue;
                };
                let (column, list) = (document.cells[cell].column, document.list_of(cell));
                if list.is_some_and(|list| document.lists[list].counter == Some((size_cell, 0)))
                    && self.rules.holds(&Rule::Distinct(column))
                {
                    permutations.entry((column, list, first)).or_default().push((named, cell));
                }
                numbers.insert(cell, first + kept_before[heirs[named]]);
            }
            // What is left of a permutation keeps its order.
            for ((.., first), mut cells) in permutations {
                cells.sort();
                numbers.extend(cells.into_iter().map(|(_, cell)| cell).zip(first..));
            }
        }
        let value = |cell: usize| match numbers.get(&cell) {
            Some(&number) => Value::Number(number),
            None => document.cells[cell].value.clone(),
        };
        render((0..document.cells.len()).filter(is_kept).map(value))
    }
}
