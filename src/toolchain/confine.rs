//! What a build and its program may use in the sandbox, and what is trusted of a build afterwards.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::cache::COMPLETE;
use super::compile::Compilation;
use super::compiler::named_paths;
use super::own_library::{OwnLibrary, imported_by};
use super::source_files::{SourceFiles, not_a_program};
use super::{BuildPurpose, Languages, Origin, Sources};
use crate::exec::{Access, Author, BuildError, ExecError, Sandbox, Task};
use crate::files::{folder_of, name_of};
use crate::sys;

impl Compilation<'_> {
    /// What its compiler and its interpreter need, whichever program they are given.
    pub fn tool_access(&self, task: Task) -> Option<Access> {
        let mut access = self.sandbox?.access(task);
        for tool in self.build_tool.iter().chain(&self.interpreter) {
            access.allow_tool(&tool.path);
        }
        let root = &self.toolchain.root;
        let allowed = self.files.language.iter().flat_map(|language| &language.allow_read);
        access.allow_shared(allowed.map(|path| root.join(path)));
        let mut words = self.users_options();
        if task == Task::Run {
            // Of what a build's command names, its program needs only the libraries that it loads.
            words.retain(|word| word.contains("rpath"));
            words.extend(self.files.language.iter().flat_map(|it| it.run.iter().skip(1)).cloned());
        }
        access.allow_shared(named_paths(&words, root));
        access.add_libraries();
        Some(access)
    }

    fn own_access(&self, task: Task) -> Option<Access> {
        let mut access = self.tool_access(task)?;
        access.allow_own(self.files.files.values());
        if self.sources.path.is_dir() {
            access.allow_own([&self.sources.path]);
        }
        match (&self.sources.origin, task) {
            (Origin::Student(root), _) | (Origin::Package(root), Task::Build) => {
                access.allow_own([root])
            }
            _ => {}
        }
        Some(access)
    }

    /// `folder` is the one that it builds in.
    pub fn build_access(&self, folder: &Path) -> Result<Option<Access>, ExecError> {
        let Some(mut access) = self.own_access(Task::Build) else { return Ok(None) };
        access.allow_writing(folder);
        access.allow_shared(self.header_folders());
        if self.files.is("go") {
            self.add_go_settings(&mut access)?;
        }
        Ok(Some(access))
    }

    /// Without a cache, Go would compile its standard library for each program. The builds can share one,
    /// as only Go itself runs in them, and it files each result under a hash of its sources.
    fn add_go_settings(&self, access: &mut Access) -> Result<(), ExecError> {
        let (cache, _) =
            self.toolchain.cached(["go".to_owned()], |_| Ok::<_, ExecError>(Vec::new()))?;
        access.allow_writing(&cache);
        access.set_variable("GOCACHE", cache);
        access.set_variable("GOTOOLCHAIN", "local");
        access.set_variable("GOFLAGS", "-buildvcs=false");
        access.allow_listing(folder_of(&self.sources.path));
        if self.sandbox.is_some_and(|sandbox| sandbox.author == Author::Stranger) {
            // A C compiler could be made to read the cache, and a `go.mod` further up is someone else's.
            access.set_variable("CGO_ENABLED", "0");
            if !self.files.files.contains_key(Path::new("go.mod")) {
                access.set_variable("GO111MODULE", "off");
            }
        } else if let Some(modules) =
            std::env::var_os("GOPATH").or_else(|| Some(std::env::home_dir()?.join("go").into()))
        {
            access.allow_shared([&modules]);
            access.set_variable("GOPATH", modules);
        }
        Ok(())
    }

    /// `folder` is the one that it has been built in.
    pub fn run_access(&self, folder: &Path) -> Option<Access> {
        let mut access = self.own_access(Task::Run)?;
        access.allow_own([folder]);
        let is_helper = self.sources.purpose == BuildPurpose::Command;
        access.starts_at_home = is_helper && matches!(self.sources.origin, Origin::Package(_));
        if self.interpreter.is_some() && !self.files.needs_copy {
            allow_own_library(&mut access, &self.sources.path, &self.toolchain.languages);
        }
        Some(access)
    }
}

/// An interpreter is its own compiler, so it reads the sources that the user's own script imports.
pub(super) fn allow_own_library(access: &mut Access, script: &Path, languages: &Languages) {
    if access.author() == Author::User && script.is_file() {
        let OwnLibrary { files, folders } = imported_by(script, languages);
        folders.iter().for_each(|folder| access.allow_listing(folder));
        access.allow_shared(files);
    }
}

/// casebook copies a program's files with the user's rights, so it must copy none that the program could
/// not have read.
pub(super) fn keep_own_files(
    files: &mut SourceFiles,
    sources: &Sources,
    sandbox: &Sandbox,
) -> Result<(), BuildError> {
    files.files.retain(|_, path| !sandbox.is_secret(path));
    if files.files.is_empty() {
        return Err(not_a_program(&sources.path, "it is one of the tests".to_owned()));
    }
    let home = sys::resolve(sources.origin.root().unwrap_or(&sources.path))?;
    let leaves = |path: &&PathBuf| match sandbox.author {
        // A package's links were all checked when it was read.
        Author::Stranger if matches!(sources.origin, Origin::Package(_)) => false,
        Author::Stranger => {
            let is_outside = |real: PathBuf| !real.starts_with(&home);
            path.starts_with(&sources.path) && sys::resolve(path).is_ok_and(is_outside)
        }
        Author::Project => sandbox.leads_out_of_project(path),
        Author::User => false,
    };
    match files.files.values().find(leaves) {
        Some(link) => Err(not_a_program(
            &sources.path,
            format!("{} is a link to a file that the sandbox keeps from it", name_of(link)),
        )),
        None => Ok(()),
    }
}

/// Removes what a confined build has left that casebook could later be misled by: a pipe, a link to
/// something that the build could not read, or the mark of a finished entry of the cache.
pub(super) fn clean_up_after(access: &Access, folder: &Path) -> std::io::Result<()> {
    sys::open_up(folder);
    for entry in WalkDir::new(folder).contents_first(true) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let is_safe = kind.is_file() || kind.is_dir() || (path.is_file() && access.can_read(path));
        if path == folder.join(COMPLETE) || !is_safe {
            sys::remove_entry(path)?;
        }
    }
    // Where the sandbox refuses every `chmod`, a linker cannot do this itself.
    let programs = [folder.join("program"), folder.join("sources").join("run")];
    let is_own_file = |path: &&PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file());
    programs.iter().filter(is_own_file).try_for_each(|path| sys::make_executable(path))
}
