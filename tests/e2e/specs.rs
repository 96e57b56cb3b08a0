//! Specs under `generate` and `verify`.

use crate::support::{Project, scenario};

crate::trials![
    a_spec_may_be_a_text_a_file_or_a_key,
    a_seed_gives_the_same_large_input_on_every_system,
    a_lone_cr_ends_a_line,
    what_cannot_be_generated_is_refused_and_nothing_is_printed,
    json_names_each_input_that_breaks_the_spec,
];

const CONFIG: &str = "[problem.p]\nprogram = 'act say 1'\nspec = 'n=1..9; list(n, 1..9)'\n";

fn a_spec_may_be_a_text_a_file_or_a_key() {
    let project = Project::new();
    project
        .write("in.spec", "\u{feff}# Only one input fits.\r\nn=3..3\r\n\r\nlist(n, 7..7)\r\n")
        .write("casebook.toml", "[problem.file]\nspec = 'in.spec'\nprogram = 'act'")
        .write("below/casebook.txt", "");
    for line in ["--spec 'n=3..3; list(n, 7..7)'", "--spec ../in.spec", "file"] {
        assert_eq!(project.run_in("below", &format!("generate {line}")).exits(0).out, "3\n7 7 7\n");
    }
}

/// No reasoning gives this text. It is recorded so that each system that runs the test must agree.
fn a_seed_gives_the_same_large_input_on_every_system() {
    let spec =
        "n=5..1e5; list(n, -1e18..1e18); word(n, 'a-z'); tree(n, 0.00..9.99); permutation(n)";
    let line = format!("generate --spec \"{spec}\" --seed 7 --size 75");
    let large = Project::new().run(&line).exits(0).out;
    let checksum =
        large.bytes().fold(0_u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it.into()));
    assert_eq!((large.len(), checksum), (17_268, 1_390_107_028));
}

fn what_cannot_be_generated_is_refused_and_nothing_is_printed() {
    for (spec, cause) in
        [("n=1..1e9; require n*n%4 == 3", "require"), ("n=1..1e12; list(n, 1..9)", "ten million")]
    {
        let run = Project::new().run(&format!("generate --spec '{spec}' --size 100 --seed 1"));
        assert_eq!(run.exits(2).warns(cause).out, "");
    }
}

fn json_names_each_input_that_breaks_the_spec() {
    let project = Project::new();
    project
        .write("casebook.toml", CONFIG)
        .case("a", scenario("p", "2\r\n1 2", "1", ""))
        .case("invalid-on-purpose", scenario("p", "0", "", "exit_code = 3"));
    let cases = "[[case]]\nname = 'short'\ninput = '1'\n[[case]]\ninput = \"1\\n1\"";
    project.case("b", format!("problem = 'p'\nexpected = '1'\n{cases}"));
    let reported = project.run("verify --format json").exits(1).objects_of("invalid-input");
    assert_eq!(Vec::from_iter(reported.iter().map(|it| &it["name"])), ["scenarios/b.toml::short"]);
}

fn a_lone_cr_ends_a_line() {
    let project = Project::new();
    project.write("in.spec", "n=2..2\rlist(n, 7..7) # a comment\r5..5\r");
    assert_eq!(project.run("generate --spec in.spec").exits(0).out, "2\n7 7\n5\n");
    project.write("in.spec", "1..1\r\n2..2\rlist(m, 7..7)");
    project.run("generate --spec in.spec").exits(2).warns("in.spec:3");
}
