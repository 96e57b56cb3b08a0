//! What the fuzzer runs. Each target takes any bytes, and panics only if it has found a fault.
//!
//! `fuzz/run` starts the fuzzer. The tests replay `fuzz/inputs/`, so a find that is put there
//! becomes a test.

use std::fs;
use std::path::{Component, Path};

use crate::compare::{Detail, Evidence, Expected, PatternRules, Requirements};
use crate::contest::package::{Search, config_lines};
use crate::exec::{CommandLine, shell_word};
use crate::model::{Compare, Ending, Execution, Settings, SpecSource, Verdict};
use crate::scenario::{Loader, ScenarioFile};
use crate::stress::spec::{Draw, Fit, Pass, Spec};
use crate::text::{self, parse_size, parse_time, write_size, write_time};
use crate::{Registry, Tokens, sys};

/// Runs the target of this name on one input.
pub fn run(target: &str, bytes: &[u8]) {
    let text = &String::from_utf8_lossy(bytes);
    match target {
        "commands" => commands(text),
        "comparisons" => comparisons(text),
        "inference" => inference(text),
        "packages" => packages(text),
        "scenarios" => scenarios(bytes),
        "specs" => specs(text),
        "tokens" => tokens(text),
        "units" => units(text),
        _ => panic!("there is no target named {target}"),
    }
}

fn commands(text: &str) {
    let _ = CommandLine::parse_in(text, Path::new("nowhere")).map(|it| it.named_paths());
    if !text.contains(|letter: char| letter.is_control() || !letter.is_ascii()) {
        assert_eq!(sys::split_command(&shell_word(text)), Some(vec![text.to_owned()]));
    }
}

/// The input is an expectation or a pattern, a line of `===`, and an output.
fn comparisons(text: &str) {
    let (expected, actual) = text.split_once("===\n").unwrap_or((text, ""));
    let execution = Execution { stdout: actual.into(), ..Execution::empty(Ending::Exited(0)) };
    let passes = |compare, expected: &[u8]| {
        let settings = Settings { compare: Some(compare), ..Settings::default() };
        let requirements = Requirements::new(Expected::Output(expected.to_vec().into()), settings);
        let judgement = requirements.judge(&execution);
        Evidence::of_failure(b"", &requirements, &execution, &judgement, Detail::default());
        judgement.verdict == Verdict::Pass
    };
    assert_eq!(passes(Compare::Bytes, expected.as_bytes()), expected == actual);
    let [by_lines, by_tokens, by_pattern] = [Compare::Lines, Compare::Tokens, Compare::Pattern]
        .map(|it| passes(it, expected.as_bytes()));
    assert!(!by_lines || (by_tokens && (by_pattern || expected.contains("[literal:"))));
    let (pattern, output) = (expected.as_bytes(), execution.stdout.with_lf());
    assert!(passes(Compare::Pattern, &PatternRules::default().updated(pattern, &output)));
    for compare in [Compare::Json, Compare::UnorderedLines, Compare::Trycmd] {
        passes(compare, pattern);
    }
    crate::files::glob_matches(expected, actual);
}

/// The input is some files, each after a line of `=== PATH`.
fn packages(text: &str) {
    let Ok(folder) = tempfile::tempdir() else { return };
    for (name, content) in text.split("=== ").filter_map(|file| file.split_once('\n')) {
        if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let path = folder.path().join(name);
            let _ = fs::create_dir_all(crate::files::folder_of(&path));
            let _ = fs::write(path, content);
        }
    }
    let found = Search { scenarios: Some(&[]), sandbox: None }.find(folder.path());
    for package in found.iter().flat_map(|found| &found.packages) {
        config_lines(package, "problem", folder.path());
    }
}

fn scenarios(bytes: &[u8]) {
    let Ok(folder) = tempfile::tempdir() else { return };
    let path = folder.path().join("a.toml");
    if fs::write(&path, bytes).and(fs::write(folder.path().join("a.in"), "1")).is_ok() {
        let loader = Loader::for_any_problem(&[]);
        assert!(!loader.load(&ScenarioFile::new(path, None)).entries.is_empty());
    }
    // The same bytes as a data file, as an input with comments, and as an outcome file.
    let cases = "problem = 'p'\ncase = [
        { for_each_row = 'a.toml', name = '{a}', input = '{b.c}', expected = '{{d}}' },
        { input_file = 'a.toml', inline = { expected = '# out: ', exit_code = '?', args = '$' } },
        { input = '', outcome_file = 'a.toml' },
    ]";
    let path = folder.path().join("b.toml");
    if fs::write(&path, cases).is_ok() {
        assert!(
            Loader::for_any_problem(&[]).load(&ScenarioFile::new(path, None)).entries.len() >= 3
        );
    }
    let path = folder.path().join("a.md");
    if fs::write(&path, bytes).is_ok() {
        Loader::for_any_problem(&[]).load(&ScenarioFile::new(path, None));
    }
}

/// The input is a spec, a line of `===`, and a text to check against it.
fn specs(text: &str) {
    let (text, input) = text.split_once("===\n").unwrap_or((text, ""));
    let Ok(spec) = Spec::parse(SpecSource::new("spec", text)) else { return };
    shrink(&spec, input);
    for size in [1, 20] {
        let Ok(input) = spec.generate(Draw { seed: input.len() as u64, size }) else { return };
        shrink(&spec, &input);
    }
}

/// The input is some tests, with a line of `===` between them.
fn inference(text: &str) {
    let tests = Vec::from_iter(text.split("===\n"));
    for (_, spec) in &Spec::infer(&tests, &[Fit::Exact, Fit::Close, Fit::Wide, Fit::Loose]) {
        assert!(tests.iter().all(|test| spec.check(test).is_ok()));
        shrink(spec, tests[0]);
    }
    Spec::sketch(text);
    Spec::of_any_text(text).iter().for_each(|spec| shrink(spec, text));
}

fn shrink(spec: &Spec, input: &str) {
    for pass in Pass::ALL.into_iter().filter(|_| input.len() < 3000) {
        let edits = spec.edits(input, pass);
        let edited =
            (0..edits.len()).step_by(1 + edits.len() / 20).filter_map(|it| edits.apply(it));
        edited.for_each(|input| assert!(spec.check(&input).is_ok()));
    }
}

fn tokens(text: &str) {
    let mut tokens = Tokens::new(text);
    for word in text.strip_prefix(text::BOM).unwrap_or(text).split_whitespace() {
        assert_eq!(tokens.integer::<i64>("a number", ..).ok(), word.parse().ok());
    }
    assert!(tokens.finish().is_ok());
    let registry = Registry::builtin();
    for solver in ["achess", "othello", "wormhole"].iter().filter_map(|name| registry.get(name)) {
        let _ = solver.solve(text);
    }
}

fn units(text: &str) {
    if let Ok(time) = parse_time(text) {
        assert!(parse_time(&write_time(time)).is_ok_and(|again| again >= time));
    }
    if let Ok(size) = parse_size(text) {
        assert_eq!(parse_size(&write_size(size)), Ok(size));
    }
}

#[cfg(test)]
#[test]
fn every_input_that_is_kept_passes_its_target() {
    let inputs = walkdir::WalkDir::new("fuzz/inputs").min_depth(2).into_iter();
    let replay = |input: walkdir::Result<walkdir::DirEntry>| {
        let path = input.unwrap().into_path();
        let target = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        run(target, &fs::read(&path).unwrap());
    };
    assert!(inputs.map(replay).count() >= 7);
}
