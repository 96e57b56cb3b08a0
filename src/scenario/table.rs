//! One table of a scenario, checked once however many cases inherit its keys.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::case_keys::{ALTERNATIVES, CaseKeys};
use super::command_values::{FileSource, WrittenFiles};
use super::reasons::Marks;
use super::side_file::{FileRole, Named, PathKind, SideFiles};
use super::{Keys, Placed, Reader};
use crate::files::Glob;
use crate::model::{Markers, Quoting, Rejection, Text};
use crate::text::{Diagnostic, SharedBytes, count_newlines, folded};

/// A text as a table gives it. Which side file is meant may depend on a match or a row.
pub(super) enum Given<'a> {
    Inline(Text),
    File(Named<'a>),
}

pub(super) enum GivenExpectation<'a> {
    Output(Given<'a>),
    Rejection(Rejection),
}

pub(super) struct GivenFile<'a> {
    /// Its path in the case's folder.
    pub name: Placed<Cow<'a, str>>,
    pub value_span: Range<usize>,
    /// `None` for a folder that is listed with no content.
    pub text: Option<Given<'a>>,
}

pub(super) enum GivenFiles<'a> {
    Folder(Named<'a>),
    Table(Vec<GivenFile<'a>>),
}

impl<'a> Given<'a> {
    pub fn named(&self) -> Option<&Named<'a>> {
        if let Self::File(named) = self { Some(named) } else { None }
    }
}

impl<'a> GivenFiles<'a> {
    pub fn named(&self) -> Vec<&Named<'a>> {
        match self {
            Self::Folder(named) => vec![named],
            Self::Table(files) => {
                files.iter().filter_map(|file| file.text.as_ref()?.named()).collect()
            }
        }
    }
}

/// What makes many cases of one table.
pub(super) enum Repetition<'a> {
    Matches(Glob),
    /// The data file.
    Rows(Named<'a>),
}

pub(super) struct Table<'a> {
    /// Those that are not taken out into the fields below.
    pub keys: CaseKeys<'a>,
    /// A case's header, or its braces if it is written inline. `None` at the top level.
    pub span: Option<Range<usize>>,
    pub repetition: Option<Placed<Repetition<'a>>>,
    pub input: Option<Placed<Given<'a>>>,
    pub expectation: Option<Placed<GivenExpectation<'a>>>,
    pub stderr: Option<Placed<Given<'a>>>,
    pub outcome: Option<Placed<Named<'a>>>,
    pub files: Option<Placed<GivenFiles<'a>>>,
    pub expected_files: Option<Placed<GivenFiles<'a>>>,
    /// Keys that cannot stand together.
    pub conflicts: Vec<Diagnostic>,
}

impl Table<'_> {
    pub fn has_rows(&self) -> bool {
        matches!(self.repetition, Some(Placed { value: Repetition::Rows(_), .. }))
    }
}

/// A scenario file that is being read.
pub(super) struct ScenarioSource<'a> {
    pub text: &'a Arc<String>,
    pub reader: Reader<'a>,
    pub side_files: SideFiles<'a>,
}

