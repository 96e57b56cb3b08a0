//! The JSON of Competitive Companion, and of cph's `.prob` files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::{Content, Haul, ImportError, Test};
use crate::files;
use crate::scenario::{Settings, file_stem};
use crate::text::{quoted, with_lf};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `tests`")]
struct Problem {
    name: Option<String>,
    url: Option<String>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In what the judges call megabytes, which are mebibytes.
    memory_limit: Option<f64>,
    #[serde(default)]
    interactive: bool,
    input: Option<Stream>,
    output: Option<Stream>,
    custom_checker_path: Option<String>,
    tests: Vec<Sample>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    #[serde(alias = "pattern")]
    file_name: Option<String>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

/// Where the tests go of a file that is one of many in a folder. cph names its files `.a.cpp_HASH.prob`.
pub(super) fn folder_for(root: &Path, file: &Path) -> PathBuf {
    let above = file.strip_prefix(root).unwrap_or(file).parent().into_iter().flatten();
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let hashless = name
        .rsplit_once('_')
        .filter(|_| files::has_extension(file, &["prob"]))
        .map(|(name, _)| name);
    above
        .filter(|part| *part != ".cph")
        .collect::<PathBuf>()
        .join(file_stem(hashless.unwrap_or(&name)))
}

pub(super) fn read(path: &Path, folder: &Path, haul: &mut Haul) -> Result<(), ImportError> {
    let json = files::read_text(path).map_err(ImportError::reading(path))?;
    let problem: Problem = serde_json::from_str(&json).map_err(|error| ImportError::Malformed {
        path: path.to_owned(),
        format: "Competitive Companion or cph JSON",
        reason: error.to_string(),
    })?;

    if problem.interactive {
        haul.leave_out(path, "the problem is interactive, which a scenario cannot express");
    }
    for name in [problem.input, problem.output].into_iter().filter_map(|stream| stream?.file_name) {
        haul.leave_out(
            path,
            format_args!(
                "the contest's file {} belongs in `contest_files` in casebook.toml",
                quoted(name)
            ),
        );
    }
    if problem.custom_checker_path.is_some_and(|checker| !checker.is_empty()) {
        haul.leave_out(path, "a scenario cannot name the custom checker; pass it with `--checker`");
    }
    let time = problem
        .time_limit
        .and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1000.0).ok());
    let memory = problem.memory_limit.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64);
    let settings = Settings {
        time_limit: time.filter(|time| !time.is_zero()),
        memory_limit: memory.filter(|&bytes| bytes > 0),
        ..Settings::default()
    };
    let description: Vec<String> = [problem.name, problem.url].into_iter().flatten().collect();
    for (number, sample) in (1..).zip(problem.tests) {
        haul.tests.push(Test {
            stem: folder.join(format!("{number}")),
            description: (!description.is_empty()).then(|| description.join(", ")),
            settings,
            input: Content::Text(with_lf(sample.input.into())),
            expected: Content::Text(with_lf(sample.output.into())),
        });
    }
    Ok(())
}
