//! Where a DMOJ problem's tests lie: in its folder, or else in its archive.

use std::path::PathBuf;
use std::sync::Arc;

use walkdir::WalkDir;
use yaml_rust2::Yaml;

use crate::contest::package::{Package, archive, yaml};
use crate::files::name_of;
use crate::model::{FileForm, SideFile, Text};
use crate::text::quoted;

pub(super) struct DataFiles {
    archive: Option<Archive>,
}

struct Archive {
    unpacked: PathBuf,
    shown_as: String,
}

pub(super) struct DataFile {
    pub text: Text,
    pub shown_as: String,
}

impl DataFiles {
    pub fn open(package: &mut Package, archive: &Yaml) -> Result<Self, String> {
        let Some(name) = yaml::scalar(archive) else { return Ok(Self { archive: None }) };
        let path = package.inside(&name)?;
        let folder = archive::unpack(&path).map_err(|error| error.to_string())?;
        let archive = Archive { unpacked: folder.path().to_owned(), shown_as: package.show(&path) };
        package.location.temporary_folders.push(Arc::new(folder));
        Ok(Self { archive: Some(archive) })
    }

    /// The names of the archive's files. `None` if there is no archive.
    pub fn archived_names(&self) -> Option<Vec<String>> {
        let root = &self.archive.as_ref()?.unpacked;
        let entries = WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        Some(files.filter_map(|file| file.path().strip_prefix(root).ok().map(name_of)).collect())
    }

    pub fn find(&self, package: &Package, name: &str, form: FileForm) -> Result<DataFile, String> {
        let own = package.inside(name)?;
        let (path, shown_as) = match (&self.archive, archive::unpacked_path(name)) {
            (Some(archive), Some(inner)) if !own.is_file() => {
                (archive.unpacked.join(inner), format!("{}/{name}", archive.shown_as))
            }
            _ => (own.clone(), package.show(&own)),
        };
        if !path.is_file() {
            return Err(format!("it names the file {}, which is missing", quoted(name)));
        }
        Ok(DataFile { text: Text::File(SideFile::at(path, form, &shown_as)), shown_as })
    }
}
