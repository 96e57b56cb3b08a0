use crate::support::{Project, failing, passing, scenario};

crate::trials![
    #[cfg(unix)]
    a_linked_folder_is_watched,
    every_way_of_saving_sets_off_a_run,
    a_changed_source_is_built_again_and_the_product_sets_off_nothing,
    judge_follows_a_source_its_header_and_its_tests,
    a_source_that_only_the_build_tool_knows_of_is_watched,
];

fn every_way_of_saving_sets_off_a_run() {
    let project = Project::new();
    project.case("a", failing());
    let watching = project.start("run --watch --quiet");
    project.wait_for_log("0 passed, 1 failed", 1);
    for (content, totals, times) in
        [(passing(), "1 passed, 0 failed", 1), (failing(), "0 passed, 1 failed", 2)]
    {
        project.write("draft", content);
        std::fs::rename(project.path("draft"), project.path("scenarios/a.toml")).unwrap();
        project.wait_for_log(totals, times);
    }
    project
        .write("scenarios/new/b.out", "8 8")
        .case("new/b", "problem = 'othello'\ninput = 'b 0'\nexpected_file = 'b.out'");
    project.wait_for_log("1 passed, 1 failed", 1);
    project.write("scenarios/new/b.out", "0 0");
    project.wait_for_log("0 passed, 2 failed", 1);
    project.write("casebook.toml", "?");
    project.wait_for_log("error: casebook.toml:1", 1);
    drop(watching);
    project.leaves_nothing_running();
}

fn a_changed_source_is_built_again_and_the_product_sets_off_nothing() {
    let project = Project::new();
    project.write(
        "casebook.toml",
        "[problem.p]\nbuild = 'act copy source.txt built.txt'\nprogram = 'act say-file built.txt'",
    );
    project.case("a", scenario("p", "", "right", "")).write("source.txt", "wrong");
    let watching = project.start("run --watch --quiet");
    project.wait_for_log("watching", 1);
    project.write("source.txt", "right");
    project.wait_for_log("1 passed", 1);
    project.case("b", scenario("p", "", "right", ""));
    project.wait_for_log("2 passed", 1);
    drop(watching);
    assert!(!project.log().contains("changed: built.txt"), "{}", project.log());
}

fn judge_follows_a_source_its_header_and_its_tests() {
    let project = Project::new();
    project
        .write("answer.h", "#define ANSWER 1\n")
        .c_program("a.c", "#include \"answer.h\"\nprintf(\"%d\", ANSWER);")
        .pair("1", "", "2");
    let _watching = project.start("judge a.c --watch --quiet");
    project.wait_for_log("watching", 1);
    project.write("answer.h", "#define ANSWER (2)\n").wait_for_log("1 passed, 0 failed", 1);
    project.pair("2", "", "3").wait_for_log("1 passed, 1 failed", 1);
}

fn a_source_that_only_the_build_tool_knows_of_is_watched() {
    let project = Project::new();
    project.case("a", passing()).write("src/hidden.cpp", "");
    let _watching = project.start("run --watch --build 'act say made'");
    project.wait_for_log("watching", 1);
    project.write("src/hidden.cpp", "// edited").wait_for_log("changed: src/hidden.cpp", 1);
}

#[cfg(unix)]
fn a_linked_folder_is_watched() {
    let project = Project::new();
    project.pair("../elsewhere/1", "a", "b").link("tests", "../elsewhere");
    let _watching = project.start("judge cat --watch --quiet");
    project.wait_for_log("watching", 1);
    project.write("../elsewhere/1.ans", "a").wait_for_log("1 passed, 0 failed", 1);
}
