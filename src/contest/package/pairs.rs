//! Loose pairs: two paths that differ only in a word for input against a word for output.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Package, Severity};
use crate::files::{has_extension, name_of, read_bytes};
use crate::model::FileForm;
use crate::sys;
use crate::text::natural_key;

/// Each word for an input, with the word that a missing answer gets in its place.
const INPUT_WORDS: [(&str, &str); 4] =
    [("in", "out"), ("input", "output"), ("inputs", "outputs"), ("inp", "out")];
/// The first three name the jury's answer. Beside one of those, the others are some program's output.
const OUTPUT_WORDS: [&str; 8] =
    ["ans", "answer", "answers", "out", "output", "outputs", "expected", "exp"];
/// These are words for an answer only as an extension.
const ANSWER_EXTENSIONS: [&str; 3] = ["sol", "ok", "res"];

/// How a file takes part in a test.
struct PairMember {
    /// The same for all the files of one test.
    key: String,
    /// `None` for an input. The lower an answer's rank, the more it is trusted.
    answer_rank: Option<usize>,
    /// The words that say so, in its name from the root.
    words: Vec<Range<usize>>,
}

fn role_of(name: &str, all: &HashSet<String>) -> Option<PairMember> {
    let (lower, path) = (name.to_ascii_lowercase(), Path::new(name));
    if let Some(input) = name.strip_suffix(".a").filter(|input| all.contains(*input)) {
        return Some(PairMember { key: input.to_owned(), answer_rank: Some(0), words: Vec::new() });
    } else if all.contains(&format!("{name}.a")) {
        return Some(PairMember { key: name.to_owned(), answer_rank: None, words: Vec::new() });
    }
    let file_start = name.rfind('/').map_or(0, |slash| slash + 1);
    let extension =
        path.extension().map(|it| it.to_string_lossy().to_ascii_lowercase()).unwrap_or_default();
    let is_numbered = extension.bytes().all(|byte| byte.is_ascii_digit());
    let (mut words, mut last, mut start) = (Vec::new(), None, 0);
    for word in lower.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic())
    {
        let range = start..start + word.len();
        start = range.end;
        let word = str::from_utf8(word).unwrap_or_default();
        let is_initial = is_numbered
            && range.start == file_start
            && range.end + 1 + extension.len() == name.len();
        let is_extension = range.end == name.len() && word == extension;
        let is_answer =
            (is_extension && ANSWER_EXTENSIONS.contains(&word)) || (is_initial && word == "o");
        let is_input = INPUT_WORDS.iter().any(|it| it.0 == word) || (is_initial && word == "i");
        let rank = match OUTPUT_WORDS.iter().position(|known| *known == word) {
            Some(position) => Some(usize::from(position > 2)),
            None if is_answer => Some(0),
            None if is_input => None,
            None => continue,
        };
        last = Some((rank, is_extension));
        words.push(range);
    }
    let (answer_rank, is_extension) = last?;
    let mut key = name.to_owned();
    words.iter().rev().for_each(|word| key.replace_range(word.clone(), "\0"));
    let is_data = is_extension || is_numbered || has_extension(path, &["txt", "dat"]);
    is_data.then_some(PairMember { key, answer_rank, words })
}

/// A test's name: its input's path without the words that only say that it is an input.
fn stem_of(name: &str, role: &PairMember) -> String {
    let Some(last) = role.words.last() else { return name.to_owned() };
    if last.end == name.len() && name[..last.start].ends_with('.') {
        return name[..last.start - 1].to_owned();
    }
    let key = role.key.strip_suffix(".txt").or(role.key.strip_suffix(".dat")).unwrap_or(&role.key);
    let key = key.replace('\0', "");
    let parts = key.split('/').map(|part| part.trim_matches(['.', '-', '_', ' ']));
    let stem = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    if stem.is_empty() { "1".to_owned() } else { stem }
}

/// Where the missing answer to an input belongs.
fn answer_name(name: &str, role: &PairMember, uses_ans: bool) -> String {
    let mut answer = name.to_owned();
    for word in role.words.iter().rev() {
        let is_last = role.words.last() == Some(word);
        let is_whole_folder = name[word.end..].starts_with('/')
            && (word.start == 0 || name[..word.start].ends_with('/'));
        let known = INPUT_WORDS.iter().find(|it| name[word.clone()].eq_ignore_ascii_case(it.0));
        let swapped = match known {
            Some((_, "out")) if is_last && uses_ans => "ans",
            Some((_, output)) if is_last || is_whole_folder => output,
            None if is_last => "O",
            _ => continue,
        };
        answer.replace_range(word.clone(), swapped);
    }
    answer
}

