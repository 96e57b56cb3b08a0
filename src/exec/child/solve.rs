//! Makes the calls of one request, and logs each result as soon as it is known.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::Instant;

use super::meter::Meter;
use super::panics;
use super::shared::Shared;
use super::watchdog::{Subject, Watchdog};
use crate::exec::batch::execution_of;
use crate::exec::protocol::{
    Call, CallOutcome, CallResult, LONGEST_LOGGED_TEXT, Method, Record, TIME_SLICE, decode, encode,
};
use crate::files::{name_of, resolve_folder};
use crate::model::{Execution, Invocation};
use crate::solver::{Choices, InputForm, Registered, Registry};
use crate::sys::{self, locked};

/// Gives the last call's text, if that is too long for the log.
pub(super) fn make_calls(
    calls: &[Call],
    inputs: &[u8],
    registry: &Registry,
    shared: &Shared,
    meter: &mut Meter,
) -> io::Result<Vec<u8>> {
    meter.take_reading()?;
    let began = Instant::now();
    let stack_top = std::ptr::from_ref(&began).addr();
    shared.log.append(&Record::Began)?;

    for (number, call) in (1..).zip(calls) {
        let started = Instant::now();
        let subject = Subject::Solver { baseline: meter.last, stack_top };
        *locked(&shared.watchdog) = Some(Watchdog::start(subject, call.limits, started));
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let missing = || format!("`{}` was not registered when `main` ran again", call.problem);
            let input = &inputs[call.input.clone()];
            if let Method::Check = call.method {
                let check =
                    registry.checker(call.problem).ok_or_else(|| io::Error::other(missing()))?;
                return Ok((CallOutcome::Answered, encode(&check(decode(input)?))?));
            }
            let entry = registry.entry(call.problem).ok_or_else(|| io::Error::other(missing()))?;
            dispatch(
                entry,
                call.method,
                input,
                call.input_path.as_deref().map(Path::new),
                &call.args,
            )
        }));
        let seen_memory =
            locked(&shared.watchdog).take().map_or(0, |watchdog| watchdog.peak_memory);
        let usage = meter.measure(started)?;
        let memory = usage.memory.max(seen_memory);
        io::stdout().flush()?;

        // A panic may have poisoned a lock or left a static half changed.
        let retires_worker = usage.retires_worker || result.is_err();
        let (mut outcome, mut text) = match result {
            Ok(Ok(ended)) => ended,
            Ok(Err(error)) => (CallOutcome::NotRun, error.to_string().into()),
            Err(_) => (CallOutcome::Panicked, panics::report_last().into()),
        };
        if let Some(exceeded) = call.limits.check(usage.time, memory, text.len() as u64) {
            let kept = if outcome == CallOutcome::Answered { call.limits.output } else { 0 };
            text.truncate(kept as usize);
            outcome = CallOutcome::Exceeded(exceeded);
        }
        let is_long = text.len() > LONGEST_LOGGED_TEXT;
        let is_last = retires_worker
            || is_long
            || number == calls.len()
            || !shared.log.has_room()
            || began.elapsed() > TIME_SLICE;
        shared.log.append(&Record::CallEnded(CallResult {
            outcome,
            text: (!is_long).then_some(&text),
            time: usage.time,
            memory,
            printed_end: sys::own_stderr_length()?,
            is_last,
            retires_worker,
        }))?;
        if is_last {
            return Ok(if is_long { text } else { Vec::new() });
        }
    }
    Ok(Vec::new())
}

fn dispatch(
    Registered { problem, solver, over_bytes }: &Registered,
    method: Method,
    input: &[u8],
    input_path: Option<&Path>,
    args: &[String],
) -> io::Result<(CallOutcome, Vec<u8>)> {
    let not_text = |_| io::Error::other("a registered solver takes only UTF-8 input");
    let text = || str::from_utf8(input).map_err(not_text);
    let solve = || match over_bytes {
        Some(solve) => io::Result::Ok(solve(input, args)),
        None if problem.input_form == InputForm::Path => {
            Ok(solver.solve_with_args(&path_to_give(input_path)?, args).map(String::into_bytes))
        }
        None if args.is_empty() => Ok(solver.solve(text()?).map(String::into_bytes)),
        None => Ok(solver.solve_with_args(text()?, args).map(String::into_bytes)),
    };
    let answer = match method {
        Method::Check => None,
        Method::Solve => match solve()? {
            Ok(output) => Some(output),
            Err(error) if error.is_about_args => return Err(io::Error::other(error)),
            Err(error) => {
                return Ok((CallOutcome::Rejected(error.position()), error.message().into()));
            }
        },
        Method::Reference => solver.reference(text()?).map(String::into_bytes),
        Method::Explain => solver.explain(text()?).map(|drawn| encode(&drawn.spans)).transpose()?,
        Method::Generate => {
            let mut choices = Choices::following(decode(input)?);
            let input = solver.generate(&mut choices);
            input.map(|input| encode(&(input, choices.trace))).transpose()?
        }
        Method::PartialCredit => {
            let [input, expected, actual]: [&str; 3] = decode(input)?;
            Some(encode(&solver.partial_credit(input, expected, actual))?)
        }
    };
    Ok(answer.map_or((CallOutcome::Declined, Vec::new()), |answer| (CallOutcome::Answered, answer)))
}

/// An output may repeat the path, so that is spelt alike on every machine where it can be.
fn path_to_give(path: Option<&Path>) -> io::Result<String> {
    let why = "this function takes a path, so its input must be a file: `for_each` or `input_file` in a scenario, or a FILE for `solve`";
    let (path, here) = (path.ok_or_else(|| io::Error::other(why))?, resolve_folder("".as_ref())?);
    let inside = path.strip_prefix(here).ok().filter(|inside| !inside.as_os_str().is_empty());
    Ok(name_of(inside.unwrap_or(path)))
}

/// Calls a solver with no worker and no limits, so that a debugger's breakpoints are hit.
pub(crate) fn solve_in_this_process(solver: &Registered, invocation: Invocation) -> Execution {
    let Invocation { input, input_path, args, .. } = invocation;
    let call = AssertUnwindSafe(|| dispatch(solver, Method::Solve, input, input_path, args));
    match panic::catch_unwind(call) {
        Ok(Ok((outcome, text))) => execution_of(outcome, text),
        Ok(Err(error)) => execution_of(CallOutcome::NotRun, error.to_string().into()),
        Err(_) => execution_of(CallOutcome::Panicked, "panicked".into()),
    }
}
