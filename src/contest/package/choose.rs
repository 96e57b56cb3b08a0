//! Picks the tests that a solution gets, where a folder holds those of several problems.
//!
//! Other source files are looked at only to refuse, so they never change which tests are run.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::naming::{has_label, is_anonymous, is_same_problem, is_test_of, plain_name};
use super::{Kind, Package, Test};
use crate::exec::{CommandLine, shell_word};
use crate::files::{absolute, entries_of, file_stem, folder_of, name_of};
use crate::model::Settings;
use crate::project::Project;
use crate::run::RunError;
use crate::text::{did_you_mean, folded, quoted};
use crate::toolchain::Languages;

/// The index of a package, and that of one of its tests.
type TestIndex = (usize, usize);

/// The flags that say which tests are meant.
#[derive(Clone, Copy)]
pub(crate) struct WantedTests<'a> {
    /// If the user has named none, the current folder is searched.
    pub place: Option<&'a Path>,
    pub problem: Option<&'a str>,
}

/// What has been found, and what the user has said of it.
pub(crate) struct Chooser<'a> {
    packages: &'a [Package],
    wanted: WantedTests<'a>,
    /// The problems that have a table in `casebook.toml`, each with the file of its `program`.
    tables: Vec<(&'a str, Option<PathBuf>)>,
    languages: &'a Languages,
    /// For each folder that has been looked at, the tests that are named after its sources. A class's
    /// folder would otherwise be read once for each student.
    for_sources: RefCell<HashMap<PathBuf, BTreeSet<TestIndex>>>,
}

/// The tests of one problem, which may come from several places.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Choice {
    packages: Vec<usize>,
    tests: BTreeSet<TestIndex>,
    /// The problem's name, by which its table in `casebook.toml` is found.
    name: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ChoiceError {
    #[error("found no problem {} in {place}; {advice}", quoted(name))]
    NoSuchProblem { name: String, place: String, advice: String },
    #[error("it is not clear which tests are for {solution}; choose with one of{flags}")]
    SeveralProblems { solution: String, flags: String },
    #[error(
        "every test here is named after another source than {solution}; choose with `--problem NAME` or `--tests PATH`"
    )]
    AllForOthers { solution: String },
}

impl From<ChoiceError> for RunError {
    fn from(error: ChoiceError) -> Self {
        Self::Refused(error.to_string())
    }
}

impl<'a> Chooser<'a> {
    pub fn new(project: &'a Project, packages: &'a [Package], wanted: WantedTests<'a>) -> Self {
        // Under `stress`, the flag has taken the place of every problem's own program.
        let is_own = project.flags.commands.program.is_none();
        let mut tables = Vec::new();
        for problem in project.problems().filter(|problem| problem.has_table) {
            let program = problem.commands.program.as_ref().filter(|_| is_own);
            tables.push((&*problem.name, program.map(named_file)));
        }
        let languages = &project.languages;
        Self { packages, wanted, tables, languages, for_sources: RefCell::default() }
    }

    pub fn choose(&self, solution: &Path) -> Result<Choice, ChoiceError> {
        let mut tests = match self.wanted.problem {
            Some(name) => self.of_problem(name)?,
            None => self.of_solution(solution)?,
        };
        // A package that has no tests is still chosen, so that its own faults can be told.
        let mut packages: Vec<usize> = tests.iter().map(|&(package, _)| package).collect();
        packages.dedup();
        tests.retain(|&(package, test)| test < self.packages[package].tests.len());
        if !self.are_one_problem(&packages, &self.names_of(solution)) {
            let flags = packages.iter().take(20).map(|&at| self.flag_for(at, &packages));
            let flags = flags.map(|flag| format!("\n  {flag}")).collect();
            return Err(ChoiceError::SeveralProblems { solution: name_of(solution), flags });
        }
        let name = self.problem_name(solution, &packages, &tests);
        Ok(Choice { packages, tests, name })
    }

    /// How many of the tests that were found a choice leaves out.
    pub fn left_out(&self, choice: &Choice) -> usize {
        let nearby =
            self.matching(|package, test| !package.location.lies_elsewhere && test.is_some());
        nearby.difference(&choice.tests).count()
    }

