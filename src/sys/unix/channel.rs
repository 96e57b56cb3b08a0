//! A two-way stream of bytes between the runner and a worker, which can also carry open files.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

/// macOS marks a new pipe as close-on-exec in a second step. A worker that started in between
/// would hold the pipe open for ever, so workers start under this lock.
pub(super) static NEW_DESCRIPTORS: RwLock<()> = RwLock::new(());

/// The reading end and the writing end of a new pipe.
pub(crate) fn pipe() -> io::Result<(File, File)> {
    let _no_worker_starts = NEW_DESCRIPTORS.read().unwrap_or_else(PoisonError::into_inner);
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

pub(crate) struct Channel {
    pub(super) socket: UnixStream,
    received_files: Vec<File>,
}

impl Channel {
    pub(super) fn new(socket: impl Into<UnixStream>) -> Self {
        Self { socket: socket.into(), received_files: Vec::new() }
    }

    /// Whether reading would now give bytes or the end of the stream.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let mut socket = [PollFd::new(&self.socket, PollFlags::IN)];
        matches!(poll(&mut socket, Timespec::try_from(timeout).ok().as_ref()), Ok(1..))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.socket.write_all(bytes)
    }

    /// Sends a message together with up to three files.
    pub fn send_with_files(&mut self, message: &[u8], files: &[&File]) -> io::Result<()> {
        let descriptors: Vec<_> = files.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        let sent = rustix::io::retry_on_intr(|| {
            sendmsg(&self.socket, &[IoSlice::new(message)], &mut control, SendFlags::empty())
        })?;
        self.send(&message[sent..])
    }

    /// The files that came with the message that has just been read.
    pub fn receive_files<const N: usize>(&mut self) -> io::Result<[File; N]> {
        let files = std::mem::take(&mut self.received_files).try_into();
        files.map_err(|_| io::Error::other("too many files are open"))
    }

    /// Appends exactly this many bytes to the buffer.
    pub fn receive(&mut self, length: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let read = (&self.socket).take(length as u64).read_to_end(buffer)?;
        if read == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Lets the other side read the end of the stream.
    pub fn close(&self) {
        let _ = self.socket.shutdown(Shutdown::Write);
    }
}

/// Files arrive with the first bytes of a message, so those bytes must be read this way.
impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let buffers = &mut [IoSliceMut::new(buffer)];
        let length = recvmsg(&self.socket, buffers, &mut control, RecvFlags::empty())?.bytes;
        for message in control.drain() {
            let RecvAncillaryMessage::ScmRights(descriptors) = message else { continue };
            for descriptor in descriptors {
                fcntl_setfd(&descriptor, FdFlags::CLOEXEC)?;
                self.received_files.push(descriptor.into());
            }
        }
        Ok(length)
    }
}
