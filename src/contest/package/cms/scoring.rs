//! A CMS task's subtasks and points, from `task.yaml` or else from `gen/GEN`.

use std::collections::{BTreeSet, HashSet};

use fancy_regex::Regex;
use yaml_rust2::Yaml;

use crate::contest::package::yaml::{self, is_given, points};
use crate::contest::package::{MOST_TESTS, Package};
use crate::contest::score::{Aggregate, Group, Member};
use crate::files::read_text;
use crate::text::{counted, quoted};

/// How a whole task is scored.
pub(super) struct TaskScoring {
    pub tests: usize,
    pub group: Group,
}

#[derive(Default)]
struct Subtask {
    points: f64,
    tests: Vec<usize>,
    name: Option<String>,
    /// The names of the subtasks whose tests it has too. `*` stands for all.
    dependencies: Vec<String>,
}

/// The name by which CMS knows a test.
pub(super) fn code_name(number: usize) -> String {
    format!("{number:03}")
}

pub(super) fn groups(package: &Package, task: &Yaml) -> Result<TaskScoring, String> {
    let stated = is_given(&task["n_input"]).then(|| count(&task["n_input"])).transpose()?;
    let (kind, parameters) = (&task["score_type"], &task["score_type_parameters"]);
    // CMS uses these two keys only if all three are there.
    if let (Some(kind), true, Some(tests)) = (yaml::scalar(kind), is_given(parameters), stated) {
        return stated_scoring(package, &kind, parameters, tests);
    }
    let script = package.file("gen/GEN");
    let (tests, subtasks) = match stated {
        _ if script.exists() => {
            read_script(&read_text(&script).map_err(|why| format!("cannot read gen/GEN: {why}"))?)?
        }
        Some(tests) if !package.file("gen/cases.gen").exists() => (tests, Vec::new()),
        _ => {
            let why = "its tests are not listed in gen/GEN; generate the tests first, with `cmsMake` or task-maker, or give `n_input`";
            return Err(why.to_owned());
        }
    };
    if let Some(stated) = stated.filter(|&stated| stated != tests) {
        return Err(format!("`n_input` is {stated}, but gen/GEN lists {}", counted(tests, "test")));
    }
    let implied = if subtasks.is_empty() { "sum" } else { "min" };
    if yaml::keyword(kind).is_some_and(|kind| kind.trim_start_matches("group") != implied) {
        let why = "CMS would ignore `score_type`; give `score_type_parameters` and `n_input` with it, or remove it";
        return Err(why.to_owned());
    } else if !subtasks.is_empty() {
        return by_subtasks(tests, subtasks);
    }
    let total = if is_given(&task["total_value"]) { points(&task["total_value"])? } else { 100.0 };
    Ok(by_sum(tests, total / tests as f64))
}

fn count(value: &Yaml) -> Result<usize, String> {
    let count = yaml::scalar(value).and_then(|it| it.trim().parse().ok());
    let count = count.filter(|&count| count <= MOST_TESTS);
    count.ok_or_else(|| format!("a count of tests must be a whole number up to {MOST_TESTS}"))
}

/// The number of tests, and any subtasks. A line is a test, a comment, or a directive in capitals.
fn read_script(text: &str) -> Result<(usize, Vec<Subtask>), String> {
    let (mut tests, mut subtasks) = (0, Vec::<Subtask>::new());
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let at_line = |why: &str| format!("gen/GEN:{number}: {why}");
        let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
        let has_arguments = !arguments.trim().is_empty();
        let (directive, value) = comment.trim().split_once(':').unwrap_or_default();
        // CMS allows a space before its own directives, and task-maker allows none.
        let is_task_makers = ["STNAME:", "STDEP:"].iter().any(|it| comment.starts_with(it));
        if has_arguments && (is_task_makers || matches!(directive, "ST" | "COPY")) {
            return Err(at_line(&format!("`{directive}:` must stand on a line of its own")));
        } else if directive == "ST" {
            if subtasks.is_empty() && tests > 0 {
                return Err(at_line("the first `ST:` must come before all the tests"));
            }
            let points = points(&Yaml::String(value.to_owned())).map_err(|why| at_line(&why))?;
            subtasks.push(Subtask { points, ..Subtask::default() });
        } else if is_task_makers {
            let subtask =
                subtasks.last_mut().ok_or_else(|| at_line("no `ST:` comes before this"))?;
            let names = value.split('#').take(1).flat_map(str::split_whitespace);
            if directive == "STNAME" {
                subtask.name = Some(names.collect());
            } else {
                subtask.dependencies.extend(names.map(String::from));
            }
        } else if has_arguments || directive == "COPY" {
            if let Some(subtask) = subtasks.last_mut() {
                subtask.tests.push(tests);
            }
            tests += 1;
        }
        if tests > MOST_TESTS {
            return Err(at_line(&format!("there are more than {MOST_TESTS} tests")));
        }
    }
    add_dependencies(&mut subtasks)?;
    Ok((tests, subtasks))
}

