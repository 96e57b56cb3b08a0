//! For each command: an unrelated file, or a new name for one, changes nothing, and a change to
//! something that the result depends on shows. `choosing.rs` does this for random layouts.

use std::fs;

use crate::support::{Project, scenario};

crate::trials![
    run_follows_only_what_it_depends_on,
    solve_follows_only_what_it_depends_on,
    add_follows_only_what_it_depends_on,
    judge_follows_only_what_it_depends_on,
    verify_follows_only_what_it_depends_on,
    stress_follows_only_what_it_depends_on,
    import_follows_only_what_it_depends_on,
    list_follows_only_what_it_depends_on,
];

/// Files that are no test and no part of the solution, with names that might be taken for one.
const BYSTANDERS: [&str; 6] = ["big.py", "test.c", "b.cpp", "notes.txt", "stdio.h", "p/notes.md"];

/// `a.c` prints the number in `lib/deep/value.h`, which is 1.
fn with_solution(project: Project, folder: &str) -> Project {
    project
        .c_program(&format!("{folder}a.c"), "#include \"lib/outer.h\"\nprintf(\"%d\\n\", VALUE);");
    project.write(format!("{folder}lib/outer.h"), "#include \"deep/value.h\"\n");
    project.write(format!("{folder}lib/deep/value.h"), "#define VALUE 1\n");
    project
}

/// `observe` must give `before` whatever the bystanders are, and `after` once the file has changed.
#[track_caller]
fn check<T: PartialEq + std::fmt::Debug>(
    project: &Project,
    observe: impl Fn() -> T,
    (dependency, changed): (&str, &str),
    [before, after]: [T; 2],
) {
    assert_eq!(observe(), before, "at first");
    BYSTANDERS.iter().fold(project, |project, name| project.write(name, "#error a bystander"));
    assert_eq!(observe(), before, "among bystanders");
    for (old, new) in [("big.py", "test2.py"), ("test.c", "1.c"), ("b.cpp", "p.cpp")] {
        fs::rename(project.path(old), project.path(new)).unwrap();
    }
    assert_eq!(observe(), before, "among renamed bystanders");
    project.write(dependency, changed);
    assert_eq!(observe(), after, "after a change to {dependency}");
}

const NEW_VALUE: (&str, &str) = ("lib/deep/value.h", "#define VALUE 2\n");

fn run_follows_only_what_it_depends_on() {
    let project = with_solution(Project::new(), "");
    project.case("big", scenario("p", "", "1", ""));
    check(&project, || project.run("run --program a.c").code, NEW_VALUE, [Some(0), Some(1)]);
}

fn solve_follows_only_what_it_depends_on() {
    let project = with_solution(Project::new(), "");
    let answer = || project.run("solve --program a.c --text x").out.trim().to_owned();
    check(&project, answer, NEW_VALUE, ["1".to_owned(), "2".to_owned()]);
}

fn add_follows_only_what_it_depends_on() {
    let project = with_solution(Project::new(), "");
    let added = || project.run_with_input("add a --program a.c --expected 1", "x").code;
    check(&project, added, NEW_VALUE, [Some(0), Some(1)]);
}

fn judge_follows_only_what_it_depends_on() {
    let project = with_solution(Project::new(), "");
    project.pair("1", "", "1").pair("big", "", "2").pair("test2", "", "2");
    let verdicts = || project.run("judge a.c --format json").field("verdict").join(" ");
    let wanted = ["pass wrong-answer wrong-answer", "wrong-answer pass pass"];
    check(&project, verdicts, NEW_VALUE, wanted.map(String::from));
}

fn verify_follows_only_what_it_depends_on() {
    let project = with_solution(Project::kattis(""), "p/submissions/accepted/folder/");
    let dependency = ("p/submissions/accepted/folder/lib/deep/value.h", NEW_VALUE.1);
    check(&project, || project.run("verify").code, dependency, [Some(0), Some(1)]);
}

fn stress_follows_only_what_it_depends_on() {
    let project = with_solution(Project::new(), "");
    let line = "stress --program a.c --reference 'act say 1' --generator 'act say {seed}' --runs 3";
    check(&project, || project.run(line).code, NEW_VALUE, [Some(0), Some(1)]);
}

fn import_follows_only_what_it_depends_on() {
    let project = with_solution(Project::kattis(""), "");
    let outcome = || {
        project.run("import p --update").exits(0);
        let run = project.run("run --program a.c --format json");
        run.field("verdict").join(" ")
    };
    check(
        &project,
        outcome,
        ("p/data/secret/1.ans", "2\n"),
        ["pass", "wrong-answer"].map(String::from),
    );
}

fn list_follows_only_what_it_depends_on() {
    let project = Project::new();
    let lists_it = || project.run("list").exits(0).out.contains("mine");
    check(&project, lists_it, ("casebook.toml", "[problem.mine]\nprogram = 'cat'"), [false, true]);
}
