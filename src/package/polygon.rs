//! A Polygon package, full or standard.

use std::path::{Path, PathBuf};
use std::time::Duration;

use roxmltree::{Document, Node};

use super::label::{ACCEPTED, CRASHED, TOO_SLOW, WRONG};
use super::{Label, LabelledSolution, Package, PackageError, Rule, Scoring};
use crate::files::{self, portable_name};
use crate::model::{
    Aggregate, ContestFiles, FileForm, Group, Member, PackageDetails, ScoreRule, Sources, Verdict,
};
use crate::text::quoted;

const MANIFEST: &str = "problem.xml";
const MOST_TESTS: usize = 100_000;

pub(super) fn is_package(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
}

/// The elements at a path of names below this one.
fn at<'a, 'i>(node: Node<'a, 'i>, path: &str) -> Vec<Node<'a, 'i>> {
    let children = |nodes: Vec<Node<'a, 'i>>, name: &str| {
        nodes.into_iter().flat_map(|it| it.children()).filter(|it| it.has_tag_name(name)).collect()
    };
    path.split('/').fold(vec![node], children)
}

fn text_at<'a>(node: Node<'a, '_>, path: &str) -> Option<&'a str> {
    at(node, path).first()?.text().map(str::trim)
}

fn points_of(node: Node) -> Option<f64> {
    node.attribute("points")?
        .trim()
        .parse()
        .ok()
        .filter(|points: &f64| points.is_finite() && *points >= 0.0)
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = package.path.join(MANIFEST);
    let text = files::read_text(&manifest).map_err(PackageError::reading(&manifest))?;
    let shown = package.show(&manifest);
    let malformed = |why: &dyn std::fmt::Display| {
        PackageError::malformed(shown.as_ref(), "a Polygon problem", why)
    };
    let document = Document::parse(&text).map_err(|error| malformed(&error))?;
    read_problem(&mut package, document.root_element()).map_err(|why| malformed(&why))?;
    Ok(package)
}

/// A path that the manifest gives, which must stay within the package.
fn inside(package: &Package, written: &str) -> Result<PathBuf, String> {
    if written.split(['/', '\\']).any(|part| part.is_empty() || part == ".." || part.contains(':'))
    {
        Err(format!("the path {} leads outside the package", quoted(written)))
    } else {
        Ok(package.path.join(written.replace('\\', "/")))
    }
}

fn read_problem(package: &mut Package, problem: Node) -> Result<(), String> {
    let manifest = package.path.join(MANIFEST);
    if let Some(name) = problem
        .attribute("short-name")
        .filter(|_| files::has_extension(package.shown_as.as_ref(), &["zip"]))
    {
        package.name = name.to_owned();
    }
    let judging = *at(problem, "judging").first().ok_or("it has no <judging>")?;
    let file = |attribute| {
        judging
            .attribute(attribute)
            .filter(|name| !["", "stdin", "stdout"].contains(name))
            .map(String::from)
    };
    package.contest_files = ContestFiles::new(file("input-file"), file("output-file"))?;
    if judging.attribute("run-count").is_some_and(|count| count != "1") {
        package.refuse(
            &manifest,
            "a problem that runs its solution twice by Polygon's rules is not supported",
            false,
        );
    }
    if !at(problem, "files/resources/file/assets/asset")
        .iter()
        .all(|asset| asset.attribute("name") != Some("solution"))
    {
        package.refuse(
            &manifest,
            "its solutions are built together with a grader, which is not supported",
            false,
        );
    }

    let options = Sources {
        header_folders: vec![package.path.join("files")],
        is_from_package: true,
        ..Sources::default()
    };
    let sources = |package: &Package, holder: Node| {
        let source = *at(holder, "source").first().ok_or("a program has no <source>")?;
        let language = source
            .attribute("type")
            .is_some_and(|kind| kind == "python.2" || kind == "python.pypy2")
            .then(|| "python2".to_owned());
        Ok::<_, String>(Sources {
            path: inside(package, source.attribute("path").unwrap_or_default())?,
            language,
            ..options.clone()
        })
    };
    let all = |package: &Package, path| {
        at(problem, path)
            .into_iter()
            .map(|holder| sources(package, holder))
            .collect::<Result<Vec<_>, _>>()
    };
    package.checkers = all(package, "assets/checker")?;
    package.interactor = all(package, "assets/interactor")?.pop();
    package.validators =
        [all(package, "assets/validators/validator")?, all(package, "assets/validator")?].concat();
    package.generators = all(package, "files/executables/executable")?;
    for solution in at(problem, "assets/solutions/solution") {
        let (tag, sources) =
            (solution.attribute("tag").unwrap_or_default(), sources(package, solution)?);
        match label(tag) {
            Some(rule) => {
                let (label, is_accepted) =
                    (Label::Rules(vec![rule]), matches!(tag, "main" | "accepted"));
                // The main solution makes the answers, so it comes first.
                let place = if tag == "main" { 0 } else { package.solutions.len() };
                package.solutions.insert(
                    place,
                    LabelledSolution { sources, label_name: tag.to_owned(), label, is_accepted },
                );
            }
            None if tag == "do-not-run" => {}
            None => package.note(
                &sources.path,
                format_args!("it is not judged, as the tag {} has no agreed meaning", quoted(tag)),
            ),
        }
    }

    let testsets = at(judging, "testset");
    for other in
        testsets.iter().filter_map(|it| it.attribute("name")).filter(|name| *name != "tests")
    {
        package.note(&manifest, format_args!("the testset {} is not used", quoted(other)));
    }
    let testset = testsets
        .into_iter()
        .find(|it| it.attribute("name") == Some("tests"))
        .ok_or("it has no testset named `tests`")?;
    let number = |path| {
        text_at(testset, path)
            .and_then(|text| text.parse::<u64>().ok())
            .filter(|&it| it > 0)
            .ok_or(format!("<{path}> is not a number above zero"))
    };
    package.settings.time_limit = Some(Duration::from_millis(number("time-limit")?));
    package.settings.memory_limit = Some(number("memory-limit")?);
    read_tests(
        package,
        testset,
        judging.attribute("treat-points-from-checker-as-percent") == Some("true"),
    )
}

