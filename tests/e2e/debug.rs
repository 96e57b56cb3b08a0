//! The flags that a contestant adds to `judge`.

use crate::support::Project;

crate::trials![
    // Other systems' compilers may come without the sanitizers' libraries.
    #[cfg(target_os = "linux")]
    a_sanitizers_first_report_is_shown_at_its_source_line,
    a_checked_container_fails_what_an_ordinary_build_passes,
    a_debug_build_shows_the_compilers_warnings,
    tolerance_and_ignore_case_loosen_the_comparison,
];

#[cfg(target_os = "linux")]
fn a_sanitizers_first_report_is_shown_at_its_source_line() {
    for (faulty_line, cause) in [
        ("volatile int sum = 2147483647 + count;", "signed integer overflow"),
        ("char *volatile row = malloc(4); row[3 + count] = 1;", "heap-buffer-overflow"),
    ] {
        let project = Project::new();
        project.pair("1", "", "1\n").c_program("a.c", &format!("{faulty_line}\nputs(\"1\");"));
        project.run("judge a.c").exits(0);
        project.run("judge a.c --debug").exits(1).prints("a.c:5").prints(cause).prints(faulty_line);
    }
}

fn a_checked_container_fails_what_an_ordinary_build_passes() {
    let body = "std::vector<int> row(2);\nrow.pop_back();\nprintf(\"%d\\n\", row[1]);";
    let project = Project::new();
    project.pair("1", "", "0\n");
    project.write(
        "a.cpp",
        format!("#include <cstdio>\n#include <vector>\nint main() {{\n{body}\n}}\n"),
    );
    project.run("judge a.cpp --debug").exits(1).prints("crash: ").prints("bounds");
}

fn a_debug_build_shows_the_compilers_warnings() {
    let project = Project::new();
    project.pair("1", "", "1\n").c_program("a.c", "int forgotten;\nputs(\"1\");");
    project.run("judge a.c").exits(0).never_says("forgotten");
    project.run("judge a.c --debug").exits(0).warns("a.c:5").warns("forgotten");
}

fn tolerance_and_ignore_case_loosen_the_comparison() {
    let project = Project::new();
    project.pair("1", "", "YES 0.3333333\n");
    for (answer, flags, code) in [
        ("YES_0.33333", "", 1),
        ("YES_0.33333", "--tolerance 1e-4", 0),
        ("YES_0.33333", "--tolerance 1e-6", 1),
        ("yes_0.3333333", "--tolerance 1e-4", 1),
        ("yes_0.3333333", "--ignore-case", 0),
        ("yes_0.33333", "--ignore-case --tolerance 1e-4", 0),
    ] {
        project.run(&format!("judge 'act say {answer}' {flags}")).exits(code);
    }
}
