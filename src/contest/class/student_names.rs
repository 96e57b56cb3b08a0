//! Where a student's name stands in that of a file such as `hw1_ada_sum_v2.py`.

use std::ops::Range;

use super::problem_names::{ProblemNames, words};

/// With a number after it, such a word tells the assignment or the version.
const NUMBERED_LABELS: [&str; 13] = [
    "assignment",
    "ex",
    "exercise",
    "homework",
    "hw",
    "lab",
    "problem",
    "project",
    "pset",
    "q",
    "task",
    "v",
    "week",
];
const LABELS: [&str; 7] = ["copy", "draft", "final", "fixed", "homework", "hw", "old"];

/// The stretches of the stem that are neither a problem's name nor a label. One of them is the student's.
pub(super) fn possible_names(stem: &str, names: &ProblemNames) -> Vec<Range<usize>> {
    let (words, mention) = (words(stem), names.find(stem));
    let is_among = |at: usize, labels: &[&str]| {
        labels.iter().any(|it| stem[words[at].clone()].eq_ignore_ascii_case(it))
    };
    let is_number = |at: usize| {
        words.get(at).is_some_and(|word| stem[word.start..].starts_with(char::is_numeric))
    };
    let is_numbered_label = |at: usize| is_among(at, &NUMBERED_LABELS) && is_number(at + 1);
    // `Kiev1` has no `v` of its own, and the `V` of `AnnV2` may be an initial.
    let stands_apart = |at: usize| at == 0 || words[at - 1].end < words[at].start;
    let mut stretches = Vec::<Range<usize>>::new();
    let mut goes_on = false;
    for (at, word) in words.iter().enumerate() {
        let is_label = (stands_apart(at) && (is_among(at, &LABELS) || is_numbered_label(at)))
            || (at > 0 && stands_apart(at - 1) && is_numbered_label(at - 1));
        let is_name =
            !is_label && mention.as_ref().is_none_or(|it| !it.place.contains(&word.start));
        match stretches.last_mut() {
            Some(last) if is_name && goes_on => last.end = word.end,
            _ if is_name => stretches.push(word.clone()),
            _ => {}
        }
        goes_on = is_name;
    }
    stretches
}

/// The form in which `Ada Lee` and `ada_lee` are the same student.
pub(super) fn name_key(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || "_-.,".contains(c));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ").to_lowercase()
}

/// The form in which `Ada Lee` and `Lee, Ada` are the same.
pub(super) fn words_in_any_order(name: &str) -> String {
    let key = name_key(name);
    let mut words = Vec::from_iter(key.split(' '));
    words.sort();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_the_problem_are_no_part_of_a_name() {
        let names = ProblemNames::only("sum");
        for (stem, wanted) in [
            ("ada_hw1_sum", "ada"),
            ("HW 1 - Sum - Ada Lee v2", "Ada Lee"),
            ("student12_q1_final", "student12"),
            ("AnnV2", "AnnV2"),
            ("cs101_sum_ada", "cs101 + ada"),
            ("sum_old", ""),
        ] {
            let found =
                Vec::from_iter(possible_names(stem, &names).into_iter().map(|it| &stem[it]));
            assert_eq!(found.join(" + "), wanted);
        }
    }
}
