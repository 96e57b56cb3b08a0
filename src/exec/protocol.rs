//! What the runner and a worker say to each other.
//!
//! The runner sends a [`Request`] and its texts. The worker appends [`Record`]s to the shared log
//! as it goes, and sends one reply when it is done. The reply is empty, unless the last result was
//! too long for the log.

use std::ffi::OsString;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{LimitExceeded, Limits};
use crate::sys::{self, Channel, Confinement, Exit};

/// How often a running case is looked at.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// A worker starts no further call of a request after this long, so that the rest can be shared.
pub(super) const TIME_SLICE: Duration = Duration::from_millis(10);

pub(super) const LONGEST_LOGGED_TEXT: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
pub(super) enum Request<'a> {
    #[serde(borrow)]
    Calls(Vec<Call<'a>>),
    /// This comes with a file, which holds the texts.
    CallsOnFile(Vec<Call<'a>>),
    /// This comes with the program's three streams.
    Launch(Box<Launch>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call<'a> {
    pub problem: &'a str,
    pub method: Method,
    /// Where the input lies among the request's texts.
    pub input: Range<usize>,
    pub input_path: Option<OsString>,
    pub args: Vec<String>,
    pub limits: Limits,
}

/// A method of [`Solver`](crate::Solver). Inputs and results that are not texts are encoded.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Method {
    Solve,
    Reference,
    Generate,
    Explain,
    PartialCredit,
    /// This is the checker that is registered beside the solvers.
    Check,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Launch {
    /// The runner sends this number to stop the program. It keeps a late stop from hitting the next.
    pub number: u8,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Empty means the current folder.
    pub folder: OsString,
    /// `None` removes one.
    pub variables: Vec<(OsString, Option<OsString>)>,
    pub limits: Limits,
    /// A confined program inherits no variables.
    pub confinement: Option<Arc<Confinement>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Record<'a> {
    Began,
    #[serde(borrow)]
    CallEnded(CallResult<'a>),
    /// The running call exceeded a limit, and the worker is ending itself.
    CallStopped {
        exceeded: LimitExceeded,
        time: Duration,
        memory: u64,
    },
    ProgramEnded(ProgramResult),
    ProgramNotStarted(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct CallResult<'a> {
    pub outcome: CallOutcome,
    /// The answer or the message. `None` if it follows in the reply.
    pub text: Option<&'a [u8]>,
    pub time: Duration,
    pub memory: u64,
    /// How much has been printed during this request.
    pub printed_end: u64,
    /// No further call of this request will be made.
    pub is_last: bool,
    /// The call left something behind that a later one could suffer from.
    pub retires_worker: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum CallOutcome {
    Answered,
    /// The solver does not offer the method.
    Declined,
    Rejected(Option<(usize, usize)>),
    Panicked,
    Exceeded(LimitExceeded),
    NotRun,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ProgramResult {
    pub exit: Exit,
    pub exceeded: Option<LimitExceeded>,
    /// The runner's request to stop it came before it had ended by itself.
    pub was_stopped: bool,
    pub time: Duration,
    pub memory: u64,
}

pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(io::Error::other)
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

/// The start of a message: its length, and then these bytes. `more` bytes of it will follow.
pub(super) fn message_start(bytes: &[u8], more: usize) -> Vec<u8> {
    [&(bytes.len() + more).to_ne_bytes(), bytes].concat()
}

pub(super) fn receive(channel: &mut Channel) -> io::Result<Vec<u8>> {
    let (mut length, mut body) = ([0; size_of::<usize>()], Vec::new());
    channel.read_exact(&mut length)?;
    let length = usize::from_ne_bytes(length);
    sys::reserve(&mut body, length);
    channel.receive(length, &mut body)?;
    Ok(body)
}
