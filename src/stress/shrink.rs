//! Makes a failing input smaller, keeping it valid and failing with the same verdict.
//!
//! Every candidate comes from the generator, by editing its recorded choices or by drawing
//! afresh, so every candidate is valid. The effort is bounded by a count and not by the clock,
//! so a seed always ends in the same input.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;

use super::candidates::{Edit, PASSES};
use super::crew::Crew;
use super::rig::{Find, Input, Rig, Trial};
use super::search::seed_for;
use super::{Event, StressError};
use crate::exec::interruption;
use crate::judge::Verdict;
use crate::solver::Recipe;

/// In runs of the solution.
const BUDGET: usize = 4000;
/// What it costs to run out of time again, which is slow by definition.
const TIME_OUT_COST: usize = BUDGET / 16;
/// The fresh inputs drawn from a registered generator, which is cheap, and the most that are run.
const FRESH_DRAWN: usize = 3000;
const FRESH_RUN: usize = 400;
/// An outside generator costs a process for each.
const FRESH_DRAWN_OUTSIDE: usize = 300;
/// Candidates are generated this many at a time, whatever the number of jobs.
const CHUNK: usize = 64;

struct Shrinker<'c, 'a> {
    best: Find,
    crew: &'c mut Crew<'a>,
    emit: &'c mut dyn FnMut(Event),
    effort: usize,
    hasher: RandomState,
    /// The hashes of the inputs that have been run and were no use.
    tried: HashSet<u64>,
}

pub(super) fn shrink(
    find: Find,
    seed: u64,
    crew: &mut Crew,
    emit: &mut dyn FnMut(Event),
) -> Result<Find, StressError> {
    let mut shrinker = Shrinker {
        best: find,
        crew,
        emit,
        effort: 0,
        hasher: RandomState::new(),
        tried: HashSet::new(),
    };
    let size = shrinker.best.input.size;
    shrinker.edit_choices()?;
    if shrinker.draw_afresh(seed, size)? {
        shrinker.edit_choices()?;
    }
    Ok(shrinker.best)
}

impl Shrinker<'_, '_> {
    fn can_go_on(&self) -> bool {
        self.effort < BUDGET && interruption().is_none()
    }

    /// Goes on to a later pass only when the earlier ones gain nothing.
    fn edit_choices(&mut self) -> Result<(), StressError> {
        let mut pass = 0;
        while pass < PASSES.len() && self.can_go_on() {
            pass = if self.run_pass(PASSES[pass])? { 0 } else { pass + 1 };
        }
        Ok(())
    }

    /// Whether it gained anything. After a gain it carries on from about the same edit.
    fn run_pass(
        &mut self,
        pass: fn(&crate::solver::Trace) -> Vec<Edit>,
    ) -> Result<bool, StressError> {
        let (mut edits, mut next, mut gained) = (pass(&self.best.input.trace), 0, false);
        while next < edits.len() && self.can_go_on() {
            let (values, size) = (&self.best.input.trace.values, self.best.input.size);
            let replay = |edit: &Edit| Recipe::Replay { values: edit.apply(values), size };
            let recipes: Vec<Recipe> = edits[next..].iter().take(CHUNK).map(replay).collect();
            let candidates = self.simpler_inputs(&recipes)?;
            match self.adopt_first_failure(&candidates)? {
                Some(edit) => {
                    (edits, next, gained) = (pass(&self.best.input.trace), next + edit, true)
                }
                None => next += CHUNK,
            }
        }
        Ok(gained)
    }

