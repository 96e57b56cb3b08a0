use crate::support::{Project, Run, failing, passing};

crate::trials![
    cases_come_in_natural_order_at_any_number_of_jobs,
    #[cfg(unix)]
    links_are_followed_and_only_hidden_files_and_the_config_are_passed_over,
    #[cfg(unix)]
    what_cannot_be_read_is_reported_and_hides_nothing_else,
    a_case_has_one_name_however_it_is_reached,
    fail_fast_stops_at_the_same_case_at_any_number_of_jobs,
];

fn cases_come_in_natural_order_at_any_number_of_jobs() {
    let project = Project::new();
    let mut names = Vec::new();
    for (folder, file) in (1..=12).flat_map(|folder| (1..=25).map(move |file| (folder, file))) {
        project
            .case(&format!("{folder}/t{file}"), if file % 7 == 0 { failing() } else { passing() });
        names.push(format!("scenarios/{folder}/t{file}.toml"));
    }
    let one = project.run("run --jobs 1").exits(1).prints("264 passed, 36 failed");
    let without_time = |report: &str| report.split_once("36 failed in ").unwrap().0.to_owned();
    for jobs in [2, 9] {
        assert_eq!(project.run(&format!("run --jobs {jobs} --format json")).field("name"), names);
        assert_eq!(
            without_time(&project.run(&format!("run --jobs {jobs}")).out),
            without_time(&one.out)
        );
    }
}

/// Windows lets only some users make symbolic links.
#[cfg(unix)]
fn links_are_followed_and_only_hidden_files_and_the_config_are_passed_over() {
    let project = Project::new();
    project.write("scenarios/A.TOML", passing()).write("elsewhere/b.toml", passing());
    project
        .link("scenarios/file.toml", "../elsewhere/b.toml")
        .link("scenarios/folder", "../elsewhere");
    project
        .case(".hidden", "x")
        .case(".git/a", "x")
        .case("casebook", "x")
        .link("scenarios/.#lock.toml", "gone");
    project.write("scenarios/notes.toml.txt", passing());
    let run =
        project.run("run --format json").exits(0).warns("`scenarios/notes.toml.txt` is not run");
    assert_eq!(
        run.field("name"),
        ["scenarios/A.TOML", "scenarios/file.toml", "scenarios/folder/b.toml"]
    );
}

/// Windows has no named pipes among its files, and lets only some users make symbolic links.
#[cfg(unix)]
fn what_cannot_be_read_is_reported_and_hides_nothing_else() {
    let project = Project::new();
    project.case("a", passing()).link("scenarios/broken", "gone").link("scenarios/in/loop", "..");
    project.shell("mkfifo scenarios/pipe.toml").exits(0);
    let run = project
        .run("run --format json")
        .exits(2)
        .verdicts(&["pass", "invalid", "invalid", "invalid"]);
    run.prints("cannot follow this link").prints("loops back").prints("not a regular file");
}

fn a_case_has_one_name_however_it_is_reached() {
    let project = Project::new();
    project.case("a", passing());
    let run = Run::of(
        project
            .command("run --format json . ./scenarios/ scenarios/../scenarios/a.toml")
            .arg(project.path("scenarios")),
    );
    assert_eq!(run.exits(0).field("name"), ["scenarios/a.toml"]);
}

fn fail_fast_stops_at_the_same_case_at_any_number_of_jobs() {
    let project = Project::new();
    for number in 1..=200 {
        project.case(&number.to_string(), if number % 60 == 0 { failing() } else { passing() });
    }
    for jobs in [1, 8] {
        project
            .run(&format!("run --fail-fast --jobs {jobs}"))
            .exits(1)
            .prints("59 passed, 1 failed");
    }
}
