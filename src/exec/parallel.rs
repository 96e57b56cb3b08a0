//! Does independent pieces of work on several threads.

use std::sync::Mutex;
use std::thread;

use crate::sys::locked;

/// The result for each item, in order. Each thread has a state of its own, such as a worker.
pub(crate) fn in_parallel<S: Default, T: Send, R: Send>(
    jobs: usize,
    items: Vec<T>,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let threads = jobs.min(items.len());
    let results = Mutex::new(Vec::from_iter(items.iter().map(|_| None)));
    let items = Mutex::new(items.into_iter().enumerate());
    let take_turns = || {
        let (mut state, next) = (S::default(), || locked(&items).next());
        while let Some((number, item)) = next() {
            let result = work(&mut state, item);
            locked(&results)[number] = Some(result);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot be had, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
    locked(&results).drain(..).flatten().collect()
}
