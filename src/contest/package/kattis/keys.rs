//! Reads a package's settings: their keys, and the values that are choices or validators' flags.
//! Whatever is misspelt would otherwise be ignored in silence.

use std::path::Path;

use yaml_rust2::Yaml;

use crate::contest::package::Package;
use crate::contest::package::yaml::{self, entries, is_given, scalar, words};
use crate::model::{Compare, LetterCase, Settings, Tolerance};
use crate::text::{folded, quoted};

// Each text lists the keys that a map may have in any version of the format.
pub(super) const PROBLEM: &str = "problem_format_version type name uuid version author credits \
    source source_url license rights_owner embargo_until limits keywords languages \
    allow_file_writing constants validation validator_flags grading scoring verified comment \
    ans_is_output";
/// The keys that say how a folder is scored, in the legacy format and in the newer ones.
pub(super) const LEGACY_SCORING: &str =
    "on_reject grading grader_flags accept_score reject_score range";
pub(super) const NEW_SCORING: &str = "scoring max_score score_aggregation require_pass";
/// The other keys of a folder, which are much the same as those of a test's own file.
const JUDGING: &str = "input_validator_flags output_validator_flags static_validation_score args \
    input_validator_args static_validator_args output_validator_args input_visualizer_args \
    output_visualizer_args full_feedback hint description";
/// What `submissions.yaml` may say of a solution, and of it on some of the tests.
pub(super) const SUBMISSION: &str = "language entrypoint authors model_solution permitted \
    required score message use_for_time_limit";
const LIMITS: &str = "time_limit time_multiplier time_safety_margin time_multipliers \
    time_resolution memory output code compilation_time compilation_memory validation_time \
    validation_memory validation_output validation_passes generator_time visualizer_time";
/// Those of `domjudge-problem.ini`.
pub(super) const INI: &str = "timelimit special_run special_compare special_compare_args name \
    short-name probid externalid color points allow_submit allow_judge";
const MULTIPLIERS: &str = "ac_to_time_limit time_limit_to_tle";
const SCORING: &str = "objective show_test_data_groups score aggregation require-pass";

/// All the keys of a folder or a test.
pub(super) fn of_tests() -> String {
    [LEGACY_SCORING, NEW_SCORING, JUDGING].join(" ")
}

/// The settings as [`yaml::checked`] gives them, with the maps inside them checked too.
pub(super) fn checked(package: &mut Package, file: &Path, settings: Yaml, keys: &str) -> Yaml {
    let mut settings = yaml::checked(package, file, settings, keys);
    for (key, value) in settings.as_mut_hash().into_iter().flatten() {
        // These maps have fixed keys too. In any other, the keys are the setter's own names.
        let keys = match key.as_str() {
            Some("limits") => LIMITS,
            Some("time_multipliers") => MULTIPLIERS,
            Some("grading" | "scoring") if value.is_hash() => SCORING,
            _ => continue,
        };
        *value = checked(package, file, std::mem::replace(value, Yaml::Null), keys);
    }
    settings
}

/// Refuses each of these keys that the settings have, as nothing would read it.
pub(super) fn refuse_unused(
    package: &mut Package,
    file: &Path,
    settings: &Yaml,
    keys: &str,
    why: &str,
) {
    for key in keys.split_whitespace().filter(|key| is_given(&settings[*key])) {
        package.refuse(file, format_args!("`{key}` cannot apply, as {why}; remove it"));
    }
}

/// Whether a setting with two possible values has the `other` one. Any third value is refused.
pub(super) fn is_other(
    package: &mut Package,
    file: &Path,
    value: &Yaml,
    [default, other]: [&str; 2],
) -> bool {
    let Some(word) = yaml::keyword(value) else { return false };
    if word != default && word != other {
        package.refuse(file, format_args!("{} should be `{default}` or `{other}`", quoted(&word)));
    }
    word == other
}

/// The arguments for the validator of each name, where an empty name stands for all of them.
///
/// They may be plain words, a map of `name` and `flags`, a list of such maps, or a map by name.
pub(super) fn flags_by_validator(value: &Yaml) -> Vec<(String, Vec<String>)> {
    match value {
        Yaml::Hash(_) if is_given(&value["name"]) || is_given(&value["flags"]) => {
            vec![(scalar(&value["name"]).unwrap_or_default(), words(&value["flags"]))]
        }
        Yaml::Hash(_) => entries(value).map(|(name, flags)| (name, words(flags))).collect(),
        Yaml::Array(items) if items.iter().any(Yaml::is_hash) => {
            items.iter().flat_map(flags_by_validator).collect()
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
                let Some(bound) = bound.filter(|&bound| Tolerance::new(bound, bound).is_some())
                else {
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
