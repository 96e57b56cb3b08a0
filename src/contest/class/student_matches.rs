//! What is to be run for one student on each problem, once the teacher's decisions are taken in.

use std::collections::HashMap;

use super::decisions::Settlement;
use super::matching::{Marked, Match, Matcher};
use super::problem_names::ProblemNames;
use super::roster::Student;
use super::work::Work;
use crate::text::{Diagnostic, rounded};
use crate::toolchain::Languages;

pub(super) struct ProblemMatch {
    pub picked: Match,
    /// The teacher has named the file, or given the points.
    pub is_decided: bool,
    /// The programs that are tried too if the mark is withheld, or is decided and not full.
    pub others: Vec<Match>,
}

pub(super) struct StudentMatches {
    pub by_problem: Vec<ProblemMatch>,
    pub note_on_unused: Option<String>,
    /// What is wrong with the decisions about the student.
    pub errors: Vec<Diagnostic>,
}

impl StudentMatches {
    /// `maxima` are the most points of the problems that are marked, which are the first among the `names`.
    pub fn find(
        student: &Student,
        work: &Work,
        maxima: &[Option<f64>],
        names: &ProblemNames,
        languages: &Languages,
    ) -> Self {
        let marked = if maxima.len() == 1 { Marked::OneProblem } else { Marked::SeveralProblems };
        let mut matcher = Matcher::new(&work.files, names, marked, languages);
        // The decisions come first, as a file that one of them uses casts no doubt on another problem.
        let (mut settled, mut errors) = (HashMap::new(), Vec::new());
        for (&problem, decision) in &student.decisions {
            let found = match (&decision.settlement, maxima.get(problem).copied().flatten()) {
                (None, _) => continue,
                (Some(Settlement::File(name)), _) => matcher.decide(name, problem),
                (Some(Settlement::Points(points)), Some(most)) if *points > rounded(most, 6) => {
                    Err(format!(
                        "{points} is more than the {} that this problem has",
                        rounded(most, 6)
                    ))
                }
                (Some(Settlement::Points(points)), _) => Ok(Match::Decided(*points)),
            };
            match found {
                Ok(found) => drop(settled.insert(problem, found)),
                Err(why) => errors.push(decision.problem.error(why)),
            }
        }
        let for_problem = |problem| {
            let likeliest =
                work.refusal.clone().map_or_else(|| matcher.find(problem), Match::Unclear);
            let mut others = matcher.other_programs(problem);
            let Some(picked) = settled.remove(&problem) else {
                return ProblemMatch { picked: likeliest, is_decided: false, others };
            };
            others.insert(0, likeliest);
            others.retain(|other| other.start().is_some_and(|path| Some(path) != picked.start()));
            ProblemMatch { picked, is_decided: true, others }
        };
        let by_problem = (0..maxima.len()).map(for_problem).collect();
        // A teacher who has decided something has seen the student's files.
        let note_on_unused = matcher.note_on_unused().filter(|_| student.decisions.is_empty());
        Self { by_problem, note_on_unused, errors }
    }
}
