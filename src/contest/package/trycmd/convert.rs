//! Writes one trycmd case as a scenario, with its side files and its folders.

use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

use toml_writer::ToTomlKey;

use super::keys::{Args, Bin, Status, TrycmdKeys};
use crate::compare::is_binary;
use crate::contest::package::import::{NewFile, with_extension};
use crate::files::{self, KEEP_FILE, Node, Tree, folder_of, name_of};
use crate::model::Placeholders;
use crate::scenario::{list_value, text_value, word_value};
use crate::sys;
use crate::text::{BOM, parse_time, quoted};

pub(super) struct TrycmdCase {
    pub path: PathBuf,
    pub name: String,
    pub stem: String,
    pub keys: TrycmdKeys,
    pub problem: String,
    /// The project's root, with links resolved.
    pub root: PathBuf,
}

/// The folder that a case starts with, and its working folder within that.
struct Start {
    base: PathBuf,
    cwd: PathBuf,
}

/// Whether a text or a folder goes to the program, or is compared with what that leaves.
#[derive(Clone, Copy)]
enum Purpose {
    Given,
    Expected,
}

/// A scenario that is being written.
struct Rendered<'a> {
    stem: &'a Path,
    toml: String,
    files: Vec<NewFile>,
    /// What takes the place of trycmd's `[ROOT]`, which is the case's own folder.
    root_word: Option<&'static str>,
}

impl TrycmdCase {
    /// trycmd looks for a sibling file only if the case has no text of its own.
    fn has_stream(&self, text: &Option<String>, extension: &str) -> bool {
        text.is_some() || self.path.with_extension(extension).exists()
    }

    pub fn checks_output(&self) -> bool {
        self.has_stream(&self.keys.stdout, "stdout")
    }

    pub fn checks_files(&self) -> bool {
        self.keys.fs.sandbox != Some(false) && self.path.with_extension("out").is_dir()
    }

    /// What the scenario cannot say.
    pub fn losses(&self) -> Vec<String> {
        let keys = &self.keys;
        let mut losses = Vec::from_iter(
            keys.unknown()
                .map(|key| format!("the key {}, which trycmd does not know either", quoted(key))),
        );
        if keys.env.inherit == Some(false) {
            losses.push("`env.inherit = false`; list the variables that must go in `env`, each with `false`".to_owned());
        }
        if keys.timeout.as_ref().is_some_and(|it| parse_time(it).is_err()) {
            losses.push("its `timeout`, which is no time limit that casebook can read".to_owned());
        }
        let stderr = keys
            .stderr
            .clone()
            .or_else(|| files::read_text(&self.path.with_extension("stderr")).ok());
        if keys.stderr_to_stdout && stderr.is_some_and(|text| !text.is_empty()) {
            losses.push("its standard error, which `stderr-to-stdout` leaves empty".to_owned());
        }
        losses
    }

    fn start(&self) -> Result<Option<Start>, String> {
        let beside = |path: &PathBuf| folder_of(&self.path).join(path);
        let (cwd, own) = (self.keys.fs.cwd.as_ref().map(beside), self.path.with_extension("in"));
        let Some(base) =
            self.keys.fs.base.as_ref().map(beside).or(own.exists().then_some(own)).or(cwd.clone())
        else {
            return Ok(None);
        };
        let resolve = |path: &Path| {
            sys::resolve(path).map_err(|error| format!("cannot open {}: {error}", name_of(path)))
        };
        let (cwd, base) = (resolve(cwd.as_ref().unwrap_or(&base))?, resolve(&base)?);
        if cwd == self.root && !self.is_in_sandbox() {
            return Ok(None);
        }
        let cwd =
            cwd.strip_prefix(&base).map_err(|_| "`fs.cwd` is not within `fs.base`")?.to_owned();
        Ok(Some(Start { base, cwd }))
    }

    fn is_in_sandbox(&self) -> bool {
        self.keys.fs.sandbox == Some(true) || self.checks_files()
    }

    fn add_command(&self, out: &mut Rendered) -> Result<(), String> {
        let keys = &self.keys;
        out.line("problem", word_value(&self.problem));
        if matches!(keys.status, Some(Status::Skipped)) || matches!(keys.bin, Some(Bin::Ignore)) {
            out.line("skip", word_value("trycmd skipped it"));
        }
        let args = match &keys.args {
            Some(Args::Joined(text)) => {
                shlex::split(text).ok_or("`args` has a quote that is not closed")?
            }
            Some(Args::Split(words)) => words.clone(),
            None => Vec::new(),
        };
        out.line("args", list_value(args));
        let removed = keys
            .env
            .remove
            .iter()
            .filter(|name| !keys.env.add.contains_key(*name))
            .map(|name| (name, "false".to_owned()));
        let variables =
            keys.env.add.iter().map(|(name, value)| (name, word_value(value))).chain(removed);
        let variables = Vec::from_iter(
            variables.map(|(name, value)| format!("{} = {value}", name.to_toml_key())),
        );
        if !variables.is_empty() {
            out.line("env", format_args!("{{ {} }}", variables.join(", ")));
        }
        if let Some(time) = keys.timeout.as_ref().filter(|it| parse_time(it).is_ok()) {
            out.line("time_limit", word_value(time));
        }
        match keys.status {
            Some(Status::Failed) => out.line("exit_code", "\"failed\""),
            Some(Status::Interrupted) => out.line("exit_code", "\"interrupted\""),
            Some(Status::Code(code)) if code != 0 => out.line("exit_code", code),
            _ => {}
        }
        Ok(())
    }

