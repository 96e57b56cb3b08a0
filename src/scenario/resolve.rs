//! Makes entries of a file's tables: one for each case, or for each of its `for_each` matches.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::case_keys::CaseKeys;
use super::filling::{Match, filled};
use super::make_case::CaseMaker;
use super::side_file::SideFiles;
use super::table::{CaseTables, ScenarioSource, Table, span_of};
use super::target::{Targets, mark_shared_defaults};
use super::{CONFIG_FILE, Entry, Item, Keys, Loaded, Loader, Placed, Reader};
use crate::files::Glob;
use crate::model::Case;
use crate::text::{Diagnostic, quoted};

/// An input or an expectation in a table. Cases inherit those of the top level.
struct Part {
    span: Range<usize>,
    what: &'static str,
    /// What a case needs besides.
    lacking: &'static str,
}

fn parts_of(table: &Table) -> [Option<Part>; 4] {
    let input = |span| Part { span, what: "input", lacking: "an expectation" };
    let expectation = |span| Part { span, what: "expectation", lacking: "an input" };
    [
        span_of(&table.input).map(input),
        span_of(&table.keys.args).map(input),
        span_of(&table.expectation).map(expectation),
        span_of(&table.stderr).map(expectation),
    ]
}

struct Resolver<'a> {
    loader: &'a Loader<'a>,
    source: ScenarioSource<'a>,
    purpose: Purpose<'a>,
    labels: HashSet<String>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose<'a> {
    /// If any cases are named here, the matches that are not among them may be left out.
    Running(&'a BTreeSet<String>),
    /// Each entry also tells where its expectations are written.
    Editing,
}

pub(super) fn resolve(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
    purpose: Purpose,
) -> Loaded {
    let (mut reader, table) = Reader::parse(text);
    let keys = CaseKeys::read(&mut reader, table);
    let side_files = SideFiles::new(path, loader.shared_folders);
    let source = ScenarioSource { text, reader, side_files };
    let mut resolver =
        Resolver { loader, source, purpose, labels: HashSet::new(), entries: Vec::new() };
    resolver.add_file(keys);
    let ScenarioSource { mut reader, side_files, .. } = resolver.source;
    let mut entries = resolver.entries;
    if !reader.errors.is_empty() {
        let to_run = entries.into_iter().filter(|entry| entry.skip.is_none());
        let of_cases = to_run.flat_map(|entry| entry.case.err().unwrap_or_default());
        // A key that is reported missing is usually just the one that is misspelt.
        reader.errors.extend(of_cases.filter(|error| !error.is_about_missing_key).take(20));
        entries = vec![Entry::invalid_file(reader.take_errors())];
    }
    Loaded { entries, warnings: reader.warnings, side_files: side_files.uses.into_inner() }
}

impl<'a> Resolver<'a> {
    fn add_file(&mut self, mut keys: CaseKeys<'a>) {
        let cases = keys.case.take();
        let top_label = keys.name.take().and_then(|name| self.label(&name));
        let top = &self.source.table(keys, None);
        let alone = CaseTables { own: top, top };
        let has_input = top.input.is_some() || top.keys.args.is_some();
        let Some(Placed { value: cases, span }) = cases else {
            let has_expectation = top.expectation.is_some() || top.stderr.is_some();
            let is_empty = top.keys.problem.is_none() && !has_input && !has_expectation;
            if is_empty && self.source.reader.errors.is_empty() {
                let message = "the file has no case; it needs `problem`, `input` and `expected`";
                self.source.reader.errors.push(Diagnostic::new(message));
            }
            return self.add_case(top_label.clone(), top_label, alone);
        };
        if cases.0.is_empty() {
            self.source.reader.error(&span, "the file has no case");
        }
        self.source.reader.errors.extend(top.conflicts.iter().cloned());

        self.entries.reserve(cases.0.len());
        let mut unused_defaults = parts_of(top);
        for (number, case) in (1_usize..).zip(cases.0) {
            let Some(own) = self.add_numbered_case(number, case, top) else { continue };
            for (default, own) in unused_defaults.iter_mut().zip(parts_of(&own)) {
                if own.is_none() {
                    *default = None;
                }
            }
        }
        if let Some(Part { span, what, lacking }) = unused_defaults.into_iter().flatten().next() {
            if has_input && (top.expectation.is_some() || alone.implies_no_output()) {
                let others = self.entries.len();
                self.add_case(top_label.clone(), top_label, alone);
                let targets =
                    self.entries[others..].iter_mut().filter_map(|it| it.targets.as_mut());
                targets.for_each(|targets| targets.mark_as_inherited());
                self.entries.rotate_left(others);
            } else {
                let advice = format!("give it {lacking} to make it a case");
                let why = format!("this {what} is never used, as every case has its own; {advice}");
                self.source.reader.warn(&span, why);
            }
        }
        mark_shared_defaults(
            self.entries.iter_mut().filter_map(|it| it.targets.as_deref_mut()).collect(),
        );
    }

