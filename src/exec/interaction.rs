//! Runs a solution and an interactor together, with each one's output as the other's input.
//!
//! The runner keeps its own copy of each end of both pipes. So neither side gets SIGPIPE, and
//! neither sees the end of its input until the runner has noted how the other side ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::log::Header;
use super::program::Streams;
use super::protocol::TICK;
use super::{ExecError, Program, Worker};
use crate::model::{Ending, Execution, Invocation, LimitExceeded, Limits};
use crate::sys::{self, locked};

/// Two programs that are both known to be reading are deadlocked after this long.
const READING_PATIENCE: Duration = Duration::from_millis(400);
/// Otherwise one may only be asleep, so they get this long, or the time limit if that is longer.
const IDLE_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Interaction<'a> {
    pub solution: &'a Program,
    pub invocation: Invocation<'a>,
    pub case_files: Option<&'a Path>,
    pub interactor: &'a Program,
    pub interactor_args: &'a [OsString],
    pub interactor_limits: Limits,
    /// The exit codes with which the interactor lets the solution finish.
    pub accepting_codes: &'a [i32],
    /// Recording passes every message through the runner, which about doubles its cost.
    pub dialogue: Option<&'a Mutex<Dialogue>>,
}

pub(crate) struct InteractionResult {
    pub solution: Execution,
    pub interactor: Execution,
    pub solution_ended_first: bool,
}

/// The lines that the two sides exchanged, each marked with its sender.
#[derive(Default)]
pub(crate) struct Dialogue {
    pub text: Vec<u8>,
    last_sender: &'static str,
}

impl Dialogue {
    fn record(&mut self, sender: &'static str, bytes: &[u8]) {
        const KEPT: usize = 1 << 20;
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_mid_line = self.text.last().is_some_and(|&last| last != b'\n');
            if !is_mid_line || sender != self.last_sender {
                self.text.extend(is_mid_line.then_some(b'\n'));
                self.text.extend(sender.bytes());
            }
            self.text.extend(line);
            self.last_sender = sender;
        }
        if self.text.len() > 3 * KEPT {
            self.text.splice(KEPT..self.text.len() - KEPT, "\n…\n".bytes());
        }
    }
}

/// What the thread that oversees one side tells the other.
#[derive(Default)]
struct SideState {
    idleness: Mutex<Idleness>,
    has_ended: AtomicBool,
}

#[derive(Clone, Copy, Default)]
struct Idleness {
    time: Duration,
    is_reading: bool,
}

impl SideState {
    fn update(&self, header: &Header) -> Idleness {
        let time = TICK * header.idle_ticks.load(SeqCst);
        let idleness = Idleness { time, is_reading: header.is_reading.load(SeqCst) };
        *locked(&self.idleness) = idleness;
        idleness
    }
}

pub(crate) fn interact(
    [solution_worker, interactor_worker]: [&mut Worker; 2],
    interaction: &Interaction,
) -> Result<InteractionResult, ExecError> {
    let Invocation { args, limits, .. } = interaction.invocation;
    let (solution_state, interactor_state) = (&SideState::default(), &SideState::default());
    let (must_stop, input_was_closed) = (&AtomicBool::new(false), &AtomicBool::new(false));
    let folder = interaction.solution.case_folder(interaction.case_files)?;
    thread::scope(|scope| {
        let (solution_in, interactor_out) = connection(scope, interaction.dialogue, "judge:    ")?;
        let (interactor_in, solution_out) = connection(scope, interaction.dialogue, "solution: ")?;
        let interactor = scope.spawn(move || {
            let (program, limits) = (interaction.interactor, interaction.interactor_limits);
            let launch = program.launch(interaction.interactor_args, limits, None);
            let streams = Streams::Attached { stdin: &interactor_in, stdout: &interactor_out };
            let overseer = &mut |header: &Header| {
                interactor_state.update(header);
                None
            };
            let execution = interactor_worker.supervise(program, launch, limits, streams, overseer);
            let solution_ended_first = input_was_closed.load(SeqCst);
            let accepts = match execution {
                Ok(Execution { ending: Ending::Exited(code), .. }) => {
                    interaction.accepting_codes.contains(&code)
                }
                _ => false,
            };
            must_stop.store(!accepts, SeqCst);
            interactor_state.has_ended.store(true, SeqCst);
            drop(interactor_out);
            discard(interactor_in);
            execution.map(|execution| (execution, solution_ended_first))
        });

        let launch = interaction.solution.launch(args, limits, folder.as_ref().map(|it| &*it.path));
        let streams = Streams::Attached { stdin: &solution_in, stdout: &solution_out };
        let overseer = &mut |header: &Header| {
            let (own, other) = (solution_state.update(header), *locked(&interactor_state.idleness));
            if must_stop.load(SeqCst) {
                return Some(Ending::Crashed("stopped, as the interactor had ended".to_owned()));
            }
            let both_read = own.is_reading && other.is_reading;
            let patience =
                if both_read { READING_PATIENCE } else { IDLE_PATIENCE.max(limits.time) };
            let is_deadlocked =
                own.time.min(other.time) > patience && !interactor_state.has_ended.load(SeqCst);
            is_deadlocked.then_some(Ending::Limit(LimitExceeded::Deadlock))
        };
        let solution =
            solution_worker.supervise(interaction.solution, launch, limits, streams, overseer);
        if solution.as_ref().is_ok_and(|execution| !execution.succeeded()) {
            wait_until_settled(interactor_state);
        }
        input_was_closed.store(true, SeqCst);
        drop(solution_out);
        discard(solution_in);
        let (interactor, solution_ended_first) =
            interactor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(InteractionResult { solution: solution?, interactor, solution_ended_first })
    })
}

/// A solution may print a wrong answer and then crash. Letting the interactor deal with all that
/// was sent makes the blame follow the order of the faults, and not the order of two exits.
fn wait_until_settled(interactor: &SideState) {
    let started = Instant::now();
    // It may have been idle before the last message came, so it is given a few ticks in any case.
    let is_idle = || started.elapsed() > 4 * TICK && locked(&interactor.idleness).time >= 2 * TICK;
    while !interactor.has_ended.load(SeqCst) && !is_idle() && started.elapsed() < IDLE_PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Reads what the other side still writes, so that it is not blocked by a full pipe.
fn discard(mut pipe: File) {
    let _ = io::copy(&mut pipe, &mut io::sink());
}

/// The reading and the writing end of one direction.
fn connection<'s>(
    scope: &'s Scope<'s, '_>,
    dialogue: Option<&'s Mutex<Dialogue>>,
    sender: &'static str,
) -> io::Result<(File, File)> {
    let (mut reader, writer) = sys::pipe()?;
    let Some(dialogue) = dialogue else { return Ok((reader, writer)) };
    let (far_reader, mut forward) = sys::pipe()?;
    scope.spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            locked(dialogue).record(sender, &buffer[..length]);
            let _ = forward.write_all(&buffer[..length]);
        }
    });
    Ok((far_reader, writer))
}
