//! Writes a spec for what has been observed, and recognises trees, grids and the like.

use super::bounds::{Fit, alphabet, in_quotes, keywords, rounded_up, shown_range};
use super::column::Column;
use super::draft_spec::{DraftSpec, FieldRole, Number, Piece};
use super::layout::{Count, Line, Repetitions, integer};
use super::observe::{Observed, ObservedLine};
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
}

pub(super) fn describe(parts: &[Observed], fit: Fit) -> String {
    let draft = DraftSpec { fit, numbers: Vec::new(), pieces: Vec::new(), counts_from_zero: false };
    let mut describer = Describer { draft, in_reach: vec![], finished: vec![], counting: None };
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
        self.draft.count(self.in_reach[count.field], count, role);
    }

    fn field(&mut self, field: usize, role: FieldRole) {
        self.count(Count { field, times: 1, plus: 0 }, role);
    }

    fn repetitions(&mut self, repetitions: Repetitions, runs: &Runs, role: FieldRole) {
        match repetitions {
            Repetitions::Counted(count) => self.count(count, role),
            Repetitions::ToEnd { .. } => self.draft.text(open_count(runs.lengths, 0)),
        }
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
        self.start_repeat(repetitions, runs, role);
        if matches!(line.form, Line::Fields(2..))
            && !has_kinds
            && runs.seem_increasing()
            && self.draft.fit == Fit::Close
        {
            self.draft.text(" increasing");
        } else if matches!(line.form, Line::Fields(_)) && !has_kinds {
            let only = if let [only] = &line.fields[..] { Some(only) } else { None };
            for option in self.order(runs, only) {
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

    fn order(&self, runs: &Runs, items: Option<&Column>) -> Vec<&'static str> {
        let is_distinct = items.and_then(Column::integers).is_some_and(|it| runs.seem_distinct(it));
        let options = [runs.seem_sorted().then_some("sorted"), is_distinct.then_some("distinct")];
        options.into_iter().flatten().filter(|_| self.draft.fit == Fit::Close).collect()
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
            (&runs.edges, |it| line.fields[..2].iter().all(|end| end.is_within(it)));
        if (count.times, count.plus) == (1, -1) && is_within(count.field) && edges.span(count.field)
        {
            return Some(count.field);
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
        let (edges, is_close) = (&runs.edges, self.draft.fit == Fit::Close);
        for (option, applies) in [
            ("connected", !is_tree && is_close && edges.span(vertices)),
            ("directed", edges.has_both_directions),
            ("sorted", is_close && !edges.has_descent && (!is_tree || ends[0].seen >= 12)),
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

    /// Writes a grid, if these rows are one that has letters such as a start and a goal.
    fn grid(&mut self, repetitions: Repetitions, line: &ObservedLine, runs: &Runs) -> Option<()> {
        let [column] = &line.fields[..] else { return None };
        let width = self.length_field(column).filter(|_| column.letters.len() <= 7)?;
        let is_mark = |letter: &char| {
            runs.once.iter().any(|it| it.contains(letter)) && !".#01".contains(*letter)
        };
        let (marks, others) = column.letters.iter().copied().partition(is_mark);
        let [marks, others] = [marks, others]
            .map(|it| Some(it).filter(|it: &std::collections::BTreeSet<char>| !it.is_empty()));
        let (marks, others) = (alphabet(&marks?), alphabet(&others?));
        self.draft.text("grid(");
        self.repetitions(repetitions, runs, FieldRole::Items);
        self.draft.text(", ");
        self.field(width, FieldRole::Items);
        self.draft.text(format!(", {others}, once={marks})"));
        Some(())
    }

    fn kinds(&mut self, line: &'o ObservedLine<'a>) {
        let in_reach = self.in_reach.len();
        for (at, ((kind, _), columns)) in line.kinds.iter().flatten().enumerate() {
            let word = in_quotes(kind).filter(|_| integer(kind).is_none());
            self.draft.text(if at == 0 { "" } else { " | " });
            self.draft
                .text(word.unwrap_or(kind.to_string()) + if columns.is_empty() { "" } else { " " });
            self.columns(columns, Setting::Row);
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
                self.draft
                    .text(format!("list({}", open_count(line.lists.lengths, line.items.seen)));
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
            self.list_items(line);
        }
    }

    fn list_items(&mut self, line: &'o ObservedLine<'a>) {
        self.draft.text(", ");
        self.columns(std::slice::from_ref(&line.items), Setting::Row);
        self.in_reach.pop();
        for option in self.order(&line.lists, Some(&line.items)) {
            self.draft.text(format!(", {option}"));
        }
        self.draft.text(")");
    }

    /// Writes them side by side, and brings them into reach.
    fn columns(&mut self, columns: &'o [Column<'a>], setting: Setting) {
        let mut neighbour = None;
        for (at, column) in columns.iter().enumerate() {
            self.draft.text(if at == 0 { "" } else { " " });
            let is_word = column.has_text || (columns.len() == 1 && self.seems_digits(column));
            let number = self.add_number(column, setting, neighbour.filter(|_| !is_word));
            if is_word {
                self.word(column);
            } else {
                self.draft.pieces.push(Piece::Number(number));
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
            neighbour,
            is_in_row: setting != Setting::Header,
            is_weight: setting == Setting::AfterEdge,
        });
        self.draft.numbers.len() - 1
    }

    /// The field that has always been a column's length. In a square grid, m is likelier than n.
    fn length_field(&self, column: &Column) -> Option<usize> {
        let is_length = |field: &usize| !column.relations[*field].has_other_length;
        let fields = (0..column.relations.len()).filter(is_length);
        let role = |field: usize| self.draft.numbers[self.in_reach[field]].role;
        let field =
            fields.min_by_key(|&it| (self.counting == Some(it), role(it) != FieldRole::Number))?;
        column.lengths.is_some_and(|it| it.high > 1).then_some(field)
    }

    /// Whether what look like numbers are strings of digits.
    fn seems_digits(&self, column: &Column) -> bool {
        let is_binary = column.letters.iter().all(|letter| "01".contains(*letter));
        let is_long = column.lengths.is_some_and(|it| it.high >= 4);
        column.integers().is_some() && self.length_field(column).is_some() && (is_binary || is_long)
    }

    fn word(&mut self, column: &Column) {
        let field = self.length_field(column);
        if let Some(words) = keywords(column).filter(|_| field.is_none()) {
            let joined = words.join(" | ");
            return self.draft.text(if words.len() == 1 { joined } else { format!("({joined})") });
        }
        self.draft.text(if column.has_unbalanced { "word(" } else { "brackets(" });
        match field {
            Some(field) => {
                self.field(field, FieldRole::Items);
                self.finished.push(self.in_reach[field]);
            }
            None => self.draft.text(open_count(column.lengths, column.seen)),
        }
        if column.has_unbalanced {
            self.draft.text(format!(", {}", alphabet(&column.letters)));
        }
        self.draft.text(")");
    }
}

/// A count that nothing in the input gives. One that has been the same several times is fixed.
fn open_count(lengths: Option<Interval>, times_seen: usize) -> String {
    let lengths = lengths.unwrap_or(Interval::point(1));
    let is_fixed =
        lengths.width() == 0 && (times_seen >= 3 || (times_seen > 0 && lengths.high == 1));
    shown_range(if is_fixed { lengths } else { Interval::new(1, rounded_up(lengths.high)) }, 0)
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
