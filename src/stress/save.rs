//! Saves what a stress test has found as a scenario.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::find::{Find, Origin};
use super::report::{self, Kept};
use super::setup::{StressOptions, StressTest};
use crate::files::{self, cache_folder, file_stem, name_of, numbered};
use crate::model::{Compare, Settings, Verdict};
use crate::report::formats::Console;
use crate::run::{Outcome, RunError};
use crate::scenario::write::{Draft, DraftText};

/// With no reference, this pattern is all that a scenario can expect.
const ANY_OUTPUT: &str = "...\n";
/// A scenario's description ends in this if nothing has vouched for its input.
pub(super) const CAVEAT: &str = "input may break the problem's rules.";

/// The find is shown even if it cannot be saved where the user has asked.
pub(super) fn save_and_show(
    console: &mut Console,
    find: &Find,
    test: &StressTest,
    options: &StressOptions,
) -> Result<Outcome, RunError> {
    let stem = format!("{}-stress-{}", file_stem(&test.setup.problem), test.seed);
    let scenario = scenario(find, test);
    let saved = options.save.map(|folder| save(folder, &stem, "toml", &scenario));
    let kept = if let Some(Ok(path)) = &saved {
        Kept::WhereAsked(name_of(path))
    } else {
        save_in_cache(&stem, "toml", &scenario).map_or(Kept::Nowhere { scenario }, Kept::InCache)
    };
    let mut original_file = None;
    if find.unchecked.is_some() && matches!(find.origin, Origin::Run(_)) {
        original_file = save_in_cache(&format!("{stem}-original"), "in", &find.valid.input.text);
    }
    console.show(&report::failure(find, test, options, &kept, original_file))?;
    saved.transpose().map(|_| Outcome::Failed)
}

fn scenario(find: &Find, test: &StressTest) -> String {
    let found = find.best();
    let (verdict, used) = (found.evaluation.judgement.verdict, found.case.requirements.settings);
    let (origin, name) =
        (format!("Found by `casebook stress` with seed {}", test.seed), verdict.name());
    let description = if find.is_guess(test) {
        format!("{origin}: a disagreement to check. Its spec was a guess, so the {CAVEAT}")
    } else if find.unchecked.is_some() {
        format!("{origin}: {name}. The {CAVEAT}")
    } else {
        format!("{origin}: {name}.")
    };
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
