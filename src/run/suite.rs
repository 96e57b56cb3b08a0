//! A suite of scenario files, and the setups that its cases run with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::plan::setup_for_step;
use super::{CaseId, CaseOutcome, CaseResult, PlannedCase, setup_for_case};
use crate::exec::{ExecError, Program};
use crate::model::{BUILT_IN_COMMANDS, Case, CaseKind, Step};
use crate::project::{
    Builder, Helper, HelperRules, Helpers, Judging, ProblemConfig, Project, Setup, Setups, Solution,
};
use crate::scenario::{Entry, Loaded, Loader, ScenarioFile, SideFileUsers};
use crate::sys::locked;
use crate::text::folded;

pub(crate) struct Suite<'a> {
    pub project: &'a Project,
    pub files: Vec<ScenarioFile>,
    /// Cases that are marked `skip` are run all the same.
    pub runs_skipped: bool,
    /// A problem that has commands is here only once it has been set up.
    setups: Arc<Setups>,
    users: Mutex<SideFileUsers<'a>>,
}

/// An entry of a file, with its name and its problem but no verdict yet.
pub(crate) struct Candidate {
    pub id: CaseId,
    pub entry: Entry,
}

impl<'a> Suite<'a> {
    pub fn new(project: &'a Project, mut files: Vec<ScenarioFile>) -> Self {
        files.retain(|file| file.is_named || !project.excludes(&file.path));
        let mut users = SideFileUsers::new(
            project.users_folder(),
            Loader::for_any_problem(&project.shared_folders),
        );
        users.leave_out_used(&mut files);
        let mut setups = BTreeMap::new();
        for problem in project.problems().filter(|problem| !problem.has_commands()) {
            setups.insert(folded(&problem.name), Ok(Arc::new(unbuilt_setup(problem))));
        }
        Self {
            project,
            files,
            runs_skipped: false,
            setups: Arc::new(setups),
            users: Mutex::new(users),
        }
    }

    /// Loads a file, and takes its entries out of what that gives.
    pub fn read(&self, file: &ScenarioFile) -> (Vec<Candidate>, Loaded) {
        let check_problem = &|name: &str| self.project.check(name);
        let loader = Loader {
            check_problem,
            shared_folders: &self.project.shared_folders,
            defaults: &self.project.file_defaults,
        };
        let mut loaded = loader.load(file);
        // Asking this of every file would mean reading a whole suite before its first case.
        if loaded.entries.iter().all(|entry| entry.case.is_err())
            && locked(&self.users).is_used(&file.path, &self.project.root)
        {
            return Default::default();
        }
        let name = file.name();
        let own_name = |written: &Arc<str>| match self.project.problem(written) {
            Some(problem) => Arc::clone(&problem.name),
            None => folded(written).into(),
        };
        let candidate = |entry: Entry| {
            let problem = entry.problem.as_ref().map(own_name);
            let id = CaseId::new(&name, entry.label.as_deref(), problem);
            Candidate { id, entry }
        };
        (std::mem::take(&mut loaded.entries).into_iter().map(candidate).collect(), loaded)
    }

    /// The folded names of the problems that must be set up for those of a file's candidates that will run.
    pub fn problems_to_set_up<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Candidate>,
    ) -> BTreeSet<String> {
        let (mut problems, mut last_step) = (BTreeSet::new(), None::<&Step>);
        for Candidate { entry, .. } in
            candidates.filter(|it| it.entry.skip.is_none() || self.runs_skipped)
        {
            match entry.case.as_deref() {
                Ok(Case { kind: CaseKind::Transcript { step, .. }, .. }) => last_step = Some(step),
                Ok(_) => problems.extend(entry.problem.as_deref().map(folded)),
                Err(_) => {}
            }
        }
        // A command needs those before it, whether they are selected or not.
        let commands =
            last_step.into_iter().flat_map(|step| &step.transcript.commands[..=step.index]);
        let is_problem = |name: &&str| {
            self.project.check(name).is_ok()
                && (self.project.knows(name) || !BUILT_IN_COMMANDS.contains(name))
        };
        problems.extend(
            commands
                .flat_map(|it| &it.stages)
                .map(|it| it.program.as_str())
                .filter(is_problem)
                .map(folded),
        );
        problems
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
                builder.build_cargo_targets(&new)?;
                builder.build_each(new.iter().collect(), |worker, it| builder.set_up(worker, it))
            }
            None => new.iter().map(|problem| Ok(Ok(unbuilt_setup(problem)))).collect(),
        };
        for (problem, setup) in new.iter().zip(setups) {
            Arc::make_mut(&mut self.setups).insert(folded(&problem.name), setup?.map(Arc::new));
        }
        Ok(())
    }

    /// Makes registered solvers run in this process, where a debugger can stop them.
    pub fn use_no_workers(&mut self) {
        for setup in Arc::make_mut(&mut self.setups).values_mut().flatten().map(Arc::make_mut) {
            if let Solution::Solver(name) = &setup.solution
                && let Some(problem) = self.project.problem(name)
                && let Some(registered) = &problem.registration.solver
            {
                setup.solution = Solution::InProcess(Box::new(registered.clone()));
                setup.is_registered = false;
            }
        }
    }

    pub fn select(
        &self,
        Candidate { id, entry }: Candidate,
    ) -> Result<PlannedCase, Box<CaseResult>> {
        let problem = entry.problem.as_deref().unwrap_or_default();
        let skip = if self.runs_skipped { None } else { entry.skip.as_deref() };
        PlannedCase::new(id, skip, entry.case, |case| {
            if let Some(step) = case.step() {
                let plain = || unbuilt_setup(&self.project.problem_or_new(problem));
                return setup_for_step(step, &self.setups, plain);
            }
            match self.setups.get(problem).or_else(|| self.setups.get(&folded(problem))) {
                Some(setup) => setup_for_case(case, setup),
                None => Err(CaseOutcome::invalid("a scenario changed during the run")),
            }
        })
    }
}

/// The problem's setup with nothing built or started, which is enough to check cases against.
fn unbuilt_setup(problem: &ProblemConfig) -> Setup {
    let solution = match &problem.commands.program {
        Some(command) => Solution::Program(problem.program.apply_to(Program::of_command(command))),
        None => Solution::Solver(Arc::clone(&problem.name)),
    };
    let interactor = problem.commands.interactor.as_ref().map(Program::of_command);
    let interactor = interactor.map(|program| Helper::new(program, Default::default()));
    let helpers = Helpers { interactor, checkers: Vec::new(), rules: HelperRules::USUAL };
    Setup { judging: Judging::new(problem, helpers), ..Setup::new(problem, solution) }
}
