use rustix::process::Signal;

use crate::support::{Project, Run, eventually, passing, scenario};

/// Judges a shell script on a case that expects `ok`.
fn judge(script: &str, keys: &str) -> Run {
    let project = Project::new();
    project.case("a", scenario("p", "in\n", "ok", keys)).write("sol.sh", script);
    let run = project.run("run --program 'sh sol.sh' --format json");
    assert_eq!(project.survivors(), 0, "{script}");
    run
}

fn compile(project: &Project, source: &str) {
    project.write("sol.c", source).shell("cc -O0 sol.c -o sol").exits(0);
}

#[test]
fn each_ending_gets_its_verdict_and_leaves_nothing_running() {
    let brief = "time_limit = '100ms'";
    for (script, keys, verdict, cause) in [
        ("echo ok; echo noise >&2", "", "pass", ""),
        ("echo no; echo clue >&2", "", "wrong-answer", "clue"),
        (r"printf 'ok\377'", "", "wrong-answer", r"ok\\xff"),
        ("echo ok; exit 3", "", "crash", "exited with code 3"),
        ("echo ok; kill -SEGV $$", "", "crash", "SIGSEGV"),
        ("kill -KILL 0", "", "crash", "SIGKILL"),
        ("echo ok; while :; do :; done", brief, "time-limit", "100 ms"),
        ("(while :; do :; done) & wait", brief, "time-limit", "100 ms"),
        ("yes", "", "output-limit", "64 MiB"),
        ("echo ok; head -c 100000000 /dev/zero >&2", "", "pass", ""),
        ("sleep 600 & echo ok", "", "pass", ""),
        ("setsid sh -c 'sleep 600 & sleep 600' & sleep 0.1; echo ok", "", "pass", ""),
        ("setsid sleep 600 & while :; do :; done", brief, "time-limit", ""),
    ] {
        judge(script, keys).verdicts(&[verdict]).prints(cause);
    }
}

#[test]
fn sleeping_uses_no_time_up_to_the_wall_clock_cap() {
    judge("sleep 0.5; echo ok", "time_limit = '100ms'").verdicts(&["pass"]);
    judge("sleep 600", "time_limit = '100ms'")
        .verdicts(&["time-limit"])
        .prints("wall-clock cap of 5.3 s");
}

#[test]
fn large_texts_pass_through_whether_or_not_they_are_read() {
    let project = Project::new();
    project.write("scenarios/big.txt", "0123456789\n".repeat(3_000_000));
    project.case(
        "a",
        "problem = 'p'\ninput_file = 'big.txt'\nexpected_file = 'big.txt'\nmemory_limit = '16MiB'",
    );
    // The runner holds four times the limit, and none of that is the program's.
    let memory =
        project.run("run --program cat --format json").exits(0).objects()[0]["memory_bytes"]
            .as_u64()
            .unwrap();
    assert!((1..16 << 20).contains(&memory));
    project.run("run --program true").exits(1).prints("there is no output");
}

#[test]
fn memory_is_what_is_touched_and_recursion_has_a_judges_stack() {
    let project = Project::new();
    compile(
        &project,
        r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        long down(long n) { volatile char frame[64] = {1}; return n ? down(n - 1) + frame[0] : 0; }
        int main(void) {
            long depth, touched;
            if (scanf("%ld %ld", &depth, &touched) != 2) return 1;
            memset(malloc(1L << 30), 1, touched << 20);
            printf("%ld\n", down(depth));
        }"#,
    );
    for (name, input, expected) in [
        ("a", "1000000 0", "1000000"),
        ("b", "0 100", "0"),
        ("c", "0 300", "0"),
        ("d", "-1 0", "0"),
    ] {
        project.case(name, scenario("p", input, expected, ""));
    }
    let run = project.run("run --program ./sol --memory-limit 256MiB --format json");
    let run = run
        .verdicts(&["pass", "pass", "memory-limit", "memory-limit"])
        .prints("endless recursion?");
    assert!((100 << 20..120 << 20).contains(&run.objects()[1]["memory_bytes"].as_u64().unwrap()));
    project
        .run("run scenarios/b.toml --program ./sol")
        .exits(0)
        .prints("most time")
        .prints("most memory");
    project.shell("ulimit -s 16384; casebook run scenarios/b.toml --program ./sol").exits(0);
}

