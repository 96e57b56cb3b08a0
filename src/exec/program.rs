//! Runs an outside command through a worker.

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::time::Duration;

use super::channels;
use super::contest::{ContestFiles, Stage};
use super::process::{Process, Wake};
use super::protocol::{Baseline, Launch, Record, Request};
use super::watchdog::{Sample, TICK, Watchdog};
use super::{Breach, CommandLine, Ending, ExecError, Execution, Exit, Limits, Outcome, Worker};

/// A command that solves a problem.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub command: CommandLine,
    /// The files that it uses in place of standard input and output.
    pub files: Option<ContestFiles>,
}

pub(crate) struct Finished {
    pub ending: Ending,
    time: Duration,
    memory: u64,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        matches!(self.ending, Ending::Exit(Exit::Code(0)))
    }
}

impl Worker {
    pub fn run_program(
        &mut self,
        program: &Program,
        input: &str,
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        let stage = program.files.as_ref().map(|files| Stage::set(files, input)).transpose()?;
        let input = if stage.is_some() { "" } else { input };
        let Finished { ending, time, memory, output, errors: mut printed } =
            self.launch(&program.command, &[], input.as_bytes(), limits, stage.as_ref())?;
        if stage.is_some() {
            printed.extend(output.iter().take(4096));
        }
        let outcome = match (ending, &stage) {
            (Ending::Exit(Exit::Code(0)), None) => Outcome::Answer(output),
            (Ending::Exit(Exit::Code(0)), Some(stage)) => stage.answer()?,
            (Ending::Exit(exit), _) => Outcome::Crashed(exit.to_string()),
            (Ending::Limit(breach), _) => Outcome::Limit(breach),
        };
        Ok(Execution { outcome, time, memory: Some(memory), printed })
    }

    /// Runs a command with more arguments, and leaves its exit code to the caller.
    pub fn run_command(
        &mut self,
        command: &CommandLine,
        arguments: &[OsString],
        input: &[u8],
        limits: Limits,
    ) -> Result<Finished, ExecError> {
        self.launch(command, arguments, input, limits, None)
    }

    fn launch(
        &mut self,
        command: &CommandLine,
        more_arguments: &[OsString],
        input: &[u8],
        limits: Limits,
        stage: Option<&Stage>,
    ) -> Result<Finished, ExecError> {
        let words = command.words_within(limits.memory);
        let mut words = words.into_iter().map(|word| match stage {
            Some(_) => Stage::seen_from_inside(word),
            None => word.into(),
        });
        let mut process = self.take()?;
        (&process.channels.input).write_all(input)?;
        (&process.channels.input).rewind()?;
        process.send(&Request::Launch(Launch {
            program: words.next().unwrap_or_default(),
            arguments: words.chain(more_arguments.iter().cloned()).collect(),
            folder: stage.map(|stage| stage.folder().into()),
        }))?;

        let output_length = |process: &Process| {
            let on_stage = stage.map_or(0, Stage::output_length);
            channels::length(&process.channels.output).map(|length| length.max(on_stage))
        };
        let mut watchdog = Watchdog::start(limits, Baseline::default());
        let cut_short = loop {
            self.check_cancel()?;
            match process.wait(TICK) {
                Wake::Done => break None,
                Wake::Died => break Some(Ending::Exit(unexpected_end(&mut process))),
                Wake::Tick => {
                    process
                        .channels
                        .trim_printed(0, channels::length(&process.channels.printed)?)?;
                    let sample = Sample::below(process.pid());
                    if let Some(mut breach) = watchdog.check(&sample, output_length(&process)?) {
                        if let Breach::Memory { limit, mostly_stack } = &mut breach {
                            *mostly_stack = sample.main_stack_memory() > *limit / 2;
                        }
                        process.end();
                        break Some(Ending::Limit(breach));
                    }
                }
            }
        };

        let (mut time, mut memory) = (watchdog.cpu, watchdog.peak_memory);
        let ending = match cut_short {
            Some(ending) => ending,
            None => {
                let exited = read_exit(&mut process, command)?;
                time = time.max(exited.time);
                // A peak no higher than the worker's own says only that the program used no more.
                if exited.memory > exited.memory_floor {
                    memory = memory.max(exited.memory);
                }
                let breach = limits.breach(time, memory, output_length(&process)?);
                if memory == 0 {
                    memory = exited.memory;
                }
                breach.map_or(Ending::Exit(exited.exit), Ending::Limit)
            }
        };
        let channels = &process.channels;
        let kept =
            if let Ending::Exit(_) = ending { channels::length(&channels.output)? } else { 0 };
        let output = channels::read(&channels.output, 0..kept.min(limits.output))?;
        let errors = channels.read_printed(0..channels::length(&channels.printed)?)?;
        if cut_short.is_none() {
            self.keep(process);
        }
        Ok(Finished { ending, time, memory, output, errors })
    }
}

/// A worker that dies under a program was killed, so the case cannot count as having ended well.
fn unexpected_end(process: &mut Process) -> Exit {
    match process.end() {
        Exit::Code(0) => Exit::Signal(libc::SIGKILL),
        exit => exit,
    }
}

fn read_exit(
    process: &mut Process,
    command: &CommandLine,
) -> Result<super::protocol::Exited, ExecError> {
    let mut result = Err(io::Error::other("it gave no result").into());
    process.read_log(|record, _| {
        match record {
            Record::Exited(exited) => result = Ok(exited),
            Record::NotStarted(reason) => {
                result = Err(ExecError::CannotStart { command: command.to_string(), reason });
            }
            Record::Began { .. } | Record::Returned(_) => {}
        }
        Ok(())
    })?;
    result
}
