//! The keys of a scenario file. To add one, declare it here and carry it in `model::Case`.

use std::borrow::Cow;
use std::sync::Arc;

use super::declaration::keys;
use super::values::{Reason, SettingKeys, Tables};

keys! {
    /// The top level of a file, or a `[[case]]`.
    pub(super) struct CaseKeys<'a> {
        /// A registered problem, or one in casebook.toml, in any letter case.
        #[mistakes("solver")]
        problem: Arc<str>,
        /// The input.
        #[mistakes("stdin", "in")]
        input: Cow<'a, str>,
        /// The expected output.
        #[mistakes("output", "answer", "out", "result", "stdout", "expected_output")]
        expected: Cow<'a, str>,
        /// A file that holds the input.
        input_file: Cow<'a, str>,
        /// A file that holds the expected output.
        #[mistakes("output_file", "answer_file")]
        expected_file: Cow<'a, str>,
        /// Text that the solver's rejection of the input must contain.
        #[mistakes("error")]
        expected_error: Cow<'a, str>,
        /// The expected standard error. Without it, that is not judged.
        #[mistakes("stderr")]
        expected_stderr: Cow<'a, str>,
        /// Arguments for the solver or the program.
        args: Arc<[String]>,
        /// What a program must exit with. The default is 0.
        exit_code: i32,
        /// What the case is for. It is shown when the case fails.
        description: Arc<str>,
        /// Labels for --tag.
        tags: Arc<[String]>,
        /// The reason why the case is not run, or true.
        skip: Reason,
        /// The reason why the case is known to fail, or true.
        xfail: Reason,
        /// The case's name within its file.
        name: Cow<'a, str>,
        /// Several cases in one file. The top-level keys are their defaults.
        case: Tables<'a>,
        ..settings: SettingKeys
    }
}

/// A table may have only one key of each of these sets.
pub(super) const ALTERNATIVES: [&[&str]; 2] =
    [&["input", "input_file"], &["expected", "expected_file", "expected_error"]];
