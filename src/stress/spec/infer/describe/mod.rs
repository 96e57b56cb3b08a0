//! Writes a spec for what has been observed, and recognises trees, grids and the like.

mod words;

use super::bounds::{Fit, in_quotes, keywords, open_count, shown_range};
use super::column::Column;
use super::draft_spec::{DraftSpec, FieldRole, Number};
use super::layout::{Count, Line, Repetitions, integer};
use super::observe::{Observed, ObservedLine};
use super::queries::{Effect, effects};
use super::runs::Runs;
use crate::stress::spec::expression::Interval;

/// Where a column is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// On a line that its block has once.
    Header,
    Row,
    AfterEdge,
}

struct Describer<'o, 'a> {
    draft: DraftSpec<'o, 'a>,
    /// The number of each field in reach.
    in_reach: Vec<usize>,
    /// The numbers that have counted something which has ended.
    finished: Vec<usize>,
    /// The field that counts the rows which are being described.
    counting: Option<usize>,
    /// The unprinted length of the words which are being described.
    shared_length: Option<usize>,
    /// Each of these has a multiset of its own.
    runs_of_queries: usize,
}

pub(super) fn describe(parts: &[Observed], fit: Fit) -> String {
    let draft = DraftSpec { fit, numbers: Vec::new(), pieces: Vec::new(), counts_from_zero: false };
    let (in_reach, finished, counting, shared_length, runs_of_queries) = Default::default();
    let mut describer =
        Describer { draft, in_reach, finished, counting, shared_length, runs_of_queries };
    describer.block(parts, 0);
    describer.draft.finish()
}

