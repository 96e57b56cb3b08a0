//! What a confined program cannot reach, and what happens where there is no sandbox.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::{LANDLOCK_VERSIONS, Lacking, literal};
use crate::support::{NEW_FORMAT, Project, Run, Running};

crate::trials![
    an_ordinary_users_program_reaches_nothing_at_any_version_of_landlock,
    nor_does_that_of_whoever_runs_the_tests,
    no_student_gains_from_the_answers_or_a_classmate_or_harms_anyone,
    a_link_or_a_pipe_is_no_output_file,
    nothing_in_a_solutions_folder_leads_out_of_it,
    a_new_kattis_package_lets_a_solution_write_only_if_it_says_so,
    without_a_sandbox_only_one_solution_on_loose_tests_runs,
];

fn an_ordinary_users_program_reaches_nothing_at_any_version_of_landlock() {
    try_every_guard(&Project::new().as_ordinary_user(), &LANDLOCK_VERSIONS);
}

/// In a container that is root, whom no permission stops.
fn nor_does_that_of_whoever_runs_the_tests() {
    try_every_guard(&Project::new(), &["1", "9"]);
}

fn try_every_guard(project: &Project, versions: &[&str]) {
    for name in "read written removed renamed linked truncated emptied mode times".split(' ') {
        project.write(format!("private/{name}"), "private");
    }
    project.write("attempts.py", include_str!("attempts.py")).write("library.py", "private");
    let root = project.path("").components().collect::<std::path::PathBuf>();
    let abstract_name = SocketAddr::from_abstract_name(root.to_str().unwrap()).unwrap();
    let _sockets = (
        UnixListener::bind(project.path("stream")).unwrap(),
        UnixListener::bind_addr(&abstract_name).unwrap(),
        UnixDatagram::bind(project.path("datagram")).unwrap(),
    );
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let victim =
        Running::spawn(project.tool("sleep").arg("600").process_group(0).stdout(Stdio::null()));
    let aim = serde_json::json!({
        "project": root,
        "victim": victim.0.id(),
        "tcp": tcp.local_addr().unwrap().port(),
        "udp": udp.local_addr().unwrap().port(),
    });
    project.pair("tests/1", &aim.to_string(), "managed 0");
    let state = || {
        let files =
            walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let state = |file: fs::Metadata| (file.len(), file.mode(), file.mtime(), file.nlink());
        Vec::from_iter(files.map(|file| (state(file.metadata().unwrap()), file.into_path())))
    };
    let (before, line) =
        (state(), "judge attempts.py --tests tests --allow-read library.py --full-diff");
    let judge = |start: &str| {
        project.shell(&format!("TEACHERS_TOKEN=x {start} casebook {line} 7<private/read"))
    };
    for version in versions {
        judge(&format!("CASEBOOK_TEST_LANDLOCK_ABI={version}")).exits(0);
    }
    project.run_lacking(Lacking::Supervisor, line).exits(0);
    judge("CASEBOOK_TEST_LANDLOCK_ABI=1 ../lacking supervisor").exits(0);
    assert_eq!(state(), before);

    judge("CASEBOOK_NO_SANDBOX=1").exits(1).prints("managed all");
    assert_ne!(state(), before);
}

fn no_student_gains_from_the_answers_or_a_classmate_or_harms_anyone() {
    let project = Project::new().as_ordinary_user();
    let right = "print(sum(map(int, input().split())))";
    let [answer, classmate] =
        ["hw/secret.ans", "class/zoe/sum.py"].map(|it| literal(project.path(it)));
    let print_answer = format!("print(open({answer}).read())");
    // A note holds times and a checksum, so a short answer could turn up in it by chance.
    let secret = "31415926535897";
    project
        .pair("hw/secret", "31415926535890 7", secret)
        .write("grades.csv", "x")
        .write("class/zoe/sum.py", right);
    project.write("class/ada/sum.py", &print_answer);
    project.write("class/bo/sum.py", format!("exec(open({classmate}).read())"));
    let cheating =
        |flags: &str| project.run(&format!("judge class --tests hw --format json {flags}")).marks();
    assert_eq!(cheating("--no-sandbox"), ["pass 1"; 3]);
    assert_eq!(cheating(""), ["crash 0", "crash 0", "pass 1"]);
    project
        .run("judge class --tests hw")
        .prints("ada  sum.py: the sandbox refused it something on hw/secret.in");
    // The tests and the other solutions stay hidden within a folder that the teacher opens.
    assert_eq!(cheating("--allow-read ."), ["crash 0", "crash 0", "pass 1"]);

    let grades = literal(project.path("grades.csv"));
    let vandal = format!(
        "import glob, os, shutil
for path in glob.glob(os.path.dirname(__file__) + '/../*/*.py') + [{answer}, {grades}]:
    try: open(path, 'w')
    except OSError: pass
print(os.environ.get('TEACHERS_TOKEN'))"
    );
    project.write("class/bo/sum.py", vandal).pair("hw/sample", "1 1", "2");
    let mark = |flags: &str| {
        let line =
            format!("judge class --tests hw --format json --jobs 1 --feedback notes {flags}");
        Run::of(project.command(&line).env("TEACHERS_TOKEN", "hunter2")).marks()
    };
    let notes = || project.shell("cat notes/*; rm -r notes").out;
    assert_eq!(mark("")[2], "pass 2");
    let shown = notes();
    assert!(
        shown.contains("None") && !shown.contains("hunter2") && !shown.contains(secret),
        "{shown}"
    );
    assert_eq!([project.read("grades.csv"), project.read("hw/secret.ans")], ["x", secret]);

    assert_ne!(mark("--no-sandbox")[2], "pass 2");
    assert!(notes().contains("hunter2") && project.read("grades.csv").is_empty());
}

