//! The flags that only the subcommands for contests share.

use std::convert::Infallible;
use std::time::Duration;

use clap::builder::{RangedU64ValueParser, TypedValueParser};

use super::flags::{flag, switch};
use crate::exec::Profile;
use crate::model::{LetterCase, Limits, Settings, SpecSource, Tolerance};
use crate::project::Overrides;
use crate::stress::spec::LARGEST_SIZE;

/// Checks make a program several times slower and larger, so it could not keep to a contest's limits.
const DEBUG_LIMITS: Limits = Limits::new(Duration::from_secs(20), 2 << 30);

/// A parser for `--spec`. The spec is read only where it is used, which can say more of an error.
pub(super) fn spec(text: &str) -> Result<SpecSource, Infallible> {
    Ok(SpecSource::new("--spec", text))
}

pub(super) fn size() -> impl TypedValueParser<Value = usize> {
    RangedU64ValueParser::<usize>::new().range(1..=LARGEST_SIZE as u64)
}

fn tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let bound = text.trim().parse().ok().filter(|&bound| bound < 1.0);
    bound
        .and_then(|it| Tolerance::new(it, it))
        .ok_or("expected a number from 0 to below 1, such as 1e-6")
}

/// What a contestant sets for one problem, where no file states it.
#[derive(clap::Args)]
pub(super) struct ContestFlags {
    /// Build with warnings, sanitizers and checked containers, and lift the problem's limits
    #[arg(long)]
    pub debug: bool,
    /// Let numbers differ by this much, absolutely or relatively, such as 1e-6
    #[arg(long, value_name = "NUMBER", value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: Option<Tolerance>,
    /// Let letters differ in case
    #[arg(long)]
    ignore_case: bool,
}

impl ContestFlags {
    pub fn added_to(&self, overrides: Overrides) -> Overrides {
        let letter_case = self.ignore_case.then_some(LetterCase::Ignored);
        let mut settings =
            Settings { tolerance: self.tolerance, letter_case, ..overrides.settings };
        let mut profile = Profile::Optimised;
        if self.debug {
            profile = Profile::Debug;
            settings.time_limit.get_or_insert(DEBUG_LIMITS.time);
            settings.memory_limit.get_or_insert(DEBUG_LIMITS.memory);
        }
        Overrides { settings, profile, ..overrides }
    }

    /// These flags, for a command that repeats a verdict.
    pub fn repeated(&self) -> String {
        switch("debug", self.debug)
            + &flag("tolerance", self.tolerance)
            + &switch("ignore-case", self.ignore_case)
    }
}
