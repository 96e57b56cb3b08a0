//! A suite of scenario files as a plan, for the command and for the test harness alike.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use super::plan::setup_for_step;
use super::{
    CaseId, CaseOutcome, CaseResult, Label, LastRun, LoadedPart, Plan, PlannedCase, RunError,
    Runner, Selection, Sink, setup_for_case,
};
use crate::exec::{ExecError, Program, in_parallel};
use crate::files::name_from_here;
use crate::model::BuiltIn;
use crate::project::{
    Builder, Helper, HelperRules, Helpers, Judging, ProblemConfig, Project, Setup, Setups, Solution,
};
use crate::scenario::{
    Entry, FileRole, Loaded, Loader, ScenarioFile, SideFileUsers, is_transcript,
};
use crate::sys::locked;
use crate::text::{counted, folded};

/// Each file is a part, and is parsed when its turn comes unless [`Self::read_ahead`] has done that.
pub(crate) struct Suite<'a> {
    pub project: &'a Project,
    files: Vec<ScenarioFile>,
    pub selection: Selection,
    /// The files that had to be parsed to tell the scenarios from the side files, until they are read.
    parsed_early: Mutex<HashMap<PathBuf, Loaded>>,
    /// What has been read ahead of each file, until its part is loaded.
    read: Vec<Mutex<Loaded>>,
    /// A problem that has commands is here only once it has been set up.
    setups: Arc<Setups>,
    users: Mutex<SideFileUsers<'a>>,
    /// The expected files that seem to have lost their inputs.
    orphans: Mutex<BTreeSet<Arc<Path>>>,
    filtered_out: AtomicUsize,
    has_other_shards: AtomicBool,
}

impl<'a> Suite<'a> {
    pub fn new(project: &'a Project, mut files: Vec<ScenarioFile>, selection: Selection) -> Self {
        files.retain(|file| file.is_named || !project.excludes(&file.path));
        let loader = Loader::for_any_problem(&project.shared_folders);
        let mut users = SideFileUsers::new(project.users_folder(), loader);
        let parsed_early = users.leave_out_used(&mut files, &|file| load_file(project, file));
        let ready = project.problems().filter(|problem| !problem.has_commands());
        let setups =
            ready.map(|problem| (folded(&problem.name), Ok(Arc::new(unbuilt_setup(problem)))));
        Self {
            project,
            files,
            selection,
            parsed_early: Mutex::new(parsed_early),
            read: Vec::new(),
            setups: Arc::new(setups.collect()),
            users: Mutex::new(users),
            orphans: Mutex::default(),
            filtered_out: AtomicUsize::new(0),
            has_other_shards: AtomicBool::new(false),
        }
    }

    /// Parses a file, and keeps the entries that the selection wants in any shard.
    fn read(&self, file: &ScenarioFile) -> Loaded {
        let parsed_early = locked(&self.parsed_early).remove(&file.path);
        let mut loaded = parsed_early.unwrap_or_else(|| load_file(self.project, file));
        // Asking this of every file would mean reading a whole suite before its first case.
        if loaded.entries.iter().all(|entry| entry.case.is_err())
            && locked(&self.users).is_used(&file.path, &self.project.root)
        {
            return Loaded::default();
        }
        for orphan in loaded.side_files.iter().filter(|file| file.role == FileRole::Orphan) {
            locked(&self.orphans).insert(Arc::clone(&orphan.path));
        }
        let total = loaded.entries.len();
        if !self.selection.is_everything() {
            let name = file.name();
            loaded.entries.retain(|entry| self.selection.wants(&self.id_of(&name, entry), entry));
            self.filtered_out.fetch_add(total - loaded.entries.len(), Relaxed);
        }
        if loaded.entries.is_empty() && total > 0 {
            loaded.warnings.clear();
        }
        loaded
    }

