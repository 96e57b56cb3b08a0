//! Running again what has failed.

use crate::support::{Project, Run, failing, passing};

crate::trials![
    failed_reruns_what_failed_until_it_passes,
    a_run_works_with_nowhere_to_remember_its_failures,
    #[cfg(unix)]
    the_rerun_hint_can_be_pasted,
];

fn failed_reruns_what_failed_until_it_passes() {
    let project = Project::new();
    project
        .case("a", passing())
        .case("b", failing())
        .case("c", passing() + "[[case]]\n[[case]]\nexpected = '0'");
    project.run("run").exits(1);
    project.run("run scenarios/a.toml").exits(0);
    let rerun = || project.run("run --failed --format json").field("name");
    assert_eq!(rerun(), ["scenarios/b.toml", "scenarios/c.toml::2"]);
    project.case("b", passing()).run("run --failed").exits(1).prints("1 passed, 1 failed");
    assert_eq!(
        project.run_in("scenarios", "run --failed --format json").field("name"),
        ["c.toml::2"]
    );
    project.case("c", passing()).run("run").exits(0);
    project.run("run --failed").exits(0).prints("3 passed").warns("no case failed last time");
    assert_eq!(
        std::fs::read_dir(project.path("")).unwrap().count(),
        1,
        "nothing is remembered in the project"
    );
}

fn a_run_works_with_nowhere_to_remember_its_failures() {
    let project = Project::new();
    project.case("a", failing()).write("file", "");
    Run::of(project.command("run").env("CASEBOOK_CACHE_DIR", project.path("file/cache")))
        .exits(1)
        .prints("1 failed");
}

/// The hint is pasted into a POSIX shell.
#[cfg(unix)]
fn the_rerun_hint_can_be_pasted() {
    let project = Project::new();
    project.case("it's $odd", failing() + "[[case]]\nname = 'a \"b\"'").case("other", failing());
    let run = project.run("run --program 'act say no' --time-limit 3s");
    let hint = run.out.lines().find_map(|line| line.strip_prefix("  rerun ")).unwrap();
    project.shell(hint).exits(1).prints("got `no`").prints("0 passed, 1 failed");
}
