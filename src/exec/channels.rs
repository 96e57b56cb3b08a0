//! The in-memory files through which texts pass between the runner and a worker.

use std::fs::File;
use std::io::{self, Seek};
use std::ops::Range;

use rustix::fs::{FallocateFlags, MemfdFlags, OFlags};

use super::log::Log;

/// How much of each end of a case's stray printing is kept.
const KEPT_PRINTING: u64 = 32 << 10;

pub(super) struct Channels {
    pub input: File,
    pub output: File,
    pub log: Log,
    /// The worker's standard output and error, and a program's standard error.
    pub printed: File,
}

impl Channels {
    pub fn new() -> io::Result<Self> {
        let file = |name| rustix::fs::memfd_create(name, MemfdFlags::CLOEXEC).map(File::from);
        let printed = file("printed")?;
        // Several processes may write to it at once.
        rustix::fs::fcntl_setfl(&printed, OFlags::APPEND)?;
        Ok(Self {
            input: file("input")?,
            output: file("output")?,
            log: Log::in_file(file("log")?)?,
            printed,
        })
    }

    /// Empties the files for the next request.
    pub fn clear(&self) -> io::Result<()> {
        self.log.clear();
        for mut file in [&self.input, &self.output, &self.printed] {
            if length(file)? > 0 {
                file.set_len(0)?;
                file.rewind()?;
            }
        }
        Ok(())
    }

    /// Both ends of what was printed in this range of the file.
    pub fn read_printed(&self, Range { start, end }: Range<u64>) -> io::Result<Vec<u8>> {
        if end.saturating_sub(start) <= 2 * KEPT_PRINTING {
            return read(&self.printed, start..end);
        }
        let head = read(&self.printed, start..start + KEPT_PRINTING)?;
        let tail = read(&self.printed, end - KEPT_PRINTING..end)?;
        let gap = format!("\n… {} bytes left out\n", end - start - 2 * KEPT_PRINTING);
        Ok([head, gap.into_bytes(), tail].concat())
    }

    /// Frees the middle of what the running case has printed, so that a flood takes no memory.
    pub fn trim_printed(&self, start: u64, end: u64) -> io::Result<()> {
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        match end.saturating_sub(start + 2 * KEPT_PRINTING) {
            0 => Ok(()),
            middle => {
                Ok(rustix::fs::fallocate(&self.printed, flags, start + KEPT_PRINTING, middle)?)
            }
        }
    }
}

pub(super) fn length(file: &File) -> io::Result<u64> {
    Ok(rustix::fs::fstat(file)?.st_size as u64)
}

/// As much of the range as the file holds. The offset, which a worker shares, is not moved.
pub(super) fn read(file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let (mut bytes, wanted) = (Vec::new(), range.end.saturating_sub(range.start) as usize);
    super::reserve(&mut bytes, wanted);
    while bytes.len() < wanted {
        let offset = range.start + bytes.len() as u64;
        if rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), offset)? == 0 {
            break;
        }
    }
    bytes.truncate(wanted);
    Ok(bytes)
}
