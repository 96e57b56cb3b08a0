//! The labelled solutions under `submissions/`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use yaml_rust2::Yaml;

use super::{Format, child, keys, listing, programs_in};
use crate::contest::package::label::{ACCEPTED, CRASHED, TOO_SLOW, WRONG};
use crate::contest::package::yaml::{self, entries, is_given, keyword, keywords, number, scalar};
use crate::contest::package::{
    ExpectedResult, LabelledSolution, Package, PackageError, Rule, Severity, Side, TimeBound,
};
use crate::files::{glob_matches, has_extension, name_of};
use crate::model::Verdict;
use crate::text::{folded, quoted};
use crate::toolchain::Sources;

/// What `submissions.yaml` says under one pattern.
struct Description {
    pattern: String,
    /// The keys that are about all cases.
    settings: Yaml,
    /// The same under each pattern of cases.
    of_cases: Vec<(String, Yaml)>,
}

const LABELS: &str = "accepted partially_accepted wrong_answer time_limit_exceeded run_time_error \
    rejected brute_force";

fn legacy_label(name: &str) -> Option<ExpectedResult> {
    Some(match name {
        "accepted" => ExpectedResult::Overall(ACCEPTED),
        "partially_accepted" => ExpectedResult::Partial,
        "wrong_answer" => ExpectedResult::Overall(WRONG),
        "time_limit_exceeded" => ExpectedResult::Overall(TOO_SLOW),
        "run_time_error" => ExpectedResult::Overall(CRASHED),
        _ => return None,
    })
}

fn default_rule(name: &str) -> Option<Rule> {
    let required = match name {
        "accepted" => Vec::new(),
        "wrong_answer" => WRONG.to_vec(),
        "time_limit_exceeded" => TOO_SLOW.to_vec(),
        "run_time_error" => CRASHED.to_vec(),
        "rejected" => [WRONG, TOO_SLOW, CRASHED].concat(),
        "brute_force" => [TOO_SLOW, CRASHED].concat(),
        _ => return None,
    };
    Some(Rule { permitted: [ACCEPTED, &required].concat(), required, ..Rule::default() })
}

fn verdicts_named(word: &str) -> Option<&'static [Verdict]> {
    Some(match word {
        "ac" => ACCEPTED,
        "wa" => WRONG,
        "tle" => TOO_SLOW,
        "rte" => CRASHED,
        _ => return None,
    })
}

fn score_range(score: &Yaml) -> Option<[f64; 2]> {
    match score.as_vec().map(Vec::as_slice) {
        Some([least, most]) => Some([number(least)?, number(most)?]),
        _ => number(score).map(|exact| [exact; 2]),
    }
}

/// The rule with whatever these settings change.
fn changed(rule: Rule, settings: &Yaml) -> Rule {
    let verdicts = |key: &str| {
        let words = keywords(&settings[key]);
        let verdicts = words.iter().filter_map(|word| verdicts_named(word)).flatten();
        is_given(&settings[key]).then(|| verdicts.copied().collect())
    };
    Rule {
        permitted: verdicts("permitted").unwrap_or(rule.permitted),
        required: verdicts("required").unwrap_or(rule.required),
        score: score_range(&settings["score"]),
        message: scalar(&settings["message"]),
        ..rule
    }
}

pub(super) fn read(package: &mut Package, format: &Format) -> Result<(), PackageError> {
    package.solutions.folder = "submissions";
    let root = child(package.root(), package.solutions.folder);
    let file = child(&root, "submissions.yaml");
    let descriptions = read_descriptions(package, format, &file)?;
    let mut names = Vec::new();
    for folder in listing(&root) {
        if folder.is_file() && !has_extension(&folder, &["yaml", "md", "txt", "h", "hpp"]) {
            package.report(Severity::Unlabelled, &folder, "it is in no label's folder");
        }
        for path in programs_in(&folder) {
            let name = name_of(path.strip_prefix(&root).unwrap_or(&path));
            let sources = package.solution(path);
            add(package, format, &name, sources, &descriptions);
            names.push(name);
        }
    }
    for Description { pattern, .. } in &descriptions {
        // One of the usual labels may be described before it has a solution.
        let is_label = default_rule(pattern.trim_end_matches(['/', '*'])).is_some();
        if !is_label && !names.iter().any(|name| glob_matches(pattern, name)) {
            report_fault(package, &file, format_args!("{} matches no solution", quoted(pattern)));
        }
    }
    Ok(())
}

/// The accepted solution that is marked as the model, or else the first.
pub(super) fn model_solution(package: &Package) -> Option<PathBuf> {
    let root = child(package.root(), "submissions");
    let described = yaml::read(package, &child(&root, "submissions.yaml")).ok()?;
    let is_model = |path: &PathBuf| {
        let name = name_of(path.strip_prefix(&root).unwrap_or(path));
        entries(&described).any(|(pattern, settings)| {
            yaml::is_true(&settings["model_solution"]) && glob_matches(&pattern, &name)
        })
    };
    programs_in(&child(&root, "accepted")).min_by_key(|path| !is_model(path))
}

fn read_descriptions(
    package: &mut Package,
    format: &Format,
    file: &Path,
) -> Result<Vec<Description>, PackageError> {
    let all = yaml::read(package, file)?;
    if is_given(&all) && !all.is_hash() {
        package.refuse(file, "it should be a map from patterns to their settings");
    }
    let mut descriptions = Vec::new();
    for (pattern, mut settings) in entries(&all).map(|(pattern, it)| (pattern, it.clone())) {
        let mut of_cases = Vec::new();
        for (cases, inner) in entries(&settings.clone()) {
            if inner.is_hash() && folded(&cases) != "authors" {
                if !package.tests.iter().any(|test| glob_matches(&cases, &test.stem)) {
                    report_fault(package, file, format_args!("{} matches no test", quoted(&cases)));
                }
                if let Some(map) = settings.as_mut_hash() {
                    map.retain(|key, _| scalar(key).as_ref() != Some(&cases));
                }
                of_cases.push((cases, checked(package, format, file, inner.clone())));
            }
        }
        let settings = checked(package, format, file, settings);
        descriptions.push(Description { pattern, settings, of_cases });
    }
    Ok(descriptions)
}