#[test]
fn a_program_needs_one_problem_and_a_command_that_starts() {
    let project = Project::new();
    project.case("a", passing()).case("b", passing()).case("c", scenario("sum", "", "", ""));
    project.case("d", "problem = 'othello'\ninput = 'z'\nexpected_error = 'expected'");
    project.run("run --program cat").exits(2).warns("choose one with `--problem`");
    let run = project.run("run --problem othello --program ./gone").exits(2);
    assert_eq!((run.out + &run.err).matches("cannot start `./gone`").count(), 1);
    project
        .run("run --problem othello --program 'echo 8 8'")
        .exits(0)
        .prints("2 passed, 0 failed, 1 skipped");
    project.run("run --problem sum --program 'a && b'").exits(2).warns("sh -c");
    project
        .write("sol", "")
        .run("run --problem sum --program sol")
        .exits(2)
        .warns("did you mean `./sol`?");
}

#[test]
fn contest_io_gives_each_case_a_fresh_folder() {
    let project = Project::new();
    project.write(
        "sol.sh",
        "test ! -e scratch && touch scratch && sleep 0.02 && cp wormin.txt wormout.txt",
    );
    project.write("wormin.txt", "mine").write("wormout.txt", "0");
    (0..12).fold(&project, |project, n| {
        project.case(&n.to_string(), scenario("wormhole", &n.to_string(), &n.to_string(), ""))
    });
    project.run("run --contest-io --jobs 4 --program 'sh sol.sh'").exits(0).prints("12 passed");
    project.shell("cd scenarios; casebook run . --contest-io --program 'sh ../sol.sh'").exits(0);
    project
        .run("run scenarios/0.toml --contest-io --program 'echo 0'")
        .exits(1)
        .prints("did not write wormout.txt");
    project
        .run("run scenarios/0.toml --contest-io --program 'sh -c \"yes > wormout.txt\"'")
        .exits(1)
        .prints("output limit");
    assert!(
        project.read("wormin.txt") == "mine"
            && project.read("wormout.txt") == "0"
            && !project.path("scratch").exists()
    );
    project.run("run --contest-io").exits(2).warns("--program");
}

#[test]
fn the_config_judges_a_folder_of_problems() {
    let project = Project::new();
    project.write(
        "casebook.toml",
        "\u{feff}[problem.Copy]\r\nbuild = \"sh -c 'echo built >> builds; echo cp c.in c.out > copy.sh'\"\r\n\
         program = 'sh copy.sh'\r\ncontest_files = ['c.in', 'c.out']\r\n\
         [problem.broken]\r\nbuild = 'cc broken.c'\r\nprogram = './a.out'\r\n",
    );
    project.write("broken.c", "int main(void) { return undeclared; }");
    project
        .case("a", scenario("copy", "1", "1", "[[case]]\n[[case]]"))
        .case("b", scenario("broken", "", "", ""))
        .case("c", passing());
    project
        .run("run --format json")
        .exits(2)
        .verdicts(&["pass", "pass", "invalid", "pass"])
        .warns("broken.c:1")
        .warns("undeclared");
    assert_eq!(project.read("builds"), "built\n");
    project.run("run --problem othello").exits(0);
    assert_eq!(project.read("builds"), "built\n");
    project.run("run --problem copy --program false").exits(1);

    project.shell("mv casebook.toml CaseBook.Toml").exits(0);
    project.run("run").exits(2).warns("rename it in lower case");
    project.write("casebook.toml", "[problem.a]\nprogam = 'x'");
    project
        .run("run")
        .exits(2)
        .warns("casebook.toml:2: unknown key `progam`; did you mean `program`?");
}

#[test]
fn a_signal_or_a_kill_takes_the_programs_along() {
    for (signal, code) in
        [(Signal::INT, Some(130)), (Signal::TERM, Some(143)), (Signal::KILL, None)]
    {
        let project = Project::new();
        project
            .case("a", scenario("p", "", "", ""))
            .write("sol.sh", "setsid sleep 600 & touch started; sleep 600");
        let running = project.start("run --program 'sh sol.sh'");
        eventually("the program starts", || project.path("started").exists());
        assert_eq!(running.stop(signal), code);
        assert!(code.is_none() || project.survivors() == 0);
        eventually("nothing is left", || project.survivors() == 0);
    }
}
