//! What each release did on its files, today's casebook still does.
//!
//! A release's folder in `tests/releases/` holds a project, some commands, and a record of what that
//! release's own binary made of them. The project is laid over those of the releases before it.
//!
//! To record a release, run its test with `CASEBOOK_RECORD` set to the path of its binary. A record
//! is never made again from a later binary.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Project, Run, scenario};

crate::trials![
    release_0_1_0_is_kept,
    release_0_2_0_is_kept,
    what_only_0_2_0_took_for_toml_is_refused_with_an_edit_that_mends_it,
];

const RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];

fn release_0_1_0_is_kept() {
    check(&RELEASES[..1]);
}

fn release_0_2_0_is_kept() {
    check(&RELEASES[..2]);
}

fn folder_of(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases").join(release)
}

/// Checks the last of these releases.
fn check(releases: &[&str]) {
    let folder = folder_of(releases[releases.len() - 1]);
    let commands = fs::read_to_string(folder.join("commands.txt")).unwrap();
    let observed: Vec<Value> = commands.lines().map(|line| observe(releases, line)).collect();
    if env::var_os("CASEBOOK_RECORD").is_some() {
        let lines: String = observed.iter().map(|it| format!("{it}\n")).collect();
        fs::write(folder.join("recorded.jsonl"), lines).unwrap();
        panic!("the record has been written, and nothing has been checked");
    }
    let recorded = fs::read_to_string(folder.join("recorded.jsonl")).unwrap();
    assert_eq!(recorded.lines().count(), observed.len());
    let mut breaks = Vec::new();
    for (then, now) in recorded.lines().zip(&observed) {
        let then: Value = serde_json::from_str(then).unwrap();
        find_breaks(&then["command"].to_string(), &then, now, &mut breaks);
    }
    assert!(breaks.is_empty(), "{}", breaks.join("\n"));
}

/// Runs a command in a fresh project, and gives what a program could rely on of its output.
fn observe(releases: &[&str], line: &str) -> Value {
    let project = Project::new();
    for root in releases.iter().map(|release| folder_of(release).join("project")) {
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            project.write(file.path().strip_prefix(&root).unwrap(), fs::read(file.path()).unwrap());
        }
    }
    let run = match env::var_os("CASEBOOK_RECORD") {
        Some(binary) => Run::of(project.tool(binary).args(shlex::split(line).unwrap())),
        None => project.run(line),
    };
    let output = if line.ends_with("--help") {
        let is_flag = |word: &&str| word.starts_with('-');
        let flags = run.out.lines().flat_map(|line| line.split_whitespace().take_while(is_flag));
        flags.map(|flag| (flag.split([',', '[']).next().unwrap(), true)).collect()
    } else if line.contains("--format json") {
        run.objects().into_iter().map(with_free_fields_emptied).collect()
    } else if line.contains("--format csv") {
        run.out.lines().next().into()
    } else if line.starts_with("solve") {
        run.out.as_str().into()
    } else {
        Value::Null
    };
    json!({ "command": line, "exit_code": run.code, "output": output })
}

/// Measurements vary, and texts for people may be reworded, so only their types are held to.
fn with_free_fields_emptied(mut object: Value) -> Value {
    for key in ["seconds", "memory_bytes", "message", "report"] {
        match object.get_mut(key) {
            Some(Value::Number(number)) => *number = 0.into(),
            Some(Value::String(text)) => text.clear(),
            _ => {}
        }
    }
    object
}

/// An object may gain fields, and nothing else may change.
fn find_breaks(place: &str, then: &Value, now: &Value, breaks: &mut Vec<String>) {
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => {
            for (key, old) in fields {
                find_breaks(&format!("{place}.{key}"), old, &now[key], breaks);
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
