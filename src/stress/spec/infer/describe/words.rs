//! Describes words, their lengths, and grids of them.

use super::{Describer, Setting};
use crate::stress::spec::infer::bounds::{Fit, alphabet, keywords};
use crate::stress::spec::infer::column::Column;
use crate::stress::spec::infer::draft_spec::FieldRole;
use crate::stress::spec::infer::layout::{Line, Repetitions};
use crate::stress::spec::infer::observe::ObservedLine;
use crate::stress::spec::infer::runs::Runs;

impl<'o, 'a> Describer<'o, 'a> {
    /// Writes a `let`, if these rows are words whose length is the same within each input.
    pub(super) fn share_length(&mut self, line: &'o ObservedLine<'a>, runs: &Runs) {
        if let (Line::Fields(1), [column]) = (line.form, &line.fields[..])
            && self.are_words(column, true)
            && runs.have_even_words()
            && column.lengths.is_some_and(|it| it.width() > 0)
            && self.length_field(column).is_none()
        {
            let length = self.add_number(column, Setting::Header, None);
            self.draft.numbers[length].is_length = true;
            self.draft.text("let ");
            self.draft.define(length);
            self.draft.text("; ");
            self.shared_length = Some(length);
        }
    }

    /// Writes a grid, if these rows are one that has letters such as a start and a goal.
    pub(super) fn grid(
        &mut self,
        repetitions: Repetitions,
        line: &ObservedLine,
        runs: &Runs,
    ) -> Option<()> {
        let [column] = &line.fields[..] else { return None };
        let width = self.length_field(column).filter(|_| column.letters.len() <= 7)?;
        let is_mark = |letter: &char| {
            runs.once.iter().any(|it| it.contains(letter)) && !".#01".contains(*letter)
        };
        let (marks, others) = column.letters.iter().copied().partition(is_mark);
        let [marks, others] = [marks, others]
            .map(|it| Some(it).filter(|it: &std::collections::BTreeSet<char>| !it.is_empty()));
        let (marks, others) = (alphabet(&marks?, Fit::Exact), alphabet(&others?, Fit::Exact));
        self.draft.text("grid(");
        self.repetitions(repetitions, runs, FieldRole::Items);
        self.draft.text(", ");
        self.field(width, FieldRole::Items);
        self.draft.text(format!(", {others}, once={marks})"));
        Some(())
    }

    /// The field that has always been a column's length. In a square grid, m is likelier than n.
    fn length_field(&self, column: &Column) -> Option<usize> {
        let is_length = |field: &usize| {
            let other = &self.draft.numbers[self.in_reach[*field]];
            other.is_defined
                && !column.relations[*field].differences(other.is_length).has_other_length
        };
        let fields = (0..column.relations.len().min(self.in_reach.len())).filter(is_length);
        let role = |field: usize| self.draft.numbers[self.in_reach[field]].role;
        let field =
            fields.min_by_key(|&it| (self.counting == Some(it), role(it) != FieldRole::Number))?;
        column.lengths.is_some_and(|it| it.high > 1).then_some(field)
    }

    /// What look like numbers may be strings of digits, above all if they are alone on their lines.
    pub(super) fn are_words(&self, column: &Column, is_alone: bool) -> bool {
        let is_binary = column.letters.iter().all(|letter| "01".contains(*letter));
        let is_long = column.lengths.is_some_and(|it| it.high >= 4);
        let has_several_ones = column.words.iter().any(|it| it.matches('1').count() > 1);
        let is_counted = is_alone && self.length_field(column).is_some();
        let seems_digits = if is_counted {
            is_binary || is_long
        } else {
            is_binary && is_long && has_several_ones
        };
        column.has_text || (column.integers().is_some() && seems_digits)
    }

    /// `length` is the number that stands for the word's length.
    pub(super) fn word(&mut self, length: usize) {
        self.draft.numbers[length].is_length = true;
        let column = self.draft.numbers[length].column;
        let (field, shared_length) = (self.length_field(column), self.shared_length.take());
        if let Some(words) = keywords(column).filter(|_| field.or(shared_length).is_none()) {
            let joined = words.join(" | ");
            return self.draft.text(if words.len() == 1 { joined } else { format!("({joined})") });
        }
        self.draft.text(if column.has_unbalanced { "word(" } else { "brackets(" });
        match (field, shared_length) {
            (Some(field), _) => {
                self.field(field, FieldRole::Items);
                self.finished.push(self.in_reach[field]);
            }
            (None, Some(shared)) => self.draft.count(shared, 1, 0, FieldRole::Items),
            (None, None) => {
                self.draft.define(length);
                self.finished.push(length);
            }
        }
        if column.has_unbalanced {
            self.draft.text(format!(", {}", alphabet(&column.letters, self.draft.fit)));
        }
        self.draft.text(")");
    }
}
