//! `casebook list`.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Context, Error, Status};
use crate::report::print;
use crate::scenario::Settings;
use crate::setup::{Overrides, Setup, Setups};
use crate::text::{visible, visible_lines};
use crate::units::{show_size, show_time};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Show this problem's input format and an example
    problem: Option<String>,
}

pub(super) fn main(args: &Args, context: &Context) -> Result<Status, Error> {
    let setups =
        Setups::load(context.registry, Overrides { contest_io: true, ..Overrides::default() })?;
    let text = match &args.problem {
        None => table(&setups, context),
        Some(name) => match setups.get(name) {
            Some(setup) => page(setup, context),
            None => return Err(Error::Usage(setups.unknown(name))),
        },
    };
    if text.is_empty() {
        context.tell("note", "no problem is registered");
    }
    print(text)?;
    Ok(Status::Success)
}

/// Its name, time limit, memory limit and title.
fn row(setup: &Setup, context: &Context) -> [String; 4] {
    let limits = setup.limits(&setup.settings(Settings::default()));
    let title = context.registry.problem(&setup.name).map(|problem| problem.title.clone());
    let program = setup.program.as_ref().map(|program| format!("[{}]", program.command));
    let title = title.into_iter().chain(program).collect::<Vec<_>>().join(" ");
    [setup.name.clone(), show_time(limits.time), show_size(limits.memory), title]
        .map(|cell| visible(&cell).into_owned())
}

fn table(setups: &Setups, context: &Context) -> String {
    let strong = context.colour.for_stdout().strong;
    let rows: Vec<_> = setups.iter().map(|setup| row(setup, context)).collect();
    let [names, times, sizes] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let mut text = String::new();
    for [name, time, size, title] in rows {
        let gap = " ".repeat(names - name.width());
        let line =
            format!("{strong}{name}{strong:#}{gap}  {time:>times$}  {size:>sizes$}  {title}");
        let _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

fn page(setup: &Setup, context: &Context) -> String {
    let strong = context.colour.for_stdout().strong;
    let [name, time, size, title] = row(setup, context);
    let mut text = format!("{strong}{name}{strong:#}  {title}\nLimits: {time}, {size}\n");
    if let Some(files) = &setup.contest_files {
        let _ =
            writeln!(text, "Contest files: {}, {}", visible(&files.input), visible(&files.output));
    }
    let Some(problem) = context.registry.problem(&setup.name) else { return text };
    if !problem.input_format.is_empty() {
        let _ = writeln!(text, "\n{}", visible_lines(problem.input_format.trim_end().as_bytes()));
    }
    if let Some((input, output)) = &problem.example {
        for (label, example) in [("Example input", input), ("Example output", output)] {
            let _ = writeln!(text, "\n{strong}{label}{strong:#}");
            text.extend(example.lines().map(|line| format!("  {}\n", visible(line))));
        }
    }
    text
}
