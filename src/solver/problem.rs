//! The facts about a problem.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A problem's name, limits and description.
///
/// ```
/// use std::time::Duration;
///
/// let problem = casebook::Problem::new("sum")
///     .title("Add some numbers")
///     .time_limit(Duration::from_secs(2))
///     .memory_limit(256 << 20)
///     .example("2\n3 4\n", "7\n");
/// assert_eq!(problem.name(), "sum");
/// ```
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) input_format: String,
    pub(crate) example: Option<(String, String)>,
    pub(crate) time_limit: Duration,
    pub(crate) memory_limit: u64,
    pub(crate) contest_files: Option<[String; 2]>,
    pub(crate) input_form: InputForm,
}

/// How a problem's solver is given its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum InputForm {
    Text,
    Bytes,
    /// The solver's text is the path of the file or the folder that holds the input.
    Path,
}

impl Problem {
    /// A problem with limits of 10 s and 2 GiB. Scenarios may write its name in any letter case.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: String::new(),
            input_format: String::new(),
            example: None,
            time_limit: Duration::from_secs(10),
            memory_limit: 2 << 30,
            contest_files: None,
            input_form: InputForm::Text,
        }
    }

    /// The name that scenarios and commands use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the one line that `casebook list` shows.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the description of input and output that `casebook list PROBLEM` shows.
    #[must_use]
    pub fn input_format(self, format: impl Into<String>) -> Self {
        Self { input_format: format.into(), ..self }
    }

    /// Sets the example that `casebook list PROBLEM` shows.
    #[must_use]
    pub fn example(self, input: impl Into<String>, output: impl Into<String>) -> Self {
        Self { example: Some((input.into(), output.into())), ..self }
    }

    /// Sets the CPU time that one case may use.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets the memory that one case may use.
    #[must_use]
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// Names the files that are read and written under `--contest-io`.
    #[must_use]
    pub fn contest_files(self, input: impl Into<String>, output: impl Into<String>) -> Self {
        Self { contest_files: Some([input.into(), output.into()]), ..self }
    }
}
