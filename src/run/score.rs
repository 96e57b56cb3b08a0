//! Adds up a solution's points, group by group.

use super::CaseResult;
use crate::model::{Aggregate, Credit, Group, Member, Verdict, VerdictRule};
use crate::project::GroupConfig;
use crate::text::{glob_matches, quoted};

#[derive(Clone, Copy, Debug)]
pub(crate) struct CaseOutcome {
    pub verdict: Verdict,
    pub credit: Option<Credit>,
}

impl CaseOutcome {
    /// A known failure earns nothing, and a case that passes against its `xfail` earns its points.
    pub fn of(result: &CaseResult) -> Self {
        let verdict = match result.verdict {
            Verdict::Xfail => Verdict::WrongAnswer,
            Verdict::Xpass => Verdict::Pass,
            other => other,
        };
        Self { verdict, credit: result.credit }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct GroupScore {
    pub name: String,
    pub verdict: Verdict,
    pub points: f64,
    /// `None` if there is no upper bound.
    pub max_points: Option<f64>,
    pub groups: Vec<GroupScore>,
}

/// Runs a package's own grader with some arguments, on its members' verdicts and points.
pub(crate) type Grader<'a> = &'a mut dyn FnMut(&[String], &[(Verdict, f64)]) -> (Verdict, f64);

/// `outcomes` has an entry for each case, which is `None` if the case was not run.
pub(crate) fn score(root: &Group, outcomes: &[Option<CaseOutcome>], grader: Grader) -> GroupScore {
    Scorer { root, outcomes, grader }.group(root)
}

struct Scorer<'a> {
    root: &'a Group,
    outcomes: &'a [Option<CaseOutcome>],
    grader: Grader<'a>,
}

impl Scorer<'_> {
    fn group(&mut self, group: &Group) -> GroupScore {
        let (mut results, mut groups, mut has_stopped) = (Vec::new(), Vec::new(), false);
        for member in &group.members {
            let result = match member {
                Member::Case { index, points, points_if_failed } => {
                    self.outcomes[*index].map(|it| match it.credit {
                        Some(Credit::Points(points)) => (it.verdict, points),
                        Some(Credit::Share(share)) => (it.verdict, share * points),
                        None => (
                            it.verdict,
                            if it.verdict == Verdict::Pass { *points } else { *points_if_failed },
                        ),
                    })
                }
                Member::Group(inner) => {
                    let mut score = self.group(inner);
                    if has_stopped {
                        score.withhold(Verdict::Skipped);
                    }
                    let result = (score.verdict, score.points);
                    groups.push(score);
                    Some(result).filter(|(verdict, _)| *verdict != Verdict::Skipped)
                }
            };
            if let Some(result) = result.filter(|_| !has_stopped) {
                results.push(result);
                has_stopped = group.stops_at_failure && result.0 != Verdict::Pass;
            }
        }
        let (verdict, points) = self.combine(group, results);
        for uncounted in groups.iter_mut().rev().skip(1).filter(|_| group.counts_only_last) {
            (uncounted.points, uncounted.max_points) = (0.0, Some(0.0));
        }
        let mut score = GroupScore {
            name: group.name.clone(),
            verdict,
            points,
            max_points: max_points(group),
            groups,
        };
        if let Some(failure) = self.failed_requirement(group, &mut Vec::new()) {
            score.withhold(if verdict == Verdict::Pass { failure } else { verdict });
        }
        score
    }

    fn combine(&mut self, group: &Group, mut results: Vec<(Verdict, f64)>) -> (Verdict, f64) {
        let is_fault = |verdict: &Verdict| {
            matches!(verdict, Verdict::CheckerError | Verdict::Invalid | Verdict::CompileError)
        };
        let fault = results.iter().map(|result| result.0).find(is_fault);
        if group.counts_only_last {
            results.drain(..results.len().saturating_sub(1));
        }
        match &group.aggregate {
            _ if results.is_empty() => return (Verdict::Skipped, 0.0),
            Aggregate::Grader(args) => {
                return fault.map_or_else(|| (self.grader)(args, &results), |fault| (fault, 0.0));
            }
            _ => {}
        }
        let mut failures =
            results.iter().map(|result| result.0).filter(|&verdict| verdict != Verdict::Pass);
        let failure = match group.verdict_rule {
            _ if group.accepts_any && results.iter().any(|result| result.0 == Verdict::Pass) => {
                None
            }
            VerdictRule::AlwaysAccept => None,
            VerdictRule::FirstFailure => failures.next(),
            VerdictRule::WorstFailure => {
                let order = [
                    Verdict::Crash,
                    Verdict::MemoryLimit,
                    Verdict::TimeLimit,
                    Verdict::OutputLimit,
                ];
                failures.min_by_key(|verdict| {
                    order.iter().position(|worse| worse == verdict).unwrap_or(order.len())
                })
            }
        };
        (
            fault.or(failure).unwrap_or(Verdict::Pass),
            aggregate(&group.aggregate, results.iter().map(|result| result.1).collect()),
        )
    }

