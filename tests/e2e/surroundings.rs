//! What a judged program finds around it: its macros, its modules, its variables and its working folder.

use crate::support::{ACT, NEW_FORMAT, Project, Run, acting, scenario};

crate::trials![
    pwd_names_the_folder_that_a_program_starts_in,
    #[cfg(unix)]
    a_makefile_cleans_only_its_cases_folder => ["make"],
    a_build_and_a_solver_get_a_true_pwd_too,
    a_program_gets_the_same_variables_at_each_run,
    #[cfg(unix)]
    a_program_is_bound_by_the_users_permissions,
    #[cfg(unix)]
    no_permission_keeps_a_temporary_folder_from_being_removed,
    constants_are_filled_in_only_in_the_packages_own_code,
    only_a_package_defines_online_judge,
    each_language_learns_of_the_judge_in_its_own_way => ["python3", "rustc", "javac", "java"],
    a_classmates_file_does_not_replace_a_standard_module => ["python3"],
    submissions_and_validators_find_their_files,
    polygons_source_type_chooses_the_language_and_its_standard,
    the_all_in_one_header_is_supplied_where_the_library_lacks_it,
];

const TELLS_OF_JUDGE: &str = "#ifdef ONLINE_JUDGE\nputs(\"1\");\n#else\nputs(\"0\");\n#endif";

fn only_a_package_defines_online_judge() {
    for project in [Project::kattis(""), Project::polygon("<test/>", "")] {
        project.c_program("a.c", TELLS_OF_JUDGE).pair("loose/1", "", "0");
        project.run("judge a.c --tests p").exits(0);
        project.run("judge a.c --tests loose").exits(0);
        project.c_program("seed.c", "puts(args[1]);");
        project.run("stress --program a.c --tests p --generator seed.c --runs 3").exits(0);
    }
}

fn each_language_learns_of_the_judge_in_its_own_way() {
    let project = Project::kattis("");
    project.write("a.py", "import os; print(os.environ['ONLINE_JUDGE'])");
    project.write("a.rs", r#"fn main() { println!("{}", cfg!(ONLINE_JUDGE) as u8) }"#);
    project.write(
        "a.java",
        r#"class A { public static void main(String[] a) {
        System.out.println(System.getProperty("ONLINE_JUDGE") == null ? 0 : 1); } }"#,
    );
    assert_eq!(
        project.run("judge a.py a.rs a.java --tests p --format json").marks(),
        ["pass 1"; 3]
    );
}

fn a_classmates_file_does_not_replace_a_standard_module() {
    let project = Project::new();
    project.pair("t/1", "", "1 __main__").write("class/helper.py", "one = 1");
    let solution =
        "import queue, helper\nq = queue.Queue(); q.put(helper.one); print(q.get(), __name__)";
    project.write("class/ada.py", solution).write("class/queue.py", solution);
    project.write("class/py_compile.py", "raise SystemExit(1)");
    let line = "judge ada.py queue.py --tests ../t --format json --allow-read helper.py";
    let run = project.run_in("class", line);
    assert_eq!(run.marks(), ["pass 1"; 2]);
    #[cfg(unix)]
    {
        project.write("class/script.py", format!("#!/usr/bin/env python3\n{solution}"));
        project
            .shell("chmod +x class/script.py; casebook judge class/script.py --tests t")
            .exits(0);
    }
}

fn submissions_and_validators_find_their_files() {
    let project = Project::kattis(NEW_FORMAT);
    let has = |names: &[&str]| {
        Vec::from_iter(names.iter().map(|name| format!("fopen(\"{name}\", \"r\")"))).join(" && ")
    };
    project.write("p/include/c/given.txt", "").write("p/data/secret/1.files/case.txt", "");
    project.write("p/submissions/accepted/table/deep/own.txt", "").c_program(
        "p/submissions/accepted/table/main.c",
        &format!("printf(\"%d\", {});", has(&["deep/own.txt", "given.txt", "case.txt"])),
    );
    project.write("p/input_validators/v/own.txt", "").c_program(
        "p/input_validators/v/main.c",
        &format!("return {} ? 42 : 43;", has(&["own.txt", "case.txt"])),
    );
    project.run("verify p").exits(0).prints("all valid").prints("2 solutions as labelled");
}

fn polygons_source_type_chooses_the_language_and_its_standard() {
    let project = Project::polygon("<test/>", "");
    let manifest = project.read("p/problem.xml").replace("c.gcc", "cpp.g++17");
    // It is C++ whatever its extension, and `concept` is a keyword from C++20 on.
    let source = "#include <iostream>\nint main() { int concept = 1; std::cout << concept; }";
    project.write("p/problem.xml", manifest).write("p/solutions/one.c", source);
    project.run("verify p").exits(0);
}

/// Without its own C++ headers, GCC is in the place of Clang on macOS.
fn the_all_in_one_header_is_supplied_where_the_library_lacks_it() {
    let project = Project::new();
    let build = "g++ -nostdinc++ -I library {sources} -o {binary}";
    project.write("casebook.toml", format!("[language.cpp]\nbuild = '{build}'"));
    project.write("library/cstdio", "#include <stdio.h>").pair("1", "", "1");
    project.write("a.cpp", "#include <bits/stdc++.h>\nint main() { puts(\"1\"); }");
    project.run("judge a.cpp").exits(0);
}