    fn id_of(&self, file: &str, entry: &Entry) -> CaseId {
        let problem = entry.problem.as_ref().map(|written| match self.project.problem(written) {
            Some(problem) => Arc::clone(&problem.name),
            None => folded(written).into(),
        });
        CaseId::new(file, entry.label.as_deref(), problem)
    }

    /// Parses every file now, for a run that must know all its cases before the first. Gives the side
    /// files that they name.
    pub fn read_ahead(&mut self, jobs: usize) -> Vec<Arc<Path>> {
        let mut read = in_parallel(jobs, self.files.iter().collect(), |(), file| self.read(file));
        let side_files = read.iter_mut().flat_map(|loaded| std::mem::take(&mut loaded.side_files));
        let side_files = side_files.map(|file| file.path).collect();
        self.read = read.into_iter().map(Mutex::new).collect();
        side_files
    }

    /// Visits the selected cases that have been read ahead.
    pub fn for_each_case(&self, mut visit: impl FnMut(CaseId, &Entry)) {
        for (file, loaded) in self.files.iter().zip(&self.read) {
            let name = file.name();
            locked(loaded).entries.iter().for_each(|entry| visit(self.id_of(&name, entry), entry));
        }
    }

    /// The number of cases that have been read, and that the selection has left out.
    pub fn filtered_out(&self) -> usize {
        self.filtered_out.load(Relaxed)
    }

    /// Shuffles what has been read ahead. The cases of one file stay together, so that blessing
    /// still rewrites it only once, and the commands of a transcript also keep their order.
    pub fn shuffle(&mut self, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut parts = Vec::from_iter(self.files.drain(..).zip(self.read.drain(..)));
        random.shuffle(&mut parts);
        for (_, loaded) in parts.iter().filter(|(file, _)| !is_transcript(&file.path)) {
            random.shuffle(&mut locked(loaded).entries);
        }
        (self.files, self.read) = parts.into_iter().unzip();
    }

    /// The folded names of the problems that some of the cases which have been read ahead need.
    pub fn problems_of(&self, is_counted: impl Fn(&CaseId) -> bool) -> BTreeSet<String> {
        let mut problems = BTreeSet::new();
        for (file, loaded) in self.files.iter().zip(&self.read) {
            let (name, loaded, mut last_step) = (file.name(), locked(loaded), None);
            for entry in &loaded.entries {
                if let (Ok(case), None) = (&entry.case, self.selection.reason_to_skip(entry))
                    && is_counted(&self.id_of(&name, entry))
                {
                    match case.step() {
                        Some(step) => last_step = Some(step),
                        None => problems.extend(entry.problem.as_deref().map(folded)),
                    }
                }
            }
            // A command needs those before it, whether they are selected or not.
            let commands =
                last_step.iter().flat_map(|step| &step.transcript.commands[..=step.index]);
            let programs =
                commands.flat_map(|command| &command.stages).map(|stage| &*stage.program);
            problems.extend(programs.filter(|name| self.is_problem(name)).map(folded));
        }
        problems
    }

