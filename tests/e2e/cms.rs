//! CMS's batch tasks.

use crate::checkers::CMS_CHECKER;
use crate::support::Project;

crate::trials![
    a_task_brings_its_files_limits_subtasks_and_checker,
    points_follow_the_score_type_and_are_rounded_as_cms_does,
    outputs_are_compared_by_the_words_of_each_line,
    #[cfg(unix)]
    an_input_reaches_the_solution_byte_for_byte,
    a_solution_is_built_with_the_tasks_grader => ["python3"],
];

const STREAMS: &str = "infile: ''\noutfile: ''\n";

/// The input of each test is its own number, and so is its answer unless it is among `others`.
fn task(keys: &str, tests: usize, others: &[(usize, &str)]) -> Project {
    let project = Project::new();
    project.write("p/task.yaml", format!("name: p\ntime_limit: 5\nmemory_limit: 64\n{keys}"));
    for number in 0..tests {
        let own = number.to_string();
        let answer = others.iter().find(|(at, _)| *at == number).map_or(&*own, |(_, it)| it);
        project.write(format!("p/input/input{number}.txt"), &own);
        project.write(format!("p/output/output{number}.txt"), answer);
    }
    project
}

fn a_task_brings_its_files_limits_subtasks_and_checker() {
    // A copy of the input is right on the first subtask, half right on the second and wrong on the third.
    let project = task("", 5, &[(3, "2"), (4, "9")]);
    project.write("p/gen/GEN", "#ST: 20\r\n1 # small\n#COPY: a\n\n# ST: 30\n2\n3\n#ST:50\n4");
    project
        .c_program("p/check/checker.c", CMS_CHECKER)
        .write("p/check/checker", "for another machine");
    let copy = r#"
        #if defined(EVAL) && !defined(ONLINE_JUDGE)
        fputc(fgetc(fopen("input.txt", "r")), fopen("output.txt", "w"));
        #endif"#;
    project.c_program("p/sol/solution.c", copy);
    for flags in ["", "--checker p/check/checker.c"] {
        let run =
            project.run(&format!("judge p/sol/solution.c cat --tests p --format json {flags}"));
        assert_eq!(run.exits(1).marks(), ["wrong-answer 35", "wrong-answer 0"]);
    }
    project
        .run("verify p")
        .exits(1)
        .prints("time limit     5 s")
        .prints("0 solutions as labelled, 1 not");
    project
        .run("judge 'act use 100' --tests p/task.yaml")
        .exits(1)
        .prints("memory limit of 64 MiB");

    let printed = project.run("import p").exits(0).warns("look for EVAL").out;
    let lines = &printed[printed.find("[problem.p]").unwrap()..printed.find("Next:").unwrap()];
    project.write("casebook.toml", lines).c_program("copy.c", &copy.replace("defined(EVAL)", "1"));
    project.run("run --score --program copy.c").exits(1).prints("35/100");
}

fn points_follow_the_score_type_and_are_rounded_as_cms_does() {
    let stated =
        |kind, parameters| format!("score_type: {kind}\nscore_type_parameters: {parameters}");
    for (keys, points) in [
        (String::new(), "67"),
        ("score_precision: 2".to_owned(), "66.67"),
        ("total_value: 30".to_owned(), "20"),
        (stated("Sum", "4"), "8"),
        (stated("GroupMin", "[[40, 1], [60, 2]]"), "40"),
        (stated("GroupMul", "[[40, '00[01]'], [60, '00[02]']]"), "60"),
        (stated("GroupMin", "[{max_score: 7, testcases: ['002']}, [9, ['001']]]"), "7"),
    ] {
        let project = task(&format!("{STREAMS}n_input: 3\n{keys}"), 3, &[(1, "other")]);
        let marks = project.run("judge cat --tests p --format json").exits(1).marks();
        assert_eq!(marks, [format!("wrong-answer {points}")], "{keys}");
    }
}

/// On Windows, C would change the line ends itself.
#[cfg(unix)]
fn an_input_reaches_the_solution_byte_for_byte() {
    let project = task(&format!("{STREAMS}n_input: 1"), 1, &[(0, "239 187 191 55 13 10")]);
    project.write("p/input/input0.txt", "\u{feff}7\r\n");
    project
        .c_program("codes.c", r#"for (int byte; (byte = getchar()) >= 0;) printf("%d ", byte);"#);
    project.run("judge codes.c --tests p").exits(0);
}

fn outputs_are_compared_by_the_words_of_each_line() {
    let project = task(&format!("{STREAMS}n_input: 2"), 2, &[(0, " 1\t2\r\n\n"), (1, "1\n2")]);
    project.run("judge 'act say 1_2' --tests p --format json").verdicts(&["pass", "wrong-answer"]);
}

fn a_solution_is_built_with_the_tasks_grader() {
    let project = task(&format!("{STREAMS}n_input: 2"), 2, &[]);
    project.c_program("p/sol/grader.c", "#include \"p.h\"\nputchar(same(getchar()));");
    project.write("p/sol/p.h", "int same(int);");
    project.write("p/sol/grader.py", "import p\nprint(p.same(input()))");
    project.write("a.c", "#include \"p.h\"\nint same(int c) { return c; }");
    project
        .write("b.py", "def same(text): return text")
        .write("c.cpp", "int same(int c) { return c; }");
    let run = project.run("judge a.c b.py c.cpp --tests p --format json");
    assert_eq!(
        run.warns("no grader for the language cpp").marks(),
        ["pass 100", "pass 100", "skipped 0"]
    );
}