fn constants_are_filled_in_only_in_the_packages_own_code() {
    let project = Project::kattis(&format!("{NEW_FORMAT}constants: {{n: 1}}"));
    project.c_program("a.c", r#"int n = 1, table[1][1] = {{n}}; printf("%d", **table);"#);
    project.c_program("p/submissions/accepted/b.c", r#"puts("{{n}}");"#);
    project.run("judge a.c p/submissions/accepted/b.c").exits(0);
}

#[cfg(unix)]
fn a_program_is_bound_by_the_users_permissions() {
    let project = Project::with_act().as_ordinary_user();
    project.write("data", "text").case("a", acting("say-file data", "expected = 'text'"));
    project.run("run").exits(0);
    project.shell("chmod 0 data && casebook run").exits(1).prints("PermissionDenied");
}

/// Runs a command as a shell would that believes itself to be somewhere else.
fn with_stale_pwd(project: &Project, folder: &str, line: &str) -> Run {
    let mut command = project.command(line);
    Run::of(command.current_dir(project.path(folder)).env("PWD", "stale").env("OLDPWD", "old"))
}

fn pwd_names_the_folder_that_a_program_starts_in() {
    let project = Project::with_act();
    let steps = "say-folder say-variable PWD say-variable OLDPWD";
    for keys in ["", "files = { 'd/a' = '' }\ncwd = 'd'"] {
        project.case("a", acting(steps, keys));
        let run = with_stale_pwd(&project, "scenarios", "solve act a.toml").exits(0);
        let lines = Vec::from_iter(run.out.lines());
        assert_eq!(lines[1..], [lines[0], "(unset)"]);
    }
    project.case("a", acting(steps, "env = { PWD = 'mine', OLDPWD = 'too' }"));
    project.run("solve act scenarios/a.toml").exits(0).prints("\nmine\ntoo\n");
}

#[cfg(unix)]
fn a_makefile_cleans_only_its_cases_folder() {
    let project = Project::new();
    project.write("casebook.toml", "[problem.make]\nprogram = 'make -s {args}'");
    project.write("build/precious", "").case(
        "a",
        r#"problem = 'make'
        args = ['clean']
        files = { Makefile = "clean:\n\trm -rf $(PWD)/build", 'build/a' = '' }
        expected_removed = ['build']"#,
    );
    Run::of(project.command("run").env("PWD", project.path(""))).exits(0);
    assert!(project.path("build/precious").exists());
}

fn a_build_and_a_solver_get_a_true_pwd_too() {
    let project = Project::run_by("rogue");
    project.write("casebook.toml", format!("{ACT}build = 'act say-variable PWD exit 1'"));
    project.case("a", acting("", "expected = ''"));
    with_stale_pwd(&project, "scenarios", "run").exits(2).warns("project\n").never_says("stale");
    project.case("a", scenario("variable", "OLDPWD", "(unset)", ""));
    with_stale_pwd(&project, "", "run").exits(0);
    with_stale_pwd(&project, "scenarios", "solve variable --text PWD").exits(0).prints("scenarios");
}

fn a_program_gets_the_same_variables_at_each_run() {
    let project = Project::with_act();
    project.case("a", acting("say-variable CASEBOOK_WORKER", "expected = '(unset)'"));
    project.run("run").exits(0);
    if cfg!(unix) {
        let variables = || project.run("solve --program env --text x").exits(0).out;
        assert!(variables() == variables());
    }
}

#[cfg(unix)]
fn no_permission_keeps_a_temporary_folder_from_being_removed() {
    let project = Project::new().as_ordinary_user();
    project.write("casebook.toml", "[problem.sh]\nprogram = 'sh -c {args}'");
    project.write("kept/file", "").write("../temporary/other", "").pair("t/1", "", "");
    project.shell("chmod 500 kept").exits(0);
    let script = format!(
        "mkdir -p a/b/c; touch a/b/c/d; ln -s {} a/link; chmod 0 a/b/c a/b; chmod 500 a .",
        project.path("kept").display()
    );
    let case = format!("problem = 'sh'\nargs = ['{script}']\nfiles = {{ f = '' }}\nexpected = ''");
    project.case("a", &case).case("b", &case).write("sol.sh", &script);
    let temporary = project.path("../temporary");
    let count_left = || std::fs::read_dir(&temporary).unwrap().count() - 1;
    for line in ["run -j1", "judge 'sh sol.sh' --tests t"] {
        Run::of(project.command(line).env("TMPDIR", &temporary)).exits(0);
        assert_eq!(count_left(), 0, "{line}");
    }

    let started = project.path("started");
    let waiting = format!("{script}; touch {}; sleep 600", started.display());
    project.case("a", case.replace(&script, &waiting));
    let mut solve = project.command("solve sh scenarios/a.toml");
    let running = crate::support::Running::spawn(solve.env("TMPDIR", &temporary));
    project.wait_for_file("started");
    running.stop(rustix::process::Signal::TERM);
    assert_eq!(count_left(), 0);
    project.shell("ls -ld kept; chmod 700 kept; ls kept").prints("dr-x------").prints("file");
}
