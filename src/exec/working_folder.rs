//! Starts a process in a folder, with an environment that agrees with that.

use std::path::Path;
use std::process::Command;

use crate::files::resolve_folder;

/// Chooses the folder that a command starts in. An empty path stands for the current one.
///
/// `make` and others trust `PWD`, so the caller's would send `rm -rf $(PWD)/build` to the caller's
/// own files. `OLDPWD` would do the same for `cd -`.
pub(super) fn start_in(command: &mut Command, folder: &Path) {
    if !folder.as_os_str().is_empty() {
        command.current_dir(folder);
    }
    match resolve_folder(folder) {
        Ok(resolved) => command.env("PWD", resolved),
        Err(_) => command.env_remove("PWD"),
    };
    command.env_remove("OLDPWD");
}
