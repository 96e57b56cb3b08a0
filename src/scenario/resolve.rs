//! Makes cases of a file's tables: it checks their keys and fills in their defaults.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Item;
use super::edit::{Place, Target, Targets};
use super::keys::{Keys, Placed};
use super::side_file::locate;
use super::values::Reader;
use super::{Entry, Loaded, Loader, SideFileUse};
use crate::files::folder_of;
use crate::model::{Case, Expectation, Quoting, SideFile, Text};
use crate::sys;
use crate::text::{Diagnostic, SharedBytes, count_newlines, quoted};

/// One table's keys, checked once however many cases inherit them.
struct Table<'a> {
    keys: Keys<'a>,
    /// A case's header, or its braces if it is written inline. `None` at the top level.
    span: Option<Range<usize>>,
    input: Placed<Result<Text, Diagnostic>>,
    expectation: Placed<Result<Expectation, Diagnostic>>,
    expected_file: Option<Arc<SideFile>>,
    stderr: Placed<Text>,
    /// Keys that cannot stand together.
    conflicts: Vec<Diagnostic>,
}

impl Table<'_> {
    /// Which of the input, the arguments, the expectation and the expected errors it has.
    fn has(&self) -> [bool; 4] {
        [
            self.input.is_some(),
            self.keys.args.is_some(),
            self.expectation.is_some(),
            self.stderr.is_some(),
        ]
    }

    /// A case about how a command fails need not say that its output is empty.
    fn implies_no_output(&self, top: &Self) -> bool {
        self.stderr.is_some()
            || top.stderr.is_some()
            || self.keys.exit_code.or(top.keys.exit_code).is_some_and(|code| code != 0)
    }
}

struct Resolver<'a> {
    loader: &'a Loader<'a>,
    path: &'a Path,
    /// The folder of the file itself, and not of a link to it. It is found when first needed.
    folder: Option<PathBuf>,
    text: &'a Arc<String>,
    reader: Reader<'a>,
    with_targets: bool,
    side_files: Vec<SideFileUse>,
}

/// With `with_targets`, each entry also tells where its expectations are written.
pub(super) fn resolve(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
    with_targets: bool,
) -> Loaded {
    let (mut reader, fields) = Reader::parse(text);
    let keys = Keys::read(&mut reader, fields);
    let mut resolver =
        Resolver { loader, path, folder: None, text, reader, with_targets, side_files: Vec::new() };
    let mut entries = resolver.entries(keys);
    let Resolver { mut reader, side_files, .. } = resolver;
    if !reader.errors.is_empty() {
        // A key that is reported missing is usually just the one that is misspelt.
        let of_cases = entries
            .into_iter()
            .filter(|entry| entry.skip.is_none())
            .filter_map(|entry| entry.case.err());
        reader.errors.extend(
            of_cases.flatten().filter(|error| !error.message.contains(" is missing")).take(20),
        );
        entries = vec![Entry::invalid_file(reader.take_errors())];
    }
    Loaded { entries, warnings: reader.warnings, side_files }
}

impl<'a> Resolver<'a> {
    fn entries(&mut self, mut keys: Keys<'a>) -> Vec<Entry> {
        let cases = keys.cases.take();
        let mut labels = HashSet::new();
        let top_label =
            keys.name.take().and_then(|(name, span)| self.label(&name, &span, &mut labels));
        let top = self.table(keys, None);
        let Some((cases, span)) = cases else {
            if top.keys.problem.is_none()
                && top.has() == [false; 4]
                && self.reader.errors.is_empty()
            {
                let message = "the file has no case; it needs `problem`, `input` and `expected`";
                self.reader.errors.push(Diagnostic::new(message));
            }
            return vec![self.entry(top_label, &top, &top)];
        };
        if cases.is_empty() {
            self.reader.fail::<()>(&span, "the file has no case");
        }
        self.reader.errors.extend(top.conflicts.iter().cloned());

        let (mut entries, mut heirs) = (Vec::with_capacity(cases.len()), [0; 4]);
        for (number, case) in (1_usize..).zip(cases) {
            let Some((label, own)) = self.case_table(number, case, &mut labels) else { continue };
            heirs.iter_mut().zip(own.has()).for_each(|(heirs, has)| *heirs += usize::from(!has));
            entries.push(self.entry(label, &own, &top));
        }
        let unused = (0..4).find(|&part| top.has()[part] && heirs[part] == 0);
        let [has_input, has_args, has_expectation, _] = top.has();
        let top_is_case =
            (has_input || has_args) && (has_expectation || top.implies_no_output(&top));
        match unused {
            Some(_) if top_is_case => {
                entries.insert(0, self.entry(top_label, &top, &top));
                heirs = heirs.map(|count| count + 1);
            }
            Some(part) => self.warn_of_unused(&top, part),
            None => {}
        }
        for targets in entries.iter_mut().filter_map(|entry| entry.targets.as_mut()) {
            targets.mark_shared([heirs[2] > 1, heirs[3] > 1]);
        }
        entries
    }

