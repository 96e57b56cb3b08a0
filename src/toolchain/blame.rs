//! Decides whether a failed build is the fault of the program or of the machine.

use std::collections::hash_map::Entry;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::compile::Compilation;
use super::dependencies::places_searched;
use super::tools::Tool;
use super::{Sources, imported_words};
use crate::exec::{
    Author, BuildError, Program, Task, Worker, failure_of, hint_on_refusal, shell_word,
};
use crate::files::{name_of, read_text};
use crate::model::{Ending, Execution, Limits};
use crate::sys::{locked, temporary_folder};

/// What compilers and linkers print when the machine has let them down.
const SIGNS_OF_MACHINE: [&str; 5] = [
    "no space left on device",
    "not enough space on the disk",
    "disk quota exceeded",
    "file size limit exceeded",
    "killed signal terminated program",
];

/// The error for a compiler that has not succeeded.
pub(super) fn blame(
    compilation: &Compilation,
    worker: &mut Worker,
    execution: &Execution,
) -> BuildError {
    let name = name_of(&compilation.sources.path);
    let compiler = compilation.build_tool.as_ref();
    let blameless = format!("{name} cannot be built, through no fault of its own");
    // Advice comes only from a run on casebook's own source, so that no stranger can choose it.
    let machine_at_fault = |execution| {
        let advice = advice_on_sandbox(compilation, compiler, execution).unwrap_or_default();
        BuildError::Toolchain(failure_of(&format!("{blameless}: {advice}the compiler"), execution))
    };
    if matches!(execution.ending, Ending::NotRun(_)) {
        return machine_at_fault(execution);
    } else if names_the_machine(compilation, execution) {
        return BuildError::Toolchain(failure_of(&format!("{blameless}: the compiler"), execution));
    }
    // A command that is the user's own may need more of a program than that it is empty.
    let is_built_in = compilation.files.language.is_some_and(|it| !it.has_users_build);
    let trial = if is_built_in || compilation.sandbox.is_some() {
        try_empty_program(compilation, worker, Task::Build)
    } else {
        Ok(None)
    };
    match trial {
        Err(error) => error,
        Ok(Some(empty)) if !empty.succeeded() && (is_built_in || was_refused(&empty)) => {
            machine_at_fault(&empty)
        }
        Ok(_) => {
            let what = format!("{name} does not compile: the compiler");
            let hint = compilation.sandbox.and_then(|_| hint_on_refusal(&execution.build_log()));
            let hint = hint.map(|hint| format!("\n{hint}")).unwrap_or_default();
            BuildError::Failed(failure_of(&what, execution) + &hint)
        }
    }
}

/// Fails if the language's interpreter does not start in the sandbox, which would otherwise look like
/// a crash of every program. One that has just checked a program's syntax has started already.
pub(super) fn check_interpreter(
    compilation: &Compilation,
    worker: &mut Worker,
) -> Result<(), BuildError> {
    let Compilation { toolchain, files, build_tool, interpreter, sandbox, .. } = compilation;
    let (Some(language), Some(interpreter), Some(_)) = (files.language, interpreter, sandbox)
    else {
        return Ok(());
    };
    if build_tool.as_ref().is_some_and(|it| it.identity == interpreter.identity) {
        return Ok(());
    }
    let mut tried = locked(&toolchain.interpreters_tried);
    let fault = match tried.entry(language.name.clone()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(unknown) => {
            let run = try_empty_program(compilation, worker, Task::Run)?;
            unknown.insert(run.filter(was_refused).map(|run| {
                let advice = advice_on_sandbox(compilation, Some(interpreter), &run);
                let (name, advice) = (&language.name, advice.unwrap_or_default());
                failure_of(
                    &format!("no program in {name} can be run: {advice}its interpreter"),
                    &run,
                )
            }))
        }
    };
    fault.clone().map_or(Ok(()), |why| Err(BuildError::Toolchain(why)))
}

