//! The values of `skip` and `xfail`: one reason for all the cases of a table, or reasons by globs.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use super::declaration::{Shape, Value};
use super::document::Item;
use super::reader::{Placed, Reader, in_order};
use crate::files::{PathGlob, folders_and_path};

/// Why a case is marked. It is `None` for `false`, which overrides a default.
pub(super) struct Reason(pub Option<Arc<str>>);

impl<'a> Value<'a> for Reason {
    const SHAPE: Shape = Shape::Text;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        Some(Self(match item.get_ref().as_bool() {
            Some(is_set) => is_set.then(|| "no reason is given".into()),
            None => Some(reader.text(item)?.into()),
        }))
    }
}

#[derive(Default)]
pub(super) struct Reasons {
    /// The reason for a case that no entry matches.
    for_all: Option<Arc<str>>,
    entries: Vec<GlobEntry>,
    /// The entries by their exact texts, as a list of known failures may be as long as its suite.
    by_text: HashMap<String, usize>,
    /// The entries that have wildcards.
    globs: Vec<(usize, PathGlob)>,
}

struct GlobEntry {
    glob: Placed<String>,
    reason: Reason,
    has_matched: Cell<bool>,
}

impl<'a> Value<'a> for Reasons {
    const SHAPE: Shape = Shape::Reasons;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        if !item.get_ref().is_table() {
            return Some(Self { for_all: Reason::read(reader, item)?.0, ..Self::default() });
        }
        let mut reasons = Self::default();
        for (key, item) in in_order(reader.table(item, "a table from globs to reasons")?) {
            if item.get_ref().is_table() {
                reader.error(&key.span(), "a glob that has a dot needs quotes");
            } else if let Some(reason) = Reason::read(reader, item) {
                reasons.add(Placed { span: key.span(), value: key.into_inner() }, reason);
            }
        }
        Some(reasons)
    }
}

impl Reasons {
    fn add(&mut self, glob: Placed<Cow<str>>, reason: Reason) {
        let glob =
            glob.map(|it| it.trim().trim_start_matches("./").trim_end_matches('/').to_owned());
        let index = self.entries.len();
        self.by_text.insert(glob.value.clone(), index);
        if glob.value.contains(['*', '?', '[', '{']) {
            self.globs.push((index, PathGlob::new(&glob.value)));
        }
        self.entries.push(GlobEntry { glob, reason, has_matched: Cell::new(false) });
    }

    /// The reason for a match, a row or a case of this name. The last entry that matches it counts.
    pub fn for_name(&self, name: &str) -> Option<Arc<str>> {
        let by_text = folders_and_path(name).filter_map(|part| self.by_text.get(part));
        let by_glob =
            self.globs.iter().filter(|(_, glob)| glob.covers(name)).map(|(index, _)| index);
        let matching =
            by_text.chain(by_glob).inspect(|&&it| self.entries[it].has_matched.set(true));
        matching.max().map_or(&self.for_all, |&last| &self.entries[last].reason.0).clone()
    }

    /// Where the cases cannot be found, nothing tells whether an entry would have matched one.
    pub fn excuse_all(&self) {
        self.entries.iter().for_each(|entry| entry.has_matched.set(true));
    }

    pub fn unmatched(&self) -> impl Iterator<Item = &Placed<String>> {
        self.entries.iter().filter(|entry| !entry.has_matched.get()).map(|entry| &entry.glob)
    }
}

/// The reasons that apply to one case.
pub(super) struct Marks {
    pub skip: Option<Arc<str>>,
    pub xfail: Option<Arc<str>>,
}