    /// Whether a transcript's program is one of the project's, and not built in or unknown.
    fn is_problem(&self, name: &str) -> bool {
        self.project.check(name).is_ok()
            && (self.project.knows(name) || BuiltIn::named(name).is_none())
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
                builder.build_each(new.iter().collect(), |worker, problem| {
                    builder.set_up(worker, problem)
                })
            }
            None => new.iter().map(|problem| Ok(unbuilt_setup(problem))).collect(),
        };
        for (problem, setup) in new.iter().zip(setups) {
            let setup = match setup {
                Ok(setup) => Ok(Arc::new(setup)),
                Err(error) => Err(error.into_fault()?),
            };
            Arc::make_mut(&mut self.setups).insert(folded(&problem.name), setup);
        }
        Ok(())
    }

    /// Makes registered solvers run in this process, where a debugger can stop them.
    pub fn use_no_workers(&mut self) {
        for setup in Arc::make_mut(&mut self.setups).values_mut().flatten().map(Arc::make_mut) {
            if let Solution::Solver(name) = &setup.solution
                && let Some(problem) = self.project.problem(name)
                && let Some(solver) = &problem.registration.solver
            {
                setup.solution = Solution::InProcess(Box::new(solver.clone()));
                setup.is_registered = false;
            }
        }
    }

    fn plan_case(&self, id: CaseId, entry: Entry) -> Result<PlannedCase, Box<CaseResult>> {
        let problem = entry.problem.as_deref().unwrap_or_default();
        let skip = self.selection.reason_to_skip(&entry);
        PlannedCase::new(id, skip.as_deref(), entry.case, |case| {
            if let Some(step) = case.step() {
                let plain = || unbuilt_setup(&self.project.problem_or_new(problem));
                return setup_for_step(step, &self.setups, plain);
            }
            match self.setups.get(problem).or_else(|| self.setups.get(&folded(problem))) {
                Some(setup) => setup_for_case(case, setup),
                None => Err(CaseOutcome::invalid("the project changed during the run")),
            }
        })
    }

    /// Runs the suite, and keeps its failures for `--failed`.
    pub fn run_and_remember(
        &self,
        runner: &mut Runner,
        sink: &mut dyn Sink,
    ) -> Result<(), RunError> {
        let mut last_run = LastRun::load(&self.project.root);
        let outcome = runner.run(self, &mut last_run.recording(&self.files, sink));
        let has_run_all = self.selection.shard.is_none()
            && (self.filtered_out() == 0 || self.selection.is_all_failures());
        if has_run_all && outcome.is_ok() && runner.summary().is_complete() {
            last_run.forget_deleted_cases(&self.files);
        }
        last_run.save();
        let is_whole = self.selection.shard.is_none() && self.selection.is_everything();
        if is_whole && outcome.is_ok() && runner.summary().is_complete() {
            self.name_orphans(sink);
        }
        outcome
    }

    fn name_orphans(&self, sink: &mut dyn Sink) {
        const MOST_NAMES: usize = 20;
        let (mut orphans, mut users) = (locked(&self.orphans), locked(&self.users));
        orphans.retain(|path| !self.project.excludes(path) && users.is_orphan(path));
        for path in orphans.iter().take(MOST_NAMES) {
            let why = "is expected of no case, as its input is gone; delete it, or rename it as the input was";
            sink.tell(Label::Warning, &format!("{} {why}", name_from_here(path)));
        }
        if orphans.len() > MOST_NAMES {
            let more = counted(orphans.len() - MOST_NAMES, "more file");
            sink.tell(Label::Warning, &format!("the same holds for {more}"));
        }
    }
}

impl Plan for Suite<'_> {
    fn parts(&self) -> usize {
        self.files.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let file = &self.files[part];
        let mut loaded = match self.read.get(part) {
            Some(loaded) => std::mem::take(&mut *locked(loaded)),
            None => self.read(file),
        };
        let (name, mut cases) = (file.name(), Vec::with_capacity(loaded.entries.len()));
        let has_entries = !loaded.entries.is_empty();
        for entry in std::mem::take(&mut loaded.entries) {
            let id = self.id_of(&name, &entry);
            if self.selection.is_in_shard(&id) {
                cases.push(self.plan_case(id, entry));
            } else if entry.skip.is_none() {
                self.has_other_shards.store(true, Relaxed);
            }
        }
        // Only a shard that has some of a file's cases gives that file's warnings.
        let warnings =
            if has_entries && cases.is_empty() { Vec::new() } else { loaded.warnings_in(&name) };
        LoadedPart { cases, warnings }
    }

    fn scenario_files(&self) -> &[ScenarioFile] {
        &self.files
    }

    fn has_other_shards(&self) -> bool {
        self.has_other_shards.load(Relaxed)
    }
}

fn load_file(project: &Project, file: &ScenarioFile) -> Loaded {
    let loader = Loader {
        check_problem: &|name| project.check(name),
        shared_folders: &project.shared_folders,
        defaults: &project.file_defaults,
    };
    loader.load(file)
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
