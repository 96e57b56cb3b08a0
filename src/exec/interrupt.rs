//! Ctrl-C and SIGTERM.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

static RECEIVED: AtomicI32 = AtomicI32::new(0);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signal(i32);

impl Signal {
    pub fn exit_code(self) -> u8 {
        128 + self.0 as u8
    }
}

/// From now on, a signal only asks the work to stop, so that what is known can be reported.
pub(crate) fn finish_on_signal() -> io::Result<()> {
    // Long enough to finish, and it ends a report that is stuck on a pipe that nobody reads.
    on_signal(Duration::from_secs(5))
}

/// From now on, a signal ends the process at once. Workers notice, and end too.
pub(crate) fn exit_on_signal() -> io::Result<()> {
    on_signal(Duration::ZERO)
}

fn on_signal(grace: Duration) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            RECEIVED.store(signal, SeqCst);
            std::thread::sleep(grace);
            signal_hook::low_level::exit(Signal(signal).exit_code().into());
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

pub(crate) fn interruption() -> Option<Signal> {
    Some(RECEIVED.load(SeqCst)).filter(|&signal| signal != 0).map(Signal)
}

/// Tells the workers that share it to drop what they are running. A signal sets every one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, SeqCst);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(SeqCst) || interruption().is_some()
    }
}
