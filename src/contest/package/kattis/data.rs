//! The tests under `data/`, with the settings that each inherits from its folders.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use yaml_rust2::Yaml;

use super::generators::{Described, GENERATORS};
use super::{Format, child, companion, is_named, keys, listing};
use crate::contest::package::test_case::names_validator;
use crate::contest::package::yaml::{self, is_given, scalar, words};
use crate::contest::package::{Package, PackageError, SelfTest, Severity, Test};
use crate::exec::shell_word;
use crate::files::{self, has_extension, name_of};
use crate::model::{Expectation, FileForm, PairDetails};
use crate::text::quoted;
use crate::toolchain::Sources;

/// The names of a folder's settings, the newer one first.
pub(super) const SETTINGS: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// A link that leads back up would otherwise be followed for ever.
const DEEPEST: usize = 16;

/// The extensions of the files that are for a statement or for people, and not for judging.
const SHOWN_WITH_TESTS: &[&str] = &[
    "png",
    "jpg",
    "jpeg",
    "svg",
    "pdf",
    "hint",
    "interaction",
    "out",
    "statement",
    "download",
    "md",
];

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
    let data = child(package.root(), "data");
    let described = &Described::read(package, format);
    let root = DataReader { package, format, described }.read_folder(&data, "", &[])?;
    if !package.tests.iter().any(|test| test.stem.starts_with("secret/")) {
        let samples = shell_word(package.show(&child(&data, "sample")));
        let why = format!(
            "it has no secret tests; `judge --tests {samples}` runs the samples alone, with only the limits, tolerance and checker that you give as flags"
        );
        package.report(Severity::MissingTests, &data, why);
    }
    Ok(root)
}

struct DataReader<'a> {
    package: &'a mut Package,
    format: &'a Format,
    described: &'a Described,
}

