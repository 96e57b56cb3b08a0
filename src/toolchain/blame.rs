//! Decides whether a failed build is the fault of the program or of the machine.

use std::fs;

use memchr::memmem;

use super::Sources;
use super::compile::Compilation;
use crate::exec::{BuildError, Worker, failure_of};
use crate::files::name_of;
use crate::model::{Ending, Execution};
use crate::sys::temporary_folder;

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
    let machine_at_fault = |execution| {
        let what = format!("{name} cannot be built, through no fault of its own: the compiler");
        BuildError::Toolchain(failure_of(&what, execution))
    };
    if matches!(execution.ending, Ending::NotRun(_)) || names_the_machine(compilation, execution) {
        return machine_at_fault(execution);
    }
    match build_empty_program(compilation, worker) {
        Err(error) => error,
        Ok(Some(other)) if !other.succeeded() => machine_at_fault(&other),
        Ok(_) => {
            let what = format!("{name} does not compile: the compiler");
            BuildError::Failed(failure_of(&what, execution))
        }
    }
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

/// A toolchain that cannot build a program which does nothing is broken. `None` if the command is
/// the user's own, which may need more of a program than that.
fn build_empty_program(
    compilation: &Compilation,
    worker: &mut Worker,
) -> Result<Option<Execution>, BuildError> {
    let Some(language) = compilation.files.language.filter(|it| !it.has_users_build) else {
        return Ok(None);
    };
    let (extension, text) = match &*language.name {
        "c" | "cpp" => (&*language.name, "#include <stdio.h>\nint main(void) { return 0; }"),
        "rust" => ("rs", "fn main() {}"),
        "go" => ("go", "package main\nfunc main() {}"),
        "java" => ("java", "class Empty {}"),
        "kotlin" => ("kt", "fun main() {}"),
        "python" => ("py", ""),
        "javascript" => ("js", ""),
        _ => return Ok(None),
    };
    let folder = temporary_folder()?;
    let mut sources = Sources {
        path: folder.path().join(format!("empty.{extension}")),
        language: Some(language.name.clone()),
        ..Sources::default()
    };
    sources.compiler.preferred_tool = compilation.sources.compiler.preferred_tool;
    fs::write(&sources.path, text)?;
    let empty = Compilation::plan(compilation.toolchain, worker, &sources)?;
    Ok(Some(empty.compile(worker, folder.path())?.execution))
}
