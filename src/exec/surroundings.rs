//! Lets a case give a program variables and a folder, without letting it choose what is run.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::protocol::Launch;
use super::word::{PathWord, Word};
use super::{Program, find_on_path};
use crate::files::{absolute, resolve_folder};
use crate::model::{Invocation, Placeholders, Variable};
use crate::text::quoted;

/// These make the system or an interpreter load code, which could be among a scenario's own files.
const LOADING_VARIABLES: [&str; 24] = [
    "PATH",
    "PATHEXT",
    "COMSPEC",
    "SHELL",
    "ENV",
    "BASH_ENV",
    "SHELLOPTS",
    "ZDOTDIR",
    "GCONV_PATH",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONWARNINGS",
    "NODE_OPTIONS",
    "NODE_PATH",
    "CLASSPATH",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
    "PERL5OPT",
    "PERL5LIB",
    "PERLLIB",
    "RUBYOPT",
    "RUBYLIB",
];
const LOADING_PREFIXES: [&str; 3] = ["LD_", "DYLD_", "BASH_FUNC_"];

fn loads_code(variable: &Variable) -> bool {
    let name = variable.name.to_ascii_uppercase();
    // Without a PATH, some shells look in the current folder.
    let has_effect = variable.value.is_some() || name == "PATH";
    has_effect
        && (LOADING_VARIABLES.contains(&&*name)
            || LOADING_PREFIXES.iter().any(|it| name.starts_with(it)))
}

fn for_system(Variable { name, value }: &Variable) -> (OsString, Option<OsString>) {
    (name.into(), value.as_ref().map(OsString::from))
}

/// Puts a folder's whole path in the place of a placeholder, in the values of variables.
pub(super) fn put_folder_in(
    variables: &mut [(OsString, Option<OsString>)],
    placeholder: &str,
    folder: &Path,
) {
    for value in variables.iter_mut().filter_map(|(_, value)| value.as_mut()) {
        if let Some(text) = value.to_str().filter(|text| text.contains(placeholder)) {
            let folder = resolve_folder(folder).unwrap_or_else(|_| absolute(folder));
            let parts = Vec::from_iter(text.split(placeholder).map(OsStr::new));
            *value = parts.join(folder.as_os_str());
        }
    }
}

impl Program {
    /// The same program, with the variables that the project at `root` gives it.
    pub fn in_project(mut self, root: &Path, variables: &[Variable]) -> Self {
        self.project_root = root.to_owned();
        self.with_variables(variables)
    }

    fn with_variables(mut self, variables: &[Variable]) -> Self {
        self.variables.extend(variables.iter().map(for_system));
        put_folder_in(&mut self.variables, Placeholders::ROOT, &self.project_root);
        self
    }

    /// The value that the program will find in a variable, unless a case sets that.
    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        if let Some((_, value)) = self.variables.iter().rfind(|(own, _)| own == name) {
            return value.clone();
        }
        match &self.access {
            Some(access) => access.variable(name),
            None => std::env::var_os(name),
        }
    }

    /// A scenario is only data, so its arguments and variables reach a program only if its command asks.
    pub fn check_takes(&self, args: &[String], variables: &[Variable]) -> Result<(), String> {
        if !self.takes_args() && (!args.is_empty() || !variables.is_empty()) {
            let what = if args.is_empty() { "variables" } else { "`args`" };
            return Err(format!(
                "the case has {what}, which reach a program only if its command has the word {{args}}; make it `{} {{args}}`",
                self.name
            ));
        }
        let is_named = |it: &Variable| self.variables.iter().any(|(name, _)| *name == *it.name);
        match variables.iter().find(|it| loads_code(it) && !is_named(it)) {
            Some(Variable { name, .. }) => Err(format!(
                "{} can change which code runs, so a case may set it only if `env` in casebook.toml does too",
                quoted(name)
            )),
            None => Ok(()),
        }
    }

    /// `folder` is the one that was made for this case, if there is one.
    pub(super) fn launch_case(&self, invocation: Invocation, folder: Option<&Path>) -> Launch {
        let Invocation { args, limits, surroundings, .. } = invocation;
        if surroundings.folder.is_none() && surroundings.variables.is_empty() {
            return self.launch(args, limits, folder);
        }
        let mut program = self.clone().with_variables(surroundings.variables);
        // The case's own PATH or folder must not decide what a bare name stands for.
        let found = self.words[0]
            .text()
            .to_str()
            .filter(|it| !it.contains(std::path::is_separator))
            .and_then(find_on_path);
        if let Some(path) = found.and_then(|path| std::path::absolute(path).ok()) {
            program.words[0] = path.into();
        }
        if let Some(place) = surroundings.folder {
            put_folder_in(&mut program.variables, Placeholders::CASE_ROOT, place.root);
            // A script that the command names is the project's, even if the case has one of that name.
            program.lead_back(|path| path.is_file || path.has_folder_and_name());
        }
        program.launch(args, limits, folder)
    }

    /// Makes these of the command's paths name the same things from any other folder too.
    pub(super) fn lead_back(&mut self, is_wanted: impl Fn(&PathWord) -> bool) {
        for word in &mut self.words[1..] {
            if let Word::Path(path) = word
                && is_wanted(path)
            {
                *word = Word::from(&path.whole);
            }
        }
        if self.is_java() && self.variable("CLASSPATH").is_none() {
            self.variables.insert(0, ("CLASSPATH".into(), Some(self.home().into())));
        }
    }
}

/// Chooses the folder that a command starts in. An empty path stands for the current one.
///
/// `make` and others trust `PWD`, so the caller's would send `rm -rf $(PWD)/build` to the caller's
/// own files. `OLDPWD` would do the same for `cd -`.
pub(super) fn start_in(command: &mut Command, folder: &Path) {
    if !folder.as_os_str().is_empty() {
        command.current_dir(folder);
    }
    match resolve_folder(folder) {
        Ok(resolved) => command.env("PWD", resolved),
        Err(_) => command.env_remove("PWD"),
    };
    command.env_remove("OLDPWD");
}
