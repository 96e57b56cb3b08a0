//! A fresh folder for a program that reads and writes named files.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;
use tempfile::TempDir;

use super::Outcome;
use crate::text::{BOM, quoted};

/// The names of a problem's input and output files.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "[String; 2]")]
pub(crate) struct ContestFiles {
    pub input: String,
    pub output: String,
}

impl TryFrom<[String; 2]> for ContestFiles {
    type Error = String;

    fn try_from([input, output]: [String; 2]) -> Result<Self, String> {
        let is_plain = |name: &str| Path::new(name).file_name().is_some_and(|plain| plain == name);
        let with_folder = [&input, &output].into_iter().find(|name| !is_plain(name));
        match with_folder {
            Some(name) => {
                Err(format!("a contest file needs a name with no folder, not {}", quoted(name)))
            }
            None if input == output => Err("the two contest files need different names".to_owned()),
            None => Ok(Self { input, output }),
        }
    }
}

/// It holds the input file and links to the current folder's other entries, so that `./sol`,
/// `python3 sol.py` and `java Main` find what they would find there.
pub(super) struct Stage<'a> {
    folder: TempDir,
    output: &'a str,
}

impl<'a> Stage<'a> {
    pub fn set(files: &'a ContestFiles, input: &str) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("casebook-").tempdir()?;
        for entry in fs::read_dir(env::current_dir()?)? {
            let entry = entry?;
            let name = entry.file_name();
            if name != *files.input && name != *files.output {
                std::os::unix::fs::symlink(entry.path(), folder.path().join(name))?;
            }
        }
        fs::write(folder.path().join(&files.input), input)?;
        Ok(Self { folder, output: &files.output })
    }

    /// A word of a command. Links cannot stand in for `..`, so such a path is made absolute.
    pub fn seen_from_inside(word: String) -> OsString {
        let path = Path::new(&word);
        let climbs = path.components().any(|part| part == Component::ParentDir) && path.exists();
        let absolute = std::path::absolute(path).ok().filter(|_| climbs);
        absolute.map_or(word.into(), PathBuf::into_os_string)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn output_length(&self) -> u64 {
        self.folder().join(self.output).metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn answer(&self) -> io::Result<Outcome> {
        let path = self.folder().join(self.output);
        if !path.is_file() {
            return Ok(Outcome::NoAnswer(format!("the program did not write {}", self.output)));
        }
        let mut answer = fs::read(path)?;
        if answer.starts_with(BOM.as_bytes()) {
            answer.drain(..BOM.len());
        }
        Ok(Outcome::Answer(answer))
    }
}
