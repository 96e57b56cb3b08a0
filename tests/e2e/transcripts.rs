//! Markdown and `.trycmd` files, whose commands are cases.

use crate::support::{ACT, Project, Run};

crate::trials![
    each_command_is_a_case_in_a_folder_that_they_share,
    a_failure_is_found_again_after_its_line_has_moved,
    a_block_runs_wherever_a_reader_sees_it,
    a_page_whose_lines_end_in_cr_is_invalid,
    blessing_changes_only_the_lines_that_differ,
    an_output_that_looks_like_syntax_is_blessed_as_text,
    #[cfg(unix)]
    no_link_takes_a_command_out_of_the_folder,
];

fn block(lines: &str) -> String {
    format!("```console\n{lines}\n```\n")
}

fn run(text: &str) -> Run {
    Project::with_act().write("a.md", text).run("run a.md --format json")
}

const STORY: &str = "\
# Title

```text file=d/note.txt
hello
```

```rust
$ not a command
```

```
$ cd d
$ A='1 2' act say-file note.txt \\
>   say-variable A warn late append log x exit 3
? 3
hello
[..] 2
late

$ cat log
x
```

```console,ignore
$ rm -rf everything
```

````trycmd
$ act say '```' say-folder exit 1
? failed
```
[CWD]
$ gone
? skipped
````
";

fn each_command_is_a_case_in_a_folder_that_they_share() {
    for text in [STORY.to_owned(), format!("\u{feff}{}", STORY.replace('\n', "\r\n"))] {
        let run = run(&text).exits(0).verdicts(&["pass", "pass", "pass", "pass", "skipped"]);
        assert_eq!(run.field("name"), [12, 13, 20, 29, 33].map(|line| format!("a.md:{line}")));
    }
    for (old, new) in
        [("? 3\n", ""), ("? 3", "? 4"), ("\nlate", ""), ("\nx\n", "\ny\n"), ("exit 1", "exit 0")]
    {
        assert!(run(&STORY.replace(old, new)).exits(1).out.contains(r#""failed":1,"#), "{old}");
    }
}

fn a_failure_is_found_again_after_its_line_has_moved() {
    let project = Project::with_act();
    project.write("a.md", STORY.replace("\nx\n", "\ny\n")).run("run a.md").exits(1);
    project.write("a.md", format!("\n{}", STORY.replace("\nx\n", "\ny\n")));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    std::fs::File::options()
        .write(true)
        .open(project.path("a.md"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    project.run("run --failed").exits(1).prints("FAIL  a.md:21");
}

/// Each page is given as the text before the output, the margin of a line, and the text after it.
fn a_block_runs_wherever_a_reader_sees_it() {
    let command = "$ act say a say _ say __b";
    for (start, margin, end) in [
        (format!("```console\n{command}\n"), "", " ```\nKept.\n"),
        (format!("~~~ console\n{command}\n"), "", "~~~~\n"),
        (format!("  ```console\n  {command}\n"), "  ", "```\n"),
        (format!("> ```console\n> {command}\n"), "> ", "> ```\n"),
        (format!(">```console\n>{command}\n"), "> ", ">```\n"),
        (format!("- ```console\n  {command}\n"), "  ", "  ```\n"),
        (
            format!("10. Item\n\n    > - ```console\n    >   {command}\n"),
            "    >   ",
            "    >   ```\n",
        ),
        (format!("<details>\n\n```console\n{command}\n"), "", "```\n</details>\n"),
    ] {
        let page = |output: &str| format!("{start}{output}{end}\n{}", block("$ act say 1\n1"));
        let project = Project::with_act();
        project.write("a.md", page(&format!("{margin}old\n")));
        project.run("run a.md --format json").verdicts(&["wrong-answer", "pass"]);
        project.run("run a.md --bless").exits(0);
        assert_eq!(
            project.read("a.md"),
            page(&format!("{margin}a\n{}\n{margin}  b\n", margin.trim_end()))
        );
        project.run("run a.md").exits(0).prints("2 passed");
    }
}

fn a_page_whose_lines_end_in_cr_is_invalid() {
    let run = run(&block("$ act").replace('\n', "\r")).exits(2).verdicts(&["invalid"]);
    assert_eq!(run.objects_of("case")[0]["line"], 1);
    run.prints("end in CR alone");
}

fn blessing_changes_only_the_lines_that_differ() {
    let old = "\u{feff}Text  \r\n```console\r\n$ act say same say id_7 say new\r\nsame  \nid [..]\r\nold\r\n\r\n$ act say-folder\r\n$ act abort\r\n$ act warn no exit 2\r\n$ act say '>_x'\r\n? 1\r\n```\r\nend";
    let project = Project::with_act();
    project
        .write("a.md", old)
        .run("run a.md --bless")
        .prints("2 blessed")
        .prints("only `--bless=all`");
    project.run("run a.md --bless=all").prints("2 blessed");
    let new = old
        .replace("old\r", "new\r")
        .replace("folder\r\n", "folder\r\n[CWD]\r\n")
        .replace("exit 2\r\n", "exit 2\r\n? 2\r\nno\r\n")
        .replace("? 1\r\n", "? 0\r\n> x\r\n");
    assert_eq!(project.read("a.md"), new);
    project.run("run a.md --format json").verdicts(&["pass", "pass", "crash", "pass", "pass"]);
}

fn an_output_that_looks_like_syntax_is_blessed_as_text() {
    let (project, output) = (Project::new(), "...\na [..] [CWD]\n$ act\n```\n");
    project.write("casebook.toml", ACT).write("a.in/f", output).write("a.md", block("$ cat f"));
    project.run("run a.md --bless").exits(0);
    let spelt = "[literal:...]\na [literal:[..]] [literal:[CWD]]\n[literal:$] act\n```\n";
    assert_eq!(project.read("a.md"), format!("````console\n$ cat f\n{spelt}````\n"));
    project.run("run a.md").exits(0);
    for other in [&output.replace("...", "ERROR disk on fire"), &output.replace("[..]", "x"), spelt]
    {
        project.write("a.in/f", other).run("run a.md").exits(1);
    }
}

#[cfg(unix)]
fn no_link_takes_a_command_out_of_the_folder() {
    let project = Project::with_act();
    let commands = block(&format!(
        "$ act link {} out\n$ cd out\n$ cat out/casebook.toml",
        project.path("").display()
    ));
    project.write("a.md", format!("{commands}```text file=out/new\n```\n{}", block("$ act")));
    project.run("run a.md --format json").verdicts(&["pass", "invalid", "invalid", "invalid"]);
    let commands = format!(
        "$ act link {0} out link {0}casebook.toml file link {0}new broken\n$ echo > out/new\n$ mkdir -p out/new\n$ echo >> file\n$ echo > broken",
        project.path("").display()
    );
    project.write("a.md", block(&commands));
    project
        .run("run a.md --format json")
        .verdicts(&["pass", "invalid", "invalid", "invalid", "crash"]);
    assert!(!project.path("new").exists());
    assert_eq!(project.read("casebook.toml"), crate::support::ACT);
}