/// The settings with their keys in lower case. Whatever would not be checked is a defect.
fn checked(package: &mut Package, format: &Format, file: &Path, settings: Yaml) -> Yaml {
    let settings = keys::checked(package, file, settings, keys::SUBMISSION);
    for key in ["permitted", "required"].into_iter().filter(|key| is_given(&settings[*key])) {
        let words = keywords(&settings[key]);
        if words.is_empty() || !words.iter().all(|word| verdicts_named(word).is_some()) {
            report_fault(
                package,
                file,
                format_args!("`{key}` should list some of AC, WA, TLE and RTE"),
            );
        }
    }
    if is_given(&settings["score"]) && score_range(&settings["score"]).is_none() {
        report_fault(
            package,
            file,
            "`score` should be a number, or a list of the lowest and the highest",
        );
    }
    let use_for_limit = &settings["use_for_time_limit"];
    if is_given(use_for_limit)
        && !["true", "false", "lower", "upper"]
            .contains(&&*keyword(use_for_limit).unwrap_or_default())
    {
        report_fault(
            package,
            file,
            "`use_for_time_limit` should be `true`, `false`, `lower` or `upper`",
        );
    }
    if !format.is_scored && is_given(&settings["score"]) {
        report_fault(package, file, "`score` should not be given, as the problem is not scored");
    }
    if !package.judging.has_program() && is_given(&settings["message"]) {
        let why = "only a package's own output validator writes the messages that it is about";
        report_fault(package, file, format_args!("`message` should not be given, as {why}"));
    }
    settings
}

/// `name` is the solution's path from `submissions/`, which starts with its label.
fn add(
    package: &mut Package,
    format: &Format,
    name: &str,
    mut sources: Sources,
    descriptions: &[Description],
) {
    let label_name = name.split('/').next().unwrap_or_default();
    let folder = folded(label_name);
    // Each rule comes with the settings that it has been made from.
    let mut rules = Vec::from_iter(default_rule(&folder).map(|rule| (rule, &Yaml::Null)));
    let (has_default, mut is_described) = (!rules.is_empty(), false);
    for Description { pattern, settings, of_cases } in descriptions {
        if !glob_matches(pattern, name) {
            continue;
        }
        is_described = true;
        sources.language = keyword(&settings["language"]).or(sources.language);
        sources.entry_point = scalar(&settings["entrypoint"]).or(sources.entry_point);
        if has_default && pattern.trim_end_matches('/') == label_name {
            rules[0] = (changed(rules[0].0.clone(), settings), settings);
        } else {
            rules.push((changed(Rule::default(), settings), settings));
        }
        for (cases, inner) in of_cases {
            rules.push((
                changed(Rule { cases: Some(cases.clone()), ..Rule::default() }, inner),
                inner,
            ));
        }
    }
    let is_accepted = folder == "accepted" && rules[0].0.permitted == ACCEPTED;
    let time_bounds = time_bounds(&rules, format);
    let rules = Vec::from_iter(rules.into_iter().map(|(rule, _)| rule));
    let (by_rules, legacy) =
        ((!rules.is_empty()).then_some(ExpectedResult::Rules(rules)), legacy_label(&folder));
    let label =
        if format.is_final || is_described { by_rules.or(legacy) } else { legacy.or(by_rules) };
    let is_misspelt = |label: &&str| strsim::osa_distance(label, &folder) <= 2;
    if let Some(label) = label {
        let solution = LabelledSolution::new(sources, label_name, label);
        package.solutions.labelled.push(LabelledSolution { is_accepted, time_bounds, ..solution });
    } else if let Some(meant) = LABELS.split_whitespace().find(is_misspelt) {
        package
            .defect(&sources.path, format_args!("its folder is no label; did you mean `{meant}`?"));
    } else {
        package.report(Severity::Unlabelled, &sources.path, "its folder is not a label");
    }
}

fn time_bounds(rules: &[(Rule, &Yaml)], format: &Format) -> Vec<TimeBound> {
    let mut time_bounds = Vec::new();
    for (rule, settings) in rules {
        let side = match keyword(&settings["use_for_time_limit"]).as_deref() {
            Some("false") => None,
            Some("lower") => Some(Side::Lower),
            Some("upper") => Some(Side::Upper),
            _ if format.is_final || rule.permitted == ACCEPTED && rule.cases.is_none() => {
                rule.implied_side()
            }
            // In the older formats, only accepted solutions make the limit longer.
            _ => rule.implied_side().filter(|&side| side == Side::Upper),
        };
        time_bounds.extend(side.map(|side| TimeBound { side, cases: rule.cases.clone() }));
    }
    // A pattern that only opts out would have no effect unless it covered the label's own rule.
    let only_opts_out = |(rule, settings): &(Rule, &Yaml)| {
        keyword(&settings["use_for_time_limit"]).as_deref() == Some("false")
            && rule.cases.is_none()
            && rule.implied_side().is_none()
    };
    if rules.iter().any(only_opts_out) {
        time_bounds.retain(|bound| bound.cases.is_some());
    }
    time_bounds
}

fn report_fault(package: &mut Package, file: &Path, what: impl Display) {
    package.report(Severity::FaultyLabel, file, what);
}
