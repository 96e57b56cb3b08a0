use crate::isolation::ABORT;
use crate::support::{Project, Run, passing, scenario};

crate::trials![
    each_ending_gets_its_verdict_and_leaves_nothing_running,
    a_process_that_is_left_running_can_be_found,
    sleeping_uses_no_time_up_to_the_wall_clock_cap,
    large_texts_pass_through_whether_or_not_they_are_read,
    standard_input_is_a_file_that_can_be_sized_rewound_and_mapped,
    memory_is_what_is_touched_and_a_bad_access_is_named,
    recursion_has_a_judges_stack,
    #[cfg(target_os = "linux")]
    a_users_own_limits_fail_no_right_program,
    contest_files_leave_a_program_its_projects_folders_and_large_tables,
    no_write_through_a_cases_folder_reaches_an_original,
    a_config_may_be_saved_on_windows,
    a_config_in_other_letter_case_is_never_passed_over,
];

/// Judges `act` with these steps on a case that expects `ok`.
fn judge(steps: &str, keys: &str) -> Run {
    let project = Project::new();
    let run = project
        .case("a", scenario("p", "in\n", "ok", keys))
        .run(&format!("run --program 'act {steps}' --format json"));
    project.leaves_nothing_running();
    run
}

fn each_ending_gets_its_verdict_and_leaves_nothing_running() {
    let brief = "time_limit = '300ms'";
    for (steps, keys, verdict, cause) in [
        ("say ok warn noise", "", "pass", ""),
        ("say no warn clue", "", "wrong-answer", "clue"),
        ("say-byte 255", "", "wrong-answer", r"\\xff"),
        ("say ok exit 3", "", "crash", "exited with code 3"),
        ("say ok abort", "", "crash", ABORT),
        ("say so_far spin", brief, "time-limit", "so far"),
        ("call spin", brief, "time-limit", "time limit"),
        ("use 100 sleep 600000", "memory_limit = '64MiB'", "memory-limit", "64 MiB"),
        ("flood", "", "output-limit", "64 MiB"),
        ("say ok flood-errors", "", "pass", ""),
        ("start sleep 600000 end say ok", "", "pass", ""),
        ("start sleep 600000 end spin", brief, "time-limit", ""),
    ] {
        judge(steps, keys).verdicts(&[verdict]).prints(cause);
    }
}

fn a_process_that_is_left_running_can_be_found() {
    let project = Project::new();
    let running = project
        .case("a", scenario("p", "", "", ""))
        .start("run --program 'act start create started sleep 600000 end sleep 600000'");
    project.wait_for_file("started");
    assert!(project.processes().len() >= 2);
    drop(running);
    project.leaves_nothing_running();
}

fn sleeping_uses_no_time_up_to_the_wall_clock_cap() {
    judge("sleep 600 say ok", "time_limit = '300ms'").verdicts(&["pass"]);
    judge("sleep 600000", "time_limit = '300ms'")
        .verdicts(&["time-limit"])
        .prints("wall-clock cap of 5.9 s");
}

fn large_texts_pass_through_whether_or_not_they_are_read() {
    let project = Project::new();
    project.write("scenarios/big.txt", "0123456789\n".repeat(4_000_000));
    project.case(
        "a",
        "problem = 'p'\ninput_file = 'big.txt'\nexpected_file = 'big.txt'\nmemory_limit = '32MiB'",
    );
    project.c_program("sol.c", "for (char line[20]; fgets(line, 20, stdin);) fputs(line, stdout);");
    // The runner holds several times the limit, and none of that is the program's.
    let memory =
        project.run("run --program sol.c --format json").exits(0).objects()[0]["memory_bytes"]
            .as_u64()
            .unwrap();
    assert!((1..32 << 20).contains(&memory));
    project.c_program("sol.c", "").run("run --program sol.c").exits(1).prints("there is no output");
}

