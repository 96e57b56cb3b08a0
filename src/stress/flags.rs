//! Refuses a flag that would have no effect on a search.

use super::setup::{Source, StressOptions, StressTest};
use crate::contest::{ContestProblem, check_judging_flags};
use crate::model::Settings;
use crate::project::needs::Need;
use crate::project::{InputTools, ProblemConfig, Project};
use crate::run::RunError;
use crate::stress::spec::LARGEST_SIZE;

pub(super) fn check(
    project: &Project,
    config: &ProblemConfig,
    contest: Option<&ContestProblem>,
    test: &mut StressTest,
    options: &StressOptions,
) -> Result<(), RunError> {
    check_judging_flags(config, &test.setup.judging)?;
    let mut met = project.needs_met_by(config);
    // `run` has only the solution, so it may refuse a flag that a search has a use for.
    test.can_be_run &= project.flags.check_needs(&met).is_ok();
    let InputTools { generator, validator, reference, .. } = &config.inputs;
    if contest.is_some() || [generator, validator, reference].iter().any(|it| it.is_some()) {
        met.insert(Need::Command);
        met.extend(test.setup.is_program().then_some(Need::Program));
        let is_confined = contest.is_some_and(|it| it.package.is_from_contest());
        met.extend((is_confined || config.sandbox.is_some()).then_some(Need::Sandbox));
    }
    project.flags.check_needs(&met).map_err(RunError::Refused)?;

    let Settings { tolerance, letter_case, .. } = config.flag_settings;
    let lacks_size = |command: &str| command.contains("{seed}") && !command.contains("{size}");
    let why = match &test.source {
        _ if (tolerance.is_some() || letter_case.is_some()) && !test.checks_answers() => {
            "`--tolerance` and `--ignore-case` are for comparing, and there is no reference; give one"
        }
        Source::Generator(program)
            if options.largest_size != LARGEST_SIZE && lacks_size(&program.name) =>
        {
            "`--size` would not reach the generator; put `{size}` in its command"
        }
        _ => return Ok(()),
    };
    Err(RunError::Refused(why.to_owned()))
}
