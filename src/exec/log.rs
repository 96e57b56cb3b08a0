//! The records of one request, in memory that the runner and a worker share.
//!
//! Appending takes no system call, and what has been appended outlives the worker.

#![expect(unsafe_code, reason = "the memory is shared with another process")]

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::MmapRaw;

use super::protocol::{LONGEST_LOGGED_TEXT, Record};

const CAPACITY: usize = 256 << 10;
/// The mapping starts with the length of the records that follow it.
const HEADER: usize = size_of::<AtomicUsize>();

pub(super) struct Log {
    pub file: File,
    map: MmapRaw,
}

impl Log {
    pub fn in_file(file: File) -> io::Result<Self> {
        file.set_len((HEADER + CAPACITY) as u64)?;
        Ok(Self { map: MmapRaw::map_raw(&file)?, file })
    }

    fn counter(&self) -> &AtomicUsize {
        // SAFETY: a mapping is page-aligned, and both processes use the header only atomically.
        unsafe { AtomicUsize::from_ptr(self.map.as_mut_ptr().cast()) }
    }

    fn length(&self) -> usize {
        // A solver's wild write must not lead the runner out of bounds.
        self.counter().load(Ordering::Acquire).min(CAPACITY)
    }

    /// For the runner, between requests.
    pub fn clear(&self) {
        self.counter().store(0, Ordering::Release);
    }

    /// Whether two more records are sure to fit.
    pub fn has_room(&self) -> bool {
        CAPACITY - self.length() > 3 * LONGEST_LOGGED_TEXT
    }

    /// For the worker's one serving thread.
    pub fn append(&self, record: &Record) -> io::Result<()> {
        let length = self.length();
        // SAFETY: this is the rest of the mapping, which the runner does not read until the
        // counter says so.
        let free = unsafe {
            std::slice::from_raw_parts_mut(
                self.map.as_mut_ptr().add(HEADER + length),
                CAPACITY - length,
            )
        };
        let written = postcard::to_slice(record, free).map_err(io::Error::other)?.len();
        self.counter().store(length + written, Ordering::Release);
        Ok(())
    }

    /// A copy of the whole records from this offset on.
    pub fn read_from(&self, offset: usize) -> Vec<u8> {
        // SAFETY: this lies within the mapping, and the worker writes only beyond it.
        let records =
            unsafe { std::slice::from_raw_parts(self.map.as_ptr().add(HEADER), self.length()) };
        records.get(offset..).unwrap_or_default().to_vec()
    }
}
