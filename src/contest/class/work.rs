//! One student's files, under the names that the student meant, in a folder that holds nobody else's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::entries::Entry;
use super::file_kind::FileKind;
use super::file_names::{PlainName, without_copy_number};
use crate::contest::listed;
use crate::contest::package::{ArchiveLimit, unpack_into};
use crate::files::{folder_of, has_extension, name_of, portable_name, shortened_name};
use crate::sys::temporary_folder;
use crate::toolchain::Languages;

pub(super) const NO_LANGUAGE: &str = "it is in no language that is known";

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 64 << 20;
const LARGEST_SOURCE: u64 = 4 << 20;
/// A program may need a header or a table, but hardly a large one.
const LARGEST_OTHER_FILE: u64 = 256 << 10;
/// A student's zip file may hold further ones, but those are not opened if they hold more.
const DEEPEST_ARCHIVE: usize = 2;

/// A file or a folder that a student has handed in.
#[derive(Clone)]
pub(super) struct Upload {
    pub path: PathBuf,
    /// The name of the problem's folder that it lies in, or nothing.
    pub folder: String,
    /// Its name without what the platform has added. It is empty for the student's own folder or zip.
    pub name: String,
    /// Its name with the parts that the student may have meant after all, such as the `-1` of `part-1.h`.
    pub shown_as: String,
    /// It is higher for a later upload.
    pub order: u64,
    /// The user has named it as a program, and it is run as it is.
    pub is_executable: bool,
}

#[derive(Clone)]
pub(super) struct WorkFile {
    /// Its path among the student's files, without anything that an editor or a browser has added.
    pub name: PathBuf,
    /// The same, as it was handed in. No other file of the student has it.
    pub shown_as: String,
    /// Where it can be read, or why it cannot. The reason speaks of it as "it".
    pub place: Result<PathBuf, String>,
    pub kind: FileKind,
    /// The student has handed in a later version of it.
    pub is_outdated: bool,
    pub is_executable: bool,
}

#[derive(Default)]
pub(super) struct Work {
    pub root: PathBuf,
    pub files: Vec<WorkFile>,
    /// Why none of it can be used, if it is too much.
    pub refusal: Option<String>,
}

pub(super) fn names_of<'a>(files: impl IntoIterator<Item = &'a WorkFile>) -> String {
    listed(files.into_iter().map(|file| &file.shown_as))
}

/// Whether a tool has made it, so that it is no part of anyone's work.
pub(super) fn is_clutter(path: &Path) -> bool {
    const NAMES: [&str; 6] =
        ["__MACOSX", "__pycache__", "node_modules", "CMakeFiles", "Thumbs.db", "desktop.ini"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || NAMES.contains(&&*name) || path.join("CACHEDIR.TAG").exists()
}

/// Some students keep their own sources at the top of Python's virtual environment.
fn is_part_of_environment(path: &Path) -> bool {
    const PARTS: [&str; 6] = ["bin", "include", "lib", "lib64", "scripts", "pyvenv.cfg"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    PARTS.contains(&&*name)
        && (folder_of(path).ends_with("venv") || path.with_file_name("pyvenv.cfg").exists())
}

/// All that lies below a folder, other than folders and clutter. Links are not followed, as one
/// could lead to the answers.
pub(super) fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !(is_clutter(entry.path()) || is_part_of_environment(entry.path()))
    };
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted);
    walk.filter_map(|entry| match entry {
        Ok(entry) if entry.path().is_dir() && (entry.depth() == 0 || !entry.path_is_symlink()) => {
            None
        }
        Ok(entry) => Some(entry.into_path()),
        // A folder that cannot be read may hold the solution, so it counts as a file that cannot be.
        Err(error) => error.path().map(Path::to_owned),
    })
}

impl Upload {
    pub fn of_entry(entry: &Entry, name: &str) -> Self {
        Self {
            path: entry.path.clone(),
            folder: entry.problem_folder.clone().unwrap_or_default(),
            name: name.to_owned(),
            shown_as: name.to_owned(),
            order: 0,
            is_executable: false,
        }
    }
}

impl WorkFile {
    /// A file that is used where it lies.
    pub fn in_place(path: PathBuf, root: &Path, languages: &Languages) -> Self {
        let name = path.strip_prefix(root).unwrap_or(&path).to_owned();
        let (shown_as, kind) = (name_of(&name), FileKind::of(&name, languages));
        Self { name, shown_as, place: Ok(path), kind, is_outdated: false, is_executable: false }
    }
}

