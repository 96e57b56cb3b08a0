//! Users' files: reading them within a limit, and writing them whole or not at all.

mod paths;
mod read;
mod write;

pub(crate) use paths::{
    absolute, entries_of, file_stem, folder_of, has_extension, is_same_file, name_from_here,
    name_of, numbered, portable_name, relative_to,
};
pub(crate) use read::{
    ReadError, SIZE_LIMIT, check_text, map_or_read, read_bytes, read_bytes_from, read_raw,
    read_text,
};
pub(crate) use write::{Replacement, create, replace};