    /// The first failure in a group that this one requires, directly or not.
    fn failed_requirement<'g>(
        &'g self,
        group: &'g Group,
        seen: &mut Vec<&'g str>,
    ) -> Option<Verdict> {
        group.requires.iter().find_map(|name| {
            let required = self
                .root
                .find(&|other| other.name == *name)
                .filter(|_| !seen.contains(&name.as_str()))?;
            seen.push(name);
            let mut verdicts = required
                .cases()
                .into_iter()
                .filter_map(|index| Some(self.outcomes[index]?.verdict));
            verdicts
                .find(|&verdict| verdict != Verdict::Pass)
                .or_else(|| self.failed_requirement(required, seen))
        })
    }
}

impl GroupScore {
    fn withhold(&mut self, verdict: Verdict) {
        (self.verdict, self.points) = (verdict, 0.0);
        self.groups.iter_mut().for_each(|inner| inner.withhold(verdict));
    }

    /// The groups that a report lists: those that are worth points, below any that only holds others.
    pub fn listed_groups(&self) -> Vec<&Self> {
        let worth_points: Vec<&Self> =
            self.groups.iter().filter(|group| group.max_points != Some(0.0)).collect();
        match worth_points[..] {
            [only] if only.groups.iter().any(|group| group.max_points != Some(0.0)) => {
                only.listed_groups()
            }
            _ => worth_points,
        }
    }
}

fn aggregate(rule: &Aggregate, points: Vec<f64>) -> f64 {
    let (count, points) = (points.len().max(1) as f64, points.into_iter());
    match rule {
        Aggregate::Sum | Aggregate::Grader(_) => points.fold(0.0, |sum, points| sum + points),
        Aggregate::Average => points.sum::<f64>() / count,
        Aggregate::Min => points.reduce(f64::min).unwrap_or(0.0),
        Aggregate::Max => points.reduce(f64::max).unwrap_or(0.0),
    }
}

fn max_points(group: &Group) -> Option<f64> {
    let counted = &group.members
        [if group.counts_only_last { group.members.len().saturating_sub(1) } else { 0 }..];
    let of_member = |member: &Member| match member {
        Member::Case { points, .. } => Some(*points),
        Member::Group(inner) => max_points(inner),
    };
    let worked_out =
        || Some(aggregate(&group.aggregate, counted.iter().map(of_member).collect::<Option<_>>()?));
    group.max_points.or_else(worked_out).filter(|points| points.is_finite())
}

/// The first case after `index` that can still change the score, now that the cases up to it are known.
pub(crate) fn next_needed_case(
    group: &Group,
    outcomes: &[Option<CaseOutcome>],
    index: usize,
) -> usize {
    let last_case = |group: &Group| group.cases().into_iter().max().unwrap_or(index);
    let holder = group.members.iter().find(|member| match member {
        Member::Case { index: own, .. } => *own == index,
        Member::Group(inner) => inner.cases().contains(&index),
    });
    let (next, has_failed) = match holder {
        Some(Member::Group(inner)) => {
            let next = next_needed_case(inner, outcomes, index);
            // What a package's own grader will say is not known, so it is taken to accept.
            (
                next,
                next > last_case(inner)
                    && score(inner, outcomes, &mut |_, _| (Verdict::Pass, 0.0)).verdict.is_bad(),
            )
        }
        _ => (index + 1, outcomes[index].is_some_and(|it| it.verdict != Verdict::Pass)),
    };
    if has_failed && group.stops_at_failure { last_case(group) + 1 } else { next }
}

