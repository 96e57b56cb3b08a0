//! Runs an outside program through a worker. Its input is a file, and its outputs are pipes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::capture::Capture;
use super::folder::home_beside;
use super::log::Header;
use super::process::records;
use super::protocol::{self, Launch, Record, Request, TICK};
use super::worker::{lost_worker, worker_fault};
use super::{CaseFolder, ExecError, Program, Worker, sandbox};
use crate::files::ProgramFolder;
use crate::model::{
    CasePlace, Ending, Execution, Invocation, LimitExceeded, Limits, LineEnds, NotRun,
    OUTPUT_LIMIT, Usage,
};
use crate::sys::{self, Collector, Pump, locked};
use crate::text::SharedBytes;

/// The folder that a confined program may change.
#[derive(Clone, Copy)]
pub(super) enum Workplace<'a> {
    /// It has only a home, which is gone once it has ended.
    None,
    /// This folder is its home too.
    Folder(&'a Path),
    /// What it leaves in this folder of a case will be judged, so its home lies beside that.
    JudgedFolder(&'a Path),
}

impl<'a> Workplace<'a> {
    pub fn of(folder: Option<&'a CaseFolder>) -> Self {
        folder.map_or(Self::None, |folder| Self::Folder(&folder.root))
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
            let workplace = Workplace::JudgedFolder(folder.root);
            return self.run_in(program, invocation, Some(folder), workplace);
        }
        let folder = program.case_folder(case_files, &mut self.spare_folder)?;
        let (place, workplace) =
            (folder.as_ref().map(CaseFolder::place), Workplace::of(folder.as_ref()));
        let execution = self.run_in(program, invocation, place, workplace);
        // A program that is not confined could have prepared the folder for the next, which may be someone
        // else's. One that starts with files is a single project's.
        let can_be_reused = |folder: &CaseFolder| {
            (program.access.is_some() && sys::ENDS_ALL_DESCENDANTS)
                || folder.files.iter().next().is_some()
        };
        if let Some(folder) = folder.filter(can_be_reused) {
            self.spare_folder = Some(folder);
        }
        execution
    }

    /// Without a folder, the program runs in its own.
    fn run_in(
        &mut self,
        program: &Program,
        invocation: Invocation,
        place: Option<CasePlace>,
        workplace: Workplace,
    ) -> Result<Execution, ExecError> {
        let Invocation { input, limits, line_ends, surroundings, .. } = invocation;
        let folder = ProgramFolder(place.map_or("".as_ref(), |place| place.root));
        let [input_file, output_file] = [&program.files.input, &program.files.output]
            .map(|name| Some(place?.cwd.join(name.as_ref()?)));
        let mut stdin = input.clone();
        // These two are streams, so they are neither among the files that a case brings nor among
        // those that it leaves.
        let remove_streams =
            || input_file.iter().chain(&output_file).for_each(|it| folder.remove(it));
        remove_streams();
        if let Some(path) = &input_file {
            folder.write(path, input)?;
            if !program.files.are_optional {
                stdin = SharedBytes::default();
            }
        }
        let too_long = Ending::Limit(LimitExceeded::Output { limit: limits.output });
        let size = || folder.file(output_file.as_ref()?)?.metadata().ok().map(|file| file.len());
        let is_too_long = || size() > Some(limits.output);
        let launch = program.launch_case(invocation, place.map(|place| place.cwd));
        let streams = if surroundings.merges_stderr {
            Streams::Merged(&stdin)
        } else {
            Streams::Collected(&stdin)
        };
        let overseer = &mut |_: &Header| is_too_long().then(|| too_long.clone());
        let mut execution =
            self.supervise(program, launch, workplace, limits, streams, overseer)?;

        let answer =
            output_file.as_ref().map(|it| folder.read(it, limits.output)).transpose()?.flatten();
        let is_used = output_file.is_some() && (answer.is_some() || !program.files.are_optional);
        let Some(name) = program.files.output.as_ref().filter(|_| is_used) else {
            remove_streams();
            return Ok(execution);
        };
        // On a full disk no program could have written its answer. One that has passed a limit may have
        // filled the disk itself.
        if !matches!(execution.ending, Ending::Limit(_)) {
            tempfile::tempfile_in(folder.0)?.write_all(&[0; 8192])?;
        }
        // Its standard output is then no answer, but it may help to explain a failure.
        execution.stderr =
            [&*execution.stderr, &*std::mem::take(&mut execution.stdout)].concat().into();
        if execution.succeeded() && is_too_long() {
            execution.ending = too_long;
        } else if execution.succeeded() && answer.is_none() {
            execution.ending = Ending::NoAnswer(format!("the program did not write {name}"));
        }
        let answer = SharedBytes::from(answer.unwrap_or_default());
        execution.stdout =
            if line_ends == LineEnds::KeptWithBom { answer } else { answer.without_bom() };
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
        self.run_helper_with(None, program, args, input, limits)
    }

    /// The same, with a temporary folder that the helper may use even if it is confined.
    pub fn run_helper_with(
        &mut self,
        folder: Option<&Path>,
        program: &Program,
        args: &[impl AsRef<OsStr>],
        input: &SharedBytes,
        limits: Limits,
    ) -> Result<Execution, ExecError> {
        let (launch, streams) = (program.launch(args, limits, None), Streams::Collected(input));
        let workplace = folder.map_or(Workplace::None, Workplace::Folder);
        self.supervise(program, launch, workplace, limits, streams, &mut |_| None)
    }

    /// If the overseer gives an ending, the program is stopped and gets that ending.
    pub(super) fn supervise(
        &mut self,
        program: &Program,
        mut launch: Launch,
        workplace: Workplace,
        limits: Limits,
        streams: Streams,
        overseer: Overseer,
    ) -> Result<Execution, ExecError> {
        let Some(access) = &program.access else {
            return self.launch(program, launch, limits, streams, overseer);
        };
        if !access.is_probe {
            sandbox::prove(self)?;
        }
        let mut spare_home = None;
        match workplace {
            Workplace::Folder(folder) if access.may_change_case_folder => {
                access.confine(&mut launch, None, folder)
            }
            Workplace::JudgedFolder(folder) => {
                let home = home_beside(folder);
                fs::create_dir_all(&home)?;
                access.confine(&mut launch, Some(folder), &home)
            }
            Workplace::Folder(_) | Workplace::None => {
                let home = self.spare_home.take().map_or_else(sys::temporary_folder, Ok)?;
                let folder = if let Workplace::Folder(it) = workplace { Some(it) } else { None };
                access.confine(&mut launch, folder, spare_home.insert(home).path())
            }
        }
        let execution = self.launch(program, launch, limits, streams, overseer);
        // A process that has outlived its program could still write there.
        let can_be_reused = |home: &sys::TemporaryFolder| {
            sys::ENDS_ALL_DESCENDANTS
                && fs::read_dir(home.path()).is_ok_and(|mut it| it.next().is_none())
        };
        self.spare_home = spare_home.filter(can_be_reused).or(self.spare_home.take());
        execution
    }

    fn launch(
        &mut self,
        program: &Program,
        launch: Launch,
        limits: Limits,
        streams: Streams,
        overseer: Overseer,
    ) -> Result<Execution, ExecError> {
        let mut process = self.take(None)?;
        self.launches = self.launches.wrapping_add(1);
        let request = Request::Launch(Box::new(Launch { number: self.launches, ..launch }));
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
