//! A Polygon package, full or standard.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use memchr::memmem;
use roxmltree::{Document, Node};

use super::label::{ACCEPTED, CRASHED, TOO_SLOW, WRONG};
use super::{
    AnswerSource, ExpectedResult, GeneratorCall, LabelledSolution, MOST_TESTS, Package,
    PackageError, PointsRule, Rule, SelfTest, TestRecipe, TimeBound,
};
use crate::contest::score::{Aggregate, Group, Member};
use crate::files::{self, portable_name};
use crate::model::{ContestFiles, FileForm, PairDetails, ScoreRule, Verdict};
use crate::text::quoted;
use crate::toolchain::Sources;

const MANIFEST: &str = "problem.xml";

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
    let points: f64 = node.attribute("points")?.trim().parse().ok()?;
    (points.is_finite() && points >= 0.0).then_some(points)
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = package.file(MANIFEST);
    let text = files::read_text(&manifest).map_err(PackageError::reading(&manifest))?;
    let shown = package.show(&manifest);
    let malformed = |why| PackageError::malformed(shown.as_ref(), "a Polygon problem", why);
    let document = Document::parse(&text).map_err(|error| malformed(error.to_string()))?;
    read_problem(&mut package, document.root_element()).map_err(malformed)?;
    Ok(package)
}

fn read_problem(package: &mut Package, problem: Node) -> Result<(), String> {
    let manifest = package.file(MANIFEST);
    if let Some(name) = problem.attribute("short-name")
        && files::has_extension(package.location.shown_as.as_ref(), &["zip"])
    {
        package.name = name.to_owned();
    }
    let judging = *at(problem, "judging").first().ok_or("it has no <judging>")?;
    let is_file = |name: &&str| !["", "stdin", "stdout"].contains(name);
    let file = |attribute| judging.attribute(attribute).filter(is_file).map(String::from);
    package.judging.contest_files = ContestFiles::new(file("input-file"), file("output-file"))?;
    if judging.attribute("run-count").is_some_and(|count| count != "1") {
        let why = "a problem that runs its solution twice by Polygon's rules is not supported";
        package.refuse(&manifest, why);
    }
    let assets = at(problem, "files/resources/file/assets/asset");
    if assets.iter().any(|asset| asset.attribute("name") == Some("solution")) {
        let why = "its solutions are built together with a grader, which is not supported";
        package.refuse(&manifest, why);
    }
    package.solutions.folder = "solutions";
    read_programs(package, problem)?;
    read_self_tests(package, problem)?;

    let testsets = at(judging, "testset");
    for other in testsets.iter().filter_map(|it| it.attribute("name")).filter(|it| *it != "tests") {
        package.note(&manifest, format_args!("the testset {} is not used", quoted(other)));
    }
    let testset = testsets.into_iter().find(|it| it.attribute("name") == Some("tests"));
    let testset = testset.ok_or("it has no testset named `tests`")?;
    let number = |path| match text_at(testset, path).map(str::parse::<u64>) {
        Some(Ok(number @ 1..)) => Ok(number),
        _ => Err(format!("<{path}> is not a number above zero")),
    };
    package.settings.time_limit = Some(Duration::from_millis(number("time-limit")?));
    package.settings.memory_limit = Some(number("memory-limit")?);
    // Polygon marks a right solution that takes more than half of the limit.
    package.limits.time_rule.multiplier = 2.0;
    let generators = programs_at(package, problem, "files/executables/executable")?;
    read_tests(package, judging, testset, &generators)
}

fn sources(package: &Package, holder: Node) -> Result<Sources, String> {
    let source = *at(holder, "source").first().ok_or("a program has no <source>")?;
    // The types are such as `cpp.g++17`, `cpp.gcc13-64-winlibs-g++20`, `java11` and `python.pypy3-64`.
    let kind = source.attribute("type").unwrap_or_default();
    let language = match kind.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default() {
        "python" if kind == "python.2" || kind.contains("pypy2") => Some("python2"),
        name @ ("c" | "cpp" | "go" | "java" | "kotlin" | "python" | "rust") => Some(name),
        _ => None,
    };
    let year = kind.rsplit_once("g++").map(|(_, year)| year).filter(|it| it.parse::<u8>().is_ok());
    let mut sources =
        package.program(package.inside(source.attribute("path").unwrap_or_default())?);
    sources.language = language.map(String::from);
    sources.additions.header_folders = vec![package.file("files")];
    sources.compiler.standard = year.map(|year| format!("-std=gnu++{year}"));
    if kind.contains("pypy") {
        sources.compiler.preferred_tool =
            Some(if kind.contains("pypy2") { "pypy2" } else { "pypy3" });
    }
    Ok(sources)
}

fn programs_at(package: &Package, problem: Node, path: &str) -> Result<Vec<Sources>, String> {
    at(problem, path).into_iter().map(|holder| sources(package, holder)).collect()
}

