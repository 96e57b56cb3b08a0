//! The solutions under `tests/`, each with a `test.yml` that says what it should get.

use std::path::Path;
use std::time::Duration;

use yaml_rust2::Yaml;

use super::programs::in_language;
use crate::contest::package::yaml::{self, is_given, is_true, items, number};
use crate::contest::package::{
    ExpectedResult, LabelledSolution, Package, Rule, Severity, path_below,
};
use crate::files::entries_of;
use crate::model::{ScoreRule, Settings, Verdict};
use crate::text::quoted;

/// A later file's keys take the place of an earlier one's.
const FILES: [&str; 3] = ["test.yml", "test.posix.yml", "test.linux.yml"];

/// Those about feedback hold DMOJ's own wording, and are not checked.
const KEYS: &str = "language source time memory expect cases score score_cases points skip \
    feedback feedback_cases extended_feedback extended_feedback_cases required_auxiliary_executors";

pub(super) fn read(package: &mut Package) {
    package.solutions.folder = "tests";
    // The solutions state a verdict for each test, and need not include a right one.
    package.solutions.may_lack_accepted = true;
    let mut folders = entries_of(&package.file(package.solutions.folder));
    folders.retain(|folder| FILES.iter().any(|name| folder.join(name).is_file()));
    folders.sort();
    for folder in folders {
        match read_folder(package, &folder) {
            Ok(solutions) => package.solutions.labelled.extend(solutions),
            Err(why) => package.defect(&folder, format_args!("it cannot be verified: {why}")),
        }
    }
}

fn read_folder(package: &mut Package, folder: &Path) -> Result<Vec<LabelledSolution>, String> {
    let mut keys = yaml_rust2::yaml::Hash::new();
    for name in FILES {
        let file = yaml::read(package, &folder.join(name)).map_err(|error| error.to_string())?;
        keys.extend(file.into_hash().unwrap_or_default());
    }
    let test = Yaml::Hash(keys);
    if is_true(&test["skip"]) || is_given(&test["arch"]) {
        package.report(Severity::Unlabelled, folder, "it is for some systems only");
        return Ok(Vec::new());
    }
    yaml::check_keys(&test, KEYS)?;
    let codes = items(&test["expect"]);
    let label = if codes == ["CE"] {
        ExpectedResult::Overall(&[Verdict::CompileError])
    } else {
        ExpectedResult::Rules(rules(package, &test)?)
    };
    let is_plain =
        ["cases", "score", "score_cases", "points"].iter().all(|key| !is_given(&test[*key]));
    let is_accepted = is_plain && (codes.is_empty() || codes == ["AC"]);
    let label_name = if codes.is_empty() { "test.yml".to_owned() } else { codes.join(" or ") };
    let own_limits = Settings {
        time_limit: number(&test["time"]).and_then(|it| Duration::try_from_secs_f64(it).ok()),
        memory_limit: number(&test["memory"]).map(|kibibytes| (kibibytes * 1024.0) as u64),
        ..Settings::default()
    };
    let solution = |name: String| {
        let sources = in_language(package.solution(path_below(folder, &name)?), &test["language"]);
        let solution = LabelledSolution::new(sources, &label_name, label.clone());
        Ok(LabelledSolution { is_accepted, own_limits, ..solution })
    };
    items(&test["source"]).into_iter().map(solution).collect()
}

/// A rule for each test. `cases` and `score_cases` are lists, or maps from a test's number.
fn rules(package: &Package, test: &Yaml) -> Result<Vec<Rule>, String> {
    let mut rules = Vec::new();
    for (index, case) in package.tests.iter().enumerate() {
        let rule = case.details().map(|details| details.score);
        let Some(ScoreRule::AcceptedUpTo(worth)) = rule else { continue };
        let stated = |by_test: &str, for_all: &[&str]| {
            let own = &test[by_test][index + usize::from(test[by_test].is_hash())];
            let values = std::iter::once(own).chain(for_all.iter().map(|key| &test[*key]));
            values.map(items).find(|items| !items.is_empty()).unwrap_or_default()
        };
        let scores = stated("score_cases", &["score", "points"]);
        let scores = scores.iter().filter_map(|score| score.parse::<f64>().ok());
        rules.push(Rule {
            cases: Some(case.stem.clone()),
            permitted: permitted(&stated("cases", &["expect"]))?,
            shares: scores.filter(|_| worth > 0.0).map(|score| score / worth).collect(),
            ..Rule::default()
        });
    }
    Ok(rules)
}

fn permitted(codes: &[String]) -> Result<Vec<Verdict>, String> {
    let mut verdicts = Vec::from_iter(codes.is_empty().then_some(Verdict::Pass));
    for code in codes {
        verdicts.push(match &**code {
            "AC" => Verdict::Pass,
            "WA" => Verdict::WrongAnswer,
            "TLE" => Verdict::TimeLimit,
            "MLE" => Verdict::MemoryLimit,
            "OLE" => Verdict::OutputLimit,
            "RTE" | "IR" => Verdict::Crash,
            // DMOJ does not run such a test, so it may get any verdict here.
            "SC" | "*" => return Ok(Vec::new()),
            "IE" => return Err("it expects the judge itself to fail".to_owned()),
            _ => return Err(format!("the verdict {} is not known", quoted(code))),
        });
    }
    Ok(verdicts)
}
