//! Plain functions as solvers.

use std::convert::Infallible;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use super::{InputError, InputForm, Problem, Registered, Registry, Solver};

struct Function<F> {
    name: String,
    takes_args: bool,
    solve: F,
}

impl<F, T, E> Solver for Function<F>
where
    F: Fn(&str, &[String]) -> Result<T, E> + Send + Sync + 'static,
    T: Display,
    E: Display,
{
    fn problem(&self) -> Problem {
        Problem::new(&self.name)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        self.solve_with_args(input, &[])
    }

    fn solve_with_args(&self, input: &str, args: &[String]) -> Result<String, InputError> {
        if !self.takes_args && !args.is_empty() {
            return Err(InputError::args_not_taken());
        }
        let answer = (self.solve)(input, args).map(|answer| answer.to_string());
        answer.map_err(|error| InputError::displaying_as(error.to_string()))
    }
}

impl Registry {
    /// Adds a function as the solver of a problem. Its output is the result, as that displays.
    ///
    /// ```
    /// let registry = casebook::Registry::new().with_fn("length", |input: &str| input.len());
    /// assert_eq!(registry.get("length").unwrap().solve("four").unwrap(), "4");
    /// ```
    #[must_use]
    pub fn with_fn<T: Display>(
        self,
        name: impl Into<String>,
        solve: impl Fn(&str) -> T + Send + Sync + 'static,
    ) -> Self {
        self.with_try_fn(name, move |input| Ok::<_, Infallible>(solve(input).to_string()))
    }

    /// Adds a function that can reject its input. `expected_error` is looked for in the error.
    ///
    /// ```
    /// let registry = casebook::Registry::new()
    ///     .with_try_fn("double", |input: &str| input.trim().parse::<i64>().map(|n| 2 * n));
    /// assert!(registry.get("double").unwrap().solve("two").is_err());
    /// ```
    #[must_use]
    pub fn with_try_fn<T: Display, E: Display>(
        self,
        name: impl Into<String>,
        solve: impl Fn(&str) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        let solve = move |input: &str, _: &[String]| solve(input);
        self.with(Function { name: name.into(), takes_args: false, solve })
    }

    /// Adds a function that also takes the case's `args`, which are empty if it has none.
    ///
    /// ```
    /// let registry = casebook::Registry::new().with_args_fn("repeat", |input, args| {
    ///     args.first().map_or(Ok(2), |times| times.parse()).map(|times| input.repeat(times))
    /// });
    /// let solver = registry.get("repeat").unwrap();
    /// assert_eq!(solver.solve_with_args("ab", &["3".into()]).unwrap(), "ababab");
    /// ```
    #[must_use]
    pub fn with_args_fn<T: Display, E: Display>(
        self,
        name: impl Into<String>,
        solve: impl Fn(&str, &[String]) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        self.with(Function { name: name.into(), takes_args: true, solve })
    }

    /// Adds a function that opens its input itself. It is given the path of the case's `input_file`, or
    /// else of its `for_each` match, which may be a folder.
    ///
    /// The path is that of the original, so the files beside it are there too. It is relative if it lies
    /// in the current folder, which under `cargo test` is the package's root.
    ///
    /// ```
    /// let registry = casebook::Registry::new()
    ///     .with_path_fn("size", |path| std::fs::metadata(path).map(|file| file.len()));
    /// assert!(registry.get("size").unwrap().solve("no/such/file").is_err());
    /// ```
    #[must_use]
    pub fn with_path_fn<T: Display, E: Display>(
        self,
        name: impl Into<String>,
        solve: impl Fn(&Path) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        let solve = move |path: &str, _: &[String]| solve(Path::new(path));
        let solver = Function { name: name.into(), takes_args: false, solve };
        let problem = Problem { input_form: InputForm::Path, ..solver.problem() };
        self.with_entry(Registered { problem, solver: Arc::new(solver), over_bytes: None })
    }

    /// Adds a function from bytes to bytes, for an input or an output that need not be UTF-8.
    ///
    /// Its input is the side file exactly as that is saved. Its cases have `compare = "bytes"`, unless
    /// they say otherwise.
    ///
    /// ```
    /// let registry = casebook::Registry::new().with_bytes_fn("invert", |input: &[u8]| {
    ///     if input.is_empty() { Err("it is empty") } else { Ok(Vec::from_iter(input.iter().map(|byte| !byte))) }
    /// });
    /// ```
    #[must_use]
    pub fn with_bytes_fn<T: Into<Vec<u8>>, E: Display>(
        self,
        name: impl Into<String>,
        solve: impl Fn(&[u8]) -> Result<T, E> + Send + Sync + 'static,
    ) -> Self {
        let over_bytes = Arc::new(move |input: &[u8], args: &[String]| {
            if !args.is_empty() {
                return Err(InputError::args_not_taken());
            }
            solve(input).map(T::into).map_err(|error| InputError::displaying_as(error.to_string()))
        });
        // This is what `Registry::get` gives, as a solver deals only in texts.
        let inner = Arc::clone(&over_bytes);
        let solve = move |input: &str, _: &[String]| {
            String::from_utf8(inner(input.as_bytes(), &[])?)
                .map_err(|_| InputError::new("the output is not UTF-8"))
        };
        let solver = Function { name: name.into(), takes_args: false, solve };
        let problem = Problem { input_form: InputForm::Bytes, ..solver.problem() };
        self.with_entry(Registered {
            problem,
            solver: Arc::new(solver),
            over_bytes: Some(over_bytes),
        })
    }
}