fn standard_input_is_a_file_that_can_be_sized_rewound_and_mapped() {
    let source = r#"
        #include <stdio.h>
        #include <sys/stat.h>
        #ifndef _WIN32
        #include <sys/mman.h>
        #endif
        int main(void) {
            struct stat file;
            if (fstat(0, &file) || !S_ISREG(file.st_mode)) return 3;
            while (getchar() != EOF) {}
            if (fseek(stdin, 0, SEEK_SET)) return 4;
            int first = getchar();
        #ifndef _WIN32
            char *shared = mmap(0, file.st_size, PROT_READ, MAP_SHARED, 0, 0);
            char *own = mmap(0, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0, 0);
            if (shared == MAP_FAILED || own == MAP_FAILED || shared[0] != first) return 5;
            own[0] = 0;
        #endif
            printf("%ld %c\n", (long) file.st_size, first);
        }"#;
    let project = Project::new();
    project.write("sol.c", source).case("a", scenario("p", "xyz\n", "4 x", ""));
    project.write("tests/1.in", format!("\u{feff}q{}", "\r\n".repeat(500_000)));
    project.write("tests/1.ans", "500001 q");
    project.run("run --program sol.c").exits(0);
    project.run("judge sol.c --tests tests").exits(0);
    project.run_with_input("solve --program sol.c", "ab").exits(0).prints("2 a");
}

fn memory_is_what_is_touched_and_a_bad_access_is_named() {
    let project = Project::new();
    let body = r#"
        long long touched;
        if (scanf("%lld", &touched) != 1) *(volatile int *) 0 = 1;
        volatile char *bytes = malloc(1 << 30);
        for (long long at = 0; at < touched << 20; at += 1024) bytes[at] = 1;
        puts("ok");"#;
    // Wine forgets the peak of a process that has ended, so the program waits to be measured.
    let wait = if crate::roles::is_under_wine() { "_sleep(500);" } else { "" };
    project.c_program("sol.c", &format!("{body}{wait}"));
    for (name, input) in [("a", "100"), ("b", "300"), ("c", "?")] {
        project.case(name, scenario("p", input, "ok", ""));
    }
    let run = project.run("run --program sol.c --memory-limit 256MiB --format json").verdicts(&[
        "pass",
        "memory-limit",
        "crash",
    ]);
    let memory = run.objects()[0]["memory_bytes"].as_u64().unwrap();
    assert!((100 << 20..130 << 20).contains(&memory), "{memory}");
    run.prints(if cfg!(windows) { "access violation" } else { "SIGSEGV" });
    project
        .run("run scenarios/a.toml --program sol.c")
        .exits(0)
        .prints("most time")
        .prints("most memory");
    project.run("run --program sol.c").exits(1).never_says("most time").never_says("most memory");
}

