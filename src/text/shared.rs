//! A text that is passed around without being copied.

use std::ops::{Deref, Range};
use std::sync::Arc;

/// A string, or a part of one.
#[derive(Clone, Debug)]
pub(crate) struct SharedText {
    whole: Arc<String>,
    part: Range<usize>,
}

impl SharedText {
    /// `part` is copied only if it is not a slice of `whole`.
    pub fn within(whole: &Arc<String>, part: &str) -> Self {
        let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr());
        match start.map(|start| start..start + part.len()) {
            Some(part) if part.end <= whole.len() => Self { whole: Arc::clone(whole), part },
            _ => Arc::new(part.to_owned()).into(),
        }
    }
}

impl From<Arc<String>> for SharedText {
    fn from(whole: Arc<String>) -> Self {
        Self { part: 0..whole.len(), whole }
    }
}

impl Deref for SharedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.whole[self.part.clone()]
    }
}
