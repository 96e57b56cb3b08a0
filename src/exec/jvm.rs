//! Reads a `java` command, and sizes the virtual machine for a memory limit.
//!
//! Left alone, it sizes itself by the machine. It then piles up garbage far past a contest's limit,
//! and overflows its stack long before a judge's would.

use std::ffi::OsString;
use std::path::Path;

use super::protocol::Launch;
use super::{Program, Word};

/// The JVM reads options from these as well as from its command.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

pub(super) fn is_java(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("java"))
}

/// The first argument that is no option names a class or a file, even if a folder has that name.
pub(super) fn make_main_class_plain(arguments: &mut [Word]) {
    const FOLDER_OPTIONS: [&str; 5] = ["-cp", "-classpath", "--class-path", "-p", "--module-path"];
    let mut words = arguments.iter_mut();
    while let Some(word) = words.next() {
        if FOLDER_OPTIONS.iter().any(|&option| word.text() == option) {
            words.next();
        } else if !word.text().as_encoded_bytes().starts_with(b"-") {
            if matches!(word, Word::Path(path) if !path.is_file) {
                *word = Word::from(word.text());
            }
            return;
        }
    }
}

/// The JVM ignores `HOME` and `TMPDIR`, and would keep its statistics in `/tmp`.
pub(super) fn options_for_home(home: &Path) -> [OsString; 3] {
    let property = |name: &str| OsString::from_iter([name.as_ref(), home.as_os_str()]);
    [property("-Duser.home="), property("-Djava.io.tmpdir="), "-XX:-UsePerfData".into()]
}

/// Adds the options that the user has not chosen.
pub(super) fn size_for_limit(program: &Program, launch: &mut Launch) {
    let variables = OPTION_VARIABLES.iter().filter_map(|name| program.variable(name));
    let variables: Vec<String> = variables.flat_map(OsString::into_string).collect();
    let words = launch.arguments.iter().filter_map(|word| word.to_str());
    let chosen: Vec<&str> =
        words.chain(variables.iter().flat_map(|it| it.split_whitespace())).collect();
    let (options, allowance) = options_for(launch.limits.memory, &chosen);
    launch.arguments.splice(..0, options.into_iter().map(OsString::from));
    launch.limits.memory = launch.limits.memory.saturating_add(allowance);
}

/// The options, and the memory that the JVM may use beyond the limit. As on Kattis, the limit is
/// then the size of the heap, and the JVM's own needs come on top.
fn options_for(memory: u64, chosen: &[&str]) -> (Vec<String>, u64) {
    let has = |starts: &[&str]| {
        chosen.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
    };
    let has_collector =
        chosen.iter().any(|word| word.starts_with("-XX:+Use") && word.ends_with("GC"));
    let sizes_heap =
        has(&["-Xm", "-XX:MaxRAM", "-XX:MaxHeap", "-XX:InitialHeap"]) || memory == u64::MAX;
    let mebibytes = (memory >> 20).max(8);
    let young = (mebibytes / 8).clamp(2, 64);
    let options = [
        (!has(&["-Xss"])).then(|| format!("-Xss{}m", (mebibytes / 2).min(512))),
        (!has_collector).then(|| "-XX:+UseSerialGC".to_owned()),
        (!sizes_heap).then(|| format!("-Xmx{mebibytes}m")),
        (!sizes_heap).then(|| format!("-Xms{}m", 2 * young)),
        (!sizes_heap && !has_collector).then(|| format!("-Xmn{young}m")),
    ];
    (options.into_iter().flatten().collect(), if sizes_heap { 0 } else { (64 << 20) + memory / 8 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_user_has_not_chosen_is_added() {
        let options = |chosen: &[&str]| options_for(256 << 20, chosen).0.join(" ");
        assert_eq!(options(&[]), "-Xss128m -XX:+UseSerialGC -Xmx256m -Xms64m -Xmn32m");
        assert_eq!(options(&["-XX:+UseG1GC", "-Xss1m"]), "-Xmx256m -Xms64m");
        assert_eq!(options(&["-Xmx200m"]), "-Xss128m -XX:+UseSerialGC");
        assert!(is_java("/bin/java".as_ref()) && !is_java("./notjava".as_ref()));
    }
}
