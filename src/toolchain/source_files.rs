//! Works out which files make up a program, and in which language.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::languages::{Language, Languages};
use super::{Origin, Sources, java};
use crate::exec::BuildError;
use crate::files::{self, name_of};
use crate::text::{BOM, quoted};

/// A folder with more files than this is a project or a home folder, and not one program.
const MOST_FILES: usize = 2000;

pub(super) struct SourceFiles<'a> {
    /// `None` if the folder's own `build` and `run` scripts are used.
    pub language: Option<&'a Language>,
    /// Every file, by its name within the program.
    pub files: BTreeMap<PathBuf, PathBuf>,
    /// The new contents of the files that cannot be built as they are.
    pub changed: BTreeMap<PathBuf, String>,
    /// The files must be copied into one folder to be built.
    pub needs_copy: bool,
}

pub(super) fn not_a_program(path: &Path, why: String) -> BuildError {
    BuildError::NotAProgram { name: name_of(path), why }
}

fn files_in(path: &Path) -> Result<BTreeMap<PathBuf, PathBuf>, BuildError> {
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !files::is_hidden(entry.file_name());
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|error| not_a_program(path, error.to_string()))?;
        if entry.file_type().is_file() {
            if let Err(error) = fs::File::open(entry.path()) {
                let why = format!("{} cannot be read: {error}", name_of(entry.path()));
                return Err(not_a_program(path, why));
            }
            let root = if entry.depth() == 0 { path.parent().unwrap_or(path) } else { path };
            files.insert(entry.path().strip_prefix(root).unwrap_or(path).into(), entry.into_path());
        }
        if files.len() > MOST_FILES {
            let why = format!("it has over {MOST_FILES} files, which is too many for one program");
            return Err(not_a_program(path, why));
        }
    }
    Ok(files)
}

impl<'a> SourceFiles<'a> {
    pub fn find(sources: &Sources, languages: &'a Languages) -> Result<Self, BuildError> {
        let files = files_in(&sources.path)?;
        let has_scripts = sources.allows_scripts
            && ["build", "run"].iter().any(|name| files.contains_key(Path::new(name)));
        let language =
            if has_scripts { None } else { Some(choose_language(sources, &files, languages)?) };
        let mut found = Self { language, files, changed: BTreeMap::new(), needs_copy: has_scripts };
        found.add_companions(&sources.companions, &sources.path);
        found.check_contest_rules(sources)?;
        if let (Some(grader), Some(language)) = (&sources.additions.grader, language) {
            let is_for_it = |file: &&PathBuf| {
                languages.of_file(file).is_some_and(|it| it.name == language.name)
            };
            let Some(file) = grader.files.iter().find(is_for_it) else {
                let why = format!("the package has no grader for the language {}", language.name);
                return Err(not_a_program(&sources.path, why));
            };
            found.link_with(file, &grader.module, &sources.path);
        }
        if let (Some(folder), Some(language)) = (&sources.additions.overlays, language)
            && let Some(overlay) = [&language.kattis_name, "default"]
                .map(|it| folder.join(it))
                .iter()
                .find(|it| it.is_dir())
        {
            found.files.extend(files_in(overlay)?);
            found.needs_copy = true;
        }
        if found.is("java") || !sources.additions.constants.is_empty() {
            found.adapt(sources);
        }
        Ok(found)
    }

    fn add_companions(&mut self, companions: &[PathBuf], main: &Path) {
        for path in companions {
            // A compiler of C is handed each path, but a module is looked for beside its importer.
            self.needs_copy |= path.parent() != main.parent() && !self.is("c") && !self.is("cpp");
            self.files.entry(path.file_name().unwrap_or_default().into()).or_insert(path.clone());
        }
    }

    /// The solution gets the name that the grader imports it by.
    fn link_with(&mut self, grader: &Path, module: &str, solution: &Path) {
        if let Some(name) = solution.file_name()
            && let Some(path) = self.files.remove(Path::new(name))
        {
            let extension = grader.extension().unwrap_or_default().display();
            self.files.insert(format!("{module}.{extension}").into(), path);
        }
        self.files.insert(grader.file_name().unwrap_or_default().into(), grader.to_owned());
        self.needs_copy = true;
    }

