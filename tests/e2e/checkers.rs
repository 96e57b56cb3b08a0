use crate::support::{Project, scenario};

crate::trials![
    a_checker_that_hangs_is_stopped,
    partial_credit_is_a_wrong_answer_with_a_score_in_the_json,
];

/// Any output that has the answer's length is right.
fn project() -> Project {
    let project = Project::new();
    project.case("a", scenario("p", "abc", "xyz", "")).case("b", scenario("p", "abcd", "xyz", ""));
    project
}

fn a_checker_that_hangs_is_stopped() {
    let project = project();
    let run = project.run("run scenarios/a.toml --program cat --format json --checker 'act spin'");
    run.exits(2).verdicts(&["checker-error"]).prints("time limit");
    project.leaves_nothing_running();
}

fn partial_credit_is_a_wrong_answer_with_a_score_in_the_json() {
    let project = project();
    for (steps, score) in [("\"partially_correct_(0)\" exit 0", 0.0), ("points_0.5 exit 7", 0.5)] {
        let run = project.run(&format!(
            "run scenarios/a.toml --program cat --score --format json --checker 'act warn {steps}'"
        ));
        assert_eq!(run.exits(1).verdicts(&["wrong-answer"]).objects()[0]["score"], score);
    }
}

/// It gives full marks for the answer's number, and half for one more.
pub const CMS_CHECKER: &str = r#"int answer = 0, output = -7;
    if (fscanf(fopen(args[2], "r"), "%d", &answer) + fscanf(fopen(args[3], "r"), "%d", &output) < 2)
        puts("0.0");
    else
        puts(output == answer ? "1.0" : output == answer + 1 ? "0.5" : "0.0");"#;
