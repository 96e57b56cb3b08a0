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
    let score = number(score)
        .map(|exact| [exact; 2])
        .or_else(|| Some([number(&score[0])?, number(&score[1])?]));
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
        let label_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for path in listing(&folder)
            .into_iter()
            .filter(|path| !has_extension(path, &["h", "hpp"]) && !path.ends_with("__pycache__"))
        {
            let name = name_of(path.strip_prefix(&root).unwrap_or(&path));
            let mut sources = Sources { path, ..package.solution_options.clone() };
            let mut rules = Vec::from_iter(default_rule(&label_name));
            let mut is_described = false;
            for (pattern, settings) in
                entries(&described).filter(|(pattern, _)| glob_matches(pattern, &name))
            {
                is_described = true;
                sources.language = scalar(&settings["language"]).or(sources.language);
                sources.entry_point = scalar(&settings["entrypoint"]).or(sources.entry_point);
                match rules.first_mut().filter(|_| {
                    pattern.trim_end_matches('/') == label_name
                        && default_rule(&label_name).is_some()
                }) {
                    Some(default) => *default = changed(default.clone(), settings),
                    None => rules.push(changed(Rule::default(), settings)),
                }
                let narrowed = entries(settings).filter(|(_, inner)| inner.is_hash());
                rules.extend(narrowed.map(|(cases, inner)| {
                    changed(Rule { cases: Some(cases), ..Rule::default() }, inner)
                }));
            }
            let is_accepted = label_name == "accepted"
                && rules.first().is_some_and(|rule| rule.permitted == ACCEPTED);
            let by_rules = (!rules.is_empty()).then_some(Label::Rules(rules));
            let label = if format.is_final || is_described {
                by_rules.or(legacy_label(&label_name))
            } else {
                legacy_label(&label_name).or(by_rules)
            };
            match label {
                Some(label) => package.solutions.push(LabelledSolution {
                    sources,
                    label_name: label_name.clone(),
                    label,
                    is_accepted,
                }),
                None => package
                    .unlabelled
                    .push(format!("{}: its folder is not a label", package.show(&sources.path))),
            }
        }
    }
    Ok(())
}
