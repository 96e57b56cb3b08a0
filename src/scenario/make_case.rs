//! Makes one case of its own table, its file's defaults and any match or row.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::command_values::WrittenExit;
use super::filling::{Filling, Match};
use super::side_file::{FileRole, Named, PathKind};
use super::table::{CaseTables, Given, GivenExpectation, GivenFiles, ScenarioSource, span_of};
use super::{Loader, Placed};
use crate::files::inner_path;
use crate::model::{
    Case, CaseKind, CommandDetails, Expectation, FileSet, Origin, Quoting, Rejection, Removals,
    Text, Variable, WantedExit,
};
use crate::text::{Diagnostic, Place, quoted};

pub(super) struct CaseMaker<'t, 'a> {
    pub source: &'t ScenarioSource<'a>,
    pub tables: CaseTables<'t, 'a>,
    pub filling: Filling<'t>,
}

impl CaseMaker<'_, '_> {
    pub fn case(&self, loader: &Loader) -> Result<Case, Vec<Diagnostic>> {
        let tables @ CaseTables { own, top } = self.tables;
        let problem = match tables.placed(|it| &it.keys.problem) {
            Some(name) => {
                (loader.check_problem)(&name.value).map_err(|why| self.error(&name.span, why))
            }
            None => Err(self.missing("the key `problem` is missing")),
        };
        let input = match tables.value(|it| &it.input) {
            Some(given) => self.text(given).and_then(present),
            None if tables.implies_no_input() => Ok(Text::of("")),
            None => self.match_as_input(),
        };
        let stderr = tables.value(|it| &it.stderr).map(|given| self.text(given)).transpose();
        let case = match (problem, input, self.expectation(), stderr, self.command(loader)) {
            (Ok(()), Ok(input), Ok(expectation), Ok(expected_stderr), Ok(command))
                if own.conflicts.is_empty() =>
            {
                let kind =
                    CaseKind::Scenario { origin: self.origin(), command: command.map(Arc::new) };
                Case { expected_stderr, ..Case::new(kind, input, expectation) }
            }
            (problem, input, expectation, stderr, command) => {
                let expectation = match expectation {
                    Ok(Expectation::Missing(why)) => Some(*why),
                    other => other.err(),
                };
                let errors = [problem.err(), input.err(), expectation, stderr.err(), command.err()];
                let mut errors =
                    [own.conflicts.clone(), errors.into_iter().flatten().collect()].concat();
                // A row that is no object fails each of its templates in the same way.
                errors.dedup_by(|a, b| a.place.line == b.place.line && a.message == b.message);
                return Err(errors);
            }
        };
        let description = tables.value(|it| &it.keys.description).map(|it| self.with_fields(it));
        let args = tables.value(|it| &it.keys.args).map(|args| self.args(args));
        self.with_statements(Case {
            description: description.transpose().map_err(|error| vec![error])?,
            args: args.transpose().map_err(|error| vec![error])?,
            exit_code: self.exit_code().map_err(|error| vec![error])?,
            settings: own.keys.settings.settings().or(top.keys.settings.settings()),
            redactions: tables.value(|it| &it.keys.redact).cloned(),
            ..case
        })
    }

    /// A case that names no input and no arguments has its `for_each` match as its input.
    fn match_as_input(&self) -> Result<Text, Diagnostic> {
        let (Filling::Match(_), Some(key)) =
            (self.filling, self.tables.placed(|it| &it.repetition))
        else {
            return Err(self.missing("the input is missing; add `input` or `input_file`"));
        };
        let name = Placed { value: "{path}".into(), span: key.span.clone() };
        self.side_file(&Named { name, role: FileRole::Input, kind: PathKind::Either })
            .and_then(present)
    }

    fn origin(&self) -> Origin {
        let own = self.tables.own;
        let span = span_of(&own.expectation)
            .or_else(|| span_of(&own.stderr))
            .or_else(|| span_of(&own.expected_files))
            .or_else(|| own.span.clone());
        let line = self.source.reader.lines.line_of(span.map_or(0, |span| span.start));
        let place = match self.filling {
            Filling::Row(row) => row.place.clone(),
            _ => Place::in_own_file(line),
        };
        Origin { place, file_text: Arc::clone(self.source.text) }
    }

    /// Whether something that the case is to be given is not there at all.
    pub fn lacks_input(&self) -> bool {
        let inputs = self.tables.value(|it| &it.input).and_then(Given::named).into_iter();
        let mut all =
            inputs.chain(self.tables.value(|it| &it.files).into_iter().flat_map(GivenFiles::named));
        let is_absent = |name: Cow<str>| self.source.side_files.is_absent(&name);
        all.any(|named| self.filling.fill(&named.name.value).is_ok_and(is_absent))
    }

    pub fn error(&self, span: &Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.source.reader.lines.error(span.clone(), message)
    }

