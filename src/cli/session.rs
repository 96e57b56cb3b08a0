//! Sets up the runner for a subcommand. This is the one place that chooses the sinks.

use std::path::Path;

use super::context::{BuildOutput, Context};
use super::run::review::ask_to_bless;
use crate::bless::{BlessMode, Blesser};
use crate::contest::report::{Csv, Feedback, Secrets};
use crate::exec::Profile;
use crate::project::{Overrides, Project, find_root};
use crate::report::Colour;
use crate::report::formats::{Console, Github, Human, Json, Junit, Report, Style, Verbosity};
use crate::run::{Event, LastRun, Reviser, RunError, RunOptions, Runner, Sink};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Format {
    #[default]
    Human,
    Json,
    Csv,
    Github,
}

#[derive(Clone, Copy)]
pub(super) enum Blessing {
    Write(BlessMode),
    Preview(BlessMode),
    Review,
}

/// How much of the project a subcommand's work needs.
#[derive(Clone, Copy, Default)]
pub(super) enum Needs<'a> {
    /// Only a solver of this executable, so a fault in `casebook.toml` should not stop it.
    Nothing,
    Config,
    /// The solvers of the package's test target too.
    #[default]
    Solvers,
    /// A solver for this problem, be it the test target's or this executable's.
    AnySolverOf(&'a str),
}

/// What a subcommand's flags ask of the runner and its sinks.
#[derive(Default)]
pub(super) struct Session<'a> {
    pub overrides: Overrides,
    pub jobs: usize,
    pub options: RunOptions,
    pub format: Format,
    pub style: Style,
    pub junit: Option<&'a Path>,
    /// The folder that each student gets a file in.
    pub feedback: Option<&'a Path>,
    pub secrets: Secrets,
    pub blessing: Option<Blessing>,
    /// The failures are kept for `--failed`.
    pub keeps_failures: bool,
    pub needs: Needs<'a>,
}

impl Session<'_> {
    pub fn run<T>(
        self,
        context: &Context,
        work: impl FnOnce(&mut Runner) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        let mut sinks = self.sinks(context)?;
        let project = match self.needs {
            Needs::Nothing => Ok(Project::without_config(context.registry)),
            Needs::Config => context.project(self.overrides.clone()),
            Needs::Solvers => context.project_with_solvers(self.overrides.clone()),
            Needs::AnySolverOf(problem) => {
                context.project_that_solves(problem, self.overrides.clone())
            }
        };
        let outcome = project.and_then(|project| {
            let shown =
                if self.options.detail.show_output || self.overrides.profile == Profile::Debug {
                    BuildOutput::Shown
                } else {
                    BuildOutput::Hidden
                };
            let builder = context.builder(&project, self.jobs.max(1), shown);
            let mut runner = Runner::new(&project, &builder, &mut sinks);
            runner.options =
                RunOptions { records_dialogue: self.style.shows_cases(), ..self.options };
            runner.reviser = self.blessing.map(|it| it.blesser(&project, context.notifier.colour));
            work(&mut runner)
        });
        sinks.event(&Event::Ended { error: outcome.as_ref().err() })?;
        outcome
    }

    fn sinks(&self, context: &Context) -> Result<Vec<Box<dyn Sink>>, RunError> {
        let style = self.style.clone();
        let report: Box<dyn Report> = match self.format {
            Format::Human => Box::new(Human::new(style)),
            Format::Json => Box::new(Json(style)),
            Format::Csv => Box::new(Csv::default()),
            Format::Github => Box::new(Github::new(style)),
        };
        let mut console = Console::new(context.notifier);
        console.report = Some(report);
        if self.style.verbosity == Verbosity::Quiet {
            console.show_no_progress();
        }
        let mut sinks: Vec<Box<dyn Sink>> = vec![Box::new(console)];
        if let Some(path) = self.junit {
            sinks.push(Box::new(Junit::new(path, self.style.clone())?));
        }
        if let Some(folder) = self.feedback {
            sinks.push(Box::new(Feedback::new(folder, self.secrets, context.notifier)));
        }
        if self.keeps_failures {
            sinks.push(Box::new(LastRun::load(&find_root().0)));
        }
        Ok(sinks)
    }
}

impl Blessing {
    fn blesser(self, project: &Project, colour: Colour) -> Box<dyn Reviser + '_> {
        let mut blesser = Blesser::new(
            project,
            match self {
                Self::Write(mode) | Self::Preview(mode) => mode,
                Self::Review => BlessMode::All,
            },
        );
        blesser.set_preview(matches!(self, Self::Preview(_)));
        if let Self::Review = self {
            blesser.ask = Some(Box::new(move || ask_to_bless(colour)));
        }
        Box::new(blesser)
    }
}
