//! Tries numbered tasks in parallel, with the result that trying them in order would give.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::StressError;
use super::rig::Rig;
use crate::exec::{Cancel, ExecError};
use crate::setup::Setup;

pub(super) struct Crew<'a> {
    rigs: Vec<Rig<'a>>,
    cancel: Cancel,
}

/// The number of the task that ended the work, and what it gave.
pub(super) type Hit<T> = Option<(usize, Result<T, StressError>)>;

impl<'a> Crew<'a> {
    pub fn new(setup: &'a Setup, jobs: usize) -> Self {
        let cancel = Cancel::default();
        Self { rigs: (0..jobs).map(|_| Rig::new(setup, &cancel)).collect(), cancel }
    }

    /// Runs tasks 0, 1, 2, … while `is_due` allows, up to the first that gives a value or fails.
    /// On a signal it gives the first of those so far. `tick` is told how many have started.
    pub fn first<T: Send>(
        &mut self,
        is_due: impl Fn(usize) -> bool + Sync,
        task: impl Fn(&mut Rig, usize) -> Result<Option<T>, StressError> + Sync,
        mut tick: impl FnMut(usize),
    ) -> Hit<T> {
        let (next, earliest) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let (sender, receiver) = mpsc::channel();
        let work = |rig: &mut Rig, sender: mpsc::Sender<_>| {
            // A number is taken only once it is due, so the tasks that run have no gaps.
            let take =
                |number| (number < earliest.load(SeqCst) && is_due(number)).then_some(number + 1);
            while let Some(number) =
                next.fetch_update(SeqCst, SeqCst, take).ok().filter(|_| !self.cancel.is_set())
            {
                match task(rig, number).transpose() {
                    None | Some(Err(StressError::Exec(ExecError::Cancelled))) => {}
                    Some(result) => {
                        earliest.fetch_min(number, SeqCst);
                        let _ = sender.send((number, result));
                    }
                }
            }
        };
        thread::scope(|scope| {
            for rig in &mut self.rigs {
                let sender = sender.clone();
                scope.spawn(|| work(rig, sender));
            }
            drop(sender);
            let mut hits = Vec::new();
            loop {
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(hit) => hits.push(hit),
                    Err(RecvTimeoutError::Timeout) => tick(next.load(SeqCst)),
                    Err(RecvTimeoutError::Disconnected) => {
                        break hits.into_iter().min_by_key(|hit| hit.0);
                    }
                }
            }
        })
    }
}
