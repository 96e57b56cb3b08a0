//! A case on its way from its file to the executor.

use std::sync::Arc;

use super::command::{PreparedCommand, check_suits};
use super::player::{StageFault, setup_of};
use super::{CaseResult, RunOptions};
use crate::compare::{Expected, Requirements, check_expected_output};
use crate::model::{
    Case, CaseKind, Expectation, Invocation, Limits, PairDetails, Step, Text, Verdict,
};
use crate::project::{Judging, Setup, SetupFault, Setups, Solution};
use crate::text::{Diagnostic, SharedBytes};

/// A case that the run wants.
pub(crate) struct SelectedCase {
    /// Its name and place. If it is not to be run, this is its result too.
    pub result: CaseResult,
    pub to_run: Option<(Arc<Case>, Arc<Setup>)>,
}

/// A case with its settings resolved and its texts read.
pub(crate) struct PreparedCase {
    pub setup: Arc<Setup>,
    pub input: SharedBytes,
    pub args: Option<Arc<[String]>>,
    pub requirements: Requirements,
    pub limits: Limits,
    pub staging: Staging,
}

/// What is set up around a solution, beyond its input and its arguments.
pub(crate) enum Staging {
    None,
    /// A folder or variables of the case's own.
    Command(Box<PreparedCommand>),
    /// The folder that the earlier commands of a transcript have left.
    Transcript(Step),
    Pair(Arc<PairDetails>),
}

impl SelectedCase {
    /// Decides whether a case can run with this setup. `skip` is the reason for skipping it.
    pub fn new(
        mut result: CaseResult,
        skip: Option<&str>,
        case: Result<Arc<Case>, Vec<Diagnostic>>,
        setup: &Result<Arc<Setup>, SetupFault>,
    ) -> Self {
        let not_run = Self::not_run;
        if let Some(reason) = skip {
            return not_run(result.with(Verdict::Skipped, reason.trim()));
        }
        let case = match case {
            Ok(case) => case,
            Err(errors) => {
                result.make_invalid(errors);
                return not_run(result);
            }
        };
        result.line = case.line().unwrap_or(0);
        let setup = match setup {
            Ok(setup) => Arc::clone(setup),
            Err(fault) => return not_run(result.with_fault(fault.clone())),
        };
        if setup.is_program() && matches!(case.expectation, Expectation::Rejection(_)) {
            let reason = "`expected_error` does not apply to an outside program";
            return not_run(result.with(Verdict::Skipped, reason));
        }
        let args = case.args.as_deref().unwrap_or_default();
        if let Err(why) =
            check_suits(&setup.solution, args, case.command().map(|details| &**details))
        {
            return not_run(result.with(Verdict::Invalid, why));
        } else if case.command().is_some() && setup.judging.interactor().is_some() {
            let why =
                "a case of an interactive problem cannot have files, variables or `merge_stderr`";
            return not_run(result.with(Verdict::Invalid, why));
        }
        Self { result, to_run: Some((case, setup)) }
    }

    pub fn not_run(result: CaseResult) -> Self {
        Self { result, to_run: None }
    }

    /// The same for a command of a transcript. `plain` is its setup if it has no program of the project.
    pub(super) fn of_step(
        result: CaseResult,
        case: Arc<Case>,
        setups: &Arc<Setups>,
        plain: impl FnOnce() -> Setup,
    ) -> Self {
        let mut first = None;
        for stage in case.step().into_iter().flat_map(|step| &step.command().stages) {
            match setup_of(stage, setups) {
                Ok(setup) => first = first.or(setup),
                Err(StageFault::OfSetup(fault)) => return Self::not_run(result.with_fault(fault)),
                Err(StageFault::Unsuited(why)) => {
                    return Self::not_run(result.with(Verdict::Invalid, why));
                }
            }
        }
        // What a command shows is compared with the transcript, whatever judges its problem's scenarios.
        let setup = Setup {
            judging: Judging::Comparison,
            is_registered: false,
            programs: Arc::clone(setups),
            ..first.cloned().unwrap_or_else(plain)
        };
        Self { result, to_run: Some((case, Arc::new(setup))) }
    }

    pub(super) fn is_step(&self) -> bool {
        self.to_run.as_ref().is_some_and(|(case, _)| case.step().is_some())
    }

    /// The size of the texts that running it holds in memory.
    pub(super) fn size(&self) -> usize {
        self.to_run.as_ref().map_or(0, |(case, _)| case.size())
    }

