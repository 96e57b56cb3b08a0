//! Users' files: reading them within a limit, and writing them whole or not at all.

mod cache;
mod changes;
mod globs;
mod ignore_rules;
mod paths;
mod program_folder;
mod read;
mod tree;
mod write;

pub(crate) use cache::{cache_folder, open_lock};
pub(crate) use changes::{ChangeError, Changes, Staged};
pub(crate) use globs::{Glob, PathGlob, folders_and_path, glob_matches};
pub(crate) use ignore_rules::{IgnoreRule, IgnoreRules};
pub(crate) use paths::{
    absolute, entries_of, file_of, file_stem, folder_of, has_extension, is_hidden, is_same_file,
    name_from_here, name_of, numbered, portable_name, relative_to, resolve_folder, shortened_name,
    without_folder,
};
pub(crate) use program_folder::ProgramFolder;
pub(crate) use read::{
    ReadError, SIZE_LIMIT, check_text, fingerprint_of_tree, read_bytes, read_bytes_from, read_raw,
    read_text,
};
pub(crate) use tree::{
    KEEP_FILE, Node, Tree, TreeError, inner_path, is_left_out_of_stored, stays_inside,
};
pub(crate) use write::{create, replace};
