//! `stress` finds and shrinks each planted fault, and the corpus catches each too.

use libtest_mimic::Trial;

use crate::roles::faults::FAULTS;
use crate::support::{Project, Run};

/// Shrinking all the faults takes a third of the tests' time, so the others are ignored. `.ci/full` runs them.
const ALWAYS_SHRUNK: [&str; 3] =
    ["othello-no_up_left", "wormhole-stale_stripes", "achess-cheap_miss"];

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    crate::trial(module_path!(), name, test)
}

pub fn trials() -> Vec<Trial> {
    // Starting a process under Wine takes too long for the thousands of runs that shrinking makes.
    let is_affordable = !crate::roles::is_under_wine();
    let mut trials = vec![
        trial("the_same_seed_gives_the_same_find_at_any_number_of_jobs", same_seed)
            .with_ignored_flag(!is_affordable),
    ];
    for fault in FAULTS {
        trials.push(trial(&format!("the_corpus_catches_{fault}"), move || corpus(fault, 1)));
        // This one needs a line of 256 chambers, which is nothing to check by hand.
        if fault != "wormhole-narrow_count" {
            trials.push(
                trial(&format!("stress_shrinks_{fault}"), move || shrinks(fault))
                    .with_ignored_flag(!is_affordable || !ALWAYS_SHRUNK.contains(&fault)),
            );
        }
    }
    for right in ["othello-right", "wormhole-right", "achess-right"] {
        trials.push(trial(&format!("{right}_survives"), move || {
            corpus(right, 0);
            Project::new()
                .run(&format!("stress {} --runs 100 --seed 1", judging(right, "")))
                .exits(0);
        }));
    }
    trials
}

/// The arguments that judge this solution: `PROBLEM --program …`, after an optional flag.
fn judging(solution: &str, flag: &str) -> String {
    format!(
        "{flag} {} --time-limit 60s --program 'faulty solve {solution}'",
        solution.split('-').next().unwrap()
    )
}

fn corpus(solution: &str, code: i32) {
    // When the tests are built on Linux and run under Wine, this adds the drive's letter.
    let corpus = std::path::absolute(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let project = Project::new();
    Run::of(
        project.command(&format!("run --fail-fast {}", judging(solution, "--problem"))).arg(corpus),
    )
    .exits(code)
    .never_says("crash");
}

fn shrinks(fault: &str) {
    let project = Project::new();
    project
        .run(&format!("stress {} --runs 20000 --seed 1 --save scenarios", judging(fault, "")))
        .exits(1)
        .prints("wrong answer");
    let problem = fault.split('-').next().unwrap();
    let saved = project.read(&format!("scenarios/{problem}-stress-1.toml"));
    let tokens = saved.split("'''").nth(1).unwrap().split_whitespace().count();
    let most = match problem {
        "wormhole" => 8,
        "achess" => 20,
        _ => 30,
    };
    assert!(tokens <= most, "{saved}");
    project.run("run").exits(0);
    project.run(&format!("run {}", judging(fault, "--problem"))).exits(1);
}

fn same_seed() {
    let find = |jobs| {
        Project::new()
            .run(&format!(
                "stress {} --runs 5000 --seed 2 --jobs {jobs}",
                judging("achess-greedy", "")
            ))
            .exits(1)
            .out
            .lines()
            .filter(|line| !line.contains("finds"))
            .collect::<String>()
    };
    assert_eq!(find(1), find(4));
}