fn read_programs(package: &mut Package, problem: Node) -> Result<(), String> {
    package.judging.checkers = programs_at(package, problem, "assets/checker")?;
    package.judging.interactor = programs_at(package, problem, "assets/interactor")?.pop();
    package.validation.validators = programs_at(package, problem, "assets/validators/validator")?;
    package.validation.validators.extend(programs_at(package, problem, "assets/validator")?);
    for solution in at(problem, "assets/solutions/solution") {
        let tag = solution.attribute("tag").unwrap_or("");
        let sources =
            Sources { purpose: package.solutions.options.purpose, ..sources(package, solution)? };
        if let Some(rule) = label(tag) {
            let time_bounds = Vec::from_iter(rule.implied_side().map(TimeBound::on_all_cases));
            let solution = LabelledSolution::new(sources, tag, ExpectedResult::Rules(vec![rule]));
            let is_accepted = matches!(tag, "main" | "accepted");
            let solution = LabelledSolution { is_accepted, time_bounds, ..solution };
            // The main solution makes the answers, so it comes first.
            let place = if tag == "main" { 0 } else { package.solutions.labelled.len() };
            package.solutions.labelled.insert(place, solution);
        } else if tag != "do-not-run" {
            let why = "has no agreed meaning; give it another, or `do-not-run`";
            package.defect(&sources.path, format_args!("its tag {} {why}", quoted(tag)));
        }
    }
    Ok(())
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

/// The path that one of a testset's patterns gives to the test of this index.
fn numbered_path(
    package: &Package,
    testset: Node,
    pattern: &str,
    index: usize,
) -> Result<PathBuf, String> {
    let name = text_at(testset, pattern).and_then(|pattern| numbered(pattern, index + 1));
    package.inside(&name.ok_or(format!("<{pattern}> is not a pattern such as tests/%02d"))?)
}

fn group_options(testset: Option<&str>, group: Option<&str>) -> Vec<String> {
    let options = [("--testset", testset), ("--group", group)];
    let given = options.into_iter().filter_map(|(option, value)| Some([option, value?]));
    given.filter(|[_, value]| !value.is_empty()).flatten().map(String::from).collect()
}

/// The tests that the setter has written for the validator and for the checker.
fn read_self_tests(package: &mut Package, problem: Node) -> Result<(), String> {
    let holders = ["assets/validators/validator", "assets/validator", "assets/checker"];
    for testset in holders.iter().flat_map(|it| at(problem, &format!("{it}/testset"))) {
        for (index, node) in at(testset, "tests/test").into_iter().enumerate() {
            let path = |pattern| numbered_path(package, testset, pattern, index);
            let (input, verdict) = (path("input-path-pattern")?, node.attribute("verdict"));
            let is_checkers = testset.parent().is_some_and(|it| it.has_tag_name("checker"));
            let (answer, output) = if is_checkers {
                let output = package.text_of(&path("output-path-pattern")?, FileForm::AnyText);
                (path("answer-path-pattern")?, Some(output))
            } else {
                (input.clone(), None)
            };
            let details =
                PairDetails { score: ScoreRule::Required { least: 0.0 }, ..Default::default() };
            let case = package.case_of_files([&input, &answer], FileForm::AnyText, details);
            let mut test = package.test(&input, String::new(), case);
            let options = group_options(node.attribute("testset"), node.attribute("group"));
            test.validator_args = vec![(String::new(), options)];
            let is_valid = match verdict {
                Some("valid" | "ok") => true,
                Some("invalid" | "wrong-answer" | "presentation-error") => false,
                // The others expect the checker itself to fail, or to give some points.
                _ => continue,
            };
            package.validation.self_tests.push(SelfTest {
                test,
                output,
                is_valid,
                needs_valid_input: false,
            });
        }
    }
    Ok(())
}

fn read_tests(
    package: &mut Package,
    judging: Node,
    testset: Node,
    generators: &[Sources],
) -> Result<(), String> {
    let (listed, declared) = (at(testset, "tests/test"), at(testset, "groups/group"));
    let stated = text_at(testset, "test-count").and_then(|text| text.parse().ok());
    let count = stated.unwrap_or(0).max(listed.len());
    if count > MOST_TESTS {
        return Err(format!("it has more than {MOST_TESTS} tests"));
    }
    // An older testlib would take `--testset` for the name of a file to report to.
    let testlib = files::read_bytes(&package.file("files/testlib.h"));
    let is_testlib_old =
        testlib.is_ok_and(|code| memmem::find(&code, b"checker.setTestset").is_none());
    let mut root = Group::default();
    for index in 0..count {
        let attribute = |name| listed.get(index)?.attribute(name);
        let path = |element| numbered_path(package, testset, element, index);
        let (input, answer) = (path("input-path-pattern")?, path("answer-path-pattern")?);
        let points = listed.get(index).and_then(|test| points_of(*test)).unwrap_or(0.0);
        let args = group_options(Some("tests"), attribute("group"));
        let checker_args = if is_testlib_old { Vec::new() } else { args.clone() };
        let mut details = PairDetails { checker_args, ..PairDetails::default() };
        if judging.attribute("treat-points-from-checker-as-percent") == Some("true") {
            details.score = ScoreRule::OutOf(100.0);
        } else if points > 0.0 {
            details.score = ScoreRule::OutOf(points);
        } else if attribute("points").is_some() {
            details.score = ScoreRule::AsJury(None);
        }
        let case = package.case_of_files([&input, &answer], FileForm::AnyText, details);
        let mut stem = input.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut holder = &mut root;
        if let Some(name) = attribute("group") {
            stem = format!("{}/{stem}", portable_name(name));
            let is_it = |member: &Member| matches!(member, Member::Group(it) if it.name == name);
            let place = holder.members.iter().position(is_it).unwrap_or_else(|| {
                holder.members.push(Member::Group(Group { name: name.into(), ..Group::default() }));
                holder.members.len() - 1
            });
            let Member::Group(inner) = &mut holder.members[place] else { continue };
            holder = inner;
        }
        holder.members.push(Member::case(index, points));
        let mut test = package.test(&input, stem, case);
        test.validator_args = vec![(String::new(), args)];
        test.is_sample = Some(attribute("sample") == Some("true"));
        let command = attribute("cmd").filter(|_| !input.exists());
        if command.is_some() || !test.has_answer() {
            let generator = command.and_then(|it| generator_call(package, generators, it, index));
            let main = package.solutions.labelled.first().filter(|solution| solution.is_accepted);
            let answer = match main {
                Some(main) => AnswerSource::Solution(Box::new(main.sources.clone())),
                None => AnswerSource::Nothing,
            };
            test.recipe = Some(Arc::new(TestRecipe { generator, answer, form: FileForm::AnyText }));
        }
        package.tests.push(test);
    }
    let of_tests = listed.iter().filter_map(|test| test.attribute("group"));
    let names =
        Vec::from_iter(declared.iter().filter_map(|it| it.attribute("name")).chain(of_tests));
    for why in declared.iter().filter_map(|group| check_group(*group, &names).err()) {
        package.refuse(&package.file(MANIFEST), why);
    }
    for member in &mut root.members {
        if let Member::Group(group) = member
            && let Some(node) = declared.iter().find(|it| it.attribute("name") == Some(&group.name))
        {
            apply_policy(group, *node);
        }
    }
    let has_points = listed.iter().chain(&declared).any(|node| points_of(*node) > Some(0.0));
    let by_groups = PointsRule::ByGroups { lower_is_better: false };
    package.scoring.rule = if has_points { by_groups } else { PointsRule::AllOrNothing };
    package.scoring.groups = Some(root);
    Ok(())
}

fn generator_call(
    package: &mut Package,
    generators: &[Sources],
    command: &str,
    index: usize,
) -> Option<GeneratorCall> {
    let mut words = command.split_whitespace();
    let name = words.next().unwrap_or_default();
    let Some(program) = generators.iter().find(|it| it.path.file_stem() == Some(name.as_ref()))
    else {
        let manifest = package.file(MANIFEST);
        package.refuse(
            &manifest,
            format_args!("the package has no generator for {}", quoted(command)),
        );
        return None;
    };
    // Some generators write several tests at once, into files that are named by their numbers.
    let input_files = (1..=3).map(|width| format!("{:0width$}", index + 1)).collect();
    let call = GeneratorCall::new(program.clone(), words.map(String::from).collect());
    Some(GeneratorCall { input_files, ..call })
}

/// Refuses what would lose a group's policy or one of its dependencies.
fn check_group(group: Node, names: &[&str]) -> Result<(), String> {
    let is_known = |node: &Node| match (node.tag_name().name(), node.attribute("group")) {
        ("dependency", name) => name.is_some_and(|name| names.contains(&name)),
        (tag, _) => tag == "dependencies",
    };
    let name = quoted(group.attribute("name").unwrap_or_default());
    let policy = group.attribute("points-policy");
    if !group.descendants().skip(1).filter(Node::is_element).all(|node| is_known(&node)) {
        Err(format!("the group {name} may hold only `dependencies`, each naming another group"))
    } else if !matches!(policy, None | Some("complete-group" | "each-test")) {
        Err(format!("the `points-policy` of {name} must be `complete-group` or `each-test`"))
    } else {
        Ok(())
    }
}

fn apply_policy(group: &mut Group, node: Node) {
    for dependency in at(node, "dependencies/dependency") {
        group.requires.extend(dependency.attribute("group").map(String::from));
    }
    if node.attribute("points-policy") == Some("complete-group") {
        let stated = points_of(node).filter(|&points| points > 0.0);
        let total = stated.unwrap_or_else(|| group.members.iter().filter_map(Member::points).sum());
        group.members = group.cases().into_iter().map(|index| Member::case(index, total)).collect();
        group.aggregate = Aggregate::Min;
    }
}