    fn check_contest_rules(&self, sources: &Sources) -> Result<(), BuildError> {
        let refused = |why| Err(BuildError::Failed(format!("{} {why}", name_of(&sources.path))));
        if let Some(rule) = sources.restrictions.unenforced_on_jvm
            && (self.is("java") || self.is("kotlin"))
        {
            let why =
                format!("casebook cannot enforce `{rule}` on it; remove that from the package");
            return Err(not_a_program(&sources.path, why));
        }
        let allowed = &sources.restrictions.languages;
        if let Some(language) = self.language
            && !allowed.is_empty()
            && !allowed.iter().any(|name| language.has_kattis_name(name))
        {
            let (name, allowed) = (&language.kattis_name, allowed.join(", "));
            return refused(format!("is in {name}, and the package allows only {allowed}"));
        }
        let size: u64 =
            self.files.values().flat_map(|path| path.metadata()).map(|it| it.len()).sum();
        match sources.restrictions.size {
            Some(limit) if size > limit => {
                refused(format!("has {size} bytes of code, and the package allows only {limit}"))
            }
            _ => Ok(()),
        }
    }

    pub fn is(&self, language: &str) -> bool {
        self.language.is_some_and(|it| it.name == language)
    }

    /// Fills in a package's constants, and gives Java files the names and the form that `javac` needs.
    fn adapt(&mut self, sources: &Sources) {
        let is_users = matches!(sources.origin, Origin::User | Origin::Student(_));
        for (mut name, path) in std::mem::take(&mut self.files) {
            if let Ok(old) = files::read_raw(&path) {
                let text = old.trim_start_matches(BOM);
                let is_overlay = sources
                    .additions
                    .overlays
                    .as_ref()
                    .is_some_and(|folder| path.starts_with(folder));
                let new = if is_users && !is_overlay {
                    text.to_owned()
                } else {
                    sources.additions.with_constants(text)
                };
                if self.is("java") && files::has_extension(&name, &["java"]) {
                    let required = java::required_file_name(&new)
                        .map_or(name.with_extension("java"), |it| name.with_file_name(it));
                    self.needs_copy |= name != required;
                    name = required;
                }
                if new != old {
                    self.changed.insert(name.clone(), new);
                    self.needs_copy = true;
                }
            }
            self.files.insert(name, path);
        }
    }

    /// The names of the files that are handed to the compiler.
    pub fn compiled(&self, languages: &Languages) -> Vec<&PathBuf> {
        let is_compiled = |name: &&PathBuf| {
            let found = languages.of_file(name).map(|it| it.name.trim_end_matches('2'));
            self.files.len() == 1 || found == self.language.map(|it| it.name.trim_end_matches('2'))
        };
        let mut names: Vec<&PathBuf> = self.files.keys().filter(is_compiled).collect();
        // Go is handed one package without its tests, and finds the others through `go.mod`.
        if self.is("go") && names.len() > 1 {
            names.retain(|name| !name.to_string_lossy().ends_with("_test.go"));
            let rank = |name: &&&PathBuf| (!name.ends_with("main.go"), name.components().count());
            let main_package = names.iter().min_by_key(rank).and_then(|name| name.parent());
            names.retain(|name| name.parent() == main_package);
        }
        names
    }

    pub fn copy_to(&self, folder: &Path) -> std::io::Result<()> {
        for (name, path) in &self.files {
            let target = folder.join(name);
            fs::create_dir_all(files::folder_of(&target))?;
            match self.changed.get(name) {
                Some(text) => fs::write(&target, text)?,
                None => fs::write(&target, fs::read(path)?)?,
            }
            // A zip file or a checkout may have lost the scripts' permissions.
            if self.language.is_none() {
                crate::sys::make_executable(&target)?;
            }
        }
        Ok(())
    }
}

fn choose_language<'a>(
    sources: &Sources,
    files: &BTreeMap<PathBuf, PathBuf>,
    languages: &'a Languages,
) -> Result<&'a Language, BuildError> {
    let unknown = |what: &str| {
        let why = format!("{what}; add a `[language.NAME]` table to casebook.toml");
        not_a_program(&sources.path, why)
    };
    if let Some(name) = &sources.language {
        return languages
            .named(name)
            .ok_or_else(|| unknown(&format!("its language {} is not known", quoted(name))));
    }
    let mut found: Vec<&Language> =
        files.keys().filter_map(|name| languages.of_file(name)).collect();
    found.sort_by_key(|language| &language.name);
    found.dedup_by_key(|language| &language.name);
    let asks_for_python2 = |path: &PathBuf| {
        let text = files::read_text(path).unwrap_or_default();
        text.starts_with("#!") && text.lines().take(1).any(|line| line.contains("python2"))
    };
    match found[..] {
        [language] if language.name == "python" && files.values().any(asks_for_python2) => {
            Ok(languages.named("python2").unwrap_or(language))
        }
        [language] => Ok(language),
        [] => Err(unknown("it is in no language that is known")),
        _ => {
            let names = Vec::from_iter(found.iter().map(|it| it.name.as_str())).join(", ");
            let why = format!("it holds several languages ({names}); name one file");
            Err(not_a_program(&sources.path, why))
        }
    }
}
