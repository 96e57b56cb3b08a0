//! One build of some source files, which is skipped if the cache has its result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use memchr::memmem;

use super::builder::{BUILD_LIMITS, BuildError, BuildNotice, Builder, Tool, failure_of};
use super::dependencies::{named_by_command, with_dependencies};
use super::java;
use super::languages::Language;
use super::precompiled::{HEADER, header_folder};
use super::sources::{SourceFiles, main_file};
use crate::exec::{Program, Worker};
use crate::files::{folder_of, name_of};
use crate::model::{Ending, Execution, Sources};
use crate::sys::locked;
use crate::text::{fingerprint, line_end};

pub(super) struct Compilation<'a> {
    builder: &'a Builder,
    sources: &'a Sources,
    files: SourceFiles<'a>,
    compiler: Option<Tool>,
    /// The first word of the command that runs the program, unless that is the program itself.
    interpreter: Option<Tool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Building,
    Running,
}

impl<'a> Compilation<'a> {
    pub fn plan(
        builder: &'a Builder,
        worker: &mut Worker,
        sources: &'a Sources,
    ) -> Result<Self, BuildError> {
        let files = SourceFiles::find(sources, &builder.languages)?;
        let mut tool = |words: Option<&Vec<String>>| {
            let (Some(language), Some([word, ..])) = (files.language, words.map(Vec::as_slice))
            else {
                return Ok(None);
            };
            if word.contains('{') && word != "{tool}" {
                return Ok(None);
            }
            builder.tool(worker, language, word, sources.preferred_tool).map(Some)
        };
        let compiler = tool(files.language.and_then(|it| it.build.as_ref()))?;
        let interpreter = tool(files.language.map(|it| &it.run))?;
        Ok(Self { builder, sources, files, compiler, interpreter })
    }

    /// Gives the words that run the program, and its key in the cache.
    pub fn run(&self, worker: &mut Worker) -> Result<(Vec<OsString>, String), BuildError> {
        let name = name_of(&self.sources.path);
        // A file that is saved during its build would be cached under the wrong key, so then it is built again.
        for _ in 0..3 {
            let key = self.key()?;
            let entry = self.builder.cache()?.entry(&key)?;
            let output = match entry.completed() {
                Some(output) => output,
                None => {
                    entry.begin()?;
                    let output = self.compile(worker, &entry.folder)?;
                    if self.key()? != key {
                        continue;
                    }
                    entry.complete(&output)?;
                    output
                }
            };
            (self.builder.notify)(BuildNotice::Output(&name, &output));
            return Ok((self.run_words(&entry.folder)?, key));
        }
        let why = "or a file that its build command names, kept changing during the build";
        Err(BuildError::Failed(format!("{name}, {why}")))
    }

    /// This stands for the contents, the command and the compiler.
    fn key(&self) -> io::Result<String> {
        let command = self.files.language.and_then(|it| it.build.clone()).unwrap_or_default();
        let named = named_by_command(command.get(1..).unwrap_or_default(), &self.builder.root);
        let (mut folders, mut files): (Vec<_>, _) = named.into_iter().partition(|it| it.is_dir());
        folders.extend(self.sources.header_folders.iter().cloned());
        files.extend(self.files.files.values().cloned());
        let read = with_dependencies(&files, &folders);
        let hash = |path: &PathBuf| fs::read(path).map(|content| fingerprint([content]));
        let mut parts = command;
        parts.extend(self.compiler.iter().map(|tool| tool.identity.clone()));
        let SourceFiles { changed, needs_copy, .. } = &self.files;
        parts.push(format!("{changed:?} {:?} {needs_copy}", self.sources.entry_point));
        for (name, path) in &self.files.files {
            parts.extend([name_of(name), hash(path)?]);
        }
        // Their paths from the program are used, so that a moved folder or an unpacked zip is not built again.
        let home = crate::sys::resolve(folder_of(&self.sources.path))?;
        for path in &read {
            parts.extend([name_of(&crate::files::relative_to(path, &home)), hash(path)?]);
        }
        locked(&self.builder.files_read).extend(read);
        Ok(fingerprint(parts))
    }

