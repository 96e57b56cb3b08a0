//! What the in-process peers share: the least that a runner of these files must do.

use std::path::PathBuf;
use std::sync::LazyLock;

use casebook::Registry;

#[derive(serde::Deserialize)]
struct Scenario {
    problem: String,
    input: String,
    expected: String,
}

pub fn files() -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new("scenarios").into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn check(text: &str) -> Result<(), Box<dyn std::error::Error>> {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::builtin);
    let scenario: Scenario = toml::from_str(text)?;
    let answer =
        REGISTRY.get(&scenario.problem).ok_or("unknown problem")?.solve(&scenario.input)?;
    if answer == scenario.expected { Ok(()) } else { Err("wrong answer".into()) }
}
