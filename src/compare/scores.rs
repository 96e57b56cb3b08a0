//! What a checker has decided, and the conventions by which it prints that as a score.

use crate::model::{Credit, Execution};
use crate::text::quoted;

pub(super) enum Decision {
    Accepted(Option<Credit>),
    Rejected,
    /// It is not accepted, unless this share is the whole.
    Partial(f64),
}

/// The number on the first line of a checker's output, where CMS looks for the score.
pub(crate) fn printed_score(execution: &Execution) -> Option<f64> {
    String::from_utf8_lossy(&execution.stdout).lines().next()?.trim().parse().ok()
}

pub(super) fn cms(code: i32, execution: &Execution) -> Result<Decision, String> {
    match printed_score(execution) {
        _ if code != 0 => {
            Err(format!("exited with code {code}; a CMS checker always exits with 0"))
        }
        Some(0.0) => Ok(Decision::Rejected),
        Some(share @ 0.0..=1.0) => Ok(Decision::Partial(share)),
        _ => Err("it printed no score from 0 to 1".to_owned()),
    }
}

/// This reads the `partial 1/3` that goes with exit code 7.
pub(super) fn coci_fraction(execution: &Execution) -> Result<Decision, String> {
    let said = String::from_utf8_lossy(&execution.stderr);
    let mut fractions = said.lines().filter_map(|line| {
        let (earned, most) = line.strip_prefix("partial ")?.split_once('/')?;
        Some([earned.parse::<u64>().ok()?, most.parse().ok()?])
    });
    match fractions.find(|[_, most]| *most > 0) {
        Some([earned, most]) => accepted_with(earned as f64, most as f64),
        None => Err("it exited with code 7, and gave no fraction such as `partial 1/3`".to_owned()),
    }
}

pub(super) fn peg(code: i32, execution: &Execution) -> Result<Decision, String> {
    let said = String::from_utf8_lossy(&execution.stdout);
    let numbers = Vec::from_iter(said.lines().map(|line| line.trim().parse::<f64>().ok()));
    let mut pairs = numbers.windows(2).filter_map(|pair| Some([pair[0]?, pair[1]?]));
    match (code, pairs.find(|&[earned, most]| earned > 0.0 && most > 0.0)) {
        (0 | 1, Some([earned, most])) => accepted_with(earned, most),
        (0, None) => Ok(Decision::Accepted(None)),
        (1, None) => Ok(Decision::Rejected),
        _ => Err(format!("exited with code {code}")),
    }
}

/// DMOJ accepts an output that has earned only some of its points.
pub(super) fn accepted_with(earned: f64, most: f64) -> Result<Decision, String> {
    if !(0.0..=most).contains(&earned) {
        return Err(format!("it gave {} as a score, out of {most}", quoted(earned.to_string())));
    }
    Ok(Decision::Accepted((earned < most).then(|| Credit::Share(earned / most))))
}
