//! Windows as its users have it.

use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use crate::support::{Project, Run, Running, failing, passing, scenario};

crate::trials![
    a_program_is_found_however_its_path_is_written,
    cases_are_named_with_slashes_however_they_are_given,
    a_file_that_an_editor_holds_open_is_blessed_or_left_whole,
    ctrl_c_reports_what_is_known_and_leaves_nothing_running,
    only_one_solution_on_loose_tests_runs_without_leave,
];

fn run(project: &Project, words: &[&str]) -> Run {
    Run::of(project.command("run --format json").args(words))
}

fn a_program_is_found_however_its_path_is_written() {
    let project = Project::new();
    // The program writes CRLF, as text output does on Windows.
    project
        .c_program("sol.c", r#"puts("1"); puts("2");"#)
        .case("a", scenario("p", "", "1\n2\n", "compare = 'exact'"));
    Run::of(
        project
            .tool(if crate::roles::is_under_wine() {
                crate::roles::FOLDER.join("gcc")
            } else {
                "gcc".into()
            })
            .args(["sol.c", "-o", "sol.exe"]),
    )
    .exits(0);
    project.write("my tools/sol.exe", std::fs::read(project.path("sol.exe")).unwrap());
    let whole = project.path(r"my tools\sol.exe").display().to_string();
    for program in
        [r".\sol.exe", "sol", "sol.exe", r"my tools\sol.exe", r#""my tools\sol" --flag"#, &whole]
    {
        run(&project, &["--program", program]).exits(0);
        project
            .write("casebook.toml", format!("[problem.p]\nprogram = '{program}'"))
            .run("run")
            .exits(0);
    }
}

fn cases_are_named_with_slashes_however_they_are_given() {
    let project = Project::new();
    project.case("deep/a", passing() + "[[case]]\n[[case]]");
    let whole = format!("{}::2", project.path(r"scenarios\deep\a.toml").display());
    for path in [r"scenarios\deep\a.toml::2", r".\scenarios\deep\a.toml::2", &whole] {
        assert_eq!(run(&project, &[path]).exits(0).field("name"), ["scenarios/deep/a.toml::2"]);
    }
    assert_eq!(run(&project, &["--filter", r"deep\a"]).exits(0).field("name").len(), 2);
}

fn a_file_that_an_editor_holds_open_is_blessed_or_left_whole() {
    let project = Project::new();
    for (shared_access, code) in [(1 | 2, 0), (1, 2)] {
        project.case("a", failing());
        let _editor = std::fs::File::options()
            .read(true)
            .share_mode(shared_access)
            .open(project.path("scenarios/a.toml"))
            .unwrap();
        project.run("run --bless").exits(code);
        assert_eq!(project.read("scenarios/a.toml") == failing(), code == 2);
    }
}

fn ctrl_c_reports_what_is_known_and_leaves_nothing_running() {
    let project = Project::new();
    project.case("a", scenario("p", "", "", ""));
    let mut command =
        project.command("run --program 'act start create started sleep 600000 end sleep 600000'");
    let running = Running::spawn(command.creation_flags(CREATE_NEW_PROCESS_GROUP));
    project.wait_for_file("started");
    #[allow(unsafe_code, reason = "no safe call sends a console event")]
    // SAFETY: the call takes only integers, and the group is that of the child alone.
    let was_sent = unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, running.0.id()) } != 0;
    // With no console to send the event through, the runner is killed, and must still take the rest along.
    if was_sent {
        running.finish().exits(130).prints("interrupted");
    } else {
        drop(running);
    }
    project.leaves_nothing_running();
}

fn only_one_solution_on_loose_tests_runs_without_leave() {
    let project = Project::new();
    project.pair("t/1", "1", "1");
    let judge = |words: &str| {
        Run::of(
            project.command(&format!("judge {words} --tests t")).env_remove("CASEBOOK_NO_SANDBOX"),
        )
    };
    judge("cat").exits(0);
    judge("cat 'act say 1'").exits(2).warns("WSL").warns("`--no-sandbox`");
    judge("cat 'act say 1' --no-sandbox").exits(0);
}