    fn add_numbered_case(
        &mut self,
        number: usize,
        case: Item<'a>,
        top: &Table<'a>,
    ) -> Option<Table<'a>> {
        let (span, reader) = (case.span(), &mut self.source.reader);
        let table = reader.table(case, "a table of keys, under `[[case]]`")?;
        let mut keys = CaseKeys::read(reader, table);
        let is_told_by_matches = keys.name.is_none() && keys.for_each.is_some();
        let numbered = || Placed { value: number.to_string().into(), span: span.clone() };
        let label = self.label(&keys.name.take().unwrap_or_else(numbered));
        let own = self.source.table(keys, Some(span));
        let prefix = if is_told_by_matches { None } else { label.clone() };
        self.add_case(label, prefix, CaseTables { own: &own, top });
        Some(own)
    }

    fn label(&mut self, name: &Placed<Cow<str>>) -> Option<String> {
        let label = match name.value.trim() {
            "" => Err("a case's name cannot be empty".to_owned()),
            label if self.labels.insert(label.to_owned()) => Ok(label.to_owned()),
            label => Err(format!("two cases are named {}", quoted(label))),
        };
        self.source.reader.check(&name.span, label)
    }

    /// Under `for_each`, a case's label is its match, after any `prefix`.
    fn add_case(
        &mut self,
        label: Option<String>,
        prefix: Option<String>,
        tables: CaseTables<'_, 'a>,
    ) {
        let Some(Placed { value: glob, span }) = tables.placed(|it| &it.keys.for_each) else {
            return self.entries.push(self.entry(label, tables, None));
        };
        let matches = match self.matches(glob, tables) {
            Ok(matches) if !matches.is_empty() => matches,
            failed => {
                let is_absent = failed.is_ok() || self.source.side_files.is_absent(&glob.start);
                let why = failed.err().map_or("`for_each` matches nothing".to_owned(), |why| {
                    format!("cannot search for `for_each`: {why}")
                });
                let error = self.source.reader.lines.error(span.clone(), why);
                return self.entries.push(entry_of(label, tables, Err(vec![error]), || is_absent));
            }
        };
        let label_of =
            |path: &String| prefix.as_ref().map_or(path.clone(), |it| format!("{it}::{path}"));
        // nextest starts a process for each case, which must not look for the files of all the others.
        let wanted = match self.purpose {
            Purpose::Running(names) if matches.iter().any(|it| names.contains(&label_of(it))) => {
                Some(names)
            }
            _ => None,
        };
        for path in &matches {
            let label = label_of(path);
            if wanted.is_none_or(|names| names.contains(&label)) {
                let label = self.label(&Placed { value: label.into(), span: span.clone() });
                self.entries.push(self.entry(label, tables, Some(Match(path))));
            }
        }
    }

    /// What is expected of one match is not a match itself, even if it lies beside that.
    fn matches(&self, glob: &Glob, tables: CaseTables) -> Result<Vec<String>, String> {
        let mut matches = self.source.side_files.matches(glob)?;
        let mut answers = HashSet::new();
        for named in tables.answers() {
            for path in &matches {
                let answer = filled(named.name.value.trim(), Some(Match(path)));
                answers.extend((answer != *path).then(|| answer.into_owned()));
            }
        }
        matches.retain(|path| !answers.contains(path) && !path.eq_ignore_ascii_case(CONFIG_FILE));
        Ok(matches)
    }

    fn entry(
        &self,
        label: Option<String>,
        tables: CaseTables<'_, 'a>,
        matched: Option<Match>,
    ) -> Entry {
        let maker = CaseMaker { source: &self.source, tables, matched };
        let case = maker.case(self.loader).map(Arc::new);
        let targets = || Box::new(Targets::of(&self.source, tables, matched));
        let targets = (self.purpose == Purpose::Editing).then(targets);
        Entry { targets, ..entry_of(label, tables, case, || maker.lacks_input()) }
    }
}

fn entry_of(
    label: Option<String>,
    tables: CaseTables,
    case: Result<Arc<Case>, Vec<Diagnostic>>,
    lacks_input: impl FnOnce() -> bool,
) -> Entry {
    let mut skip = tables.value(|it| &it.keys.skip).and_then(|reason| reason.0.clone());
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
        targets: None,
    }
}
