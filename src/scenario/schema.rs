//! The JSON Schema of a scenario file, which follows from the declaration of its keys.
//!
//! schemars derives a schema from what Serde would read. Serde does not read these keys, as
//! `declaration.rs` explains, so every type's schema would still have to be written out as below.

use serde_json::{Value, json};

use super::case_keys::{ALTERNATIVES, CaseKeys};
use super::command_values::FromKeys;
use super::comments::MarkerKeys;
use super::declaration::{Key, Keys, Shape};
use super::values::BoundKeys;
use crate::model::Compare;

pub(crate) fn schema() -> Value {
    let mut conflicts = Vec::new();
    for keys in ALTERNATIVES {
        for (at, first) in keys.iter().enumerate() {
            conflicts.extend(keys[at + 1..].iter().map(|it| json!({ "required": [first, it] })));
        }
    }
    let mut file = table(CaseKeys::declared(), property);
    file["not"] = json!({ "anyOf": conflicts });
    let mut case = file.clone();
    if let Some(properties) = case["properties"].as_object_mut() {
        properties.remove("case");
    }
    file["properties"]["case"]["items"] = case;
    // Draft 7 is the newest that editors' TOML plug-ins all read.
    file["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    file["title"] = json!("casebook scenario");
    file
}

fn table(keys: Vec<Key>, property: impl Fn(&Key) -> Value) -> Value {
    let properties: Value = keys.iter().map(|key| (key.name, property(key))).collect();
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn property(key: &Key) -> Value {
    let text = json!({ "type": ["string", "number", "boolean"] });
    let mut property = match key.shape {
        Shape::Any => json!({}),
        Shape::Text => text,
        Shape::Texts => json!({ "type": "array", "items": text }),
        Shape::Quoted => json!({ "type": "string" }),
        Shape::OneOrMore => json!({ "anyOf": [text, { "type": "array", "items": text }] }),
        Shape::Boolean => json!({ "type": "boolean" }),
        Shape::ExitCode => {
            let field = json!({ "type": "string", "pattern": "\\{.+\\}" });
            json!({ "anyOf": [{ "type": "integer" }, { "enum": ["failed", "interrupted"] }, field] })
        }
        Shape::Files => {
            let from = table(FromKeys::declared(), |_| json!({ "type": "string" }));
            json!({ "type": ["string", "object"], "additionalProperties": { "anyOf": [text, from] } })
        }
        Shape::TextsByName => json!({ "type": "object", "additionalProperties": text }),
        Shape::Reasons => {
            json!({ "anyOf": [text, { "type": "object", "additionalProperties": text }] })
        }
        Shape::Markers => table(MarkerKeys::declared(), |_| json!({ "type": "string" })),
        Shape::Comparison => json!({ "enum": Compare::ALL.map(Compare::name) }),
        Shape::LetterCase => json!({ "enum": [true, false, "ascii"] }),
        Shape::Tables => json!({ "type": "array" }),
        Shape::Tolerance => {
            let bound = json!({ "type": "number", "minimum": 0 });
            let mut bounds = table(BoundKeys::declared(), |_| bound.clone());
            bounds["minProperties"] = json!(1);
            json!({ "anyOf": [bound, bounds] })
        }
    };
    property["description"] = json!(key.description.trim());
    property
}
