//! Finds the files and the folders that a scenario names, or that its `for_each` matches.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::filling::Filling;
use super::reader::Placed;
use crate::files::{Glob, ReadError, SIZE_LIMIT, folder_of};
use crate::model::{FileForm, SideFile};
use crate::sys;
use crate::text::{Diagnostic, LineIndex, quoted};

#[derive(Debug)]
pub(crate) struct SideFileUse {
    /// With links resolved.
    pub path: Arc<Path>,
    pub role: FileRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Input,
    Answer,
    /// An input whose comments hold what is expected of it.
    Marked,
    /// `for_each` has found it, or it holds the expectations of a case that leaves blessing to another.
    Match,
    /// It is named as the answer to a match would be, but there is no such match.
    Orphan,
}

/// A file or a folder that a glob matches.
pub(super) struct Found {
    /// From the scenario's folder, with `/` between its parts.
    pub name: String,
    pub path: Arc<Path>,
}

type Located = Result<Arc<SideFile>, Diagnostic>;

/// What a key may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathKind {
    File,
    Folder,
    Either,
}

/// A key's value that names a side file.
#[derive(Clone)]
pub(super) struct Named<'a> {
    pub name: Placed<Cow<'a, str>>,
    pub role: FileRole,
    pub kind: PathKind,
}

/// The side files of one scenario.
pub(super) struct SideFiles<'a> {
    scenario: &'a Path,
    shared: &'a [PathBuf],
    /// The path of the scenario itself, and not of a link to it. It is found when first needed.
    resolved: OnceCell<io::Result<PathBuf>>,
    /// By the place of its key, each file that is the same for every case, and how many have taken it.
    known: RefCell<HashMap<usize, (Located, usize)>>,
    /// By the place of its key, an error that all the matches of `for_each` can share the snippet of.
    places: RefCell<HashMap<usize, Diagnostic>>,
    pub uses: RefCell<Vec<SideFileUse>>,
    /// What blessing is about to write, which is read in the place of what the files hold.
    pub planned: Option<&'a PlannedTexts>,
}

pub(super) type PlannedTexts = HashMap<Arc<Path>, Arc<String>>;

impl<'a> SideFiles<'a> {
    pub fn new(scenario: &'a Path, shared: &'a [PathBuf]) -> Self {
        let (resolved, known, places, uses) = Default::default();
        Self { scenario, shared, resolved, known, places, uses, planned: None }
    }

    pub fn planned_text(&self, file: &SideFile) -> Option<&str> {
        Some(self.planned?.get(&file.path)?)
    }

    /// Counts a file as being in use, even if no case turns out to take it.
    pub fn note(&self, named: &Named, lines: &LineIndex) {
        let Placed { value: name, span } = &named.name;
        if !name.contains('{') {
            let place = lines.error(span.clone(), cannot_read(name));
            let file = self.locate(name, named.role, named.kind, place).map(Arc::new);
            self.known.borrow_mut().insert(span.start, (file, 0));
        }
    }

    /// The file for one case.
    pub fn take(&self, named: &Named, filling: Filling, lines: &LineIndex) -> Located {
        if let Some((file, takers)) = self.known.borrow_mut().get_mut(&named.name.span.start) {
            *takers += 1;
            // Two uses are enough to show that it is shared.
            if let (Ok(file), 2) = (&file, *takers) {
                self.record(&file.path, named.role);
            }
            return file.clone();
        }
        // A folder of inputs may well hold some that are meant to be malformed.
        let is_match = !filling.is_none() && named.role == FileRole::Input;
        let form = if is_match { FileForm::TextOrRaw } else { FileForm::Utf8 };
        let name = filling.fill(&named.name.value)?;
        let file =
            self.locate(&name, named.role, named.kind, self.place(&name, &named.name.span, lines))?;
        Ok(Arc::new(SideFile { form, ..file }))
    }

    /// An error at a key that names a file for each match. It lacks only the reason.
    pub fn place(&self, name: &str, span: &Range<usize>, lines: &LineIndex) -> Diagnostic {
        let mut places = self.places.borrow_mut();
        let at_key = places.entry(span.start).or_insert_with(|| lines.error(span.clone(), ""));
        Diagnostic { message: cannot_read(name), ..at_key.clone() }
    }

