//! The report of a stress test.

use super::{Layout, Style, failure_text, paint};
use crate::run::{FoundFailure, Kept, SearchTotals};
use crate::text::{counted, show_time, visible, visible_lines};

pub(super) fn no_failure(totals: &SearchTotals, layout: &Layout) -> String {
    let verdict = paint(layout.palette.good, "No failure");
    let (compared, time) = (counted(totals.compared, "input"), show_time(totals.elapsed));
    let rest = match totals.unanswered {
        0 => String::new(),
        count => format!("; {count} more were too large for the reference"),
    };
    format!("{verdict} on {compared} in {time}, with seed {}{rest}\n", totals.seed)
}

pub(super) fn failure(found: &FoundFailure, Style { layout, rerun, .. }: &Style) -> String {
    let command = match (&found.repeat_search, &found.kept) {
        (None, Kept::WhereAsked(file) | Kept::InCache(file)) => Some(rerun.of(file)),
        (command, _) => command.clone(),
    };
    let mut text = failure_text(&found.result, command.as_deref(), layout);
    text.extend(found.remarks.iter().map(|remark| layout.fit(remark, 2)));
    if let Some(file) = &found.unchecked_file {
        text += &format!("The unchecked input is in {}\n", visible(file));
    }
    text + &match &found.kept {
        Kept::WhereAsked(file) => format!("Saved as {}\n", visible(file)),
        Kept::InCache(file) => {
            format!("Kept as {}\n`--save DIR` puts it among your scenarios\n", visible(file))
        }
        Kept::Nowhere { scenario } => {
            let scenario = visible_lines(scenario.as_bytes());
            format!("It could not be saved, so here it is as a scenario:\n{scenario}")
        }
    }
}
