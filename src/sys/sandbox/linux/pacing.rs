//! Holds back a program that has too many processes or threads, until the watchdog ends it.
//!
//! The watchdog alone would come too late. It shares the cores with all that the program has started, so
//! a program that multiplies can use up every process that the user may have before it has been counted.

use std::io;
use std::thread;
use std::time::Duration;

use super::request::{Answer, Request};
use crate::sys::Bounds;
use crate::sys::unix::count_tasks;

/// Counting costs far more than starting a thread, so a program can pass a bound by about this many.
const STARTS_BETWEEN_COUNTS: u64 = 16;

#[derive(Default)]
pub(super) struct Pacer {
    starts: u64,
}

impl Pacer {
    /// Returns once the program may start another task, or is being ended.
    pub fn wait_for_room(
        &mut self,
        bounds: Bounds,
        is_running: impl Fn() -> bool,
    ) -> io::Result<Answer> {
        let Bounds { processes, threads, .. } = bounds;
        self.starts += 1;
        while is_running() {
            let is_due = self.starts.is_multiple_of(STARTS_BETWEEN_COUNTS);
            let tasks = if is_due { count_tasks(processes) } else { Default::default() };
            if tasks.processes <= processes && tasks.threads <= threads {
                return Ok(Answer::Continue);
            }
            thread::sleep(Duration::from_millis(5));
        }
        Err(io::Error::from_raw_os_error(libc::EAGAIN))
    }
}

/// Adds `SA_RESTART` to the action for `SIGCHLD` that the request sets.
///
/// A signal can interrupt a call that waits for the supervisor, though it could never interrupt `fork`
/// itself. Without this flag, dash would fail to start a pipe's second command whenever the first ends early.
pub(super) fn restart_after_child_signal(request: &Request) -> io::Result<Answer> {
    // In the kernel's form of an action, the flags follow the handler's address.
    const FLAGS: usize = size_of::<usize>();
    if let Ok(mut action) = request.bytes(1, 2 * FLAGS)
        && let Some(flags) = action.get_mut(FLAGS..).and_then(<[u8]>::first_chunk_mut)
    {
        *flags = (usize::from_ne_bytes(*flags) | libc::SA_RESTART as usize).to_ne_bytes();
        let _ = request.overwrite(1, &action);
    }
    Ok(Answer::Continue)
}
