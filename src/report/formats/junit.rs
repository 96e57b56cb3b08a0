//! A JUnit XML report.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::Style;
use crate::files::{self, has_extension, name_of};
use crate::model::Tally;
use crate::report::failure::short_message;
use crate::run::{CaseResult, Event, RunError, Sink};
use crate::sys;
use crate::text::{BOM, visible, visible_lines};

/// quick-junit lets through some characters that XML forbids, so every text has its hidden
/// characters drawn first.
pub(super) struct Junit {
    path: PathBuf,
    style: Style,
    suite: TestSuite,
    started: Instant,
}

impl Junit {
    /// Refuses at once a file that must not be replaced.
    pub fn new(path: &Path, style: Style) -> Result<Self, RunError> {
        check_replaceable(path)?;
        let suite = TestSuite::new("casebook");
        Ok(Self { path: path.to_owned(), style, suite, started: Instant::now() })
    }

    fn add_case(&mut self, result: &CaseResult) {
        let (kind, message) = (result.verdict().name(), result.message());
        let report = || self.style.plain_failure(result);
        let status = match result.verdict().tally() {
            Tally::Passed => TestCaseStatus::success(),
            Tally::Skipped => TestCaseStatus::skipped().set_message(short_message(message)).clone(),
            Tally::Failed => non_success(NonSuccessKind::Failure, kind, message, &report()),
            Tally::Invalid => non_success(NonSuccessKind::Error, kind, message, &report()),
        };
        let class =
            result.id.solution.as_deref().or(result.id.problem.as_deref()).unwrap_or("casebook");
        let mut case = TestCase::new(&*visible(&result.id.name), status);
        case.set_classname(&*visible(class)).set_time(result.usage().time);
        case.extra.insert("file".into(), (&*visible(&result.file())).into());
        case.extra.insert("line".into(), result.line().unwrap_or(0).to_string().into());
        self.suite.add_test_case(case);
    }

    /// The file is rewritten even if the run failed, as a stale one would lie.
    fn write(&mut self, error: Option<&RunError>) -> Result<(), RunError> {
        let interrupted = sys::interruption().map(|_| "the run was interrupted".to_owned());
        // A run that has not come to its end must not be green in any viewer.
        if let Some(message) = error.map(RunError::to_string).or(interrupted) {
            let status = non_success(NonSuccessKind::Error, "incomplete", &message, &message);
            let mut case = TestCase::new("casebook run", status);
            case.set_classname("casebook").set_time(Default::default());
            self.suite.add_test_case(case);
        }
        let mut suite = std::mem::replace(&mut self.suite, TestSuite::new(""));
        suite.set_time(self.started.elapsed());
        let mut report = quick_junit::Report::new("casebook");
        report.set_time(self.started.elapsed()).add_test_suite(suite);
        let xml = report.to_string().map_err(std::io::Error::other)?;
        check_replaceable(&self.path)?;
        fs::create_dir_all(files::folder_of(&self.path))
            .and_then(|()| files::replace(&self.path, xml.as_bytes()))
            .map_err(RunError::writing(&self.path))
    }
}

impl Sink for Junit {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        match event {
            Event::Case { result, .. } => self.add_case(result),
            Event::Ended { error } => self.write(*error)?,
            _ => {}
        }
        Ok(())
    }
}

fn non_success(kind: NonSuccessKind, name: &str, message: &str, body: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    // quick-junit would drop a tab.
    let body = visible_lines(body.trim_end().as_bytes()).replace('\t', " ");
    status.set_type(name).set_message(short_message(message)).set_description(body);
    status
}

/// `--junit scenarios/*`, with the report's name forgotten, must not cost a file. So a report
/// replaces only a file that is empty or is XML.
fn check_replaceable(path: &Path) -> Result<(), RunError> {
    let is_report = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        let text = start.strip_prefix(BOM.as_bytes()).unwrap_or(&start).trim_ascii_start();
        sys::resolve(path).is_ok_and(|file| has_extension(&file, &["xml"]))
            || read.is_ok_and(|length| length == 0)
            || text.starts_with(b"<?xml")
            || text.starts_with(b"<testsuite")
    };
    if has_extension(path, &["toml"])
        || (path.is_file() && !sys::is_open_stream(path) && !is_report())
    {
        return Err(RunError::Refused(format!(
            "`--junit` takes the file to write the report to, and {} is not an XML file, so it is left alone",
            name_of(path)
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::failure::tests::invalid;

    #[test]
    fn any_text_leaves_the_report_well_formed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("junit.xml");
        let mut junit = Junit::new(&path, Style::default()).unwrap();
        let text = "<a b=\"&\">]]>\0\u{ffff}";
        junit.add_case(&invalid(text, None, text));
        junit.write(None).unwrap();
        let xml = fs::read_to_string(path).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let error = document.descendants().find(|node| node.has_tag_name("error")).unwrap();
        let shown = Some("<a b=\"&\">]]>␀<U+FFFF>");
        assert_eq!(error.attribute("message"), shown);
        assert_eq!(error.parent().unwrap().attribute("name"), shown);
    }

    #[test]
    fn a_report_replaces_only_an_empty_file_or_xml() {
        let folder = tempfile::tempdir().unwrap();
        for (name, content, is_replaceable) in [
            ("empty", "", true),
            ("cut-short.xml", "<te", true),
            ("declared", "\u{feff}\n<?xml version='1.0'?>", true),
            ("undeclared", "<testsuites/>", true),
            ("1.ans", "42", false),
            ("page.html", "<html>", false),
            ("scenario.toml", "", false),
        ] {
            let path = folder.path().join(name);
            fs::write(&path, content).unwrap();
            assert_eq!(check_replaceable(&path).is_ok(), is_replaceable, "{name}");
        }
    }
}
