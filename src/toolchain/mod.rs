//! Languages, compiling, and the build cache.

pub(crate) mod blame;
pub(crate) mod cache;
pub(crate) mod cached_build;
pub(crate) mod compile;
pub(crate) mod compiler;
pub(crate) mod debug;
pub(crate) mod dependencies;
pub(crate) mod entry_point;
pub(crate) mod fault_report;
pub(crate) mod headers;
pub(crate) mod java;
pub(crate) mod languages;
pub(crate) mod precompiled;
pub(crate) mod python;
pub(crate) mod source_files;
pub(crate) mod sources;
pub(crate) mod tools;

pub(crate) use sources::{LinkedGrader, ONLINE_JUDGE, Role, Sources};
