//! A two-way stream of bytes between the runner and a worker, which can also carry open files.
//!
//! An anonymous pipe cannot be waited on with a timeout, so a thread reads it.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle, HANDLE};

use super::{check, this_process};

/// The reading end and the writing end of a new pipe.
pub(crate) fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((OwnedHandle::from(reader).into(), OwnedHandle::from(writer).into()))
}

/// Copies a handle between processes, and gives the number that it has in the second.
pub(super) fn copy_handle(handle: usize, from: HANDLE, to: HANDLE) -> io::Result<usize> {
    let (handle, mut copy) = (std::ptr::without_provenance_mut(handle), std::ptr::null_mut());
    // SAFETY: the call checks the handles, and `copy` outlives it.
    check(unsafe {
        DuplicateHandle(from, handle, to, &raw mut copy, 0, 0, DUPLICATE_SAME_ACCESS)
    })?;
    Ok(copy.addr())
}

/// # Safety
///
/// The number must be that of a handle which was copied into this process, and is adopted once.
pub(super) unsafe fn adopt(handle: usize) -> File {
    // SAFETY: the caller promises this.
    unsafe { File::from_raw_handle(std::ptr::without_provenance_mut(handle)) }
}

pub(crate) struct Channel {
    writer: Option<File>,
    chunks: Receiver<Vec<u8>>,
    unread: Cursor<Vec<u8>>,
    /// The worker at the other end, on the runner's side.
    worker: Option<OwnedHandle>,
}

impl Channel {
    pub(super) fn new(
        mut reader: File,
        writer: File,
        worker: Option<OwnedHandle>,
    ) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(4);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(length @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { writer: Some(writer), chunks, unread: Cursor::default(), worker })
    }

    fn is_drained(&self) -> bool {
        self.unread.position() == self.unread.get_ref().len() as u64
    }

    /// Whether reading would now give bytes or the end of the stream.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        if self.is_drained() {
            match self.chunks.recv_timeout(timeout) {
                Ok(chunk) => self.unread = Cursor::new(chunk),
                Err(RecvTimeoutError::Timeout) => return false,
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        true
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    /// Sends a message together with up to three files.
    pub fn send_with_files(&mut self, message: &[u8], files: &[&File]) -> io::Result<()> {
        let worker = self.worker.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let mut bytes = message.to_vec();
        for file in files {
            let handle = file.as_raw_handle().addr();
            let copy = copy_handle(handle, this_process(), worker.as_raw_handle())?;
            bytes.extend(copy.to_ne_bytes());
        }
        self.send(&bytes)
    }

    /// The files that came with the message that has just been read.
    pub fn receive_files<const N: usize>(&mut self) -> io::Result<[File; N]> {
        let next = |_| {
            let mut handle = [0; size_of::<usize>()];
            // SAFETY: the runner copied this handle into this process, and names it once.
            self.read_exact(&mut handle).map(|()| unsafe { adopt(usize::from_ne_bytes(handle)) })
        };
        let files = (0..N).map(next).collect::<io::Result<Vec<_>>>()?;
        files.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
    }

    /// Appends exactly this many bytes to the buffer.
    pub fn receive(&mut self, length: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        let start = buffer.len();
        buffer.resize(start + length, 0);
        self.read_exact(&mut buffer[start..])
    }

    /// Lets the other side read the end of the stream.
    pub fn close(&mut self) {
        self.writer = None;
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_drained() {
            self.unread = Cursor::new(self.chunks.recv().unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}
