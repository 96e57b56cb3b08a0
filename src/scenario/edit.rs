//! Puts new expectations into a scenario's text, and changes no other byte.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use toml_parser::lexer::TokenKind;

use super::locked_file::{CaseLabel, EditError, LockedFile, Revision};
use super::place::{FileTable, InlineValue, KeyChange, RowValue, inline_text, with_changes};
use super::quote::newline_of;
use super::resolve::{Purpose, Request, resolve};
use super::side_file::PlannedTexts;
use super::target::Target;
use super::{Entry, Loader};
use crate::files::name_of;
use crate::model::{Case, Expectation, ExpectationKey, FileSet};

type Entries = HashMap<CaseLabel, Entry>;

/// A scenario that is being changed.
pub(crate) struct ScenarioEdit<'a> {
    loader: Loader<'a>,
    file: LockedFile,
    /// Those of the cases that may be changed.
    labels: BTreeSet<String>,
    entries: Entries,
    changes: Vec<(CaseLabel, KeyChange)>,
    /// The new texts of outcome files and marked inputs.
    restated: Vec<(CaseLabel, Arc<Path>, Arc<String>)>,
}

impl<'a> ScenarioEdit<'a> {
    /// `loaded` is the text that the cases were run from. Since then another shard or test may have
    /// blessed other cases of the file, but any further change is an error.
    pub fn open(
        loader: Loader<'a>,
        path: &Path,
        loaded: &Arc<String>,
        labels: BTreeSet<String>,
    ) -> Result<Self, EditError> {
        let file = LockedFile::open(path)?;
        let entries = entries_of(&loader, path, &file.text, editing(&labels));
        if file.text != *loaded
            && tokens_outside(&file.text, entries.values())
                != tokens_outside(
                    loaded,
                    entries_of(&loader, path, loaded, editing(&labels)).values(),
                )
        {
            return Err(EditError::Changed);
        }
        Ok(Self { loader, file, labels, entries, changes: Vec::new(), restated: Vec::new() })
    }

    pub fn target(&self, label: &CaseLabel, key: ExpectationKey) -> Option<Target> {
        self.entries.get(label)?.targets.as_ref()?.get(key).cloned()
    }

    pub fn newline(&self) -> &'static str {
        newline_of(&self.file.text)
    }

    /// Plans to write a value. `old` is the case as it was run.
    pub fn set(
        &mut self,
        label: &CaseLabel,
        old: &Case,
        change: KeyChange,
    ) -> Result<(), EditError> {
        let now = value_in(&self.entries, label, change.key);
        if now != inline_value(old, change.key) && now != Some((change.key, change.value.clone())) {
            return Err(EditError::Changed);
        }
        self.changes.push((label.clone(), change));
        Ok(())
    }

    /// Notes the text that a case's outcome file or input is to have, so that the case is read back from it.
    pub fn set_side_file(&mut self, label: &CaseLabel, path: &Arc<Path>, text: &Arc<String>) {
        self.restated.push((label.clone(), Arc::clone(path), Arc::clone(text)));
    }

    /// The file with what has been planned for these cases.
    pub fn revise(&self, labels: &HashSet<&CaseLabel>) -> Result<Revision, EditError> {
        let changes =
            Vec::from_iter(self.changes.iter().filter(|(label, _)| labels.contains(label)));
        let old = &self.file.text;
        let text = Arc::new(with_changes(old, changes.iter().map(|(_, change)| change)));
        let mut reloaded = (text != *old)
            .then(|| entries_of(&self.loader, &self.file.path, &text, editing(&self.labels)));
        if let Some(entries) = &reloaded {
            let reads_back = |(label, KeyChange { key, value, .. }): &&(CaseLabel, KeyChange)| {
                value_in(entries, label, *key) == Some((*key, value.clone()))
            };
            // A key at the top of a file is a default, so it could change a case that it lies outside of.
            let is_unchanged = |label: &CaseLabel| {
                let is_same =
                    |&key| value_in(entries, label, key) == value_in(&self.entries, label, key);
                entries.contains_key(label) && ExpectationKey::ALL.iter().all(is_same)
            };
            let is_as_planned = entries.len() == self.entries.len()
                && changes.iter().all(reads_back)
                && self.entries.keys().filter(|label| !labels.contains(label)).all(is_unchanged)
                && tokens_outside(&text, labels.iter().filter_map(|label| entries.get(*label)))
                    == tokens_outside(
                        old,
                        labels.iter().filter_map(|label| self.entries.get(*label)),
                    );
            if !is_as_planned {
                return Err(EditError::Garbled);
            }
        }
        let restated = self.restated.iter().filter(|(label, ..)| labels.contains(label));
        let planned =
            PlannedTexts::from_iter(restated.map(|(_, path, text)| (path.clone(), text.clone())));
        if !planned.is_empty() {
            let request = Request { planned: Some(&planned), ..editing(&self.labels) };
            reloaded = Some(entries_of(&self.loader, &self.file.path, &text, request));
        }
        let entries = reloaded.as_ref().unwrap_or(&self.entries);
        let case = |&label: &&CaseLabel| {
            Some((label.clone(), Arc::clone(entries.get(label)?.case.as_ref().ok()?)))
        };
        Ok(Revision {
            changes: self.file.changes_for(&text)?,
            cases: labels.iter().filter_map(case).collect(),
        })
    }
}

