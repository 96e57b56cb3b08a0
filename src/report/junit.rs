//! A JUnit XML report.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use super::failure::short_message;
use super::{Style, failure_text};
use crate::files::{has_extension, name_of};
use crate::model::{Tally, Verdict};
use crate::run::{CaseResult, Summary};
use crate::text::{BOM, visible, visible_lines};

/// `--junit scenarios/*`, with the report's name forgotten, must not cost a file. So a report
/// replaces only a file that is empty or is XML.
pub(crate) fn check_report_file(path: &Path) -> Result<(), String> {
    let holds_other_things = || {
        let mut start = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        let text = start.strip_prefix(BOM.as_bytes()).unwrap_or(&start).trim_ascii_start();
        read.is_err()
            || !(start.is_empty() || text.starts_with(b"<?xml") || text.starts_with(b"<testsuite"))
    };
    let is_other_file = || {
        let is_named_xml =
            crate::sys::resolve(path).is_ok_and(|file| has_extension(&file, &["xml"]));
        path.is_file() && !crate::sys::is_open_stream(path) && !is_named_xml && holds_other_things()
    };
    if has_extension(path, &["toml"]) || is_other_file() {
        Err(format!(
            "`--junit` takes the file to write the report to, and {} is not an XML file, so it is left alone",
            name_of(path)
        ))
    } else {
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Junit {
    cases: String,
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
}

impl Junit {
    pub(super) fn case(&mut self, result: &CaseResult, solution: Option<&str>, style: &Style) {
        let attribute = |text: &str| escaped(&visible(text));
        let _ = write!(
            self.cases,
            r#"    <testcase name="{}" classname="{}" file="{}" line="{}" time="{:.6}""#,
            attribute(&result.name),
            attribute(solution.or(result.problem.as_deref()).unwrap_or("casebook")),
            attribute(result.file()),
            result.line,
            result.usage.time.as_secs_f64(),
        );
        self.tests += 1;
        let message = escaped(&short_message(&result.message));
        let report =
            || failure_text(result, Some(&style.rerun.of(&result.name)), &style.layout.plain());
        match result.verdict.tally() {
            Tally::Passed => self.cases += "/>\n",
            Tally::Skipped => {
                self.skipped += 1;
                let _ = writeln!(self.cases, "><skipped message=\"{message}\"/></testcase>");
            }
            Tally::Failed => {
                self.failures += 1;
                self.close_with("failure", result.verdict.name(), &message, &report());
            }
            Tally::Invalid => {
                self.errors += 1;
                self.close_with("error", Verdict::Invalid.name(), &message, &report());
            }
        }
    }

    /// Adds an error of the run as a whole, so that no viewer shows such a run as green.
    pub fn run_error(&mut self, message: &str) {
        (self.tests, self.errors) = (self.tests + 1, self.errors + 1);
        self.cases += r#"    <testcase name="casebook run" classname="casebook" time="0""#;
        self.close_with("error", "incomplete", &escaped(&short_message(message)), message);
    }

    fn close_with(&mut self, element: &str, kind: &str, escaped_message: &str, body: &str) {
        let body = escaped(&visible_lines(body.trim_end().as_bytes()));
        let _ = writeln!(
            self.cases,
            r#"><{element} type="{kind}" message="{escaped_message}">{body}</{element}></testcase>"#
        );
    }

    pub fn finish(self, summary: &Summary) -> String {
        let Self { mut cases, tests, failures, errors, skipped } = self;
        let time = summary.elapsed.as_secs_f64();
        let totals = format!(
            r#"name="casebook" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.6}""#
        );
        let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        cases.insert_str(
            0,
            &format!("{declaration}\n<testsuites {totals}>\n  <testsuite {totals}>\n"),
        );
        cases + "  </testsuite>\n</testsuites>\n"
    }
}

/// For text whose hidden characters, which include all that XML forbids, have been drawn.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
