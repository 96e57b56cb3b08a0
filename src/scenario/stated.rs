//! Gives a case what its outcome file and its input's comments state.
//!
//! Each expectation has one source: the scenario if that has its key, or else the input if `inline` has a
//! marker for it, or else the outcome file.

use std::ops::Range;
use std::sync::Arc;

use super::Placed;
use super::comments::{self, Comments};
use super::filling::{Filling, Match};
use super::make_case::CaseMaker;
use super::outcome;
use super::place::InlineValue;
use super::side_file::{FileRole, Named, PathKind};
use super::table::{CaseTables, Given, span_of};
use crate::files::{self, name_from_here};
use crate::model::ExpectationKey::{self, ExitCode, Output, Stderr};
use crate::model::{
    Case, Expectation, Markers, Quoting, Rejection, SideFile, Source, SourceForm, Text,
};
use crate::text::{Diagnostic, Place, quoted};

const STATED_KEYS: [ExpectationKey; 4] = [Output, ExpectationKey::Rejection, Stderr, ExitCode];

/// One expectation, as a file states it.
pub(super) struct Statement {
    pub key: ExpectationKey,
    pub value: InlineValue,
    pub lines: Vec<Range<usize>>,
}

/// What blessing makes of one expectation. `None` leaves it out.
pub(super) struct NewValue {
    pub key: ExpectationKey,
    pub value: Option<InlineValue>,
}

/// An outcome file or a marked input, as it has been read.
struct Document {
    file: Arc<SideFile>,
    form: SourceForm,
    statements: Vec<Statement>,
    /// The file is there, or blessing is about to write it.
    exists: bool,
}

impl Document {
    fn has_place_for(&self, key: ExpectationKey) -> bool {
        match &self.form {
            SourceForm::Outcome => true,
            SourceForm::Comments(markers) => markers.of(key).is_some(),
        }
    }

    fn error(&self, statement: &Statement, why: String) -> Diagnostic {
        let line = statement.lines.first().map_or(1, |lines| lines.start);
        Diagnostic::at(Place::in_side_file(&self.file.path, line), why)
    }
}

impl CaseTables<'_, '_> {
    /// Where the scenario itself states an expectation, if it does.
    fn span_of_key(self, key: ExpectationKey) -> Option<Range<usize>> {
        [self.own, self.top].into_iter().find_map(|table| match key {
            Stderr => span_of(&table.stderr),
            ExitCode => span_of(&table.keys.exit_code),
            _ => span_of(&table.expectation),
        })
    }
}

impl CaseMaker<'_, '_> {
    pub fn with_statements(&self, mut case: Case) -> Result<Case, Vec<Diagnostic>> {
        let mut documents = Vec::new();
        if let Some(markers) = self.tables.placed(|it| &it.keys.inline) {
            documents.push(self.marked_input(markers, &mut case).map_err(|error| vec![error])?);
        }
        if let Some(named) = self.tables.value(|it| &it.outcome) {
            documents.push(self.outcome(named)?);
        }
        if documents.is_empty() {
            return Ok(case);
        }
        self.check_one_source_each(&documents).map_err(|error| vec![error])?;
        let missing = self.why_missing(&documents);
        // Blessing takes a text that has no quoting to be one that it may fill in. A case that can pass
        // without its outcome file has stated that it ends well and prints no error.
        let is_stated = missing.is_none() && !matches!(case.expectation, Expectation::Missing(_));
        let mut sources = Vec::new();
        for key in STATED_KEYS.into_iter().filter(|&key| self.tables.span_of_key(key).is_none()) {
            let Some(document) = documents.iter_mut().find(|it| it.has_place_for(key)) else {
                continue;
            };
            let statement = document.statements.extract_if(.., |it| it.key == key).next();
            let (value, lines) = statement.map(|it| (it.value, it.lines)).unzip();
            set_expectation(
                &mut case,
                key,
                value,
                (is_stated || lines.is_some()).then_some(Quoting::of_unquoted(1)),
            );
            let (file, form) = (Arc::clone(&document.file), document.form.clone());
            sources.push(Source { key, file, form, lines: lines.unwrap_or_default() });
        }
        if let Some(why) = missing {
            case.expectation = Expectation::Missing(why.into());
        }
        Ok(Case { sources: Some(sources.into()), ..case })
    }

    /// Also gives the case the arguments that its input has.
    fn marked_input(
        &self,
        markers: &Placed<Arc<Markers>>,
        case: &mut Case,
    ) -> Result<Document, Diagnostic> {
        let Placed { value: markers, span } = markers;
        let mut keys = STATED_KEYS.into_iter().filter(|&key| markers.of(key).is_some());
        if let Some(span) = keys.find_map(|key| self.tables.span_of_key(key)) {
            return Err(
                self.error(&span, "`inline` has a marker for this expectation too; keep one")
            );
        }
        let file = self.file_with_markers(span)?;
        let text = match self.source.side_files.planned_text(&file) {
            Some(text) => text.to_owned(),
            // An input may be meant to be malformed, and its comments still count.
            None => {
                String::from_utf8_lossy(&Text::File(Arc::clone(&file)).read_raw()?).into_owned()
            }
        };
        let Comments { statements, args } =
            comments::read(&text, markers).map_err(|error| error.in_side_file(&file.path))?;
        if !args.is_empty() {
            case.args = Some([&args, case.args.as_deref().unwrap_or_default()].concat().into());
        }
        Ok(Document {
            file,
            form: SourceForm::Comments(Arc::clone(markers)),
            statements,
            exists: true,
        })
    }

