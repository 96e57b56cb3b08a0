use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::support::{Project, eventually, failing, scenario};

const UNFINISHED: &str = "problem = 'othello'\ninput = 'b 0'\n";

#[test]
fn only_the_values_change() {
    let file = |first: &str, second: &str| {
        let text = format!(
            "\u{feff}# top\nproblem='othello'\n\n[[case]]\nexpected  =  {first}  # stays\ninput = 'b 0'\n\n\
             [[case]] # two\ninput = 'a 0' # here{second}\ntags = [ 'x' ]"
        );
        text.replace('\n', "\r\n")
    };
    let project = Project::new();
    project.write("real/a.toml", file("\"old\"", "")).link("scenarios/a.toml", "../real/a.toml");
    fs::set_permissions(project.path("real/a.toml"), fs::Permissions::from_mode(0o640)).unwrap();

    let run = project.run("run --bless").exits(0).prints("BLESS  scenarios/a.toml::1  replaced");
    run.prints("BLESS  scenarios/a.toml::2  filled in").prints("2 blessed");
    assert_eq!(project.read("real/a.toml"), file("'''\n8 8\n'''", "\nexpected = '''\n2 2\n'''"));
    assert!(project.path("scenarios/a.toml").is_symlink());
    assert_eq!(project.path("real/a.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    project.run("run --bless").exits(0).never_says("BLESS");
}

#[test]
fn bless_missing_only_fills_in() {
    let project = Project::new();
    project.case("a", UNFINISHED).case("b", failing());
    project.run("run --bless=missing").exits(1).prints("1 passed, 1 failed, 1 blessed");
    assert_eq!(project.read("scenarios/b.toml"), failing());
}

#[test]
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

#[test]
fn what_must_not_be_blessed_is_left_as_it_was() {
    let side = |name: &str| format!("{UNFINISHED}expected_file = '{name}'");
    let program = |command: &str| format!("--bless=all --program '{command}' --time-limit 50ms");
    for (scenario, flags, said) in [
        (scenario("othello", "z", "", ""), "--bless".to_owned(), "input rejected"),
        ("problem = 'othello'\ninput = 'z'".to_owned(), "--bless".to_owned(), "input rejected"),
        (format!("{UNFINISHED}expected_error = 'x'"), "--bless".to_owned(), "expects a rejection"),
        (failing() + "skip = 'x'", "--bless".to_owned(), "1 skipped"),
        (failing() + "xfail = 'x'", "--bless".to_owned(), "1 skipped"),
        (format!("{UNFINISHED}xfail = 'x'"), "--bless".to_owned(), "1 invalid"),
        (
            failing() + "[[case]]\n[[case]]\ninput = 'a 0'",
            "--bless".to_owned(),
            "share this default",
        ),
        (side("main.rs"), "--bless".to_owned(), "ending in .out, .ans or .txt"),
        (side("alias.out"), "--bless".to_owned(), "ending in .out, .ans or .txt"),
        (side("shared.txt"), "--bless".to_owned(), "something else in the run uses"),
        (side("linked.out"), "--bless".to_owned(), "hard link"),
        (failing(), "--bless --program cat".to_owned(), "only `--bless=all`"),
        (failing(), program("false"), "crash"),
        (failing(), program("sh -c \"while :; do :; done\""), "time limit"),
        (failing(), program(r#"printf "\\377""#), "not UTF-8"),
        (failing(), program("cat") + " --checker false", "the checker did not accept"),
    ] {
        let project = Project::new();
        let side_files = ["scenarios/main.rs", "scenarios/shared.txt", "scenarios/linked.out"];
        side_files
            .iter()
            .fold(&project, |project, name| project.write(name, "b 0"))
            .link("scenarios/alias.out", "main.rs");
        fs::hard_link(project.path("scenarios/linked.out"), project.path("twin")).unwrap();
        project
            .case("a", &scenario)
            .case("other", "problem = 'othello'\ninput_file = 'shared.txt'\nexpected = '8 8'");
        project.run(&format!("run --filter /a. {flags}")).prints(said).never_says("BLESS");
        assert_eq!(project.read("scenarios/a.toml"), scenario);
        assert!(side_files.iter().all(|name| project.read(name) == "b 0"));
    }
}

#[test]
fn a_program_fills_in_and_replaces_only_when_told() {
    let project = Project::new();
    project.case("a", UNFINISHED).case("b", failing());
    project.run("run --bless --program cat").exits(1).prints("1 blessed");
    project.run("run --bless=all --program cat").exits(0).prints("1 blessed");
    project.run("run --program cat").exits(0);
}

#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    for (keys, edited) in [
        ("expected = 'old'", "a.toml"),
        ("expected_file = 'a.out'", "a.out"),
        ("expected_file = 'a.out'", "a.toml"),
    ] {
        let project = Project::new();
        project.case("a", format!("{UNFINISHED}{keys}\n")).write("scenarios/a.out", "old\n");
        project.write("edit.sh", format!("echo '# edited' >> scenarios/{edited}; echo new"));
        project
            .run("run --bless=all --program 'sh edit.sh'")
            .exits(2)
            .prints("changed after it was loaded");
        assert!(project.read(&format!("scenarios/{edited}")).ends_with("# edited\n"));
        assert!(
            !(project.read("scenarios/a.toml") + &project.read("scenarios/a.out")).contains("new")
        );
    }
}

#[test]
fn a_write_that_fails_loses_nothing() {
    let project = Project::new();
    let old = format!("# {}\n{}", "x".repeat(600_000), failing());
    project.case("a", &old);
    // A limit on file size stands in for a full disk.
    project
        .shell("trap '' XFSZ; ulimit -f 1000; casebook run --bless")
        .exits(2)
        .prints("cannot write the file");
    assert_eq!(project.read("scenarios/a.toml"), old);
    assert_eq!(fs::read_dir(project.path("scenarios")).unwrap().count(), 1);
}

#[test]
fn a_bless_killed_part_way_leaves_each_file_old_or_new() {
    let padding = format!("# {}\n", "x".repeat(20_000));
    let old = format!("{UNFINISHED}{padding}");
    let new = format!("{UNFINISHED}expected = '''\n8 8\n'''\n{padding}");
    for kill_after in [0, 7, 30] {
        let project = Project::new();
        (0..400).fold(&project, |project, number| project.case(&number.to_string(), &old));
        let read = |number: usize| project.read(&format!("scenarios/{number}.toml"));
        let running = project.start("run --bless");
        eventually("a file is blessed", || read(kill_after) != old);
        running.stop(Signal::KILL);
        assert!((0..400).map(read).all(|text| text == old || text == new));
        project.run("run --dry-run --filter nothing").warns("none matches");
    }
}
