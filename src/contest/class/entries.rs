//! Lists the files and the folders of a class that each belong to one student.

use std::path::{Path, PathBuf};

use super::download_names::{DownloadName, is_download};
use super::layout::{ClassDetector, ClassEvidence, is_zip, own_name};
use crate::contest::package::unpack;
use crate::files::absolute;
use crate::run::RunError;
use crate::sys::TemporaryFolder;

/// A file or a folder that belongs to one student.
pub(super) struct Entry {
    pub path: PathBuf,
    /// The user has typed its path, which then names it.
    pub is_typed: bool,
    /// Where each problem has a folder of submissions, the name of the one that it lies in.
    pub problem_folder: Option<String>,
}

#[derive(Default)]
pub(super) struct Entries {
    pub all: Vec<Entry>,
    /// The files beside the submissions that are nobody's, such as a list of grades.
    pub left_out: Vec<String>,
    pub unpacked: Vec<TemporaryFolder>,
}

impl Entries {
    /// The folder that a zip file is unpacked into, or else the path itself.
    fn opened(&mut self, path: &Path) -> Result<PathBuf, RunError> {
        if !is_zip(path) {
            return Ok(path.to_owned());
        }
        let folder = unpack(path)?;
        let opened = folder.path().to_owned();
        self.unpacked.push(folder);
        Ok(opened)
    }
}

impl ClassDetector<'_> {
    pub fn entries(&self, paths: &[PathBuf], evidence: ClassEvidence) -> Result<Entries, RunError> {
        let mut entries = Entries::default();
        let mut paths = paths.to_vec();
        paths.retain(|path| !self.not_submissions.contains(&absolute(path)));
        if self.are_problem_folders(&paths, evidence) {
            self.add_listed(&mut entries, paths, evidence)?;
            return Ok(entries);
        }
        for path in &paths {
            let may_be_class = paths.len() == 1 || self.holds_downloads(path);
            if is_download(&own_name(path))
                || !may_be_class
                || !self.add_class(&mut entries, path, evidence)?
            {
                entries.all.push(Entry {
                    path: path.clone(),
                    is_typed: true,
                    problem_folder: None,
                });
            }
        }
        Ok(entries)
    }

    /// Gives false if the folder or the zip file is one student's.
    fn add_class(
        &self,
        entries: &mut Entries,
        path: &Path,
        mut evidence: ClassEvidence,
    ) -> Result<bool, RunError> {
        if is_zip(path) {
            evidence = evidence.max(ClassEvidence::Likely);
        }
        let folder = self.unwrapped(&entries.opened(path)?);
        let listing = self.listing(&folder);
        let is_class = self.are_problem_folders(&listing, evidence)
            || (folder.is_dir() && self.holds(&folder, evidence).is_class(path)?);
        if is_class {
            self.add_listed(entries, listing, evidence)?;
        }
        Ok(is_class)
    }

    /// Each of the paths is a student's, or else each folder among them is a problem's.
    fn add_listed(
        &self,
        entries: &mut Entries,
        mut paths: Vec<PathBuf>,
        evidence: ClassEvidence,
    ) -> Result<(), RunError> {
        if self.are_problem_folders(&paths, evidence) {
            for folder in paths.extract_if(.., |it| it.is_dir() || is_zip(it)) {
                let students = self.listing(&entries.opened(&folder)?);
                self.add_students(entries, students, Some(&self.plain(&folder).stem));
            }
        }
        self.add_students(entries, paths, None);
        Ok(())
    }

    fn add_students(
        &self,
        entries: &mut Entries,
        paths: Vec<PathBuf>,
        problem_folder: Option<&str>,
    ) {
        // Brightspace's `index.html` only lists the submissions.
        for path in paths.into_iter().filter(|path| !path.ends_with("index.html")) {
            let name = own_name(&path);
            if path.is_file() && !self.may_be_work(&path) && DownloadName::parse(&name).is_none() {
                entries.left_out.push(name);
            } else {
                let problem_folder = problem_folder.map(String::from);
                entries.all.push(Entry { path, is_typed: false, problem_folder });
            }
        }
    }
}