impl Work {
    /// Copies the uploads into `root`. Only a fault of the machine is an error.
    pub fn gather(uploads: &[Upload], root: PathBuf, languages: &Languages) -> io::Result<Self> {
        let mut gathering = Gathering { languages, versions: BTreeMap::new(), files: 0, bytes: 0 };
        for upload in uploads {
            let provenance = Provenance {
                folder: upload.folder.clone().into(),
                shown_as: name_of(&Path::new(&upload.folder).join(&upload.shown_as)),
                order: [upload.order, 0],
                ..Provenance::default()
            };
            if upload.is_executable {
                let file =
                    WorkFile::in_place(upload.path.clone(), folder_of(&upload.path), languages);
                return Ok(Self {
                    root,
                    files: vec![WorkFile { is_executable: true, ..file }],
                    ..Self::default()
                });
            } else if upload.path.is_dir() {
                gathering.add_folder(&upload.path, &provenance.in_folder(&upload.name))?;
            } else {
                gathering.add_file(&upload.path, &upload.name, provenance)?;
            }
        }
        if gathering.is_too_much() {
            let refusal =
                format!("it has more than the limit of {MOST_FILES} files or 64 MiB of code");
            return Ok(Self { root, refusal: Some(refusal), ..Self::default() });
        }
        let mut work = Self { root, ..Self::default() };
        for (name, versions) in gathering.versions {
            work.keep(&name, versions, languages)?;
        }
        work.keep_under_own_names()?;
        Ok(work)
    }

    /// The latest version gets the name. The others lie beside it, so that they too can be run.
    fn keep(
        &mut self,
        name: &Path,
        mut versions: Vec<Version>,
        languages: &Languages,
    ) -> io::Result<()> {
        versions.sort_by_key(|version| version.provenance.order);
        for (at, version) in versions.iter().enumerate().rev() {
            let (number, later) = (at + 1, &versions[at + 1..]);
            if later.iter().any(|other| other.content == version.content) {
                continue;
            }
            let (mut path, mut shown_as) =
                (self.root.join(name), version.provenance.shown_as.clone());
            if !later.is_empty() {
                path.set_file_name(format!(
                    "~{number}~{}",
                    name.file_name().unwrap_or_default().display()
                ));
            }
            if later.iter().any(|other| other.provenance.shown_as == shown_as) {
                shown_as = format!("version-{number}/{shown_as}");
            }
            let place = match version.content.as_ref().map(|it| write_new(&path, it)) {
                Ok(Ok(())) => Ok(path),
                // A name that the system refuses is the student's fault, and a full disk is not.
                Ok(Err(error)) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
                Ok(Err(error)) => Err(format!("it cannot be copied: {error}")),
                Err(why) => Err(why.clone()),
            };
            let content = version.content.as_deref().unwrap_or_default();
            let kind = FileKind::of_content(name, content, languages);
            let (name, is_outdated) = (name.to_owned(), !later.is_empty());
            self.files.push(WorkFile {
                name,
                shown_as,
                place,
                kind,
                is_outdated,
                is_executable: false,
            });
        }
        Ok(())
    }

    /// A file that is called `part-1.h` may really be included by that name, so it lies there too.
    fn keep_under_own_names(&self) -> io::Result<()> {
        for file in &self.files {
            let (Ok(path), Some(own_name)) = (&file.place, file.shown_as.rsplit('/').next()) else {
                continue;
            };
            let copy = path.with_file_name(name_on_disk(own_name));
            if copy.symlink_metadata().is_err() {
                fs::copy(path, copy)?;
            }
        }
        Ok(())
    }
}

fn name_on_disk(name: &str) -> String {
    portable_name(&shortened_name(name))
}

fn write_new(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    File::create_new(path)?.write_all(content)
}

/// Where a file has been found.
#[derive(Clone, Default)]
struct Provenance {
    /// The folder that it is to be copied into.
    folder: PathBuf,
    shown_as: String,
    /// The order of its upload, and then the sum of the copy numbers in its path.
    order: [u64; 2],
    /// How many zip files it lies in.
    depth: usize,
}

