//! How a table's keys are declared. Reading, suggestions and the schema all follow from that.
//!
//! Serde's derive does not serve here. It stops at the first error where users want them all, it
//! cannot take a key in any letter case, and it loses how a bare number such as `1.50` was typed.

use std::ops::Range;

use toml::de::DeTable;

use super::document::Item;
use super::reader::{MOST_ERRORS, Placed, Reader, in_order};
use crate::text::{did_you_mean, folded, nearest, quoted};

/// What a key's value may look like, for the schema.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Any,
    Text,
    Texts,
    Quoted,
    OneOrMore,
    Boolean,
    ExitCode,
    Files,
    TextsByName,
    Reasons,
    Markers,
    Comparison,
    LetterCase,
    Tolerance,
    Tables,
}

/// A type that a key can have.
pub(crate) trait Value<'a>: Sized {
    const SHAPE: Shape = Shape::Any;

    /// If this gives `None`, it has recorded an error.
    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self>;

    /// Takes in a second value of the same key, and tells whether that is allowed.
    fn merge(&mut self, _second: Self) -> bool {
        false
    }
}

pub(crate) struct Key {
    pub name: &'static str,
    /// What people write in its place.
    pub mistakes: &'static [&'static str],
    pub description: &'static str,
    pub shape: Shape,
}

/// Where a key's value is kept.
pub(crate) trait Slot<'a> {
    /// Tells whether the key was free to take the value.
    fn fill(&mut self, reader: &mut Reader<'a>, item: Item<'a>) -> bool;
    fn span(&self) -> Option<Range<usize>>;
}

impl<'a, T: Value<'a>> Slot<'a> for Option<Placed<T>> {
    fn fill(&mut self, reader: &mut Reader<'a>, item: Item<'a>) -> bool {
        let span = item.span();
        match (self.as_mut(), T::read(reader, item)) {
            (Some(first), Some(second)) => return first.value.merge(second),
            (None, Some(value)) => *self = Some(Placed { value, span }),
            (_, None) => {}
        }
        true
    }

    fn span(&self) -> Option<Range<usize>> {
        self.as_ref().map(|placed| placed.span.clone())
    }
}

/// The keys of one kind of table. [`keys!`] implements this.
pub(crate) trait Keys<'a>: Default {
    fn declared() -> Vec<Key>;
    fn slot(&mut self, name: &str) -> Option<&mut dyn Slot<'a>>;

    /// A key may be in any letter case, and have `-` for `_`.
    fn read(reader: &mut Reader<'a>, table: DeTable<'a>) -> Self {
        let mut keys = Self::default();
        for (key, item) in in_order(table) {
            let span = key.span();
            let mut name = key.get_ref().clone();
            if keys.slot(&name).is_none() {
                name = folded(&name).replace(['-', ' '], "_").into();
            }
            if let Some(slot) = keys.slot(&name) {
                if !slot.fill(reader, item) {
                    reader.error(&span, format_args!("duplicate key `{name}`"));
                }
            } else if reader.errors.len() < MOST_ERRORS {
                let (typed, advice) = (quoted(&**key.get_ref()), advice(&name, &Self::declared()));
                reader.error(&span, format_args!("unknown key {typed}; {advice}"));
            }
        }
        keys
    }
}

fn advice(typed: &str, keys: &[Key]) -> String {
    let names = keys.iter().map(|key| key.name);
    let mistaken = keys.iter().find(|key| key.mistakes.contains(&typed)).map(|key| key.name);
    match mistaken.or_else(|| nearest(typed, names.clone())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => did_you_mean(typed, names),
    }
}

/// Declares a struct that has an `Option<Placed<T>>` for each key. A key's doc comment is its
/// description in the schema. `..name: Type` at the end takes in the keys of another such struct.
macro_rules! keys {
    (
        $(#[$about:meta])*
        $visibility:vis struct $name:ident $(<$lifetime:lifetime>)? {
            $(
                $(#[doc = $description:literal])*
                $(#[mistakes($($mistake:literal),*)])?
                $key:ident: $type:ty,
            )*
            $(..$rest:ident: $rest_type:ty)?
        }
    ) => {
        $(#[$about])*
        #[derive(Default)]
        $visibility struct $name $(<$lifetime>)? {
            $(pub $key: Option<$crate::scenario::Placed<$type>>,)*
            $(pub $rest: $rest_type,)?
        }

        impl<'a> $crate::scenario::Keys<'a> for $name $(<$lifetime>)? {
            fn declared() -> Vec<$crate::scenario::Key> {
                let own = [$($crate::scenario::Key {
                    name: stringify!($key),
                    mistakes: &[$($($mistake),*)?],
                    description: concat!($($description),*),
                    shape: <$type as $crate::scenario::Value<'a>>::SHAPE,
                }),*];
                own.into_iter()$(.chain(<$rest_type>::declared()))?.collect()
            }

            fn slot(&mut self, name: &str) -> Option<&mut dyn $crate::scenario::Slot<'a>> {
                $(if name == stringify!($key) {
                    return Some(&mut self.$key);
                })*
                None$(.or(self.$rest.slot(name)))?
            }
        }
    };
}
pub(crate) use keys;
