//! The files whose change starts a run again, under `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::files::{absolute, folder_of, has_extension, resolve_folder};
use crate::project::test_target::has_test_target;
use crate::project::workspace::Workspace;
use crate::project::{Builder, ProblemConfig, Project};
use crate::scenario::{CONFIG_FILE, SCENARIO_FOLDER, discover};
use crate::sys::{self, FileVersion};

/// `None` for what is not a file.
pub(super) type Versions = BTreeMap<PathBuf, Option<FileVersion>>;

pub(super) fn versions(paths: impl IntoIterator<Item = PathBuf>) -> Versions {
    let with_version = |path: PathBuf| {
        let file = path.metadata().ok().filter(|metadata| metadata.is_file());
        (absolute(&path), file.as_ref().map(sys::file_version))
    };
    paths.into_iter().map(with_version).collect()
}

/// The same paths, as they are now. A folder counts only where one has been noted.
pub(super) fn looked_at_again(seen: &Versions) -> Versions {
    let again = |(path, old): (&PathBuf, &Option<FileVersion>)| {
        let entry = path.metadata().ok().filter(|metadata| metadata.is_file() || old.is_some());
        (path.clone(), entry.as_ref().map(sys::file_version))
    };
    seen.iter().map(again).collect()
}

/// The files that one run depends on. Each is noted before it is read, so that no change is lost.
/// The default is for a run that is not being watched.
#[derive(Default)]
pub(crate) struct Watched(pub(super) Option<Versions>);

impl Watched {
    pub fn is_active(&self) -> bool {
        self.0.is_some()
    }

    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        if let Some(seen) = &mut self.0 {
            seen.extend(versions(paths));
        }
    }

    /// Notes side files, all that lies in those that are folders, and the folders that hold them. A
    /// folder changes when a file is dropped into it, which may add a case.
    pub fn add_side_files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        let Some(seen) = &mut self.0 else { return };
        for path in BTreeSet::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned())) {
            let within =
                WalkDir::new(&path).min_depth(1).into_iter().flatten().map(|it| it.into_path());
            for path in within.chain([folder_of(&path).to_owned(), path.clone()]) {
                let version = path.metadata().ok().as_ref().map(sys::file_version);
                seen.insert(path, version);
            }
        }
    }

    /// Notes what builds may read. Nothing tells that for `make` or a script, so it is every source.
    pub fn add_sources(&mut self, project: &Project, problems: &[ProblemConfig]) {
        if self.is_active() {
            self.add(source_files(project));
            for command in problems.iter().filter_map(|it| it.commands.build.as_ref()) {
                self.add(command.named_paths());
            }
        }
    }

    /// Notes what builds have made, and anything further that they have read.
    pub fn add_built(&mut self, project: &Project, problems: &[ProblemConfig], builder: &Builder) {
        for command in problems.iter().flat_map(|it| it.commands.for_judging()) {
            self.add(
                command.named_paths().into_iter().filter(|it| !project.languages.is_source(it)),
            );
        }
        if let Some(seen) = &mut self.0 {
            for (path, version) in versions(builder.toolchain.files_read()) {
                seen.entry(path).or_insert(version);
            }
        }
    }
}

/// The files at or under a path, other than hidden ones and those in a build's own folder.
pub(crate) fn files_under(path: &Path) -> Vec<PathBuf> {
    const MOST_ENTRIES: usize = 50_000;
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !((name.starts_with('.') && name != ".cph" && !name.ends_with(".prob"))
                || ["target", "node_modules", "__pycache__", "CMakeFiles"].contains(&&*name))
    };
    let walk = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_searched);
    walk.flatten().take(MOST_ENTRIES).map(walkdir::DirEntry::into_path).collect()
}

fn source_files(project: &Project) -> Vec<PathBuf> {
    let recipes = ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "Cargo.toml"];
    let is_source = |path: &PathBuf| {
        recipes.iter().any(|name| path.ends_with(name))
            || project.languages.is_source(path)
            || has_extension(path, &["h", "hpp", "hh", "hxx", "inc", "mk"])
    };
    files_under(&project.root.join(".")).into_iter().filter(is_source).collect()
}

/// The scenarios at these paths, or else those of the project at `root`, with that project's settings
/// and the sources of its test target.
pub(crate) fn scenario_files(root: PathBuf, paths: &[PathBuf]) -> Vec<PathBuf> {
    let project = Project::at(&root).ok().filter(|_| paths.is_empty());
    let own = project
        .and_then(|it| it.default_paths().ok())
        .unwrap_or_else(|| vec![root.join(SCENARIO_FOLDER)]);
    let paths = if paths.is_empty() { &own } else { paths };
    let found = paths.iter().filter_map(|path| discover(std::slice::from_ref(path)).ok());
    let mut files: Vec<PathBuf> =
        found.flat_map(|found| found.files).map(|file| file.path).collect();
    files.push(root.join(CONFIG_FILE));
    // These must be watched even while they do not compile, and no run has got as far as noting them.
    // A member of a workspace may be built from any of the others.
    let workspace = resolve_folder(&root).ok().and_then(|root| Workspace::around(&root));
    let sources =
        workspace.map(|it| it.root).or_else(|| has_test_target(&root).then(|| root.join(".")));
    let is_source = |path: &PathBuf| has_extension(path, &["rs", "toml"]);
    files.extend(sources.iter().flat_map(|folder| files_under(folder)).filter(is_source));
    files
}
