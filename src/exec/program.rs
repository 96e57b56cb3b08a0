//! Runs an outside program through a worker. Its input is a file, and its outputs are pipes.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::capture::Capture;
use super::folder::{CaseFolder, copy_tree, stand_in_for};
use super::log::Header;
use super::process::records;
use super::protocol::{self, Launch, Record, Request, TICK};
use super::worker::{lost_worker, worker_fault};
use super::{CommandLine, ExecError, Word, Worker, jvm, script};
use crate::files::{Tree, folder_of};
use crate::model::{
    ContestFiles, Ending, Execution, Invocation, LimitExceeded, Limits, LineEnds, NotRun,
    OUTPUT_LIMIT, Usage,
};
use crate::sys::{self, Collector, Pump, locked};
use crate::text::{SharedBytes, Snippet};

/// The word of a command that a case's `args` take the place of.
const ARGS_WORD: &str = "{args}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Isolation {
    /// Each case's folder starts empty, as on a judge.
    Empty,
    /// It starts with all that the program's own folder holds.
    WithProjectFiles,
}

/// A command that is ready to run: anything that it needed has been built.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    /// As the user knows it.
    pub name: String,
    /// If it was built from sources, this differs for other sources or another compiler.
    pub version: String,
    /// Never empty.
    pub words: Vec<Word>,
    /// Empty means the current folder.
    pub folder: PathBuf,
    pub variables: Vec<(OsString, Option<OsString>)>,
    /// The files that it finds in each case's folder, by their names there.
    pub own_files: Arc<BTreeMap<PathBuf, PathBuf>>,
    /// A debug build has this, as it reports its own faults.
    pub crash_reader: Option<Arc<dyn CrashReader>>,
    files: ContestFiles,
    /// If each case has a folder of its own, this is what that starts with.
    template: Option<Arc<Tree>>,
}

/// Finds out from a program's standard error why it has crashed.
pub(crate) trait CrashReader: Debug + Send + Sync {
    fn cause(&self, stderr: &SharedBytes) -> Option<CrashCause>;
}

pub(crate) struct CrashCause {
    /// Such as `a.cpp:7: signed integer overflow`.
    pub summary: String,
    pub snippet: Option<Snippet>,
}

impl Program {
    pub fn new(name: impl Into<String>, mut words: Vec<Word>, folder: &Path) -> Self {
        let local = sys::local_program(words[0].text().as_ref(), folder);
        if let Some(path) = local.and_then(|path| std::path::absolute(path).ok()) {
            let start = script::words_to_start(&path).unwrap_or(vec![path.into()]);
            words.splice(..1, start.into_iter().map(Word::Plain));
        }
        if jvm::is_java(words[0].text().as_ref()) {
            jvm::make_main_class_plain(&mut words[1..]);
        }
        Self { name: name.into(), words, folder: folder.to_owned(), ..Self::default() }
    }

    pub fn of_command(command: &CommandLine) -> Self {
        Self::new(command.to_string(), command.program_words(), command.folder())
    }

    /// The same program, given any `args` at the end of its command.
    pub fn taking_args(mut self) -> Self {
        if !self.takes_args() {
            self.words.push(ARGS_WORD.into());
        }
        self
    }

    pub(super) fn home(&self) -> PathBuf {
        std::path::absolute(self.folder.join(".")).unwrap_or_default()
    }

    pub fn is_java(&self) -> bool {
        jvm::is_java(self.words[0].text().as_ref())
    }

    pub(super) fn takes_args(&self) -> bool {
        self.words.iter().any(|word| word.text() == ARGS_WORD)
    }

    /// The same program, run in a fresh folder for each case and with these files as its streams.
    pub fn isolated(mut self, isolation: Isolation, files: ContestFiles) -> Self {
        let starts_empty = isolation == Isolation::Empty;
        // A word that names a file which the new folder lacks must lead back to that file.
        self.lead_back(|path| {
            (starts_empty || path.leads_upwards())
                && !files.names().any(|name| name == path.written.as_os_str())
        });
        let template =
            if starts_empty { Tree::default() } else { stand_in_for(&self.home(), &files) };
        Self { files, template: Some(Arc::new(template)), ..self }
    }

    /// The arguments go where the command has `{args}`, or else at its end.
    pub(super) fn launch(
        &self,
        args: &[impl AsRef<OsStr>],
        limits: Limits,
        folder: Option<&Path>,
    ) -> Launch {
        let args = || args.iter().map(|word| word.as_ref().to_owned());
        let mut arguments = Vec::new();
        for word in self.words[1..].iter().map(Word::text) {
            if word == ARGS_WORD {
                arguments.extend(args())
            } else {
                arguments.push(word.to_owned())
            }
        }
        if !self.takes_args() {
            arguments.extend(args());
        }
        let mut launch = Launch {
            number: 0,
            program: self.words[0].text().to_owned(),
            arguments,
            folder: folder.unwrap_or(&self.folder).into(),
            variables: self.variables.clone(),
            limits,
        };
        if self.is_java() {
            jvm::size_for_limit(&mut launch);
        }
        launch
    }

