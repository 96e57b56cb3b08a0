//! What a failure report shows, cut down to a size that can wait its turn in memory.

use super::{Diff, Expected, Judgement, Standard, align};
use crate::exec::Outcome;
use crate::text::{Excerpt, Snippet};

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    pub description: Option<Excerpt>,
    /// The place of an error in the scenario file.
    pub source: Option<Box<Snippet>>,
    pub input: Option<Excerpt>,
    /// The place of an error in the input.
    pub rejected: Option<Snippet>,
    pub diff: Option<Diff>,
    /// Texts to show whole, each under a label.
    pub texts: Vec<(&'static str, Excerpt)>,
    pub notes: Vec<String>,
}

impl Evidence {
    pub fn gather(
        standard: &Standard,
        judgement: &Judgement,
        printed: &[u8],
        full_diff: bool,
    ) -> Self {
        let mut evidence =
            Self { input: Some(Excerpt::start_of(standard.input.as_bytes())), ..Self::default() };
        match (&judgement.outcome, standard.expected, judgement.mismatch) {
            (Outcome::Answer(output), Expected::Output(expected), Some(first)) => {
                let (comparison, expected) = (standard.comparison, expected.as_bytes());
                evidence.diff = Some(align::diff(comparison, expected, output, first, full_diff));
                let looser = comparison.looser_that_accepts(expected, output);
                evidence.notes.extend(looser.map(|keys| format!("this would pass with {keys}")));
                evidence.notes.extend(first.code_points(expected, output));
                if str::from_utf8(output).is_err() {
                    evidence
                        .notes
                        .push("the output is not UTF-8; \\xNN stands for a byte".to_owned());
                }
            }
            (Outcome::Answer(output), expected, _) => {
                evidence.texts.push(("output", Excerpt::start_of(output)));
                if let Expected::Output(answer) = expected {
                    evidence.texts.push(("answer", Excerpt::start_of(answer.as_bytes())));
                }
            }
            (Outcome::Rejected(error), expected, _) => {
                let place = |(line, column)| Snippet::at_position(standard.input, line, column);
                evidence.rejected = error.position().and_then(place);
                if let Expected::Rejection(_) = expected {
                    evidence.texts.push(("error", Excerpt::of_log(error.to_string().as_bytes())));
                }
            }
            _ => {}
        }
        for (label, log) in [("checker", &judgement.remarks[..]), ("printed", printed)] {
            if !log.trim_ascii().is_empty() {
                let log = crate::text::bytes_with_lf(log.to_vec());
                evidence.texts.push((label, Excerpt::of_log(log.trim_ascii_end())));
            }
        }
        evidence
    }
}
