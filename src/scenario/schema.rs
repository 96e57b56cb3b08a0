//! The JSON Schema of a scenario file.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::keys::Keys;

pub(crate) fn schema() -> Value {
    // Draft 7 is the newest that editors' TOML plug-ins all read.
    let mut file =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<Keys>().to_value();
    drop_nulls(&mut file);
    let both = |a: &str, b: &str| json!({ "required": [a, b] });
    file["not"] = json!({ "anyOf": [
        both("input", "input_file"),
        both("expected", "expected_file"),
        both("expected", "expected_error"),
        both("expected_file", "expected_error"),
    ] });

    // The loader keeps `name` to cases and `case` to the top level.
    let without = |mut table: Value, key: &str| {
        table["properties"].as_object_mut().map(|keys| keys.remove(key));
        table
    };
    let case = json!({
        "type": "object",
        "additionalProperties": false,
        "properties": file["properties"],
        "not": file["not"],
    });
    file["properties"]["case"]["items"] = without(case, "case");
    without(file, "name")
}

/// TOML has no null: an optional key is simply left out.
fn drop_nulls(schema: &mut Value) {
    match schema {
        Value::Array(items) => {
            items.retain(|item| item != "null" && item["type"] != "null");
            items.iter_mut().for_each(drop_nulls);
        }
        Value::Object(fields) => {
            fields.values_mut().for_each(drop_nulls);
            if let Some(Value::Array(types)) = fields.get("type")
                && let [only] = &types[..]
            {
                fields.insert("type".to_owned(), only.clone());
            }
        }
        _ => {}
    }
}
