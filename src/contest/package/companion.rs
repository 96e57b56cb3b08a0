//! The JSON of Competitive Companion, and of cph's `.prob` files.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{Package, PackageError, Severity, Test};
use crate::files::{self, file_stem, has_extension};
use crate::model::{Case, CaseKind, Compare, ContestFiles, Expectation, Settings, Text};
use crate::text::quoted;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `tests`")]
struct Problem {
    name: Option<String>,
    url: Option<String>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In what the judges call megabytes, which are mebibytes.
    memory_limit: Option<f64>,
    interactive: Option<bool>,
    input: Option<Stream>,
    output: Option<Stream>,
    custom_checker_path: Option<String>,
    src_path: Option<String>,
    tests: Vec<Sample>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    file_name: Option<String>,
    pattern: Option<String>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

pub(super) fn read(package: Package) -> Result<Package, PackageError> {
    let json = files::read_text(package.root()).map_err(PackageError::reading(package.root()))?;
    parse(package, &json)
}

/// A package that has no name yet takes the problem's own.
pub(super) fn parse(mut package: Package, json: &str) -> Result<Package, PackageError> {
    let path = &package.location.path.clone();
    let format = "Competitive Companion or cph JSON";
    let problem: Problem = serde_json::from_str(json).map_err(|error| {
        PackageError::malformed(package.location.shown_as.as_ref(), format, error)
    })?;
    // cph names its files `.a.cpp_HASH.prob`.
    let is_cph = has_extension(path, &["prob"]);
    if is_cph {
        let name = package.name.trim_start_matches('.').rsplit_once('_');
        let source = name.map_or(&*package.name, |(source, _)| source).to_owned();
        let written = problem.src_path.filter(|written| Path::new(written).ends_with(&source));
        package.location.source_file = Some(written.unwrap_or(source.clone()).into());
        package.name = source;
    } else if package.name.is_empty() {
        package.name = file_stem(problem.name.as_deref().unwrap_or_default());
    }

    if problem.interactive == Some(true) {
        let why = "the problem is interactive, but comes with no interactor; give one with `--interactor`";
        package.report(Severity::NeedsChecker, path, why);
    }
    if let Some(checker) = problem.custom_checker_path.filter(|it| !it.trim().is_empty()) {
        let why = "is called in a way of its own; give one of testlib's or Kattis's kind with `--checker`";
        package.report(
            Severity::NeedsChecker,
            path,
            format!("cph's checker {} {why}", quoted(checker)),
        );
    }
    for stream in problem.input.iter().chain(&problem.output) {
        if let Some(pattern) = stream.pattern.as_ref().map(quoted) {
            let advice = "`import` makes scenarios of its tests, which use the standard streams";
            package.refuse(
                path,
                format_args!("a file is named only by the pattern {pattern}; {advice}"),
            );
        }
    }
    let [input, output] = [problem.input, problem.output].map(|stream| stream?.file_name);
    match ContestFiles::new(input, output) {
        Ok(files) => package.judging.contest_files = files,
        Err(why) => package.refuse(path, why),
    }
    let time = problem.time_limit.and_then(|it| Duration::try_from_secs_f64(it / 1000.0).ok());
    let memory = problem.memory_limit.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
    package.settings = Settings {
        time_limit: time.filter(|time| !time.is_zero()),
        memory_limit: memory.filter(|&bytes| bytes > 0),
        compare: is_cph.then_some(Compare::TrimmedLines),
        ..Settings::default()
    };
    let description: Vec<String> = [problem.name, problem.url].into_iter().flatten().collect();
    let description = (!description.is_empty()).then(|| Arc::from(description.join(", ")));
    for (number, sample) in (1..).zip(problem.tests) {
        let expectation = Expectation::Output(Text::of(sample.output));
        let case = Case::new(CaseKind::Pair(Arc::default()), Text::of(sample.input), expectation);
        let case = Case { description: description.clone(), ..case };
        let test = package.test(path, number.to_string(), case);
        package.tests.push(Test { label: Some(number.to_string()), ..test });
    }
    Ok(package)
}

/// Whether a file that the user has named was meant as a problem, by its name or by its content.
pub(super) fn may_be_problem(path: &Path) -> bool {
    if has_extension(path, &["json", "prob"]) {
        return !is_other_json(path);
    }
    // A pipe can be read only once.
    !path.is_file()
        || files::read_text(path).is_ok_and(|text| serde_json::from_str::<Problem>(&text).is_ok())
}

/// Whether a file is sound JSON that was never meant as a problem, such as `package.json`.
pub(super) fn is_other_json(path: &Path) -> bool {
    let text = files::read_text(path).unwrap_or_default();
    let has_tests = |json: serde_json::Value| {
        let mut keys = json.as_object().into_iter().flat_map(|object| object.keys());
        keys.any(|key| key.eq_ignore_ascii_case("tests"))
    };
    has_extension(path, &["json"]) && serde_json::from_str(&text).is_ok_and(|it| !has_tests(it))
}
