//! A report in the form that Rust's own test harness has, which other tools read.
//!
//! libtest-mimic prints such a report only for tests that it runs itself, one call at a time, so it
//! cannot serve the runner's batches.

use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::arguments::{Arguments, TestFormat, variable};
use crate::exec::shell_word;
use crate::model::Tally;
use crate::report::{Colour, Layout, Notifier, Rerun, failure_text, paint, passing_output, print};
use crate::run::{CaseId, CaseResult, Counts, Event, RunError, Sink, Summary};
use crate::text::{counted, json_string, visible};

pub(super) struct Printer<'a> {
    arguments: &'a Arguments,
    pub layout: Layout,
    rerun: Rerun,
    unwritten: String,
    log: Option<File>,
    filtered_out: usize,
    listed: Counts,
    /// The name and the report of each.
    failures: Vec<(String, String)>,
}

impl<'a> Printer<'a> {
    pub fn new(arguments: &'a Arguments) -> io::Result<Self> {
        let log = arguments.log_file.as_ref().map(File::create).transpose()?;
        let is_plain = log.is_some() || arguments.format == TestFormat::Json;
        let layout =
            if is_plain { Layout::default() } else { Layout::for_stdout(colour(arguments)) };
        let (unwritten, filtered_out, listed, failures) = Default::default();
        let rerun = rerun();
        Ok(Self { arguments, layout, rerun, unwritten, log, filtered_out, listed, failures })
    }

    /// `skip` is the reason why the test is ignored, if it is.
    pub fn list(&mut self, case: &CaseId, line: usize, skip: Option<&str>) {
        if self.arguments.format != TestFormat::Json {
            self.unwritten += &format!("{}: test\n", visible(&case.name));
            return;
        }
        if self.listed.total() == 0 {
            self.json("suite", "discovery", "");
        }
        self.listed.add(if skip.is_some() { Tally::Skipped } else { Tally::Passed });
        let [name, reason, file] =
            [&case.name, skip.unwrap_or_default(), case.file()].map(|it| json_string(&visible(it)));
        let is_ignored = skip.is_some();
        let fields = format!(
            r#", "name": {name}, "ignore": {is_ignored}, "ignore_message": {reason}, "source_path": {file}, "start_line": {line}, "start_col": 1, "end_line": {line}, "end_col": 1"#
        );
        self.json("test", "discovered", &fields);
    }

    pub fn finish_list(mut self) -> io::Result<()> {
        if self.arguments.format == TestFormat::Json {
            let (total, ignored) = (self.listed.total(), self.listed.skipped);
            if total == 0 {
                self.json("suite", "discovery", "");
            }
            let fields = format!(
                r#", "tests": {total}, "benchmarks": 0, "total": {total}, "ignored": {ignored}"#
            );
            self.json("suite", "completed", &fields);
        }
        self.flush()
    }

