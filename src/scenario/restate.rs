//! Works out the new texts of a case's outcome file and of its marked input, for blessing.

use std::sync::Arc;

use super::place::InlineValue;
use super::side_file::FileRole;
use super::stated::NewValue;
use super::{comments, outcome};
use crate::files::{self, name_from_here};
use crate::model::ExpectationKey::{self, ExitCode, Output, Rejection, Stderr};
use crate::model::{Case, SideFile, Source, SourceForm, WantedExit};

/// A file, and the text that it is to have.
pub(crate) struct Restated {
    pub file: Arc<SideFile>,
    pub role: FileRole,
    pub text: Arc<String>,
}

/// The files that change if the case is to expect these values. A key that has no source is passed over.
pub(crate) fn restate(
    case: &Case,
    values: Vec<(ExpectationKey, InlineValue)>,
    newline: &'static str,
) -> Result<Vec<Restated>, String> {
    let (mut for_input, mut for_outcome) = (Vec::new(), Vec::new());
    for value in values.into_iter().flat_map(|(key, value)| consequences(key, value)) {
        match case.source_of(value.key).map(|source| &source.form) {
            Some(SourceForm::Comments(_)) => for_input.push(value),
            Some(SourceForm::Outcome) => for_outcome.push(value),
            None => {}
        }
    }
    let sources =
        || [Output, ExitCode, Stderr, Rejection].into_iter().filter_map(|key| case.source_of(key));
    let in_input = sources().find(|source| matches!(source.form, SourceForm::Comments(_)));
    let in_outcome = sources().find(|source| matches!(source.form, SourceForm::Outcome));
    let mut has_markers =
        sources().any(|it| matches!(it.form, SourceForm::Comments(_)) && !it.lines.is_empty());
    // An outcome file that may hold only a rejection cannot say that nothing happens.
    let can_state_nothing = in_outcome.is_some_and(|source| source.key != Rejection);
    let mut restated = Vec::new();
    if let Some(source @ Source { form: SourceForm::Comments(markers), .. }) = in_input
        && !(for_input.is_empty() && has_markers)
    {
        let old = text_of(source)?;
        let mut new = comments::rewritten(&old, markers, &for_input)?;
        has_markers = comments::read(&new, markers).is_ok_and(|it| !it.statements.is_empty());
        let rejects = for_outcome.iter().any(|it| it.key == Rejection && it.value.is_some());
        if !has_markers && !can_state_nothing && !rejects {
            new = comments::rewritten(&new, markers, &[stating_nothing(source.key)])?;
        }
        let file = Arc::clone(&source.file);
        restated.extend((new != old).then(|| Restated {
            file,
            role: FileRole::Marked,
            text: Arc::new(new),
        }));
    }
    if let Some(source) = in_outcome {
        let old = text_of(source)?;
        let mut new = outcome::rewritten(&old, &for_outcome, newline);
        let is_needed = source.exists()
            || source.key == Output
            || (!has_markers && case.source_of(Output).is_some());
        if is_needed && can_state_nothing && new.trim().is_empty() {
            new = outcome::rewritten(&new, &[stating_nothing(source.key)], newline);
        }
        let file = Arc::clone(&source.file);
        restated.extend((new != old).then(|| Restated {
            file,
            role: FileRole::Answer,
            text: Arc::new(new),
        }));
    }
    Ok(restated)
}

/// What is empty or usual is left out, and an output and a rejection take each other's place.
fn consequences(key: ExpectationKey, value: InlineValue) -> Vec<NewValue> {
    let is_usual = match &value {
        InlineValue::Text(text) => text.is_empty() && key != Rejection,
        other => *other == InlineValue::Exit(WantedExit::SUCCESS),
    };
    let replaced = match key {
        Output => Some(Rejection),
        Rejection => Some(Output),
        _ => None,
    };
    let removal = replaced.map(|key| NewValue { key, value: None });
    removal.into_iter().chain([NewValue { key, value: (!is_usual).then_some(value) }]).collect()
}

/// A case that prints nothing and ends well must still say so, or it would count as not yet blessed.
fn stating_nothing(key: ExpectationKey) -> NewValue {
    let value = match key {
        ExitCode => InlineValue::Exit(WantedExit::SUCCESS),
        _ => InlineValue::Text(String::new()),
    };
    NewValue { key, value: Some(value) }
}

fn text_of(source: &Source) -> Result<String, String> {
    if !source.exists() {
        return Ok(String::new());
    }
    let path = &source.file.path;
    files::read_raw(path).map_err(|why| format!("cannot read {}: {why}", name_from_here(path)))
}
