//! Scenario files, as a package for each problem that they name.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::{Findings, Kind, Package, Severity, Test};
use crate::files;
use crate::scenario::{
    CONFIG_FILE, FileRole, Loader, SCENARIO_FOLDER, ScenarioFile, SideFileUsers, is_transcript,
};
use crate::text::folded;

/// `place` is the folder or the file that they lie in. It also gives their side files.
pub(super) fn read(
    place: &Package,
    files: &[PathBuf],
    shared_folders: &[PathBuf],
) -> (Vec<Package>, HashSet<PathBuf>) {
    let loader = Loader::for_any_problem(shared_folders);
    let empty = Package { kind: Kind::Scenarios, findings: Findings::default(), ..place.clone() };
    let (mut problems, mut broken, mut side_files) = (BTreeMap::new(), Vec::new(), HashSet::new());
    let mut users = SideFileUsers::new(place.location.path.clone(), loader);
    let scenarios =
        files.iter().filter(|path| !path.ends_with(CONFIG_FILE) && !is_transcript(path));
    let mut files = scenarios.map(|path| ScenarioFile::new(path.clone(), None)).collect();
    let mut parsed = users.leave_out_used(&mut files, &|file| loader.load(file));
    for scenario @ ScenarioFile { path, .. } in &files {
        let loaded = parsed.remove(path).unwrap_or_else(|| loader.load(scenario));
        let file = place.show(path);
        let mut warnings = loaded.warnings_in(&file);
        let used = loaded.side_files.iter().filter(|file| file.role != FileRole::Orphan);
        side_files.extend(used.map(|side_file| side_file.path.to_path_buf()));
        // Other TOML files, such as Cargo.toml, are not broken scenarios.
        let is_meant_as_scenario = || {
            path.iter().any(|part| part == SCENARIO_FOLDER)
                || files::read_text(path).is_ok_and(|text| text.to_lowercase().contains("problem"))
        };
        for entry in loaded.entries {
            let stem = file.trim_end_matches(".toml").to_owned();
            let test = Test::new(file.clone(), stem, entry.case);
            let test = Test { label: entry.label, skip: entry.skip, ..test };
            if let Some(name) = entry.problem {
                let new = |name: &String| Package { name: name.clone(), ..empty.clone() };
                let package = problems.entry(folded(&name)).or_insert_with_key(new);
                package.tests.push(test);
                for warning in warnings.drain(..) {
                    package.findings.add(Severity::Note, warning);
                }
            } else if is_meant_as_scenario() && !users.is_used(path, &place.location.path) {
                broken.push(test);
            }
        }
    }
    // A file that is too broken to tell its problem may belong to any of them.
    if problems.is_empty() && !broken.is_empty() {
        problems.insert(String::new(), empty);
    }
    problems.values_mut().for_each(|package| package.tests.extend(broken.iter().cloned()));
    (problems.into_values().collect(), side_files)
}
