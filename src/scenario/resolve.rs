//! Makes cases of a file's tables: it checks their keys and fills in their defaults.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;

use super::bless::Place;
use super::keys::Keys;
use super::values::{Verbatim, Words};
use super::{Case, Entry, Expectation, Loaded, Loader, Settings, SideFile, Slot, Text};
use crate::diagnostic::{Diagnostic, Source};
use crate::text::{SharedText, quoted};

/// The input or the expectation of one table, and the span of its value.
type Given<T> = Option<(Result<T, Diagnostic>, Range<usize>)>;

/// One table's keys, checked once however many cases inherit them.
struct Table<'k> {
    keys: &'k Keys<'k>,
    /// A case's header, or its braces if it is written inline. `None` at the top level.
    span: Option<Range<usize>>,
    input: Given<Text>,
    expectation: Given<Expectation>,
    expected_file: Option<Arc<SideFile>>,
    settings: Settings,
}

struct File<'a> {
    loader: &'a Loader<'a>,
    path: &'a Path,
    source: Source<'a>,
    original: &'a Arc<String>,
    side_files: Vec<PathBuf>,
}

pub(super) fn resolve(loader: &Loader, path: &Path, text: String) -> Result<Loaded, Diagnostic> {
    let original = &Arc::new(text);
    let mut file =
        File { loader, path, source: Source::new(original), original, side_files: Vec::new() };
    Ok(Loaded { entries: file.entries()?, side_files: file.side_files })
}

