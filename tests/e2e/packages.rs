//! `judge`, `verify` and `import` on Kattis and Polygon packages.

use crate::judge::{SMALL_SUM, SUM};
use crate::support::Project;

crate::trials![
    a_scored_kattis_package_gives_its_groups_points_however_it_is_reached,
    verify_checks_each_label,
    #[cfg(unix)]
    python_runs_on_pypy_only_for_a_kattis_package,
    import_runs_no_code,
    #[cfg(unix)]
    a_broken_link_is_not_taken_for_an_absent_file,
    a_standard_polygon_package_has_its_tests_made_and_its_dependencies_honoured,
];

const SPIN: &str = "for (volatile int on = 1; on;) {}";
/// It accepts inputs of two numbers, and exits with `VALID` for those.
const VALIDATOR: &str = r#"int a, b; return scanf("%d %d", &a, &b) == 2 ? VALID : 1;"#;

/// Adding two numbers, in a group of small sums worth 30 and one of large sums worth 70.
fn scored_kattis() -> Project {
    let project = Project::new();
    project
        .write("sum/problem.yaml", "type: scoring\nlimits:\n  time_multiplier: 2")
        .write("sum/data/testdata.yaml", "grader_flags: ignore_sample\non_reject: continue");
    project.write(
        "sum/data/secret/testdata.yaml",
        "grader_flags: first_error accept_if_any_accepted\non_reject: continue",
    );
    for (group, points) in [("large", 70), ("small", 30)] {
        project.write(
            format!("sum/data/secret/{group}/testdata.yaml"),
            format!("accept_score: {points}\ngrader_flags: min\non_reject: break"),
        );
    }
    project.pair("sum/data/sample/1", "1 1\n", "2\n").pair(
        "sum/data/secret/small/1",
        "1 2\n",
        "3\n",
    );
    project.pair("sum/data/secret/large/1", "40 40\n", "80\n").pair(
        "sum/data/secret/large/2",
        "70 70\n",
        "140\n",
    );
    project.c_program("sum/input_validators/two.c", &VALIDATOR.replace("VALID", "42"));
    project
        .c_program("sum/submissions/accepted/right.c", SUM)
        .c_program("sum/submissions/partially_accepted/small.c", SMALL_SUM);
    project
}

fn a_scored_kattis_package_gives_its_groups_points_however_it_is_reached() {
    let project = scored_kattis();
    let run =
        project.run("judge sum/submissions/partially_accepted/small.c --format json").exits(1);
    assert_eq!(run.marks(), ["wrong-answer 30"]);
    assert_eq!(
        run.objects_of("solution")[0]["groups"][0],
        serde_json::json!({"name": "secret/large", "points": 0.0, "max_points": 70.0, "verdict": "wrong-answer"})
    );

    let printed = project.run("import sum").exits(0).out;
    project.write(
        "casebook.toml",
        &printed[printed.find("[problem.sum]").unwrap()..printed.find("Next:").unwrap()],
    );
    project
        .run("run --score --program sum/submissions/partially_accepted/small.c")
        .exits(1)
        .prints("30/100");
}

fn verify_checks_each_label() {
    let project = scored_kattis();
    project
        .c_program("sum/submissions/time_limit_exceeded/spin.c", SPIN)
        .c_program("sum/submissions/run_time_error/exit.c", "return 3;");
    project.write("sum/submissions/accepted/other.zzz", "");
    let run = project
        .run("verify sum --time-limit 300ms")
        .exits(2)
        .prints("4 tests, all valid")
        .warns("other.zzz is skipped: it is in no language")
        .prints("4 solutions as labelled, 0 not, 1 skipped");
    // Wine does not tell the CPU time of another process.
    if !crate::roles::is_under_wine() {
        run.prints("the fastest too-slow one over 600 ms");
    }

    let project = scored_kattis();
    project.c_program("sum/submissions/wrong_answer/right.c", SUM);
    let solutions = project
        .run("verify --format json")
        .exits(1)
        .warns("derived as 2 times")
        .objects_of("solution");
    let labels = solutions
        .iter()
        .map(|it| (it["label"].as_str().unwrap(), it["as_labelled"].as_bool().unwrap()));
    assert_eq!(
        labels.collect::<Vec<_>>(),
        [("accepted", true), ("partially_accepted", true), ("wrong_answer", false)]
    );
}

