//! Collects a program's output, with a thread for each pipe.

use std::fs::File;
use std::io::{self, Read};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::Channel;
use crate::sys::{Collector, locked};

pub(crate) struct Pump(Vec<JoinHandle<io::Result<()>>>);

impl Pump {
    pub fn new(outputs: Vec<(File, Collector)>) -> io::Result<Self> {
        let start = |(mut pipe, collector): (File, Collector)| {
            Builder::new().spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                while let length @ 1.. = pipe.read(&mut buffer)? {
                    locked(&collector).write_all(&buffer[..length])?;
                }
                Ok(())
            })
        };
        outputs.into_iter().map(start).collect::<io::Result<_>>().map(Self)
    }

    /// Tells whether the channel can be read.
    pub fn wait(&mut self, channel: &mut Channel, timeout: Duration) -> io::Result<bool> {
        Ok(channel.wait(timeout))
    }

    /// Collects what is left in the pipes. Every writer has been killed by now, so they will end.
    pub fn finish(self) -> io::Result<()> {
        self.0.into_iter().try_for_each(|thread| thread.join().unwrap_or(Ok(())))
    }
}
