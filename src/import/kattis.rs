//! A Kattis problem package, in the legacy format or the newer one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use yaml_rust2::{Yaml, YamlLoader};

use super::pairs::{Pairs, files_below};
use super::{Content, Haul, ImportError, Test};
use crate::files::{self, has_extension};
use crate::judge::Tolerance;
use crate::scenario::{Compare, Settings};
use crate::text::quoted;

const FLAG_KEYS: [&str; 3] = ["validator_flags", "output_validator_flags", "output_validator_args"];
const GROUP_KEYS: [&str; 8] = [
    "accept_score",
    "reject_score",
    "range",
    "grader_flags",
    "grading",
    "scoring",
    "max_score",
    "score_aggregation",
];

pub(super) fn is_package(root: &Path) -> bool {
    let has = |path| root.join(path).exists();
    has("data") && (has("problem.yaml") || has("data/sample") || has("data/secret"))
}

pub(super) fn read(root: &Path, haul: &mut Haul) -> Result<(), ImportError> {
    let manifest = root.join("problem.yaml");
    let problem = if manifest.exists() { read_yaml(&manifest)? } else { Yaml::Null };
    let limits = read_limits(root, &manifest, &problem, haul)?;
    name_what_is_special(root, &manifest, &problem, haul);

    let data = root.join("data");
    let mut pairs = Pairs::default();
    // The flags for a folder and all below it, or for one test, by the path from `data`.
    let mut flags: BTreeMap<PathBuf, (PathBuf, Vec<String>)> = BTreeMap::new();
    let mut descriptions = BTreeMap::new();
    for file in files_below(&data, haul) {
        let below = file.strip_prefix(&data).unwrap_or(&file);
        let is_group = file.ends_with("testdata.yaml") || file.ends_with("test_group.yaml");
        if !(is_group || below.starts_with("sample") || below.starts_with("secret")) {
            haul.leave_out(&file, "only data/sample and data/secret hold cases");
        } else if has_extension(&file, &["yaml"]) {
            let yaml = read_yaml(&file)?;
            let scope = if is_group {
                below.parent().unwrap_or(below).to_owned()
            } else {
                below.with_extension("")
            };
            flags.extend(flags_in(&yaml).map(|words| (scope, (file.clone(), words))));
            let lost: Vec<&str> = GROUP_KEYS
                .into_iter()
                .chain(["args"])
                .filter(|key| !yaml[*key].is_badvalue())
                .collect();
            if !lost.is_empty() {
                haul.leave_out(
                    &file,
                    format_args!("a scenario cannot express {}", lost.join(", ")),
                );
            }
        } else if has_extension(&file, &["desc"]) {
            let text = files::read_text(&file).map_err(ImportError::reading(&file))?;
            descriptions.insert(below.with_extension(""), text.trim().to_owned());
        } else if !pairs.offer(&data, &file, &["ans"]) {
            haul.leave_out(&file, "not a test's .in or .ans file");
        }
    }

    let common = flags_in(&problem).unwrap_or_default();
    let mut comparisons = BTreeMap::new();
    for (stem, input, answer) in pairs.matched(haul) {
        let nearest = stem.ancestors().find_map(|scope| flags.get(scope));
        let (origin, own) = nearest.map_or((&manifest, &[][..]), |(file, words)| (file, words));
        let settings = comparisons
            .entry(origin)
            .or_insert_with(|| comparison(&[&common, own].concat(), origin, haul));
        let (description, settings) = (descriptions.remove(&stem), settings.or(limits));
        haul.tests.push(Test {
            stem,
            description,
            settings,
            input: Content::File(input),
            expected: Content::File(answer),
        });
    }
    Ok(())
}

fn read_yaml(path: &Path) -> Result<Yaml, ImportError> {
    let text = files::read_text(path).map_err(ImportError::reading(path))?;
    let malformed = |error: yaml_rust2::ScanError| ImportError::Malformed {
        path: path.to_owned(),
        format: "YAML",
        reason: error.to_string(),
    };
    Ok(YamlLoader::load_from_str(&text)
        .map_err(malformed)?
        .into_iter()
        .next()
        .unwrap_or(Yaml::Null))
}

/// The words of a string or of a list.
fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => {
            text.split_whitespace().map(String::from).collect()
        }
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Array(items) => items.iter().flat_map(words).collect(),
        _ => Vec::new(),
    }
}

