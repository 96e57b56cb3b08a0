//! `casebook verify`.

use std::path::PathBuf;

use super::context::Context;
use super::flags::{LimitFlags, ReportFlags, one_of, spec};
use super::session::{Format, Needs};
use crate::contest::verify;
use crate::model::SpecSource;
use crate::report::formats::Subject;
use crate::run::{Outcome, RunError};

#[derive(clap::Args)]
#[command(
    after_help = "A package holds code: its validators, generators and solutions run with your rights."
)]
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
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let report = ReportFlags::default();
    let mut overrides = args.limits.overrides();
    overrides.inputs.spec.clone_from(&args.spec);
    let mut session = report.session(context, overrides, args.limits.jobs());
    session.needs = Needs::Config;
    session.format = args.format;
    session.style.subject = Subject::Labels;
    session.run(context, |runner| verify(runner, &args.packages))
}
