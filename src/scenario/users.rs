//! Finds out which scenarios use a file, in the whole project and not just in this run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::side_file::FileRole;
use super::{CONFIG_FILE, Loaded, Loader, ScenarioFile, discover, is_transcript};
use crate::files::{self, folder_of, has_extension, name_from_here};
use crate::sys;
use crate::text::folded;

/// The scenario of a key that names a file, and the role that it gives to that.
type User = (Arc<Path>, FileRole);

pub(crate) struct SideFileUsers<'a> {
    /// The folder that holds every scenario which could name a side file, until it has been read.
    everywhere: Option<PathBuf>,
    /// The scenarios that have been found, until they have been read.
    unread: Vec<PathBuf>,
    loader: Loader<'a>,
    /// The scenarios and the folders that have been read, with links resolved.
    read: HashSet<PathBuf>,
    /// By the resolved path of each side file or folder. Those are far quicker to order as texts.
    users: BTreeMap<OsString, Vec<User>>,
    /// The scenarios that are too broken to tell which files they name, with their texts.
    broken: Vec<(PathBuf, String)>,
}

impl<'a> SideFileUsers<'a> {
    pub fn new(everywhere: PathBuf, loader: Loader<'a>) -> Self {
        let (read, users, broken) = Default::default();
        Self { everywhere: Some(everywhere), unread: Vec::new(), loader, read, users, broken }
    }

    pub fn add_scenarios(&mut self, files: &[ScenarioFile]) {
        let readable = files.iter().filter(|file| file.obstacle.is_none());
        self.unread.extend(readable.map(|file| file.path.clone()));
    }

    /// Why the file or the folder must not be rewritten for one case that uses it in this role, if it must not.
    pub fn objection(&mut self, file: &Path, role: FileRole) -> Option<String> {
        let name = file.file_name()?.to_string_lossy();
        if name.eq_ignore_ascii_case(CONFIG_FILE)
            || (has_extension(file, &["toml"]) && self.is_scenario(file))
        {
            return Some("the side file is a scenario, or the project's settings".to_owned());
        }
        self.read_possible_users(file);
        let at_or_above = file.ancestors().flat_map(|path| self.users_of(path));
        let counts = |other: FileRole| match other {
            FileRole::Answer | FileRole::Marked => true,
            // Only the comments of a marked input change.
            FileRole::Input => role != FileRole::Marked,
            FileRole::Match | FileRole::Orphan => false,
        };
        let users = Vec::from_iter(
            at_or_above.chain(self.users_below(file)).filter(|(_, other)| counts(*other)),
        );
        if let Some((scenario, _)) = users.iter().find(|(_, role)| *role == FileRole::Input) {
            Some(format!("{} uses the side file as an input", name_from_here(scenario)))
        } else if let [_, (scenario, _), ..] = users[..] {
            Some(format!("another case uses the side file too, in {}", name_from_here(scenario)))
        } else {
            let (scenario, _) = self.broken.iter().find(|(_, text)| text.contains(&*name))?;
            let name = name_from_here(scenario);
            Some(format!("{name} may use the side file, but is too broken to tell"))
        }
    }

    /// Whether no case of the project uses a file that one scenario has found to be an orphan.
    pub fn is_orphan(&mut self, file: &Path) -> bool {
        self.read_possible_users(file);
        self.users_of(file).iter().all(|(_, role)| *role == FileRole::Orphan)
    }

    fn users_of(&self, path: &Path) -> &[User] {
        self.users.get(path.as_os_str()).map_or(&[], Vec::as_slice)
    }