    fn warn_of_unused(&mut self, top: &Table, part: usize) {
        let spans = [
            span_of(&top.input),
            span_of(&top.keys.args),
            span_of(&top.expectation),
            span_of(&top.stderr),
        ];
        let (what, lacking) =
            if part < 2 { ("input", "an expectation") } else { ("expectation", "an input") };
        let message = format!(
            "this {what} is never used, as every case has its own; give it {lacking} to make it a case"
        );
        self.reader
            .warnings
            .push(self.reader.lines.error(spans[part].clone().unwrap_or_default(), message));
    }

    fn case_table(
        &mut self,
        number: usize,
        case: Item<'a>,
        labels: &mut HashSet<String>,
    ) -> Option<(Option<String>, Table<'a>)> {
        let span = case.span.clone();
        let fields = self.reader.table(case, "a table of keys, under `[[case]]`")?;
        let mut keys = Keys::read(&mut self.reader, fields);
        let (name, name_span) =
            keys.name.take().unwrap_or_else(|| (number.to_string().into(), span.clone()));
        Some((self.label(&name, &name_span, labels), self.table(keys, Some(span))))
    }

    fn label(
        &mut self,
        name: &str,
        span: &Range<usize>,
        taken: &mut HashSet<String>,
    ) -> Option<String> {
        match name.trim() {
            "" => self.reader.fail(span, "a case's name cannot be empty"),
            label if taken.insert(label.to_owned()) => Some(label.to_owned()),
            label => self.reader.fail(span, format_args!("two cases are named {}", quoted(label))),
        }
    }

