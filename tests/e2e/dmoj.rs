//! DMOJ's problems. Unless a test says otherwise, `cat` is the solution, so it passes a case whose
//! two files are the same.

use crate::judge::zip;
use crate::support::Project;

crate::trials![
    points_batches_and_dependencies_give_the_mark,
    a_batch_of_pretests_keeps_its_points_and_stops_nothing,
    a_failure_leaves_nothing_to_the_rest_of_its_batch,
    an_archives_tests_are_found_by_name_and_imported,
    built_in_checkers_apply_to_each_case,
    #[cfg(unix)]
    built_in_checkers_take_bytes_and_doubles_as_dmoj_does,
    a_bridged_checker_gives_partial_points,
    a_python_checker_is_called_as_dmoj_calls_it => ["python3"],
    a_linked_stream_may_be_used_or_not,
];

/// `RIGHT` and `WRONG` stand for the files of a case that `cat` passes, and of one that it fails.
fn problem(init: &str) -> Project {
    let project = Project::new();
    let init = init.replace("RIGHT", "in: a, out: a").replace("WRONG", "in: a, out: b");
    project.write("p/init.yml", init).write("p/a", "1 2").write("p/b", "2 1\r\n");
    project.write("casebook.toml", "[problem.p]\ntime_limit = '10s'\nmemory_limit = '1GiB'");
    project
}

fn mark(project: &Project, solution: &str) -> String {
    let run = project.run(&format!("judge {solution} --tests p --format json"));
    assert!(run.marks().len() == 1, "{}", run.err);
    run.marks().remove(0)
}

fn points_batches_and_dependencies_give_the_mark() {
    let batch = |cases, more| format!("{{batched: [{cases}], {more}}}");
    let (good, bad) =
        (batch("{RIGHT}, {RIGHT}", "points: 10"), batch("{RIGHT}, {WRONG}", "points: 20"));
    let needing = |batches| batch("{RIGHT}", batches);
    for (cases, points) in [
        ("{RIGHT, points: 5}, {RIGHT, points: 20}, {WRONG, points: 75}".to_owned(), 25),
        ("{RIGHT}, {WRONG}, {RIGHT}".to_owned(), 6),
        (format!("{good}, {bad}, {{RIGHT}}"), 13),
        (
            format!(
                "{good}, {bad}, {}, {}",
                needing("dependencies: [1]"),
                needing("dependencies: [1, 2], points: 50")
            ),
            13,
        ),
        // A failure that is worth nothing ends the judging.
        (format!("{{RIGHT}}, {{WRONG, points: 0}}, {{RIGHT}}, {good}"), 3),
        (format!("{{RIGHT, points: 0}}, {bad}, {good}"), 10),
    ] {
        let project = problem(&format!("points: 3\ntest_cases: [{cases}]"));
        assert_eq!(mark(&project, "cat"), format!("wrong-answer {points}"), "{cases}");
    }
    let project = problem("test_cases: [{RIGHT}]\npretest_test_cases: [{WRONG, points: 9}]");
    assert_eq!(mark(&project, "cat"), "wrong-answer 0");
}

/// `Problem.cases` zeroes the points of each entry, and the tests within a batch read theirs from
/// its settings.
fn a_batch_of_pretests_keeps_its_points_and_stops_nothing() {
    for (pretest, wanted) in [("WRONG", "wrong-answer 90"), ("RIGHT", "pass 100")] {
        let project = problem(&format!(
            "pretest_test_cases: [{{points: 10, batched: [{{{pretest}}}]}}]
test_cases: [{{RIGHT, points: 90}}]"
        ));
        assert_eq!(mark(&project, "cat"), wanted);
    }
}

