//! Turns some source files into a program that is ready to run.

use std::sync::Arc;

use super::compile::Compilation;
use super::debug::{self, Sanitizers};
use super::tools::Tool;
use super::{BuildPurpose, Sources, Toolchain, cached_build};
use crate::exec::{BuildError, CommandLine, Profile, Program, Shebang, Word, Worker};
use crate::files::name_of;
use crate::sys;

impl Toolchain {
    /// Builds a command's first word, if that is a source file or a folder of them. `options` say how.
    pub fn program_with(
        &self,
        worker: &mut Worker,
        command: &CommandLine,
        options: Sources,
    ) -> Result<Option<Program>, BuildError> {
        let path = command.first_path();
        let is_source = self.languages.is_source(&path) && path.is_file();
        if !is_source && (!path.is_dir() || command.is_on_path()) {
            return Ok(None);
        }
        let mut program = self.build(worker, &Sources { path, ..options })?;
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
    ) -> Result<Option<Program>, BuildError> {
        let mut options = Sources { allows_scripts: true, ..Sources::default() };
        options.compiler.profile = profile;
        self.program_with(worker, command, options)
    }

    pub fn build(&self, worker: &mut Worker, sources: &Sources) -> Result<Program, BuildError> {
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
        if sources.origin.root().is_some() || sources.purpose == BuildPurpose::ContestSubmission {
            program.own_files = Arc::new(compilation.own_files(&build.folder));
        }
        Ok(program)
    }
}
