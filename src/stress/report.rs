//! What a stress test has found, and its report.

use super::find::{Counterexample, Find, Origin};
use super::growth::Growth;
use super::record::{Coverage, SearchRecord};
use super::schedule::Stage;
use super::setup::{Source, StressOptions, StressTest};
use crate::compare::Detail;
use crate::model::{Settings, Verdict};
use crate::report::formats::Style;
use crate::report::{Layout, failure_text_tagged, paint};
use crate::run::{CaseId, CaseOutcome, CaseResult, Judged};
use crate::stress::spec::Fit;
use crate::sys::interruption;
use crate::text::{Excerpt, counted, show_time, visible, visible_lines};

/// What has become of a find's scenario.
pub(super) enum Kept {
    WhereAsked(String),
    InCache(String),
    Nowhere { scenario: String },
}

pub(super) fn spec(text: &str, tests: usize, layout: &Layout) -> String {
    let heading =
        format!("Inferred from {}, to correct and give to `--spec`:", counted(tests, "test"));
    let lines: String = text.lines().map(|line| format!("  {}\n", visible(line))).collect();
    format!("{}\n{lines}\n", layout.fit(&heading, 2))
}

pub(super) fn no_failure(record: &SearchRecord, test: &StressTest, layout: &Layout) -> String {
    let verdict = if record.checked.inputs > 0 { "No failure" } else { "No crash and no limit" };
    let verdict = paint(layout.palette.good, verdict);
    if matches!(test.source, Source::Given) {
        return format!("{verdict} on this input, so there is nothing to shrink\n");
    }
    let (slowest, limit) =
        (record.timings.slowest(), test.setup.resolve(Settings::default()).1.time);
    let shows_times = record.checked.inputs == 0 || (test.spec.is_some() && slowest > limit / 10);
    let times = record.timings.growth().filter(|_| shows_times);
    let mut text = times.map(|it| growth(&it, layout)).unwrap_or_default();
    let (tried, time) = (counted(record.passed(), "input"), show_time(record.started.elapsed()));
    text += &format!("{verdict} on {tried} in {time}, with seed {}\n", test.seed);
    for (label, coverage) in [("checked", &record.checked), ("run alone", &record.alone)] {
        if coverage.inputs > 0 {
            text += &layout.labelled(label, &reach(coverage));
        }
    }
    let times = format!("{}, with a time limit of {}", show_time(slowest), show_time(limit));
    text += &layout.labelled("slowest", &times);
    let mut remarks = record.losses();
    if test.spec.is_some()
        && record.checked.inputs > 0
        && record.alone.most_items > record.checked.most_items
    {
        remarks.push("No answer to the largest inputs was checked. In C, C++ and Rust, `--debug` finds an overflow on those.".to_owned());
    }
    if matches!(test.source, Source::Guess(_)) {
        remarks.push(format!(
            "The spec is a guess, and {} of those inputs kept to the samples' ranges. To test the limits, give the statement's bounds to `--spec`.",
            record.passed() - record.beyond_samples
        ));
    }
    text + &String::from_iter(remarks.iter().map(|remark| layout.fit(remark, 2)))
}

fn reach(Coverage { inputs, most_items, largest_number }: &Coverage) -> String {
    let sizes = format!("{} of up to {}", counted(*inputs, "input"), counted(*most_items, "item"));
    if *largest_number == 0 {
        sizes
    } else {
        format!("{sizes}, with numbers up to {largest_number}")
    }
}

fn growth(Growth { measure, runs, exponent }: &Growth, layout: &Layout) -> String {
    let width = runs.iter().map(|run| run.size.to_string().len()).fold(measure.len(), usize::max);
    let mut text = paint(layout.palette.faint, format_args!("  {measure:>width$}  slowest")) + "\n";
    for run in runs {
        let remark = if run.was_stopped { ", and stopped" } else { "" };
        text += &format!("  {:>width$}  {:>7}{remark}\n", run.size, show_time(run.time));
    }
    if let Some(exponent) = exponent {
        let how = if runs.iter().any(|it| it.was_stopped) { "at least" } else { "about" };
        text += &format!("\nThe time grows {how} as the {measure} to the power of {exponent:.1}\n");
    }
    text + "\n"
}

