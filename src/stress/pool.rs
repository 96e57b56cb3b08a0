//! Tries numbered tasks in parallel, with the result that trying them in order would give.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::error::StressError;
use super::setup::StressTest;
use super::tester::Tester;
use crate::exec::{Cancel, ExecError};

/// A tester for each of the `--jobs` threads.
pub(super) struct Pool<'a> {
    testers: Vec<Tester<'a>>,
    /// Setting this stops the tasks that are running, and all later ones.
    pub cancel: Cancel,
}

impl<'a> Pool<'a> {
    pub fn new(test: &'a StressTest) -> Self {
        let cancel = Cancel::default();
        Self { testers: (0..test.jobs).map(|_| Tester::new(test, &cancel)).collect(), cancel }
    }

    /// Runs tasks 0, 1, 2, … while `is_due` allows, and gives the first that has a value or fails,
    /// with its number. If it is cancelled, it gives the first of those so far. `tick` is told how
    /// many tasks have started.
    pub fn first<T: Send>(
        &mut self,
        is_due: impl Fn(usize) -> bool + Sync,
        task: impl Fn(&mut Tester, usize) -> Result<Option<T>, StressError> + Sync,
        mut tick: impl FnMut(usize),
    ) -> Option<(usize, Result<T, StressError>)> {
        let (next, earliest) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let (sender, receiver) = mpsc::channel();
        let work = |tester: &mut Tester, sender: mpsc::Sender<_>| {
            // A number is taken only once it is due, so the tasks that run have no gaps.
            let take =
                |number| (number < earliest.load(SeqCst) && is_due(number)).then_some(number + 1);
            while let Ok(number) = next.fetch_update(SeqCst, SeqCst, take)
                && self.cancel.check().is_ok()
            {
                match task(tester, number).transpose() {
                    None | Some(Err(StressError::Exec(ExecError::Cancelled))) => {}
                    Some(result) => {
                        earliest.fetch_min(number, SeqCst);
                        let _ = sender.send((number, result));
                    }
                }
            }
        };
        thread::scope(|scope| {
            for tester in &mut self.testers {
                let sender = sender.clone();
                scope.spawn(|| work(tester, sender));
            }
            drop(sender);
            let mut results = Vec::new();
            loop {
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(result) => results.push(result),
                    Err(RecvTimeoutError::Timeout) => tick(next.load(SeqCst)),
                    Err(RecvTimeoutError::Disconnected) => {
                        break results.into_iter().min_by_key(|(number, _)| *number);
                    }
                }
            }
        })
    }
}