/// As in task-maker, a subtask gets the tests of those that it depends on, directly or not.
fn add_dependencies(subtasks: &mut [Subtask]) -> Result<(), String> {
    for at in 0..subtasks.len() {
        let (mut waiting, mut seen) = (subtasks[at].dependencies.clone(), HashSet::new());
        let mut tests = BTreeSet::from_iter(subtasks[at].tests.clone());
        while let Some(name) = waiting.pop() {
            let is_named = |other: &&Subtask| name == "*" || other.name.as_ref() == Some(&name);
            let named = Vec::from_iter(subtasks.iter().filter(is_named));
            if named.len() != 1 && name != "*" {
                return Err(format!(
                    "gen/GEN: `STDEP:` needs one subtask whose `STNAME:` is {}",
                    quoted(name)
                ));
            } else if seen.insert(name) {
                tests.extend(named.iter().flat_map(|other| &other.tests));
                waiting.extend(named.iter().flat_map(|other| other.dependencies.clone()));
            }
        }
        subtasks[at].tests = tests.into_iter().collect();
    }
    Ok(())
}

fn stated_scoring(
    package: &Package,
    kind: &str,
    parameters: &Yaml,
    tests: usize,
) -> Result<TaskScoring, String> {
    match &*kind.trim().to_lowercase() {
        "sum" => return Ok(by_sum(tests, points(parameters)?)),
        "groupmin" => {}
        // Without a checker each test scores 0 or 1, so their product is their minimum.
        "groupmul" if package.judging.checkers.is_empty() => {}
        _ => {
            let supported = "`Sum` and `GroupMin` are, and `GroupMul` without a checker";
            return Err(format!("the score type {} is not supported; {supported}", quoted(kind)));
        }
    }
    let (mut subtasks, mut next) = (Vec::new(), 0);
    for parameter in parameters.as_vec().ok_or("`score_type_parameters` is not a list")? {
        let (worth, which) = match parameter {
            Yaml::Hash(_) => (&parameter["max_score"], &parameter["testcases"]),
            _ => (&parameter[0], &parameter[1]),
        };
        let members = match which {
            Yaml::String(pattern) => matching(pattern, tests)?,
            Yaml::Array(names) => names.iter().map(count).collect::<Result<_, _>>()?,
            _ => {
                let start = next;
                next += count(which)?;
                (start..next).collect()
            }
        };
        subtasks.push(Subtask { points: points(worth)?, tests: members, ..Subtask::default() });
    }
    by_subtasks(tests, subtasks)
}

/// The tests whose names start with a match.
fn matching(pattern: &str, tests: usize) -> Result<Vec<usize>, String> {
    let regex = Regex::new(&format!("^(?:{pattern})"))
        .map_err(|why| format!("the pattern {} cannot be used: {why}", quoted(pattern)))?;
    Ok((0..tests)
        .filter(|&it| regex.is_match(&code_name(it)).is_ok_and(|is_match| is_match))
        .collect())
}

fn by_sum(tests: usize, each: f64) -> TaskScoring {
    let members = (0..tests).map(|index| Member::case(index, each)).collect();
    TaskScoring { tests, group: Group { members, ..Group::default() } }
}

fn by_subtasks(tests: usize, subtasks: Vec<Subtask>) -> Result<TaskScoring, String> {
    let mut root = Group::default();
    for (number, subtask) in (1..).zip(subtasks) {
        if subtask.tests.is_empty() || subtask.tests.iter().any(|&index| index >= tests) {
            return Err(format!(
                "subtask {number} has no tests, or some beyond the task's {tests}"
            ));
        }
        root.members.push(Member::Group(Group {
            name: format!("subtask{number}"),
            members: subtask.tests.iter().map(|&it| Member::case(it, subtask.points)).collect(),
            aggregate: Aggregate::Min,
            ..Group::default()
        }));
    }
    Ok(TaskScoring { tests, group: root })
}
