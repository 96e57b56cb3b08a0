//! The labelled solutions under `submissions/`.

use yaml_rust2::Yaml;

use super::format::{Format, listing};
use super::yaml::{self, entries, is_given, keywords, number, scalar};
use crate::files::{has_extension, name_of};
use crate::model::{Sources, Verdict};
use crate::package::label::{ACCEPTED, CRASHED, TOO_SLOW, WRONG};
use crate::package::{Label, LabelledSolution, Package, PackageError, Rule};
use crate::text::glob_matches;

fn legacy_label(name: &str) -> Option<Label> {
    Some(match name {
        "accepted" => Label::Overall(ACCEPTED),
        "partially_accepted" => Label::Partial,
        "wrong_answer" => Label::Overall(WRONG),
        "time_limit_exceeded" => Label::Overall(TOO_SLOW),
        "run_time_error" => Label::Overall(CRASHED),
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

/// The rule with whatever these settings change.
fn changed(rule: Rule, settings: &Yaml) -> Rule {
    let verdicts = |key: &str| {
        let named = |word: String| match &*word {
            "ac" => ACCEPTED,
            "wa" => WRONG,
            "tle" => TOO_SLOW,
            "rte" => CRASHED,
            // No case can get this, so a misspelt verdict makes the label fail and is noticed.
            _ => &[Verdict::Xpass],
        };
        is_given(&settings[key])
            .then(|| keywords(&settings[key]).into_iter().flat_map(named).copied().collect())
    };
    let score = &settings["score"];
    let range = || Some([number(&score[0])?, number(&score[1])?]);
    let score = number(score).map(|exact| [exact; 2]).or_else(range);
    Rule {
        permitted: verdicts("permitted").unwrap_or(rule.permitted),
        required: verdicts("required").unwrap_or(rule.required),
        score,
        ..rule
    }
}

pub(super) fn read(package: &mut Package, format: &Format) -> Result<(), PackageError> {
    let root = package.path.join("submissions");
    let described = yaml::read(package, &root.join("submissions.yaml"))?;
    for folder in listing(&root).into_iter().filter(|folder| folder.is_dir()) {
        for path in listing(&folder) {
            if !has_extension(&path, &["h", "hpp"]) && !path.ends_with("__pycache__") {
                let name = name_of(path.strip_prefix(&root).unwrap_or(&path));
                let sources = Sources { path, ..package.solution_options.clone() };
                add(package, format, &name, sources, &described);
            }
        }
    }
    Ok(())
}

/// `name` is the solution's path from `submissions/`, which starts with its label.
fn add(package: &mut Package, format: &Format, name: &str, mut sources: Sources, described: &Yaml) {
    let label_name = name.split('/').next().unwrap_or_default().to_owned();
    let mut rules = Vec::from_iter(default_rule(&label_name));
    let (has_default, mut is_described) = (!rules.is_empty(), false);
    for (pattern, settings) in entries(described).filter(|it| glob_matches(&it.0, name)) {
        is_described = true;
        sources.language = scalar(&settings["language"]).or(sources.language);
        sources.entry_point = scalar(&settings["entrypoint"]).or(sources.entry_point);
        if has_default && pattern.trim_end_matches('/') == label_name {
            rules[0] = changed(rules[0].clone(), settings);
        } else {
            rules.push(changed(Rule::default(), settings));
        }
        for (cases, inner) in entries(settings).filter(|(_, inner)| inner.is_hash()) {
            rules.push(changed(Rule { cases: Some(cases), ..Rule::default() }, inner));
        }
    }
    let is_accepted = label_name == "accepted" && rules[0].permitted == ACCEPTED;
    let (by_rules, legacy) =
        ((!rules.is_empty()).then_some(Label::Rules(rules)), legacy_label(&label_name));
    let label =
        if format.is_final || is_described { by_rules.or(legacy) } else { legacy.or(by_rules) };
    if let Some(label) = label {
        package.solutions.push(LabelledSolution { sources, label_name, label, is_accepted });
    } else {
        let name = package.show(&sources.path);
        package.unlabelled.push(format!("{name}: its folder is not a label"));
    }
}
