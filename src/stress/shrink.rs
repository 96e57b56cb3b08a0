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
/// A round of fresh inputs ends with this many candidates, or when this many have been drawn.
const FRESH_CANDIDATES: usize = 500;
const FRESH_DRAWS: usize = 4000;
/// An outside generator costs a process for each draw.
const FRESH_DRAWS_OUTSIDE: usize = 256;
const FRESH_ROUNDS: u64 = 4;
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
    shrinker.edit_choices()?;
    for round in 0..FRESH_ROUNDS {
        if !shrinker.draw_afresh((!seed).wrapping_add(round))? {
            break;
        }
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
    fn draw_afresh(&mut self, seed: u64) -> Result<bool, StressError> {
        let Input { size, tokens, ref trace, .. } = self.best.input;
        let is_editable = !trace.values.is_empty();
        let draws = if is_editable { FRESH_DRAWS } else { FRESH_DRAWS_OUTSIDE };
        let recipe = |number: usize| {
            // Up to the find's size, and small more often than large.
            let share = (number % CHUNK + 1).pow(2);
            Recipe::Random {
                seed: seed_for(seed, number),
                size: (size * share).div_ceil(CHUNK * CHUNK),
            }
        };
        let mut candidates = Vec::new();
        for first in (0..draws).step_by(CHUNK) {
            let drawn =
                self.simpler_inputs(&(first..first + CHUNK).map(recipe).collect::<Vec<_>>())?;
            // Editing is the better way to a simpler input of the same length.
            candidates.extend(
                drawn.into_iter().filter(|(_, input)| input.tokens < tokens || !is_editable),
            );
            candidates.sort_by(|a, b| a.1.rank().cmp(&b.1.rank()));
            candidates.dedup_by(|a, b| a.1.text == b.1.text);
            if candidates.len() >= FRESH_CANDIDATES {
                break;
            }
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
