//! Holds the README and the manual to what the command does.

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

/// The pages are transcripts. Their examples need Python and a C++ compiler.
///
/// An example is charged for every compiler and interpreter that it starts, and the one for `stress`
/// starts more than a hundred. The default limit would make this a test of the machine's speed.
#[cfg(unix)]
fn the_examples_print_what_the_manual_shows() {
    let (project, root) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut command = project.command("run --verbose --time-limit 5m README.md");
    command
        .args(pages.filter(|path| path.extension().is_some_and(|it| it == "md")))
        .current_dir(root);
    let run = crate::support::Run::of(
        command.env("CARGO_BIN_EXE_casebook", env!("CARGO_BIN_EXE_casebook")),
    );
    let run = run.exits(0).never_says("is not run").prints("PASS  README.md:");
    let pages = [
        "scenarios",
        "command-tests",
        "input-folders",
        "trycmd",
        "commands",
        "programs",
        "judge",
        "class",
        "gradebook",
        "contest-rules",
        "sandbox",
        "stress",
        "specs",
        "ci",
    ];
    pages.iter().fold(run, |run, page| run.prints(&format!("PASS  docs/{page}.md:")));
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
        "generate",
        "schema",
        "completions",
    ];
    let help = subcommands.map(|name| Project::new().run(&format!("{name} --help")).exits(0).out);
    let manual = ["docs/commands.md", "docs/contest-commands.md"].map(page);
    assert_eq!(flags(&help.concat()), flags(&manual.concat()));
}
