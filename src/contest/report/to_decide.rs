//! The lines that settle a withheld mark, for the teacher to paste into a file of decisions.
//!
//! A line that could be unfair, or that needs the teacher's own judgement, is printed as a comment.

use toml_writer::TomlKeyBuilder;

use crate::contest::results::SolutionResult;
use crate::contest::{Choice, StudentResult};
use crate::text::{json_string, rounded, visible};

/// `None` if no mark of the student is withheld.
pub(super) fn lines_for(student: &StudentResult) -> Option<String> {
    let mut text = format!("[student.{}]\n", toml_string(&student.name));
    for (&problem, choices) in &student.choices {
        text += &lines_for_problem(&student.results[problem], choices);
    }
    (!student.choices.is_empty()).then_some(text)
}

fn lines_for_problem(result: &SolutionResult, choices: &[Choice]) -> String {
    let is_bare = TomlKeyBuilder::new(&result.problem).as_unquoted().is_some();
    let key = if is_bare { result.problem.clone() } else { toml_string(&result.problem) };
    let most = result.score.max_points.map(|most| format!(" of {}", rounded(most, 3)));
    let most = most.unwrap_or_default();
    let is_picked = |choice: &Choice| result.file.as_ref() == Some(&choice.file);
    let is_best = |choice: &Choice| choices.iter().all(|other| other.points <= choice.points);
    // A program for another problem may pass a test by chance, and one that never answers may be built wrongly.
    let is_plausible = |it: &Choice| it.failure.is_none() || (is_picked(it) && it.has_answered);
    let is_safe = |it: &Choice| is_best(it) && is_plausible(it) && !it.needs_judgement;
    let advised = choices.iter().position(is_safe);
    let mut text = String::new();
    for (at, choice) in choices.iter().enumerate() {
        let start = if advised == Some(at) { "" } else { "# " };
        let failure = choice.failure.map(|verdict| format!(", {}", verdict.name()));
        let earned = format!("{}{most}{}", rounded(choice.points, 3), failure.unwrap_or_default());
        text += &format!("{start}{key} = {{ file = {} }}  # {earned}\n", toml_string(&choice.file));
    }
    if advised.is_none() {
        let remark = if most.is_empty() { most } else { format!("  # out{most}") };
        text += &format!("# {key} = {{ points = 0, note = \"Marked by hand\" }}{remark}\n");
    }
    text
}

/// JSON's escapes are TOML's too. A character that a terminal would hide gets one as well.
fn toml_string(text: &str) -> String {
    let escaped = |c: char| match c.to_string() {
        plain if visible(&plain) == plain => plain,
        _ => format!("\\U{:08X}", u32::from(c)),
    };
    json_string(text).chars().map(escaped).collect()
}
