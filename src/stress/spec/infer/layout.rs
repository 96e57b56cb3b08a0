//! Which numbers of an input count its lines and their items.

use crate::stress::spec::expression::Decimal;

const MOST_EMPTY_ROWS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Part {
    Line(Line),
    Repeat(Repetitions, Vec<Part>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Line {
    /// So many tokens. Each is a field, which later parts may use.
    Fields(usize),
    /// Some fields, and then a list.
    List { fields: usize, count: Count },
    /// A list of any length.
    OpenList,
    /// The first token tells how many follow it.
    Kinds,
    /// The last line, which is so many zeros.
    Zeros(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Repetitions {
    Counted(Count),
    /// Until this many lines are left.
    ToEnd {
        lines_left: usize,
    },
}

/// A field's value, times one number and plus another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    /// A place among the fields that are in reach.
    pub field: usize,
    pub times: i128,
    pub plus: i128,
}

/// A token that later parts may depend on.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub integer: Option<i128>,
    pub length: i128,
}

impl Field {
    pub fn of(token: &str) -> Self {
        Self { integer: integer(token), length: token.chars().count() as i128 }
    }
}

impl Count {
    pub fn value(self, fields: &[Field]) -> Option<usize> {
        usize::try_from(fields.get(self.field)?.integer? * self.times + self.plus).ok()
    }
}

impl Line {
    pub fn fields(self) -> usize {
        match self {
            Self::Fields(fields) | Self::List { fields, .. } => fields,
            Self::OpenList | Self::Kinds | Self::Zeros(_) => 0,
        }
    }
}

pub(super) fn integer(token: &str) -> Option<i128> {
    Decimal::parse(token)?.scaled(0)
}

/// A place in one input.
#[derive(Clone)]
pub(super) struct InputPlace<'a> {
    /// The tokens of each line from here on.
    pub lines: &'a [Vec<&'a str>],
    /// Those that are in reach.
    pub fields: Vec<Field>,
}

impl<'a> InputPlace<'a> {
    /// Moves past a line and gives its tokens, if it has this form.
    pub fn take_line(&mut self, line: Line) -> Option<&'a [&'a str]> {
        let (tokens, rest) =
            self.lines.split_first().map_or((&[][..], self.lines), |it| (it.0, it.1));
        self.fields.extend(tokens.get(..line.fields())?.iter().map(|token| Field::of(token)));
        let fits = match line {
            Line::Fields(fields) => tokens.len() == fields && !self.lines.is_empty(),
            Line::List { fields, count } => {
                let length = fields + count.value(&self.fields)?;
                // An empty list's line may be left out.
                if length == 0 && !tokens.is_empty() {
                    return Some(&[]);
                }
                tokens.len() == length
            }
            Line::OpenList | Line::Kinds => !tokens.is_empty(),
            Line::Zeros(count) => tokens.len() == count && tokens.iter().all(|it| *it == "0"),
        };
        self.lines = rest;
        fits.then_some(tokens)
    }

    /// Calls `row` for each repetition, which must move this place past it. Gives their number.
    pub fn repeat(
        &mut self,
        repetitions: Repetitions,
        mut row: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<usize> {
        let (fields, mut rows) = (self.fields.len(), 0);
        loop {
            let lines = self.lines.len();
            let is_done = match repetitions {
                Repetitions::Counted(count) => rows == count.value(&self.fields)?,
                Repetitions::ToEnd { lines_left } => lines <= lines_left && rows > 0,
            };
            if is_done {
                return Some(rows);
            }
            row(self)?;
            // Only a matrix with no columns has rows that take no line, as the last lines are trimmed.
            if self.lines.len() == lines && (lines > 0 || rows > MOST_EMPTY_ROWS) {
                return None;
            }
            self.fields.truncate(fields);
            rows += 1;
        }
    }

    /// Moves past a part, if it fits here. Each line that is looked at costs a step.
    pub fn take(&mut self, part: &Part, steps: &mut usize) -> Option<()> {
        *steps += 1;
        match part {
            Part::Line(line) => self.take_line(*line).map(drop),
            Part::Repeat(repetitions, body) => {
                let row = |place: &mut Self| body.iter().try_for_each(|it| place.take(it, steps));
                self.repeat(*repetitions, row).map(drop)
            }
        }
    }
}
