//! A precompiled `<bits/stdc++.h>`, which is most of the time that a contest solution takes to build.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use super::builder::{BUILD_LIMITS, Builder};
use crate::exec::{Program, Worker};
use crate::text::fingerprint;

pub(super) const HEADER: &str = "bits/stdc++.h";

/// Making it takes about as long as this many builds would save, so it is made for the next one.
const BUILDS_BEFORE_IT_PAYS: u64 = 3;

/// The folder to search for headers first, once the header has been precompiled with `options`.
///
/// `options` are the compiler and the flags that come before the sources. GCC checks that a
/// precompiled header suits a build, and otherwise reads the real one.
pub(super) fn header_folder(
    builder: &Builder,
    worker: &mut Worker,
    options: &[OsString],
    compiler: &str,
) -> Option<PathBuf> {
    let words = options.iter().map(|word| word.as_encoded_bytes());
    let key = fingerprint(words.chain([compiler.as_bytes()]));
    let cache = builder.cache().ok()?;
    // While one core makes it, the others do better to go on building without it.
    let entry = cache.entry_if_free(&key).ok()?;
    if let Some(outcome) = entry.completed() {
        return (outcome == b"made").then_some(entry.folder);
    }
    let uses = cache.folder.join(format!("{key}.uses"));
    let mut uses = fs::File::options().create(true).append(true).open(uses).ok()?;
    if uses.metadata().ok()?.len() + builder.builds_waiting() < BUILDS_BEFORE_IT_PAYS {
        let _ = uses.write_all(b".");
        return None;
    }
    builder.announce(&format!("<{HEADER}>, once, to make later builds quicker"));
    entry.begin().ok()?;
    let (header, source) = (entry.folder.join(HEADER), entry.folder.join("all.h"));
    fs::create_dir_all(header.parent()?).ok()?;
    // Where the precompiled form cannot be used, as on a second inclusion, this leads to the real one.
    fs::write(&header, format!("#pragma GCC system_header\n#include_next <{HEADER}>\n")).ok()?;
    fs::write(&source, format!("#include <{HEADER}>\n")).ok()?;
    // Without `-c`, an earlier `-x c++` among the options would make GCC link as well, and fail.
    let mut args = ["-c", "-x", "c++-header"].map(OsString::from).to_vec();
    args.extend([source.into(), "-o".into(), header.with_extension("h.gch").into()]);
    let compile = Program::new("the compiler", options.to_vec(), &builder.root);
    let is_made =
        worker.run_helper(&compile, &args, &Default::default(), BUILD_LIMITS).ok()?.succeeded();
    entry.complete(if is_made { b"made" } else { b"failed" }).ok()?;
    is_made.then_some(entry.folder)
}
