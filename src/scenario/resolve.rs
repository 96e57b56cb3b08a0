//! Makes cases of a file's tables: it checks their keys and fills in their defaults.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case_keys::{ALTERNATIVES, CaseKeys};
use super::entry::{Role, SideFileUse};
use super::side_file::locate;
use super::target::{Place, Target, Targets};
use super::{Entry, Item, Keys, Loaded, Loader, Placed, Reader};
use crate::files::folder_of;
use crate::model::{Case, Expectation, Quoting, SideFile, Text, WantedExit};
use crate::sys;
use crate::text::{Diagnostic, SharedBytes, count_newlines, folded, quoted};

/// One table's keys, checked once however many cases inherit them.
struct Table<'a> {
    keys: CaseKeys<'a>,
    /// A case's header, or its braces if it is written inline. `None` at the top level.
    span: Option<Range<usize>>,
    input: Option<Placed<Result<Text, Diagnostic>>>,
    expectation: Option<Placed<Result<Expectation, Diagnostic>>>,
    expected_file: Option<Arc<SideFile>>,
    stderr: Option<Placed<Text>>,
    /// Keys that cannot stand together.
    conflicts: Vec<Diagnostic>,
}

impl Table<'_> {
    /// A case about how a command fails need not say that its output is empty.
    fn implies_no_output(&self, top: &Self) -> bool {
        let exit_code = nearer(&self.keys.exit_code, &top.keys.exit_code);
        self.stderr.is_some() || top.stderr.is_some() || exit_code.is_some_and(|&code| code != 0)
    }

    /// The place of the first default that no case inherits, and the warning for it.
    fn unused_default(&self, heirs: &Heirs) -> Option<(Range<usize>, String)> {
        let defaults = [
            (span_of(&self.input), heirs.input, "input", "an expectation"),
            (span_of(&self.keys.args), heirs.args, "input", "an expectation"),
            (span_of(&self.expectation), heirs.expectation, "expectation", "an input"),
            (span_of(&self.stderr), heirs.stderr, "expectation", "an input"),
        ];
        for (span, heirs, what, lacking) in defaults {
            if let (Some(span), 0) = (span, heirs) {
                let advice = format!("give it {lacking} to make it a case");
                let why = format!("this {what} is never used, as every case has its own; {advice}");
                return Some((span, why));
            }
        }
        None
    }
}

/// How many cases take each part from the top level.
#[derive(Default)]
struct Heirs {
    input: usize,
    args: usize,
    expectation: usize,
    stderr: usize,
}

struct Resolver<'a> {
    loader: &'a Loader<'a>,
    path: &'a Path,
    /// The folder of the file itself, and not of a link to it. It is found when first needed.
    folder: Option<PathBuf>,
    text: &'a Arc<String>,
    reader: Reader<'a>,
    purpose: Purpose,
    labels: HashSet<String>,
    side_files: Vec<SideFileUse>,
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
    purpose: Purpose,
) -> Loaded {
    let (mut reader, table) = Reader::parse(text);
    let keys = CaseKeys::read(&mut reader, table);
    let (labels, side_files) = Default::default();
    let mut resolver =
        Resolver { loader, path, folder: None, text, reader, purpose, labels, side_files };
    let mut entries = resolver.entries(keys);
    let Resolver { mut reader, side_files, .. } = resolver;
    if !reader.errors.is_empty() {
        let to_run = entries.into_iter().filter(|entry| entry.skip.is_none());
        let of_cases = to_run.flat_map(|entry| entry.case.err().unwrap_or_default());
        // A key that is reported missing is usually just the one that is misspelt.
        reader.errors.extend(of_cases.filter(|error| !error.is_about_missing_key).take(20));
        entries = vec![Entry::invalid_file(reader.take_errors())];
    }
    Loaded { entries, warnings: reader.warnings, side_files }
}

