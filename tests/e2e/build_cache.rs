//! A build is used again only while all that it has read is the same.

use crate::support::{Project, Run, scenario};

crate::trials![
    a_change_to_any_header_is_seen,
    a_build_whose_reading_is_unknown_is_made_for_each_run,
    #[cfg(unix)]
    a_compile_error_is_kept_until_what_it_has_read_changes,
    a_module_that_rust_has_missed_is_found_later => ["rustc"],
    #[cfg(unix)]
    a_change_to_what_the_command_brings_in_is_seen,
    #[cfg(unix)]
    an_unchanged_build_is_made_once_even_by_runs_at_once_and_from_a_zip,
    #[cfg(unix)]
    a_validators_build_script_is_run_again,
    a_change_to_what_rust_pulls_in_is_seen => ["rustc"],
    a_change_to_what_go_pulls_in_is_seen => ["go"],
];

fn project() -> Project {
    let project = Project::new();
    project.case("a", scenario("p", "", "1", ""));
    project
}

/// The program must print whichever digit takes the place of the `@` in the file.
#[track_caller]
fn follows(project: &Project, program: &str, file: &str, content: &str) {
    for (digit, code) in [("1", 0), ("2", 1), ("1", 0)] {
        project.write(file, content.replace('@', digit));
        project.run(&format!("run --program {program}")).exits(code).never_says("compile");
    }
}

const DEFINITION: &str = "#define ANSWER @\n";
const PRINT: &str = r#"printf("%d", ANSWER);"#;

