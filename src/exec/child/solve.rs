//! Makes the calls of one request, and logs each result as soon as it is known.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use memmap2::{Mmap, MmapOptions};

use super::meter::Meter;
use crate::exec::channels::{Channels, length};
use crate::exec::protocol::{
    Call, LONGEST_LOGGED_TEXT, Method, Record, Reply, Returned, TIME_SLICE, decode, encode,
};
use crate::files::{SIZE_LIMIT, is_normalised};
use crate::solver::{Choices, InputError, Registry, Solver};
use crate::text::clipped;

thread_local! {
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
    static BACKTRACE_ALLOWED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the message of a panic in the solver's thread for the verdict. A panic that cannot be
/// caught there is printed as usual.
pub(super) fn record_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if cfg!(panic = "abort") || std::thread::current().name() != Some("solver") {
            return print(panic);
        }
        let payload = panic.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let place = panic.location().map(|at| format!(" at {at}")).unwrap_or_default();
        LAST_PANIC.set(Some(format!("panicked{place}: {message}")));
        let backtrace = BACKTRACE_ALLOWED.get().then(Backtrace::capture);
        if let Some(backtrace) = backtrace.filter(|it| it.status() == BacktraceStatus::Captured) {
            eprintln!("{backtrace}");
        }
    }));
}

pub(super) fn make_calls(
    calls: &[Call],
    registry: &Registry,
    channels: &Channels,
    meter: &mut Meter,
) -> io::Result<()> {
    let arguments = map(&channels.input)?;
    meter.restart()?;
    let began = Instant::now();
    let stack_address = std::ptr::from_ref(&began).addr() as u64;
    channels.log.append(&Record::Began { baseline: meter.baseline(), stack_address })?;

    for (number, call) in (1..).zip(calls) {
        let solver = registry.get(call.problem).ok_or_else(|| {
            io::Error::other(format!("`{}` was not registered when `main` ran again", call.problem))
        })?;
        let argument = &arguments[call.argument.clone()];
        BACKTRACE_ALLOWED.set(call.backtrace);
        let started = Instant::now();
        let result =
            panic::catch_unwind(AssertUnwindSafe(|| dispatch(solver, call.method, argument)));
        let charge = meter.charge(started)?;
        io::stdout().flush()?;

        let result = match result {
            Ok(result) => Ok(result?),
            Err(_) => Err(LAST_PANIC.take().unwrap_or_else(|| "panicked".to_owned())),
        };
        let reply = reply(&result, &channels.output)?;
        // A panic may have poisoned a lock or left a static half changed.
        let spent = charge.left_traces || result.is_err();
        let last = spent || number == calls.len() || matches!(reply, Reply::Long(_));
        let last = last || !channels.log.has_room() || began.elapsed() > TIME_SLICE;
        let returned = Returned {
            reply,
            time: charge.time,
            memory: charge.memory,
            printed_end: (&channels.printed).seek(io::SeekFrom::End(0))?,
            baseline: meter.baseline(),
            last,
            spent,
        };
        channels.log.append(&Record::Returned(returned))?;
        if last {
            break;
        }
    }
    Ok(())
}

#[expect(unsafe_code, reason = "mapping spares a copy of an input of up to 256 MiB")]
fn map(input: &File) -> io::Result<Mmap> {
    // SAFETY: the runner leaves its file alone until this request is finished. A user's file that
    // is rewritten meanwhile can spoil this one call, as it would spoil a read, or kill the worker.
    // Populating it now keeps its pages out of the solver's account.
    unsafe { MmapOptions::new().populate().map(input) }
}

type Answer = Result<Option<Vec<u8>>, InputError>;

fn dispatch(solver: &dyn Solver, method: Method, argument: &[u8]) -> io::Result<Answer> {
    let input = || str::from_utf8(argument).map_err(io::Error::other);
    let solve = |input: &str| solver.solve(input).map(|output| Some(output.into_bytes()));
    Ok(Ok(match method {
        Method::Solve => return Ok(solve(input()?)),
        Method::SolveFile => {
            let file = File::open(OsStr::from_bytes(argument)).ok();
            let file =
                file.filter(|file| length(file).is_ok_and(|size| (1..=SIZE_LIMIT).contains(&size)));
            let bytes = file.and_then(|file| map(&file).ok());
            let text = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok());
            return Ok(text.filter(|text| is_normalised(text)).map_or(Ok(None), solve));
        }
        Method::Reference => solver.reference(input()?).map(String::into_bytes),
        Method::Explain => {
            solver.explain(input()?).map(|drawn| encode(&drawn.spans)).transpose()?
        }
        Method::Generate => {
            let mut choices = Choices::following(decode(argument)?);
            solver
                .generate(&mut choices)
                .map(|input| encode(&(input, choices.trace)))
                .transpose()?
        }
        Method::PartialCredit => {
            let [input, expected, actual]: [&str; 3] = decode(argument)?;
            Some(encode(&solver.partial_credit(input, expected, actual))?)
        }
    }))
}

fn reply<'a>(result: &'a Result<Answer, String>, mut output: &File) -> io::Result<Reply<'a>> {
    Ok(match result {
        Ok(Ok(Some(bytes))) if bytes.len() <= LONGEST_LOGGED_TEXT => Reply::Short(bytes),
        Ok(Ok(Some(bytes))) => {
            output.write_all(bytes)?;
            Reply::Long(bytes.len() as u64)
        }
        Ok(Ok(None)) => Reply::Declined,
        Ok(Err(error)) => Reply::Rejected {
            message: clipped(error.message(), LONGEST_LOGGED_TEXT),
            position: error.position(),
        },
        Err(panic) => Reply::Panicked(clipped(panic, LONGEST_LOGGED_TEXT)),
    })
}
