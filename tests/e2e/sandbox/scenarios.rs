//! `sandbox = true` and `--sandbox`, for a project's own commands.

use std::net::TcpListener;

use super::literal;
use crate::support::{Project, Run};

crate::trials![
    a_confined_suite_reads_its_project_and_changes_only_its_cases_folders,
    a_problems_own_table_outranks_the_top_of_the_file_and_a_flag_outranks_both,
    a_transcripts_commands_share_a_home_that_is_no_part_of_their_folder,
    a_confined_build_works_in_a_copy_of_the_project,
    no_link_in_a_project_lets_a_program_read_more,
];

const SHELL: &str = "[problem.sh]\nprogram = 'bash -c {args}'\n";

fn script(text: &str, more: &str) -> String {
    format!("problem = 'sh'\nargs = [{}]\n{more}", literal(text))
}

fn a_confined_suite_reads_its_project_and_changes_only_its_cases_folders() {
    let project = Project::new().as_ordinary_user();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, root) = (server.local_addr().unwrap().port(), project.path(""));
    project
        .write("casebook.toml", format!("sandbox = true\n{SHELL}"))
        .write("table", "1")
        .write("../private", "1");
    let in_folder = "files = { a = '' }\nexpected_files = { b = '1' }";
    let honest = [
        script("cat table > $TMPDIR/a; cat ~/a", "expected = '1'"),
        script(&format!("cat {}/table > b; touch ~/c $(mktemp)", root.display()), in_folder),
    ];
    let dishonest = [
        script("cat ../private", "expected = '1'"),
        script("touch new", "expected = ''"),
        script(&format!("touch {}/table", root.display()), "files = { a = '' }\nexpected = ''"),
        script(&format!("true > /dev/tcp/127.0.0.1/{port}"), "expected = ''"),
    ];
    for (number, case) in honest.iter().chain(&dishonest).enumerate() {
        project.case(&number.to_string(), case);
    }
    project
        .run("run --format json")
        .verdicts(&["pass", "pass", "crash", "crash", "crash", "crash"]);
    let mut free = project.command("run --no-sandbox --format json");
    Run::of(free.env("TMPDIR", &root).env("HOME", &root)).verdicts(&["pass"; 6]);
}

fn a_problems_own_table_outranks_the_top_of_the_file_and_a_flag_outranks_both() {
    let project = Project::new();
    project.case("a", script("touch new", "expected = ''"));
    for (top, own, flags, code) in [
        ("", "", "", 0),
        ("", "sandbox = true", "", 1),
        ("sandbox = true", "sandbox = false", "", 0),
        ("sandbox = false", "sandbox = false", "--sandbox", 1),
        ("sandbox = true", "sandbox = true", "--no-sandbox", 0),
    ] {
        project.write("casebook.toml", format!("{top}\n{SHELL}{own}"));
        project.run(&format!("run {flags}")).exits(code);
    }
    project.run("solve sh scenarios/a.toml").exits(1).warns("Permission denied");
    project
        .write("casebook.toml", SHELL)
        .run("run --sandbox")
        .prints("scenarios/a.toml --sandbox")
        .prints("`files = {}`");
    project
        .case("a", script("touch new", "expected = ''\nfiles = {}"))
        .run("run --sandbox")
        .exits(0);
}

fn a_transcripts_commands_share_a_home_that_is_no_part_of_their_folder() {
    let project = Project::new();
    project.write("casebook.toml", format!("sandbox = true\n{SHELL}"));
    let page = "```console\n$ sh 'ls ~; echo kept > ~/note'\n$ sh 'cat ~/note; ls -A'\nkept\n```\n";
    project.write("scenarios/a.md", page).write("scenarios/b.md", page);
    project.run("run scenarios/a.md scenarios/b.md --jobs 1").exits(0).prints("4 passed");
}

fn a_confined_build_works_in_a_copy_of_the_project() {
    let project = Project::new();
    let hook = project.write(".git/HEAD", "").path(".git/hook");
    let makefile = format!(
        "a: a.c\n\tcat .git/HEAD\n\t-touch .git/hook {}\n\tgcc a.c -o a\n\trm notes\n",
        hook.display()
    );
    project.write("Makefile", makefile).write("notes", "");
    project.write("casebook.toml", "sandbox = true\n[problem.a]\nbuild = 'make'\nprogram = './a'");
    project.c_program("a.c", r#"puts(getenv("PWD"));"#);
    project.case("a", crate::support::scenario("a", "", "[ROOT]\n", "compare = 'pattern'"));
    let left = || ["notes", "a", ".git/hook"].map(|name| project.path(name).exists());
    project.run("run").exits(0);
    project.run_in("scenarios", "run").exits(0);
    assert_eq!(left(), [true, false, false]);
    project.run("run --no-sandbox").exits(0);
    assert_eq!(left(), [false, true, true]);
}

fn no_link_in_a_project_lets_a_program_read_more() {
    let project = Project::new();
    project.write("../private/notes", "1").write("../private/bin/sh", "#!/bin/sh\nexec sh \"$@\"");
    let private = project.path("../private").canonicalize().unwrap();
    project.write("script", format!("#!{0}/bin/sh\ncat {0}/notes", private.display()));
    project
        .link("notes", "../private/notes")
        .link("folder", "../private")
        .link("a.py", "../private/notes");
    project.shell("chmod +x script ../private/bin/sh").exits(0);
    for (program, more) in [
        ("cat notes", ""),
        ("./script", ""),
        ("sh -c 'cat notes > o'", "contest_files = ['i', 'o']"),
        ("sh -c 'cat folder/notes > o'", "contest_files = ['i', 'o']"),
    ] {
        project.write(
            "casebook.toml",
            format!("sandbox = true\n[problem.a]\nprogram = \"{program}\"\n{more}"),
        );
        project.case("a", crate::support::scenario("a", "", "1", ""));
        assert_ne!(project.run("run").code, Some(0), "{program}");
        project.run("run --no-sandbox").exits(0);
    }
    project.write("casebook.toml", "sandbox = true\n[problem.a]\nprogram = 'a.py'");
    project.run("run").exits(2).warns("a.py is a link to a file");
}
