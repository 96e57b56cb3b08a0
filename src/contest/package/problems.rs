//! Sorts all the tests that have been found by their problems, for marking a class on each of them.

use std::collections::BTreeMap;

use super::choose::joined;
use super::naming::problem_in_path;
use super::{Kind, Package, Test};
use crate::text::{folded, natural_key};

#[derive(Default)]
pub(crate) struct SeparateProblems {
    /// In natural order. The folders of loose tests may instead be the groups of one problem.
    pub packages: Vec<Package>,
    /// The loose tests that name no problem, or one that has no answers.
    pub nameless: Vec<String>,
}

pub(crate) fn separate_problems(packages: &[Package]) -> SeparateProblems {
    let mut problems = SeparateProblems::default();
    let (loose, named): (Vec<_>, Vec<_>) = packages.iter().partition(|it| it.kind == Kind::Pairs);
    named.into_iter().for_each(|package| problems.add(package.clone()));
    for package in loose {
        let mut by_name = BTreeMap::<String, (&str, Vec<Test>)>::new();
        let shared = shared_folders(&package.tests);
        for test in &package.tests {
            match problem_in_path(&Vec::from_iter(test.stem.split('/').skip(shared))) {
                Some(name) => {
                    by_name.entry(folded(name)).or_insert((name, Vec::new())).1.push(test.clone())
                }
                None => problems.nameless.push(test.name()),
            }
        }
        let without_tests = Package { tests: Vec::new(), ..package.clone() };
        for (name, tests) in by_name.into_values() {
            if !tests.iter().any(Test::has_answer) {
                problems.nameless.extend(tests.iter().map(Test::name));
                continue;
            }
            let mut problem = Package { name: name.to_owned(), tests, ..without_tests.clone() };
            problem.location.shown_as = package.show(&package.file(name));
            problems.add(problem);
        }
    }
    problems.packages.sort_by_cached_key(|package| natural_key(&package.name));
    problems
}

/// How many folders the stems of all the tests start with.
fn shared_folders(tests: &[Test]) -> usize {
    let Some(first) = tests.first() else { return 0 };
    let ends = first.stem.match_indices('/').map(|(at, _)| &first.stem[..=at]);
    ends.take_while(|start| tests.iter().all(|test| test.stem.starts_with(start))).count()
}

impl SeparateProblems {
    fn add(&mut self, package: Package) {
        let namesake =
            self.packages.iter().position(|it| folded(&it.name) == folded(&package.name));
        match namesake {
            Some(at) if !self.packages[at].is_from_contest() && !package.is_from_contest() => {
                let earlier = self.packages.remove(at);
                self.packages.push(joined(earlier, package));
            }
            // Loose tests beside a package of their name are most often its samples.
            Some(_) if package.kind == Kind::Pairs => {}
            _ => self.packages.push(package),
        }
    }
}
