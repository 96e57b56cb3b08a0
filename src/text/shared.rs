//! Bytes that are passed around without being copied.

use std::fmt;
use std::fs::File;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::BOM;

/// A text or a part of one. It need not be UTF-8.
#[derive(Clone, Default)]
pub(crate) struct SharedBytes {
    whole: Option<Arc<dyn AsRef<[u8]> + Send + Sync>>,
    part: Range<usize>,
    /// The file that `whole` is a mapping of, if it is one.
    file: Option<Arc<File>>,
}

impl SharedBytes {
    /// `part` is copied only if it is not a slice of `whole`.
    pub fn within(whole: &Arc<String>, part: &str) -> Self {
        let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr());
        match start.map(|start| start..start + part.len()) {
            Some(part) if part.end <= whole.len() => {
                Self { whole: Some(whole.clone()), part, file: None }
            }
            _ => part.into(),
        }
    }

    pub fn mapped(file: File, mapping: memmap2::Mmap) -> Self {
        Self { part: 0..mapping.len(), whole: Some(Arc::new(mapping)), file: Some(Arc::new(file)) }
    }

    /// Where another process can map these bytes from, which saves copying them to it.
    pub fn place_in_file(&self) -> Option<(&File, Range<usize>)> {
        Some((self.file.as_deref()?, self.part.clone()))
    }

    /// The same text with CRLF read as LF.
    pub fn with_lf(&self) -> Self {
        let (mut text, mut copied) = (Vec::new(), 0);
        for at in memchr::memmem::find_iter(self, "\r\n") {
            text.extend_from_slice(&self[copied..at]);
            copied = at + 1;
        }
        if copied == 0 {
            return self.clone();
        }
        text.extend_from_slice(&self[copied..]);
        text.into()
    }

    pub fn without_bom(mut self) -> Self {
        if self.starts_with(BOM.as_bytes()) {
            self.part.start += BOM.len();
        }
        self
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            part: 0..bytes.len(),
            whole: (!bytes.is_empty()).then(|| Arc::new(bytes) as _),
            file: None,
        }
    }
}

impl From<String> for SharedBytes {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&str> for SharedBytes {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.whole.as_deref().map_or(&[], |whole| &whole.as_ref()[self.part.clone()])
    }
}

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for SharedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self).fmt(f)
    }
}

#[cfg(test)]
#[test]
fn only_a_carriage_return_before_a_line_feed_is_dropped() {
    assert_eq!(&*SharedBytes::from("\r\na\r\nb\rc\r\r\n\r").with_lf(), b"\na\nb\rc\r\n\r");
}
