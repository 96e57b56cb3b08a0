//! A CMS task's subtasks and points, from `task.yaml` or else from `gen/GEN`.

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

struct Subtask {
    points: f64,
    tests: Vec<usize>,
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
    if !subtasks.is_empty() {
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

/// The number of tests, and any subtasks. A line is a test, a comment, `#COPY: FILE` or `#ST: POINTS`.
fn read_script(text: &str) -> Result<(usize, Vec<Subtask>), String> {
    let (mut tests, mut subtasks) = (0, Vec::<Subtask>::new());
    for (number, line) in (1..).zip(text.lines()) {
        let at_line = |why: &str| format!("gen/GEN:{number}: {why}");
        let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
        let (has_arguments, comment) =
            (!arguments.trim().is_empty(), comment.trim().to_uppercase());
        if let Some(written) = comment.strip_prefix("ST:") {
            if has_arguments || (subtasks.is_empty() && tests > 0) {
                return Err(at_line("`ST:` must stand on a line of its own, before its tests"));
            }
            let points = points(&Yaml::String(written.to_owned())).map_err(|why| at_line(&why))?;
            subtasks.push(Subtask { points, tests: Vec::new() });
        } else if has_arguments || comment.starts_with("COPY:") {
            if let Some(subtask) = subtasks.last_mut() {
                subtask.tests.push(tests);
            }
            tests += 1;
        }
        if tests > MOST_TESTS {
            return Err(at_line(&format!("there are more than {MOST_TESTS} tests")));
        }
    }
    Ok((tests, subtasks))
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
        subtasks.push(Subtask { points: points(worth)?, tests: members });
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
