//! Which cases a run wants.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::str::FromStr;

use crate::scenario::{Entry, Loader, ScenarioFile};
use crate::setup::Setups;
use crate::text::folded;

/// A case is wanted if it matches one value of each kind that is given.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub filters: Vec<String>,
    /// Folded.
    pub problems: Vec<String>,
    /// Folded.
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
}

impl Selection {
    /// An entry that is too broken to tell is wanted, so that it is not passed over in silence.
    pub(super) fn matches(&self, name: &str, entry: &Entry) -> bool {
        let Some(problem) = &entry.problem else { return true };
        let tags = || entry.tags.iter().flat_map(|tags| tags.0.iter());
        (self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter)))
            && (self.problems.is_empty() || self.problems.contains(&folded(problem)))
            && (self.tags.is_empty() || tags().any(|tag| self.tags.contains(tag)))
    }

    pub(super) fn is_in_shard(&self, name: &str) -> bool {
        self.shard.is_none_or(|shard| shard.holds(name))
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
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

pub(super) fn case_name(file: &str, entry: &Entry) -> String {
    match &entry.label {
        Some(label) => format!("{file}::{label}"),
        None => file.to_owned(),
    }
}

/// What must be known of a suite before its first case runs. Most runs need none of it.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The folded problems of the cases that will run, in any shard.
    pub problems: BTreeSet<String>,
    /// Those of them that this shard has.
    pub problems_in_shard: BTreeSet<String>,
    /// The tags of those cases.
    pub tags: BTreeSet<String>,
    /// How many keys name each side file, selected or not.
    pub side_files: HashMap<PathBuf, usize>,
}

impl Survey {
    pub fn of(files: &[ScenarioFile], setups: &Setups, selection: &Selection) -> Self {
        let loader =
            Loader { check_problem: &|problem| setups.check(problem), for_blessing: false };
        let mut survey = Self::default();
        for file in files {
            let loaded = loader.load(file);
            for path in loaded.side_files {
                *survey.side_files.entry(path).or_default() += 1;
            }
            for entry in &loaded.entries {
                let name = case_name(&file.name(), entry);
                if let (Some(problem), Ok(case)) = (&entry.problem, &entry.case)
                    && case.skip.is_none()
                    && selection.matches(&name, entry)
                {
                    survey.problems.insert(folded(problem));
                    survey.tags.extend(entry.tags.iter().flat_map(|tags| tags.0.iter().cloned()));
                    survey
                        .problems_in_shard
                        .extend(selection.is_in_shard(&name).then(|| folded(problem)));
                }
            }
        }
        survey
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
