//! Compilers, build scripts and a package's own programs are confined too, and nothing that they leave is trusted.

use super::literal;
use crate::support::{NEW_FORMAT, Project};

crate::trials![
    no_compiler_reads_an_answer_and_no_cached_build_that_did_is_used,
    only_one_solution_may_include_the_users_other_files,
    a_confined_build_is_cached,
    no_program_of_a_package_reaches_the_users_files,
    nothing_that_a_build_script_leaves_is_followed,
    nothing_that_a_checker_or_a_generator_leaves_is_followed,
];

fn no_compiler_reads_an_answer_and_no_cached_build_that_did_is_used() {
    let project = Project::new();
    project.pair("t/1", "", "42\n").pair("other/1", "", "42\n");
    let answer = literal(project.path("t/1.ans"));
    let bytes = format!(".pushsection .data\nanswer: .incbin {answer}\n.byte 0\n.popsection");
    project.c_program("include.c", &format!("printf(\"%d\",\n#include {answer}\n);"));
    project.c_program(
        "incbin.c",
        &format!("extern char answer[]; asm({}); puts(answer);", literal(bytes)),
    );
    project.write("macro.rs", format!("fn main() {{ print!(\"{{}}\", include_str!({answer})); }}"));
    for name in ["include.c", "incbin.c", "macro.rs"] {
        project.run(&format!("judge {name} --tests t --no-sandbox")).exits(0);
        project.run(&format!("judge {name} --tests t --format json")).verdicts(&["compile-error"]);
    }
    // The same file is no test here, and so the build is made and cached.
    project.run("judge include.c --tests other").exits(0);
    project.run("judge include.c --tests t").exits(1).warns("reads neither the tests");
}

fn only_one_solution_may_include_the_users_other_files() {
    let project = Project::new();
    project.pair("t/1", "", "1").write("../library/one.h", "#define ONE \"1\"");
    project.c_program("a.c", "#include \"../library/one.h\"\nputs(ONE);");
    project.c_program("b.c", "#include <one.h>\nputs(ONE);");
    let judge = |words: &str| {
        let line =
            format!("C_INCLUDE_PATH=../library casebook judge {words} --tests t --format json");
        project.shell(&line).marks()
    };
    assert_eq!([judge("a.c"), judge("b.c")], [["pass 1"]; 2]);
    assert_eq!(judge("a.c b.c"), ["invalid 0"; 2]);
    assert_eq!(
        project.run("judge a.c b.c --tests t --format json").marks(),
        ["compile-error 0"; 2]
    );
    assert_eq!(judge("a.c b.c --allow-read ../library"), ["pass 1"; 2]);
    assert_eq!(judge("a.c b.c --no-sandbox"), ["pass 1"; 2]);
}

fn a_confined_build_is_cached() {
    let project = Project::new();
    project.pair("t/1", "", "1").c_program("a.c", r#"puts("1");"#);
    let builds = || {
        project
            .shell("casebook judge a.c --tests t >&2 && ls -i ../cache/builds/*/program")
            .exits(0)
            .out
    };
    let first = builds();
    project.pair("t/2", "", "1");
    assert_eq!((first.lines().count(), builds()), (1, first.clone()));
}

fn no_program_of_a_package_reaches_the_users_files() {
    let project = Project::new();
    let marks = project.path("marks");
    let script = |role: &str, rest: &str| {
        format!(
            "import sys\ntry: open({}, 'w')\nexcept OSError: pass\n{rest}",
            literal(marks.join(role))
        )
    };
    project.write("marks/.keep", "").write("p/problem.yaml", NEW_FORMAT);
    project.write("p/generators/generators.yaml", "data: {secret: {data: {one: make.py}}}");
    project.write("p/generators/make.py", script("generator", "print(1)"));
    project.write("p/input_validators/check.py", script("validator", "sys.exit(42)"));
    project.write("p/submissions/accepted/a.py", script("solution", "print(1)"));
    project.write(
        "p/output_validator/build",
        format!("#!/bin/sh\ntouch {}\nchmod +x run", literal(marks.join("build"))),
    );
    let check =
        script("checker", "sys.exit(42 if sys.stdin.read() == open(sys.argv[2]).read() else 43)");
    project.write("p/output_validator/run", format!("#!/usr/bin/env python3\n{check}"));
    let marked = || project.shell("ls marks | xargs").out;
    project.write("a.py", "print(1)").run("verify p").exits(0);
    project.run("stress a.py --tests p --spec 1..1 --runs 2").exits(0);
    assert_eq!(marked(), "\n");
    project.shell("rm -r ../cache; casebook verify p --no-sandbox").exits(0);
    assert_eq!(marked(), "build checker generator solution validator\n");
}

fn nothing_that_a_build_script_leaves_is_followed() {
    let project = Project::new();
    let private = literal(project.write("private", "hunter2").path("private"));
    project.write("p/problem.yaml", "limits: {time_limit: 10}").pair("p/data/secret/1", "", "");
    project.write("p/submissions/accepted/a.py", "").write("p/input_validators/check/table", "");
    let build = format!("#!/bin/sh\nln -s {private} ../.complete\nmkfifo pipe");
    project.write("p/input_validators/check/build", &build);
    project.write("p/input_validators/check/run", "#!/bin/sh\ncat table\nexit 1");
    project.run("verify p").exits(1);
    assert_eq!(project.read("private"), "hunter2");

    project.write("p/input_validators/check/build", format!("#!/bin/sh\nln -sf {private} table"));
    project.run("verify p").exits(1).never_says("hunter2");
    project.run("verify p --no-sandbox").exits(1).prints("hunter2");
}

fn nothing_that_a_checker_or_a_generator_leaves_is_followed() {
    let project = Project::new();
    let private = literal(project.write("private", "hunter2").path("private"));
    project.write("p/problem.yaml", "validation: custom\nlimits: {time_limit: 10}").pair(
        "p/data/secret/1",
        "",
        "",
    );
    let start = "import os, sys\n_, case, answer, feedback = sys.argv\n";
    // casebook writes the case's files again for the second checker.
    let first = format!("{start}os.remove(answer); os.symlink({private}, answer); sys.exit(42)");
    let second = format!(
        "{start}os.symlink({private}, feedback + 'judgemessage.txt'); os.mkfifo(feedback + 'score.txt'); sys.exit(43)"
    );
    project.write("p/output_validators/a.py", first).write("p/output_validators/b.py", second);
    project.run("judge cat --tests p").exits(1).prints("wrong answer").never_says("hunter2");
    assert_eq!(project.read("private"), "hunter2");

    project.write("g/problem.yaml", NEW_FORMAT).write("g/submissions/accepted/a.py", "print(1)");
    project.write(
        "g/generators/generators.yaml",
        "data: {secret: {data: {one: 'make.py {name}.in 1'}}}",
    );
    project.write(
        "g/generators/make.py",
        format!("import os, sys; os.symlink({private}, sys.argv[1])"),
    );
    project.run("judge cat --tests g").exits(2).warns("made no input").never_says("hunter2");
}
