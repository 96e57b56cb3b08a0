//! Runs a case with the files and the variables that it gives its program.

use std::sync::Arc;

use crate::compare::FileRequirements;
use crate::exec::{CaseFolder, ExecError, Worker, shell_word};
use crate::files::{Tree, name_of};
use crate::model::{
    Case, CommandDetails, Ending, Execution, FolderState, Invocation, Removals, Surroundings,
    Variable,
};
use crate::project::Solution;
use crate::text::{Diagnostic, quoted};

/// A case's details, with its files read.
#[derive(Default)]
pub(crate) struct PreparedCommand {
    details: Arc<CommandDetails>,
    /// If there are none, it has no folder of its own.
    files: Option<Arc<Tree>>,
    pub(crate) requirements: Option<Arc<FileRequirements>>,
}

/// Says why the solution cannot be given what a case has for it, if it cannot.
pub(crate) fn check_suits(
    solution: &Solution,
    args: &[String],
    details: Option<&CommandDetails>,
) -> Result<(), String> {
    if let Solution::Program(program) = solution {
        return program.check_takes(args, details.map_or(&[], |it| &it.variables));
    }
    let needs_program = |it: &CommandDetails| {
        (it.files.is_some() && !it.files_are_implied)
            || it.expects_files()
            || !it.variables.is_empty()
            || it.merges_stderr
    };
    if details.is_some_and(needs_program) {
        return Err("files, variables and `merge_stderr` are for a program, and this problem has a registered solver".to_owned());
    }
    Ok(())
}

/// A path that was never there would count as removed whatever the program does.
fn check_can_be_removed(removals: &Removals, files: &Tree) -> Result<(), Diagnostic> {
    if let Removals::Listed { paths, line } = removals
        && let Some(path) = paths.iter().find(|path| files.get(path).is_none())
    {
        let why = format!(
            "{} cannot be removed, as it is not among the `files`; to check that a program leaves nothing behind, write `expected_files = {{}}`",
            quoted(name_of(path))
        );
        return Err(Diagnostic::at_line(*line, why));
    }
    Ok(())
}

impl PreparedCommand {
    pub fn read(case: &Case, solution: &Solution) -> Result<Option<Self>, Diagnostic> {
        let Some(details) = case.command() else { return Ok(None) };
        let mut command = Self { details: Arc::clone(details), ..Self::default() };
        if details.files_are_implied && !matches!(solution, Solution::Program(_)) {
            return Ok(None);
        }
        if details.expects_files() {
            let expected = details.expected_files.as_ref().map(|files| files.read()).transpose()?;
            let (removed, ignored) = (details.expected_removed.clone(), details.ignored.clone());
            command.requirements = Some(Arc::new(FileRequirements { expected, removed, ignored }));
            command.files = Some(Arc::default());
        }
        if let Some(files) = &details.files {
            command.files = Some(Arc::new(files.read()?));
        }
        if let Some(files) = &command.files {
            check_can_be_removed(&details.expected_removed, files)?;
        }
        let cwd = command.files.as_ref().and_then(|files| files.get(&details.cwd));
        if !details.cwd.as_os_str().is_empty() && !cwd.is_some_and(|node| node.is_folder()) {
            let why = format!(
                "`cwd` is {}, which is no folder among the `files`",
                quoted(name_of(&details.cwd))
            );
            return Err(case.error(why));
        }
        Ok(Some(command))
    }

    /// Runs a solution in this command's surroundings.
    pub fn execute(
        &self,
        solution: &Solution,
        worker: &mut Worker,
        invocation: Invocation,
    ) -> Result<Execution, ExecError> {
        let CommandDetails { cwd, variables, merges_stderr, .. } = &*self.details;
        let spare = &mut worker.spare_folder;
        let folder = self
            .files
            .as_ref()
            .map(|files| CaseFolder::new(files, cwd, spare.take()))
            .transpose()?;
        let place = folder.as_ref().map(CaseFolder::place);
        let surroundings = Surroundings { folder: place, variables, merges_stderr: *merges_stderr };
        let mut execution =
            solution.execute(worker, Invocation { surroundings, ..invocation }, None)?;
        if let Some(folder) = folder {
            let state = state_of(&folder, &mut execution.ending, self.requirements.as_deref());
            execution.folder = Some(Arc::new(state));
            worker.spare_folder = Some(folder);
        }
        Ok(execution)
    }

    /// What a report says of the surroundings, each under a label.
    pub(crate) fn describe(&self) -> Vec<(&'static str, String)> {
        const MOST_NAMES: usize = 12;
        let variable = |Variable { name, value }: &Variable| match value {
            Some(value) => format!("{name}={}", shell_word(value)),
            None => format!("(no {name})"),
        };
        let variables: Vec<String> = self.details.variables.iter().map(variable).collect();
        let mut files =
            self.files.iter().flat_map(|files| files.iter()).filter(|(_, node)| !node.is_folder());
        let mut names: Vec<String> =
            files.by_ref().take(MOST_NAMES).map(|(path, _)| shell_word(name_of(path))).collect();
        names.extend(files.next().map(|_| "…".to_owned()));
        let lines = [
            ("env", variables.join(" ")),
            ("files", names.join(" ")),
            ("cwd", name_of(&self.details.cwd)),
        ];
        lines.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }
}

/// What a program has left in its folder, as far as that is to be judged. If that cannot be read, the
/// program's ending becomes a failure.
pub(super) fn state_of(
    folder: &CaseFolder,
    ending: &mut Ending,
    wanted: Option<&FileRequirements>,
) -> FolderState {
    let mut after = Tree::default();
    if let Some(wanted) = wanted {
        match Tree::read(&folder.root, |path, is_folder| wanted.concern(path, is_folder)) {
            Ok(found) => after = found,
            Err(why) if matches!(ending, Ending::Exited(_)) => {
                *ending = Ending::NoAnswer(format!("cannot read what the program has left: {why}"));
            }
            Err(_) => {}
        }
    }
    let before = Arc::clone(&folder.files);
    FolderState {
        root: folder.root.clone(),
        cwd: folder.cwd.clone(),
        before,
        after,
        follows_failure: false,
    }
}
