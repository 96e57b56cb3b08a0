//! `casebook verify`.

use std::path::PathBuf;

use super::contest_flags::spec;
use super::context::{BuildOutput, Context};
use super::flags::{LimitFlags, ReportFlags, one_of};
use super::sandbox_flags::SandboxFlags;
use crate::contest::report::{ContestReport, Listed, MarksFormat};
use crate::contest::{Session, SpecCheck, verify};
use crate::model::SpecSource;
use crate::report::Rerun;
use crate::report::formats::Format;
use crate::run::{Outcome, RunError, RunOptions, Runner, Sink};
use crate::stress::spec::Spec;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Contest packages, zip files of them, or folders that hold them or tests with a spec
    #[arg(value_name = "PACKAGE", default_value = ".")]
    packages: Vec<PathBuf>,
    /// Check the inputs against this spec, such as 'n=1..100; list(n, 1..1e9)'
    #[arg(long, value_name = "TEXT|FILE", value_parser = spec, allow_hyphen_values = true)]
    spec: Option<SpecSource>,
    /// The form of the report
    #[arg(long, default_value = "human", ignore_case = true, value_parser = one_of([("human", Format::Human), ("json", Format::Json)]))]
    pub format: Format,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let mut overrides = args.limits.overrides();
    overrides.sandbox = args.sandbox.options();
    overrides.inputs.spec.clone_from(&args.spec);
    let project = context.project(overrides)?;
    let builder = &context.builder(&project, args.limits.jobs(), BuildOutput::Hidden);
    let flags = ReportFlags::default();
    let style = flags.style(context, Rerun::default());
    let options = RunOptions { records_dialogue: false, ..flags.run_options(&style) };
    let format = MarksFormat::Usual(args.format);
    let mut report = ContestReport::new(context.notifier, format, style, None, Listed::Labels)?;
    let runner = Runner::new(builder.jobs, options, None);
    let outcome =
        verify(&mut Session { builder, runner, report: &mut report }, &args.packages, load_spec);
    report.end(outcome)
}

fn load_spec(source: &SpecSource) -> Result<SpecCheck, RunError> {
    let spec = Spec::load(source)?;
    Ok(Box::new(move |input| spec.check(input).map_err(|breach| breach.to_string())))
}
