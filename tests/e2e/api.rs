//! The public items that the last release's manual and rustdoc show, used as a program would use them.

use std::error::Error;
use std::fmt::Debug;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use casebook::{Choices, Explanation, InputError, Problem, Registry, Solver, Tokens};

crate::trials![
    a_solver_for_the_last_release_still_works,
    functions_for_the_last_release_still_work,
    the_types_keep_their_traits
];

const _: [fn(Registry) -> ExitCode; 2] = [casebook::main, casebook::test_main];
const _: fn(Registry, PathBuf) -> ExitCode = casebook::test_main_in;

/// A solver with only the required methods, which stops compiling if another becomes required.
struct Echo;

impl Solver for Echo {
    fn problem(&self) -> Problem {
        Problem::new("echo")
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        Ok(input.to_owned())
    }
}

/// A solver with every method.
struct Sum;

impl Solver for Sum {
    fn problem(&self) -> Problem {
        Problem::new("sum")
            .title("Sum")
            .input_format("A sign, and two numbers")
            .example("plus 1 2", "3")
            .time_limit(Duration::from_secs(1))
            .memory_limit(64 << 20)
            .contest_files("sum.in", "sum.out")
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let mut tokens = Tokens::new(input);
        let sign = tokens.one_of("a sign", &[("plus", 1), ("minus", -1)])?;
        let sum = tokens.integer("a number", 0..=9)? + sign * tokens.parse::<i32>("a number")?;
        if !tokens.is_finished() {
            let word = tokens.word("a word")?;
            return Err(tokens.error(format!("{word} is left over")));
        }
        tokens.finish().map(|()| sum.to_string())
    }

    fn solve_with_args(&self, input: &str, args: &[String]) -> Result<String, InputError> {
        self.solve(&format!("{} {input}", args.join(" ")))
    }

    fn generate(&self, choices: &mut Choices) -> Option<String> {
        let sign = if choices.one_in(2) { choices.pick(&["plus", "minus"]) } else { "plus" };
        let first = choices.number(0..=choices.size().min(9));
        let second = choices.list(1..=1, |choices| choices.signed(-9..=9))[0];
        Some(format!("{sign} {} {second}", choices.among(&[first])?))
    }

    fn reference(&self, input: &str) -> Option<String> {
        self.solve(input).ok()
    }

    fn explain(&self, _input: &str) -> Option<Explanation> {
        Some(Explanation::new().heading("Sum").text(1).marked(2).faint(3).clone())
    }

    fn partial_credit(&self, _input: &str, _expected: &str, _actual: &str) -> f64 {
        0.5
    }
}

fn a_solver_for_the_last_release_still_works() {
    let registry = Registry::builtin().with(Sum).with(Echo);
    let solver: &dyn Solver = registry.get("SUM").unwrap();
    assert_eq!(solver.problem().name(), "sum");
    assert_eq!(solver.solve("minus 1 2").unwrap(), "-1");
    assert_eq!(solver.solve_with_args("1 2", &["plus".to_owned()]).unwrap(), "3");
    let error = solver.solve("plus 1 2 x").unwrap_err();
    assert_eq!((error.message(), error.position()), ("x is left over", Some((1, 10))));
    assert_eq!(error, InputError::new("x is left over").at(1, 10));
    assert_eq!(error.to_string(), "line 1, column 10: x is left over");
    assert!(solver.solve(&solver.generate(&mut Choices::new(1, 5)).unwrap()).is_ok());
    assert_eq!(solver.explain("").unwrap().to_string(), "Sum\n123");
    assert!(Registry::new().get("sum").is_none() && Registry::default().get("othello").is_none());
}

fn functions_for_the_last_release_still_work() {
    let registry = Registry::new()
        .with_fn("length", |input: &str| input.len())
        .with_try_fn("number", |input: &str| input.parse::<i32>())
        .with_args_fn("join", |input, args| Ok::<_, String>(args.join(input)))
        .with_bytes_fn("upper", |input: &[u8]| Ok::<_, String>(input.to_ascii_uppercase()))
        .with_checker("upper", |_input: &str, expected: &str, actual: &str| {
            if expected.len() == actual.len() { Ok(()) } else { Err("the lengths differ") }
        });
    let solve = |name, input, args: &[&str]| {
        let args: Vec<String> = args.iter().map(|&word| word.into()).collect();
        registry.get(name).unwrap().solve_with_args(input, &args).ok()
    };
    assert_eq!(solve("length", "four", &[]).unwrap(), "4");
    assert_eq!(solve("number", "four", &[]), None);
    assert_eq!(solve("join", "+", &["a", "b"]).unwrap(), "a+b");
    assert_eq!(solve("upper", "abc", &[]).unwrap(), "ABC");
}

fn the_types_keep_their_traits() {
    fn is_error<T: Error + Clone + Eq + Send + Sync>() {}
    fn is_clone<T: Clone + Debug>() {}
    fn is_default<T: Default + Debug>() {}
    fn is_debug<T: Debug>() {}
    is_error::<InputError>();
    is_clone::<(Explanation, Problem, Tokens)>();
    is_default::<(Explanation, Registry)>();
    is_debug::<Choices>();
}
