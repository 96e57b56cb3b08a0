//! Has Cargo build the package's own targets, so that a command can name one without its path.

use std::env;
use std::path::{Path, PathBuf};

use super::manifest::{CargoTarget, Manifest, TargetKind};
use super::{Builder, ProblemConfig};
use crate::exec::{BuildError, ExecError, Program, Word, Worker};
use crate::sys::{self, locked};

/// The binary that Cargo has built for the tests that are running, if this is one of them.
fn built_for_tests(name: &str) -> Option<PathBuf> {
    let named = env::var_os(format!("CARGO_BIN_EXE_{name}")).map(PathBuf::from);
    named.or_else(|| {
        let executable = env::current_exe().ok()?;
        let folder = executable.parent().filter(|folder| folder.ends_with("deps"))?;
        sys::executable_at(&folder.parent()?.join(name))
    })
}

impl Builder<'_> {
    /// Builds the targets of all these problems at once, as each call of Cargo takes a while even if
    /// it has nothing to do. If that fails, each problem learns of its own fault when it is set up.
    pub fn build_cargo_targets(&self, problems: &[ProblemConfig]) -> Result<(), ExecError> {
        let targets = problems.iter().filter_map(|problem| problem.program.cargo_target.as_ref());
        let targets = Vec::from_iter(targets.filter(|it| self.already_built(it).is_none()));
        if targets.len() > 1
            && let Err(BuildError::Exec(error)) = self.call_cargo(&mut Worker::default(), &targets)
        {
            return Err(error);
        }
        Ok(())
    }

    /// The binary of exactly this name, if the package in the folder has one.
    pub(super) fn cargo_binary(
        &self,
        worker: &mut Worker,
        name: &str,
        folder: &Path,
    ) -> Result<Option<PathBuf>, BuildError> {
        if let Some(built) = built_for_tests(name) {
            return Ok(Some(built));
        }
        let manifest = Manifest::read(folder);
        let target = manifest.find(TargetKind::Binary, name).filter(|target| target.name == name);
        target.map(|target| self.cargo_executable(worker, target)).transpose()
    }

    pub(super) fn cargo_executable(
        &self,
        worker: &mut Worker,
        target: &CargoTarget,
    ) -> Result<PathBuf, BuildError> {
        if self.already_built(target).is_none() {
            self.call_cargo(worker, &[target])?;
        }
        let why = || BuildError::Failed(format!("Cargo made no executable for `{}`", target.name));
        self.already_built(target).ok_or_else(why)
    }

    fn already_built(&self, target: &CargoTarget) -> Option<PathBuf> {
        let for_tests =
            if target.kind == TargetKind::Binary { built_for_tests(&target.name) } else { None };
        for_tests.or_else(|| locked(&self.cargo_built).get(target).cloned())
    }

    /// The targets are all of one package.
    fn call_cargo(&self, worker: &mut Worker, targets: &[&CargoTarget]) -> Result<(), BuildError> {
        let flags = Vec::from_iter(
            targets.iter().flat_map(|it| [format!("--{}", it.kind.word()), it.name.clone()]),
        );
        let verb = if targets[0].kind == TargetKind::Test { "test --no-run" } else { "build" };
        let mut words = vec![Word::from(env::var_os("CARGO").unwrap_or("cargo".into()))];
        words.extend(
            verb.split(' ').chain(["--message-format", "json-render-diagnostics"]).map(Into::into),
        );
        words.extend(flags.iter().chain(&self.project.cargo.options).map(Into::into));
        let shown = if targets.len() == 1 {
            format!("cargo {verb} {}", flags.join(" "))
        } else {
            format!("cargo {verb}")
        };
        let program = Program::new(shown, words, &targets[0].folder);
        let mut execution = self.run(worker, &program)?;
        // What Cargo has to tell the user is on its standard error, and would be lost among the JSON.
        let json = std::mem::take(&mut execution.stdout);
        self.report_build(&program, &execution)?;

        let lines = json.split(|&byte| byte == b'\n');
        for message in lines.flat_map(serde_json::from_slice::<serde_json::Value>) {
            let (made, executable) = (&message["target"], message["executable"].as_str());
            let target = targets
                .iter()
                .find(|it| made["name"] == it.name && made["kind"][0] == it.kind.word());
            locked(&self.cargo_built)
                .extend(target.zip(executable).map(|(it, path)| ((*it).clone(), path.into())));
        }
        Ok(())
    }
}
