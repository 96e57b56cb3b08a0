//! Saves what `stress` has found, and shows it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Args;
use crate::cli::context::Context;
use crate::cli::flags::flag;
use crate::exec::shell_word;
use crate::files::{self, file_stem, name_of};
use crate::judge::Detail;
use crate::model::{Settings, Verdict};
use crate::project::cache_folder;
use crate::report::{Layout, Rerun, failure_text, print};
use crate::run::CaseResult;
use crate::run::{Outcome, RunError};
use crate::scenario::{Draft, DraftText};
use crate::stress::{Counterexample, Find, StressTest};
use crate::sys::interruption;
use crate::text::{Excerpt, counted, visible, write_time};

pub(super) fn report(
    find: &Find,
    test: &StressTest,
    args: &Args,
    context: &Context,
) -> Result<Outcome, RunError> {
    let (stem, toml) = (
        format!("{}-stress-{}", file_stem(&test.setup.problem), test.seed),
        scenario(&find.valid, test, args),
    );
    let in_cache = |stem: &str, extension: &str, text: &str| {
        let folders = [cache_folder().map(|cache| cache.join("finds")), Some(std::env::temp_dir())];
        folders.iter().flatten().find_map(|folder| save(folder, stem, extension, text).ok())
    };
    let saved = args.save.as_ref().map(|folder| save(folder, &stem, "toml", &toml)).transpose();
    let path = saved.as_ref().ok().cloned().flatten().or_else(|| in_cache(&stem, "toml", &toml));
    let unchecked_path = find
        .unchecked
        .as_ref()
        .and_then(|it| in_cache(&format!("{stem}-unchecked"), "in", &it.input.text));

    let is_saved = matches!(saved, Ok(Some(_)));
    let name = match (&find.unchecked, &path) {
        (Some(_), _) => format!("{} (unchecked input)", test.setup.problem),
        (None, Some(path)) if is_saved => name_of(path),
        _ => test.setup.problem.to_string(),
    };
    let (layout, shown) = (
        Layout::for_stdout(context.notifier.colour),
        find.unchecked.as_ref().unwrap_or(&find.valid),
    );
    let detail = Detail { width: layout.width, full_diff: args.full_diff, show_output: false };
    let mut result =
        CaseResult::new(&name, None, None).evaluated(&shown.case, &shown.evaluation, detail);
    let input = &shown.input.text;
    if let Some(evidence) = result
        .evidence
        .as_mut()
        .filter(|_| args.full_diff || (input.len() <= 4096 && input.lines().count() <= 60))
    {
        evidence.input = Some(Excerpt::whole(input.as_bytes()));
    }
    // The time and the memory of so small an input tell nothing, unless they are the failure.
    if matches!(result.verdict, Verdict::WrongAnswer | Verdict::Crash) {
        (result.is_program, result.usage.memory) = (false, None);
    }
    let mut text = failure_text(&result, Some(&rerun(path.as_deref(), test, args)), &layout);

    let size = match shown.input.tokens {
        tokens if tokens < find.first_tokens => {
            format!("shrunk from {} tokens to {tokens}", find.first_tokens)
        }
        tokens => counted(tokens, "token"),
    };
    let caveat = match (interruption(), find.was_cut_short) {
        (Some(_), _) => "; interrupted, so there may be a smaller one",
        (_, true) => "; shrinking reached its limit, so there may be a smaller one",
        _ => "",
    };
    text += &layout
        .fit(&format!("Found on run {} with seed {}, {size}{caveat}", find.run, test.seed), 2);
    if find.unchecked.is_some() {
        let own = counted(find.valid.input.tokens, "token");
        text += &layout.fit(&format!("That input is unchecked, and may break the problem's rules; `--validator` would check it. The scenario holds the generator's own input of {own}."), 2);
        text.extend(
            unchecked_path
                .map(|path| format!("The unchecked input is in {}\n", visible(&name_of(&path)))),
        );
    }
    text += &match path.map(|path| visible(&name_of(&path)).into_owned()) {
        Some(path) if is_saved => format!("Saved as {path}\n"),
        Some(path) => format!("Kept as {path}\n`--save DIR` puts it among your scenarios\n"),
        None => format!(
            "It could not be saved, so here it is as a scenario:\n{}",
            crate::text::visible_lines(toml.as_bytes())
        ),
    };
    print(text)?;
    saved.map(|_| Outcome::Failed)
}

/// A package's checker cannot be named in a `run` command, so then the search itself is repeated.
fn rerun(scenario: Option<&Path>, test: &StressTest, args: &Args) -> String {
    let (command, judging) =
        (crate::project::own_command(), args.judging.repeated(args.program.as_ref()));
    if let Some(path) = scenario.filter(|_| args.tests.is_none()) {
        return Rerun { before: format!("{command} run"), after: judging }.of(&name_of(path));
    }
    let search = [
        args.problem.iter().map(|problem| format!(" {}", shell_word(problem))).collect(),
        flag("tests", args.tests.as_deref().map(name_of)),
        judging,
        flag("generator", args.generator.as_ref()),
        flag("reference", args.reference.as_ref()),
        flag("validator", args.validator.as_ref()),
        flag("seed", Some(test.seed)),
        flag("runs", args.runs),
        flag("duration", args.duration.map(write_time)),
    ];
    format!("{command} stress{}", search.concat())
}

fn scenario(found: &Counterexample, test: &StressTest, args: &Args) -> String {
    let (verdict, used) = (found.evaluation.judgement.verdict, found.case.requirements.settings);
    let description =
        format!("Found by `casebook stress` with seed {}: {}.", test.seed, verdict.name());
    // A limit that the find broke, and a package's comparison, must still hold when it is run alone.
    let settings = Settings {
        time_limit: used.time_limit.filter(|_| verdict == Verdict::TimeLimit),
        memory_limit: used.memory_limit.filter(|_| verdict == Verdict::MemoryLimit),
        ..if args.tests.is_some() { used } else { Settings::default() }
    };
    let draft = Draft::new(
        &test.setup.problem,
        DraftText::Inline(&found.input.text),
        DraftText::Inline(&found.expected),
    );
    Draft { description: Some(&description), settings, ..draft }.to_toml()
}

/// Writes a file under a name that is free, unless the very same text is there already.
fn save(folder: &Path, stem: &str, extension: &str, text: &str) -> Result<PathBuf, RunError> {
    let mut copy = 1;
    loop {
        let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
        let path = folder.join(format!("{stem}{suffix}.{extension}"));
        match files::create(&path, text.as_bytes()) {
            Err(source) if source.kind() != ErrorKind::AlreadyExists || !folder.is_dir() => {
                return Err(RunError::Write { path, source });
            }
            Err(_) if !files::read_raw(&path).is_ok_and(|old| old == text) => copy += 1,
            _ => return Ok(path),
        }
    }
}
