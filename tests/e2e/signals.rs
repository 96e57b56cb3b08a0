//! Interruptions and stray processes. Windows has no signals; `windows.rs` has its Ctrl-C.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::isolation::suite;
use crate::support::{Project, Running, eventually, failing, scenario};

crate::trials![
    no_signal_that_can_be_caught_leaves_a_temporary_folder,
    nohup_is_respected,
    #[cfg(all(target_os = "linux", not(casebook_posix)))]
    a_process_that_has_left_its_session_does_not_outlive_a_killed_worker,
    #[cfg(all(target_os = "linux", not(casebook_posix)))]
    a_killed_workers_orphans_are_told_from_the_runners_other_children,
    a_signal_or_a_kill_takes_the_programs_along,
    a_signal_to_a_worker_ends_its_program_and_blames_no_case,
    #[cfg(all(target_os = "linux", not(casebook_posix)))]
    a_process_that_leaves_its_session_is_still_ended,
    everything_pauses_and_resumes_together,
    an_orphaned_worker_never_runs_the_command_line,
    a_signal_prints_what_is_known_and_leaves_nothing,
    a_signal_does_not_wait_for_work_that_cannot_be_cancelled,
    an_interrupted_bless_stops_and_lists_every_change,
    an_interruption_keeps_the_best_find_so_far,
];

/// A run whose program has a child, and never ends.
fn endless_run(flags: &str) -> (Project, Running) {
    let project = Project::new();
    project.case("a", scenario("p", "", "", "time_limit = '1h'"));
    let running = project.start(&format!(
        "run --program 'act start create started sleep 600000 end sleep 600000' {flags}"
    ));
    project.wait_for_file("started");
    (project, running)
}

fn about(project: &Project, id: i32, field: &str) -> String {
    project.shell(&format!("ps -o {field}= -p {id}")).out.trim().to_owned()
}

fn a_signal_or_a_kill_takes_the_programs_along() {
    for (signal, code) in
        [(Signal::INT, Some(130)), (Signal::TERM, Some(143)), (Signal::KILL, None)]
    {
        let (project, running) = endless_run("");
        assert_eq!(running.stop(signal), code);
        project.leaves_nothing_running();
    }
}

fn a_signal_to_a_worker_ends_its_program_and_blames_no_case() {
    for signal in [Signal::TERM, Signal::HUP, Signal::KILL] {
        let (project, running) = endless_run("--format json");
        let is_worker = |id: &i32| about(&project, *id, "ppid") == running.0.id().to_string();
        let worker = project.processes().into_iter().find(is_worker).unwrap();
        kill_process(Pid::from_raw(worker).unwrap(), signal).unwrap();
        running.finish().exits(2);
        assert!(
            project.log().contains("stopped from outside") && !project.log().contains("crash"),
            "{}",
            project.log()
        );
        project.leaves_nothing_running();
    }
}

/// Only Linux lets a worker adopt a process that has left its session.
#[cfg(all(target_os = "linux", not(casebook_posix)))]
fn a_process_that_leaves_its_session_is_still_ended() {
    let project = Project::new();
    project
        .case("a", scenario("p", "", "ok", ""))
        .write("sol.sh", "setsid act create started sleep 600000 & act await started say ok");
    project.run("run --program 'sh sol.sh'").exits(0);
    assert_eq!(project.processes(), [0; 0]);
}

fn everything_pauses_and_resumes_together() {
    let (project, running) = endless_run("");
    let paused = || {
        project
            .processes()
            .into_iter()
            .map(|id| about(&project, id, "state").starts_with('T'))
            .collect::<Vec<_>>()
    };
    running.signal(Signal::TSTP);
    eventually("all four are paused", || paused() == [true; 4]);
    running.signal(Signal::CONT);
    eventually("all four have resumed", || paused() == [false; 4]);
    assert_eq!(running.stop(Signal::INT), Some(130));
}

fn an_orphaned_worker_never_runs_the_command_line() {
    let project = Project::new();
    // The first case never ends, so the runner itself can neither bless nor report.
    project.write("casebook.toml", "[problem.p]\nprogram = 'act append runs run sleep 600000'");
    project.case("a", scenario("p", "", "", "")).case("b", "problem = 'othello'\ninput = 'b 0'");
    for micros in (1000..9000).step_by(200) {
        let running = project.start("run --bless -j4 --junit j.xml");
        std::thread::sleep(std::time::Duration::from_micros(micros));
        running.stop(Signal::KILL);
        project.leaves_nothing_running();
    }
    assert!(
        !project.path("j.xml").exists() && !project.read("scenarios/b.toml").contains("expected")
    );
}

fn a_signal_prints_what_is_known_and_leaves_nothing() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let project = suite("rogue", &["fine", "panic", "spin", "fine"]);
        let running = project.start("run --jobs 1 --junit junit.xml");
        project.wait_for_file("spinning");
        project.wait_for_log("on purpose", 1);
        assert_eq!(running.stop(signal), Some(code));
        assert!(project.log().contains("1 passed, 1 failed; interrupted"), "{}", project.log());
        assert!(project.read("junit.xml").contains("interrupted"));
        project.leaves_nothing_running();
    }
}