impl<'a> Resolver<'a> {
    fn entries(&mut self, mut keys: CaseKeys<'a>) -> Vec<Entry> {
        let cases = keys.case.take();
        let top_label = keys.name.take().and_then(|name| self.label(&name));
        let top = self.table(keys, None);
        let has_input = top.input.is_some() || top.keys.args.is_some();
        let Some(Placed { value: cases, span }) = cases else {
            let has_expectation = top.expectation.is_some() || top.stderr.is_some();
            let is_empty = top.keys.problem.is_none() && !has_input && !has_expectation;
            if is_empty && self.reader.errors.is_empty() {
                let message = "the file has no case; it needs `problem`, `input` and `expected`";
                self.reader.errors.push(Diagnostic::new(message));
            }
            return vec![self.entry(top_label, &top, &top)];
        };
        if cases.0.is_empty() {
            self.reader.error(&span, "the file has no case");
        }
        self.reader.errors.extend(top.conflicts.iter().cloned());

        let mut entries = Vec::with_capacity(cases.0.len());
        let mut heirs = Heirs::default();
        for (number, case) in (1_usize..).zip(cases.0) {
            let Some((label, own)) = self.case_table(number, case) else { continue };
            heirs.input += usize::from(own.input.is_none());
            heirs.args += usize::from(own.keys.args.is_none());
            heirs.expectation += usize::from(own.expectation.is_none());
            heirs.stderr += usize::from(own.stderr.is_none());
            entries.push(self.entry(label, &own, &top));
        }
        if let Some((span, warning)) = top.unused_default(&heirs) {
            if has_input && (top.expectation.is_some() || top.implies_no_output(&top)) {
                entries.insert(0, self.entry(top_label, &top, &top));
                entries[0].targets.iter_mut().for_each(|it| it.exit_code = Target::Shared);
                heirs.expectation += 1;
                heirs.stderr += 1;
            } else {
                self.reader.warn(&span, warning);
            }
        }
        for targets in entries.iter_mut().filter_map(|entry| entry.targets.as_mut()) {
            if targets.main_is_default && heirs.expectation > 1 {
                targets.main = Target::Shared;
            }
            if targets.stderr_is_default && heirs.stderr > 1 {
                targets.stderr = Some(Target::Shared);
            }
        }
        entries
    }

    fn case_table(&mut self, number: usize, case: Item<'a>) -> Option<(Option<String>, Table<'a>)> {
        let span = case.span();
        let table = self.reader.table(case, "a table of keys, under `[[case]]`")?;
        let mut keys = CaseKeys::read(&mut self.reader, table);
        let numbered = || Placed { value: number.to_string().into(), span: span.clone() };
        let name = keys.name.take().unwrap_or_else(numbered);
        Some((self.label(&name), self.table(keys, Some(span))))
    }

    fn label(&mut self, name: &Placed<Cow<str>>) -> Option<String> {
        let label = match name.value.trim() {
            "" => Err("a case's name cannot be empty".to_owned()),
            label if self.labels.insert(label.to_owned()) => Ok(label.to_owned()),
            label => Err(format!("two cases are named {}", quoted(label))),
        };
        self.reader.check(&name.span, label)
    }

