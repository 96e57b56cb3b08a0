//! One test of `generators.yaml`: a generator's command, files to copy, or texts that are written out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha512};
use yaml_rust2::Yaml;

use crate::contest::package::kattis::Format;
use crate::contest::package::yaml::{self, entries, is_given, items, number, scalar};
use crate::contest::package::{AnswerSource, GeneratorCall, Package, TestRecipe};
use crate::files::folder_of;
use crate::model::{FileForm, Text};
use crate::text::quoted;

/// A map that has one of these is a test, and any other map is a folder.
const TEST_KEYS: &str = "generate copy count match in ans out yaml hint desc interaction \
    in.statement ans.statement in.download ans.download";

/// BAPCtools allows no more tests than this from one rule.
const MOST_COUNTS: usize = 100;

#[derive(Clone)]
pub(in crate::contest::package::kattis) struct DescribedTest {
    /// Each of these is empty if the recipe makes it.
    pub input: Text,
    pub answer: Text,
    pub recipe: Option<Arc<TestRecipe>>,
    /// What its own `.yaml` file would hold.
    pub settings: Yaml,
    /// Its path in the folder that describes it. Other folders may include it.
    pub(super) origin: PathBuf,
    pub(super) guessed_solution: Option<PathBuf>,
}

/// What a test takes from the nearest folder that gives it.
#[derive(Clone, Default)]
pub(super) struct Defaults {
    /// It is empty if no solution is to be run.
    solution: Option<String>,
    salt: String,
    tries: u32,
}

impl Defaults {
    pub fn with(&self, map: &Yaml) -> Self {
        let solution = &map["solution"];
        let own = (!solution.is_badvalue()).then(|| scalar(solution).unwrap_or_default());
        Self {
            solution: own.or(self.solution.clone()),
            salt: scalar(&map["random_salt"]).unwrap_or(self.salt.clone()),
            tries: number(&map["retries"]).map_or(self.tries, |tries| tries as u32),
        }
    }
}

pub(super) fn is_test(member: &Yaml) -> bool {
    matches!(member, Yaml::String(_) | Yaml::Null)
        || entries(member).any(|(key, _)| yaml::is_among(&key, TEST_KEYS))
}

/// The values of `{count}`, from a number, a list or a range such as `1..=3`.
pub(super) fn counts(rule: &Yaml) -> Result<Vec<i64>, String> {
    let up_to = |first: i64, last: i64| Vec::from_iter((first..=last).take(MOST_COUNTS + 1));
    let counts = match &rule["count"] {
        Yaml::BadValue | Yaml::Null => Some(vec![1]),
        Yaml::Integer(count) => Some(up_to(1, *count)),
        Yaml::Array(counts) => counts.iter().map(Yaml::as_i64).collect(),
        range => range.as_str().and_then(|range| {
            let (first, last) = range.split_once("..=")?;
            Some(up_to(first.parse().ok()?, last.parse().ok()?))
        }),
    };
    let counts = counts.filter(|counts| (1..=MOST_COUNTS).contains(&counts.len()));
    counts.ok_or(format!("a `count` must give from 1 to {MOST_COUNTS} whole numbers"))
}

/// The seed that BAPCtools gives, so that both tools make the same test.
fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let count = if count == 1 { String::new() } else { format!(":{}", i128::from(count) - 1) };
    let digest: [u8; 64] = Sha512::digest(format!("{salt}{count}{}", command.trim())).into();
    let [.., a, b, c, d] = digest;
    u32::from_be_bytes([a, b, c, d]) % (1 << 31)
}

/// The word with a number in place of `{seed}`, or of a numbered form such as `{seed:2}`.
fn with_seed(word: &str, seed: u32) -> String {
    let filled = word.split_once("{seed").and_then(|(before, rest)| {
        let (number, after) = rest.split_once('}')?;
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        (number.is_empty() || is_number(number.strip_prefix(':')?))
            .then(|| format!("{before}{seed}{after}"))
    });
    filled.unwrap_or(word.to_owned())
}

pub(super) struct RuleReader<'a> {
    pub package: &'a Package,
    pub format: &'a Format,
    /// The generators that are made of several files.
    pub generators: &'a Yaml,
    /// It makes the answers where the file names no `solution`.
    pub usual_solution: Option<PathBuf>,
}

