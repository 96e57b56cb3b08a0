//! Memory for texts of many megabytes.

use rustix::mm::{Advice, madvise};

const HUGE_PAGE: usize = 2 << 20;

/// Makes room for bytes that are about to be read. Filling fresh memory a small page at a time
/// takes longer than solving most inputs, so this asks for huge pages.
#[expect(unsafe_code, reason = "`madvise` takes a raw address")]
pub(crate) fn reserve(buffer: &mut Vec<u8>, additional: usize) {
    buffer.reserve_exact(additional);
    let spare = buffer.spare_capacity_mut();
    let aligned = spare.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = spare.get_mut(aligned..).filter(|pages| pages.len() >= HUGE_PAGE) {
        let length = pages.len() - pages.len() % HUGE_PAGE;
        // SAFETY: the range lies within the buffer, and this advice changes no content.
        let _ = unsafe { madvise(pages.as_mut_ptr().cast(), length, Advice::LinuxHugepage) };
    }
}
