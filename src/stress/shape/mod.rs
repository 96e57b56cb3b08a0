//! Shrinks an input without knowing its problem, by learning its format from a generator's samples.
//!
//! `learning.rs` finds which numbers count the lines and the items that follow them, and `document.rs`
//! reads an input by that layout. `rules.rs` notes what the values of every sample obey. `removal.rs`
//! takes items out while keeping the counts and the indices true, and `edits.rs` lists what to try.

mod document;
mod edits;
mod layout;
mod learning;
mod removal;
mod rules;

pub(super) use edits::Pass;
#[cfg(any(test, fuzzing))]
pub(crate) use edits::exercise;

use document::Document;
use layout::Layout;
use rules::Rules;

/// Samples are learnt from until they come to this many bytes.
const MOST_SAMPLE_BYTES: usize = 1 << 20;
/// A document takes some thirty times the size of its text, so a larger input is not edited.
const MOST_INPUT_BYTES: usize = 8 << 20;

pub(super) struct InputFormat {
    layout: Layout,
    rules: Rules,
    samples: Vec<Document>,
    /// A validator decides what is valid, so an edit need not obey the rules that were learnt.
    has_validator: bool,
}

impl InputFormat {
    /// `None` if the input is too large.
    pub fn learn<'a>(
        input: &str,
        samples: impl Iterator<Item = &'a str>,
        has_validator: bool,
    ) -> Option<Self> {
        let mut bytes = 0;
        let fits = |(number, sample): &(usize, &str)| {
            bytes += sample.len();
            bytes <= MOST_SAMPLE_BYTES || (*number < 2 && sample.len() <= MOST_INPUT_BYTES)
        };
        if input.len() > MOST_INPUT_BYTES {
            return None;
        }
        let mut texts = vec![input];
        for (_, sample) in samples.enumerate().take_while(fits) {
            texts.push(sample);
        }
        let layout = Layout::learn(&texts);
        let samples: Vec<Document> =
            texts.iter().filter_map(|text| Document::read(text, &layout)).collect();
        Some(Self { rules: Rules::learn(&samples), layout, samples, has_validator })
    }

    /// The text's document, if its counts are true and it obeys all that the samples do.
    fn read_lawful(&self, text: &str) -> Option<Document> {
        Document::read(text, &self.layout).filter(|document| self.rules.allow(document))
    }
}

#[cfg(test)]
mod tests;
