//! How each language is built and run. To add one, add a row to `Languages::default`.

use std::path::{Path, PathBuf};

use super::compiler::Compiler;
use crate::exec::LanguageTable;
use crate::sys;
use crate::text::quoted;

/// In a command, `{sources}` stands for the source files, `{main}` for the one to start from,
/// `{binary}` for the executable to make, `{folder}` for a folder to build in, and `{class}` for
/// the Java class that has `main`.
#[derive(Clone, Debug)]
pub(super) struct Language {
    pub name: String,
    /// Its name in a Kattis package.
    pub kattis_name: String,
    pub extensions: Vec<String>,
    /// The names that `{tool}` may have, the likeliest first.
    pub tools: &'static [&'static str],
    pub build: Option<Vec<String>>,
    /// The kind of compiler in the built-in `build`.
    pub compiler: Compiler,
    /// `build` comes from `casebook.toml`.
    pub has_users_build: bool,
    pub run: Vec<String>,
    /// The options to try in turn for `{standard}`, as an older compiler knows only the later ones.
    pub standards: &'static [&'static str],
    /// What its tools need to read in the sandbox, from the project's root.
    pub allow_read: Vec<PathBuf>,
}

impl Language {
    /// Kattis also has names for some languages together with a library.
    pub fn has_kattis_name(&self, name: &str) -> bool {
        let plain =
            name.trim_end_matches("gmp").trim_end_matches("numpy").trim_end_matches("algs4");
        self.kattis_name == plain
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Languages(Vec<Language>);

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// An empty `build` means that nothing is built.
fn language(
    name: &str,
    extensions: &str,
    tools: &'static [&str],
    build: &str,
    run: &str,
) -> Language {
    Language {
        name: name.to_owned(),
        kattis_name: name.to_owned(),
        extensions: words(extensions),
        tools,
        build: (!build.is_empty()).then(|| words(build)),
        compiler: Compiler::SelfContained,
        has_users_build: false,
        run: words(run),
        standards: &[],
        allow_read: Vec::new(),
    }
}

impl Default for Languages {
    fn default() -> Self {
        let stack = sys::LINKER_STACK_OPTIONS.join(" ");
        let cpp =
            format!("{{tool}} -O2 {{standard}} -pthread -x c++ {{sources}} -o {{binary}} {stack}");
        let c = format!(
            "{{tool}} -O2 {{standard}} -pthread -x c {{sources}} -o {{binary}} -lm {stack}"
        );
        let rust = "{tool} -C opt-level=3 --edition 2021 --crate-name solution -o {binary} {main}";
        let java = "{tool} -encoding UTF-8 -cp {folder} -d {folder} {sources}";
        let kotlin = "{tool} {sources} -include-runtime -d {folder}/program.jar";
        // Without `-I`, a file in the current folder could take the place of a module that this needs.
        let python = "{tool} -I -X pycache_prefix={folder} -m py_compile {sources}";
        let jvm = "java -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8";
        let run_java = &format!("{jvm} -cp {{folder}} {{class}}");
        let run_jar = &format!("{jvm} -jar {{folder}}/program.jar");
        let (check_js, run_js) = ("{tool} --check {main}", "{tool} --stack-size=131072 {main}");
        let cpp = language("cpp", "cpp cc cxx c++ C", &["g++", "c++", "clang++"], &cpp, "{binary}");
        let c = language("c", "c", &["gcc", "cc", "clang"], &c, "{binary}");
        let python = language("python", "py py3", sys::PYTHON_NAMES, python, "{tool} -B {main}");
        let rust = language("rust", "rs", &["rustc"], rust, "{binary}");
        let go = language("go", "go", &["go"], "{tool} build -o {binary} {sources}", "{binary}");
        let standards = &["-std=gnu++23", "-std=gnu++20", "-std=gnu++17", "-std=gnu++11"];
        Self(vec![
            Language { standards, compiler: Compiler::Gcc, ..cpp },
            Language { standards: &["-std=gnu17", "-std=gnu11"], compiler: Compiler::Gcc, ..c },
            Language { compiler: Compiler::Rustc, ..rust },
            // Go keeps a cache of its own, which knows all that a build has read.
            Language { compiler: Compiler::Unknown, ..go },
            language("java", "java", &["javac"], java, run_java),
            language("kotlin", "kt", &["kotlinc"], kotlin, run_jar),
            Language { kattis_name: "python3".to_owned(), ..python },
            language("python2", "py2", &["python2", "pypy2"], "", "{tool} -B {main}"),
            language("javascript", "js mjs cjs", &["node", "nodejs"], check_js, run_js),
            language("checktestdata", "ctd", &["checktestdata"], "", "{tool} {main}"),
        ])
    }
}

impl Languages {
    /// Changes a language, or adds one.
    pub fn configure(&mut self, name: &str, config: LanguageTable) -> Result<(), String> {
        let mut language = match self.named(name).cloned() {
            Some(language) => language,
            None if config.build.is_none() && config.run.is_none() => {
                let name = quoted(name);
                return Err(format!(
                    "the language {name} is new, so it needs `build`, `run` or both"
                ));
            }
            None => Language {
                extensions: vec![name.into()],
                ..language(name, "", &[], "", "{binary}")
            },
        };
        // A default that only checks the syntax would need an interpreter that `run` no longer uses.
        if language.run[0] == "{tool}" && config.run.is_some() {
            language.build = None;
        }
        language.has_users_build |= config.build.is_some();
        language.build = config.build.or(language.build);
        language.allow_read = config.allow_read;
        language.run = config.run.unwrap_or(language.run);
        let without_dots = |names: Vec<String>| {
            names.iter().map(|it| it.trim().trim_start_matches('.').to_owned()).collect()
        };
        language.extensions = config.extensions.map_or(language.extensions, without_dots);
        self.0.retain(|other| other.name != language.name);
        self.0.insert(0, language);
        Ok(())
    }

    /// A language's name in a Kattis package, or its usual extension, will do as well.
    pub(super) fn named(&self, name: &str) -> Option<&Language> {
        let by_name = self.0.iter().find(|it| it.name == name || it.has_kattis_name(name));
        by_name.or_else(|| self.0.iter().find(|it| it.extensions.iter().any(|own| own == name)))
    }

    pub(super) fn of_file(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let with = |is_same: fn(&str, &str) -> bool| {
            self.0.iter().find(|it| it.extensions.iter().any(|own| is_same(own, extension)))
        };
        with(|a, b| a == b).or_else(|| with(str::eq_ignore_ascii_case))
    }

    pub fn name_for(&self, path: &Path) -> Option<&str> {
        self.of_file(path).map(|language| &*language.name)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.of_file(path).is_some()
    }
}