    /// A package without tests is asked about as a whole, with `None`.
    fn matching(&self, is_wanted: impl Fn(&Package, Option<&Test>) -> bool) -> BTreeSet<TestIndex> {
        let mut found = BTreeSet::new();
        for (at, package) in self.packages.iter().enumerate() {
            let indices = 0..package.tests.len().max(1);
            let wanted = indices.filter(|&index| is_wanted(package, package.tests.get(index)));
            found.extend(wanted.map(|index| (at, index)));
        }
        found
    }

    fn loose(&self, is_wanted: impl Fn(&Test) -> bool) -> BTreeSet<TestIndex> {
        self.matching(|package, test| package.kind == Kind::Pairs && test.is_some_and(&is_wanted))
    }

    /// The tests of the scenarios, packages and Companion files that have this name.
    fn problems_named(&self, name: &str) -> BTreeSet<TestIndex> {
        self.matching(|package, _| {
            package.kind != Kind::Pairs
                && package.location.source_file.is_none()
                && (is_same_problem(&package.name, name) || has_label(&package.name, name))
        })
    }

    fn of_problem(&self, name: &str) -> Result<BTreeSet<TestIndex>, ChoiceError> {
        let mut tests = self.matching(|package, _| folded(&package.name) == folded(name));
        if tests.is_empty() {
            tests = self.problems_named(&file_stem(name));
        }
        if !self.has_package(&tests) {
            tests.extend(self.loose(|test| is_test_of(test, &file_stem(name))));
        }
        if tests.is_empty() && self.has_table(name) {
            tests = self.loose(|_| true);
        }
        if tests.is_empty() {
            return Err(ChoiceError::NoSuchProblem {
                name: name.to_owned(),
                place: name_of(self.wanted.place.unwrap_or(".".as_ref())),
                advice: did_you_mean(name, self.packages.iter().map(|it| it.name.as_str())),
            });
        }
        Ok(tests)
    }

    fn of_solution(&self, solution: &Path) -> Result<BTreeSet<TestIndex>, ChoiceError> {
        let whole = absolute(solution);
        let all: Vec<usize> = (0..self.packages.len()).collect();
        if self.wanted.place.is_some() && self.are_one_problem(&all, &[]) {
            return Ok(self.matching(|_, _| true));
        }
        let around = self.matching(|package, _| package.holds(&whole));
        if !around.is_empty() {
            return Ok(around);
        }
        let at_home = self.at_home(&whole);
        let mut named = self.recorded_for(&whole);
        let mut loose = BTreeSet::new();
        for name in self.names_of(solution) {
            named.extend(self.problems_named(&name));
            loose.extend(self.loose(|test| is_test_of(test, &name)));
        }
        if !loose.is_disjoint(&at_home) {
            loose.retain(|test| at_home.contains(test));
        }
        if !loose.is_empty() {
            // A contest package says all that there is to say, and loose tests are often its samples.
            return Ok(if self.has_package(&named) { named } else { &named | &loose });
        }
        if named.is_empty() {
            named = self.problems_named(&plain_name(folder_of(&whole)));
        }
        if self.has_package(&named) {
            return Ok(named);
        }
        let own = &named | &at_home;
        if own.is_empty() {
            return self.unless_all_for_others(solution, self.nearby());
        }
        // Adding a case must not take `1.in` away from the solution that has been getting it.
        let own = &own | &self.loose(is_anonymous);
        if named.is_empty() { self.unless_all_for_others(solution, own) } else { Ok(own) }
    }

    /// The problems that `casebook.toml` gives this solution, and its own name.
    fn names_of(&self, solution: &Path) -> Vec<String> {
        if let Some(name) = self.wanted.problem {
            return vec![file_stem(name)];
        }
        let is_it = |file: &PathBuf| absolute(file) == absolute(solution);
        let solved = self.tables.iter().filter(|(_, file)| file.as_ref().is_some_and(is_it));
        solved.map(|(name, _)| file_stem(name)).chain([plain_name(solution)]).collect()
    }

