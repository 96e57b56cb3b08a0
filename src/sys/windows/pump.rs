//! Feeds a program its input and collects its output, with a thread for each pipe.

use std::fs::File;
use std::io::{self, Read, Write};
use std::marker::PhantomData;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::Channel;
use crate::sys::{Sink, locked};

pub(crate) struct Pump<I> {
    collectors: Vec<JoinHandle<io::Result<()>>>,
    input: PhantomData<I>,
}

impl<I: AsRef<[u8]> + Send + 'static> Pump<I> {
    pub fn new(input: Option<(File, I)>, outputs: Vec<(File, Sink)>) -> io::Result<Self> {
        if let Some((mut pipe, bytes)) = input {
            // A program may close its input early, so a failure to write is no error.
            Builder::new().spawn(move || drop(pipe.write_all(bytes.as_ref())))?;
        }
        let start = |(mut pipe, sink): (File, Sink)| {
            Builder::new().spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                while let length @ 1.. = pipe.read(&mut buffer)? {
                    locked(&sink).write_all(&buffer[..length])?;
                }
                Ok(())
            })
        };
        let collectors = outputs.into_iter().map(start).collect::<io::Result<_>>()?;
        Ok(Self { collectors, input: PhantomData })
    }

    /// Tells whether the channel can be read.
    pub fn wait(&mut self, channel: &mut Channel, timeout: Duration) -> io::Result<bool> {
        Ok(channel.wait(timeout))
    }

    /// Collects what is left in the pipes. Every writer has been killed by now, so they will end.
    pub fn finish(self) -> io::Result<()> {
        self.collectors.into_iter().try_for_each(|thread| thread.join().unwrap_or(Ok(())))
    }
}
