//! Where a case's expectations are written, for blessing.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::Placed;
use super::command_values::WrittenPaths;
use super::filling::Filling;
use super::place::{KeyPlace, RowValue, TableRow};
use super::table::{
    CaseTables, Given, GivenExpectation, GivenFile, GivenFiles, ScenarioSource, span_of,
};
use crate::files::{inner_path, name_of};
use crate::model::{ExpectationKey, SideFile};

/// Where an expectation is kept.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Inline(KeyPlace),
    SideFile(Arc<SideFile>),
    /// It cannot be rewritten for one case, for this reason.
    Fixed(&'static str),
}

const SHARED: Target = Target::Fixed("other cases share this default");

#[derive(Debug)]
struct KeyTarget {
    key: ExpectationKey,
    target: Target,
    /// It is at the top level of its file.
    is_default: bool,
}

/// A case's targets.
#[derive(Debug)]
pub(super) struct Targets(Vec<KeyTarget>);

impl Targets {
    pub fn of(source: &ScenarioSource, tables: CaseTables, filling: Filling) -> Self {
        use ExpectationKey::{Comparison, ExitCode, Files, Output, Removed, Stderr};
        let (CaseTables { own, top }, text) = (tables, source.text);
        let of_value = |span: &Range<usize>| Target::Inline(KeyPlace::Value(span.clone()));
        let of_text = |given: &Given, span: &Range<usize>| match given {
            Given::Inline(_) => Some(of_value(span)),
            Given::File(named) => source
                .side_files
                .take(named, filling, &source.reader.lines)
                .ok()
                .map(Target::SideFile),
        };
        let after = span_of(&own.input)
            .or(span_of(&own.keys.args))
            .or(span_of(&own.keys.problem).filter(|_| own.span.is_none()));
        let new_key = KeyPlace::for_new_key(text, own.span.clone(), after.clone());
        let expectation = tables.placed(|it| &it.expectation);
        let output = match expectation {
            Some(Placed { value: GivenExpectation::Output(given), span }) => of_text(given, span),
            Some(Placed { span, .. }) => Some(of_value(span)),
            None => Some(Target::Inline(new_key.clone())),
        };
        let value_or_new = |span: Option<Range<usize>>| {
            Target::Inline(span.map_or_else(|| new_key.clone(), KeyPlace::Value))
        };
        let comparison = if own.expectation.is_some() || top.expectation.is_none() {
            value_or_new(span_of(&own.keys.settings.compare))
        } else {
            span_of(&top.keys.settings.compare).map_or(SHARED, |span| of_value(&span))
        };
        let stderr = match tables.placed(|it| &it.stderr) {
            Some(given) => of_text(&given.value, &given.span),
            None => Some(value_or_new(None)),
        };
        let files = match tables.placed(|it| &it.expected_files) {
            Some(Placed { value: GivenFiles::Table(files), span }) => {
                Some(table_target(text, span, files))
            }
            _ => None,
        };
        let is_value = |span: &Range<usize>| text[span.start..].starts_with(['"', '\'', '{']);
        let after_files =
            span_of(&own.expected_files).filter(is_value).or(span_of(&own.files).filter(is_value));
        let new_removed = || KeyPlace::for_new_key(text, own.span.clone(), after_files.or(after));
        let removed =
            own.keys.expected_removed.as_ref().map_or_else(new_removed, |it| paths_place(text, it));
        let has_files = tables.value(|it| &it.expected_files).is_some()
            || tables.value(|it| &it.keys.expected_removed).is_some();

        let is_default = |has_own: bool, has_top: bool| has_top && (own.span.is_none() || !has_own);
        let all = [
            (Removed, has_files.then_some(Target::Inline(removed)), false),
            (ExitCode, Some(value_or_new(span_of(&own.keys.exit_code))), false),
            (Comparison, Some(comparison), false),
            (Output, output, is_default(own.expectation.is_some(), top.expectation.is_some())),
            (Stderr, stderr, is_default(own.stderr.is_some(), top.stderr.is_some())),
            (Files, files, is_default(own.expected_files.is_some(), top.expected_files.is_some())),
        ];
        Self(Vec::from_iter(all.into_iter().filter_map(|(key, target, is_default)| {
            let target = match (target?, filling) {
                (Target::Inline(_), Filling::Match(_)) => Target::Fixed(
                    "every match of `for_each` shares this key, and `outcome_file = \"{base}.toml\"` in its place would give each its own",
                ),
                (Target::Inline(_), Filling::Row(_)) => {
                    Target::Fixed("every row shares this key, and a data file is never blessed")
                }
                (target, _) => target,
            };
            Some(KeyTarget { key, target, is_default: is_default && filling.is_none() })
        })))
    }

    pub fn get(&self, key: ExpectationKey) -> Option<&Target> {
        let key = if key == ExpectationKey::Rejection { ExpectationKey::Output } else { key };
        self.0.iter().find(|own| own.key == key).map(|own| &own.target)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Target> {
        self.0.iter().map(|own| &own.target)
    }

    /// For the top level as a case of its own, whose other cases would inherit these keys.
    pub fn mark_as_inherited(&mut self) {
        let is_inherited = |it: &&mut KeyTarget| {
            matches!(it.key, ExpectationKey::ExitCode | ExpectationKey::Removed)
                || matches!(&it.target, Target::Inline(place) if place.is_new())
        };
        self.0.iter_mut().filter(is_inherited).for_each(|it| it.target = SHARED);
    }
}

/// Keeps each default that several of a file's cases take from being rewritten for one.
pub(super) fn mark_shared_defaults(all: Vec<&mut Targets>) {
    let defaults: Vec<_> =
        all.into_iter().flat_map(|it| &mut it.0).filter(|it| it.is_default).collect();
    let mut heirs: HashMap<ExpectationKey, usize> = HashMap::new();
    defaults.iter().for_each(|it| *heirs.entry(it.key).or_default() += 1);
    defaults.into_iter().filter(|it| heirs[&it.key] > 1).for_each(|it| it.target = SHARED);
}

fn paths_place(text: &str, Placed { value: paths, span }: &Placed<WrittenPaths>) -> KeyPlace {
    if !text[span.start..].starts_with('[') {
        return KeyPlace::Value(span.clone());
    }
    let item = |path: &Placed<Cow<str>>| Placed {
        value: plain_path(&path.value),
        span: path.span.clone(),
    };
    KeyPlace::Array(span.clone(), paths.0.iter().map(item).collect())
}

/// A path as blessing spells it.
fn plain_path(written: &str) -> String {
    name_of(&inner_path(written).unwrap_or_default())
}

fn table_target(text: &str, span: &Range<usize>, files: &[GivenFile]) -> Target {
    let is_plain = |file: &GivenFile| {
        matches!(file.text, Some(Given::Inline(_)))
            || text[file.value_span.start..].starts_with(['{', '"', '\''])
    };
    if !text[span.start..].starts_with(['{', '[']) || !files.iter().all(is_plain) {
        return Target::Fixed(
            "`expected_files` has dotted keys; write it between braces, or under a header",
        );
    }
    let row = |file: &GivenFile| TableRow {
        path: plain_path(&file.name.value),
        start: file.name.span.start,
        value: file.value_span.clone(),
        content: match &file.text {
            Some(Given::Inline(text)) => RowValue::of(text),
            Some(Given::File(_)) => RowValue::SideFile,
            None => RowValue::Folder,
        },
    };
    Target::Inline(KeyPlace::Table(span.clone(), files.iter().map(row).collect()))
}
