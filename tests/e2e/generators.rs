//! The tests that a BAPCtools package describes in `generators.yaml`.

use crate::support::{NEW_FORMAT, Project};

crate::trials![tests_are_made_once_and_again_when_their_generator_changes,];

/// `say.c` prints its first argument, and the accepted solution copies its input.
fn package(data: &str) -> Project {
    let project = Project::new();
    project.write("p/problem.yaml", format!("{NEW_FORMAT}limits: {{time_limit: 5}}"));
    project.write(
        "p/generators/generators.yaml",
        format!("solution: /submissions/accepted/a.c\n{data}"),
    );
    project.c_program("p/generators/say.c", "puts(args[1]);");
    project
        .c_program("p/submissions/accepted/a.c", "for (int c; (c = getchar()) >= 0;) putchar(c);");
    project
}

fn tests_are_made_once_and_again_when_their_generator_changes() {
    let project = package("data: {secret: {data: {one: say.c 1}}}");
    let log = serde_json::Value::from(project.path("log").to_str().unwrap());
    let generator = |number| format!(r#"fputs("x", fopen({log}, "a")); puts("{number}");"#);
    project.c_program("p/generators/say.c", &generator(1));
    project.run("verify p --no-sandbox").exits(0).prints("1 test,");
    project
        .c_program("p/submissions/wrong_answer/b.c", r#"puts("2");"#)
        .run("verify p --no-sandbox")
        .exits(0);
    assert_eq!(project.read("log"), "x");
    project.c_program("p/generators/say.c", &generator(2)).run("verify p --no-sandbox").exits(1);
}
