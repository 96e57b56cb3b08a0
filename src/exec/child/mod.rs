//! The inside of a worker process.
//!
//! One thread, with a judge's stack, serves requests. The main thread waits for the runner to
//! hang up or die, and then takes everything that the worker started down with it.

mod launch;
mod meter;
mod solve;

use std::io::{self, BufReader, Write};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{getpid, set_child_subreaper};

use super::channels::Channels;
use super::log::Log;
use super::protocol::{self, Request, STACK_SIZE, WORKER_VARIABLE};
use crate::solver::Registry;

/// Returns only if this process was not started as a worker.
pub(crate) fn serve_if_worker(registry: &Registry) {
    let Some(descriptors) = inherited_descriptors() else { return };
    if let Err(error) = serve(registry, descriptors) {
        eprintln!("{error}");
    }
    signal_hook::low_level::exit(1);
}

/// What a worker starts inherits the variable too, but has another parent.
fn inherited_descriptors() -> Option<[RawFd; 4]> {
    let value = std::env::var(WORKER_VARIABLE).ok()?;
    let (runner, descriptors) = value.split_once(' ')?;
    let descriptors = descriptors.split(' ').map(|fd| fd.parse().ok());
    let descriptors = descriptors.collect::<Option<Vec<RawFd>>>()?.try_into().ok()?;
    (runner.parse() == Ok(parent_id())).then_some(descriptors)
}

#[expect(unsafe_code, reason = "an inherited descriptor is known only by its number")]
fn adopt(descriptor: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: the runner opened it for this process, and it is adopted once.
    let owned = unsafe { OwnedFd::from_raw_fd(descriptor) };
    fcntl_setfd(&owned, FdFlags::CLOEXEC)?;
    Ok(owned)
}

fn serve(registry: &Registry, [socket, input, output, log]: [RawFd; 4]) -> io::Result<()> {
    let socket = UnixStream::from(adopt(socket)?);
    let channels = Channels {
        input: adopt(input)?.into(),
        output: adopt(output)?.into(),
        log: Log::in_file(adopt(log)?.into())?,
        printed: std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned()?.into(),
    };
    // Started through /proc, the process would otherwise be listed as `exe`.
    rustix::thread::set_name(c"casebook")?;
    set_child_subreaper(Some(getpid()))?;
    launch::raise_stack_limit();
    solve::record_panics();

    thread::scope(|scope| {
        let serve = || {
            if let Err(error) = answer_requests(registry, &socket, &channels)
                && error.kind() != io::ErrorKind::UnexpectedEof
            {
                eprintln!("the worker failed: {error}");
            }
            end_with_descendants();
        };
        // Under `ulimit -v` the full stack may not be had.
        let mut sizes = [STACK_SIZE, STACK_SIZE / 8, STACK_SIZE / 64].into_iter();
        let builder = |size| thread::Builder::new().name("solver".to_owned()).stack_size(size);
        if !sizes.any(|size| builder(size).spawn_scoped(scope, serve).is_ok()) {
            return Err(io::Error::other("cannot start the solver's thread"));
        }
        while poll(&mut [PollFd::new(&socket, PollFlags::RDHUP)], None) == Err(Errno::INTR) {}
        end_with_descendants()
    })
}

fn end_with_descendants() -> ! {
    launch::forbid_launches();
    launch::reap_descendants();
    signal_hook::low_level::exit(0)
}

fn answer_requests(
    registry: &Registry,
    mut socket: &UnixStream,
    channels: &Channels,
) -> io::Result<()> {
    let mut requests = BufReader::new(socket);
    let mut meter = meter::Meter::new()?;
    io::stdout().flush()?;
    loop {
        socket.write_all(&[0])?;
        match protocol::decode(&protocol::receive(&mut requests)?)? {
            Request::Calls(calls) => solve::make_calls(&calls, registry, channels, &mut meter)?,
            Request::Launch(launch) => {
                channels.log.append(&launch::run(launch, channels, &meter)?)?
            }
        }
    }
}
