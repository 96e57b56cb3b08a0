//! The arguments that `cargo test` and nextest give to a test executable.

use std::num::NonZero;
use std::path::PathBuf;

use crate::report::Colour;
use crate::text::quoted;

pub(super) const HELP: &str = "\
Usage: [OPTIONS] [FILTER]...

Runs each scenario case as a test. A test is run if its name contains any filter.

  --exact              A filter must be a whole name
  --skip FILTER        Leave out the tests that match
  --ignored            Run only the cases that have `skip`
  --include-ignored    Run those too
  --list               List the tests
  --no-capture         Show all that each case prints; also --nocapture, --show-output
  --test-threads N     How many cases run at once
  --format FORMAT      pretty, terse or json; -q is terse
  --color WHEN         auto, always or never
  --logfile FILE       Write the report to this file

CASEBOOK_BLESS=missing|all writes outputs into the scenarios.
CASEBOOK_IN_PROCESS=1 runs solvers without workers or limits, for a debugger.
";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TestFormat {
    #[default]
    Pretty,
    Terse,
    Json,
}

#[derive(Default)]
pub(super) struct Arguments {
    pub filters: Vec<String>,
    skipped: Vec<String>,
    pub exact: bool,
    pub only_ignored: bool,
    pub include_ignored: bool,
    pub list: bool,
    pub help: bool,
    /// `cargo bench` is running the target, which has no benchmarks.
    pub only_benchmarks: bool,
    pub show_output: bool,
    pub threads: Option<NonZero<usize>>,
    pub format: TestFormat,
    pub colour: Colour,
    pub log_file: Option<PathBuf>,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut arguments = Self::default();
        while let Some(word) = words.next() {
            let (flag, joined) = word
                .split_once('=')
                .filter(|_| word.starts_with("--"))
                .map_or((&*word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                joined
                    .map(String::from)
                    .or_else(|| words.next())
                    .ok_or_else(|| format!("`{flag}` needs a value"))
            };
            let refused = |value: &str| format!("{} is not a value for `{flag}`", quoted(value));
            match flag {
                "--exact" => arguments.exact = true,
                "--skip" => arguments.skipped.push(value()?),
                "--ignored" => arguments.only_ignored = true,
                "--include-ignored" => arguments.include_ignored = true,
                "--list" => arguments.list = true,
                "-h" | "--help" => arguments.help = true,
                "--bench" => arguments.only_benchmarks = true,
                "--nocapture" | "--no-capture" | "--show-output" => arguments.show_output = true,
                "--test-threads" => {
                    arguments.threads =
                        Some(value().and_then(|it| it.parse().map_err(|_| refused(&it)))?)
                }
                "-q" | "--quiet" => arguments.format = TestFormat::Terse,
                "--format" => {
                    arguments.format = match &*value()? {
                        "pretty" => TestFormat::Pretty,
                        "terse" => TestFormat::Terse,
                        "json" => TestFormat::Json,
                        other => return Err(refused(other)),
                    }
                }
                "--color" => arguments.colour = value()?.parse()?,
                "--logfile" => arguments.log_file = Some(value()?.into()),
                "-Z" => drop(value()?),
                "--test" | "--report-time" | "-Zunstable-options" => {}
                "--" => arguments.filters.extend(words.by_ref()),
                _ if word.starts_with('-') => {
                    return Err(format!("unknown option {}; see `--help`", quoted(&word)));
                }
                _ => arguments.filters.push(word),
            }
        }
        Ok(arguments)
    }

    pub fn wants(&self, name: &str, is_ignored: bool) -> bool {
        let matches =
            |filter: &String| if self.exact { name == filter } else { name.contains(filter) };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skipped.iter().any(matches)
            && (is_ignored || !self.only_ignored)
            && !self.only_benchmarks
    }
}
