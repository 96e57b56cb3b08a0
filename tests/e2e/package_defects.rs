//! What is wrong with a package, or is not understood, is said by `judge` and fails `verify`.

use crate::support::{NEW_FORMAT, Project};

crate::trials![
    each_defect_is_a_warning_for_judge_and_an_error_for_verify,
    a_package_needs_secret_tests_and_an_accepted_solution,
    a_packages_names_may_have_any_letter_case,
    only_the_allowed_languages_and_sizes_are_taken,
];

fn each_defect_is_a_warning_for_judge_and_an_error_for_verify() {
    let (legacy, group) = ("data/testdata.yaml", "data/secret/test_group.yaml");
    for (format, file, text, cause) in [
        ("", "problem.yaml", "limts: {memory: 1}", "did you mean `limits`?"),
        ("", "output_validators/check.c", "", "lacks `validation: custom`"),
        ("", legacy, "max_score: 5", "`max_score` is ignored"),
        ("", legacy, "grader_flags: minimum", "`minimum` is not known"),
        ("", legacy, "input_validator_flags: n=5", "the package has none"),
        ("", "data/secret/2.ans", "", "2.ans: unpaired"),
        ("", "data/secrets/2.in", "", "data/secrets: it is not judged"),
        (NEW_FORMAT, group, "accept_score: 5", "`accept_score` is ignored"),
        (NEW_FORMAT, group, "max_score: 5", "of the type `scoring`"),
        (NEW_FORMAT, group, "input_validator_args: {gone: [x]}", "flags for `gone`"),
        (NEW_FORMAT, "data/secret/1.yaml", "max_score: 5", "only a folder"),
    ] {
        let project = Project::kattis(format);
        project.write(format!("p/{file}"), text);
        project.run("judge cat --tests p").exits(0).warns("warning: ").warns(cause);
        project.run("verify p").exits(2).warns(cause).prints("1 error in the package");
    }
    Project::kattis(NEW_FORMAT).run("verify p").exits(0).never_says("warning");
}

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
