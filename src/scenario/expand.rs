//! Makes an entry of a table, or one for each of its matches or its rows.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::filling::{Filling, Match};
use super::make_case::CaseMaker;
use super::orphans::unclaimed_answers;
use super::reasons::{Marks, Reasons};
use super::resolve::{Purpose, Resolver};
use super::rows::{DataFile, Row, RowsError};
use super::side_file::{FileRole, Found, Named};
use super::table::{CaseTables, Repetition};
use super::target::Targets;
use super::{CONFIG_FILE, Entry, Placed};
use crate::files::{Glob, numbered};
use crate::model::Case;
use crate::text::{Diagnostic, quoted};

/// What the cases of one table are called.
pub(super) struct TableNames {
    /// That of the table as a whole.
    pub label: Option<String>,
    /// What stands before the name of each match or row.
    pub prefix: Option<String>,
}

impl TableNames {
    fn label_for(&self, name: &str) -> String {
        self.prefix.as_ref().map_or_else(|| name.to_owned(), |prefix| format!("{prefix}::{name}"))
    }
}

/// Why a table has no case at all.
struct NoCases {
    error: Diagnostic,
    /// What the cases would come from is not there, which `skip_if_missing` allows.
    is_absent: bool,
}

impl From<Diagnostic> for NoCases {
    fn from(error: Diagnostic) -> Self {
        Self { error, is_absent: false }
    }
}

impl<'a> Resolver<'a> {
    pub fn add_table(&mut self, names: TableNames, tables: CaseTables<'_, 'a>) {
        let has_rows = matches!(tables.value(|it| &it.repetition), Some(Repetition::Rows(_)));
        if let Some(pointer) = tables.own.keys.rows_at.as_ref().filter(|_| !has_rows) {
            self.source.reader.error(&pointer.span, "`rows_at` needs `for_each_row`");
        }
        let (entries_before, uses_before) =
            (self.entries.len(), self.source.side_files.uses.borrow().len());
        let added = match tables.placed(|it| &it.repetition) {
            None => {
                let marks = tables.marks_for(names.label.as_deref().unwrap_or_default());
                return self.entries.push(self.entry(names.label, marks, tables, Filling::None));
            }
            Some(Placed { value: Repetition::Matches(glob), span }) => {
                self.add_matches(glob, span, &names, tables)
            }
            Some(Placed { value: Repetition::Rows(file), .. }) => {
                self.add_rows(file, &names, tables)
            }
        };
        if tables.own_files(self.source.text).is_some_and(|files| !self.own_files.insert(files)) {
            self.source.side_files.leave_answers_to_others(uses_before);
            let cases = self.entries[entries_before..].iter_mut().flat_map(|entry| &mut entry.case);
            cases.for_each(|case| Arc::make_mut(case).is_follower = true);
        }
        if let Err(NoCases { error, is_absent }) = added {
            if has_rows {
                // Nothing tells which rows these files are for, but they are no scenarios.
                self.record_unclaimed(tables, std::iter::empty(), FileRole::Match);
            }
            let reasons = [tables.value(|it| &it.keys.skip), tables.value(|it| &it.keys.xfail)];
            reasons.into_iter().flatten().for_each(Reasons::excuse_all);
            let skip = tables.marks_for("").skip;
            self.entries.push(entry_of(names.label, skip, tables, Err(vec![error]), || is_absent));
        }
    }

