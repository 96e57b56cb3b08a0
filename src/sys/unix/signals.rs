//! Ctrl-C, Ctrl-Z and the other signals that reach the runner.

use std::io;
use std::sync::Mutex;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::descendants_of;
use crate::sys::{OnInterrupt, interrupt, locked};

/// The workers that have started and have not been reaped.
pub(super) static WORKERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub(crate) fn handle_signals(response: OnInterrupt) -> io::Result<()> {
    // `nohup` and a shell's `&` ask for these to be ignored.
    let optional = [SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(optional.chain([SIGINT, SIGTERM, SIGTSTP, SIGXFSZ]))?;
    let handle = move || {
        for signal in signals.forever() {
            match signal {
                SIGTSTP => pause_together(),
                // The write that passed `ulimit -f` fails too, and its error is the one to report.
                SIGXFSZ => {}
                _ => interrupt(128 + signal as u8, response),
            }
        }
    };
    std::thread::Builder::new().spawn(handle).map(drop)
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// The terminal's Ctrl-Z reaches only the runner, as workers have process groups of their own.
fn pause_together() {
    let workers = locked(&WORKERS);
    let mut paused = Vec::new();
    let mut running = workers.clone();
    // A process can start another before its signal arrives, so this looks until none is new.
    while !running.is_empty() {
        for &pid in &running {
            let _ = kill_process(pid, Signal::STOP);
        }
        paused.append(&mut running);
        std::thread::sleep(std::time::Duration::from_millis(2));
        let below = workers.iter().flat_map(|&worker| descendants_of(worker));
        running = below.filter(|pid| !paused.contains(pid)).collect();
    }
    let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
    for pid in paused {
        let _ = kill_process(pid, Signal::CONT);
    }
}

/// Ends this process without running any handler, which another thread could be blocking.
pub(crate) fn exit_at_once(code: i32) -> ! {
    signal_hook::low_level::exit(code)
}
