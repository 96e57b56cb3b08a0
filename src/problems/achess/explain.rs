//! Which piece goes to which square, and by what route.

use super::input::{Test, for_each_test};
use crate::solver::{Explanation, InputError};

const SHOWN_TESTS: usize = 10;

pub(super) fn tests(input: &str) -> Result<Explanation, InputError> {
    let mut out = Explanation::new();
    let mut total = 0;
    for_each_test(input, |number, test| {
        total = number;
        if number <= SHOWN_TESTS {
            describe(&mut out, number, test);
        }
    })?;
    if total > SHOWN_TESTS {
        out.faint(format_args!("\n… {SHOWN_TESTS} of {total} tests are shown\n"));
    }
    Ok(out)
}

fn describe(out: &mut Explanation, number: usize, test: &Test) {
    let journeys = test.best_journeys();
    let turns: usize = journeys.iter().map(|journey| journey.turns).sum();
    let (covered, magic) = (journeys.len(), test.magic.len());
    out.heading(format_args!("Case {number}: squares covered {covered} of {magic}, turns {turns}"));
    for journey in &journeys {
        out.text(format_args!("  {:<7}", journey.piece.kind.name()));
        for square in journey.piece.route(journey.to) {
            if square == journey.to {
                out.marked(square);
            } else {
                out.text(square).faint(" → ");
            }
        }
        out.faint(format_args!("  in {}\n", journey.turns));
    }
    for &square in &test.magic {
        if journeys.iter().all(|journey| journey.to != square) {
            let in_reach =
                test.pieces.iter().any(|piece| piece.route(square).last() == Some(&square));
            let reason = if in_reach { "no piece can be spared" } else { "no piece can reach it" };
            out.faint(format_args!("  {square} stays uncovered: {reason}\n"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{generate, reference};
    use crate::solver::Choices;

    fn squares(line: &str) -> Vec<(i32, i32)> {
        let digit = |text: &str, at: usize| i32::from(text.as_bytes()[at] - b'0');
        line.split('(').skip(1).map(|square| (digit(square, 0), digit(square, 2))).collect()
    }

    fn take(lines: &mut Vec<&str>, line: &str) {
        lines.remove(lines.iter().position(|unused| *unused == line).expect(line));
    }

    #[test]
    fn routes_are_legal_use_nothing_twice_and_add_up_to_the_answer() {
        let mut replayed = 0;
        for seed in 0..1500 {
            let input = generate::input(&mut Choices::new(seed, 60));
            let Some(answer) = input.starts_with("1\n").then(|| reference::solve(&input)).flatten()
            else {
                continue;
            };
            let mut unused: Vec<&str> = input.lines().skip(2).collect();
            let (mut covered, mut turns) = (0, 0);
            let drawn = super::tests(&input).unwrap().to_string();
            for line in drawn.lines().skip(1).filter(|line| !line.contains("uncovered")) {
                let (kind, route) = (line.split_whitespace().next().unwrap(), squares(line));
                assert!(
                    route
                        .windows(2)
                        .all(|step| reference::one_turn(step[0], kind).contains(&step[1]))
                );
                let (from, to) = (route[0], route[route.len() - 1]);
                take(&mut unused, &format!("{} {} {kind}", from.0, from.1));
                take(&mut unused, &format!("{} {}", to.0, to.1));
                (covered, turns) = (covered + 1, turns + route.len() - 1);
            }
            let claim = format!(" {covered} pieces with minimum number of moves {turns}.\n");
            assert!(answer.ends_with(&claim), "{drawn}{answer}");
            replayed += 1;
        }
        assert!(replayed > 80);
    }
}
