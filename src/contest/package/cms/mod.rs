//! A batch task of CMS, in the layout that its loader calls Italian.

mod scoring;

use std::path::{Path, PathBuf};
use std::time::Duration;

use yaml_rust2::Yaml;

use super::label::ACCEPTED;
use super::yaml::{self, Version, is_given};
use super::{
    ExpectedResult, LabelledSolution, Package, PackageError, PointsRule, Severity, Side, Test,
    TimeBound,
};
use crate::files::{absolute, entries_of, has_extension, read_text};
use crate::model::{Compare, ContestFiles, FileForm, PairDetails, Protocol};
use crate::text::counted;
use crate::toolchain::{BuildPurpose, LinkedGrader, Sources};

/// The keys of `task.yaml`. Most are for the contest's web site, and change no mark.
const KEYS: &str = "name nome_breve title nome version primary_language time_limit timeout \
    memory_limit memlimit n_input infile outfile total_value score_type score_type_parameters \
    score_precision score_mode public_testcases risultati feedback_level output_only \
    output_only_testcases output_optional_testcases num_processes user_io token_mode \
    token_max_number token_min_interval token_gen_initial token_gen_number token_gen_interval \
    token_gen_max token_gen_time token_initial token_total token_max max_submission_number \
    max_user_test_number min_submission_interval min_user_test_interval difficulty syllabuslevel";

const HEADERS: &[&str] = &["h", "hpp", "hh"];

/// An older contest keeps each task's file beside its folder, under the folder's name.
fn manifest_of(folder: &Path) -> Option<PathBuf> {
    let mut own = ["task.yaml", "task.yml"].map(|name| folder.join(name)).into_iter();
    if let Some(own) = own.find(|file| file.is_file()) {
        return Some(own);
    }
    if !folder.join("input/input0.txt").is_file() {
        return None;
    }
    Some(folder.join(format!("../{}.yaml", absolute(folder).file_name()?.display())))
}

/// Other tools have a `task.yaml` too.
pub(super) fn is_package(folder: &Path) -> bool {
    let Some(manifest) = manifest_of(folder).filter(|it| it.is_file()) else { return false };
    let text = read_text(&manifest).unwrap_or_default().to_lowercase();
    ["n_input", "time_limit", "memlimit", "output_only"].iter().any(|key| text.contains(key))
        || ["gen/GEN", "input/input0.txt"].iter().any(|name| folder.join(name).is_file())
}

pub(super) fn read(mut package: Package) -> Result<Package, PackageError> {
    let manifest = manifest_of(package.root()).unwrap_or_default();
    // Only the links within the package's folder have been checked.
    if manifest.is_symlink() && manifest.parent() != Some(package.root()) {
        package.refuse(&manifest, "this is a link; copy the file into the package as task.yaml");
        return Ok(package);
    }
    let task = yaml::read_as(Version::V1_1, &package, &manifest)?;
    let task = yaml::checked(&mut package, &manifest, task, KEYS);
    if let Some(name) = yaml::scalar(either(&task, ["name", "nome_breve"])) {
        package.name = name;
    }
    if let Err(why) = read_task(&mut package, &task) {
        package.refuse(&manifest, why);
    }
    Ok(package)
}

/// The value under a key's English name, or else under its older one.
fn either<'a>(task: &'a Yaml, [key, older]: [&str; 2]) -> &'a Yaml {
    if is_given(&task[key]) { &task[key] } else { &task[older] }
}

fn read_task(package: &mut Package, task: &Yaml) -> Result<(), String> {
    if !task.is_hash() {
        return Err("it has no keys".to_owned());
    }
    let has_outputs = |key: &&str| yaml::scalar(&task[*key]).is_some_and(|it| !it.is_empty());
    if yaml::is_true(&task["output_only"])
        || ["output_only_testcases", "output_optional_testcases"].iter().any(has_outputs)
    {
        return Err("an output-only task is not supported; only CMS's batch tasks are".to_owned());
    }
    if find_program(package, ["check/manager", "cor/manager"]).is_some() {
        return Err("a communication task is not supported; only CMS's batch tasks are".to_owned());
    }
    read_limits(package, task)?;
    let file = |key, usual: &str| match &task[key] {
        Yaml::BadValue => Some(usual.to_owned()),
        value => yaml::scalar(value).filter(|name| !name.is_empty()),
    };
    package.judging.contest_files =
        ContestFiles::new(file("infile", "input.txt"), file("outfile", "output.txt"))?;
    package.settings.compare = Some(Compare::LineTokens);
    package.judging.protocol = Protocol::Cms;
    // Read as testlib's, a checker that is written for CMS would pass everything.
    package.judging.assumed_protocol = Some(Protocol::Cms);
    package.judging.checkers.extend(find_program(package, ["check/checker", "cor/correttore"]));
    let mut of_checker = ["check", "cor"].into_iter().flat_map(|it| entries_of(&package.file(it)));
    let source = of_checker.find(|it| has_extension(it, &["cpp", "cc", "c", "py", "rs", "pas"]));
    if let Some(source) = source.filter(|_| package.judging.checkers.is_empty()) {
        let why = "it would not be used; call it check/checker with its extension, or remove it";
        package.report(Severity::NeedsChecker, &source, why);
    }
    read_solutions(package);

    let root = scoring::groups(package, task)?;
    read_tests(package, root.tests)?;
    package.scoring.groups = Some(root.group);
    package.scoring.rule = PointsRule::ByGroups { lower_is_better: false };
    let decimals = yaml::number(&task["score_precision"]).unwrap_or(0.0);
    package.scoring.decimals = Some(decimals.clamp(0.0, 9.0) as i32);
    Ok(())
}