/// A batch earns the least of its tests, and DMOJ gives 0 to those that it skips.
fn a_failure_leaves_nothing_to_the_rest_of_its_batch() {
    let half = "{in: a, out: two-lines}";
    for (tests, points) in [(format!("{half}, {{RIGHT}}"), 0), (format!("{{RIGHT}}, {half}"), 5)] {
        let project = problem(&format!(
            "checker: linecount\ntest_cases: [{{points: 10, batched: [{tests}]}}]"
        ));
        project.write("p/two-lines", "1 2\n3\n");
        assert_eq!(mark(&project, "cat"), format!("wrong-answer {points}"), "{tests}");
    }
    let project = problem("test_cases: [{batched: [{RIGHT, points: 0}, {RIGHT, points: 5}]}]");
    project.run("judge cat --tests p").exits(2).warns("the tests of a batch differ in `points`");
}

fn an_archives_tests_are_found_by_name_and_imported() {
    let project = problem("archive: t.zip\ntest_cases: {case_points: [30, 70]}");
    let files = [
        ("t.1.1.in", "a"),
        ("t.1.1.out", "a"),
        ("t.1.2.in", "b"),
        ("t.1.2.out", "b\n"),
        ("t.2.in", "c"),
        ("t.2.out", "d"),
    ];
    project.write("p/t.zip", zip(&files));
    assert_eq!(mark(&project, "cat"), "wrong-answer 30");
    project.run("judge cat --tests p").prints("FAIL  p/t.zip/t.2.in");

    let printed = project.run("import p").exits(0).prints("Imported 3 cases").out;
    let lines = &printed[printed.find("[problem.p]").unwrap()..printed.find("Next:").unwrap()];
    project.write("casebook.toml", lines).run("run --score --program cat").prints("30/100");
}

fn built_in_checkers_apply_to_each_case() {
    let project = problem(
        "test_cases:
- {in: c, out: a}
- {in: d, out: a}
- {in: d, out: a, checker: {name: floats, args: {precision: 2}}}
- {in: d, out: a, checker: floatsabs}
- {in: c, out: a, checker: identical}
- {WRONG, checker: {name: sorted, args: {split_on: whitespace}}}
- {in: e, out: f, checker: linecount, points: 8}",
    );
    project
        .write("p/c", "\n1  2\n")
        .write("p/d", "1.001 2")
        .write("p/e", "1\r2")
        .write("p/f", "1\n2\n3\n4");
    let (pass, wrong) = ("pass", "wrong-answer");
    let run = project.run("judge cat --tests p --format json");
    assert_eq!(
        run.verdicts(&[pass, wrong, pass, wrong, wrong, pass, wrong]).marks(),
        ["wrong-answer 7"]
    );
    project.run("import p").exits(2).warns("scenarios cannot express its checker");
}

