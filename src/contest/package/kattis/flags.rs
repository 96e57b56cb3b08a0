//! The flags of Kattis's validators.

use yaml_rust2::Yaml;

use crate::contest::package::yaml::{entries, is_given, scalar, words};
use crate::model::{Compare, LetterCase, Settings, Tolerance};
use crate::text::{folded, quoted};

/// The arguments for the validator of each name, where an empty name stands for all of them.
///
/// They may be plain words, a map of `name` and `flags`, a list of such maps, or a map by name.
pub(super) fn by_validator(value: &Yaml) -> Vec<(String, Vec<String>)> {
    match value {
        Yaml::Hash(_) if is_given(&value["name"]) || is_given(&value["flags"]) => {
            vec![(scalar(&value["name"]).unwrap_or_default(), words(&value["flags"]))]
        }
        Yaml::Hash(_) => entries(value).map(|(name, flags)| (name, words(flags))).collect(),
        Yaml::Array(items) if items.iter().any(Yaml::is_hash) => {
            items.iter().flat_map(by_validator).collect()
        }
        _ => vec![(String::new(), words(value))],
    }
}

/// The comparison that the default validator makes, and a message for each flag that it would refuse.
pub(super) fn comparison(flags: &[String]) -> (Settings, Vec<String>) {
    let (mut letter_case, mut compare) = (Some(LetterCase::IgnoredInAscii), Compare::Tokens);
    let (mut tolerance, mut faults) = (None, Vec::new());
    let mut flags = flags.iter().map(|flag| folded(flag));
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => letter_case = None,
            "space_change_sensitive" => compare = Compare::SpacedTokens,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let bound = flags.next().and_then(|word| word.parse().ok());
                let Some(bound) = bound.filter(|&it| Tolerance::new(it, it).is_some()) else {
                    faults.push(format!("{flag} is not followed by a tolerance"));
                    continue;
                };
                let tolerance = tolerance.get_or_insert(Tolerance { absolute: 0.0, relative: 0.0 });
                if flag != "float_relative_tolerance" {
                    tolerance.absolute = bound;
                }
                if flag != "float_absolute_tolerance" {
                    tolerance.relative = bound;
                }
            }
            _ => faults.push(format!("the validator flag {} is not known", quoted(flag))),
        }
    }
    (Settings { compare: Some(compare), tolerance, letter_case, ..Settings::default() }, faults)
}
