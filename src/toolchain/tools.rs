//! Finds the compilers and the interpreters that are installed, and passes over those that do not work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::languages::Language;
use crate::exec::{BuildError, Program, Worker, all_on_path, failure_of};
use crate::files::name_of;
use crate::model::Limits;
use crate::sys::{self, locked};

/// A compiler or an interpreter that is installed.
#[derive(Clone)]
pub(super) struct Tool {
    pub path: PathBuf,
    /// This differs for another version.
    pub identity: String,
}

/// What has been found under each name.
#[derive(Default)]
pub(super) struct Tools(Mutex<HashMap<String, Lookup>>);

enum Lookup {
    Found(Tool),
    NotInstalled,
    /// The first file of this name does not work, for this reason, and nor does any other.
    Broken(String),
}

impl Tools {
    /// What the first word of one of a language's commands stands for, in the project's root.
    pub fn find(
        &self,
        worker: &mut Worker,
        language: &Language,
        word: &str,
        preferred: Option<&str>,
        root: &Path,
    ) -> Result<Tool, BuildError> {
        let names = if word == "{tool}" { language.tools } else { &[word] };
        let (mut known, mut fault) = (locked(&self.0), None);
        let first = names.iter().filter(|&&name| Some(name) == preferred);
        for &name in first.chain(names) {
            match known.entry(name.into()).or_insert_with(|| look_up(worker, name, root)) {
                Lookup::Found(tool) => return Ok(tool.clone()),
                Lookup::Broken(why) => _ = fault.get_or_insert(why.clone()),
                Lookup::NotInstalled => {}
            }
        }
        let needs = format!("the language {} needs `{}`", language.name, names.join("` or `"));
        Err(match fault {
            Some(why) => BuildError::Toolchain(format!("{needs}, which does not work: {why}")),
            None => BuildError::NoTool(format!("{needs}, which is not installed")),
        })
    }
}

fn look_up(worker: &mut Worker, name: &str, root: &Path) -> Lookup {
    let local = sys::local_program(name.as_ref(), root).into_iter().flat_map(std::path::absolute);
    let mut fault = None;
    for path in local.filter(|path| path.is_file()).chain(all_on_path(name)) {
        match examine(worker, name, path, root) {
            Ok(Some(tool)) => return Lookup::Found(tool),
            Ok(None) => {}
            Err(why) => _ = fault.get_or_insert(why),
        }
    }
    fault.map_or(Lookup::NotInstalled, Lookup::Broken)
}

/// `None` if the file only stands in for a tool that is not installed.
fn examine(
    worker: &mut Worker,
    name: &str,
    mut path: PathBuf,
    root: &Path,
) -> Result<Option<Tool>, String> {
    let mut ask = |path: &Path, args: &[&str]| {
        let program = Program::new(name, vec![path.into()], root);
        let run = worker.run_helper(&program, args, &Default::default(), Limits::HELPER);
        let run = run.map_err(|error| error.to_string())?;
        if !run.succeeded() {
            return Err(failure_of(&name_of(path), &run));
        }
        Ok(String::from_utf8_lossy(&run.stdout).trim().to_owned())
    };
    // A version manager keeps its stand-ins in a folder of this name.
    let may_stand_in = sys::HAS_STAND_INS || path.iter().any(|part| part == "shims");
    if may_stand_in && name.starts_with("py") && !name.contains(std::path::is_separator) {
        // A stand-in that works takes longer to start than most cases take to run.
        match ask(&path, &["-c", "import sys; print(sys.executable)"]).map(PathBuf::from) {
            Ok(real) if real.is_file() => path = real,
            Ok(_) => {}
            Err(_) => return Ok(None),
        }
    }
    // These stand-ins choose a version by files of the user's, which they could not read in the sandbox.
    let in_bin = |root: String| Path::new(&root).join("bin").join(name);
    let has_rustup = || sys::executable_at(&path.with_file_name("rustup")).is_some();
    let real = match name {
        "rustc" if has_rustup() => ask(&path, &["--print", "sysroot"]).map(in_bin).ok(),
        "go" if may_stand_in => ask(&path, &["env", "GOROOT"]).map(in_bin).ok(),
        "node" if may_stand_in => ask(&path, &["-p", "process.execPath"]).map(PathBuf::from).ok(),
        _ => None,
    };
    if let Some(real) = real.and_then(|real| sys::executable_at(&real)) {
        return Ok(Some(Tool::at(real, "")));
    }
    // These stay the same file when the version that they start changes.
    let version = match name {
        "rustc" => ask(&path, &["--version"])?,
        "go" => ask(&path, &["version"])?,
        "javac" if may_stand_in => match ask(&path, &["-version"]) {
            Ok(version) => version,
            Err(_) => return Ok(None),
        },
        _ => String::new(),
    };
    Ok(Some(Tool::at(path, &version)))
}

impl Tool {
    pub fn at(path: PathBuf, version: &str) -> Self {
        // The Microsoft Store's programs are links of a kind that cannot be followed.
        let file = sys::resolve(&path).unwrap_or(path.clone());
        let state = path.metadata().ok().map(|it| sys::file_version(&it));
        Self { path, identity: format!("{file:?} {state:?} {version}") }
    }

    /// The tool of this name that was installed together with this one.
    pub fn neighbour(&self, name: &str) -> Option<Self> {
        let path = sys::executable_at(&self.path.with_file_name(name))?;
        Some(Self { path, identity: self.identity.clone() })
    }
}
