//! Each case as a test of its own, under `cargo test` and `cargo nextest run`.

mod arguments;
mod printer;

use std::collections::BTreeSet;
use std::env;
use std::error::Error;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use arguments::{Arguments, HELP};
use printer::Printer;

use crate::bless::{BlessMode, Blesser};
use crate::judge::Detail;
use crate::model::Verdict;
use crate::project::{Builder, Overrides, Project};
use crate::report::{Colour, Format, Layout, Rerun, print, shell_word, tell};
use crate::run::{
    self, CaseResult, Flow, LoadedPart, Plan, RunEvent, RunOptions, Selection, Suite,
};
use crate::scenario::{Entry, ScenarioFile, discover};
use crate::solver::Registry;
use crate::sys::{self, OnInterrupt, locked};
use crate::text::{folded, visible};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub(crate) fn main(registry: &Registry, folder: &Path) -> ExitCode {
    const FAILED: u8 = 101;
    let arguments =
        Arguments::parse(env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    match arguments.map_err(Box::from).and_then(|arguments| report(registry, folder, &arguments)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => FAILED.into(),
        Err(error) => {
            tell("error", &error.to_string(), Colour::Auto, Format::Human);
            FAILED.into()
        }
    }
}

/// Tells whether no test has failed.
fn report(registry: &Registry, folder: &Path, arguments: &Arguments) -> Result<bool> {
    if arguments.help {
        return Ok(print(HELP).map(|()| true)?);
    }
    sys::handle_signals(OnInterrupt::Exit)?;
    let mut printer = Printer::new(arguments, Layout::for_stdout(colour(arguments)), rerun())?;
    let tests = match Tests::load(registry, folder, arguments) {
        Ok(tests) => tests,
        // This is one failing test, as nextest would take an error in listing for a broken executable.
        Err(error) => {
            let result = CaseResult::new(&crate::files::name_of(folder), None, None)
                .with(Verdict::Invalid, error.to_string());
            if arguments.list {
                (!arguments.only_ignored).then(|| printer.list(&result.name)).transpose()?;
                return Ok(printer.flush().map(|()| true)?);
            }
            printer.begin(1).and_then(|()| printer.test(&result))?;
            return Ok(printer.finish(0)?);
        }
    };
    if arguments.list {
        tests.files.iter().try_for_each(|file| {
            locked(file).iter().try_for_each(|(result, _)| printer.list(&result.name))
        })?;
        return Ok(printer.flush().map(|()| true)?);
    }
    let filtered_out = tests.filtered_out;
    tests.run(arguments, &mut printer)?;
    Ok(printer.finish(filtered_out)?)
}

/// nextest captures a test's output, and removes any colour from it that its own user does not want.
fn colour(arguments: &Arguments) -> Colour {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    match (arguments.colour, env::var("CARGO_TERM_COLOR").ok().and_then(|when| when.parse().ok())) {
        (Colour::Auto, Some(chosen @ (Colour::Always | Colour::Never))) => chosen,
        (Colour::Auto, _) if is_set("NEXTEST") && !is_set("NO_COLOR") => Colour::Always,
        (chosen, _) => chosen,
    }
}

fn rerun() -> Rerun {
    // Cargo names a test's executable after its target, with a hash.
    let executable = env::current_exe().unwrap_or_default();
    let target = executable
        .file_stem()
        .and_then(|name| name.to_str()?.rsplit_once('-'))
        .map(|(target, _)| target);
    let target = target.filter(|target| {
        Path::new(&format!("tests/{target}.rs")).exists()
            || Path::new("tests").join(target).exists()
    });
    let target = target.map(|target| format!(" --test {}", shell_word(target))).unwrap_or_default();
    Rerun { before: format!("cargo test{target} -- --exact"), after: String::new() }
}

/// The wanted cases of each file.
struct Tests {
    suite: Suite,
    files: Vec<Mutex<Vec<(CaseResult, Entry)>>>,
    filtered_out: usize,
}

impl Tests {
    fn load(registry: &Registry, folder: &Path, arguments: &Arguments) -> Result<Self> {
        let project = Project::load(registry, Overrides::default())?;
        let mut warnings = project.warnings.clone();
        let mut suite = Suite::new(project, find(folder, arguments)?, Selection::default());
        suite.runs_skipped = arguments.only_ignored || arguments.include_ignored;
        let (mut files, mut filtered_out) = (Vec::new(), 0);
        for file in &suite.files {
            let (loaded, name) = (suite.load_file(file), file.name());
            let total = loaded.entries.len();
            let cases =
                loaded.entries.into_iter().map(|entry| (suite.unjudged(&name, &entry), entry));
            let wanted: Vec<_> = cases
                .filter(|(result, entry)| {
                    arguments.wants(&visible(&result.name), entry.skip.is_some())
                })
                .collect();
            warnings.extend(
                loaded
                    .warnings
                    .iter()
                    .filter(|_| !wanted.is_empty())
                    .map(|warning| format!("{name}:{warning}")),
            );
            filtered_out += total - wanted.len();
            files.push(Mutex::new(wanted));
        }
        if files.is_empty() {
            return Err(format!("found no scenario file (*.toml) in {}", folder.display()).into());
        }
        for warning in warnings.iter().filter(|_| !arguments.list) {
            tell("warning", warning, arguments.colour, Format::Human);
        }
        Ok(Self { suite, files, filtered_out })
    }

    fn run(mut self, arguments: &Arguments, printer: &mut Printer) -> Result<()> {
        let bless = bless_mode()?;
        let threads =
            arguments.threads.or_else(|| env::var("RUST_TEST_THREADS").ok()?.parse().ok());
        let (mut count, mut problems) = (0, BTreeSet::new());
        for file in &self.files {
            let cases = locked(file);
            let to_run = cases.iter().filter(|(_, entry)| {
                entry.case.is_ok() && (entry.skip.is_none() || self.suite.runs_skipped)
            });
            problems.extend(to_run.filter_map(|(result, _)| result.problem.as_deref().map(folded)));
            count += cases.len();
        }
        let mut jobs = threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZero::get)
            .min(count.max(1));
        let builder = Builder::new(&self.suite.project, jobs, |_| {});
        self.suite.set_up(&problems, Some(&builder))?;
        if is_switched_on("CASEBOOK_IN_PROCESS") {
            self.suite.use_no_workers();
            jobs = 1;
        }
        let show_output = arguments.show_output || is_switched_on("RUST_TEST_NOCAPTURE");
        let detail = Detail { width: printer.layout.width, show_output, ..Detail::USUAL };
        let options = RunOptions { for_blessing: bless.is_some(), detail, ..RunOptions::new(jobs) };
        let mut blesser =
            bless.map(|mode| Blesser::new(&self.suite.project, &self.suite.files, mode, false));
        printer.begin(count)?;
        run::run::<Box<dyn Error>>(&self, &options, &mut |event| {
            match (event, &mut blesser) {
                (RunEvent::Case(result), Some(blesser)) => {
                    blesser.accept(result).iter().try_for_each(|result| printer.test(result))?
                }
                (RunEvent::Case(result), None) => printer.test(&result)?,
                _ => printer.flush()?,
            }
            Ok(Flow::Continue)
        })
    }
}

