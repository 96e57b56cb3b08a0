//! The keys of a scenario file, as serde reads them. Their comments are the schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::values::{Compare, Size, Tags, Time, ToleranceForm, ToleranceKey, Verbatim, Words};

type Key<T> = Option<Spanned<T>>;

// One type serves the top level and each `[[case]]`, because spans do not survive `flatten`.
/// A casebook scenario: a problem, an input and the expected output.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of keys, under `[[case]]`")]
#[schemars(title = "casebook scenario")]
pub(super) struct Keys<'a> {
    /// The name of a registered solver or of a problem in casebook.toml, in any letter case.
    #[schemars(with = "Option<String>")]
    pub problem: Key<Words>,
    /// The input text.
    #[schemars(with = "Option<String>")]
    #[serde(borrow)]
    pub input: Key<Verbatim<'a>>,
    /// A file that holds the input, in or below this file's folder.
    #[schemars(with = "Option<String>")]
    pub input_file: Key<String>,
    /// The expected output.
    #[schemars(with = "Option<String>")]
    #[serde(borrow)]
    pub expected: Key<Verbatim<'a>>,
    /// A file that holds the expected output, in or below this file's folder.
    #[schemars(with = "Option<String>")]
    pub expected_file: Key<String>,
    /// Text that the solver's rejection of the input must contain.
    #[schemars(with = "Option<String>")]
    pub expected_error: Key<Words>,
    /// What the case is for. It is shown when the case fails.
    #[schemars(with = "Option<String>")]
    pub description: Option<Words>,
    /// Labels for `--tag`.
    #[schemars(with = "Option<Vec<String>>")]
    pub tags: Option<Tags>,
    /// What counts when the output is compared.
    #[schemars(with = "Option<Compare>")]
    pub compare: Key<Compare>,
    /// Whether letter case does not count.
    pub ignore_case: Option<bool>,
    /// How far a number may be from the expected one. Implies comparison by tokens.
    #[schemars(with = "Option<ToleranceForm>")]
    pub tolerance: Option<ToleranceKey>,
    /// CPU time, such as "2s" or "500ms".
    #[schemars(with = "Option<String>")]
    pub time_limit: Option<Time>,
    /// Peak memory, such as "256MiB".
    #[schemars(with = "Option<String>")]
    pub memory_limit: Option<Size>,
    /// The reason why the case is not run.
    #[schemars(with = "Option<String>")]
    pub skip: Option<Words>,
    /// The reason why the case is known to fail. If it passes, that fails the run.
    #[schemars(with = "Option<String>")]
    pub xfail: Option<Words>,
    /// The case's name within its file.
    #[schemars(with = "Option<String>")]
    pub name: Key<String>,
    /// Several cases in one file. The top-level keys are their defaults.
    #[schemars(with = "Option<Vec<Keys>>")]
    #[serde(borrow)]
    pub case: Key<Vec<Spanned<Keys<'a>>>>,
}
