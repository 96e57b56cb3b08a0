//! Feeds a program its input and collects its output, without ever blocking on either.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::Channel;
use crate::sys::{Sink, locked};

pub(crate) struct Pump<I> {
    /// The pipe, the whole input, and how much of it has been written.
    input: Option<(File, I, usize)>,
    outputs: Vec<(File, Sink)>,
    buffer: Vec<u8>,
}

impl<I: AsRef<[u8]> + Send + 'static> Pump<I> {
    pub fn new(input: Option<(File, I)>, outputs: Vec<(File, Sink)>) -> io::Result<Self> {
        for pipe in input.iter().map(|input| &input.0).chain(outputs.iter().map(|it| &it.0)) {
            ioctl_fionbio(pipe, true)?;
        }
        let input = input.map(|(pipe, bytes)| (pipe, bytes, 0));
        let mut pump = Self { input, outputs, buffer: Vec::with_capacity(64 << 10) };
        pump.feed();
        Ok(pump)
    }

    /// Works until something happens, and tells whether the channel can be read.
    pub fn wait(&mut self, channel: &mut Channel, timeout: Duration) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&channel.socket, PollFlags::IN)];
        watched.extend(self.outputs.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN)));
        watched.extend(self.input.iter().map(|(pipe, ..)| PollFd::new(pipe, PollFlags::OUT)));
        match poll(&mut watched, Timespec::try_from(timeout).ok().as_ref()) {
            Ok(0) | Err(Errno::INTR) => return Ok(false),
            result => result?,
        };
        let is_readable = !watched[0].revents().is_empty();
        self.feed();
        self.collect()?;
        Ok(is_readable)
    }

    /// Collects what is left in the pipes, once the program has ended.
    pub fn finish(mut self) -> io::Result<()> {
        // A process that escaped could write for ever, but no pipe holds more than this many reads.
        for _ in 0..64 {
            if !self.collect()? {
                break;
            }
        }
        Ok(())
    }

    fn feed(&mut self) {
        let Some((pipe, input, written)) = &mut self.input else { return };
        match pipe.write(&input.as_ref()[*written..]) {
            Ok(length) if *written + length < input.as_ref().len() => *written += length,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // Either all is written, or the program has closed its input, which it may do.
            _ => self.input = None,
        }
    }

    /// Reads once from each pipe, and tells whether there was anything to read.
    fn collect(&mut self) -> io::Result<bool> {
        let mut has_read = false;
        for at in (0..self.outputs.len()).rev() {
            let (pipe, sink) = &self.outputs[at];
            self.buffer.clear();
            match rustix::io::read(pipe, rustix::buffer::spare_capacity(&mut self.buffer)) {
                Ok(0) => drop(self.outputs.remove(at)),
                Ok(_) => {
                    locked(sink).write_all(&self.buffer)?;
                    has_read = true;
                }
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(has_read)
    }
}
