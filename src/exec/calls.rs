//! Calls a registered solver's methods in a worker.

use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::process::Host;
use super::protocol::{self, Call, Method, Request, encode};
use super::worker::{ExecError, Worker, worker_fault};
use crate::model::{Ending, Execution, Invocation, Limits};
use crate::solver::{Explanation, Recipe, Trace};
use crate::text::SharedBytes;

/// A problem's name, and what its solver is given.
pub(crate) type SolverCall<'a> = (&'a str, Invocation<'a>);

/// What comes of calling a method that a solver need not have.
pub(crate) enum Reply<T> {
    Value(T),
    NotOffered,
    Failed(Execution),
}

impl Worker {
    /// Starts to solve the inputs in order. The worker may stop short of the last, but not the first.
    pub fn solve_many(&mut self, calls: &[SolverCall]) -> Result<Batch<'_>, ExecError> {
        self.submit(Method::Solve, calls)
    }

    pub fn solve(&mut self, call: SolverCall) -> Result<Execution, ExecError> {
        self.call(Method::Solve, call)
    }

    /// The ending is `NoAnswer` if the reference is missing or cannot afford the input.
    pub fn reference(&mut self, call: SolverCall) -> Result<Execution, ExecError> {
        self.call(Method::Reference, call)
    }

    pub fn explain(
        &mut self,
        problem: &str,
        input: &SharedBytes,
    ) -> Result<Reply<Explanation>, ExecError> {
        Ok(match self.call_decoding(Method::Explain, problem, input, Limits::NONE)? {
            Reply::Value(spans) => Reply::Value(Explanation { spans }),
            Reply::NotOffered => Reply::NotOffered,
            Reply::Failed(execution) => Reply::Failed(execution),
        })
    }

    pub fn generate(
        &mut self,
        problem: &str,
        recipe: &Recipe,
    ) -> Result<Reply<(String, Trace)>, ExecError> {
        self.call_decoding(Method::Generate, problem, &encode(recipe)?.into(), Limits::HELPER)
    }

    /// `texts` are the input, the expected output and the actual one.
    pub fn partial_credit(
        &mut self,
        problem: &str,
        texts: [&str; 3],
    ) -> Result<Reply<f64>, ExecError> {
        self.call_decoding(Method::PartialCredit, problem, &encode(&texts)?.into(), Limits::HELPER)
    }

    /// Calls a registered checker with the input, the expected output and the actual one. Its error is why
    /// it does not accept the output.
    pub fn check(
        &mut self,
        problem: &str,
        texts: [&str; 3],
    ) -> Result<Reply<Result<(), String>>, ExecError> {
        self.call_decoding(Method::Check, problem, &encode(&texts)?.into(), Limits::HELPER)
    }

    fn call_decoding<T: DeserializeOwned>(
        &mut self,
        method: Method,
        problem: &str,
        input: &SharedBytes,
        limits: Limits,
    ) -> Result<Reply<T>, ExecError> {
        let execution = self.call(method, (problem, Invocation::new(input, limits)))?;
        Ok(match execution.ending {
            Ending::Exited(_) => Reply::Value(protocol::decode(&execution.stdout)?),
            Ending::NoAnswer(_) => Reply::NotOffered,
            _ => Reply::Failed(execution),
        })
    }

    fn call(&mut self, method: Method, call: SolverCall) -> Result<Execution, ExecError> {
        let mut batch = self.submit(method, &[call])?;
        let mut execution = None;
        while let Some(ended) = batch.advance()? {
            execution = execution.or(ended.into_iter().next());
        }
        execution.ok_or_else(|| worker_fault("gave no result"))
    }

    fn submit(&mut self, method: Method, calls: &[SolverCall]) -> Result<Batch<'_>, ExecError> {
        let mut process = self.take(Host::current())?;
        // A solver is compiled into the worker's executable, so a debug build of that slows it down.
        let is_debug = process.host.as_ref().map_or(cfg!(debug_assertions), |host| host.is_debug);
        let slowdown = if is_debug { 10 } else { 1 };
        let in_file = if let [(_, only)] = calls { only.input.place_in_file() } else { None };
        let mut length = in_file.as_ref().map_or(0, |(_, part)| part.start);
        let request = calls.iter().map(|&(problem, invocation)| {
            let Invocation { input, input_path, args, limits, .. } = invocation;
            let input = length..length + input.len();
            length = input.end;
            let limits = Limits { time: limits.time.saturating_mul(slowdown), ..limits };
            let input_path = input_path.map(Into::into);
            Call { problem, method, input, input_path, args: args.to_vec(), limits }
        });
        // If sending fails, waiting will find the worker dead, and its last words tell more.
        if let Some((file, _)) = in_file {
            let message =
                protocol::message_start(&encode(&Request::CallsOnFile(request.collect()))?, 0);
            let _ = process.os.requests.send_with_files(&message, &[file]);
            return Ok(Batch::new(self, process));
        }
        let request = encode(&Request::Calls(request.collect()))?;
        let mut message = protocol::message_start(&request, length);
        // The last input may be very long, so it is not copied into the message.
        let mut inputs = calls.iter().map(|(_, invocation)| &**invocation.input);
        let last = inputs.next_back().unwrap_or_default();
        inputs.for_each(|input| message.extend_from_slice(input));
        let _ = process.os.requests.send(&message).and_then(|()| process.os.requests.send(last));
        Ok(Batch::new(self, process))
    }
}
