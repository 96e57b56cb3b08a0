//! Each case as a test of its own, under `cargo test` and `cargo nextest run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, Trial};

use super::Error;
use crate::exec::{Cancel, ExecError};
use crate::judge::Tally;
use crate::report::{Colour, Palette, Rerun, draw_failure};
use crate::runner::{Bench, Options, Plan, Selected, Selection, Survey};
use crate::scenario::{ScenarioFile, discover};
use crate::setup::{Overrides, Setups};
use crate::solver::Registry;
use crate::text::{visible, visible_lines};

pub(crate) fn test_main(registry: &Registry, folder: &Path) -> ExitCode {
    let arguments = Arguments::from_args();
    let trials = trials(registry, folder, &arguments).unwrap_or_else(|error| {
        let message = visible_lines(error.to_string().as_bytes());
        vec![Trial::test(visible(&folder.to_string_lossy()), move || Err(message.into()))]
    });
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// What the tests share.
struct Fixture {
    files: Vec<ScenarioFile>,
    setups: Setups,
    selection: Selection,
    survey: Survey,
    palette: Palette,
    idle: Mutex<Vec<Bench>>,
}

fn trials(registry: &Registry, folder: &Path, arguments: &Arguments) -> Result<Vec<Trial>, Error> {
    let mut setups = Setups::load(registry, Overrides::default())?;
    let (files, selection) = (find(folder, arguments)?, Selection::default());
    if !arguments.list && setups.iter().any(|setup| setup.build.is_some()) {
        for problem in Survey::of(&files, &setups, &selection).problems {
            setups.admit(&problem).run_build()?;
        }
    }
    let palette = match arguments.color {
        Some(ColorSetting::Always) => Colour::Always,
        Some(ColorSetting::Never) => Colour::Never,
        _ => Colour::Auto,
    };
    let palette = palette.for_stdout();
    let fixture = Arc::new(Fixture {
        files,
        setups,
        selection,
        survey: Survey::default(),
        palette,
        idle: Mutex::default(),
    });

    let mut trials = Vec::new();
    for mut selected in (0..fixture.files.len()).flat_map(|file| fixture.plan().select(file).0) {
        // The harness does the skipping, so that `--ignored` runs the case.
        let is_skipped = selected
            .case
            .as_mut()
            .is_ok_and(|case| case.is_complete() && case.skip.take().is_some());
        let (name, fixture) = (visible(&selected.result.name).into_owned(), Arc::clone(&fixture));
        trials.push(
            Trial::ignorable_test(name, move || fixture.run(selected))
                .with_ignored_flag(is_skipped),
        );
    }
    if trials.is_empty() {
        return Err(Error::Usage(format!(
            "found no scenario file (*.toml) in {}",
            folder.display()
        )));
    }
    Ok(trials)
}

/// nextest starts a process for each test, and each would otherwise load the whole suite.
fn find(folder: &Path, arguments: &Arguments) -> Result<Vec<ScenarioFile>, Error> {
    let named = arguments.filter.as_ref().filter(|_| arguments.exact).map(PathBuf::from);
    let folder_itself = folder.canonicalize().ok();
    let is_within = |path: &PathBuf| {
        path.ancestors().skip(1).any(|above| above.canonicalize().ok() == folder_itself)
    };
    match named.filter(is_within).and_then(|name| discover(&[name]).ok()) {
        Some(found) if !found.files.is_empty() => Ok(found.files),
        _ => Ok(discover(&[folder.to_owned()])?.files),
    }
}

impl Fixture {
    fn plan(&self) -> Plan<'_> {
        let Self { files, setups, selection, survey, .. } = self;
        Plan { files, setups, selection, survey, options: Options::default() }
    }

    fn run(&self, selected: Selected) -> Result<Completion, Failed> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let bench = idle().pop();
        let mut bench = bench.unwrap_or_else(|| Bench::new(&Cancel::default()));
        let result = bench
            .run(&self.plan(), selected)
            .map_err(|error: ExecError| visible_lines(error.to_string().as_bytes()))?;
        idle().push(bench);
        match result.verdict.tally() {
            Tally::Passed => Ok(Completion::Completed),
            Tally::Skipped => Ok(Completion::ignored_with(visible(&result.message))),
            Tally::Failed | Tally::Invalid => {
                let rerun =
                    Rerun { before: "cargo test -- --exact".to_owned(), after: String::new() };
                Err(draw_failure(&result, Some(&rerun.of(&result.name)), &self.palette)
                    .trim_end()
                    .into())
            }
        }
    }
}
