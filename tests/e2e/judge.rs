//! `judge` on loose tests and scenarios.

use std::io::Write;

use crate::support::Project;

crate::trials![
    json_has_the_marks_of_several_solutions_on_a_zip_of_tests,
    each_case_runs_in_a_fresh_empty_folder,
    a_zip_cannot_write_outside_its_folder,
    names_that_a_system_forbids_or_confuses_are_imported_under_others,
    #[cfg(unix)]
    a_result_near_the_time_limit_is_run_again_before_it_costs_a_mark,
];

pub const SUM: &str =
    r#"long long a, b; if (scanf("%lld %lld", &a, &b) == 2) printf("%lld\n", a + b);"#;
/// It is right only while the sum is below 100.
pub const SMALL_SUM: &str =
    r#"long long a, b; if (scanf("%lld %lld", &a, &b) == 2) printf("%lld\n", (a + b) % 100);"#;

pub fn zip(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn json_has_the_marks_of_several_solutions_on_a_zip_of_tests() {
    let project = Project::new();
    project
        .c_program("class/=ann, b.c", SUM)
        .c_program("class/bob.c", SMALL_SUM)
        .c_program("class/cy.c", "?");
    project.write(
        "sum.zip",
        zip(&[
            ("sum/1.in", "1 2"),
            ("sum/1.out", "3"),
            ("sum/2.in", "70 70"),
            ("sum/2.out", "140"),
        ]),
    );
    let run = project.run_in("class", "judge * --tests ../sum.zip --format json").exits(1);
    assert_eq!(run.marks(), ["pass 2", "wrong-answer 1", "compile-error 0"]);
    assert_eq!(run.field("solution")[2], "bob.c");
}

fn each_case_runs_in_a_fresh_empty_folder() {
    let project = Project::new();
    project.write("tmp.txt", "mine");
    (0..8).fold(&project, |project, number| project.pair(&number.to_string(), "x", "x"));
    project.c_program(
        "a.c",
        r#"if (fopen("tmp.txt", "r") || !fopen("tmp.txt", "w")) return 1; puts("x");"#,
    );
    project.run("judge a.c --jobs 2").exits(0).prints("8 passed");
    assert_eq!(project.read("tmp.txt"), "mine");
}

fn a_zip_cannot_write_outside_its_folder() {
    let project = Project::new();
    for name in ["../out.in", "a/../../out.in", "/out.in", r"..\out.in", "C:/out.in"] {
        project
            .write("t.zip", zip(&[(name, "")]))
            .run("judge cat --tests t.zip")
            .exits(2)
            .warns("leads outside");
    }
    project
        .write("t.zip", "not a zip")
        .run("judge cat --tests t.zip")
        .exits(2)
        .warns("t.zip is not a zip file");
}

fn names_that_a_system_forbids_or_confuses_are_imported_under_others() {
    let project = Project::new();
    project.write(
        "t.zip",
        zip(&[
            ("aux.in", "1"),
            ("aux.out", "1"),
            ("a?b.in", "2"),
            ("a?b.out", "2"),
            ("Big.in", "3"),
            ("Big.out", "3"),
            ("big.in", "4"),
            ("big.out", "4"),
        ]),
    );
    project.run("import t.zip --problem p").exits(0).prints("Imported 4 cases");
    let names = project.run("run --program cat --format json").exits(0).field("name");
    let distinct: std::collections::BTreeSet<String> =
        names.iter().map(|name| name.to_lowercase()).collect();
    assert!(
        distinct.len() == 4
            && !distinct.iter().any(|name| name.contains('?') || name.contains("/aux.")),
        "{names:?}"
    );
}

/// `first` uses one and a half times the limit on its first run only, and `always` on every run.
/// On Windows, `clock` would not count CPU time.
#[cfg(unix)]
fn a_result_near_the_time_limit_is_run_again_before_it_costs_a_mark() {
    let project = Project::new();
    let flag = serde_json::Value::from(project.path("has-run").to_str().unwrap());
    let spin = "while (clock() < CLOCKS_PER_SEC * 0.9);";
    let program =
        |condition: &str| format!("#include <time.h>\nif ({condition}) {spin} puts(\"1\");");
    project
        .c_program("first.c", &program(&format!(r#"!fopen({flag}, "r") && fopen({flag}, "w")"#)));
    project
        .c_program("always.c", &program("1"))
        .c_program("never.c", "for (;;);")
        .pair("1", "", "1");
    let run = project.run(
        "judge first.c always.c never.c --time-limit 600ms --jobs 1 --format json --no-sandbox",
    );
    let run = run.verdicts(&["pass", "time-limit", "time-limit"]).warns("2 cases came near");
    assert_eq!(run.field("message")[1..], ["over the time limit of 600 ms"; 2]);
}