    /// Reads its texts. If it cannot run after all, `None` is given and its result is final.
    pub fn prepare(&mut self, options: &RunOptions) -> Option<PreparedCase> {
        let (case, setup) = self.to_run.as_ref()?;
        let can_fill = options.for_blessing && case.xfail.is_none();
        let prepared = match (&case.expectation, case.missing_side_file()) {
            // An interactor knows the answer itself.
            (Expectation::Missing(why), _) if !can_fill && setup.judging.interactor().is_none() => {
                Err((**why).clone())
            }
            (_, Some(why)) if !can_fill => Err(why),
            _ => PreparedCase::read(case, setup),
        };
        match prepared {
            Ok(prepared) if !options.dry_run => return Some(prepared),
            Ok(_) => self.result.verdict = Verdict::Skipped,
            Err(error) => self.result.make_invalid(vec![error]),
        }
        self.to_run = None;
        None
    }
}

impl PreparedCase {
    /// A case that comes from no file, and so has no settings of its own.
    #[cfg(feature = "cli")]
    pub fn new(setup: &Arc<Setup>, input: SharedBytes, expected: Expected) -> Self {
        let (settings, limits) = setup.resolve(Default::default());
        let requirements = Requirements::new(expected, settings);
        Self {
            setup: Arc::clone(setup),
            input,
            args: None,
            requirements,
            limits,
            staging: Staging::None,
        }
    }

    pub fn read(case: &Case, setup: &Arc<Setup>) -> Result<Self, Diagnostic> {
        let (settings, limits) = setup.resolve(case.settings);
        let line_ends = settings.line_ends();
        let input = case.read_input(&settings)?;
        let expected = match &case.expectation {
            Expectation::Output(text) => Expected::Output(text.read_as_answer(line_ends)?),
            Expectation::Rejection(wanted) => Expected::Rejection(wanted.clone()),
            Expectation::Missing(_) | Expectation::None => Expected::Anything,
        };
        if let Expected::Output(text) = &expected {
            check_expected_output(text, &settings).map_err(|why| case.error(why))?;
        }
        let stderr = match &case.expected_stderr {
            Some(Text::File(file)) if file.metadata.is_none() => Some(SharedBytes::default()),
            text => text.as_ref().map(|text| text.read(line_ends)).transpose()?,
        };
        if let Some(step) = case.step() {
            step.transcript.tree()?;
        }
        let command = PreparedCommand::read(case, &setup.solution)?.map(Box::new);
        let requirements = Requirements {
            expected,
            stderr,
            exit_code: case.exit_code,
            files: command.as_ref().and_then(|command| command.requirements.clone()),
            settings,
            placeholders: Some(Arc::clone(&setup.placeholders)),
        };
        let staging = match &case.kind {
            CaseKind::Scenario { .. } => command.map_or(Staging::None, Staging::Command),
            CaseKind::Transcript { step, .. } => Staging::Transcript(step.clone()),
            CaseKind::Pair(details) => Staging::Pair(Arc::clone(details)),
        };
        Ok(Self {
            setup: Arc::clone(setup),
            input,
            args: case.args.clone(),
            requirements,
            limits,
            staging,
        })
    }

    pub fn invocation(&self) -> Invocation<'_> {
        let args = self.args.as_deref().unwrap_or_default();
        let line_ends = self.requirements.settings.line_ends();
        Invocation { args, line_ends, ..Invocation::new(&self.input, self.limits) }
    }

    pub(super) fn pair(&self) -> Option<&PairDetails> {
        if let Staging::Pair(details) = &self.staging { Some(details) } else { None }
    }

    /// What a report says of the staging, each line under a label.
    pub(super) fn describe_staging(&self) -> Vec<(&'static str, String)> {
        match &self.staging {
            Staging::Command(command) => command.describe(),
            Staging::Transcript(step) => {
                let labels = std::iter::once("command").chain(std::iter::repeat(""));
                labels.zip(step.command().text.lines().map(String::from)).collect()
            }
            Staging::None | Staging::Pair(_) => Vec::new(),
        }
    }

    /// Whether the case can share one request to a worker with other cases.
    pub(super) fn can_be_batched(&self) -> bool {
        matches!(self.setup.solution, Solution::Solver(_))
            && self.setup.judging.is_comparison()
            && !matches!(self.staging, Staging::Transcript(_))
    }
}
