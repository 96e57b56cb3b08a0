//! `casebook list`.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::context::Context;
use crate::project::{Overrides, ProblemConfig, Project};
use crate::report::{Palette, print};
use crate::run::{Label, Outcome, RunError};
use crate::text::{show_size, show_time, visible, visible_lines};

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

/// Its name, time limit, memory limit and title.
fn row(problem: &ProblemConfig) -> [String; 4] {
    let defaults = problem.defaults();
    let title = problem.registration.solver.as_ref().map(|it| it.problem.title.clone());
    let program = problem.commands.program.as_ref().map(|command| format!("[{command}]"));
    let title = title.into_iter().chain(program).collect::<Vec<_>>().join(" ");
    let (time, memory) = (defaults.time_limit.map(show_time), defaults.memory_limit.map(show_size));
    [problem.name.to_string(), time.unwrap_or_default(), memory.unwrap_or_default(), title]
        .map(|cell| visible(&cell).into_owned())
}

fn problem_table(project: &Project, Palette { strong, .. }: &Palette) -> String {
    let rows: Vec<_> = project.problems().map(row).collect();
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

fn problem_page(config: &ProblemConfig, Palette { strong, .. }: &Palette) -> String {
    let [name, time, size, title] = row(config);
    let mut text = format!("{strong}{name}{strong:#}  {title}\nLimits: {time}, {size}\n");
    if let Some(files) = &config.program.contest_files {
        let names: Vec<_> = files.names().collect();
        let _ = writeln!(text, "Contest files: {}", visible(&names.join(", ")));
    }
    let Some(problem) = config.registration.solver.as_ref().map(|it| &it.problem) else {
        return text;
    };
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
