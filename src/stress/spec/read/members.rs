//! Reads the items that add to a multiset and take from it.

use std::collections::HashMap;
use std::ops::Range;

use super::{Outline, Reader};
use crate::stress::spec::error::Fault;
use crate::stress::spec::grammar::Addition;
use crate::stress::spec::multiset::Keys;
use crate::text::quoted;

/// A `from` or a `take`, and the item that added its member.
pub(in crate::stress::spec) struct Link {
    pub place: usize,
    pub added: Added,
}

#[derive(Clone)]
pub(in crate::stress::spec) struct Added {
    /// The places of the item's values.
    pub places: Range<usize>,
    pub keys: Keys,
}

/// Every item that has been added to a multiset, whether it is still there or not.
#[derive(Default)]
pub(super) struct MemberTexts {
    /// The key of each, and where it was last added, by its tokens with a space after each.
    by_text: HashMap<String, (i128, Added)>,
    most_tokens: usize,
}

impl Reader<'_> {
    pub(super) fn addition(&mut self, addition: &Addition) -> Result<(), Fault> {
        let (offset, start) = (self.cursor.at, self.document.values.len());
        self.nodes(&addition.item)?;
        let added = Added { places: start..self.document.values.len(), keys: addition.keys };
        let tokens = self.cursor.text[offset..self.cursor.at].split_ascii_whitespace();
        let MemberTexts { by_text, most_tokens } = &mut self.member_texts;
        *most_tokens = tokens.clone().count().max(*most_tokens);
        let text = String::from_iter(tokens.flat_map(|token| [token, " "]));
        // One text is one member, whichever `add` it comes from.
        let key = match by_text.get(&text) {
            Some((key, _)) => *key,
            None => added.keys.of(self.document.values[start..].iter().copied()),
        };
        by_text.insert(text, (key, added));
        self.scope.add_member(addition.multiset, key);
        Ok(())
    }

    /// Takes the longest member that stands here, and gives its key.
    pub(super) fn member(&mut self, multiset: usize) -> Result<i128, Fault> {
        let (mut ahead, mut text, mut longest) = (self.cursor, String::new(), None);
        for _ in 0..self.member_texts.most_tokens {
            let token = ahead.peek();
            if token.is_empty() {
                break;
            }
            ahead.take(&token);
            text.extend([&ahead.text[token], " "]);
            if let Some((key, added)) = self.member_texts.by_text.get(&text)
                && self.scope.multiset(multiset).contains(*key)
            {
                longest = Some((*key, added, ahead));
            }
        }
        let Some((key, added, cursor)) = longest else {
            return Err(self.cursor.expected(&format!("a member of {}", self.name_of(multiset))));
        };
        if self.outline == Outline::Kept {
            let place = self.document.values.len();
            self.document.links.push(Link { place, added: added.clone() });
        }
        self.document.values.push(key);
        self.cursor = cursor;
        Ok(key)
    }

    pub(super) fn drop_member(&mut self, multiset: usize) -> Result<(), Fault> {
        let dropped = self.scope.drop_member(multiset);
        let why = || format!("{} is empty, so nothing can be dropped", self.name_of(multiset));
        dropped.ok_or_else(|| self.cursor.fault_behind(why()))
    }

    fn name_of(&self, multiset: usize) -> String {
        let spec = self.scope.spec;
        quoted(&spec.text()[spec.multiset_names[multiset].clone()])
    }
}