    /// Makes the folder for one case, if the program has one for each or the case brings files.
    pub(super) fn case_folder(
        &self,
        case_files: Option<&Path>,
        spare: &mut Option<CaseFolder>,
    ) -> io::Result<Option<CaseFolder>> {
        if self.template.is_none() && case_files.is_none() && self.own_files.is_empty() {
            return Ok(None);
        }
        let folder =
            CaseFolder::new(&self.template.clone().unwrap_or_default(), "".as_ref(), spare.take())?;
        for (name, path) in self.own_files.iter() {
            // An answer that was left among its files must not count as this run's.
            if !self.files.names().any(|it| name.as_os_str().eq_ignore_ascii_case(it)) {
                fs::create_dir_all(folder_of(&folder.root.join(name)))?;
                fs::copy(path, folder.root.join(name))?;
            }
        }
        if let Some(files) = case_files {
            copy_tree(files, &folder.root)?;
        }
        Ok(Some(folder))
    }
}

/// What the runner decides, each time that it looks at a running program.
pub(super) type Overseer<'a> = &'a mut dyn FnMut(&Header) -> Option<Ending>;

/// Where a program's standard input and output are joined.
pub(super) enum Streams<'a> {
    /// The runner gives it this input, and collects its output.
    Collected(&'a SharedBytes),
    /// The same, with its standard error in that output.
    Merged(&'a SharedBytes),
    Attached {
        stdin: &'a File,
        stdout: File,
    },
}

impl Worker {
    /// Runs a solution on one case. `case_files` is a folder whose contents it should find in its own.
    pub fn run_program(
        &mut self,
        program: &Program,
        invocation: Invocation,
        case_files: Option<&Path>,
    ) -> Result<Execution, ExecError> {
        if let Some(folder) = invocation.surroundings.folder {
            return self.run_in(program, invocation, Some(folder));
        }
        let folder = program.case_folder(case_files, &mut self.spare_folder)?;
        let execution =
            self.run_in(program, invocation, folder.as_ref().map(|folder| &*folder.root));
        // A folder that starts empty has nothing to offer, and the next program may be someone else's.
        if let Some(folder) = folder.filter(|folder| folder.files.iter().next().is_some()) {
            self.spare_folder = Some(folder);
        }
        execution
    }

    /// Without a folder, the program runs in its own.
    fn run_in(
        &mut self,
        program: &Program,
        invocation: Invocation,
        folder: Option<&Path>,
    ) -> Result<Execution, ExecError> {
        let Invocation { input, limits, line_ends, surroundings, .. } = invocation;
        let [input_file, output_file] = [&program.files.input, &program.files.output]
            .map(|name| Some(folder?.join(name.as_ref()?)));
        let mut stdin = input.clone();
        // These two are streams, so they are neither among the files that a case brings nor among
        // those that it leaves.
        let remove_streams =
            || input_file.iter().chain(&output_file).for_each(|path| drop(fs::remove_file(path)));
        remove_streams();
        if let Some(path) = &input_file {
            fs::write(path, input)?;
            if !program.files.are_optional {
                stdin = SharedBytes::default();
            }
        }
        let too_long = Ending::Limit(LimitExceeded::Output { limit: limits.output });
        let size = || output_file.as_ref()?.metadata().ok().map(|file| file.len());
        let is_too_long = || size() > Some(limits.output);
        let launch = program.launch_case(invocation, folder);
        let streams = if surroundings.merges_stderr {
            Streams::Merged(&stdin)
        } else {
            Streams::Collected(&stdin)
        };
        let overseer = &mut |_: &Header| is_too_long().then(|| too_long.clone());
        let mut execution = self.supervise(program, launch, limits, streams, overseer)?;

        let is_used = |path: &&PathBuf| !program.files.are_optional || path.is_file();
        let (Some(path), Some(name)) =
            (output_file.as_ref().filter(is_used), &program.files.output)
        else {
            remove_streams();
            return Ok(execution);
        };
        // On a full disk no program could have written its answer.
        tempfile::tempfile_in(folder_of(path))?.write_all(&[0; 8192])?;
        // Its standard output is then no answer, but it may help to explain a failure.
        execution.stderr =
            [&*execution.stderr, &*std::mem::take(&mut execution.stdout)].concat().into();
        if path.is_file() {
            let mut answer = Vec::new();
            File::open(path)?.take(limits.output).read_to_end(&mut answer)?;
            let answer = SharedBytes::from(answer);
            execution.stdout =
                if line_ends == LineEnds::KeptWithBom { answer } else { answer.without_bom() };
        }
        if execution.succeeded() && is_too_long() {
            execution.ending = too_long;
        } else if execution.succeeded() && !path.is_file() {
            execution.ending = Ending::NoAnswer(format!("the program did not write {name}"));
        }
        remove_streams();
        Ok(execution)
    }

    /// Runs a program that serves a case, such as a checker, a generator or a compiler.
    pub fn run_helper(
        &mut self,
        program: &Program,
        args: &[impl AsRef<OsStr>],
        input: &SharedBytes,
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        let launch = program.launch(args, limits, None);
        self.supervise(program, launch, limits, Streams::Collected(input), &mut |_| None)
    }

    /// If the overseer gives an ending, the program is stopped and gets that ending.
    pub(super) fn supervise(
        &mut self,
        program: &Program,
        launch: Launch,
        limits: Limits,
        streams: Streams,
        overseer: Overseer,
    ) -> Result<Execution, ExecError> {
        let mut process = self.take(None)?;
        self.launches = self.launches.wrapping_add(1);
        let request = Request::Launch(Launch { number: self.launches, ..launch });
        let message = protocol::message_start(&protocol::encode(&request)?, 0);
        let [stdout, stderr] =
            [limits.output, OUTPUT_LIMIT].map(|limit| Arc::new(Mutex::new(Capture::new(limit))));
        // If sending fails, waiting will find the worker dead.
        let send = |files: [&File; 3]| drop(process.os.requests.send_with_files(&message, &files));
        let mut pump = connect(streams, stdout.clone(), stderr.clone(), send)?;

        let too_long = || {
            let exceeded = LimitExceeded::Output { limit: limits.output };
            (locked(&stdout).length > limits.output).then_some(Ending::Limit(exceeded))
        };
        let mut imposed = None;
        while !pump.wait(&mut process.os.requests, TICK)? {
            self.cancel.check()?;
            if imposed.is_none() {
                imposed = too_long().or_else(|| overseer(process.log.header()));
                if imposed.is_some() {
                    let _ = process.os.stops.send(&[self.launches]);
                }
            }
        }
        let has_replied = process.reply().is_some();
        let log = process.new_records();
        let exit = (!has_replied).then(|| process.end());
        pump.finish()?;

        let mut execution = Execution::empty(Ending::Exited(0));
        execution.stdout = locked(&stdout).take();
        execution.stderr = locked(&stderr).take();
        execution.ending = match (records(&log).last().transpose()?, exit) {
            (Some(Record::ProgramNotStarted(reason)), _) => {
                Ending::NotRun(NotRun::CannotStart { program: program.name.clone(), reason })
            }
            (Some(Record::ProgramEnded(mut result)), _) => {
                execution.usage = Usage { time: result.time, memory: Some(result.memory) };
                // The JVM's allowance is no part of the limit that the user knows.
                if let Some(LimitExceeded::Memory { limit, .. }) = &mut result.exceeded {
                    *limit = limits.memory;
                }
                let imposed = if result.was_stopped { imposed } else { None };
                let stopped = result.exceeded.map(Ending::Limit).or_else(too_long).or(imposed);
                stopped.unwrap_or_else(|| ending_of(result.exit, &execution.stderr))
            }
            (_, Some(exit)) => lost_worker(&exit, &self.cancel)?,
            _ => return Err(worker_fault("gave no result")),
        };
        self.idle = has_replied.then_some(process);
        Ok(execution)
    }
}

/// Makes the pipes, and has `send` hand their far ends to the worker.
fn connect(
    streams: Streams,
    stdout: Collector,
    stderr: Collector,
    send: impl FnOnce([&File; 3]),
) -> io::Result<Pump> {
    match streams {
        Streams::Merged(input) => {
            let (output, far_end) = sys::pipe()?;
            send([&standard_input(input)?, &far_end, &far_end]);
            Pump::new(vec![(output, stdout)])
        }
        Streams::Attached { stdin, stdout } => {
            let (errors, far_stderr) = sys::pipe()?;
            send([stdin, &stdout, &far_stderr]);
            Pump::new(vec![(errors, stderr)])
        }
        Streams::Collected(input) => {
            let (errors, far_stderr) = sys::pipe()?;
            let (output, far_stdout) = sys::pipe()?;
            send([&standard_input(input)?, &far_stdout, &far_stderr]);
            Pump::new(vec![(output, stdout), (errors, stderr)])
        }
    }
}

/// Fast readers ask for their input's size, map it or rewind it, so it must be a file. Each run
/// gets a copy of its own, which keeps a program that writes to it from changing the test.
fn standard_input(input: &SharedBytes) -> io::Result<File> {
    let mut file = sys::scratch_file()?;
    match file.write_all(input) {
        Ok(()) => file.rewind().map(|()| file),
        // Where `ulimit -f` forbids a file of this size, a pipe still serves most programs.
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
            let (reader, mut writer) = sys::pipe()?;
            let input = input.clone();
            std::thread::Builder::new().spawn(move || writer.write_all(&input))?;
            Ok(reader)
        }
        Err(error) => Err(error),
    }
}

/// A JVM whose heap is full exits as it does for any exception, and only its message tells.
fn ending_of(exit: sys::Exit, stderr: &[u8]) -> Ending {
    const HEAP_IS_FULL: &[u8] = b"\" java.lang.OutOfMemoryError: Java heap";
    if exit == sys::Exit::Code(1) && memchr::memmem::find(stderr, HEAP_IS_FULL).is_some() {
        return Ending::Limit(LimitExceeded::Allocation);
    }
    exit.into()
}
