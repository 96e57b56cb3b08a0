//! Workflow commands for GitHub Actions, which its runner reads out of the log.

use std::env;
use std::path::PathBuf;

use super::Style;
use crate::files::name_of;
use crate::run::CaseResult;
use crate::text::{clipped, visible};

pub(super) fn annotation(result: &CaseResult, style: &Style) -> String {
    /// GitHub drops whatever lies beyond this many characters.
    const LONGEST: usize = 4096;
    let data = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", r"##\[")
    };
    let property =
        |text: &str| data(clipped(&visible(text), 400)).replace(':', "%3A").replace(',', "%2C");
    let mut annotation = format!(
        "::error file={},line={},title={}::",
        property(&name_of(&folder_in_workspace().join(result.id.file()))),
        result.line.unwrap_or(1),
        property(&format!("{} in {}", result.verdict().name(), result.id.name)),
    );
    let report = style.plain_failure(result);
    for line in report.trim_end().split_inclusive('\n').map(|line| data(clipped(line, 500))) {
        if annotation.len() + line.len() + "…\n".len() > LONGEST {
            annotation.push('…');
            break;
        }
        annotation += &line;
    }
    annotation + "\n"
}

/// An annotation's path is from the repository's root, wherever the step runs.
fn folder_in_workspace() -> PathBuf {
    let below = |root| Some(env::current_dir().ok()?.strip_prefix(root).ok()?.to_owned());
    env::var_os("GITHUB_WORKSPACE").and_then(below).unwrap_or_default()
}
