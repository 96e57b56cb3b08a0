//! The conventions by which outside programs are called.

use std::str::FromStr;

use crate::text::{choose_by_name, quoted};

/// How a checker or an interactor is called, and what its exit code means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Protocol {
    #[default]
    Testlib,
    Kattis,
    /// It prints a score from 0 to 1, and exits with 0 for a wrong answer too.
    Cms,
    /// As testlib's, but partial credit is a fraction such as `partial 1/3`.
    Coci,
    /// It prints its points and the most points, on a line each.
    Peg,
    /// As testlib's, but only the exit codes 0 and 1 are verdicts. No key asks for this.
    ZeroOrOne,
}

/// A file that a checker is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckerFile {
    Input,
    Output,
    Answer,
    FeedbackFolder,
}

impl Protocol {
    pub const ALL: [Self; 5] = [Self::Testlib, Self::Kattis, Self::Cms, Self::Coci, Self::Peg];
    pub const OF_INTERACTORS: [Self; 2] = [Self::Testlib, Self::Kattis];

    pub fn name(self) -> &'static str {
        match self {
            Self::Testlib | Self::ZeroOrOne => "testlib",
            Self::Kattis => "kattis",
            Self::Cms => "cms",
            Self::Coci => "coci",
            Self::Peg => "peg",
        }
    }

    /// The arguments of a program that follows it, in order.
    pub fn files(self) -> [CheckerFile; 3] {
        use CheckerFile::{Answer, FeedbackFolder, Input, Output};
        match self {
            Self::Testlib | Self::Coci | Self::ZeroOrOne => [Input, Output, Answer],
            Self::Kattis => [Input, Answer, FeedbackFolder],
            Self::Cms => [Input, Answer, Output],
            Self::Peg => [Answer, Output, Input],
        }
    }
}

impl FromStr for Protocol {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose_by_name("protocol", name, &Self::ALL, Self::name)
    }
}

/// The files that a program uses in place of its standard input, its standard output, or both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContestFiles {
    pub input: Option<String>,
    pub output: Option<String>,
    /// The program may use its standard streams all the same.
    pub are_optional: bool,
}

impl ContestFiles {
    /// Refuses a name that could lead out of the program's folder.
    pub fn new(input: Option<String>, output: Option<String>) -> Result<Self, String> {
        let is_plain =
            |name: &str| !name.contains(['/', '\\', ':']) && !matches!(name, "" | "." | "..");
        match input.iter().chain(&output).find(|name| !is_plain(name)) {
            Some(name) => {
                Err(format!("a contest file needs a name with no folder, not {}", quoted(name)))
            }
            None if input.is_some() && input == output => {
                Err("the two contest files need different names".to_owned())
            }
            None => Ok(Self { input, output, are_optional: false }),
        }
    }

    /// `NAME` stands for `NAME.in` and `NAME.out`, and `INPUT,OUTPUT` for any two names.
    pub fn of_flag(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let [input, output] = match text.split_once(',') {
            Some((input, output)) => [input, output].map(|name| name.trim().to_owned()),
            None => ["in", "out"].map(|it| format!("{}.{it}", text.trim_end_matches(".in"))),
        };
        Ok(Self { are_optional: true, ..Self::new(Some(input), Some(output))? })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.input.iter().chain(&self.output).map(String::as_str)
    }
}
