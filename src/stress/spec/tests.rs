//! The properties that tie a spec's three jobs together.

use std::collections::{BTreeMap, HashSet};

use super::{Draw, GenerateError, LARGEST_SIZE, Pass, Spec};
use crate::model::SpecSource;

const DESIGN: &str = r#"
    t=1..1e4
    repeat t {
      n=2..2e5 q=1..2e5
      list(n, 1..1e9)
      tree(n, 1..100)
      repeat q { 1 l=1..n r=l..n | "add" 1..n -5..5 }
    }
    require sum(n) <= 2e5
    require sum(q) <= 2e5"#;

const QUERIES: &str = "q=1..1e5; repeat q { 1 add(s, 1..1e9) | 2 take(s) | 3 require size(s) > 0 }";

/// Between them, these use every item and every option.
const SPECS: [&str; 41] = [
    DESIGN,
    "n=0..1e5; list(n, -1e18..1e18)",
    "n=1..300 k=1..n; list(n, 1..300, distinct); list(k, 0..5, sorted)",
    "n=1..1e5; list(n, 1..1e9, sorted, distinct); permutation(n); permutation(n, from=0)",
    "n=1..1e5; parents(n); list(n-1, 1..9); parents(n, from=0)",
    "n=1..1e5; word(n, \"a-z\"); word(0..9, 'ab', sorted) 1..9; word(1..26, 'A-Z', distinct)",
    "n=1..1e5; brackets(n); brackets(2..40)",
    "n=1..1e5 m=0..2e5; graph(n, m, 1..9 'x', connected)",
    "n=1..50 m=0..1e4; graph(n, m, directed, loops); graph(n, m, sorted, repeats, from=0)",
    "n=1..1e18 m=0..100; graph(n, m); list(m, 1..m)",
    "n=3..100; graph(n, n, connected); tree(n, sorted); graph(n, 0..20, directed)",
    "n=1..1e6 m=1..1e6; require n*m <= 1e6; grid(n, m, '.#', once='SE')",
    "n=1..9; repeat n distinct { 1..3 1..3 }",
    "n=1..1e4; repeat n sorted distinct { -1e9..1e9 0..1 }",
    "n=1..1e4; repeat n increasing { 1..1e4 word(2, 'ab') }; repeat n sorted { list(2, 1..9) }",
    "n=1..100; repeat n { list(index, 0..9) }; repeat n-1 { 1..index 1..5 }",
    "repeat 1..50 { k=1..9 list(k, word(1..5, 'a-c')) }; 0",
    "repeat 2..3 { repeat 2..3 { 1..9 } }; list(1..5, 1..9) 1..9",
    "n=1..1e5; list(n, a=1..1e9); require sum(a) <= 1e9",
    "n=1..100 s=1..1000; list(n, a=0..100); require sum(a) == s",
    "t=1..100; repeat t { n=1..500 m=1..500; require sum(n*m) <= 250000; repeat n { word(m, '01') } }",
    "p=2..1e18 y=0..p-1; require prime(p)",
    "n=2..1e5 q=1..1e5; repeat q { ('L' | 'R') u=1..n v=1..n require u != v | '?' }",
    "n=1..50; repeat n { -90.000..90.000 0.5..2.0 }; ''; 0..2^64-1",
    "x=-9..9 y=-9..9; require x != 0 or y != 0; require -5 < x+y <= 5 and x%2 == 0",
    "n=1..12; list(2^n, 0..1); list(2*n, 1..n); list(n*n, 1..min(n, 3))",
    "n=1..20; repeat n { k=0..5 }; repeat sum(k) { 1..n }",
    "repeat 1..9 { word(1..30, 'a-c ') }",
    "let n=1..1e5; word(n, 'ab'); word(n, 'ab') 1..n",
    "let n=1..500; let m=1..500; require n*m <= 1000; grid(n, m, '.#', once='S'); list(2*m, n..2*n)",
    "let n=2..100; tree(n); permutation(n); n+1",
    "let n=1..30; repeat n { word(n, '01') }; repeat n { word(n, '01') }",
    "t=1..100; repeat t { let k=1..100; list(k, 1..9); word(k, 'xy') }; require sum(k) <= 200",
    "n=1..99; repeat n unique { 1..99 0..1 }; repeat n unique { word(1..5, 'a-c') 0..1 }",
    QUERIES,
    "q=1..1e5; repeat q { 'pop' drop(stack) | 'push' add(stack, 1..9) }",
    "t=1..9; repeat t { n=1..99; list(n, add(s, 1..1e9), sorted, distinct); k=1..size(s); list(k, take(s)) }",
    "n=2..99; repeat n distinct { add(names, word(1..9, 'a-z')) 0..9 }; repeat 1..9 { from(names) }",
    "n=2..99 q=1..99; repeat q { '-' take(edges) | '+' add(edges, u=1..n v=1..n require u != v) }",
    "n=2..99; list(n, add(s, 1..99), distinct); repeat 1..9 { a=from(s) b=from(s) require a != b }",
    "q=1..99; repeat q { 1 k=1..3 list(k, add(s, 0.0..9.9)) | 2 take(s) | 3 1..size(s) }",
];