    pub fn begin(&mut self, tests: usize, filtered_out: usize) {
        self.filtered_out = filtered_out;
        let seed = self.arguments.shuffle_seed;
        if self.arguments.format == TestFormat::Json {
            let seed = seed.map(|it| format!(r#", "shuffle_seed": {it}"#)).unwrap_or_default();
            self.json("suite", "started", &format!(r#", "test_count": {tests}{seed}"#));
        } else {
            let seed = seed.map(|it| format!(" (shuffle seed: {it})")).unwrap_or_default();
            self.unwritten += &format!("\nrunning {}{seed}\n", counted(tests, "test"));
        }
    }

    fn test(&mut self, result: &CaseResult) {
        let name = visible(&result.id.name).into_owned();
        let palette = self.layout.palette;
        let (event, shown, letter, style) = match result.verdict().tally() {
            Tally::Passed if result.blessing().is_some() => {
                ("ok", "ok, blessed".into(), '.', palette.good)
            }
            Tally::Passed => ("ok", "ok".into(), '.', palette.good),
            Tally::Skipped => {
                ("ignored", format!("ignored, {}", visible(result.message())), 'i', palette.notice)
            }
            Tally::Failed | Tally::Invalid => ("failed", "FAILED".into(), 'F', palette.bad),
        };
        let has_failed = result.verdict().is_bad();
        let output = if has_failed {
            failure_text(result, Some(&self.rerun.of(&result.id.name)), &self.layout)
        } else {
            passing_output(result, &self.layout)
        };
        let at_once = if has_failed { "" } else { &output };
        match self.arguments.format {
            TestFormat::Pretty => {
                self.unwritten += &format!("test {name} ... {}\n{at_once}", paint(style, shown));
            }
            TestFormat::Terse => self.unwritten += &format!("{}{at_once}", paint(style, letter)),
            TestFormat::Json => {
                let name = format!(r#", "name": {}"#, json_string(&name));
                self.json("test", "started", &name);
                self.json("test", event, &format!(r#"{name}, "stdout": {}"#, json_string(&output)));
            }
        }
        if has_failed {
            self.failures.push((name, output));
        }
    }

    fn finish(&mut self, summary: &Summary) {
        let Counts { passed, skipped: ignored, .. } = summary.counts;
        let (failed, filtered_out) = (self.failures.len(), self.filtered_out);
        let seconds = summary.elapsed.as_secs_f64();
        if self.arguments.format == TestFormat::Json {
            let fields = format!(
                r#", "passed": {passed}, "failed": {failed}, "ignored": {ignored}, "measured": 0, "filtered_out": {filtered_out}, "exec_time": {seconds}"#
            );
            return self.json("suite", if failed == 0 { "ok" } else { "failed" }, &fields);
        }
        let mut result = paint(self.layout.palette.good, "ok");
        if failed > 0 {
            result = paint(self.layout.palette.bad, "FAILED");
            self.unwritten += "\nfailures:\n\n";
            for (name, report) in &self.failures {
                self.unwritten += &format!("---- {name} ----\n{report}");
            }
            self.unwritten += "failures:\n";
            self.unwritten.extend(self.failures.iter().map(|(name, _)| format!("    {name}\n")));
        }
        self.unwritten += &format!(
            "\ntest result: {result}. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; {filtered_out} filtered out; finished in {seconds:.2}s\n\n"
        );
    }

    /// `fields` is empty, or starts with a comma.
    fn json(&mut self, kind: &str, event: &str, fields: &str) {
        self.unwritten += &format!("{{ \"type\": \"{kind}\", \"event\": \"{event}\"{fields} }}\n");
    }

    fn flush(&mut self) -> io::Result<()> {
        let text = std::mem::take(&mut self.unwritten);
        if let Some(log) = &mut self.log {
            log.write_all(text.as_bytes())?;
        }
        print(text)
    }
}

impl Sink for Printer<'_> {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Case { result, .. } => self.test(result),
            Event::Notice(label, message) => {
                Notifier { colour: self.arguments.colour, is_for_github: false }
                    .notify(*label, message)
            }
            Event::Finished(summary) => {
                self.finish(summary);
                self.flush()?;
            }
            _ => self.flush()?,
        }
        Ok(())
    }
}

/// nextest captures a test's output, and removes any colour from it that its own user does not want.
fn colour(arguments: &Arguments) -> Colour {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    match (arguments.colour, variable("CARGO_TERM_COLOR")) {
        (Colour::Auto, Some(chosen @ (Colour::Always | Colour::Never))) => chosen,
        (Colour::Auto, _) if is_set("NEXTEST") && !is_set("NO_COLOR") => Colour::Always,
        (chosen, _) => chosen,
    }
}

fn rerun() -> Rerun {
    // Cargo names a test's executable after its target, with a hash.
    let executable = env::current_exe().unwrap_or_default();
    let name = executable.file_stem().unwrap_or_default().to_string_lossy();
    let mut command = "cargo test".to_owned();
    // At the root of a workspace, Cargo may otherwise run another package's tests, and pass.
    let here = env::current_dir().unwrap_or_default();
    if here.ancestors().skip(1).any(|folder| folder.join("Cargo.toml").is_file())
        && let Ok(package) = env::var("CARGO_PKG_NAME")
    {
        command += &format!(" -p {}", shell_word(package));
    }
    if let Some((target, _)) = name.rsplit_once('-')
        && [target, &format!("{target}.rs")].iter().any(|it| Path::new("tests").join(it).exists())
    {
        command += &format!(" --test {}", shell_word(target));
    }
    Rerun { before: command + " -- --exact", after: String::new() }
}
