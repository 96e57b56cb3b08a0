//! The scores among the totals of a report, and the sink that adds them up for `run --score`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::json;
use crate::contest::score::{CaseMark, GroupScore, ProblemScore, score_by_name};
use crate::model::Verdict;
use crate::project::Project;
use crate::report::Layout;
use crate::report::formats::{ExtraTotals, Reporter};
use crate::run::{Event, Label, RunError, Sink};
use crate::text::{quoted, rounded, visible};

/// Passes a run's events on to its report, and adds the score of each problem to the totals.
pub(crate) struct Scoreboard<'a> {
    project: &'a Project,
    reporter: &'a mut Reporter,
    layout: Layout,
    problems: BTreeMap<Arc<str>, ScoredCases>,
}

#[derive(Default)]
struct ScoredCases {
    names: Vec<String>,
    outcomes: Vec<CaseMark>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(project: &'a Project, reporter: &'a mut Reporter, layout: Layout) -> Self {
        Self { project, reporter, layout, problems: BTreeMap::new() }
    }

    /// Also warns of each group that has had no case.
    fn add_scores(&mut self) {
        let mut scores = Vec::new();
        for (problem, ScoredCases { names, outcomes }) in &self.problems {
            let groups = self.project.problem_or_new(problem).groups;
            let score = score_by_name(&groups, &self.project.root, names, outcomes);
            for group in score.groups.iter().filter(|group| group.verdict == Verdict::Skipped) {
                let name = quoted(&group.name);
                let warning = format!("no case of the group {name} was run, so it earns nothing");
                self.reporter.tell(Label::Warning, &warning);
            }
            scores.push(ProblemScore::new(Arc::clone(problem), outcomes, &score));
        }
        self.reporter.add_totals(as_totals(&scores, &self.layout));
    }
}

impl Sink for Scoreboard<'_> {
    fn event(&mut self, event: &Event) -> Result<(), RunError> {
        if let Event::Case { result, .. } = event
            && let Some(problem) = &result.id.problem
        {
            let cases = self.problems.entry(Arc::clone(problem)).or_default();
            cases.names.push(result.id.name.clone());
            cases.outcomes.push(CaseMark::of(result));
        } else if let Event::Finished(_) = event {
            self.add_scores();
        }
        self.reporter.event(event)
    }
}

pub(super) fn as_totals(scores: &[ProblemScore], layout: &Layout) -> ExtraTotals {
    let marked = Vec::from_iter(scores.iter().filter(|score| score.marked_cases > 0));
    ExtraTotals { text: text(&marked, layout), fields: vec![("scores", json::scores(&marked))] }
}

/// `30/100`, or just the points if there is no maximum.
pub(super) fn show_points(score: &GroupScore) -> String {
    let most = score.max_points.map(|most| format!("/{}", rounded(most, 3)));
    format!("{}{}", rounded(score.points, 3), most.unwrap_or_default())
}

fn text(scores: &[&ProblemScore], layout: &Layout) -> String {
    let mut text = String::new();
    for score in scores {
        let (earned, most) = match &score.points {
            Some(points) => (points.points, points.max_points.unwrap_or(0.0)),
            None => (score.marks, score.marked_cases as f64),
        };
        let mut line = format!("{}  {}", visible(&score.problem), rounded(earned, 3));
        if most > 0.0 {
            // The share is rounded down, so that only full marks read as 100%.
            let percent = (earned * 1000.0 / most + 1e-9).floor() / 10.0;
            line += &format!("/{} ({percent}%)", rounded(most, 3));
        }
        text += &layout.labelled("score", &line);
        for group in score.points.iter().flat_map(GroupScore::listed_groups) {
            let (name, verdict) = (visible(&group.name), group.verdict.name());
            text += &layout.labelled("", &format!("  {name}  {}  {verdict}", show_points(group)));
        }
    }
    text
}
