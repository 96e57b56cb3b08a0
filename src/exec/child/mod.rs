//! The inside of a worker process.
//!
//! One thread, with a judge's stack, serves requests. The main thread holds the running case to
//! its limits. When the runner hangs up or dies, it takes everything that the worker started down.

mod bounds;
mod launch;
mod meter;
mod panics;
mod shared;
mod solve;
mod watchdog;

use std::io::{self, Read, Write};
use std::sync::Mutex;
use std::thread;

use shared::Shared;
pub(crate) use solve::solve_in_this_process;

use super::log::Log;
use super::protocol::{self, Request, TICK};
use crate::solver::Registry;
use crate::sys::{self, Channel, Descendants, OwnMeter, WorkerChannels, locked};

/// Returns only if this process was not started as a worker.
pub(crate) fn serve_if_worker(registry: &Registry) {
    let Some(channels) = WorkerChannels::inherit() else { return };
    let Err(error) = channels.and_then(|channels| serve(registry, channels));
    eprintln!("{error}");
    sys::exit_at_once(1);
}

fn serve(registry: &Registry, channels: WorkerChannels) -> io::Result<std::convert::Infallible> {
    let WorkerChannels { requests, mut stops, log } = channels;
    let (descendants, own) = (Descendants::take_charge()?, OwnMeter::new()?);
    let (watchdog, watchdog_cpu) = (Mutex::default(), Mutex::new(sys::thread_cpu()));
    let shared = &Shared { log: Log::in_file(&log)?, descendants, own, watchdog, watchdog_cpu };
    panics::record();
    thread::scope(|scope| {
        let builder = thread::Builder::new()
            .name(panics::SOLVER_THREAD.to_owned())
            .stack_size(sys::solver_stack_size());
        builder.spawn_scoped(scope, move || {
            let mut requests = requests;
            let Err(error) = answer_requests(registry, &mut requests, shared);
            if error.kind() != io::ErrorKind::UnexpectedEof {
                eprintln!("the worker failed: {error}");
            }
            shared.descendants.end_all();
            // Unlike the other ways out, this runs the handlers that write a coverage profile.
            std::process::exit(0)
        })?;
        let mut launch_to_stop = None;
        while !shared.descendants.is_asked_to_end() {
            if stops.wait(TICK) {
                let mut number = [0];
                if stops.read_exact(&mut number).is_err() {
                    break;
                }
                launch_to_stop = Some(number[0]);
            }
            shared::check(shared, &mut launch_to_stop);
            *locked(&shared.watchdog_cpu) = sys::thread_cpu();
        }
        shared.descendants.end_with_worker()
    })
}

fn answer_requests(
    registry: &Registry,
    requests: &mut Channel,
    shared: &Shared,
) -> io::Result<std::convert::Infallible> {
    let mut meter = meter::Meter::new(shared)?;
    io::stdout().flush()?;
    let mut reply = Vec::new();
    loop {
        requests.send(&protocol::message_start(&[], reply.len()))?;
        requests.send(&std::mem::take(&mut reply))?;
        let message = protocol::receive(requests)?;
        match postcard::take_from_bytes(&message).map_err(io::Error::other)? {
            (Request::Calls(calls), inputs) => {
                reply = solve::make_calls(&calls, inputs, registry, shared, &mut meter)?
            }
            (Request::CallsOnFile(calls), _) => {
                let [file] = requests.receive_files()?;
                let inputs = sys::map_file(&file)?;
                reply = solve::make_calls(&calls, &inputs, registry, shared, &mut meter)?
            }
            (Request::Launch(launch), _) => {
                shared.log.append(&launch::run(*launch, requests.receive_files()?, shared)?)?
            }
        }
    }
}
