//! Saves what a stress test has found, and describes it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::find::{Counterexample, Find};
use super::report::{self, FoundFailure, Kept};
use super::setup::{StressOptions, StressTest};
use crate::compare::Detail;
use crate::files::{self, cache_folder, file_stem, name_of, numbered};
use crate::model::{Compare, Settings, Verdict};
use crate::report::formats::Console;
use crate::run::{CaseId, CaseOutcome, CaseResult, Judged, Outcome, RunError};
use crate::scenario::{Draft, DraftText};
use crate::sys::interruption;
use crate::text::{Excerpt, counted};

/// With no reference, this pattern is all that a scenario can expect.
const ANY_OUTPUT: &str = "...\n";

/// The find is shown even if it cannot be saved where the user has asked.
pub(super) fn save_and_show(
    console: &mut Console,
    find: &Find,
    test: &StressTest,
    options: &StressOptions,
) -> Result<Outcome, RunError> {
    let problem = &test.setup.problem;
    let stem = format!("{}-stress-{}", file_stem(problem), test.seed);
    let scenario = scenario(find, test);
    let saved = options.save.map(|folder| save(folder, &stem, "toml", &scenario));
    let kept = if let Some(Ok(path)) = &saved {
        Kept::WhereAsked(name_of(path))
    } else {
        save_in_cache(&stem, "toml", &scenario).map_or(Kept::Nowhere { scenario }, Kept::InCache)
    };
    let name = match (is_checked(find, test), &kept) {
        (false, _) => format!("{problem} (unchecked input)"),
        (true, Kept::WhereAsked(file)) => file.clone(),
        (true, _) => problem.to_string(),
    };
    let has_original = find.unchecked.is_some() && find.run.is_some();
    let original = has_original.then_some(&find.valid.input.text);
    let can_be_run = test.can_be_run && !matches!(kept, Kept::Nowhere { .. });
    let found = FoundFailure {
        result: result(&name, find.best(), options.detail),
        remarks: remarks(find, test),
        growth: find.growth.clone(),
        original_file: original.and_then(|it| save_in_cache(&format!("{stem}-original"), "in", it)),
        kept,
        repeat_search: (!can_be_run).then(|| options.repeat_search.clone()),
    };
    console.show(&report::failure(&found, &options.style))?;
    saved.transpose().map(|_| Outcome::Failed)
}

fn result(name: &str, found: &Counterexample, detail: Detail) -> CaseResult {
    let mut judged = Judged::new(&found.case, &found.evaluation, detail);
    let input = &found.input.text;
    if let Some(evidence) = &mut judged.evidence
        && (detail.full_diff || (input.len() <= 4096 && input.lines().count() <= 60))
    {
        evidence.input = Some(Excerpt::whole(input.as_bytes()));
    }
    // The time and the memory of so small an input tell nothing, unless they are the failure.
    if matches!(judged.verdict, Verdict::WrongAnswer | Verdict::Crash) {
        judged.is_program = false;
        judged.usage.memory = None;
    }
    CaseResult {
        id: CaseId::new(name, None, None),
        line: None,
        outcome: CaseOutcome::Judged(judged.into()),
    }
}

/// Whether anything but a guess says that the input obeys the problem's rules.
fn is_checked(find: &Find, test: &StressTest) -> bool {
    find.unchecked.is_none() && !(test.is_spec_inferred && test.validators.is_empty())
}

fn remarks(find: &Find, test: &StressTest) -> Vec<String> {
    let (first, items) = (find.first_items, find.best().input.items);
    let size = if items < first {
        format!("shrunk from {first} items to {items}")
    } else {
        counted(items, "item")
    };
    let caveat = if interruption().is_some() {
        "; interrupted, so there may be a smaller one"
    } else if find.was_cut_short {
        "; shrinking reached its limit, so there may be a smaller one"
    } else {
        ""
    };
    let origin = match find.run {
        Some(run) => format!("Found on run {run} with seed {}", test.seed),
        None => "It fails on the input that was given".to_owned(),
    };
    let mut remarks = vec![format!("{origin}, {size}{caveat}")];
    remarks.extend(find.remarks.iter().cloned());
    if find.unchecked.is_some() {
        remarks.push("That input is unchecked, and may break the problem's rules; `--spec` or `--validator` would check it.".to_owned());
    } else if !is_checked(find, test) {
        remarks.push("The spec is a guess, so check that input against the statement.".to_owned());
    }
    remarks
}

fn scenario(find: &Find, test: &StressTest) -> String {
    let found = find.best();
    let (verdict, used) = (found.evaluation.judgement.verdict, found.case.requirements.settings);
    let caveat =
        if is_checked(find, test) { "" } else { " The input may break the problem's rules." };
    let description =
        format!("Found by `casebook stress` with seed {}: {}.{caveat}", test.seed, verdict.name());
    // A limit that the find broke, and a package's comparison, must still hold when it is run alone.
    let mut settings = Settings {
        time_limit: if verdict == Verdict::TimeLimit { used.time_limit } else { None },
        memory_limit: if verdict == Verdict::MemoryLimit { used.memory_limit } else { None },
        ..test.own_settings
    };
    if found.answer.is_none() {
        (settings.compare, settings.tolerance) = (Some(Compare::Pattern), None);
    }
    let expected = DraftText::Inline(found.answer.as_deref().unwrap_or(ANY_OUTPUT));
    let draft = Draft::new(&test.setup.problem, DraftText::Inline(&found.input.text), expected);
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
