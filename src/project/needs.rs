//! Refuses a flag that would have no effect, as no problem has what the flag needs.

use std::collections::BTreeSet;

use super::manifest::{Manifest, TargetKind};
use super::{CONTEST_IO_NEEDS_PROGRAM, Commands, Overrides, ProblemConfig, Project, SandboxScope};
use crate::exec::CommandLine;
use crate::model::Protocol;

/// What a problem must have for some flag to have an effect on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// A case that is no command of a transcript.
    Scenario,
    /// An outside program as its solution.
    Program,
    Checker,
    /// No interactor takes the checker's place.
    OutputToCheck,
    Interactor,
    /// Any outside command.
    Command,
    /// An outside command that is to be confined.
    Sandbox,
    /// Something that casebook has Cargo build.
    Cargo,
}

pub(crate) type Needs = BTreeSet<Need>;

impl Overrides {
    /// What these flags need, each with the refusal for when it is lacking.
    fn needs(&self) -> impl Iterator<Item = (Need, &'static str)> {
        let Commands { checker, checker_protocol, interactor, interactor_protocol, .. } =
            &self.commands;
        let rules = [
            (self.contest_io, Need::Program, CONTEST_IO_NEEDS_PROGRAM),
            (
                self.contest_files.is_some(),
                Need::Program,
                "`--contest-files` is for an outside program; give one with `--program`",
            ),
            (
                checker_protocol.is_some(),
                Need::Checker,
                "`--checker-protocol` is for a checker of `--checker` or of casebook.toml, and there is none; give one, or leave the flag out",
            ),
            (
                interactor_protocol.is_some(),
                Need::Interactor,
                "`--interactor-protocol` is for an interactor of `--interactor` or of casebook.toml, and there is none; give one, or leave the flag out",
            ),
            (
                checker.is_some() || checker_protocol.is_some(),
                Need::OutputToCheck,
                "the checker would never be called, as a `kattis` interactor gives the verdict itself; leave out the checker's flags",
            ),
            (
                checker.is_some()
                    || checker_protocol.is_some()
                    || interactor.is_some()
                    || interactor_protocol.is_some(),
                Need::Scenario,
                "a checker or an interactor judges only scenarios, and these cases are all commands of transcripts; leave out its flags",
            ),
            (
                self.sandbox.scope == SandboxScope::Everything,
                Need::Command,
                "`--sandbox` confines outside programs, and cannot confine a registered solver; give one with `--program`, or leave the flag out",
            ),
            (
                !self.sandbox.allow_read.is_empty(),
                Need::Sandbox,
                "`--allow-read` is for confined programs, and nothing here is confined; add `--sandbox` for an outside program, or leave the flag out",
            ),
            (
                !self.features.is_empty(),
                Need::Cargo,
                "`--features` is for what casebook has Cargo build, and these cases need no such build; leave it out, or give it to the `cargo` command that builds their solution",
            ),
        ];
        rules.into_iter().filter(|(is_given, ..)| *is_given).map(|(_, need, why)| (need, why))
    }

    pub fn has_needs(&self) -> bool {
        self.needs().next().is_some()
    }

    /// Says why a flag would have no effect if only these needs are met.
    pub fn check_needs(&self, met: &Needs) -> Result<(), String> {
        match self.needs().find(|(need, _)| !met.contains(need)) {
            Some((_, why)) => Err(why.to_owned()),
            None => Ok(()),
        }
    }
}

impl Project {
    /// The needs that are met when the problem's scenarios are run.
    pub fn needs_met_by(&self, problem: &ProblemConfig) -> Needs {
        let commands = &problem.commands;
        let is_judged_by_interactor =
            commands.interactor.is_some() && commands.interactor_protocol == Some(Protocol::Kattis);
        let uses_cargo = self.has_test_solvers
            || problem.program.cargo_target.is_some()
            || commands.for_judging().any(names_cargo_binary);
        let needs = [
            (Need::Scenario, true),
            (Need::Program, commands.program.is_some()),
            (Need::Checker, commands.checker.is_some()),
            (Need::OutputToCheck, !is_judged_by_interactor),
            (Need::Interactor, commands.interactor.is_some()),
            (Need::Command, problem.has_commands()),
            (Need::Sandbox, problem.has_commands() && self.asks_for_sandbox(problem.wants_sandbox)),
            (Need::Cargo, uses_cargo),
        ];
        needs.into_iter().filter(|(_, is_met)| *is_met).map(|(need, _)| need).collect()
    }

    /// The needs that some problem of the project meets, whether it has cases or not.
    pub fn needs_met_by_any(&self) -> Needs {
        let targets = [TargetKind::Binary, TargetKind::Example]
            .into_iter()
            .flat_map(|kind| self.manifest().of_kind(kind))
            .map(|declared| self.problem_or_new(&declared.target.name));
        let problems = self.problems().cloned().chain(targets).chain([self.unnamed_problem()]);
        problems.flat_map(|problem| self.needs_met_by(&problem)).collect()
    }
}

fn names_cargo_binary(command: &CommandLine) -> bool {
    let is_binary =
        |name| Manifest::read(command.folder()).find(TargetKind::Binary, name).is_some();
    command.bare_name().is_some_and(is_binary)
}
