//! A Kattis problem package, in the legacy format, the 2025-09 one, or a draft between the two.

mod data;
mod flags;
mod format;
mod keys;
mod scoring;
mod submissions;
mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use yaml_rust2::Yaml;

use super::{Package, PackageError, Scoring, TimeRule};
use crate::files;
use crate::model::{Protocol, Sources};
use crate::text::quoted;
use format::{Format, listing};
use yaml::{entries, is_given, keyword, keywords, scalar, words};

pub(super) fn is_package(root: &Path) -> bool {
    let has = |path| root.join(path).exists();
    has("data")
        && (has("problem.yaml")
            || has("domjudge-problem.ini")
            || has("data/sample")
            || has("data/secret"))
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = package.path.join("problem.yaml");
    let problem = keys::read(&mut package, &manifest, keys::PROBLEM)?;
    let ini = read_ini(&mut package)?;
    let version = keyword(&problem["problem_format_version"]).unwrap_or("legacy".to_owned());
    let is_legacy = version.starts_with("legacy");
    if !is_legacy && !["2023-07-draft", "2023-07", "2025-09"].contains(&&*version) {
        package.note(
            &manifest,
            format_args!("the format {} is not known, so it is read as 2025-09", quoted(&version)),
        );
    }
    let kinds = [keywords(&problem["validation"]), keywords(&problem["type"])].concat();
    let known = ["default", "custom", "pass-fail", "scoring", "score", "interactive", "multi-pass"];
    for kind in kinds.iter().filter(|kind| !known.contains(&kind.as_str())) {
        package.refuse(
            &manifest,
            format_args!("a problem of the kind {} cannot be judged", quoted(kind)),
            false,
        );
    }
    let is = |kind: &str| kinds.iter().any(|own| own == kind);
    let overlays = Some(package.path.join("include")).filter(|folder| folder.is_dir());
    package.solution_options = Sources {
        overlays,
        constants: constants(&problem),
        // Kattis runs Python on PyPy, and a package's labels and limits count on its speed.
        preferred_tool: Some("pypy3"),
        is_from_package: true,
        ..Sources::default()
    };
    package.protocol = Protocol::Kattis;
    read_limits(&mut package, &problem, &ini, is_legacy)?;
    if is("multi-pass") {
        package.passes = Some(
            yaml::number(&problem["limits"]["validation_passes"])
                .map_or(2, |passes| passes.clamp(1.0, 100.0) as usize),
        );
    }
    let is_scored = is("scoring") || is("score");
    let lower_is_better = ["grading", "scoring"].iter().any(|key| {
        keys::is_other(&mut package, &manifest, &problem[*key]["objective"], ["max", "min"])
    });
    package.scoring =
        if is_scored { Scoring::ByGroups { lower_is_better } } else { Scoring::AllOrNothing };

    read_programs(
        &mut package,
        is("custom") || is("interactive") || is("multi-pass"),
        is("interactive"),
        is_legacy,
    );
    let ini_flags = ini
        .get("special_compare_args")
        .into_iter()
        .flat_map(|text| text.split_whitespace())
        .map(String::from);
    let format = Format {
        is_legacy,
        is_final: !is_legacy && !version.starts_with("2023"),
        is_scored,
        has_custom_validator: package.interactor.is_some() || !package.checkers.is_empty(),
        requires_score: is("score"),
        validator_flags: words(&problem["validator_flags"]).into_iter().chain(ini_flags).collect(),
    };
    let data = data::read(&mut package, &format)?;
    package.groups = Some(scoring::groups(&mut package, &format, &data));
    submissions::read(&mut package, &format)?;
    Ok(package)
}

/// Each constant is a value, or a map of `value` and other spellings of it.
fn constants(problem: &Yaml) -> Vec<(String, String)> {
    let mut constants = Vec::new();
    for (name, value) in entries(&problem["constants"]) {
        let plain = scalar(value).or_else(|| scalar(&value["value"]));
        constants.extend(
            plain
                .into_iter()
                .flat_map(|text| [(name.clone(), text.clone()), (format!("{name}.value"), text)]),
        );
        constants.extend(
            entries(value)
                .filter_map(|(variant, text)| Some((format!("{name}.{variant}"), scalar(text)?))),
        );
    }
    constants
}

fn read_ini(package: &mut Package) -> Result<BTreeMap<String, String>, PackageError> {
    let path = package.path.join("domjudge-problem.ini");
    let text = if path.exists() {
        files::read_text(&path).map_err(PackageError::reading(&path))?
    } else {
        String::new()
    };
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let ini: BTreeMap<String, String> = pairs
        .map(|(key, value)| {
            (key.trim().to_lowercase(), value.trim().trim_matches(['"', '\'']).to_owned())
        })
        .collect();
    for key in ["special_run", "special_compare"]
        .into_iter()
        .filter(|key| ini.get(*key).is_some_and(|value| !value.is_empty()))
    {
        package.refuse(
            &path,
            format_args!("`{key}` names a program that only the DOMjudge server has"),
            true,
        );
    }
    Ok(ini)
}