    /// Editing can be stuck where a quite different input would do, as when dropping a move makes
    /// the later ones illegal. Whether a fresh one was adopted.
    fn draw_afresh(&mut self, seed: u64, size: usize) -> Result<bool, StressError> {
        let count =
            if self.best.input.trace.values.is_empty() { FRESH_DRAWN_OUTSIDE } else { FRESH_DRAWN };
        // Sizes up to the find's, and mostly small.
        let recipe = |number: usize| Recipe::Random {
            seed: seed_for(!seed, number),
            size: 1 + size * number * number / (count * count),
        };
        let mut candidates = Vec::new();
        for numbers in (0..count).collect::<Vec<_>>().chunks(CHUNK) {
            candidates.extend(
                self.simpler_inputs(&numbers.iter().copied().map(recipe).collect::<Vec<_>>())?,
            );
            candidates.sort_by(|a, b| a.1.rank().cmp(&b.1.rank()));
            candidates.dedup_by(|a, b| a.1.text == b.1.text);
            candidates.truncate(FRESH_RUN);
        }
        // This has its own allowance, however much editing has used.
        self.effort = self.effort.min(BUDGET / 2);
        Ok(self.adopt_first_failure(&candidates)?.is_some())
    }

    /// The untried inputs of these recipes that are simpler than the best, each with its recipe's number.
    fn simpler_inputs(&mut self, recipes: &[Recipe]) -> Result<Vec<(usize, Input)>, StressError> {
        let (kept, progress) = (Mutex::new(Vec::new()), self.progress());
        let generate = |rig: &mut Rig, number: usize| {
            let input = rig.generate(&recipes[number]);
            let is_new = |input: &Input| !self.tried.contains(&self.hasher.hash_one(&input.text));
            if let Some(input) = forgiving(input)?
                .filter(|input| input.rank() < self.best.input.rank() && is_new(input))
            {
                kept.lock()
                    .unwrap_or_else(std::sync::PoisonError::into_inner)
                    .push((number, input));
            }
            Ok(None::<()>)
        };
        (self.emit)(progress);
        if let Some((_, failure)) =
            self.crew.first(|number| number < recipes.len(), generate, |_| (self.emit)(progress))
        {
            failure?;
        }
        let mut kept = kept.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        kept.sort_by_key(|(number, _)| *number);
        let mut seen = HashSet::new();
        kept.retain(|(_, input)| seen.insert(self.hasher.hash_one(&input.text)));
        Ok(kept)
    }

    /// The number of the candidate that became the best, if one did.
    fn adopt_first_failure(
        &mut self,
        candidates: &[(usize, Input)],
    ) -> Result<Option<usize>, StressError> {
        let (best, progress) = (&self.best, self.progress());
        // Simpler choices that give the same text need no run.
        let same_text = candidates.iter().position(|(_, input)| input.text == best.input.text);
        let to_run = same_text.unwrap_or(candidates.len());
        let run = |rig: &mut Rig, at: usize| {
            Ok(match forgiving(rig.try_input(&candidates[at].1))? {
                Some(Trial::Failed(find)) if find.verdict == best.verdict => Some(*find),
                _ => None,
            })
        };
        let hit = self.crew.first(|at| at < to_run, run, |_| (self.emit)(progress));
        let useless = &candidates[..hit.as_ref().map_or(to_run, |(at, _)| *at)];
        self.tried.extend(useless.iter().map(|(_, input)| self.hasher.hash_one(&input.text)));
        self.effort += useless.len();
        let adopted = match (hit, same_text) {
            (Some((at, find)), _) => {
                self.best = find?;
                self.effort +=
                    if self.best.verdict == Verdict::TimeLimit { TIME_OUT_COST } else { 1 };
                at
            }
            (None, Some(at)) => {
                self.best.input = candidates[at].1.clone();
                at
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(candidates[adopted].0))
    }

    fn progress(&self) -> Event {
        Event::Shrinking { effort: self.effort, budget: BUDGET, tokens: self.best.input.tokens }
    }
}

/// A helper that fails on a candidate rules out that candidate, and does not lose the find.
fn forgiving<T>(result: Result<T, StressError>) -> Result<Option<T>, StressError> {
    match result {
        Err(StressError::Helper { .. }) => Ok(None),
        other => other.map(Some),
    }
}
