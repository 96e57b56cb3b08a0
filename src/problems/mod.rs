//! The built-in problems.

mod achess;
mod othello;
mod wormhole;

use crate::solver::Registry;

impl Registry {
    /// A registry of `achess`, `othello` and `wormhole`.
    ///
    /// It needs the `problems` feature, which is on by default.
    pub fn builtin() -> Self {
        let mut registry =
            Self::new().with(achess::Achess).with(othello::Othello).with(wormhole::Wormhole);
        registry.is_only_built_in = true;
        registry
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::{BUILT_IN_PROBLEMS, Choices, Recipe, Solver};

    fn for_each_solver(check: impl Fn(&dyn Solver)) {
        let registry = Registry::builtin();
        registry.problems().for_each(|problem| check(registry.get(problem.name()).unwrap()));
    }

    #[test]
    fn the_core_knows_the_name_of_each_problem() {
        let registry = Registry::builtin();
        assert!(registry.problems().map(|problem| problem.name()).eq(BUILT_IN_PROBLEMS));
    }

    #[test]
    fn solvers_give_the_answers_of_their_examples() {
        for_each_solver(|solver| {
            let (input, output) = solver.problem().example.unwrap();
            assert_eq!(solver.solve(&input), Ok(output));
        });
    }

    #[test]
    fn solvers_agree_with_their_references() {
        for_each_solver(|solver| {
            let mut compared = 0;
            for seed in 0..400 {
                let mut choices = Choices::new(seed, seed as usize % 100 + 1);
                let input = solver.generate(&mut choices).unwrap();
                let answer = solver.solve(&input).unwrap();
                if let Some(reference) = solver.reference(&input) {
                    assert_eq!(answer, reference, "{input}");
                    compared += 1;
                }
            }
            assert!(compared >= 100, "the reference afforded only {compared} inputs");
        });
    }

    #[test]
    fn any_replayed_choices_give_a_valid_input() {
        for_each_solver(|solver| {
            let mut rng = fastrand::Rng::with_seed(2);
            for _ in 0..300 {
                let most = rng.choice([1, 3, 70]).unwrap();
                let values = (0..rng.usize(..80)).map(|_| rng.u64(..=most)).collect();
                let mut choices =
                    Choices::following(Recipe::Replay { values, size: rng.usize(..101) });
                let input = solver.generate(&mut choices).unwrap();
                assert!(solver.solve(&input).is_ok(), "{input}");
            }
        });
    }

    #[test]
    fn a_damaged_input_is_solved_or_rejected_with_a_place() {
        const DAMAGE: [&str; 8] = ["", "0", "9", "-1", "x", "é", "1 1", "18446744073709551615"];
        for_each_solver(|solver| {
            let mut rng = fastrand::Rng::with_seed(3);
            for seed in 0..1500 {
                let input = solver.generate(&mut Choices::new(seed, 5)).unwrap();
                let mut words: Vec<&str> = input.split_whitespace().collect();
                let at = rng.usize(..words.len());
                words[at] = rng.choice(DAMAGE).unwrap();
                match solver.solve(&words.join(" ")) {
                    Ok(output) => assert!(output.is_empty() || output.ends_with('\n')),
                    Err(error) => assert!(error.position().is_some(), "{error}"),
                }
            }
        });
    }
}
