//! The rule that a guess never lowers a mark.
//!
//! Wherever casebook has chosen among a student's files, renamed one, left one unused or passed over the
//! student's own way to build, anything below full marks is withheld.

use crate::contest::results::SolutionResult;
use crate::text::rounded;

/// What casebook has guessed in making a program of a student's files. Each text can follow "but".
#[derive(Clone, Default)]
pub(in crate::contest) struct Guesses {
    /// These could explain any failure.
    pub of_meaning: Vec<String>,
    /// These could only keep the program from starting, so they do not count once it has answered.
    pub of_building: Vec<String>,
}

impl Guesses {
    /// Why the result's mark must be withheld, if it must.
    pub fn reason_to_withhold(&self, result: &SolutionResult) -> Option<String> {
        let of_building = self.of_building.iter().filter(|_| !result.has_answered);
        let guesses = Vec::from_iter(self.of_meaning.iter().chain(of_building).map(String::as_str));
        if guesses.is_empty() || !result.has_mark() || result.score.is_full() {
            return None;
        }
        let file = result.file.as_deref().unwrap_or("the program");
        let most = result.score.max_points.map(|most| format!(" of {}", rounded(most, 3)));
        let (points, most) = (rounded(result.score.points, 3), most.unwrap_or_default());
        Some(format!("{file} earns {points}{most}, but {}", guesses.join(", and ")))
    }
}
