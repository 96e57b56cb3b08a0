//! A problem of DMOJ, as its `init.yml` describes it.

mod cases;
mod checker;
mod comparisons;
mod data;
mod programs;
mod solutions;

use std::path::Path;

use data::DataFiles;
use yaml_rust2::Yaml;

use super::yaml::{self, Version, entries, is_given};
use super::{MOST_OUTPUT, Package, PackageError, PointsRule, Severity, UnstatedLimits};
use crate::files::read_text;
use crate::model::ContestFiles;
use crate::text::quoted;

const MANIFEST: &str = "init.yml";

/// The keys that may stand on a test, on its batch or at the top.
const TEST_KEYS: &str = "batched dependencies points in out checker generator generator_args \
    generator_in binary_data output_limit_length output_prefix_length wall_time_factor \
    short_circuit";
const TOP_KEYS: &str = "archive test_cases pretest_test_cases symlinks hints unbuffered validator \
    custom_judge signature_grader interactive";

pub(super) fn is_package(folder: &Path) -> bool {
    is_manifest(&folder.join(MANIFEST))
}

/// Other tools have an `init.yml` too. Any one of several keys will do, as another may be misspelt.
pub(super) fn is_manifest(file: &Path) -> bool {
    let text = read_text(file).unwrap_or_default().to_lowercase();
    let is_key = |line: &str| {
        ["test_cases", "pretest_test_cases", "archive:", "checker:"]
            .iter()
            .any(|key| line.starts_with(key))
    };
    text.split(['\n', '\r']).any(is_key)
        || (text.starts_with('{') && text.contains("test_cases"))
        || ["in", "out"].iter().all(|key| has_key(&text, key))
}

/// Whether a map at any depth seems to have this key.
fn has_key(text: &str, key: &str) -> bool {
    let mut words = text.split(|letter: char| letter.is_whitespace() || "{,".contains(letter));
    words.any(|word| word.strip_suffix(':') == Some(key))
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = package.file(MANIFEST);
    let problem = yaml::read_as(Version::V1_1, &package, &manifest)?;
    let problem = checked(&mut package, problem, &[TOP_KEYS, TEST_KEYS].join(" "));
    if let Err(why) = read_problem(&mut package, &problem) {
        package.refuse(&manifest, why);
    }
    Ok(package)
}

fn read_problem(package: &mut Package, problem: &Yaml) -> Result<(), String> {
    let manifest = package.file(MANIFEST);
    for (key, what) in [
        ("custom_judge", "a grader in Python"),
        ("signature_grader", "a solution that is only some functions"),
    ] {
        if is_given(&problem[key]) {
            return Err(format!("`{key}`, for {what}, is not supported"));
        }
    }
    if is_given(&problem["interactive"]) {
        let why = "DMOJ's `interactive` is not supported; `--interactor` runs one that flushes its output and follows testlib";
        package.report(Severity::NeedsChecker, &manifest, why);
    }
    if is_given(&problem["validator"]) {
        package.defect(
            &manifest,
            "`verify` cannot run DMOJ's `validator`; remove it, and give `--spec`",
        );
    }
    if yaml::words(&problem["hints"]).iter().any(|hint| hint == "nobigmath") {
        package.solutions.options.restrictions.unenforced_on_jvm = Some("nobigmath");
    }
    package.limits.output = Some(Config(&[problem]).output_limit()?);
    package.limits.unstated = UnstatedLimits::OnJudgesSite;
    package.judging.contest_files = linked_streams(&problem["symlinks"])?;

    let data = DataFiles::open(package, &problem["archive"])?;
    package.scoring.groups = Some(cases::read(package, problem, &data)?);
    package.scoring.rule = PointsRule::ByGroups { lower_is_better: false };
    solutions::read(package);
    Ok(())
}

/// A link to a standard stream lets a solution open that stream as a file, if it likes.
fn linked_streams(links: &Yaml) -> Result<ContestFiles, String> {
    let (mut input, mut output) = (None, None);
    for (name, target) in entries(links) {
        match yaml::scalar(target).as_deref() {
            Some("/dev/stdin") if input.is_none() => input = Some(name),
            Some("/dev/stdout") if output.is_none() => output = Some(name),
            _ => {
                let supported = "only one to /dev/stdin and one to /dev/stdout are";
                return Err(format!("the link {} is not supported; {supported}", quoted(name)));
            }
        }
    }
    Ok(ContestFiles { are_optional: true, ..ContestFiles::new(input, output)? })
}

/// The map with its keys in lower case. Those that are not understood are reported.
fn checked(package: &mut Package, mut map: Yaml, keys: &str) -> Yaml {
    let manifest = package.file(MANIFEST);
    if let Some(map) = map.as_mut_hash() {
        // A key that is refused must not also be reported as one that is not known.
        map.retain(|key, _| {
            let key = key.as_str().unwrap_or_default();
            let is_refused = key.ends_with('+') || key == "<<";
            if is_refused {
                let why = "is not supported, as it computes or merges other keys; write those out";
                package.refuse(&manifest, format_args!("the key {} {why}", quoted(key)));
            }
            !is_refused
        });
    }
    yaml::checked(package, &manifest, map, keys)
}

/// The maps that apply to a test or a batch, from the outermost to its own. A test takes each key
/// that it lacks from its batch, or else from the top.
#[derive(Clone, Copy)]
struct Config<'a>(pub &'a [&'a Yaml]);

impl<'a> Config<'a> {
    pub fn get(self, key: &str) -> &'a Yaml {
        let mut values = self.0.iter().rev().map(|map| &map[key]);
        values.find(|value| !value.is_badvalue()).unwrap_or(&Yaml::Null)
    }

    pub fn output_limit(self) -> Result<u64, String> {
        match self.get("output_limit_length") {
            Yaml::Null => Ok(24 << 20),
            value => (yaml::number(value).map(|bytes| bytes as u64))
                .filter(|&bytes| bytes <= MOST_OUTPUT)
                .ok_or(format!("`output_limit_length` must be a number up to {MOST_OUTPUT}")),
        }
    }

    pub fn points(self) -> Result<f64, String> {
        match self.get("points") {
            Yaml::Null => Ok(1.0),
            value => yaml::points(value),
        }
    }
}
