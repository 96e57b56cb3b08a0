//! Lists a DMOJ problem's tests by the names in its archive, where `init.yml` does not list them.

use std::collections::BTreeMap;

use fancy_regex::Regex;
use yaml_rust2::Yaml;

use crate::contest::package::yaml::{is_given, scalar};
use crate::text::quoted;

/// A batch or a case. DMOJ puts those that are named by words before those that are numbered.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Word(String),
    Number(u64),
}

#[derive(Default)]
struct Item {
    is_batch: bool,
    /// Each case's `in` and `out`.
    cases: BTreeMap<Key, BTreeMap<&'static str, String>>,
}

/// By default a file's name has `in` or `out`, and ends in a case's number after any batch's.
fn regex(written: &Yaml, word: &str) -> Result<Regex, String> {
    let numbers = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";
    let pattern = scalar(written).unwrap_or(format!(r"(?=.*?\.{word}|{word}){numbers}"));
    Regex::new(&format!("(?i)^(?:{pattern})"))
        .map_err(|why| format!("the pattern {} cannot be used: {why}", quoted(pattern)))
}

fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Yaml)>) -> Yaml {
    Yaml::Hash(entries.into_iter().map(|(key, value)| (Yaml::String(key.into()), value)).collect())
}

/// The list that `test_cases` would be, had it been written out.
pub(super) fn list(test_cases: &Yaml, names: &[String]) -> Result<Vec<Yaml>, String> {
    let mut items = BTreeMap::<Key, Item>::new();
    for (side, key) in [("in", "input_format"), ("out", "output_format")] {
        let regex = regex(&test_cases[key], side)?;
        for name in names {
            let captures = regex.captures(name).map_err(|why| format!("`{key}` failed: {why}"))?;
            let Some(captures) = captures else { continue };
            let part = |group| {
                let text = captures.name(group)?.as_str();
                Some(text.parse().map_or_else(|_| Key::Word(text.to_owned()), Key::Number))
            };
            let case =
                part("case").ok_or(format!("`{key}` finds no `case` in {}", quoted(name)))?;
            let item = items.entry(part("batch").unwrap_or(case.clone())).or_default();
            item.is_batch |= part("batch").is_some();
            if let Some(other) = item.cases.entry(case).or_default().insert(side, name.clone()) {
                return Err(format!("{} and {} have the same number", quoted(other), quoted(name)));
            }
        }
    }
    let mut list = Vec::new();
    for (index, item) in items.into_values().enumerate() {
        let points = &test_cases["case_points"];
        if is_given(points) && !is_given(&points[index]) {
            return Err(format!("`case_points` has {index} numbers, and there are more tests"));
        }
        let files = item.cases.into_values().map(|files| {
            Vec::from_iter(files.into_iter().map(|(side, name)| (side, Yaml::String(name))))
        });
        let mut entries = if item.is_batch {
            vec![("batched", Yaml::Array(files.map(map).collect()))]
        } else {
            files.flatten().collect()
        };
        entries.extend(is_given(points).then(|| ("points", points[index].clone())));
        list.push(map(entries));
    }
    Ok(list)
}
