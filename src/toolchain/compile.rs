//! The commands that build and run some source files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::compiler::{
    Compiler, Listing, folders_from_variables, is_gcc, named_paths, with_option_files,
};
use super::confine::{clean_up_after, keep_own_files};
use super::debug::{self, NO_SANITIZERS, Sanitizers, lacks_sanitizers};
use super::entry_point::main_file;
use super::languages::Language;
use super::source_files::SourceFiles;
use super::tools::Tool;
use super::{BUILD_LIMITS, BuildPurpose, ONLINE_JUDGE, Sources, Toolchain, java};
use crate::exec::{Access, BuildError, Profile, Program, Sandbox, Task, Word, Worker};
use crate::files::{folder_of, name_of};
use crate::model::{Ending, Execution};
use crate::text::line_end;

pub(super) struct Compilation<'a> {
    pub toolchain: &'a Toolchain,
    pub sources: &'a Sources,
    /// The compiler and the program are both confined to this.
    pub sandbox: Option<&'a Sandbox>,
    pub files: SourceFiles<'a>,
    pub compiler: Compiler,
    /// The build command with its placeholders. It is empty if the language has none.
    template: Vec<String>,
    pub build_tool: Option<Tool>,
    /// The first word of the command that runs the program, unless that is the program itself.
    pub interpreter: Option<Tool>,
}

/// How a build has ended, and what it has read.
pub(super) struct Compiled {
    pub execution: Execution,
    pub listing: Option<Listing>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CommandKind {
    Build,
    Run,
}

impl<'a> Compilation<'a> {
    pub fn plan(
        toolchain: &'a Toolchain,
        worker: &mut Worker,
        sources: &'a Sources,
        sandbox: Option<&'a Sandbox>,
    ) -> Result<Self, BuildError> {
        let mut files = SourceFiles::find(sources, &toolchain.languages)?;
        if let Some(sandbox) = sandbox {
            keep_own_files(&mut files, sources, sandbox)?;
        }
        let mut tool = |words: Option<&Vec<String>>| {
            let (Some(language), Some([word, ..])) = (files.language, words.map(Vec::as_slice))
            else {
                return Ok(None);
            };
            if word.contains('{') && word != "{tool}" {
                return Ok(None);
            }
            toolchain
                .tools
                .find(worker, language, word, sources.compiler.preferred_tool, &toolchain.root)
                .map(Some)
        };
        let build_tool = tool(files.language.and_then(|it| it.build.as_ref()))?;
        // An older `java` that comes first on the PATH could not load what `javac` has made.
        let runs_on_java = files.is("java") && files.language.is_some_and(|it| it.run[0] == "java");
        let interpreter = match build_tool
            .as_ref()
            .filter(|_| runs_on_java)
            .and_then(|it| it.neighbour("java"))
        {
            Some(java) => Some(java),
            None => tool(files.language.map(|it| &it.run))?,
        };
        let mut template = files.language.and_then(|it| it.build.clone()).unwrap_or_default();
        // This option changes no program, and would send the list of headers to the assembler.
        template.retain(|word| word != "-pipe");
        let compiler = match files.language {
            Some(it) if it.has_users_build => {
                Compiler::of_command(&with_option_files(&template, &toolchain.root))
            }
            Some(language) => language.compiler,
            None if files.files.contains_key(Path::new("build")) => Compiler::Unknown,
            None => Compiler::SelfContained,
        };
        Ok(Self { toolchain, sources, sandbox, files, compiler, template, build_tool, interpreter })
    }

    /// Texts that differ for another command or another version of the compiler.
    pub fn describe_command(&self) -> Vec<String> {
        let identity = self.build_tool.iter().map(|tool| tool.identity.clone());
        let options =
            self.judge_options().into_iter().chain(self.sources.compiler.standard.clone());
        let options = options.chain(self.debug_options(Sanitizers::Used));
        let options = options.chain(self.sandbox.map(Sandbox::describe));
        self.template.iter().cloned().chain(options).chain(identity).collect()
    }

