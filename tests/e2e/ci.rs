use crate::support::{Project, Run, failing, passing, scenario};

crate::trials![
    junit_is_well_formed_whatever_the_texts_hold,
    #[cfg(target_os = "linux")]
    a_report_to_a_device_keeps_what_is_behind_it,
    an_annotation_fits_githubs_limit,
    users_text_cannot_forge_an_annotation,
    annotations_name_files_from_the_repositorys_root,
    shards_are_disjoint_complete_and_stable,
];

const AWKWARD: &str = "]]> <a b=\"c\">&amp; ' \0\x01\x08\x0b\x1b[31m\t\r \u{85}\u{fffe}\u{ffff} 🚀\n::error::forged\n  ::stop-commands::x\n##[error]forged %0A\n";

/// Windows forbids most of these characters in a file's name.
const AWKWARD_NAME: &str = if cfg!(windows) { "b &,%" } else { "b <&\">,:%\n::x" };

fn awkward_project() -> Project {
    let project = Project::new();
    let quoted = serde_json::Value::from(AWKWARD);
    project.case("a", passing()).case(
        AWKWARD_NAME,
        scenario("othello", "b 0", AWKWARD, &format!("description = {quoted}")),
    );
    project.case("c", scenario("othello", AWKWARD, "", &format!("[[case]]\nname = {quoted}")));
    project.case("d", passing() + &format!("skip = {quoted}")).case("e", AWKWARD);
    project
}

fn junit_is_well_formed_whatever_the_texts_hold() {
    let project = awkward_project();
    project.run("run --color always --junit reports/junit.xml").exits(2);
    let xml = project.read("reports/junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let named = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    let suite = named("testsuite").next().unwrap();
    for (total, tag, count) in [
        ("tests", "testcase", 5),
        ("failures", "failure", 2),
        ("errors", "error", 1),
        ("skipped", "skipped", 1),
    ] {
        assert_eq!(
            (suite.attribute(total), named(tag).count()),
            (Some(&*count.to_string()), count)
        );
    }
    assert!(named("failure").next().unwrap().text().unwrap().contains("]]> <a b=\"c\">&amp;"));
    assert!(!xml.contains('\x1b'));
}

/// Only Linux has both of these devices.
#[cfg(target_os = "linux")]
fn a_report_to_a_device_keeps_what_is_behind_it() {
    let project = Project::new();
    project.case("a", passing()).write("log", "earlier\n");
    project.shell("casebook run --junit /dev/stderr 2>>log").exits(0);
    assert!(project.read("log").starts_with("earlier\n<?xml"));
    project.run("run --junit /dev/full").exits(2).warns("cannot write /dev/full");
    project.run("solve othello --text 'b 0' --output /dev/full").exits(2).warns("No space left");
}

fn an_annotation_fits_githubs_limit() {
    let project = Project::new();
    project.case(
        "a",
        scenario("p", &"100%\n".repeat(5000), "", &format!("description = '{}'", "é".repeat(9000))),
    );
    let run = project.run("run --program cat --format github --full-diff").exits(1);
    let annotation = run.out.lines().find(|line| line.starts_with("::error")).unwrap();
    assert!((1000..=4096).contains(&annotation.chars().count()), "{annotation}");
}

fn users_text_cannot_forge_an_annotation() {
    let run = awkward_project().run("run --format github --verbose").exits(2).never_says("##[");
    let commands: Vec<&str> =
        run.out.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    let places: Vec<&str> =
        commands.iter().map(|line| line.split(",title=").next().unwrap()).collect();
    assert_eq!(
        places,
        [
            if cfg!(windows) {
                "::error file=scenarios/b &%2C%25.toml,line=3"
            } else {
                "::error file=scenarios/b <&\">%2C%3A%25␊%3A%3Ax.toml,line=3"
            },
            "::error file=scenarios/c.toml,line=2",
            "::error file=scenarios/e.toml,line=1"
        ]
    );
}

fn annotations_name_files_from_the_repositorys_root() {
    let project = Project::new();
    project.write("sub/scenarios/a.toml", failing());
    let mut command = project.command("run --format github");
    command.current_dir(project.path("sub")).env(
        "GITHUB_WORKSPACE",
        if cfg!(windows) { project.path("") } else { project.path("").canonicalize().unwrap() },
    );
    Run::of(&mut command).prints("::error file=sub/scenarios/a.toml,line=3,");
}

fn shards_are_disjoint_complete_and_stable() {
    let project = Project::new();
    (0..30).fold(&project, |project, number| project.case(&format!("t{number}"), passing()));
    project.case("many", passing() + &"[[case]]\n".repeat(9)).case("invalid", "?");
    let shards = || {
        [1, 2, 3]
            .map(|shard| project.run(&format!("run --format json --shard {shard}/3")).field("name"))
    };
    let before = shards();
    let (mut together, mut all) = (before.concat(), project.run("run --format json").field("name"));
    together.sort();
    all.sort();
    assert_eq!(together, all);
    assert!(before.iter().all(|shard| !shard.is_empty()));

    (0..10).fold(&project, |project, number| project.case(&format!("added{number}"), passing()));
    let after = shards()
        .map(|shard| shard.into_iter().filter(|name| !name.contains("added")).collect::<Vec<_>>());
    assert_eq!(after, before);
}
