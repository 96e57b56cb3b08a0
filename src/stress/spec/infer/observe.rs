//! Goes through inputs by a layout, and notes what is at each of its places.

use std::collections::BTreeMap;

use super::column::{Column, MOST_WORDS};
use super::layout::{Field, InputPlace, Line, Part, Repetitions};
use super::queries::RowsOfRuns;
use super::runs::Runs;

/// A part of a layout, with what has been seen there.
pub(super) enum Observed<'a> {
    Line(Box<ObservedLine<'a>>),
    Repeat { repetitions: Repetitions, body: Vec<Observed<'a>>, runs: Box<Runs> },
}

pub(super) struct ObservedLine<'a> {
    pub form: Line,
    pub fields: Vec<Column<'a>>,
    /// The items of its list, and those lists as wholes.
    pub items: Column<'a>,
    pub lists: Runs,
    /// The tokens after the first, by the first and the line's length. `None` if there are many.
    pub kinds: Option<BTreeMap<(&'a str, usize), Vec<Column<'a>>>>,
    /// If it has kinds and is the only line of a repeat, these are all its rows.
    pub rows: RowsOfRuns<'a>,
}

impl<'a> Observed<'a> {
    pub fn new(part: &Part) -> Self {
        match part {
            Part::Line(form) => Self::Line(Box::new(ObservedLine {
                form: *form,
                fields: vec![Column::default(); form.fields()],
                items: Column::default(),
                lists: Runs::default(),
                kinds: Some(BTreeMap::new()),
                rows: Vec::new(),
            })),
            Part::Repeat(repetitions, body) => Self::Repeat {
                repetitions: *repetitions,
                body: body.iter().map(Self::new).collect(),
                runs: Box::default(),
            },
        }
    }

    /// Moves the place past this part. `None` if it does not fit there.
    pub fn observe(&mut self, place: &mut InputPlace<'a>) -> Option<()> {
        match self {
            Self::Line(line) => line.observe(place),
            Self::Repeat { repetitions, body, runs } => {
                let lines = place.lines;
                let row = |place: &mut _| body.iter_mut().try_for_each(|part| part.observe(place));
                let rows = place.repeat(*repetitions, row)?;
                let is_of_lines = matches!(body[..], [Self::Line(_)]);
                let tokens =
                    |row: usize| lines.get(row).filter(|_| is_of_lines).map_or(&[][..], |it| it);
                let rows = Vec::from_iter((0..rows).map(tokens));
                runs.add(&rows, &place.fields);
                if let [Self::Line(line)] = &mut body[..]
                    && line.kinds.as_ref().is_some_and(|kinds| !kinds.is_empty())
                {
                    line.rows.push(rows);
                }
                Some(())
            }
        }
    }

    pub fn start_input(&mut self) {
        match self {
            Self::Line(line) => line.fields.iter_mut().for_each(|column| column.total = 0),
            Self::Repeat { body, .. } => body.iter_mut().for_each(Self::start_input),
        }
    }
}

impl<'a> ObservedLine<'a> {
    fn observe(&mut self, place: &mut InputPlace<'a>) -> Option<()> {
        let in_reach = place.fields.len();
        let tokens = place.take_line(self.form)?;
        for (at, column) in self.fields.iter_mut().enumerate() {
            column.add(tokens[at], &place.fields[..in_reach + at]);
        }
        match self.form {
            Line::List { .. } | Line::OpenList => {
                let items = &tokens[self.fields.len()..];
                items.iter().for_each(|item| self.items.add(item, &place.fields));
                self.lists.add(&Vec::from_iter(items.chunks(1)), &[]);
            }
            Line::Fields(2..) | Line::Kinds => self.observe_kind(tokens, &place.fields[..in_reach]),
            Line::Fields(_) | Line::Zeros(_) => {}
        }
        (self.form != Line::Kinds || self.has_one_length_for_each_kind()).then_some(())
    }

    fn has_one_length_for_each_kind(&self) -> bool {
        self.kinds.as_ref().is_some_and(|kinds| kinds.keys().is_sorted_by(|a, b| a.0 < b.0))
    }

    fn observe_kind(&mut self, tokens: &'a [&'a str], in_reach: &[Field]) {
        self.kinds.take_if(|kinds| kinds.len() > MOST_WORDS);
        let Some(kinds) = &mut self.kinds else { return };
        let columns = kinds.entry((tokens[0], tokens.len())).or_default();
        columns.resize(tokens.len() - 1, Column::default());
        let mut fields = in_reach.to_vec();
        for (column, token) in columns.iter_mut().zip(&tokens[1..]) {
            column.add(token, &fields);
            fields.push(Field::of(token));
        }
    }
}