impl Plan for Tests {
    fn parts(&self) -> usize {
        self.files.len()
    }

    fn load(&self, part: usize) -> LoadedPart {
        let cases = std::mem::take(&mut *locked(&self.files[part])).into_iter();
        LoadedPart {
            cases: cases.map(|(result, entry)| self.suite.select(result, entry)).collect(),
            warnings: Vec::new(),
        }
    }
}

fn is_switched_on(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

fn bless_mode() -> Result<Option<BlessMode>> {
    match &*folded(&env::var("CASEBOOK_BLESS").unwrap_or_default()) {
        "" | "0" => Ok(None),
        "1" => Ok(Some(BlessMode::Cautious)),
        "missing" => Ok(Some(BlessMode::Missing)),
        "all" => Ok(Some(BlessMode::All)),
        _ => Err("CASEBOOK_BLESS must be `missing` or `all`".into()),
    }
}

/// nextest starts a process for each test, and each would otherwise load the whole suite.
fn find(folder: &Path, arguments: &Arguments) -> Result<Vec<ScenarioFile>> {
    let folder_itself = sys::resolve(folder).ok();
    let is_within = |path: &PathBuf| {
        path.ancestors().skip(1).any(|above| sys::resolve(above).ok() == folder_itself)
    };
    let named: Vec<PathBuf> = arguments.filters.iter().map(PathBuf::from).collect();
    match Some(named)
        .filter(|named| arguments.exact && named.iter().all(is_within))
        .and_then(|named| discover(&named).ok())
    {
        Some(found) if !found.files.is_empty() => Ok(found.files),
        _ => Ok(discover(&[folder.to_owned()])?.files),
    }
}
