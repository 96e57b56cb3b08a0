//! Decides which problems a class is marked on.
//!
//! The folders of loose tests may be problems, as `sum/` and `max/` are, or the groups of one, as
//! `small/` and `large/` are. Only the names of the students' files tell which.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::contest::options::JudgeOptions;
use crate::contest::package::{Chooser, Kind, Package, SeparateProblems, Test, WantedTests};
use crate::contest::{listed, tell_some};
use crate::exec::shell_word;
use crate::project::Builder;
use crate::run::{Label, RunError, Sink};
use crate::text::{counted, folded, quoted};

pub(super) struct Problems {
    pub marked: Vec<Package>,
    /// Students' files may be named after these too.
    pub others: Vec<Package>,
}

const ADVICE_ON_NAMES: &str = "  if they are separate problems, say which file is for which under `[names]` in a file for `--decisions`";

fn names_of(packages: &[Package]) -> String {
    listed(packages.iter().map(|package| quoted(&package.name)))
}

impl Problems {
    /// `named` are the indices of the `separate` problems that some student's file is named after.
    pub fn choose(
        builder: &Builder,
        sink: &mut dyn Sink,
        options: &JudgeOptions,
        found: &[Package],
        mut separate: SeparateProblems,
        named: BTreeSet<usize>,
    ) -> Result<Self, RunError> {
        let problems = &mut separate.packages;
        let stated = problems.iter().filter(|it| it.kind != Kind::Pairs).count();
        let are_several = stated > 1 || named.len() > 1;
        if options.problem.is_none()
            && (are_several || problems.iter().any(Package::is_from_contest))
        {
            if !are_several {
                let loose = problems.extract_if(.., |it| !it.is_from_contest());
                separate.nameless.extend(loose.flat_map(|it| it.tests).map(|test| test.name()));
            }
            return Self::each_of(sink, separate);
        }
        let place = options.tests.as_deref().unwrap_or(Path::new("."));
        let wanted = WantedTests { place: Some(place), problem: options.problem.as_deref() };
        let choice = Chooser::new(builder.project, found, wanted).choose("the class".as_ref())?;
        let mut chosen = choice.package(|at| found[at].clone());
        let is_loose = chosen.kind == Kind::Pairs;
        match (&options.problem, &problems[..], named.first()) {
            (Some(name), ..) if is_loose => chosen.name.clone_from(name),
            (None, [only], _) if is_loose && !builder.project.knows(&chosen.name) => {
                chosen.name.clone_from(&only.name);
            }
            (None, [_, _, ..], Some(&only)) if is_loose => {
                let [only, whole] = [&problems[only].name, &chosen.name].map(shell_word);
                return Err(RunError::Refused(format!(
                    "it is not clear whether {} are separate problems, as students' files are named after only one; choose with one of\n  --problem {only}  for its tests alone\n  --problem {whole}  for all the tests as one problem\n{ADVICE_ON_NAMES}",
                    names_of(problems)
                )));
            }
            (None, [_, _, ..], _) => {
                let (count, names) = (counted(chosen.tests.len(), "test"), names_of(problems));
                let note = format!(
                    "all {count} are taken for one problem, as no student's file is named after {names}\n{ADVICE_ON_NAMES}"
                );
                sink.tell(Label::Note, &note);
            }
            _ => {}
        }
        let taken = HashSet::<String>::from_iter(chosen.tests.iter().map(Test::name));
        problems.retain(|other| !other.tests.iter().any(|test| taken.contains(&test.name())));
        Ok(Self { marked: vec![chosen], others: separate.packages })
    }

    fn each_of(sink: &mut dyn Sink, separate: SeparateProblems) -> Result<Self, RunError> {
        let mut names = HashSet::new();
        if let Some(second) = separate.packages.iter().find(|it| !names.insert(folded(&it.name))) {
            let (place, name) = (&second.location.shown_as, quoted(&second.name));
            return Err(RunError::Refused(format!("{place} is a second problem called {name}")));
        }
        let left_out = separate
            .nameless
            .iter()
            .map(|test| format!("{test} is of no problem, so it is left out"));
        tell_some(sink, Label::Warning, &Vec::from_iter(left_out));
        Ok(Self { marked: separate.packages, others: Vec::new() })
    }
}
