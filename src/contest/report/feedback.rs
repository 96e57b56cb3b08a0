//! A file for each student, with their verdicts, their compiler's errors and their first failure.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::own_file::{self, OldFile, write_unless_foreign};
use super::scores::show_points;
use crate::contest::results::SolutionResult;
use crate::contest::{ClassResult, StudentResult};
use crate::files::{self, folder_of, has_extension, numbered, portable_name};
use crate::model::Verdict;
use crate::report::{Layout, failure_text};
use crate::run::{CaseResult, RunError, Sink};
use crate::sys::interruption;
use crate::text::{clipped, fingerprint, rounded, visible, visible_lines};

/// A file's last line has this and a fingerprint of the rest, which tells an untouched file of ours
/// from any other.
const SIGNATURE: &str = "Written by casebook ";

/// What a student is shown of a test that is no sample.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Secrets {
    /// Only its verdict. Even a message such as "expected 5" would give its data away.
    #[default]
    Kept,
    Shown,
}

pub(crate) struct Feedback {
    /// A folder, or a zip file.
    path: PathBuf,
    secrets: Secrets,
    /// By the names of the student and the problem.
    cases: HashMap<[Arc<str>; 2], Cases>,
}

#[derive(Default)]
struct Cases {
    verdicts: Vec<Verdict>,
    /// What the compiler has said, if it has refused the solution.
    compiler_errors: Option<String>,
    /// The first failure whose data may be shown, and the index of its case.
    shown_failure: Option<(usize, String)>,
}

impl Feedback {
    pub fn new(path: &Path, secrets: Secrets) -> Self {
        Self { path: path.to_owned(), secrets, cases: HashMap::new() }
    }

    /// A folder that cannot be made should be found before the marking, and not after it.
    pub(super) fn make_folder(&self) -> Result<(), RunError> {
        let folder = if self.is_zip() { folder_of(&self.path) } else { &self.path };
        fs::create_dir_all(folder).map_err(RunError::writing(folder))
    }

    fn is_zip(&self) -> bool {
        has_extension(&self.path, &["zip"]) && !self.path.is_dir()
    }

    /// `is_sample` tells that a student may be shown the case's data.
    pub(in crate::contest) fn add(&mut self, result: &CaseResult, is_sample: bool) {
        let key =
            [&result.id.solution, &result.id.problem].map(|name| name.clone().unwrap_or_default());
        let cases = self.cases.entry(key).or_default();
        let may_be_shown = is_sample || self.secrets == Secrets::Shown;
        if result.verdict() == Verdict::CompileError {
            cases.compiler_errors.get_or_insert_with(|| visible_lines(result.message().as_bytes()));
        } else if result.verdict().is_solutions_failure()
            && may_be_shown
            && cases.shown_failure.is_none()
        {
            cases.shown_failure =
                Some((cases.verdicts.len(), failure_text(result, None, &Layout::default())));
        }
        cases.verdicts.push(result.verdict());
    }

