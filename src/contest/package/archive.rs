//! Unpacks a zip file into a temporary folder, and never outside it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use super::PackageError;
use crate::files::{folder_of, portable_name, shortened_name};
use crate::sys::TemporaryFolder;
use crate::text::{fingerprint, quoted};

const LONGEST_PATH: usize = 1024;

/// The most that an archive may hold.
#[derive(Clone, Copy)]
pub(crate) struct ArchiveLimit {
    bytes: u64,
    entries: usize,
    /// The same in words.
    text: &'static str,
}

impl ArchiveLimit {
    pub const WHOLE: Self =
        Self { bytes: 4 << 30, entries: 100_000, text: "4 GiB or 100,000 files" };
    pub const ONE_STUDENT: Self =
        Self { bytes: 256 << 20, entries: 20_000, text: "256 MiB or 20,000 files" };

    fn exceeded(self) -> io::Error {
        io::Error::other(format!("it holds more than the limit of {}", self.text))
    }
}

pub(crate) fn unpack(path: &Path) -> Result<TemporaryFolder, PackageError> {
    let file = File::open(path).map_err(PackageError::reading(path))?;
    let folder = crate::sys::temporary_folder().map_err(PackageError::reading(path))?;
    unpack_into(file, folder.path(), ArchiveLimit::WHOLE)
        .map_err(|error| PackageError::malformed(path, "a zip file that can be used", error))?;
    Ok(folder)
}

/// The names of an archive's entries. There are none if it is broken.
pub(crate) fn archived_names(path: &Path) -> Vec<String> {
    let archive =
        File::open(path).ok().and_then(|it| zip::ZipArchive::new(io::BufReader::new(it)).ok());
    archive.map(|mut it| names_of(&mut it).unwrap_or_default()).unwrap_or_default()
}

fn names_of(archive: &mut zip::ZipArchive<impl Read + Seek>) -> io::Result<Vec<String>> {
    let count = archive.len();
    let name =
        |index| Ok(String::from_utf8_lossy(archive.by_index_raw(index)?.name_raw()).into_owned());
    (0..count).map(name).collect()
}

/// Where an entry has been unpacked to, from the folder that holds them all.
pub(super) fn unpacked_path(name: &str) -> Option<PathBuf> {
    within(PathBuf::new(), name)
}

/// The path that a name leads to from a folder of the archive. `None` if it leads outside.
fn within(mut path: PathBuf, name: &str) -> Option<PathBuf> {
    let is_absolute = name.starts_with(['/', '\\']) || name.as_bytes().get(1) == Some(&b':');
    if is_absolute {
        return None;
    }
    for part in name.split(['/', '\\']).map(shortened_name) {
        match &*part {
            "" | "." => {}
            ".." => path.pop().then_some(())?,
            // A hidden name such as `.timelimit` keeps its dot.
            _ if part.starts_with('.') => path.push(format!(".{}", portable_name(&part[1..]))),
            _ => path.push(portable_name(&part)),
        }
    }
    Some(path).filter(|path| path.as_os_str().len() <= LONGEST_PATH)
}

/// The path of each entry. Files whose names differ only in what some system forbids, as `a?.py` and
/// `a*.py` do, are kept apart by a fingerprint. A test's input and answer get the same one.
fn distinct_paths(names: &[String]) -> Vec<Option<PathBuf>> {
    let mut paths = Vec::from_iter(names.iter().map(|name| unpacked_path(name)));
    let mut counts = BTreeMap::<PathBuf, usize>::new();
    paths.iter().flatten().for_each(|path| *counts.entry(path.clone()).or_default() += 1);
    for (name, path) in names.iter().zip(&mut paths) {
        let Some(path) = path.as_mut().filter(|it| counts[&**it] > 1) else { continue };
        let own_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let portable = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !own_name.is_empty() && own_name != portable {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let own_stem = own_name.rsplit_once('.').map_or(own_name, |(stem, _)| stem);
            let mark = &fingerprint([own_stem])[..8];
            *path = path.with_file_name(format!("{stem}~{mark}{}", &portable[stem.len()..]));
        }
    }
    paths
}

