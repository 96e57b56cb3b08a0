//! Each reader's rules, on small packages. The expected values are those of the formats' own rules.

use std::time::Duration;

use super::{Package, Search, Severity, UnstatedLimits};
use crate::contest::score::score;
use crate::contest::score::tests::outcomes;
use crate::model::{Compare, Protocol};
use crate::toolchain::BuildPurpose;

/// Reads the package that has these files, each with its text, and the `empty` ones.
fn read(files: &[(&str, &str)], empty: &str) -> Package {
    let folder = crate::sys::temporary_folder().unwrap();
    for (name, text) in empty.split_whitespace().map(|name| (name, "")).chain(files.to_vec()) {
        crate::files::create(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    Search { scenarios: None, sandbox: None }.find(folder.path()).unwrap().packages.remove(0)
}

impl Package {
    /// The points for tests that are accepted (`A`) or wrong (`W`).
    fn points_for(&self, verdicts: &str) -> f64 {
        assert_eq!(verdicts.len(), self.tests.len());
        score(self.scoring.groups.as_ref().unwrap(), &outcomes(verdicts), None).points
    }

    fn stems(&self) -> Vec<&str> {
        self.tests.iter().map(|test| test.stem.as_str()).collect()
    }
}

const KATTIS_TESTS: &str =
    "data/sample/1.in data/secret/a/10.in data/secret/a/2.in data/secret/b/1.in";

#[test]
fn kattis_takes_the_first_time_limit_that_it_finds() {
    let files = [
        ("problem.yaml", "limits: {time_limit: 1}"),
        ("domjudge-problem.ini", "timelimit = '2'"),
        (".timelimit", "3"),
    ];
    for (first, seconds) in [Some(1), Some(2), Some(3), None].into_iter().enumerate() {
        let package = read(&files[first..], KATTIS_TESTS);
        assert_eq!(package.settings.time_limit, seconds.map(Duration::from_secs));
        assert!(matches!(package.limits.unstated, UnstatedLimits::Derived(_)));
    }
}

#[test]
fn each_version_of_kattis_has_its_own_defaults() {
    for (version, multiplier, margin, checkers) in
        [("legacy", 5.0, 2.0, 0), ("2025-09", 2.0, 1.5, 1)]
    {
        let manifest = format!("problem_format_version: {version}");
        let package =
            read(&[("problem.yaml", &manifest), ("output_validators/v.py", "")], KATTIS_TESTS);
        let rule = package.limits.time_rule;
        assert_eq!((rule.multiplier, rule.margin), (multiplier, margin), "{version}");
        assert_eq!(package.judging.checkers.len(), checkers, "{version}");
        assert_eq!(package.settings.memory_limit, Some(2048 << 20));
        assert_eq!((package.limits.output, package.validation.valid_code), (Some(8 << 20), 42));
        assert_eq!(package.stems(), ["sample/1", "secret/a/10", "secret/a/2", "secret/b/1"]);
    }
}

#[test]
fn legacy_kattis_inherits_each_scoring_key_from_the_nearest_folder() {
    let files = [
        ("problem.yaml", "type: scoring"),
        (
            "data/testdata.yaml",
            "{on_reject: continue, grader_flags: ignore_sample, accept_score: 70}",
        ),
        ("data/secret/a/testdata.yaml", "{accept_score: 30, grader_flags: min}"),
    ];
    let package = read(&files, KATTIS_TESTS);
    assert_eq!(["WAAA", "AAWA", "AAAW"].map(|run| package.points_for(run)), [100.0, 70.0, 30.0]);
}

#[test]
fn kattis_2025_scores_each_group_by_its_aggregation() {
    for (of_a, of_b, points) in
        [("", "", 70.0), ("score_aggregation: sum", "", 85.0), ("", "require_pass: secret/a", 0.0)]
    {
        let files = [
            ("problem.yaml", "{problem_format_version: 2025-09, type: scoring}"),
            ("data/secret/a/test_group.yaml", &format!("max_score: 30\n{of_a}")),
            ("data/secret/b/test_group.yaml", &format!("max_score: 70\n{of_b}")),
        ];
        assert_eq!(read(&files, KATTIS_TESTS).points_for("AAWA"), points, "{of_a}{of_b}");
    }
}

const POLYGON: &str = r#"<problem><judging><testset name="tests">
    <time-limit>1500</time-limit><memory-limit>1000</memory-limit>
    <input-path-pattern>tests/%02d</input-path-pattern>
    <answer-path-pattern>tests/%02d.a</answer-path-pattern>
    <tests><test group="a" points="10"/><test group="a" points="20"/><test group="b" points="70"/></tests>
    <groups>GROUPS</groups>
</testset></judging></problem>"#;

#[test]
fn polygon_pays_each_group_by_its_policy() {
    for (groups, points) in [
        (r#"<group name="a" points-policy="each-test"/>"#, 80.0),
        (r#"<group name="a" points-policy="complete-group"/>"#, 70.0),
        (r#"<group name="b"><dependencies><dependency group="a"/></dependencies></group>"#, 10.0),
    ] {
        let package = read(&[("problem.xml", &POLYGON.replace("GROUPS", groups))], "");
        assert_eq!(package.points_for("AWA"), points, "{groups}");
        assert_eq!(package.settings.time_limit, Some(Duration::from_millis(1500)));
        assert_eq!(package.settings.memory_limit, Some(1000));
    }
}

#[test]
fn polygon_tells_a_checker_of_groups_unless_its_testlib_is_too_old() {
    for (testlib, args) in [("checker.setTestset(x);", "--testset tests --group a"), ("", "")] {
        let package = read(&[("problem.xml", POLYGON), ("files/testlib.h", testlib)], "");
        assert_eq!(package.tests[0].details().unwrap().checker_args.join(" "), args);
        assert_eq!(package.tests[0].flags_for("v"), ["--testset", "tests", "--group", "a"]);
    }
}

#[test]
fn cms_takes_its_points_from_its_manifest_or_its_script() {
    let tests = "input/input0.txt input/input1.txt output/output0.txt output/output1.txt";
    for (task, script, points) in [
        ("time_limit: 1", "1\n2", 50.0),
        ("total_value: 10", "1\n#COPY: x", 5.0),
        ("n_input: 2", "#ST: 30\n1\n# a comment\n#ST: 70\n2", 30.0),
        ("n_input: 2", "# a lone CR\r#ST: 30\r1\r#ST: 70\r2", 30.0),
        ("{n_input: 2, score_type: Sum, score_type_parameters: 7}", "", 7.0),
        ("{n_input: 2, score_type: GroupMin, score_type_parameters: [[100, 2]]}", "", 0.0),
    ] {
        let package = read(&[("task.yaml", task), ("gen/GEN", script)], tests);
        assert_eq!(package.points_for("AW"), points, "{task}");
        assert!(package.judging.contest_files.names().eq(["input.txt", "output.txt"]));
        assert_eq!(package.judging.assumed_protocol, Some(Protocol::Cms));
        assert_eq!(package.solutions.options.purpose, BuildPurpose::Submission);
    }
}

#[test]
fn dmoj_pays_a_batch_only_as_a_whole() {
    for (cases, points) in [
        ("[{}, {}, {points: 5}]", 7.0),
        ("[{points: 3, batched: [{}, {}]}, {}]", 2.0),
        ("[{batched: [{}, {}]}, {batched: [{}], dependencies: [1]}]", 0.0),
    ] {
        let manifest = format!("points: 2\nin: a\nout: a\ntest_cases: {cases}");
        let package = read(&[("init.yml", &manifest)], "a");
        assert_eq!(package.points_for("AWA"), points, "{cases}");
        assert_eq!(package.settings.compare, Some(Compare::FilledLineTokens));
        assert_eq!(package.limits.unstated, UnstatedLimits::OnJudgesSite);
    }
}

#[test]
fn a_rule_that_cannot_be_honoured_is_refused_by_name() {
    let static_validator = format!("{KATTIS_TESTS} static_validator/v.py");
    let misspelt_folder = format!("{KATTIS_TESTS} output_validater/v.py");
    let lost_dependency =
        POLYGON.replace("GROUPS", r#"<group name="b"><dependency group="c"/></group>"#);
    let run_twice = POLYGON.replace("<judging>", r#"<judging run-count="2">"#);
    for (manifest, others, name) in [
        (("problem.yaml", "type: submit-answer"), KATTIS_TESTS, "submit-answer"),
        (("problem.yaml", ""), &static_validator, "static validator"),
        (("problem.yaml", ""), &misspelt_folder, "call it output_validator"),
        (("problem.xml", &run_twice), "", "twice"),
        (("problem.xml", &lost_dependency), "", "naming another group"),
        (("task.yaml", "output_only: true"), "", "output-only"),
        (("task.yaml", "n_input: 1"), "check/manager.cpp", "communication"),
        (("init.yml", "checker: {args: {}}\rtest_cases: [{}]"), "", "lacks its `name`"),
        (("init.yml", "testcases:\n- {in: 1.in, out: 1.out}"), "1.in 1.out", "`testcases`"),
        (("init.yml", "checker: identical\ntests: []"), "1.in 1.out", "`tests`"),
        (("init.yml", "test_cases: [{}]\npoints+: 1"), "", "points+"),
    ] {
        let package = read(&[manifest], others);
        assert!(package.findings.of(&[Severity::Refusal])[0].contains(name), "{name}");
        assert_eq!(package.findings.of(&[Severity::Defect]), [""; 0]);
        assert!(package.why_not_importable().is_some(), "{name}");
    }
}

#[test]
fn loose_pairs_come_in_natural_key_and_may_lack_an_answer() {
    let package = read(&[], "10.in 10.out 2.in 2.ans 3.in 4.out notes.txt");
    assert_eq!(package.stems(), ["2", "3", "10"]);
    assert!(package.tests.iter().map(|test| test.has_answer()).eq([true, false, true]));
    assert!(!package.is_from_contest());
}