    fn add_folders(&self, out: &mut Rendered) -> Result<(), String> {
        match self.start()? {
            Some(Start { base, cwd }) => {
                let is_below = !cwd.as_os_str().is_empty();
                out.add_folder(Purpose::Given, &base)?;
                out.root_word = Some(if is_below { Placeholders::CASE_ROOT } else { "[CWD]" });
                if is_below {
                    out.line("cwd", word_value(&name_of(&cwd)));
                }
            }
            None if self.is_in_sandbox() => {
                out.line("files", "{}");
                out.root_word = Some("[CWD]");
            }
            None => {}
        }
        if self.checks_files() {
            out.add_folder(Purpose::Expected, &self.path.with_extension("out"))?;
        }
        Ok(())
    }

    fn add_streams(&self, out: &mut Rendered) -> Result<(), String> {
        let keys = &self.keys;
        let compare = if keys.binary && self.checks_output() { "bytes" } else { "trycmd" };
        out.line("compare", word_value(compare));
        if keys.stderr_to_stdout {
            out.line("merge_stderr", true);
        }
        let has_input_file = self.path.with_extension("stdin").exists();
        let stdin = keys.stdin.as_deref().filter(|it| !it.is_empty() || has_input_file);
        let input = self.add_stream(out, Purpose::Given, "input", stdin, "stdin")?;
        if input.contains(&b'\r') || input.starts_with(BOM.as_bytes()) || is_binary(&input) {
            out.line("raw_input", true);
        }
        if self.checks_output() {
            self.add_stream(out, Purpose::Expected, "expected", keys.stdout.as_deref(), "stdout")?;
        } else {
            out.line("expected", "\"...\"  # any output");
        }
        if !keys.stderr_to_stdout {
            self.add_stream(
                out,
                Purpose::Expected,
                "expected_stderr",
                keys.stderr.as_deref(),
                "stderr",
            )?;
        }
        Ok(())
    }

    /// A text stays in the scenario, and a sibling file stays a side file. This gives its content.
    fn add_stream(
        &self,
        out: &mut Rendered,
        purpose: Purpose,
        key: &str,
        text: Option<&str>,
        extension: &str,
    ) -> Result<Vec<u8>, String> {
        let sibling = self.path.with_extension(extension);
        let content = match text {
            Some(text) => text.into(),
            None if sibling.exists() => files::read_bytes(&sibling)
                .map_err(|error| format!("cannot read {}: {error}", name_of(&sibling)))?,
            None => return Ok(Vec::new()),
        };
        let content = out.adapted(purpose, content);
        if text.is_some() {
            out.line(key, text_value(&String::from_utf8_lossy(&content), "\n"));
        } else {
            let path = out.name_side_file(&format!("{key}_file"), extension);
            out.files.push(NewFile::plain(path, content.clone()));
        }
        Ok(content)
    }

    pub fn render(&self, stem: &Path) -> Result<Vec<NewFile>, String> {
        let mut out = Rendered { stem, toml: String::new(), files: Vec::new(), root_word: None };
        self.add_command(&mut out)?;
        self.add_folders(&mut out)?;
        self.add_streams(&mut out)?;
        out.files.push(NewFile::plain(with_extension(stem, "toml"), out.toml));
        Ok(out.files)
    }
}

impl Rendered<'_> {
    fn line(&mut self, key: &str, value: impl Display) {
        let _ = writeln!(self.toml, "{key} = {value}");
    }

    /// Gives the path that the key then stands for.
    fn name_side_file(&mut self, key: &str, extension: &str) -> PathBuf {
        let path = with_extension(self.stem, extension);
        self.line(key, word_value(&path.file_name().unwrap_or_default().to_string_lossy()));
        path
    }

    /// `[ROOT]` is a placeholder only in what is expected.
    fn adapted(&self, purpose: Purpose, content: Vec<u8>) -> Vec<u8> {
        match (purpose, self.root_word, str::from_utf8(&content)) {
            (Purpose::Expected, Some(word), Ok(text)) => text.replace("[ROOT]", word).into(),
            _ => content,
        }
    }

    fn add_folder(&mut self, purpose: Purpose, source: &Path) -> Result<(), String> {
        let (key, extension) = match purpose {
            Purpose::Given => ("files", "in"),
            Purpose::Expected => ("expected_files", "out"),
        };
        let (folder, mut tree) = (self.name_side_file(key, extension), Tree::default());
        let read = sys::resolve(source).map_err(|error| error.to_string()).and_then(|it| {
            tree.insert_from("".as_ref(), &it, true).map_err(|error| error.to_string())
        });
        read.map_err(|why| format!("cannot read {}: {why}", name_of(source)))?;
        let mut nodes = std::iter::once((Path::new(""), &Node::Folder))
            .chain(tree.iter().map(|(path, node)| (&**path, node)))
            .peekable();
        while let Some((inner, node)) = nodes.next() {
            let path = folder.join(inner);
            self.files.push(match *node {
                Node::File { ref content, is_executable } => {
                    let content = self.adapted(purpose, content.to_vec()).into();
                    NewFile { path, node: Node::File { content, is_executable } }
                }
                Node::Link(_) => NewFile { path, node: node.clone() },
                _ if nodes.peek().is_some_and(|(next, _)| next.starts_with(inner)) => continue,
                _ => NewFile::plain(path.join(KEEP_FILE), ""),
            });
        }
        Ok(())
    }
}
