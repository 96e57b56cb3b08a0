//! A suite of scenario files, as a source of cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{CaseResult, LoadedPart, Plan, SelectedCase, Selection};
use crate::exec::{ExecError, Program};
use crate::model::Verdict;
use crate::project::{Builder, ProblemConfig, Project, Setup, SetupFault, Solution};
use crate::scenario::{Entry, Loaded, Loader, ScenarioFile};
use crate::text::folded;

pub(crate) struct Suite {
    pub project: Project,
    pub files: Vec<ScenarioFile>,
    pub selection: Selection,
    /// Cases that are marked `skip` are run all the same.
    pub runs_skipped: bool,
    /// By folded name. A problem that has commands is here only once it has been set up.
    setups: BTreeMap<String, Result<Arc<Setup>, SetupFault>>,
    has_other_shards: AtomicBool,
}

/// What only reading a whole suite can tell. Most runs need none of it.
#[derive(Debug, Default)]
pub(crate) struct SuiteContents {
    /// The folded problems of the cases that will run, in any shard.
    pub problems: BTreeSet<String>,
    /// Those of them that this shard has.
    pub problems_in_shard: BTreeSet<String>,
    pub side_files: BTreeSet<PathBuf>,
}

impl Suite {
    pub fn new(project: Project, files: Vec<ScenarioFile>, selection: Selection) -> Self {
        let plain = project.problems().filter(|problem| !problem.has_commands());
        let set_up = |it: &ProblemConfig| {
            (folded(&it.name), Ok(Arc::new(Setup::new(it, Solution::Solver(Arc::clone(&it.name))))))
        };
        let setups = plain.map(set_up).collect();
        Self {
            project,
            files,
            selection,
            runs_skipped: false,
            setups,
            has_other_shards: AtomicBool::new(false),
        }
    }

    /// Whether any problem may have to be set up, which takes knowing the suite's contents.
    pub fn has_commands(&self) -> bool {
        self.project.flags.commands.program.is_some()
            || self.project.problems().any(ProblemConfig::has_commands)
    }

    /// Whether some selected cases that are not skipped belong to other shards.
    pub fn has_other_shards(&self) -> bool {
        self.has_other_shards.load(Relaxed)
    }

    pub fn load_file(&self, file: &ScenarioFile) -> Loaded {
        Loader {
            check_problem: &|name| self.project.check(name),
            shared_folders: &self.project.shared_folders,
        }
        .load(file)
    }

    pub fn contents(&self) -> SuiteContents {
        let mut contents = SuiteContents::default();
        for file in &self.files {
            let (loaded, name) = (self.load_file(file), file.name());
            contents
                .side_files
                .extend(loaded.side_files.into_iter().map(|side_file| side_file.path));
            for entry in loaded
                .entries
                .iter()
                .filter(|entry| entry.case.is_ok() && (entry.skip.is_none() || self.runs_skipped))
            {
                let case = self.unjudged(&name, entry);
                if let Some(problem) =
                    entry.problem.as_ref().filter(|_| self.selection.matches(&case, entry))
                {
                    contents.problems.insert(folded(problem));
                    contents
                        .problems_in_shard
                        .extend(self.selection.is_in_shard(&case.name).then(|| folded(problem)));
                }
            }
        }
        contents
    }

    /// Builds whatever these problems need. Without a builder their cases can only be listed.
    pub fn set_up(
        &mut self,
        problems: &BTreeSet<String>,
        builder: Option<&Builder>,
    ) -> Result<(), ExecError> {
        let new = problems.iter().filter(|name| !self.setups.contains_key(*name));
        let new: Vec<ProblemConfig> = new.map(|name| self.project.problem_or_new(name)).collect();
        let setups = match builder {
            Some(builder) => {
                // One problem's `build` may make the program of another, so those all come first.
                builder.run_build_commands(&new)?;
                builder.build_each(new.iter().collect(), |worker, problem| {
                    builder.set_up(worker, problem)
                })
            }
            None => new.iter().map(|problem| Ok(Ok(unbuilt_setup(problem)))).collect(),
        };
        for (problem, setup) in new.iter().zip(setups) {
            self.setups.insert(folded(&problem.name), setup?.map(Arc::new));
        }
        Ok(())
    }

    /// Makes registered solvers run in this process, where a debugger can stop them.
    pub fn use_no_workers(&mut self) {
        for setup in self.setups.values_mut().flatten().map(Arc::make_mut) {
            let registered =
                self.project.problem(&setup.problem).and_then(|problem| problem.registered.clone());
            if let (Solution::Solver(_), Some((_, solver))) = (&setup.solution, registered) {
                (setup.solution, setup.is_registered) = (Solution::InProcess(solver), false);
            }
        }
    }

    /// The name and the problem of an entry, with no verdict yet.
    pub fn unjudged(&self, file: &str, entry: &Entry) -> CaseResult {
        let known = |written: &Arc<str>| {
            self.project
                .problem(written)
                .map_or_else(|| folded(written).into(), |it| Arc::clone(&it.name))
        };
        CaseResult::new(file, entry.label.as_deref(), entry.problem.as_ref().map(known))
    }

    pub fn select(&self, mut result: CaseResult, entry: Entry) -> SelectedCase {
        result.line = entry.case.as_ref().map_or(1, |case| case.line);
        let setup = result
            .problem
            .as_deref()
            .and_then(|name| self.setups.get(name).or_else(|| self.setups.get(&folded(name))));
        match (entry.skip.filter(|_| !self.runs_skipped), entry.case, setup) {
            (Some(reason), ..) => {
                SelectedCase::not_run(result.with(Verdict::Skipped, reason.trim()))
            }
            (_, Ok(case), Some(setup)) => SelectedCase::new(result, case, setup),
            (_, Ok(_), None) => SelectedCase::not_run(
                result.with(Verdict::Invalid, "the file changed during the run"),
            ),
            (_, Err(errors), _) => {
                result.make_invalid(errors);
                SelectedCase::not_run(result)
            }
        }
    }
}

/// A setup that is good enough to check cases against, with nothing built or started.
fn unbuilt_setup(problem: &ProblemConfig) -> Setup {
    let program = problem.commands.program.as_ref().map(Program::of_command);
    let mut setup = Setup::new(
        problem,
        program.map_or(Solution::Solver(Arc::clone(&problem.name)), Solution::Program),
    );
    let interactor = problem.commands.interactor.as_ref().map(Program::of_command);
    setup.judging.interactor =
        interactor.map(|program| crate::project::Helper { program, protocol: Default::default() });
    setup
}

impl Plan for Suite {
    fn parts(&self) -> usize {
        self.files.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let (loaded, name) = (self.load_file(&self.files[part]), self.files[part].name());
        let mut cases = Vec::with_capacity(loaded.entries.len());
        for entry in loaded.entries {
            let result = self.unjudged(&name, &entry);
            if !self.selection.matches(&result, &entry) {
                continue;
            }
            if self.selection.is_in_shard(&result.name) {
                cases.push(self.select(result, entry));
            } else if entry.skip.is_none() {
                self.has_other_shards.store(true, Relaxed);
            }
        }
        let warnings = loaded
            .warnings
            .iter()
            .filter(|_| !cases.is_empty())
            .map(|warning| format!("{name}:{warning}"))
            .collect();
        LoadedPart { cases, warnings }
    }
}
