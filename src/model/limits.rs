//! The limits that a case runs under.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::{show_size, show_time};

/// The most that a case may output.
pub(crate) const OUTPUT_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// CPU time.
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub const NONE: Self = Self { time: Duration::MAX, memory: u64::MAX, output: u64::MAX };

    /// For a program that serves a case but is not judged, such as a checker or a generator.
    pub const HELPER: Self = Self::new(Duration::from_secs(10), 2 << 30);

    pub const fn new(time: Duration, memory: u64) -> Self {
        Self { time, memory, output: OUTPUT_LIMIT }
    }

    /// How long a case may sleep or be blocked, which uses no CPU time.
    pub fn wall_clock_cap(self) -> Duration {
        self.time.saturating_mul(3).saturating_add(Duration::from_secs(5))
    }

    /// The limit, if any, that a case with this usage exceeded.
    pub fn check(self, time: Duration, memory: u64, output: u64) -> Option<LimitExceeded> {
        if memory > self.memory {
            Some(LimitExceeded::Memory { limit: self.memory, mostly_stack: false })
        } else if output > self.output {
            Some(LimitExceeded::Output { limit: self.output })
        } else {
            (time > self.time).then_some(LimitExceeded::CpuTime { limit: self.time })
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum LimitExceeded {
    CpuTime {
        limit: Duration,
    },
    WallClock {
        cap: Duration,
    },
    /// The solution and the interactor were each waiting for the other.
    Deadlock,
    Memory {
        limit: u64,
        mostly_stack: bool,
    },
    /// The system or the language's runtime refused to allocate what was asked for.
    Allocation,
    Output {
        limit: u64,
    },
    /// These three are the sandbox's bounds.
    Written {
        limit: u64,
    },
    Processes {
        limit: usize,
    },
    Threads {
        limit: usize,
    },
}

impl fmt::Display for LimitExceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CpuTime { limit } => write!(f, "over the time limit of {}", show_time(limit)),
            Self::WallClock { cap } => write!(
                f,
                "over the time limit: asleep or blocked at the wall-clock cap of {}",
                show_time(cap)
            ),
            Self::Deadlock => {
                write!(f, "over the time limit: it and the interactor each wait for the other")
            }
            Self::Memory { limit, mostly_stack } => {
                let cause = if mostly_stack { ", mostly in stack: endless recursion?" } else { "" };
                write!(f, "over the memory limit of {}{cause}", show_size(limit))
            }
            Self::Allocation => write!(f, "over the memory limit: an allocation failed"),
            Self::Output { limit } => write!(f, "over the output limit of {}", show_size(limit)),
            Self::Written { limit } => write!(f, "wrote more than {} of files", show_size(limit)),
            Self::Processes { limit } => write!(f, "had more than {limit} processes at once"),
            Self::Threads { limit } => write!(f, "had more than {limit} threads at once"),
        }
    }
}
