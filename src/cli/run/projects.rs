//! Chooses the projects of a run. There are several only in a Cargo workspace.

use std::path::{Path, PathBuf};

use crate::files::{absolute, name_of, relative_to, resolve_folder};
use crate::project::needs::{Need, Needs};
use crate::project::test_target::has_test_target;
use crate::project::workspace::{Member, Workspace};
use crate::project::{Overrides, Project, find_root, is_root};
use crate::run::RunError;
use crate::solver::Registry;
use crate::text::{did_you_mean, quoted};

/// What the command line asks for.
pub(super) struct Wanted<'a> {
    pub paths: &'a [PathBuf],
    pub packages: &'a [String],
    pub features: Vec<String>,
    /// The command has solvers of its own, which are not meant for the other members' scenarios.
    pub is_own_command: bool,
}

/// One project's share of a run.
pub(super) struct ChosenProject {
    /// The way to it from the current folder, if it is not the one that is found from there.
    pub root: Option<PathBuf>,
    /// If there are none, all its cases are wanted.
    pub paths: Vec<PathBuf>,
    pub features: Vec<String>,
}

impl ChosenProject {
    pub fn root(&self) -> PathBuf {
        self.root.clone().unwrap_or_else(|| find_root().0)
    }
}

/// There is at least one.
pub(super) fn choose_projects(wanted: Wanted) -> Result<Vec<ChosenProject>, RunError> {
    let here = resolve_folder("".as_ref()).unwrap_or_default();
    let Some(workspace) = Workspace::around(&here) else {
        if !wanted.packages.is_empty() {
            return Err(RunError::Refused(
                "`--package` is for a Cargo workspace, and there is none here".to_owned(),
            ));
        }
        return Ok(vec![ChosenProject {
            root: None,
            paths: wanted.paths.to_vec(),
            features: wanted.features,
        }]);
    };
    let usual = resolve_folder(&find_root().0).unwrap_or_default();
    let mut chooser = Chooser { workspace: &workspace, here, usual, chosen: Vec::new() };
    for name in wanted.packages {
        chooser.add_package(name)?;
    }
    wanted.paths.iter().try_for_each(|path| chooser.add_path(path))?;
    if chooser.chosen.is_empty() {
        chooser.add_default(wanted.is_own_command);
    }
    chooser.check_features(&wanted)?;
    let project = |(folder, paths): (PathBuf, Vec<PathBuf>)| {
        let member = workspace.members.iter().find(|member| member.folder == folder);
        let features = wanted.features.iter().filter_map(|feature| member?.flag_for(feature));
        ChosenProject {
            root: (folder != chooser.usual).then(|| relative_to(&folder, &chooser.here)),
            paths,
            features: features.map(String::from).collect(),
        }
    };
    Ok(std::mem::take(&mut chooser.chosen).into_iter().map(project).collect())
}

/// The needs of these flags that any project of the workspace meets. Outside a workspace there are none.
pub(super) fn needs_met_in_workspace(flags: &Overrides) -> Needs {
    let here = resolve_folder("".as_ref()).unwrap_or_default();
    let Some(Workspace { root, members }) = Workspace::around(&here) else { return Needs::new() };
    let roots = members.into_iter().map(|member| member.folder).chain([root, find_root().0]);
    let load =
        |root| Project::load(&Registry::new(), Overrides { root: Some(root), ..flags.clone() });
    let projects = roots.filter(|root| has_cases(root)).flat_map(load);
    // The features have been checked against the members' manifests already.
    projects.flat_map(|project| project.needs_met_by_any()).chain([Need::Cargo]).collect()
}

struct Chooser<'w> {
    workspace: &'w Workspace,
    here: PathBuf,
    /// The root of the project that is found from the current folder.
    usual: PathBuf,
    /// Each project's root, with its paths.
    chosen: Vec<(PathBuf, Vec<PathBuf>)>,
}

impl<'w> Chooser<'w> {
    /// Without a path, all of the project is added.
    fn add(&mut self, root: &Path, path: Option<&Path>) {
        match (self.chosen.iter_mut().find(|(known, _)| known == root), path) {
            (None, _) => self.chosen.push((root.to_owned(), Vec::from_iter(path.map(Into::into)))),
            (Some((_, paths)), None) => paths.clear(),
            (Some((_, paths)), Some(path)) if !paths.is_empty() => paths.push(path.to_owned()),
            (Some(_), Some(_)) => {}
        }
    }

