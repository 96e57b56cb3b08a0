//! Holds today's casebook to two promises. What users stored with any release opens, whole, and a
//! program that follows the last release's manual keeps working.
//!
//! A folder in `tests/releases/` holds a project, a list of commands, and a record of what the
//! release's own binary made of them. The project is laid over those of the releases before it. Each
//! line of commands gets a fresh copy. If ` ; ` divides a line, only its last command is recorded, and
//! an earlier one may be `cd FOLDER`.
//!
//! - `VERSION/` is about stored files, and stays for good. Only cases, verdicts and points are
//!   recorded, so its commands may be reworded when the command line changes.
//! - `VERSION/manual/` is about what the manual shows. Only the last release has one.
//!
//! To record a release, write its folder, and move `manual/` there and bring it up to date. Add the
//! release to `RELEASES` and give it a test. Then run these tests once with `CASEBOOK_RECORD` set to
//! the whole path of the release's binary. That leaves the records of other releases as they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Project, Run, scenario};

crate::trials![
    files_stored_with_0_1_0_open,
    files_stored_with_0_2_0_open,
    files_stored_with_0_3_0_open,
    what_the_last_manual_shows_still_works,
    what_only_0_2_0_took_for_toml_is_refused_with_an_edit_that_mends_it,
];

const RELEASES: [&str; 3] = ["0.1.0", "0.2.0", "0.3.0"];

fn files_stored_with_0_1_0_open() {
    check(&RELEASES[..1], Promise::StoredFiles);
}

fn files_stored_with_0_2_0_open() {
    check(&RELEASES[..2], Promise::StoredFiles);
}

fn files_stored_with_0_3_0_open() {
    check(&RELEASES[..3], Promise::StoredFiles);
}

fn what_the_last_manual_shows_still_works() {
    check(&RELEASES, Promise::Manual);
}

#[derive(Clone, Copy, PartialEq)]
enum Promise {
    StoredFiles,
    Manual,
}

/// Checks one promise to the last of these releases.
fn check(releases: &[&str], promise: Promise) {
    let release = releases.last().unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases");
    let mut folders = Vec::from_iter(releases.iter().map(|release| root.join(release)));
    if promise == Promise::Manual {
        folders.push(root.join(release).join("manual"));
    }
    let folder = folders.last().unwrap();
    let commands = fs::read_to_string(folder.join("commands.txt")).unwrap();
    let observed = commands.lines().map(|line| observe(&folders, line, promise));
    if env::var_os("CASEBOOK_RECORD").is_some() {
        // A record from a later binary would pass off its breaks as the release's own behaviour.
        run(&Project::new(), "", "--version").prints(&format!("casebook {release}\n"));
        let lines: String = observed.map(|observation| format!("{observation}\n")).collect();
        fs::write(folder.join("recorded.jsonl"), lines).unwrap();
        panic!("the record has been written, and nothing has been checked");
    }
    let recorded = fs::read_to_string(folder.join("recorded.jsonl")).unwrap();
    assert_eq!(recorded.lines().count(), commands.lines().count());
    let mut breaks = Vec::new();
    for (then, now) in recorded.lines().zip(observed) {
        let mut then: Value = serde_json::from_str(then).unwrap();
        if promise == Promise::StoredFiles {
            then["command"] = now["command"].clone();
        }
        find_breaks(&now["command"].to_string(), &then, &now, &mut breaks);
    }
    assert!(breaks.is_empty(), "{}", breaks.join("\n"));
}

/// Runs today's binary, or the one that is being recorded.
fn run(project: &Project, folder: &str, line: &str) -> Run {
    let Some(binary) = env::var_os("CASEBOOK_RECORD") else { return project.run_in(folder, line) };
    Run::of(
        project.tool(binary).args(shlex::split(line).unwrap()).current_dir(project.path(folder)),
    )
}

/// Runs a line of commands in a fresh project, and gives what the promise covers of the result.
fn observe(folders: &[PathBuf], line: &str, promise: Promise) -> Value {
    let project = Project::new();
    for root in folders.iter().map(|folder| folder.join("project")) {
        for name in files_in(&root) {
            project.write(&name, fs::read(root.join(&name)).unwrap());
        }
    }
    let files_before = files_in(&project.path(""));
    let mut commands = Vec::from_iter(line.split(" ; "));
    let command = commands.pop().unwrap();
    let mut folder = "";
    for earlier in commands {
        match earlier.strip_prefix("cd ") {
            Some(name) => folder = name,
            None => _ = run(&project, folder, earlier),
        }
    }
    let last = &run(&project, folder, command);
    match promise {
        Promise::StoredFiles => json!({ "command": line, "output": verdicts_and_points(last) }),
        Promise::Manual => json!({
            "command": line,
            "exit_code": last.code,
            "new_files": Vec::from_iter(files_in(&project.path("")).difference(&files_before)),
            "output": documented_output(command, last),
        }),
    }
}

/// The paths of the files below a folder, with `/` on every system.
fn files_in(root: &Path) -> BTreeSet<String> {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
    files.map(|file| name(file.path())).collect()
}

