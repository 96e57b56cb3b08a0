//! `casebook import`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cli::context::Context;
use crate::exec::shell_word;
use crate::files::{file_stem, name_of};
use crate::package::{Imported, Kind, Listener, PORTS, Package, Search, config_lines, import};
use crate::project::{Overrides, Project, find_root};
use crate::report::print;
use crate::run::{Outcome, RunError};
use crate::scenario::{CONFIG_FILE, SCENARIO_FOLDER};
use crate::text::{counted, visible, visible_lines};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of tests, a Kattis or Polygon package, a Companion or cph file, or a zip of any
    #[arg(required_unless_present = "listen")]
    source: Option<PathBuf>,
    /// The problem that the scenarios name [default: the source's own name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    problem: Option<String>,
    /// The folder to write them in [default: scenarios/NAME]. Several problems each get a folder in it
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
    /// Replace the imported scenarios whose tests have changed
    #[arg(long)]
    update: bool,
    /// Take problems from the Competitive Companion browser extension, until Ctrl-C
    #[arg(long, conflicts_with_all = ["source", "problem"])]
    listen: bool,
    /// The port to listen on [default: the first free one that the extension sends to]
    #[arg(long, value_name = "N", requires = "listen")]
    port: Option<u16>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Outcome, RunError> {
    let root = find_root().0;
    let parent = args.into.clone().unwrap_or_else(|| root.join(SCENARIO_FOLDER));
    let Some(source) = &args.source else { return listen(args, &parent, &root, context) };
    let found = Search { scenarios: None }.find(source)?;
    found.left_out.iter().for_each(|line| context.tell("not imported", visible(line)));
    let is_alone = found.packages.len() == 1;
    if !is_alone && !found.packages.is_empty() && args.problem.is_some() {
        context.tell(
            "warning",
            format_args!(
                "{} holds several problems, so each keeps its own name in place of `--problem`",
                name_of(source)
            ),
        );
    }
    let (mut names, mut total) = (HashSet::new(), 0);
    for package in &found.packages {
        let own_name = file_stem(&package.name);
        let own_name = (1..)
            .map(|copy| if copy == 1 { own_name.clone() } else { format!("{own_name}-{copy}") })
            .find(|name| names.insert(name.clone()));
        let own_name = own_name.unwrap_or_default();
        let problem =
            args.problem.as_deref().filter(|_| is_alone).map_or(own_name.as_str(), str::trim);
        let mut into = args
            .into
            .clone()
            .filter(|_| is_alone)
            .unwrap_or_else(|| parent.join(file_stem(problem)));
        if is_alone && package.kind == Kind::Companion && source.is_dir() {
            into.push(&own_name);
        }
        if found.is_temporary(package)
            && (package.interactor.is_some() || !package.checkers.is_empty())
        {
            return Err(RunError::Refused(format!(
                "{} has its own checker or interactor, which {CONFIG_FILE} must name; unpack the zip file first, or use `judge`",
                package.shown_as
            )));
        }
        total += import_one(package, problem, &into, &root, args.update, context)?;
    }
    match total {
        0 => Err(RunError::Refused(format!("found no test to import in {}", name_of(source)))),
        _ => Ok(Outcome::Success),
    }
}

/// Gives the number of the package's tests that are now scenarios.
fn import_one(
    package: &Package,
    problem: &str,
    into: &Path,
    root: &Path,
    update: bool,
    context: &Context,
) -> Result<usize, RunError> {
    let imported = import(package, problem, into, update);
    let crate::package::ConfigLines { text: lines, has_groups, lost } =
        config_lines(package, problem, root);
    let refusals = package.refusals.iter().map(|refusal| &refusal.message);
    let of_tests = imported.iter().flat_map(|imported| &imported.left_out);
    for line in package
        .left_out
        .iter()
        .chain(&package.unlabelled)
        .chain(&package.notes)
        .chain(refusals)
        .chain(&lost)
        .chain(of_tests)
    {
        context.tell("not imported", visible(line));
    }
    let Imported { new, present, updated, stale, .. } = imported?;
    updated.iter().for_each(|path| context.tell("updated", name_of(path)));
    stale.iter().for_each(|path| {
        context.tell(
            "warning",
            format_args!(
                "{} has no test in the source; delete it if that was removed",
                name_of(path)
            ),
        )
    });
    let total = new + present + updated.len();
    if total == 0 {
        return Ok(0);
    }

    let folder = shell_word(name_of(into));
    let others = [(updated.len(), "were updated"), (present, "were there already")];
    let others: String = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
    let has_solver = Project::load(context.registry, Overrides::default())
        .is_ok_and(|project| project.check(problem).is_ok());
    let takes_args =
        package.tests.iter().flat_map(|test| &test.case).any(|case| case.args.is_some());
    let program = if has_solver {
        String::new()
    } else {
        format!(
            " --program {}",
            shell_word(if takes_args { "./solution {args}" } else { "./solution" })
        )
    };
    let next = match visible_lines(lines.as_bytes()) {
        lines if lines.is_empty() => "Next:".to_owned(),
        lines => {
            format!("To judge them as their package does, add to {CONFIG_FILE}:\n\n{lines}\nNext:")
        }
    };
    let score = if has_groups { " --score" } else { "" };
    print(format!(
        "Imported {} into {folder}{others}. {next}\n\n  {} run {folder}{program}{score}\n",
        counted(new, "case"),
        crate::project::own_command()
    ))?;
    Ok(total)
}

fn listen(args: &Args, parent: &Path, root: &Path, context: &Context) -> Result<Outcome, RunError> {
    let cannot = |error| RunError::Refused(format!("cannot listen: {error}"));
    let listener =
        Listener::bind(args.port.as_ref().map_or(&PORTS, std::slice::from_ref)).map_err(cannot)?;
    let port = listener.port().map_err(cannot)?;
    context.tell("listening", format_args!("on 127.0.0.1:{port}; click Competitive Companion's button on a problem's page. Ctrl-C stops"));
    loop {
        match listener.receive().map_err(cannot)?.map(|package| {
            import_one(
                &package,
                &package.name,
                &parent.join(&package.name),
                root,
                args.update,
                context,
            )
        }) {
            Ok(Err(error)) if error.is_closed_pipe() => return Err(error),
            Ok(Err(error)) => context.tell("error", error),
            Ok(Ok(0)) => context.tell("warning", "the problem came with no tests"),
            Ok(Ok(_)) => {}
            Err(why) => context.tell("warning", format_args!("a request was refused: {why}")),
        }
    }
}
