//! Carries out the commands of a transcript, in a folder that they share.

mod built_in;
mod paths;

use std::io;
use std::sync::Arc;

use paths::{PathFault, failed};

use super::command::{check_suits, state_of};
use crate::compare::FileRequirements;
use crate::exec::{CaseFolder, ExecError, Worker};
use crate::files::name_of;
use crate::model::{
    BUILT_IN_COMMANDS, Command, CommandDetails, Ending, Execution, FolderState, Invocation, NotRun,
    Stage, Step, Surroundings, Transcript,
};
use crate::project::{Setup, SetupFault, Setups};
use crate::text::{SharedBytes, folded, quoted};

/// The setup that runs a stage, or `None` for a command that is built in.
pub(super) fn setup_of<'s>(
    stage: &Stage,
    setups: &'s Setups,
) -> Result<Option<&'s Setup>, StageFault> {
    let setup = match setups.get(&folded(&stage.program)) {
        Some(setup) => setup.as_ref().map_err(|fault| StageFault::OfSetup(fault.clone()))?,
        None if BUILT_IN_COMMANDS.contains(&&*stage.program) => return Ok(None),
        None => {
            return Err(StageFault::Unsuited(format!(
                "unknown program {}",
                quoted(&stage.program)
            )));
        }
    };
    let details = CommandDetails {
        variables: stage.variables.as_slice().into(),
        ..CommandDetails::default()
    };
    check_suits(&setup.solution, &stage.args, Some(&details)).map_err(StageFault::Unsuited)?;
    Ok(Some(setup))
}

pub(super) enum StageFault {
    OfSetup(SetupFault),
    /// The program may not be given what the stage has for it, for this reason.
    Unsuited(String),
}

pub(super) struct Player {
    transcript: Arc<Transcript>,
    pub folder: CaseFolder,
    /// The place of the first command that has not been run.
    next: usize,
    /// A command that was run only for the sake of a later one did not end as it should.
    has_unseen_failure: bool,
}

impl Player {
    pub fn new(transcript: &Arc<Transcript>, used: Option<CaseFolder>) -> io::Result<Self> {
        let files = transcript.tree().map_err(|error| io::Error::other(error.message))?;
        Ok(Self {
            transcript: Arc::clone(transcript),
            folder: CaseFolder::new(&files, "".as_ref(), used)?,
            next: 0,
            has_unseen_failure: false,
        })
    }

    pub fn is_before(&self, step: &Step) -> bool {
        Arc::ptr_eq(&self.transcript, &step.transcript) && self.next <= step.index
    }

    /// Runs a command. Any before it that were not selected are run first, as it may depend on them.
    pub fn play(
        &mut self,
        worker: &mut Worker,
        step: &Step,
        setups: &Setups,
        wanted: Option<&FileRequirements>,
    ) -> Result<Execution, ExecError> {
        for earlier in &step.transcript.commands[self.next..step.index] {
            if self.write_files(earlier).is_none() && !earlier.is_skipped {
                let ending = self.run(worker, earlier, setups)?.ending;
                self.has_unseen_failure |= !earlier.exit_code.accepts(&ending);
            }
        }
        self.next = step.index + 1;
        let mut execution = match self.write_files(step.command()) {
            Some(refusal) => refusal,
            None => self.run(worker, step.command(), setups)?,
        };
        let state = state_of(&self.folder, &mut execution.ending, wanted);
        execution.folder =
            Some(Arc::new(FolderState { follows_failure: self.has_unseen_failure, ..state }));
        Ok(execution)
    }

    /// Gives the command's execution if one of its files cannot be written.
    fn write_files(&mut self, command: &Command) -> Option<Execution> {
        command.writes.iter().find_map(|(path, content)| {
            let why = self.write_file(path, content).err()?;
            Some(not_run(format!("cannot write {}: {why}", quoted(name_of(path)))))
        })
    }

    /// The programs of a pipe run one after another. It ends as the last of them that has failed.
    fn run(
        &mut self,
        worker: &mut Worker,
        command: &Command,
        setups: &Setups,
    ) -> Result<Execution, ExecError> {
        let (mut whole, mut errors) = (Execution::empty(Ending::Exited(0)), Vec::new());
        for (number, stage) in (1..).zip(&command.stages) {
            let is_last = number == command.stages.len();
            let execution = self.run_stage(worker, stage, setups, &whole.stdout, is_last)?;
            errors.extend_from_slice(&execution.stderr);
            whole.usage.time += execution.usage.time;
            whole.usage.memory = whole.usage.memory.max(execution.usage.memory);
            whole.stdout = execution.stdout;
            match execution.ending {
                Ending::Exited(0) => {}
                Ending::Rejected(error) => {
                    errors.extend(format!("error: {error}\n").bytes());
                    whole.ending = Ending::Exited(1);
                }
                ending @ Ending::Exited(_) => whole.ending = ending,
                ending => {
                    whole.ending = ending;
                    break;
                }
            }
        }
        if !errors.is_empty() {
            whole.stdout = [&errors, &*whole.stdout].concat().into();
        }
        Ok(whole)
    }

    fn run_stage(
        &mut self,
        worker: &mut Worker,
        stage: &Stage,
        setups: &Setups,
        piped: &SharedBytes,
        is_last: bool,
    ) -> Result<Execution, ExecError> {
        let input = match &stage.input_file {
            Some(name) => match self.read(name) {
                Ok(input) => input,
                Err(PathFault::Io(why)) => {
                    return Ok(not_run(format!("cannot read {}: {why}", quoted(name))));
                }
                Err(fault) => return Ok(failed(stage, name, fault)),
            },
            None => piped.clone(),
        };
        Ok(match setup_of(stage, setups) {
            Err(
                StageFault::OfSetup(SetupFault { message: why, .. }) | StageFault::Unsuited(why),
            ) => not_run(why),
            Ok(None) if stage.program == "cd" => self.change_folder(stage),
            Ok(None) => self.concatenate(stage, input),
            Ok(Some(setup)) => {
                let surroundings = Surroundings {
                    folder: Some(self.folder.place()),
                    variables: &stage.variables,
                    merges_stderr: is_last,
                };
                let limits = setup.resolve(Default::default()).1;
                let invocation = Invocation {
                    args: &stage.args,
                    surroundings,
                    ..Invocation::new(&input, limits)
                };
                setup.solution.execute(worker, invocation, None)?
            }
        })
    }
}

fn not_run(why: String) -> Execution {
    Execution::empty(Ending::NotRun(NotRun::Unsuited(why)))
}