/// New names for the entries whose paths differ from an earlier one only in letter case, which
/// Windows and macOS cannot keep apart. A test's input and answer get the same new stem.
#[derive(Default)]
struct CaseClashes(BTreeMap<PathBuf, usize>);

impl CaseClashes {
    fn among(paths: impl Iterator<Item = PathBuf>) -> Self {
        let (mut clashes, mut spellings) = (Self::default(), BTreeMap::<_, Vec<PathBuf>>::new());
        for path in paths {
            for path in path.ancestors() {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                let known = spellings.entry(path.with_file_name(name)).or_default();
                if !known.iter().any(|other| other == path) {
                    known.push(path.to_owned());
                    if known.len() > 1 {
                        clashes.0.insert(path.with_extension(""), known.len());
                    }
                }
            }
        }
        clashes
    }

    fn renamed(&self, path: &Path) -> PathBuf {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let name = name.to_string_lossy();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        self.renamed(parent).join(match self.0.get(&path.with_extension("")) {
            Some(number) => format!("{stem}-{number}{}", &name[stem.len()..]),
            None => name.into_owned(),
        })
    }
}

pub(crate) fn unpack_into(file: File, root: &Path, limit: ArchiveLimit) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(io::BufReader::new(file))?;
    if archive.len() > limit.entries
        || archive.decompressed_size().is_some_and(|size| size > limit.bytes.into())
    {
        return Err(limit.exceeded());
    }
    if archive.has_duplicate_names() {
        let why = "two of its entries have the same name, so it is not clear which is meant";
        return Err(io::Error::other(why));
    }
    let paths = distinct_paths(&names_of(&mut archive)?);
    let clashes = CaseClashes::among(paths.iter().flatten().cloned());
    // The sizes that an archive states may be false, so what is really written is counted.
    let (mut room, mut links) = (limit.bytes, Vec::new());
    let mut write = |source: &mut dyn Read, path: &Path| {
        fs::create_dir_all(folder_of(&root.join(path)))?;
        let mut target = File::create_new(root.join(path))
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        let written = io::copy(&mut source.take(room + 1), &mut target)?;
        room = room.checked_sub(written).ok_or_else(|| limit.exceeded())?;
        io::Result::Ok(())
    };
    for (index, own_path) in paths.into_iter().enumerate() {
        let mut entry = archive.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let leads_outside = || {
            let name = quoted(&name);
            io::Error::other(format!("the entry {name} leads outside it, or is too long"))
        };
        let own_path = own_path.ok_or_else(leads_outside)?;
        let path = clashes.renamed(&own_path);
        if entry.is_symlink() {
            let target = io::read_to_string((&mut entry).take(4096))?;
            let target = within(own_path.parent().unwrap_or(&own_path).to_owned(), &target);
            links.push((clashes.renamed(&target.ok_or_else(leads_outside)?), path));
        } else if entry.is_dir() || name.ends_with('\\') {
            fs::create_dir_all(root.join(path))?;
        } else if !path.starts_with("__MACOSX") {
            write(&mut entry, &path)?;
        }
    }
    // Each link becomes a copy, so that no later entry can be written through one. A link may lead
    // to another, so this goes round until no more can be copied.
    while !links.is_empty() {
        let (ready, waiting): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|(target, _)| root.join(target).is_file());
        if let ([], [(_, link), ..]) = (&ready[..], &waiting[..]) {
            let why = format!("the link {} leads to no file in it", link.display());
            return Err(io::Error::other(why));
        }
        for (target, link) in ready {
            write(&mut File::open(root.join(target))?, &link)?;
        }
        links = waiting;
    }
    Ok(())
}
