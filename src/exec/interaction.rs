//! Runs a solution and an interactor together, with each one's output as the other's input.
//!
//! The runner keeps its own copy of each end of both pipes. So neither side gets SIGPIPE, and
//! neither sees the end of its input until the runner has noted how the other side ended.
//!
//! Two programs that both wait are soon stopped. If the cause may have been an interactor that
//! sleeps, or replies that have filled a pipe, the result says so, and a patient run can settle it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::log::Header;
use super::protocol::TICK;
use super::relay::{Dialogue, relayed};
use super::running::{Streams, Workplace};
use super::{ExecError, Program, Worker};
use crate::model::{Ending, Execution, Invocation, LimitExceeded, Limits};
use crate::sys::{self, locked};

/// Two programs that are known to be reading, each in its only thread, are deadlocked after this long.
const READING_PATIENCE: Duration = Duration::from_millis(400);
/// Otherwise one may only be asleep, so they get this long, or the time limit if that is longer.
const IDLE_PATIENCE: Duration = Duration::from_secs(2);
/// An interactor that was waiting for input stirs within this time once that input has ended.
const REACTION_TIME: Duration = Duration::from_millis(300);

pub(crate) struct Interaction<'a> {
    pub solution: &'a Program,
    pub invocation: Invocation<'a>,
    pub case_files: Option<&'a Path>,
    pub interactor: &'a Program,
    pub interactor_args: &'a [OsString],
    /// The temporary folder that holds the files which those arguments name.
    pub interactor_folder: &'a Path,
    pub interactor_limits: Limits,
    /// The exit codes with which the interactor lets the solution finish.
    pub accepting_codes: &'a [i32],
    /// Recording passes every message through the runner, which about doubles its cost.
    pub dialogue: Option<&'a Mutex<Dialogue>>,
    pub patience: Patience,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patience {
    Usual,
    /// The interactor may sleep for its whole time limit, and the runner holds the replies that the
    /// solution has not read.
    Full,
}

pub(crate) struct InteractionResult {
    pub solution: Execution,
    pub interactor: Execution,
    pub solution_ended_first: bool,
    /// The solution was stopped for waiting, which may not have been its own fault.
    pub is_doubtful: bool,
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
    /// A program that wakes from a sleep may start to read unseen, so this time is kept apart.
    reading_time: Duration,
    has_other_threads: bool,
}

impl Idleness {
    fn is_reading(self) -> bool {
        !self.reading_time.is_zero()
    }
}

impl SideState {
    fn update(&self, header: &Header) -> Idleness {
        let idleness = Idleness {
            time: TICK * header.idle_ticks.load(SeqCst),
            reading_time: TICK * header.reading_ticks.load(SeqCst),
            has_other_threads: header.has_other_threads.load(SeqCst),
        };
        *locked(&self.idleness) = idleness;
        idleness
    }
}

/// What the two threads share.
#[derive(Default)]
struct State {
    solution: SideState,
    interactor: SideState,
    solution_must_stop: AtomicBool,
    interactor_must_stop: AtomicBool,
    input_was_closed: AtomicBool,
    /// The runner's copy of the end that the interactor writes to.
    interactor_output: Mutex<Option<File>>,
}

pub(crate) fn interact(
    [solution_worker, interactor_worker]: [&mut Worker; 2],
    interaction: &Interaction,
) -> Result<InteractionResult, ExecError> {
    let Invocation { args, limits, .. } = interaction.invocation;
    let state = &State::default();
    let folder = interaction.solution.case_folder(interaction.case_files, &mut None)?;
    let is_patient = interaction.patience == Patience::Full;
    thread::scope(|scope| {
        let dialogue = interaction.dialogue;
        let (solution_in, interactor_out) = if is_patient || dialogue.is_some() {
            relayed(scope, dialogue, "judge:    ")?
        } else {
            sys::pipe()?
        };
        let (interactor_in, solution_out) =
            if dialogue.is_some() { relayed(scope, dialogue, "solution: ")? } else { sys::pipe()? };
        let own_output = solution_out.try_clone()?;
        *locked(&state.interactor_output) = Some(interactor_out.try_clone()?);
        let interactor = scope.spawn(move || {
            run_interactor(interactor_worker, interaction, state, [interactor_in, interactor_out])
        });

        let launch = interaction.solution.launch(args, limits, folder.as_ref().map(|it| &*it.root));
        let streams = Streams::Attached { stdin: &solution_in, stdout: own_output };
        let overseer = &mut |header: &Header| oversee_solution(header, interaction, state);
        let solution = solution_worker.supervise(
            interaction.solution,
            launch,
            Workplace::of(folder.as_ref()),
            limits,
            streams,
            overseer,
        );
        let was_waiting = solution.as_ref().is_ok_and(|execution| execution.was_stopped_waiting());
        let [own, other] = [&state.solution, &state.interactor].map(|it| *locked(&it.idleness));
        if solution.as_ref().is_ok_and(|execution| !execution.succeeded()) {
            wait_until_settled(&state.interactor);
        }
        state.input_was_closed.store(true, SeqCst);
        drop(solution_out);
        let unread = scope.spawn(|| discard(solution_in));
        let is_asleep = was_waiting && !other.is_reading() && !stirs(&state.interactor);
        state.interactor_must_stop.store(is_asleep, SeqCst);
        let (interactor, solution_ended_first) = join(interactor)?;
        let may_have_been_slow =
            (own.is_reading() && !other.is_reading()) || interaction.accepts(&interactor);
        Ok(InteractionResult {
            solution: solution?,
            interactor,
            solution_ended_first: solution_ended_first && !is_asleep,
            is_doubtful: was_waiting && (join(unread) > 0 || is_asleep || may_have_been_slow),
        })
    })
}

