//! Finds the expected files and the outcome files whose input is gone.

use std::collections::HashSet;

use super::filling::{Match, with_wildcards};
use super::outcome;
use super::side_file::{Found, Named, PathKind, SideFiles};
use super::table::Repetition;
use crate::files::{self, Glob, has_extension};

/// The files that `answer` would name for some match or row, other than the `known` ones.
pub(super) fn unclaimed_answers(
    side_files: &SideFiles,
    repetition: &Repetition,
    answer: &Named,
    known: &HashSet<&str>,
) -> Vec<Found> {
    let template = answer.name.value.trim();
    let globs = match repetition {
        _ if !template.contains('{') => Vec::new(),
        // The name of an answer to the glob itself is a glob for the answers to its matches.
        Repetition::Matches(glob) => {
            glob.choices().map(|it| Match(&it).fill(template).into_owned()).collect()
        }
        Repetition::Rows(_) => Vec::from_iter(with_wildcards(template)),
    };
    let ending = if answer.kind == PathKind::Folder { "/" } else { "" };
    let globs = globs.iter().filter_map(|glob| format!("{glob}{ending}").parse::<Glob>().ok());
    let found = globs.flat_map(|glob| side_files.search(&glob).unwrap_or_default());
    // Such a file is taken for no scenario, so it must be sure to be none.
    let may_be_scenario = |Found { path, .. }: &Found| {
        has_extension(path, &["toml", "trycmd"])
            && !files::read_raw(path).is_ok_and(|text| outcome::read(&text).is_ok())
    };
    found.filter(|found| !known.contains(&*found.name) && !may_be_scenario(found)).collect()
}