    fn users_below<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = &'s User> {
        let later = self.users.range(folder.join("").into_os_string()..);
        later
            .take_while(move |(path, _)| Path::new(path).starts_with(folder))
            .flat_map(|(_, users)| users)
    }

    fn read_possible_users(&mut self, file: &Path) {
        self.add_project();
        // A side file that is not shared can be named only by a scenario in its own folder or in one above.
        file.ancestors().skip(1).for_each(|folder| self.add_folder(folder));
        if !self.unread.is_empty() {
            std::mem::take(&mut self.unread).iter().for_each(|path| self.read_scenario(path));
            // An outcome file is no broken scenario, whatever words it has.
            let is_answer = |uses: &Vec<_>| uses.iter().any(|(_, role)| *role == FileRole::Answer);
            self.broken
                .retain(|(path, _)| !self.users.get(path.as_os_str()).is_some_and(is_answer));
        }
    }

    /// Whether another scenario uses the file, which is then no scenario itself. A file above the project's
    /// `root` has no say in that, as it may be anyone's.
    pub fn is_used(&mut self, path: &Path, root: &Path) -> bool {
        let in_place =
            sys::resolve(folder_of(path)).map(|it| it.join(path.file_name().unwrap_or_default()));
        in_place.into_iter().chain(sys::resolve(path)).any(|file| {
            self.read_scenarios_above(&file, root);
            self.users_that_hide(&file).next().is_some()
        })
    }

    /// The names of the cases whose match, data file or outcome file is this file, or lies in this folder.
    pub fn cases_of_inputs(&mut self, path: &Path, root: &Path) -> Vec<PathBuf> {
        let Ok(path) = sys::resolve(path) else { return Vec::new() };
        self.read_scenarios_above(&path, root);
        let uses = self.users_of(&path).iter().chain(self.users_below(&path));
        let scenarios =
            uses.filter(|(_, role)| *role != FileRole::Orphan).map(|(scenario, _)| scenario);
        let mut names = Vec::new();
        for scenario in BTreeSet::from_iter(scenarios) {
            let entries =
                self.loader.load(&ScenarioFile::new(scenario.to_path_buf(), None)).entries;
            let file = name_from_here(scenario);
            // A file that is invalid as a whole has no matches, and must not be passed over.
            names.extend(
                entries.iter().any(|it| it.problem.is_none()).then(|| PathBuf::from(&file)),
            );
            let wanted = entries.iter().filter(|entry| entry.comes_from(&path));
            names.extend(
                wanted.map(|it| {
                    format!("{file}::{}", it.label.as_deref().unwrap_or_default()).into()
                }),
            );
        }
        names
    }

    fn read_scenarios_above(&mut self, file: &Path, root: &Path) {
        let root = files::resolve_folder(root).unwrap_or_default();
        let is_above_root = |folder: &Path| folder != root && root.starts_with(folder);
        if self.loader.shared_folders.iter().any(|folder| file.starts_with(folder)) {
            self.add_project();
        }
        file.ancestors().skip(1).filter(|it| !is_above_root(it)).for_each(|it| self.add_folder(it));
        // The file itself may be huge, and has just been read. It waits until another file is asked about.
        let (own, others) = self.unread.drain(..).partition(|other| other == file);
        self.unread = own;
        others.iter().for_each(|other| self.read_scenario(other));
    }

    /// Leaves out the files that a scenario in a folder above their own uses. This reads nothing in
    /// a suite that has all its scenarios at one depth.
    ///
    /// It gives the scenarios that it has had to `load`, so that the run need not parse them again.
    pub fn leave_out_used(
        &mut self,
        files: &mut Vec<ScenarioFile>,
        load: &dyn Fn(&ScenarioFile) -> Loaded,
    ) -> HashMap<PathBuf, Loaded> {
        let mut loaded = HashMap::new();
        let folder =
            |file: &ScenarioFile| file.path.parent().map(Path::to_owned).unwrap_or_default();
        let mut folders = Vec::from_iter(files.iter().filter_map(|file| file.path.parent()));
        folders.dedup();
        let above: HashSet<&Path> =
            folders.iter().flat_map(|folder| folder.ancestors().skip(1)).collect();
        if folders.iter().any(|folder| above.contains(folder)) {
            let is_above =
                |file: &&ScenarioFile| file.obstacle.is_none() && above.contains(&*folder(file));
            for file in files.iter().filter(is_above) {
                // Loading only some of a file's cases may not find the side files of the others.
                if !file.only.is_empty() {
                    self.read_scenario(&file.path);
                } else if let Some(scenario) = self.read_with(&file.path, &|_| load(file)) {
                    loaded.insert(file.path.clone(), scenario);
                }
            }
        }
        if self.users.is_empty() {
            return loaded;
        }
        let mut resolved = HashMap::new();
        files.retain(|file| {
            let folder = resolved
                .entry(folder(file))
                .or_insert_with(|| sys::resolve(folder_of(&file.path)).ok());
            let path =
                folder.as_ref().zip(file.path.file_name()).map(|(folder, name)| folder.join(name));
            // Two scenarios of one folder could otherwise hide each other.
            let is_above = |path: &Path, scenario: &Path| scenario.parent() != path.parent();
            !path.is_some_and(|path| {
                self.users_that_hide(&path).any(|scenario| is_above(&path, scenario))
            })
        });
        loaded
    }

    /// The scenarios whose use of a file makes it no scenario. One that takes its own whole folder must
    /// not hide the scenarios beside it, least of all a broken one.
    fn users_that_hide<'s>(&'s self, file: &'s Path) -> impl Iterator<Item = &'s Path> {
        let names_problem = move || {
            let text = files::read_text(file).unwrap_or_default();
            is_transcript(file) || text.lines().any(|line| folded(line).starts_with("problem"))
        };
        let uses = file.ancestors().map(|used| (used, self.users_of(used)));
        uses.flat_map(move |(used, users)| {
            let hides = move |scenario: &&Path| {
                *scenario != file && !(scenario.starts_with(used) && names_problem())
            };
            users.iter().map(|(scenario, _)| &**scenario).filter(hides)
        })
    }

    fn is_scenario(&self, file: &Path) -> bool {
        self.loader
            .load(&ScenarioFile::new(file.to_owned(), None))
            .entries
            .iter()
            .any(|it| it.problem.is_some())
    }

    fn add_project(&mut self) {
        if let Some(everywhere) = self.everywhere.take() {
            self.add_scenarios(&discover(&[everywhere]).unwrap_or_default().files);
        }
    }

    fn add_folder(&mut self, folder: &Path) {
        if self.read.insert(folder.to_owned()) {
            let paths = files::entries_of(folder).into_iter();
            self.unread
                .extend(paths.filter(|path| has_extension(path, &["toml"]) && path.is_file()));
        }
    }

    fn read_scenario(&mut self, path: &Path) {
        let loader = self.loader;
        self.read_with(path, &|resolved| {
            loader.load(&ScenarioFile::new(resolved.to_owned(), None))
        });
    }

    /// Notes the side files of a scenario, unless it has been read or cannot name any.
    fn read_with(&mut self, path: &Path, load: &dyn Fn(&Path) -> Loaded) -> Option<Loaded> {
        let text =
            String::from_utf8_lossy(&files::read_bytes(path).unwrap_or_default()).into_owned();
        let in_lower_case = text.to_ascii_lowercase();
        if !is_transcript(path) && !["file", "each"].iter().any(|word| in_lower_case.contains(word))
        {
            return None;
        }
        let path = sys::resolve(path).ok().filter(|path| self.read.insert(path.clone()))?;
        let (loaded, scenario) = (load(&path), Arc::<Path>::from(&*path));
        if loaded.entries.iter().any(|entry| entry.problem.is_none())
            && in_lower_case.contains("problem")
        {
            self.broken.push((path, text));
        }
        for side_file in &loaded.side_files {
            let users = self.users.entry(side_file.path.as_os_str().to_owned()).or_default();
            users.push((Arc::clone(&scenario), side_file.role));
        }
        Some(loaded)
    }
}
