//! Guesses a spec from some inputs.
//!
//! `search.rs` finds which numbers count what. `observe.rs` notes what the tokens at each place have
//! in common, and `describe.rs` writes that down as a spec, which is then held to every input.

mod bounds;
mod column;
mod departures;
mod describe;
mod draft_spec;
mod layout;
mod observe;
mod queries;
mod relations;
mod runs;
mod search;

use std::collections::BTreeSet;

pub(crate) use bounds::Fit;
use layout::{InputPlace, Line, Part};
use observe::Observed;

use super::grammar::Spec;
use crate::model::SpecSource;

const ORIGIN: &str = "the inferred spec";
/// Layouts are searched for in up to this many inputs, of up to this many bytes.
const MOST_SEARCHED: usize = 10;
const SMALL_INPUT: usize = 10_000;

/// Blank lines may be part of a format, or may be strewn about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlankLines {
    Kept,
    Dropped,
}

fn lines_of(input: &str, blank_lines: BlankLines) -> Vec<Vec<&str>> {
    let lines =
        input.trim_ascii().lines().map(|line| Vec::from_iter(line.split_ascii_whitespace()));
    lines.filter(|line| blank_lines == BlankLines::Kept || !line.is_empty()).collect()
}

impl Spec {
    /// A spec for each of these fits that accepts all the inputs, with the likeliest layout. There are
    /// none if no layout does.
    pub(crate) fn infer(inputs: &[&str], fits: &[Fit]) -> Vec<(Fit, Self)> {
        let mut inputs = inputs.to_vec();
        inputs.sort_by_key(|input| input.len());
        let mut guesses = Vec::new();
        for blank_lines in [BlankLines::Kept, BlankLines::Dropped] {
            let lines =
                Vec::from_iter(searched(&inputs).iter().map(|it| lines_of(it, blank_lines)));
            let layouts = search::layouts(&lines);
            guesses.extend(layouts.into_iter().map(|layout| (layout, blank_lines)));
            if !lines.iter().flatten().any(Vec::is_empty) {
                break;
            }
        }
        // A blank line between repetitions would otherwise give a layout that spells each one out.
        guesses.sort_by_key(|(layout, blank_lines)| {
            *blank_lines == BlankLines::Kept && layout.len() > 5
        });
        let specs = |(layout, blank_lines): &(Vec<Part>, BlankLines)| {
            let spec = |&fit: &Fit| Some((fit, fitted(layout, &inputs, *blank_lines, fit)?));
            fits.iter().map(spec).collect::<Option<Vec<_>>>()
        };
        guesses.iter().find_map(specs).unwrap_or_default()
    }

    /// One that accepts any lines of numbers and of words with this input's letters.
    pub(crate) fn of_any_text(input: &str) -> Option<Self> {
        let letters = input.chars().filter(|it| !it.is_ascii_whitespace()).chain(['a']);
        let letters = bounds::alphabet(&BTreeSet::from_iter(letters), Fit::Loose);
        let word = format!("word(1..1e7, {letters})");
        let text = format!("repeat 1..1e7 {{ list(0..1e7, -1e30..1e30 | {word}) }}");
        Self::parse(SpecSource::new(ORIGIN, text)).ok()
    }

    /// The text of a spec that describes the first lines of an input one by one, to start from.
    pub(crate) fn sketch(input: &str) -> String {
        let mut lines = lines_of(input, BlankLines::Dropped);
        lines.truncate(12);
        let form =
            |line: &Vec<_>| if line.len() <= 4 { Line::Fields(line.len()) } else { Line::OpenList };
        let layout = Vec::from_iter(lines.iter().map(form).map(Part::Line));
        described(&layout, &[lines], Fit::Close).unwrap_or_default()
    }
}

/// Some inputs of various sizes, as the very smallest fit too many layouts. They are sorted by size.
fn searched<'a>(inputs: &[&'a str]) -> Vec<&'a str> {
    let small = small_inputs(inputs);
    inputs[..small].iter().rev().step_by(small.div_ceil(MOST_SEARCHED).max(1)).copied().collect()
}

/// How many of the sorted inputs are small. The first always counts as small.
fn small_inputs(inputs: &[&str]) -> usize {
    inputs.iter().take_while(|it| it.len() <= SMALL_INPUT.max(inputs[0].len())).count()
}

/// Observing an input costs far more than checking it, so a large one is observed only once the
/// spec has refused it.
fn fitted(layout: &[Part], inputs: &[&str], blank_lines: BlankLines, fit: Fit) -> Option<Spec> {
    let mut observed: Vec<usize> = (0..small_inputs(inputs)).collect();
    loop {
        let lines = Vec::from_iter(observed.iter().map(|&it| lines_of(inputs[it], blank_lines)));
        let spec = Spec::parse(SpecSource::new(ORIGIN, described(layout, &lines, fit)?)).ok()?;
        match (0..inputs.len()).rev().find(|&it| spec.check(inputs[it]).is_err()) {
            None => return Some(spec),
            Some(refused) if observed.contains(&refused) => return None,
            Some(refused) => observed.push(refused),
        }
    }
}

fn described(layout: &[Part], inputs: &[Vec<Vec<&str>>], fit: Fit) -> Option<String> {
    let mut parts = Vec::from_iter(layout.iter().map(Observed::new));
    for lines in inputs {
        let mut place = InputPlace { lines, fields: Vec::new() };
        for part in &mut parts {
            part.start_input();
            part.observe(&mut place)?;
        }
    }
    Some(describe::describe(&parts, fit))
}

#[cfg(test)]
mod tests;
