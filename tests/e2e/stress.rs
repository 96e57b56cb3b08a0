use rustix::process::Signal;

use crate::support::{Project, eventually};

const OUTSIDE: &str =
    "stress count --generator 'sh gen.sh' --reference 'wc -l' --program 'sh sol.sh'";

/// Counting lines, with a solution that goes wrong from seven on.
fn project() -> Project {
    let project = Project::new();
    project.write("gen.sh", "seq $(( $1 % $2 + 1 ))").write("sol.sh", "head -6 | wc -l");
    project
}

#[test]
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

#[test]
fn an_outside_generators_find_is_shrunk_and_saved() {
    let project = project();
    let runs = ["1", "5"].map(|jobs| {
        project.run(&format!("{OUTSIDE} --seed 3 --jobs {jobs} --save found")).exits(1).out
    });
    assert_eq!(runs[0], runs[1]);
    assert!(runs[0].contains("expected `7`, got `6`") && runs[0].contains("seed 3"), "{}", runs[0]);
    project.run("run found --program 'sh sol.sh'").exits(1).prints("0 passed, 1 failed");
    project.run("run found --program 'wc -l'").exits(0);

    project.write("found/count-stress-3.toml", "mine");
    project
        .run(&format!("{OUTSIDE} --seed 3 --save found"))
        .exits(1)
        .prints("count-stress-3-2.toml");
    assert_eq!(project.read("found/count-stress-3.toml"), "mine");
}

#[test]
fn the_config_can_name_everything() {
    let project = project();
    project.write(
        "casebook.toml",
        "[problem.count]\nprogram = 'sh sol.sh'\ngenerator = 'sh gen.sh'\nreference = 'wc -l'",
    );
    project.run("stress count --seed 1").exits(1).prints("rerun   casebook stress count --seed 1");
    project.run("stress count --runs 20 --checker true").exits(0);
}

#[test]
fn a_failing_generator_or_reference_is_not_a_find() {
    let project = project();
    project
        .run(&OUTSIDE.replace("'wc -l'", "false"))
        .exits(2)
        .warns("the reference failed")
        .warns("on the input");
    project.write("gen.sh", "echo broken >&2; exit 4");
    project.run(OUTSIDE).exits(2).warns("the generator failed").warns("broken");
    project
        .run("stress count --program cat")
        .exits(2)
        .warns("needs `--generator` and `--reference`");
}

#[test]
fn a_crash_or_a_limit_is_a_find() {
    let project = Project::new();
    project.run("stress othello --program false").exits(1).prints("crash").prints("input   a 0\n");
    let spin = "--program 'sh -c \"while :; do :; done\"'";
    project
        .run(&format!("stress othello {spin} --time-limit 20ms --save found"))
        .exits(1)
        .prints("time limit");
    project.run(&format!("run found {spin}")).exits(1).prints("time limit of 20 ms");
}

#[test]
fn an_interruption_keeps_the_best_find_so_far() {
    let project = project();
    // The second input that is tried never ends, so the first, which fails, stays the best.
    project
        .write("gen.sh", "seq $(( $1 % 50 + 1 ))")
        .write("sol.sh", "mkdir first || { touch stuck; sleep 600; }");
    let running = project.start(&format!("{OUTSIDE} --seed 1 --jobs 1 --save found"));
    eventually("shrinking starts", || project.path("stuck").exists());
    assert_eq!(running.stop(Signal::INT), Some(130));
    assert!(
        project.read("log").contains("interrupted")
            && project.path("found/count-stress-1.toml").exists()
    );
    assert_eq!(project.survivors(), 0);
}
