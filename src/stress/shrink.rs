//! Makes a failing input smaller, while the reference still solves it and it fails in the same way.
//!
//! Candidates come from the generator, by editing its recorded choices or by drawing afresh, and
//! from editing the input by its spec. Where there is no spec, one is inferred from the generator's
//! inputs, and only a validator can tell whether those edits are valid. Candidates are tried in a
//! fixed order, so a seed always ends in the same input unless time runs out.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::choice_edits::PASSES;
use super::find::{Find, Input};
use super::pool::Pool;
use super::search::seed_for;
use super::setup::{Source, StressTest};
use super::tester::{FEW_ITEMS, Tester, Trial};
use crate::model::Verdict;
use crate::report::formats::Console;
use crate::solver::Recipe;
use crate::stress::spec::{Draw, Fit, Pass, SMALL_SIZE, Spec};
use crate::sys::locked;
use crate::text::counted;

/// The most candidates that are tried.
const BUDGET: usize = 4000;
/// What it costs to run out of time again, which is slow by definition.
const TIME_OUT_COST: usize = BUDGET / 16;
/// What it costs to pass just within the time limit, once a find has run out of time.
const NEAR_TIME_OUT_COST: usize = BUDGET / 64;
/// A round of fresh inputs ends with this many candidates, or when this many have been drawn.
const FRESH_CANDIDATES: usize = 500;
const FRESH_DRAWS: usize = 4000;
/// An outside generator costs a process for each draw.
const FRESH_DRAWS_OUTSIDE: usize = 128;
const FRESH_CANDIDATES_OF_SPEC: usize = 150;
/// A spec whose small inputs have more items than this is too slow to draw from by the thousand.
const MOST_ITEMS_DRAWN: usize = 20_000;
/// Editing an input takes some thirty times its size in memory.
const MOST_EDITED_BYTES: usize = 16 << 20;
const FRESH_ROUNDS: u64 = 4;
/// How many of the generator's inputs their format is learnt from.
const SAMPLES: usize = 24;
/// Candidates are made this many at a time, whatever the number of jobs.
const CHUNK: usize = 32;

enum Candidate {
    Generated(Recipe),
    Edited(String),
}

/// The number of edits of one input, and the means to carry out each. An edit may prove impossible.
type Edits<'a> = (usize, Box<dyn Fn(usize) -> Option<Candidate> + 'a>);

struct Shrinker<'s, 'a> {
    find: &'s mut Find,
    test: &'s StressTest,
    pool: &'s mut Pool<'a>,
    console: &'s mut Console,
    started: Instant,
    effort: usize,
    /// The candidates are now edits of the input that no validator checks.
    is_unchecked: bool,
    /// The hashes of the inputs that have been run and were no use.
    tried: HashSet<u64>,
}

/// Whatever goes wrong with a candidate only rules out that candidate, so the find is never lost.
pub(super) fn shrink(find: &mut Find, test: &StressTest, pool: &mut Pool, console: &mut Console) {
    let mut shrinker = Shrinker {
        find,
        test,
        pool,
        console,
        started: Instant::now(),
        effort: 0,
        is_unchecked: false,
        tried: HashSet::new(),
    };
    let Input { size, text, .. } = &shrinker.find.best().input;
    // A large input that is too slow would only be cut down to the edge of the limit.
    let is_too_slow = *size > SMALL_SIZE && shrinker.find.best().failure().0 == Verdict::TimeLimit;
    if is_too_slow && shrinker.find.best().answer.is_none() {
        return;
    }
    let can_be_edited = text.len() <= MOST_EDITED_BYTES;
    if matches!(test.source, Source::Registered) {
        shrinker.use_generator();
    }
    match (test.spec_of(shrinker.find.stage), &test.source) {
        _ if !can_be_edited => shrinker.effort = BUDGET,
        (Some(spec), _) => {
            shrinker.edit_input(spec);
            // There is a loose guess only where a validator checks its edits.
            if let Source::Guess(specs) = &test.source
                && let Some((Fit::Loose, loose)) = specs.last()
            {
                shrinker.edit_input(loose);
            }
        }
        (None, Source::Registered) if test.validators.is_empty() => {}
        (None, _) => shrinker.edit_without_spec(),
    }
    shrinker.find.was_cut_short = !shrinker.can_go_on();
}

