//! Tells from a compiler's or a program's messages that a library which it wants is not on this machine.

/// The two parts of such a line from Python, Node.js, GCC, Clang, javac, rustc and Go.
const SIGNS: [[&str; 2]; 8] = [
    ["ModuleNotFoundError", "No module named"],
    ["Error", "Cannot find module"],
    ["Error", "Cannot find package"],
    ["fatal error", "No such file or directory"],
    ["fatal error", "file not found"],
    ["error: package", "does not exist"],
    ["unresolved module", "unlinked crate"],
    ["no required module", "provides package"],
];

pub(crate) fn speaks_of_missing_library(messages: &[u8]) -> bool {
    let is_sign = |line: &str| SIGNS.iter().any(|sign| sign.iter().all(|part| line.contains(part)));
    String::from_utf8_lossy(messages).lines().any(is_sign)
}
