//! The marks of a whole class.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::FilledSheet;
use crate::contest::results::SolutionResult;
use crate::files::without_folder;
use crate::model::Verdict;

pub(crate) struct ClassResult {
    pub problems: Vec<String>,
    pub students: Vec<StudentResult>,
    pub sheet: Option<FilledSheet>,
}

pub(crate) struct StudentResult {
    pub name: String,
    /// The learning platform's number for the student, or nothing.
    pub id: String,
    /// The number by which Moodle takes a file of feedback.
    pub moodle_id: Option<String>,
    pub is_late: bool,
    /// What has been left out or guessed.
    pub notes: Vec<String>,
    /// What only the teacher is told.
    pub to_look_at: Vec<String>,
    /// The temporary folder that the student's files have been copied into.
    pub folder: PathBuf,
    /// For each of the class's problems.
    pub results: Vec<SolutionResult>,
    /// By the problem's index, for each mark that is withheld. The program that casebook has picked comes first.
    pub choices: BTreeMap<usize, Vec<Choice>>,
    /// What the teacher has written for the student, by the problem's index.
    pub teachers_notes: BTreeMap<usize, String>,
}

/// A program that the teacher could decide on, and what it would earn.
pub(crate) struct Choice {
    pub file: String,
    pub points: f64,
    /// The verdict of its first case that failed.
    pub failure: Option<Verdict>,
    pub has_answered: bool,
    /// Whatever it earns, only the teacher can tell that it is the one to mark.
    pub needs_judgement: bool,
}

impl StudentResult {
    /// `None` if any mark is withheld, as the sum of the others would look like the whole.
    pub fn total(&self) -> Option<f64> {
        self.results.iter().try_fold(0.0, |sum, it| it.has_mark().then_some(sum + it.score.points))
    }

    pub fn max_total(&self) -> Option<f64> {
        self.results.iter().map(|result| result.score.max_points).sum()
    }

    /// That of the first problem whose mark is withheld, or else of the first that is not passed.
    pub fn verdict_name(&self) -> &'static str {
        let withheld = self.results.iter().find(|result| !result.has_mark());
        let failed = self.results.iter().find(|result| result.verdict != Verdict::Pass);
        withheld.or(failed).map_or(Verdict::Pass.name(), SolutionResult::verdict_name)
    }

    /// Each reason for which marks are withheld, with the problems that it is for.
    pub fn reasons(&self) -> Vec<String> {
        let mut reasons = Vec::<(&str, Vec<&str>)>::new();
        for result in self.results.iter().filter(|result| !result.has_mark()) {
            let why = result.withheld.as_deref().unwrap_or("only an accepted solution has a score");
            match reasons.iter_mut().find(|(known, _)| *known == why) {
                Some((_, problems)) => problems.push(&result.problem),
                None => reasons.push((why, vec![&result.problem])),
            }
        }
        let first_line = |why: &str| why.lines().next().unwrap_or_default().to_owned();
        reasons
            .iter()
            .map(|(why, problems)| format!("{}: {}", problems.join(", "), first_line(why)))
            .collect()
    }

    /// The text with the student's files named as they were handed in, and not as their copies.
    pub fn without_folder(&self, text: &str) -> String {
        without_folder(text, &self.folder)
    }
}
