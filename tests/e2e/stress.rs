use crate::support::Project;

crate::trials![
    the_built_in_solvers_survive_their_references,
    a_search_is_repeatable_and_its_find_is_never_lost,
    #[cfg(unix)]
    finds_of_other_shapes_are_valid_and_near_the_smallest,
    the_config_can_name_everything,
    a_package_supplies_the_validator_the_checker_and_the_reference,
    a_fault_in_anything_but_the_solution_is_not_a_find,
    a_crash_or_a_limit_is_a_find,
];

/// Counting lines, with a solution that goes wrong from seven on.
const COUNTING: &str =
    "--generator 'act count-to' --reference 'act count-lines 999' --program 'act count-lines 6'";

/// The sum of the best run of numbers. With `CARELESS` it starts afresh after two negative ones.
const BEST_RUN: &str = r#"
    int size, value, last = 0, sum = 0, best = 0;
    if (scanf("%d", &size) != 1) return 1;
    while (size--) {
        if (scanf("%d", &value) != 1) return 1;
        sum = sum + value < 0 || (CARELESS && value < 0 && last < 0) ? 0 : sum + value;
        best = sum > best ? sum : best;
        last = value;
    }
    printf("%d\n", best);"#;

pub fn best_run() -> Project {
    let project = Project::new();
    project
        .c_program("sol.c", &BEST_RUN.replace("CARELESS", "1"))
        .c_program("brute.c", &BEST_RUN.replace("CARELESS", "0"));
    project
}

fn the_built_in_solvers_survive_their_references() {
    for problem in ["othello", "wormhole", "achess"] {
        Project::new()
            .run(&format!("stress {problem} --runs 60 --seed 1"))
            .exits(0)
            .prints("No failure")
            .prints("seed 1");
    }
    Project::new()
        .run("stress wormhole --duration 300ms --program 'casebook-missing'")
        .exits(2)
        .warns("cannot start");
}

fn a_search_is_repeatable_and_its_find_is_never_lost() {
    let project = Project::new();
    let line = format!("stress count {COUNTING} --seed 3 --runs 100");
    let runs = ["1", "5"].map(|jobs| {
        project.run(&format!("{line} --jobs {jobs}")).exits(1).prints("expected `7`, got `6`").out
    });
    assert_eq!(runs[0], runs[1]);
    let kept = runs[0].lines().find_map(|line| line.strip_prefix("Kept as ")).unwrap();
    assert!(project.read(kept).contains("expected = '''\n7\n"));

    project
        .write("found/count-stress-3.toml", "mine")
        .run(&format!("{line} --save found"))
        .exits(1)
        .prints("count-stress-3-2.toml");
    assert_eq!(project.read("found/count-stress-3.toml"), "mine");
}

/// The benchmark checks its own results. It needs Python, which the tests on Windows do without.
#[cfg(unix)]
fn finds_of_other_shapes_are_valid_and_near_the_smallest() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/shrinking/run.py");
    let words = [
        script,
        env!("CARGO_BIN_EXE_casebook"),
        "Swaps",
        "Brackets",
        "Islands",
        "--",
        "--runs",
        "50",
    ];
    crate::support::Run::of(Project::new().tool("python3").args(words))
        .exits(0)
        .prints("| Islands |");
}

fn the_config_can_name_everything() {
    let project = Project::new();
    project.write("casebook.toml", "[problem.count]\nprogram = 'act count-lines 0'\ngenerator = 'act count-to'\nreference = 'act count-lines 9'\nvalidator = 'act'");
    project
        .run("stress count --seed 1 --save found")
        .exits(1)
        .prints("rerun   casebook run found/count-stress-1.toml\n");
    project.run("stress count --runs 10 --checker 'act exit 0'").exits(0);
}

fn a_package_supplies_the_validator_the_checker_and_the_reference() {
    let project = crate::packages::standard_polygon();
    project.c_program("gen.c", r#"printf("%d 60\n", atoi(args[1]) % 1000);"#);
    let run = project
        .run("stress --tests p --program p/solutions/small.c --generator gen.c --runs 20 --seed 1")
        .exits(1);
    run.prints("says the checker").prints("input   1 99\n").never_says("unchecked");
}

fn a_fault_in_anything_but_the_solution_is_not_a_find() {
    for (from, to, cause) in [
        ("count-lines 999", "exit 1", "the reference failed"),
        ("count-to", "warn broken exit 4", "broken"),
        ("count-to", "exit 0", "it prints nothing"),
        ("count-to", "say 1 exit 0", "the same input for every seed"),
        ("--program", "--validator 'act exit 1' --program", "its input is not valid"),
        (
            "--generator 'act count-to'",
            "",
            "with no generator, `stress` needs tests to infer a spec from",
        ),
    ] {
        Project::new()
            .run(&format!("stress {}", COUNTING.replace(from, to)))
            .exits(2)
            .warns(cause)
            .never_says("--reference");
    }
}

fn a_crash_or_a_limit_is_a_find() {
    let project = Project::new();
    project
        .run("stress othello --program 'act exit 1'")
        .exits(1)
        .prints("crash")
        .prints("input   a 0\n");
    project
        .run("stress othello --program 'act spin' --time-limit 20ms --save found")
        .exits(1)
        .prints("time limit");
    project.run("run found --program 'act spin'").exits(1).prints("time limit of 20 ms");
}