impl Interaction<'_> {
    fn accepts(&self, interactor: &Execution) -> bool {
        matches!(interactor.ending, Ending::Exited(code) if self.accepting_codes.contains(&code))
    }
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Also tells whether the solution had ended before the interactor did.
fn run_interactor(
    worker: &mut Worker,
    interaction: &Interaction,
    state: &State,
    [stdin, stdout]: [File; 2],
) -> Result<(Execution, bool), ExecError> {
    let (program, limits) = (interaction.interactor, interaction.interactor_limits);
    let launch = program.launch(interaction.interactor_args, limits, None);
    let overseer = &mut |header: &Header| {
        state.interactor.update(header);
        let why = "it was asleep, and neither read nor wrote while the solution waited";
        state.interactor_must_stop.load(SeqCst).then(|| Ending::Crashed(why.to_owned()))
    };
    let streams = Streams::Attached { stdin: &stdin, stdout };
    let execution = worker.supervise(
        program,
        launch,
        Workplace::Folder(interaction.interactor_folder),
        limits,
        streams,
        overseer,
    );
    let solution_ended_first = state.input_was_closed.load(SeqCst);
    let accepts = execution.as_ref().is_ok_and(|it| interaction.accepts(it));
    state.solution_must_stop.store(!accepts, SeqCst);
    state.interactor.has_ended.store(true, SeqCst);
    *locked(&state.interactor_output) = None;
    discard(stdin);
    execution.map(|execution| (execution, solution_ended_first))
}

fn oversee_solution(header: &Header, interaction: &Interaction, state: &State) -> Option<Ending> {
    let (own, other) = (state.solution.update(header), *locked(&state.interactor.idleness));
    if state.solution_must_stop.load(SeqCst) {
        return Some(Ending::Crashed("stopped, as the interactor had ended".to_owned()));
    }
    // An interactor may close its output to tell the solution that there is no more input.
    if own.time.min(other.time) > READING_PATIENCE / 4 {
        *locked(&state.interactor_output) = None;
    }
    let is_running = !state.interactor.has_ended.load(SeqCst);
    let is_patient = interaction.patience == Patience::Full;
    let is_interactors_turn =
        !other.is_reading() && (own.is_reading() || other.time.is_zero() || is_patient);
    header.is_excused.store(is_running && !own.time.is_zero() && is_interactors_turn, SeqCst);
    let patience = if is_patient && !other.is_reading() {
        interaction.interactor_limits.time
    } else {
        IDLE_PATIENCE.max(interaction.invocation.limits.time)
    };
    let is_deadlock = if !own.is_reading() || !other.is_reading() {
        own.time.min(other.time) > patience
    } else if own.has_other_threads || other.has_other_threads {
        own.reading_time.min(other.reading_time) > patience
    } else {
        own.reading_time.min(other.reading_time) > READING_PATIENCE
    };
    (is_running && is_deadlock).then_some(Ending::Limit(LimitExceeded::Deadlock))
}

/// Whether the interactor does anything at all, now that its input has ended.
fn stirs(interactor: &SideState) -> bool {
    let (started, idle_before) = (Instant::now(), locked(&interactor.idleness).time);
    while started.elapsed() < REACTION_TIME {
        if interactor.has_ended.load(SeqCst) || locked(&interactor.idleness).time <= idle_before / 2
        {
            return true;
        }
        thread::sleep(Duration::from_millis(1));
    }
    false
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

/// Reads what the other side still writes, so that it is not blocked by a full pipe. Gives its length.
fn discard(mut pipe: File) -> u64 {
    io::copy(&mut pipe, &mut io::sink()).unwrap_or(0)
}