impl Shrinker<'_, '_> {
    fn can_go_on(&self) -> bool {
        self.effort < BUDGET && self.pool.cancel.check().is_ok()
    }

    fn use_generator(&mut self) {
        self.edit_choices();
        // An outside generator gets a third of the time, so that some is left for editing the input.
        let is_outside = matches!(self.test.source, Source::Generator(_));
        let time = self.test.shrink_time.filter(|_| is_outside);
        for round in 0..FRESH_ROUNDS {
            if time.is_some_and(|time| self.started.elapsed() > time / 3)
                || !self.draw_afresh((!self.test.seed).wrapping_add(round))
            {
                break;
            }
            self.edit_choices();
        }
    }

    /// Goes on to a later pass only when the earlier ones gain nothing.
    fn edit_choices(&mut self) {
        let edits_of = |pass: usize| {
            move |input: &Input| -> Edits {
                let edits = PASSES[pass](&input.trace);
                let (count, values, size) = (edits.len(), input.trace.values.clone(), input.size);
                let replay =
                    move |at: usize| Recipe::Replay { values: edits[at].apply(&values), size };
                (count, Box::new(move |at| Some(Candidate::Generated(replay(at)))))
            }
        };
        while (0..PASSES.len()).any(|pass| self.run_pass(&edits_of(pass))) {}
    }

    fn edit_without_spec(&mut self) {
        let samples =
            if matches!(self.test.source, Source::Given) { Vec::new() } else { self.samples() };
        self.is_unchecked = self.test.validators.is_empty();
        let text = self.find.best().input.text.clone();
        let texts = Vec::from_iter(samples.iter().map(|it| &*it.text).chain([&*text]));
        let fits = if self.is_unchecked { &[Fit::Close][..] } else { &[Fit::Close, Fit::Loose] };
        let mut specs = Vec::from_iter(Spec::infer(&texts, fits).into_iter().map(|(_, spec)| spec));
        if specs.is_empty() {
            specs.extend(Spec::of_any_text(&text));
        }
        specs.iter().for_each(|spec| self.edit_input(spec));
    }

    /// Some of the generator's inputs, of all sizes.
    fn samples(&mut self) -> Vec<Input> {
        let draw = |number: usize| {
            let size = 1 + (number + 1).pow(2) * (self.test.largest_size - 1) / SAMPLES.pow(2);
            let seed = seed_for(self.test.seed ^ 1, number);
            Some(Candidate::Generated(Recipe::Random { seed, size }))
        };
        let samples = self.make((0..SAMPLES).map(draw).collect());
        let items = |range: std::ops::Range<usize>| -> usize {
            let within = samples.iter().filter(|(number, _)| range.contains(number));
            within.map(|(_, input)| input.items).sum()
        };
        let honours_size = 2 * items(0..SAMPLES / 3) < items(SAMPLES * 2 / 3..SAMPLES);
        if honours_size && matches!(self.test.source, Source::Generator(_)) {
            // It may well make a smaller input that fails.
            self.use_generator();
        }
        samples.into_iter().map(|(_, input)| input).collect()
    }

    fn edit_input(&mut self, spec: &Spec) {
        let edits_of = |pass: Pass| {
            move |input: &Input| -> Edits {
                let edits = spec.edits(&input.text, pass);
                (edits.len(), Box::new(move |at| edits.apply(at).map(Candidate::Edited)))
            }
        };
        for round in 0..FRESH_ROUNDS {
            while Pass::ALL.into_iter().any(|pass| self.run_pass(&edits_of(pass))) {}
            if !self.draw_from_spec(spec, round) {
                break;
            }
        }
    }

