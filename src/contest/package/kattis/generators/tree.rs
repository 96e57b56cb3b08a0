//! The folders of `generators.yaml`, and the names that BAPCtools gives to what they hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use yaml_rust2::Yaml;

use super::Described;
use super::rule::{self, Defaults, DescribedTest, RuleReader};
use crate::contest::package::kattis::data::SETTINGS;
use crate::contest::package::kattis::{Format, child, submissions};
use crate::contest::package::yaml::{check_keys, entries, is_given, items, scalar};
use crate::contest::package::{MOST_TESTS, Package};
use crate::text::quoted;

const FOLDER_KEYS: &str = "data include solution random_salt retries generators version type \
    visualizer gitignore_generated parallel test_group.yaml testdata.yaml";

const TOP_FOLDERS: &str = "sample secret invalid_input invalid_inputs invalid_output \
    invalid_outputs valid_output valid_outputs invalid_answer invalid_answers bad fuzz \
    testing_tool_test";

pub(super) fn describe(
    package: &Package,
    format: &Format,
    root: &Yaml,
) -> Result<Described, String> {
    let usual_solution = submissions::model_solution(package);
    let mut reader = TreeReader {
        rules: RuleReader { package, format, generators: &root["generators"], usual_solution },
        tree: Described::default(),
        width: numbered_tests(root)?.to_string().len(),
        numbered: 0,
        by_key: BTreeMap::new(),
    };
    let data = child(package.root(), "data");
    let inherited = reader.enter(&data, root, &Defaults::default())?;
    check_keys(&root["data"], TOP_FOLDERS)?;
    for name in ["sample", "secret"] {
        if is_given(&root["data"][name]) {
            reader.read_folder(name, child(&data, name), &root["data"][name], &inherited)?;
        }
    }
    let mut tree = reader.tree;
    let is_for_validators = |name: &str| name.contains("_input") || name.contains("_output");
    for (name, folder) in entries(&root["data"]).filter(|(name, _)| is_for_validators(name)) {
        if !members(folder).is_empty() && !child(&data, &name).exists() {
            tree.lacking_self_tests.push(name);
        }
    }
    Ok(tree)
}

/// A folder's tests and folders, each with its key. Those of a map come in the order of their keys.
fn members(folder: &Yaml) -> Vec<(String, &Yaml)> {
    let maps = folder["data"].as_vec().map_or(std::slice::from_ref(&folder["data"]), Vec::as_slice);
    let mut members = Vec::new();
    for map in maps.iter().filter_map(Yaml::as_hash) {
        let start = members.len();
        members.extend(map.iter().map(|(key, value)| (scalar(key).unwrap_or_default(), value)));
        members[start..].sort_by(|a, b| a.0.cmp(&b.0));
    }
    members
}

/// The tests of a list are numbered, through all the folders.
fn numbered_tests(folder: &Yaml) -> Result<usize, String> {
    let mut total = 0;
    for (_, member) in members(folder) {
        if !rule::is_test(member) {
            total += numbered_tests(member)?;
        } else if folder["data"].is_array() {
            total += rule::counts(member)?.len();
        }
    }
    Ok(total)
}

fn numbered(number: usize, width: usize, key: &str) -> String {
    if key.is_empty() { format!("{number:0width$}") } else { format!("{number:0width$}-{key}") }
}

struct TreeReader<'a> {
    rules: RuleReader<'a>,
    tree: Described,
    /// The digits of a test's number, and the last number that has been given.
    width: usize,
    numbered: usize,
    /// The tests and the folders that `include` may name.
    by_key: BTreeMap<String, Vec<PathBuf>>,
}