    fn table(&mut self, mut keys: CaseKeys<'a>, span: Option<Range<usize>>) -> Table<'a> {
        let conflicts = self.conflicts(&mut keys);
        // Even a file that conflicts with another key counts as being in use.
        let input_file = keys.input_file.take().map(|name| self.side_file(name, Role::Input));
        let expected_file =
            keys.expected_file.take().map(|name| self.side_file(name, Role::Answer));

        let present = |file: Arc<SideFile>| file.missing().map_or(Ok(Text::File(file)), Err);
        let input = match keys.input.take() {
            Some(text) => Some(self.inline(text).map(Ok)),
            None => input_file.map(|it| it.map(|file| file.and_then(present))),
        };
        let expectation = if let Some(text) = keys.expected.take() {
            Some(self.inline(text).map(|text| Ok(Expectation::Output(text))))
        } else if let Some(text) = keys.expected_error.take() {
            Some(text.map(|text| Ok(Expectation::Rejection(text.replace("\r\n", "\n").into()))))
        } else {
            let in_file = |file| match present(file) {
                Ok(text) => Expectation::Output(text),
                Err(why) => Expectation::Missing(why.into()),
            };
            expected_file.clone().map(|it| it.map(|file| file.map(in_file)))
        };
        let stderr = keys.expected_stderr.take().map(|text| self.inline(text));
        let expected_file = expected_file.and_then(|file| file.value.ok());
        if let Some(tags) = &mut keys.tags {
            tags.value = tags.value.iter().map(|tag| folded(tag)).collect();
        }
        Table { keys, span, input, expectation, expected_file, stderr, conflicts }
    }

    fn conflicts(&self, keys: &mut CaseKeys) -> Vec<Diagnostic> {
        let lines = &self.reader.lines;
        let mut conflicts = Vec::new();
        for names in ALTERNATIVES {
            let mut given = names.iter().filter_map(|name| Some((name, keys.slot(name)?.span()?)));
            if let (Some((first, _)), Some((second, span))) = (given.next(), given.next()) {
                let message = format!("`{second}` conflicts with `{first}`; keep one");
                conflicts.push(lines.error(span, message));
            }
        }
        if let Some(span) = span_of(&keys.case) {
            conflicts.push(lines.error(span, "a case cannot hold cases"));
        }
        conflicts.extend(keys.settings.conflict(&self.reader));
        conflicts
    }

    fn inline(&self, Placed { value: text, span }: Placed<Cow<str>>) -> Placed<Text> {
        let written = &self.text[span.clone()];
        let after_quotes = written.strip_prefix("'''").or(written.strip_prefix("\"\"\""));
        let starts_below = after_quotes.is_some_and(|rest| rest.starts_with(['\n', '\r']));
        let line_ends = || count_newlines(written.as_bytes()) - usize::from(starts_below);
        let quoting = Quoting {
            line: self.reader.lines.line_of(span.start) + usize::from(starts_below),
            keeps_lines: matches!(text, Cow::Borrowed(_))
                || line_ends() == count_newlines(text.as_bytes()),
            is_literal: written.starts_with('\''),
        };
        let text = match text {
            Cow::Borrowed(part) => SharedBytes::within(self.text, part),
            Cow::Owned(decoded) => decoded.into(),
        };
        Placed { value: Text::Inline(text, quoting), span }
    }

    fn side_file(
        &mut self,
        name: Placed<Cow<str>>,
        role: Role,
    ) -> Placed<Result<Arc<SideFile>, Diagnostic>> {
        let message = format!("cannot read {}", quoted(&*name.value));
        let place = self.reader.lines.error(name.span.clone(), message);
        name.map(|name| {
            let folder = match &mut self.folder {
                Some(folder) => folder,
                unknown => {
                    let scenario = sys::resolve(self.path).map_err(|error| place.because(error))?;
                    unknown.insert(folder_of(&scenario).to_owned())
                }
            };
            let file = locate(folder, self.loader.shared_folders, &name, place)?;
            self.side_files.push(SideFileUse { path: file.path.clone(), role });
            Ok(Arc::new(file))
        })
    }

    fn entry(&self, label: Option<String>, own: &Table, top: &Table) -> Entry {
        let skip = nearer(&own.keys.skip, &top.keys.skip).and_then(|reason| reason.0.clone());
        Entry {
            label,
            problem: nearer(&own.keys.problem, &top.keys.problem).cloned(),
            tags: nearer(&own.keys.tags, &top.keys.tags).cloned(),
            skip: if own.conflicts.is_empty() { skip } else { None },
            case: self.case(own, top).map(Arc::new),
            targets: (self.purpose == Purpose::Editing).then(|| Box::new(self.targets(own, top))),
        }
    }

    fn case(&self, own: &Table, top: &Table) -> Result<Case, Vec<Diagnostic>> {
        let lines = &self.reader.lines;
        let missing = |message: &str| {
            let error = match &own.span {
                Some(span) => lines.error(span.clone(), message),
                None => Diagnostic::new(message),
            };
            Diagnostic { is_about_missing_key: true, ..error }
        };
        let problem = match own.keys.problem.as_ref().or(top.keys.problem.as_ref()) {
            Some(name) => (self.loader.check_problem)(&name.value)
                .map_err(|why| lines.error(name.span.clone(), why)),
            None => Err(missing("the key `problem` is missing")),
        };
        let args = nearer(&own.keys.args, &top.keys.args).cloned();
        let input = match nearer(&own.input, &top.input) {
            Some(input) => input.clone(),
            None if args.is_some() => Ok(Text::of("")),
            None => Err(missing("the input is missing; add `input` or `input_file`")),
        };
        let expectation = match nearer(&own.expectation, &top.expectation) {
            Some(expectation) => expectation.clone(),
            None if own.implies_no_output(top) => Ok(Expectation::Output(Text::of(""))),
            None => Ok(Expectation::Missing(Box::new(missing(
                "the expectation is missing; add `expected`, or fill it in with `--bless` or `CASEBOOK_BLESS=missing`",
            )))),
        };
        let case = match (problem, input, expectation) {
            (Ok(()), Ok(input), Ok(expectation)) if own.conflicts.is_empty() => {
                Case::new(input, expectation)
            }
            (problem, input, expectation) => {
                let expectation = match expectation {
                    Ok(Expectation::Missing(why)) => Some(*why),
                    other => other.err(),
                };
                let errors = [problem.err(), input.err(), expectation].into_iter().flatten();
                return Err(own.conflicts.iter().cloned().chain(errors).collect());
            }
        };
        let place = span_of(&own.expectation).or(span_of(&own.stderr)).or(own.span.clone());
        Ok(Case {
            line: lines.line_of(place.map_or(0, |span| span.start)),
            description: nearer(&own.keys.description, &top.keys.description).cloned(),
            args,
            expected_stderr: nearer(&own.stderr, &top.stderr).cloned(),
            exit_code: WantedExit::Code(
                nearer(&own.keys.exit_code, &top.keys.exit_code).copied().unwrap_or(0),
            ),
            settings: own.keys.settings.settings().or(top.keys.settings.settings()),
            xfail: nearer(&own.keys.xfail, &top.keys.xfail).and_then(|reason| reason.0.clone()),
            scenario: Some(Arc::clone(self.text)),
            ..case
        })
    }

    fn targets(&self, own: &Table, top: &Table) -> Targets {
        let holder = if own.expectation.is_some() { own } else { top };
        let after = span_of(&own.input).or(span_of(&own.keys.args));
        let new_key = Place::for_new_key(self.text, own.span.clone(), after);
        let main = match (&holder.expected_file, span_of(&holder.expectation)) {
            (Some(file), _) => Target::SideFile(Arc::clone(file)),
            (None, Some(span)) => Target::Inline(Place::Value(span)),
            (None, None) => Target::Inline(new_key.clone()),
        };
        let exit_code = match (span_of(&own.keys.exit_code), new_key) {
            (Some(span), _) => Place::Value(span),
            // A new expectation follows it in these empty braces.
            (None, Place::InBraces(at, [" ", " "])) if holder.expectation.is_none() => {
                Place::InBraces(at, [" ", ","])
            }
            (None, place) => place,
        };
        let stderr = span_of(&own.stderr).or(span_of(&top.stderr));
        let is_top = own.span.is_none();
        Targets {
            main,
            main_is_default: top.expectation.is_some() && (is_top || own.expectation.is_none()),
            stderr: stderr.map(|span| Target::Inline(Place::Value(span))),
            exit_code: Target::Inline(exit_code),
            stderr_is_default: top.stderr.is_some() && (is_top || own.stderr.is_none()),
        }
    }
}

/// A case's own value, or else the default from the top of its file.
fn nearer<'t, T>(own: &'t Option<Placed<T>>, top: &'t Option<Placed<T>>) -> Option<&'t T> {
    own.as_ref().or(top.as_ref()).map(|placed| &placed.value)
}

fn span_of<T>(value: &Option<Placed<T>>) -> Option<Range<usize>> {
    value.as_ref().map(|placed| placed.span.clone())
}
