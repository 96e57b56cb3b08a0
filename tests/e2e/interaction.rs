//! Interactive problems, and those of several passes.

use crate::support::{Project, scenario};

crate::trials![
    the_blame_goes_to_the_side_that_failed_first_by_either_protocol,
    a_failure_shows_the_dialogue_and_a_broken_interactor_is_no_verdict,
    a_solution_that_does_not_flush_is_told_so,
    a_second_pass_gets_the_input_that_the_checker_wrote,
    stress_needs_no_reference_beside_an_interactor,
];

/// It sends the input's number, wants it doubled, and exits with `RIGHT` or `WRONG`.
const INTERACTOR: &str = r#"
    int number, reply;
    if (fscanf(fopen(args[1], "r"), "%d", &number) != 1) return 3;
    printf("%d\n", number);
    fflush(stdout);
    if (scanf("%d", &reply) == 1 && reply == 2 * number) return puts("done"), RIGHT;
    fputs("not the double", stderr);
    return WRONG;"#;

fn project(right: &str, wrong: &str) -> Project {
    let project = Project::new();
    project
        .c_program("judge.c", &INTERACTOR.replace("RIGHT", right).replace("WRONG", wrong))
        .case("a", "problem = 'p'\ninput = '21'");
    project
}

fn the_blame_goes_to_the_side_that_failed_first_by_either_protocol() {
    for (protocol, project) in [("testlib", project("0", "1")), ("kattis", project("42", "43"))] {
        for (steps, verdict) in [
            ("read-line say 42 read-line", "pass"),
            ("read-line say 41 read-line", "wrong-answer"),
            ("read-line say 41 exit 3", "wrong-answer"),
            ("read-line say 41 spin", "wrong-answer"),
            ("read-line", "wrong-answer"),
            ("read-line exit 3", "crash"),
            ("read-line say 42 exit 3", "crash"),
            ("read-line spin", "time-limit"),
        ] {
            let line = format!(
                "run --interactor judge.c --interactor-protocol {protocol} --program 'act {steps}' --time-limit 500ms --format json"
            );
            let run = project.run(&line);
            assert_eq!(run.field("verdict"), [verdict], "{protocol}: {steps}: {run:?}");
        }
        project.leaves_nothing_running();
    }
}

fn a_failure_shows_the_dialogue_and_a_broken_interactor_is_no_verdict() {
    let project = project("0", "1");
    let run = project.run("run --interactor judge.c --program 'act read-line say 41'").exits(1);
    run.prints("says the interactor: not the double").prints("judge:    21").prints("solution: 41");
    project
        .run("run --interactor 'act abort' --program 'act read-line' --format json")
        .exits(2)
        .verdicts(&["checker-error"]);
}

fn a_solution_that_does_not_flush_is_told_so() {
    let project = project("0", "1");
    project.c_program("sol.c", r#"int number; setvbuf(stdout, 0, _IOFBF, 4096); if (scanf("%d", &number)) printf("%d\n", 2 * number); return scanf("%d", &number) < 0;"#);
    // Windows' C library flushes by itself here, so there a program that never writes stands in.
    let program = if cfg!(windows) { "'act read-line read-line'" } else { "sol.c" };
    let run = project.run(&format!("run --interactor judge.c --program {program} --time-limit 1s"));
    // Wine does not tell that a process is idle, so there it takes the wall-clock cap.
    let cause =
        if crate::roles::is_under_wine() { "wall-clock cap" } else { "each wait for the other" };
    run.exits(1).prints(cause).prints("flush");
}

fn a_second_pass_gets_the_input_that_the_checker_wrote() {
    let project = Project::new();
    project
        .write(
            "casebook.toml",
            "[problem.p]\nchecker = 'check.c'\nchecker_protocol = 'kattis'\npasses = 2",
        )
        .case("a", scenario("p", "1", "", ""));
    project.c_program(
        "check.c",
        r#"
        char path[4096];
        int given = fgetc(fopen(args[1], "r"));
        if (getchar() != given) return 43;
        if (given == '1') fputs("2", fopen(strcat(strcpy(path, args[3]), "nextpass.in"), "w"));
        return 42;"#,
    );
    project.run("run --program cat").exits(0);
    project.run("run --program 'act say 1'").exits(1).prints("this was pass 2");
}

fn stress_needs_no_reference_beside_an_interactor() {
    let project = project("0", "1");
    project.c_program(
        "sol.c",
        r#"int number; if (scanf("%d", &number)) printf("%d\n", number > 50 ? 0 : 2 * number);"#,
    );
    project.c_program("gen.c", r#"printf("%d\n", atoi(args[1]) % 100);"#);
    let run = project.run("stress --program sol.c --interactor judge.c --generator gen.c --validator 'act exit 0' --runs 50 --seed 1");
    run.exits(1).prints("input   51\n").prints("solution: 0");
}
