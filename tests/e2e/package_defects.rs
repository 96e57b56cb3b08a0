//! What is wrong with a package, or is not understood, is said by `judge` and fails `verify`.

use crate::support::{NEW_FORMAT, Project};

crate::trials![
    a_package_needs_secret_tests_and_an_accepted_solution,
    a_packages_names_may_have_any_letter_case,
    only_the_allowed_languages_and_sizes_are_taken,
];

fn a_package_needs_secret_tests_and_an_accepted_solution() {
    for (from, to, code, cause) in [
        ("data/secret", "data/sample", 2, "it has no secret tests"),
        ("submissions/accepted", "submissions/partially_accepted", 1, "has no accepted solution"),
    ] {
        let project = Project::kattis("");
        std::fs::rename(project.path("p").join(from), project.path("p").join(to)).unwrap();
        project.run("verify p").exits(code).warns(cause);
    }
}

fn a_packages_names_may_have_any_letter_case() {
    let project = Project::new();
    project.write("p/Problem.yaml", "validation: custom").write("p/.timelimit", "5");
    project.pair("p/Data/sample/1", "", "");
    project.write("p/Data/Secret/2.IN", "x").write("p/Data/Secret/2.ANS", "x");
    project.c_program("p/Output_Validators/empty.c", "return getchar() == EOF ? 42 : 43;");
    project.run("judge cat --tests p --format json").verdicts(&["pass", "wrong-answer"]);
    project
        .write("p/Data/Secret/3.input", "")
        .run("judge cat --tests p")
        .warns("3.input: it is not used");
}

fn only_the_allowed_languages_and_sizes_are_taken() {
    let project =
        Project::kattis(&format!("{NEW_FORMAT}languages: [cgmp, java]\nlimits: {{code: 1}}"));
    project.write("a.cpp", "#include <cstdio>\nint main() { std::puts(\"1\"); }");
    project.c_program("long.c", &format!("puts(\"1\");{}", " ".repeat(1024)));
    let run =
        project.run("judge p/submissions/accepted/one.c a.cpp long.c cat --tests p --format json");
    assert_eq!(run.marks(), ["pass 1", "compile-error 0", "compile-error 0", "pass 1"]);
    run.warns("a.cpp is in cpp, and the package allows only cgmp, java")
        .warns("the package allows only 1024")
        .warns("`cat` is no source file");
}
