//! What the values of every sample obey: bounds, order, distinctness, and the shape of a graph.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Value};
use super::layout::Column;

/// An index beyond this size is taken for a plain value, as no table of that size is made.
pub(super) const LARGEST_SIZE: i64 = 1 << 22;

/// Something that a document may or may not obey. What no sample breaks, a candidate must keep.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Ascending(Column),
    Descending(Column),
    Distinct(Column),
    /// The next three compare two numbers of one item, such as the ends of a range.
    AtMost(Column, Column),
    AtLeast(Column, Column),
    Unequal(Column, Column),
    /// This is for a letter such as the start of a maze.
    OccursOnce(Column, char),
    /// The last two are about a list of edges.
    NoRepeatedEdge(Column),
    Connected(Column),
}

#[derive(Default)]
pub(super) struct ColumnFacts {
    /// The least and the greatest number.
    pub bounds: Option<[i64; 2]>,
    /// The first few words or letters in their sorted order.
    pub vocabulary: BTreeSet<Value>,
    /// It is the length of a list, or the number of things that indices choose among.
    pub is_size: bool,
    /// Its numbers are positions up to the size in this column, and the first position is 0 or 1.
    pub index: Option<(Column, i64)>,
}

pub(super) struct Rules {
    pub columns: BTreeMap<Column, ColumnFacts>,
    broken: BTreeSet<Rule>,
}

/// The cell of the size that a number is an index into, and the first position.
pub(super) type Target = Option<(usize, i64)>;

/// A list whose items each join two positions, counted from 0.
pub(super) struct EdgeList {
    pub list: usize,
    pub size_cell: usize,
    /// Each with its item.
    pub edges: Vec<(usize, [usize; 2])>,
    /// Each item names only the parent of the vertex that it stands for. The parent comes first in an edge.
    pub is_parent_list: bool,
}

/// Disjoint sets of positions.
pub(super) struct Components(Vec<usize>);

impl Components {
    pub fn new(size: usize) -> Self {
        Self((0..size).collect())
    }

    pub fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    /// The root of `kept` becomes the root of both.
    pub fn join(&mut self, [kept, other]: [usize; 2]) {
        let (kept, other) = (self.root(kept), self.root(other));
        self.0[other] = kept;
    }
}

impl Rules {
    pub fn learn(samples: &[Document]) -> Self {
        let mut columns: BTreeMap<Column, ColumnFacts> = BTreeMap::new();
        for sample in samples {
            for cell in &sample.cells {
                let facts = columns.entry(cell.column).or_default();
                match cell.value {
                    Value::Number(number) => {
                        let [least, most] = facts.bounds.unwrap_or([number; 2]);
                        facts.bounds = Some([least.min(number), most.max(number)]);
                    }
                    Value::Word(_) | Value::Letter(_) => {
                        facts.vocabulary.insert(cell.value.clone());
                        if facts.vocabulary.len() > 16 {
                            facts.vocabulary.pop_last();
                        }
                    }
                    Value::StringStart | Value::LineEnd => {}
                }
            }
            for (counter, _) in sample.lists.iter().filter_map(|list| list.counter) {
                columns.entry(sample.cells[counter].column).or_default().is_size = true;
            }
        }
        let mut rules = Self { columns, broken: BTreeSet::new() };
        rules.find_indices(samples);
        rules.broken = samples.iter().flat_map(|sample| rules.broken_by(sample)).collect();
        rules
    }

    /// A column of a list holds indices if it never exceeds an earlier number, and comes up to it.
    /// A single number beside a size, such as the `k` of `n k`, needs only never to exceed it.
    fn find_indices(&mut self, samples: &[Document]) {
        struct Fit {
            /// The least by which the size has exceeded the number.
            slack: i64,
            tokens: usize,
            is_beside: bool,
        }
        let (mut fits, mut tokens) = (BTreeMap::<_, Fit>::new(), BTreeMap::<Column, usize>::new());
        for sample in samples {
            sample.for_each_token(|at, scope| {
                let cell = &sample.cells[at];
                *tokens.entry(cell.column).or_default() += 1;
                for &other in scope {
                    let Some((number, size @ ..=LARGEST_SIZE)) =
                        sample.number(at).zip(sample.number(other))
                    else {
                        continue;
                    };
                    let is_beside = sample.cells[other].item == cell.item;
                    let new = Fit { slack: i64::MAX, tokens: 0, is_beside };
                    let fit = fits.entry((cell.column, sample.cells[other].column)).or_insert(new);
                    fit.slack =
                        fit.slack.min(if number < 0 { -1 } else { size.saturating_sub(number) });
                    fit.tokens += 1;
                }
            });
        }
        fits.retain(|(column, _), fit| fit.slack >= 0 && fit.tokens == tokens[column]);
        let mut fits = Vec::from_iter(fits);
        fits.sort_by_key(|((_, size), it)| (it.is_beside, it.slack, !self.columns[size].is_size));
        for ((column, size), fit) in fits {
            let (own, other) = (&self.columns[&column], &self.columns[&size]);
            let is_convincing =
                if fit.is_beside { other.is_size } else { fit.slack <= 1 && other.index.is_none() };
            if is_convincing && !own.is_size && own.index.is_none() {
                let first =
                    i64::from(fit.slack == 0 || own.bounds.is_some_and(|[least, _]| least > 0));
                self.columns.entry(column).or_default().index = Some((size, first));
                self.columns.entry(size).or_default().is_size = true;
            }
        }
    }

    pub fn facts(&self, column: Column) -> &ColumnFacts {
        static UNSEEN: ColumnFacts =
            ColumnFacts { bounds: None, vocabulary: BTreeSet::new(), is_size: false, index: None };
        self.columns.get(&column).unwrap_or(&UNSEEN)
    }

