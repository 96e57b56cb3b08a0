use super::Fit;
use crate::stress::spec::Spec;
use crate::stress::spec::tests::{generate, parse};

fn inferred(samples: &[&str]) -> String {
    let samples = Vec::from_iter(samples.iter().map(|it| it.replace('/', "\n")));
    let samples = Vec::from_iter(samples.iter().map(String::as_str));
    let spec = Spec::infer(&samples, &[Fit::Close]).pop().map(|(_, spec)| spec);
    let lines = |it: Spec| Vec::from_iter(it.text().lines().map(str::trim)).join("; ");
    spec.map(lines).unwrap_or_default()
}

/// Each spec is what a statement with those samples would most likely say, with its bounds rounded
/// and with every simple relation that they show.
#[test]
fn usual_formats_are_inferred_from_a_sample_or_two() {
    let mut wrong = Vec::new();
    for (samples, spec) in [
        (&["3/5 -2 7"][..], "n=1..10; list(n, -10..10, distinct)"),
        (&["2/3/7 12 5/2/40 1"], "t=1..10; repeat t {; n=1..10; list(n, 1..100, distinct); }"),
        (&["1/3/7 12 5"], "t=1..10; repeat t {; n=1..10; list(n, 1..100, distinct); }"),
        (&["2 3/.#./#..", "2 1/././"], "n=1..10 m=1..10; repeat n { word(m, \"#.\") }"),
        (
            &["3 3 4/v<<v/.x./#../...", "4 2 1/</#./../../..", "3 4 2/v</..../.xx./...."],
            "n=1..10 m=1..10 k=1..10; word(k, \"<v\"); repeat n { word(m, \"#.x\") }",
        ),
        (
            &["2 3 4/.#./#../LRRL", "4 3 2/#../.../.../.../RL"],
            "n=1..10 m=1..10 k=1..10; repeat n { word(m, \"#.\") }; word(k, \"LR\")",
        ),
        (&["2 2/01/11"], "n=1..10 m=1..n; repeat n { word(m, \"01\") }"),
        (&["2 3/S#./#.E"], "n=1..10 m=n..10; grid(n, m, \"#.\", once=\"ES\")"),
        (&["2 3/7 8 9/4 15 4"], "n=1..10 m=n..10; repeat n { list(m, 1..100) }"),
        (&["abracadabra", "xyz"], "word(1..100, \"a-z\")"),
        (&["6/(())()"], "n=1..10; brackets(n)"),
        (&["4/2 4 1 3"], "n=1..10; permutation(n)"),
        (&["6/1 3 3 8 20 21"], "n=1..10; list(n, 1..100, sorted)"),
        (&["5/1 2 3 4 5"], "n=1..10; list(n, 1..10, distinct)"),
        (&["5/1 1 2 2"], "n=2..10; parents(n)"),
        (&["4/1 2 30/3 2 5/2 4 9"], "n=2..10; tree(n, 1..100)"),
        (&["4 2/1 2/4 3"], "n=2..10 m=1..n; graph(n, m)"),
        (&["3 3/0 1/1 2/2 0"], "n=2..10 m=1..n; graph(n, m, connected, from=0)"),
        (
            &["4 2/9 8 1 8/1 3/2 2"],
            "n=1..10 m=1..n; list(n, 1..10); repeat m distinct { l=1..n l..n }",
        ),
        (
            &["3 4/9 8 9/0 2/1 3/0 3/0 2"],
            "n=1..10 m=n..10; list(n, 1..10); repeat m { l=0..n-1 l+1..n }",
        ),
        (
            &["3/9 8 9/4/1 3 2/2 3/1 1 60/2 1"],
            "n=1..10; list(n, 1..10); m=n..10; repeat m { 1 1..n 1..100 | 2 1..n }",
        ),
        (
            &["3/push 15/pop/push 2"],
            "n=1..10; repeat n { \"pop\" drop(s) | \"push\" add(s, 1..100) }",
        ),
        (&["2/3 10 20 7/1 9"], "t=1..10; repeat t { n=1..10 list(n, 1..100, distinct) }"),
        (
            &["8/1 3/1 2/3/1 7/3/2 2/1 5/3"],
            "n=1..10; repeat n { 1 add(s, 1..10) | 2 take(s) | 3 require size(s) > 0 }",
        ),
        (&["abc/bca", "xyzzy/zyxxy"], "word(n=1..10, \"abcxyz\"); word(n, \"abcxyz\")"),
        (&["1011 1101", "10 11"], "word(n=1..10, \"01\") word(n, \"01\")"),
        (&["2/.#./#..", "3/.#/##/.."], "n=1..10; let m=1..10; repeat n { word(m, \"#.\") }"),
        (&["abba/2/1 3/2 2"], "word(n=1..10, \"ab\"); m=1..n; repeat m distinct { l=1..n l..n }"),
        (
            &["3/1 7 9/2/3 1", "1/3 30"],
            "n=1..10; repeat n { 1 add(s, l=1..10 l+1..10) | 2 drop(s) | 3 1..100 }",
        ),
        (&["3 LR", "2"], ""),
        (
            &["4 2/1 2 3 3/1 2/3 1"],
            "n=1..10 m=1..n; list(n, 1..10); repeat m distinct { l=1..n r=1..n require l != r }",
        ),
        (&["5/1 9/2 8/1 7/2 6/3"], "n=1..10; repeat n { 1 add(s, 1..10) | 2 1..10 | 3 drop(s) }"),
        (
            &["3/push 5/top/pop"],
            "n=1..10; repeat n { \"pop\" drop(s) | \"push\" add(s, 1..10) | \"top\" require size(s) > 0 }",
        ),
        (&["5/1 2/1 3/3 4/3 5/2"], "n=2..10; tree(n, sorted); m=1..n"),
        (&["900 3/5 5 2"], "n=1..900 m=1..min(n, 10); list(m, 1..n)"),
        (&["3/ann 20/bo 7/ed 20"], "n=1..10; repeat n unique { word(1..10, \"abdeno\") 1..100 }"),
        (&["998244353 7", "101 500"], "n=1..1e9 require prime(n) m=1..500"),
        (&["70 20", "9 9"], "n=1..100 m=1..n"),
        (&["0.5 12.25"], "0.1..1.0 0.01..20.00"),
        (&["3/7 5 9/2/8 1/0"], "repeat 1..10 {; n=1..10; list(n, 1..10, distinct); }; 0"),
        (&["the cat/sat on the mat/x", "hello there, world/a b/c d e f/i/j k/l m n/g/h"], ""),
    ] {
        if inferred(samples) != spec {
            wrong.push(format!("{samples:?}: {}", inferred(samples)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_fits_widen_the_ranges_and_keep_the_relations() {
    let samples = ["3 2\n40 7 -5\n", "4 4\n9 1 30 12\n"];
    let specs = Spec::infer(&samples, &[Fit::Exact, Fit::Close, Fit::Wide]);
    assert_eq!(
        Vec::from_iter(specs.iter().map(|(_, spec)| spec.text())),
        [
            "n=3..4 m=2..n\nlist(n, -5..40, distinct)\n",
            "n=1..10 m=1..n\nlist(n, -100..100, distinct)\n",
            "n=3..100 m=2..n\nlist(n, -1e9..1e9, distinct)\n",
        ]
    );
    let departures = |input| specs[0].1.departures(&specs[1].1, input);
    assert_eq!(departures("3 3\n1 2 3\n"), [""; 0]);
    assert_eq!(departures("2 2\n41 0\n"), ["2 where they have 3..4", "41 where they have -5..40"]);

    let specs = Spec::infer(&["abc\n"], &[Fit::Exact, Fit::Close]);
    assert_eq!(specs[0].1.departures(&specs[1].1, "a\n"), ["a length of 1 where they have 3"]);
}

/// The hidden spec stands in for a problem's validator.
#[test]
fn from_a_generators_inputs_a_spec_is_inferred_that_makes_only_valid_ones() {
    for text in [
        "t=1..10; repeat t { n=2..10 q=1..10; list(n, 1..100); tree(n, 1..100); repeat q { 1 l=1..n r=l..n | 'add' 1..n -10..10 } }",
        "n=2..10 m=1..10; graph(n, m, 1..100, connected); permutation(n)",
        "n=1..10 k=1..n; list(n, 1..100, sorted, distinct); word(n, 'ab')",
    ] {
        let hidden = parse(text);
        let draws = |spec: &Spec| Vec::from_iter((0..40).map(|seed| generate(spec, seed, 40)));
        let samples = draws(&hidden);
        let samples = Vec::from_iter(samples.iter().map(String::as_str));
        let (_, spec) = Spec::infer(&samples, &[Fit::Close]).remove(0);
        for input in draws(&spec) {
            hidden.check(&input).unwrap_or_else(|error| panic!("{}{error}", spec.text()));
        }
    }
}

#[test]
fn any_text_has_a_spec_to_shrink_it_by_and_one_to_start_from() {
    let input = "it's \"5\" - 007\n\n12 é\n";
    assert!(Spec::of_any_text(input).unwrap().check(input).is_ok());
    assert!(parse(&Spec::sketch(input)).check(input).is_ok());
}
