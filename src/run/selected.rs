//! The selected cases of a suite, as a plan. Each file is loaded when its turn comes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Candidate, LoadedPart, Plan, Selection, Suite};
use crate::exec::in_parallel;
use crate::scenario::{Loaded, ScenarioFile};
use crate::sys::locked;

pub(crate) struct SelectedSuite<'a> {
    pub suite: Suite<'a>,
    pub selection: Selection,
    /// The file of the most cases, if the suite has been read ahead. Reading that twice would double
    /// the time and the memory that a suite of one large file takes.
    largest: Mutex<Option<ReadFile>>,
    has_other_shards: AtomicBool,
}

struct ReadFile {
    part: usize,
    candidates: Vec<Candidate>,
    loaded: Loaded,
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
        let (largest, has_other_shards) = Default::default();
        Self { suite, selection, largest, has_other_shards }
    }

    /// `side_files` stays empty unless they are to be watched.
    pub fn contents(&self, jobs: usize, is_watched: bool) -> SuiteContents {
        let contents = Mutex::new(SuiteContents::default());
        in_parallel(jobs, self.suite.files.iter().enumerate().collect(), |(), (part, file)| {
            let (cases, mut loaded) = self.suite.read(file);
            let selected = Vec::from_iter(cases.iter().filter(|case| self.selection.matches(case)));
            let in_shard =
                selected.iter().copied().filter(|it| self.selection.is_in_shard(&it.id.name));
            let problems_in_shard = self.suite.problems_to_set_up(in_shard);
            let problems = self.suite.problems_to_set_up(selected.into_iter());
            let side_files =
                std::mem::take(&mut loaded.side_files).into_iter().filter(|_| is_watched);
            let mut contents = locked(&contents);
            contents.side_files.extend(side_files.map(|it| it.path.to_path_buf()));
            contents.problems.extend(problems);
            contents.problems_in_shard.extend(problems_in_shard);
            let mut largest = locked(&self.largest);
            if largest.as_ref().is_none_or(|it| it.candidates.len() < cases.len()) {
                *largest = Some(ReadFile { part, candidates: cases, loaded });
            }
        });
        std::mem::take(&mut locked(&contents))
    }
}

impl Plan for SelectedSuite<'_> {
    fn parts(&self) -> usize {
        self.suite.files.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let file = &self.suite.files[part];
        let read_ahead = locked(&self.largest).take_if(|it| it.part == part);
        let (candidates, mut loaded) =
            read_ahead.map_or_else(|| self.suite.read(file), |it| (it.candidates, it.loaded));
        loaded.side_files = Vec::new();
        let (mut part, is_empty) = (LoadedPart::default(), candidates.is_empty());
        for case in candidates.into_iter().filter(|case| self.selection.matches(case)) {
            if self.selection.is_in_shard(&case.id.name) {
                part.cases.push(self.suite.select(case));
            } else if case.entry.skip.is_none() {
                self.has_other_shards.store(true, Relaxed);
            }
        }
        if (!part.cases.is_empty() || is_empty) && !loaded.warnings.is_empty() {
            part.warnings = loaded.warnings_in(&file.name());
        }
        part
    }

    fn scenario_files(&self) -> &[ScenarioFile] {
        &self.suite.files
    }

    fn has_other_shards(&self) -> bool {
        self.has_other_shards.load(Relaxed)
    }
}