/// A shell script stands in for PyPy.
#[cfg(unix)]
fn python_runs_on_pypy_only_for_a_kattis_package() {
    let project = Project::new();
    project.write("bin/pypy3", "#!/bin/sh\necho pypy").write("sol.py", "print('other')");
    project.write("p/problem.yaml", "limits: {time_limit: 5}").pair("p/data/secret/1", "", "pypy");
    let judge = |tests| {
        project.shell(&format!(
            "chmod +x bin/*; PATH=$PWD/bin:$PATH casebook judge sol.py --tests {tests}"
        ))
    };
    judge("p").exits(0);
    project.pair("loose/1", "", "other");
    judge("loose").exits(0);
}

fn import_runs_no_code() {
    let project = scored_kattis();
    project.run("import sum").exits(0);
    assert!(!project.cache().join("builds").exists());
}

const POLYGON: &str = r#"<problem short-name="sum">
  <judging input-file="" output-file=""><testset name="tests">
    <time-limit>2000</time-limit><memory-limit>268435456</memory-limit><test-count>3</test-count>
    <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
    <tests>
      <test method="manual" group="small" points="30"/>
      <test method="generated" cmd="gen 70" group="large" points="50"/>
      <test method="generated" cmd="gen 4" group="extra" points="20"/>
    </tests>
    <groups>
      <group name="small" points-policy="complete-group"/><group name="large" points-policy="complete-group"/>
      <group name="extra" points-policy="each-test"><dependencies><dependency group="large"/></dependencies></group>
    </groups>
  </testset></judging>
  <files><executables><executable><source path="files/gen.c"/></executable></executables></files>
  <assets>
    <checker><source path="files/check.c"/></checker>
    <validators><validator><source path="files/val.c"/></validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/small.c"/></solution>
      <solution tag="main"><source path="solutions/right.c"/></solution>
    </solutions>
  </assets>
</problem>"#;

fn standard_polygon() -> Project {
    let project = Project::new();
    project
        .write("p/problem.xml", POLYGON)
        .write("p/tests/01", "1 2\r\n")
        .c_program("p/files/gen.c", r#"printf("%s %s\n", args[1], args[1]);"#);
    project.c_program("p/files/check.c", r#"int a, b; return !(fscanf(fopen(args[2], "r"), "%d", &a) == 1 && fscanf(fopen(args[3], "r"), "%d", &b) == 1 && a == b);"#);
    project
        .c_program("p/files/val.c", &VALIDATOR.replace("VALID", "0"))
        .c_program("p/solutions/right.c", SUM)
        .c_program("p/solutions/small.c", SMALL_SUM);
    project
}

fn a_standard_polygon_package_has_its_tests_made_and_its_dependencies_honoured() {
    let project = standard_polygon();
    assert_eq!(
        project.run("verify p --format json").exits(0).marks(),
        ["pass 100", "wrong-answer 30"]
    );
    assert_eq!(std::fs::read_dir(project.path("p/tests")).unwrap().count(), 1);
    project
        .write("p/problem.xml", POLYGON.replace("files/check.c", "../check.c"))
        .run("verify p")
        .exits(2)
        .warns("leads outside the package");
}

#[cfg(unix)]
fn a_broken_link_is_not_taken_for_an_absent_file() {
    let project = Project::new();
    project.write("p/problem.yaml", "limits: {time_limit: 10}").pair("p/data/secret/1", "1", "1");
    for harmless in [".#problem.yaml", ".venv/bin/python", "statement/logo.png"] {
        project.link(&format!("p/{harmless}"), "absent");
    }
    project.run("judge cat --tests p").exits(0);

    for needed in ["p/output_validator", "p/data/testdata.yaml", "p/.timelimit"] {
        project.link(needed, "../absent");
        for line in ["judge cat --tests p", "judge cat --tests p --no-sandbox", "import p"] {
            let why = format!("{needed}: this is a link to ../absent, which is missing");
            project.run(line).exits(2).warns(&why);
        }
        std::fs::remove_file(project.path(needed)).unwrap();
    }
    project.link("q", "absent").run("verify").exits(2).warns("error: q: ");
    project.pair("t/1", "1", "1").link("t/large", "absent");
    project.run("judge cat --tests t").exits(2).warns("error: t/large: ");
}
