//! Turns the folders under `data/` into groups, by the legacy rules or by the newer ones.

use yaml_rust2::Yaml;

use super::data::{Folder, FolderMember, Inherited, nearest};
use super::generators::GENERATORS;
use super::{Format, is_named, keys};
use crate::contest::package::Package;
use crate::contest::package::yaml::{is_given, keyword, number, scalar, words};
use crate::contest::score::{AfterFailure, Aggregate, Group, Member, VerdictRule};
use crate::model::ScoreRule;
use crate::text::{folded, quoted};

pub(super) fn groups(package: &mut Package, format: &Format, root: &Folder) -> Group {
    let uses_new_keys = |folder: &Folder| {
        is_named(&folder.settings_file, "test_group.yaml")
            || is_given(&folder.settings["scoring"])
            || (folder.settings_file.ends_with(GENERATORS)
                && is_given(&folder.settings["max_score"]))
    };
    let folders = root.all();
    if !format.is_final && (format.is_legacy || !folders.iter().copied().any(uses_new_keys)) {
        for Folder { settings_file, settings, .. } in &folders {
            let why = "the legacy format has no such key";
            keys::refuse_unused(package, settings_file, settings, keys::NEW_SCORING, why);
        }
        return legacy(package, format, root, &[]);
    }
    for Folder { name, settings_file, settings, .. } in &folders {
        let why = "only the legacy format has this key";
        keys::refuse_unused(package, settings_file, settings, keys::LEGACY_SCORING, why);
        let is_group = name.starts_with("secret") && name.matches('/').count() <= 1;
        if !format.is_scored || !is_group {
            let why = "only `secret` and its groups are scored, in a problem of the type `scoring`";
            keys::refuse_unused(package, settings_file, settings, keys::NEW_SCORING, why);
        }
    }
    let whole = new_root(package, format, root);
    for Folder { settings_file, settings, .. } in &folders {
        for name in required_groups(settings) {
            if format.is_scored && !folders.iter().any(|it| it.name == name) {
                package.refuse(
                    settings_file,
                    format_args!("it requires {}, which is no group", quoted(name)),
                );
            }
        }
    }
    whole
}

/// A draft keeps the same three settings under `scoring`, by other names.
fn setting<'a>(settings: &'a Yaml, key: &str, in_draft: &str) -> &'a Yaml {
    if is_given(&settings[key]) { &settings[key] } else { &settings["scoring"][in_draft] }
}

fn required_groups(settings: &Yaml) -> Vec<String> {
    words(setting(settings, "require_pass", "require-pass"))
}

fn aggregation(folder: &Folder) -> String {
    let stated = keyword(setting(&folder.settings, "score_aggregation", "aggregation"));
    stated.unwrap_or(if folder.name == "secret" { "sum" } else { "pass-fail" }.to_owned())
}

impl Folder {
    fn folders(&self) -> impl Iterator<Item = &Self> {
        self.members.iter().filter_map(|member| match member {
            FolderMember::Folder(inner) => Some(inner),
            FolderMember::Test(_) => None,
        })
    }

    /// This folder, and all those within it.
    fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.folders().flat_map(Self::all)).collect()
    }

    fn tests(&self) -> Vec<usize> {
        let tests = |member: &FolderMember| match member {
            FolderMember::Test(index) => vec![*index],
            FolderMember::Folder(inner) => inner.tests(),
        };
        self.members.iter().flat_map(tests).collect()
    }
}

fn set_score_rule(package: &mut Package, index: usize, rule: ScoreRule) {
    package.tests[index].change_details(|details| details.score = rule);
}

