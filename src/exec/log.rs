//! The records of one request, in memory that the runner and a worker share.
//!
//! Appending takes no system call, and what has been appended outlives the worker.

#![expect(unsafe_code, reason = "the memory is shared with another process")]

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};

use memmap2::MmapRaw;

use super::protocol::{LONGEST_LOGGED_TEXT, Record};

const CAPACITY: usize = 128 << 10;

/// The start of the mapping. The records follow it.
#[repr(C)]
pub(super) struct Header {
    length: AtomicUsize,
    /// The id of the program that is running, or 0.
    pub program: AtomicU32,
    /// For how many ticks in a row that program has done nothing.
    pub idle_ticks: AtomicU32,
    /// For how many of the last of those ticks it is known to have waited for input.
    pub reading_ticks: AtomicU32,
    /// Whether it has another thread than the one that reads, which may yet wake by itself.
    pub has_other_threads: AtomicBool,
    /// The runner sets this while the program waits for its interactor, which stops its wall clock.
    pub is_excused: AtomicBool,
}

pub(super) struct Log(MmapRaw);

impl Log {
    pub const FILE_SIZE: u64 = (size_of::<Header>() + CAPACITY) as u64;

    /// The file must have [`Self::FILE_SIZE`] bytes.
    pub fn in_file(file: &File) -> io::Result<Self> {
        MmapRaw::map_raw(file).map(Self)
    }

    pub fn header(&self) -> &Header {
        // SAFETY: a mapping is page-aligned, it starts as zeros, and the header holds only atomics.
        unsafe { &*self.0.as_ptr().cast() }
    }

    fn length(&self) -> usize {
        // A solver's wild write must not lead the runner out of bounds.
        self.header().length.load(Ordering::Acquire).min(CAPACITY)
    }

    /// Only the runner calls this, between requests.
    pub fn clear(&self) {
        self.header().length.store(0, Ordering::Release);
        self.header().idle_ticks.store(0, Ordering::Release);
        self.header().reading_ticks.store(0, Ordering::Release);
        self.header().is_excused.store(false, Ordering::Release);
    }

    /// Whether two more records are sure to fit.
    pub fn has_room(&self) -> bool {
        CAPACITY - self.length() > 3 * LONGEST_LOGGED_TEXT
    }

    /// Only one of the worker's threads may call this at a time.
    pub fn append(&self, record: &Record) -> io::Result<()> {
        let length = self.length();
        // SAFETY: this is the rest of the mapping, which the runner does not read until the
        // length says so.
        let free = unsafe {
            let start = self.0.as_mut_ptr().add(size_of::<Header>() + length);
            std::slice::from_raw_parts_mut(start, CAPACITY - length)
        };
        let written = postcard::to_slice(record, free).map_err(io::Error::other)?.len();
        self.header().length.store(length + written, Ordering::Release);
        Ok(())
    }

    /// A copy of the whole records from this offset on.
    pub fn read_from(&self, offset: usize) -> Vec<u8> {
        // SAFETY: this lies within the mapping, and the worker writes only beyond it.
        let records = unsafe {
            std::slice::from_raw_parts(self.0.as_ptr().add(size_of::<Header>()), self.length())
        };
        records.get(offset..).unwrap_or_default().to_vec()
    }
}
