//! Decides which outputs become expectations, and has them written a file at a time.

use std::path::Path;
use std::sync::Arc;

use super::{CaseResult, Plan, Position, Survey};
use crate::exec::Outcome;
use crate::files::has_extension;
use crate::judge::{Expected, Standard, Verdict};
use crate::scenario::{BlessError, Slot, rewrite_inline, rewrite_side_file};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Bless {
    // `all` for a registered solver and `missing` for a program, so that a student's output
    // cannot replace the jury's by a slip.
    #[value(hide = true)]
    Bare,
    Missing,
    All,
}

#[derive(Debug)]
pub(crate) struct Blessed {
    pub was_missing: bool,
    /// The side file that was written, if it was not the scenario itself.
    pub side_file: Option<String>,
}

/// An output that is fit to be blessed.
#[derive(Debug)]
pub(super) struct Proposal {
    slot: Slot,
    output: String,
    was_missing: bool,
}

/// Attaches a proposal to a result that is not a pass, or says why there is none.
pub(super) fn propose(
    result: &mut CaseResult,
    bless: Bless,
    slot: Slot,
    standard: &Standard,
    outcome: Outcome,
    survey: &Survey,
) {
    let Outcome::Answer(output) = outcome else { return };
    let was_missing = matches!(standard.expected, Expected::Anything);
    if !was_missing && bless == Bless::Missing {
        return;
    }
    let refusal = match (&slot, String::from_utf8(output)) {
        _ if matches!(standard.expected, Expected::Rejection(_)) => "the case expects a rejection",
        _ if standard.checker.is_some() && result.verdict != Verdict::Invalid => {
            "the checker did not accept it"
        }
        _ if !was_missing && bless == Bless::Bare && result.is_program => {
            "only `--bless=all` lets a program replace an answer"
        }
        (_, Err(_)) => "the output is not UTF-8",
        (Slot::Shared, _) => "other cases share this default",
        (Slot::SideFile(_, file), _) if !has_extension(&file.path, &["out", "ans", "txt"]) => {
            "only a side file ending in .out, .ans or .txt is rewritten"
        }
        (Slot::SideFile(_, file), _) if survey.side_files.get(&file.path) != Some(&1) => {
            "something else in the run uses the side file"
        }
        (_, Ok(output)) => {
            result.proposal = Some(Box::new(Proposal { slot, output, was_missing }));
            return;
        }
    };
    refuse(result, refusal);
}

fn refuse(result: &mut CaseResult, reason: impl std::fmt::Display) {
    result.message = match result.verdict {
        Verdict::Invalid => format!("the expectation is missing; not blessed: {reason}"),
        _ => format!("{}; not blessed: {reason}", result.message),
    };
}

/// Holds a file's results until its last, so that the file is rewritten once.
pub(super) struct Blesser<'a> {
    plan: &'a Plan<'a>,
    file: usize,
    held: Vec<CaseResult>,
}

impl<'a> Blesser<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, file: 0, held: Vec::new() }
    }

    /// Gives the results that are now final.
    pub fn accept(&mut self, position: Position, result: CaseResult) -> Vec<CaseResult> {
        let mut done = if position.file == self.file { Vec::new() } else { self.flush() };
        let ends_run = self.plan.options.stops_at(&result);
        self.file = position.file;
        self.held.push(result);
        if position.is_last_of_file() || ends_run {
            done.extend(self.flush());
        }
        done
    }

    pub fn flush(&mut self) -> Vec<CaseResult> {
        let mut results = std::mem::take(&mut self.held);
        if let Some(file) = self.plan.files.get(self.file) {
            // Side files come first, as they check that the scenario is still as it was loaded.
            results.iter_mut().for_each(|result| write_side_file(&file.path, result));
            write_inline(&file.path, &mut results);
        }
        results
    }
}

fn write_side_file(scenario: &Path, result: &mut CaseResult) {
    if let Some(Proposal { slot: Slot::SideFile(original, file), output, .. }) =
        result.proposal.as_deref()
    {
        let written = rewrite_side_file(scenario, original, file, output);
        let here = std::env::current_dir().unwrap_or_default();
        let name = file.path.strip_prefix(here).unwrap_or(&file.path).display().to_string();
        settle(result, &written, Some(name));
    }
}

fn write_inline(scenario: &Path, results: &mut [CaseResult]) {
    let mut loaded = None;
    let mut outputs = Vec::new();
    for result in &*results {
        if let Some(Proposal { slot: Slot::Inline(original, place), output, .. }) =
            result.proposal.as_deref()
        {
            loaded = Some(Arc::clone(original));
            outputs.push((result.label(), place, output.as_str()));
        }
    }
    if let Some(original) = loaded {
        let written = rewrite_inline(scenario, &original, &outputs);
        results.iter_mut().for_each(|result| settle(result, &written, None));
    }
}

fn settle(result: &mut CaseResult, written: &Result<(), BlessError>, side_file: Option<String>) {
    let Some(proposal) = result.proposal.take() else { return };
    match written {
        Ok(()) => {
            result.blessed =
                Some(Box::new(Blessed { was_missing: proposal.was_missing, side_file }));
            (result.verdict, result.partial_credit) = (Verdict::Pass, 0.0);
            result.message.clear();
        }
        Err(error) => {
            refuse(result, error);
            if matches!(error, BlessError::Write(_) | BlessError::Changed) {
                result.verdict = Verdict::Invalid;
            }
        }
    }
}
