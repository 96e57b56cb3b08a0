//! Input in, outcome out: worker processes, outside programs and limits.
//!
//! A [`Worker`] is this executable started again. It calls registered solvers, many to a request,
//! and it starts outside programs, which it adopts the orphans of and which, being small, it does
//! not taint with the runner's memory. The runner watches it through `/proc`.
//!
//! All texts pass through in-memory files, so nothing ever blocks on a full pipe, and the results
//! logged before a worker dies can still be read.

#[cfg(not(target_os = "linux"))]
compile_error!("casebook enforces limits through Linux's /proc; on Windows, build it under WSL");

mod batch;
mod buffer;
mod calls;
mod channels;
mod child;
mod command;
mod contest;
mod interrupt;
mod log;
mod outcome;
mod process;
mod procfs;
mod program;
mod protocol;
mod watchdog;
mod worker;

pub(crate) use buffer::reserve;
pub(crate) use calls::Job;
pub(crate) use child::serve_if_worker;
pub(crate) use command::CommandLine;
pub(crate) use contest::ContestFiles;
pub(crate) use interrupt::{Cancel, Signal, exit_on_signal, finish_on_signal, interruption};
pub(crate) use outcome::{
    Breach, Ending, ExecError, Execution, Exit, Limits, OUTPUT_LIMIT, Outcome,
};
pub(crate) use program::Program;
pub(crate) use worker::Worker;
