//! Names for new files, which are safe on every system.

/// A short name that is safe as part of a file's name on every system, and is not hidden.
pub(crate) fn file_stem(name: &str) -> String {
    let words =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let stem: String =
        words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
    if stem.is_empty() { "case".to_owned() } else { portable_name(&stem) }
}

/// `stem`, `stem-2`, `stem-3` and so on, to pick a free name from.
pub(crate) fn numbered(stem: String) -> impl Iterator<Item = String> {
    (1..).map(move |copy| if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") })
}

/// The name, changed only as far as Windows requires. The same rules apply on every system, so
/// that a repository made on one can be checked out on the others.
pub(crate) fn portable_name(name: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || "<>:\"/\\|?*".contains(c);
    let name = name.trim_start().trim_end_matches([' ', '.']).replace(is_forbidden, "_");
    let first = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port =
        |port| first.strip_prefix(port).is_some_and(|n| matches!(n.as_bytes(), [b'0'..=b'9']));
    let is_device =
        ["con", "prn", "aux", "nul"].contains(&&*first) || is_port("com") || is_port("lpt");
    if is_device || first.is_empty() { format!("_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_windows_forbids_are_changed() {
        let names = ["a:b?", "CON", "aux.1", "com1", "com10", "x. ", "s2.1-01", ".."];
        let changed = ["a_b_", "_CON", "_aux.1", "_com1", "com10", "x", "s2.1-01", "_"];
        assert_eq!(names.map(portable_name), changed);
    }
}
