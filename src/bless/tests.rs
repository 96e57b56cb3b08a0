//! The rules of blessing, on cases that are loaded from files and runs that are made up.

use std::fs;
use std::sync::Arc;

use Action::{Fill, Leave, Refuse, Replace};
use Subject::{Command, CommandWithFolder, OutsideProgram, Solver};

use super::BlessMode::{All, Cautious, Missing};
use super::check::check;
use super::{BlessMode, Page, Refusal, propose};
use crate::compare::{Expected, Requirements};
use crate::exec::Program;
use crate::model::Ending::{self, Crashed, Exited, Limit, Rejected};
use crate::model::{Execution, LimitExceeded};
use crate::project::{ProblemConfig, Setup, Solution};
use crate::run::{PreparedCase, Produced};
use crate::scenario::{Loader, ScenarioFile};
use crate::solver::InputError;

/// What is tested, with the keys of its scenario or the lines of its output in a transcript.
#[derive(Clone, Copy, Debug)]
enum Subject {
    Solver(&'static str),
    OutsideProgram(&'static str),
    /// The second command of a transcript.
    Command(&'static str),
    /// That command, where the transcript's `.out` folder has a file that the run has not left.
    CommandWithFolder(&'static str),
}

#[derive(Debug, PartialEq)]
enum Action {
    Fill,
    Replace,
    Leave,
    Refuse,
}

/// A run that has printed `new`.
fn run(subject: Subject, ending: Ending) -> Box<Produced> {
    let folder = tempfile::tempdir().unwrap();
    let (name, text) = match subject {
        Solver(keys) | OutsideProgram(keys) => {
            ("a.toml", format!("problem = 'p'\ninput = ''\n{keys}"))
        }
        Command(lines) | CommandWithFolder(lines) => {
            ("a.md", format!("```console\n$ p\n$ p\n{lines}\n```\n"))
        }
    };
    if let CommandWithFolder(_) = subject {
        fs::create_dir(folder.path().join("a.out")).unwrap();
        fs::write(folder.path().join("a.out/file"), "old").unwrap();
    }
    let file = ScenarioFile::new(folder.path().join(name), None);
    fs::write(&file.path, text).unwrap();
    let case = Loader::for_any_problem(&[]).load(&file).entries.pop().unwrap().case.unwrap();
    let solution = match subject {
        Solver(_) => Solution::Solver("p".into()),
        _ => Solution::Program(Program::default()),
    };
    let setup = Arc::new(Setup::new(&ProblemConfig::default(), solution));
    let requirements = PreparedCase::read(&case, &setup).unwrap().requirements;
    let execution = Execution {
        stdout: "new\n".into(),
        folder: Some(Arc::default()),
        ..Execution::empty(ending)
    };
    Box::new(Produced { case, setup, requirements, execution, was_refused: false })
}

fn action(page: &Page, produced: Box<Produced>, mode: BlessMode) -> Action {
    match propose(None, produced, mode) {
        Err(_) => Refuse,
        Ok(None) => Leave,
        Ok(Some(proposal)) if page.check_allows(&proposal, mode).is_err() => Refuse,
        Ok(Some(proposal)) if proposal.was_missing => Fill,
        Ok(Some(_)) => Replace,
    }
}

#[test]
fn the_more_doubtful_a_change_the_more_explicit_its_mode_must_be() {
    let rejected = || Rejected(InputError::new("too big"));
    let page = Page { accepted: 1, ..Page::default() };
    for (subject, ending, wanted) in [
        (Solver(""), Exited(0), [Fill, Fill, Fill]),
        (Solver(""), rejected(), [Fill, Fill, Fill]),
        (Solver("expected = 'old'"), Exited(0), [Replace, Leave, Replace]),
        (Solver("expected = 'old'"), rejected(), [Refuse, Leave, Replace]),
        (Solver("expected_error = 'old'"), Exited(0), [Refuse, Leave, Replace]),
        (Solver("expected = 'old'"), Crashed("a panic".into()), [Leave, Leave, Leave]),
        (OutsideProgram(""), Exited(1), [Fill, Fill, Fill]),
        (OutsideProgram(""), Exited(139), [Refuse, Refuse, Fill]),
        (OutsideProgram(""), Limit(LimitExceeded::Allocation), [Leave, Leave, Leave]),
        (OutsideProgram("expected = 'old'"), Exited(0), [Refuse, Leave, Replace]),
        (Command("old"), Exited(0), [Replace, Leave, Replace]),
        (Command("# a comment"), Exited(0), [Refuse, Leave, Replace]),
        (Command("new"), Exited(1), [Refuse, Leave, Replace]),
        (CommandWithFolder("new"), Exited(0), [Refuse, Leave, Replace]),
    ] {
        let found =
            [Cautious, Missing, All].map(|mode| action(&page, run(subject, ending.clone()), mode));
        assert_eq!(found, wanted, "{subject:?} {ending:?}");
    }
}

#[test]
fn a_page_that_is_in_doubt_holds_back_its_commands() {
    let after_failure = Page { accepted: 1, has_failure: true, has_invalid: false };
    let invalid = Page { accepted: 1, has_failure: false, has_invalid: true };
    let partly_run = Page::default();
    for (page, subject, wanted) in [
        (&after_failure, Command("old"), [Refuse, Replace]),
        (&after_failure, CommandWithFolder("new"), [Refuse, Refuse]),
        (&after_failure, Solver("expected = 'old'"), [Replace, Replace]),
        (&invalid, Command("old"), [Refuse, Refuse]),
        (&invalid, Solver("expected = 'old'"), [Replace, Replace]),
        (&partly_run, Command("old"), [Replace, Replace]),
        (&partly_run, CommandWithFolder("new"), [Refuse, Refuse]),
    ] {
        let found = [Cautious, All].map(|mode| action(page, run(subject, Exited(0)), mode));
        assert_eq!(found, wanted, "{subject:?}");
    }
}

#[test]
fn a_planned_expectation_must_pass_and_gain_no_wildcard() {
    let produced = run(Solver("compare = 'pattern'\nexpected = 'o[..]'"), Exited(0));
    for (planned, reason) in [
        ("new", None),
        ("n[..]", None),
        ("other", Some("would still fail")),
        ("[..]e[..]", Some("wildcard")),
        ("n[..]\n...", Some("wildcard")),
    ] {
        let expected = Expected::Output(planned.into());
        let new = Requirements { expected, ..produced.requirements.clone() };
        match (check(&new, &produced), reason) {
            (Ok(()), None) => {}
            (Err(Refusal::Rule(why)), Some(reason)) => assert!(why.contains(reason), "{why}"),
            _ => panic!("{planned:?} should give {reason:?}"),
        }
    }
}
