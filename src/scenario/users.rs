//! Finds out who else uses a side file, in the whole project and not just in this run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::side_file::Role;
use super::{Loader, ScenarioFile, discover};
use crate::files::{self, has_extension, name_from_here};
use crate::sys;

pub(crate) struct SideFileUsers<'a> {
    /// The folder that holds every scenario which could name a side file.
    everywhere: PathBuf,
    /// The run's own files, until they and the project's have been read.
    unread: Option<Vec<PathBuf>>,
    loader: Loader<'a>,
    /// The scenarios and the folders that have been read, with links resolved.
    read: HashSet<PathBuf>,
    /// For each side file, the scenario of each key that names it, and in which role.
    users: HashMap<PathBuf, Vec<(PathBuf, Role)>>,
    /// The scenarios that are too broken to tell which files they name, with their texts.
    broken: Vec<(PathBuf, String)>,
}

impl<'a> SideFileUsers<'a> {
    pub fn new(everywhere: PathBuf, loader: Loader<'a>) -> Self {
        let (read, users, broken) = Default::default();
        Self { everywhere, unread: None, loader, read, users, broken }
    }

    pub fn add_scenarios(&mut self, files: &[ScenarioFile]) {
        let readable = files.iter().filter(|file| file.obstacle.is_none());
        self.unread.get_or_insert_default().extend(readable.map(|file| file.path.clone()));
    }

    /// Why the file must not be rewritten for one case, if it must not.
    pub fn objection(&mut self, file: &Path) -> Option<String> {
        if has_extension(file, &["toml"]) {
            return Some("a file that ends in .toml is taken for a scenario".to_owned());
        }
        if self.unread.is_some() {
            self.add_scenarios(
                &discover(std::slice::from_ref(&self.everywhere)).unwrap_or_default().files,
            );
            self.unread.take().unwrap_or_default().iter().for_each(|path| self.read_scenario(path));
        }
        // Any other side file can be named only by a scenario in its own folder or in one above.
        for folder in file.ancestors().skip(1) {
            if self.read.insert(folder.to_owned()) {
                for path in files::entries_of(folder) {
                    if has_extension(&path, &["toml"]) && path.is_file() {
                        self.read_scenario(&path);
                    }
                }
            }
        }
        let users = self.users.get(file).map_or(&[][..], Vec::as_slice);
        let name = file.file_name()?.to_string_lossy();
        if let Some((scenario, _)) = users.iter().find(|(_, role)| *role == Role::Input) {
            Some(format!("{} uses the side file as an input", name_from_here(scenario)))
        } else if let [_, (scenario, _), ..] = users {
            Some(format!("another case uses the side file too, in {}", name_from_here(scenario)))
        } else {
            let (scenario, _) = self.broken.iter().find(|(_, text)| text.contains(&*name))?;
            let name = name_from_here(scenario);
            Some(format!("{name} may use the side file, but is too broken to tell"))
        }
    }

    fn read_scenario(&mut self, path: &Path) {
        let Ok(path) = sys::resolve(path) else { return };
        if !self.read.insert(path.clone()) {
            return;
        }
        let loaded = self.loader.load(&ScenarioFile::new(path.clone(), None));
        if loaded.entries.iter().any(|entry| entry.problem.is_none()) {
            let text =
                String::from_utf8_lossy(&files::read_bytes(&path).unwrap_or_default()).into_owned();
            if text.to_lowercase().contains("file") {
                self.broken.push((path.clone(), text));
            }
        }
        for side_file in loaded.side_files {
            self.users.entry(side_file.path).or_default().push((path.clone(), side_file.role));
        }
    }
}
