//! What the runner and a worker say to each other.
//!
//! The runner puts the texts in the input file and sends a [`Request`] on the socket. The worker
//! appends [`Record`]s to the log as it goes, and sends one byte on the socket when it is done.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Exit;

/// Holds the runner's process id and the descriptors that the worker inherits.
pub(super) const WORKER_VARIABLE: &str = "CASEBOOK_WORKER";

/// A worker starts no further call of a request after this long, so that the rest can be shared.
pub(super) const TIME_SLICE: Duration = Duration::from_millis(10);

/// A longer result goes through the output file, and a longer message is cut.
pub(super) const LONGEST_LOGGED_TEXT: usize = 16 << 10;

/// The stack of a solver or a program. Only the part that is used takes memory.
pub(super) const STACK_SIZE: usize = 1 << 30;

#[derive(Serialize, Deserialize)]
pub(super) enum Request<'a> {
    #[serde(borrow)]
    Calls(Vec<Call<'a>>),
    Launch(Launch),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call<'a> {
    pub problem: &'a str,
    pub method: Method,
    /// Where in the input file the argument is.
    pub argument: Range<usize>,
    /// Whether a panic may honour `RUST_BACKTRACE`, which takes enough to break a limit.
    pub backtrace: bool,
}

/// A method of [`Solver`](crate::Solver). Arguments and results that are not texts are encoded.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Method {
    Solve,
    /// `solve` on the file at this path. Declined unless the file is text just as a solver takes it.
    SolveFile,
    Reference,
    Generate,
    Explain,
    PartialCredit,
}

/// An outside command, with the input file as its standard input and the output file as its output.
#[derive(Serialize, Deserialize)]
pub(super) struct Launch {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub folder: Option<OsString>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Record<'a> {
    Began {
        baseline: Baseline,
        stack_address: u64,
    },
    #[serde(borrow)]
    Returned(Returned<'a>),
    Exited(Exited),
    NotStarted(String),
}

/// What the worker had used before the next call, which that call is not charged for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    pub cpu: Duration,
    pub resident: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Returned<'a> {
    #[serde(borrow)]
    pub reply: Reply<'a>,
    pub time: Duration,
    pub memory: u64,
    /// How much has been printed during this request.
    pub printed_end: u64,
    pub baseline: Baseline,
    /// No further call of this request will be made.
    pub last: bool,
    /// The call left something behind that a later one could suffer from.
    pub spent: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply<'a> {
    Short(&'a [u8]),
    /// The result is in the output file, and has this length.
    Long(u64),
    Declined,
    Rejected {
        message: &'a str,
        position: Option<(usize, usize)>,
    },
    Panicked(&'a str),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Exited {
    pub exit: Exit,
    pub time: Duration,
    pub memory: u64,
    /// The system reports no peak below the worker's own, which is this.
    pub memory_floor: u64,
}

pub(super) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(io::Error::other)
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

pub(super) fn send(mut socket: impl Write, request: &Request) -> io::Result<()> {
    let body = encode(request)?;
    socket.write_all(&[&body.len().to_ne_bytes(), &body[..]].concat())
}

/// The bytes of the next request.
pub(super) fn receive(mut socket: impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;
    Ok(body)
}
