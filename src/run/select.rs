//! Which cases a run wants, under the command's flags or the test harness's.

use std::collections::{BTreeSet, HashSet};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::CaseId;
use crate::scenario::Entry;
use crate::sys::locked;
use crate::text::{did_you_mean, folded, quoted, visible};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Criterion {
    Filter,
    Problem,
    Tag,
    Skip,
    SkipTag,
}

/// How a filter is held against a case's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum NameMatch {
    /// The filter is a part of the name, typed as a path. A broken file passes any filter, as the names
    /// of its cases are not known.
    #[default]
    PartOfPath,
    /// The filter is a part of the name as a test's list shows it.
    PartOfTest,
    WholeTest,
}

/// What becomes of the cases that are marked `skip`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SkippedCases {
    #[default]
    Skipped,
    Run,
    /// They are run, and no others are.
    RunAlone,
}

/// A case is wanted if it matches one value of each kind that is given, and none that skips it.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    terms: Vec<Term>,
    name_match: NameMatch,
    pub skipped_cases: SkippedCases,
    pub shard: Option<Shard>,
    /// If this is set, only the cases and the files of these names are wanted.
    pub names: Option<HashSet<String>>,
    tags_seen: Mutex<BTreeSet<String>>,
}

#[derive(Debug)]
struct Term {
    criterion: Criterion,
    value: String,
    has_matched: AtomicBool,
}

impl Selection {
    pub fn new(name_match: NameMatch) -> Self {
        Self { name_match, ..Self::default() }
    }

    pub fn add(&mut self, criterion: Criterion, values: &[String]) {
        for value in values {
            let value = match (criterion, self.name_match) {
                (Criterion::Filter | Criterion::Skip, NameMatch::PartOfPath) => {
                    crate::files::name_of(value.as_ref())
                }
                (Criterion::Filter | Criterion::Skip, _) => value.clone(),
                _ => folded(value),
            };
            self.terms.push(Term { criterion, value, has_matched: AtomicBool::new(false) });
        }
    }

    pub fn values(&self, criterion: Criterion) -> impl Iterator<Item = &str> {
        let terms = self.terms.iter().filter(move |term| term.criterion == criterion);
        terms.map(|term| term.value.as_str())
    }

    /// Whether every case is wanted, in some shard.
    pub fn is_everything(&self) -> bool {
        self.terms.is_empty()
            && self.names.is_none()
            && self.skipped_cases != SkippedCases::RunAlone
    }

    /// Whether only the earlier failures are wanted, and all of them are.
    pub fn is_all_failures(&self) -> bool {
        self.terms.is_empty() && self.names.as_ref().is_some_and(|names| !names.is_empty())
    }

    /// An entry that is too broken to tell is wanted, so that it is not passed over in silence.
    pub(super) fn wants(&self, id: &CaseId, entry: &Entry) -> bool {
        if entry.problem.is_none() && self.name_match == NameMatch::PartOfPath {
            return true;
        }
        let mut matched = Vec::new();
        for term in self.terms.iter().filter(|term| self.is_match(term, id, entry)) {
            term.has_matched.store(true, Relaxed);
            matched.push(term.criterion);
        }
        let is_met = |term: &Term| match term.criterion {
            Criterion::Skip | Criterion::SkipTag => !matched.contains(&term.criterion),
            Criterion::Problem | Criterion::Tag if entry.problem.is_none() => true,
            _ => matched.contains(&term.criterion),
        };
        let is_named = |names: &HashSet<_>| names.contains(&id.name) || names.contains(id.file());
        self.terms.iter().all(is_met)
            && self.names.as_ref().is_none_or(is_named)
            && (entry.skip.is_some() || self.skipped_cases != SkippedCases::RunAlone)
    }

    fn is_match(&self, Term { criterion, value, .. }: &Term, id: &CaseId, entry: &Entry) -> bool {
        match criterion {
            Criterion::Filter | Criterion::Skip => match self.name_match {
                NameMatch::PartOfPath => id.name.contains(value),
                NameMatch::PartOfTest => visible(&id.name).contains(value),
                NameMatch::WholeTest => visible(&id.name) == *value,
            },
            Criterion::Problem => entry.problem.as_deref().map(folded).as_ref() == Some(value),
            Criterion::Tag | Criterion::SkipTag => {
                let tags = entry.tags.as_deref().unwrap_or_default();
                locked(&self.tags_seen).extend(tags.iter().cloned());
                tags.contains(value)
            }
        }
    }

    pub fn is_in_shard(&self, id: &CaseId) -> bool {
        self.shard.is_none_or(|shard| shard.holds(&id.name))
    }

    pub(super) fn reason_to_skip(&self, entry: &Entry) -> Option<Arc<str>> {
        entry.skip.clone().filter(|_| self.skipped_cases == SkippedCases::Skipped)
    }

    /// Each value that no case has matched, by its kind and in words.
    pub fn unmatched(&self) -> Vec<(Criterion, String)> {
        let describe = |&Term { criterion, ref value, .. }: &Term| {
            let tags = || did_you_mean(value, locked(&self.tags_seen).iter().map(String::as_str));
            let value = quoted(value);
            let unnamed =
                |flag| format!("no case's name contains {value}, which `{flag}` asks for");
            let message = match criterion {
                Criterion::Filter => unnamed("--filter"),
                Criterion::Skip => unnamed("--skip"),
                Criterion::Problem => format!("no case has the problem {value}"),
                Criterion::Tag | Criterion::SkipTag => {
                    format!("no case has the tag {value}; {}", tags())
                }
            };
            (criterion, message)
        };
        self.terms.iter().filter(|term| !term.has_matched.load(Relaxed)).map(describe).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// A case's shard depends on its name alone. The hash is written out because it must be the
    /// same in every build: FNV-1a, folded so that the low bits depend on all the others.
    fn holds(self, name: &str) -> bool {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        (hash ^ (hash >> 32)) % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.trim().parse(), count.trim().parse())
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count });
        }
        Err("expected K/N with K from 1 to N, such as 2/4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values were worked out separately, from the definition of 64-bit FNV-1a.
    #[test]
    fn the_hash_is_the_same_in_every_release() {
        for (name, number) in [
            ("scenarios/a.toml", 374065),
            ("scenarios/sum/10.toml", 448121),
            ("scenarios/b.toml::é", 826958),
        ] {
            assert!(Shard { number, count: 1_000_003 }.holds(name), "{name}");
        }
    }

    #[test]
    fn shards_are_about_even() {
        let names: Vec<String> = (0..4000).map(|n| format!("scenarios/sum/{n}.toml")).collect();
        for count in [2, 3, 4, 8] {
            for number in 1..=count {
                let held = names.iter().filter(|name| Shard { number, count }.holds(name)).count();
                assert!(
                    held.abs_diff(4000 / count as usize) < 120,
                    "{number}/{count} holds {held}"
                );
            }
        }
    }
}