/// `original_file` holds the generator's own input, if the shrunk one is unchecked.
pub(super) fn failure(
    find: &Find,
    test: &StressTest,
    options: &StressOptions,
    kept: &Kept,
    original_file: Option<String>,
) -> String {
    let Style { layout, rerun, .. } = &options.style;
    let name = match kept {
        _ if find.is_guess(test) => format!("{} (guessed input)", test.setup.problem),
        _ if find.unchecked.is_some() => format!("{} (unchecked input)", test.setup.problem),
        Kept::WhereAsked(file) => file.clone(),
        _ => test.setup.problem.to_string(),
    };
    // The search is repeated where running the scenario cannot repeat the verdict.
    // `run` would also give the checker a find that has no answer.
    let is_repeatable =
        test.can_be_run && (find.best().answer.is_some() || test.setup.judging.is_comparison());
    let command = match kept {
        Kept::WhereAsked(file) | Kept::InCache(file) if is_repeatable => rerun.of(file),
        _ => options.repeat_search.clone(),
    };
    let mut judged = judged(find.best(), options.detail);
    let mut tag = "FAIL";
    if find.is_guess(test) {
        tag = "CHECK";
        judged.message = judged.message.replacen("wrong answer", "disagreement", 1);
    }
    let outcome = CaseOutcome::Judged(judged.into());
    let result = CaseResult { id: CaseId::new(&name, None, None), place: None, outcome };
    let mut text = failure_text_tagged(tag, &result, Some(&command), layout);
    text.extend(find.growth.iter().map(|times| growth(times, layout)));
    text.extend(remarks(find, test).iter().map(|remark| layout.fit(remark, 2)));
    if let Some(file) = original_file {
        text += &format!("The input that it was shrunk from is in {}\n", visible(&file));
    }
    text + &match kept {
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

fn judged(found: &Counterexample, detail: Detail) -> Judged {
    let mut judged = Judged::new(&found.case, &found.evaluation, detail);
    let input = &found.input.text;
    if let Some(evidence) = &mut judged.evidence
        && (detail.full_diff || (input.len() <= 4096 && input.lines().count() <= 60))
    {
        evidence.input = Some(Excerpt::whole(input.as_bytes()));
    }
    // The time and the memory of so small an input tell nothing, unless they are the failure.
    if matches!(judged.verdict, Verdict::WrongAnswer | Verdict::Crash) {
        judged.is_program = false;
        judged.usage.memory = None;
    }
    judged
}

/// How the input was found and how far it can be trusted, in sentences.
fn remarks(find: &Find, test: &StressTest) -> Vec<String> {
    let (first, items) = (find.first_items, find.best().input.items);
    let size = if items < first {
        format!("shrunk from {first} items to {items}")
    } else {
        counted(items, "item")
    };
    let caveat = if interruption().is_some() {
        "; interrupted, so there may be a smaller one"
    } else if find.was_cut_short {
        "; shrinking reached its limit, so there may be a smaller one"
    } else {
        ""
    };
    let origin = match &find.origin {
        Origin::Run(run) => format!("Found on run {run} with seed {}", test.seed),
        Origin::Given => "It fails on the input that was given".to_owned(),
        Origin::Sample(name) => format!("It fails on the sample {}", visible(name)),
    };
    let mut remarks = vec![format!("{origin}, {size}{caveat}")];
    remarks.extend(find.remarks.iter().cloned());
    if find.unchecked.is_some() {
        remarks.push("That input is unchecked, and may break the problem's rules; `--spec` or `--validator` would check it.".to_owned());
    } else if find.is_guess(test) {
        let specs = test.spec_of(Stage::Guessed(Fit::Exact)).zip(test.spec_of(find.stage));
        let departures = specs.map(|(exact, own)| exact.departures(own, &find.best().input.text));
        remarks.push(match departures.filter(|it| !it.is_empty()) {
            Some(departures) => format!("It leaves the samples' ranges: {}", departures.join("; ")),
            None => "It keeps to the samples' ranges".to_owned(),
        });
        remarks.push("The spec is a guess, so check that input against the statement.".to_owned());
    }
    remarks
}
