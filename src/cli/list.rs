//! `casebook list`.

use super::context::Context;
use super::listing::{problem_page, problem_table};
use crate::project::Overrides;
use crate::report::print;
use crate::run::{Label, Outcome, RunError};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Show this problem's input format and an example
    problem: Option<String>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let project =
        context.project_with_solvers(Overrides { contest_io: true, ..Overrides::default() })?;
    let palette = context.notifier.colour.for_stdout();
    if let Some(name) = &args.problem {
        let problem = project.problem(name).ok_or_else(|| RunError::Refused(project.unknown(name)));
        print(problem_page(problem?, &palette))?;
    } else if project.problems().next().is_some() {
        print(problem_table(&project, &palette))?;
    } else {
        context.notifier.notify(Label::Note, "no problem is registered");
    }
    Ok(Outcome::Success)
}
