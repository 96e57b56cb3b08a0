//! The limits that a case runs under, and the ways in which it can end.

use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::solver::InputError;
use crate::units::{show_size, show_time};

/// The most that a case may output.
pub(crate) const OUTPUT_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub const NONE: Self = Self { time: Duration::MAX, memory: u64::MAX, output: u64::MAX };

    /// For what serves a case but is not on trial: a checker, a generator, a marker.
    pub const HELPER: Self = Self::new(Duration::from_secs(10), 2 << 30);

    pub const fn new(time: Duration, memory: u64) -> Self {
        Self { time, memory, output: OUTPUT_LIMIT }
    }

    /// These limits for a solver compiled into this executable, which a debug build slows down.
    pub(super) fn for_this_build(self) -> Self {
        let slowdown = if cfg!(debug_assertions) { 10 } else { 1 };
        Self { time: self.time.saturating_mul(slowdown), ..self }
    }

    pub(super) fn wall_clock_cap(self) -> Duration {
        self.time.saturating_mul(3).saturating_add(Duration::from_secs(5))
    }

    /// The limit, if any, that a case with this usage broke.
    pub(super) fn breach(self, time: Duration, memory: u64, output: u64) -> Option<Breach> {
        if memory > self.memory {
            Some(Breach::Memory { limit: self.memory, mostly_stack: false })
        } else if output > self.output {
            Some(Breach::Output { limit: self.output })
        } else {
            (time > self.time).then_some(Breach::CpuTime { limit: self.time })
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breach {
    CpuTime {
        limit: Duration,
    },
    WallClock {
        cap: Duration,
    },
    Memory {
        limit: u64,
        mostly_stack: bool,
    },
    /// The system refused to allocate what was asked for.
    Allocation,
    Output {
        limit: u64,
    },
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CpuTime { limit } => write!(f, "over the time limit of {}", show_time(limit)),
            Self::WallClock { cap } => write!(
                f,
                "over the time limit: asleep or blocked at the wall-clock cap of {}",
                show_time(cap)
            ),
            Self::Memory { limit, mostly_stack } => {
                let cause = if mostly_stack { ", mostly in stack: endless recursion?" } else { "" };
                write!(f, "over the memory limit of {}{cause}", show_size(limit))
            }
            Self::Allocation => write!(f, "over the memory limit: an allocation failed"),
            Self::Output { limit } => write!(f, "over the output limit of {}", show_size(limit)),
        }
    }
}

/// How a process ended by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
}

impl From<std::process::ExitStatus> for Exit {
    fn from(status: std::process::ExitStatus) -> Self {
        use std::os::unix::process::ExitStatusExt;
        status.signal().map_or(Self::Code(status.code().unwrap_or(0)), Self::Signal)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Code(code) => write!(f, "exited with code {code}"),
            Self::Signal(signal) => {
                let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
                let meaning = match signal {
                    libc::SIGSEGV => ", a bad memory access or a stack overflow",
                    libc::SIGABRT => ", an abort",
                    libc::SIGFPE => ", usually a division by zero",
                    _ => "",
                };
                write!(f, "killed by {name} (signal {signal}){meaning}")
            }
        }
    }
}

/// How a command ended, before anything is made of its exit code.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    Exit(Exit),
    Limit(Breach),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(exit) => exit.fmt(f),
            Self::Limit(breach) => breach.fmt(f),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Outcome {
    Answer(Vec<u8>),
    /// The program ended well but left no output file, or the solver lacks the method called.
    NoAnswer(String),
    Rejected(InputError),
    Crashed(String),
    Limit(Breach),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(_) => f.write_str("answered"),
            Self::NoAnswer(reason) => f.write_str(reason),
            Self::Rejected(error) => write!(f, "input rejected: {error}"),
            Self::Crashed(cause) => write!(f, "crash: {cause}"),
            Self::Limit(breach) => breach.fmt(f),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Execution {
    pub outcome: Outcome,
    pub time: Duration,
    /// Peak memory. Unknown for a registered solver that used too little to measure.
    pub memory: Option<u64>,
    /// The ends of whatever was printed besides the answer.
    pub printed: Vec<u8>,
}

/// Why there is no outcome. None of these is the solver's fault.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExecError {
    #[error("the run was stopped")]
    Cancelled,
    #[error("cannot start `{command}`: {reason}")]
    CannotStart { command: String, reason: String },
    #[error("cannot run a worker process: {0}")]
    Worker(#[from] io::Error),
}
