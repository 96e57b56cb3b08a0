//! A long-lived worker, which is started when first needed and replaced when it dies.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::CaseFolder;
use super::process::{Host, Process};
use crate::model::{Ending, NotRun};
use crate::sys::{Exit, TemporaryFolder, interruption};
use crate::text::Excerpt;

/// How long whatever precedes `casebook::main` may take in a worker.
const STARTUP_LIMIT: Duration = Duration::from_secs(120);

const WITHOUT_SANDBOX: &str = "  `--no-sandbox`, or CASEBOOK_NO_SANDBOX=1, runs the programs with your rights. They can then read the\n  answers and your own files, change or delete them, and use the network.";

/// Why there is no execution at all. None of these is the solution's fault.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExecError {
    #[error("the run was stopped")]
    Cancelled,
    #[error("cannot run a case: {0}{hint}", hint = hint_for(.0))]
    Io(#[from] io::Error),
    #[error("this run needs the sandbox, and there is none here: {0}\n{WITHOUT_SANDBOX}")]
    NoSandbox(String),
}

fn hint_for(error: &io::Error) -> &'static str {
    if error.kind() == io::ErrorKind::FileTooLarge { "; is `ulimit -f` set?" } else { "" }
}

/// Tells the workers that share it to drop what they are running. Ctrl-C sets every one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, SeqCst);
    }

    pub fn check(&self) -> Result<(), ExecError> {
        let is_set = self.0.load(SeqCst) || interruption().is_some();
        if is_set { Err(ExecError::Cancelled) } else { Ok(()) }
    }
}

#[derive(Default)]
pub(crate) struct Worker {
    pub(super) idle: Option<Process>,
    pub(super) cancel: Cancel,
    pub(super) launches: u8,
    /// The folder of the last case that had files, for the next to take over.
    pub spare_folder: Option<CaseFolder>,
    /// The home of a confined program that has no folder to write in. It is kept while it stays empty.
    pub(super) spare_home: Option<TemporaryFolder>,
}

impl Worker {
    pub fn new(cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..Self::default() }
    }

    /// A process that is ready for a request. Dropping it ends it, unless it is put back in `idle`.
    pub(super) fn take(&mut self, host: Option<Arc<Host>>) -> Result<Process, ExecError> {
        self.cancel.check()?;
        if let Some(mut process) = self.idle.take()
            && process.host == host
            && !process.os.has_ended()
        {
            process.begin_request()?;
            return Ok(process);
        }
        let mut process = Process::spawn(host)?;
        let started = Instant::now();
        while !process.wait() {
            self.cancel.check()?;
            if started.elapsed() > STARTUP_LIMIT {
                return Err(worker_fault("hung while starting"));
            }
        }
        if process.reply().is_none() {
            let exit = process.end();
            let last_words = Excerpt::of_log(&process.printed_from(0)?).on_new_lines();
            return Err(worker_fault(format!("{exit} while starting{last_words}")));
        }
        process.begin_request()?;
        Ok(process)
    }
}

pub(super) fn worker_fault(what: impl std::fmt::Display) -> ExecError {
    io::Error::other(format!("a worker {what}")).into()
}

/// The ending of a case whose worker was ended by something other than that case.
pub(super) fn lost_worker(exit: &Exit, cancel: &Cancel) -> Result<Ending, ExecError> {
    // The same signal may be on its way to the runner, and then the case is simply unfinished.
    std::thread::sleep(Duration::from_millis(50));
    cancel.check()?;
    Ok(Ending::NotRun(NotRun::WorkerStopped(exit.clone())))
}