    /// The options that a contest's judge would give the compiler.
    fn judge_options(&self) -> Vec<String> {
        let tool = self.build_tool.as_ref().map(|it| it.path.as_path());
        let is_on_judge = self.sources.purpose == BuildPurpose::ContestSubmission;
        match tool {
            Some(tool) if is_gcc(&tool.to_string_lossy()) => {
                let macro_option = is_on_judge.then(|| format!("-D{ONLINE_JUDGE}"));
                macro_option.into_iter().chain(self.sources.compiler.c_options.clone()).collect()
            }
            Some(tool) if is_on_judge && tool.file_stem() == Some("rustc".as_ref()) => {
                vec![format!("--cfg={ONLINE_JUDGE}")]
            }
            _ => Vec::new(),
        }
    }

    pub fn debug_options(&self, sanitizers: Sanitizers) -> Vec<String> {
        let tool =
            self.build_tool.as_ref().filter(|_| self.sources.compiler.profile == Profile::Debug);
        tool.map(|it| debug::options_for(&it.path, sanitizers)).unwrap_or_default()
    }

    /// The options of the build command, if that is the user's own.
    pub fn users_options(&self) -> Vec<String> {
        let is_users = self.files.language.is_some_and(|it| it.has_users_build);
        if is_users { with_option_files(&self.template[1..], &self.toolchain.root) } else { vec![] }
    }

    /// The files and the folders that the build command and the variables name, from the root of the
    /// file system.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let named = named_paths(&self.users_options(), &self.toolchain.root);
        named.into_iter().chain(folders_from_variables()).flat_map(std::path::absolute).collect()
    }

    /// The package's folders of headers, from the root of the file system.
    pub fn header_folders(&self) -> Vec<PathBuf> {
        self.sources.additions.header_folders.iter().flat_map(std::path::absolute).collect()
    }

    /// Builds into the folder. A compiler that refuses the program is no error here.
    pub fn compile(&self, worker: &mut Worker, folder: &Path) -> Result<Compiled, BuildError> {
        let first = self.compile_with(worker, folder, Sanitizers::Used)?;
        let has_failed =
            self.sources.compiler.profile == Profile::Debug && !first.execution.succeeded();
        if !has_failed || !lacks_sanitizers(&first.execution.stderr) {
            return Ok(first);
        }
        let mut second = self.compile_with(worker, folder, Sanitizers::Missing)?;
        second.execution.stderr =
            [NO_SANITIZERS.as_bytes(), &second.execution.stderr].concat().into();
        Ok(second)
    }

    fn compile_with(
        &self,
        worker: &mut Worker,
        folder: &Path,
        sanitizers: Sanitizers,
    ) -> Result<Compiled, BuildError> {
        let checks = Vec::from_iter(self.debug_options(sanitizers).into_iter().map(OsString::from));
        let (name, copies) = (name_of(&self.sources.path), folder.join("sources"));
        if self.files.needs_copy {
            self.files.copy_to(&copies)?;
        }
        let mut execution = Execution::empty(Ending::Exited(0));
        let mut access = self.build_access(folder)?;
        let run =
            |worker: &mut Worker, words: Vec<OsString>, folder: &Path, access: Option<Access>| {
                let mut program =
                    Program::new(&name, words.into_iter().map(Word::Plain).collect(), folder);
                program.access = access.map(Arc::new);
                worker.run_helper(&program, &[""; 0], &Default::default(), BUILD_LIMITS)
            };
        if let Some(Language { build: Some(_), standards, .. }) = self.files.language {
            let usual = if standards.is_empty() { &[""] } else { *standards };
            for standard in self.sources.compiler.standard.as_deref().iter().chain(usual) {
                let template = self.template.iter().map(|it| it.replace("{standard}", standard));
                let template: Vec<String> = template.collect();
                let command = self.expand(&template, folder, CommandKind::Build)?;
                let mut words = Vec::from_iter(command.iter().map(|word| word.text().to_owned()));
                let headers = self.header_options(worker, &template, &words, &checks)?;
                words.extend(headers.options);
                access.iter_mut().for_each(|access| access.allow_own(&headers.cached_folders));
                words.extend_from_slice(&checks);
                words.extend(self.judge_options().into_iter().map(OsString::from));
                words.extend(self.compiler.listing_options().iter().map(OsString::from));
                execution = run(worker, words, &self.working_folder(folder), access.clone())?;
                // A compiler that does not know a standard names it in its first line.
                let first_line = &execution.stderr[..line_end(&execution.stderr, 0)];
                if execution.succeeded() || memmem::find(first_line, standard.as_bytes()).is_none()
                {
                    break;
                }
            }
        } else if self.files.language.is_none() && copies.join("build").exists() {
            execution = run(worker, vec![copies.join("build").into()], &copies, access.clone())?;
        }
        access.iter().try_for_each(|access| clean_up_after(access, folder))?;
        let listing = self.compiler.read_listing(&execution.stdout);
        if !self.compiler.listing_options().is_empty() {
            execution.stdout = Default::default();
        }
        // Messages should name the user's files, and not their copies.
        for stream in [&mut execution.stdout, &mut execution.stderr] {
            let mut text = String::from_utf8_lossy(stream).into_owned();
            for (copy, path) in &self.files.files {
                text = text.replace(&*copies.join(copy).to_string_lossy(), &name_of(path));
            }
            *stream = text.into();
        }
        Ok(Compiled { execution, listing })
    }