/// Each case's verdict, the inputs that a spec refuses, and the points of each problem with groups.
fn verdicts_and_points(run: &Run) -> Vec<Value> {
    let only = |object: &Value, keys: &[&str]| -> Value {
        keys.iter().map(|&key| (key, object[key].clone())).collect()
    };
    let (cases, summaries) = (run.objects_of("case"), run.objects_of("summary"));
    let verdicts = cases.iter().map(|case| only(case, &["name", "verdict"]));
    let refused = run.objects_of("invalid-input");
    let refused = refused.iter().map(|input| only(input, &["name"]));
    let scores = summaries.iter().filter_map(|summary| summary["scores"].as_array()).flatten();
    let points = scores
        .filter(|score| score.get("points").is_some())
        .map(|score| only(score, &["problem", "points", "max_points"]));
    verdicts.chain(refused).chain(points).collect()
}

/// The part of a command's output that the manual lets a program rely on.
fn documented_output(command: &str, run: &Run) -> Value {
    if command.ends_with("--help") {
        // The manual shows each flag by its long name only.
        let is_flag = |word: &&str| word.starts_with('-');
        let flags = run.out.lines().flat_map(|line| line.split_whitespace().take_while(is_flag));
        let long_flags = flags.filter(|flag| flag.starts_with("--"));
        long_flags.map(|flag| (flag.split([',', '[']).next().unwrap(), true)).collect()
    } else if command.contains("--format json") {
        run.objects().into_iter().map(|object| documented_fields(command, object)).collect()
    } else if command.contains("--format csv") {
        run.out.lines().next().into()
    } else if command.starts_with("solve") {
        run.out.as_str().into()
    } else {
        Value::Null
    }
}

fn documented_fields(command: &str, mut object: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    let is_withheld = fields.contains_key("withheld");
    fields.retain(|key, value| match key.as_str() {
        // `judge` prints these too, but the manual promises them only for `--score` or partial credit.
        "score" | "scores" => {
            command.contains("--score") || value.as_f64().is_some_and(|share| share.fract() != 0.0)
        }
        // The manual does not say what line a test has if it is no scenario.
        "line" => *value != 0,
        // The manual says that these mean nothing for a mark that is withheld.
        "points" => !is_withheld,
        _ => true,
    });
    // Measurements vary, and texts for people may be reworded, so only their types are held to.
    for key in ["seconds", "memory_bytes", "message", "report", "withheld", "notes"] {
        match fields.get_mut(key) {
            Some(Value::Number(number)) => *number = 0.into(),
            Some(Value::String(text)) => text.clear(),
            Some(Value::Array(texts)) => texts.clear(),
            _ => {}
        }
    }
    object
}

/// An object may gain fields, and nothing else may change.
fn find_breaks(place: &str, then: &Value, now: &Value, breaks: &mut Vec<String>) {
    match (then, now) {
        (Value::Object(old_fields), Value::Object(new_fields)) => {
            for (key, old) in old_fields {
                match new_fields.get(key) {
                    Some(new) => find_breaks(&format!("{place}.{key}"), old, new, breaks),
                    None => breaks.push(format!("{place}.{key} was {old}, and is now missing")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (at, (old, new)) in old.iter().zip(new).enumerate() {
                find_breaks(&format!("{place}[{at}]"), old, new, breaks);
            }
        }
        _ if then == now || (then.is_number() && then.as_f64() == now.as_f64()) => {}
        _ => breaks.push(format!("{place} was {then}, and is now {now}")),
    }
}

/// Its own parser let through some files that TOML forbids. `CHANGELOG.md` gives these edits.
fn what_only_0_2_0_took_for_toml_is_refused_with_an_edit_that_mends_it() {
    let echo = scenario("p", "3-1", "3-1", "");
    for (file, old, advice, new) in [
        (
            "casebook.toml",
            "[problem.p]\nprogram = 'cat'\n[problem.p]\ntime_limit = '2s'\n",
            "3: this table is defined above already; put all its keys under one header",
            "[problem.p]\nprogram = 'cat'\ntime_limit = '2s'\n",
        ),
        (
            "casebook.toml",
            "[problem]\np = { program = 'cat' }\np.time_limit = '2s'\n",
            "3: cannot extend value of type inline table",
            "[problem]\np = { program = 'cat', time_limit = '2s' }\n",
        ),
        (
            "scenarios/a.toml",
            "problem = 'p'\ncase = [{ input = '1', expected = '1' }]\n[[case]]\ninput = '2'\nexpected = '2'\n",
            "3  this list is written above in another way",
            "problem = 'p'\n[[case]]\ninput = '1'\nexpected = '1'\n[[case]]\ninput = '2'\nexpected = '2'\n",
        ),
        (
            "scenarios/a.toml",
            "problem = 'p'\ninput = '3-1'\nexpected = 3-1\n",
            "3  text needs quotes",
            &echo,
        ),
    ] {
        let project = Project::new();
        project.write("casebook.toml", "[problem.p]\nprogram = 'cat'").case("a", &echo);
        let run = project.write(file, old).run("run").exits(2);
        assert!((run.out + &run.err).contains(&format!("{file}:{advice}")), "{old}");
        project.write(file, new).run("run").exits(0).prints(" passed, 0 failed");
    }
}
