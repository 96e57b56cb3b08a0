//! Transcripts: Markdown and `.trycmd` files, each of whose commands is a case.

mod blocks;
mod load;
mod words;

pub(super) use load::load_transcript;