    fn table(&mut self, mut keys: Keys<'a>, span: Option<Range<usize>>) -> Table<'a> {
        let conflicts = self.conflicts(&keys);
        // Even a file that conflicts with another key counts as being in use.
        let input_file =
            keys.input_file.take().map(|(name, span)| (self.side_file(&name, &span, true), span));
        let expected_file = keys
            .expected_file
            .take()
            .map(|(name, span)| (self.side_file(&name, &span, false), span));

        let present = |file: Arc<SideFile>| file.missing().map_or(Ok(Text::File(file)), Err);
        let input = match self.inline(keys.input.take()) {
            Some((text, span)) => Some((Ok(text), span)),
            None => input_file.map(|(file, span)| (file.and_then(present), span)),
        };
        let expectation = match (self.inline(keys.expected.take()), keys.expected_error.take()) {
            (Some((text, span)), _) => Some((Ok(Expectation::Output(text)), span)),
            (_, Some((text, span))) => {
                Some((Ok(Expectation::Rejection(text.replace("\r\n", "\n").into())), span))
            }
            _ => expected_file.clone().map(|(file, span)| {
                let expectation = |file| {
                    present(file)
                        .map_or_else(|why| Expectation::Missing(why.into()), Expectation::Output)
                };
                (file.map(expectation), span)
            }),
        };
        let (stderr, expected_file) = (
            self.inline(keys.expected_stderr.take()),
            expected_file.and_then(|(file, _)| file.ok()),
        );
        Table { keys, span, input, expectation, expected_file, stderr, conflicts }
    }

    fn conflicts(&self, keys: &Keys) -> Vec<Diagnostic> {
        let inputs = [("input", &keys.input), ("input_file", &keys.input_file)];
        let expectations = [
            ("expected", &keys.expected),
            ("expected_file", &keys.expected_file),
            ("expected_error", &keys.expected_error),
        ];
        let rivals = |rivals: &[(&str, &Placed<Cow<str>>)]| {
            let mut given = rivals.iter().filter_map(|(key, value)| Some((key, span_of(value)?)));
            let ((first, _), (second, span)) = (given.next()?, given.next()?);
            Some((span, format!("`{second}` conflicts with `{first}`; keep one")))
        };
        let nested = span_of(&keys.cases).map(|span| (span, "a case cannot hold cases".to_owned()));
        let settings =
            keys.settings.conflict().map(|conflict| (keys.compare_span.clone(), conflict));
        let conflicts =
            [rivals(&inputs), rivals(&expectations), nested, settings].into_iter().flatten();
        conflicts.map(|(span, message)| self.reader.lines.error(span, message)).collect()
    }

    fn inline(&self, value: Placed<Cow<str>>) -> Placed<Text> {
        let (text, span) = value?;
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
        Some((Text::Inline(text, quoting), span))
    }

    fn side_file(
        &mut self,
        name: &str,
        span: &Range<usize>,
        is_input: bool,
    ) -> Result<Arc<SideFile>, Diagnostic> {
        let place = self.reader.lines.error(span.clone(), format!("cannot read {}", quoted(name)));
        let folder = match &mut self.folder {
            Some(folder) => folder,
            unknown => {
                let scenario = sys::resolve(self.path).map_err(|error| place.because(error))?;
                unknown.insert(folder_of(&scenario).to_owned())
            }
        };
        let file = locate(folder, self.loader.shared_folders, name, place)?;
        self.side_files.push(SideFileUse { path: file.path.clone(), is_input });
        Ok(Arc::new(file))
    }

    fn entry(&self, label: Option<String>, own: &Table, top: &Table) -> Entry {
        let (own_keys, top_keys) = (&own.keys, &top.keys);
        let skip = own_keys.skip.as_ref().or(top_keys.skip.as_ref()).cloned().flatten();
        Entry {
            label,
            problem: own_keys
                .problem
                .as_ref()
                .or(top_keys.problem.as_ref())
                .map(|(name, _)| Arc::clone(name)),
            tags: own_keys.tags.as_ref().or(top_keys.tags.as_ref()).cloned(),
            skip: skip.filter(|_| own.conflicts.is_empty()),
            case: self.case(own, top).map(Arc::new),
            targets: self.with_targets.then(|| Box::new(self.targets(own, top))),
        }
    }

    fn case(&self, own: &Table, top: &Table) -> Result<Case, Vec<Diagnostic>> {
        let lines = &self.reader.lines;
        let missing = |message: &str| match &own.span {
            Some(span) => lines.error(span.clone(), message),
            None => Diagnostic::new(message),
        };
        let problem = match own.keys.problem.as_ref().or(top.keys.problem.as_ref()) {
            Some((name, span)) => {
                (self.loader.check_problem)(name).map_err(|why| lines.error(span.clone(), why))
            }
            None => Err(missing("the key `problem` is missing")),
        };
        let args =
            own.keys.args.as_ref().or(top.keys.args.as_ref()).map(|(args, _)| Arc::clone(args));
        let input = match own.input.as_ref().or(top.input.as_ref()) {
            Some((input, _)) => input.clone(),
            None if args.is_some() => Ok(Text::of("")),
            None => Err(missing("the input is missing; add `input` or `input_file`")),
        };
        let expectation = match own.expectation.as_ref().or(top.expectation.as_ref()) {
            Some((expectation, _)) => expectation.clone(),
            None if own.implies_no_output(top) => Ok(Expectation::Output(Text::of(""))),
            None => Ok(Expectation::Missing(Box::new(missing(
                "the expectation is missing; add `expected`, or fill it in with `--bless` or `CASEBOOK_BLESS=missing`",
            )))),
        };
        let (input, expectation) = match (problem, input, expectation) {
            (Ok(()), Ok(input), Ok(expectation)) if own.conflicts.is_empty() => {
                (input, expectation)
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
            description: own.keys.description.as_ref().or(top.keys.description.as_ref()).cloned(),
            args,
            expected_stderr: own
                .stderr
                .as_ref()
                .or(top.stderr.as_ref())
                .map(|(text, _)| text.clone()),
            exit_code: own.keys.exit_code.or(top.keys.exit_code).unwrap_or(0),
            settings: own.keys.settings.or(top.keys.settings),
            xfail: own.keys.xfail.as_ref().or(top.keys.xfail.as_ref()).cloned().flatten(),
            scenario: Some(Arc::clone(self.text)),
            ..Case::new(input, expectation)
        })
    }

    fn targets(&self, own: &Table, top: &Table) -> Targets {
        let holder = if own.expectation.is_some() { own } else { top };
        let expectation = match (&holder.expected_file, span_of(&holder.expectation)) {
            (Some(file), _) => Target::SideFile(Arc::clone(file)),
            (None, Some(span)) => Target::Inline(Place::Value(span)),
            (None, None) => {
                let after = span_of(&own.input).or(span_of(&own.keys.args));
                Target::Inline(Place::for_new_key(self.text, own.span.clone(), after))
            }
        };
        let stderr = span_of(&own.stderr)
            .or(span_of(&top.stderr))
            .map(|span| Target::Inline(Place::Value(span)));
        let is_from_top =
            |own_has: bool, top_has: bool| top_has && (own.span.is_none() || !own_has);
        Targets {
            targets: [Some(expectation), stderr],
            is_default: [2, 3].map(|part| is_from_top(own.has()[part], top.has()[part])),
        }
    }
}

fn span_of<T>(value: &Placed<T>) -> Option<Range<usize>> {
    value.as_ref().map(|(_, span)| span.clone())
}
