//! A package's YAML files, whose values are written in many forms.

use std::path::Path;

use yaml_rust2::parser::{Event, MarkedEventReceiver, Parser};
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Package, PackageError};
use crate::files;
use crate::text::{folded, nearest, quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    /// Python's reader, which DMOJ and CMS use.
    V1_1,
    V1_2,
}

/// An empty document if there is no such file. The package's constants are filled in first.
pub(super) fn read(package: &Package, path: &Path) -> Result<Yaml, PackageError> {
    read_as(Version::V1_2, package, path)
}

pub(super) fn read_as(
    version: Version,
    package: &Package,
    path: &Path,
) -> Result<Yaml, PackageError> {
    if !path.exists() {
        return Ok(Yaml::Null);
    }
    let text = files::read_text(path).map_err(PackageError::reading(path))?;
    let text = package.solutions.options.additions.with_constants(&text);
    let malformed = |why: &dyn std::fmt::Display| {
        PackageError::malformed(package.show(path).as_ref(), "YAML that can be used", why)
    };
    // The loader recurses, and it copies what an alias refers to, so a small file could exhaust it.
    let (mut parser, mut depth, mut aliases) = (Parser::new_from_str(&text), 0, 0);
    let mut loader = YamlLoader::default();
    loop {
        let (mut event, place) = parser.next_token().map_err(|error| malformed(&error))?;
        match &mut event {
            Event::StreamEnd => break,
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::Alias(_) => aliases += 1,
            Event::Scalar(text, TScalarStyle::Plain, _, None) if version == Version::V1_1 => {
                *text = in_version_1_2(text).unwrap_or(text.clone());
            }
            _ => {}
        }
        if depth > 32 || aliases > 24 {
            return Err(malformed(&"it is nested too deeply, or has too many aliases"));
        }
        loader.on_event(event, place);
    }
    // Only this way of loading tells of an error, such as a key that is repeated.
    YamlLoader::load_from_str(&text).map_err(|error| malformed(&error))?;
    Ok(loader.documents().first().cloned().unwrap_or(Yaml::Null))
}

/// The number or the truth value that a bare word is in YAML 1.1, as YAML 1.2 spells it.
fn in_version_1_2(word: &str) -> Option<String> {
    let (sign, unsigned) = word.split_at(usize::from(word.starts_with(['-', '+'])));
    let digits = unsigned.replace('_', "");
    let number = match (word, digits.split_at_checked(2)) {
        ("yes" | "Yes" | "YES" | "on" | "On" | "ON", _) => return Some("true".to_owned()),
        ("no" | "No" | "NO" | "off" | "Off" | "OFF", _) => return Some("false".to_owned()),
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit()) => return None,
        _ if digits.contains('.') => {
            return digits.parse::<f64>().ok().map(|_| format!("{sign}{digits}"));
        }
        (_, Some(("0x", rest))) => u128::from_str_radix(rest, 16).ok(),
        (_, Some(("0b", rest))) => u128::from_str_radix(rest, 2).ok(),
        _ if digits.starts_with('0') => u128::from_str_radix(&digits, 8).ok(),
        // `1:30` is in base 60.
        _ => digits.split(':').try_fold(0_u128, |sum, part| {
            let part = part.parse().ok().filter(|&part| sum == 0 || part < 60)?;
            sum.checked_mul(60)?.checked_add(part)
        }),
    };
    Some(format!("{sign}{}", number?))
}

/// The settings with their keys in lower case. Each key that is not known is refused.
pub(super) fn checked(package: &mut Package, file: &Path, settings: Yaml, keys: &str) -> Yaml {
    let Yaml::Hash(written) = settings else {
        if is_given(&settings) {
            package.refuse(file, "a value stands where `key: value` lines belong");
        }
        return settings;
    };
    let mut settings = yaml_rust2::yaml::Hash::new();
    for (key, value) in written {
        let key = folded(&scalar(&key).unwrap_or_default());
        if let Err(why) = check_key(&key, keys) {
            package.refuse(file, why);
        }
        if settings.insert(Yaml::String(key.clone()), value).is_some() {
            package.refuse(file, format_args!("the key {} is given twice", quoted(key)));
        }
    }
    Yaml::Hash(settings)
}

/// For a map whose keys are read in the letter case that they have.
pub(super) fn check_keys(map: &Yaml, keys: &str) -> Result<(), String> {
    entries(map).try_for_each(|(key, _)| check_key(&key, keys))
}

fn check_key(key: &str, keys: &str) -> Result<(), String> {
    if is_among(key, keys) {
        return Ok(());
    }
    let advice = match nearest(key, keys.split_whitespace()) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "remove it if no verdict depends on it".to_owned(),
    };
    Err(format!("the key {} is not known; {advice}", quoted(key)))
}

/// `keys` has a space between each two.
pub(super) fn is_among(key: &str, keys: &str) -> bool {
    keys.split_whitespace().any(|known| known == key)
}

/// Python's reader, which the judges use, takes `yes` and `on` for true as well.
pub(super) fn is_true(value: &Yaml) -> bool {
    matches!(keyword(value).as_deref(), Some("true" | "yes" | "on"))
}

/// The items of a list, or a single value.
pub(super) fn items(value: &Yaml) -> Vec<String> {
    if value.is_array() { words(value) } else { Vec::from_iter(scalar(value)) }
}

pub(super) fn is_given(value: &Yaml) -> bool {
    !value.is_badvalue() && !value.is_null()
}

pub(super) fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(value) => Some(value.to_string()),
        _ => None,
    }
}

/// One of the format's own words, which may be typed in any letter case.
pub(super) fn keyword(value: &Yaml) -> Option<String> {
    scalar(value).as_deref().map(folded)
}

pub(super) fn keywords(value: &Yaml) -> Vec<String> {
    words(value).iter().map(|word| folded(word)).collect()
}

/// The items of a list, or the words of a single value.
pub(super) fn words(value: &Yaml) -> Vec<String> {
    match value {
        Yaml::Array(items) => items.iter().filter_map(scalar).collect(),
        _ => scalar(value).unwrap_or_default().split_whitespace().map(String::from).collect(),
    }
}

pub(super) fn number(value: &Yaml) -> Option<f64> {
    scalar(value)?.trim().parse().ok().filter(|number: &f64| !number.is_nan())
}

pub(super) fn points(value: &Yaml) -> Result<f64, String> {
    let points = number(value).filter(|it| (0.0..1e9).contains(it));
    points.ok_or_else(|| format!("{} is no number of points", quoted(words(value).join(" "))))
}

pub(super) fn entries(value: &Yaml) -> impl Iterator<Item = (String, &Yaml)> {
    value.as_hash().into_iter().flatten().filter_map(|(key, value)| Some((scalar(key)?, value)))
}
