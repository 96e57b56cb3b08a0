//! Whatever a solver does costs its own case and no other.

use crate::roles::is_under_wine;
use crate::support::{Project, Run};

crate::trials![
    each_misbehaviour_costs_only_its_own_case,
    a_sleeping_solver_meets_the_wall_clock_cap,
    heavy_but_lawful_cases_pass,
    a_flag_outranks_a_cases_limit,
    a_case_is_not_charged_for_others_memory_or_threads,
    stray_printing_is_shown_clipped_with_its_own_failure,
    workers_serve_many_cases,
    slow_cases_behind_quick_ones_still_run_in_parallel,
    fail_fast_does_not_wait_for_a_later_case,
    solve_survives_its_solver,
    a_solvers_children_are_charged_to_its_own_case_only,
];

/// How a report names the end of a process that has aborted.
pub const ABORT: &str = if cfg!(windows) { "an abort" } else { "SIGABRT" };

/// One file with a case for each input, which may be followed by more keys.
pub fn suite(role: &'static str, cases: &[&str]) -> Project {
    let case = |case: &&str| {
        let (input, keys) = case.split_once('\n').unwrap_or((case, ""));
        format!("[[case]]\ninput = '{input}'\n{keys}\n")
    };
    let project = Project::run_by(role);
    project.case(
        "a",
        format!(
            "problem = 'rogue'\nexpected = 'ok'\n{}",
            cases.iter().map(case).collect::<String>()
        ),
    );
    project
}

fn each_misbehaviour_costs_only_its_own_case() {
    let misdeeds = [
        ("panic", "crash", "rogue.rs"),
        ("abort", "crash", ABORT),
        ("exit 0", "crash", "exited with code 0"),
        ("exit 7", "crash", "exited with code 7"),
        // Wine ends a thread that has used up its whole stack, and tells nobody.
        (
            if is_under_wine() { "overflow\nmemory_limit = '99MiB'" } else { "overflow" },
            "crash",
            "stack overflow",
        ),
        ("overflow\nmemory_limit = '64MiB'", "crash", "stack overflow"),
        ("spin\ntime_limit = '20ms'", "time-limit", "time limit"),
        ("hog\nmemory_limit = '64MiB'", "memory-limit", "64 MiB"),
        ("use 24\nmemory_limit = '16MiB'", "memory-limit", "16 MiB"),
        ("absurd", "memory-limit", "allocation failed"),
        ("flood 65", "output-limit", "64 MiB"),
        ("panic\nxfail = 'known'", "xfail", "on purpose"),
    ];
    // Enough quick cases that each misdeed falls inside a batch.
    const AROUND: usize = 20;
    let cases: Vec<&str> = misdeeds
        .iter()
        .flat_map(|misdeed| [&["fine"; AROUND][..], &[misdeed.0]].concat())
        .chain(["fine"])
        .collect();
    let project = suite("rogue", &cases);
    for jobs in [1, 3] {
        let run = project.run(&format!("run --format json --jobs {jobs}")).exits(1);
        let (verdicts, messages) = (run.field("verdict"), run.field("message"));
        assert_eq!(verdicts.len(), cases.len());
        for (at, verdict) in verdicts.iter().enumerate() {
            let (_, wanted, cause) =
                if cases[at] == "fine" { ("", "pass", "") } else { misdeeds[at / (AROUND + 1)] };
            assert!(
                verdict == wanted && messages[at].contains(cause),
                "{}: {verdict}, {}",
                cases[at],
                messages[at]
            );
        }
        project.leaves_nothing_running();
    }
}

fn a_sleeping_solver_meets_the_wall_clock_cap() {
    let project = suite("rogue", &["sleep 300", "sleep 600000", "fine"]);
    // Watching it for five seconds takes more CPU time than this limit, and is not charged to it.
    project
        .run("run --format json --time-limit 3ms")
        .verdicts(&["pass", "time-limit", "pass"])
        .prints("wall-clock cap");
}

