//! Finds the source files that a script imports from among its author's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Languages, imported_words};
use crate::files::{folder_of, read_text};
use crate::sys;

/// The search ends once it has found this many.
const MOST_FILES: usize = 500;

pub(super) struct OwnLibrary {
    pub files: BTreeSet<PathBuf>,
    /// Where the interpreter will look for them.
    pub folders: BTreeSet<PathBuf>,
}

/// The files in the script's language that it imports by name, and those that they import.
pub(super) fn imported_by(script: &Path, languages: &Languages) -> OwnLibrary {
    let language = languages.of_file(script).or_else(|| languages.named("python"));
    let extensions = language.map_or(&[][..], |language| &language.extensions);
    let is_source = |path: &PathBuf| {
        path.is_file() && extensions.iter().any(|it| path.extension() == Some(it.as_ref()))
    };
    let (mut found, mut waiting) = (BTreeSet::new(), vec![script.to_owned()]);
    let mut folders = BTreeSet::new();
    while let Some(file) = waiting.pop().filter(|_| found.len() < MOST_FILES) {
        let code = read_text(&file).unwrap_or_default();
        folders.extend(folders_named_in(&code, folder_of(&file)));
        let names = BTreeSet::from_iter(imported_words(&code, &[]));
        for name in names.iter().filter(|name| !name.is_empty()) {
            for module in folders.iter().map(|folder| folder.join(name)) {
                let package = WalkDir::new(&module).max_depth(4).into_iter().flatten();
                let files = extensions.iter().map(|extension| module.with_extension(extension));
                let files = files.chain(package.take(MOST_FILES).map(|it| it.into_path()));
                waiting.extend(files.filter(is_source).filter(|it| found.insert(it.clone())));
            }
        }
    }
    folders.retain(|folder| found.iter().any(|file| file.starts_with(folder)));
    OwnLibrary { files: found, folders }
}

/// The file's own folder, and those that it names where it imports or changes its search path, as in
/// `sys.path.append(os.path.join(here, "..", "lib"))` or `require("../lib/graph")`.
fn folders_named_in(code: &str, own: &Path) -> Vec<PathBuf> {
    let mut folders = vec![own.to_owned()];
    for line in
        code.lines().filter(|it| ["path", "require", "import"].iter().any(|word| it.contains(word)))
    {
        let quoted: PathBuf = line.split(['"', '\'']).skip(1).step_by(2).collect();
        // A path may also start from the parent folder, as after `Path(__file__).parent.parent`.
        for named in [own.join(&quoted), own.join("..").join(&quoted)] {
            let is_named = !quoted.as_os_str().is_empty();
            folders.extend(
                is_named.then(|| if named.is_dir() { named } else { folder_of(&named).to_owned() }),
            );
        }
    }
    folders.iter().flat_map(|folder| sys::resolve(folder)).collect()
}
