//! Source files in place of commands.

use crate::support::{Project, Run, acting, scenario};

crate::trials![
    #[cfg(unix)]
    a_script_that_was_saved_on_windows_runs => ["python3"],
    a_folder_starts_from_the_file_that_no_other_imports => ["python3"],
    java_starts_from_the_class_that_declares_main => ["javac", "java"],
    java_finds_the_classes_beside_it => ["javac", "java"],
    a_java_class_is_not_taken_for_a_folder_of_its_name => ["javac", "java"],
    only_a_written_word_that_is_no_option_is_a_path,
    a_go_folder_is_built_without_its_tests_and_with_its_packages => ["go"],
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
    let is_precompiled_after = |start: &str, edit: u32| {
        let source =
            format!("{start}#include <bits/stdc++.h>\nint main() {{ puts(\"1\"); }} // {edit}");
        let run = project.write("a.cpp", source).run("run --program a.cpp --show-output").exits(0);
        (run.out + &run.err).lines().any(|it| it.contains("! ") && it.ends_with(".h.gch"))
    };
    for start in ["", "// Mine\n#pragma GCC optimize(\"O3\")\n"] {
        let uses = [1, 2, 3, 4, 5].map(|edit| is_precompiled_after(start, edit));
        assert_eq!(uses, [false, false, false, true, true]);
    }
    project.write("own/bits/stdc++.h", "#include <stdio.h>\n");
    assert!(!is_precompiled_after("", 6));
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

fn a_folder_starts_from_the_file_that_no_other_imports() {
    let project = project();
    project.write("p/solve.py", "import helper\nfrom lib import one\nprint(one)");
    project
        .write("p/helper.py", "if __name__ == '__main__': print(2)")
        .write("p/lib/__init__.py", "one = 1");
    project.write("p/test_helper.py", "import helper").run("run --program p").exits(0);
    project.write("p/brute.py", "print(3)");
    project.run("run --program p").exits(2).warns("which file it starts from (brute.py, solve.py)");
    project.write("p/main.py", "import solve").run("run --program p").exits(0);
}

fn java_starts_from_the_class_that_declares_main() {
    let project = project();
    let class = |name: &str, digit: u8| {
        format!(
            "class {name} {{ public static void main(String[] a) {{ System.out.println({digit}); }} }}"
        )
    };
    let decoys = r#"class Main { String main = "main"; void main() {} } class A { int main; }"#;
    project.write("a.java", class("Solver", 1) + decoys).run("run --program a.java").exits(0);
    project.write("b.java", class("Solver", 1) + &class("Debug", 2));
    project.run("run --program b.java").exits(2).warns("classes have `main` (Debug, Solver)");
}

fn java_finds_the_classes_beside_it() {
    let project = project();
    let main = |name: &str, value: &str| {
        format!(
            "class {name} {{ public static void main(String[] a) {{ int B = {value}; System.out.println(B); }} }}"
        )
    };
    // An unfinished `B.java` is no part of a program that only has a variable of that name.
    project.write("A.java", main("A", "1")).write("B.java", "class B {");
    project.run("run --program A.java").exits(0);

    project.write("p/Main.java", main("Main", "Helper.get()")).pair("t/1", "", "1");
    project.write("p/Helper.java", "public class Helper { static int get() { return Deep.N; } }");
    for (digit, code) in [(2, 1), (1, 0)] {
        project.write("p/Deep.java", format!("class Deep {{ static int N = {digit}; }}"));
        project.run("judge p/Main.java --tests t").exits(code).never_says("compile");
    }
    // Of several people's solutions, each has its helpers, but none can start another.
    project.write(
        "p/Copy.java",
        "class Copy { public static void main(String[] a) { Main.main(a); } }",
    );
    let run = project.run("judge p/Main.java p/Copy.java --tests t --format json");
    assert_eq!(run.marks(), ["pass 1", if cfg!(windows) { "pass 1" } else { "compile-error 0" }]);
}

fn a_go_folder_is_built_without_its_tests_and_with_its_packages() {
    let project = project();
    project
        .write("p/go.mod", "module own\ngo 1.16")
        .write("p/lib/lib.go", "package lib\nconst N = 1");
    project.write(
        "p/a.go",
        "package main\nimport (\"fmt\"; \"own/lib\")\nfunc main() { fmt.Print(lib.N) }",
    );
    project.write("p/a_test.go", "package main_test\nthis does not compile");
    project.run("run --program p").exits(0);
    project.run("run --program p/a.go").exits(0);
}

#[cfg(unix)]
fn a_script_that_was_saved_on_windows_runs() {
    let project = project();
    project.write("crlf.py", "#!/usr/bin/env python3\r\nprint(1)\r\n");
    project.write("marked", "\u{feff}#!/usr/bin/env python3\nprint(1)\n");
    project.write("elsewhere.py", "#!/no/such/python\nprint(1)\n");
    project.write("shell", "#!/bin/sh\r\nif true\r\nthen echo 1\r\nfi\r\n");
    project.write("scripts/build", "#!/bin/sh\r\necho 1 > made\r\n");
    project.write("scripts/run", "#!/bin/sh\r\ncat \"$(dirname \"$0\")/made\"\r\n");
    project.shell("chmod +x *.py marked shell").exits(0);
    for program in ["crlf.py", "./marked", "elsewhere.py", "./shell", "scripts"] {
        project.run(&format!("run --program {program}")).exits(0);
    }
    project.run("judge crlf.py marked elsewhere.py shell").exits(0);
}

fn a_java_class_is_not_taken_for_a_folder_of_its_name() {
    let project = Project::new();
    let source = "class sum { public static void main(String[] a) { System.out.println(5); } }";
    project.write("sum.java", source).pair("sum/1", "2 3", "5");
    project.run("judge sum.java --tests sum").exits(0);
    Run::of(project.tool("javac").args(["-d", "classes", "sum.java"])).exits(0);
    project.run("judge 'java -cp classes sum' --tests sum").exits(0);
}

fn only_a_written_word_that_is_no_option_is_a_path() {
    let project = Project::new();
    project.write("casebook.toml", "[language.x]\nrun = 'act say-file table say -v'");
    project.write("table", "1\n").write("-v", "").write("a.x", "").pair("t/1", "", "1\n-v");
    project.run("judge a.x --tests t").exits(0);

    // A file that an earlier case leaves in the project does not change the command.
    project.write("casebook.toml", "[problem.act]\nprogram = 'act say left {args}'");
    project.case("a", acting("create left", "expected = 'left'"));
    project.case("b", acting("", "files = { a = '' }\nexpected = 'left'"));
    project.run("run -j1").exits(0);
}
