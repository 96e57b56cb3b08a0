use crate::support::{Project, scenario};

crate::trials![
    the_input_comes_from_a_file_a_pipe_or_a_flag,
    inputs_larger_than_the_contests_allowed_are_solved,
    a_rejection_goes_to_standard_error,
    a_large_file_is_solved_as_a_small_one_is,
    an_input_that_is_not_utf_8_is_exit_two,
    an_explanation_goes_to_standard_error,
    a_programs_answer_gains_no_line_end,
    completions_know_the_flags_and_the_problems,
];

fn the_input_comes_from_a_file_a_pipe_or_a_flag() {
    let project = Project::new();
    project.write("in", "\u{feff}A\r\n1\r\n5\t6");
    for run in [
        project.run("solve othello in"),
        project.write("clean", "a 1 5 6\n").run("solve othello clean"),
        #[cfg(unix)]
        project.shell("casebook solve othello /dev/stdin < clean"),
        project
            .case("a", scenario("othello", "a 1 5 6", "", ""))
            .run("solve othello scenarios/a.toml"),
        project.run("solve OTHELLO --text 'a 1 5 6'"),
        project.run_with_input("solve othello", "a 1 5 6"),
        project.run_with_input("solve othello -", "a 1 5 6\n\n"),
    ] {
        let run = run.exits(0);
        assert_eq!((&*run.out, &*run.err), ("4 1\n", ""));
    }
}

fn inputs_larger_than_the_contests_allowed_are_solved() {
    let solve = |problem: &str, input: String| {
        Project::new().run_with_input(&format!("solve {problem}"), input).exits(0).out
    };
    let grid = format!("{} ", "B".repeat(500)).repeat(400);
    assert_eq!(solve("wormhole", format!("400 500 0 {grid}")), "400\n");
    // Two of the pawns are needed: one goes 1 square, the other 7.
    assert_eq!(
        solve("achess", format!("1 5000 3 {} 2 1 8 1 1 2", "1 1 pawn ".repeat(5000))),
        "Case 1: Secret reveals after moving 2 pieces with minimum number of moves 8.\n"
    );
}

fn a_rejection_goes_to_standard_error() {
    let project = Project::new();
    let run = project.write("in", "1 2 2\nBO\n1 1\n1 3\n").run("solve wormhole in").exits(1);
    assert_eq!(run.warns("in: line 4, column 3: expected the column of flip 2").out, "");
}

fn a_large_file_is_solved_as_a_small_one_is() {
    let project = Project::run_by("rogue");
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\n"), ("", "\r\n")] {
        project.write("big.in", format!("{start}{}", format!("abc{line_end}").repeat(500_000)));
        assert_eq!(project.run("solve length big.in").exits(0).out.trim(), "2000000");
    }
}

fn an_input_that_is_not_utf_8_is_exit_two() {
    let project = Project::new();
    project.write("binary", b"b\n\xff");
    project.run("solve othello binary").exits(2).warns("line 2 is not UTF-8");
}

fn an_explanation_goes_to_standard_error() {
    let run = Project::new()
        .run("solve othello --explain --text 'a 1 5 6'")
        .exits(0)
        .warns("B (B)[B]")
        .never_says("\x1b");
    assert_eq!(run.out, "4 1\n");
    Project::new()
        .run("solve wormhole --explain --color always --text '1 2 0 BB'")
        .warns("\x1b[33m[B]");
}

fn a_programs_answer_gains_no_line_end() {
    assert_eq!(Project::new().run("solve --program cat --text hi").exits(0).out, "hi");
}

fn completions_know_the_flags_and_the_problems() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        project.run(&format!("completions {shell}")).exits(0).prints("fail-fast");
    }
    project.run("completions zsh").prints("achess othello wormhole");
}
