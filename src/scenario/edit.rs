//! Puts a new expectation into a scenario or its side file, and changes no other byte.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::locked_file::{EditError, LockedFile};
use super::place::{ExpectationKey, FileTable, InlineValue, Place, RowValue};
use super::quote::newline_of;
use super::resolve::{Purpose, resolve};
use super::target::Target;
use super::{Entry, Loader};
use crate::files::name_of;
use crate::model::{Case, Expectation, FileSet, Text};
use crate::text;

type Label = Option<String>;
type Entries = HashMap<Label, Entry>;

/// A scenario that is being changed.
pub(crate) struct ScenarioEdit<'a> {
    loader: Loader<'a>,
    file: LockedFile,
    entries: Entries,
    changes: Vec<(Label, ExpectationKey, Place, InlineValue)>,
}

impl<'a> ScenarioEdit<'a> {
    /// `loaded` is the text that the cases were run from. Since then another shard or test may have
    /// blessed other cases of the file, but any further change is an error.
    pub fn open(loader: Loader<'a>, path: &Path, loaded: &Arc<String>) -> Result<Self, EditError> {
        let file = LockedFile::open(path)?;
        let entries = entries_of(&loader, path, &file.text);
        if file.text != *loaded
            && without_expectations(&file.text, &entries)
                != without_expectations(loaded, &entries_of(&loader, path, loaded))
        {
            return Err(EditError::Changed);
        }
        Ok(Self { loader, file, entries, changes: Vec::new() })
    }

    pub fn target(&self, label: &Label, key: ExpectationKey) -> Option<Target> {
        self.entries.get(label)?.targets.as_ref()?.get(key).cloned()
    }

    pub fn newline(&self) -> &'static str {
        newline_of(&self.file.text)
    }

    /// Plans to write a value at `place`. `old` is the case as it was run.
    pub fn set(
        &mut self,
        label: &Label,
        key: ExpectationKey,
        place: Place,
        old: &Case,
        value: InlineValue,
    ) -> Result<(), EditError> {
        let now = value_in(&self.entries, label, key);
        if now != inline_value(old, key) && now != Some((key, value.clone())) {
            return Err(EditError::Changed);
        }
        self.changes.push((label.clone(), key, place, value));
        Ok(())
    }

    /// Writes all that has been planned, in one step.
    pub fn commit(self) -> Result<(), EditError> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let changes = self.changes.iter().map(|(_, key, place, value)| (place, *key, value));
        let text = Arc::new(spliced(&self.file.text, changes));
        let entries = entries_of(&self.loader, &self.file.path, &text);
        let reads_back = |(label, key, _, written): &(Label, _, _, InlineValue)| {
            value_in(&entries, label, *key) == Some((*key, written.clone()))
        };
        if !self.changes.iter().all(reads_back) {
            return Err(EditError::Garbled);
        }
        self.file.replace(&text)
    }
}

fn entries_of(loader: &Loader, path: &Path, text: &Arc<String>) -> Entries {
    let entries = resolve(loader, path, text, Purpose::Editing).entries;
    entries.into_iter().map(|entry| (entry.label.clone(), entry)).collect()
}

fn value_in(
    entries: &Entries,
    label: &Label,
    key: ExpectationKey,
) -> Option<(ExpectationKey, InlineValue)> {
    inline_value(entries.get(label)?.case.as_ref().ok()?, key)
}

/// What a scenario itself holds in a key's place, and under which key.
fn inline_value(case: &Case, key: ExpectationKey) -> Option<(ExpectationKey, InlineValue)> {
    use ExpectationKey::{ExitCode, Files, Output, Rejection, Removed, Stderr};
    Some(match (key, &case.expectation) {
        (Output | Rejection, Expectation::Output(text)) => {
            (Output, InlineValue::Text(inline_text(text)?))
        }
        (Output | Rejection, Expectation::Rejection(wanted)) => {
            (Rejection, InlineValue::Text(wanted.text().to_owned()))
        }
        (Output | Rejection, _) => return None,
        (Stderr, _) => (key, InlineValue::Text(inline_text(case.expected_stderr.as_ref()?)?)),
        (ExitCode, _) => (key, InlineValue::Exit(case.exit_code)),
        (Files, _) => {
            (key, InlineValue::Files(inline_files(case.command.as_ref()?.expected_files.as_ref()?)))
        }
        (Removed, _) => {
            let paths = case.command.iter().flat_map(|it| it.expected_removed.listed());
            (key, InlineValue::Paths(paths.map(|path| name_of(path)).collect()))
        }
    })
}

