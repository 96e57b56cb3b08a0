//! Takes a build from the cache if nothing that it has read has changed, and otherwise builds again.
//!
//! One entry of the cache, found by the sources and the command, records the latest build and what
//! that read. Each build has an entry of its own, as another run may still be using an older one.
//! A compile error is recorded in the same way.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Origin;
use super::blame::blame;
use super::compile::{Compilation, Compiled};
use super::compiler::{Compiler, Listing};
use super::dependencies::{Dependencies, Dependency, Surroundings, places_searched};
use crate::exec::{BuildError, BuildNotice, Worker};
use crate::files::{fingerprint_of_tree, folder_of, name_of, without_folder};
use crate::model::Ending;
use crate::sys::locked;
use crate::text::fingerprint;

#[derive(Serialize, Deserialize)]
struct Record {
    /// The key of the build's own entry.
    entry: String,
    outcome: BuildOutcome,
    dependencies: Dependencies,
}

#[derive(Serialize, Deserialize)]
enum BuildOutcome {
    Built {
        /// What the compiler printed.
        messages: Vec<u8>,
        version: String,
    },
    Refused {
        error: String,
        /// The error names the sources by this path, so it would mislead a run that has another.
        path: String,
    },
}

/// This is part of each key, so that no version of casebook reads another's form of record.
const RECORD_FORM: &str = "2";

pub(super) struct Build {
    pub folder: PathBuf,
    /// This differs for a program that may behave differently.
    pub version: String,
}

pub(super) fn build(compilation: &Compilation, worker: &mut Worker) -> Result<Build, BuildError> {
    let Compilation { toolchain, sources, .. } = compilation;
    let package = sources.origin.root().map(std::path::absolute).transpose()?;
    let (cache, now) = (toolchain.cache()?, &Surroundings { package, toolchain });
    let watch = |files: Vec<PathBuf>| locked(&toolchain.files_read).extend(files);
    watch(compilation.files.files.values().cloned().chain(compilation.named_paths()).collect());
    // A student's files are copied to another folder in each run, which no message should name.
    let as_shown = |text: String| match &sources.origin {
        Origin::Student(root) => without_folder(&text, root),
        _ => text,
    };
    let own_path = as_shown(name_of(&sources.path));
    let finish = |record: Record| match record.outcome {
        BuildOutcome::Built { messages, version } => {
            (toolchain.notify)(BuildNotice::Output(&name_of(&sources.path), &messages));
            Ok(Build { folder: cache.folder.join(record.entry), version })
        }
        BuildOutcome::Refused { error, .. } => Err(BuildError::Failed(error)),
    };
    // A source that is saved during its build would be cached under the wrong key, so then it is
    // built again.
    for _ in 0..3 {
        let key = key_of(compilation, now)?;
        let index = cache.entry(&key)?;
        if let Some(record) =
            index.completed().and_then(|it| postcard::from_bytes::<Record>(&it).ok())
        {
            let files = record.dependencies.files(now);
            // What was no test when it was built may be one now, and then the build must fail.
            let has_secret = compilation.sandbox.is_some_and(|it| it.has_secret_among(&files));
            watch(files);
            let old = cache.entry(&record.entry)?;
            let has_other_path =
                matches!(&record.outcome, BuildOutcome::Refused { path, .. } if *path != own_path);
            if !has_secret
                && !has_other_path
                && record.dependencies.are_unchanged(now)
                && old.completed().is_some()
            {
                return finish(record);
            }
            old.discard();
        }
        let name = format!("{key}-{:016x}", fastrand::u64(..));
        let (entry, started) = (cache.entry(&name)?, SystemTime::now());
        entry.begin()?;
        if compilation.files.language.is_some_and(|it| it.build.is_some())
            && !matches!(sources.origin, Origin::Student(_))
        {
            toolchain.announce(&name_of(&sources.path));
        }
        let compiled = compilation.compile(worker, &entry.folder)?;
        let dependencies = dependencies(compilation, compiled.listing.as_ref(), started, now)?;
        watch(dependencies.files(now));
        if key_of(compilation, now)? != key {
            continue;
        }
        let outcome = if compiled.execution.succeeded() {
            let version = if dependencies.are_known() {
                fingerprint(dependencies.states().chain([&key]))
            } else {
                fingerprint([key, fingerprint_of_tree(&entry.folder)])
            };
            BuildOutcome::Built { messages: compiled.execution.build_log(), version }
        } else {
            match blame(compilation, worker, &compiled.execution) {
                BuildError::Failed(error) if would_fail_again(compilation, &compiled) => {
                    BuildOutcome::Refused { error: as_shown(error), path: own_path.clone() }
                }
                error => return Err(error),
            }
        };
        let record = Record { entry: name, outcome, dependencies };
        entry.complete(b"")?;
        index.begin()?;
        index.complete(&postcard::to_stdvec(&record).map_err(io::Error::other)?)?;
        return finish(record);
    }
    Err(BuildError::Toolchain(format!("{} kept changing during its build", name_of(&sources.path))))
}

