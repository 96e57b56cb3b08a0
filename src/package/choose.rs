//! Picks the tests that belong to a solution, where a folder holds those of several problems.

use std::path::Path;

use super::{Kind, Package, Test};
use crate::files::{absolute, entries_of, file_stem, folder_of, name_of};

/// The index of the solution's package, and the indices of its tests if those are only some.
///
/// `is_source` tells source files from others. With `is_given`, the user has named the tests, and
/// so they are not narrowed down. The error says why no choice can be made.
pub(crate) fn choose_for(
    solution: &Path,
    packages: &[Package],
    is_given: bool,
    is_source: &dyn Fn(&Path) -> bool,
) -> Result<(usize, Option<Vec<usize>>), String> {
    let (whole, name) = (absolute(solution), stem(solution));
    let all = || 0..packages.len();
    let names = [name, stem(folder_of(&whole))];
    // The first clue that fits any package decides.
    let clues: [&dyn Fn(&Package) -> bool; 5] = [
        &|it| it.source_file.as_ref() == Some(&whole),
        &|it| it.source_file.as_ref().is_some_and(|file| file.file_name() == whole.file_name()),
        &|it| it.is_from_contest() && whole.starts_with(absolute(&it.path)),
        &|it| it.kind != Kind::Pairs && names.contains(&stem(it.name.as_ref())),
        &|it| it.source_file.is_none() || (is_given && packages.len() == 1),
    ];
    let mut fitting =
        clues.iter().map(|fits| Vec::from_iter(all().filter(|&at| fits(&packages[at]))));
    let candidates = fitting.find(|found| !found.is_empty()).unwrap_or_default();
    match candidates[..] {
        [only] if is_given || packages[only].kind != Kind::Pairs => Ok((only, None)),
        [only] => narrowed(solution, &packages[only], is_source).map(|tests| (only, tests)),
        _ => {
            let listed = if candidates.is_empty() { all().collect() } else { candidates };
            let choice = |&at: &usize| match packages[at].kind {
                // These have no path of their own, as they lie among the others.
                Kind::Scenarios | Kind::Pairs => format!("\n  --problem {}", packages[at].name),
                _ => format!("\n  --tests {}", packages[at].shown_as),
            };
            let choices: String = listed.iter().take(20).map(choice).collect();
            let name = name_of(solution);
            Err(format!("it is not clear which tests are for {name}; choose with one of{choices}"))
        }
    }
}

fn stem(path: &Path) -> String {
    file_stem(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// Whether a test is named after a source, as `a/1.in`, `a.in`, `a2.in` and `a-big.in` are after `a.cpp`.
fn is_named_after(test: &Test, source: &str) -> bool {
    let parts: Vec<String> = test.stem.split('/').map(file_stem).collect();
    let Some((last, folders)) = parts.split_last() else { return false };
    // `1.in` is the first test, and has nothing to do with a source called `1.cpp`.
    let ends_in_digit = source.ends_with(|c: char| c.is_ascii_digit());
    let is_number = source.bytes().all(|byte| byte.is_ascii_digit());
    let goes_on_well = |rest: &str| match rest.chars().next() {
        None => !is_number,
        Some(next) => "-_".contains(next) || (next.is_ascii_digit() && !ends_in_digit),
    };
    folders.iter().any(|folder| folder == source)
        || last.strip_prefix(source).is_some_and(goes_on_well)
}

/// Leaves out the tests that belong to another source: those named after one beside the solution,
/// and those in a neighbouring folder that has a source of its own.
fn narrowed(
    solution: &Path,
    package: &Package,
    is_source: &dyn Fn(&Path) -> bool,
) -> Result<Option<Vec<usize>>, String> {
    let sources_in = |folder: &Path| entries_of(folder).into_iter().filter(|path| is_source(path));
    let (own, home) = (stem(solution), absolute(folder_of(solution)));
    let others: Vec<_> = sources_in(&home).map(|it| stem(&it)).filter(|it| *it != own).collect();
    let is_at_home = |test: &Test| absolute(test.file.as_ref()).starts_with(&home);
    let has_tests_at_home = package.tests.iter().any(is_at_home);
    let belongs_elsewhere = |test: &Test| {
        let has_own_source = |folder: &Path| {
            !home.starts_with(absolute(folder)) && sources_in(folder).next().is_some()
        };
        let mut folders = Path::new(&test.file).ancestors().skip(1);
        let is_another_sources =
            !is_named_after(test, &own) && others.iter().any(|other| is_named_after(test, other));
        is_another_sources
            || (has_tests_at_home && !is_at_home(test) && folders.any(has_own_source))
    };
    let kept: Vec<usize> =
        (0..package.tests.len()).filter(|&at| !belongs_elsewhere(&package.tests[at])).collect();
    match kept.len() {
        count if count == package.tests.len() => Ok(None),
        0 => Err(format!(
            "every test here is named after another source than {}; choose with `--tests FOLDER`, or `--tests . --filter TEXT`",
            name_of(solution)
        )),
        _ => Ok(Some(kept)),
    }
}
