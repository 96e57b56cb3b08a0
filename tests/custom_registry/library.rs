//! What a downstream crate gets.

use casebook::{Choices, InputError, Problem, Solver, Tokens};

use crate::support::{Project, scenario};

crate::trials![
    a_solver_replaces_its_namesake_in_an_empty_registry,
    a_generator_is_all_that_shrinking_needs,
    a_solver_with_no_generator_cannot_be_stressed,
    each_case_is_a_test_of_its_own,
    a_harness_with_no_scenario_fails,
];

/// Adds numbers, but leaves out any that is at least its second field.
pub struct Sum(pub &'static str, pub i64);

fn numbers(input: &str) -> Result<Vec<i64>, InputError> {
    let mut tokens = Tokens::new(input);
    let count: usize = tokens.integer("the count", 0..)?;
    (0..count).map(|_| tokens.integer("a number", -1000..=1000)).collect()
}

impl Solver for Sum {
    fn problem(&self) -> Problem {
        Problem::new(self.0)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        Ok(numbers(input)?.into_iter().filter(|&number| number < self.1).sum::<i64>().to_string())
    }

    /// A count and a loop, which is harder to shrink than a list.
    fn generate(&self, choices: &mut Choices) -> Option<String> {
        let count = choices.number(0..=choices.size() + 20);
        Some(
            (0..count).fold(count.to_string(), |text, _| {
                format!("{text} {}", choices.signed(-1000..=110))
            }),
        )
    }

    fn reference(&self, input: &str) -> Option<String> {
        Some(numbers(input).ok()?.into_iter().sum::<i64>().to_string())
    }
}

fn a_solver_replaces_its_namesake_in_an_empty_registry() {
    let project = Project::run_by("sum");
    assert_eq!(project.run("list").exits(0).out, "sum  10 s  2 GiB\n");
    project.case("a", scenario("Sum", "2 3 4", "7", "")).run("run").exits(0);
    project.run("solve othello --text 'b 0'").exits(2).warns("unknown problem");
    project.run("solve sum --text '1 1' --explain").exits(0).warns("no explanation");
}

fn a_generator_is_all_that_shrinking_needs() {
    for seed in 0..5 {
        Project::run_by("sum")
            .run(&format!("stress sum --runs 5000 --seed {seed}"))
            .exits(1)
            .prints("input   1 100\n");
    }
}

fn a_solver_with_no_generator_cannot_be_stressed() {
    let project = Project::run_by("rogue");
    project.run("stress rogue").exits(2).warns("no generator");
    project.run("stress rogue --generator echo --runs 3").exits(2).warns("nothing was compared");
}

fn each_case_is_a_test_of_its_own() {
    let project = Project::run_by("harness");
    project.case(
        "a",
        scenario(
            "rogue",
            "",
            "ok",
            "[[case]]\n[[case]]\nname = 'dies'\ninput = 'abort'\n[[case]]\nskip = 'later'",
        ),
    );
    project.case("b", scenario("rogue", "", "no", "")).case("c", "?");
    project
        .run("--list")
        .exits(0)
        .prints("scenarios/a.toml::dies: test")
        .prints("scenarios/c.toml: test");
    project
        .run("")
        .exits(101)
        .prints("1 passed; 3 failed; 1 ignored")
        .prints("SIGABRT")
        .prints("- expected  + actual");
    project.run("--exact scenarios/a.toml::1").exits(0).prints("1 passed; 0 failed");
    project.run("--ignored").exits(0).prints("1 passed; 0 failed");
    assert_eq!(project.survivors(), 0);
}

fn a_harness_with_no_scenario_fails() {
    Project::run_by("harness")
        .write("scenarios/readme", "")
        .run("")
        .exits(101)
        .prints("found no scenario");
}
