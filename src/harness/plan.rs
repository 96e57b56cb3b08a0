//! The cases that the arguments ask for, as a plan. They are all loaded first, as a report in
//! libtest's form starts with their number.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::arguments::Arguments;
use crate::project::Project;
use crate::run::{Candidate, LoadedPart, Plan, RunError, Suite};
use crate::scenario::{SCENARIO_FOLDER, ScenarioFile, discover, is_transcript};
use crate::sys::{self, locked};
use crate::text::{did_you_mean, quoted, visible};

pub(super) struct Tests<'a> {
    pub suite: Suite<'a>,
    /// The wanted cases of each file.
    parts: Vec<Mutex<Vec<Candidate>>>,
    pub filtered_out: usize,
    pub warnings: Vec<String>,
}

impl<'a> Tests<'a> {
    pub fn load(
        project: &'a Project,
        folder: &Path,
        arguments: &Arguments,
    ) -> Result<Self, RunError> {
        let mut suite = Suite::new(project, find(project, folder, arguments)?);
        if suite.files.is_empty() {
            let why = format!("found no scenario file (*.toml) in {}", folder.display());
            return Err(RunError::Refused(why));
        }
        suite.runs_skipped = arguments.only_ignored || arguments.include_ignored;
        let warnings = project.warnings.clone();
        let mut tests = Self { suite, parts: Vec::new(), filtered_out: 0, warnings };
        let mut tags = BTreeSet::new();
        for file in &tests.suite.files {
            let (mut cases, loaded) = tests.suite.read(file);
            let total = cases.len();
            tags.extend(
                cases.iter().flat_map(|it| &it.entry.tags).flat_map(|it| it.iter().cloned()),
            );
            cases.retain(|it| arguments.wants(&visible(&it.id.name), &it.entry));
            tests.filtered_out += total - cases.len();
            if !cases.is_empty() {
                tests.warnings.extend(loaded.warnings_in(&file.name()));
                tests.parts.push(Mutex::new(cases));
            }
        }
        // A mistyped tag would run nothing, and pass. Under `--exact` only a part of the suite is known.
        if let Some(tag) =
            arguments.tags.iter().find(|tag| !tags.contains(*tag) && !arguments.exact)
        {
            let advice = did_you_mean(tag, tags.iter().map(String::as_str));
            return Err(RunError::Refused(format!(
                "no case has the tag {}; {advice}",
                quoted(tag)
            )));
        }
        Ok(tests)
    }

    /// The cases of one file stay together, so that blessing still rewrites it only once. The
    /// commands of a transcript also keep their order.
    pub fn shuffle(&mut self, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        random.shuffle(&mut self.parts);
        for mut cases in self.parts.iter().map(locked) {
            if !cases.iter().any(|it| is_transcript(it.id.file().as_ref())) {
                random.shuffle(&mut cases);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.parts.iter().map(|part| locked(part).len()).sum()
    }

    pub fn problems_to_set_up(&self) -> BTreeSet<String> {
        self.parts
            .iter()
            .flat_map(|part| self.suite.problems_to_set_up(locked(part).iter()))
            .collect()
    }

    pub fn for_each(&self, mut visit: impl FnMut(&Candidate)) {
        self.parts.iter().for_each(|part| locked(part).iter().for_each(&mut visit));
    }
}

impl Plan for Tests<'_> {
    fn parts(&self) -> usize {
        self.parts.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let cases = std::mem::take(&mut *locked(&self.parts[part]));
        let cases = cases.into_iter().map(|case| self.suite.select(case)).collect();
        LoadedPart { cases, warnings: Vec::new() }
    }

    fn scenario_files(&self) -> &[ScenarioFile] {
        &self.suite.files
    }
}

/// nextest starts a process for each test, and each would otherwise load the whole suite.
fn find(
    project: &Project,
    folder: &Path,
    arguments: &Arguments,
) -> Result<Vec<ScenarioFile>, RunError> {
    // Of several test targets, only the one for the usual folder has the transcripts.
    let mut paths =
        if folder == Path::new(SCENARIO_FOLDER) { project.transcripts()? } else { Vec::new() };
    if paths.is_empty() || folder.symlink_metadata().is_ok() {
        paths.push(folder.to_owned());
    }
    let named: Vec<PathBuf> = arguments.filters.iter().map(PathBuf::from).collect();
    if arguments.exact
        && let Ok(found) = discover(&named)
    {
        let own: Vec<PathBuf> = paths.iter().flat_map(|path| sys::resolve(path)).collect();
        let is_own = |file: &ScenarioFile| {
            let is_listed = |path: &Path| sys::resolve(path).is_ok_and(|it| own.contains(&it));
            file.is_named && file.path.ancestors().any(is_listed) && !project.excludes(&file.path)
        };
        if !found.files.is_empty() && found.files.iter().all(is_own) {
            return Ok(found.files);
        }
    }
    Ok(discover(&paths)?.files)
}