    fn missing(&self, message: &str) -> Diagnostic {
        let error = match &self.tables.own.span {
            Some(span) => self.error(span, message),
            None => Diagnostic::new(message),
        };
        Diagnostic { is_about_missing_key: true, ..error }
    }

    fn side_file(&self, named: &Named) -> Result<Text, Diagnostic> {
        self.source.side_files.take(named, self.filling, &self.source.reader.lines).map(Text::File)
    }

    fn text(&self, given: &Given) -> Result<Text, Diagnostic> {
        match (given, self.filling) {
            (Given::Inline(Text::Inline(template, _)), Filling::Row(row)) => {
                let text = self.filling.fill(&String::from_utf8_lossy(template))?.into_owned();
                Ok(Text::Inline(text.into(), Some(Quoting::of_unquoted(row.place.line))))
            }
            (Given::Inline(text), _) => Ok(text.clone()),
            (Given::File(named), _) => self.side_file(named),
        }
    }

    /// A row's fields go into every text, where a match goes only into paths, arguments and `files`.
    fn with_fields(&self, text: &Arc<str>) -> Result<Arc<str>, Diagnostic> {
        let is_row = matches!(self.filling, Filling::Row(_));
        Ok(if is_row { self.filling.fill(text)?.into() } else { Arc::clone(text) })
    }

    fn expectation(&self) -> Result<Expectation, Diagnostic> {
        Ok(match self.tables.value(|it| &it.expectation) {
            Some(GivenExpectation::Rejection(wanted)) => Expectation::Rejection(match wanted {
                Rejection::Containing(text) => Rejection::Containing(self.with_fields(text)?),
                Rejection::Whole(text) => Rejection::Whole(self.with_fields(text)?),
            }),
            Some(GivenExpectation::Output(given)) => {
                let text = self.text(given)?;
                match text.side_file().and_then(|file| file.missing_answer()) {
                    Some(why) => Expectation::Missing(why.into()),
                    None => Expectation::Output(text),
                }
            }
            None if self.tables.implies_no_output() => Expectation::Output(Text::of("")),
            None => Expectation::Missing(Box::new(self.missing(
                "the expectation is missing; add `expected`, or fill it in with `--bless` or `CASEBOOK_BLESS=missing`",
            ))),
        })
    }

    fn exit_code(&self) -> Result<WantedExit, Diagnostic> {
        let Some(Placed { value, span }) = self.tables.placed(|it| &it.keys.exit_code) else {
            return Ok(WantedExit::SUCCESS);
        };
        match (value, self.filling) {
            (WrittenExit::Known(exit), _) => Ok(*exit),
            (WrittenExit::Template(text), Filling::Row(row)) => self
                .filling
                .fill(text)?
                .parse()
                .map_err(|why| row.error(format!("for `exit_code`, {why}"))),
            (WrittenExit::Template(text), _) => text.parse().map_err(|why| self.error(span, why)),
        }
    }

