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
        property(&name_of(&folder_in_workspace().join(result.file()))),
        result.line().unwrap_or(1),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::failure::tests::invalid;

    #[test]
    fn no_text_ends_a_property_or_starts_another_command() {
        let text = annotation(&invalid("a,b:c", None, "5%0A ##[x]\n::error::y"), &Style::default());
        let wanted = "a%2Cb%3Ac,line=7,title=invalid in a%2Cb%3Ac::\
        INVALID  a,b:c:7  5%250A ##\\[x]%0A%0A          ::error::y\n";
        // The path starts with the way from the workspace, if this runs on GitHub.
        assert!(text.starts_with("::error file=") && text.ends_with(wanted), "{text}");
    }

    #[test]
    fn a_long_annotation_is_cut_to_githubs_limit() {
        let why = ("%".repeat(100) + "\n").repeat(30);
        let text = annotation(&invalid("a.toml", None, &why), &Style::default());
        assert!((3500..=4096).contains(&text.len()) && text.ends_with("%0A…\n"), "{text}");
    }
}