    /// Tries small inputs of the spec, as the smallest may be of quite another kind than the find.
    fn draw_from_spec(&mut self, spec: &Spec, round: u64) -> bool {
        let (best, mut seen) = (self.find.best().input.items, HashSet::new());
        let mut candidates = Vec::new();
        for number in 0..FRESH_DRAWS {
            let size = 1 + number % (2 * best + 8).min(SMALL_SIZE);
            let draw =
                Draw { seed: seed_for(self.test.seed.wrapping_add(round + 2), number), size };
            let Ok(input) = Input::of_spec(spec, draw) else { break };
            let hash = xxh3_64(input.text.as_bytes());
            // One or two numbers have no structure to follow, so a fresh one may do where no edit does.
            let is_simpler =
                input.items < best || (best <= 2 && input.rank() < self.find.best().input.rank());
            if is_simpler && !self.tried.contains(&hash) && seen.insert(hash) {
                candidates.push((number, input));
            } else if input.items > MOST_ITEMS_DRAWN {
                break;
            }
            if candidates.len() == FRESH_CANDIDATES_OF_SPEC {
                break;
            }
        }
        candidates.sort_by(|a, b| a.1.rank().cmp(&b.1.rank()));
        self.can_go_on() && self.adopt_first_failure(&candidates).is_some()
    }