fn editing(labels: &BTreeSet<String>) -> Request<'_> {
    Request { purpose: Purpose::Editing, labels, planned: None }
}

fn entries_of(loader: &Loader, path: &Path, text: &Arc<String>, request: Request) -> Entries {
    let entries = resolve(loader, path, text, request).entries;
    entries.into_iter().map(|entry| (entry.label.clone(), entry)).collect()
}

fn value_in(
    entries: &Entries,
    label: &CaseLabel,
    key: ExpectationKey,
) -> Option<(ExpectationKey, InlineValue)> {
    inline_value(entries.get(label)?.case.as_ref().ok()?, key)
}

/// What a scenario itself holds in a key's place, and under which key.
fn inline_value(case: &Case, key: ExpectationKey) -> Option<(ExpectationKey, InlineValue)> {
    use ExpectationKey::{Comparison, ExitCode, Files, Output, Rejection, Removed, Stderr};
    Some(match (key, &case.expectation) {
        (Output | Rejection, Expectation::Output(text)) => {
            (Output, InlineValue::Text(inline_text(text)?))
        }
        (Output | Rejection, Expectation::Rejection(wanted)) => {
            (Rejection, InlineValue::Text(wanted.text().to_owned()))
        }
        (Output | Rejection, _) => return None,
        (Stderr, _) => (key, InlineValue::Text(inline_text(case.expected_stderr.as_ref()?)?)),
        (Comparison, _) => (key, InlineValue::Text(case.settings.compare?.name().to_owned())),
        (ExitCode, _) => (key, InlineValue::Exit(case.exit_code)),
        (Files, _) => (key, InlineValue::Files(inline_files(case.expected_files()?))),
        (Removed, _) => {
            let paths =
                case.command().into_iter().flat_map(|command| command.expected_removed.listed());
            (key, InlineValue::Paths(paths.map(|path| name_of(path)).collect()))
        }
    })
}

/// The table that a set of files is written as.
pub(crate) fn inline_files(files: &FileSet) -> FileTable {
    let folders = files.folders.iter().map(|(path, _)| (name_of(path), RowValue::Folder));
    folders
        .chain(files.sources.iter().map(|(path, text)| (name_of(path), RowValue::of(text))))
        .collect()
}

/// Every comment, and all else that the text says outside the expectations of these cases that could
/// be blessed. The spaces and commas between tokens are left out, as a new key brings its own.
fn tokens_outside<'t, 'e>(text: &'t str, entries: impl Iterator<Item = &'e Entry>) -> Vec<&'t str> {
    let targets = entries.flat_map(|entry| &entry.targets).flat_map(|targets| targets.iter());
    let mut extents = Vec::from_iter(targets.filter_map(|target| match target {
        Target::Inline(place) => place.extent(text),
        _ => None,
    }));
    extents.sort_by_key(|extent| extent.start);
    let (mut extents, mut tokens) = (extents.into_iter().peekable(), Vec::new());
    for token in toml_parser::Source::new(text).lex() {
        let span = token.span().start()..token.span().end();
        while extents.next_if(|extent| extent.end <= span.start).is_some() {}
        let is_inside = extents.peek().is_some_and(|extent| extent.start < span.end);
        let is_spacing =
            matches!(token.kind(), TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comma);
        if token.kind() == TokenKind::Comment || (!is_inside && !is_spacing) {
            tokens.push(&text[span]);
        }
    }
    tokens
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
            let entries = |text: &str| entries_of(&loader, Path::new("a.toml"), &Arc::new(text.to_owned()), editing(&BTreeSet::new()));
            let (before, stored) = (entries(&old), InlineValue::Text(stored_form(&output, line_ends)));
            let changes = Vec::from_iter(before.values().map(|entry| match entry.targets.as_ref().unwrap().get(ExpectationKey::Output).unwrap() {
                Target::Inline(place) => KeyChange { key: ExpectationKey::Output, place: place.clone(), value: stored.clone() },
                _ => panic!("every case of these layouts can be blessed"),
            }));

            let new = with_changes(&old, changes.iter());
            let after = entries(&new);
            prop_assert_eq!(after.len(), before.len());
            for entry in after.values() {
                let Expectation::Output(text) = &entry.case.as_ref().unwrap().expectation else { panic!("{new}") };
                prop_assert_eq!(&*text.read(line_ends).unwrap(), output.as_bytes());
            }
            prop_assert_eq!(tokens_outside(&new, after.values()), tokens_outside(&old, before.values()));
            prop_assert_eq!(new.matches("# kept").count(), old.matches("# kept").count());
            prop_assert!(new.starts_with(bom));
            prop_assert_eq!(new.matches(newline).count(), new.matches('\n').count());

            let side_file = crate::text::SharedBytes::from(side_file_bytes(&output, LineEnds::Lf, newline));
            prop_assert_eq!(&*side_file.without_bom().with_lf(), output.as_bytes());
        }
    }
}
