//! Keeps a solver's panic for its verdict.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic;

pub(super) const SOLVER_THREAD: &str = "solver";

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "it is const, which clippy misses for Windows")]
    static LAST_PANIC: Cell<Option<(String, Backtrace)>> = const { Cell::new(None) };
}

/// A panic that cannot be caught in the solver's thread is still printed as usual.
pub(super) fn record() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if cfg!(panic = "abort") || std::thread::current().name() != Some(SOLVER_THREAD) {
            return print(panic);
        }
        let payload = panic.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let place = panic.location().map(|at| format!(" at {at}")).unwrap_or_default();
        LAST_PANIC.set(Some((format!("panicked{place}: {message}"), Backtrace::capture())));
    }));
}

/// Gives the last panic's message, and prints its backtrace if `RUST_BACKTRACE` asks for one.
///
/// Finding the frames' names takes enough time and memory to exceed a limit, so call this only
/// once the case has been measured.
pub(super) fn report_last() -> String {
    let Some((message, backtrace)) = LAST_PANIC.take() else { return "panicked".to_owned() };
    if backtrace.status() == BacktraceStatus::Captured {
        let text = backtrace.to_string();
        let lines: Vec<&str> = text.lines().collect();
        // Only the frames between the panic's own machinery and the worker are the solver's.
        let is_frame = |at: usize| !lines[at].trim_start().starts_with("at ");
        let last_of_panic = lines.iter().rposition(|line| line.contains("core::panicking::"));
        let panicking = last_of_panic.map_or(0, |at| at + 1);
        let start = (panicking..lines.len()).find(|&at| is_frame(at)).unwrap_or(0);
        let own = ["casebook::exec::", "casebook::solver::function"];
        let end = (start..lines.len()).find(|&at| own.iter().any(|it| lines[at].contains(it)));
        eprintln!("stack backtrace:\n{}", lines[start..end.unwrap_or(lines.len())].join("\n"));
    }
    message
}
