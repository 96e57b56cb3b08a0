//! Builds a solution so that it reports its own faults, and reads those reports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compiler::is_gcc;
use crate::exec::{CrashCause, CrashReader, Program};
use crate::files::{name_of, read_text};
use crate::text::{SharedBytes, Snippet};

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

/// Finds what a debug build's first report says, and the line of the solution that it is about.
#[derive(Debug)]
struct FaultReportReader {
    /// The files that a report may point into.
    sources: Vec<PathBuf>,
}

/// How one kind of report gives its cause.
#[derive(Clone, Copy)]
struct Wording {
    before: &'static str,
    after: &'static str,
    /// What a sentence needs in front of that cause.
    lead: &'static str,
}

const WORDINGS: [Wording; 5] = [
    Wording { before: ": runtime error: ", after: "\n", lead: "" },
    // This is how GCC's checked containers report.
    Wording { before: "\nError: attempt ", after: "\n\n", lead: "attempt " },
    Wording { before: "\nterminate called ", after: "\nAddressSanitizer", lead: "terminated " },
    Wording { before: ": Assertion ", after: "\n", lead: "assertion " },
    Wording { before: "ERROR: AddressSanitizer: ", after: " on ", lead: "" },
];

impl CrashReader for FaultReportReader {
    fn cause(&self, stderr: &SharedBytes) -> Option<CrashCause> {
        let log = format!("\n{}", String::from_utf8_lossy(&stderr.with_lf()));
        let reports =
            WORDINGS.iter().filter_map(|wording| Some((log.find(wording.before)?, *wording)));
        let first = reports.min_by_key(|(at, _)| *at);
        // The solution's own prints may name its lines too, so what comes before the report is skipped.
        let start = first.map(|(at, ..)| at + 1).or_else(|| log.find(" panicked at "))?;
        let report = &log[log[..start].rfind('\n')?..];
        let cause = match first {
            Some((at, Wording { before, after, lead })) => {
                let text = log[at + before.len()..].split(after).next().unwrap_or_default();
                format!("{lead}{}", Vec::from_iter(text.split_whitespace()).join(" "))
            }
            // A Rust panic has its message on the next line.
            None => report.lines().nth(2).unwrap_or_default().to_owned(),
        };
        let places = self.sources.iter().filter_map(|path| Some((place_in(report, path)?, path)));
        // Without the sanitizers there is no trace, and so no place.
        let Some((ReportedPosition { line, column, .. }, path)) = places.min() else {
            return Some(CrashCause { summary: cause, snippet: None });
        };
        let snippet = read_text(path).ok().and_then(|source| {
            let text = source.lines().nth(line.checked_sub(1)?)?;
            let indent = text.chars().take_while(|c| c.is_whitespace()).count();
            Snippet::at_position(source.as_bytes(), line, column.unwrap_or(indent + 1), 100)
        });
        Some(CrashCause { summary: format!("{}:{line}: {cause}", name_of(path)), snippet })
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ReportedPosition {
    /// Where the report names it.
    offset: usize,
    line: usize,
    column: Option<usize>,
}

/// The first `NAME:LINE` or `NAME:LINE:COLUMN` of this file in a report.
fn place_in(report: &str, path: &Path) -> Option<ReportedPosition> {
    let name = format!("{}:", path.file_name()?.to_string_lossy());
    report.match_indices(&name).find_map(|(offset, _)| {
        let starts_name = report[..offset].ends_with(['/', '\\', ' ', '\n']);
        let rest = report[offset + name.len()..]
            .split(|c: char| c != ':' && !c.is_ascii_digit())
            .next()?;
        let mut numbers = rest.split(':').map(|number| number.parse().ok());
        let (line, column) = (numbers.next()??, numbers.next().flatten());
        starts_name.then_some(ReportedPosition { offset, line, column })
    })
}
