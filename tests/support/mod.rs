//! A temporary project, and the means to run a casebook executable in it.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub const CASEBOOK: &str = env!("CARGO_BIN_EXE_casebook");
/// Tells a test binary which program to be, in place of running its tests.
pub const ROLE: &str = "CASEBOOK_TEST_ROLE";
/// Every process that a project starts inherits this, set to the project's folder.
const MARKER: &str = "CASEBOOK_TEST_PROJECT";

pub struct Project {
    folder: tempfile::TempDir,
    role: Option<&'static str>,
}

/// A scenario of one case, with any further keys.
pub fn scenario(problem: &str, input: &str, expected: &str, more: &str) -> String {
    let [input, expected] = [input, expected].map(Value::from);
    format!("problem = \"{problem}\"\ninput = {input}\nexpected = {expected}\n{more}\n")
}

pub fn passing() -> String {
    scenario("othello", "b 0", "8 8\n", "")
}

pub fn failing() -> String {
    scenario("othello", "b 0", "8 9\n", "")
}

impl Project {
    pub fn new() -> Self {
        Self { folder: tempfile::Builder::new().prefix("project").tempdir().unwrap(), role: None }
    }

    /// A project whose commands go to this test binary, in that role.
    pub fn run_by(role: &'static str) -> Self {
        Self { role: Some(role), ..Self::new() }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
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

    pub fn link(&self, name: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn tool(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env(MARKER, self.folder.path());
        for variable in
            ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "GITHUB_WORKSPACE", "RUST_BACKTRACE"]
        {
            command.env_remove(variable);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command =
            self.tool(self.role.map_or(CASEBOOK.into(), |_| std::env::current_exe().unwrap()));
        command.envs(self.role.map(|role| (ROLE, role))).args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a shell script in which `casebook` is on the path.
    pub fn shell(&self, script: &str) -> Run {
        let path = format!(
            "{}:{}",
            Path::new(CASEBOOK).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.tool("sh").args(["-c", script]).env("PATH", path).output().unwrap().into()
    }

    /// Starts a command whose outputs both go to the file `log`.
    pub fn start(&self, line: &str) -> Running {
        let log = fs::File::create(self.path("log")).unwrap();
        Running(self.command(line).stderr(log.try_clone().unwrap()).stdout(log).spawn().unwrap())
    }

    pub fn wait_for_log(&self, text: &str, times: usize) {
        eventually(&format!("{text:?} is logged {times} times"), || {
            self.read("log").matches(text).count() >= times
        });
    }

    /// The processes still alive that descend from this project's commands.
    pub fn survivors(&self) -> usize {
        let marker = format!("{MARKER}={}\0", self.folder.path().display());
        let environments = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| fs::read(entry.path().join("environ")).ok());
        environments
            .filter(|environment| String::from_utf8_lossy(environment).contains(&marker))
            .count()
    }
}

/// The deadline only keeps a broken test from hanging.
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Killed if the test fails before it has ended.
pub struct Running(Child);

impl Running {
    pub fn stop(self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        self.wait()
    }

    pub fn wait(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: status.code(), out, err }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "{text:?} is not in\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "{text:?} is not in the errors\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.out.contains(text) && !self.err.contains(text),
            "{text:?} is in\n{}{}",
            self.out,
            self.err
        );
        self
    }

    pub fn objects(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One text field of each case, under `--format json`.
    pub fn field(&self, key: &str) -> Vec<String> {
        let cases = self.objects().into_iter().filter(|object| object["type"] == "case");
        cases.map(|case| case[key].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn verdicts(self, verdicts: &[&str]) -> Self {
        assert_eq!(self.field("verdict"), verdicts, "\n{}{}", self.out, self.err);
        self
    }
}
