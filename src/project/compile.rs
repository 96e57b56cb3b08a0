//! One build of some source files, which is skipped if the cache has its result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::builder::{BUILD_LIMITS, BuildError, BuildNotice, Builder, Tool, failure_of};
use super::cache::fingerprint;
use super::dependencies::{named_by_command, with_dependencies};
use super::sources::{SourceFiles, main_file};
use super::{java, precompiled};
use crate::exec::{Program, Worker};
use crate::files::{folder_of, name_of};
use crate::model::{Ending, Execution, Sources};
use crate::sys::locked;

pub(super) struct Compilation<'a> {
    builder: &'a Builder,
    sources: &'a Sources,
    files: SourceFiles<'a>,
    compiler: Option<Tool>,
    /// The first word of the command that runs the program, unless that is the program itself.
    interpreter: Option<Tool>,
}

impl<'a> Compilation<'a> {
    pub fn plan(
        builder: &'a Builder,
        worker: &mut Worker,
        sources: &'a Sources,
    ) -> Result<Self, BuildError> {
        let files = SourceFiles::find(sources, &builder.languages)?;
        let mut tool = |words: Option<&Vec<String>>| {
            let word = words
                .map(|words| &words[0])
                .filter(|word| !word.contains('{') || *word == "{tool}");
            word.zip(files.language)
                .map(|(word, language)| {
                    builder.tool(worker, language, word, sources.preferred_tool)
                })
                .transpose()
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
        Err(BuildError::Failed(format!(
            "{name}, or a file that its build command names, kept changing during the build"
        )))
    }

    /// This stands for the contents, the command and the compiler.
    fn key(&self) -> io::Result<String> {
        let command = self.files.language.and_then(|it| it.build.clone()).unwrap_or_default();
        let (mut folders, mut files): (Vec<_>, Vec<_>) =
            named_by_command(command.get(1..).unwrap_or_default(), &self.builder.root)
                .into_iter()
                .partition(|path| path.is_dir());
        folders.extend(self.sources.header_folders.iter().cloned());
        files.extend(self.files.files.values().cloned());
        let read = with_dependencies(&files, &folders);
        let hash = |path: &PathBuf| fs::read(path).map(|content| fingerprint([content]));
        let mut parts = command;
        parts.extend(self.compiler.iter().map(|tool| tool.identity.clone()));
        parts.push(format!(
            "{:?} {:?} {}",
            self.files.changed, self.sources.entry_point, self.files.needs_copy
        ));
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
        let mut run = |worker: &mut Worker, words, folder: &Path| {
            execution = worker.run_helper(
                &Program::new(&name, words, folder),
                &[""; 0],
                &Default::default(),
                BUILD_LIMITS,
            )?;
            Ok::<_, BuildError>(execution.clone())
        };
        match self.files.language.map(|language| (language, &language.build)) {
            None if copies.join("build").exists() => {
                drop(run(worker, vec![copies.join("build").into()], &copies)?)
            }
            Some((language, Some(template))) => {
                self.builder.announce(&name);
                for standard in language
                    .standards
                    .iter()
                    .copied()
                    .chain(language.standards.is_empty().then_some(""))
                {
                    let template: Vec<String> =
                        template.iter().map(|word| word.replace("{standard}", standard)).collect();
                    let mut words =
                        self.expand(&template, self.compiler.as_ref(), folder, false)?;
                    self.add_header_folders(worker, &template, &mut words);
                    let attempt = run(worker, words, &self.builder.root)?;
                    let first_line =
                        attempt.stderr.split(|&byte| byte == b'\n').next().unwrap_or_default();
                    if attempt.succeeded()
                        || standard.is_empty()
                        || memchr::memmem::find(first_line, standard.as_bytes()).is_none()
                    {
                        break;
                    }
                }
            }
            _ => {}
        }
        // Messages should name the user's files, and not their copies.
        let originals = |text: &[u8]| {
            let rename = |text: String, (copy, path): (&PathBuf, &PathBuf)| {
                text.replace(&*copies.join(copy).to_string_lossy(), &name_of(path))
            };
            self.files.files.iter().fold(String::from_utf8_lossy(text).into_owned(), rename)
        };
        (execution.stdout, execution.stderr) =
            (originals(&execution.stdout).into(), originals(&execution.stderr).into());
        match execution.ending {
            Ending::Exited(0) => Ok([&*execution.stdout, &execution.stderr].concat()),
            Ending::NotRun(why) => Err(BuildError::Unsupported(why.to_string())),
            _ => Err(BuildError::Failed(failure_of(
                &format!("{name} does not compile: the compiler"),
                &execution,
            ))),
        }
    }

    fn add_header_folders(
        &self,
        worker: &mut Worker,
        template: &[String],
        words: &mut Vec<OsString>,
    ) {
        let Some((language, compiler)) = self.files.language.zip(self.compiler.as_ref()) else {
            return;
        };
        if !["c", "cpp"].contains(&language.name.as_str()) {
            return;
        }
        // A copy must still find the headers that lie beside its original.
        let beside = self.files.needs_copy.then(|| folder_of(&self.sources.path).to_owned());
        let mut folders: Vec<PathBuf> = self
            .sources
            .header_folders
            .iter()
            .cloned()
            .chain(beside)
            .flat_map(std::path::absolute)
            .collect();
        let includes_all = |path| {
            fs::read(path).is_ok_and(|text| {
                memchr::memmem::find(&text, precompiled::HEADER.as_bytes()).is_some()
            })
        };
        let is_gcc = compiler.identity.contains("g++") && !compiler.identity.contains("clang");
        let options = template
            .iter()
            .skip(1)
            .position(|word| word.contains('{') || word == "-o")
            .map(|at| &words[..=at]);
        // The user's own files can change, so they must never be part of what is precompiled.
        let has_own_files = named_by_command(&template[1..], &self.builder.root)
            .iter()
            .chain(&folders)
            .any(|path| path.is_file() || path.join(precompiled::HEADER).exists());
        if is_gcc
            && !has_own_files
            && self.files.files.values().any(includes_all)
            && let (Some(options), Ok(cache)) = (options, self.builder.cache())
        {
            folders.extend(precompiled::header_folder(
                self.builder,
                cache,
                worker,
                options,
                &compiler.identity,
            ));
        }
        words.extend(folders.into_iter().flat_map(|folder| ["-I".into(), folder.into()]));
    }

    fn run_words(&self, folder: &Path) -> Result<Vec<OsString>, BuildError> {
        match self.files.language {
            Some(language) => self.expand(&language.run, self.interpreter.as_ref(), folder, true),
            None => Ok(vec![folder.join("sources").join("run").into()]),
        }
    }

    /// Fills in a command's placeholders. A compiler is given paths as the user gave them where it
    /// can be, as it repeats them in its messages.
    fn expand(
        &self,
        template: &[String],
        tool: Option<&Tool>,
        folder: &Path,
        runs_anywhere: bool,
    ) -> Result<Vec<OsString>, BuildError> {
        let compiled = self.files.compiled(&self.builder.languages);
        let path_of = |name: &PathBuf| match &self.files.files[name] {
            _ if self.files.needs_copy => Ok(folder.join("sources").join(name)),
            path if runs_anywhere || !self.builder.root.as_os_str().is_empty() => {
                std::path::absolute(path)
            }
            path if path.as_os_str().as_encoded_bytes().starts_with(b"-")
                || path.starts_with("@") =>
            {
                Ok(Path::new(".").join(path))
            }
            path => Ok(path.clone()),
        };
        let no_main = || {
            BuildError::Failed(format!(
                "{} has no `main` to start from",
                name_of(&self.sources.path)
            ))
        };
        let main = main_file(self.sources, &compiled).ok_or_else(no_main)?;
        let mut words: Vec<OsString> = tool.iter().map(|tool| tool.path.clone().into()).collect();
        for word in &template[words.len()..] {
            if word == "{sources}" {
                words.extend(
                    compiled
                        .iter()
                        .map(|name| path_of(name).map(OsString::from))
                        .collect::<io::Result<Vec<_>>>()?,
                );
            } else if word == "{class}" {
                let stem = main.file_stem().unwrap_or_default().to_string_lossy();
                let preferred = [self.sources.entry_point.as_deref().unwrap_or("Main"), &stem];
                words.push(java::main_class(folder, &preferred).ok_or_else(no_main)?.into());
            } else {
                let binary = folder.join(format!("program{}", std::env::consts::EXE_SUFFIX));
                let values = [
                    ("{binary}", binary),
                    ("{folder}", folder.to_owned()),
                    ("{main}", path_of(main)?),
                ];
                let fill = |word: String, (key, path): (&str, PathBuf)| {
                    word.replace(key, &path.to_string_lossy())
                };
                words.push(values.into_iter().fold(word.clone(), fill).into());
            }
        }
        Ok(words)
    }
}