fn an_interrupted_bless_stops_and_lists_every_change() {
    const FILES: usize = 3000;
    let project = Project::new();
    (0..FILES).fold(&project, |project, number| {
        project.case(&number.to_string(), "problem = 'othello'\ninput = 'b 0'")
    });
    // Nobody reads the report yet, so the run cannot get further than the pipe's capacity allows.
    let running = Running::spawn(&mut project.command("run --bless"));
    let is_blessed =
        |number: &usize| project.read(&format!("scenarios/{number}.toml")).contains("expected");
    eventually("a file is blessed", || is_blessed(&0));
    running.signal(Signal::INT);
    let (run, blessed) = (running.finish().exits(130), (0..FILES).filter(is_blessed).count());
    assert!(blessed < FILES && run.out.matches("BLESS ").count() == blessed, "{blessed}");
}

fn an_interruption_keeps_the_best_find_so_far() {
    let project = Project::new();
    // The second input that is tried never ends, so the first, which fails, stays the best.
    let program = "--program 'act stop-if-new first append stuck now sleep 600000'";
    let running = project.start(&format!("stress count {program} --generator 'act count-to {{seed}} 50' --reference 'act say 1' --seed 1 --jobs 1 --save found"));
    project.wait_for_file("stuck");
    assert_eq!(running.stop(Signal::INT), Some(130));
    assert!(
        project.log().contains("interrupted") && project.path("found/count-stress-1.toml").exists()
    );
    project.leaves_nothing_running();
}

/// If these tests run under `nohup`, their commands would inherit its wish to ignore a hangup.
#[allow(unsafe_code, reason = "no safe call restores a signal's default action")]
fn without_nohup(command: &mut Command) -> &mut Command {
    // SAFETY: `signal` may be called between `fork` and `exec`, and the closure does nothing else.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    }
}

fn no_signal_that_can_be_caught_leaves_a_temporary_folder() {
    let solve = "solve p --text x";
    for (line, signal) in
        [("run", Signal::HUP), ("run", Signal::TERM), (solve, Signal::HUP), (solve, Signal::INT)]
    {
        let project = Project::new();
        let started = project.path("started");
        let program = format!("act create '{}' sleep 600000", started.display());
        project.write(
            "casebook.toml",
            format!("[problem.p]\nprogram = \"{program}\"\ncontest_files = ['i', 'o']"),
        );
        project
            .case("a", scenario("p", "", "", "time_limit = '1h'"))
            .write("../temporary/other", "");
        let temporary = project.path("../temporary");
        let running =
            Running::spawn(without_nohup(project.command(line).env("TMPDIR", &temporary)));
        project.wait_for_file("started");
        assert!(std::fs::read_dir(&temporary).unwrap().count() > 1);
        assert_eq!(running.stop(signal), Some(128 + signal.as_raw()));
        assert_eq!(std::fs::read_dir(&temporary).unwrap().count(), 1, "{line}, {signal:?}");
    }
}

fn nohup_is_respected() {
    let project = Project::new();
    project.case("a", scenario("p", "", "", ""));
    let program = "act create started await go";
    let running =
        Running::spawn(project.tool("nohup").args(["casebook", "run", "--program", program]));
    project.wait_for_file("started");
    running.signal(Signal::HUP);
    project.write("go", "");
    running.finish().exits(0);
}

#[cfg(all(target_os = "linux", not(casebook_posix)))]
fn a_process_that_has_left_its_session_does_not_outlive_a_killed_worker() {
    let project = Project::new();
    project.case("a", scenario("p", "", "", "time_limit = '1h'"));
    project.write("sol.sh", "setsid act create started sleep 600000 & wait");
    let running = project.start("run --program 'sh sol.sh'");
    project.wait_for_file("started");
    let is_worker = |id: &i32| about(&project, *id, "ppid") == running.0.id().to_string();
    let worker = project.processes().into_iter().find(is_worker).unwrap();
    kill_process(Pid::from_raw(worker).unwrap(), Signal::KILL).unwrap();
    running.finish().exits(2);
    project.leaves_nothing_running();
}

#[cfg(all(target_os = "linux", not(casebook_posix)))]
fn a_killed_workers_orphans_are_told_from_the_runners_other_children() {
    let project = Project::new();
    project.case("a", scenario("p", "", "", "time_limit = '1h'"));
    // The orphan keeps only the variables by which this test finds it.
    let cleared = format!("env -i PATH=\"$PATH\" {0}=\"${0}\"", crate::support::MARKER);
    let orphan = format!("setsid {cleared} act call create started sleep 600000 end");
    project.write("sol.sh", format!("echo $PPID > worker; {orphan} & wait"));
    let script = "setsid act create waiting await go create survived > /dev/null 2>&1 &
        act await waiting; exec casebook run --program 'sh sol.sh'";
    let running = Running::spawn(project.tool("sh").args(["-c", script]));
    project.wait_for_file("started");
    let worker = project.read("worker").trim().parse().unwrap();
    kill_process(Pid::from_raw(worker).unwrap(), Signal::KILL).unwrap();
    running.finish().exits(2);
    project.write("go", "").wait_for_file("survived");
    project.leaves_nothing_running();
}

/// In a debug build, reading this JSON outlasts the time that an interrupted run is given to report.
fn a_signal_does_not_wait_for_work_that_cannot_be_cancelled() {
    let project = Project::new();
    project.write("scenarios/long.json", format!("[{}1]", "1,".repeat(16 << 20)));
    let long = "problem = 'othello'\ninput = 'b 0'\ncompare = 'json'\nexpected_file = 'long.json'";
    project.case("a", failing()).case("b", long);
    let running = project.start("run -j2 --junit r.xml");
    project.wait_for_log("FAIL", 1);
    assert_eq!(running.stop(Signal::TERM), Some(143));
    assert!(project.log().contains("0 passed, "), "{}", project.log());
    assert!(project.read("r.xml").contains("the run was interrupted"));
    project.leaves_nothing_running();
}