    /// The tests that cph keeps for this source, which may have been moved since.
    fn recorded_for(&self, source: &Path) -> BTreeSet<TestIndex> {
        let exact =
            self.matching(|package, _| package.location.source_file.as_deref() == Some(source));
        if !exact.is_empty() {
            return exact;
        }
        let has_its_name = |file: &PathBuf| file.file_name() == source.file_name();
        self.matching(|package, _| package.location.source_file.as_ref().is_some_and(has_its_name))
    }

    /// The loose tests in the nearest subfolder that holds both the solution and some tests.
    fn at_home(&self, solution: &Path) -> BTreeSet<TestIndex> {
        let here = absolute(".".as_ref());
        let subfolders = solution.ancestors().take_while(|it| it.starts_with(&here) && *it != here);
        let within = |folder| self.loose(|test| absolute(test.file.as_ref()).starts_with(folder));
        subfolders.map(within).find(|tests| !tests.is_empty()).unwrap_or_default()
    }

    /// The tests in or under the current folder, or the project's scenarios if there are none.
    fn nearby(&self) -> BTreeSet<TestIndex> {
        let has_answers = |package: &Package| {
            !package.location.lies_elsewhere
                && (package.kind != Kind::Pairs || package.tests.iter().any(Test::has_answer))
        };
        let has_tests_here = self.packages.iter().any(has_answers);
        self.matching(|package, _| {
            package.location.source_file.is_none()
                && !(package.location.lies_elsewhere && has_tests_here)
        })
    }

    fn unless_all_for_others(
        &self,
        solution: &Path,
        tests: BTreeSet<TestIndex>,
    ) -> Result<BTreeSet<TestIndex>, ChoiceError> {
        if tests.is_empty()
            || (self.wanted.place.is_none() && tests.is_subset(&self.for_others(solution)))
        {
            return Err(ChoiceError::AllForOthers { solution: name_of(solution) });
        }
        Ok(tests)
    }

    fn named_after_sources(&self, folder: &Path) -> BTreeSet<TestIndex> {
        let sources = entries_of(folder).into_iter().filter(|path| self.languages.is_source(path));
        let mut tests = BTreeSet::new();
        for name in sources.map(|path| plain_name(&path)) {
            tests.extend(self.problems_named(&name));
            tests.extend(self.loose(|test| is_test_of(test, &name)));
        }
        tests
    }

    /// The tests that are named after the sources around this one.
    fn for_others(&self, solution: &Path) -> BTreeSet<TestIndex> {
        let mut for_sources = self.for_sources.borrow_mut();
        let known = for_sources.entry(folder_of(solution).to_owned());
        let mut for_others = known.or_insert_with_key(|it| self.named_after_sources(it)).clone();
        // In a layout such as `a/main.cpp` and `b/main.cpp`, the folders carry the names.
        let whole = absolute(solution);
        let has_namesake = |folder: &Path| {
            let namesake = absolute(&folder.join(solution.file_name().unwrap_or_default()));
            !whole.starts_with(absolute(folder)) && namesake.is_file()
        };
        for_others.extend(self.loose(|it| Path::new(&it.file).ancestors().any(has_namesake)));
        for_others
    }

    fn has_package(&self, tests: &BTreeSet<TestIndex>) -> bool {
        tests.iter().any(|&(at, _)| self.packages[at].is_from_contest())
    }

    fn has_table(&self, name: &str) -> bool {
        self.tables.iter().any(|(known, _)| folded(known) == folded(name))
    }

    /// Loose tests go with any problem's, and so do those that have one of the solution's `names`.
    fn are_one_problem(&self, packages: &[usize], names: &[String]) -> bool {
        let packages: Vec<&Package> = packages.iter().map(|&at| &self.packages[at]).collect();
        let has_own_name = |package: &&&Package| {
            package.kind != Kind::Pairs
                && !names.iter().any(|name| is_same_problem(&package.name, name))
        };
        packages.len() == 1
            || (!packages.iter().any(|package| package.is_from_contest())
                && packages.iter().filter(has_own_name).count() <= 1)
    }

