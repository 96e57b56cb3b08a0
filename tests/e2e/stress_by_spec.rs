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
    one_search_finds_a_wrong_answer_an_overflow_and_a_slow_solution unless is_under_wine,
    a_search_that_drops_most_inputs_is_no_all_clear unless is_under_wine,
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

/// Writes a program that prints a list's inversions and its sum. A 1 gives it that fault.
fn inversions(project: &Project, name: &str, [counts_ties, overflows, is_quadratic]: [u8; 3]) {
    let body = format!(
        r#"static long long a[200000], b[200000];
        long long n, pairs = 0, sum = 0;
        if (scanf("%lld", &n) != 1) return 1;
        for (int i = 0; i < n; i++) {{ if (scanf("%lld", a + i) != 1) return 1; sum += a[i]; }}
        if ({is_quadratic}) {{
            volatile long long slow = 0;
            for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) slow += a[j] > a[i];
            pairs = slow;
        }} else for (int width = 1; width < n; width *= 2) {{
            for (int start = 0; start < n; start += 2 * width) {{
                int middle = start + width < n ? start + width : n, i = start, j = middle;
                int end = middle + width < n ? middle + width : n;
                for (int k = start; k < end; k++) {{
                    if (j == end || (i < middle && a[i] + {counts_ties} <= a[j])) b[k] = a[i++];
                    else {{ b[k] = a[j++]; pairs += middle - i; }}
                }}
            }}
            for (int i = 0; i < n; i++) a[i] = b[i];
        }}
        printf("%lld %lld\n", pairs, {overflows} ? (int) sum : sum);"#
    );
    project.c_program(name, &body);
}

fn one_search_finds_a_wrong_answer_an_overflow_and_a_slow_solution() {
    let project = Project::new();
    inversions(&project, "brute.c", [0, 0, 1]);
    let search = |faults| {
        inversions(&project, "sol.c", faults);
        let spec = "--spec 'n=1..2e5; list(n, 1..1e9)'";
        project.run(&format!("stress sol.c brute.c {spec} --seed 1 --runs 80 --time-limit 2s"))
    };
    search([1, 0, 0]).exits(1).prints("input   2\n          1 1\n");
    search([0, 1, 0]).exits(1).prints("wrong answer").prints("input   3\n");
    search([0, 0, 1]).exits(1).prints("over the time limit of 2 s");
    let right = search([0, 0, 0]).exits(0).prints("with numbers up to 1000000000");
    let alone = right.out.lines().find(|line| line.contains("run alone")).unwrap();
    assert!(alone.contains("of up to 200001 items"), "{alone}");
}

fn a_search_that_drops_most_inputs_is_no_all_clear() {
    let project = Project::new();
    echo_unless(&project, "sol.c", "0");
    echo_unless(&project, "picky.c", "n % 10 != 0");
    let line = "stress sol.c --seed 1 --runs 100";
    project
        .run(&format!("{line} 'act cat' --spec 1..1000 --validator picky.c"))
        .exits(2)
        .warns("were dropped, so the search says little")
        .warns("the validator refused")
        .never_says("No failure");
    project.pair("1", "10\n", "10\n").pair("2", "90\n", "90\n");
    project.run(&format!("{line} picky.c")).exits(2).warns("the reference crashed on");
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
