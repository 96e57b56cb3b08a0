//! Keeps a busy machine from costing a solution its mark.
//!
//! Programs that run side by side slow each other down, even in CPU time. So a case first gets more
//! time than its limit, which tells a near miss from a hopeless one, and a near miss is run again
//! while all other jobs wait.

use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use crate::exec::ExecError;
use crate::model::{Ending, LimitExceeded, Verdict};
use crate::run::{Evaluation, Executor, PreparedCase};

/// Two threads of one core can each run at about half speed.
const SLACK: u32 = 2;

/// The jobs share this, and one that must be alone holds all of it.
#[derive(Default)]
pub(super) struct Machine(RwLock<()>);

impl Machine {
    pub fn evaluate(
        &self,
        executor: &mut Executor,
        case: &mut PreparedCase,
    ) -> Result<Evaluation, ExecError> {
        let limits = case.limits;
        case.limits.time = limits.time.saturating_mul(SLACK);
        let shared = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        let first = executor.evaluate(case);
        let elapsed = started.elapsed();
        drop(shared);
        case.limits = limits;

        let mut first = first?;
        if first.judgement.verdict == Verdict::TimeLimit {
            if let Ending::Limit(LimitExceeded::CpuTime { limit }) = &mut first.execution.ending {
                *limit = limits.time;
                first.judgement.message = first.execution.ending.to_string();
            }
            return Ok(first);
        }
        if first.execution.usage.time <= limits.time && elapsed <= limits.wall_clock_cap() {
            return Ok(first);
        }
        let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(Evaluation { was_run_alone: true, ..executor.evaluate(case)? })
    }
}
