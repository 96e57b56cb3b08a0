//! A fault of the machine, the toolchain or the package is never a solution's mark.

#[cfg(unix)]
use crate::support::{Project, Run};

crate::trials![
    #[cfg(unix)]
    a_slow_interactor_is_not_the_solutions_time_limit,
    #[cfg(target_os = "linux")]
    a_dialogue_with_many_short_pauses_is_no_deadlock,
    #[cfg(unix)]
    a_reply_from_a_second_process_is_no_deadlock,
    #[cfg(unix)]
    a_broken_compiler_or_a_full_disk_is_no_compile_error,
    #[cfg(unix)]
    a_missing_home_folder_is_no_compile_error => ["go"],
    #[cfg(unix)]
    a_stand_in_for_python_is_passed_over => ["python3"],
];

#[cfg(unix)]
fn project() -> Project {
    let project = Project::new();
    project.pair("1", "", "1\n").c_program("right.c", "puts(\"1\");");
    project.c_program("wrong.c", "puts(\"2\");");
    project
}

/// Runs a command with a script first on the PATH, under this name.
#[cfg(unix)]
fn run_with_tool(project: &Project, name: &str, script: &str, line: &str) -> Run {
    project.write(format!("../shims/{name}"), format!("#!/bin/sh\n{script}\n"));
    project.shell(&format!("chmod +x ../shims/*; PATH=\"$PWD/../shims:$PATH\" casebook {line}"))
}

#[cfg(unix)]
fn a_broken_compiler_or_a_full_disk_is_no_compile_error() {
    let project = project();
    let full =
        "case \"$*\" in *right.c*|*wrong.c*) echo 'ld: No space left on device' >&2; exit 1; esac";
    for script in ["echo 'cannot execute cc1' >&2; exit 1", full] {
        run_with_tool(&project, "gcc", script, "judge right.c wrong.c --format csv")
            .exits(2)
            .prints("right.c,invalid,,")
            .warns("through no fault of its own");
    }
    project.write("sly.c", "#error No space left on device");
    project.run("judge sly.c right.c --format csv").exits(1).prints("sly.c,compile-error,0,");
}

#[cfg(unix)]
fn a_missing_home_folder_is_no_compile_error() {
    let project = project();
    project.write("a.go", "package main\nfunc main() { print(1) }");
    let mut command = project.command("judge a.go --no-sandbox");
    for name in ["HOME", "XDG_CACHE_HOME", "GOCACHE"] {
        command.env_remove(name);
    }
    Run::of(&mut command).exits(2).warns("through no fault of its own").never_says("compile-error");
}

#[cfg(unix)]
fn a_stand_in_for_python_is_passed_over() {
    let project = project();
    project.write("a.py", "print(1)");
    run_with_tool(&project, "python3", "echo 'get it from the store'; exit 49", "judge a.py")
        .exits(0);
}

/// The solution has a tenth of a second, so its wall clock is capped at 5.3 s.
#[cfg(unix)]
fn interact(interactor: &str, solution: &str) -> Run {
    let project = Project::new();
    project.write("p/problem.yaml", "validation: custom interactive\nlimits: {validation_time: 8}");
    project.pair("p/data/secret/1", "", "").c_program("a.c", solution);
    let headers = "#include <stdio.h>\n#include <time.h>\n#include <unistd.h>\n";
    project.write(
        "p/output_validators/judge.c",
        format!("{headers}int main(void) {{ int n; {interactor} }}"),
    );
    project.run("judge a.c --time-limit 100ms --format json")
}

#[cfg(unix)]
const ANSWERS_ONCE: &str = "getchar(); puts(\"1\");";

#[cfg(unix)]
fn a_slow_interactor_is_not_the_solutions_time_limit() {
    let ask = r#"puts("?"); fflush(stdout); return scanf("%d", &n) == 1 ? 42 : 43;"#;
    std::thread::scope(|scope| {
        for delay in ["sleep(3);", "while (clock() < 6 * CLOCKS_PER_SEC) {}"] {
            scope.spawn(move || {
                interact(&format!("{delay} {ask}"), ANSWERS_ONCE).verdicts(&["pass"])
            });
        }
    });
}

/// Neither side uses enough CPU time for the system to count, so only their messages show them alive.
#[cfg(target_os = "linux")]
fn a_dialogue_with_many_short_pauses_is_no_deadlock() {
    let interactor = r#"
        for (int turn = 0; turn < 12; turn++) {
            puts("?");
            fflush(stdout);
            if (scanf("%d", &n) != 1) return 43;
        }
        return 42;"#;
    let solution = r#"
        int usleep(unsigned);
        char line[9];
        for (int turn = 0; turn < 12 && fgets(line, 9, stdin); turn++) {
            usleep(250000);
            puts("1");
            fflush(stdout);
        }"#;
    interact(interactor, solution).verdicts(&["pass"]);
}

/// Both main threads read for a second, until the solution's child gives the answer.
#[cfg(unix)]
fn a_reply_from_a_second_process_is_no_deadlock() {
    let interactor = r#"if (scanf("%d", &n) != 1) return 43; puts("done"); return 42;"#;
    let solution = r#"
        int fork(void);
        unsigned sleep(unsigned);
        if (fork() == 0) return sleep(1), puts("1"), 0;
        getchar();"#;
    interact(interactor, solution).verdicts(&["pass"]);
}
