//! One program of a student's, with all that is needed to build and to run it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::guesses::Guesses;
use super::programs::{OpenedFiles, Parts};

pub(super) struct Chosen {
    pub path: PathBuf,
    /// Its other sources, and the student's data files that it opens.
    pub companions: Vec<PathBuf>,
    /// The sources that are added only if it cannot be built without them.
    pub libraries: Vec<PathBuf>,
    pub header_folders: Vec<PathBuf>,
    pub shown_as: String,
    /// The other files that its code names, one of which may be meant to hold the input.
    pub opened_files: Vec<String>,
    /// This stands for its code without any whitespace. `None` if nothing is left.
    pub fingerprint: Option<String>,
    /// `None` if whatever it earns stands, as when the teacher has named it.
    pub guesses: Option<Guesses>,
    /// Running it cannot show that it is the one to mark, as it is one of several versions, or the real
    /// one may be in a file that cannot be run.
    pub needs_judgement: bool,
}

impl Chosen {
    pub fn of(parts: &Parts) -> Self {
        let (start, OpenedFiles { own, others }) = (parts.named[0], parts.opened_files());
        let mut companions = parts.to_compile(&parts.named[1..]);
        companions.extend(own.iter().flat_map(|file| file.place.clone()));
        // `#include "lib/ops.h"` may be meant from any folder above the header.
        let mut header_folders = BTreeSet::new();
        for header in parts.all().filter(|part| part.is_header()) {
            let depth = header.file.name.components().count();
            header_folders.extend(header.path.ancestors().skip(1).take(depth).map(Path::to_owned));
        }
        // The compiler looks there by itself, and only for the names that are in quotes.
        header_folders.retain(|folder| Some(&**folder) != start.path.parent());
        Self {
            path: start.path.to_owned(),
            companions,
            libraries: parts.to_compile(&parts.unnamed),
            header_folders: header_folders.into_iter().rev().collect(),
            shown_as: start.file.shown_as.clone(),
            opened_files: others,
            fingerprint: parts.fingerprint(),
            guesses: None,
            needs_judgement: false,
        }
    }
}
