//! The solutions that a package forbids. Its own defects are in `tests/cmd/packages/`.

use crate::support::{NEW_FORMAT, Project};

crate::trials![only_the_allowed_languages_and_sizes_are_taken,];

fn only_the_allowed_languages_and_sizes_are_taken() {
    let project =
        Project::kattis(&format!("{NEW_FORMAT}languages: [cgmp, java]\nlimits: {{code: 1}}"));
    project.write("a.cpp", "#include <cstdio>\nint main() { std::puts(\"1\"); }");
    project.c_program("long.c", &format!("puts(\"1\");{}", " ".repeat(1024)));
    let run =
        project.run("judge p/submissions/accepted/one.c a.cpp long.c --tests p --format json");
    assert_eq!(run.marks(), ["pass 1", "compile-error 0", "compile-error 0"]);
    run.warns("a.cpp is in cpp, and the package allows only cgmp, java")
        .warns("the package allows only 1024");
    project.run("judge cat --tests p").exits(2).warns("give the source file of `cat`");
}
