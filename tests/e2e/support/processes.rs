//! Waits for processes with a deadline, and finds those that a test has left behind.

use std::io::Read;
use std::path::Path;
use std::process::{Child, Command};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Run;

/// Every process that a project starts inherits this, set to a folder of that project's own.
pub const MARKER: &str = "CASEBOOK_TEST_PROJECT";

/// The deadline only keeps a broken test from hanging.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting until {what}");
        thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(10)),
        );
    }
}

/// It is killed if the test fails before it has ended.
pub struct Running(pub Child);

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    #[cfg(unix)]
    pub fn stop(self, signal: rustix::process::Signal) -> Option<i32> {
        self.signal(signal);
        self.finish().code
    }

    pub fn finish(mut self) -> Run {
        fn collect(stream: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
            thread::spawn(|| {
                stream.map(|stream| std::io::read_to_string(stream).unwrap()).unwrap_or_default()
            })
        }
        let streams = [collect(self.0.stdout.take()), collect(self.0.stderr.take())];
        eventually("the command ends", || self.0.try_wait().unwrap().is_some());
        eventually("its streams are closed", || streams.iter().all(JoinHandle::is_finished));
        let [out, err] = streams.map(|stream| stream.join().unwrap());
        Run { code: self.0.wait().unwrap().code(), out, err }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// The ids of the processes that have this marker.
#[cfg(target_os = "linux")]
pub(super) fn marked_with(marker: &Path) -> Vec<i32> {
    let marker = format!("{MARKER}={}\0", marker.display());
    let is_marked = |id: &i32| {
        std::fs::read(format!("/proc/{id}/environ"))
            .is_ok_and(|it| String::from_utf8_lossy(&it).contains(&marker))
    };
    let ids = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(is_marked).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
pub(super) fn marked_with(marker: &Path) -> Vec<i32> {
    let (marker, listing) = (
        format!("{MARKER}={}", marker.display()),
        Command::new("ps").args(["-axEww", "-o", "pid=,command="]).output().unwrap(),
    );
    let listing = String::from_utf8_lossy(&listing.stdout);
    listing
        .lines()
        .filter(|line| line.contains(&marker))
        .filter_map(|line| line.split_whitespace().next()?.parse().ok())
        .collect()
}

/// Windows does not show another process's environment, so only the roles are found there, by the
/// file that each keeps to itself.
#[cfg(windows)]
pub(super) fn marked_with(marker: &Path) -> Vec<i32> {
    let held = std::fs::read_dir(marker)
        .unwrap()
        .flatten()
        .filter(|entry| std::fs::File::open(entry.path()).is_err());
    held.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Lets `marked_with` find this process for as long as it lives.
pub fn announce_alive() {
    #[cfg(windows)]
    if let Some(marker) = std::env::var_os(MARKER) {
        use std::os::windows::fs::OpenOptionsExt;
        let path = Path::new(&marker).join(std::process::id().to_string());
        std::mem::forget(
            std::fs::File::options()
                .write(true)
                .create(true)
                .truncate(true)
                .share_mode(0)
                .open(path),
        );
    }
}
