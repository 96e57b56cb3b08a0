//! Puts a new expectation into a scenario or its side file, and changes no other byte.

use std::io;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use super::quote::{newline_of, side_file_text, text_value, with_line_ends, word_value};
use super::resolve::resolve;
use super::{Expectation, Loader, SideFile, Text};
use crate::files::{self, Replacement, SIZE_LIMIT, stamp};
use crate::text::{BOM, line_end};

/// Where a case's expectation is kept, with its scenario's text as it was loaded.
#[derive(Debug)]
pub(crate) enum Slot {
    Inline(Arc<String>, Place),
    SideFile(Arc<String>, Arc<SideFile>),
    /// In a default that other cases inherit too.
    Shared,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Value(Range<usize>),
    /// On a new line after the one that holds this offset.
    BelowLine(usize),
    /// At this offset within `{ … }`, between these separators.
    InBraces(usize, [&'static str; 2]),
}

impl Place {
    /// Just after the table's own input, or else at its start.
    pub(super) fn for_new_key(
        text: &str,
        table: Option<Range<usize>>,
        input: Option<Range<usize>>,
    ) -> Self {
        match (table, input) {
            (Some(table), input) if text[table.start..].starts_with('{') => match input {
                Some(input) => Self::InBraces(input.end, [", ", ""]),
                None if text[table.start + 1..].trim_start().starts_with('}') => {
                    Self::InBraces(table.start + 1, [" ", " "])
                }
                None => Self::InBraces(table.start + 1, [" ", ","]),
            },
            (_, Some(input)) => Self::BelowLine(input.end),
            (table, None) => Self::BelowLine(table.map_or(0, |header| header.start)),
        }
    }

    /// The bytes to replace, and what with.
    fn splice(&self, text: &str, output: &str) -> (Range<usize>, String) {
        let newline = newline_of(text);
        match *self {
            Self::Value(ref span) => (span.clone(), text_value(output, newline)),
            Self::BelowLine(offset) => {
                let end = line_end(text.as_bytes(), offset);
                let end = end - usize::from(text[..end].ends_with('\r'));
                (end..end, format!("{newline}expected = {}", text_value(output, newline)))
            }
            Self::InBraces(at, [before, after]) => {
                let value = word_value(&with_line_ends(output, "\n"));
                (at..at, format!("{before}expected = {value}{after}"))
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BlessError {
    #[error("the file changed after it was loaded")]
    Changed,
    #[error("the file has another hard link, which replacing it would cut off")]
    HardLinked,
    #[error("the new file would not read back as intended")]
    Garbled,
    #[error("the new file would be larger than the limit of 256 MiB")]
    TooLarge,
    #[error("cannot write the file: {0}")]
    Write(#[from] io::Error),
}

/// Writes all the new expectations of one file at once. Each comes with its case's label.
pub(crate) fn rewrite_inline(
    path: &Path,
    original: &str,
    outputs: &[(Option<&str>, &Place, &str)],
) -> Result<(), BlessError> {
    let text = spliced(original, outputs);
    if text.len() as u64 > SIZE_LIMIT {
        return Err(BlessError::TooLarge);
    }
    if !reads_back(path, &text, outputs) {
        return Err(BlessError::Garbled);
    }
    let replacement = prepare(path, &text)?;
    match files::read_raw(path) {
        Ok(now) if now == original => Ok(replacement.commit()?),
        // It was reached by two paths, and blessed through the other.
        Ok(now) if now == text => Ok(()),
        _ => Err(BlessError::Changed),
    }
}

fn spliced(old: &str, outputs: &[(Option<&str>, &Place, &str)]) -> String {
    let mut splices: Vec<_> =
        outputs.iter().map(|(_, place, output)| place.splice(old, output)).collect();
    splices.sort_by_key(|(span, _)| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in splices {
        text += &old[copied..span.start];
        text += &replacement;
        copied = span.end;
    }
    text + &old[copied..]
}

fn reads_back(path: &Path, text: &str, outputs: &[(Option<&str>, &Place, &str)]) -> bool {
    let loader = Loader { check_problem: &|_| Ok(()), for_blessing: false };
    let Ok(loaded) = resolve(&loader, path, text.to_owned()) else { return false };
    // Both lists are in the file's order.
    let mut entries = loaded.entries.iter();
    outputs.iter().all(|(label, _, output)| {
        let case = entries.find(|entry| entry.label.as_deref() == *label).map(|entry| &entry.case);
        matches!(case, Some(Ok(case))
            if matches!(&case.expectation, Expectation::Output(Text::Inline(read)) if **read == **output))
    })
}

/// Keeps the side file's line ends and BOM. A new file takes the scenario's line ends.
pub(crate) fn rewrite_side_file(
    scenario: &Path,
    original: &str,
    file: &SideFile,
    output: &str,
) -> Result<(), BlessError> {
    let old = files::read_raw(&file.path).unwrap_or_default();
    let newline = newline_of(if old.contains('\n') { &old } else { original });
    let replacement = prepare(&file.path, &side_file_text(output, newline, old.starts_with(BOM)))?;

    let is_unchanged =
        file.path.metadata().ok().as_ref().map(stamp) == file.metadata.as_ref().map(stamp);
    if !is_unchanged || files::read_raw(scenario).ok().as_deref() != Some(original) {
        return Err(BlessError::Changed);
    }
    Ok(replacement.commit()?)
}

fn prepare(path: &Path, text: &str) -> Result<Replacement, BlessError> {
    if path.metadata().is_ok_and(|metadata| metadata.nlink() > 1) {
        return Err(BlessError::HardLinked);
    }
    Ok(Replacement::prepare(path, text.as_bytes())?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LAYOUTS: [&str; 6] = [
        "problem = 'p'\ninput = 'i' # kept\n",
        "problem = 'p'\ninput = 'i'",
        "# kept\nexpected = '''\nold\n''' # kept\nproblem = 'p'\ninput = 'i'\n",
        "problem = 'p'\ninput = 'i'\n[[case]] # kept\n[[case]]\nexpected = \"\"\n[[case]]\ninput = '''\nj\n'''\n",
        "problem = 'p'\ninput = 'i'\ncase = [{}, { name = 'n' }, { input = 'j' }, { expected = 'x' }]\n",
        "problem = 'p'\nexpected = 'x'\n[[case]]\ninput = 'i'\nexpected = 'y'\n[[case]]\ninput = 'j'\n",
    ];

    fn awkward_text() -> impl Strategy<Value = String> {
        let pieces = vec![
            "'", "'''", "\"", "\"\"\"", "\\", "\n", "\r", "\r\n", "\t", " ", "\0", "\x1b", "\x7f",
            BOM, "é", "#", "a",
        ];
        let piece = prop_oneof![4 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
        prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_output_reads_back_from_any_layout(
            output in awkward_text(),
            layout in prop::sample::select(&LAYOUTS[..]),
            newline in prop::sample::select(&["\n", "\r\n"][..]),
            bom in prop::sample::select(&["", BOM][..]),
        ) {
            let old = format!("{bom}{}", layout.replace('\n', newline));
            let loader = Loader { check_problem: &|_| Ok(()), for_blessing: true };
            let loaded = resolve(&loader, Path::new("a.toml"), old.clone()).unwrap();
            let outputs: Vec<_> = loaded.entries.iter().map(|entry| {
                let Some(Slot::Inline(_, place)) = entry.case.as_ref().unwrap().slot.as_deref() else {
                    panic!("every case of these layouts can be blessed");
                };
                (entry.label.as_deref(), place, output.as_str())
            }).collect();

            let new = spliced(&old, &outputs);
            prop_assert!(reads_back(Path::new("a.toml"), &new, &outputs), "{new}");
            prop_assert_eq!(new.matches("# kept").count(), old.matches("# kept").count());
            prop_assert!(new.starts_with(bom));
            prop_assert_eq!(new.matches(newline).count(), new.matches('\n').count());

            let side_file = with_line_ends(&output, newline);
            prop_assert_eq!(crate::text::with_lf(side_file.into()), output.as_str());
        }
    }
}