    /// Go looks for `go.mod` from the folder that it runs in. Any other command runs in the project's
    /// root.
    fn working_folder(&self, folder: &Path) -> PathBuf {
        let path = &self.sources.path;
        if !self.files.is("go") || self.files.language.is_some_and(|it| it.has_users_build) {
            self.toolchain.root.clone()
        } else if self.files.needs_copy {
            folder.join("sources")
        } else {
            if path.is_dir() { path } else { folder_of(path) }.to_owned()
        }
    }

    /// The words that run the program, once it has been built into the folder.
    pub fn run_words(&self, worker: &mut Worker, folder: &Path) -> Result<Vec<Word>, BuildError> {
        let Some(language) = self.files.language else {
            return Ok(vec![folder.join("sources").join("run").into()]);
        };
        let mut words = self.expand(&language.run, folder, CommandKind::Run)?;
        // A copy has no neighbours.
        if !self.files.needs_copy
            && let Some(interpreter) = &self.interpreter
            && let Some(at) = language.run.iter().position(|word| word == "{main}")
        {
            words.splice(
                at..at,
                self.toolchain.python_options(worker, interpreter, self.sources, || {
                    self.tool_access(Task::Run)
                })?,
            );
        }
        Ok(words)
    }

    /// Where each of its files lies in its final form, by its name within the program.
    pub fn own_files(&self, folder: &Path) -> BTreeMap<PathBuf, PathBuf> {
        let mut files = self.files.files.clone();
        if self.files.needs_copy {
            files.iter_mut().for_each(|(name, path)| *path = folder.join("sources").join(name));
            // A build script may have removed some.
            files.retain(|_, path| path.is_file());
        }
        files
    }

    /// Fills in a command's placeholders. A compiler is given paths as the user gave them where it
    /// can be, as it repeats them in its messages.
    fn expand(
        &self,
        template: &[String],
        folder: &Path,
        kind: CommandKind,
    ) -> Result<Vec<Word>, BuildError> {
        let compiled = self.files.compiled(&self.toolchain.languages);
        let runs_here =
            kind == CommandKind::Build && self.working_folder(folder).as_os_str().is_empty();
        let path_of = |name: &PathBuf| {
            let path = &self.files.files[name];
            if self.files.needs_copy {
                Ok(folder.join("sources").join(name))
            } else if !runs_here {
                std::path::absolute(path)
            } else if path.as_os_str().as_encoded_bytes().starts_with(b"-") || path.starts_with("@")
            {
                Ok(Path::new(".").join(path))
            } else {
                Ok(path.clone())
            }
        };
        let tool = if kind == CommandKind::Build { &self.build_tool } else { &self.interpreter };
        let mut words: Vec<Word> = tool.iter().map(|tool| tool.path.clone().into()).collect();
        for word in &template[words.len()..] {
            if word == "{sources}" {
                for name in &compiled {
                    words.push(path_of(name)?.into());
                }
            } else if word == "{class}" {
                let file = if let [only] = compiled[..] { only } else { &self.sources.path };
                words.push(java::main_class(folder, self.sources, file)?.into());
            } else if !word.contains('{') {
                words.push(Word::written(word, &self.toolchain.root));
            } else {
                let binary = folder.join(format!("program{}", std::env::consts::EXE_SUFFIX));
                let word = word.replace("{binary}", &binary.to_string_lossy());
                let mut word = word.replace("{folder}", &folder.to_string_lossy());
                if word.contains("{main}") {
                    let main = main_file(self.sources, &self.files, &compiled)?;
                    word = word.replace("{main}", &path_of(main)?.to_string_lossy());
                }
                words.push(word.into());
            }
        }
        Ok(words)
    }
}
