//! Builds a solution so that it reports its own faults.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compiler::is_gcc;
use super::fault_report::FaultReportReader;
use crate::exec::Program;

const WARNINGS: &str = "-Wall -Wextra -Wshadow -Wno-sign-compare -Wno-unused-result";
/// The second macro does for Clang's library what the first does for GCC's.
const CHECKED_CONTAINERS: &str =
    "-D_GLIBCXX_DEBUG -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG";
const SANITIZERS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";
/// This needs no library, so it also works with MinGW, but it cannot say where a fault is.
const TRAPS: &str = "-fsanitize=undefined -fsanitize-undefined-trap-on-error";

pub(super) const NO_SANITIZERS: &str = "warning: this compiler has no sanitizers, so fewer faults are found, and without their place\n";

/// Whether the compiler's sanitizers are used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sanitizers {
    Used,
    Missing,
}

/// There are none for a compiler that has no checks.
pub(super) fn options_for(compiler: &Path, sanitizers: Sanitizers) -> Vec<String> {
    let options = if is_gcc(&compiler.to_string_lossy()) {
        let checks = if sanitizers == Sanitizers::Used { SANITIZERS } else { TRAPS };
        // GCC warns of uninitialised variables only when it optimises, and `-O1` builds far slower.
        format!("-g -Og -fno-omit-frame-pointer {WARNINGS} {CHECKED_CONTAINERS} {checks}")
    } else if compiler.file_stem() == Some("rustc".as_ref()) {
        "-Cdebug-assertions=on -Coverflow-checks=on".to_owned()
    } else {
        String::new()
    };
    options.split_whitespace().map(String::from).collect()
}

/// Tells a program that has been built with checks how to report, and notes where its sources are.
pub(super) fn prepare(program: &mut Program, sources: Vec<PathBuf>) {
    program.crash_reader = Some(Arc::new(FaultReportReader { sources }));
    // A checked container aborts, and only a trace tells from where. Contest code never frees.
    for (name, value) in
        [("ASAN_OPTIONS", "handle_abort=1:detect_leaks=0"), ("UBSAN_OPTIONS", "print_stacktrace=1")]
    {
        if std::env::var_os(name).is_none() {
            program.variables.push((name.into(), Some(value.into())));
        }
    }
}

/// Whether a build has failed only for lack of a sanitizer's library.
pub(super) fn lacks_sanitizers(log: &[u8]) -> bool {
    let signs = ["-lasan", "-lubsan", "libasan", "libsanitizer", "libclang_rt", "'-fsanitize="];
    signs.iter().any(|sign| memchr::memmem::find(log, sign.as_bytes()).is_some())
}
