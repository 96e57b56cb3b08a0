//! The rule that a guess never lowers a mark.
//!
//! Wherever casebook has chosen among a student's files, renamed one, left one unused or passed over the
//! student's own way to build, anything below full marks is withheld.

use std::path::Path;

use super::file_kind::FileKind;
use super::problem_names::{Naming, ProblemNames};
use super::programs::{Parts, StudentSource};
use super::work::{WorkFile, names_of};
use crate::contest::results::SolutionResult;
use crate::model::Verdict;
use crate::text::rounded;

/// What casebook has guessed in making a program of a student's files. Each text can follow "but".
#[derive(Clone, Default)]
pub(in crate::contest) struct Guesses {
    /// These could explain any failure.
    pub of_any_failure: Vec<String>,
    /// These could only explain a stub or a program that does not start, so they do not count once it
    /// has answered.
    pub of_silence: Vec<String>,
}

/// The files as the subject of a sentence, with its verb.
fn subject(files: &[&WorkFile]) -> Option<String> {
    let verb = if files.len() == 1 { "is" } else { "are" };
    (!files.is_empty()).then(|| format!("{} {verb}", names_of(files.iter().copied())))
}

impl Guesses {
    /// `unused` are the student's files that no program uses, and that may be meant for this problem.
    pub(super) fn about(parts: &Parts, unused: &[&WorkFile], names: &ProblemNames) -> Self {
        let (start, helpers) = (parts.named[0], &parts.named[1..]);
        let among = |sources: &[&StudentSource], is_meant: &dyn Fn(&StudentSource) -> bool| {
            subject(&Vec::from_iter(sources.iter().filter(|it| is_meant(it)).map(|it| it.file)))
        };
        // The name of the file that a program starts from tells only its language.
        let is_renamed = |it: &StudentSource| {
            let (old, new) = (Path::new(&it.file.shown_as), &it.file.name);
            if it.path == start.path {
                old.extension() != new.extension()
            } else {
                old.file_name() != new.file_name()
            }
        };
        let has_rival = |it: &StudentSource| {
            let mut others = helpers.iter().filter(|other| other.path != it.path);
            it.can_run_alone
                || (it.is_header()
                    && others.any(|other| other.path.file_name() == it.path.file_name()))
        };
        let is_unnamed = start.naming == Naming::Nameless && names.count() > 1;
        let not_used = |is_meant: &dyn Fn(&WorkFile) -> bool| {
            let files = Vec::from_iter(unused.iter().copied().filter(|file| is_meant(file)));
            subject(&files).map(|files| format!("{files} not used"))
        };
        let is_named_document = |file: &WorkFile| {
            file.kind == FileKind::Document
                && matches!(Naming::of(&file.name, names), Naming::File(_))
        };
        let of_any_failure = [
            not_used(&|file| file.kind == FileKind::Code),
            among(&parts.named, &is_renamed)
                .map(|files| format!("{files} used under another name")),
            among(helpers, &has_rival).map(|files| format!("{files} taken for a part of it")),
            subject(&parts.of_no_program())
                .map(|files| format!("{files} not named by any program")),
            (start.is_helper || is_unnamed)
                .then(|| "it may not be meant for this problem".to_owned()),
        ];
        let of_silence = [
            not_used(&is_named_document),
            (parts.all().count() > 1)
                .then(|| "its files may be meant to be built in another way".into()),
            start
                .code
                .contains(char::REPLACEMENT_CHARACTER)
                .then(|| "it is not saved as UTF-8".into()),
        ];
        Self {
            of_any_failure: of_any_failure.into_iter().flatten().collect(),
            of_silence: of_silence.into_iter().flatten().collect(),
        }
    }

    /// Why the result's mark must be withheld, if it must. A missing library counts as a guess, as the
    /// teacher may have told the class to use it.
    pub fn reason_to_withhold(&self, result: &SolutionResult) -> Option<String> {
        let of_silence = self.of_silence.iter().filter(|_| !result.has_answered);
        let mut guesses =
            Vec::from_iter(self.of_any_failure.iter().chain(of_silence).map(String::as_str));
        if result.lacks_library {
            guesses.push("it wants a library or a header that is not here");
        }
        if guesses.is_empty() || !result.has_mark() || result.score.is_full() {
            return None;
        }
        let file = result.file.as_deref().unwrap_or("the program");
        let outcome = if result.verdict == Verdict::CompileError {
            "does not compile".to_owned()
        } else {
            let most = result.score.max_points.map(|most| format!(" of {}", rounded(most, 3)));
            format!("earns {}{}", rounded(result.score.points, 3), most.unwrap_or_default())
        };
        Some(format!("{file} {outcome}, but {}", guesses.join(", and ")))
    }
}
