//! `casebook import`.

use std::path::PathBuf;

use super::context::Context;
use super::sandbox_flags::existing_path;
use crate::contest::Importer;
use crate::contest::package::Overwrite;
use crate::run::{Outcome, RunError};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of tests, a contest package, a Companion or cph file, or a zip of any. Or trycmd's TOML cases
    #[arg(required_unless_present = "listen")]
    source: Option<PathBuf>,
    /// The problem that the scenarios name [default: the source's own name]. For trycmd, that of the cases with no `bin`
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    problem: Option<String>,
    /// The folder to write them in [default: scenarios/NAME]. Several problems each get a folder in it
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
    /// Replace the imported scenarios whose tests have changed
    #[arg(long)]
    update: bool,
    /// Follow a contest package's links to this file or folder
    #[arg(long, value_name = "PATH", value_parser = existing_path())]
    allow_read: Vec<PathBuf>,
    /// Take problems from the Competitive Companion browser extension, until Ctrl-C
    #[arg(long, conflicts_with_all = ["source", "problem", "allow_read"])]
    listen: bool,
    // clap drops a requirement for a flag that conflicts with another, so the conflicts are repeated.
    /// The port to listen on [default: the first free one that the extension sends to]
    #[arg(long, value_name = "N", requires = "listen", conflicts_with_all = ["source", "problem", "allow_read"])]
    port: Option<u16>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let mut importer = Importer {
        registry: context.registry,
        console: &mut context.console(),
        into: args.into.as_deref(),
        overwrite: if args.update { Overwrite::Imported } else { Overwrite::Nothing },
        allow_read: &args.allow_read,
    };
    match &args.source {
        Some(source) => importer.import(source, args.problem.as_deref()),
        None => importer.listen(args.port),
    }
}