/// Fails if the program uses a library that one of the user's variables points at, and that the sandbox
/// keeps from it. A teacher may have told the class to use that.
pub(super) fn check_libraries(compilation: &Compilation) -> Result<(), BuildError> {
    let Compilation { files, sources, sandbox, .. } = compilation;
    if sandbox.is_none_or(|sandbox| sandbox.author == Author::User) {
        return Ok(());
    }
    let (Some(access), Some(language)) = (compilation.tool_access(Task::Build), files.language)
    else {
        return Ok(());
    };
    let is_own = |path: &Path| files.files.keys().any(|own| own.file_name() == path.file_name());
    for folder in &access.closed_libraries {
        for file in
            files.compiled(&compilation.toolchain.languages).iter().map(|it| &files.files[*it])
        {
            let mut wanted = places_searched(file, std::slice::from_ref(folder));
            for name in imported_words(&read_text(file).unwrap_or_default(), &[]) {
                let module = folder.join(name);
                wanted.extend(language.extensions.iter().map(|it| module.with_extension(it)));
                wanted.push(module);
            }
            let is_library = |it: &&PathBuf| it.starts_with(folder) && *it != folder && it.exists();
            // Neither an answer nor a classmate's file could be had with the flag.
            let is_wanted = |it: &&PathBuf| is_library(it) && !is_own(it) && !access.is_hidden(it);
            if let Some(library) = wanted.iter().find(is_wanted) {
                let (name, library) = (name_of(&sources.path), name_of(library));
                let flag = format!("--allow-read {}", shell_word(name_of(folder)));
                return Err(BuildError::Toolchain(format!(
                    "{name} uses {library}, which the sandbox keeps from it; add `{flag}`"
                )));
            }
        }
    }
    Ok(())
}

fn was_refused(execution: &Execution) -> bool {
    execution.could_not_start()
        || (!execution.succeeded() && hint_on_refusal(&execution.build_log()).is_some())
}

/// The start of a sentence about a tool that has failed, if the sandbox may be the cause.
fn advice_on_sandbox(
    compilation: &Compilation,
    tool: Option<&Tool>,
    failure: &Execution,
) -> Option<String> {
    let access = compilation.tool_access(Task::Run).filter(|_| was_refused(failure))?;
    let flag = access.flag_for(&tool?.path, &failure.build_log());
    Some(format!("the sandbox needs `{flag}`, as without that "))
}

/// A compiler quotes the lines that it refuses, so words that a source holds prove nothing.
fn names_the_machine(compilation: &Compilation, execution: &Execution) -> bool {
    let holds = |text: &[u8], sign: &str| memmem::find(text, sign.as_bytes()).is_some();
    let is_quoted = |sign| {
        let mut sources = compilation.files.files.values().flat_map(fs::read);
        sources.any(|source| holds(&source.to_ascii_lowercase(), sign))
    };
    let said = execution.both_streams().to_ascii_lowercase();
    SIGNS_OF_MACHINE.into_iter().any(|sign| holds(&said, sign) && !is_quoted(sign))
}

/// Builds a program that does nothing, and for [`Task::Run`] runs it too. A toolchain that fails on
/// that is broken. `None` if there is no such program to try.
fn try_empty_program(
    compilation: &Compilation,
    worker: &mut Worker,
    task: Task,
) -> Result<Option<Execution>, BuildError> {
    let Some(language) = compilation.files.language else { return Ok(None) };
    let text = match &*language.name {
        "c" | "cpp" => "#include <stdio.h>\nint main(void) { return 0; }",
        "rust" => "fn main() {}",
        "go" => "package main\nfunc main() {}",
        "java" => "class Empty { public static void main(String[] args) {} }",
        "kotlin" => "fun main() {}",
        _ => "",
    };
    let (folder, extension) =
        (temporary_folder()?, language.extensions.first().map_or("", String::as_str));
    let mut sources = Sources {
        path: folder.path().join("empty").with_extension(extension),
        language: Some(language.name.clone()),
        ..Sources::default()
    };
    sources.compiler.preferred_tool = compilation.sources.compiler.preferred_tool;
    fs::write(&sources.path, text)?;
    let empty = Compilation::plan(compilation.toolchain, worker, &sources, compilation.sandbox)?;
    let build = empty.compile(worker, folder.path())?.execution;
    if task == Task::Build {
        return Ok(Some(build));
    }
    let Some(words) =
        build.succeeded().then(|| empty.run_words(worker, folder.path()).ok()).flatten()
    else {
        return Ok(None);
    };
    let mut program = Program::new(words[0].text().to_string_lossy(), words.clone(), folder.path());
    program.access = empty.run_access(folder.path()).map(Arc::new);
    Ok(Some(worker.run_helper(&program, &[""; 0], &Default::default(), Limits::HELPER)?))
}
