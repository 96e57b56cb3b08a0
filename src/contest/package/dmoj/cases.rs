//! A DMOJ problem's tests and batches, and how their points add up.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;
use yaml_rust2::Yaml;

use super::checker::{self, Checker};
use super::data::{DataFiles, list_tests};
use super::{Config, MANIFEST, TEST_KEYS, checked, programs};
use crate::contest::package::yaml::{self, is_given, is_true, items, scalar};
use crate::contest::package::{AnswerSource, GeneratorCall, MOST_TESTS, Package, Test, TestRecipe};
use crate::contest::score::{AfterFailure, Aggregate, Group, Member};
use crate::model::{
    Case, CaseKind, Compare, Expectation, FileForm, PairDetails, ScoreRule, Settings, Text,
};

const GENERATOR_KEYS: &str =
    "source language flags args time_limit memory_limit compiler_time_limit";

/// An entry of `test_cases` or of `pretest_test_cases`.
struct Entry {
    own: Yaml,
    /// The cases of a batch.
    batched: Option<Vec<Yaml>>,
    is_pretest: bool,
}

pub(super) fn read(
    package: &mut Package,
    problem: &Yaml,
    data: &DataFiles,
) -> Result<Group, String> {
    let entries = list_entries(package, problem, data)?;
    let mut reader = Reader { package, data, files_seen: HashSet::new(), installed: None };
    let mut groups = Groups::default();
    for Entry { own, batched, is_pretest } in &entries {
        let batch = batched.as_ref().map(|_| groups.batches + 1);
        let mut members = Vec::new();
        for case in batched.as_deref().unwrap_or(std::slice::from_ref(own)) {
            let config = Config(&[problem, own, case]);
            // DMOJ takes away the points of a batch of pretests too, but its tests keep theirs.
            let points = if *is_pretest && batch.is_none() { 0.0 } else { config.points()? };
            members.push(Member::case(reader.package.tests.len(), points));
            reader.add_test(config, batch, points)?;
        }
        if batch.is_some() {
            groups.add_batch(members, Config(&[problem, own]).get("dependencies"))?;
        } else {
            groups.add_case(members.remove(0), reader.package.tests.len());
        }
    }
    let mut settings = package.tests.iter().flat_map(|test| &test.case).map(|case| case.settings);
    // `stress` compares new inputs' outputs as the whole package does.
    if let Some(first) = settings.next()
        && settings.all(|other| other == first)
    {
        package.settings = first;
    }
    Ok(groups.into_root())
}

fn list_entries(
    package: &mut Package,
    problem: &Yaml,
    data: &DataFiles,
) -> Result<Vec<Entry>, String> {
    let cases = match &problem["test_cases"] {
        Yaml::Array(cases) => cases.clone(),
        formats => {
            let names =
                data.archived_names().ok_or("it has no list of `test_cases`, and no `archive`")?;
            list_tests(formats, &names)?
        }
    };
    if cases.is_empty() {
        return Err("it has no tests".to_owned());
    }
    let pretests = problem["pretest_test_cases"].as_vec().cloned().unwrap_or_default();
    let (pretest_count, mut entries) = (pretests.len(), Vec::new());
    for own in pretests.into_iter().chain(cases) {
        let own = checked(package, own, TEST_KEYS);
        let batched = own["batched"].as_vec().map(|cases| {
            Vec::from_iter(cases.iter().map(|case| checked(package, case.clone(), TEST_KEYS)))
        });
        let is_flat = |cases: &Vec<Yaml>| cases.iter().all(|case| case["batched"].is_badvalue());
        if !own["batched"].is_badvalue()
            && !batched.as_ref().is_some_and(|it| !it.is_empty() && is_flat(it))
        {
            return Err(
                "`batched` must be a list of tests, and batches cannot be nested".to_owned()
            );
        }
        entries.push(Entry { own, batched, is_pretest: entries.len() < pretest_count });
    }
    Ok(entries)
}

