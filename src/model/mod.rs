//! The types that the rest of casebook talks in: a case, how a solution ran, and the verdict.

mod case;
mod command;
mod execution;
mod expectation_key;
mod limits;
mod placeholders;
mod protocol;
mod redaction;
mod settings;
mod sources;
mod spec_source;
mod text;
mod transcript;
mod verdict;

pub(crate) use case::{Case, CaseKind, Expectation, Origin, PairDetails, Rejection, ScoreRule};
pub(crate) use command::{CommandDetails, FileSet, Removals, WantedExit};
pub(crate) use execution::{
    CasePlace, Ending, Execution, FolderState, Invocation, NotRun, Surroundings, Usage, Variable,
};
pub(crate) use expectation_key::ExpectationKey;
pub(crate) use limits::{LimitExceeded, Limits, OUTPUT_LIMIT};
pub(crate) use placeholders::{Placeholder, PlaceholderKind, Placeholders};
pub(crate) use protocol::{CheckerFile, ContestFiles, Protocol};
pub(crate) use redaction::{Redaction, Redactions};
pub(crate) use settings::{Compare, CustomComparison, LetterCase, LineEnds, Settings, Tolerance};
pub(crate) use sources::{Marker, Markers, Meaning, Source, SourceForm};
pub(crate) use spec_source::SpecSource;
pub(crate) use text::{FileForm, Quoting, SideFile, Text};
pub(crate) use transcript::{
    BuiltIn, Command, Destination, OutputFile, Stage, StageInput, Step, Transcript,
};
pub(crate) use verdict::{Credit, Tally, Verdict};