fn heavy_but_lawful_cases_pass() {
    let project = suite(
        "rogue",
        &[
            "recurse 1000000\nmemory_limit = '256MiB'",
            "use 50\nmemory_limit = '64MiB'",
            "use 2",
            "stdin",
            "leave-child",
        ],
    );
    let run = Run::of(
        project
            .command("run --format json")
            .stdin(std::fs::File::open(project.path("scenarios/a.toml")).unwrap()),
    );
    let cases = run.exits(0).objects();
    let memory = cases[1]["memory_bytes"].as_u64().unwrap();
    assert!((48 << 20..56 << 20).contains(&memory), "{memory}");
    assert!(cases[2].get("memory_bytes").is_none(), "so little cannot be told from noise");
    project.leaves_nothing_running();
}

fn a_flag_outranks_a_cases_limit() {
    let project = suite("rogue", &["use 30\nmemory_limit = '10MiB'"]);
    project.write("casebook.toml", "[problem.rogue]\nmemory_limit = '1GiB'");
    project.run("run").exits(1);
    project.run("run --memory-limit 50MiB").exits(0);
}

fn a_case_is_not_charged_for_others_memory_or_threads() {
    let modest = "use 8\nmemory_limit = '16MiB'";
    let mut cases =
        vec!["use 100", modest, "leak 100", modest, "thread", "sleep 500\ntime_limit = '10ms'"];
    cases.extend(["leak 1\nmemory_limit = '16MiB'"; 40]);
    suite("heavy", &cases).run("run --jobs 1").exits(0).prints("46 passed");
}

fn stray_printing_is_shown_clipped_with_its_own_failure() {
    let project = suite(
        "rogue",
        &[
            "fine",
            "fine",
            "fine",
            "print 1",
            "print 2\nexpected = 'no'",
            "print 3",
            "print 200000\nexpected = 'no'",
        ],
    );
    let run = project
        .run("run --jobs 1")
        .exits(1)
        .prints("said 2.0")
        .prints("last words 2\n")
        .prints("said 200000.200000");
    assert!(run.never_says("said 1.").never_says("said 3.").out.lines().count() < 60);
    assert_eq!(project.run("run --format json").objects().len(), 8);
}

fn workers_serve_many_cases() {
    let mut pids = suite("rogue", &["pid"; 100]).run("run --jobs 1 --format json").field("message");
    pids.dedup();
    assert_eq!(pids.len(), 1, "{pids:?}");
}

fn slow_cases_behind_quick_ones_still_run_in_parallel() {
    let cases = [&["fine"; 300][..], &["meet 0", "meet 1"], &["fine"; 300]].concat();
    suite("rogue", &cases).run("run --jobs 2 --time-limit 1s").exits(0);
}

fn fail_fast_does_not_wait_for_a_later_case() {
    let project = suite("rogue", &["sleep 200\nexpected = 'no'", "spin\ntime_limit = '1h'"]);
    project.run("run --fail-fast --jobs 2").exits(1).prints("0 passed, 1 failed");
    project.leaves_nothing_running();
}

fn solve_survives_its_solver() {
    let project = Project::run_by("rogue");
    for (input, cause) in
        [("panic", "on purpose"), ("exit 0", "exited with code 0"), ("abort", ABORT)]
    {
        assert_eq!(
            project.run(&format!("solve rogue --text '{input}'")).exits(1).warns(cause).out,
            ""
        );
    }
    assert_eq!(project.run("solve rogue --text 'print 1'").exits(0).warns("said 1.1").out, "ok\n");
    project.run("solve rogue --text 'recurse 1000000'").exits(0);
}

fn a_solvers_children_are_charged_to_its_own_case_only() {
    let (modest, hungry) = (
        "sleep 400\ntime_limit = '10ms'\nmemory_limit = '16MiB'",
        "await-child 100\nmemory_limit = '50MiB'",
    );
    let project = suite("rogue", &["leave-child", modest, hungry, modest]);
    project.run("run --jobs 1 --format json").verdicts(&["pass", "pass", "memory-limit", "pass"]);
    project.leaves_nothing_running();
}
