//! `judge` on loose tests and scenarios.

use std::io::Write;

use crate::support::{Project, scenario};

crate::trials![
    a_class_gets_a_table_and_one_that_does_not_compile_stops_no_other,
    run_and_judge_give_a_solution_the_same_marks,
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

fn a_class_gets_a_table_and_one_that_does_not_compile_stops_no_other() {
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
    let line = "judge * --tests ../sum.zip";
    let run = project.run_in("class", &format!("{line} --format json")).exits(1);
    assert_eq!(run.marks(), ["pass 2", "wrong-answer 1", "compile-error 0"]);
    assert_eq!(run.field("solution")[2], "bob.c");
    project
        .run_in("class", line)
        .prints("bob.c      wrong-answer")
        .prints("3 solutions: 1 passed, 2 failed")
        .warns("cy.c:5");
    let csv = project.run_in("class", &format!("{line} --format csv")).out;
    let rows: Vec<&str> = csv.lines().collect();
    assert!(
        rows.len() == 4
            && rows[0].starts_with("solution,verdict,points,")
            && rows[1].starts_with("\"'=ann, b.c\",pass,2,"),
        "{csv}"
    );
}

fn run_and_judge_give_a_solution_the_same_marks() {
    let project = Project::new();
    project
        .c_program("sol.c", SMALL_SUM)
        .case("small/right", scenario("add", "1 2", "3", ""))
        .case("large/right", scenario("add", "2 2", "4", ""))
        .case("large/known", scenario("add", "70 70", "140", "xfail = true"))
        .case("odd/wrong", scenario("add", "71 70", "141", ""))
        .case("odd/skipped", scenario("add", "1 1", "2", "skip = true"));
    let assert_marks = |points: f64, most: f64| {
        let judged = project.run("judge sol.c --format json").objects_of("solution");
        assert_eq!([&judged[0]["points"], &judged[0]["max_points"]], [points, most]);
        project.run("run --score --program sol.c").prints(&format!("{points}/{most}"));
    };
    // The known failure and the skipped case are left out, and two of the other three pass.
    assert_marks(2.0, 3.0);

    // A known failure is still a failure of its group, so only `small` earns its points.
    let groups = [("small", 30), ("large", 60), ("odd", 10)].map(|(name, points)| {
        format!("[[problem.add.group]]\nname = '{name}'\ncases = '{name}/*'\npoints = {points}\n")
    });
    project.write("casebook.toml", groups.concat());
    assert_marks(30.0, 100.0);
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
    let run =
        project.run("judge first.c always.c never.c --time-limit 600ms --jobs 1 --format json");
    let run = run.verdicts(&["pass", "time-limit", "time-limit"]).warns("2 cases came near");
    assert_eq!(run.field("message")[1..], ["over the time limit of 600 ms"; 2]);
}
