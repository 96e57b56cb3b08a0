//! What a transcript's other commands allow to be blessed.

use super::proposal::{BlessMode, Proposal};

pub(super) const AFTER_FAILURE: &str =
    "an earlier command has failed, so the folder may not be as it should";

/// What is known of the commands of one transcript that have run so far.
#[derive(Default)]
pub(super) struct Page {
    /// How many have passed, or are being blessed.
    pub accepted: usize,
    pub has_failure: bool,
    pub has_invalid: bool,
}

impl Page {
    /// An invalid page may not be read as its author meant it, so nothing in it is safe to replace.
    pub fn check_is_valid(&self, proposal: &Proposal) -> Result<(), &'static str> {
        match proposal.case.step() {
            Some(step) if step.transcript.has_faults || self.has_invalid => {
                Err("something else in the file is invalid; mend that first")
            }
            _ => Ok(()),
        }
    }

    /// A command finds what those before it have left, so after a failure its output is in doubt.
    pub fn check_output_is_earned(
        &self,
        proposal: &Proposal,
        mode: BlessMode,
    ) -> Result<(), &'static str> {
        if self.has_failure && proposal.case.step().is_some() && mode != BlessMode::All {
            return Err(
                "an earlier command has failed; mend that, or use `--bless=all` or `--review`",
            );
        }
        Ok(())
    }

    /// The folder at the end is the work of every command, so each must be known to have done right.
    pub fn check_folder_is_earned(&self, proposal: &Proposal) -> Result<(), &'static str> {
        let Some(step) = proposal.case.step().filter(|_| !proposal.files.is_empty()) else {
            return Ok(());
        };
        let earlier = step.transcript.commands[..step.index].iter();
        if self.has_failure {
            Err(AFTER_FAILURE)
        } else if self.accepted < earlier.filter(|command| !command.is_skipped).count() {
            Err("the expected files are replaced only by a run of the whole transcript")
        } else {
            Ok(())
        }
    }
}
