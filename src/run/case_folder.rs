//! The temporary folder that a case's files are copied into, and that is looked at afterwards.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::files::Tree;
use crate::judge::FileRequirements;
use crate::model::{Ending, Execution, FolderState};
use crate::sys::{self, temporary_folder};

pub(super) struct CaseFolder {
    _folder: TempDir,
    /// With links resolved, as a program that runs there finds it.
    pub root: PathBuf,
    /// All that casebook has put there.
    pub files: Arc<Tree>,
    /// Where programs start. It lies within the folder.
    pub cwd: PathBuf,
}

impl CaseFolder {
    pub fn new(files: &Arc<Tree>, cwd: &Path) -> io::Result<Self> {
        let folder = temporary_folder()?;
        let root = sys::resolve(folder.path())?;
        files.write(&root)?;
        let cwd = root.iter().chain(cwd).collect();
        Ok(Self { _folder: folder, root, files: Arc::clone(files), cwd })
    }

    /// Adds to an execution what it has left here, as far as that is to be judged.
    pub fn record(&self, execution: &mut Execution, wanted: Option<&FileRequirements>) {
        let mut state = FolderState {
            cwd: self.cwd.clone(),
            before: Arc::clone(&self.files),
            after: Tree::default(),
        };
        if let Some(wanted) = wanted {
            match Tree::read(&self.root, |path| wanted.concern(path)) {
                Ok(after) => state.after = after,
                Err(why) if matches!(execution.ending, Ending::Exited(_)) => {
                    execution.ending =
                        Ending::NoAnswer(format!("cannot read what the program has left: {why}"));
                }
                Err(_) => {}
            }
        }
        execution.folder = Some(Arc::new(state));
    }
}