    /// Gives what the compiler printed.
    fn compile(&self, worker: &mut Worker, folder: &Path) -> Result<Vec<u8>, BuildError> {
        let (name, copies) = (name_of(&self.sources.path), folder.join("sources"));
        if self.files.needs_copy {
            self.files.copy_to(&copies)?;
        }
        let mut execution = Execution::empty(Ending::Exited(0));
        let run = |worker: &mut Worker, words, folder: &Path| {
            let program = Program::new(&name, words, folder);
            worker.run_helper(&program, &[""; 0], &Default::default(), BUILD_LIMITS)
        };
        if let Some(Language { build: Some(template), standards, .. }) = self.files.language {
            self.builder.announce(&name);
            for standard in if standards.is_empty() { &[""] } else { *standards } {
                let template =
                    Vec::from_iter(template.iter().map(|it| it.replace("{standard}", standard)));
                let mut words = self.expand(&template, folder, Step::Building)?;
                let headers = self.header_folders(worker, &template, &words);
                words.extend(headers.into_iter().flat_map(|folder| ["-I".into(), folder.into()]));
                execution = run(worker, words, &self.builder.root)?;
                // A compiler that does not know a standard names it in its first line.
                let first_line = &execution.stderr[..line_end(&execution.stderr, 0)];
                if execution.succeeded() || memmem::find(first_line, standard.as_bytes()).is_none()
                {
                    break;
                }
            }
        } else if self.files.language.is_none() && copies.join("build").exists() {
            execution = run(worker, vec![copies.join("build").into()], &copies)?;
        }
        // Messages should name the user's files, and not their copies.
        for stream in [&mut execution.stdout, &mut execution.stderr] {
            let mut text = String::from_utf8_lossy(stream).into_owned();
            for (copy, path) in &self.files.files {
                text = text.replace(&*copies.join(copy).to_string_lossy(), &name_of(path));
            }
            *stream = text.into();
        }
        let what = format!("{name} does not compile: the compiler");
        match execution.ending {
            Ending::Exited(0) => Ok([&*execution.stdout, &execution.stderr].concat()),
            Ending::NotRun(why) => Err(BuildError::NoTool(why.to_string())),
            _ => Err(BuildError::Failed(failure_of(&what, &execution))),
        }
    }

    /// `words` are the template once it has been filled in.
    fn header_folders(
        &self,
        worker: &mut Worker,
        template: &[String],
        words: &[OsString],
    ) -> Vec<PathBuf> {
        let is_c = self.files.language.is_some_and(|it| it.name == "c" || it.name == "cpp");
        if !is_c {
            return Vec::new();
        }
        let identity = self.compiler.as_ref().map_or("", |tool| &tool.identity);
        // A copy must still find the headers that lie beside its original.
        let beside = self.files.needs_copy.then(|| folder_of(&self.sources.path).to_owned());
        let wanted = self.sources.header_folders.iter().chain(&beside);
        let mut folders: Vec<PathBuf> = wanted.flat_map(std::path::absolute).collect();
        let includes_all = |path| {
            fs::read(path).is_ok_and(|text| memmem::find(&text, HEADER.as_bytes()).is_some())
        };
        // The user's own files can change, so they must never be part of what is precompiled.
        let named = named_by_command(&template[1..], &self.builder.root);
        let has_own_files =
            named.iter().chain(&folders).any(|it| it.is_file() || it.join(HEADER).exists());
        if identity.contains("g++")
            && !identity.contains("clang")
            && !has_own_files
            && self.files.files.values().any(includes_all)
            && let Some(last) = template[1..].iter().position(|it| it.contains('{') || it == "-o")
        {
            folders.extend(header_folder(self.builder, worker, &words[..=last], identity));
        }
        folders
    }

    fn run_words(&self, folder: &Path) -> Result<Vec<OsString>, BuildError> {
        match self.files.language {
            Some(language) => self.expand(&language.run, folder, Step::Running),
            None => Ok(vec![folder.join("sources").join("run").into()]),
        }
    }

    /// Fills in a command's placeholders. A compiler is given paths as the user gave them where it
    /// can be, as it repeats them in its messages.
    fn expand(
        &self,
        template: &[String],
        folder: &Path,
        step: Step,
    ) -> Result<Vec<OsString>, BuildError> {
        let compiled = self.files.compiled(&self.builder.languages);
        let runs_here = step == Step::Building && self.builder.root.as_os_str().is_empty();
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
        let name = name_of(&self.sources.path);
        let no_main = || BuildError::Failed(format!("{name} has no `main` to start from"));
        let main = main_file(self.sources, &compiled).ok_or_else(no_main)?;
        let tool = if step == Step::Building { &self.compiler } else { &self.interpreter };
        let mut words: Vec<OsString> = tool.iter().map(|tool| tool.path.clone().into()).collect();
        for word in &template[words.len()..] {
            if word == "{sources}" {
                for name in &compiled {
                    words.push(path_of(name)?.into());
                }
            } else if word == "{class}" {
                let stem = main.file_stem().unwrap_or_default().to_string_lossy();
                let preferred = [self.sources.entry_point.as_deref().unwrap_or("Main"), &stem];
                words.push(java::main_class(folder, &preferred).ok_or_else(no_main)?.into());
            } else {
                let binary = folder.join(format!("program{}", std::env::consts::EXE_SUFFIX));
                let word = word.replace("{binary}", &binary.to_string_lossy());
                let word = word.replace("{folder}", &folder.to_string_lossy());
                words.push(word.replace("{main}", &path_of(main)?.to_string_lossy()).into());
            }
        }
        Ok(words)
    }
}
