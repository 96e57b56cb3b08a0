//! The selected cases of a suite, as a plan. Each file is loaded when its turn comes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::select::Selection;
use super::{LoadedPart, Plan, Suite};
use crate::scenario::ScenarioFile;

pub(crate) struct SelectedSuite<'a> {
    pub suite: Suite<'a>,
    pub selection: Selection,
    has_other_shards: AtomicBool,
}

/// What only reading a whole suite can tell. Most runs need none of it.
#[derive(Default)]
pub(crate) struct SuiteContents {
    /// The folded problems of the cases that will run, in any shard.
    pub problems: BTreeSet<String>,
    /// Those of them that this shard has.
    pub problems_in_shard: BTreeSet<String>,
    pub side_files: BTreeSet<PathBuf>,
}

impl<'a> SelectedSuite<'a> {
    pub fn new(suite: Suite<'a>, selection: Selection) -> Self {
        Self { suite, selection, has_other_shards: AtomicBool::new(false) }
    }

    /// Whether some selected cases that are not skipped belong to other shards.
    pub fn has_other_shards(&self) -> bool {
        self.has_other_shards.load(Relaxed)
    }

    pub fn contents(&self) -> SuiteContents {
        let mut contents = SuiteContents::default();
        for file in &self.suite.files {
            let (cases, loaded) = self.suite.read(file);
            contents.side_files.extend(loaded.side_files.into_iter().map(|it| it.path));
            for case in cases.iter().filter(|case| self.selection.matches(case)) {
                let Some(problem) = self.suite.problem_to_set_up(case) else { continue };
                if self.selection.is_in_shard(&case.result.name) {
                    contents.problems_in_shard.insert(problem.clone());
                }
                contents.problems.insert(problem);
            }
        }
        contents
    }
}

impl Plan for SelectedSuite<'_> {
    fn parts(&self) -> usize {
        self.suite.files.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let file = &self.suite.files[part];
        let (candidates, loaded) = self.suite.read(file);
        let mut part = LoadedPart::default();
        for case in candidates.into_iter().filter(|case| self.selection.matches(case)) {
            if self.selection.is_in_shard(&case.result.name) {
                part.cases.push(self.suite.select(case));
            } else if case.entry.skip.is_none() {
                self.has_other_shards.store(true, Relaxed);
            }
        }
        if !part.cases.is_empty() {
            part.warnings.extend(loaded.warnings.iter().map(|it| format!("{}:{it}", file.name())));
        }
        part
    }

    fn scenario_files(&self) -> &[ScenarioFile] {
        &self.suite.files
    }
}
