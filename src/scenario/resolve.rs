//! Goes through a file's tables, names them, and has entries made of each.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::case_keys::CaseKeys;
use super::expand::TableNames;
use super::filling::has_field;
use super::side_file::{PlannedTexts, SideFiles};
use super::table::{CaseTables, OwnFiles, ScenarioSource, Table, span_of};
use super::target::mark_shared_defaults;
use super::{Entry, Item, Keys, Loaded, Loader, Placed, Reader};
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

pub(super) struct Resolver<'a> {
    pub loader: &'a Loader<'a>,
    pub source: ScenarioSource<'a>,
    pub request: Request<'a>,
    pub labels: HashSet<String>,
    /// Those of each table so far.
    pub own_files: HashSet<OwnFiles>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub purpose: Purpose,
    /// If there are any, the matches and the rows that are not among them may be left out.
    pub labels: &'a BTreeSet<String>,
    pub planned: Option<&'a PlannedTexts>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Running,
    /// Each entry also tells where its expectations are written.
    Editing,
}

pub(super) fn resolve(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
    request: Request,
) -> Loaded {
    let (mut reader, table) = Reader::parse(text);
    let keys = CaseKeys::read(&mut reader, table);
    let mut side_files = SideFiles::new(path, loader.shared_folders);
    side_files.planned = request.planned;
    let source = ScenarioSource { text, reader, side_files };
    let mut resolver = Resolver {
        loader,
        source,
        request,
        labels: HashSet::new(),
        own_files: HashSet::new(),
        entries: Vec::new(),
    };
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
        let has_rows = keys.for_each_row.is_some();
        let top_name = keys.name.take_if(|name| !has_rows || !has_field(&name.value));
        let top_label = top_name.and_then(|name| self.label(&name));
        let top_names = TableNames { label: top_label.clone(), prefix: top_label };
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
            self.add_table(top_names, alone);
            return self.add_unmatched_globs(alone);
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
                self.add_table(top_names, alone);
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
        self.add_unmatched_globs(alone);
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
        let has_rows = keys.for_each_row.is_some() || (keys.for_each.is_none() && top.has_rows());
        let name = keys.name.take_if(|name| !has_rows || !has_field(&name.value));
        // Its matches, or the names of its rows, tell its cases from those of other tables.
        let needs_no_prefix = keys.name.is_some() || (name.is_none() && keys.for_each.is_some());
        let numbered = || Placed { value: number.to_string().into(), span: span.clone() };
        let label = self.label(&name.unwrap_or_else(numbered));
        let own = self.source.table(keys, Some(span));
        let prefix = if needs_no_prefix { None } else { label.clone() };
        let tables = CaseTables { own: &own, top };
        self.add_table(TableNames { label, prefix }, tables);
        self.add_unmatched_globs(tables);
        Some(own)
    }

    pub fn label(&mut self, name: &Placed<Cow<str>>) -> Option<String> {
        let label = match name.value.trim() {
            "" => Err("a case's name cannot be empty".to_owned()),
            label if self.labels.insert(label.to_owned()) => Ok(label.to_owned()),
            label => Err(format!("two cases are named {}", quoted(label))),
        };
        self.source.reader.check(&name.span, label)
    }
}
