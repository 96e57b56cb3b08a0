//! The tests under `data/`, with the settings that each inherits from its folders.

use std::path::{Path, PathBuf};

use yaml_rust2::Yaml;

use super::format::{Format, listing};
use super::yaml::{self, is_given, scalar, words};
use super::{flags, keys};
use crate::files::{self, has_extension, name_of};
use crate::model::{FileForm, PackageDetails};
use crate::package::{Package, PackageError};

/// A link that leads back up would otherwise be followed for ever.
const DEEPEST: usize = 16;

/// BAPCtools keeps the settings of `data/` here, and writes them out only when it generates tests.
const GENERATORS: &str = "generators/generators.yaml";

/// One folder of tests.
pub(super) struct Folder {
    /// Its path from `data`.
    pub name: String,
    pub settings_file: PathBuf,
    pub settings: Yaml,
    pub members: Vec<FolderMember>,
}

pub(super) enum FolderMember {
    Test(usize),
    Folder(Folder),
}

/// The settings files that apply to a test or a folder, from the outermost to the nearest.
pub(super) type Inherited<'a> = [(&'a Path, &'a Yaml)];

/// The nearest value of any of these keys, and its file.
pub(super) fn nearest<'a>(
    inherited: &Inherited<'a>,
    keys: &[&str],
) -> Option<(&'a Path, &'a Yaml)> {
    inherited.iter().rev().find_map(|&(file, settings)| {
        Some((file, keys.iter().map(|key| &settings[*key]).find(|value| !value.is_badvalue())?))
    })
}

pub(super) fn read(package: &mut Package, format: &Format) -> Result<Folder, PackageError> {
    let root = read_folder(package, format, &package.path.join("data"), &[])?;
    if !package.path.join("data/secret").exists() && package.path.join(GENERATORS).exists() {
        let why = "the tests that it describes are not in data/secret; `bt generate` makes them";
        package.note(&package.path.join(GENERATORS), why);
    }
    Ok(root)
}

/// A folder's settings, and the file that they come from.
fn read_settings(package: &mut Package, folder: &Path) -> Result<(PathBuf, Yaml), PackageError> {
    let names = ["test_group.yaml", "testdata.yaml"];
    let own = names.iter().map(|name| folder.join(name)).find(|file| file.exists());
    let generators = package.path.join(GENERATORS);
    let lacks_tests = folder == package.path.join("data") && !folder.join("secret").exists();
    if own.is_none() && lacks_tests && generators.exists() {
        let all = yaml::read(package, &generators)?;
        let settings = names.iter().map(|name| &all[*name]).find(|value| is_given(value));
        let settings = settings.cloned().unwrap_or(Yaml::Null);
        let settings = keys::checked(package, &generators, settings, keys::TESTS);
        return Ok((generators, settings));
    }
    let file = own.unwrap_or(folder.join(names[1]));
    keys::read(package, &file, keys::TESTS).map(|settings| (file, settings))
}

fn read_folder(
    package: &mut Package,
    format: &Format,
    path: &Path,
    above: &Inherited,
) -> Result<Folder, PackageError> {
    let data = package.path.join("data");
    let stem_of = |path: &Path| name_of(path.strip_prefix(&data).unwrap_or(path));
    let (settings_file, settings) = read_settings(package, path)?;
    let inherited = [above, &[(settings_file.as_path(), &settings)]].concat();
    let mut members = Vec::new();
    // Tests come in the order of their names without an extension, as plain text and not as numbers.
    let mut paths = listing(path);
    paths.sort_by_cached_key(|path| {
        if path.is_dir() { path.clone().into_os_string() } else { path.with_extension("").into() }
    });
    for entry in paths.iter().filter(|entry| **entry != settings_file) {
        let has_input = || entry.with_extension("in").is_file();
        if above.is_empty() && !entry.ends_with("sample") && !entry.ends_with("secret") {
            package.leave_out(entry, "only data/sample and data/secret hold cases");
        } else if !entry.exists() || above.len() > DEEPEST {
            package.refuse(entry, "this link leads nowhere, or back to a folder that holds it");
        } else if entry.is_dir() && !(has_extension(entry, &["files"]) && has_input()) {
            members.push(FolderMember::Folder(read_folder(package, format, entry, &inherited)?));
        } else if entry.extension().is_some_and(|extension| extension == "in") {
            members.push(FolderMember::Test(package.tests.len()));
            read_test(package, format, entry, stem_of(&entry.with_extension("")), &inherited)?;
        } else if has_extension(entry, &["ans", "in"]) && !has_input() {
            package.note(entry, "unpaired: there is no .in file of this name");
        } else if !(has_extension(entry, &["ans", "yaml", "desc", "files"]) && has_input()) {
            package.leave_out(entry, "not a test's .in or .ans file");
        }
    }
    Ok(Folder { name: stem_of(path), settings_file, settings, members })
}

fn read_test(
    package: &mut Package,
    format: &Format,
    input: &Path,
    stem: String,
    above: &Inherited,
) -> Result<(), PackageError> {
    let own_file = input.with_extension("yaml");
    let own = keys::read(package, &own_file, keys::TESTS)?;
    let inherited = [above, &[(own_file.as_path(), &own)]].concat();
    let manifest = package.path.join("problem.yaml");
    let (origin, given) = nearest(&inherited, &["output_validator_args", "output_validator_flags"])
        .unwrap_or((&manifest, &Yaml::Null));
    let given = flags::by_validator(given);
    if package.checkers.len() > 1 && given.iter().any(|(name, _)| !name.is_empty()) {
        let why = "choosing among several output validators by name is not supported";
        package.refuse_without_checker(origin, why);
    }
    let mut checker_args = format.validator_flags.clone();
    checker_args.extend(given.into_iter().flat_map(|(_, flags)| flags));
    let mut settings = Default::default();
    if !format.has_custom_validator {
        let faults;
        (settings, faults) = flags::comparison(&std::mem::take(&mut checker_args));
        faults.iter().for_each(|fault| package.refuse_without_checker(origin, fault));
    }

    let files = Some(input.with_extension("files")).filter(|folder| folder.is_dir());
    let details = PackageDetails { checker_args, files, ..PackageDetails::default() };
    let mut case =
        package.case_of_files([input, &input.with_extension("ans")], FileForm::Raw, details);
    let in_file = || files::read_text(&input.with_extension("desc")).ok();
    case.description = scalar(&own["description"]).or_else(in_file).map(|text| text.trim().into());
    case.settings = settings;
    let value = |keys| nearest(&inherited, keys).map_or(&Yaml::Null, |(_, value)| value);
    let args = words(value(&["args"]));
    case.args = is_given(value(&["args"])).then(|| args.clone().into());
    let mut validator_args =
        flags::by_validator(value(&["input_validator_args", "input_validator_flags"]));
    validator_args.iter_mut().for_each(|(_, flags)| flags.extend_from_slice(&args));
    package.add_test(input, stem, case).validator_args = validator_args;
    Ok(())
}
