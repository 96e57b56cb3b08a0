//! The types that only the keys of `casebook.toml` have.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ConfigError;
use crate::files::{Glob, name_of};
use crate::model::{ContestFiles, Placeholder, PlaceholderKind, Placeholders, Protocol};
use crate::scenario::{
    CONFIG_FILE, Item, Keys, OneOrMore, Reader, Value, in_order, is_transcript, keys,
};
use crate::text::{Diagnostic, quoted};

keys! {
    /// `[cargo]`.
    struct CargoKeys<'a> {
        examples: bool,
        features: OneOrMore,
        profile: Cow<'a, str>,
        test: Cow<'a, str>,
    }
}

#[derive(Default)]
pub(super) struct CargoConfig {
    /// The package's examples count as its programs too.
    pub takes_examples: bool,
    /// For each call of Cargo.
    pub options: Vec<String>,
    /// The test target whose solvers are used.
    pub test: Option<String>,
}

impl<'a> Value<'a> for Protocol {
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        reader.parsed(item, "a protocol in quotes", str::parse)
    }
}

impl<'a> Value<'a> for ContestFiles {
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let span = item.span();
        let named = |name: &String| (name != "-").then(|| name.clone());
        let files = match &*<Arc<[String]>>::read(reader, item)? {
            [input, output] => Self::new(named(input), named(output)),
            _ => Err("expected the names of two files: the input and the output".to_owned()),
        };
        reader.check(&span, files)
    }
}

impl<'a> Value<'a> for Vec<Placeholder> {
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let mut placeholders = Vec::new();
        for (key, item) in in_order(reader.table(item, "a table from names to texts")?) {
            let value = Cow::read(reader, item)?.into_owned();
            let Some(name) = reader.check(&key.span(), Placeholders::name_for(key.get_ref()))
            else {
                continue;
            };
            if Placeholders::BUILT_IN.contains(&name.as_str()) {
                reader.error(&key.span(), format_args!("`{name}` is built in"));
            } else if value.contains('\n') {
                reader.error(&key.span(), "a placeholder stands for a text of one line");
            }
            placeholders.push(Placeholder { name, value, kind: PlaceholderKind::Text });
        }
        Some(placeholders)
    }
}

impl<'a> Value<'a> for CargoConfig {
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let table = reader.table(item, "a table, under `[cargo]`")?;
        let CargoKeys { examples, features, profile, test } = CargoKeys::read(reader, table);
        let features = features.map(|it| format!("--features={}", it.value.0.join(",")));
        let profile = profile.map(|it| format!("--profile={}", it.value.trim()));
        Some(Self {
            takes_examples: examples.is_some_and(|it| it.value),
            options: features.into_iter().chain(profile).collect(),
            test: test.map(|it| it.value.trim().to_owned()),
        })
    }
}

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