fn read_limits(package: &mut Package, task: &Yaml) -> Result<(), String> {
    let amount = |keys: [&str; 2]| match either(task, keys) {
        value if !is_given(value) => Ok(None),
        value => match yaml::number(value) {
            Some(amount @ 1e-3..1e7) => Ok(Some(amount)),
            _ => Err(format!("`{}` is not a positive number", keys[0])),
        },
    };
    package.settings.time_limit = amount(["time_limit", "timeout"])?.map(Duration::from_secs_f64);
    let mebibytes = amount(["memory_limit", "memlimit"])?;
    package.settings.memory_limit = mebibytes.map(|it| (it * f64::from(1 << 20)) as u64);
    Ok(())
}

/// A source is preferred to the executable beside it, which was built for the judge's machine.
fn find_program(package: &Package, names: [&str; 2]) -> Option<Sources> {
    let spellings = names.iter().flat_map(|name| {
        ["cpp", "cc", "c", "py", "rs", "", "pas"].map(|it| Path::new(name).with_extension(it))
    });
    // A program in any other language is found too, so that it is refused and not passed over.
    let others = names.map(|name| package.file(name)).into_iter().flat_map(|wanted| {
        let beside = entries_of(crate::files::folder_of(&wanted)).into_iter();
        beside.filter(move |it| it.file_stem() == wanted.file_name() && !has_extension(it, HEADERS))
    });
    let path =
        spellings.map(|name| package.file(name)).chain(others).find(|path| path.is_file())?;
    Some(package.program(path))
}

fn read_solutions(package: &mut Package) {
    package.solutions.folder = "sol";
    let folder = package.file(package.solutions.folder);
    let mut files = entries_of(&folder);
    files.retain(|it| it.extension().is_some() && !has_extension(it, HEADERS) && it.is_file());
    files.sort();
    let is_named = |path: &Path, names: &[&str]| {
        path.file_stem().is_some_and(|stem| names.iter().any(|name| stem == *name))
    };
    let graders = Vec::from_iter(files.extract_if(.., |it| is_named(it, &["grader"])));
    package.solutions.own_macro = Some("EVAL");
    let options = &mut package.solutions.options;
    options.purpose = BuildPurpose::Submission;
    options.compiler.c_options = vec!["-DEVAL".to_owned()];
    if !graders.is_empty() {
        let module = crate::files::portable_name(&package.name);
        options.additions.grader = Some(LinkedGrader { files: graders, module });
        options.entry_point = Some("grader".to_owned());
        options.additions.header_folders = vec![folder];
    }
    for path in files {
        // The format has no labels, but CMS's own tool makes the answers with this solution.
        if is_named(&path, &["solution", "soluzione"]) {
            package.solutions.labelled.push(LabelledSolution {
                is_accepted: true,
                time_bounds: vec![TimeBound::on_all_cases(Side::Lower)],
                ..LabelledSolution::new(
                    package.solution(path),
                    "accepted",
                    ExpectedResult::Overall(ACCEPTED),
                )
            });
        } else {
            let why = "is not verified, as only `solution` and `soluzione` are known to be right";
            package.findings.add(Severity::Unlabelled, format!("{} {why}", package.show(&path)));
        }
    }
}

fn read_tests(package: &mut Package, count: usize) -> Result<(), String> {
    let root = package.location.path.clone();
    let files_of =
        |number| ["input", "output"].map(|it| root.join(format!("{it}/{it}{number}.txt")));
    let tests = counted(count, "test");
    if let Some(absent) = (0..count).flat_map(files_of).find(|file| !file.is_file()) {
        return Err(format!(
            "it has {tests}, but {} is missing; generate the tests first, with `cmsMake` or task-maker",
            package.show(&absent)
        ));
    }
    for number in 0..count {
        let [input, answer] = files_of(number);
        let details = PairDetails::default();
        let case = package.case_of_files([&input, &answer], FileForm::Raw, details);
        let test = package.test(&input, scoring::code_name(number), case);
        package.tests.push(Test { is_sample: Some(false), ..test });
    }
    let [surplus, _] = files_of(count);
    if surplus.exists() {
        let why =
            format!("the task has only {tests}; list it in gen/GEN or `n_input`, or remove it");
        package.report(Severity::MissingTests, &surplus, why);
    }
    Ok(())
}
