//! The verdicts, and how each counts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    WrongAnswer,
    BadInput,
    Crash,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Skipped,
    Xfail,
    Xpass,
    CheckerError,
    CompileError,
    /// There is no solution to judge.
    Missing,
    Invalid,
}

/// What a checker or a solver has awarded to one case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Credit {
    /// A share of the case's points, from 0 to 1.
    Share(f64),
    Points(f64),
}

/// The total that a verdict goes towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tally {
    Passed,
    Failed,
    Skipped,
    Invalid,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::WrongAnswer => "wrong-answer",
            Self::BadInput => "bad-input",
            Self::Crash => "crash",
            Self::TimeLimit => "time-limit",
            Self::MemoryLimit => "memory-limit",
            Self::OutputLimit => "output-limit",
            Self::Skipped => "skipped",
            Self::Xfail => "xfail",
            Self::Xpass => "xpass",
            Self::CheckerError => "checker-error",
            Self::CompileError => "compile-error",
            Self::Missing => "missing",
            Self::Invalid => "invalid",
        }
    }

    pub fn tally(self) -> Tally {
        match self {
            Self::Pass => Tally::Passed,
            Self::Skipped | Self::Xfail => Tally::Skipped,
            Self::Invalid => Tally::Invalid,
            _ => Tally::Failed,
        }
    }

    /// Whether it keeps the run from succeeding.
    pub fn is_bad(self) -> bool {
        matches!(self.tally(), Tally::Failed | Tally::Invalid)
    }

    /// Whether the case could not be judged at all.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::CheckerError | Self::CompileError | Self::Missing | Self::Invalid)
    }

    /// Whether the solution is to blame.
    pub fn is_solutions_failure(self) -> bool {
        self.is_bad() && !self.is_fault() && self != Self::Xpass
    }
}