    /// The file need not exist yet. `place` is an error at its key that lacks only the reason.
    pub fn locate(
        &self,
        name: &str,
        role: FileRole,
        kind: PathKind,
        place: Diagnostic,
    ) -> Result<SideFile, Diagnostic> {
        let path: Arc<Path> = self.find(name).map_err(|why| place.because(why))?.into();
        let holds_scenario = || self.resolved().is_ok_and(|scenario| scenario.starts_with(&path));
        let metadata = path.metadata().ok();
        let why = match &metadata {
            Some(it)
                if it.is_dir()
                    && role == FileRole::Answer
                    && kind != PathKind::File
                    && holds_scenario() =>
            {
                "the expected files need a folder of their own".to_owned()
            }
            Some(it) if kind == PathKind::Folder && !it.is_dir() => "it is not a folder".to_owned(),
            Some(it) if !it.is_file() && (kind == PathKind::File || !it.is_dir()) => {
                "it is not a regular file".to_owned()
            }
            Some(it) if it.len() > SIZE_LIMIT => ReadError::TooLarge.to_string(),
            _ => {
                self.record(&path, role);
                return Ok(SideFile { path, form: FileForm::Utf8, metadata, read_error: place });
            }
        };
        Err(place.because(why))
    }

    pub fn record(&self, path: &Arc<Path>, role: FileRole) {
        self.uses.borrow_mut().push(SideFileUse { path: Arc::clone(path), role });
    }

    /// Keeps the answers that were recorded after the first `count` uses from standing in the way of
    /// the cases that bless them.
    pub fn leave_answers_to_others(&self, count: usize) {
        for SideFileUse { role, .. } in &mut self.uses.borrow_mut()[count..] {
            if matches!(role, FileRole::Answer | FileRole::Marked) {
                *role = FileRole::Match;
            }
        }
    }

    /// All that a glob matches, other than the scenario itself.
    pub fn search(&self, glob: &Glob) -> Result<Vec<Found>, String> {
        let (folder, scenario) = (self.find(&glob.start)?, self.resolved()?);
        let names = glob.find(&folder).map_err(|error| error.to_string())?;
        let found = |name: String| {
            let mut path = folder.clone();
            path.extend(name[glob.start.len()..].split('/'));
            Found { name, path: path.into() }
        };
        Ok(names.into_iter().map(found).filter(|found| *found.path != *scenario).collect())
    }

    /// Whether there is nothing of this name, in any place where it could lie.
    pub fn is_absent(&self, name: &str) -> bool {
        let own = self.resolved().map(folder_of);
        own.is_ok_and(|own| {
            std::iter::once(own).chain(self.shared_bases()).all(|it| !it.join(name.trim()).exists())
        })
    }

    fn resolved(&self) -> Result<&Path, String> {
        self.resolved
            .get_or_init(|| sys::resolve(self.scenario))
            .as_deref()
            .map_err(|error| error.to_string())
    }

    /// A shared file may be named from its folder, or from the folder above as in `inputs/1.txt`.
    fn shared_bases(&self) -> impl Iterator<Item = &Path> {
        self.shared.iter().flat_map(|folder| folder.ancestors().take(2))
    }

    /// The path that a name stands for, with links resolved.
    fn find(&self, name: &str) -> Result<PathBuf, String> {
        let (name, folder) = (name.trim(), folder_of(self.resolved()?));
        let is_shared = |path: &PathBuf| self.shared.iter().any(|folder| path.starts_with(folder));
        let elsewhere = |is_wanted: &dyn Fn(&PathBuf) -> bool| {
            let paths = self.shared_bases().filter_map(|base| resolve(base, name.as_ref()).ok());
            paths.filter(is_shared).find(is_wanted)
        };
        // A file that has yet to be blessed belongs where its folder is, and so beside its input.
        let has_folder = |path: &PathBuf| folder_of(path).is_dir();
        let path = match resolve(folder, name.as_ref()) {
            Ok(path) if self.shared.is_empty() || path.exists() => Ok(path),
            Ok(path) if has_folder(&path) => Ok(elsewhere(&|it| it.exists()).unwrap_or(path)),
            beside => {
                elsewhere(&|it| it.exists()).or_else(|| elsewhere(&has_folder)).map_or(beside, Ok)
            }
        };
        let advice = if name.contains('\\') { "; write `/` between folders" } else { "" };
        let path = path.map_err(|error| format!("{error}{advice}"))?;
        if !path.starts_with(folder) && !is_shared(&path) {
            return Err(
                "a side file must lie in or below the scenario's folder, once links are resolved, \
                or in a folder that `shared_files` in casebook.toml names"
                    .to_owned(),
            );
        }
        Ok(path)
    }
}

pub(super) fn cannot_read(name: &str) -> String {
    ["cannot read ", &quoted(name)].concat()
}

/// Resolves as much of a path from a resolved folder as exists.
fn resolve(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    match (sys::resolve_from(folder, path), path.file_name()) {
        (Err(error), Some(name))
            if error.kind() == io::ErrorKind::NotFound
                && !folder.join(path).is_symlink()
                && !name.as_encoded_bytes().contains(&b'\\') =>
        {
            Ok(resolve(folder, folder_of(path))?.join(name))
        }
        (resolved, _) => resolved,
    }
}