fn recursion_has_a_judges_stack() {
    let project = Project::new();
    let source = "#include <stdio.h>
        long down(long n) { volatile char frame[32] = {1}; long below = n ? down(n - 1) : -1; return below + frame[0]; }
        int main(void) { long depth; return scanf(\"%ld\", &depth) != 1 || printf(\"%ld\\n\", down(depth)) < 0; }";
    project
        .write("sol.c", source)
        .case("a", scenario("p", "500000", "500000", ""))
        .case("b", scenario("p", "-1", "", ""));
    let run = project.run("run --program sol.c --memory-limit 200MiB --format json").exits(1);
    // Where the stack ends before the memory limit does, endless recursion is a crash.
    let verdicts = run.field("verdict");
    assert!(
        verdicts[0] == "pass" && ["memory-limit", "crash"].contains(&&*verdicts[1]),
        "{}",
        run.out
    );
    if cfg!(all(target_os = "linux", not(casebook_posix))) {
        run.prints("endless recursion?");
    }
}

/// macOS does not enforce `ulimit -v`, and Windows has no `ulimit`.
#[cfg(target_os = "linux")]
fn a_users_own_limits_fail_no_right_program() {
    let project = Project::new();
    let source = "#include <pthread.h>\n#include <stdio.h>\nvoid *idle(void *it) { return it; }
        int main(void) { pthread_t all[20]; for (int at = 0; at < 20; at++) if (pthread_create(all + at, 0, idle, 0)) return 1; puts(\"ok\"); }";
    project
        .write("sol.c", source)
        .case("a", scenario("p", "", "ok", ""))
        .run("run --program sol.c")
        .exits(0);
    for limit in ["-v 2900000", "-s 16384"] {
        project.shell(&format!("ulimit {limit}; casebook run --program sol.c")).exits(0);
    }
    project.case("a", scenario("othello", &format!("b 0{}", " ".repeat(4 << 20)), "8 8", ""));
    project.shell("ulimit -f 1000; casebook run && casebook run --program 'act say 8_8'").exits(0);
}

fn contest_files_leave_a_program_its_projects_folders_and_large_tables() {
    let project = Project::new();
    // Every case reads three files and then spoils the small one, which the next must not notice.
    let steps = "copy lib/deep/word w copy table.bin t copy small.in p.out append small.in spoilt";
    let config = format!("[problem.p]\nprogram = 'act {steps}'\ncontest_files = ['p.in', 'p.out']");
    project.write("casebook.toml", config).write("lib/deep/word", "x").write("small.in", "mine\n");
    project.write("table.bin", vec![b'7'; 17 << 20]);
    project.case("a", scenario("p", "", "mine", &"[[case]]\n".repeat(3)));
    project.run("run --jobs 1").exits(0).prints("3 passed");
    project.run_in("lib/deep", "run").exits(0);
    assert_eq!([project.read("small.in"), project.read("lib/deep/word")], ["mine\n", "x"]);
    assert!(project.path("table.bin").exists() && !project.path("w").exists());
    // What is large is copied only once, so its size costs a case nothing.
    if cfg!(unix) {
        let script = "test -L table.bin && cp small.in p.out";
        project.run(&format!("run --program \"sh -c '{script}'\"")).exits(0);
    }
}

fn a_config_may_be_saved_on_windows() {
    let project = Project::new();
    project.write("casebook.toml", "\u{feff}[problem.p]\r\nprogram = 'cat'\r\n");
    project.case("a", scenario("p", "1", "1", "")).run("run").exits(0);
}

/// Where letter case counts in a file's name this one is refused, and elsewhere it is read.
fn a_config_in_other_letter_case_is_never_passed_over() {
    let project = Project::new();
    project.case("a", passing()).write("CaseBook.Toml", "[problem.a]\nprogam = 'x'");
    project.run("run").exits(2).warns("casebook.toml");
}

fn no_write_through_a_cases_folder_reaches_an_original() {
    let project = Project::new();
    project
        .write("notes/n.txt", "x")
        .write("large/table.bin", vec![b'7'; 17 << 20])
        .write("large/n.txt", "x");
    project.case("a", scenario("p", "", "x", &"[[case]]\n".repeat(3)));
    let run = |steps: &str| {
        let config =
            format!("[problem.p]\nprogram = 'act {steps}'\ncontest_files = ['p.in', 'p.out']");
        project.write("casebook.toml", config).run("run --jobs 1")
    };
    run("copy notes/n.txt p.out append notes/n.txt y create notes/new").exits(0).prints("3 passed");
    // The copy of something large is read-only, so these may fail. They must not reach the project.
    for steps in ["append large/n.txt y", "append large/table.bin y", "create large/new"] {
        run(steps).exits(1);
    }
    assert_eq!([project.read("notes/n.txt"), project.read("large/n.txt")], ["x", "x"]);
    assert_eq!(project.read("large/table.bin").len(), 17 << 20);
    assert!(!project.path("notes/new").exists() && !project.path("large/new").exists());
}