    /// A feature that went to no member would leave its code untested in silence. The command that runs a
    /// failure again has a path and the features of the whole run, so there any member's will do.
    fn check_features(&self, wanted: &Wanted) -> Result<(), RunError> {
        let is_chosen = |member: &&Member| {
            !wanted.paths.is_empty() || self.chosen.iter().any(|(root, _)| *root == member.folder)
        };
        let members = || self.workspace.members.iter().filter(is_chosen);
        match wanted
            .features
            .iter()
            .find(|it| members().all(|member| member.flag_for(it).is_none()))
        {
            Some(feature) => Err(RunError::Refused(format!(
                "no package of this run has the feature {}; for one of a dependency, write NAME/FEATURE",
                quoted(feature)
            ))),
            None => Ok(()),
        }
    }

    fn add_package(&mut self, name: &str) -> Result<(), RunError> {
        let members = &self.workspace.members;
        let why = match members.iter().find(|member| member.name == name) {
            Some(member) if has_cases(&member.folder) => {
                self.add(&member.folder, None);
                return Ok(());
            }
            Some(_) => format!("the package {} has no scenarios", quoted(name)),
            None => {
                let advice = did_you_mean(name, members.iter().map(|member| member.name.as_str()));
                format!("the workspace has no package {}; {advice}", quoted(name))
            }
        };
        Err(RunError::Refused(why))
    }

    fn add_default(&mut self, is_own_command: bool) {
        let (root, usual) = (&self.workspace.root, self.usual.clone());
        let is_in_own_project =
            is_root(&usual) && (is_own_command || (usual != *root && usual.starts_with(root)));
        if is_in_own_project || self.member_at(&self.here).is_some() || !self.add_all_in(root) {
            self.add(&usual, None);
        }
    }

    /// Adds the projects at and below a folder, and tells whether a member's was among them.
    fn add_all_in(&mut self, folder: &Path) -> bool {
        let root = &self.workspace.root;
        let members = self.workspace.members.iter().map(|member| &member.folder);
        let is_wanted = |it: &&PathBuf| {
            *it != root && (folder == root || it.starts_with(folder)) && has_cases(it)
        };
        let members = Vec::from_iter(members.filter(is_wanted));
        if folder == root && !members.is_empty() && has_cases(root) {
            self.add(root, None);
        }
        members.iter().for_each(|member| self.add(member, None));
        !members.is_empty()
    }

    fn add_path(&mut self, path: &Path) -> Result<(), RunError> {
        // A case's name is no path, but it starts with one.
        let folder = absolute(path)
            .ancestors()
            .find_map(|it| resolve_folder(it).ok().filter(|it| it.is_dir()));
        let folder = folder.unwrap_or_default();
        if path.is_dir() && self.add_all_in(&folder) {
            return Ok(());
        } else if let Some(member) =
            self.member_at(&folder).filter(|it| path.is_dir() && it.folder == folder)
        {
            return self.add_package(&member.name);
        }
        let takes_path = |member: &&Member| {
            let is_usual_nearer = is_root(&self.usual)
                && folder.starts_with(&self.usual)
                && (self.usual.starts_with(&member.folder) || !has_cases(&member.folder));
            !is_usual_nearer && !self.is_usual_transcript(path)
        };
        let member = self.member_at(&folder).filter(takes_path);
        self.add(&member.map_or(&self.usual, |member| &member.folder).clone(), Some(path));
        Ok(())
    }

    /// The innermost member that holds a folder, other than a package at the root.
    fn member_at(&self, folder: &Path) -> Option<&'w Member> {
        let Workspace { root, members } = self.workspace;
        members.iter().rfind(|member| member.folder != *root && folder.starts_with(&member.folder))
    }

    /// The root's `transcripts` may match a member's page, whose commands are then the root's.
    fn is_usual_transcript(&self, path: &Path) -> bool {
        let transcripts =
            Project::at(&self.usual).ok().and_then(|it| it.transcripts().ok()).unwrap_or_default();
        let name = name_of(&absolute(path));
        let is_named = |page: &PathBuf| {
            name.strip_prefix(&name_of(page))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        transcripts.iter().any(is_named)
    }
}

/// A project whose settings are broken counts, so that its error is shown.
fn has_cases(root: &Path) -> bool {
    let paths = Project::at(root).ok().and_then(|project| project.default_paths().ok());
    paths.is_none_or(|paths| paths.iter().any(|path| path.exists())) || has_test_target(root)
}
