//! A temporary project, and the means to run a casebook executable in it.

pub mod homework;
#[cfg(unix)]
mod ordinary_user;
mod packages;
mod processes;
mod run;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

pub use packages::NEW_FORMAT;
pub use processes::{MARKER, Running, announce_alive, eventually};
pub use run::Run;
use serde_json::Value;

use crate::roles;

const CASEBOOK: &str = env!("CARGO_BIN_EXE_casebook");

pub const ACT: &str = "[problem.act]\nprogram = 'act {args}'\n";

pub struct Project {
    /// It holds the project's own folder, and beside that its cache.
    outer: tempfile::TempDir,
    executable: PathBuf,
    /// Where casebook and the roles are.
    executable_folders: Vec<PathBuf>,
    /// Whether the tests run as root and the project's commands must not.
    #[cfg(unix)]
    leaves_root: bool,
}

/// A scenario of one case, with any further keys.
pub fn scenario(problem: &str, input: &str, expected: &str, more: &str) -> String {
    let [input, expected] = [input, expected].map(Value::from);
    format!("problem = \"{problem}\"\ninput = {input}\nexpected = {expected}\n{more}\n")
}

/// A scenario that has `act` take these steps, with any further keys.
pub fn acting(steps: &str, more: &str) -> String {
    format!("problem = 'act'\nargs = {}\n{more}\n", Value::from_iter(steps.split_whitespace()))
}

pub fn passing() -> String {
    scenario("othello", "b 0", "8 8\n", "")
}

pub fn failing() -> String {
    scenario("othello", "b 0", "8 9\n", "")
}

impl Project {
    pub fn new() -> Self {
        let outer = tempfile::tempdir().unwrap();
        ["project", "marker"]
            .iter()
            .for_each(|name| fs::create_dir(outer.path().join(name)).unwrap());
        let casebook_folder = Path::new(CASEBOOK).parent().unwrap().to_owned();
        Self {
            outer,
            executable: CASEBOOK.into(),
            executable_folders: vec![casebook_folder, roles::FOLDER.clone()],
            #[cfg(unix)]
            leaves_root: false,
        }
    }

    /// A project in which scenarios and transcripts may run `act` with any arguments.
    pub fn with_act() -> Self {
        let project = Self::new();
        project.write("casebook.toml", ACT);
        project
    }

    /// A project whose commands go to one of the roles.
    pub fn run_by(role: &str) -> Self {
        Self { executable: roles::FOLDER.join(role), ..Self::new() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.outer.path().join("project").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.outer.path().join("cache")
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Writes `scenarios/NAME.toml`.
    pub fn case(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(format!("scenarios/{name}.toml"), content)
    }

    /// Writes `STEM.in` and `STEM.ans`.
    pub fn pair(&self, stem: &str, input: &str, answer: &str) -> &Self {
        self.write(format!("{stem}.in"), input).write(format!("{stem}.ans"), answer)
    }

    /// Writes a C program whose `main` has this body.
    pub fn c_program(&self, name: &str, body: &str) -> &Self {
        let headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";
        self.write(name, format!("{headers}int main(int count, char **args) {{\n{body}\n}}\n"))
    }

    /// Windows lets only some users make symbolic links.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs in the project, with casebook and the roles on its PATH.
    pub fn tool(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_set_by_a_runner = |name: &str| {
            let starts = [
                "CARGO_BIN",
                "CARGO_MANIFEST",
                "CARGO_PKG",
                "CARGO_TERM",
                "CASEBOOK",
                "CLICOLOR",
                "NEXTEST",
                "RUST_",
            ];
            starts.iter().any(|start| name.starts_with(start))
                || ["CARGO", "CI", "COLUMNS", "GITHUB_WORKSPACE", "NO_COLOR"].contains(&name)
        };
        env::vars_os()
            .filter(|(name, _)| name.to_str().is_some_and(is_set_by_a_runner))
            .for_each(|(name, _)| _ = command.env_remove(name));
        let own = self.executable_folders.clone();
        let path =
            env::join_paths(own.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())))
                .unwrap();
        command.env("PATH", path).env("CASEBOOK_CACHE_DIR", self.cache());
        command.env(MARKER, self.outer.path().join("marker")).current_dir(self.path(""));
        if cfg!(windows) {
            command.env("CASEBOOK_NO_SANDBOX", "1");
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        if self.leaves_root {
            self.give_to_nobody(&mut command);
        }
        command
    }

    /// `line` is split as a POSIX shell would split it, on every system.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.tool(&self.executable);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub fn run_in(&self, folder: &str, line: &str) -> Run {
        Run::of(self.command(line).current_dir(self.path(folder)))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut running = Running::spawn(self.command(line).stdin(Stdio::piped()));
        // A command that refuses its arguments may end before it has read anything.
        let _ = running.0.stdin.take().unwrap().write_all(input.as_ref());
        running.finish()
    }

    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.tool("sh").args(["-c", script]))
    }

    /// Starts a command whose outputs both go to a log, which lies outside the project's folder.
    pub fn start(&self, line: &str) -> Running {
        let log = fs::File::create(self.outer.path().join("log")).unwrap();
        Running::spawn(self.command(line).stderr(log.try_clone().unwrap()).stdout(log))
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.outer.path().join("log")).unwrap()).into_owned()
    }

    pub fn wait_for_log(&self, text: &str, times: usize) {
        eventually(&format!("{text:?} is logged {times} times"), || {
            self.log().matches(text).count() >= times
        });
    }

    pub fn wait_for_file(&self, name: &str) {
        eventually(&format!("{name} exists"), || self.path(name).exists());
    }

    /// The ids of the processes still alive that descend from this project's commands.
    pub fn processes(&self) -> Vec<i32> {
        processes::marked_with(&self.outer.path().join("marker"))
    }

    /// A process that has been killed may take a moment to go.
    pub fn leaves_nothing_running(&self) {
        eventually("nothing is left running", || self.processes().is_empty());
    }
}
