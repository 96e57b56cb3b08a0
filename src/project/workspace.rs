//! The members of the Cargo workspace around the current folder, as its manifests declare them.
//!
//! `cargo metadata` would tell the same, but takes longer than most suites do to run.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::files::{self, Glob, resolve_folder};
use crate::sys;

const MANIFEST: &str = "Cargo.toml";

/// All its paths have their links resolved.
pub(crate) struct Workspace {
    pub root: PathBuf,
    /// In the order of their folders. A package at the root is one of them.
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub name: String,
    pub folder: PathBuf,
    /// An optional dependency is a feature too.
    features: Vec<String>,
    dependencies: Vec<String>,
}

impl Workspace {
    /// `None` outside a workspace, and within a package that the workspace does not take.
    pub fn around(here: &Path) -> Option<Self> {
        let mut packages =
            here.ancestors().filter(|folder| folder.join(MANIFEST).is_file()).peekable();
        let nearest = *packages.peek()?;
        // Anyone can put a manifest in a folder such as /tmp, and its members' settings name commands.
        let is_trusted =
            |root: &&Path| *root == here || sys::is_owned_by_user(&root.join(MANIFEST));
        let workspace = packages.take_while(is_trusted).find_map(Self::at)?;
        let takes_nearest =
            nearest == workspace.root || workspace.members.iter().any(|it| it.folder == nearest);
        takes_nearest.then_some(workspace)
    }

    fn at(root: &Path) -> Option<Self> {
        let text = files::read_raw(&root.join(MANIFEST)).ok()?;
        let manifest = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
        let table = child(&manifest, "workspace")?;
        let folders_of = |pattern: &str| match pattern.parse::<Glob>() {
            Ok(glob) if pattern.contains(['*', '?', '[']) => {
                let found = glob.find(&root.join(&glob.start)).unwrap_or_default();
                found.iter().map(|name| root.join(name)).collect()
            }
            _ => vec![root.join(pattern)],
        };
        let is_within =
            |folder: &Path, key| texts(table, key).any(|it| folder.starts_with(root.join(it)));
        let is_excluded =
            |folder: &Path| is_within(folder, "exclude") && !is_within(folder, "members");
        let mut waiting =
            Vec::from_iter(texts(table, "members").flat_map(folders_of).chain([root.to_owned()]));
        let mut members: Vec<Member> = Vec::new();
        while let Some(folder) = waiting.pop() {
            let Ok(folder) = resolve_folder(&folder) else { continue };
            if is_excluded(&folder) || members.iter().any(|member| member.folder == folder) {
                continue;
            }
            let Some(Package { member, used_folders }) = Package::read(folder, root, table) else {
                continue;
            };
            // A package within the workspace's folder is a member as soon as another uses it.
            waiting.extend(used_folders.into_iter().filter(|used| used.starts_with(root)));
            members.push(member);
        }
        members.sort_by(|a, b| a.folder.cmp(&b.folder));
        Some(Self { root: root.to_owned(), members })
    }
}

impl Member {
    /// What Cargo is to be given for `FEATURE` or `PACKAGE/FEATURE`, if that bears on this member.
    pub fn flag_for<'f>(&self, feature: &'f str) -> Option<&'f str> {
        let has = |names: &[String], name: &str| names.iter().any(|own| own == name);
        match feature.split_once('/') {
            Some((package, own)) if package == self.name => has(&self.features, own).then_some(own),
            Some((package, _)) => {
                has(&self.dependencies, package.trim_end_matches('?')).then_some(feature)
            }
            None => (feature == "default" || has(&self.features, feature)).then_some(feature),
        }
    }
}

struct Package {
    member: Member,
    /// The folders of its dependencies that have a `path`.
    used_folders: Vec<PathBuf>,
}

impl Package {
    /// `workspace` is the table of that name in the manifest at `root`.
    fn read(folder: PathBuf, root: &Path, workspace: &DeValue) -> Option<Self> {
        let text = files::read_raw(&folder.join(MANIFEST)).ok()?;
        // A member whose manifest is broken is kept, so that its scenarios fail and are not passed over.
        let manifest = DeValue::Table(DeTable::parse_recoverable(&text).0.into_inner());
        let name = child(&manifest, "package").and_then(|it| child(it, "name")?.as_str());
        let name =
            name.or_else(|| folder.file_name().filter(|_| folder != root)?.to_str())?.to_owned();
        let mut features =
            Vec::from_iter(entries(&manifest, "features").map(|(name, _)| name.to_owned()));
        let (mut dependencies, mut used_folders) = (Vec::new(), Vec::new());
        let platforms = entries(&manifest, "target").map(|(_, platform)| platform);
        for table in platforms.chain([&manifest]) {
            let kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
            for (name, dependency) in kinds.into_iter().flat_map(|kind| entries(table, kind)) {
                if child(dependency, "optional").and_then(DeValue::as_bool) == Some(true) {
                    features.push(name.to_owned());
                }
                dependencies.push(name.to_owned());
                let inherited = || {
                    child(dependency, "workspace")?;
                    path_of(child(child(workspace, "dependencies")?, name)?, root)
                };
                used_folders.extend(path_of(dependency, &folder).or_else(inherited));
            }
        }
        Some(Self { member: Member { name, folder, features, dependencies }, used_folders })
    }
}

fn path_of(dependency: &DeValue, base: &Path) -> Option<PathBuf> {
    resolve_folder(&base.join(child(dependency, "path")?.as_str()?)).ok()
}

fn child<'v, 'a>(table: &'v DeValue<'a>, key: &str) -> Option<&'v DeValue<'a>> {
    Some(table.get(key)?.get_ref())
}

fn entries<'v, 'a>(
    table: &'v DeValue<'a>,
    key: &str,
) -> impl Iterator<Item = (&'v str, &'v DeValue<'a>)> + use<'v, 'a> {
    let entries = child(table, key).and_then(DeValue::as_table).into_iter().flatten();
    entries.map(|(name, value)| (&**name.get_ref(), value.get_ref()))
}

fn texts<'v>(table: &'v DeValue, key: &str) -> impl Iterator<Item = &'v str> {
    let items = child(table, key).and_then(DeValue::as_array).into_iter().flatten();
    items.filter_map(|item| item.get_ref().as_str())
}
