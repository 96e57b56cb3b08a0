//! A report in the form that Rust's own test harness has, which other tools read.

use std::io::{self, Write};
use std::time::Instant;

use super::arguments::{Arguments, TestFormat};
use crate::model::Tally;
use crate::report::{Layout, Rerun, failure_text, paint, passing_output};
use crate::run::CaseResult;
use crate::text::{counted, visible};

pub(super) struct Printer {
    out: io::BufWriter<Box<dyn Write>>,
    format: TestFormat,
    pub layout: Layout,
    rerun: Rerun,
    started: Instant,
    passed: usize,
    ignored: usize,
    /// The name and the report of each.
    failures: Vec<(String, String)>,
}

/// The text has had its hidden characters drawn, so only these four need escaping.
fn json_string(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t")
    )
}

impl Printer {
    pub fn new(arguments: &Arguments, layout: Layout, rerun: Rerun) -> io::Result<Self> {
        let out: Box<dyn Write> = match &arguments.log_file {
            Some(path) => Box::new(std::fs::File::create(path)?),
            None => Box::new(io::stdout()),
        };
        let layout = if arguments.log_file.is_some() || arguments.format == TestFormat::Json {
            Layout::default()
        } else {
            layout
        };
        let (out, format, started) = (io::BufWriter::new(out), arguments.format, Instant::now());
        Ok(Self {
            out,
            format,
            layout,
            rerun,
            started,
            passed: 0,
            ignored: 0,
            failures: Vec::new(),
        })
    }

    pub fn list(&mut self, name: &str) -> io::Result<()> {
        writeln!(self.out, "{}: test", visible(name))
    }

    pub fn begin(&mut self, tests: usize) -> io::Result<()> {
        match self.format {
            TestFormat::Json => writeln!(
                self.out,
                r#"{{ "type": "suite", "event": "started", "test_count": {tests} }}"#
            ),
            _ => writeln!(self.out, "\nrunning {}", counted(tests, "test")),
        }
    }

    pub fn test(&mut self, result: &CaseResult) -> io::Result<()> {
        let (name, palette) = (visible(&result.name).into_owned(), self.layout.palette);
        let (event, shown, letter, style) = match result.verdict.tally() {
            Tally::Passed => (
                "ok",
                if result.blessed.is_some() { "ok, blessed".to_owned() } else { "ok".to_owned() },
                '.',
                palette.good,
            ),
            Tally::Skipped => {
                ("ignored", format!("ignored, {}", visible(&result.message)), 'i', palette.notice)
            }
            Tally::Failed | Tally::Invalid => ("failed", "FAILED".to_owned(), 'F', palette.bad),
        };
        self.passed += usize::from(event == "ok");
        self.ignored += usize::from(event == "ignored");
        let output = if result.verdict.is_bad() {
            failure_text(result, Some(&self.rerun.of(&result.name)), &self.layout)
        } else {
            passing_output(result, &self.layout)
        };
        let at_once = if result.verdict.is_bad() { "" } else { &output };
        match self.format {
            TestFormat::Pretty => {
                write!(self.out, "test {name} ... {}\n{at_once}", paint(style, shown))?
            }
            TestFormat::Terse => write!(self.out, "{}{at_once}", paint(style, letter))?,
            TestFormat::Json => {
                let [name, output] = [&name, &output].map(|text| json_string(text));
                writeln!(self.out, r#"{{ "type": "test", "event": "started", "name": {name} }}"#)?;
                writeln!(
                    self.out,
                    r#"{{ "type": "test", "name": {name}, "event": "{event}", "stdout": {output} }}"#
                )?;
            }
        }
        self.failures.extend(result.verdict.is_bad().then_some((name, output)));
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Tells whether every test has passed or been ignored.
    pub fn finish(mut self, filtered_out: usize) -> io::Result<bool> {
        let (passed, failed, ignored) = (self.passed, self.failures.len(), self.ignored);
        let seconds = self.started.elapsed().as_secs_f64();
        if self.format == TestFormat::Json {
            let event = if failed == 0 { "ok" } else { "failed" };
            let counts = format!(
                r#""passed": {passed}, "failed": {failed}, "ignored": {ignored}, "measured": 0, "filtered_out": {filtered_out}"#
            );
            writeln!(
                self.out,
                r#"{{ "type": "suite", "event": "{event}", {counts}, "exec_time": {seconds} }}"#
            )?;
            return self.flush().map(|()| failed == 0);
        }
        if failed > 0 {
            let reports: String = self
                .failures
                .iter()
                .map(|(name, report)| format!("---- {name} ----\n{report}"))
                .collect();
            let names: String =
                self.failures.iter().map(|(name, _)| format!("    {name}\n")).collect();
            write!(self.out, "\nfailures:\n\n{reports}failures:\n{names}")?;
        }
        let palette = self.layout.palette;
        let result =
            if failed == 0 { paint(palette.good, "ok") } else { paint(palette.bad, "FAILED") };
        let counts = format!(
            "{passed} passed; {failed} failed; {ignored} ignored; 0 measured; {filtered_out} filtered out"
        );
        writeln!(self.out, "\ntest result: {result}. {counts}; finished in {seconds:.2}s\n")?;
        self.flush().map(|()| failed == 0)
    }
}
