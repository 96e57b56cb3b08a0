//! Transcripts: Markdown and `.trycmd` files, each of whose commands is a case.

mod blocks;
mod edit;
mod load;
mod markdown;
mod words;

pub(crate) use edit::TranscriptEdit;
pub(super) use load::load_transcript;
