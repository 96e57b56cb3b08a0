//! The rules of `docs/architecture.md` that no build holds. That the core needs nothing on top of it is
//! shown by the lints without features.

use std::fs;
use std::path::Path;

crate::trials![
    a_folder_imports_only_from_the_rows_above_its_own,
    each_outside_concern_stays_in_its_folder
];

const ROWS: [&str; 12] = [
    "text sys",
    "files",
    "solver",
    "problems model",
    "compare exec",
    "scenario toolchain",
    "project",
    "run",
    "bless report",
    "harness contest",
    "stress",
    "cli",
];

/// Calls `check` with the folder of `src/`, the path and the text of each file below such a folder.
fn for_each_source(check: impl Fn(&str, &Path, &str)) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&root).min_depth(2).into_iter().map(Result::unwrap);
    let files = Vec::from_iter(entries.filter(|entry| entry.file_type().is_file()));
    assert!(files.len() > 100);
    for file in files {
        let path = file.path().strip_prefix(&root).unwrap();
        let folder = path.iter().next().unwrap().to_str().unwrap();
        check(folder, path, &fs::read_to_string(file.path()).unwrap());
    }
}

fn a_folder_imports_only_from_the_rows_above_its_own() {
    let row = |folder: &str| ROWS.iter().position(|row| row.split(' ').any(|name| name == folder));
    for_each_source(|folder, path, text| {
        for rest in text.split("use crate::").skip(1) {
            let imported = rest.split([':', ';']).next().unwrap();
            let is_above = row(imported).is_some() && row(imported) < row(folder);
            assert!(imported == folder || is_above, "{path:?} imports {imported}");
        }
    });
}

fn each_outside_concern_stays_in_its_folder() {
    let of_systems =
        ["(unix)", "(windows)", "target_os", "std::os::", "libc::", "rustix::", "windows_sys"];
    for_each_source(|folder, path, text| {
        // A unit test may be for one system.
        let code = text.split("#[cfg(test)]").next().unwrap();
        let has_any = |signs: &[&str]| signs.iter().any(|sign| code.contains(sign));
        assert!(folder == "cli" || !has_any(&["clap::"]), "{path:?} uses clap");
        assert!(folder == "sys" || !has_any(&of_systems), "{path:?} depends on the system");
        assert!(
            folder != "compare" || !has_any(&["std::process", "std::fs"]),
            "{path:?} is not pure"
        );
    });
}
