//! A case that is ready for the executor.

use std::path::Path;
use std::sync::Arc;

use super::command::PreparedCommand;
use super::{CaseOutcome, PlannedCase, RunOptions};
use crate::compare::{Expected, Requirements, check_expected_output};
use crate::files::name_from_here;
use crate::model::{
    Case, CaseKind, Expectation, Invocation, Limits, PairDetails, Redaction, Step, Text,
};
use crate::project::{Setup, Solution};
use crate::text::{Diagnostic, SharedBytes};

/// A case with its settings resolved and its texts read.
pub(crate) struct PreparedCase {
    pub setup: Arc<Setup>,
    pub input: SharedBytes,
    /// Where that lies, if the solution opens it itself.
    pub input_path: Option<Arc<Path>>,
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

impl PlannedCase {
    /// Reads the case's texts. An error is the outcome of a case that is not to be run after all.
    pub(super) fn prepare(&self, options: &RunOptions) -> Result<PreparedCase, CaseOutcome> {
        let Self { case, setup, .. } = self;
        if options.for_blessing && case.is_follower {
            return Err(CaseOutcome::LeftOutOfBlessing);
        }
        let can_fill = options.for_blessing && case.xfail.is_none();
        let prepared = match (&case.expectation, case.missing_side_file()) {
            // An interactor knows the answer itself.
            (Expectation::Missing(why), _) if !can_fill && setup.judging.interactor().is_none() => {
                Err(why_unblessed(why, case))
            }
            (_, Some(why)) if !can_fill => Err(why_unblessed(&why, case)),
            _ => PreparedCase::read(case, setup),
        };
        let prepared = prepared.map_err(|error| CaseOutcome::Invalid(vec![error]))?;
        if options.dry_run { Err(CaseOutcome::Listed) } else { Ok(prepared) }
    }
}

/// The usual advice for a missing expectation is to bless it, which would be in vain under `xfail`.
fn why_unblessed(missing: &Diagnostic, case: &Case) -> Diagnostic {
    let mut error = missing.clone();
    if case.xfail.is_some() {
        error.message +=
            ". But a case with `xfail` is never blessed, so write what it should do yourself";
    }
    error
}

/// A case's own entries come first, and replace any of the project's that have the same names.
fn redactions_of(case: &Case, setup: &Setup) -> Vec<Arc<Redaction>> {
    // The answer to a contest's test has not been redacted.
    if case.pair().is_some() {
        return Vec::new();
    }
    let own = case.redactions.as_deref().unwrap_or_default();
    let is_kept = |entry: &&Arc<Redaction>| own.iter().all(|own| own.name != entry.name);
    own.iter().chain(setup.redactions.iter().filter(is_kept)).cloned().collect()
}

impl PreparedCase {
    pub fn read(case: &Case, setup: &Arc<Setup>) -> Result<Self, Diagnostic> {
        let (settings, mut limits) = setup.resolve(case.settings);
        limits.output = case.pair().and_then(|pair| pair.output_limit).unwrap_or(limits.output);
        let line_ends = settings.line_ends();
        let input_file = case.input.side_file().filter(|_| setup.takes_path);
        let input = match input_file {
            Some(file) if file.is_folder() => SharedBytes::default(),
            _ => case.read_input(&settings)?,
        };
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
            redactions: redactions_of(case, setup),
        };
        let staging = match &case.kind {
            CaseKind::Scenario { .. } => command.map_or(Staging::None, Staging::Command),
            CaseKind::Transcript { step, .. } => Staging::Transcript(step.clone()),
            CaseKind::Pair(details) => Staging::Pair(Arc::clone(details)),
        };
        Ok(Self {
            setup: Arc::clone(setup),
            input,
            input_path: input_file.map(|file| Arc::clone(&file.path)),
            args: case.args.clone(),
            requirements,
            limits,
            staging,
        })
    }

    pub fn invocation(&self) -> Invocation<'_> {
        let args = self.args.as_deref().unwrap_or_default();
        let line_ends = self.requirements.settings.line_ends();
        let input_path = self.input_path.as_deref();
        Invocation { input_path, args, line_ends, ..Invocation::new(&self.input, self.limits) }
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
            Staging::None | Staging::Pair(_) => {
                Vec::from_iter(self.input_path.iter().map(|path| ("path", name_from_here(path))))
            }
        }
    }

    /// Whether the case can share one request to a worker with other cases.
    pub(super) fn can_be_batched(&self) -> bool {
        matches!(self.setup.solution, Solution::Solver(_))
            && self.setup.judging.is_comparison()
            && !matches!(self.staging, Staging::Transcript(_))
    }
}
