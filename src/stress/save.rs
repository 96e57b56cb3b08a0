//! Saves what a stress test has found, and describes it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::find::{Counterexample, Find};
use super::setup::{StressOptions, StressTest};
use crate::files::{self, file_stem, name_of, numbered};
use crate::judge::Detail;
use crate::model::{Settings, Verdict};
use crate::project::cache_folder;
use crate::run::{CaseResult, Event, FoundFailure, Kept, Outcome, RunError, Runner};
use crate::scenario::{Draft, DraftText};
use crate::sys::interruption;
use crate::text::{Excerpt, counted};

/// The find is shown even if it cannot be saved where the user has asked.
pub(super) fn save_and_show(
    runner: &mut Runner,
    find: &Find,
    test: &StressTest,
    options: &StressOptions,
) -> Result<Outcome, RunError> {
    let problem = &test.setup.problem;
    let stem = format!("{}-stress-{}", file_stem(problem), test.seed);
    let scenario = scenario(&find.valid, test, options);
    let saved = options.save.map(|folder| save(folder, &stem, "toml", &scenario));
    let kept = if let Some(Ok(path)) = &saved {
        Kept::WhereAsked(name_of(path))
    } else {
        save_in_cache(&stem, "toml", &scenario).map_or(Kept::Nowhere { scenario }, Kept::InCache)
    };
    let name = match (&find.unchecked, &kept) {
        (Some(_), _) => format!("{problem} (unchecked input)"),
        (None, Kept::WhereAsked(file)) => file.clone(),
        (None, _) => problem.to_string(),
    };
    let unchecked = find.unchecked.as_ref().map(|it| &it.input.text);
    // A package's checker cannot be named in a `run` command.
    let can_be_run = options.tests.is_none() && !matches!(kept, Kept::Nowhere { .. });
    runner.sink.event(&Event::FailureFound(&FoundFailure {
        result: result(&name, find.best(), runner.options.detail),
        remarks: remarks(find, test.seed),
        unchecked_file: unchecked
            .and_then(|it| save_in_cache(&format!("{stem}-unchecked"), "in", it)),
        kept,
        repeat_search: (!can_be_run).then(|| options.repeat_search.clone()),
    }))?;
    saved.transpose().map(|_| Outcome::Failed)
}

fn result(name: &str, found: &Counterexample, detail: Detail) -> CaseResult {
    let mut result =
        CaseResult::new(name, None, None).evaluated(&found.case, &found.evaluation, detail);
    let input = &found.input.text;
    if let Some(evidence) = &mut result.evidence
        && (detail.full_diff || (input.len() <= 4096 && input.lines().count() <= 60))
    {
        evidence.input = Some(Excerpt::whole(input.as_bytes()));
    }
    // The time and the memory of so small an input tell nothing, unless they are the failure.
    if matches!(result.verdict, Verdict::WrongAnswer | Verdict::Crash) {
        result.is_program = false;
        result.usage.memory = None;
    }
    result
}

fn remarks(find: &Find, seed: u64) -> Vec<String> {
    let (first, tokens) = (find.first_tokens, find.best().input.tokens);
    let size = if tokens < first {
        format!("shrunk from {first} tokens to {tokens}")
    } else {
        counted(tokens, "token")
    };
    let caveat = if interruption().is_some() {
        "; interrupted, so there may be a smaller one"
    } else if find.was_cut_short {
        "; shrinking reached its limit, so there may be a smaller one"
    } else {
        ""
    };
    let mut remarks = vec![format!("Found on run {} with seed {seed}, {size}{caveat}", find.run)];
    if find.unchecked.is_some() {
        let own = counted(find.valid.input.tokens, "token");
        remarks.push(format!("That input is unchecked, and may break the problem's rules; `--validator` would check it. The scenario holds the generator's own input of {own}."));
    }
    remarks
}

fn scenario(found: &Counterexample, test: &StressTest, options: &StressOptions) -> String {
    let (verdict, used) = (found.evaluation.judgement.verdict, found.case.requirements.settings);
    let description =
        format!("Found by `casebook stress` with seed {}: {}.", test.seed, verdict.name());
    // A limit that the find broke, and a package's comparison, must still hold when it is run alone.
    let settings = Settings {
        time_limit: if verdict == Verdict::TimeLimit { used.time_limit } else { None },
        memory_limit: if verdict == Verdict::MemoryLimit { used.memory_limit } else { None },
        ..if options.tests.is_some() { used } else { Settings::default() }
    };
    let (input, expected) =
        (DraftText::Inline(&found.input.text), DraftText::Inline(&found.expected));
    let draft = Draft::new(&test.setup.problem, input, expected);
    Draft { description: Some(&description), settings, ..draft }.to_toml()
}

fn save_in_cache(stem: &str, extension: &str, text: &str) -> Option<String> {
    let finds = cache_folder().map(|cache| cache.join("finds"));
    let mut folders = finds.into_iter().chain([std::env::temp_dir()]);
    folders.find_map(|folder| save(&folder, stem, extension, text).ok()).as_deref().map(name_of)
}

/// Writes a file under a name that is free, unless the very same text is there already.
fn save(folder: &Path, stem: &str, extension: &str, text: &str) -> Result<PathBuf, RunError> {
    let mut names = numbered(stem.to_owned());
    loop {
        let path = folder.join(format!("{}.{extension}", names.next().unwrap_or_default()));
        match files::create(&path, text.as_bytes()) {
            Err(source) if source.kind() != ErrorKind::AlreadyExists || !folder.is_dir() => {
                return Err(RunError::Write { path, source });
            }
            Err(_) if !files::read_raw(&path).is_ok_and(|old| old == text) => {}
            _ => return Ok(path),
        }
    }
}