struct Reader<'a> {
    package: &'a mut Package,
    data: &'a DataFiles,
    files_seen: HashSet<String>,
    /// The checker of the first test, and the arguments that follow its files.
    installed: Option<(Checker, Vec<String>)>,
}

impl Reader<'_> {
    /// `batch` is the number of the test's batch, from 1.
    fn add_test(
        &mut self,
        config: Config,
        batch: Option<usize>,
        points: f64,
    ) -> Result<(), String> {
        let number = self.package.tests.len() + 1;
        if number > MOST_TESTS {
            return Err(format!("it has more than {MOST_TESTS} tests"));
        }
        if yaml::number(config.get("wall_time_factor")).is_some_and(|factor| factor != 3.0) {
            return Err("only the usual `wall_time_factor` of 3 is supported; remove it".to_owned());
        }
        let is_binary = is_true(config.get("binary_data"));
        let form = if is_binary { FileForm::Raw } else { FileForm::WholeLines };
        let file =
            |key| scalar(config.get(key)).map(|name| self.data.find(self.package, &name, form));
        let (input, answer) = (file("in").transpose()?, file("out").transpose()?);
        let recipe = self.recipe(config, form, input.is_some(), answer.is_some())?;

        let manifest = self.package.show(&self.package.file(MANIFEST));
        let name = input.as_ref().map_or(manifest, |file| file.shown_as.clone());
        let is_unique = input.is_some() && self.files_seen.insert(name.clone());
        let [input, answer] = [input, answer].map(|file| file.map_or(Text::of(""), |it| it.text));
        // A checker gets the output as it is.
        let mut settings = Settings { compare: Some(Compare::Bytes), ..Settings::default() };
        let checker = Checker::of(self.package, config)?;
        let mut helper_args = self.install(&checker)?;
        match &checker {
            Checker::BuiltIn(own) => settings = *own,
            Checker::Bridged(_) => {}
            Checker::Python(file, args) => {
                let mut facts = json!({
                    "point_value": points, "binary_data": is_binary, "problem_id": self.package.name,
                });
                // DMOJ counts pretests after the others, though it runs them first.
                if !is_given(config.get("pretest_test_cases")) {
                    facts["case_position"] = (number - 1).into();
                    facts["batch"] = batch.unwrap_or(0).into();
                }
                helper_args = checker::python_arguments(file, args, facts);
            }
        }
        if settings.compare.and_then(Compare::for_scenario).is_none() {
            checker::keep_from_import(self.package);
        }
        // DMOJ mends the line ends of an input's file, and not those of a generator's output.
        settings.raw_input = recipe.as_ref().is_some_and(TestRecipe::makes_input).then_some(true);
        let score = ScoreRule::AcceptedUpTo(points);
        let output_limit = Some(config.output_limit()?);
        let details = PairDetails { helper_args, score, output_limit, ..Default::default() };
        let kind = CaseKind::Pair(Arc::new(details));
        let case = Case { settings, ..Case::new(kind, input, Expectation::Output(answer)) };
        let stem = batch.map_or(number.to_string(), |batch| format!("batch{batch}/{number}"));
        let test = Test::new(name, stem, Ok(Arc::new(case)));
        let label = (!is_unique).then(|| number.to_string());
        self.package.tests.push(Test { label, recipe: recipe.map(Arc::new), ..test });
        Ok(())
    }

    /// Gives the arguments that follow the checker's files.
    fn install(&mut self, checker: &Checker) -> Result<Vec<String>, String> {
        let (first, args) = match &self.installed {
            Some(installed) => installed,
            None => self.installed.insert((checker.clone(), checker.install(self.package)?)),
        };
        if !checker.shares_program_with(first) {
            return Err(
                "tests that need different programs as checkers are not supported".to_owned()
            );
        }
        Ok(args.clone())
    }

    /// A generator prints the input, and prints the answer to its standard error.
    fn recipe(
        &self,
        config: Config,
        form: FileForm,
        has_input: bool,
        has_answer: bool,
    ) -> Result<Option<TestRecipe>, String> {
        let generator = config.get("generator");
        let (mut args, stdin) =
            (arguments(config.get("generator_args")), scalar(config.get("generator_in")));
        if !is_given(generator) {
            return Ok(None);
        } else if has_input && (!args.is_empty() || stdin.is_some()) {
            return Err("a test has both `in` and a generator's arguments".to_owned());
        } else if has_input && has_answer {
            return Ok(None);
        }
        yaml::check_keys(generator, GENERATOR_KEYS)?;
        let files = if generator.is_hash() { &generator["source"] } else { generator };
        let program =
            programs::helper(self.package, files, &generator["language"], &generator["flags"])?;
        if args.is_empty() {
            args = arguments(&generator["args"]);
        }
        let stdin =
            stdin.map(|name| self.data.find(self.package, &name, FileForm::Raw)).transpose()?;
        let call = GeneratorCall {
            stdin: stdin.map(|file| file.text),
            makes_input: !has_input,
            ..GeneratorCall::new(program, args)
        };
        let answer = if has_answer { AnswerSource::Given } else { AnswerSource::GeneratorErrors };
        Ok(Some(TestRecipe { generator: Some(call), answer, form }))
    }
}

