//! `casebook import`.

use std::path::{Path, PathBuf};

use super::run::DEFAULT_FOLDER;
use super::{Context, Error, Status};
use crate::import::{self, Saved};
use crate::report::print;
use crate::scenario::file_stem;
use crate::setup::{Overrides, Setups};
use crate::text::{counted, shell_word, visible};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of .in and .out files, a Kattis package, or a Competitive Companion or cph file
    source: PathBuf,
    /// The problem that the scenarios name
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    problem: String,
    /// The folder to write them in [default: scenarios/NAME]
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    let problem = args.problem.trim();
    let into =
        args.into.clone().unwrap_or_else(|| Path::new(DEFAULT_FOLDER).join(file_stem(problem)));
    let mut haul = import::read(&args.source)?;
    let saved = import::save(&mut haul, problem, &into);
    for line in &haul.left_out {
        context.tell("not imported", visible(line));
    }
    let Saved { new, present } = saved?;
    if new + present == 0 {
        return Err(Error::Usage(format!("found no test to import in {}", args.source.display())));
    }

    let folder = shell_word(into.as_os_str().as_encoded_bytes());
    let present =
        if present > 0 { format!("; {present} were there already") } else { String::new() };
    let has_solver = Setups::load(context.registry, Overrides::default())
        .is_ok_and(|setups| setups.check(problem).is_ok());
    let program = if has_solver { "" } else { " --program ./solution" };
    let checker =
        if haul.needs_checker { " --checker ./validator --checker-protocol kattis" } else { "" };
    let (count, name) = (counted(new, "case"), shell_word(&context.name));
    print(format!(
        "Imported {count} into {folder}{present}. Next:\n\n  {name} run {folder}{program}{checker}\n"
    ))?;
    Ok(Status::Success)
}
