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
    BuiltIn, Command, CommandDetails, Destination, Ending, Execution, FolderState, Invocation,
    NotRun, Stage, StageInput, Step, Surroundings, Transcript, Variable,
};
use crate::project::{Setup, SetupFault, Setups};
use crate::text::{SharedBytes, folded, quoted};

/// What carries out a stage.
pub(super) enum Performer<'s> {
    Problem(&'s Setup),
    BuiltIn(BuiltIn),
}

pub(super) fn performer_of<'s>(
    stage: &Stage,
    setups: &'s Setups,
) -> Result<Performer<'s>, StageFault> {
    let Some(setup) = setups.get(&folded(&stage.program)) else {
        let unknown =
            || StageFault::Unsuited(format!("unknown program {}", quoted(&stage.program)));
        return BuiltIn::named(&stage.program).map(Performer::BuiltIn).ok_or_else(unknown);
    };
    let setup = setup.as_ref().map_err(|fault| StageFault::OfSetup(fault.clone()))?;
    check_takes(setup, &stage.args, &stage.variables).map_err(StageFault::Unsuited)?;
    Ok(Performer::Problem(setup))
}

fn check_takes(setup: &Setup, args: &[String], variables: &[Variable]) -> Result<(), String> {
    let details = CommandDetails { variables: variables.into(), ..CommandDetails::default() };
    check_suits(&setup.solution, args, Some(&details))
}

pub(super) enum StageFault {
    OfSetup(SetupFault),
    /// The program may not be given what the stage has for it, for this reason.
    Unsuited(String),
}

pub(super) struct Player {
    transcript: Arc<Transcript>,
    pub folder: CaseFolder,
    /// What `export` has set, for every later program.
    exported: Vec<Variable>,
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
            exported: Vec::new(),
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

    /// The execution has only what goes on to the next stage or to the page.
    fn run_stage(
        &mut self,
        worker: &mut Worker,
        stage: &Stage,
        setups: &Setups,
        piped: &SharedBytes,
        is_last: bool,
    ) -> Result<Execution, ExecError> {
        let input = match &stage.input {
            Some(StageInput::File(name)) => match self.read(name) {
                Ok(input) => input,
                Err(PathFault::Io(why)) => {
                    return Ok(not_run(format!("cannot read {}: {why}", quoted(name))));
                }
                Err(fault) => return Ok(failed(stage, name, fault)),
            },
            Some(StageInput::Text(text)) => text.clone(),
            None => piped.clone(),
        };
        for file in &stage.output_files {
            if let Err(fault) = self.resolve_output(&file.name) {
                return Ok(failed(stage, &file.name, fault));
            }
        }
        let is_shown =
            |destination| matches!(destination, Destination::Output | Destination::Errors);
        // Only one pipe for both streams keeps the order of their lines.
        let merges_stderr = stage.output == stage.errors
            || (is_last && is_shown(stage.output) && is_shown(stage.errors));
        let mut execution = match performer_of(stage, setups) {
            Err(
                StageFault::OfSetup(SetupFault { message: why, .. }) | StageFault::Unsuited(why),
            ) => not_run(why),
            Ok(Performer::Problem(setup)) => {
                self.run_program(worker, stage, setup, &input, merges_stderr)?
            }
            Ok(Performer::BuiltIn(command)) => self.carry_out(command, stage, input),
        };
        if let Ending::Rejected(error) = &execution.ending {
            execution.stderr =
                [&*execution.stderr, format!("error: {error}\n").as_bytes()].concat().into();
            execution.ending = Ending::Exited(1);
        }
        Ok(self.redirect(stage, execution))
    }

    fn run_program(
        &self,
        worker: &mut Worker,
        stage: &Stage,
        setup: &Setup,
        input: &SharedBytes,
        merges_stderr: bool,
    ) -> Result<Execution, ExecError> {
        if let Err(why) = check_takes(setup, &[], &self.exported) {
            return Ok(not_run(format!("after `export`, {why}")));
        }
        let variables = &[&self.exported[..], &stage.variables].concat();
        let surroundings =
            Surroundings { folder: Some(self.folder.place()), variables, merges_stderr };
        let limits = setup.resolve(Default::default()).1;
        let invocation =
            Invocation { args: &stage.args, surroundings, ..Invocation::new(input, limits) };
        setup.solution.execute(worker, invocation, None)
    }

    /// Sends each stream where the stage says.
    fn redirect(&self, stage: &Stage, execution: Execution) -> Execution {
        let sent_to = |destination| match (stage.errors == destination, stage.output == destination)
        {
            (true, true) => [&*execution.stderr, &*execution.stdout].concat().into(),
            (true, false) => execution.stderr.clone(),
            (false, true) => execution.stdout.clone(),
            (false, false) => SharedBytes::default(),
        };
        if matches!(execution.ending, Ending::NotRun(_)) {
            return execution;
        }
        for (index, file) in stage.output_files.iter().enumerate() {
            if let Err(fault) = self.write_output(file, &sent_to(Destination::File(index))) {
                return failed(stage, &file.name, fault);
            }
        }
        let (stdout, stderr) = (sent_to(Destination::Output), sent_to(Destination::Errors));
        Execution { stdout, stderr, ..execution }
    }
}

fn not_run(why: String) -> Execution {
    Execution::empty(Ending::NotRun(NotRun::Unsuited(why)))
}