impl RuleReader<'_> {
    /// `None` for a sample that is only shown in the statement. An error speaks of the test.
    pub fn read(
        &self,
        rule: &Yaml,
        count: i64,
        path: &Path,
        above: &Defaults,
    ) -> Result<Option<DescribedTest>, String> {
        let keys = format!("{TEST_KEYS} solution random_salt retries type visualizer");
        yaml::check_keys(rule, &keys).map_err(|why| format!("is broken: {why}"))?;
        let inherited = above.with(rule);
        let (command, copy) = match rule {
            Yaml::String(text) if text.ends_with(".in") => (None, Some(text.clone())),
            Yaml::String(text) => (Some(text.clone()), None),
            _ => (scalar(&rule["generate"]), scalar(&rule["copy"])),
        };
        let copied_stem = match copy {
            Some(name) => Some(self.in_generators(name.trim_end_matches(".in"))?),
            // An older version lets a bare name stand for files that are kept in `data/`.
            None if rule.is_null() => Some(path.with_extension("")),
            None => None,
        };
        let copied = |extension: &str| {
            let mut file = copied_stem.clone()?.into_os_string();
            file.push(format!(".{extension}"));
            Some(PathBuf::from(file)).filter(|file| file.is_file())
        };
        let given = |extension: &str| match &rule[extension] {
            Yaml::String(text) if text.is_empty() || text.ends_with('\n') => {
                Ok(Some(Text::of(&**text)))
            }
            Yaml::String(text) => Ok(Some(Text::of(format!("{text}\n")))),
            value if is_given(value) => Err(format!("needs quotes around its `{extension}`")),
            _ => Ok(copied(extension).map(|file| self.package.text_of(&file, FileForm::Raw))),
        };
        let (input, answer) = (given("in")?, given("ans")?);
        let command = command.map(|it| it.replace("{count}", &count.to_string()));
        let call = command.map(|it| self.call(&it, count, &inherited)).transpose()?;
        if input.is_none() && call.is_none() {
            let is_shown = |key: &&str| is_given(&rule[*key]) || copied(key).is_some();
            let is_only_shown = ["in.statement", "interaction"].iter().any(is_shown);
            return if is_only_shown { Ok(None) } else { Err("has no input".to_owned()) };
        }
        let source =
            if answer.is_some() { AnswerSource::Given } else { self.answer_source(&inherited)? };
        let guessed_solution = match (&source, &inherited.solution) {
            (AnswerSource::Solution(sources), None) => Some(sources.path.clone()),
            _ => None,
        };
        let is_whole = input.is_some() && answer.is_some();
        let settings = match copied("yaml") {
            Some(file) if !is_given(&rule["yaml"]) => {
                yaml::read(self.package, &file).map_err(|error| format!("is broken: {error}"))?
            }
            _ => rule["yaml"].clone(),
        };
        // The settings that the rule gives take the place of any that its generator writes.
        let settings_file = (!is_given(&settings)).then_some("testcase.yaml");
        let makes_input = input.is_none();
        let generator = call.map(|call| GeneratorCall { makes_input, settings_file, ..call });
        let recipe = TestRecipe { generator, answer: source, form: FileForm::AnyText };
        Ok(Some(DescribedTest {
            input: input.unwrap_or(Text::of("")),
            answer: answer.unwrap_or(Text::of("")),
            recipe: (!is_whole).then(|| Arc::new(recipe)),
            settings,
            origin: path.to_owned(),
            guessed_solution,
        }))
    }

    fn in_generators(&self, name: &str) -> Result<PathBuf, String> {
        let path = self.package.inside(&format!("generators/{name}"));
        path.map_err(|why| format!("is broken: {why}"))
    }

    fn call(
        &self,
        command: &str,
        count: i64,
        inherited: &Defaults,
    ) -> Result<GeneratorCall, String> {
        let words = shlex::split(command).unwrap_or_default();
        let (name, args) = words.split_first().ok_or("has no command that can be read")?;
        let names = Some(items(&self.generators[&**name])).filter(|names| !names.is_empty());
        let names = names.unwrap_or(vec![name.clone()]);
        let mut files =
            names.iter().map(|it| self.in_generators(it)).collect::<Result<Vec<_>, _>>()?;
        if !files.iter().all(|file| file.exists()) {
            return Err(format!("needs the generator {}, which is missing", quoted(name)));
        }
        let mut program = self.package.program(files.remove(0));
        program.allows_scripts = true;
        if !files.is_empty() {
            program.entry_point = program.path.file_stem().map(|stem| stem.display().to_string());
        }
        program.additions.header_folders =
            files.iter().map(|file| folder_of(file).to_owned()).collect();
        program.companions = files;
        let first_seed = seed(&inherited.salt, count, command);
        let tries = (0..inherited.tries.clamp(1, 1000)).map(|retry| {
            let seed = (first_seed + retry) % (1 << 31);
            args.iter().map(|word| with_seed(&word.replace("{name}", "testcase"), seed)).collect()
        });
        Ok(GeneratorCall {
            tries: tries.collect(),
            input_files: vec!["testcase.in".to_owned()],
            answer_file: Some("testcase.ans"),
            ..GeneratorCall::new(program, Vec::new())
        })
    }

    fn answer_source(&self, inherited: &Defaults) -> Result<AnswerSource, String> {
        if !self.format.has_answers {
            return Ok(AnswerSource::Empty);
        }
        let path = match inherited.solution.as_deref().map(str::trim) {
            Some("") => None,
            Some(name) => {
                let path =
                    self.package.inside(name.trim_start_matches('/')).ok().filter(|it| it.exists());
                Some(path.ok_or(format!("needs the solution {}, which is missing", quoted(name)))?)
            }
            None => self.usual_solution.clone(),
        };
        let sources = path.map(|path| self.package.solution(path));
        Ok(sources.map_or(AnswerSource::Nothing, |it| AnswerSource::Solution(Box::new(it))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is `int(hashlib.sha512(text).hexdigest(), 16) % 2**31` in Python, for the texts
    /// `g.py {seed}` and `salt:2g.py {seed}`.
    #[test]
    fn seeds_are_those_of_bapctools() {
        assert_eq!(
            [seed("", 1, " g.py {seed} "), seed("salt", 3, "g.py {seed}")],
            [522329072, 382941397]
        );
    }
}
