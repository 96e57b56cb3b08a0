//! Finds the system's and the languages' installed files, which every confined program may read.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::paths::PathSet;
use crate::exec::find_on_path;
use crate::files::read_text;
use crate::sys;

/// A script or a Makefile may start any of these, so each is readable wherever the PATH finds it.
const USUAL_TOOLS: &str = "python3 python pypy3 gcc g++ clang make rustc go java kotlinc node";

/// A folder that holds more than a toolchain, such as `~/.local`, gives a program only these.
const TOOLCHAIN_FOLDERS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];

#[derive(Debug)]
pub(super) struct Installed {
    pub paths: Vec<OsString>,
    /// What tells a toolchain where it is, now that `HOME` is another folder.
    pub variables: Vec<(OsString, OsString)>,
    /// The places of the user's own files. An installation or a system's folder may hold them.
    private: PathSet,
}

impl Installed {
    pub fn find(root: &Path, hidden: &PathSet) -> Self {
        let home = env::home_dir();
        let in_home = |name: &str| Some(home.as_ref()?.join(name));
        let places = [root.join("."), ".".into(), env::temp_dir()];
        let mut private = PathSet::resolving(
            places.into_iter().chain(["", ".local", ".cargo"].into_iter().flat_map(in_home)),
        );
        private.extend(hidden.iter());
        let mut installed = Self { paths: Vec::new(), variables: Vec::new(), private };

        let mut folders = sys::system_paths();
        folders.extend(
            env::var_os("LD_LIBRARY_PATH")
                .iter()
                .flat_map(env::split_paths)
                .filter(|it| it.is_absolute()),
        );
        folders
            .extend(["JAVA_HOME", "GOROOT"].into_iter().flat_map(env::var_os).map(PathBuf::from));
        for (name, usual, part) in
            [("RUSTUP_HOME", ".rustup", ""), ("PYTHONUSERBASE", ".local", "lib")]
        {
            let chosen = env::var_os(name).map(PathBuf::from);
            if let Some(folder) =
                chosen.or_else(|| in_home(usual)).filter(|it| it.join(part).is_dir())
            {
                folders.push(folder.join(part));
                installed.variables.push((name.into(), folder.into()));
            }
        }
        let mut found = PathSet::default();
        for folder in folders.iter().flat_map(|folder| sys::resolve(folder)) {
            found.extend(installed.private.cut_from(folder));
        }
        for tool in USUAL_TOOLS.split(' ').filter_map(find_on_path) {
            found.extend(installed.installation_of(&tool));
        }
        // Each path costs a little at every start, so none is listed that another covers.
        let is_covered = |path: &Path| path.parent().is_some_and(|parent| found.covers(parent));
        installed.paths = found.iter().filter(|it| !is_covered(it)).map(OsString::from).collect();
        installed
    }

    /// An executable, and what was installed together with it.
    ///
    /// The path must be one that the user has chosen, never one that a stranger's code could.
    pub fn installation_of(&self, tool: &Path) -> Vec<PathBuf> {
        let Some(real) =
            sys::resolve(tool).ok().filter(|it| it.is_file() && !self.private.contains(it))
        else {
            return Vec::new();
        };
        // A virtual environment's Python is a link or a copy, which needs both its places.
        let base = prefix_of(tool).and_then(|prefix| base_of_environment(&prefix));
        let prefixes = [prefix_of(tool), prefix_of(&real), base].into_iter().flatten();
        let mut paths = vec![real];
        for prefix in prefixes.filter(|it| it.parent().is_some()) {
            let parts = if self.private.reaches_into(&prefix) {
                TOOLCHAIN_FOLDERS.iter().flat_map(|name| sys::resolve(&prefix.join(name))).collect()
            } else {
                vec![prefix]
            };
            paths.extend(parts.into_iter().flat_map(|part| self.private.cut_from(part)));
        }
        paths
    }
}

/// The folder above the `bin` that holds a tool. A version manager calls that folder `shims`.
fn prefix_of(tool: &Path) -> Option<PathBuf> {
    let folder = tool.parent().filter(|it| it.ends_with("bin") || it.ends_with("shims"))?;
    sys::resolve(&folder.parent()?.join(".")).ok()
}

/// Where the Python is installed that a virtual environment was made from.
fn base_of_environment(prefix: &Path) -> Option<PathBuf> {
    let settings = read_text(&prefix.join("pyvenv.cfg")).ok()?;
    let folder = settings.lines().find_map(|line| line.strip_prefix("home = "))?;
    prefix_of(&Path::new(folder.trim()).join("python"))
}
