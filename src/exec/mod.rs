//! An invocation in, an execution out: worker processes, outside programs and their limits.
//!
//! A [`Worker`] is this executable started again. It calls registered solvers, many to a request,
//! and holds them to their limits. It also starts outside programs, because Linux counts a parent's
//! memory in its child's peak and a worker is small.

mod batch;
mod build;
mod calls;
mod capture;
mod child;
mod command;
mod folder;
mod interaction;
mod jvm;
mod log;
mod missing_library;
mod parallel;
mod process;
mod program;
mod project_copy;
mod protocol;
mod relay;
mod running;
mod sandbox;
mod script;
mod surroundings;
mod word;
mod worker;

pub(crate) use build::{
    BuildError, BuildListener, BuildNotice, LanguageTable, Profile, failure_of,
};
pub(crate) use calls::Reply;
pub(crate) use child::{serve_if_worker, solve_in_this_process};
pub(crate) use command::{CommandLine, all_on_path, find_on_path, shell_word};
pub(crate) use folder::CaseFolder;
pub(crate) use interaction::{Interaction, Patience, interact};
pub(crate) use missing_library::speaks_of_missing_library;
pub(crate) use parallel::in_parallel;
pub(crate) use process::Host;
pub(crate) use program::{CrashCause, CrashReader, Isolation, Program};
pub(crate) use project_copy::ProjectCopy;
pub(crate) use relay::Dialogue;
pub(crate) use sandbox::{Access, Author, Sandbox, Task, can_confine, hint_on_refusal};
pub(crate) use script::Shebang;
pub(crate) use word::Word;
pub(crate) use worker::{Cancel, ExecError, Worker};
