//! Workflow commands for GitHub Actions, which its runner reads out of the log.

use std::env;
use std::path::PathBuf;

use super::failure::draw_failure;
use super::{Palette, Rerun};
use crate::runner::CaseResult;
use crate::text::visible;

/// Breaks anything that the runner would take for a command: `::` at the start of a line, after
/// any whitespace, and the older `##[` anywhere.
pub(super) fn inert(text: &str) -> String {
    let guard = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", r"\::", 1),
        false => line.to_owned(),
    };
    text.replace("##[", r"##\[").split_inclusive('\n').map(guard).collect()
}

pub(super) fn annotation(result: &CaseResult, rerun: &Rerun) -> String {
    let data = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", r"##\[")
    };
    let property = |text: &str| data(&visible(text)).replace(':', "%3A").replace(',', "%2C");
    let report = draw_failure(result, Some(&rerun.of(&result.name)), &Palette::default());
    format!(
        "::error file={},line={},title={}::{}\n",
        property(&folder_in_workspace().join(result.file()).to_string_lossy()),
        result.line,
        property(&format!("{} in {}", result.verdict.name(), result.name)),
        data(report.trim_end()),
    )
}

/// An annotation's path is from the repository's root, wherever the step runs.
fn folder_in_workspace() -> PathBuf {
    let below = |root| Some(env::current_dir().ok()?.strip_prefix(root).ok()?.to_owned());
    env::var_os("GITHUB_WORKSPACE").and_then(below).unwrap_or_default()
}
