//! How a test is made, where its package only describes it.

use crate::model::{FileForm, Text};
use crate::toolchain::Sources;

#[derive(Clone, Debug)]
pub(crate) struct TestRecipe {
    /// Without one, the test has its input already.
    pub generator: Option<GeneratorCall>,
    pub answer: AnswerSource,
    /// How the files that are made are to be read.
    pub form: FileForm,
}

#[derive(Clone, Debug)]
pub(crate) struct GeneratorCall {
    pub program: Sources,
    /// The arguments of each try, which is made if the one before has failed.
    pub tries: Vec<Vec<String>>,
    pub stdin: Option<Text>,
    /// If not, it is run only for the answer.
    pub makes_input: bool,
    /// If it writes a file of one of these names, that is the input in place of what it prints.
    pub input_files: Vec<String>,
    /// If it writes a file of this name, that is the answer in place of a solution's.
    pub answer_file: Option<&'static str>,
    /// A file of this name would hold settings for the test, which come too late to be applied.
    pub settings_file: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) enum AnswerSource {
    /// The test has its answer already.
    Given,
    /// The generator prints it to its standard error.
    GeneratorErrors,
    Solution(Box<Sources>),
    /// An interactor needs none.
    Empty,
    /// The package has no solution for it, so only the generator could write it.
    Nothing,
}

impl GeneratorCall {
    pub(super) fn new(program: Sources, args: Vec<String>) -> Self {
        Self {
            program,
            tries: vec![args],
            stdin: None,
            makes_input: true,
            input_files: Vec::new(),
            answer_file: None,
            settings_file: None,
        }
    }
}

impl TestRecipe {
    pub fn makes_input(&self) -> bool {
        self.generator.as_ref().is_some_and(|call| call.makes_input)
    }

    fn solution(&self) -> Option<&Sources> {
        if let AnswerSource::Solution(sources) = &self.answer { Some(sources) } else { None }
    }

    /// The programs that it runs.
    pub fn programs(&self) -> impl Iterator<Item = &Sources> {
        self.generator.iter().map(|call| &call.program).chain(self.solution())
    }
}
