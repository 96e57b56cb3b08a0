//! The values that keys take, in a scenario and in `casebook.toml`. Each is checked as it is read,
//! so that an error has its place.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use crate::judge::Tolerance;
use crate::text::{choose_by_name, folded, with_lf};
use crate::units::{parse_size, parse_time};

/// A string that may be very long, so it is left in the file's text where it can be.
pub(super) enum Verbatim<'a> {
    InFile(&'a str),
    /// It had escapes, or CRLF that is now LF.
    Decoded(Arc<String>),
}

impl<'de: 'a, 'a> Deserialize<'de> for Verbatim<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl<'de> Visitor<'de> for TextVisitor {
            type Value = Verbatim<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes")
            }

            fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
                if text.contains('\r') { self.visit_str(text) } else { Ok(Verbatim::InFile(text)) }
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Verbatim::Decoded(Arc::new(with_lf(text.into()))))
            }

            fn visit_string<E>(self, text: String) -> Result<Self::Value, E> {
                Ok(Verbatim::Decoded(Arc::new(with_lf(text.into()))))
            }
        }
        deserializer.deserialize_str(TextVisitor)
    }
}

/// A short string, with CRLF read as LF.
pub(super) struct Words(pub Arc<str>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match Verbatim::deserialize(deserializer)? {
            Verbatim::InFile(text) => text.into(),
            Verbatim::Decoded(text) => text.as_str().into(),
        }))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) struct Tags(pub Arc<[String]>);

impl From<Vec<String>> for Tags {
    fn from(tags: Vec<String>) -> Self {
        Self(tags.iter().map(|tag| folded(tag)).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from, rename_all = "lowercase", inline)]
pub(crate) enum Compare {
    /// Spaces at line ends and blank lines at the end do not count.
    Lines,
    /// Only the words between whitespace count.
    Tokens,
    /// Everything counts.
    Exact,
}

impl Compare {
    const ALL: [Self; 3] = [Self::Lines, Self::Tokens, Self::Exact];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Tokens => "tokens",
            Self::Exact => "exact",
        }
    }
}

impl TryFrom<String> for Compare {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        choose_by_name("comparison", &name, &Self::ALL, Self::name)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Time(pub Duration);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wanted = "a time with its unit, in quotes, such as \"2s\"";
        deserializer.deserialize_str(Amount { wanted, parse: parse_time }).map(Self)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Size(pub u64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wanted = "a size with its unit, in quotes, such as \"256MiB\"";
        deserializer.deserialize_str(Amount { wanted, parse: parse_size }).map(Self)
    }
}

struct Amount<T> {
    wanted: &'static str,
    parse: fn(&str) -> Result<T, String>,
}

impl<T> Visitor<'_> for Amount<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.wanted)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.parse)(text).map_err(E::custom)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ToleranceKey(pub Tolerance);

/// Either bound suffices, inclusively.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub(super) enum ToleranceForm {
    /// Both an absolute and a relative bound.
    Both(#[schemars(range(min = 0))] f64),
    Separate(Bounds),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline, extend("minProperties" = 1))]
pub(super) struct Bounds {
    /// The largest difference.
    #[schemars(range(min = 0))]
    absolute: Option<f64>,
    /// The largest difference, as a share of the expected value.
    #[schemars(range(min = 0))]
    relative: Option<f64>,
}

// Written out because `untagged` would lose the place and the cause of an error.
impl<'de> Deserialize<'de> for ToleranceKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct FormVisitor;
        impl<'de> Visitor<'de> for FormVisitor {
            type Value = ToleranceKey;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number such as 1e-6, or { absolute = …, relative = … }")
            }

            fn visit_f64<E: de::Error>(self, bound: f64) -> Result<ToleranceKey, E> {
                ToleranceForm::Both(bound).checked()
            }

            fn visit_i64<E: de::Error>(self, bound: i64) -> Result<ToleranceKey, E> {
                self.visit_f64(bound as f64)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<ToleranceKey, A::Error> {
                let bounds = Bounds::deserialize(de::value::MapAccessDeserializer::new(map))?;
                ToleranceForm::Separate(bounds).checked()
            }
        }
        deserializer.deserialize_any(FormVisitor)
    }
}

impl ToleranceForm {
    fn checked<E: de::Error>(self) -> Result<ToleranceKey, E> {
        let (absolute, relative) = match self {
            Self::Both(bound) => (bound, bound),
            Self::Separate(Bounds { absolute: None, relative: None }) => {
                return Err(E::custom("a tolerance needs `absolute`, `relative` or both"));
            }
            Self::Separate(bounds) => {
                (bounds.absolute.unwrap_or(0.0), bounds.relative.unwrap_or(0.0))
            }
        };
        let tolerance = Tolerance::new(absolute, relative).map(ToleranceKey);
        tolerance.ok_or_else(|| E::custom("a tolerance must be finite and not negative"))
    }
}
