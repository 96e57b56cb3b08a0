//! Runs an outside program through a worker. Its input is a file, and its outputs are pipes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::capture::Capture;
use super::log::Header;
use super::process::records;
use super::protocol::{self, Launch, Record, Request, TICK};
use super::worker::{lost_worker, worker_fault};
use super::{ExecError, Program, Worker};
use crate::files::folder_of;
use crate::model::{
    Ending, Execution, Invocation, LimitExceeded, Limits, LineEnds, NotRun, OUTPUT_LIMIT, Usage,
};
use crate::sys::{self, Collector, Pump, locked};
use crate::text::SharedBytes;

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