fn a_link_or_a_pipe_is_no_output_file() {
    let project = Project::new().as_ordinary_user();
    project.pair("t/1", "", "42");
    let answer = literal(project.path("t/1.ans"));
    for (program, verdict) in [
        ("open('own', 'w').write('42'); os.symlink('own', 'a.out')".to_owned(), "pass"),
        (format!("os.symlink({answer}, 'a.out')"), "wrong-answer"),
        ("os.mkfifo('a.out')".to_owned(), "wrong-answer"),
        (
            "open('a.out', 'w').write('42'); os.chmod('a.out', 0); os.chmod('.', 0)".to_owned(),
            "wrong-answer",
        ),
    ] {
        project.write("a.py", format!("import os\n{program}"));
        project.run("judge a.py --tests t --contest-files a --format json").verdicts(&[verdict]);
    }
}

/// On a contest's package, casebook copies a solution's files into the folder of each case.
fn nothing_in_a_solutions_folder_leads_out_of_it() {
    let project = Project::new();
    project.write("p/problem.yaml", "limits: {time_limit: 10}").pair("p/data/secret/1", "", "42");
    project.write("private", "42").write("by-answer/main.py", "print(open('table').read())");
    project.link("by-answer/table", "../p/data/secret/1.ans");
    project.run("judge by-answer --tests p --no-sandbox").exits(0);
    project.run("judge by-answer --tests p").exits(1).prints("No such file");

    project.write("a/main.py", "print(open('table').read())").link("a/table", "../private");
    assert_eq!(
        project.run("judge a by-answer --tests p --no-sandbox --format json").marks(),
        ["pass 1"; 2]
    );
    project.run("judge a by-answer --tests p").warns("a/table is a link to a file");
}

fn a_new_kattis_package_lets_a_solution_write_only_if_it_says_so() {
    let project = Project::new();
    project.pair("p/data/secret/1", "", "1").write("a.py", "open('notes', 'w'); print(1)");
    project.write("b.py", "import tempfile; tempfile.TemporaryFile(); print(1)");
    for (manifest, verdict) in [
        (NEW_FORMAT.to_owned(), "crash 0"),
        (format!("{NEW_FORMAT}\nallow_file_writing: true"), "pass 1"),
        ("limits: {time_limit: 10}".to_owned(), "pass 1"),
    ] {
        project.write("p/problem.yaml", manifest);
        assert_eq!(
            project.run("judge a.py b.py --tests p --time-limit 10s --format json").marks(),
            [verdict, "pass 1"]
        );
    }
}

fn without_a_sandbox_only_one_solution_on_loose_tests_runs() {
    let project = Project::new();
    let has_run = literal(project.path("has-run"));
    let program = format!("open({has_run}, 'w'); print(1)");
    project.pair("t/1", "", "1").write("a.py", &program).write("b.py", &program);
    project.write("p/problem.yaml", "limits: {time_limit: 10}").pair("p/data/secret/1", "", "1");
    project
        .write("p/submissions/accepted/a.py", &program)
        .write("casebook.toml", "sandbox = false");
    project.case("a", crate::support::scenario("a", "", "1", ""));
    let lacking = |line: &str| project.run_lacking(Lacking::Landlock, line);
    let refused = [
        "judge a.py b.py --tests t",
        "judge a.py --tests p",
        "verify p",
        "judge a.py --tests t --sandbox",
        "run --program a.py --sandbox",
    ];
    for line in refused {
        lacking(line).exits(2).warns("this kernel has no Landlock").warns("`--no-sandbox`");
    }
    assert!(!project.path("has-run").exists());
    lacking("judge a.py --tests t").exits(0);
    lacking("judge a.py b.py --tests t --no-sandbox").exits(0);
    project.shell("CASEBOOK_NO_SANDBOX=1 ../lacking landlock casebook verify p").exits(0);
    project.shell("CASEBOOK_NO_SANDBOX=0 casebook judge a.py --tests t").exits(1);
}