    fn for_program<'s>(&self, text: &'s str) -> Result<Cow<'s, str>, Diagnostic> {
        self.filling.in_case_folder().fill(text)
    }

    fn args(&self, args: &Arc<[String]>) -> Result<Arc<[String]>, Diagnostic> {
        if self.filling.is_none() {
            return Ok(Arc::clone(args));
        }
        args.iter().map(|word| self.for_program(word).map(Cow::into_owned)).collect()
    }

    fn variables(&self) -> Result<Arc<[Variable]>, Diagnostic> {
        let variables = self.tables.value(|it| &it.keys.env).cloned().unwrap_or_default();
        let Filling::Row(_) = self.filling else { return Ok(variables) };
        let filled = |Variable { name, value }: &Variable| {
            let value = value.as_deref().map(|it| self.filling.fill(it)).transpose()?;
            Ok(Variable { name: name.clone(), value: value.map(Cow::into_owned) })
        };
        variables.iter().map(filled).collect()
    }

    fn inner_path(&self, name: &str, span: &Range<usize>) -> Result<PathBuf, Diagnostic> {
        inner_path(&self.for_program(name)?).map_err(|why| self.error(span, why))
    }

    fn command(&self, loader: &Loader) -> Result<Option<CommandDetails>, Diagnostic> {
        let tables = self.tables;
        let mut details = CommandDetails {
            files: tables
                .value(|it| &it.files)
                .map(|it| self.files(it, FileRole::Input))
                .transpose()?,
            variables: self.variables()?,
            merges_stderr: tables.value(|it| &it.keys.merge_stderr) == Some(&true),
            expected_files: tables
                .value(|it| &it.expected_files)
                .map(|it| self.files(it, FileRole::Answer))
                .transpose()?,
            ignored: tables.value(|it| &it.keys.ignore_files).cloned().unwrap_or_default(),
            ..CommandDetails::default()
        };
        if details.files.is_none() {
            details.files = self.implied_files()?;
            details.files_are_implied = details.files.is_some();
        }
        if let Some(Placed { value: name, span }) = tables.placed(|it| &it.keys.cwd) {
            details.cwd = self.inner_path(name.trim(), span)?;
        }
        if let Some(Placed { value: names, span }) = tables.placed(|it| &it.keys.expected_removed) {
            if let Some(glob) = names.0.iter().find(|name| name.value.contains(['*', '?'])) {
                let why =
                    format!("{} is a glob, and this key takes only paths", quoted(&*glob.value));
                return Err(self.error(&glob.span, why));
            }
            let paths = names.0.iter().map(|name| self.file_path(&name.value, &name.span));
            details.expected_removed = Removals::Listed {
                paths: Arc::new(paths.collect::<Result<_, _>>()?),
                line: Some(self.source.reader.lines.line_of(span.start)),
            };
        }
        if details.expected_files.is_some() {
            details.ignored = loader.defaults.ignored.followed_by(&details.ignored);
        }
        self.check_is_compared(&details)?;
        let has_any = details.files.is_some()
            || details.expects_files()
            || details.merges_stderr
            || !details.variables.is_empty()
            || !details.cwd.as_os_str().is_empty();
        Ok(has_any.then_some(details))
    }

    /// Refuses an expectation that could never fail.
    fn check_is_compared(&self, details: &CommandDetails) -> Result<(), Diagnostic> {
        if let (true, Some(stderr)) = (details.merges_stderr, self.tables.placed(|it| &it.stderr)) {
            return Err(self.error(
                &stderr.span,
                "under `merge_stderr`, standard error is part of the output",
            ));
        }
        let (Some(GivenFiles::Table(files)), Some(set)) =
            (self.tables.value(|it| &it.expected_files), &details.expected_files)
        else {
            return Ok(());
        };
        // Each row of the table has become the next entry of one of these lists.
        let (mut sources, mut folders) = (set.sources.iter(), set.folders.iter());
        for file in files {
            let is_ignored = if file.text.is_some() {
                sources
                    .next()
                    .is_some_and(|(path, text)| details.ignored.cover(path, text.is_folder()))
            } else {
                folders.next().is_some_and(|(path, _)| details.ignored.cover(path, true))
            };
            if is_ignored {
                let why = "this file is expected, but `ignore_files` leaves it out";
                return Err(self.error(&file.name.span, why));
            }
        }
        Ok(())
    }

    /// A path that is not the case's folder itself.
    fn file_path(&self, name: &str, span: &Range<usize>) -> Result<PathBuf, Diagnostic> {
        let path = self.inner_path(name, span)?;
        if path.as_os_str().is_empty() {
            return Err(self.error(span, format!("{} is not the path of a file", quoted(name))));
        }
        Ok(path)
    }

    fn files(&self, given: &GivenFiles, role: FileRole) -> Result<FileSet, Diagnostic> {
        let mut set = FileSet::default();
        match given {
            GivenFiles::Folder(named) => set.sources.push((PathBuf::new(), self.side_file(named)?)),
            GivenFiles::Table(files) => {
                for file in files {
                    let Placed { value: name, span } = &file.name;
                    let Some(text) = &file.text else {
                        let line = self.source.reader.lines.line_of(span.start);
                        set.folders.push((self.file_path(name, span)?, line));
                        continue;
                    };
                    let mut text = self.text(text)?;
                    if let (Text::Inline(content, _), FileRole::Input, Filling::Match(_)) =
                        (&mut text, role, self.filling)
                    {
                        *content = self
                            .for_program(&String::from_utf8_lossy(content))?
                            .into_owned()
                            .into();
                    }
                    let path = if text.is_folder() {
                        self.inner_path(name, span)?
                    } else {
                        self.file_path(name, span)?
                    };
                    set.sources.push((path, text));
                }
            }
        }
        let absent =
            set.side_files().filter(|_| role == FileRole::Input).find_map(|file| file.missing());
        absent.map_or(Ok(set), Err)
    }

    /// If an argument has `{path}`, the program must find the match there, and it must be a copy.
    fn implied_files(&self) -> Result<Option<FileSet>, Diagnostic> {
        let args = self.tables.placed(|it| &it.keys.args);
        let (Filling::Match(Match(path)), Some(Placed { value: args, span })) =
            (self.filling, args)
        else {
            return Ok(None);
        };
        if !args.iter().any(|word| word.contains("{path}")) {
            return Ok(None);
        }
        let place = self.source.side_files.place(path, span, &self.source.reader.lines);
        let file = self.source.side_files.locate(path, FileRole::Input, PathKind::Either, place)?;
        Ok(Some(FileSet::of(self.file_path("{path}", span)?, present(Text::File(file.into()))?)))
    }
}

fn present(text: Text) -> Result<Text, Diagnostic> {
    text.side_file().and_then(|file| file.missing()).map_or(Ok(text), Err)
}
