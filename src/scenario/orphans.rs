//! Finds the expected files and the outcome files whose input is gone.

use std::collections::HashSet;

use super::filling::Match;
use super::outcome;
use super::side_file::{FileRole, Found, Named, PathKind, SideFiles};
use crate::files::{self, Glob, has_extension};

/// Records each file that `answer` would name for a match of the glob, other than the `known` ones.
pub(super) fn record_orphans(
    side_files: &SideFiles,
    glob: &Glob,
    answer: &Named,
    known: &HashSet<&str>,
) {
    let template = answer.name.value.trim();
    let ending = if answer.kind == PathKind::Folder { "/" } else { "" };
    for choice in glob.choices().filter(|_| template.contains('{')) {
        // The name of an answer to the glob itself is a glob for the answers to its matches.
        let Ok(answers) = format!("{}{ending}", Match(&choice).fill(template)).parse::<Glob>()
        else {
            continue;
        };
        for Found { name, path } in side_files.search(&answers).unwrap_or_default() {
            // An orphan is taken for no scenario, so it must be sure to be none.
            let may_be_scenario = || {
                has_extension(&path, &["toml", "trycmd"])
                    && !files::read_raw(&path).is_ok_and(|text| outcome::read(&text).is_ok())
            };
            if !known.contains(&*name) && !may_be_scenario() {
                side_files.record(&path, FileRole::Orphan);
            }
        }
    }
}
