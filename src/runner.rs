//! Selects cases, schedules them, and emits their results in a fixed order. It prints nothing.

mod bench;
mod blessing;
mod case;
mod lane;
mod queue;
mod result;
mod select;
mod summary;

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, thread};

pub(crate) use bench::Bench;
pub(crate) use blessing::{Bless, Blessed};
pub(crate) use case::{Position, Selected};
pub(crate) use result::CaseResult;
pub(crate) use select::{Selection, Shard, Survey};
pub(crate) use summary::{Marks, Summary};

use crate::exec::{Cancel, ExecError, interruption};
use crate::scenario::ScenarioFile;
use crate::setup::Setups;
use blessing::Blesser;
use lane::Lane;
use queue::{Finished, Queue};

/// What to run, and how.
pub(crate) struct Plan<'a> {
    pub files: &'a [ScenarioFile],
    pub setups: &'a Setups,
    pub selection: &'a Selection,
    /// Needed for blessing.
    pub survey: &'a Survey,
    pub options: Options,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    pub dry_run: bool,
    pub full_diff: bool,
    pub bless: Option<Bless>,
}

impl Options {
    /// Whether `--fail-fast` stops at this result. One that may yet be blessed does not stop it.
    fn stops_at(self, result: &CaseResult) -> bool {
        self.fail_fast && result.verdict.is_bad() && result.proposal.is_none()
    }
}

pub(crate) enum Event<'a> {
    Case(&'a CaseResult),
    /// Comes several times a second. The total is an estimate until every file has been loaded.
    Progress {
        done: usize,
        total: usize,
    },
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error(transparent)]
    Exec(#[from] ExecError),
    /// The receiver of the events failed.
    #[error(transparent)]
    Report(#[from] io::Error),
}

pub(crate) fn run(
    plan: &Plan,
    emit: &mut dyn FnMut(Event) -> io::Result<()>,
) -> Result<Summary, RunError> {
    let (queue, cancel) = (Queue::new(plan.files.len()), Cancel::default());
    let (sender, receiver) = mpsc::channel();
    let mut collector = Collector::new(plan, emit);
    thread::scope(|scope| {
        let collect = || {
            for _ in 0..plan.options.jobs {
                let lane = Lane::new(plan, &queue, &cancel, sender.clone());
                thread::Builder::new()
                    .spawn_scoped(scope, move || lane.work())
                    .map_err(ExecError::Worker)?;
            }
            drop(sender);
            while !collector.summary.stopped_early {
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(finished) => collector.accept(finished?)?,
                    Err(RecvTimeoutError::Timeout) => collector.accept(Vec::new())?,
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            Ok(())
        };
        let collected: Result<(), RunError> = collect();
        cancel.set();
        queue.close();
        collected
    })?;
    Ok(Summary { has_other_shards: queue.has_other_shards(), ..collector.finish()? })
}

/// Puts results back in order, and counts them.
struct Collector<'a> {
    plan: &'a Plan<'a>,
    emit: &'a mut dyn FnMut(Event) -> io::Result<()>,
    started: Instant,
    next: Position,
    waiting: BTreeMap<Position, Finished>,
    blesser: Blesser<'a>,
    done: usize,
    total: usize,
    summary: Summary,
}

impl<'a> Collector<'a> {
    fn new(plan: &'a Plan<'a>, emit: &'a mut dyn FnMut(Event) -> io::Result<()>) -> Self {
        Self {
            plan,
            emit,
            started: Instant::now(),
            next: Position::start_of(0),
            waiting: BTreeMap::new(),
            blesser: Blesser::new(plan),
            done: 0,
            total: plan.files.len(),
            summary: Summary::default(),
        }
    }

    fn accept(&mut self, batch: Vec<Finished>) -> io::Result<()> {
        for finished in batch {
            let results = usize::from(finished.result.is_some());
            self.done += results;
            if finished.position.index == 0 {
                self.total = self.total + results * finished.position.count - 1;
            }
            if finished.position != self.next {
                self.waiting.insert(finished.position, finished);
                continue;
            }
            self.release(finished)?;
            while let Some(finished) = self.waiting.remove(&self.next) {
                self.release(finished)?;
            }
        }
        (self.emit)(Event::Progress { done: self.done, total: self.total.max(self.done) })
    }

    fn release(&mut self, finished: Finished) -> io::Result<()> {
        let Finished { position, result } = finished;
        self.next = position.next();
        match result {
            Some(result) if self.plan.options.bless.is_none() => self.report(&result),
            Some(result) if !self.summary.stopped_early => {
                let blessed = self.blesser.accept(position, result);
                blessed.iter().try_for_each(|result| self.report(result))
            }
            _ => Ok(()),
        }
    }

    fn report(&mut self, result: &CaseResult) -> io::Result<()> {
        // What has been blessed is always listed.
        if self.summary.stopped_early && result.blessed.is_none() {
            return Ok(());
        }
        self.summary.count(result);
        self.summary.stopped_early |= self.plan.options.stops_at(result);
        (self.emit)(Event::Case(result))
    }

    /// After an interruption some results are missing. Those beyond the gaps are still known.
    fn finish(mut self) -> io::Result<Summary> {
        while let Some((_, finished)) = self.waiting.pop_first() {
            self.release(finished)?;
        }
        self.blesser.flush().iter().try_for_each(|result| self.report(result))?;
        Ok(Summary { elapsed: self.started.elapsed(), interrupted: interruption(), ..self.summary })
    }
}
