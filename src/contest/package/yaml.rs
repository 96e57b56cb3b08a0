//! A package's YAML files, whose values are written in many forms.

use std::path::Path;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use super::{Package, PackageError};
use crate::files;
use crate::text::{folded, nearest, quoted};

/// An empty document if there is no such file. The package's constants are filled in first.
pub(super) fn read(package: &Package, path: &Path) -> Result<Yaml, PackageError> {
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
    loop {
        match parser.next_token().map_err(|error| malformed(&error))?.0 {
            Event::StreamEnd => break,
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::Alias(_) => aliases += 1,
            _ => {}
        }
        if depth > 32 || aliases > 24 {
            return Err(malformed(&"it is nested too deeply, or has too many aliases"));
        }
    }
    let documents = YamlLoader::load_from_str(&text).map_err(|error| malformed(&error))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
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
    let advice = match nearest(key, keys.split_whitespace()) {
        _ if is_among(key, keys) => return Ok(()),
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
