//! Calls a registered solver's methods in a worker.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::protocol::{self, Call, Method, Request};
use super::{ExecError, Execution, Limits, Outcome, Worker};
use crate::solver::{Explanation, Recipe, Trace};

/// An input for a registered solver.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub problem: &'a str,
    pub input: &'a [u8],
    pub limits: Limits,
}

/// A method's result, `None` if the solver does not offer it, or else how the call went wrong.
pub(crate) type Returned<T> = Result<Option<T>, Execution>;

impl Worker {
    /// Starts to solve the jobs in order. The worker may stop short of the last, but not the first.
    pub fn solve_many<'a>(
        &mut self,
        jobs: impl Iterator<Item = Job<'a>>,
    ) -> Result<Batch<'_>, ExecError> {
        self.submit(Method::Solve, jobs)
    }

    pub fn solve(&mut self, job: Job) -> Result<Execution, ExecError> {
        self.call(Method::Solve, job)
    }

    /// Solves a file where it lies, with no limits. Copying a large input to the worker can take
    /// longer than solving it. `None` if the file has to be read after all.
    pub fn solve_in_place(
        &mut self,
        problem: &str,
        file: &Path,
    ) -> Result<Option<Execution>, ExecError> {
        // A name such as `/dev/stdin` would mean another file to the worker.
        let Some(file) = file.canonicalize().ok().filter(|file| file.is_file()) else {
            return Ok(None);
        };
        let job = Job { problem, input: file.as_os_str().as_encoded_bytes(), limits: Limits::NONE };
        let execution = self.call(Method::SolveFile, job)?;
        Ok(Some(execution).filter(|execution| !matches!(execution.outcome, Outcome::NoAnswer(_))))
    }

    /// The outcome is `NoAnswer` if the reference is missing or cannot afford the input.
    pub fn reference(&mut self, job: Job) -> Result<Execution, ExecError> {
        self.call(Method::Reference, job)
    }

    pub fn explain(&mut self, job: Job) -> Result<Returned<Explanation>, ExecError> {
        let spans = self.call_decoding(Method::Explain, job)?;
        Ok(spans.map(|spans| spans.map(|spans| Explanation { spans })))
    }

    pub fn generate(
        &mut self,
        problem: &str,
        recipe: &Recipe,
    ) -> Result<Returned<(String, Trace)>, ExecError> {
        let input = &protocol::encode(recipe)?;
        self.call_decoding(Method::Generate, Job { problem, input, limits: Limits::HELPER })
    }

    /// `texts` are the input, the expected output and the actual one.
    pub fn partial_credit(
        &mut self,
        problem: &str,
        texts: [&str; 3],
    ) -> Result<Returned<f64>, ExecError> {
        let input = &protocol::encode(&texts)?;
        self.call_decoding(Method::PartialCredit, Job { problem, input, limits: Limits::HELPER })
    }

    fn call_decoding<T: DeserializeOwned>(
        &mut self,
        method: Method,
        job: Job,
    ) -> Result<Returned<T>, ExecError> {
        let execution = self.call(method, job)?;
        Ok(match &execution.outcome {
            Outcome::Answer(bytes) => Ok(Some(protocol::decode(bytes)?)),
            Outcome::NoAnswer(_) => Ok(None),
            _ => Err(execution),
        })
    }

    fn call(&mut self, method: Method, job: Job) -> Result<Execution, ExecError> {
        let mut batch = self.submit(method, [job].into_iter())?;
        let mut execution = None;
        while let Some(progress) = batch.advance()? {
            execution = execution.or(progress.finished.into_iter().next());
        }
        execution.ok_or_else(|| io::Error::other("it gave no result").into())
    }

    fn submit<'a>(
        &mut self,
        method: Method,
        jobs: impl Iterator<Item = Job<'a>>,
    ) -> Result<Batch<'_>, ExecError> {
        let mut process = self.take()?;
        let (mut calls, mut limits, mut written) = (Vec::new(), Vec::new(), 0);
        let mut arguments = BufWriter::new(&process.channels.input);
        for job in jobs {
            arguments.write_all(job.input)?;
            let argument = written..written + job.input.len();
            written = argument.end;
            let backtrace = job.limits == Limits::NONE;
            calls.push(Call { problem: job.problem, method, argument, backtrace });
            limits.push(job.limits.for_this_build());
        }
        arguments.flush()?;
        drop(arguments);
        process.send(&Request::Calls(calls))?;
        Ok(Batch::new(self, process, limits))
    }
}