impl<'a> ScenarioSource<'a> {
    pub fn table(&self, mut keys: CaseKeys<'a>, span: Option<Range<usize>>) -> Table<'a> {
        let conflicts = self.conflicts(&mut keys);
        let rows = keys.for_each_row.take().map(|name| Placed {
            span: name.span.clone(),
            value: Repetition::Rows(self.named(name, FileRole::Input, PathKind::File)),
        });
        let repetition = keys.for_each.take().map(|it| it.map(Repetition::Matches)).or(rows);
        let input = self.given(keys.input.take(), keys.input_file.take(), FileRole::Input);
        let output = self.given(keys.expected.take(), keys.expected_file.take(), FileRole::Answer);
        let has_comparison = keys.settings.compare.is_some();
        let as_rejection = |text: Cow<str>| {
            let text = text.replace("\r\n", "\n").into();
            GivenExpectation::Rejection(if has_comparison {
                Rejection::Whole(text)
            } else {
                Rejection::Containing(text)
            })
        };
        let rejection = keys.expected_error.take().map(|it| it.map(as_rejection));
        let expectation = output.map(|it| it.map(GivenExpectation::Output)).or(rejection);
        let (stderr, stderr_file) = (keys.expected_stderr.take(), keys.expected_stderr_file.take());
        let stderr = self.given(stderr, stderr_file, FileRole::Answer);
        let outcome = keys.outcome_file.take().map(|name| Placed {
            span: name.span.clone(),
            value: self.named(name, FileRole::Answer, PathKind::File),
        });
        let files = keys.files.take().map(|it| self.files(it, FileRole::Input));
        let expected_files = keys.expected_files.take().map(|it| self.files(it, FileRole::Answer));
        if let Some(tags) = &mut keys.tags {
            tags.value = tags.value.iter().map(|tag| folded(tag)).collect();
        }
        Table {
            keys,
            span,
            repetition,
            input,
            expectation,
            stderr,
            outcome,
            files,
            expected_files,
            conflicts,
        }
    }

    fn given(
        &self,
        text: Option<Placed<Cow<'a, str>>>,
        file: Option<Placed<Cow<'a, str>>>,
        role: FileRole,
    ) -> Option<Placed<Given<'a>>> {
        // Even a file that conflicts with another key counts as being in use.
        let file = file.map(|name| Placed {
            span: name.span.clone(),
            value: Given::File(self.named(name, role, PathKind::File)),
        });
        text.map(|text| self.inline(text).map(Given::Inline)).or(file)
    }

    fn named(&self, name: Placed<Cow<'a, str>>, role: FileRole, kind: PathKind) -> Named<'a> {
        let named = Named { name, role, kind };
        self.side_files.note(&named, &self.reader.lines);
        named
    }

    fn files(&self, written: Placed<WrittenFiles<'a>>, role: FileRole) -> Placed<GivenFiles<'a>> {
        let span = written.span.clone();
        written.map(|written| match written {
            WrittenFiles::Folder(value) => {
                GivenFiles::Folder(self.named(Placed { value, span }, role, PathKind::Folder))
            }
            WrittenFiles::Table(files) => {
                GivenFiles::Table(Vec::from_iter(files.into_iter().map(|file| {
                    let text = match file.source {
                        FileSource::Folder => None,
                        FileSource::From(name) => {
                            Some(Given::File(self.named(name, role, PathKind::Either)))
                        }
                        FileSource::Text(value) => Some(Given::Inline(
                            self.inline(Placed { value, span: file.value_span.clone() }).value,
                        )),
                    };
                    GivenFile { name: file.name, value_span: file.value_span, text }
                })))
            }
        })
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
        let quoting = quoting_of(&self.reader, &span, &text);
        let text = match text {
            Cow::Borrowed(part) => SharedBytes::within(self.text, part),
            Cow::Owned(decoded) => decoded.into(),
        };
        Placed { value: Text::Inline(text, Some(quoting)), span }
    }
}

/// How a text is written, given the place of its value.
pub(super) fn quoting_of(reader: &Reader, span: &Range<usize>, text: &str) -> Quoting {
    let written = &reader.text[span.clone()];
    let after_quotes = written.strip_prefix("'''").or(written.strip_prefix("\"\"\""));
    let starts_below = after_quotes.is_some_and(|rest| rest.starts_with(['\n', '\r']));
    let line_ends = || count_newlines(written.as_bytes()) - usize::from(starts_below);
    let is_as_written = written.as_bytes().as_ptr_range().contains(&text.as_ptr());
    Quoting {
        line: reader.lines.line_of(span.start) + usize::from(starts_below),
        keeps_lines: is_as_written || line_ends() == count_newlines(text.as_bytes()),
        is_literal: written.starts_with('\''),
    }
}

/// Two tables that agree in this hold their solutions to the same files.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct OwnFiles {
    repetition: String,
    answers: Vec<String>,
    markers: Option<Arc<Markers>>,
}

/// A case's own table, and the top of its file. They are the same in a file of one case.
#[derive(Clone, Copy)]
pub(super) struct CaseTables<'t, 'a> {
    pub own: &'t Table<'a>,
    pub top: &'t Table<'a>,
}

impl<'t, 'a> CaseTables<'t, 'a> {
    /// A case's own key, or else the default from the top of its file.
    pub fn placed<T>(
        self,
        key: impl Fn(&'t Table<'a>) -> &'t Option<Placed<T>>,
    ) -> Option<&'t Placed<T>> {
        key(self.own).as_ref().or(key(self.top).as_ref())
    }

