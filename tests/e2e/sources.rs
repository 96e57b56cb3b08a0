//! Source files in place of commands.

use crate::support::{Project, Run, scenario};

crate::trials![
    #[cfg(target_os = "linux")]
    the_all_in_one_header_is_precompiled_once_it_pays_unless_it_is_the_users_own,
    a_folder_is_built_as_one_program,
    a_compile_error_and_a_missing_compiler_are_named,
    each_language_is_built_and_run => ["python3", "rustc", "node", "go", "javac", "java"],
    java_that_makes_much_garbage_keeps_within_its_limit => ["javac", "java"],
];

fn project() -> Project {
    let project = Project::new();
    project.case("a", scenario("p", "", "1", ""));
    project
}

/// Only Linux is sure to have GCC, whose `-H` lists the headers that it reads.
#[cfg(target_os = "linux")]
fn the_all_in_one_header_is_precompiled_once_it_pays_unless_it_is_the_users_own() {
    let project = project();
    project.write(
        "casebook.toml",
        "[language.cpp]\nbuild = 'g++ -H -std=c++11 -isystem own -x c++ {sources} -o {binary}'",
    );
    let is_precompiled = |edit: u32| {
        let source = format!("#include <bits/stdc++.h>\nint main() {{ puts(\"1\"); }} // {edit}");
        let run = project.write("a.cpp", source).run("run --program a.cpp --show-output").exits(0);
        (run.out + &run.err).lines().any(|it| it.contains("! ") && it.ends_with(".h.gch"))
    };
    assert_eq!([1, 2, 3, 4, 5].map(is_precompiled), [false, false, false, true, true]);
    project.write("own/bits/stdc++.h", "#include <stdio.h>\n");
    assert!(!is_precompiled(6));
}

fn a_folder_is_built_as_one_program() {
    let project = project();
    project.write("sol/one.cpp", "int one() { return 1; }").write(
        "sol/main.cpp",
        "#include <cstdio>\nint one();\nint main() { std::printf(\"%d\", one()); }",
    );
    project.run("run --program sol").exits(0);
}

fn a_compile_error_and_a_missing_compiler_are_named() {
    let project = project();
    project.c_program("bad.c", "return undeclared;");
    project
        .run("run --program bad.c --format json")
        .exits(1)
        .verdicts(&["compile-error"])
        .warns("bad.c:5")
        .warns("undeclared");
    project.write("sol.go", "");
    Run::of(project.command("run --program sol.go").env("PATH", ""))
        .exits(2)
        .warns("needs `go`, which is not installed");
}

fn each_language_is_built_and_run() {
    let project = project();
    let sources = [
        ("a.c", "#include <stdio.h>\nint main(void) { puts(\"1\"); }"),
        ("a.rs", "fn main() { println!(\"1\") }"),
        ("a.py", "print(1)"),
        ("a.js", "console.log(1)"),
        ("a.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(1) }"),
        (
            "any name.java",
            "public class Solver { public static void main(String[] args) { System.out.println(1); } }",
        ),
    ];
    let mut command = project.command("judge --format json");
    for (name, source) in sources {
        project.write(name, source);
        command.arg(name);
    }
    let marks = Run::of(command.env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")).exits(0).marks();
    assert_eq!(marks, ["pass 1"; 6]);
}

fn java_that_makes_much_garbage_keeps_within_its_limit() {
    let project = project();
    project.write(
        "Main.java",
        "public class Main { public static void main(String[] args) {
        byte[][] held = new byte[130][];
        for (int at = 0; at < 2000; at++) held[at % 130] = new byte[1 << 20];
        System.out.println(1); } }",
    );
    let marks = project.run("judge Main.java --memory-limit 256MiB --format json").marks();
    assert_eq!(marks, ["pass 1"]);
}
