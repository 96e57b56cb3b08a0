//! Imports the problems that a path holds or a browser sends, and says what to do next.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use toml_writer::ToTomlKey;

use crate::contest::package::{
    self, Imported, Kind, Listener, Overwrite, PORTS, Package, Search, TrycmdSuite, config_lines,
    holds_another_problem,
};
use crate::exec::shell_word;
use crate::files::{absolute, file_stem, folder_of, name_of, numbered, relative_to};
use crate::project::own_executable::own_command;
use crate::project::{Overrides, Project, SandboxOptions, find_root};
use crate::report::formats::Console;
use crate::run::{Label, Outcome, RunError, Sink};
use crate::scenario::{CONFIG_FILE, SCENARIO_FOLDER, list_value, word_value};
use crate::solver::Registry;
use crate::text::{counted, visible, visible_lines};

fn nothing_to_import(source: &Path) -> RunError {
    RunError::Refused(format!("found no test to import in {}", name_of(source)))
}

pub(crate) struct Importer<'a> {
    pub registry: &'a Registry,
    pub console: &'a mut Console,
    pub into: Option<&'a Path>,
    pub overwrite: Overwrite,
    /// Where a package's links may lead, besides into the package.
    pub allow_read: &'a [PathBuf],
}

impl Importer<'_> {
    pub fn import(&mut self, source: &Path, problem: Option<&str>) -> Result<Outcome, RunError> {
        if let Some(suite) = TrycmdSuite::find(source, problem, &find_root().0) {
            return self.import_trycmd(source, &suite);
        }
        let sandbox = SandboxOptions { allow_read: self.allow_read.to_vec(), ..Default::default() };
        let project = Project::load(self.registry, Overrides { sandbox, ..Overrides::default() })?;
        let sandbox = project.sandbox_for_strangers();
        let found = Search { scenarios: None, sandbox: sandbox.as_ref() }.find(source)?;
        self.tell_left_out(found.left_out.iter().chain(&found.warnings).chain(&found.lost_tests));
        if found.packages.len() > 1 && problem.is_some() {
            let why =
                "holds several problems, and `--problem` names one; import each by its own path";
            return Err(RunError::Refused(format!("{} {why}", name_of(source))));
        }
        let (mut taken, mut total, mut outcome) = (HashSet::new(), 0, Outcome::Success);
        for package in &found.packages {
            if let Some(why) = package.why_not_importable() {
                self.console.tell(Label::Error, &why);
                outcome = Outcome::Untrusted;
                continue;
            }
            if package.is_temporary() && package.judging.has_program() {
                return Err(RunError::Refused(format!(
                    "{package} has its own checker or interactor, which {CONFIG_FILE} must name; unpack the zip file first, or use `judge`"
                )));
            }
            let mut names = numbered(file_stem(&package.name));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            if found.packages.len() > 1 {
                total += self.import_one(package, &name, &self.folder_for(&file_stem(&name)))?;
                continue;
            }
            let problem = problem.map_or(name.as_str(), str::trim);
            let mut into =
                self.into.map_or_else(|| self.folder_for(&file_stem(problem)), PathBuf::from);
            if package.kind == Kind::Samples && source.is_dir() {
                into.push(&name);
            }
            total += self.import_one(package, problem, &into)?;
        }
        if total == 0 && outcome == Outcome::Success {
            return Err(nothing_to_import(source));
        }
        Ok(outcome)
    }

    pub fn listen(&mut self, port: Option<u16>) -> Result<Outcome, RunError> {
        let cannot = |error| RunError::Refused(format!("cannot listen: {error}"));
        let ports = port.as_ref().map_or(&PORTS[..], std::slice::from_ref);
        let listener = Listener::bind(ports).map_err(cannot)?;
        let port = listener.port().map_err(cannot)?;
        let how = "click Competitive Companion's button on a problem's page. Ctrl-C stops";
        self.console.tell(Label::Status("listening"), &format!("on 127.0.0.1:{port}; {how}"));
        loop {
            let package = match listener.receive().map_err(cannot)? {
                Ok(package) => package,
                Err(why) => {
                    self.console.tell(Label::Warning, &format!("a request was refused: {why}"));
                    continue;
                }
            };
            // Many judges have a problem called "A + B".
            let is_free = |name: &String| !holds_another_problem(&self.folder_for(name), &package);
            let name = numbered(package.name.clone()).find(is_free).unwrap_or_default();
            match self.import_one(&package, &name, &self.folder_for(&name)) {
                Err(error) if error.is_closed_pipe() => return Err(error),
                Err(error) => self.console.tell(Label::Error, &error.to_string()),
                Ok(0) => self.console.tell(Label::Warning, "the problem came with no tests"),
                Ok(_) => {}
            }
        }
    }

    fn tell_left_out<'l>(&mut self, lines: impl IntoIterator<Item = &'l String>) {
        for line in lines {
            self.console.tell(Label::Status("not imported"), &visible(line));
        }
    }

    fn folder_for(&self, name: &str) -> PathBuf {
        self.into.map_or_else(|| find_root().0.join(SCENARIO_FOLDER), PathBuf::from).join(name)
    }

    /// Gives the number of the package's tests that are now scenarios.
    fn import_one(
        &mut self,
        package: &Package,
        problem: &str,
        into: &Path,
    ) -> Result<usize, RunError> {
        let imported = package::import(package, problem, into, self.overwrite);
        let config = config_lines(package, problem, &find_root().0);
        let of_package = package.findings.all();
        let of_tests = imported.iter().flat_map(|imported| &imported.left_out);
        self.tell_left_out(of_package.chain(&config.lost).chain(of_tests));
        let imported = imported?;
        let Some(mut text) = self.describe(&imported, into) else { return Ok(0) };
        let folder = shell_word(name_of(into));
        if !config.text.is_empty() {
            let lines = &config.text;
            text +=
                &format!("To judge them as their package does, add to {CONFIG_FILE}:\n\n{lines}\n");
        }
        let program = self.program_flag(package, problem);
        let score = if config.has_groups { " --score" } else { "" };
        text += &format!("Next:\n\n  {} run {folder}{program}{score}\n", own_command());
        self.console.show(&visible_lines(text.as_bytes()))?;
        Ok(imported.total())
    }

    /// Tells of each file that needs a word, and gives the sentence that sums up an import of any tests.
    fn describe(&mut self, imported: &Imported, into: &Path) -> Option<String> {
        let Imported { new, present, updated, renamed, stale, .. } = imported;
        for [old, new] in renamed.iter().map(|paths| paths.each_ref().map(|it| name_of(it))) {
            let why = "as it was not imported, and a test of the source has its name";
            self.console.tell(Label::Status("kept"), &format!("{old} is now {new}, {why}"));
        }
        updated.iter().for_each(|path| self.console.tell(Label::Status("updated"), &name_of(path)));
        for path in stale {
            let advice = "has no test in the source; delete it if that was removed";
            self.console.tell(Label::Warning, &format!("{} {advice}", name_of(path)));
        }
        if imported.total() == 0 {
            return None;
        }

        let folder = shell_word(name_of(into));
        let mut text = format!("Imported {} into {folder}", counted(*new, "case"));
        for (count, what) in [(updated.len(), "updated"), (*present, "there already")] {
            if count > 0 {
                let verb = if count == 1 { "was" } else { "were" };
                text += &format!("; {count} {verb} {what}");
            }
        }
        Some(text + ". ")
    }

    fn import_trycmd(&mut self, source: &Path, suite: &TrycmdSuite) -> Result<Outcome, RunError> {
        let source_folder = absolute(if source.is_dir() { source } else { folder_of(source) });
        let name = file_stem(&source_folder.file_name().unwrap_or_default().to_string_lossy());
        let into = self.into.map_or_else(|| self.folder_for(&name), PathBuf::from);
        self.tell_left_out(&suite.left_out);
        let imported = suite.import(&into, self.overwrite)?;
        self.tell_left_out(&imported.left_out);
        suite.notes().iter().for_each(|line| self.console.tell(Label::Note, &visible(line)));
        let mut text = match self.describe(&imported, &into) {
            Some(text) => text,
            None if !suite.transcripts.is_empty() => String::new(),
            None => return Err(nothing_to_import(source)),
        };
        let lines = self.lines_for_trycmd(suite)?;
        if !lines.is_empty() {
            text += &format!(
                "Add to {CONFIG_FILE}:\n\n{}\n\n",
                visible_lines(lines.join("\n\n").as_bytes())
            );
        }
        let text = format!("{text}Next:\n\n  {} run\n", own_command());
        self.console.show(&visible_lines(text.as_bytes()))?;
        Ok(Outcome::Success)
    }

    /// What `casebook.toml` lacks, to take the place of the suite's Rust driver.
    fn lines_for_trycmd(&self, suite: &TrycmdSuite) -> Result<Vec<String>, RunError> {
        let project = Project::load(self.registry, Overrides::default())?;
        let (root, listed) = (absolute(&project.root), project.transcripts()?);
        let listed: HashSet<PathBuf> = listed.iter().map(|path| absolute(path)).collect();
        let unlisted =
            suite.transcripts.iter().map(|path| absolute(path)).filter(|it| !listed.contains(it));
        let glob = |path: PathBuf| {
            let every = format!("*.{}", path.extension().unwrap_or_default().display());
            name_of(&relative_to(&path, &root).with_file_name(every))
        };
        let globs = BTreeSet::from_iter(unlisted.map(glob));
        let mut lines = Vec::from_iter(
            (!globs.is_empty()).then(|| format!("transcripts = {}", list_value(globs))),
        );
        for (problem, command) in
            suite.programs().into_iter().filter(|(name, _)| project.check(name).is_err())
        {
            let command = word_value(&format!("{} {{args}}", shell_word(command)));
            lines.push(format!("[problem.{}]\nprogram = {command}", problem.to_toml_key()));
        }
        Ok(lines)
    }

    fn program_flag(&self, package: &Package, problem: &str) -> String {
        let project = Project::load(self.registry, Overrides::default());
        if project.is_ok_and(|project| project.check(problem).is_ok()) {
            return String::new();
        }
        let takes_args = package.tests.iter().flat_map(|it| &it.case).any(|it| it.args.is_some());
        format!(
            " --program {}",
            shell_word(if takes_args { "./solution {args}" } else { "./solution" })
        )
    }
}
