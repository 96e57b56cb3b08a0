//! The work that the jobs share, handed out in the order of the report.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::sync::{Condvar, Mutex, PoisonError};

use super::PlannedCase;
use crate::sys::locked;

/// A place in the report. A part starts at index 0, and its selected cases follow from 1 on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub part: usize,
    pub index: usize,
}

impl Position {
    pub fn start_of(part: usize) -> Self {
        Self { part, index: 0 }
    }
}

pub(super) enum Work {
    Load,
    Run(PlannedCase),
    /// The commands of a transcript. One job runs them all, as they share a folder.
    RunInOrder(Vec<(Position, PlannedCase)>),
}

pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    most_failures: Option<usize>,
}

struct State {
    untouched_parts: Range<usize>,
    /// What jobs have taken and given back. It all comes before the untouched parts.
    returned: BTreeMap<Position, Work>,
    /// The jobs that hold work, and so may yet give some back.
    busy: usize,
    /// The earliest failures, up to the most that are allowed.
    failures: BinaryHeap<Position>,
    is_closed: bool,
}

impl Queue {
    pub fn new(parts: usize, most_failures: Option<usize>) -> Self {
        let (returned, failures) = Default::default();
        let state =
            State { untouched_parts: 0..parts, returned, busy: 0, failures, is_closed: false };
        Self { state: Mutex::new(state), changed: Condvar::new(), most_failures }
    }

    /// Waits for up to `most` pieces of work, to be followed by [`Self::release`]. `None` at the end.
    pub fn take(&self, most: usize) -> Option<Vec<(Position, Work)>> {
        let mut guard = locked(&self.state);
        while !guard.is_closed {
            let state = &mut *guard;
            let has_enough_failures = Some(state.failures.len()) == self.most_failures;
            let last_wanted = if has_enough_failures { state.failures.peek() } else { None };
            let returned = std::iter::from_fn(|| state.returned.pop_first());
            let fresh =
                state.untouched_parts.by_ref().map(|part| (Position::start_of(part), Work::Load));
            let is_wanted =
                |(position, _): &(Position, Work)| last_wanted.is_none_or(|last| position <= last);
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
            locked(&self.state).returned.extend(work);
            self.changed.notify_all();
        }
    }

    pub fn release(&self) {
        let mut state = locked(&self.state);
        state.busy -= 1;
        if state.busy == 0 {
            self.changed.notify_all();
        }
    }

    pub fn note_failure(&self, position: Position) {
        let Some(most) = self.most_failures else { return };
        let failures = &mut locked(&self.state).failures;
        failures.push(position);
        if failures.len() > most {
            failures.pop();
        }
    }

    pub fn close(&self) {
        locked(&self.state).is_closed = true;
        self.changed.notify_all();
    }
}
