use crate::support::{Project, failing, passing, scenario};

#[test]
fn cases_come_in_natural_order_at_any_number_of_jobs() {
    let project = Project::new();
    let mut names = Vec::new();
    for (folder, file) in (1..=12).flat_map(|folder| (1..=25).map(move |file| (folder, file))) {
        project
            .case(&format!("{folder}/t{file}"), if file % 7 == 0 { failing() } else { passing() });
        names.push(format!("scenarios/{folder}/t{file}.toml"));
    }
    let one = project.run("run --jobs 1").exits(1).prints("264 passed, 36 failed");
    for jobs in [2, 9] {
        assert_eq!(project.run(&format!("run --jobs {jobs} --format json")).field("name"), names);
        assert_eq!(project.run(&format!("run --jobs {jobs}")).out, one.out);
    }
}

#[test]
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

#[test]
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

#[test]
fn a_case_has_one_name_however_it_is_reached() {
    let project = Project::new();
    project.case("a", passing());
    let absolute = project.path("scenarios").canonicalize().unwrap();
    let run = project.run(&format!(
        "run --format json . ./scenarios/ scenarios/../scenarios/a.toml {}",
        absolute.display()
    ));
    assert_eq!(run.exits(0).field("name"), ["scenarios/a.toml"]);
}

#[test]
fn a_name_selects_its_case() {
    let project = Project::new();
    project.case("a", passing() + "[[case]]\nname = 'first::one'\n[[case]]\nexpected = '0 0'\n");
    project.run("run scenarios/a.toml::first::one").exits(0).prints("1 passed, 0 failed");
    project.run("run scenarios/a.toml::2").exits(1).prints("0 passed, 1 failed");
    project.run("run scenarios/a.toml::2 scenarios").exits(1).prints("1 passed, 1 failed");
    project.run("run scenarios/a.toml::frist::one").exits(2).prints("did you mean `first::one`?");
}

#[test]
fn filters_of_one_kind_add_and_kinds_narrow() {
    let project = Project::new();
    project.case("a", passing() + "tags = ['Quick']").case("b", passing() + "tags = ['slow']");
    project
        .case("c", scenario("wormhole", "1 1 0 B", "0", "tags = ['quick']"))
        .case("d", scenario("unknown", "", "", ""));
    let listed = |flags: &str| {
        project.run(&format!("run --dry-run {flags}")).exits(0).out.replace("scenarios/", "")
    };
    assert_eq!(listed("--tag QUICK"), "a.toml\nc.toml\n2 cases would run\n");
    assert_eq!(
        listed("--tag quick --tag slow --problem Othello"),
        "a.toml\nb.toml\n2 cases would run\n"
    );
    assert_eq!(listed("--filter b.t"), "b.toml\n1 case would run\n");
    project.run("run --dry-run").exits(2).prints("unknown problem `unknown`");
}

#[test]
fn running_no_case_is_an_error() {
    let project = Project::new();
    project.run("run").exits(2).warns("cannot open scenarios");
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

#[test]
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