    /// Adds an invalid entry for each glob of a table's `skip` or `xfail` that no case has matched.
    pub fn add_unmatched_globs(&mut self, tables: CaseTables) {
        let keys = &tables.own.keys;
        for (key, reasons) in [("skip", &keys.skip), ("xfail", &keys.xfail)] {
            for Placed { value: glob, span } in reasons.iter().flat_map(|it| it.value.unmatched()) {
                let why = format!(
                    "{} matches no case; mend this entry of `{key}`, or remove it",
                    quoted(glob)
                );
                let lines = &self.source.reader.lines;
                let label = format!("{key} at line {}", lines.line_of(span.start));
                // A table may have several entries on one line.
                let label = numbered(label).find(|label| self.labels.insert(label.clone()));
                let mut entry = entry_of(
                    label,
                    None,
                    tables,
                    Err(vec![lines.error(span.clone(), why)]),
                    || false,
                );
                entry.problem = entry.problem.or_else(|| self.entries.first()?.problem.clone());
                self.entries.push(entry);
            }
        }
    }

    /// nextest starts a process for each case, which must not read the files of all the others. The
    /// first case of a table stands for those that are left out, when blessing checks what it changes.
    fn wants(&self, number: usize, label: &str) -> bool {
        number == 1 || self.request.labels.is_empty() || self.request.labels.contains(label)
    }

    fn add_matches(
        &mut self,
        glob: &Glob,
        span: &Range<usize>,
        names: &TableNames,
        tables: CaseTables<'_, 'a>,
    ) -> Result<(), NoCases> {
        let matches = self.matches(glob, span, tables)?;
        for (number, Found { name, path }) in (1..).zip(matches) {
            let (label, marks) = (names.label_for(&name), tables.marks_for(&name));
            if self.wants(number, &label) {
                let label = self.label(&Placed { value: label.into(), span: span.clone() });
                let entry = self.entry(label, marks, tables, Filling::Match(Match(&name)));
                self.entries.push(Entry { matched: Some(path), ..entry });
            }
        }
        Ok(())
    }

    /// What is expected of one match is not a match itself, even if it lies beside that.
    fn matches(
        &self,
        glob: &Glob,
        span: &Range<usize>,
        tables: CaseTables,
    ) -> Result<Vec<Found>, NoCases> {
        let error = |why: &str| self.source.reader.lines.error(span.clone(), why);
        let mut matches = self.source.side_files.search(glob).map_err(|why| NoCases {
            error: error(&format!("cannot search for `for_each`: {why}")),
            is_absent: self.source.side_files.is_absent(&glob.start),
        })?;
        matches.iter().for_each(|it| self.source.side_files.record(&it.path, FileRole::Match));
        let mut answers = HashSet::new();
        for named in tables.answers() {
            for Found { name, .. } in &matches {
                let answer = Match(name).fill(named.name.value.trim());
                answers.extend((answer != *name).then(|| answer.into_owned()));
            }
        }
        let known = matches.iter().map(|it| &it.name).chain(&answers).map(String::as_str);
        self.record_unclaimed(tables, known, FileRole::Orphan);
        matches
            .retain(|it| !answers.contains(&it.name) && !it.name.eq_ignore_ascii_case(CONFIG_FILE));
        if matches.is_empty() {
            let mut error = error("`for_each` matches nothing");
            if self.source.side_files.is_absent(&glob.start) {
                let folder = quoted(&glob.start);
                error = error.because(format_args!("there is no {folder} beside the scenario, and a folder elsewhere needs `shared_files` in {CONFIG_FILE}"));
            }
            return Err(NoCases { error, is_absent: true });
        }
        Ok(matches)
    }

