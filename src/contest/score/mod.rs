//! Adds up a solution's points, group by group. Every mark that casebook gives comes from here.

mod by_name;
mod groups;

use std::time::Duration;

pub(crate) use by_name::{ProblemScore, score_by_name};
pub(crate) use groups::{AfterFailure, Aggregate, Group, Member, VerdictRule};

use crate::model::{Credit, Verdict};
use crate::run::CaseResult;

/// What one case means for a score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CaseMark {
    pub verdict: Verdict,
    pub credit: Option<Credit>,
    pub time: Duration,
    /// Where there are no groups, a case that is skipped or is a known failure is left out.
    pub is_left_out: bool,
}

impl CaseMark {
    pub const NOT_RUN: Self =
        Self { verdict: Verdict::Skipped, credit: None, time: Duration::ZERO, is_left_out: false };

    /// A known failure earns nothing, and a case that passes against its `xfail` earns its points.
    pub fn of(result: &CaseResult) -> Self {
        let (verdict, is_left_out) = match result.verdict() {
            Verdict::Xfail => (Verdict::WrongAnswer, true),
            Verdict::Xpass => (Verdict::Pass, false),
            // If it is the solution that is skipped, the case is still there to be earned.
            Verdict::Skipped => (Verdict::Skipped, !result.is_setup_fault()),
            other => (other, false),
        };
        Self { verdict, credit: result.credit(), time: result.usage().time, is_left_out }
    }

    pub fn has_run(&self) -> bool {
        self.verdict != Verdict::Skipped
    }

    pub fn has_failed(&self) -> bool {
        self.has_run() && self.verdict != Verdict::Pass
    }

    /// Its share of its marks, from 0 to 1, if it has any.
    pub fn share(&self) -> Option<f64> {
        match self.credit {
            _ if self.is_left_out || !self.has_run() => None,
            Some(Credit::Share(share)) => Some(share),
            _ => Some(f64::from(self.verdict == Verdict::Pass)),
        }
    }
}

/// The verdict and the points of a case or a group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grade {
    pub verdict: Verdict,
    pub points: f64,
}

impl Grade {
    pub fn nothing(verdict: Verdict) -> Self {
        Self { verdict, points: 0.0 }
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

/// Runs a package's own grader with some arguments, on the grades of a group's members.
pub(crate) type Grader<'a> = &'a dyn Fn(&[String], &[Grade]) -> Grade;

/// `outcomes` has an entry for each case. Without a grader, a group that needs one is accepted.
pub(crate) fn score(root: &Group, outcomes: &[CaseMark], grader: Option<Grader>) -> GroupScore {
    Scorer { root, outcomes, grader }.group(root)
}

struct Scorer<'a> {
    root: &'a Group,
    outcomes: &'a [CaseMark],
    grader: Option<Grader<'a>>,
}

impl<'a> Scorer<'a> {
    fn group(&self, group: &'a Group) -> GroupScore {
        let mut grades = Vec::new();
        let mut groups = Vec::new();
        let mut has_stopped = false;
        for member in &group.members {
            let grade = match *member {
                Member::Case { index, points, points_if_failed } => {
                    let CaseMark { verdict, credit, .. } = self.outcomes[index];
                    let points = match credit {
                        Some(Credit::Points(given)) => given,
                        Some(Credit::Share(share)) => share * points,
                        None if verdict == Verdict::Pass => points,
                        None => points_if_failed,
                    };
                    Grade { verdict, points }
                }
                Member::Group(ref inner) => {
                    let mut score = self.group(inner);
                    if has_stopped {
                        score.withhold(Verdict::Skipped);
                    }
                    let grade = Grade { verdict: score.verdict, points: score.points };
                    groups.push(score);
                    grade
                }
            };
            if grade.verdict != Verdict::Skipped && !has_stopped {
                grades.push(grade);
                has_stopped =
                    group.after_failure != AfterFailure::Counted && grade.verdict != Verdict::Pass;
            } else if has_stopped && group.after_failure == AfterFailure::EarnNothing {
                grades.push(Grade::nothing(grade.verdict));
            }
        }
        if group.counts_only_last {
            for uncounted in groups.iter_mut().rev().skip(1) {
                uncounted.points = 0.0;
                uncounted.max_points = Some(0.0);
            }
        }
        let Grade { verdict, points } = self.combine(group, &grades);
        let (name, max_points) = (group.name.clone(), max_points(group));
        let mut score = GroupScore { name, verdict, points, max_points, groups };
        if let Some(failure) = self.failed_requirement(group, &mut Vec::new()) {
            score.withhold(if verdict == Verdict::Pass { failure } else { verdict });
        }
        score
    }

    fn combine(&self, group: &Group, grades: &[Grade]) -> Grade {
        let fault = grades.iter().map(|grade| grade.verdict).find(|verdict| verdict.is_fault());
        let grades = counted(group, grades);
        if grades.is_empty() {
            return Grade::nothing(Verdict::Skipped);
        }
        if let Aggregate::Grader(args) = &group.aggregate {
            return match (fault, self.grader) {
                (None, Some(grader)) => grader(args, grades),
                _ => Grade::nothing(fault.unwrap_or(Verdict::Pass)),
            };
        }
        let verdicts = grades.iter().map(|grade| grade.verdict);
        let mut failures = verdicts.clone().filter(|&verdict| verdict != Verdict::Pass);
        let failure = match group.verdict_rule {
            _ if group.accepts_any && verdicts.clone().any(|it| it == Verdict::Pass) => None,
            VerdictRule::AlwaysAccept => None,
            VerdictRule::FirstFailure => failures.next(),
            VerdictRule::WorstFailure => failures.min_by_key(|verdict| match verdict {
                Verdict::Crash => 0,
                Verdict::MemoryLimit => 1,
                Verdict::TimeLimit => 2,
                Verdict::OutputLimit => 3,
                _ => 4,
            }),
        };
        let points = aggregate(&group.aggregate, grades.iter().map(|it| it.points).collect());
        Grade { verdict: fault.or(failure).unwrap_or(Verdict::Pass), points }
    }