pub(super) fn parse(text: &str) -> Spec {
    Spec::parse(SpecSource::new("spec", text)).unwrap_or_else(|error| panic!("{error}"))
}

pub(super) fn generate(spec: &Spec, seed: u64, size: usize) -> String {
    spec.generate(Draw { seed, size }).unwrap_or_else(|error| panic!("{error}\n{seed} {size}"))
}

fn numbers(line: &str) -> Vec<i64> {
    line.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
fn whatever_a_spec_generates_it_accepts() {
    for text in SPECS {
        let spec = parse(text);
        for seed in 0..140 {
            let input = generate(&spec, seed, 1 + seed as usize / 2);
            spec.check(&input).unwrap_or_else(|error| panic!("{text}\n{input}{error}"));
        }
    }
}

/// An edit is checked before it is offered, so this mostly shows that edits are offered at all, and
/// that they lead down to inputs as small as the smallest that are generated.
#[test]
fn each_shrinking_step_stays_valid_and_they_end_in_a_smallest_input() {
    let tokens = |input: &str| input.split_whitespace().count();
    let rank = |input: &str| (tokens(input), input.len(), input.to_owned());
    for text in SPECS {
        let spec = parse(text);
        let smallest = (0..100).map(|seed| tokens(&generate(&spec, seed, 1))).min().unwrap();
        for seed in 0..4 {
            let mut input = generate(&spec, seed, 25);
            while let Some(simpler) = Pass::ALL.into_iter().find_map(|pass| {
                let edits = spec.edits(&input, pass);
                let mut edited = (0..edits.len()).filter_map(|number| edits.apply(number));
                edited.find(|it| rank(it) < rank(&input))
            }) {
                spec.check(&simpler).unwrap_or_else(|error| panic!("{text}\n{simpler}{error}"));
                input = simpler;
            }
            assert!(tokens(&input) <= 2 * smallest, "{text}\n{input}");
        }
    }
}

/// The checks here are written from the rules, and share nothing with the spec's own reader.
#[test]
fn trees_are_trees_after_each_edit_and_come_as_paths_and_stars() {
    let degrees = |input: &str| {
        let rows: Vec<Vec<i64>> = input.lines().map(numbers).collect();
        let (n, edges) = (rows[0][0], &rows[1..]);
        assert_eq!(edges.len() as i64, n - 1, "{input}");
        let mut reached = vec![1];
        for _ in 0..n {
            for edge in edges {
                if reached.contains(&edge[0]) != reached.contains(&edge[1]) {
                    reached.extend(edge);
                }
            }
        }
        assert!((1..=n).all(|vertex| reached.contains(&vertex)), "{input}");
        Vec::from_iter((1..=n).map(|it| edges.iter().filter(|edge| edge.contains(&it)).count()))
    };
    let (spec, mut highest) = (parse("n=12..12; tree(n)"), Vec::new());
    highest.extend((0..60).filter_map(|seed| degrees(&generate(&spec, seed, 9)).into_iter().max()));
    assert!(highest.contains(&2) && highest.contains(&11) && highest.contains(&4));

    let input = generate(&spec, 1, 9);
    let spec = parse("n=1..12; tree(n)");
    let edits = spec.edits(&input, Pass::RemoveItems);
    let sizes: Vec<_> =
        (0..edits.len()).filter_map(|it| edits.apply(it)).map(|it| degrees(&it).len()).collect();
    assert!(sizes.iter().filter(|&&n| n == 11).count() >= 12 && sizes.contains(&1));
}

/// The queries are played on a plain list, which shares nothing with the spec's own multiset.
#[test]
fn queries_erase_only_what_is_present_at_any_size_and_after_each_edit() {
    let erasures = |input: &str| {
        let mut present = BTreeMap::<i64, usize>::new();
        let queries = Vec::from_iter(input.lines().skip(1).map(numbers));
        for query in &queries {
            match query[..] {
                [1, value] => *present.entry(value).or_default() += 1,
                [2, value] if present[&value] > 1 => *present.entry(value).or_default() -= 1,
                [2, value] => assert!(present.remove(&value).is_some(), "{input}"),
                _ => assert!(query == &[3] && !present.is_empty(), "{input}"),
            }
        }
        queries.iter().filter(|query| query[0] == 2).count()
    };
    let spec = parse(QUERIES);
    for seed in 0..2 {
        let largest = generate(&spec, seed, LARGEST_SIZE);
        assert!(largest.lines().count() == 100_001 && erasures(&largest) > 2000);
        assert!(largest.lines().skip(1).take(50_000).all(|query| query.starts_with("1 ")));
    }
    for seed in 0..20 {
        let input = generate(&spec, seed, 40);
        for edits in Pass::ALL.map(|pass| spec.edits(&input, pass)) {
            (0..edits.len()).filter_map(|it| edits.apply(it)).for_each(|it| _ = erasures(&it));
        }
    }
    // A value that is lowered takes its erasure with it.
    let edits = spec.edits("3\n1 70\n1 50\n2 70\n", Pass::LowerEach);
    let mut edited = (0..edits.len()).filter_map(|it| edits.apply(it));
    assert!(edited.any(|it| it == "3\n1 1\n1 50\n2 1\n"));
}

#[test]
fn the_largest_size_reaches_each_limit_while_the_sums_hold() {
    let spec =
        parse("t=1..1000; repeat t { n=2..20000; list(n, 1..1e9) }; require sum(n) <= 20000");
    let (mut tests, mut lengths, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..24 {
        let rows: Vec<Vec<i64>> =
            generate(&spec, seed, LARGEST_SIZE).lines().map(numbers).collect();
        let own: Vec<i64> = rows[1..].iter().step_by(2).map(|row| row[0]).collect();
        assert_eq!((own.len() as i64, own.iter().sum::<i64>()), (rows[0][0], 20000));
        tests.push(rows[0][0]);
        lengths.extend(own);
        values.extend(rows[2].iter().max());
    }
    assert!(tests.contains(&1000) && lengths.contains(&20000) && values.contains(&1_000_000_000));
}

/// There are 316 * 317 = 100,172 pairs, 26^3 = 17,576 words, and 100 * 101 / 2 = 5,050 ranges.
#[test]
fn distinct_rows_may_take_nearly_all_that_exist() {
    for (text, rows) in [
        ("repeat 100000 distinct { 1..316 1..317 }", 100_000),
        ("repeat 17576 distinct { word(3, 'a-z') }", 17_576),
        ("repeat 5000 distinct { l=1..100 l..100 }", 5000),
    ] {
        let input = generate(&parse(text), 1, 30);
        assert_eq!(HashSet::<&str>::from_iter(input.lines()).len(), rows);
    }
}

#[test]
fn small_inputs_favour_bounds_equal_values_and_order() {
    let spec = parse("list(8, -1e9..1e9)");
    let lists: Vec<Vec<i64>> = (0..300).map(|seed| numbers(&generate(&spec, seed, 30))).collect();
    let some = |is_it: fn(&[i64]) -> bool| lists.iter().any(|list| is_it(list));
    assert!(
        some(|list| list.contains(&1_000_000_000)) && some(|list| list.contains(&-1_000_000_000))
    );
    assert!(
        some(|list| list.is_sorted_by(|a, b| a < b)) && some(|it| it.is_sorted_by(|a, b| a > b))
    );
    assert!(
        some(|list| list.is_sorted_by(|a, b| a == b)) && some(|it| it.iter().all(|&it| it < 0))
    );
}

#[test]
fn an_invalid_input_is_refused_with_its_line_and_its_cause() {
    for (text, input, error) in [
        (
            "n=1..9; list(n, 1..9)",
            "2\n1\n2\n",
            "2: expected a number from 1 to 9, found the end of the line",
        ),
        ("n=1..9; list(n, 1..9)", "1\n1 2\n", "2: expected the end of the line, found `2`"),
        ("1..9", "1\n\n1\n", "3: expected the end of the input, found `1`"),
        ("0..9", "07", "1: expected a number from 0 to 9, found `07`"),
        ("0.0..1.0", "0.55", "1: expected a number from 0.0 to 1.0, found `0.55`"),
        ("list(3, 1..9, sorted)", "1 3 2", "1: this is less than the one before"),
        ("repeat 2 increasing { 1..9 1..9 }", "2 1\n2 5", "2: this must be greater"),
        ("repeat 2 unique { 1..9 1..9 }", "2 1\n2 5", "2: this has occurred before"),
        ("repeat 3 unique { word(1..2, 'a') 1..9 }", "a 1\naa 1\na 2", "3: this has occurred"),
        ("permutation(3)", "1 3 1", "1: this has occurred before"),
        ("parents(3)", "1 3", "1: expected a number from 1 to 2, found `3`"),
        ("word(2, 'ab')", "ac", "1: `c` is not in this word's alphabet"),
        ("word(2, 'ab')", "aba", "1: expected a word of length 2"),
        ("brackets(4)", "())(", "1: this bracket closes nothing"),
        ("tree(4)", "1 2\n2 3\n3 1\n", "1: these edges do not connect"),
        ("graph(3, 2)", "1 2\n2 1\n", "2: this edge has occurred before"),
        ("graph(3, 1)", "2 2\n", "1: this edge is a loop"),
        ("grid(1, 2, '.', once='S')", "SS", "1: this grid must have each"),
        ("1 1..5 | 2", "1 6", "1: expected a number from 1 to 5, found `6`"),
        ("1 1..5 | 2", "3", "1: expected one of the spec's alternatives"),
        ("repeat 1..9 { 1..5 }", "1\n6\n", "2: expected a number from 1 to 5"),
        ("repeat 2 { n=1..5; require sum(n) <= 6 }", "3\n4\n", "2: `sum(n) <= 6` does not hold"),
        ("let n=1..9; word(n, 'a'); word(n, 'a')", "aa\na\n", "2: expected a word of length 2"),
        ("let n=1..9; 1..n; word(n, 'a')", "3\naa\n", "1: expected a number from 1 to 2"),
        ("let n=1..9; word(2*n, 'a')", "aaa", "1: no value of the `let` gives 3 here"),
        ("let n=1..9; require n != 2; word(n, 'a')", "aa", "1: `n != 2` does not hold"),
        ("k=1..9; let n=1..k; word(n, 'a')", "1\naa", "2: this needs 2 for a `let`"),
        ("let n=1..9; permutation(n)", "1 3", "1: expected a number from 1 to 2"),
        (QUERIES, "3\n1 5\n2 5\n2 5\n", "4: expected a member of `s`, found `5`"),
        (QUERIES, "3\n1 5\n2 5\n3\n", "4: `size(s) > 0` does not hold"),
        ("repeat 1..9 { 1 add(s, 1..9) | 2 drop(s) }", "1 1\n2\n2", "3: `s` is empty"),
        (
            "repeat 2 { repeat 1 { 1 add(s, 1..9) | 2 from(s) } }",
            "1 1\n2 1",
            "2: expected a member",
        ),
        ("repeat 2 { list(1, add(s, 1..9)); from(s) }", "1\n1\n2\n1", "4: expected a member"),
    ] {
        let found = parse(text).check(input).unwrap_err().0.to_string();
        assert!(found.starts_with(error), "{text}: {found}");
    }
    let spec = parse("N = 1 .. 9 # count\r\n\r\n LIST( N , 1..9 , Sorted ) ;");
    assert!(spec.check("\u{feff}\r\n 2 \r\n\r\n1\t 2\r\n\r\n").is_ok());
}

#[test]
fn a_wrong_spec_is_refused_with_its_place_and_its_cause() {
    for (text, place, cause) in [
        ("n=1..9; list(m, 1..9)", "m", "unknown name `m`"),
        ("n=9..1", "9..1", "this range is empty"),
        ("n=1..5; 6..n", "6..n", "this range is empty"),
        ("a=1..5 a+1..a", "a+1..a", "this range is empty"),
        ("list(5, 1..4, distinct)", "list(5, 1..4, distinct)", "more distinct values than exist"),
        ("list(5, word(1, 'ab'), distinct)", "list(5, word(1, 'ab'), distinct)", "too few"),
        ("graph(3, 4)", "graph(3, 4)", "more edges than exist"),
        ("graph(4, 2, connected)", "graph(4, 2, connected)", "too few edges"),
        ("brackets(3)", "brackets(3)", "an even length"),
        ("n=1..9; require n > 9", "n > 9", "cannot be met"),
        ("lst(3, 1..9)", "lst", "did you mean `list`?"),
        ("list(3, 1..9, sortd)", "sortd", "did you mean `sorted`?"),
        ("list(3)", "list(3)", "is written as in `list(n, 1..9)`"),
        ("list(3, 1..9", "(", "not closed"),
        ("repeat 2 { 1..9", "{", "never closed"),
        ("n=1..9 n=1..9", "n", "defined already"),
        ("repeat 2 { k=1..9 }; 1..k", "k", "known only inside"),
        ("n=2..9 tree(n)", "tree(n)", "lines of its own"),
        ("n=2..9 1..n - 1", " ", "a bound has no spaces"),
        ("n=0..9 1..9/n", "9/n", "a divisor"),
        ("n=1..1e18 1..n*n", "n*n", "can exceed 1e30"),
        ("1..1e99", "1e99", "at most 30 digits"),
        ("list(1e12, 1..9)", "list(1e12, 1..9)", "more than ten million items"),
        ("let k=1..9; list(3, 1..k)", "1..9", "no input would show this number"),
        ("1 let k=1..9 word(k, 'a')", "let", "a line of its own"),
        ("add(s, 1..9) take(t)", "t", "`t` is never added to"),
        ("take(s); add(s, 1..9)", "s", "has no member when one is needed"),
        ("add(s)", "(s)", "written as in `add(s, 1..9)`"),
        ("add(s, 1..9) drop(s) from(s)", "s", "nothing says which member goes"),
        ("add(s, word(2, 'ab')) x=from(s)", "s", "cannot be named"),
        ("repeat 2 sorted { add(s, 1..9) from(s) }", "s", "cannot be sorted"),
        (" # nothing", "", "the spec is empty"),
    ] {
        let error = match Spec::parse(SpecSource::new("spec", text)) {
            Ok(spec) => spec.generate(Draw { seed: 1, size: 1 }).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        let carets = error.lines().last().unwrap().split_once("| ").unwrap().1;
        let marked = &text[carets.find('^').unwrap()..][..place.len()];
        assert!(error.contains(cause) && marked == place, "{error}");
        assert_eq!(carets.trim().len(), place.len().max(1), "{error}");
    }
}

#[test]
fn a_size_that_is_too_large_is_told_from_a_requirement_that_is_never_met() {
    let spec = parse("n=1..1e12; list(n, 1..9)");
    assert!(spec.generate(Draw { seed: 1, size: 50 }).is_ok());
    let error = spec.generate(Draw { seed: 1, size: LARGEST_SIZE });
    assert!(matches!(error, Err(GenerateError::TooLarge(_))));
    let error = parse("n=1..1e9; require n*n%4 == 3").generate(Draw { seed: 1, size: 50 });
    assert!(matches!(error, Err(GenerateError::Unmet(_))));
}
