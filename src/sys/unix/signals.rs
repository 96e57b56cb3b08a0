//! Ctrl-C, Ctrl-Z and the other signals that reach the runner.

use std::io;
use std::sync::Mutex;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP, SIGXFSZ};

use super::descendants_of;
use crate::sys::{OnInterrupt, interrupt, locked};

/// The workers that have started and have not been reaped.
pub(super) static WORKERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub(crate) fn handle_signals(response: OnInterrupt) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGTSTP, SIGXFSZ])?;
    let handle = move || {
        for signal in signals.forever() {
            match signal {
                SIGTSTP => pause_together(),
                // The write that passed `ulimit -f` fails too, and its error is the one to report.
                SIGXFSZ => {}
                _ => interrupt(128 + signal as u8, response, exit_at_once),
            }
        }
    };
    std::thread::Builder::new().spawn(handle).map(drop)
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