    /// The first failure in a group that this one requires, directly or not.
    fn failed_requirement(&self, group: &'a Group, seen: &mut Vec<&'a str>) -> Option<Verdict> {
        for name in &group.requires {
            if let Some(required) = self.root.find(&|other| other.name == *name)
                && !seen.contains(&name.as_str())
            {
                seen.push(name);
                let mut outcomes = required.cases().into_iter().map(|index| self.outcomes[index]);
                let own = outcomes.find(CaseMark::has_failed).map(|it| it.verdict);
                if let Some(failure) = own.or_else(|| self.failed_requirement(required, seen)) {
                    return Some(failure);
                }
            }
        }
        None
    }
}

impl GroupScore {
    pub const NOT_RUN: Self = Self {
        name: String::new(),
        verdict: Verdict::Skipped,
        points: 0.0,
        max_points: None,
        groups: Vec::new(),
    };

    /// A score that has no upper bound is never full.
    pub fn is_full(&self) -> bool {
        self.max_points.is_some_and(|most| self.points >= most - 1e-9)
    }

    /// Where a lower score is better, the most points are nothing to measure a score against.
    pub fn forget_maximum(&mut self) {
        self.max_points.take_if(|most| *most != 0.0);
        self.groups.iter_mut().for_each(Self::forget_maximum);
    }

    fn withhold(&mut self, verdict: Verdict) {
        self.verdict = verdict;
        self.points = 0.0;
        self.groups.iter_mut().for_each(|inner| inner.withhold(verdict));
    }

    /// The groups that a report lists: those that are worth points, below any that only holds others.
    pub fn listed_groups(&self) -> Vec<&Self> {
        let is_worth_points = |group: &&Self| group.max_points != Some(0.0);
        let worth_points: Vec<&Self> = self.groups.iter().filter(is_worth_points).collect();
        match worth_points[..] {
            [only] if only.groups.iter().any(|it| is_worth_points(&it)) => only.listed_groups(),
            _ => worth_points,
        }
    }
}

/// Of a group's members or their grades, those that count.
fn counted<'t, T>(group: &Group, all: &'t [T]) -> &'t [T] {
    if group.counts_only_last { &all[all.len().saturating_sub(1)..] } else { all }
}

fn aggregate(rule: &Aggregate, points: Vec<f64>) -> f64 {
    let count = points.len().max(1) as f64;
    let points = points.into_iter();
    match rule {
        // Unlike `sum`, this gives no negative zero.
        Aggregate::Sum | Aggregate::Grader(_) => points.fold(0.0, |sum, points| sum + points),
        Aggregate::Average => points.sum::<f64>() / count,
        Aggregate::Min => points.reduce(f64::min).unwrap_or(0.0),
        Aggregate::Max => points.reduce(f64::max).unwrap_or(0.0),
    }
}

fn max_points(group: &Group) -> Option<f64> {
    let of_member = |member: &Member| match member {
        Member::Case { points, .. } => Some(*points),
        Member::Group(inner) => max_points(inner),
    };
    let most = match group.max_points {
        Some(stated) => stated,
        None => {
            let members = counted(group, &group.members).iter().map(of_member);
            aggregate(&group.aggregate, members.collect::<Option<_>>()?)
        }
    };
    most.is_finite().then_some(most)
}

/// The first case after `index` that can still change the score, now that the cases up to it are known.
pub(crate) fn next_needed_case(group: &Group, outcomes: &[CaseMark], index: usize) -> usize {
    let last_case = |group: &Group| group.cases().into_iter().max().unwrap_or(index);
    let holder = group.inner_groups().find(|inner| inner.cases().contains(&index));
    let next = holder.map_or(index + 1, |inner| next_needed_case(inner, outcomes, index));
    let has_failed = match holder {
        Some(inner) => next > last_case(inner) && score(inner, outcomes, None).verdict.is_bad(),
        None => outcomes[index].has_failed(),
    };
    let stops = has_failed && group.after_failure != AfterFailure::Counted;
    if stops { last_case(group) + 1 } else { next }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Each letter is a case: accepted, half right, too slow, or wrong.
    pub fn outcomes(text: &str) -> Vec<CaseMark> {
        let outcome = |letter| {
            let verdict = match letter {
                'A' => Verdict::Pass,
                'T' => Verdict::TimeLimit,
                _ => Verdict::WrongAnswer,
            };
            let credit = (letter == 'H').then_some(Credit::Share(0.5));
            CaseMark { verdict, credit, ..CaseMark::NOT_RUN }
        };
        text.chars().map(outcome).collect()
    }

    fn scored(group: &Group, text: &str) -> (Verdict, f64) {
        let score = score(group, &outcomes(text), None);
        (score.verdict, score.points)
    }

    #[test]
    fn kattis_rules_decide_which_members_count() {
        let leaf = |cases: [usize; 2], points| {
            Member::Group(Group {
                members: cases.map(|index| Member::case(index, points)).into(),
                aggregate: Aggregate::Min,
                after_failure: AfterFailure::LeftOut,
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
        let breaking = Group { after_failure: AfterFailure::LeftOut, ..strict };
        assert_eq!(scored(&breaking, "WAAA"), (Verdict::WrongAnswer, 0.0));
        assert_eq!(next_needed_case(&breaking, &outcomes("WAAA"), 0), 4);
    }
}