    /// For each cell.
    pub fn targets(&self, document: &Document) -> Vec<Target> {
        let mut targets = vec![None; document.cells.len()];
        document.for_each_token(|at, scope| {
            let target = |(size, first)| {
                Some((*scope.iter().rfind(|&&other| document.cells[other].column == size)?, first))
            };
            targets[at] = self.facts(document.cells[at].column).index.and_then(target);
        });
        targets
    }

    pub fn holds(&self, rule: &Rule) -> bool {
        !self.broken.contains(rule)
    }

    /// The numbers that a column may hold. A size or an index may be lower than in any sample, down to 1.
    pub fn range(&self, column: Column) -> [i64; 2] {
        let facts = self.facts(column);
        let [least, most] = facts.bounds.unwrap_or([0, 0]);
        [if facts.is_size || facts.index.is_some() { least.min(1) } else { least }, most]
    }

    pub fn allow(&self, document: &Document) -> bool {
        let targets = self.targets(document);
        let is_in_range = |at: usize| {
            let Some(number) = document.number(at) else { return true };
            let [least, most] = self.range(document.cells[at].column);
            let last = targets[at]
                .and_then(|(size, first)| Some(document.number(size)?.saturating_add(first - 1)));
            (least..=last.unwrap_or(most)).contains(&number)
        };
        (0..document.cells.len()).all(is_in_range)
            && self.broken_by(document).is_subset(&self.broken)
    }

    fn broken_by(&self, document: &Document) -> BTreeSet<Rule> {
        let mut broken = BTreeSet::new();
        let mut runs: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        let mut letters: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        document.for_each_token(|at, scope| {
            let cell = &document.cells[at];
            runs.entry((cell.column, document.list_of(at))).or_default().push(&cell.value);
            if let (Value::Letter(_), Some(item)) = (&cell.value, cell.item) {
                let grid = document.parent(item).map(|row| document.items[row].list);
                letters.entry((cell.column, grid)).or_default().push(&cell.value);
            }
            // Two sizes are left out, as a generator's habit with them says little about small inputs.
            for other in scope.iter().map(|&other| &document.cells[other]) {
                let are_sizes = [other, cell].iter().all(|it| self.facts(it.column).is_size);
                if other.item != cell.item || are_sizes {
                    continue;
                }
                broken.insert(match other.value.cmp(&cell.value) {
                    std::cmp::Ordering::Less => Rule::AtLeast(other.column, cell.column),
                    std::cmp::Ordering::Equal => Rule::Unequal(other.column, cell.column),
                    std::cmp::Ordering::Greater => Rule::AtMost(other.column, cell.column),
                });
            }
        });
        for ((column, _), values) in runs {
            broken.extend((!values.is_sorted()).then_some(Rule::Ascending(column)));
            broken.extend((!values.iter().rev().is_sorted()).then_some(Rule::Descending(column)));
            let has_repeat = BTreeSet::from_iter(&values).len() < values.len();
            broken.extend(has_repeat.then_some(Rule::Distinct(column)));
        }
        for ((column, _), values) in letters {
            for word in &self.facts(column).vocabulary {
                if let Value::Letter(letter) = word
                    && values.iter().filter(|it| **it == word).count() != 1
                {
                    broken.insert(Rule::OccursOnce(column, *letter));
                }
            }
        }
        let targets = self.targets(document);
        for EdgeList { list, size_cell, edges, .. } in edge_lists(document, &targets) {
            let source = document.lists[list].source;
            let size = document.number(size_cell).unwrap_or(0) as usize;
            let mut components = Components::new(size);
            edges.iter().for_each(|(_, edge)| components.join(*edge));
            let roots = (0..size).filter(|&at| components.root(at) == at).count();
            broken.extend((roots > 1).then_some(Rule::Connected(source)));
            let distinct: BTreeSet<_> =
                edges.iter().map(|(_, [a, b])| (a.min(b), a.max(b))).collect();
            broken.extend((distinct.len() < edges.len()).then_some(Rule::NoRepeatedEdge(source)));
        }
        broken
    }
}

/// The size's cell and the position from 0 that a cell names, if that is in range.
pub(super) fn position(
    document: &Document,
    targets: &[Target],
    cell: usize,
) -> Option<(usize, usize)> {
    let (size_cell, first) = targets[cell]?;
    let (position, size) =
        (document.number(cell)?.checked_sub(first)?, document.number(size_cell)?);
    ((0..size).contains(&position) && size <= LARGEST_SIZE)
        .then_some((size_cell, position as usize))
}

pub(super) fn edge_lists(document: &Document, targets: &[Target]) -> Vec<EdgeList> {
    let mut ends: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, cell) in document.cells.iter().enumerate() {
        if let Some((item, end)) = cell.item.zip(position(document, targets, at)) {
            ends.entry(item).or_default().push(end);
        }
    }
    let mut lists: BTreeMap<(usize, usize), EdgeList> = BTreeMap::new();
    for (item, ends) in ends {
        let (list, index) = (document.items[item].list, document.items[item].index);
        let (size_cell, edge, is_parent_list) = match ends[..] {
            [(size, from), (same, to), ..] if size == same => (size, [from, to], false),
            [(size, parent)] if document.lists[list].counter == Some((size, -1)) => {
                (size, [parent, index + 1], true)
            }
            _ => continue,
        };
        let new = EdgeList { list, size_cell, edges: Vec::new(), is_parent_list };
        lists.entry((list, size_cell)).or_insert(new).edges.push((item, edge));
    }
    lists.into_values().filter(|it| it.edges.len() == document.lists[it.list].length).collect()
}
