//! Notices a solution that reads or writes files, as USACO's older problems ask, where its problem
//! names none.

use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::problem::ContestProblem;
use crate::exec::shell_word;
use crate::files::{has_extension, read_bytes};
use crate::model::{Case, ContestFiles};

const UNKNOWN_NAME: &str = "NAME";

/// Says which flag the solution at this path needs, if its code names an input and an output
/// file, other than those that it was `given`.
pub(super) fn advice_on_files(source: &Path, given: &ContestFiles) -> Option<String> {
    const LARGEST_SOURCE: u64 = 1 << 20;
    let entries = WalkDir::new(source).max_depth(3).sort_by_file_name().into_iter().flatten();
    let mut files = entries.filter(|it| it.metadata().is_ok_and(|it| it.len() <= LARGEST_SOURCE));
    let value =
        files.find_map(|it| flag_value(&String::from_utf8_lossy(&read_bytes(it.path()).ok()?)))?;
    let is_unknown = value == UNKNOWN_NAME && given.names().next().is_some();
    if is_unknown || ContestFiles::of_flag(&value).is_ok_and(|named| named == *given) {
        return None;
    }
    let flag = format!("--contest-files {}", shell_word(value));
    Some(format!("it prints nothing, and seems to read and write files; `{flag}` gives it those"))
}

fn is_name(text: &&str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.{}%".contains(c))
}

/// The texts in some code that look like the name of a file, without any folders before them.
pub(super) fn file_names_in(code: &str) -> impl Iterator<Item = &str> {
    // An apostrophe in a comment would spoil any pairing of quotes, so all that lies between two counts.
    let literals = code.split(['"', '\'']).filter(|text| !text.contains('\n'));
    let names = literals.flat_map(|text| text.rsplit(['/', '\\']).next());
    names.filter(is_name).filter(|name| name.contains('.'))
}

/// The files to give a student's program whose code has these names, if those are not the problem's own.
/// It may still use its streams.
pub(super) fn files_to_give(names: &[String], problem: &ContestProblem) -> Option<ContestFiles> {
    let own = problem.contest_files();
    let mut cases = problem.package.tests.iter().flat_map(|test| &test.case);
    let has_files = |case: &Arc<Case>| {
        case.command().is_some() || case.pair().is_some_and(|it| it.files.is_some())
    };
    let is_stated = !own.are_optional && own.names().next().is_some();
    if names.is_empty() || is_stated || cases.any(has_files) {
        return None;
    }
    // A name such as `{name}.in` is put together when the program runs, most likely from the problem's.
    let whole = |name: &String| match name.rsplit_once('.') {
        Some((stem, extension)) if stem.is_empty() || stem.contains(['{', '%']) => {
            format!("{}.{extension}", problem.package.name)
        }
        _ => name.clone(),
    };
    let is_data = |name: &String| has_extension(name.as_ref(), &["in", "inp", "out", "txt", "dat"]);
    let is_output = |name: &String| name.to_lowercase().contains("out") && !name.ends_with(".in");
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        names.iter().map(whole).filter(is_data).partition(is_output);
    let input = inputs.into_iter().min_by_key(|name| !name.to_lowercase().contains("in"));
    let output = outputs.into_iter().next().filter(|_| !problem.package.judging.forbids_writing);
    let files = ContestFiles::new(input, output).ok()?;
    let is_other = files.names().any(|name| own.names().all(|own| own != name));
    is_other.then_some(ContestFiles { are_optional: true, ..files })
}

fn flag_value(code: &str) -> Option<String> {
    let literals = Vec::from_iter(file_names_in(code));
    let find = |ending: &str, whole: &str| {
        literals.iter().copied().find(|it| it.ends_with(ending) || *it == whole)
    };
    let (input, output) = (find(".in", "input.txt")?, find(".out", "output.txt")?);
    let stem = input.strip_suffix(".in").filter(|stem| output.strip_suffix(".out") == Some(stem));
    Some(match stem {
        // The name is put together in a helper such as `setIO("name")`.
        Some(stem) if stem.is_empty() || stem.contains(['{', '%']) => {
            let after = code.split_once("setIO(\"").and_then(|(_, after)| after.split_once('"'));
            after.map(|(name, _)| name).filter(is_name).unwrap_or(UNKNOWN_NAME).to_owned()
        }
        Some(stem) => stem.to_owned(),
        None => format!("{input},{output}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_has_the_names_that_the_code_has() {
        for (code, value) in [
            ("// it's\nfreopen(\"cow.in\", \"r\", stdin); ofstream o(\"cow.out\");", "cow"),
            ("open('input.txt'); open('output.txt', 'w')", "input.txt,output.txt"),
            ("f(s + \".in\"); f(s + \".out\"); setIO(\"gates\");", "gates"),
            ("open(f'{name}.in'); open(f'{name}.out', 'w')", "NAME"),
        ] {
            assert_eq!(flag_value(code).unwrap(), value);
        }
        assert_eq!(flag_value("print(\"a\"); System.out.println(System.in); f(\"a.in\")"), None);
    }
}