/// DMOJ passes each value as Python prints it.
fn arguments(list: &Yaml) -> Vec<String> {
    let printed = |value: &Yaml| match value {
        Yaml::Boolean(value) => Some(if *value { "True" } else { "False" }.to_owned()),
        _ => scalar(value),
    };
    list.as_vec().map_or_else(|| items(list), |list| list.iter().filter_map(printed).collect())
}

/// The batches, and the runs of single tests between them.
#[derive(Default)]
struct Groups {
    groups: Vec<Group>,
    batches: usize,
    /// The last group takes further single tests.
    is_open: bool,
    /// The last group that is worth nothing. DMOJ stops at a failure there, so all that follow need it.
    gate: Option<String>,
}

fn is_worthless(member: &Member) -> bool {
    member.points() == Some(0.0)
}

impl Groups {
    fn push(&mut self, mut group: Group) {
        group.requires.extend(self.gate.clone());
        if group.members.iter().any(is_worthless) {
            self.gate = Some(group.name.clone());
        }
        self.groups.push(group);
    }

    fn add_batch(&mut self, members: Vec<Member>, dependencies: &Yaml) -> Result<(), String> {
        let mut requires = Vec::new();
        for written in items(dependencies) {
            match written.parse::<usize>() {
                Ok(number @ 1..) if number <= self.batches => {
                    requires.push(format!("batch{number}"))
                }
                _ => return Err("`dependencies` must be the numbers of earlier batches".to_owned()),
            }
        }
        if members.iter().any(|member| member.points() != members[0].points()) {
            return Err(
                "the tests of a batch differ in `points`; state those on the batch".to_owned()
            );
        }
        // Only a failure of its own would stop the rest, and groups cannot tell the two apart.
        if !requires.is_empty() && members.iter().any(is_worthless) {
            return Err("a batch of no points that has `dependencies` is not supported".to_owned());
        }
        self.batches += 1;
        self.is_open = false;
        let name = format!("batch{}", self.batches);
        let (aggregate, after_failure) = (Aggregate::Min, AfterFailure::EarnNothing);
        self.push(Group { name, members, requires, aggregate, after_failure, ..Group::default() });
        Ok(())
    }

    /// `number` is the test's, from 1.
    fn add_case(&mut self, member: Member, number: usize) {
        let is_gate = is_worthless(&member);
        match self.groups.last_mut().filter(|_| self.is_open && !is_gate) {
            Some(run) => {
                run.name = format!("tests{}-{number}", number - run.members.len());
                run.members.push(member);
            }
            None => self.push(Group {
                name: format!("test{number}"),
                members: vec![member],
                ..Group::default()
            }),
        }
        self.is_open = !is_gate;
    }

    fn into_root(mut self) -> Group {
        let members = if self.groups.len() == 1 && self.batches == 0 {
            self.groups.remove(0).members
        } else {
            self.groups.into_iter().map(Member::Group).collect()
        };
        Group { members, ..Group::default() }
    }
}