fn label(tag: &str) -> Option<Rule> {
    let (permitted, required) = match tag {
        "main" | "accepted" => (ACCEPTED.to_vec(), Vec::new()),
        "time-limit-exceeded-or-accepted" => ([ACCEPTED, TOO_SLOW].concat(), Vec::new()),
        "wrong-answer" | "presentation-error" => (Vec::new(), WRONG.to_vec()),
        "time-limit-exceeded" => (Vec::new(), TOO_SLOW.to_vec()),
        "memory-limit-exceeded" => (Vec::new(), vec![Verdict::MemoryLimit]),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            (Vec::new(), vec![Verdict::TimeLimit, Verdict::MemoryLimit])
        }
        "rejected" => (Vec::new(), [WRONG, TOO_SLOW, CRASHED].concat()),
        _ => return None,
    };
    Some(Rule { permitted, required, ..Rule::default() })
}

/// Fills in a pattern such as `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> Option<String> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
    Some(format!("{before}{number:0width$}{after}"))
}

fn read_tests(
    package: &mut Package,
    testset: Node,
    points_are_percent: bool,
) -> Result<(), String> {
    let (listed, declared) = (at(testset, "tests/test"), at(testset, "groups/group"));
    let count = text_at(testset, "test-count")
        .and_then(|text| text.parse().ok())
        .unwrap_or(0)
        .max(listed.len());
    if count > MOST_TESTS {
        return Err(format!("it has more than {MOST_TESTS} tests"));
    }
    let mut root = Group::default();
    for number in 1..=count {
        let test = listed.get(number - 1);
        let attribute = |name| test.and_then(|test| test.attribute(name));
        let path = |element| {
            let name = text_at(testset, element).and_then(|pattern| numbered(pattern, number));
            inside(
                package,
                &name.ok_or(format!("<{element}> is not a pattern such as tests/%02d"))?,
            )
        };
        let (input, answer) = (path("input-path-pattern")?, path("answer-path-pattern")?);
        let (group, points) =
            (attribute("group"), test.and_then(|test| points_of(*test)).unwrap_or(0.0));
        let score = if points_are_percent {
            ScoreRule::OutOf(100.0)
        } else if points > 0.0 {
            ScoreRule::OutOf(points)
        } else {
            ScoreRule::Unstated
        };
        let case = package.case_of_files(
            &input,
            &answer,
            FileForm::AnyText,
            PackageDetails { score, ..PackageDetails::default() },
        );
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let index = package.add_test(
            &input,
            group.map_or(name.to_string(), |group| format!("{}/{name}", portable_name(group))),
            case,
        );
        let args = ["--testset", "tests"]
            .into_iter()
            .chain(group.into_iter().flat_map(|group| ["--group", group]));
        package.tests[index].validator_args =
            vec![(String::new(), args.map(String::from).collect())];
        package.tests[index].generated_by = attribute("cmd")
            .filter(|_| !input.exists())
            .map(|cmd| cmd.split_whitespace().map(String::from).collect());

        let is_named = |member: &Member| matches!(member, Member::Group(inner) if Some(inner.name.as_str()) == group);
        if let Some(name) = group.filter(|_| !root.members.iter().any(is_named)) {
            root.members.push(Member::Group(Group { name: name.to_owned(), ..Group::default() }));
        }
        match root.members.iter_mut().find(|member| is_named(member)) {
            Some(Member::Group(inner)) => inner.members.push(Member::case(index, points)),
            _ => root.members.push(Member::case(index, points)),
        }
    }
    for member in &mut root.members {
        let Member::Group(group) = member else { continue };
        if let Some(node) = declared.iter().find(|node| node.attribute("name") == Some(&group.name))
        {
            apply_policy(group, *node);
        }
    }
    let has_points = listed
        .iter()
        .chain(&declared)
        .any(|node| points_of(*node).is_some_and(|points| points > 0.0));
    package.scoring = if has_points {
        Scoring::ByGroups { lower_is_better: false }
    } else {
        Scoring::AllOrNothing
    };
    package.groups = Some(root);
    Ok(())
}

fn apply_policy(group: &mut Group, node: Node) {
    group.requires = at(node, "dependencies/dependency")
        .iter()
        .filter_map(|it| it.attribute("group"))
        .map(String::from)
        .collect();
    if node.attribute("points-policy") == Some("complete-group") {
        let own =
            |member: &Member| if let Member::Case { points, .. } = member { *points } else { 0.0 };
        let total = points_of(node)
            .filter(|&points| points > 0.0)
            .unwrap_or_else(|| group.members.iter().map(own).sum());
        group.members = group.cases().into_iter().map(|index| Member::case(index, total)).collect();
        group.aggregate = Aggregate::Min;
    }
}
