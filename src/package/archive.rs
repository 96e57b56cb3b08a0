//! Unpacks a zip file into a temporary folder, and never outside it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::PackageError;
use crate::files::{folder_of, portable_name};
use crate::text::quoted;

const MOST_BYTES: u64 = 4 << 30;
const MOST_ENTRIES: usize = 100_000;
const TOO_LARGE: &str = "it holds more than the limit of 4 GiB or 100,000 files";

pub(super) fn unpack(path: &Path) -> Result<TempDir, PackageError> {
    let file = File::open(path).map_err(PackageError::reading(path))?;
    let folder = tempfile::Builder::new()
        .prefix("casebook-")
        .tempdir()
        .map_err(PackageError::reading(path))?;
    unpack_into(file, folder.path())
        .map_err(|error| PackageError::malformed(path, "a zip file that can be used", error))?;
    Ok(folder)
}

/// The path that a name leads to from a folder of the archive. `None` if it leads outside.
fn within(mut path: PathBuf, name: &str) -> Option<PathBuf> {
    if name.starts_with(['/', '\\']) || name.as_bytes().get(1) == Some(&b':') {
        return None;
    }
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => path.pop().then_some(())?,
            // A hidden name such as `.timelimit` keeps its dot.
            _ => {
                path.push(part.strip_prefix('.').map_or_else(
                    || portable_name(part),
                    |rest| format!(".{}", portable_name(rest)),
                ))
            }
        }
    }
    Some(path)
}

fn unpack_into(file: File, root: &Path) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(io::BufReader::new(file))?;
    if archive.len() > MOST_ENTRIES
        || archive.decompressed_size().is_some_and(|size| size > MOST_BYTES.into())
    {
        return Err(io::Error::other(TOO_LARGE));
    }
    // The sizes that an archive states may be false, so what is really written is counted.
    let (mut room, mut links) = (MOST_BYTES, Vec::new());
    let mut write = |source: &mut dyn Read, path: &Path| {
        fs::create_dir_all(folder_of(&root.join(path)))?;
        let mut target = File::create_new(root.join(path))
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        room = room
            .checked_sub(io::copy(&mut source.take(room + 1), &mut target)?)
            .ok_or_else(|| io::Error::other(TOO_LARGE))?;
        io::Result::Ok(())
    };
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let leads_outside =
            || io::Error::other(format!("the entry {} leads outside it", quoted(&name)));
        let path = within(PathBuf::new(), &name).ok_or_else(leads_outside)?;
        if entry.is_symlink() {
            let target = io::read_to_string((&mut entry).take(4096))?;
            links.push((
                within(path.parent().unwrap_or(&path).to_owned(), &target)
                    .ok_or_else(leads_outside)?,
                path,
            ));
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
            return Err(io::Error::other(format!(
                "the link {} leads to no file in it",
                link.display()
            )));
        }
        for (target, link) in ready {
            write(&mut File::open(root.join(target))?, &link)?;
        }
        links = waiting;
    }
    Ok(())
}
