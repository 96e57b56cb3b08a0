//! Workflow commands for GitHub Actions, which its runner reads out of the log.

use std::collections::HashSet;
use std::env;
use std::path::PathBuf;

use super::{Console, ExtraTotals, Report};
use super::{Human, Style};
use crate::files::name_of;
use crate::run::{CaseResult, Event};
use crate::text::{clipped, visible};

/// The readable report, with an annotation for each failure that it shows.
pub(crate) struct Github {
    human: Human,
    faults_annotated: HashSet<String>,
}

impl Github {
    pub fn new(style: Style) -> Self {
        Self { human: Human::new(style), faults_annotated: HashSet::new() }
    }
}

impl Report for Github {
    fn write(&mut self, event: &Event, out: &mut Console) {
        self.human.write(event, out);
        if let Event::Case { result, .. } = event
            && result.verdict().is_bad()
            && (!result.is_setup_fault()
                || self.faults_annotated.insert(result.message().to_owned()))
        {
            out.write_out(&annotation(result, &self.human.style));
        }
    }

    fn add_totals(&mut self, extra: ExtraTotals) {
        self.human.add_totals(extra);
    }

    fn progress_remark(&self) -> String {
        self.human.progress_remark()
    }
}

fn annotation(result: &CaseResult, style: &Style) -> String {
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
