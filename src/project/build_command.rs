//! Runs a problem's own `build` command, once however many problems or tests need it.

use std::io::{Read, Seek, Write};
use std::time::Duration;

use super::ProblemConfig;
use super::builder::{BuildError, BuildNotice, Builder, failure_of};
use super::cache::{cache_folder, fingerprint, open_lock};
use crate::exec::{CommandLine, ExecError, Program, Worker};
use crate::model::{Execution, Limits};
use crate::sys::{self, Lock, locked};

const LIMITS: Limits = Limits::new(Duration::from_secs(600), u64::MAX);

impl Builder {
    /// A command that fails is not an error here. Its problem learns of that when it is set up.
    pub fn run_build_commands(&self, problems: &[ProblemConfig]) -> Result<(), ExecError> {
        let mut worker = Worker::default();
        for command in problems.iter().filter_map(|problem| problem.commands.build.as_ref()) {
            if let Err(BuildError::Exec(error)) = self.run_build_command(&mut worker, command) {
                return Err(error);
            }
        }
        Ok(())
    }

    pub(super) fn run_build_command(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
    ) -> Result<(), BuildError> {
        // The lock is held throughout, as two commands such as `make a` and `make b` may collide.
        let mut done = locked(&self.commands_run);
        let failure = match done.iter().find(|(other, _)| other == command) {
            Some((_, failure)) => failure.clone(),
            None => {
                let failure = once_across_processes(command, || {
                    self.run(worker, &Program::of_command(command)).map(drop)
                })?;
                done.push((command.clone(), failure.clone()));
                failure
            }
        };
        failure.map_or(Ok(()), |failure| Err(BuildError::Failed(failure)))
    }

    /// Runs a command that builds something, and gives its execution if it succeeded.
    pub(super) fn run(
        &self,
        worker: &mut Worker,
        program: &Program,
    ) -> Result<Execution, BuildError> {
        self.announce(&program.name);
        let execution = worker.run_helper(program, &[""; 0], &Default::default(), LIMITS)?;
        if !execution.succeeded() {
            return Err(BuildError::Failed(failure_of(&format!("`{}`", program.name), &execution)));
        }
        (self.notify)(BuildNotice::Output(
            &program.name,
            &[&*execution.stdout, &execution.stderr].concat(),
        ));
        Ok(execution)
    }
}

/// nextest starts a process for each test. The first to get here builds, and the others of the
/// same run wait for it and take its outcome. That is the reason why it failed, if it did.
fn once_across_processes(
    command: &CommandLine,
    build: impl FnOnce() -> Result<(), BuildError>,
) -> Result<Option<String>, BuildError> {
    let run = std::env::var("NEXTEST_RUN_ID").ok();
    let mut record = run.as_ref().and_then(|_| {
        let folder = sys::resolve(&command.folder().join(".")).ok()?;
        let name = format!(
            "casebook-{}",
            fingerprint([folder.as_os_str().as_encoded_bytes(), command.to_string().as_bytes()])
        );
        let usable = |folder: std::path::PathBuf| {
            std::fs::create_dir_all(&folder)
                .and_then(|()| open_lock(&folder.join(&name), Lock::Exclusive))
                .ok()
        };
        cache_folder()
            .and_then(|cache| usable(cache.join("commands")))
            .or_else(|| usable(std::env::temp_dir()))
    });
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
        let text = heading + failure.as_deref().unwrap_or_default();
        file.set_len(0)
            .and_then(|()| file.rewind())
            .and_then(|()| file.write_all(text.as_bytes()))?;
    }
    Ok(failure)
}