    pub fn value<T: 't>(
        self,
        key: impl Fn(&'t Table<'a>) -> &'t Option<Placed<T>>,
    ) -> Option<&'t T> {
        self.placed(key).map(|placed| &placed.value)
    }

    /// Whether the match, the row or the case of this name is skipped or is known to fail.
    pub fn marks_for(self, name: &str) -> Marks {
        Marks {
            skip: self.value(|it| &it.keys.skip).and_then(|reasons| reasons.for_name(name)),
            xfail: self.value(|it| &it.keys.xfail).and_then(|reasons| reasons.for_name(name)),
        }
    }

    /// The side files that hold what is expected.
    pub fn answers(self) -> Vec<&'t Named<'a>> {
        let output = match self.value(|it| &it.expectation) {
            Some(GivenExpectation::Output(given)) => Some(given),
            _ => None,
        };
        let texts = output.into_iter().chain(self.value(|it| &it.stderr)).filter_map(Given::named);
        texts
            .chain(self.value(|it| &it.outcome))
            .chain(self.value(|it| &it.expected_files).into_iter().flat_map(GivenFiles::named))
            .collect()
    }

    /// What decides which files hold the expectations, if each match or row has its own.
    pub fn own_files(self, scenario: &str) -> Option<OwnFiles> {
        let repetition = &scenario[self.placed(|it| &it.repetition)?.span.clone()];
        let answers =
            Vec::from_iter(self.answers().iter().map(|it| it.name.value.trim().to_owned()));
        let markers = self.value(|it| &it.keys.inline).filter(|it| it.have_expectation()).cloned();
        let has_own = answers.iter().all(|name| name.contains('{'))
            && (markers.is_some() || !answers.is_empty());
        has_own.then(|| OwnFiles {
            repetition: repetition.trim_matches(['"', '\'']).to_owned(),
            answers,
            markers,
        })
    }

    /// A case about a command needs no input.
    pub fn implies_no_input(self) -> bool {
        let has_keys = |it: &Table| {
            let CaseKeys { args, env, .. } = &it.keys;
            args.is_some() || env.is_some() || it.files.is_some() || it.expected_files.is_some()
        };
        has_keys(self.own) || has_keys(self.top)
    }

    /// A case about how a command ends, or about its files, need not say that its output is empty. Nor
    /// need one whose expectations are kept elsewhere.
    pub fn implies_no_output(self) -> bool {
        let has_keys = |it: &Table| {
            let CaseKeys { exit_code, expected_removed, .. } = &it.keys;
            exit_code.is_some()
                || expected_removed.is_some()
                || it.stderr.is_some()
                || it.outcome.is_some()
                || it.keys.inline.as_ref().is_some_and(|key| key.value.have_expectation())
                || it.expected_files.is_some()
        };
        has_keys(self.own) || has_keys(self.top)
    }
}

pub(super) fn span_of<T>(value: &Option<Placed<T>>) -> Option<Range<usize>> {
    value.as_ref().map(|placed| placed.span.clone())
}
