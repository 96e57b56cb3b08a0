//! The work that the lanes share, handed out in the order of the report.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::{CaseResult, Position, Selected};

pub(super) enum Work {
    Load,
    Run(Box<Selected>),
}

/// A result, or word that a file has no selected case.
pub(super) struct Finished {
    pub position: Position,
    pub result: Option<CaseResult>,
}

pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    has_other_shards: AtomicBool,
}

struct State {
    untouched_files: Range<usize>,
    /// What lanes have taken and given back. It all comes before the untouched files.
    returned: BTreeMap<Position, Work>,
    /// The lanes that hold work, and so may yet give some back.
    busy: usize,
    /// Nothing after this is handed out.
    last_wanted: Option<Position>,
    is_closed: bool,
}

impl Queue {
    pub fn new(files: usize) -> Self {
        let state = State {
            untouched_files: 0..files,
            returned: BTreeMap::new(),
            busy: 0,
            last_wanted: None,
            is_closed: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            has_other_shards: AtomicBool::new(false),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for up to `most` pieces of work, to be followed by [`Self::release`]. `None` at the end.
    pub fn take(&self, most: usize) -> Option<Vec<(Position, Work)>> {
        let mut guard = self.lock();
        while !guard.is_closed {
            let state = &mut *guard;
            let returned = std::iter::from_fn(|| state.returned.pop_first());
            let fresh =
                state.untouched_files.by_ref().map(|file| (Position::start_of(file), Work::Load));
            let is_wanted = |(position, _): &(Position, Work)| {
                state.last_wanted.is_none_or(|last| *position <= last)
            };
            let taken: Vec<_> = returned.chain(fresh).take(most).take_while(is_wanted).collect();
            if !taken.is_empty() {
                state.busy += 1;
                return Some(taken);
            }
            if state.busy == 0 {
                break;
            }
            guard = self.changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub fn give_back(&self, work: impl ExactSizeIterator<Item = (Position, Work)>) {
        if work.len() > 0 {
            self.lock().returned.extend(work);
            self.changed.notify_all();
        }
    }

    pub fn release(&self) {
        let mut state = self.lock();
        state.busy -= 1;
        if state.busy == 0 {
            self.changed.notify_all();
        }
    }

    pub fn stop_after(&self, position: Position) {
        let last = &mut self.lock().last_wanted;
        *last = Some(last.map_or(position, |last| last.min(position)));
    }

    pub fn note_other_shards(&self, cases: usize) {
        if cases > 0 {
            self.has_other_shards.store(true, Relaxed);
        }
    }

    pub fn has_other_shards(&self) -> bool {
        self.has_other_shards.load(Relaxed)
    }

    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }
}