impl Provenance {
    fn in_folder(mut self, name: &str) -> Self {
        let (name, copy_number) = without_copy_number(name);
        if !matches!(name, "" | "." | "..") {
            self.folder.push(name);
        }
        self.order[1] = self.order[1].saturating_add(copy_number);
        self
    }
}

struct Version {
    provenance: Provenance,
    content: Result<Vec<u8>, String>,
}

struct Gathering<'a> {
    languages: &'a Languages,
    versions: BTreeMap<PathBuf, Vec<Version>>,
    files: usize,
    bytes: u64,
}

impl Gathering<'_> {
    fn is_too_much(&self) -> bool {
        self.files > MOST_FILES || self.bytes > MOST_BYTES
    }

    fn add_folder(&mut self, folder: &Path, above: &Provenance) -> io::Result<()> {
        for path in files_below(folder) {
            if self.is_too_much() {
                break;
            }
            let below = name_of(path.strip_prefix(folder).unwrap_or(&path));
            let (folders, name) = below.rsplit_once('/').unwrap_or(("", &below));
            let mut provenance = folders.split('/').fold(above.clone(), Provenance::in_folder);
            provenance.shown_as = name_of(&Path::new(&above.shown_as).join(&below));
            if path.is_symlink() {
                let plain = PlainName::of(name, self.languages);
                self.add(&plain, provenance, Err("it is a link, which is not followed".to_owned()));
            } else {
                self.add_file(&path, name, provenance)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, name: &str, provenance: Provenance) -> io::Result<()> {
        let plain = PlainName::of(name, self.languages);
        let mut content = Err("it is a zip file that lies too deep in others".to_owned());
        if !has_extension(path, &["zip"]) {
            content = self.read(path, &plain);
        } else if provenance.depth < DEEPEST_ARCHIVE {
            let folder = temporary_folder()?;
            match File::open(path)
                .and_then(|it| unpack_into(it, folder.path(), ArchiveLimit::ONE_STUDENT))
            {
                Ok(()) => {
                    let mut inner = Provenance { depth: provenance.depth + 1, ..provenance }
                        .in_folder(&plain.stem);
                    inner.order[1] = inner.order[1].saturating_add(plain.copy_number);
                    self.files += 1;
                    return self.add_folder(folder.path(), &inner);
                }
                Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
                Err(error) => {
                    content = Err(format!("it is not a zip file that can be used: {error}"))
                }
            }
        }
        let own_name = name_of(path.file_name().unwrap_or_default().as_ref());
        if name.is_empty() {
            self.add(
                &PlainName::of(&own_name, self.languages),
                Provenance { shown_as: own_name, ..provenance },
                content,
            );
        } else {
            self.add(&plain, provenance, content);
        }
        Ok(())
    }

    fn read(&self, path: &Path, plain: &PlainName) -> Result<Vec<u8>, String> {
        let cannot = |error: io::Error| format!("it cannot be read: {error}");
        let metadata = path.metadata().map_err(cannot)?;
        let is_source = self.languages.is_source(plain.file_name().as_ref());
        if !metadata.is_file() {
            return Err("it cannot be read".to_owned());
        } else if is_source && metadata.len() > LARGEST_SOURCE {
            return Err("it is larger than the limit of 4 MiB".to_owned());
        } else if !is_source && metadata.len() > LARGEST_OTHER_FILE {
            return Err(NO_LANGUAGE.to_owned());
        }
        let content = fs::read(path).map_err(cannot)?;
        // A compiler would refuse these, but what they hold may well be right.
        let is_document = [&b"%PDF"[..], b"{\\rtf"].iter().any(|start| content.starts_with(start));
        if is_source && (is_document || content.contains(&0)) {
            return Err("it is not plain text in UTF-8, but a document or UTF-16".to_owned());
        }
        Ok(content)
    }

    fn add(
        &mut self,
        plain: &PlainName,
        mut provenance: Provenance,
        content: Result<Vec<u8>, String>,
    ) {
        provenance.order[1] = provenance.order[1].saturating_add(plain.copy_number);
        self.files += 1;
        self.bytes += content.as_ref().map_or(0, |content| content.len() as u64);
        let name = provenance.folder.join(name_on_disk(&plain.file_name()));
        self.versions.entry(name).or_default().push(Version { provenance, content });
    }
}