    pub(super) fn write_all(
        &self,
        class: &ClassResult,
        sink: &mut dyn Sink,
    ) -> Result<(), RunError> {
        // After Ctrl-C, half a result must not take the place of an earlier whole one.
        if interruption().is_some() {
            return Ok(());
        } else if self.is_zip() {
            let archive =
                self.archive(class).map_err(|error| RunError::writing(&self.path)(error.into()))?;
            return own_file::save(&self.path, &archive, sink).map(drop);
        }
        let mut taken = HashSet::new();
        for student in &class.students {
            let body = self.text_for(student);
            let text = format!("{body}{SIGNATURE}{}\n", check_of(&body));
            for name in numbered(stem_for(student)).filter(|name| taken.insert(name.to_lowercase()))
            {
                let path = self.path.join(name + ".txt");
                let whose = || match text_if_ours(&path) {
                    Some(old) if old == text => OldFile::UpToDate,
                    Some(_) => OldFile::Ours,
                    None => OldFile::Foreign,
                };
                if write_unless_foreign(&path, text.as_bytes(), whose, "the feedback", sink)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Moodle takes the student's number from between the first two `_` of a name.
    fn archive(&self, class: &ClassResult) -> ZipResult<Vec<u8>> {
        let (mut archive, mut taken) = (ZipWriter::new(Cursor::new(Vec::new())), HashSet::new());
        for student in &class.students {
            let mut stem = stem_for(student);
            if let Some(id) = &student.moodle_id {
                stem = format!("{}_{id}_assignsubmission_file_feedback", stem.replace('_', " "));
            }
            let name = numbered(stem).find(|name| taken.insert(name.to_lowercase()));
            archive.start_file(name.unwrap_or_default() + ".txt", SimpleFileOptions::default())?;
            archive.write_all(self.text_for(student).as_bytes())?;
        }
        Ok(archive.finish()?.into_inner())
    }

    fn text_for(&self, student: &StudentResult) -> String {
        let most =
            student.max_total().map(|most| format!("/{}", rounded(most, 3))).unwrap_or_default();
        let total = student.total().map(|total| format!("{}{most}", rounded(total, 3)));
        let mut text = format!(
            "{}\nTotal: {}\n",
            visible(&student.name),
            total.as_deref().unwrap_or("withheld")
        );
        if student.is_late {
            text += "Handed in late.\n";
        }
        text.extend(student.notes.iter().map(|note| format!("Note: {}\n", visible(note))));
        for result in &student.results {
            let file = result.file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
            text += &format!("\n== {}{} ==\n", visible(&result.problem), visible(&file));
            text += self.section(result).trim_end();
            text += "\n";
        }
        student.without_folder(&text) + "\n"
    }

    fn section(&self, result: &SolutionResult) -> String {
        if !result.has_mark() {
            // What a broken checker has said may quote a secret test.
            let may_be_told = result.verdict == Verdict::Skipped || self.secrets == Secrets::Shown;
            let why = result.withheld.as_deref().filter(|_| may_be_told);
            return format!(
                "The mark is withheld: {}",
                visible(why.unwrap_or("it could not be scored"))
            );
        }
        let mut text = format!("{}, {}\n\n", show_points(&result.score), result.verdict_name());
        let key = [&result.name, &result.problem].map(|name| Arc::from(name.as_str()));
        let Some(cases) = self.cases.get(&key).filter(|_| !result.is_decided) else { return text };
        if result.verdict == Verdict::Missing {
            return text + "Nothing was handed in for this problem.";
        } else if let Some(errors) = &cases.compiler_errors {
            return text + errors;
        }
        for group in result.score.listed_groups() {
            text += &format!(
                "  {}  {}  {}\n",
                visible(&group.name),
                show_points(group),
                group.verdict.name()
            );
        }
        for (number, verdict) in (1..).zip(&cases.verdicts) {
            text += &format!("  test {number}  {}\n", verdict.name());
        }
        if let Some(first) = cases.verdicts.iter().position(|it| it.is_solutions_failure())
            && cases.shown_failure.as_ref().is_none_or(|(index, _)| *index != first)
        {
            text += &format!(
                "\nThe first failure is on test {}, whose data is not shown.\n",
                first + 1
            );
        }
        if let Some((index, failure)) = &cases.shown_failure {
            text += &format!("\nTest {}:\n{failure}", index + 1);
        }
        text
    }
}

/// Moodle passes over a file whose name starts with a dot or a tilde.
fn stem_for(student: &StudentResult) -> String {
    portable_name(clipped(student.name.trim_start_matches(['.', '~', ' ']), 100))
}

fn check_of(body: &str) -> String {
    fingerprint([body])[..8].to_owned()
}

/// `None` if someone else has written the file, or has edited it since.
fn text_if_ours(path: &Path) -> Option<String> {
    let text = files::read_text(path).ok()?;
    let (body, check) = text.rsplit_once(SIGNATURE)?;
    (check.trim_end() == check_of(body)).then_some(text)
}