/// Each verdict follows from the checker's source in `dmoj/checkers/`. DMOJ mends the line ends of
/// the answer, and leaves the output as it is. On Windows, C would change the line ends itself.
#[cfg(unix)]
fn built_in_checkers_take_bytes_and_doubles_as_dmoj_does() {
    let tenth = "{name: floatsabs, args: {precision: 1}}";
    let cases = [
        ("standard", "1\n2\n", "1\r2", true),
        ("standard", "1 2\n", "1\r2", false),
        ("standard", "\u{feff}1\n", "1\n", false),
        ("standard", "\u{feff}1\n", "\u{feff}1\n", true),
        ("identical", "1\r\n", "1\r\n", false),
        ("identical", "1\r\n", "1\n", true),
        ("rstripped", "1\n2\n", "1\r\n2\r\n", false),
        ("linecount", "1\n", "\x0b1\n", true),
        // In doubles 1.1 - 1.0 is a little more than 0.1, and 10^18 + 1 is 10^18.
        (tenth, "1.0", "1.1", false),
        (tenth, "1000000000000000000", "1000000000000000001", true),
        ("floats", "nan", "nan\n", false),
        ("floats", "inf", "inf\n", false),
        ("floatsrel", "inf", "Infinity", true),
        ("floats", "1000", "1_000", true),
        ("floats", "1000", "1__000", false),
        ("floats", "1\n2\n", "1\n \n2\n", false),
        ("floats", "1\n2\n", "1\n\n2\n", true),
    ];
    let project = problem("");
    let mut init = "test_cases:\n".to_owned();
    for (at, (checker, answer, output, _)) in cases.iter().enumerate() {
        init += &format!("- {{in: {at}.in, out: {at}.out, checker: {checker}}}\n");
        let codes = String::from_iter(output.bytes().map(|byte| format!("{byte} ")));
        project.write(format!("p/{at}.in"), codes).write(format!("p/{at}.out"), answer);
    }
    project.write("p/init.yml", init);
    project.c_program("say.c", r#"for (int byte; scanf("%d", &byte) == 1;) putchar(byte);"#);
    let wanted = cases.map(|(.., passes)| if passes { "pass" } else { "wrong-answer" });
    project.run("judge say.c --tests p --format json").verdicts(&wanted);
}

fn a_bridged_checker_gives_partial_points() {
    for (args, body, wanted) in [
        ("type: testlib", r#"fputs("points 4", stderr); return 7;"#, "pass 4"),
        ("type: testlib", r#"fputs("points 11", stderr); return 7;"#, "checker-error 0"),
        ("type: coci", r#"fputs("partial 1/5", stderr); return 7;"#, "pass 2"),
        (
            "type: peg",
            r#"return fgetc(fopen(args[1], "r")) != fgetc(fopen(args[2], "r")) + 1;"#,
            "pass 10",
        ),
        ("flags: [-DCODE=1]", "return CODE;", "wrong-answer 0"),
        ("type: default", "return 2;", "checker-error 0"),
        ("type: default", r#"fputs("points 4", stderr); return 7;"#, "checker-error 0"),
        ("type: testlib", "return 2;", "wrong-answer 0"),
        (
            "args_format_string: '{answer_file} {output_file} x'",
            r#"return fgetc(fopen(args[1], "r")) != fgetc(fopen(args[2], "r")) + 1 || *args[3] != 'x';"#,
            "pass 10",
        ),
    ] {
        let checker = format!("checker: {{name: bridged, args: {{files: c.c, lang: C, {args}}}}}");
        let project = problem(&format!("{checker}\ntest_cases: [{{WRONG, points: 10}}]"));
        assert_eq!(mark(project.c_program("p/c.c", body), "cat"), wanted, "{args}");
    }
}

fn a_python_checker_is_called_as_dmoj_calls_it() {
    let project =
        problem("checker: {name: c.py, args: {part: 4}}\ntest_cases: [{WRONG, points: 8}]");
    for (result, wanted) in [
        ("output == judge_input == b'1 2\\n' and answer == b'2 1\\n'", "pass 8"),
        ("print('points 8') is not None", "wrong-answer 0"),
        ("CheckerResult(True, point_value / part)", "pass 2"),
        ("CheckerResult(False, 6, 'nearly')", "wrong-answer 6"),
        ("b'import' not in submission_source", "checker-error 0"),
        ("None", "checker-error 0"),
    ] {
        let start =
            "def check(output, answer, judge_input, point_value, submission_source, part, **_)";
        project.write(
            "p/c.py",
            format!("from dmoj.result import CheckerResult\n{start}: return {result}"),
        );
        assert_eq!(mark(&project, "cat"), wanted, "{result}");
    }
    for (more, wanted) in
        [("", "wrong-answer 0"), ("pretest_test_cases: [{RIGHT}]", "checker-error 0")]
    {
        let project = problem(&format!("checker: c.py\ntest_cases: [{{RIGHT}}]\n{more}"));
        project
            .write("p/c.py", "def check(*_, case_position, **others): return case_position != 0");
        assert_eq!(mark(&project, "cat"), wanted, "{more}");
    }
}

fn a_linked_stream_may_be_used_or_not() {
    let project =
        problem("symlinks: {p.in: /dev/stdin, p.out: /dev/stdout}\ntest_cases: [{RIGHT}]");
    for solution in ["cat", "'act copy p.in p.out'", "'act say-file p.in'"] {
        assert_eq!(mark(&project, solution), "pass 1", "{solution}");
    }
}