impl DataReader<'_> {
    /// A folder's settings, and the file that they come from.
    fn read_settings(&mut self, folder: &Path) -> Result<(PathBuf, Yaml), PackageError> {
        let own = SETTINGS.iter().map(|name| child(folder, name)).find(|file| file.exists());
        let described = self.described.folders.get(folder).filter(|settings| is_given(settings));
        let (file, settings) = if let (None, Some(settings)) = (&own, described) {
            (self.package.file(GENERATORS), settings.clone())
        } else {
            let file = own.unwrap_or(folder.join(SETTINGS[1]));
            if is_named(&file, SETTINGS[0]) && child(folder, SETTINGS[1]).exists() {
                let why = "test_group.yaml takes its place; move its keys there, and remove it";
                self.package.refuse(&child(folder, SETTINGS[1]), why);
            }
            let settings = yaml::read(self.package, &file)?;
            (file, settings)
        };
        let settings = keys::checked(self.package, &file, settings, &keys::of_tests());
        Ok((file, settings))
    }

    /// `name` is the folder's path from `data`.
    fn read_folder(
        &mut self,
        path: &Path,
        name: &str,
        above: &Inherited,
    ) -> Result<Folder, PackageError> {
        let name_below =
            |own: Option<&OsStr>| name_of(&Path::new(name).join(own.unwrap_or_default()));
        let (settings_file, settings) = self.read_settings(path)?;
        let described = self.described;
        let inherited = [above, &[(settings_file.as_path(), &settings)]].concat();
        let mut members = Vec::new();
        // Tests come in the order of their names without an extension, as plain text and not as numbers.
        let mut paths = listing(path);
        paths.extend(described.within(path).filter(|entry| !entry.exists()).cloned());
        let is_folder = |path: &PathBuf| path.is_dir() || described.folders.contains_key(path);
        paths.sort_by_cached_key(|path| {
            let name = if is_folder(path) {
                path.clone().into_os_string()
            } else {
                path.with_extension("").into()
            };
            if above.is_empty() { name.to_ascii_lowercase() } else { name }
        });
        for entry in paths.iter().filter(|entry| !SETTINGS.iter().any(|name| is_named(entry, name)))
        {
            let has_input = || {
                let input = companion(entry, "in");
                input.is_file() || described.tests.contains_key(&input)
            };
            let own_name = name_below(entry.file_name());
            if !(entry.exists() || is_folder(entry) || described.tests.contains_key(entry))
                || above.len() > DEEPEST
            {
                self.package
                    .refuse(entry, "this link leads nowhere, or back to a folder that holds it");
            } else if has_extension(entry, &["yml"])
                || (has_extension(entry, &["yaml"]) && !has_input())
            {
                let why = "it would not be read, as it is not the settings of a folder or a test; rename it or remove it";
                self.package.refuse(entry, why);
            } else if above.is_empty() {
                match &*own_name.to_lowercase() {
                    name @ ("sample" | "secret") if *entry == child(path, name) => {
                        let folder = self.read_folder(entry, name, &inherited)?;
                        members.push(FolderMember::Folder(folder));
                    }
                    name @ ("invalid_input" | "invalid_inputs" | "invalid_output"
                    | "invalid_outputs" | "valid_output" | "valid_outputs") => {
                        let why = "it tests the validators, which only `verify` does";
                        self.package.report(Severity::LeftOut, entry, why);
                        self.read_self_tests(entry, name, &inherited)?;
                    }
                    // These are BAPCtools' own, for its answer validators and its other tools.
                    "invalid_answer" | "invalid_answers" | "bad" | "fuzz" | "testing_tool_test" => {
                        self.package
                            .note(entry, "it is not used, as it is no part of the package format");
                    }
                    _ if holds_inputs(entry) => {
                        let why = "only data/sample and data/secret hold cases; move its tests there, or out of data/";
                        self.package.report(Severity::MissingTests, entry, why);
                    }
                    _ => {
                        let why = "only data/sample and data/secret hold cases";
                        self.package.report(Severity::LeftOut, entry, why);
                    }
                }
            } else if is_folder(entry) && !(has_extension(entry, &["files"]) && has_input()) {
                members.push(FolderMember::Folder(self.read_folder(entry, &own_name, &inherited)?));
            } else if has_extension(entry, &["in"]) {
                members.push(FolderMember::Test(self.package.tests.len()));
                let test = self.read_test(entry, name_below(entry.file_stem()), &inherited)?;
                self.package.tests.push(test);
            } else if has_extension(entry, &["ans"]) && !has_input() {
                let why = "there is no .in file of this name; add that, or remove this";
                self.package.report(Severity::MissingTests, entry, why);
            } else if has_extension(entry, SHOWN_WITH_TESTS) {
                self.package.report(Severity::LeftOut, entry, "not a test's .in or .ans file");
            } else if !(has_extension(entry, &["ans", "yaml", "desc", "files"]) && has_input()) {
                self.package
                    .note(entry, "it is not used, as it is not a test's .in, .ans or .yaml file");
            }
        }
        Ok(Folder { name: name.to_owned(), settings_file, settings, members })
    }

    /// `kind` is the name of the folder below `data`, such as `invalid_output`.
    fn read_self_tests(
        &mut self,
        path: &Path,
        kind: &str,
        above: &Inherited,
    ) -> Result<(), PackageError> {
        let (settings_file, settings) = self.read_settings(path)?;
        let inherited = [above, &[(settings_file.as_path(), &settings)]].concat();
        for entry in listing(path) {
            if entry.is_dir() && !has_extension(&entry, &["files"]) && above.len() <= DEEPEST {
                self.read_self_tests(&entry, kind, &inherited)?;
            } else if has_extension(&entry, &["in"]) {
                let test = self.read_test(&entry, kind.to_owned(), &inherited)?;
                let output = kind
                    .contains("output")
                    .then(|| self.package.text_of(&companion(&entry, "out"), FileForm::Raw));
                let (is_valid, needs_valid_input) = (kind.starts_with("valid"), output.is_some());
                self.package.validation.self_tests.push(SelfTest {
                    test,
                    output,
                    is_valid,
                    needs_valid_input,
                });
            }
        }
        Ok(())
    }

    fn read_test(
        &mut self,
        input: &Path,
        stem: String,
        above: &Inherited,
    ) -> Result<Test, PackageError> {
        let Self { package, format, described } = self;
        let (own_file, described) = (companion(input, "yaml"), described.tests.get(input));
        let written = match described {
            Some(test) => test.settings.clone(),
            None => yaml::read(package, &own_file)?,
        };
        let own = keys::checked(package, &own_file, written, &keys::of_tests());
        let of_folders = [keys::LEGACY_SCORING, keys::NEW_SCORING].join(" ");
        let why = "only a folder has a way of scoring";
        keys::refuse_unused(package, &own_file, &own, &of_folders, why);
        let inherited = [above, &[(own_file.as_path(), &own)]].concat();
        let manifest = package.file("problem.yaml");
        let (origin, given) =
            nearest(&inherited, &["output_validator_args", "output_validator_flags"])
                .unwrap_or((&manifest, &Yaml::Null));
        let given = keys::flags_by_validator(given);
        let of_outputs = package.judging.checkers.iter().chain(&package.judging.interactor);
        for why in flags_for_nobody(&given, of_outputs) {
            package.refuse(origin, why);
        }
        if package.judging.checkers.len() > 1 && given.iter().any(|(name, _)| !name.is_empty()) {
            let why = "choosing among several output validators by name is not supported";
            package.report(Severity::NeedsChecker, origin, why);
        }
        let mut helper_args = format.validator_flags.clone();
        helper_args.extend(given.into_iter().flat_map(|(_, flags)| flags));
        let mut settings = Default::default();
        if !package.judging.has_program() {
            let faults;
            (settings, faults) = keys::comparison(&std::mem::take(&mut helper_args));
            faults.iter().for_each(|fault| package.report(Severity::NeedsChecker, origin, fault));
        }

        let files = Some(companion(input, "files")).filter(|folder| folder.is_dir());
        let details = PairDetails { helper_args, files, ..PairDetails::default() };
        let mut case =
            package.case_of_files([input, &companion(input, "ans")], FileForm::Raw, details);
        if let Some(test) = described {
            case.input = test.input.clone();
            case.expectation = Expectation::Output(test.answer.clone());
        }
        let in_file = || files::read_text(&input.with_extension("desc")).ok();
        case.description =
            scalar(&own["description"]).or_else(in_file).map(|text| text.trim().into());
        case.settings = settings;
        let value = |keys| nearest(&inherited, keys).map_or(&Yaml::Null, |(_, value)| value);
        let args = words(value(&["args"]));
        case.args = is_given(value(&["args"])).then(|| args.clone().into());
        let (origin, given) =
            nearest(&inherited, &["input_validator_args", "input_validator_flags"])
                .unwrap_or((&manifest, &Yaml::Null));
        let mut validator_args = keys::flags_by_validator(given);
        for why in flags_for_nobody(&validator_args, package.validation.validators.iter()) {
            package.defect(origin, why);
        }
        let has_flags_for_all =
            validator_args.iter().any(|(name, flags)| name.is_empty() && !flags.is_empty());
        if has_flags_for_all && package.validation.validators.is_empty() {
            package.defect(origin, "it has flags for input validators, and the package has none");
        }
        validator_args.push(Default::default());
        validator_args.iter_mut().for_each(|(_, flags)| flags.extend_from_slice(&args));
        let recipe = described.and_then(|test| test.recipe.clone());
        let is_sample = Some(stem.starts_with("sample/"));
        Ok(Test { validator_args, recipe, is_sample, ..package.test(input, stem, case) })
    }
}

fn holds_inputs(path: &Path) -> bool {
    WalkDir::new(path).into_iter().flatten().any(|entry| has_extension(entry.path(), &["in"]))
}

/// A message for each name that has flags and is no validator's.
fn flags_for_nobody<'a>(
    flags: &[(String, Vec<String>)],
    validators: impl Iterator<Item = &'a Sources>,
) -> Vec<String> {
    let stems = Vec::from_iter(validators.filter_map(|it| it.path.file_stem()?.to_str()));
    let names = flags.iter().map(|(name, _)| name).filter(|name| !name.is_empty());
    let unknown = names.filter(|name| !stems.iter().any(|stem| names_validator(name, stem)));
    unknown
        .map(|name| format!("it has flags for {}, and there is no such validator", quoted(name)))
        .collect()
}
