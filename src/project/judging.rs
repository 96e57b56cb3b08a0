//! What decides whether a problem's outputs are right.

use super::{Builder, ProblemConfig, SetupError};
use crate::exec::{CommandLine, Profile, Program, Worker};
use crate::model::{CheckerFile, Limits, Protocol, Verdict};

#[derive(Clone, Debug)]
pub(crate) enum Judging {
    /// The output is compared with the expected one.
    Comparison,
    /// The problem's checker in the registry decides.
    Function,
    /// There is at least one checker, and all of them must accept the output.
    Checkers { checkers: Vec<Helper>, rules: HelperRules },
    /// The solution talks to an interactor. Any checkers judge the file that a testlib interactor writes.
    Interactor { interactor: Box<Helper>, checkers: Vec<Helper>, rules: HelperRules },
}

/// A checker or an interactor.
#[derive(Clone, Debug)]
pub(crate) struct Helper {
    pub program: Program,
    pub protocol: Protocol,
    /// Nothing has said which protocol the helper follows, so it is taken to follow the usual one.
    pub has_assumed_protocol: bool,
    /// The files that the helper is given, in order.
    pub files: Vec<CheckerFile>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HelperRules {
    /// How many times a helper may have the solution run on one case.
    pub passes: usize,
    /// The limits of each checker and of the interactor.
    pub limits: Limits,
}

/// The programs that a problem has for judging. There may be none.
pub(crate) struct Helpers {
    pub interactor: Option<Helper>,
    pub checkers: Vec<Helper>,
    pub rules: HelperRules,
}

impl Helper {
    pub fn new(program: Program, protocol: Protocol) -> Self {
        Self { program, protocol, has_assumed_protocol: false, files: protocol.files().into() }
    }
}

impl HelperRules {
    pub const USUAL: Self = Self { passes: 1, limits: Limits::HELPER };
}

impl Judging {
    /// A program takes the place of a checker in the registry.
    pub fn new(problem: &ProblemConfig, Helpers { interactor, checkers, rules }: Helpers) -> Self {
        match interactor {
            Some(interactor) => Self::Interactor { interactor: interactor.into(), checkers, rules },
            None if checkers.is_empty() => Self::without_helpers(problem),
            None => Self::Checkers { checkers, rules },
        }
    }

    pub(super) fn without_helpers(problem: &ProblemConfig) -> Self {
        if problem.registration.has_checker { Self::Function } else { Self::Comparison }
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Comparison)
    }

    pub fn interactor(&self) -> Option<&Helper> {
        if let Self::Interactor { interactor, .. } = self { Some(interactor) } else { None }
    }

    pub fn checkers(&self) -> &[Helper] {
        match self {
            Self::Checkers { checkers, .. } | Self::Interactor { checkers, .. } => checkers,
            Self::Comparison | Self::Function => &[],
        }
    }

    pub fn rules(&self) -> HelperRules {
        match self {
            Self::Checkers { rules, .. } | Self::Interactor { rules, .. } => *rules,
            Self::Comparison | Self::Function => HelperRules::USUAL,
        }
    }
}

impl Builder<'_> {
    /// Runs the problem's build, and builds its checker and its interactor.
    pub fn helpers(
        &self,
        worker: &mut Worker,
        problem: &ProblemConfig,
    ) -> Result<Helpers, SetupError> {
        let commands = &problem.commands;
        self.run_build_of(worker, problem)?;
        if let Some(protocol) = commands.interactor_protocol
            && !Protocol::OF_INTERACTORS.contains(&protocol)
        {
            let why =
                format!("`{}` is a protocol for checkers, not for interactors", protocol.name());
            return Err(SetupError::invalid(why));
        }
        let mut build = |role, command: &CommandLine, protocol: Option<Protocol>| {
            let program = self.program(worker, problem, command, Profile::Optimised);
            let program = program
                .map_err(|error| SetupError::of_helper(Verdict::CheckerError, role, error))?;
            let helper = Helper::new(program, protocol.unwrap_or_default());
            Ok(Helper { has_assumed_protocol: protocol.is_none(), ..helper })
        };
        let checkers = commands
            .checker
            .iter()
            .map(|command| build("the checker", command, commands.checker_protocol));
        let checkers = checkers.collect::<Result<_, _>>()?;
        let interactor = commands.interactor.as_ref();
        let interactor = interactor
            .map(|command| build("the interactor", command, commands.interactor_protocol));
        let rules = HelperRules { passes: commands.passes.unwrap_or(1), ..HelperRules::USUAL };
        Ok(Helpers { interactor: interactor.transpose()?, checkers, rules })
    }
}
