//! The arguments that `cargo test` and nextest give to a test executable.
//!
//! getopts is what libtest itself reads them with. libtest-mimic would refuse `--shuffle`,
//! `--fail-fast` and a second filter, and would bring clap into every crate that only runs tests.

use std::collections::HashSet;
use std::fmt::Display;
use std::num::NonZero;
use std::path::PathBuf;
use std::str::FromStr;
use std::{env, thread};

use getopts::{Matches, Options};

use crate::report::Colour;
use crate::run::{Criterion, NameMatch, Selection, SkippedCases};
use crate::text::{choose_by_name, quoted};

const ABOUT: &str = "\
Usage: [OPTIONS] [FILTER]...

Runs each scenario case as a test. A test is run if its name contains any filter.

CASEBOOK_BLESS=missing|all writes outputs into the scenarios.
CASEBOOK_TAG and CASEBOOK_SKIP_TAG stand for those flags, with commas between tags.
CASEBOOK_IN_PROCESS=1 runs solvers without workers or limits, for a debugger.";

/// These are libtest's, and mean nothing for scenarios.
const WITHOUT_EFFECT: [&str; 4] =
    ["report-time", "ensure-time", "force-run-in-process", "exclude-should-panic"];

fn options() -> Options {
    let mut options = Options::new();
    options
        .optflagmulti("", "exact", "A filter must be a whole name")
        .optmulti("", "skip", "Leave out the tests that match", "FILTER")
        .optmulti("", "tag", "Run only the cases with this tag", "TAG")
        .optmulti("", "skip-tag", "Leave out the cases with this tag", "TAG")
        .optflagmulti("", "ignored", "Run only the cases that have `skip`")
        .optflagmulti("", "include-ignored", "Run those too")
        .optflagmulti("", "list", "List the tests")
        .optflagmulti("", "fail-fast", "Stop at the first failure")
        .optflagmulti("", "shuffle", "Run the tests in a random order")
        .optmulti("", "shuffle-seed", "Repeat such an order", "SEED")
        .optflagmulti("", "no-capture", "Show all that each case prints")
        .optflagmulti("", "nocapture", "The same")
        .optflagmulti("", "show-output", "The same")
        .optmulti("", "test-threads", "How many cases run at once", "N")
        .optmulti("", "format", "The form of the report", "pretty|terse|json")
        .optflagmulti("q", "quiet", "The same as --format terse")
        .optmulti("", "color", "When to use colour", "auto|always|never")
        .optmulti("", "logfile", "Write the report to this file too", "FILE")
        .optflagmulti("", "bench", "Run only benchmarks, of which there are none")
        .optflagmulti("", "test", "Run the tests even with --bench")
        .optflagmulti("h", "help", "Show this text")
        .optmulti("Z", "", "Has no effect", "FLAG");
    for flag in WITHOUT_EFFECT {
        options.optflagmulti("", flag, "Has no effect");
    }
    options
}

pub(super) fn help() -> String {
    options().usage(ABOUT)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TestFormat {
    Pretty,
    Terse,
    Json,
}

impl FromStr for TestFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = [("pretty", Self::Pretty), ("terse", Self::Terse), ("json", Self::Json)];
        choose_by_name("format", name, &named, |(name, _)| name).map(|(_, format)| format)
    }
}

pub(super) struct Arguments {
    pub filters: Vec<String>,
    skipped: Vec<String>,
    tags: Vec<String>,
    skipped_tags: Vec<String>,
    pub exact: bool,
    pub skipped_cases: SkippedCases,
    pub list: bool,
    pub help: bool,
    only_benchmarks: bool,
    pub fail_fast: bool,
    pub shuffle_seed: Option<u64>,
    pub show_output: bool,
    pub threads: usize,
    pub format: TestFormat,
    pub colour: Colour,
    pub log_file: Option<PathBuf>,
}

impl Arguments {
    /// Reads this process's arguments, and the variables that stand for some of them.
    pub fn read() -> Result<Self, String> {
        let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let given = options().parse(words).map_err(|error| format!("{error}; see `--help`"))?;
        let has = |flag| given.opt_present(flag);
        let shuffles = has("shuffle") || is_switched_on("RUST_TEST_SHUFFLE");
        let seed = value(&given, "shuffle-seed")?.or_else(|| variable("RUST_TEST_SHUFFLE_SEED"));
        let threads = value(&given, "test-threads")?.or_else(|| variable("RUST_TEST_THREADS"));
        let usual_format = if has("quiet") { TestFormat::Terse } else { TestFormat::Pretty };
        let skipped_cases = if has("ignored") {
            SkippedCases::RunAlone
        } else if has("include-ignored") {
            SkippedCases::Run
        } else {
            SkippedCases::Skipped
        };
        Ok(Self {
            skipped: given.opt_strs("skip"),
            tags: tags(&given, "tag", "CASEBOOK_TAG"),
            skipped_tags: tags(&given, "skip-tag", "CASEBOOK_SKIP_TAG"),
            exact: has("exact"),
            skipped_cases,
            list: has("list"),
            help: has("help"),
            only_benchmarks: has("bench") && !has("test"),
            fail_fast: has("fail-fast"),
            shuffle_seed: seed.or_else(|| shuffles.then(|| fastrand::u64(..1_000_000))),
            show_output: ["no-capture", "nocapture", "show-output"].into_iter().any(has)
                || is_switched_on("RUST_TEST_NOCAPTURE"),
            threads: threads
                .or_else(|| thread::available_parallelism().ok())
                .map_or(1, NonZero::get),
            format: value(&given, "format")?.unwrap_or(usual_format),
            colour: value(&given, "color")?.unwrap_or_default(),
            log_file: value(&given, "logfile")?,
            filters: given.free,
        })
    }

    pub fn selection(&self) -> Selection {
        let mut selection =
            Selection::new(if self.exact { NameMatch::WholeTest } else { NameMatch::PartOfTest });
        selection.add(Criterion::Filter, &self.filters);
        selection.add(Criterion::Skip, &self.skipped);
        selection.add(Criterion::Tag, &self.tags);
        selection.add(Criterion::SkipTag, &self.skipped_tags);
        selection.skipped_cases = self.skipped_cases;
        if self.only_benchmarks {
            selection.names = Some(HashSet::new());
        }
        selection
    }
}

/// nextest hands a test no flags of its user's, so a variable can give these too.
fn tags(given: &Matches, flag: &str, variable: &str) -> Vec<String> {
    let listed = env::var(variable).unwrap_or_default();
    let listed = listed.split(',').filter(|tag| !tag.trim().is_empty()).map(String::from);
    given.opt_strs(flag).into_iter().chain(listed).collect()
}

/// The last value that a flag was given.
fn value<T: FromStr<Err: Display>>(given: &Matches, flag: &str) -> Result<Option<T>, String> {
    let Some(text) = given.opt_strs(flag).pop() else { return Ok(None) };
    let refusal = |why| format!("{} is not a value for `--{flag}`: {why}", quoted(&text));
    text.parse().map(Some).map_err(refusal)
}

pub(super) fn variable<T: FromStr>(name: &str) -> Option<T> {
    env::var(name).ok()?.parse().ok()
}

pub(super) fn is_switched_on(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}
