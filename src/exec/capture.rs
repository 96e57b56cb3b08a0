//! Collects a stream whole, or its two ends if it is past all reason.

use std::io::{self, Write};

use crate::text::SharedBytes;

/// How much of the end of an overlong stream is kept.
pub(super) const KEPT_END: usize = 32 << 10;

pub(super) struct Capture {
    limit: usize,
    start: Vec<u8>,
    end: Vec<u8>,
    pub length: u64,
}

impl Capture {
    pub fn new(limit: u64) -> Self {
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        Self { limit, start: Vec::new(), end: Vec::new(), length: 0 }
    }

    pub fn take(&mut self) -> SharedBytes {
        let left_out = self.length - (self.start.len() + self.end.len()) as u64;
        joined(std::mem::take(&mut self.start), left_out, &self.end)
    }
}

/// The two ends of a stream, with a line between them if anything is left out.
pub(super) fn joined(mut start: Vec<u8>, left_out: u64, end: &[u8]) -> SharedBytes {
    let gap =
        if left_out > 0 { format!("\n… {left_out} bytes left out\n") } else { String::new() };
    start.reserve_exact(gap.len() + end.len());
    start.extend(gap.as_bytes().iter().chain(end));
    start.into()
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (within, beyond) = bytes.split_at(bytes.len().min(self.limit - self.start.len()));
        self.start.extend_from_slice(within);
        self.end.extend_from_slice(beyond);
        self.end.drain(..self.end.len().saturating_sub(KEPT_END));
        self.length += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
