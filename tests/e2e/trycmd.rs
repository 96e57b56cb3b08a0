//! Importing trycmd's TOML cases.

use crate::support::{ACT, Project};

crate::trials![
    imported_cases_check_what_they_checked_under_trycmd,
    whatever_cannot_be_carried_over_gets_a_message,
];

fn imported_cases_check_what_they_checked_under_trycmd() {
    let project = Project::new();
    let case = |name: &str, keys: &str| project.write(format!("tests/cmd/{name}.toml"), keys);
    case(
        "default",
        "args = \"say 'a b' say 'c\\\\d'\"\r\nstdout = '''\r\na [..]\r\nc/d\r\n'''\r\n",
    );
    case(
        "streams",
        "bin.name = 'act'\nargs = ['cat', 'warn', 'x', 'exit', '2']\nstatus = 'failed'\nstderr = \"x\\n\"",
    );
    project.write("tests/cmd/streams.stdin", "in\n").write("tests/cmd/streams.stdout", "in\n");
    case(
        "merged",
        "args = 'say-variable A warn 2 exit 3'\nstatus.code = 3\nstderr-to-stdout = true\nstdout = \"1\\n2\\n\"\n[env.add]\nA = '1'",
    );
    case("files", "args = 'append a 2 say-folder'\nstdout = \"[ROOT]\\n\"");
    project
        .write("tests/cmd/files.in/a", "1\n")
        .write("tests/cmd/files.in/Cargo.toml", "")
        .write("tests/cmd/files.out/a", "1\n2\n");
    case("below", "args = 'say-file ../a'\nfs.base = 'files.in'\nfs.cwd = 'files.in/empty'")
        .write("tests/cmd/files.in/empty/.keep", "");
    case("skipped", "args = 'abort'\nstatus = 'skipped'");
    case("wrong", "args = 'say a_'\nstdout = \"a\\n\"");
    project.write("tests/cmd/a.trycmd", "```\n$ act\n```\n");

    let lines =
        "transcripts = [\"tests/cmd/*.trycmd\"]\n\n[problem.act]\nprogram = \"act {args}\"\n";
    project
        .run("import tests/cmd --problem act")
        .exits(0)
        .prints("Imported 7 cases")
        .prints(lines)
        .warns("no output of 2 cases");
    let verdicts = ["pass", "pass", "pass", "pass", "skipped", "pass", "wrong-answer", "pass"];
    project.write("casebook.toml", lines).run("run --format json").verdicts(&verdicts);
    project
        .run("import tests/cmd --problem act")
        .exits(0)
        .prints("7 were there already")
        .never_says("Add to");
    project
        .write("tests/cmd/files.out/a", "other")
        .run("import tests/cmd --problem act")
        .exits(2)
        .warns("only `--update`");
    project
        .run("import tests/cmd --problem act --update")
        .exits(0)
        .never_says("has no test in the source");
    project.run("run scenarios/cmd/files.toml").exits(1).prints("differs a");
}

fn whatever_cannot_be_carried_over_gets_a_message() {
    let project = Project::new();
    project
        .write("casebook.toml", ACT)
        .write("t/nameless.toml", "args = 'x'")
        .write("t/broken.toml", "args = 'x'\nstatus = 'odd'");
    project.write("t/lossy.toml", "bin.path = 'tools/x.sh'\nenv.inherit = false\nfs.sandbx = true");
    project
        .run("import t")
        .exits(0)
        .prints("Imported 1 case")
        .prints("[problem.x]\nprogram = \"./tools/x.sh {args}\"")
        .warns("t/nameless.toml: it has no `bin`")
        .warns("t/broken.toml: line 2")
        .warns("`env.inherit = false`")
        .warns("the key `fs.sandbx`");
}