/// Whether only a change to what the compiler has read could mend its error. A file that it has looked
/// for in vain is in no listing, and may be there the next time.
fn would_fail_again(compilation: &Compilation, compiled: &Compiled) -> bool {
    let Compilation { toolchain, files, compiler, .. } = compilation;
    let is_built_in = files.language.is_some_and(|language| !language.has_users_build);
    let Some(listing) = &compiled.listing else { return false };
    let names = files.compiled(&toolchain.languages);
    let has_found_everything = match compiler {
        // GCC lists nothing for a source that lacks a header.
        Compiler::Gcc => {
            names.iter().all(|name| listing.sources.iter().any(|it| it.ends_with(name)))
        }
        // These are rustc's errors for a module and for an included file that are not there.
        Compiler::Rustc => ["E0583", "couldn't read"]
            .iter()
            .all(|sign| memmem::find(&compiled.execution.stderr, sign.as_bytes()).is_none()),
        Compiler::SelfContained | Compiler::Unknown => true,
    };
    // Any other ending, such as a timeout, may be due to a busy machine.
    is_built_in && has_found_everything && compiled.execution.ending == Ending::Exited(1)
}

/// This stands for the sources, their place, the command and the compiler.
fn key_of(compilation: &Compilation, now: &Surroundings) -> io::Result<String> {
    let Compilation { toolchain, sources, files, .. } = compilation;
    let mut parts = compilation.describe_command();
    parts.push(RECORD_FORM.to_owned());
    parts.push(format!("{:?}", now.file(&std::path::absolute(&sources.path)?)));
    parts.extend(compilation.header_folders().iter().map(|it| format!("{:?}", now.file(it))));
    if files.language.is_some_and(|it| it.has_users_build) {
        parts.push(name_of(&std::path::absolute(toolchain.root.join("."))?));
    }
    parts.push(format!("{:?} {:?} {}", files.changed, sources.entry_point, files.needs_copy));
    for (name, path) in &files.files {
        parts.extend([name_of(name), fingerprint([std::fs::read(path)?])]);
    }
    Ok(fingerprint(parts))
}

fn dependencies(
    compilation: &Compilation,
    listing: Option<&Listing>,
    started: SystemTime,
    now: &Surroundings,
) -> io::Result<Dependencies> {
    let Compilation { toolchain, compiler, .. } = compilation;
    let whole = |path: &PathBuf| std::path::absolute(toolchain.root.join(path)).ok();
    let (folders, mut files): (Vec<_>, Vec<_>) =
        compilation.named_paths().into_iter().partition(|path| path.is_dir());
    let mut sources =
        Vec::from_iter(compilation.files.files.values().flat_map(std::path::absolute));
    let mut variables = Vec::from_iter(compiler.variables().iter().map(|it| (*it).to_owned()));
    let mut is_known = listing.is_some();
    if let Some(listing) = listing {
        sources.extend(listing.sources.iter().filter_map(whole));
        // A path that cannot be read back, as from a compiler with drives of its own, proves nothing.
        is_known &= sources.iter().all(|path| path.is_file());
        files.extend(listing.linked.iter().filter_map(whole).filter(|path| path.is_file()));
        variables.extend_from_slice(&listing.variables);
    }
    let home = std::path::absolute(folder_of(&compilation.sources.path))?;
    let folders = [folders, compilation.header_folders(), vec![home]].concat();
    let is_users = |path: &&PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    for source in sources.iter().filter(is_users) {
        match compiler {
            Compiler::Gcc => files.extend(places_searched(source, &folders)),
            Compiler::Rustc => is_known &= !links_native_library(source),
            Compiler::SelfContained | Compiler::Unknown => {}
        }
    }
    // What lies in the cache is a copy of a source, or a header that casebook has made.
    let cache = &toolchain.cache()?.folder;
    let mut dependencies = Dependencies::default();
    for path in sources.iter().chain(&files).filter(|path| !path.starts_with(cache)) {
        dependencies.add(now.file(path), now);
        // Nothing tells which version the compiler saw of a file that was saved during the build.
        let saved =
            path.metadata().ok().filter(|it| it.is_file()).and_then(|it| it.modified().ok());
        is_known &= saved.is_none_or(|saved| !(started..=SystemTime::now()).contains(&saved));
    }
    variables.into_iter().for_each(|name| dependencies.add(Dependency::Variable(name), now));
    if !is_known {
        dependencies.add(Dependency::ThisRun, now);
    }
    Ok(dependencies)
}

/// rustc does not list the libraries that it hands to the linker.
fn links_native_library(source: &Path) -> bool {
    std::fs::read(source).is_ok_and(|text| memmem::find(&text, b"#[link").is_some())
}