impl File<'_> {
    fn entries(&mut self) -> Result<Vec<Entry>, Diagnostic> {
        let keys: Keys = self.source.parse()?;
        if let Some(name) = &keys.name {
            let message = "`name` belongs to a `[[case]]`; a file of one case is named by its path";
            return Err(self.source.error(name.span(), message));
        }
        let top = self.table(&keys, None)?;
        let Some(cases) = &keys.case else {
            if keys.problem.is_none() && top.input.is_none() && top.expectation.is_none() {
                let message = "the file has no case; it needs `problem`, `input` and `expected`";
                return Err(Diagnostic::new(message));
            }
            return Ok(vec![self.entry(None, &top, &top, 1)]);
        };
        if cases.get_ref().is_empty() {
            return Err(self.source.error(cases.span(), "the file has no case"));
        }

        let mut labels = HashSet::new();
        let mut tables = Vec::new();
        for (number, case) in (1..).zip(cases.get_ref()) {
            let label = self.label(number, case, &mut labels)?;
            tables.push((label, self.table(case.get_ref(), Some(case.span()))));
        }
        let inherits =
            |table: &Result<Table, _>| table.as_ref().is_ok_and(|own| own.expectation.is_none());
        let heirs = tables.iter().filter(|(_, table)| inherits(table)).count();
        let entry =
            |((label, table), case): ((String, Result<Table, _>), &Spanned<Keys>)| match table {
                Ok(table) => self.entry(Some(label), &table, &top, heirs),
                Err(conflict) => identify(Some(label), case.get_ref(), &keys, Err(conflict)),
            };
        Ok(tables.into_iter().zip(cases.get_ref()).map(entry).collect())
    }

    fn label(
        &self,
        number: usize,
        case: &Spanned<Keys>,
        taken: &mut HashSet<String>,
    ) -> Result<String, Diagnostic> {
        let (label, span) = match &case.get_ref().name {
            Some(name) => (name.get_ref().trim().to_owned(), name.span()),
            None => (number.to_string(), case.span()),
        };
        if label.is_empty() {
            Err(self.source.error(span, "a case's name cannot be empty"))
        } else if !taken.insert(label.clone()) {
            Err(self.source.error(span, format!("two cases are named {}", quoted(&label))))
        } else {
            Ok(label)
        }
    }

    fn table<'k>(
        &mut self,
        keys: &'k Keys<'k>,
        span: Option<Range<usize>>,
    ) -> Result<Table<'k>, Diagnostic> {
        // These come first, so that even an invalid case's files count as being in use.
        let input_file = keys.input_file.as_ref().map(|name| (self.side_file(name), name.span()));
        let expected_file =
            keys.expected_file.as_ref().map(|name| (self.side_file(name), name.span()));

        self.at_most_one(&[
            ("input", span_of(&keys.input)),
            ("input_file", span_of(&keys.input_file)),
        ])?;
        self.at_most_one(&[
            ("expected", span_of(&keys.expected)),
            ("expected_file", span_of(&keys.expected_file)),
            ("expected_error", span_of(&keys.expected_error)),
        ])?;
        if let (Some(_), Some(nested)) = (&span, &keys.case) {
            return Err(self.source.error(nested.span(), "a case cannot hold cases"));
        }
        let settings = Settings {
            compare: keys.compare.as_ref().map(|compare| *compare.get_ref()),
            tolerance: keys.tolerance.map(|key| key.0),
            ignore_case: keys.ignore_case,
            time_limit: keys.time_limit.map(|key| key.0),
            memory_limit: keys.memory_limit.map(|key| key.0),
        };
        if let (Some(conflict), Some(span)) = (settings.conflict(), span_of(&keys.compare)) {
            return Err(self.source.error(span, conflict));
        }

        let inline = |text: &Spanned<Verbatim>| match text.get_ref() {
            Verbatim::InFile(part) => SharedText::within(self.original, part),
            Verbatim::Decoded(text) => Arc::clone(text).into(),
        };
        let input = match (&keys.input, input_file) {
            (Some(text), _) => Some((Ok(Text::Inline(inline(text))), text.span())),
            (_, Some((file, span))) => {
                Some((file.and_then(|file| file.missing().map_or(Ok(Text::File(file)), Err)), span))
            }
            _ => None,
        };
        let expectation = match (&keys.expected, &keys.expected_error, &expected_file) {
            (Some(text), ..) => {
                Some((Ok(Expectation::Output(Text::Inline(inline(text)))), text.span()))
            }
            (_, Some(text), _) => Some((
                Ok(Expectation::Rejection(Arc::new(text.get_ref().0.to_string()).into())),
                text.span(),
            )),
            (.., Some((file, span))) => {
                let present = |file: Arc<SideFile>| match file.missing() {
                    Some(diagnostic) => Expectation::Missing(diagnostic),
                    None => Expectation::Output(Text::File(file)),
                };
                Some((file.clone().map(present), span.clone()))
            }
            _ => None,
        };
        let expected_file = expected_file.and_then(|(file, _)| file.ok());
        Ok(Table { keys, span, input, expectation, expected_file, settings })
    }

    fn side_file(&mut self, name: &Spanned<String>) -> Result<Arc<SideFile>, Diagnostic> {
        let file = SideFile::locate(self.path, name.get_ref(), self.source.error(name.span(), ""))?;
        self.side_files.push(file.path.clone());
        Ok(Arc::new(file))
    }

    fn at_most_one(&self, rivals: &[(&str, Option<Range<usize>>)]) -> Result<(), Diagnostic> {
        let mut given = rivals.iter().filter_map(|(key, span)| Some((key, span.clone()?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, span))) => Err(self
                .source
                .error(span, format!("`{second}` conflicts with `{first}`; keep one"))),
            _ => Ok(()),
        }
    }

    /// `heirs` is the number of cases that have no expectation of their own.
    fn entry(&self, label: Option<String>, own: &Table, top: &Table, heirs: usize) -> Entry {
        identify(label, own.keys, top.keys, self.case(own, top, heirs))
    }

    fn case(&self, own: &Table, top: &Table, heirs: usize) -> Result<Case, Diagnostic> {
        let missing = |message: &str| match &own.span {
            Some(span) => self.source.error(span.clone(), message),
            None => Diagnostic::new(message),
        };
        let problem = own.keys.problem.as_ref().or(top.keys.problem.as_ref());
        let problem = problem.ok_or_else(|| missing("the key `problem` is missing"))?;
        (self.loader.check_problem)(&problem.get_ref().0)
            .map_err(|why| self.source.error(problem.span(), why))?;
        let input = own.input.as_ref().or(top.input.as_ref());
        let (input, input_span) =
            input.ok_or_else(|| missing("the input is missing; add `input` or `input_file`"))?;
        let input = input.clone()?;

        let holder = if own.expectation.is_some() { own } else { top };
        let expectation = match &holder.expectation {
            Some((expectation, _)) => expectation.clone()?,
            None => Expectation::Missing(missing(
                "the expectation is missing; add `expected`, or fill it in with `--bless`",
            )),
        };
        let start = own.span.as_ref().map_or(0, |span| span.start);
        let line = |given: Option<&Range<usize>>| {
            self.source.line_of(given.map_or(start, |span| span.start))
        };
        let words = |key: for<'k> fn(&'k Keys) -> &'k Option<Words>| {
            key(own.keys).as_ref().or(key(top.keys).as_ref()).map(|words| Arc::clone(&words.0))
        };
        Ok(Case {
            line: line(own.expectation.as_ref().map(|(_, span)| span)),
            description: words(|keys| &keys.description),
            input,
            input_line: line(Some(input_span)),
            expectation,
            settings: own.settings.or(top.settings),
            skip: words(|keys| &keys.skip),
            xfail: words(|keys| &keys.xfail),
            slot: self.loader.for_blessing.then(|| Box::new(self.slot(own, holder, heirs))),
        })
    }

    /// `holder` is the table that the case's expectation comes from, if it has one.
    fn slot(&self, own: &Table, holder: &Table, heirs: usize) -> Slot {
        let original = Arc::clone(self.original);
        match (&holder.expectation, &holder.expected_file) {
            (Some(_), _) if own.expectation.is_none() && heirs > 1 => Slot::Shared,
            (_, Some(file)) => Slot::SideFile(original, Arc::clone(file)),
            (Some((_, span)), None) => Slot::Inline(original, Place::Value(span.clone())),
            (None, None) => {
                let input = own.input.as_ref().map(|(_, span)| span.clone());
                let place = Place::for_new_key(&original, own.span.clone(), input);
                Slot::Inline(original, place)
            }
        }
    }
}

fn identify(
    label: Option<String>,
    own: &Keys,
    top: &Keys,
    case: Result<Case, Diagnostic>,
) -> Entry {
    let problem = own.problem.as_ref().or(top.problem.as_ref());
    Entry {
        label,
        problem: problem.map(|name| Arc::clone(&name.get_ref().0)),
        tags: own.tags.as_ref().or(top.tags.as_ref()).cloned(),
        case,
    }
}

fn span_of<T>(key: &Option<Spanned<T>>) -> Option<Range<usize>> {
    key.as_ref().map(Spanned::span)
}
