use crate::support::Project;

crate::trials![
    a_piped_input_becomes_a_scenario_that_is_run,
    add_never_overwrites_and_writes_nothing_that_it_cannot_complete,
    an_answer_is_not_saved_as_a_wildcard,
];

fn a_piped_input_becomes_a_scenario_that_is_run() {
    let project = Project::new();
    project
        .run_with_input("add Othello", "b 0\r\n")
        .exits(0)
        .prints("1 passed")
        .warns("scenarios/othello/1.toml");
    assert_eq!(
        project.read("scenarios/othello/1.toml"),
        "problem = \"othello\"\ninput = '''\nb 0\n'''\nexpected = '''\n8 8\n'''\n"
    );
    project
        .run_with_input("add othello --expected '9 9'", "b 0")
        .exits(1)
        .prints("FAIL  scenarios/othello/2.toml");
}

fn add_never_overwrites_and_writes_nothing_that_it_cannot_complete() {
    let project = Project::new();
    project
        .case("othello/mine", "precious")
        .run_with_input("add othello mine", "b 0")
        .exits(2)
        .warns("never overwrites");
    project.run_with_input("add othello ../out", "b 0").exits(2);
    project.run_with_input("add othello", "z").exits(1).warns("--expected");
    project.run_with_input("add othello", "").exits(2).warns("empty");
    project.run_with_input("add otello", "b 0").exits(2).warns("did you mean `othello`?");
    assert_eq!(project.read("scenarios/othello/mine.toml"), "precious");
    assert_eq!(walkdir::WalkDir::new(project.path("")).into_iter().count(), 4);
}

fn an_answer_is_not_saved_as_a_wildcard() {
    let project = Project::new();
    project.write("casebook.toml", "[problem.p]\nprogram = 'cat'\ncompare = 'pattern'");
    project.run_with_input("add p", "...").exits(0);
    project.run_with_input("solve p --save scenarios/b.toml", "[..]").exits(0);
    project.run("run").exits(0);
    project.run("run --program 'act say other'").prints("0 passed, 2 failed");
}
