//! Turns some source files into a program that is ready to run.

use std::sync::Arc;

use super::blame::{check_interpreter, check_libraries};
use super::compile::Compilation;
use super::confine::allow_own_library;
use super::debug::{self, Sanitizers};
use super::tools::Tool;
use super::{BuildPurpose, Sources, Toolchain, cached_build, java};
use crate::exec::{BuildError, CommandLine, Profile, Program, Sandbox, Shebang, Word, Worker};
use crate::files::name_of;
use crate::sys;

impl Toolchain {
    /// Builds a command's first word, if that is a source file or a folder of them. `options` say how.
    pub fn program_with(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        options: Sources,
        sandbox: Option<&Sandbox>,
    ) -> Result<Option<Program>, BuildError> {
        let path = command.first_path();
        let is_source = self.languages.is_source(&path) && path.is_file();
        if !is_source && (!path.is_dir() || command.is_on_path()) {
            return Ok(None);
        }
        let mut program = self.build(worker, &Sources { path, ..options }, sandbox)?;
        program.allow_paths_of(command);
        program.words.extend(command.program_words().split_off(1));
        program.name = command.to_string();
        program.folder = command.folder().to_owned();
        Ok(Some(program))
    }

    /// [`Self::program_with`] for a command of the user's own.
    pub fn program(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        profile: Profile,
        sandbox: Option<&Sandbox>,
    ) -> Result<Option<Program>, BuildError> {
        let mut options = Sources { allows_scripts: true, ..Sources::default() };
        options.compiler.profile = profile;
        self.program_with(worker, command, options, sandbox)
    }

    /// Lets a confined command such as `python3 a.py` read what its script imports.
    pub fn allow_imports(&self, program: &mut Program, command: &CommandLine) {
        for script in command.named_paths().iter().filter(|it| self.languages.is_source(it)) {
            program.change_access(|access| allow_own_library(access, script, &self.languages));
        }
    }

    /// If there is a sandbox, both the build and its program are confined to that.
    pub fn build(
        &self,
        worker: &mut Worker,
        sources: &Sources,
        sandbox: Option<&Sandbox>,
    ) -> Result<Program, BuildError> {
        let path = &sources.path;
        let is_executable = sys::is_executable(path);
        let shebang = if is_executable { Shebang::of(path) } else { None };
        let script = shebang.and_then(|it| Some((it.interpreter_path()?, it.words)));
        // Some file systems mark every file as executable, so that alone does not make a source a script.
        let runs_as_it_is = is_executable
            && (!self.languages.is_source(path)
                || (script.is_some() && sources.origin.root().is_none()));
        if runs_as_it_is {
            let mut words = vec![std::path::absolute(path)?.into()];
            let is_script = script.is_some();
            if let Some((interpreter, command)) = script {
                let alone = || Program::new("", vec![interpreter.clone().into()], "".as_ref());
                let access = || alone().confined_to(sandbox).access.map(Arc::unwrap_or_clone);
                let options = self.python_options(
                    worker,
                    &Tool::at(interpreter.clone(), ""),
                    sources,
                    access,
                )?;
                if !options.is_empty() {
                    words.splice(..0, command.into_iter().map(Word::from).chain(options));
                }
            }
            let mut program = Program::new(name_of(path), words, "".as_ref()).confined_to(sandbox);
            program.change_access(|access| {
                access.allow_own([path]);
                if is_script {
                    allow_own_library(access, path, &self.languages);
                }
            });
            program.version = format!("{:?}", sys::file_version(&path.metadata()?));
            return Ok(program);
        }
        let built = self.compile(worker, sources, sandbox);
        // A source is tried alone first, as a neighbour may only happen to have a variable's name.
        let neighbours = match &built {
            Err(BuildError::Failed(_)) => java::classes_beside(sources, sandbox),
            _ => Vec::new(),
        };
        if neighbours.is_empty() {
            return built;
        }
        let companions = [sources.companions.clone(), neighbours].concat();
        self.compile(worker, &Sources { companions, ..sources.clone() }, sandbox)
    }

    fn compile(
        &self,
        worker: &mut Worker,
        sources: &Sources,
        sandbox: Option<&Sandbox>,
    ) -> Result<Program, BuildError> {
        let compilation = Compilation::plan(self, worker, sources, sandbox)?;
        check_interpreter(&compilation, worker)?;
        check_libraries(&compilation)?;
        let build = cached_build::build(&compilation, worker)?;
        let words = compilation.run_words(worker, &build.folder)?;
        let mut program = Program::new(name_of(&sources.path), words, "".as_ref());
        program.access = compilation.run_access(&build.folder).map(Arc::new);
        program.version = build.version;
        if !compilation.debug_options(Sanitizers::Used).is_empty() {
            debug::prepare(&mut program, compilation.files.files.values().cloned().collect());
        }
        if sources.origin.root().is_some() || sources.purpose == BuildPurpose::ContestSubmission {
            program.own_files = Arc::new(compilation.own_files(&build.folder));
        }
        Ok(program)
    }
}
