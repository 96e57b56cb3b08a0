//! Each test writes a generator, and checks the shrunk input with a parser of its own.

use fastrand::Rng;
use proptest::prelude::*;

use super::*;

fn numbers(text: &str) -> Vec<i64> {
    text.split_whitespace().map(|token| token.parse().unwrap()).collect()
}

fn line(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ") + "\n"
}

/// Shrinks with no validator. `fails` sees every candidate, and panics on one that is not valid.
fn shrunk(generate: impl Fn(&mut Rng) -> String, fails: impl Fn(&str) -> bool) -> String {
    let samples: Vec<String> = (0..12).map(|seed| generate(&mut Rng::with_seed(seed))).collect();
    let mut best = samples.iter().find(|sample| fails(sample)).unwrap().clone();
    let format = InputFormat::learn(&best, samples.iter().map(String::as_str), false).unwrap();
    let rank = |text: &str| (text.split_whitespace().count(), text.len(), text.to_owned());
    let improve = |best: &str, pass| {
        let edits = format.edits(best, pass);
        (0..edits.len())
            .filter_map(|at| edits.apply(at))
            .find(|text| rank(text) < rank(best) && fails(text))
    };
    while let Some(better) = Pass::ALL.into_iter().find_map(|pass| improve(&best, pass)) {
        best = better;
    }
    best
}

#[test]
fn a_sorted_array_stays_sorted_counted_and_within_its_bounds() {
    let generate = |rng: &mut Rng| {
        let mut values: Vec<i64> = (0..rng.usize(20..40)).map(|_| rng.i64(500..=520)).collect();
        values.sort();
        line([values.len()]) + &line(values)
    };
    let has_three_values = |text: &str| {
        let mut values = numbers(text);
        assert_eq!(values.remove(0), values.len() as i64, "{text}");
        assert!(values.is_sorted() && values.iter().all(|&it| it >= 500), "{text}");
        values.dedup();
        values.len() >= 3
    };
    assert_eq!(shrunk(generate, has_three_values), "3\n500 501 502\n");
}

#[test]
fn a_permutation_stays_one() {
    let generate = |rng: &mut Rng| {
        let mut values: Vec<usize> = (1..=rng.usize(20..40)).collect();
        rng.shuffle(&mut values);
        line([values.len()]) + &line(values)
    };
    let descends_twice = |text: &str| {
        let values = numbers(text).split_off(1);
        assert!((1..=values.len() as i64).all(|value| values.contains(&value)), "{text}");
        values.windows(3).any(|it| it[0] > it[1] && it[1] > it[2])
    };
    assert_eq!(shrunk(generate, descends_twice), "3\n3 2 1\n");
}

#[test]
fn a_tree_stays_a_tree() {
    let generate = |rng: &mut Rng| {
        let mut labels: Vec<usize> = (1..=rng.usize(20..40)).collect();
        rng.shuffle(&mut labels);
        (1..labels.len()).fold(line([labels.len()]), |text, at| {
            text + &line([labels[at], labels[rng.usize(..at)]])
        })
    };
    let has_a_fork = |text: &str| {
        let (size, ends) = (numbers(text)[0], numbers(text).split_off(1));
        let mut reached = std::collections::BTreeSet::from([1]);
        for edge in ends.chunks(2).cycle().take(ends.len() * ends.len()) {
            if edge.iter().any(|end| reached.contains(end)) {
                reached.extend(edge);
            }
        }
        assert!(reached.into_iter().eq(1..=size) && ends.len() as i64 == 2 * size - 2, "{text}");
        (1..=size).any(|vertex| ends.iter().filter(|&&end| end == vertex).count() >= 3)
    };
    assert_eq!(numbers(&shrunk(generate, has_a_fork))[0], 4);
}

#[test]
fn a_maze_loses_rows_and_columns_but_keeps_its_one_start() {
    let generate = |rng: &mut Rng| {
        let (rows, columns) = (rng.usize(5..9), rng.usize(5..9));
        let mut cells: Vec<char> =
            (0..rows * columns).map(|_| if rng.bool() { '#' } else { '.' }).collect();
        cells[rng.usize(..rows * columns)] = 'S';
        cells
            .chunks(columns)
            .fold(line([rows, columns]), |text, row| text + &String::from_iter(row) + "\n")
    };
    let has_two_walls = |text: &str| {
        let size = numbers(text.lines().next().unwrap());
        let widths = Vec::from_iter(text.lines().skip(1).map(|row| row.len() as i64));
        assert_eq!(widths, vec![size[1]; size[0] as usize], "{text}");
        assert_eq!(text.matches('S').count(), 1, "{text}");
        text.contains("##")
    };
    let found = shrunk(generate, has_two_walls);
    assert!(["1 3\n##S\n", "1 3\nS##\n"].contains(&&*found), "{found}");
}

#[test]
fn of_several_tests_with_queries_one_is_left_and_its_ranges_stay_in_order() {
    let generate = |rng: &mut Rng| {
        let test = |rng: &mut Rng| {
            let (size, queries) = (rng.usize(5..15), rng.usize(5..15));
            let head = line([size, queries]) + &line((0..size).map(|_| rng.i64(-99..=99)));
            (0..queries).fold(head, |text, _| {
                let from = rng.usize(1..=size);
                text + &if rng.bool() {
                    format!("get {from}\n")
                } else {
                    format!("sum {from} {}\n", rng.usize(from..=size))
                }
            })
        };
        let tests = rng.usize(2..5);
        (0..tests).fold(line([tests]), |text, _| text + &test(rng))
    };
    let sums_three = |text: &str| {
        let (mut lines, mut found) = (text.lines(), false);
        for _ in 0..numbers(lines.next().unwrap())[0] {
            let head = numbers(lines.next().unwrap());
            assert_eq!(numbers(lines.next().unwrap()).len() as i64, head[0], "{text}");
            for ends in (0..head[1]).map(|_| numbers(&lines.next().unwrap()[3..])) {
                let is_within = ends.iter().all(|end| (1..=head[0]).contains(end));
                assert!(ends.is_sorted() && is_within, "{text}");
                found |= ends[ends.len() - 1] - ends[0] >= 2;
            }
        }
        assert_eq!(lines.next(), None);
        found
    };
    assert_eq!(shrunk(generate, sums_three), "1\n3 1\n0 0 0\nsum 1 3\n");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_texts_fit_what_is_learnt_from_them(texts in "((0|1|2|3|-1|ab|01|9223372036854775807)[ \n]|\n|===\n){0,30}") {
        exercise(&texts);
    }
}
