//! The JSON Schema of a scenario file.

use serde_json::{Map, Value, json};

use super::keys::KEYS;
use crate::model::Compare;

pub(crate) fn schema() -> Value {
    let both = |a: &str, b: &str| json!({ "required": [a, b] });
    let keys = KEYS.into_iter().filter(|&key| key != "case");
    let case = json!({
        "type": "object",
        "additionalProperties": false,
        "properties": keys.map(|key| (key.to_owned(), property(key))).collect::<Map<_, _>>(),
        "not": { "anyOf": [
            both("input", "input_file"),
            both("expected", "expected_file"),
            both("expected", "expected_error"),
            both("expected_file", "expected_error"),
        ] },
    });
    let mut file = case.clone();
    file["properties"]["case"] = property("case");
    file["properties"]["case"]["items"] = case;
    // Draft 7 is the newest that editors' TOML plug-ins all read.
    file["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    file["title"] = json!("casebook scenario");
    file
}

fn property(key: &str) -> Value {
    let of_type = |types: Value| json!({ "type": types });
    let (word, text) = (of_type(json!("string")), of_type(json!(["string", "number", "boolean"])));
    let (list, reason) =
        (json!({ "type": "array", "items": text }), of_type(json!(["string", "boolean"])));
    let bound = json!({ "type": "number", "minimum": 0 });
    let bounds = json!({
        "type": "object",
        "minProperties": 1,
        "additionalProperties": false,
        "properties": { "absolute": bound, "relative": bound },
    });
    let (mut property, description) = match key {
        "problem" => (word, "A registered problem, or one in casebook.toml, in any letter case."),
        "input" => (text, "The input."),
        "input_file" => (word, "A file that holds the input."),
        "args" => (list, "Arguments for the solver or the program."),
        "expected" => (text, "The expected output."),
        "expected_file" => (word, "A file that holds the expected output."),
        "expected_error" => (word, "Text that the solver's rejection of the input must contain."),
        "expected_stderr" => (text, "The expected standard error. Without it, that is not judged."),
        "exit_code" => {
            (of_type(json!("integer")), "What a program must exit with. The default is 0.")
        }
        "description" => (word, "What the case is for. It is shown when the case fails."),
        "tags" => (list, "Labels for --tag."),
        "compare" => (
            json!({ "enum": Compare::ALL.map(Compare::name) }),
            "What counts when texts are compared.",
        ),
        "ignore_case" => {
            (json!({ "enum": [true, false, "ascii"] }), "Whether letter case does not count.")
        }
        "tolerance" => {
            (json!({ "anyOf": [bound, bounds] }), "How far a number may be from the expected one.")
        }
        "time_limit" => (word, "CPU time, such as \"2s\" or \"500ms\"."),
        "memory_limit" => (word, "Peak memory, such as \"256MiB\"."),
        "skip" => (reason, "The reason why the case is not run, or true."),
        "xfail" => (reason, "The reason why the case is known to fail, or true."),
        "name" => (text, "The case's name within its file."),
        _ => (
            of_type(json!("array")),
            "Several cases in one file. The top-level keys are their defaults.",
        ),
    };
    property["description"] = json!(description);
    property
}
