//! What has become of the inputs of a search.

use std::collections::BTreeMap;
use std::time::Instant;

use super::find::{Find, Input};
use super::growth::Timings;
use super::schedule::Stage;
use super::tester::{Dropped, Trial};
use crate::model::Verdict;
use crate::text::{Excerpt, counted};

/// A lead of so few dropped inputs says nothing yet of a stage.
const FEW_DROPS: isize = 30;

pub(super) struct SearchRecord {
    pub started: Instant,
    /// The inputs whose answers were right.
    pub checked: Coverage,
    /// Those on which the solution ran alone, with no crash and no limit.
    pub alone: Coverage,
    /// How many of both kinds were drawn from wider ranges than the samples'.
    pub beyond_samples: usize,
    pub timings: Timings,
    dropped: usize,
    /// How many more inputs of this stage were dropped than have passed.
    drops_ahead_in_stage: isize,
    /// Why inputs were dropped, or had no answer though they were meant to have one.
    losses: BTreeMap<Dropped, Loss>,
}

#[derive(Default)]
pub(super) struct Coverage {
    pub inputs: usize,
    pub most_items: usize,
    pub largest_number: u128,
}

struct Loss {
    inputs: usize,
    simplest: Input,
}

impl SearchRecord {
    pub fn new() -> Self {
        let (checked, alone, beyond_samples, timings, dropped, losses) = Default::default();
        Self {
            started: Instant::now(),
            checked,
            alone,
            beyond_samples,
            timings,
            dropped,
            drops_ahead_in_stage: 0,
            losses,
        }
    }

    pub fn passed(&self) -> usize {
        self.checked.inputs + self.alone.inputs
    }

    pub fn add(&mut self, stage: Stage, input: &Input, trial: &Trial) {
        match *trial {
            Trial::Passed { time, was_checked } => {
                let coverage = if was_checked { &mut self.checked } else { &mut self.alone };
                coverage.inputs += 1;
                self.drops_ahead_in_stage -= 1;
                coverage.most_items = coverage.most_items.max(input.items);
                coverage.largest_number = coverage.largest_number.max(input.largest_number);
                self.beyond_samples += usize::from(stage.leaves_samples());
                self.timings.add(input, time, Verdict::Pass);
            }
            Trial::Dropped(reason) => {
                self.dropped += 1;
                self.drops_ahead_in_stage += 1;
                self.add_loss(reason, input);
            }
            Trial::Failed(ref found) => {
                self.timings.add(input, found.evaluation.execution.usage.time, found.failure().0);
            }
        }
    }

    /// Notes an input that the reference could not finish, and that the solution gets all the same.
    pub fn add_unanswered(&mut self, input: &Input) {
        self.add_loss(Dropped::TooLargeForReference, input);
    }

    fn add_loss(&mut self, reason: Dropped, input: &Input) {
        let first = || Loss { inputs: 0, simplest: input.clone() };
        let loss = self.losses.entry(reason).or_insert_with(first);
        loss.inputs += 1;
        if input.rank() < loss.simplest.rank() {
            loss.simplest = input.clone();
        }
    }

    pub fn start_stage(&mut self) {
        self.drops_ahead_in_stage = 0;
    }

    pub fn is_stage_mostly_dropped(&self) -> bool {
        self.drops_ahead_in_stage > FEW_DROPS
    }

    pub fn add_remarks(&self, find: &mut Find) {
        find.remarks = self.losses();
        if find.valid.failure().0 == Verdict::TimeLimit && find.valid.answer.is_none() {
            find.growth = self.timings.growth();
        }
    }

    /// A sentence for each reason.
    pub fn losses(&self) -> Vec<String> {
        let sentence = |(reason, loss): (&Dropped, &Loss)| {
            let inputs = counted(loss.inputs, "input");
            match reason {
                Dropped::Invalid => format!("Dropped {inputs} that the validator refused"),
                Dropped::ReferenceCrashed => {
                    format!("Dropped {inputs} on which the reference crashed")
                }
                Dropped::TooLargeForReference => format!("The reference could not finish {inputs}"),
            }
        };
        self.losses.iter().map(sentence).collect()
    }

    /// Why it would mislead to say that there was no failure, if most inputs were lost.
    pub fn shortfall(&self, is_guess: bool) -> Option<String> {
        let lost: usize = self.losses.values().map(|it| it.inputs).sum();
        let all = self.passed() + self.dropped;
        if all == 0 {
            return Some("no input could be made; give a `--spec`".to_owned());
        }
        let (reason, loss) = self.losses.iter().max_by_key(|(_, loss)| loss.inputs)?;
        let cause = match reason {
            Dropped::Invalid => "the validator refused",
            Dropped::ReferenceCrashed => "the reference crashed on",
            Dropped::TooLargeForReference => "the reference could not finish",
        };
        let advice = if *reason == Dropped::TooLargeForReference && !is_guess {
            "give a lower `--size`, or another `--reference`"
        } else {
            "give a `--spec` that states the problem's rules"
        };
        let example = Excerpt::ends_of(loss.simplest.text.as_bytes(), 12, 0, 200).on_new_lines();
        (2 * lost > all).then(|| {
            format!(
                "{lost} of {} were dropped, so the search says little; {advice}\n{cause} {} of them, such as{example}",
                counted(all, "input"),
                loss.inputs
            )
        })
    }
}