fn read_limits(
    package: &mut Package,
    problem: &Yaml,
    ini: &BTreeMap<String, String>,
    is_legacy: bool,
) -> Result<(), PackageError> {
    let root = package.path.clone();
    let (limits, file) = (&problem["limits"], root.join(".timelimit"));
    let mut amount = |name: &str, text: Option<String>| {
        let text = text.filter(|text| !text.trim().is_empty())?;
        let amount = text.trim().parse::<f64>().ok().filter(|amount| (1e-3..1e7).contains(amount));
        if amount.is_none() {
            package.refuse(
                &root.join(name),
                format_args!("the limit {} is not a positive number", quoted(text.trim())),
                false,
            );
        }
        amount
    };
    let in_file = if file.exists() {
        Some(files::read_text(&file).map_err(PackageError::reading(&file))?)
    } else {
        None
    };
    let seconds = amount("problem.yaml", scalar(&limits["time_limit"]))
        .or_else(|| amount("domjudge-problem.ini", ini.get("timelimit").cloned()))
        .or_else(|| amount(".timelimit", in_file));
    let mut limit =
        |value: &Yaml, default: f64| amount("problem.yaml", scalar(value)).unwrap_or(default);
    let bytes = |mebibytes: f64| Some((mebibytes * f64::from(1 << 20)) as u64);
    let (memory, output) =
        (bytes(limit(&limits["memory"], 2048.0)), bytes(limit(&limits["output"], 8.0).min(256.0)));
    let (helper_time, helper_memory) = (
        limit(&limits["validation_time"], 60.0),
        bytes(limit(&limits["validation_memory"], 2048.0)),
    );
    let (multiplier, margin) = if is_legacy { (5.0, 2.0) } else { (2.0, 1.5) };
    let (multiplier, margin) = (
        limit(&limits["time_multiplier"], multiplier),
        limit(&limits["time_safety_margin"], margin),
    );
    package.time_rule = TimeRule {
        multiplier: limit(&limits["time_multipliers"]["ac_to_time_limit"], multiplier),
        resolution: limit(&limits["time_resolution"], 1.0),
        margin: limit(&limits["time_multipliers"]["time_limit_to_tle"], margin).max(1.0),
    };
    (package.settings.time_limit, package.settings.memory_limit) =
        (seconds.map(Duration::from_secs_f64), memory);
    (package.output_limit, package.helper_time, package.helper_memory) =
        (output, Some(Duration::from_secs_f64(helper_time)), helper_memory);
    for key in ["code", "compilation_time", "compilation_memory", "validation_output"]
        .into_iter()
        .filter(|key| is_given(&limits[*key]))
    {
        package.note(&root.join("problem.yaml"), format_args!("the limit `{key}` is not enforced"));
    }
    Ok(())
}

fn read_programs(
    package: &mut Package,
    needs_validator: bool,
    is_interactive: bool,
    is_legacy: bool,
) {
    let root = package.path.clone();
    let constants = &package.solution_options.constants;
    let program = |path: PathBuf| Sources {
        path,
        constants: constants.clone(),
        allows_scripts: true,
        is_from_package: true,
        ..Sources::default()
    };
    let is_program = |path: &PathBuf| {
        !files::has_extension(path, &["h", "hpp", "md", "txt"]) && !path.ends_with("__pycache__")
    };
    let programs_in = |name: &str| {
        listing(&root.join(name)).into_iter().filter(is_program).map(program).collect::<Vec<_>>()
    };
    let single = Some(root.join("output_validator")).filter(|folder| !listing(folder).is_empty());
    let mut validators = single
        .clone()
        .map_or_else(|| programs_in("output_validators"), |folder| vec![program(folder)]);
    let inputs = [programs_in("input_validators"), programs_in("input_format_validators")].concat();
    (package.grader, package.validators) = (programs_in("graders").pop(), inputs);

    if is_legacy && !needs_validator && single.is_none() && !validators.is_empty() {
        package.note(
            &root.join("output_validators"),
            "it is not used, as problem.yaml lacks `validation: custom`",
        );
    } else if needs_validator && (validators.is_empty() || (is_interactive && validators.len() > 1))
    {
        package.refuse(
            &root.join("problem.yaml"),
            format_args!("it needs one output validator, and has {}", validators.len()),
            true,
        );
    } else if is_interactive {
        package.interactor = validators.pop();
    } else {
        package.checkers = validators;
    }
    if root.join("static_validator").exists() {
        package.refuse(
            &root.join("static_validator"),
            "a static validator is not supported",
            false,
        );
    }
}
