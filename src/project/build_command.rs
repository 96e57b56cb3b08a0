//! Runs a problem's own `build` command, once however many problems or tests need it.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::time::Duration;

use super::ProblemConfig;
use super::builder::Builder;
use crate::exec::{BuildError, BuildNotice, CommandLine, ExecError, Program, Worker, failure_of};
use crate::files::{cache_folder, open_lock, resolve_folder};
use crate::model::{Execution, Limits};
use crate::sys::{Lock, locked};
use crate::text::fingerprint;

const LIMITS: Limits = Limits::new(Duration::from_secs(600), u64::MAX);

impl Builder<'_> {
    /// A command that fails is not an error here. Its problem learns of that when it is set up.
    pub fn run_build_commands(&self, problems: &[ProblemConfig]) -> Result<(), ExecError> {
        let mut worker = Worker::default();
        for problem in problems {
            if let Some(command) = &problem.commands.build
                && let Err(BuildError::Exec(error)) =
                    self.run_build_command(&mut worker, problem, command)
            {
                return Err(error);
            }
        }
        Ok(())
    }

    pub(super) fn run_build_command(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
        command: &CommandLine,
    ) -> Result<(), BuildError> {
        let (command, copy) = (&self.after_build(problem, command)?, self.build_copy(problem)?);
        // The lock is held throughout, as two commands such as `make a` and `make b` may collide.
        let mut done = locked(&self.commands_run);
        let failure = if let Some((_, failure)) = done.iter().find(|(other, _)| other == command) {
            failure.clone()
        } else {
            let sandbox = self.sandbox_of(problem)?;
            let mut program = Program::of_command(command).confined_to(sandbox.as_ref());
            program.allow_paths_of(command);
            if let Some(copy) = copy {
                program.change_access(|access| access.allow_building_in(copy));
            }
            let build = || self.report_build(&program, &self.run(worker, &program)?);
            let failure = once_across_processes(command, build)?;
            done.push((command.clone(), failure.clone()));
            failure
        };
        failure.map_or(Ok(()), |failure| Err(BuildError::Failed(failure)))
    }

    /// Runs a command that builds something.
    pub(super) fn run(
        &self,
        worker: &mut Worker,
        program: &Program,
    ) -> Result<Execution, ExecError> {
        (self.notify)(BuildNotice::Started(&program.name));
        worker.run_helper(program, &[""; 0], &Default::default(), LIMITS)
    }

    /// Passes on what a build printed, as an error if it failed and otherwise as a notice.
    pub(super) fn report_build(
        &self,
        program: &Program,
        execution: &Execution,
    ) -> Result<(), BuildError> {
        if !execution.succeeded() {
            return Err(BuildError::Failed(failure_of(&format!("`{}`", program.name), execution)));
        }
        (self.notify)(BuildNotice::Output(&program.name, &execution.build_log()));
        Ok(())
    }
}

/// nextest starts a process for each test. The first to get here builds, and the others of the
/// same run wait for it and take its outcome. That is the reason why it failed, if it did.
fn once_across_processes(
    command: &CommandLine,
    build: impl FnOnce() -> Result<(), BuildError>,
) -> Result<Option<String>, BuildError> {
    let run = std::env::var("NEXTEST_RUN_ID").ok();
    let mut record = if run.is_some() { open_record(command) } else { None };
    let (heading, mut recorded) = (format!("{}\n", run.unwrap_or_default()), String::new());
    if let Some(file) = &mut record
        && file.read_to_string(&mut recorded).is_ok()
        && let Some(failure) = recorded.strip_prefix(&heading)
    {
        return Ok((!failure.is_empty()).then(|| failure.to_owned()));
    }
    let failure = match build() {
        Err(BuildError::Failed(failure)) => Some(failure),
        other => other.map(|()| None)?,
    };
    if let Some(file) = &mut record {
        file.set_len(0)?;
        file.rewind()?;
        file.write_all((heading + failure.as_deref().unwrap_or_default()).as_bytes())?;
    }
    Ok(failure)
}

/// Waits for the lock of the file in which a command's outcome is kept.
fn open_record(command: &CommandLine) -> Option<File> {
    let home = resolve_folder(command.folder()).ok()?;
    let key = fingerprint([home.as_os_str().as_encoded_bytes(), command.to_string().as_bytes()]);
    let in_cache = cache_folder().map(|cache| cache.join("commands"));
    in_cache.into_iter().chain([std::env::temp_dir()]).find_map(|folder| {
        fs::create_dir_all(&folder).ok()?;
        open_lock(&folder.join(format!("casebook-{key}")), Lock::Exclusive).ok()
    })
}
