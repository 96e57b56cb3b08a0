//! A case on its way from its file to its result.

use super::select::case_name;
use super::{CaseResult, Plan};
use crate::diagnostic::Diagnostic;
use crate::exec::Limits;
use crate::judge::{Comparison, Expected, Standard, Verdict};
use crate::scenario::{Case, Expectation, Loader};
use crate::setup::Setup;
use crate::text::SharedText;

/// A case's place in the report.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Position {
    pub file: usize,
    /// Among the selected cases of its file.
    pub index: usize,
    /// How many those are, once that is known. It plays no part in the order.
    pub count: usize,
}

impl Position {
    pub(super) fn start_of(file: usize) -> Self {
        Self { file, index: 0, count: 1 }
    }

    pub(super) fn is_last_of_file(self) -> bool {
        self.index + 1 >= self.count
    }

    pub(super) fn next(self) -> Self {
        if self.is_last_of_file() {
            Self::start_of(self.file + 1)
        } else {
            Self { index: self.index + 1, ..self }
        }
    }
}

impl Ord for Position {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.file, self.index).cmp(&(other.file, other.index))
    }
}

impl PartialOrd for Position {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

/// A case that the run wants.
#[derive(Debug)]
pub(crate) struct Selected {
    /// Its name and place, with no verdict yet.
    pub result: CaseResult,
    pub case: Result<Case, Diagnostic>,
}

/// A case with its settings resolved and its texts read.
pub(super) struct Ready<'a> {
    pub setup: &'a Setup,
    pub input: SharedText,
    /// `None` if the expectation is missing.
    expected: Option<SharedText>,
    expects_rejection: bool,
    comparison: Comparison,
    pub limits: Limits,
}

/// Why a selected case is not run.
pub(super) enum Hold {
    Invalid(Diagnostic),
    Skipped(String),
    SetupFault(String),
}

impl Plan<'_> {
    /// The selected cases of a file, and the number of runnable ones left to other shards.
    pub fn select(&self, file: usize) -> (Vec<Selected>, usize) {
        let file = &self.files[file];
        let check_problem = &|problem: &str| self.setups.check(problem);
        let loaded =
            Loader { check_problem, for_blessing: self.options.bless.is_some() }.load(file);
        let (file_name, mut elsewhere) = (file.name(), 0);
        let mut selected = Vec::with_capacity(loaded.entries.len());
        for entry in loaded.entries {
            let name = case_name(&file_name, &entry);
            if !self.selection.matches(&name, &entry) {
                continue;
            }
            if !self.selection.is_in_shard(&name) {
                elsewhere += usize::from(!entry.case.is_ok_and(|case| case.skip.is_some()));
                continue;
            }
            let known = |written: &str| {
                self.setups.get(written).map_or(written.trim(), |setup| &setup.name).to_owned()
            };
            let problem = entry.problem.map(|written| known(&written));
            let line = entry.case.as_ref().map_or(1, |case| case.line);
            selected.push(Selected {
                result: CaseResult::new(name, file_name.len(), line, problem),
                case: entry.case,
            });
        }
        (selected, elsewhere)
    }

    pub(super) fn prepare(&self, selected: &Selected) -> Result<Ready<'_>, Hold> {
        let case = selected.case.as_ref().map_err(|why| Hold::Invalid(why.clone()))?;
        let can_fill = self.options.bless.is_some() && case.skip.is_none() && case.xfail.is_none();
        if let (Expectation::Missing(why), false) = (&case.expectation, can_fill) {
            return Err(Hold::Invalid(why.clone()));
        }
        if let Some(reason) = &case.skip {
            return Err(Hold::Skipped(reason.trim().to_owned()));
        }
        let setup = selected.result.problem.as_ref().and_then(|problem| self.setups.get(problem));
        let setup = setup
            .ok_or_else(|| Hold::Invalid(Diagnostic::new("the file changed during the run")))?;
        let expects_rejection = matches!(case.expectation, Expectation::Rejection(_));
        if expects_rejection && setup.program.is_some() {
            return Err(Hold::Skipped(
                "`expected_error` does not apply to an outside program".to_owned(),
            ));
        }
        if let Some(fault) = &setup.fault {
            return Err(Hold::SetupFault(fault.clone()));
        }
        let input = case.input.read().map_err(Hold::Invalid)?;
        let expected = match &case.expectation {
            Expectation::Output(text) => Some(text.read().map_err(Hold::Invalid)?),
            Expectation::Rejection(text) => Some(text.clone()),
            Expectation::Missing(_) => None,
        };
        if self.options.dry_run {
            return Err(Hold::Skipped(String::new()));
        }
        let settings = setup.settings(case.settings);
        Ok(Ready {
            setup,
            input,
            expected,
            expects_rejection,
            comparison: settings.comparison(),
            limits: setup.limits(&settings),
        })
    }
}

impl Selected {
    /// The size of the texts that running it holds in memory.
    pub(super) fn weight(&self) -> usize {
        self.case.as_ref().map_or(0, |case| match &case.expectation {
            Expectation::Output(expected) => case.input.length() + expected.length(),
            _ => case.input.length(),
        })
    }

    pub(super) fn held(self, hold: Hold) -> CaseResult {
        match hold {
            Hold::Invalid(diagnostic) => self.result.invalid(diagnostic),
            Hold::Skipped(reason) => self.result.with(Verdict::Skipped, reason),
            Hold::SetupFault(message) => self.result.setup_fault(Verdict::Invalid, message),
        }
    }
}

impl Ready<'_> {
    pub fn standard(&self) -> Standard<'_> {
        let expected = match &self.expected {
            Some(text) if self.expects_rejection => Expected::Rejection(text),
            Some(text) => Expected::Output(text),
            None => Expected::Anything,
        };
        Standard {
            input: &self.input,
            expected,
            comparison: self.comparison,
            checker: self.setup.checker.as_ref(),
        }
    }
}