impl<'o, 'a> Describer<'o, 'a> {
    fn block(&mut self, parts: &'o [Observed<'a>], depth: usize) {
        let indent = "  ".repeat(depth);
        for part in parts {
            self.draft.text(&indent);
            match part {
                Observed::Line(line) => self.line(line, Setting::Header),
                Observed::Repeat { repetitions, body, runs } => {
                    let (in_reach, outer) = (self.in_reach.len(), self.counting);
                    let field = match repetitions {
                        Repetitions::Counted(count) => Some(count.field),
                        Repetitions::ToEnd { .. } => None,
                    };
                    self.counting = field;
                    if let [Observed::Line(line)] = &body[..] {
                        self.rows(*repetitions, line, runs);
                    } else {
                        self.start_repeat(*repetitions, runs, FieldRole::Tests);
                        self.draft.text(" {\n");
                        self.block(body, depth + 1);
                        self.draft.text(indent.clone() + "}");
                    }
                    self.in_reach.truncate(in_reach);
                    self.finished.extend(field.map(|it| self.in_reach[it]));
                    self.counting = outer;
                }
            }
            self.draft.text("\n");
        }
    }

    fn count(&mut self, count: Count, role: FieldRole) {
        self.draft.count(self.in_reach[count.field], count.times, count.plus, role);
    }

    fn field(&mut self, field: usize, role: FieldRole) {
        self.count(Count { field, times: 1, plus: 0 }, role);
    }

    fn repetitions(&mut self, repetitions: Repetitions, runs: &Runs, role: FieldRole) {
        match repetitions {
            Repetitions::Counted(count) => self.count(count, role),
            Repetitions::ToEnd { .. } => self.open_count(runs, 0),
        }
    }

    fn open_count(&mut self, runs: &Runs, times_seen: usize) {
        self.draft.text(shown_range(open_count(runs.lengths, times_seen, self.draft.fit), 0));
    }

    fn start_repeat(&mut self, repetitions: Repetitions, runs: &Runs, role: FieldRole) {
        self.draft.text("repeat ");
        self.repetitions(repetitions, runs, role);
    }

    /// A repeat of one line.
    fn rows(&mut self, repetitions: Repetitions, line: &'o ObservedLine<'a>, runs: &Runs) {
        if let Some(vertices) = self.vertices(repetitions, line, runs) {
            return self.graph(vertices, repetitions, line, runs);
        } else if self.grid(repetitions, line, runs).is_some() {
            return;
        }
        let has_kinds = line.form == Line::Kinds || seems_to_have_kinds(line);
        let is_of_tests =
            matches!(line.form, Line::List { fields: 1.., .. }) && self.in_reach.len() == 1;
        let role = if is_of_tests { FieldRole::Tests } else { FieldRole::Items };
        self.share_length(line, runs);
        self.start_repeat(repetitions, runs, role);
        if matches!(line.form, Line::Fields(2..))
            && !has_kinds
            && runs.seem_increasing(self.draft.fit)
        {
            self.draft.text(" increasing");
        } else if matches!(line.form, Line::Fields(_)) && !has_kinds {
            for option in self.order(runs, &line.fields) {
                self.draft.text(format!(" {option}"));
            }
        }
        self.draft.text(" { ");
        if has_kinds {
            self.kinds(line)
        } else {
            self.line(line, Setting::Row)
        }
        self.draft.text(" }");
    }

    /// The rows of a grid differ in most samples, and in few statements.
    fn order(&self, runs: &Runs, columns: &[Column]) -> Vec<&'static str> {
        let has_words = columns.iter().any(|it| self.are_words(it, columns.len() == 1));
        let has_few_letters = matches!(columns, [only] if only.letters.len() <= 7);
        let is_grid = has_words && has_few_letters && runs.have_even_words();
        let is_sorted = runs.seem_sorted(self.draft.fit) && !has_words;
        let is_distinct = runs.seem_distinct(self.draft.fit) && !is_grid;
        // Keywords are alternatives, which cannot be unique.
        let is_unique = matches!(columns, [first, _, ..] if runs.seem_unique(first, self.draft.fit) && keywords(first).is_none());
        let distinct = if is_unique { "unique" } else { "distinct" };
        [is_sorted.then_some("sorted"), is_distinct.then_some(distinct)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The field that counts the vertices, if these rows seem to be edges.
    fn vertices(
        &self,
        repetitions: Repetitions,
        line: &ObservedLine,
        runs: &Runs,
    ) -> Option<usize> {
        let (Repetitions::Counted(count), Line::Fields(2..)) = (repetitions, line.form) else {
            return None;
        };
        let (edges, is_within) =
            (&runs.edges, |it| line.fields[..2].iter().all(|end| self.is_index(end, it)));
        if (count.times, count.plus) == (1, -1) && is_within(count.field) && edges.span(count.field)
        {
            return Some(count.field);
        }
        // Odd edges in order are more likely the positions and the values of a sparse list.
        if (edges.has_loop || edges.has_both_directions) && runs.seem_increasing(Fit::Exact) {
            return None;
        }
        // Pairs in order are ranges, if there is something for them to be ranges of.
        let could_be_ranges = !edges.has_descent;
        (0..self.in_reach.len()).filter(|&it| it != count.field && is_within(it)).find(|&field| {
            let number = self.in_reach[field];
            match self.draft.numbers[number].role {
                FieldRole::Number if field > count.field => edges.span(field),
                FieldRole::Number if could_be_ranges && edges.has_loop => false,
                FieldRole::Number => !seems_to_have_kinds(line),
                FieldRole::Items => {
                    !could_be_ranges && !edges.has_loop && !edges.has_repeat && edges.span(field)
                }
                FieldRole::Tests | FieldRole::Several | FieldRole::Vertices => false,
            }
        })
    }

    /// Whether a column's numbers have all been from 0 to this field's.
    fn is_index(&self, column: &Column, field: usize) -> bool {
        let gaps = column.relations.get(field).and_then(|it| it.to_number.of_numbers);
        self.draft.numbers[self.in_reach[field]].column.integers().is_some()
            && column.integers().is_some_and(|it| it.low >= 0)
            && gaps.is_some_and(|it| it.high <= 0)
    }

    fn graph(
        &mut self,
        vertices: usize,
        repetitions: Repetitions,
        line: &'o ObservedLine<'a>,
        runs: &Runs,
    ) {
        let is_tree = self.counting == Some(vertices);
        self.draft.text(if is_tree { "tree(" } else { "graph(" });
        self.field(vertices, FieldRole::Vertices);
        if !is_tree {
            self.draft.text(", ");
            self.repetitions(repetitions, runs, FieldRole::Items);
        }
        for (at, column) in line.fields.iter().enumerate() {
            if at < 2 {
                let end = self.add_number(column, Setting::Row, None);
                self.in_reach.push(end);
            } else {
                self.draft.text(if at == 2 { ", " } else { " " });
                self.columns(std::slice::from_ref(column), Setting::AfterEdge);
            }
        }
        let ends = &line.fields[..2];
        let has_zero = ends.iter().any(|it| it.numbers.is_some_and(|it| it.low == 0));
        self.draft.counts_from_zero |= has_zero;
        let (edges, keeps_relations) = (&runs.edges, self.draft.fit != Fit::Loose);
        for (option, applies) in [
            ("connected", !is_tree && keeps_relations && edges.span(vertices)),
            ("directed", edges.has_both_directions),
            ("sorted", keeps_relations && !edges.has_descent),
            ("loops", edges.has_loop),
            ("repeats", edges.has_repeat),
            ("from=0", has_zero),
        ] {
            if applies {
                self.draft.text(format!(", {option}"));
            }
        }
        self.draft.text(")");
    }

    fn kinds(&mut self, line: &'o ObservedLine<'a>) {
        let (in_reach, effects) = (self.in_reach.len(), effects(&line.rows));
        self.runs_of_queries += 1;
        let set = if self.runs_of_queries == 1 {
            "s".to_owned()
        } else {
            format!("s{}", self.runs_of_queries)
        };
        for (at, ((kind, _), columns)) in line.kinds.iter().flatten().enumerate() {
            let word = in_quotes(kind).filter(|_| integer(kind).is_none());
            self.draft.text(if at == 0 { "" } else { " | " });
            self.draft
                .text(word.unwrap_or(kind.to_string()) + if columns.is_empty() { "" } else { " " });
            match effects.get(kind).filter(|_| self.draft.fit != Fit::Loose) {
                None | Some(Effect::Free) => self.columns(columns, Setting::Row),
                Some(Effect::Adds) => {
                    self.draft.text(format!("add({set}, "));
                    self.columns(columns, Setting::Row);
                    self.draft.text(")");
                }
                Some(Effect::Takes) => self.draft.text(format!("take({set})")),
                Some(Effect::Drops) => self.draft.text(format!(" drop({set})")),
                Some(Effect::Looks) => self.draft.text(format!(" require size({set}) > 0")),
            }
            self.in_reach.truncate(in_reach);
        }
    }

    fn line(&mut self, line: &'o ObservedLine<'a>, setting: Setting) {
        self.columns(&line.fields, setting);
        match line.form {
            Line::Fields(0) => self.draft.text("\"\""),
            Line::Fields(_) | Line::Kinds => {}
            Line::Zeros(count) => self.draft.text(vec!["0"; count].join(" ")),
            Line::OpenList => {
                self.draft.text("list(");
                self.open_count(&line.lists, line.items.seen);
                self.list_items(line);
            }
            Line::List { fields, count } => {
                self.draft.text(if fields == 0 { "" } else { " " });
                self.list(line, count);
                self.finished.push(self.in_reach[count.field]);
            }
        }
    }

    fn list(&mut self, line: &'o ObservedLine<'a>, count: Count) {
        let special = match (count.times, count.plus) {
            (1, 0) => {
                line.lists.permutation_from().map(|first| ("permutation(", FieldRole::Items, first))
            }
            (1, -1) => {
                line.lists.parents_from().map(|first| ("parents(", FieldRole::Vertices, first))
            }
            _ => None,
        };
        if let Some((start, role, first)) = special {
            self.draft.text(start);
            self.field(count.field, role);
            self.draft.text(if first == 0 { ", from=0)" } else { ")" });
            self.draft.counts_from_zero |= first == 0;
        } else {
            self.draft.text("list(");
            self.count(count, FieldRole::Items);
            let outer = self.counting.replace(count.field);
            self.list_items(line);
            self.counting = outer;
        }
    }

    fn list_items(&mut self, line: &'o ObservedLine<'a>) {
        self.draft.text(", ");
        self.columns(std::slice::from_ref(&line.items), Setting::Row);
        self.in_reach.pop();
        for option in self.order(&line.lists, std::slice::from_ref(&line.items)) {
            self.draft.text(format!(", {option}"));
        }
        self.draft.text(")");
    }

    /// Writes them side by side, and brings them into reach.
    fn columns(&mut self, columns: &'o [Column<'a>], setting: Setting) {
        let mut neighbour = None;
        for (at, column) in columns.iter().enumerate() {
            self.draft.text(if at == 0 { "" } else { " " });
            let is_word = self.are_words(column, columns.len() == 1);
            let number = self.add_number(column, setting, neighbour.filter(|_| !is_word));
            if is_word {
                self.word(number);
            } else {
                self.draft.define(number);
            }
            neighbour = column.integers().filter(|_| !is_word).map(|_| number);
            self.in_reach.push(number);
        }
    }

    fn add_number(
        &mut self,
        column: &'o Column<'a>,
        setting: Setting,
        neighbour: Option<usize>,
    ) -> usize {
        self.draft.numbers.push(Number {
            column,
            role: FieldRole::Number,
            in_reach: self.in_reach.clone(),
            finished: self.finished.clone(),
            counted_by: self
                .counting
                .filter(|_| setting != Setting::Header)
                .map(|it| self.in_reach[it]),
            neighbour,
            is_in_row: setting != Setting::Header,
            is_weight: setting == Setting::AfterEdge,
            is_length: false,
            is_defined: false,
        });
        self.draft.numbers.len() - 1
    }
}

/// Whether lines of one length start with a few words, or with the first few digits.
fn seems_to_have_kinds(line: &ObservedLine) -> bool {
    let (Some(kinds), [first, others @ ..]) = (&line.kinds, &line.fields[..]) else { return false };
    let recur = kinds.len() >= 2 && first.seen > kinds.len();
    recur
        && match first.integers() {
            Some(Interval { low: 0..=1, high }) => {
                let is_apart =
                    others.iter().all(|it| it.integers().is_none_or(|it| it.high > high));
                high <= 3 && others.len() >= 2 && is_apart && first.seen >= 2 * kinds.len()
            }
            Some(_) => false,
            None => first.has_text && kinds.len() <= 5,
        }
}
