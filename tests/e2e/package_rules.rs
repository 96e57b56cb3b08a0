//! Derived time limits and generated tests. The expected values follow from the formats' specs.

#[cfg(unix)]
use crate::support::NEW_FORMAT;
use crate::support::Project;

crate::trials![
    generated_tests_follow_the_files_that_made_them,
    #[cfg(unix)]
    whatever_must_not_be_too_slow_sets_the_limit_unless_it_opts_out,
    #[cfg(unix)]
    a_derived_limit_follows_the_contents_of_the_tests,
];

/// It uses as many tenths of a second of CPU time as its input says, and prints 1.
#[cfg(unix)]
fn busy(project: &Project, name: &str) {
    let source =
        "#include <stdio.h>\n#include <time.h>\nint main(void) { long n; scanf(\"%ld\", &n);
        while (clock() < n * (CLOCKS_PER_SEC / 10)) {} puts(\"1\"); }";
    project.write(format!("p/submissions/{name}"), source);
}

/// Any run of a tenth of a second or more needs a limit of 100 s, and a quick one needs 50 s.
#[cfg(unix)]
fn without_limit() -> Project {
    let limits = "limits: {time_resolution: 50, time_multipliers: {ac_to_time_limit: 501}}";
    let project = Project::kattis(&format!("{NEW_FORMAT}{limits}"));
    project.write("p/.timelimit", "");
    project
}

#[cfg(unix)]
fn whatever_must_not_be_too_slow_sets_the_limit_unless_it_opts_out() {
    for (label, described, is_used) in [
        ("accepted", "", true),
        ("accepted", "accepted/busy.c: {use_for_time_limit: false}", false),
        ("other", "other: {permitted: [AC, WA]}", true),
        ("other", "other: {permitted: [AC, TLE]}", false),
        ("other", "other: {secret/1: {permitted: [AC]}}", true),
        ("other", "other: {use_for_time_limit: lower}", true),
    ] {
        let project = without_limit();
        busy(&project, &format!("{label}/busy.c"));
        project.write("p/submissions/submissions.yaml", described);
        let [judged, verified] =
            ["judge cat --tests p", "verify p"].map(|it| project.run(it).exits(0));
        assert_eq!(
            [!judged.err.contains(" 50 s,"), !verified.out.contains(" 50 s,")],
            [is_used; 2],
            "{described}"
        );
    }
}

#[cfg(unix)]
fn a_derived_limit_follows_the_contents_of_the_tests() {
    let project = without_limit();
    busy(&project, "accepted/busy.c");
    project.write("p/data/secret/1.in", "0\n").run("judge cat --tests p").warns(" 50 s,");
    project.write("p/data/secret/1.in", "1\n").run("judge cat --tests p").never_says(" 50 s,");
}

fn generated_tests_follow_the_files_that_made_them() {
    let project = Project::polygon("<test/>", "");
    std::fs::remove_file(project.path("p/tests/1.a")).unwrap();
    // No compiler can tell of a file that a program reads when it runs.
    let table = serde_json::json!(project.path("p/solutions/table.txt"));
    project.c_program("p/solutions/one.c", &format!("putchar(fgetc(fopen({table}, \"r\")));"));
    let line = "judge cat --tests p --allow-read p/solutions";
    project.write("p/solutions/table.txt", "1").run(line).exits(0);
    project.write("p/solutions/table.txt", "2").run(line).exits(1);
}
