//! The keys of a trycmd case.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// trycmd passes over the keys that it does not know. They are kept here, to be reported.
type Unknown = BTreeMap<String, IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct TrycmdKeys {
    pub bin: Option<Bin>,
    pub args: Option<Args>,
    pub env: Env,
    pub stdin: Option<String>,
    pub stdout: Option<String>,
    pub stderr: Option<String>,
    pub stderr_to_stdout: bool,
    pub status: Option<Status>,
    pub binary: bool,
    pub timeout: Option<String>,
    pub fs: Fs,
    #[serde(flatten)]
    unknown: Unknown,
}

impl TrycmdKeys {
    pub fn unknown(&self) -> impl Iterator<Item = String> {
        let tables = [("", &self.unknown), ("env.", &self.env.unknown), ("fs.", &self.fs.unknown)];
        tables
            .into_iter()
            .flat_map(|(table, keys)| keys.keys().map(move |key| format!("{table}{key}")))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Bin {
    Name(String),
    Path(PathBuf),
    Ignore,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Args {
    Joined(String),
    Split(Vec<String>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Success,
    Failed,
    Interrupted,
    Skipped,
    Code(i32),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Env {
    pub inherit: Option<bool>,
    pub add: BTreeMap<String, String>,
    pub remove: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fs {
    pub cwd: Option<PathBuf>,
    pub base: Option<PathBuf>,
    pub sandbox: Option<bool>,
    #[serde(flatten)]
    unknown: Unknown,
}
