use std::fs;

#[cfg(unix)]
use crate::support::failing;
use crate::support::{Project, Running, eventually, scenario};

crate::trials![
    only_the_values_change,
    #[cfg(unix)]
    links_and_permissions_stay,
    side_files_are_rewritten_in_their_own_style_or_created,
    a_side_file_with_another_hard_link_is_left_as_it_was,
    #[cfg(unix)]
    a_write_that_fails_loses_nothing,
    a_bless_killed_part_way_leaves_each_file_old_or_new,
    shards_that_bless_one_file_at_once_lose_nothing,
];

const UNFINISHED: &str = "problem = 'othello'\ninput = 'b 0'\n";

fn only_the_values_change() {
    let file = |first: &str, second: &str| {
        let text = format!(
            "\u{feff}# top\nproblem='othello'\n\n[[case]]\nexpected  =  {first}  # stays\ninput = 'b 0'\n\n\
             [[case]] # two\ninput = 'a 0' # here{second}\ntags = [ 'x' ]"
        );
        text.replace('\n', "\r\n")
    };
    let project = Project::new();
    project.case("a", file("\"old\"", ""));
    let run = project
        .run("run --bless")
        .exits(0)
        .prints("BLESS  scenarios/a.toml::1  replaced")
        .prints("- old")
        .prints("+ 8 8");
    run.prints("BLESS  scenarios/a.toml::2  filled in").prints("2 blessed");
    assert_eq!(
        project.read("scenarios/a.toml"),
        file("'''\n8 8\n'''", "\nexpected = '''\n2 2\n'''")
    );
    project.run("run --bless").exits(0).never_says("BLESS");
}

/// Windows has no permission bits, and lets only some users make symbolic links.
#[cfg(unix)]
fn links_and_permissions_stay() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new().as_ordinary_user();
    project.write("real/a.toml", failing()).link("scenarios/a.toml", "../real/a.toml");
    fs::set_permissions(project.path("real/a.toml"), fs::Permissions::from_mode(0o640)).unwrap();
    project.run("run --bless").exits(0);
    assert!(
        project.path("scenarios/a.toml").is_symlink()
            && project.read("real/a.toml").contains("8 8")
    );
    assert_eq!(project.path("real/a.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

fn side_files_are_rewritten_in_their_own_style_or_created() {
    let project = Project::new();
    project
        .case("a", format!("{UNFINISHED}expected_file = 'a.ans'"))
        .write("scenarios/a.ans", "\u{feff}old\r\n");
    project.case("b", format!("{UNFINISHED}expected_file = 'b.out'"));
    project
        .run("run --bless")
        .exits(0)
        .prints("replaced scenarios/a.ans")
        .prints("filled in scenarios/b.out");
    assert_eq!(
        [project.read("scenarios/a.ans"), project.read("scenarios/b.out")],
        ["\u{feff}8 8\r\n", "8 8\n"]
    );
}

fn a_side_file_with_another_hard_link_is_left_as_it_was() {
    let (project, scenario) = (Project::new(), format!("{UNFINISHED}expected_file = 'a.out'"));
    project.case("a", &scenario).write("scenarios/a.out", "old");
    fs::hard_link(project.path("scenarios/a.out"), project.path("twin")).unwrap();
    project.run("run --bless").prints("hard link").never_says("BLESS  ");
    assert_eq!(project.read("scenarios/a.toml"), scenario);
    assert_eq!(project.read("scenarios/a.out"), "old");
}

/// Windows has no `ulimit`.
#[cfg(unix)]
fn a_write_that_fails_loses_nothing() {
    let project = Project::new();
    let old = format!("# {}\n{}", "x".repeat(600_000), failing());
    project.case("a", &old);
    // A limit on file size stands in for a full disk.
    project
        .shell("ulimit -f 1000; casebook run --bless")
        .exits(2)
        .prints("cannot write scenarios/a.toml");
    assert_eq!(project.read("scenarios/a.toml"), old);
    assert_eq!(fs::read_dir(project.path("scenarios")).unwrap().count(), 1);
}

fn a_bless_killed_part_way_leaves_each_file_old_or_new() {
    let padding = format!("# {}\n", "x".repeat(20_000));
    let old = format!("problem = 'rogue'\ninput = 'fine'\n{padding}");
    let new = format!("problem = 'rogue'\ninput = 'fine'\nexpected = '''\nok\n'''\n{padding}");
    for kill_after in [0, 7, 30] {
        let project = Project::run_by("rogue");
        (0..200).fold(&project, |project, number| project.case(&number.to_string(), &old));
        // This case holds back the last file, so the kill always comes before the end.
        project.case("198a", scenario("rogue", "sleep 600000", "", ""));
        let read =
            |number: usize| fs::read_to_string(project.path(format!("scenarios/{number}.toml")));
        let running = project.start("run --bless");
        eventually("a file is blessed", || read(kill_after).is_ok_and(|text| text == new));
        drop(running);
        assert!(
            (0..200).map(|number| read(number).unwrap()).all(|text| text == old || text == new)
                && read(199).unwrap() == old
        );
        project.leaves_nothing_running();
    }
}

fn shards_that_bless_one_file_at_once_lose_nothing() {
    for _ in 0..6 {
        let project = Project::new();
        project.case("a", format!("{UNFINISHED}{}", "[[case]]\n".repeat(40)));
        let shards = ["1/2", "2/2"].map(|shard| {
            Running::spawn(&mut project.command(&format!("run --bless --shard {shard}")))
        });
        shards.into_iter().for_each(|shard| drop(shard.finish().exits(0)));
        project.run("run").exits(0).prints("40 passed");
    }
}
