//! What the user asks `judge` to do.

use std::path::{Path, PathBuf};

use same_file::Handle;

use super::class::{is_download, path_of_copy};
use super::package::Package;
use crate::exec::{CommandLine, ExecError, Profile, find_on_path};
use crate::files::{entries_of, folder_of, glob_matches, has_extension, resolve_folder};
use crate::model::{Protocol, Settings};
use crate::project::{Judging, ProblemConfig, Setup, Solution, find_root};
use crate::run::watch::{files_under, scenario_files};
use crate::run::{Label, RunError, Sink};
use crate::sys;
use crate::text::quoted;
use crate::toolchain::Languages;

pub(crate) struct JudgeOptions {
    pub solutions: Vec<CommandLine>,
    /// If the user has named none, they are looked for in the current folder.
    pub tests: Option<PathBuf>,
    pub problem: Option<String>,
    pub filters: Vec<String>,
    /// The solutions are a class's submissions, whatever they look like.
    pub is_class: bool,
    /// The folder or the zip file that each student gets a file in.
    pub feedback: Option<PathBuf>,
    pub decisions: Option<PathBuf>,
    /// The course site's sheet, and the assignment in it.
    pub gradebook: Option<PathBuf>,
    pub column: Option<String>,
}

impl JudgeOptions {
    /// Whether the only solution is a source file, with no sign of a class in a flag or in its name.
    pub(super) fn is_one_plain_source(&self, languages: &Languages) -> bool {
        let [only] = &self.solutions[..] else { return false };
        let path = only.first_path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !self.asks_for_class()
            && path.is_file()
            && languages.is_source(&path)
            && !is_download(&name)
    }

    pub(super) fn asks_for_class(&self) -> bool {
        self.is_class
            || self.feedback.is_some()
            || self.decisions.is_some()
            || self.gradebook.is_some()
    }

    /// Refuses a filter that none of these problems has a test for.
    pub(super) fn check_filters<'p>(
        &self,
        packages: impl Iterator<Item = &'p Package> + Clone,
    ) -> Result<(), RunError> {
        let tests = || packages.clone().flat_map(|package| &package.tests);
        // A package that could not be read has no tests, and its own error says more.
        if packages.clone().any(|package| package.tests.is_empty()) {
            return Ok(());
        }
        match self.filters.iter().find(|filter| !tests().any(|test| test.matches(filter))) {
            Some(filter) => {
                Err(RunError::Refused(format!("no test's name contains {}", quoted(filter))))
            }
            None => Ok(()),
        }
    }

    /// These may lie among the submissions.
    pub(super) fn teachers_files(&self) -> impl Iterator<Item = PathBuf> {
        let given = [&self.tests, &self.feedback, &self.decisions, &self.gradebook];
        given.into_iter().flatten().cloned().chain(self.gradebook.as_deref().map(path_of_copy))
    }

    /// The files that may hold the tests.
    pub fn test_files(&self) -> Vec<PathBuf> {
        match &self.tests {
            Some(place) => test_files(place),
            None => [test_files(".".as_ref()), scenario_files(find_root().0, &[])].concat(),
        }
    }
}

/// The solutions that one argument stands for. Windows' shells leave `students/*` to be expanded here.
pub(crate) fn find_solutions(text: &str) -> Result<Vec<CommandLine>, RunError> {
    let path = Path::new(text);
    if text.contains('*') && !path.exists() {
        let pattern = path.file_name().unwrap_or_default().to_string_lossy();
        let mut entries = entries_of(folder_of(path));
        entries.sort();
        let mut found = Vec::new();
        for name in entries.iter().filter_map(|entry| entry.file_name()) {
            let shown = name.to_string_lossy();
            if !shown.starts_with('.') && glob_matches(&pattern, &shown) {
                found.push(CommandLine::of_path(&path.with_file_name(name)));
            }
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    // A folder's name helps to choose its tests, and `.` or `..` has none of its own.
    if path.is_dir() && path.file_name().is_none() {
        return Ok(vec![CommandLine::of_path(&resolve_folder(path).map_err(ExecError::Io)?)]);
    }
    // A link that leads nowhere is one student's fault, and must not stop the rest from being judged.
    if path.is_symlink() {
        return Ok(vec![CommandLine::of_path(path)]);
    }
    let command: CommandLine = text.parse().map_err(RunError::Refused)?;
    let word = &command.words()[0];
    let is_local = sys::local_program(word.as_ref(), "".as_ref()).is_some_and(|it| it.exists());
    if !command.first_path().exists() && !is_local && find_on_path(word).is_none() {
        let why = format!("cannot open {}: there is no such file or command", quoted(text));
        return Err(RunError::Refused(why));
    }
    Ok(vec![command])
}

/// Refuses a flag that would have no effect on a problem that is judged in this way.
pub(crate) fn check_judging_flags(
    config: &ProblemConfig,
    judging: &Judging,
) -> Result<(), RunError> {
    let Settings { tolerance, letter_case, .. } = config.flag_settings;
    let protocol = judging.interactor().map(|interactor| interactor.protocol);
    let why = if (tolerance.is_some() || letter_case.is_some()) && !judging.is_comparison() {
        "`--tolerance` and `--ignore-case` are not used, as a checker or an interactor judges"
    } else if protocol == Some(Protocol::Kattis) && config.commands.checker.is_some() {
        "the checker would not be used, as an interactor of Kattis's kind judges alone"
    } else if protocol.is_some() && config.program.contest_files.is_some() {
        "the contest's files would not be used, as an interactor talks over the standard streams"
    } else {
        return Ok(());
    };
    Err(RunError::Refused(why.to_owned()))
}

/// Says so if `--debug` only lifts the limits of this solution.
pub(crate) fn warn_of_idle_debug(config: &ProblemConfig, setup: &Setup, sink: &mut dyn Sink) {
    let unchecked = match &setup.solution {
        Solution::Program(program) => program.crash_reader.is_none().then_some(&*program.name),
        _ => Some(&*setup.problem),
    };
    if let Some(name) = unchecked.filter(|_| config.program.profile == Profile::Debug) {
        let why = "gets no checks from `--debug`, which is for sources in C, C++ and Rust";
        sink.tell(Label::Warning, &format!("{} {why}", quoted(name)));
    }
}

/// The files at or under a path that may be tests. A log that the report goes to is not among them.
fn test_files(path: &Path) -> Vec<PathBuf> {
    let streams = Vec::from_iter(Handle::stdout().into_iter().chain(Handle::stderr()));
    let is_output = |file: &Path| Handle::from_path(file).is_ok_and(|it| streams.contains(&it));
    let is_report = |file: &Path| has_extension(file, &["xml"]) && !file.ends_with("problem.xml");
    let mut files = files_under(path);
    files.retain(|file| file.is_file() && !is_report(file) && !is_output(file));
    files
}
