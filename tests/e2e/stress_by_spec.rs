//! `stress` with a spec that is given or inferred, and with a given input.

use crate::roles::is_under_wine;
use crate::stress::best_run;
use crate::support::{Project, Run};

// Wine does not tell the CPU time of another process, so a reference seems to pass its short limit.
crate::trials![
    two_sources_and_a_sample_are_enough unless is_under_wine,
    a_find_by_a_given_spec_is_checked_and_repeatable unless is_under_wine,
    a_given_input_is_shrunk_with_a_spec_or_without,
    inputs_on_which_the_reference_crashes_are_counted_if_the_spec_is_a_guess unless is_under_wine,
    every_run_is_accounted_for_if_the_reference_cannot_afford_large_inputs,
    a_validator_sifts_the_inputs_of_a_spec unless is_under_wine,
];

const SPEC: &str = "--spec 'n=1..1e5; list(n, -100..100)'";

/// The input of the one scenario in `found`.
fn saved_input(project: &Project) -> String {
    let file = project.path("found").read_dir().unwrap().next().unwrap().unwrap().path();
    let scenario: toml::Table = std::fs::read_to_string(file).unwrap().parse().unwrap();
    scenario["input"].as_str().unwrap().to_owned()
}

/// The fault needs two negative numbers between two positive ones.
fn assert_is_smallest_find(project: &Project) {
    let input = saved_input(project);
    let numbers: Vec<i32> = input.split_whitespace().map(|it| it.parse().unwrap()).collect();
    assert!(matches!(numbers[..], [4, 1..=100, -100..0, -100..0, 1..=100]), "{input}");
}

fn search(project: &Project, flags: &str) -> Run {
    project.run(&format!("stress sol.c brute.c --seed 1 --runs 1000 --save found {flags}"))
}

fn two_sources_and_a_sample_are_enough() {
    let project = best_run();
    project.pair("1", "5\r\n3 -70 40 -1 8\r\n", "47\r\n").pair("2", "1\n-4\n", "0\n");
    let run = search(&project, "").exits(1).prints("Inferred from 2 tests").prints("list(n, ");
    let run = run.prints("- expected  + actual").prints("The spec is a guess");
    assert_is_smallest_find(&project);

    // The spec is ready to paste.
    let spec = run.out.split("\n\n").nth(1).unwrap();
    std::fs::remove_dir_all(project.path("found")).unwrap();
    project.write("in.spec", spec).run("verify --spec in.spec").prints("2 tests, all valid");
    search(&project, "--spec in.spec").exits(1).never_says("guess");
}

fn a_find_by_a_given_spec_is_checked_and_repeatable() {
    let project = best_run();
    let [one, many] =
        [1, 5].map(|jobs| search(&project, &format!("{SPEC} --jobs {jobs}")).exits(1));
    assert_eq!(one.out, many.never_says("unchecked").out);
    assert_is_smallest_find(&project);
    project.run("run found --program sol.c").exits(1);
    project.run("run found --program brute.c").exits(0);
}

fn a_given_input_is_shrunk_with_a_spec_or_without() {
    for flags in ["", SPEC] {
        let project = best_run();
        project.write("big.in", format!("404\n{}90 -1 -2 80\n", "-100 ".repeat(400)));
        let run = search(&project, &format!("--input big.in {flags}")).exits(1);
        assert_eq!(run.out.contains("unchecked"), flags.is_empty());
        assert_is_smallest_find(&project);
    }
}

/// Prints its number back, and crashes on one that the condition holds for.
fn echo_unless(project: &Project, name: &str, condition: &str) {
    let read = "long long n; scanf(\"%lld\", &n);";
    project.c_program(name, &format!("{read} if ({condition}) return 3; printf(\"%lld\\n\", n);"));
}

fn inputs_on_which_the_reference_crashes_are_counted_if_the_spec_is_a_guess() {
    let project = Project::new();
    echo_unless(&project, "sol.c", "0");
    echo_unless(&project, "brute.c", "n % 4 == 3");
    project.pair("1", "2\n", "2\n").pair("2", "40\n", "40\n");
    let line = "stress sol.c brute.c --seed 1 --runs 60";
    project.run(line).exits(0).prints("on which the reference crashed").prints("is a guess");
    project.run(&format!("{line} --spec 1..40")).exits(2).warns("the reference failed");
}

fn every_run_is_accounted_for_if_the_reference_cannot_afford_large_inputs() {
    let spec = "r=1..300 c=1..300 0; grid(r, c, 'BO')";
    let run = Project::new().run(&format!("stress wormhole --spec \"{spec}\" --seed 1 --runs 100"));
    let count_after = |words: &str| -> usize {
        run.out.split_once(words).unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    assert_eq!(
        ["No failure on ", "Dropped ", "Skipped "].map(count_after).iter().sum::<usize>(),
        100
    );
}

fn a_validator_sifts_the_inputs_of_a_spec() {
    let project = Project::new();
    echo_unless(&project, "sol.c", "n > 10");
    echo_unless(&project, "valid.c", "n % 7 != 0");
    project
        .run("stress sol.c 'act cat' --spec 1..30 --validator valid.c --seed 1 --runs 300")
        .exits(1)
        .prints("input   14\n")
        .prints("that the validator refused");
}
