//! What Windows and the POSIX back end do where Linux has a better way.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::Sample;

pub(crate) fn scratch_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// A scratch file is on disk here, so what nobody will read takes no memory anyway.
pub(crate) fn discard_range(_: &File, _: Range<u64>) {}

pub(crate) fn reserve(buffer: &mut Vec<u8>, additional: usize) {
    buffer.reserve_exact(additional);
}

/// Shared pages cannot be told apart here, so they count once for each process.
pub(crate) fn unshared_memory(sample: &Sample) -> u64 {
    sample.resident
}

/// The system does not tell, so a report goes without its hint about recursion.
pub(crate) fn main_stack_memory(_: &Sample) -> u64 {
    0
}

/// The system does not tell what a thread is waiting for.
pub(crate) fn is_reading_pipe(_: &Sample) -> bool {
    false
}