    /// Tells whether it gained anything. After a gain it carries on from about the same edit.
    fn run_pass<'e>(&mut self, edits_of: &dyn Fn(&Input) -> Edits<'e>) -> bool {
        let (mut edits, mut next, mut has_gained) = (edits_of(&self.find.best().input), 0, false);
        while next < edits.0 && self.can_go_on() {
            // Of a large input, only as many candidates are held at once as can be run at once.
            let chunk =
                if self.find.best().input.text.len() > 100_000 { self.test.jobs } else { CHUNK };
            let inputs = self.make((next..edits.0).take(chunk).map(&edits.1).collect());
            let candidates = self.worth_trying(inputs);
            if let Some(edit) = self.adopt_first_failure(&candidates) {
                edits = edits_of(&self.find.best().input);
                next += edit;
                has_gained = true;
            } else {
                next += chunk;
            }
        }
        has_gained
    }

    /// Editing can be stuck where a quite different input would do, as when dropping a move makes
    /// the later ones illegal. This tells whether a fresh input was adopted.
    fn draw_afresh(&mut self, seed: u64) -> bool {
        let Input { size, items, .. } = self.find.best().input;
        let is_editable = matches!(self.test.source, Source::Registered);
        let draws = if is_editable { FRESH_DRAWS } else { FRESH_DRAWS_OUTSIDE };
        let draw = |number: usize| {
            // The sizes go up to the find's, and are small more often than large.
            let size = (size * (number % CHUNK + 1).pow(2)).div_ceil(CHUNK * CHUNK);
            Some(Candidate::Generated(Recipe::Random { seed: seed_for(seed, number), size }))
        };
        let mut candidates = Vec::new();
        for first in (0..draws).step_by(CHUNK) {
            let drawn = self.make((first..first + CHUNK).map(draw).collect());
            // Editing is the better way to a simpler input of the same length.
            let drawn = self.worth_trying(drawn).into_iter();
            candidates.extend(drawn.filter(|(_, input)| input.items < items || !is_editable));
            candidates.sort_by(|a, b| a.1.rank().cmp(&b.1.rank()));
            candidates.dedup_by(|a, b| a.1.text == b.1.text);
            if candidates.len() >= FRESH_CANDIDATES {
                break;
            }
        }
        // This has its own allowance, however much editing has used.
        self.effort = self.effort.min(BUDGET / 2);
        self.adopt_first_failure(&candidates).is_some()
    }

    /// The inputs of those candidates that can be made, each with its candidate's number.
    fn make(&mut self, candidates: Vec<Option<Candidate>>) -> Vec<(usize, Input)> {
        let made = Mutex::new(Vec::new());
        self.first(candidates.len(), |tester, number| {
            let input = match candidates[number].as_ref()? {
                Candidate::Generated(recipe) => tester.generate(recipe).ok()?,
                Candidate::Edited(text) => Input::of_text(text.clone()),
            };
            locked(&made).push((number, input));
            None::<()>
        });
        let mut made = std::mem::take(&mut *locked(&made));
        made.sort_by_key(|(number, _)| *number);
        made
    }

    fn worth_trying(&self, mut inputs: Vec<(usize, Input)>) -> Vec<(usize, Input)> {
        let mut seen = HashSet::new();
        inputs.retain(|(_, input)| {
            let hash = xxh3_64(input.text.as_bytes());
            input.rank() < self.find.best().input.rank()
                && !self.tried.contains(&hash)
                && seen.insert(hash)
        });
        inputs
    }

    /// The number of the candidate that became the best, if one did.
    fn adopt_first_failure(&mut self, candidates: &[(usize, Input)]) -> Option<usize> {
        // Simpler choices that give the same text need no run.
        let same_text =
            candidates.iter().position(|(_, input)| input.text == self.find.best().input.text);
        let (to_run, failure) = (same_text.unwrap_or(candidates.len()), self.find.best().failure());
        let is_unanswered = self.find.best().answer.is_none();
        let try_input = |tester: &mut Tester, input: &Input| {
            if is_unanswered && input.items > FEW_ITEMS {
                tester.try_alone(input)
            } else {
                tester.try_input(input)
            }
        };
        let time_of_passes = Mutex::new(Duration::ZERO);
        let found = self.first(to_run, |tester, at| match try_input(tester, &candidates[at].1) {
            Ok(Trial::Failed(found))
                if found.failure() == failure && found.missing_tolerance().is_none() =>
            {
                Some(*found)
            }
            Ok(Trial::Passed { time, .. }) => {
                *locked(&time_of_passes) += time;
                None
            }
            _ => None,
        });
        if failure.0 == Verdict::TimeLimit {
            let limits_used =
                locked(&time_of_passes).div_duration_f64(self.find.best().case.limits.time);
            self.effort += (limits_used * NEAR_TIME_OUT_COST as f64) as usize;
        }
        let useless = &candidates[..found.as_ref().map_or(to_run, |(at, _)| *at)];
        self.tried.extend(useless.iter().map(|(_, input)| xxh3_64(input.text.as_bytes())));
        self.effort += useless.len();
        let Some((at, found)) = found else {
            let (number, input) = &candidates[same_text?];
            self.find.best_mut().input = input.clone();
            return Some(*number);
        };
        self.effort += if failure.0 == Verdict::TimeLimit { TIME_OUT_COST } else { 1 };
        if self.is_unchecked {
            self.find.unchecked = Some(found)
        } else {
            self.find.valid = found
        }
        Some(candidates[at].0)
    }

    /// Runs tasks on all cores up to the first that gives a value. Meanwhile it reports progress,
    /// and stops everything once the time is up.
    fn first<T: Send>(
        &mut self,
        count: usize,
        task: impl Fn(&mut Tester, usize) -> Option<T> + Sync,
    ) -> Option<(usize, T)> {
        let (cancel, size) =
            (self.pool.cancel.clone(), counted(self.find.best().input.items, "item"));
        let activity = &format!("shrinking: {size}; Ctrl-C keeps the best so far");
        let mut tick = |_| {
            let elapsed = self.started.elapsed();
            let by_time = self.test.shrink_time.map_or(0.0, |time| elapsed.div_duration_f64(time));
            if by_time >= 1.0 {
                cancel.set();
            }
            let share_done = by_time.max(self.effort as f64 / BUDGET as f64);
            self.console.show_progress(share_done, activity);
        };
        tick(0);
        let task = |tester: &mut Tester, number| Ok(task(tester, number));
        let (number, value) = self.pool.first(|number| number < count, task, tick)?;
        Some((number, value.ok()?))
    }
}
