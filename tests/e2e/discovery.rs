use crate::support::{Project, Run, failing, passing};

crate::trials![
    an_empty_folder_says_how_to_start,
    cases_come_in_natural_order_at_any_number_of_jobs,
    #[cfg(unix)]
    links_are_followed_and_only_hidden_files_and_the_config_are_passed_over,
    #[cfg(unix)]
    what_cannot_be_read_is_reported_and_hides_nothing_else,
    a_case_has_one_name_however_it_is_reached,
    running_no_case_is_an_error,
    fail_fast_stops_at_the_same_case_at_any_number_of_jobs,
    run_works_from_any_subfolder_and_cases_share_files,
    a_source_file_or_a_folder_of_tests_is_pointed_to_the_right_command,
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

fn running_no_case_is_an_error() {
    let project = Project::new();
    project.run("run").exits(2).warns("there is no scenarios/ folder");
    project.write("scenarios/readme.md", "");
    project.run("run").exits(2).warns("found no scenario file");
    project.case("a", passing() + "tags = ['sample']");
    project.run("run --filter nothing").exits(2).warns("none matches");
    project.run("run --tag sampel").exits(2).warns("did you mean `sample`?");
    project
        .run("run --problem othello --problem wormhol")
        .exits(2)
        .warns("did you mean `wormhole`?");
    project.case("a", passing() + "skip = 'later'");
    project.run("run").exits(2).warns("every selected case is skipped");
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

fn run_works_from_any_subfolder_and_cases_share_files() {
    let project = Project::new();
    project.write("inputs/start.txt", "b 0").write("src/deep/x", "");
    project.case(
        "a/one",
        "problem = 'othello'\ninput_file = '../../inputs/start.txt'\nexpected = '8 8'",
    );
    project.run("run").exits(2).prints("shared_files");
    project.write("casebook.toml", "shared_files = ['inputs']");
    assert_eq!(
        project.run_in("src/deep", "run --format json").exits(0).field("name"),
        ["../../scenarios/a/one.toml"]
    );
    assert_eq!(
        project.run_in("scenarios/a", "run --format json").exits(0).field("name"),
        ["one.toml"]
    );
}

fn a_source_file_or_a_folder_of_tests_is_pointed_to_the_right_command() {
    let project = Project::new();
    project.write("a.cpp", "").pair("tests/1", "", "");
    project.run("run a.cpp").exits(2).warns("casebook judge a.cpp");
    project.run("run tests").exits(2).warns("casebook import FOLDER");
}

fn an_empty_folder_says_how_to_start() {
    let project = Project::new();
    project.run("run").exits(2).warns("To start:").warns("casebook add PROBLEM");
    project.write("scenarios/.keep", "").run("run").exits(2).warns("casebook add PROBLEM");
}
