use std::fs;

use crate::support::{Project, Running, eventually, failing, scenario};

crate::trials![
    only_the_values_change,
    #[cfg(unix)]
    links_and_permissions_stay,
    side_files_are_rewritten_in_their_own_style_or_created,
    what_must_not_be_blessed_is_left_as_it_was,
    a_file_that_changed_meanwhile_is_not_overwritten,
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

fn what_must_not_be_blessed_is_left_as_it_was() {
    let side = |name: &str| format!("{UNFINISHED}expected_file = '{name}'");
    let program = |command: &str| format!("--bless=all --program '{command}' --time-limit 300ms");
    for (scenario, flags, said) in [
        (scenario("othello", "z", "", ""), "--bless".to_owned(), "input rejected"),
        (
            UNFINISHED.to_owned(),
            "--bless --program 'act exit 139'".to_owned(),
            "takes this exit code",
        ),
        (format!("{UNFINISHED}expected_error = 'x'"), "--bless".to_owned(), "expects a rejection"),
        (failing() + "skip = 'x'", "--bless".to_owned(), "1 skipped"),
        (failing() + "xfail = 'x'", "--bless".to_owned(), "1 skipped"),
        (format!("{UNFINISHED}xfail = 'x'"), "--bless".to_owned(), "1 invalid"),
        (
            failing() + "[[case]]\n[[case]]\ninput = 'a 0'",
            "--bless".to_owned(),
            "share this default",
        ),
        (side("other.toml"), "--bless".to_owned(), "the side file is a scenario"),
        (side("shared.txt"), "--bless".to_owned(), "other.toml uses the side file as an input"),
        (side("linked.out"), "--bless".to_owned(), "hard link"),
        (failing(), "--bless --program cat".to_owned(), "only `--bless=all`"),
        (failing(), program("act abort"), "crash"),
        (failing(), "--bless --program 'act exit 1'".to_owned(), "takes this exit code"),
        (failing(), program("act spin"), "time limit"),
        (failing(), program("act say-byte 255"), "not UTF-8"),
        (failing(), program("cat") + " --checker 'act exit 1'", "the checker did not accept"),
    ] {
        let project = Project::new();
        let side_files = ["scenarios/shared.txt", "scenarios/linked.out"];
        side_files.iter().fold(&project, |project, name| project.write(name, "b 0"));
        fs::hard_link(project.path("scenarios/linked.out"), project.path("twin")).unwrap();
        project
            .case("a", &scenario)
            .case("other", "problem = 'othello'\ninput_file = 'shared.txt'\nexpected = '8 8'");
        project.run(&format!("run scenarios/a.toml {flags}")).prints(said).never_says("BLESS  ");
        assert_eq!(project.read("scenarios/a.toml"), scenario);
        assert!(side_files.iter().all(|name| project.read(name) == "b 0"));
    }
}

fn a_file_that_changed_meanwhile_is_not_overwritten() {
    for (keys, edited) in [
        ("expected = 'old'", "a.toml"),
        ("expected_file = 'a.out'", "a.out"),
        ("expected_file = 'a.out'", "a.toml"),
    ] {
        let project = Project::new();
        project.case("a", format!("{UNFINISHED}{keys}\n")).write("scenarios/a.out", "old\n");
        project
            .run(&format!(
                "run --bless=all --program 'act append scenarios/{edited} \"#_edited\" say new'"
            ))
            .exits(2)
            .prints("changed after it was loaded");
        assert!(project.read(&format!("scenarios/{edited}")).ends_with("# edited\n"));
        assert!(
            !(project.read("scenarios/a.toml") + &project.read("scenarios/a.out")).contains("new")
        );
    }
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
