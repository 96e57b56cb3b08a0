//! Runs a project's commands as a user other than root, whom no permission would stop.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{CASEBOOK, Project, Run};
use crate::roles;

/// The user and the group `nobody`.
const NOBODY: u32 = 65534;

impl Project {
    /// The same project, whose commands are bound by permissions even if the tests run as root.
    #[allow(clippy::wrong_self_convention, reason = "the name says who runs, and is no conversion")]
    pub fn as_ordinary_user(mut self) -> Self {
        if !rustix::process::geteuid().is_root() {
            return self;
        }
        // The build folder may lie in root's home. Another process makes the copies, as a file that
        // this one had open for writing could not be run while any other test is starting a child.
        let copies = self.outer.path().join("bin");
        fs::create_dir(&copies).unwrap();
        let act = roles::FOLDER.join("act");
        Run::of(Command::new("cp").arg(CASEBOOK).arg(act).arg(&copies)).exits(0);
        for role in roles::NAMES.into_iter().filter(|&role| role != "act") {
            fs::hard_link(copies.join("act"), copies.join(role)).unwrap();
        }
        self.executable = copies.join(self.executable.file_name().unwrap());
        self.executable_folders = vec![copies];
        self.leaves_root = true;
        self
    }

    /// Gives `nobody` the command, and every file that the test has written so far.
    pub(super) fn give_to_nobody(&self, command: &mut Command) {
        for entry in walkdir::WalkDir::new(self.outer.path()).into_iter().flatten() {
            if entry.metadata().is_ok_and(|file| file.uid() != NOBODY) {
                lchown(entry.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        command.uid(NOBODY).gid(NOBODY).env("HOME", self.outer.path());
    }
}
