//! A short name for long contents.

use xxhash_rust::xxh3::Xxh3;

/// A file name that stands for these parts.
pub(crate) fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Xxh3::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes());
        hasher.update(part.as_ref());
    }
    format!("{:032x}", hasher.digest128())
}
