//! Blessing that asks the user about each case.

use std::io;

use super::Blesser;
use super::proposal::propose;
use crate::run::{CaseResult, Event, Reviser, RunError, Sink};
use crate::scenario::ScenarioFile;
use crate::sys::interruption;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Accept,
    /// The expectation stays as it is.
    Decline,
    Quit,
}

pub(crate) struct Reviewer<'a, Ask> {
    blesser: Blesser<'a>,
    ask: Ask,
    has_quit: bool,
}

impl<'a, Ask> Reviewer<'a, Ask> {
    pub fn new(blesser: Blesser<'a>, ask: Ask) -> Self {
        Self { blesser, ask, has_quit: false }
    }
}

impl<Ask: FnMut() -> io::Result<Decision>> Reviser for Reviewer<'_, Ask> {
    fn begin(&mut self, files: &[ScenarioFile]) {
        self.blesser.begin(files);
    }

    fn accept(
        &mut self,
        mut result: CaseResult,
        sink: &mut dyn Sink,
    ) -> Result<Vec<CaseResult>, RunError> {
        if matches!(propose(&result, self.blesser.mode), Ok(Some(_))) && interruption().is_none() {
            sink.event(&Event::Review(&result))?;
            result.was_reviewed = true;
            let decision = (self.ask)()?;
            self.has_quit = decision == Decision::Quit;
            if decision != Decision::Accept {
                result.produced = None;
            }
        }
        let mut done = self.blesser.accept(result, sink)?;
        // What has been accepted is written at once, so that nothing later can lose it.
        done.extend(self.flush());
        Ok(done)
    }

    fn flush(&mut self) -> Vec<CaseResult> {
        self.blesser.flush()
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }
}
