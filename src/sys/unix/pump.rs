//! Collects a program's output, without ever blocking on one of its pipes.

use std::fs::File;
use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};

use super::Channel;
use crate::sys::{Collector, locked};

pub(crate) struct Pump {
    outputs: Vec<(File, Collector)>,
    buffer: Vec<u8>,
}

impl Pump {
    pub fn new(outputs: Vec<(File, Collector)>) -> io::Result<Self> {
        for (pipe, _) in &outputs {
            ioctl_fionbio(pipe, true)?;
        }
        Ok(Self { outputs, buffer: Vec::with_capacity(64 << 10) })
    }

    /// Works until something happens, and tells whether the channel can be read.
    pub fn wait(&mut self, channel: &mut Channel, timeout: Duration) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&channel.socket, PollFlags::IN)];
        watched.extend(self.outputs.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN)));
        match poll(&mut watched, Timespec::try_from(timeout).ok().as_ref()) {
            Ok(0) | Err(Errno::INTR) => return Ok(false),
            result => result?,
        };
        let is_readable = !watched[0].revents().is_empty();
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

    /// Reads once from each pipe, and tells whether there was anything to read.
    fn collect(&mut self) -> io::Result<bool> {
        let mut has_read = false;
        for at in (0..self.outputs.len()).rev() {
            let (pipe, collector) = &self.outputs[at];
            self.buffer.clear();
            match rustix::io::read(pipe, rustix::buffer::spare_capacity(&mut self.buffer)) {
                Ok(0) => drop(self.outputs.remove(at)),
                Ok(_) => {
                    locked(collector).write_all(&self.buffer)?;
                    has_read = true;
                }
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(has_read)
    }
}
