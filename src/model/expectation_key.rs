//! The keys that say what a case must do, and that blessing writes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExpectationKey {
    /// `expected` or `expected_file`.
    Output,
    /// `expected_error`. A case has either this or an output, and one takes the other's place.
    Rejection,
    /// `compare`, which makes an `expected_error` beside it stand for the whole rejection.
    Comparison,
    Stderr,
    ExitCode,
    Files,
    Removed,
}

impl ExpectationKey {
    pub const ALL: [Self; 7] = [
        Self::Output,
        Self::Rejection,
        Self::Comparison,
        Self::Stderr,
        Self::ExitCode,
        Self::Files,
        Self::Removed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "expected",
            Self::Rejection => "expected_error",
            Self::Comparison => "compare",
            Self::Stderr => "expected_stderr",
            Self::ExitCode => "exit_code",
            Self::Files => "expected_files",
            Self::Removed => "expected_removed",
        }
    }
}