fn flags_in(yaml: &Yaml) -> Option<Vec<String>> {
    FLAG_KEYS.into_iter().map(|key| &yaml[key]).find(|value| !value.is_badvalue()).map(words)
}

fn read_limits(
    root: &Path,
    manifest: &Path,
    problem: &Yaml,
    haul: &mut Haul,
) -> Result<Settings, ImportError> {
    let mut amount = |path: &Path, text: String| {
        let amount = text.trim().parse::<f64>().ok().filter(|amount| (1e-3..1e7).contains(amount));
        if amount.is_none() && !text.trim().is_empty() {
            haul.leave_out(
                path,
                format_args!("the limit {} is not a positive number", quoted(text.trim())),
            );
        }
        amount
    };
    let mut seconds = amount(manifest, words(&problem["limits"]["time_limit"]).join(" "));
    let mebibytes = amount(manifest, words(&problem["limits"]["memory"]).join(" "));
    let file = root.join(".timelimit");
    if seconds.is_none() && file.exists() {
        seconds = amount(&file, files::read_text(&file).map_err(ImportError::reading(&file))?);
    }
    let others = problem["limits"]
        .as_hash()
        .into_iter()
        .flat_map(|limits| limits.keys())
        .filter_map(Yaml::as_str);
    for key in others.filter(|key| !["time_limit", "memory"].contains(key)) {
        haul.leave_out(
            manifest,
            format_args!("a scenario cannot express the limit {}", quoted(key)),
        );
    }
    Ok(Settings {
        time_limit: seconds.map(Duration::from_secs_f64),
        memory_limit: mebibytes.map(|mebibytes| (mebibytes * f64::from(1 << 20)) as u64),
        ..Settings::default()
    })
}

fn name_what_is_special(root: &Path, manifest: &Path, problem: &Yaml, haul: &mut Haul) {
    let kinds = [words(&problem["validation"]), words(&problem["type"])].concat();
    let folder = ["output_validator", "output_validators"]
        .into_iter()
        .map(|name| root.join(name))
        .find(|path| path.exists());
    if folder.is_some() || kinds.iter().any(|kind| kind == "custom") {
        haul.needs_checker = true;
        let why = "a scenario cannot name the custom output validator; build it and pass it with `--checker`";
        haul.leave_out(folder.as_deref().unwrap_or(manifest), why);
    }
    for kind in
        kinds.iter().filter(|kind| !["default", "custom", "pass-fail"].contains(&kind.as_str()))
    {
        let instead =
            if kind.starts_with("scor") { "; `--score` weighs all cases equally" } else { "" };
        haul.leave_out(
            manifest,
            format_args!(
                "a scenario cannot express a problem of the kind {}{instead}",
                quoted(kind)
            ),
        );
    }
}

/// The comparison that the default validator makes under these flags, or the nearest one.
fn comparison(flags: &[String], origin: &Path, haul: &mut Haul) -> Settings {
    let (mut ignore_case, mut spaces_count) = (true, false);
    let (mut absolute, mut relative) = (None, None);
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => ignore_case = false,
            "space_change_sensitive" => spaces_count = true,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let bound = flags
                    .next()
                    .and_then(|word| word.parse().ok())
                    .filter(|&it| Tolerance::new(it, it).is_some());
                if bound.is_none() {
                    haul.leave_out(origin, format_args!("{flag} is not followed by a tolerance"));
                }
                absolute = bound.filter(|_| !flag.contains("relative")).or(absolute);
                relative = bound.filter(|_| !flag.contains("absolute")).or(relative);
            }
            _ => haul.leave_out(
                origin,
                format_args!("a scenario cannot express the validator flag {}", quoted(flag)),
            ),
        }
    }
    let tolerance = absolute
        .or(relative)
        .and_then(|_| Tolerance::new(absolute.unwrap_or(0.0), relative.unwrap_or(0.0)));
    if spaces_count && tolerance.is_some() {
        haul.leave_out(origin, "a scenario cannot express space_change_sensitive together with a tolerance, so spaces will not count");
    }
    let compare =
        if spaces_count && tolerance.is_none() { Compare::Exact } else { Compare::Tokens };
    Settings {
        compare: Some(compare),
        tolerance,
        ignore_case: ignore_case.then_some(true),
        ..Settings::default()
    }
}
