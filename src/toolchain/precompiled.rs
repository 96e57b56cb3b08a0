//! A precompiled `<bits/stdc++.h>`, which is most of the time that a contest solution takes to build.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::BUILD_LIMITS;
use super::compile::Compilation;
use crate::exec::{Program, Task, Word, Worker};
use crate::sys::Lock;
use crate::text::{BOM, fingerprint};

pub(super) const HEADER: &str = "bits/stdc++.h";
/// The file that is precompiled. It has any pragmas, and then includes the header.
const WITH_PRAGMAS: &str = "all.h";

/// The source still has its own pragmas, so each is read twice. These are written without spaces.
const REPEATABLE_PRAGMAS: [&str; 4] =
    ["#pragmaGCCoptimize", "#pragmaGCCtarget", "#pragmaGCCdiagnosticignored", "#pragmacomment"];

/// Making it takes about as long as this many builds would save, so it is made for the next one.
const BUILDS_BEFORE_IT_PAYS: u64 = 3;

/// The `#pragma` lines that a source starts with, if nothing else comes before it includes the header.
pub(super) fn leading_pragmas(source: &str) -> Option<String> {
    let (mut rest, mut pragmas) = (source.trim_start_matches(BOM), String::new());
    loop {
        rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
            continue;
        }
        let (line, after) = rest.split_once('\n')?;
        let dense: String = line.split_whitespace().collect();
        let is_pragma = REPEATABLE_PRAGMAS.iter().any(|it| dense.starts_with(it));
        // The first two could carry the line on into the next, and to GCC a lone CR starts another.
        if dense.ends_with('\\')
            || (is_pragma && dense.contains("/*"))
            || line.trim_end().contains('\r')
        {
            return None;
        } else if dense.starts_with(&format!("#include<{HEADER}>"))
            || dense.starts_with(&format!("#include\"{HEADER}\""))
        {
            return Some(pragmas);
        } else if is_pragma {
            pragmas += &format!("{}\n", line.trim_end());
        } else if !dense.starts_with("//") {
            return None;
        }
        rest = after;
    }
}

/// The options that make a build use the header that has been precompiled into this folder.
///
/// GCC checks that a precompiled header suits a build, and otherwise reads the real one. It uses none
/// that comes after a `#pragma GCC` line, and such a line changes the library's code. So `pragmas` are
/// compiled into the header, and that is included ahead of the source.
pub(super) fn options_to_use(folder: &Path, pragmas: &str) -> [OsString; 2] {
    if pragmas.is_empty() {
        ["-I".into(), folder.into()]
    } else {
        ["-include".into(), folder.join(WITH_PRAGMAS).into()]
    }
}

/// The folder of the precompiled header, once that is worth making. `options` are the compiler and the
/// flags that come before the sources.
pub(super) fn precompile(
    compilation: &Compilation,
    worker: &mut Worker,
    options: &[OsString],
    compiler: &str,
    pragmas: &str,
) -> Option<PathBuf> {
    let toolchain = compilation.toolchain;
    let words = options.iter().map(|word| word.as_encoded_bytes());
    let key = fingerprint(words.chain([compiler.as_bytes(), pragmas.as_bytes()]));
    let cache = toolchain.cache().ok()?;
    // While one core makes it, the others do better to go on building without it.
    let entry = cache.entry_with(&key, Lock::ExclusiveIfFree).ok()?;
    if let Some(outcome) = entry.completed() {
        return (outcome == b"made").then_some(entry.folder);
    }
    let uses = cache.folder.join(format!("{key}.uses"));
    let mut uses = fs::File::options().create(true).append(true).open(uses).ok()?;
    if uses.metadata().ok()?.len() + toolchain.builds_waiting.load(Relaxed) < BUILDS_BEFORE_IT_PAYS
    {
        let _ = uses.write_all(b".");
        return None;
    }
    toolchain.announce(&format!("<{HEADER}>, once, to make later builds quicker"));
    entry.begin().ok()?;
    let source = entry.folder.join(WITH_PRAGMAS);
    fs::write(&source, format!("{pragmas}#include <{HEADER}>\n")).ok()?;
    let header = if pragmas.is_empty() { entry.folder.join(HEADER) } else { source.clone() };
    if pragmas.is_empty() {
        fs::create_dir_all(header.parent()?).ok()?;
        // Where the precompiled form cannot be used, as on a second inclusion, this leads to the real one.
        let onward = format!("#pragma GCC system_header\n#include_next <{HEADER}>\n");
        fs::write(&header, onward).ok()?;
    }
    // Without `-c`, an earlier `-x c++` among the options would make GCC link as well, and fail.
    let mut args = ["-c", "-x", "c++-header"].map(OsString::from).to_vec();
    args.extend([source.into(), "-o".into(), header.with_extension("h.gch").into()]);
    let mut compile =
        Program::new("the compiler", options.iter().map(Word::from).collect(), &toolchain.root);
    compile.access = compilation.tool_access(Task::Build).map(Arc::new);
    compile.change_access(|access| access.allow_writing(&entry.folder));
    let is_made =
        worker.run_helper(&compile, &args, &Default::default(), BUILD_LIMITS).ok()?.succeeded();
    entry.complete(if is_made { b"made" } else { b"failed" }).ok()?;
    is_made.then_some(entry.folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pragmas_are_precompiled_only_if_nothing_else_comes_before_the_header() {
        let pragma = "#pragma GCC optimize(\"O3\")\n";
        let before = |start: &str| leading_pragmas(&format!("{start} #include <{HEADER}>\r\n"));
        assert_eq!(before(&format!("\u{feff}/* a\n b */ // c\n\n{pragma}")).unwrap(), pragma);
        assert_eq!(before(&format!("// {pragma}")).unwrap(), "");
        for other in [
            "#define int long\n",
            "#pragma GCC push_options\n",
            "// c \\\n",
            "#if 0\n",
            "#pragma GCC target(\"avx\")\r#include \"a\"\n",
        ] {
            assert_eq!(before(&format!("{other}{pragma}")), None);
        }
    }
}
