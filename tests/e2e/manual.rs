//! Runs the examples in the manual.
//!
//! A block whose info string ends in `file=PATH` is written to that path. In a `console` block,
//! each `$ ` line is run, and must print the lines below it. `…` in those stands for any text.
//! It must exit with 0, unless it ends in a comment such as `# exits with 1`.

use std::path::Path;

use crate::support::Project;

crate::trials![
    #[cfg(unix)]
    the_examples_print_what_the_manual_shows,
    #[cfg(unix)]
    the_picture_shows_what_a_failure_prints,
    the_manual_and_the_help_name_the_same_flags,
];

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

#[cfg(unix)]
fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once('…') {
        None => pattern == text,
        Some((literal, rest)) => text.strip_prefix(literal).is_some_and(|text| {
            (0..=text.len()).filter_map(|at| text.get(at..)).any(|tail| matches(rest, tail))
        }),
    }
}

#[cfg(unix)]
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
            let run = project.shell(&format!("exec 2>&1; {command}"));
            let printed =
                run.out.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            assert!(matches(shown.trim_end(), &printed), "{name}: {command}\n{printed}");
            run.exits(
                command.split_once("# exits with ").map_or(0, |(_, code)| code.parse().unwrap()),
            );
            commands += 1;
        }
    }
    assert!(commands > 0, "{name} has no example");
}

/// The examples are written for a POSIX shell.
#[cfg(unix)]
fn the_examples_print_what_the_manual_shows() {
    let pages = ["scenarios", "commands", "programs", "judge", "stress", "ci"]
        .map(|name| format!("docs/{name}.md"));
    pages.iter().map(String::as_str).chain(["README.md"]).for_each(run_examples);
}

/// The script needs Python, which the tests on Windows do without.
#[cfg(unix)]
fn the_picture_shows_what_a_failure_prints() {
    let words =
        [concat!(env!("CARGO_MANIFEST_DIR"), "/docs/picture.py"), env!("CARGO_BIN_EXE_casebook")];
    let drawn = crate::support::Run::of(Project::new().tool("python3").args(words)).exits(0);
    assert!(drawn.out == page("docs/failure.svg"), "draw it again with docs/picture.py");
}

fn the_manual_and_the_help_name_the_same_flags() {
    let flags = |text: &str| -> std::collections::BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        words
            .filter(|word| word.starts_with("--") && word.contains(char::is_alphabetic))
            .map(String::from)
            .collect()
    };
    let subcommands = [
        "",
        "run",
        "add",
        "judge",
        "verify",
        "solve",
        "list",
        "import",
        "stress",
        "schema",
        "completions",
    ];
    let help = subcommands.map(|name| Project::new().run(&format!("{name} --help")).exits(0).out);
    assert_eq!(flags(&help.concat()), flags(&page("docs/commands.md")));
}
