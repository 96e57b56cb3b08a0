use crate::support::Project;

crate::trials![
    #[cfg(unix)]
    finds_of_other_shapes_are_valid_and_near_the_smallest,
];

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
