//! Turns a command or some source files into a program that is ready to run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manifest::{Manifest, TargetKind};
use super::{Builder, ProblemConfig, cargo};
use crate::exec::{BuildError, CommandLine, Program, Shebang, Word, Worker, find_on_path};
use crate::files::name_of;
use crate::sys;
use crate::toolchain::compile::Compilation;
use crate::toolchain::debug::{self, Sanitizers};
use crate::toolchain::tools::Tool;
use crate::toolchain::{Role, Sources, cached_build};

impl Builder {
    /// The program for a command, whose first word may be a source file or a folder of them.
    pub fn program(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
    ) -> Result<Program, BuildError> {
        self.program_from(worker, command, Sources { allows_scripts: true, ..Sources::default() })
    }

    /// The same for one of a problem's solutions.
    pub fn solution_program(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        problem: &ProblemConfig,
    ) -> Result<Program, BuildError> {
        let options =
            Sources { allows_scripts: true, is_debug: problem.is_debug, ..Sources::default() };
        self.program_from(worker, command, options)
    }

    /// `options` say how to build it, if it turns out to be source files.
    pub fn program_from(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        options: Sources,
    ) -> Result<Program, BuildError> {
        let (path, name) = (command.first_path(), &command.words()[0]);
        let is_bare =
            Path::new(name).components().count() == 1 && !matches!(name.as_str(), "." | "..");
        let is_installed = || is_bare && find_on_path(name).is_some();
        let mut words = command.program_words();
        if (self.languages.is_source(&path) && path.is_file()) || (path.is_dir() && !is_installed())
        {
            let mut program = self.build(worker, &Sources { path, ..options })?;
            program.words.extend(words.split_off(1));
            program.name = command.to_string();
            program.folder = command.folder().to_owned();
            return Ok(program);
        } else if is_bare && let Some(own) = self.cargo_binary(worker, name, command.folder())? {
            words[0] = own.into();
        } else if is_bare && sys::is_executable(&path) && !is_installed() {
            words[0] = std::path::absolute(path)?.into();
        }
        Ok(Program::new(command.to_string(), words, command.folder()))
    }

    pub fn build(&self, worker: &mut Worker, sources: &Sources) -> Result<Program, BuildError> {
        let path = &sources.path;
        let is_executable = sys::is_executable(path);
        let shebang = if is_executable { Shebang::of(path) } else { None };
        let script = shebang.and_then(|it| Some((it.interpreter_path()?, it.words)));
        // Some file systems mark every file as executable, so that alone does not make a source a script.
        let runs_as_it_is = is_executable
            && (!self.languages.is_source(path) || (script.is_some() && sources.package.is_none()));
        if runs_as_it_is {
            let mut words = vec![std::path::absolute(path)?.into()];
            if let Some((interpreter, command)) = script {
                let options = self.python_options(worker, &Tool::at(interpreter, ""), sources)?;
                if !options.is_empty() {
                    words.splice(..0, command.into_iter().map(Word::from).chain(options));
                }
            }
            let mut program = Program::new(name_of(path), words, "".as_ref());
            program.version = format!("{:?}", sys::file_version(&path.metadata()?));
            return Ok(program);
        }
        let compilation = Compilation::plan(self, worker, sources)?;
        let build = cached_build::build(&compilation, worker)?;
        let words = compilation.run_words(worker, &build.folder)?;
        let mut program = Program::new(name_of(path), words, "".as_ref());
        program.version = build.version;
        if !compilation.debug_options(Sanitizers::Used).is_empty() {
            debug::prepare(&mut program, compilation.files.files.values().cloned().collect());
        }
        if sources.package.is_some() || sources.role == Role::ContestSubmission {
            program.own_files = Arc::new(compilation.own_files(&build.folder));
        }
        Ok(program)
    }

    fn cargo_binary(
        &self,
        worker: &mut Worker,
        name: &str,
        folder: &Path,
    ) -> Result<Option<PathBuf>, BuildError> {
        if let Some(built) = cargo::built_for_tests(name) {
            return Ok(Some(built));
        }
        let manifest = Manifest::read(folder);
        let target = manifest.find(TargetKind::Binary, name).filter(|it| it.name == name);
        target.map(|target| self.cargo_executable(worker, target)).transpose()
    }
}