    /// The flag that chooses one package among others.
    fn flag_for(&self, at: usize, among: &[usize]) -> String {
        let package = &self.packages[at];
        let is_namesake = |&other: &usize| other != at && self.packages[other].name == package.name;
        // Scenarios and loose tests have no path of their own, as they lie among the others.
        match package.kind {
            Kind::Scenarios | Kind::Pairs if !among.iter().any(is_namesake) => {
                format!("--problem {}", shell_word(&package.name))
            }
            Kind::Scenarios | Kind::Pairs => {
                format!("--tests {}", shell_word(name_of(common_folder(package))))
            }
            _ => format!("--tests {}", shell_word(package.to_string())),
        }
    }

    /// Scenarios say which problem they are of. For other tests, a name that has a table is preferred.
    fn problem_name(
        &self,
        solution: &Path,
        chosen: &[usize],
        tests: &BTreeSet<TestIndex>,
    ) -> String {
        let mut packages: Vec<&Package> = chosen.iter().map(|&at| &self.packages[at]).collect();
        packages.sort_by_key(|it| (it.kind != Kind::Scenarios, it.kind == Kind::Pairs));
        let mut names: Vec<String> = packages.iter().map(|it| it.name.clone()).collect();
        let usual = names[0].clone();
        if packages[0].kind == Kind::Scenarios {
            names.truncate(packages.iter().filter(|it| it.kind == Kind::Scenarios).count());
        } else if !packages[0].is_from_contest() {
            let names_all = |name: &&str| {
                tests.is_subset(&self.loose(|test| is_test_of(test, &file_stem(name))))
            };
            let of_tests = self.tables.iter().map(|(name, _)| *name).filter(names_all);
            let first = self.wanted.problem.into_iter().chain(of_tests).map(String::from);
            names = first.chain(names).collect();
            for own in self.names_of(solution) {
                let same = self.tables.iter().filter(|(name, _)| is_same_problem(name, &own));
                names.extend(same.map(|(name, _)| (*name).to_owned()));
            }
        }
        names.into_iter().find(|name| self.has_table(name)).unwrap_or(usual)
    }
}

fn common_folder(package: &Package) -> &Path {
    let files = || package.tests.iter().map(|test| Path::new(&test.file));
    let mut folders = files().take(1).flat_map(|file| file.ancestors().skip(1));
    let common = folders.find(|folder| files().all(|file| file.starts_with(folder)));
    common.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

impl Choice {
    /// The chosen tests as one package. `take` gives each of those that the choice was made among.
    pub fn package(&self, mut take: impl FnMut(usize) -> Package) -> Package {
        let mut parts = self.packages.iter().map(|&at| {
            let mut part = take(at);
            let mut indices = 0..;
            part.tests.retain(|_| indices.next().is_some_and(|it| self.tests.contains(&(at, it))));
            part
        });
        let first = parts.next().unwrap_or_default();
        Package { name: self.name.clone(), ..parts.fold(first, joined) }
    }
}

/// Neither is a contest package. The limits that one of them states serve the tests of both.
pub(super) fn joined(mut first: Package, mut second: Package) -> Package {
    for package in [&mut first, &mut second] {
        let Settings { time_limit, memory_limit, .. } = package.settings;
        for case in package.tests.iter_mut().flat_map(|test| &mut test.case) {
            Arc::make_mut(case).settings = case.settings.or(package.settings);
        }
        package.settings = Settings { time_limit, memory_limit, ..Settings::default() };
    }
    first.settings = first.settings.or(second.settings);
    if second.kind == Kind::Scenarios {
        first.kind = Kind::Scenarios;
    }
    if first.judging.contest_files.names().next().is_none() {
        first.judging.contest_files = second.judging.contest_files;
    }
    first.tests.append(&mut second.tests);
    first.findings.append(second.findings);
    first.location.temporary_folders.append(&mut second.location.temporary_folders);
    first
}

/// In a command such as `python3 a.py`, the file is what the tests are named after.
pub(crate) fn named_file(solution: &CommandLine) -> PathBuf {
    let existing = solution.named_paths().into_iter().find(|path| path.exists());
    existing.unwrap_or(solution.first_path())
}
