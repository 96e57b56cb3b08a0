//! Writes imported tests as scenarios, and never over anything.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Content, Haul, ImportError, Test};
use crate::config::CONFIG_FILE;
use crate::files;
use crate::scenario::{Draft, DraftText, side_file_text};
use crate::text::count_lines;

/// A longer text goes into a side file, which keeps the scenario readable.
const MOST_INLINE_BYTES: usize = 4096;
const MOST_INLINE_LINES: usize = 100;

#[derive(Default)]
pub(crate) struct Saved {
    pub new: usize,
    /// Scenarios that were there already, exactly as they would be written.
    pub present: usize,
}

pub(crate) fn save(haul: &mut Haul, problem: &str, into: &Path) -> Result<Saved, ImportError> {
    // Everything is checked before anything is written. Tests are then read a second time, so
    // that only one is in memory at once.
    let (mut tests, mut claimed) = (Vec::new(), HashSet::new());
    for test in std::mem::take(&mut haul.tests) {
        match render(&test, problem, into) {
            Err(unreadable) => haul.left_out.push(unreadable.to_string()),
            Ok(files) => {
                for (path, content) in files {
                    if path.symlink_metadata().is_ok() && !holds(&path, &content) {
                        return Err(ImportError::Taken(path));
                    }
                    if let Some(path) = claimed.replace(path) {
                        return Err(ImportError::Clash(path));
                    }
                }
                tests.push(test);
            }
        }
    }
    let mut saved = Saved::default();
    for test in tests {
        let mut is_new = false;
        for (path, content) in
            render(&test, problem, into)?.into_iter().filter(|(path, _)| !path.exists())
        {
            files::create(&path, content.as_bytes())
                .map_err(|source| ImportError::Write { path, source })?;
            is_new = true;
        }
        *(if is_new { &mut saved.new } else { &mut saved.present }) += 1;
    }
    Ok(saved)
}

/// Line ends aside, so that tests can be imported in place, as their own side files.
fn holds(path: &Path, content: &str) -> bool {
    path.is_file()
        && files::read_text(path).is_ok_and(|text| text == files::normalised(content.to_owned()))
}

/// A test's files. The scenario comes last, so that it never names a side file that is not there.
fn render(test: &Test, problem: &str, into: &Path) -> Result<Vec<(PathBuf, String)>, ImportError> {
    let mut stem = test.stem.file_name().unwrap_or_default().to_string_lossy().trim().to_owned();
    if format!("{stem}.toml").eq_ignore_ascii_case(CONFIG_FILE) {
        stem += "-test";
    }
    let beside = |name: &str| into.join(&test.stem).with_file_name(name);
    let (input, expected) = (read(&test.input)?, read(&test.expected)?);
    let (input_name, expected_name) = (format!("{stem}.in"), format!("{stem}.out"));

    let mut files = Vec::new();
    let [input, expected] =
        [(&input, &input_name), (&expected, &expected_name)].map(|(text, name)| {
            let is_small = text.len() <= MOST_INLINE_BYTES
                && count_lines(text.as_bytes()) <= MOST_INLINE_LINES;
            if is_small {
                return DraftText::Inline(text);
            }
            files.push((beside(name), side_file_text(text, "\n", false)));
            DraftText::File(name)
        });
    let draft = Draft {
        problem,
        description: test.description.as_deref(),
        settings: test.settings,
        input,
        expected,
    };
    files.push((beside(&format!("{stem}.toml")), draft.to_toml()));
    Ok(files)
}

fn read(content: &Content) -> Result<Cow<'_, str>, ImportError> {
    match content {
        Content::Text(text) => Ok(text.into()),
        Content::File(path) => {
            files::read_text(path).map(Cow::from).map_err(ImportError::reading(path))
        }
    }
}