impl TreeReader<'_> {
    /// Notes a folder's settings, and gives what its tests inherit.
    fn enter(&mut self, path: &Path, folder: &Yaml, above: &Defaults) -> Result<Defaults, String> {
        check_keys(folder, FOLDER_KEYS)?;
        let settings = SETTINGS.iter().map(|name| &folder[*name]).find(|value| is_given(value));
        self.tree.folders.insert(path.to_owned(), settings.cloned().unwrap_or(Yaml::Null));
        Ok(above.with(folder))
    }

    fn read_folder(
        &mut self,
        key: &str,
        path: PathBuf,
        folder: &Yaml,
        above: &Defaults,
    ) -> Result<(), String> {
        let inherited = self.enter(&path, folder, above)?;
        for key in items(&folder["include"]) {
            self.include(&key, &path)?;
        }
        self.by_key.entry(key.to_owned()).or_default().push(path.clone());
        let (members, is_list) = (members(folder), folder["data"].is_array());
        let folder_count = members.iter().filter(|(_, it)| !rule::is_test(it)).count();
        let mut folders_read = 0;
        for (key, member) in members {
            if key.contains(['/', '\\', ':'])
                || key.starts_with('.')
                || (key.is_empty() && !is_list)
            {
                return Err(format!("{} cannot be the name of a test or a folder", quoted(key)));
            } else if rule::is_test(member) {
                self.read_tests(&key, &path, member, is_list, &inherited)?;
                continue;
            } else if !member.is_hash() {
                return Err(format!("{} is neither a test nor a folder", quoted(key)));
            }
            folders_read += 1;
            let width = folder_count.to_string().len();
            let name = if is_list { numbered(folders_read, width, &key) } else { key.clone() };
            self.read_folder(&key, path.join(name), member, &inherited)?;
        }
        Ok(())
    }

    /// A rule with `count` gives several tests.
    fn read_tests(
        &mut self,
        key: &str,
        folder: &Path,
        rule: &Yaml,
        is_numbered: bool,
        inherited: &Defaults,
    ) -> Result<(), String> {
        let counts = rule::counts(rule)?;
        let ends = counts.iter().min().zip(counts.iter().max());
        let is_consecutive =
            ends.is_some_and(|(&least, &most)| most.abs_diff(least) == counts.len() as u64 - 1);
        let widest = counts.iter().map(|count| count.to_string().len()).max().unwrap_or(0);
        let padding = if is_consecutive { widest } else { 0 };
        for count in counts {
            self.numbered += usize::from(is_numbered);
            let mut name =
                if is_numbered { numbered(self.numbered, self.width, key) } else { key.to_owned() };
            if is_given(&rule["count"]) {
                name += &format!("-{count:0padding$}");
            }
            let path = folder.join(format!("{name}.in"));
            let test = self.rules.read(rule, count, &path, inherited);
            if let Some(test) = test.map_err(|why| format!("the test {} {why}", quoted(name)))? {
                self.by_key.entry(key.to_owned()).or_default().push(path.clone());
                self.add(path, test)?;
            }
        }
        Ok(())
    }

    fn include(&mut self, key: &str, folder: &Path) -> Result<(), String> {
        let Some([included]) = self.by_key.get(key).map(Vec::as_slice) else {
            return Err(format!(
                "`include` names {}, which is not one earlier test or folder",
                quoted(key)
            ));
        };
        let tests = self.tree.tests.iter().filter(|(path, _)| path.starts_with(included));
        let copy = |(path, test): (&PathBuf, &DescribedTest)| {
            (folder.join(path.file_name().unwrap_or_default()), test.clone())
        };
        Vec::from_iter(tests.map(copy))
            .into_iter()
            .try_for_each(|(path, test)| self.add(path, test))
    }

    fn add(&mut self, path: PathBuf, test: DescribedTest) -> Result<(), String> {
        let name = quoted(path.file_stem().unwrap_or_default().as_encoded_bytes());
        let origin = test.origin.clone();
        if self.tree.tests.insert(path, test).is_some_and(|other| other.origin != origin) {
            return Err(format!("two tests of one folder are called {name}"));
        } else if self.tree.tests.len() > MOST_TESTS {
            return Err(format!("it describes more than {MOST_TESTS} tests"));
        }
        Ok(())
    }
}