fn legacy(package: &mut Package, format: &Format, folder: &Folder, above: &Inherited) -> Group {
    let inherited = [above, &[(folder.settings_file.as_path(), &folder.settings)]].concat();
    let value = |key| nearest(&inherited, &[key]).map_or(&Yaml::Null, |(_, value)| value);
    let file = &folder.settings_file;
    let mut amount = |key, default| {
        let amount = number(value(key)).filter(|amount| amount.is_finite());
        if let (None, Some(text)) = (amount, scalar(value(key))) {
            package
                .refuse(file, format_args!("`{key}` is {}, which is not a number", quoted(text)));
        }
        amount.unwrap_or(default)
    };
    let (points, points_if_failed) = (amount("accept_score", 1.0), amount("reject_score", 0.0));
    let mut is_other = |key, choices| {
        nearest(&inherited, &[key])
            .is_some_and(|(file, value)| keys::is_other(package, file, value, choices))
    };
    let goes_on = is_other("on_reject", ["break", "continue"]);
    let has_own_grader = is_other("grading", ["default", "custom"]);
    let mut group = Group {
        name: folder.name.clone(),
        verdict_rule: VerdictRule::WorstFailure,
        after_failure: if goes_on { AfterFailure::Counted } else { AfterFailure::LeftOut },
        ..Group::default()
    };
    let flags = words(value("grader_flags"));
    for flag in if has_own_grader { &[] } else { &flags[..] } {
        match &*folded(flag) {
            "sum" => group.aggregate = Aggregate::Sum,
            "avg" => group.aggregate = Aggregate::Average,
            "min" => group.aggregate = Aggregate::Min,
            "max" => group.aggregate = Aggregate::Max,
            "worst_error" | "no_errors" => group.verdict_rule = VerdictRule::WorstFailure,
            "first_error" => group.verdict_rule = VerdictRule::FirstFailure,
            "always_accept" => group.verdict_rule = VerdictRule::AlwaysAccept,
            "accept_if_any_accepted" => group.accepts_any = true,
            "ignore_sample" => group.counts_only_last = above.is_empty(),
            _ => {
                let why = "is not known; correct it or remove it";
                let file = nearest(&inherited, &["grader_flags"]).map_or(&**file, |(file, _)| file);
                package.refuse(file, format_args!("the grader flag {} {why}", quoted(flag)));
            }
        }
    }
    if has_own_grader {
        group.aggregate = Aggregate::Grader(flags);
        if package.scoring.grader.is_none() {
            package.refuse(file, "`grading: custom` needs a program in graders/");
        }
    }
    let ends: Result<Vec<f64>, _> = words(value("range")).iter().map(|it| it.parse()).collect();
    match ends.as_deref() {
        Ok(&[least, most]) if least <= most => {
            group.range = format.is_scored.then_some([least, most])
        }
        Ok([]) if !format.is_legacy => group.range = Some([0.0, f64::INFINITY]),
        Ok([]) => {}
        _ => package.refuse(file, "`range` should be the lowest score and the highest"),
    }
    // A range is often inherited from far above, so it is the maximum only where nothing else tells that.
    if has_own_grader || format.requires_score {
        group.max_points = Some(group.range.map_or(f64::INFINITY, |[_, most]| most));
    }
    let rule = match format {
        Format { requires_score: true, .. } => ScoreRule::Required { least: f64::MIN },
        Format { is_legacy: false, is_scored: true, .. } => ScoreRule::Unstated,
        _ => ScoreRule::Forbidden,
    };
    for member in &folder.members {
        group.members.push(match member {
            FolderMember::Folder(inner) => {
                Member::Group(legacy(package, format, inner, &inherited))
            }
            &FolderMember::Test(index) => {
                set_score_rule(package, index, rule);
                Member::Case { index, points, points_if_failed }
            }
        });
    }
    group
}

fn new_root(package: &mut Package, format: &Format, root: &Folder) -> Group {
    let mut members = Vec::new();
    for folder in root.folders() {
        let group = if format.is_scored && folder.name == "secret" {
            new_group(package, folder)
        } else {
            worth(package, folder, "pass-fail", 0.0)
        };
        members.push(Member::Group(group));
    }
    Group { members, counts_only_last: format.is_scored, ..Group::default() }
}

fn new_group(package: &mut Package, folder: &Folder) -> Group {
    let (file, is_secret) = (&folder.settings_file, folder.name == "secret");
    let maximum = setting(&folder.settings, "max_score", "score");
    let stated = match (number(maximum), keyword(maximum)) {
        (Some(amount), _) => Some(amount),
        _ if !is_given(maximum) => None,
        (_, Some(word)) if word == "unbounded" => Some(f64::INFINITY),
        (_, word) => {
            let typed = word.map_or("as a list or a map".to_owned(), quoted);
            package.refuse(file, format!("the maximum {typed} is not a number or `unbounded`"));
            Some(f64::INFINITY)
        }
    };
    let is_pass_fail = |folder: &Folder| aggregation(folder) == "pass-fail";
    let aggregation = aggregation(folder);
    let most = stated.unwrap_or(if is_secret { 100.0 } else { f64::INFINITY });
    if !["pass-fail", "sum", "min"].contains(&&*aggregation)
        || (aggregation == "pass-fail" && most.is_infinite())
    {
        let what = format!("the aggregation {} with a maximum of {most}", quoted(&aggregation));
        package.refuse(file, what + " cannot be scored");
    }
    let has_groups = is_secret && folder.folders().any(|inner| inner.settings_file.exists());
    let mut group = worth(package, folder, &aggregation, most);
    group.requires = required_groups(&folder.settings);
    if has_groups && folder.members.len() > folder.folders().count() {
        package.refuse(file, "with groups, `secret` can hold no cases of its own");
    } else if has_groups && is_pass_fail(folder) {
        // Every case must then pass, so only a requirement outside `secret` adds anything.
        group.requires.extend(folder.folders().flat_map(|it| required_groups(&it.settings)));
        if !folder.folders().all(is_pass_fail) {
            package.refuse(file, "if `secret` is pass-fail, so must be all of its groups");
        }
    } else if has_groups {
        group.members = folder.folders().map(|it| Member::Group(new_group(package, it))).collect();
    }
    group
}

/// A group of all the folder's cases, which together are worth `most`.
fn worth(package: &mut Package, folder: &Folder, aggregation: &str, most: f64) -> Group {
    let tests = folder.tests();
    let each = if aggregation == "sum" { most / tests.len().max(1) as f64 } else { most };
    let rule = match aggregation {
        "pass-fail" if folder.name == "sample" => ScoreRule::Unstated,
        "pass-fail" => ScoreRule::Forbidden,
        _ if most.is_infinite() => ScoreRule::Required { least: 0.0 },
        _ => ScoreRule::OutOf(each),
    };
    tests.iter().for_each(|&index| set_score_rule(package, index, rule));
    Group {
        name: folder.name.clone(),
        members: tests.into_iter().map(|index| Member::case(index, each)).collect(),
        aggregate: if aggregation == "sum" { Aggregate::Sum } else { Aggregate::Min },
        max_points: Some(most),
        range: Some([0.0, most]),
        ..Group::default()
    }
}
