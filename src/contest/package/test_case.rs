//! One test of a package.

use std::path::Path;
use std::sync::Arc;

use super::{Package, TestRecipe};
use crate::files::name_of;
use crate::model::{
    Case, CaseKind, Expectation, FileForm, PairDetails, SideFile, Text, WantedExit,
};
use crate::text::Diagnostic;

#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// The test's file, as the user knows it, and its name within that file if it shares one.
    pub file: String,
    pub label: Option<String>,
    /// The test's path within the package, with `/` and without an extension, such as `secret/1`.
    pub stem: String,
    pub case: Result<Arc<Case>, Vec<Diagnostic>>,
    pub skip: Option<Arc<str>>,
    /// Whether the package says that the test is public. `None` if only its name can tell.
    pub(super) is_sample: Option<bool>,
    /// The arguments for the input validator of each name. An empty name stands for all of them.
    pub validator_args: Vec<(String, Vec<String>)>,
    /// The input or the answer has yet to be made in this way.
    pub recipe: Option<Arc<TestRecipe>>,
}

/// An input or an output, and whether the package's own programs should accept it.
#[derive(Clone, Debug)]
pub(crate) struct SelfTest {
    pub test: Test,
    /// Without an output, it is the input that is to be accepted or refused.
    pub output: Option<Text>,
    pub is_valid: bool,
    /// The input is checked with those of the real tests, as the output is only worth judging for
    /// one that is valid.
    pub needs_valid_input: bool,
}

/// A package may write a validator's name with its extension or without.
pub(super) fn names_validator(written: &str, stem: &str) -> bool {
    written == stem || Path::new(written).file_stem() == Some(stem.as_ref())
}

impl Test {
    pub(super) fn new(
        file: String,
        stem: String,
        case: Result<Arc<Case>, Vec<Diagnostic>>,
    ) -> Self {
        let (label, skip, validator_args, recipe) = Default::default();
        Self { file, label, stem, case, skip, is_sample: None, validator_args, recipe }
    }
    /// The flags that the input validator of this name is given.
    pub fn flags_for(&self, validator: &str) -> &[String] {
        let is_for_it =
            |(name, _): &&(String, _)| name.is_empty() || names_validator(name, validator);
        self.validator_args.iter().find(is_for_it).map_or(&[], |(_, flags)| flags)
    }

    /// The name that reports give it.
    pub fn name(&self) -> String {
        self.label.as_ref().map_or(self.file.clone(), |label| format!("{}::{label}", self.file))
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.name().contains(&name_of(filter.as_ref()))
    }

    /// Changes what the package says of it.
    pub fn change_details(&mut self, change: impl FnOnce(&mut PairDetails)) {
        if let Ok(case) = &mut self.case
            && let CaseKind::Pair(details) = &mut Arc::make_mut(case).kind
        {
            change(Arc::make_mut(details));
        }
    }

    pub fn details(&self) -> Option<&PairDetails> {
        Some(self.case.as_ref().ok()?.pair()?)
    }

    /// A case that expects a failure may well have an input that is invalid on purpose.
    pub fn claims_valid_input(&self) -> bool {
        let expects_success = |case: &Case| {
            case.exit_code == WantedExit::SUCCESS
                && !matches!(case.expectation, Expectation::Rejection(_))
        };
        self.skip.is_none() && self.case.as_deref().is_ok_and(expects_success)
    }

    pub fn has_answer(&self) -> bool {
        !matches!(self.case.as_deref(), Ok(Case { expectation: Expectation::Missing(_), .. }))
    }
}

impl Package {
    /// The case for an input file and its answer file, which need not exist yet.
    pub(super) fn case_of_files(
        &self,
        [input, answer]: [&Path; 2],
        form: FileForm,
        mut details: PairDetails,
    ) -> Case {
        let answer_file = SideFile::at(answer.to_owned(), form, &self.show(answer));
        let expectation = if answer_file.metadata.is_some() {
            Expectation::Output(Text::File(answer_file))
        } else {
            let is_in_place = name_of(&self.location.path) == self.location.shown_as;
            details.answer_file = is_in_place.then(|| answer.to_owned());
            let advice = "`--bless` writes it from a solution that you trust";
            let why = format!("the answer file {} is missing; {advice}", self.show(answer));
            Expectation::Missing(Box::new(Diagnostic::new(why)))
        };
        Case::new(CaseKind::Pair(Arc::new(details)), self.text_of(input, form), expectation)
    }

    pub(super) fn test(&self, input: &Path, stem: String, case: Case) -> Test {
        Test::new(self.show(input), stem, Ok(Arc::new(case)))
    }

    pub(super) fn text_of(&self, file: &Path, form: FileForm) -> Text {
        Text::File(SideFile::at(file.to_owned(), form, &self.show(file)))
    }
}
