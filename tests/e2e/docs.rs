//! Runs the examples in the manual.
//!
//! A block whose info string ends in `file=PATH` is written to that path. In a `console` block,
//! each `$ ` line is run, and must print the lines below it. `…` in those stands for any text.

use std::path::Path;

use crate::support::Project;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once('…') {
        None => pattern == text,
        Some((literal, rest)) => text.strip_prefix(literal).is_some_and(|text| {
            (0..=text.len()).filter_map(|at| text.get(at..)).any(|tail| matches(rest, tail))
        }),
    }
}

fn run_examples(name: &str) {
    let (project, text) = (Project::new(), page(name));
    let mut commands = 0;
    for (info, body) in
        text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    {
        if let Some((_, path)) = info.split_once("file=") {
            project.write(path, body);
        }
        for step in format!("\n{body}").split("\n$ ").skip(1).filter(|_| info == "console") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let printed = project.shell(&format!("exec 2>&1; {command}")).out;
            let printed: Vec<&str> = printed.trim_end().lines().map(str::trim_end).collect();
            assert!(
                matches(shown.trim_end(), &printed.join("\n")),
                "{name}: {command}\n{}",
                printed.join("\n")
            );
            commands += 1;
        }
    }
    assert!(commands > 0, "{name} has no example");
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    ["README.md", "docs/scenarios.md", "docs/commands.md", "docs/stress.md"]
        .into_iter()
        .for_each(run_examples);
}

#[test]
#[ignore = "needs g++"]
fn the_examples_in_cpp_print_what_the_manual_shows() {
    run_examples("docs/programs.md");
}

#[test]
fn the_manual_and_the_help_name_the_same_flags() {
    let flags = |text: &str| -> std::collections::BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        words
            .filter(|word| word.starts_with("--") && word.contains(char::is_alphabetic))
            .map(String::from)
            .collect()
    };
    let subcommands = ["", "run", "solve", "list", "import", "stress", "schema", "completions"];
    let help = subcommands.map(|name| Project::new().run(&format!("{name} --help")).exits(0).out);
    assert_eq!(flags(&help.concat()), flags(&page("docs/commands.md")));
}
