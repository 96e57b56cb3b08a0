//! The JSON of Competitive Companion, and of cph's `.prob` files.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{Package, PackageError};
use crate::files::{self, file_stem, has_extension};
use crate::model::{Case, Compare, ContestFiles, Expectation, Settings, Text};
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
    let json = files::read_text(&package.path).map_err(PackageError::reading(&package.path))?;
    parse(package, &json)
}

/// A package that has no name yet takes the problem's own.
pub(super) fn parse(mut package: Package, json: &str) -> Result<Package, PackageError> {
    let path = &package.path.clone();
    let problem: Problem = serde_json::from_str(json).map_err(|error| {
        PackageError::malformed(
            package.shown_as.as_ref(),
            "Competitive Companion or cph JSON",
            error,
        )
    })?;
    // cph names its files `.a.cpp_HASH.prob`.
    let is_cph = has_extension(path, &["prob"]);
    if is_cph {
        let source = package
            .name
            .trim_start_matches('.')
            .rsplit_once('_')
            .map_or(&*package.name, |(source, _)| source)
            .to_owned();
        let written = problem.src_path.filter(|written| Path::new(written).ends_with(&source));
        (package.source_file, package.name) =
            (Some(written.unwrap_or(source.clone()).into()), source);
    } else if package.name.is_empty() {
        package.name = file_stem(problem.name.as_deref().unwrap_or_default());
    }

    if problem.interactive == Some(true) {
        package.refuse(path, "the problem is interactive, but comes with no interactor; give one with `--interactor`", true);
    }
    if let Some(checker) = problem.custom_checker_path.filter(|checker| !checker.trim().is_empty())
    {
        let why = format!(
            "cph's checker {} is called in a way of its own; give one of testlib's or Kattis's kind with `--checker`",
            quoted(checker)
        );
        package.refuse(path, why, true);
    }
    for pattern in [&problem.input, &problem.output]
        .into_iter()
        .flatten()
        .filter_map(|stream| stream.pattern.as_ref())
    {
        package.note(path, format_args!("the contest's file is named only by the pattern {}, so the standard stream is used", quoted(pattern)));
    }
    let [input, output] = [problem.input, problem.output].map(|stream| stream?.file_name);
    match ContestFiles::new(input, output) {
        Ok(files) => package.contest_files = files,
        Err(why) => package.refuse(path, why, false),
    }
    let time = problem
        .time_limit
        .and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1000.0).ok());
    let memory = problem.memory_limit.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
    package.settings = Settings {
        time_limit: time.filter(|time| !time.is_zero()),
        memory_limit: memory.filter(|&bytes| bytes > 0),
        compare: is_cph.then_some(Compare::TrimmedLines),
        ..Settings::default()
    };
    let description: Vec<String> = [problem.name, problem.url].into_iter().flatten().collect();
    let description: Option<Arc<str>> =
        (!description.is_empty()).then(|| description.join(", ").into());
    for (number, sample) in (1..).zip(problem.tests) {
        let case = Case {
            description: description.clone(),
            ..Case::new(Text::of(sample.input), Expectation::Output(Text::of(sample.output)))
        };
        let index = package.add_test(path, format!("{number}"), case);
        package.tests[index].label = Some(format!("{number}"));
    }
    Ok(package)
}