/// Scores named cases by the groups of `casebook.toml`, and warns of each group that has no case.
pub(crate) fn score_configured_groups(
    groups: &[GroupConfig],
    cases: &[(String, CaseOutcome)],
) -> (GroupScore, Vec<String>) {
    let root =
        configured_groups(groups, &cases.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>());
    let outcomes: Vec<_> = cases
        .iter()
        .map(|(_, outcome)| Some(*outcome).filter(|it| it.verdict != Verdict::Skipped))
        .collect();
    let score = score(&root, &outcomes, &mut |_, _| (Verdict::Invalid, 0.0));
    let empty = score.groups.iter().filter(|group| group.verdict == Verdict::Skipped);
    let warnings = empty
        .map(|group| {
            format!("no case of the group {} was run, so it earns nothing", quoted(&group.name))
        })
        .collect();
    (score, warnings)
}

/// The groups of `casebook.toml`, over cases of these names. Each earns as much as its worst case.
fn configured_groups(groups: &[GroupConfig], names: &[&str]) -> Group {
    let matches = |pattern: &String, name: &str| {
        let (pattern, name) = (pattern.replace("::", "/"), name.replace("::", "/"));
        let starts = name.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        let bare = |end: &str| {
            [".toml", ".in"]
                .iter()
                .fold(end.to_owned(), |end, extension| end.replace(extension, ""))
        };
        starts
            .map(|start| &name[start..])
            .any(|end| glob_matches(&pattern, end) || glob_matches(&pattern, &bare(end)))
    };
    let group = |config: &GroupConfig| {
        let held = (0..names.len())
            .filter(|&index| config.cases.iter().any(|pattern| matches(pattern, names[index])));
        Member::Group(Group {
            name: config.name.clone(),
            members: held.map(|index| Member::case(index, config.points)).collect(),
            aggregate: Aggregate::Min,
            requires: config.requires.clone(),
            max_points: Some(config.points),
            ..Group::default()
        })
    };
    Group { members: groups.iter().map(group).collect(), ..Group::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(text: &str) -> Vec<Option<CaseOutcome>> {
        let outcome = |letter| match letter {
            'A' => CaseOutcome { verdict: Verdict::Pass, credit: None },
            'H' => CaseOutcome { verdict: Verdict::WrongAnswer, credit: Some(Credit::Share(0.5)) },
            'T' => CaseOutcome { verdict: Verdict::TimeLimit, credit: None },
            _ => CaseOutcome { verdict: Verdict::WrongAnswer, credit: None },
        };
        text.chars().map(|letter| Some(outcome(letter))).collect()
    }

    fn scored(group: &Group, text: &str) -> (Verdict, f64) {
        let score = score(group, &outcomes(text), &mut |_, _| unreachable!());
        (score.verdict, score.points)
    }

    #[test]
    fn a_group_earns_as_much_as_its_worst_case_if_those_it_requires_pass() {
        let config = |name: &str, points, requires: &[&str]| GroupConfig {
            name: name.to_owned(),
            cases: vec![format!("{name}/*")],
            points,
            requires: requires.iter().map(|it| (*it).to_owned()).collect(),
        };
        let configs =
            [config("a", 10.0, &[]), config("b", 20.0, &["a"]), config("c", 70.0, &["b"])];
        let root = configured_groups(
            &configs,
            &["s/a/1.toml", "s/b/1.toml", "s/c/1.toml", "s/c/2.toml::x"],
        );
        let points = ["AAAA", "AAAW", "AAAH", "AWAA", "WAAA"].map(|text| scored(&root, text).1);
        assert_eq!(points, [100.0, 30.0, 65.0, 10.0, 0.0]);
    }

    #[test]
    fn kattis_rules_decide_which_members_count() {
        let leaf = |cases: [usize; 2], points| {
            Member::Group(Group {
                members: cases.map(|index| Member::case(index, points)).into(),
                aggregate: Aggregate::Min,
                stops_at_failure: true,
                ..Group::default()
            })
        };
        let members = vec![leaf([0, 1], 30.0), leaf([2, 3], 70.0)];
        let strict = Group { members, verdict_rule: VerdictRule::WorstFailure, ..Group::default() };
        assert_eq!(scored(&strict, "WTAT"), (Verdict::TimeLimit, 0.0));
        assert_eq!(scored(&strict, "WTAA"), (Verdict::WrongAnswer, 70.0));
        assert_eq!(
            scored(&Group { accepts_any: true, ..strict.clone() }, "WTAA"),
            (Verdict::Pass, 70.0)
        );
        assert_eq!(next_needed_case(&strict, &outcomes("WAAA"), 0), 2);
        let breaking = Group { stops_at_failure: true, ..strict };
        assert_eq!(scored(&breaking, "WAAA"), (Verdict::WrongAnswer, 0.0));
        assert_eq!(next_needed_case(&breaking, &outcomes("WAAA"), 0), 4);
    }
}