    /// The match, unless that is a folder, or else the `input_file`.
    fn file_with_markers(&self, span: &Range<usize>) -> Result<Arc<SideFile>, Diagnostic> {
        let side_files = &self.source.side_files;
        let locate = |name: &str| {
            let place = side_files.place(name, span, &self.source.reader.lines);
            side_files.locate(name, FileRole::Marked, PathKind::File, place)
        };
        let input_file = self.tables.value(|it| &it.input).and_then(Given::named);
        let of_input = |named: &Named| locate(&self.filling.fill(&named.name.value)?);
        let file = match (self.filling, input_file) {
            (Filling::Match(Match(path)), Some(named)) => locate(path).or_else(|_| of_input(named)),
            (Filling::Match(Match(path)), None) => locate(path),
            (_, Some(named)) => of_input(named),
            (_, None) => {
                Err(self
                    .error(span, "`inline` reads a file, so it needs `for_each` or `input_file`"))
            }
        };
        file.map(Arc::new)
    }

    fn outcome(&self, named: &Named) -> Result<Document, Vec<Diagnostic>> {
        let side_files = &self.source.side_files;
        let file = side_files.take(named, self.filling, &self.source.reader.lines);
        let file = file.map_err(|error| vec![error])?;
        let text = match side_files.planned_text(&file) {
            Some(text) => Some(text.to_owned()),
            None if file.metadata.is_none() => None,
            None => Some(files::read_raw(&file.path).map_err(|why| vec![file.error(why)])?),
        };
        if let Filling::Match(matched @ Match(path)) = self.filling
            && matched.fill(named.name.value.trim()) == path
        {
            let why = "this names the match itself; give the outcome a name of its own, such as \"{base}.outcome\"";
            return Err(vec![self.error(&named.name.span, why)]);
        }
        let in_file = |errors: Vec<Diagnostic>| {
            Vec::from_iter(errors.into_iter().map(|error| error.in_side_file(&file.path)))
        };
        let statements = outcome::read(text.as_deref().unwrap_or_default()).map_err(in_file)?;
        Ok(Document { file, form: SourceForm::Outcome, statements, exists: text.is_some() })
    }

    fn check_one_source_each(&self, documents: &[Document]) -> Result<(), Diagnostic> {
        let mut has_answer = false;
        for (at, document) in documents.iter().enumerate() {
            for statement @ Statement { key, .. } in &document.statements {
                let (name, is_answer) =
                    (key.name(), matches!(key, Output | ExpectationKey::Rejection));
                let why = if self.tables.span_of_key(*key).is_some() {
                    format!("the scenario gives what `{name}` does already; keep one")
                } else if documents[..at].iter().any(|earlier| earlier.has_place_for(*key)) {
                    format!("`inline` takes `{name}` from the input's comments; keep one")
                } else if is_answer && has_answer {
                    "a case expects either an output or a rejection; keep one".to_owned()
                } else {
                    has_answer |= is_answer;
                    continue;
                };
                return Err(document.error(statement, why));
            }
        }
        Ok(())
    }

    /// An input whose comments give its output needs no outcome file, as long as it ends well.
    fn why_missing(&self, documents: &[Document]) -> Option<Diagnostic> {
        let outcome = documents.iter().find(|it| matches!(it.form, SourceForm::Outcome));
        let lacking_outcome = outcome.and_then(|it| it.file.missing_answer());
        if self.tables.span_of_key(Output).is_some() || outcome.is_some_and(|it| it.exists) {
            return None;
        }
        let input = &documents[0];
        let SourceForm::Comments(markers) = &input.form else { return lacking_outcome };
        if outcome.is_some() && markers.of(Output).is_none() {
            return lacking_outcome;
        }
        let marker = STATED_KEYS.into_iter().find_map(|key| markers.of(key))?;
        let and_outcome =
            outcome.map(|it| format!(", and there is no {}", name_from_here(&it.file.path)));
        let why = format!(
            "the input has no line with {}{}; add one, or fill it in with `--bless` or `CASEBOOK_BLESS=missing`",
            quoted(&marker.text),
            and_outcome.unwrap_or_default()
        );
        input
            .statements
            .is_empty()
            .then(|| Diagnostic::at(Place::in_side_file(&input.file.path, 1), why))
    }
}

/// A stream that its source leaves out must be empty.
fn set_expectation(
    case: &mut Case,
    key: ExpectationKey,
    value: Option<InlineValue>,
    quoting: Option<Quoting>,
) {
    let text = match value {
        Some(InlineValue::Exit(code)) => return case.exit_code = code,
        Some(InlineValue::Text(text)) => Some(text),
        _ => None,
    };
    let stream = |text: Option<String>| Text::Inline(text.unwrap_or_default().into(), quoting);
    match (key, text) {
        (Output, text) => case.expectation = Expectation::Output(stream(text)),
        (Stderr, text) => case.expected_stderr = Some(stream(text)),
        (_, Some(text)) => {
            case.expectation =
                Expectation::Rejection(Rejection::Whole(text.replace("\r\n", "\n").into()))
        }
        (_, None) => {}
    }
}
