//! Reads the file in which a teacher settles what casebook will not guess.

mod apply;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::files::{name_of, read_raw};
use crate::project::ConfigError;
use crate::run::RunError;
use crate::scenario::{Item, Keys, OneOrMore, Reader, in_order, keys};
use crate::text::Diagnostic;

keys! {
    struct FileKeys<'a> {
        names: Item<'a>,
        ignore: OneOrMore,
        #[mistakes("students")]
        student: Item<'a>,
    }
}

keys! {
    struct DecisionKeys<'a> {
        file: Cow<'a, str>,
        #[mistakes("mark", "marks", "grade", "score")]
        points: Item<'a>,
        #[mistakes("comment")]
        note: Cow<'a, str>,
    }
}

/// A name as the teacher has typed it, and its line.
#[derive(Clone)]
pub(super) struct Typed {
    pub text: String,
    pub line: usize,
}

/// An entry of `[names]`.
struct OtherName {
    name: Typed,
    problem: String,
}

#[derive(Clone)]
pub(super) enum Settlement {
    /// This file is the student's program, and whatever it earns is the mark.
    File(String),
    Points(f64),
}

/// What the teacher says of one student's work on one problem.
#[derive(Clone)]
pub(super) struct Decision {
    pub problem: Typed,
    pub settlement: Option<Settlement>,
    pub note: Option<String>,
}

struct StudentEntry {
    name: Typed,
    decisions: Vec<Decision>,
}

#[derive(Default)]
pub(super) struct Decisions {
    file: String,
    names: Vec<OtherName>,
    /// Globs for the files and the folders that are the course's, such as a Makefile that everyone was given.
    ignored: Vec<Typed>,
    students: Vec<StudentEntry>,
}

impl Decisions {
    pub fn read(path: &Path) -> Result<Self, RunError> {
        let file = name_of(path);
        let text =
            read_raw(path).map_err(|source| RunError::Read { name: file.clone(), source })?;
        let (mut reader, table) = Reader::parse(&text);
        let keys = FileKeys::read(&mut reader, table);
        let mut decisions = Self { file, ..Self::default() };
        if let Some(globs) = keys.ignore {
            decisions.ignored =
                globs.value.0.iter().map(|glob| typed(&reader, glob, &globs.span)).collect();
        }
        let names =
            keys.names.map(|it| entries(&mut reader, it.value, "a table, as under `[names]`"));
        for (name, item) in names.unwrap_or_default() {
            let wanted = "a problem's name in quotes";
            let problem = reader.parsed(item, wanted, |text| Ok(text.to_owned()));
            decisions.names.extend(problem.map(|problem| OtherName { name, problem }));
        }
        let wanted = "a table, as under `[student.\"NAME\"]`";
        for (name, item) in
            keys.student.map(|it| entries(&mut reader, it.value, wanted)).unwrap_or_default()
        {
            let problems = entries(&mut reader, item, wanted).into_iter();
            let own = problems.filter_map(|(problem, item)| decision(&mut reader, problem, item));
            decisions.students.push(StudentEntry { name, decisions: own.collect() });
        }
        decisions.refuse(reader.take_errors())?;
        Ok(decisions)
    }

    /// Fails if there are any errors, which are in this file.
    pub fn refuse(&self, mut errors: Vec<Diagnostic>) -> Result<(), RunError> {
        errors.sort_by_key(|error| error.place.line);
        if errors.is_empty() {
            Ok(())
        } else {
            Err(ConfigError { file: self.file.clone(), errors }.into())
        }
    }
}

impl Typed {
    pub fn error(&self, message: String) -> Diagnostic {
        Diagnostic::at_line(Some(self.line), message)
    }
}

fn typed(reader: &Reader, text: &str, span: &Range<usize>) -> Typed {
    Typed { text: text.trim().to_owned(), line: reader.lines.line_of(span.start) }
}

fn entries<'a>(reader: &mut Reader<'a>, item: Item<'a>, wanted: &str) -> Vec<(Typed, Item<'a>)> {
    let entries = in_order(reader.table(item, wanted).unwrap_or_default()).into_iter();
    entries.map(|(key, item)| (typed(reader, key.get_ref(), &key.span()), item)).collect()
}

fn decision<'a>(reader: &mut Reader<'a>, problem: Typed, item: Item<'a>) -> Option<Decision> {
    let (span, errors_before) = (item.span(), reader.errors.len());
    let table = reader.table(item, "`{ file = \"NAME\" }` or `{ points = NUMBER }`")?;
    let keys = DecisionKeys::read(reader, table);
    let settlement = match (keys.file, keys.points) {
        (Some(file), None) => Some(Settlement::File(file.value.trim().to_owned())),
        (None, Some(points)) => {
            let is_allowed = |points: f64| points.is_finite() && points.is_sign_positive();
            Some(Settlement::Points(reader.number(
                &points.value,
                "a number from 0 up",
                is_allowed,
            )?))
        }
        (Some(_), Some(_)) => {
            return reader.check(&span, Err("give `file` or `points`, and not both"));
        }
        (None, None) if keys.note.is_none() && reader.errors.len() == errors_before => {
            return reader
                .check(&span, Err("this decides nothing; give `file`, `points` or `note`"));
        }
        (None, None) => None,
    };
    let note = keys.note.map(|note| note.value.trim().to_owned()).filter(|note| !note.is_empty());
    Some(Decision { problem, settlement, note })
}
