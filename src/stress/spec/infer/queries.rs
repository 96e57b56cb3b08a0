//! Notices queries that depend on earlier ones, as an erasure does on an insertion.
//!
//! The kind of the first query is taken to add its value to a multiset. Another kind needs a member
//! if it has had one each time that it occurred.

use std::collections::BTreeMap;

use super::column::MOST_WORDS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// It has no value, and the multiset has never been empty before it.
    Looks,
    /// The same holds even if each of these removes a member.
    Drops,
    /// Its value has been a member, even if each of these removes it.
    Takes,
    Adds,
}

#[derive(Clone, Default)]
pub(super) struct Queries {
    /// The strongest effect that suits every query of each kind.
    effects: BTreeMap<String, Option<Effect>>,
    /// Some run has started with a query that adds nothing, or there are too many kinds.
    is_ruled_out: bool,
}

impl Queries {
    pub fn add(&mut self, rows: &[&[&str]]) {
        let (mut members, mut size, mut drops) = (BTreeMap::<&str, usize>::new(), 0, 0);
        for row in rows {
            self.is_ruled_out |= rows[0].len() != 2 || self.effects.len() > MOST_WORDS;
            let Some((&kind, values)) = row.split_first().filter(|_| !self.is_ruled_out) else {
                return;
            };
            let effect = match values {
                [value] if kind == rows[0][0] => {
                    *members.entry(value).or_default() += 1;
                    size += 1;
                    Some(Effect::Adds)
                }
                [value] => members.get_mut(value).filter(|copies| **copies > 0).map(|copies| {
                    *copies -= 1;
                    size -= 1;
                    Effect::Takes
                }),
                [] if size > drops => {
                    drops += 1;
                    Some(Effect::Drops)
                }
                [] if size > 0 => Some(Effect::Looks),
                _ => None,
            };
            let known = self.effects.entry(kind.to_owned()).or_insert(effect);
            self.is_ruled_out |= (*known == Some(Effect::Adds)) != (effect == Some(Effect::Adds));
            *known = effect.min(*known);
        }
    }

    /// `None` if queries of this kind seem free of the others.
    pub fn effect_of(&self, kind: &str) -> Option<Effect> {
        let count = |effect| self.effects.values().filter(|it| **it == Some(effect)).count();
        let has_users = self.effects.values().flatten().any(|it| *it != Effect::Adds);
        let effect = (*self.effects.get(kind)?)?;
        match effect {
            _ if self.is_ruled_out || count(Effect::Adds) != 1 || !has_users => None,
            // Nothing would say which member a drop removes.
            Effect::Drops if count(Effect::Takes) > 0 => Some(Effect::Looks),
            _ => Some(effect),
        }
    }
}
