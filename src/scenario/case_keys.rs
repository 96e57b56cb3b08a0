//! The keys of a scenario file. To add one, declare it here and carry it in `model::Case`.

use std::borrow::Cow;
use std::sync::Arc;

use super::command_values::{WrittenExit, WrittenFiles, WrittenPaths};
use super::declaration::keys;
use super::reasons::{Reason, Reasons};
use super::values::{SettingKeys, Tables};
use crate::files::{Glob, IgnoreRules};
use crate::model::{Markers, Redactions, Variable};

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
        /// Text that the solver's rejection must contain. With compare beside it, the whole rejection.
        #[mistakes("error")]
        expected_error: Cow<'a, str>,
        /// The expected standard error. Without it, that is not judged.
        #[mistakes("stderr")]
        expected_stderr: Cow<'a, str>,
        /// A file that holds the expected standard error.
        #[mistakes("stderr_file")]
        expected_stderr_file: Cow<'a, str>,
        /// A TOML file with this case's expected, expected_stderr, exit_code or expected_error, which blessing writes.
        #[mistakes("outcome", "snapshot")]
        outcome_file: Cow<'a, str>,
        /// Markers by key. That key's value is the rest of each line of the input that has its marker.
        #[mistakes("marker", "markers")]
        inline: Arc<Markers>,
        /// Whether a program's standard error goes into its output.
        #[mistakes("stderr_to_stdout")]
        merge_stderr: bool,
        /// Arguments for the solver or the program.
        args: Arc<[String]>,
        /// What a program must exit with. The default is 0, and "failed" is any other code.
        #[mistakes("status")]
        exit_code: WrittenExit,
        /// Variables for the program. false removes one.
        #[mistakes("environment", "variables")]
        env: Arc<[Variable]>,
        /// A folder, or a table from paths to texts. The program starts in a copy of it.
        #[mistakes("fixture", "fs")]
        files: WrittenFiles<'a>,
        /// The folder among the files that the program starts in.
        cwd: Cow<'a, str>,
        /// The files that must be there afterwards. Any other change fails the case.
        expected_files: WrittenFiles<'a>,
        /// Paths among the files that must be gone afterwards.
        expected_removed: WrittenPaths<'a>,
        /// Globs for the files that are not compared, as in .gitignore.
        ignore_files: IgnoreRules,
        /// Names for regular expressions. Each match in what the case produces becomes its name in brackets.
        #[mistakes("redactions", "filters", "normalize")]
        redact: Redactions,
        /// A glob. Each match is a case, in which {path}, {base} and {name} stand for it.
        #[mistakes("glob", "foreach")]
        for_each: Glob,
        /// A file of JSON or JSON Lines. Each of its objects is a case, in which {FIELD} stands for that field.
        #[mistakes("rows", "data")]
        for_each_row: Cow<'a, str>,
        /// A JSON Pointer to the array of rows within that file, such as "/tests".
        rows_at: Cow<'a, str>,
        /// What the case is for. It is shown when the case fails.
        description: Arc<str>,
        /// Labels for --tag.
        tags: Arc<[String]>,
        /// The reason why the case is not run, or true. A table gives reasons by globs over the matches or the rows' names.
        skip: Reasons,
        /// The reason why the case is not run while its input or its files are not there, or true.
        skip_if_missing: Reason,
        /// The reason why the case is known to fail, or true. A table gives reasons by globs over the matches or the rows' names.
        xfail: Reasons,
        /// The case's name within its file.
        name: Cow<'a, str>,
        /// Several cases in one file. The top-level keys are their defaults.
        case: Tables<'a>,
        ..settings: SettingKeys
    }
}

/// A table may have only one key of each of these sets.
pub(super) const ALTERNATIVES: [&[&str]; 4] = [
    &["input", "input_file"],
    &["expected", "expected_file", "expected_error"],
    &["expected_stderr", "expected_stderr_file"],
    &["for_each", "for_each_row"],
];