fn a_change_to_any_header_is_seen() {
    let project = project();
    project.write("lib/outer.h", "#define NAME \"in ner.h\"\n#include NAME\n");
    project.c_program("a.c", &format!("#include \"lib/outer.h\"\n{PRINT}"));
    follows(&project, "a.c", "lib/in ner.h", DEFINITION);
    let entries = std::fs::read_dir(project.path("")).unwrap();
    assert_eq!(entries.count(), 3, "nothing is built among the user's files");

    // The same source in another folder has other headers.
    project.write("other/a.c", project.read("a.c")).write("other/lib/outer.h", "#define ANSWER 2");
    project.run("run --program other/a.c").exits(1);

    project.write("two/a.c", "#include \"../x.h\"\nint answer(void) { return ANSWER; }");
    project.c_program("two/b.c", r#"int answer(void); printf("%d", answer());"#);
    follows(&project, "two", "x.h", DEFINITION);

    project
        .c_program("b.c", "#if __has_include(\"debug.h\")\nputs(\"debug\");\n#endif\nputs(\"1\");");
    project.run("run --program b.c").exits(0);
    project.write("debug.h", "").run("run --program b.c").exits(1);
}

#[cfg(unix)]
fn a_compile_error_is_kept_until_what_it_has_read_changes() {
    let project = project();
    project.write("bin/gcc", "#!/bin/sh\necho \"$@\" >>builds\nexec cc \"$@\"\n");
    project.c_program("a.c", &format!("#include \"x.h\"\n{PRINT}")).shell("chmod +x bin/gcc");
    let builds_after = |program: &str, error: &str| {
        project
            .shell(&format!("PATH=$PWD/bin:$PATH casebook run --program {program}"))
            .warns(error);
        project.read("builds").matches("a.c").count()
    };
    // A header that is not there may be installed at any time, so that error is not kept.
    assert_eq!([builds_after("a.c", "x.h"), builds_after("a.c", "x.h")], [1, 2]);
    project.write("x.h", "#define ANSWER undeclared");
    assert_eq!([builds_after("a.c", "undeclared"), builds_after("a.c", "undeclared")], [3, 3]);
    project.write("x.h", "#define ANSWER unknown");
    assert_eq!(builds_after("a.c", "unknown"), 4);
    assert_eq!(builds_after("./a.c", "./a.c does not compile"), 5);
}

fn a_module_that_rust_has_missed_is_found_later() {
    let project = project();
    project.write("a.rs", "mod x; fn main() { print!(\"{}\", x::ANSWER) }");
    project.run("run --program a.rs").warns("does not compile");
    follows(&project, "a.rs", "x.rs", "pub const ANSWER: u8 = @;");
}

fn a_build_whose_reading_is_unknown_is_made_for_each_run() {
    let project = project();
    let language = "[language.text]\nbuild = 'act note-build once copy table {binary}'\nrun = 'act say-file {binary}'";
    project.write("casebook.toml", language).write("a.text", "");
    follows(&project, "a.text", "table", "@");
    assert_eq!(project.read("builds").lines().count(), 3);
    // nextest starts a process for each test, and those of one run share a build.
    for _ in 0..2 {
        Run::of(project.command("run --program a.text").env("NEXTEST_RUN_ID", "same")).exits(0);
    }
    assert_eq!(project.read("builds").lines().count(), 4);
    let entries = std::fs::read_dir(project.cache().join("builds")).unwrap();
    assert_eq!(entries.filter(|it| it.as_ref().unwrap().path().is_dir()).count(), 2, "old ones go");
}

#[cfg(unix)]
fn a_change_to_what_the_command_brings_in_is_seen() {
    let with_options = |options: &str, body: &str| {
        let project = project();
        let build = format!("[language.c]\nbuild = 'gcc {{sources}} -o {{binary}} {options}'");
        project.write("casebook.toml", build).c_program("a.c", body);
        project
    };
    let included = format!("#include <x.h>\n{PRINT}");
    follows(
        &with_options("-pipe --include-directory=lib", &included),
        "a.c",
        "lib/x.h",
        DEFINITION,
    );
    follows(&with_options("-MMD -MF /dev/null -Ilib", &included), "a.c", "lib/x.h", DEFINITION);
    follows(&with_options("-include x.h", PRINT), "a.c", "x.h", DEFINITION);
    follows(with_options("@flags", PRINT).write("flags", "@more"), "a.c", "more", "-DANSWER=@");

    let project = with_options("-Ifirst -Isecond", &included);
    project.write("first/other.h", "").write("second/x.h", "#define ANSWER 2");
    project.run("run --program a.c").exits(1);
    follows(&project, "a.c", "first/x.h", DEFINITION);

    let project = with_options("-Llib -lanswer", r#"int answer(void); printf("%d", answer());"#);
    for (digit, code) in [(1, 0), (2, 1)] {
        project.write("lib/x.c", format!("int answer(void) {{ return {digit}; }}"));
        project.shell("cd lib && gcc -c x.c && ar rcs libanswer.a x.o").exits(0);
        project.run("run --program a.c").exits(code).never_says("compile");
    }
}

#[cfg(unix)]
fn an_unchanged_build_is_made_once_even_by_runs_at_once_and_from_a_zip() {
    let project = project();
    project.write("bin/gcc", "#!/bin/sh\necho >>builds\nexec cc \"$@\"\n");
    project.shell("chmod +x bin/gcc").exits(0);
    let builds_after = |script: &str| {
        project
            .shell(&format!("PATH=$PWD/bin:$PATH; export CASEBOOK_NO_SANDBOX=1; {script}"))
            .exits(0);
        project.read("builds").lines().count()
    };
    project
        .write("x.h", "#define ANSWER 1")
        .c_program("a.c", &format!("#include \"x.h\"\n{PRINT}"));
    let four = "for _ in 1 2 3 4; do casebook run --program a.c & done; wait";
    assert_eq!(builds_after(four), 1);
    project.write("b.c", "").write("y.h", "");
    assert_eq!(builds_after("touch a.c x.h; casebook run --program a.c"), 1);

    let source = project.read("a.c");
    let package = |header| {
        crate::judge::zip(&[
            ("problem.yaml", "limits: {time_limit: 5}"),
            ("data/secret/1.in", ""),
            ("data/secret/1.ans", "1"),
            ("submissions/accepted/a.c", &source),
            ("submissions/accepted/x.h", header),
        ])
    };
    project.write("p.zip", package("#define ANSWER 1"));
    assert_eq!(builds_after("casebook verify p.zip && casebook verify p.zip"), 2);
    project.write("p.zip", package("#define ANSWER 2"));
    assert_eq!(builds_after("casebook verify p.zip; test $? = 1"), 3);
}

#[cfg(unix)]
fn a_validators_build_script_is_run_again() {
    let project = Project::new();
    let script =
        format!("#!/bin/sh\ncp '{}' run\nchmod +x run\n", project.path("outside").display());
    project.write("p/problem.yaml", "validation: custom").pair("p/data/secret/1", "", "");
    project.write("p/output_validators/check/build", script);
    for (status, code) in [(42, 0), (43, 1)] {
        project.write("outside", format!("#!/bin/sh\nread line && exit 43\nexit {status}\n"));
        project.run("judge cat --tests p --time-limit 10s --allow-read outside").exits(code);
    }
}

fn a_change_to_what_rust_pulls_in_is_seen() {
    let project = project();
    project.write("a.rs", "fn main() { print!(include_str!(\n concat!(\"table\", \".txt\"))) }");
    follows(&project, "a.rs", "table.txt", "@");
    project.write(
        "b.rs",
        "mod outer { pub mod inner; }\nfn main() { print!(\"{}\", outer::inner::N) }",
    );
    follows(&project, "b.rs", "outer/inner.rs", "pub const N: u8 = @;");
    project.write("c.rs", "fn main() { print!(env!(\"ANSWER\")) }");
    for (digit, code) in [("1", 0), ("2", 1)] {
        Run::of(project.command("run --program c.rs").env("ANSWER", digit)).exits(code);
    }
}

fn a_change_to_what_go_pulls_in_is_seen() {
    let project = project();
    project.write("a.go", "package main\nimport (_ \"embed\"; \"fmt\")\n//go:embed table.txt\nvar text string\nfunc main() { fmt.Print(text) }");
    follows(&project, "a.go", "table.txt", "@");
    project.write("go.mod", "module own\ngo 1.16");
    project.write(
        "b.go",
        "package main\nimport (\"fmt\"; \"own/lib\")\nfunc main() { fmt.Print(lib.N) }",
    );
    follows(&project, "b.go", "lib/lib.go", "package lib\nconst N = @");
}
