//! Finds a DMOJ problem's test files, in its folder or else in its archive. Where `init.yml` lists no
//! tests, the names in the archive do.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fancy_regex::Regex;
use walkdir::WalkDir;
use yaml_rust2::Yaml;

use crate::contest::package::yaml::{check_keys, is_given, scalar};
use crate::contest::package::{Package, archive};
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
        let Some(name) = scalar(archive) else { return Ok(Self { archive: None }) };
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

/// A batch or a case. DMOJ puts those that are named by words before those that are numbered.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Word(String),
    Number(u64),
}

#[derive(Default)]
struct Item {
    is_batch: bool,
    /// Each case's `in` and `out`.
    cases: BTreeMap<Key, BTreeMap<&'static str, String>>,
}

/// By default a file's name has `in` or `out`, and ends in a case's number after any batch's.
fn regex(written: &Yaml, word: &str) -> Result<Regex, String> {
    let numbers = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";
    let pattern = scalar(written).unwrap_or(format!(r"(?=.*?\.{word}|{word}){numbers}"));
    Regex::new(&format!("(?i)^(?:{pattern})"))
        .map_err(|why| format!("the pattern {} cannot be used: {why}", quoted(pattern)))
}

fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Yaml)>) -> Yaml {
    Yaml::Hash(entries.into_iter().map(|(key, value)| (Yaml::String(key.into()), value)).collect())
}

/// The list that `test_cases` would be, had it been written out.
pub(super) fn list_tests(test_cases: &Yaml, names: &[String]) -> Result<Vec<Yaml>, String> {
    check_keys(test_cases, "input_format output_format case_points")?;
    let mut items = BTreeMap::<Key, Item>::new();
    for (side, key) in [("in", "input_format"), ("out", "output_format")] {
        let regex = regex(&test_cases[key], side)?;
        for name in names {
            let captures = regex.captures(name).map_err(|why| format!("`{key}` failed: {why}"))?;
            let Some(captures) = captures else { continue };
            let part = |group| {
                let text = captures.name(group)?.as_str();
                Some(text.parse().map_or_else(|_| Key::Word(text.to_owned()), Key::Number))
            };
            let case =
                part("case").ok_or(format!("`{key}` finds no `case` in {}", quoted(name)))?;
            let item = items.entry(part("batch").unwrap_or(case.clone())).or_default();
            item.is_batch |= part("batch").is_some();
            if let Some(other) = item.cases.entry(case).or_default().insert(side, name.clone()) {
                return Err(format!("{} and {} have the same number", quoted(other), quoted(name)));
            }
        }
    }
    let mut list = Vec::new();
    for (index, item) in items.into_values().enumerate() {
        let points = &test_cases["case_points"];
        if is_given(points) && !is_given(&points[index]) {
            return Err(format!("`case_points` has {index} numbers, and there are more tests"));
        }
        let files = item.cases.into_values().map(|files| {
            Vec::from_iter(files.into_iter().map(|(side, name)| (side, Yaml::String(name))))
        });
        let mut entries = if item.is_batch {
            vec![("batched", Yaml::Array(files.map(map).collect()))]
        } else {
            files.flatten().collect()
        };
        entries.extend(is_given(points).then(|| ("points", points[index].clone())));
        list.push(map(entries));
    }
    Ok(list)
}
