//! Folders of input and answer files: `NAME.in` with `NAME.out` or `NAME.ans`, or `I.1` with `O.1`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Content, Haul, Test, companion};
use crate::files::has_extension;
use crate::scenario::{Settings, natural_order};

/// The files below a folder, but for hidden ones, in natural order.
pub(super) fn files_below(folder: &Path, haul: &mut Haul) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).follow_links(true);
    let walk = walk.sort_by(|a, b| {
        natural_order(a.file_name().as_encoded_bytes(), b.file_name().as_encoded_bytes())
    });
    // cph keeps its tests in hidden files in a hidden folder.
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0
            || !name.as_encoded_bytes().starts_with(b".")
            || name == ".cph"
            || has_extension(entry.path(), &["prob"])
    };
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => haul.leave_out(entry.path(), "not a regular file"),
            Err(error) => {
                let why =
                    error.io_error().map_or("a link that loops".to_owned(), ToString::to_string);
                haul.leave_out(error.path().unwrap_or(folder), why);
            }
        }
    }
    files
}

#[derive(Default)]
pub(super) struct Pairs {
    /// The inputs and the answers of each test, by its path from the root without an extension.
    by_stem: BTreeMap<PathBuf, [Vec<PathBuf>; 2]>,
}

impl Pairs {
    /// Takes the file if it is named like an input, or like an answer with one of these extensions.
    pub fn offer(&mut self, root: &Path, file: &Path, answers: &[&str]) -> bool {
        let (Some(stem), Some(extension)) = (file.file_stem(), file.extension()) else {
            return false;
        };
        let is_numbered = extension.as_encoded_bytes().iter().all(u8::is_ascii_digit);
        let (name, is_answer): (OsString, _) = match () {
            () if has_extension(file, &["in"]) => (stem.into(), false),
            () if has_extension(file, answers) => (stem.into(), true),
            () if is_numbered && stem.eq_ignore_ascii_case("I") => (extension.into(), false),
            () if is_numbered && stem.eq_ignore_ascii_case("O") => (extension.into(), true),
            () => return false,
        };
        let stem = file.strip_prefix(root).unwrap_or(file).with_file_name(name);
        self.by_stem.entry(stem).or_default()[usize::from(is_answer)].push(file.to_owned());
        true
    }

    /// Each test's stem, input and answer. The files that make no test are named in the haul.
    pub fn matched(self, haul: &mut Haul) -> Vec<(PathBuf, PathBuf, PathBuf)> {
        let mut matched = Vec::new();
        for (stem, [inputs, mut answers]) in self.by_stem {
            // Beside a `.ans`, a `.out` is some program's output.
            if answers.iter().any(|file| has_extension(file, &["ans"])) {
                for output in answers.extract_if(.., |file| has_extension(file, &["out"])) {
                    haul.leave_out(&output, "the .ans file is taken as the answer");
                }
            }
            let why = match (&inputs[..], &answers[..]) {
                ([input], [answer]) => {
                    matched.push((stem, input.clone(), answer.clone()));
                    continue;
                }
                (_, []) => "unpaired: no answer file",
                ([], _) => "unpaired: no input file",
                _ => "several files claim to be this test",
            };
            inputs.iter().chain(&answers).for_each(|file| haul.leave_out(file, why));
        }
        matched
    }
}

pub(super) fn read(root: &Path, haul: &mut Haul) {
    let mut pairs = Pairs::default();
    for file in files_below(root, haul) {
        if has_extension(&file, &["json", "prob"]) {
            if let Err(error) = companion::read(&file, &companion::folder_for(root, &file), haul) {
                haul.left_out.push(error.to_string());
            }
        } else if !pairs.offer(root, &file, &["out", "ans"]) {
            haul.leave_out(&file, "not named like an input or an answer");
        }
    }
    for (stem, input, answer) in pairs.matched(haul) {
        let (input, expected) = (Content::File(input), Content::File(answer));
        haul.tests.push(Test {
            stem,
            description: None,
            settings: Settings::default(),
            input,
            expected,
        });
    }
}