fn inline_text(text: &Text) -> Option<String> {
    let Text::Inline(text, _) = text else { return None };
    Some(String::from_utf8_lossy(text).into_owned())
}

/// The table that a set of files is written as.
pub(crate) fn inline_files(files: &FileSet) -> FileTable {
    let folders = files.folders.iter().map(|(path, _)| (name_of(path), RowValue::Folder));
    folders
        .chain(files.sources.iter().map(|(path, text)| (name_of(path), RowValue::of(text))))
        .collect()
}

/// The text with every expectation that could be blessed made empty.
fn without_expectations(text: &str, entries: &Entries) -> String {
    let empty = &InlineValue::Text(String::new());
    let targets = entries.values().flat_map(|entry| &entry.targets).flat_map(|it| it.iter());
    let emptied = targets.filter_map(|(key, target)| match target {
        Target::Inline(place) => Some((place, key, empty)),
        _ => None,
    });
    spliced(text, emptied)
}

/// New keys that go in one place keep their order.
fn spliced<'p>(
    old: &str,
    changes: impl Iterator<Item = (&'p Place, ExpectationKey, &'p InlineValue)>,
) -> String {
    text::spliced(old, changes.map(|(place, key, text)| place.splice(old, key, text)).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::LineEnds;
    use crate::scenario::{side_file_bytes, stored_form};
    use crate::text::BOM;

    const LAYOUTS: [&str; 6] = [
        "problem = 'p'\ninput = 'i' # kept\n",
        "problem = 'p'\ninput = 'i'",
        "# kept\nexpected = '''\nold\n''' # kept\nproblem = 'p'\ninput = 'i'\n",
        "problem = 'p'\ninput = 'i'\n[[case]] # kept\n[[case]]\nexpected = \"\"\n[[case]]\ninput = '''\nj\n'''\n",
        "problem = 'p'\ninput = 'i'\ncase = [{}, { name = 'n' }, { input = 'j' }, { expected = 'x' }]\n",
        "problem = 'p'\nexpected = 'x'\n[[case]]\ninput = 'i'\nexpected = 'y'\n[[case]]\ninput = 'j'\n",
    ];

    fn awkward_text() -> impl Strategy<Value = String> {
        let pieces = vec![
            "'", "'''", "\"", "\"\"\"", "\\", "\n", "\r", "\r\n", "\t", " ", "\0", "\x1b", "\x7f",
            BOM, "é", "#", "a",
        ];
        let piece = prop_oneof![4 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
        prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_output_reads_back_from_any_layout(
            output in awkward_text(),
            layout in prop::sample::select(&LAYOUTS[..]),
            newline in prop::sample::select(&["\n", "\r\n"][..]),
            line_ends in proptest::sample::select(&[LineEnds::Lf, LineEnds::Kept][..]),
            bom in prop::sample::select(&["", BOM][..]),
        ) {
            let old = format!("{bom}{}", layout.replace('\n', newline));
            let loader = Loader::for_any_problem(&[]);
            let entries = |text: &str| entries_of(&loader, Path::new("a.toml"), &Arc::new(text.to_owned()));
            let (before, stored) = (entries(&old), InlineValue::Text(stored_form(&output, line_ends)));
            let places = before.values().map(|entry| match entry.targets.as_ref().unwrap().get(ExpectationKey::Output).unwrap() {
                Target::Inline(place) => (place, ExpectationKey::Output, &stored),
                _ => panic!("every case of these layouts can be blessed"),
            });

            let new = spliced(&old, places);
            let after = entries(&new);
            prop_assert_eq!(after.len(), before.len());
            for entry in after.values() {
                let Expectation::Output(text) = &entry.case.as_ref().unwrap().expectation else { panic!("{new}") };
                prop_assert_eq!(&*text.read(line_ends).unwrap(), output.as_bytes());
            }
            prop_assert_eq!(without_expectations(&new, &after), without_expectations(&old, &before));
            prop_assert_eq!(new.matches("# kept").count(), old.matches("# kept").count());
            prop_assert!(new.starts_with(bom));
            prop_assert_eq!(new.matches(newline).count(), new.matches('\n').count());

            let side_file = crate::text::SharedBytes::from(side_file_bytes(&output, LineEnds::Lf, newline));
            prop_assert_eq!(&*side_file.without_bom().with_lf(), output.as_bytes());
        }
    }
}