/// A compiler calls its product `a.out`, which must not be taken for the answer to `a.in`.
fn is_compiled_program(file: &Path) -> bool {
    const ELF_AND_MACH_O: [&[u8; 4]; 2] = [b"\x7fELF", b"\xcf\xfa\xed\xfe"];
    let mut start = [0; 4];
    sys::is_executable(file)
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && ELF_AND_MACH_O.contains(&&start)
}

/// `of_strays` is how much an answer with no input matters.
pub(super) fn read(package: &mut Package, files: Vec<PathBuf>, of_strays: Severity) {
    let root = package.location.path.clone();
    let names: Vec<String> =
        files.iter().map(|file| name_of(file.strip_prefix(&root).unwrap_or(file))).collect();
    let all = names.iter().cloned().collect();
    let uses_ans = files.iter().any(|file| has_extension(file, &["ans"]));
    let mut by_key: BTreeMap<String, Vec<(PairMember, &PathBuf, &String)>> = BTreeMap::new();
    for (file, name) in files.iter().zip(&names) {
        match role_of(name, &all) {
            Some(_) if is_compiled_program(file) => {
                package.report(Severity::LeftOut, file, "a compiled program")
            }
            Some(role) => by_key.entry(role.key.clone()).or_default().push((role, file, name)),
            None => package.report(Severity::LeftOut, file, "not named like an input or an answer"),
        }
    }
    for mut members in by_key.into_values() {
        let best = members.iter().filter_map(|(role, ..)| role.answer_rank).min();
        let outranked: Vec<_> = members.extract_if(.., |it| it.0.answer_rank > best).collect();
        for (_, output, _) in outranked {
            let is_same = |other: &PathBuf| read_bytes(other).ok() == read_bytes(output).ok();
            let taken = members.iter().find(|it| it.0.answer_rank.is_some()).map(|it| it.1);
            if let Some(taken) = taken.filter(|taken| !is_same(taken)) {
                let why = format!("it differs from {}, which is the answer", package.show(taken));
                package.note(output, why);
            }
        }
        members.sort_by_key(|(role, ..)| role.answer_rank);
        let (role, input, name) = &members[0];
        if role.answer_rank.is_some() {
            let why = "unpaired: no input file; add that, or move this away";
            members.iter().for_each(|it| package.report(of_strays, it.1, why));
            continue;
        }
        let answer = match &members[1..] {
            [] => root.join(answer_name(name, role, uses_ans)),
            [(PairMember { answer_rank: Some(_), .. }, answer, _)] => (*answer).clone(),
            _ => {
                let names = Vec::from_iter(members.iter().map(|it| package.show(it.1))).join(", ");
                package.refuse(input, format_args!("several files claim to be this test: {names}"));
                continue;
            }
        };
        let case = package.case_of_files([input, &answer], FileForm::AnyText, Default::default());
        package.tests.push(package.test(input, stem_of(name, role), case));
    }
    package.tests.sort_by_cached_key(|test| natural_key(&test.file));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_naming_tests_are_paired() {
        for (input, answer, stem) in [
            ("t/s2.1-01.IN", "t/s2.1-01.out", "t/s2.1-01"),
            ("in-order.in", "in-order.ans", "in-order"),
            ("deep/I.1", "deep/O.1", "deep/1"),
            ("tests/01", "tests/01.a", "tests/01"),
            ("in1.txt", "ans1.txt", "1"),
            ("a_input_2.txt", "a_output_2.txt", "a__2"),
            ("input/input0.txt", "output/output0.txt", "0"),
            ("in/7", "out/7", "7"),
            ("sum.in.3", "sum.out.3", "sum..3"),
        ] {
            let all = [input, answer].map(String::from).into();
            let [first, second] = [input, answer].map(|name| role_of(name, &all).unwrap());
            assert_eq!((&first.key, first.answer_rank), (&second.key, None), "{input}");
            assert!(second.answer_rank.is_some(), "{answer}");
            assert_eq!(stem_of(input, &first), stem);
        }
        for name in ["login.txt", "in.cpp", "i/1.txt", "libin.a"] {
            assert!(role_of(name, &HashSet::new()).is_none(), "{name}");
        }
    }

    #[test]
    fn a_missing_answer_is_named_after_its_input() {
        let named = |name| answer_name(name, &role_of(name, &HashSet::new()).unwrap(), false);
        assert_eq!(
            ["in-order.in", "input/input0.txt", "I.4"].map(named),
            ["in-order.out", "output/output0.txt", "O.4"]
        );
    }
}
