//! The sandbox on macOS: `sandbox-exec`, with a profile that denies whatever it does not name.

#[path = "written.rs"]
mod written;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

pub(crate) use written::written_since;

use super::Confinement;

const PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata ipc-posix-sem)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read
    (sysctl-name-prefix "hw." "machdep." "vm." "kern.os" "kern.max" "sysctl.proc_")
    (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
"#;

/// In each of these rules, `PATH` stands for a parameter of the profile.
const READABLE: &str = "(allow file-read* file-map-executable (subpath PATH))";
const LISTABLE: &str = "(allow file-read-data (require-all (subpath PATH) (vnode-type DIRECTORY)))";
const WRITABLE: &str = "(allow file-read* file-write* file-map-executable (subpath PATH))
(deny file-write-mode file-write-flags file-write-unlink (literal PATH))
(allow network-bind network-inbound network-outbound (subpath PATH))";

#[derive(Default)]
pub(crate) struct Launcher {}

impl Launcher {
    /// The command comes from [`confined_command`], so it confines itself.
    pub fn spawn(&self, mut command: Command, _confinement: &Confinement) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    /// The system has no means for this.
    pub fn forbid_starts(&self) {}
}

/// Paths are passed as parameters, so that none of them can be read as a part of the profile.
pub(crate) fn confined_command(program: &OsStr, confinement: &Confinement) -> Command {
    let Confinement { installed, readable, listable, writable, .. } = confinement;
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = PROFILE.to_owned();
    let groups =
        [(installed, READABLE), (readable, READABLE), (listable, LISTABLE), (writable, WRITABLE)];
    let rules =
        groups.into_iter().flat_map(|(paths, rule)| paths.iter().map(move |path| (path, rule)));
    for (number, (path, rule)) in rules.enumerate() {
        let mut parameter = OsString::from(format!("P{number}="));
        parameter.push(path);
        command.arg("-D").arg(parameter);
        profile += &rule.replace("PATH", &format!("(param \"P{number}\")"));
    }
    command.arg("-p").arg(profile).arg("--").arg(program);
    command
}

pub(crate) fn system_paths() -> Vec<PathBuf> {
    // `/System` as a whole would include the users' files, in `/System/Volumes/Data`.
    let paths = "/usr /bin /sbin /opt /nix/store /System/Library /System/Cryptexes \
        /System/Volumes/Preboot /Library/Apple /Library/Developer /Library/Frameworks /Library/Java \
        /Library/Preferences/com.apple.dt.Xcode.plist /Applications/Xcode.app /private/etc \
        /private/var/db/dyld /private/var/db/timezone /private/var/select";
    paths.split_whitespace().map(PathBuf::from).collect()
}
