//! Which cases a run wants.

use std::collections::{BTreeSet, HashSet};
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Candidate;
use crate::sys::locked;
use crate::text::{did_you_mean, folded, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Criterion {
    Filter,
    Problem,
    Tag,
    Skip,
    SkipTag,
}

/// A case is wanted if it matches one value of each kind that is given, and none that skips it.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    terms: Vec<Term>,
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
    pub fn add(&mut self, criterion: Criterion, values: &[String]) {
        for value in values {
            let value = match criterion {
                Criterion::Filter | Criterion::Skip => crate::files::name_of(value.as_ref()),
                _ => folded(value),
            };
            self.terms.push(Term { criterion, value, has_matched: AtomicBool::new(false) });
        }
    }

    pub fn values(&self, criterion: Criterion) -> impl Iterator<Item = &str> {
        self.terms.iter().filter(move |it| it.criterion == criterion).map(|it| it.value.as_str())
    }

    /// Whether it leaves out no case of the files that it is given, other than by name.
    pub fn is_unfiltered(&self) -> bool {
        self.terms.is_empty() && self.shard.is_none()
    }

    /// An entry that is too broken to tell is wanted, so that it is not passed over in silence.
    pub(super) fn matches(&self, Candidate { id: case, entry }: &Candidate) -> bool {
        let Some(problem) = &entry.problem else { return true };
        let tags = entry.tags.as_deref().unwrap_or_default();
        let mut matched = Vec::new();
        for Term { criterion, value, has_matched } in &self.terms {
            let is_match = match criterion {
                Criterion::Filter | Criterion::Skip => case.name.contains(value),
                Criterion::Problem => folded(problem) == *value,
                Criterion::Tag | Criterion::SkipTag => {
                    locked(&self.tags_seen).extend(tags.iter().cloned());
                    tags.contains(value)
                }
            };
            if is_match {
                has_matched.store(true, Relaxed);
                matched.push(*criterion);
            }
        }
        let is_met = |term: &Term| match term.criterion {
            Criterion::Skip | Criterion::SkipTag => !matched.contains(&term.criterion),
            _ => matched.contains(&term.criterion),
        };
        let is_named =
            |names: &HashSet<_>| names.contains(&case.name) || names.contains(case.file());
        self.terms.iter().all(is_met) && self.names.as_ref().is_none_or(is_named)
    }

    pub(super) fn is_in_shard(&self, name: &str) -> bool {
        self.shard.is_none_or(|shard| shard.holds(name))
    }

    /// A message for each value that no case has matched.
    pub fn unmatched(&self) -> Vec<String> {
        let describe = |Term { criterion, value, .. }: &Term| {
            let tags = || did_you_mean(value, locked(&self.tags_seen).iter().map(String::as_str));
            let value = quoted(value);
            let unnamed =
                |flag| format!("no case's name contains {value}, which `{flag}` asks for");
            match criterion {
                Criterion::Filter => unnamed("--filter"),
                Criterion::Skip => unnamed("--skip"),
                Criterion::Problem => format!("no case has the problem {value}"),
                Criterion::Tag | Criterion::SkipTag => {
                    format!("no case has the tag {value}; {}", tags())
                }
            }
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