    /// Records the answers that are no case's. A run of a few named cases has no use for them.
    fn record_unclaimed<'k>(
        &self,
        tables: CaseTables,
        known: impl Iterator<Item = &'k str>,
        role: FileRole,
    ) {
        let is_whole_run =
            self.request.purpose == Purpose::Running && self.request.labels.is_empty();
        let Some(repetition) = tables.value(|it| &it.repetition).filter(|_| is_whole_run) else {
            return;
        };
        let (side_files, known) = (&self.source.side_files, known.collect());
        for answer in tables.answers() {
            let unclaimed = unclaimed_answers(side_files, repetition, answer, &known);
            unclaimed.iter().for_each(|found| side_files.record(&found.path, role));
        }
    }

    fn add_rows(
        &mut self,
        file: &Named,
        names: &TableNames,
        tables: CaseTables<'_, 'a>,
    ) -> Result<(), NoCases> {
        let lines = &self.source.reader.lines;
        let file = self.source.side_files.take(file, Filling::None, lines)?;
        if let Some(error) = file.missing() {
            return Err(NoCases { error, is_absent: true });
        }
        let (data, pointer) = (DataFile::read(&file.path)?, tables.placed(|it| &it.keys.rows_at));
        let rows = data.rows(pointer.map(|it| &*it.value)).map_err(|error| match error {
            RowsError::Pointer(why) => lines.error(pointer.map_or(0..0, |it| it.span.clone()), why),
            RowsError::File(error) => error,
        })?;
        let (templates, mut answers) = (tables.answers(), Vec::new());
        for (number, row) in (1..).zip(rows) {
            let filled =
                templates.iter().flat_map(|it| Filling::Row(&row).fill(it.name.value.trim()));
            answers.extend(filled.map(Cow::into_owned));
            match self.name_of_row(&row, number, names, tables) {
                Ok(name) => {
                    let (label, marks) = (names.label_for(&name), tables.marks_for(&name));
                    if self.wants(number, &label) {
                        self.entries.push(self.entry(
                            Some(label),
                            marks,
                            tables,
                            Filling::Row(&row),
                        ));
                    }
                }
                Err(error) => {
                    let name = format!("row {number}");
                    let (label, skip) =
                        (Some(names.label_for(&name)), tables.marks_for(&name).skip);
                    self.entries.push(entry_of(label, skip, tables, Err(vec![error]), || false));
                }
            }
        }
        self.record_unclaimed(tables, answers.iter().map(String::as_str), FileRole::Orphan);
        Ok(())
    }

    /// A row is known by its number, unless `name` has a field.
    fn name_of_row(
        &mut self,
        row: &Row,
        number: usize,
        names: &TableNames,
        tables: CaseTables,
    ) -> Result<String, Diagnostic> {
        let name = match tables.value(|it| &it.keys.name) {
            Some(template) => Filling::Row(row).fill(template)?.trim().to_owned(),
            None => number.to_string(),
        };
        if name.is_empty() {
            Err(row.error("the row's name is empty"))
        } else if !self.labels.insert(names.label_for(&name)) {
            Err(row.error(format!("two cases are named {}", quoted(name))))
        } else {
            Ok(name)
        }
    }

    fn entry(
        &self,
        label: Option<String>,
        Marks { skip, xfail }: Marks,
        tables: CaseTables<'_, 'a>,
        filling: Filling,
    ) -> Entry {
        let maker = CaseMaker { source: &self.source, tables, filling };
        let case = maker.case(self.loader).map(|case| Arc::new(Case { xfail, ..case }));
        let targets = || Box::new(Targets::of(&self.source, tables, filling));
        let targets = (self.request.purpose == Purpose::Editing).then(targets);
        Entry { targets, ..entry_of(label, skip, tables, case, || maker.lacks_input()) }
    }
}

fn entry_of(
    label: Option<String>,
    mut skip: Option<Arc<str>>,
    tables: CaseTables,
    case: Result<Arc<Case>, Vec<Diagnostic>>,
    lacks_input: impl FnOnce() -> bool,
) -> Entry {
    if let Some(reason) = tables.value(|it| &it.keys.skip_if_missing).and_then(|it| it.0.as_ref())
        && skip.is_none()
        && lacks_input()
    {
        skip = Some(format!("its input is not there: {}", reason.trim()).into());
    }
    Entry {
        label,
        problem: tables.value(|it| &it.keys.problem).cloned(),
        tags: tables.value(|it| &it.keys.tags).cloned(),
        skip: if tables.own.conflicts.is_empty() { skip } else { None },
        case,
        matched: None,
        targets: None,
    }
}
