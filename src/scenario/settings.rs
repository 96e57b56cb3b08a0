//! The settings that a flag, a case, its file, `casebook.toml` and the problem can each give.

use std::time::Duration;

use super::Compare;
use crate::judge::{Comparison, Mode, Tolerance};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub compare: Option<Compare>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
}

impl Settings {
    /// These settings, with `defaults` where they are silent.
    pub fn or(self, defaults: Self) -> Self {
        // A tolerance means tokens, so of it and another comparison the nearer one wins.
        let implied = self.tolerance.map(|_| Compare::Tokens);
        let inherits_tolerance = self.compare.is_none_or(|compare| compare == Compare::Tokens);
        Self {
            compare: self.compare.or(implied).or(defaults.compare),
            tolerance: self.tolerance.or(defaults.tolerance.filter(|_| inherits_tolerance)),
            ignore_case: self.ignore_case.or(defaults.ignore_case),
            time_limit: self.time_limit.or(defaults.time_limit),
            memory_limit: self.memory_limit.or(defaults.memory_limit),
        }
    }

    /// Why these cannot stand together in one table, if they cannot.
    pub fn conflict(&self) -> Option<String> {
        let compare =
            self.compare.filter(|&it| it != Compare::Tokens && self.tolerance.is_some())?;
        Some(format!(
            "`tolerance` compares tokens, which conflicts with `compare = \"{}\"`",
            compare.name()
        ))
    }

    pub fn comparison(&self) -> Comparison {
        let mode = match (self.tolerance, self.compare) {
            (Some(tolerance), _) => Mode::Tokens(Some(tolerance)),
            (None, Some(Compare::Tokens)) => Mode::Tokens(None),
            (None, Some(Compare::Exact)) => Mode::Exact,
            (None, Some(Compare::Lines) | None) => Mode::Lines,
        };
        Comparison { mode, ignore_case: self.ignore_case.unwrap_or(false) }
    }
}
