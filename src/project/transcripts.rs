//! Finds the transcripts that `casebook.toml` names.

use std::path::{Path, PathBuf};

use super::ConfigError;
use crate::files::{Glob, name_of};
use crate::scenario::{CONFIG_FILE, Item, OneOrMore, Reader, Value, is_transcript};
use crate::text::{Diagnostic, quoted};

/// The key `transcripts`. Its globs are followed only by a run that wants their matches.
#[derive(Default)]
pub(super) struct TranscriptGlobs {
    /// Each as it is written, too.
    globs: Vec<(String, Glob)>,
    /// An error at the key, which lacks only its reason.
    place: Option<Diagnostic>,
}

impl TranscriptGlobs {
    pub fn find(&self, root: &Path) -> Result<Vec<PathBuf>, ConfigError> {
        let mut paths = Vec::new();
        for (text, glob) in &self.globs {
            let refusal = |why: String| ConfigError {
                file: name_of(&root.join(CONFIG_FILE)),
                errors: Vec::from_iter(
                    self.place.iter().map(|it| it.because(format_args!("{} {why}", quoted(text)))),
                ),
            };
            let found = glob
                .find(&root.join(".").join(&glob.start))
                .map_err(|error| refusal(format!("cannot be searched for: {error}")))?;
            let before = paths.len();
            paths.extend(
                found.iter().map(|path| root.join(path)).filter(|path| is_transcript(path)),
            );
            if paths.len() == before {
                return Err(refusal("matches no `.md` or `.trycmd` file".to_owned()));
            }
        }
        Ok(paths)
    }
}

impl<'a> Value<'a> for TranscriptGlobs {
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let (span, mut globs) = (item.span(), Vec::new());
        for text in OneOrMore::read(reader, item)?.0 {
            let glob = reader.check(&span, text.parse::<Glob>())?;
            globs.push((text, glob));
        }
        Some(Self { globs, place: Some(reader.lines.error(span, "`transcripts`")) })
    }
}
