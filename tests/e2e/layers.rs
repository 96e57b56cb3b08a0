//! Holds the source to the layout in `docs/architecture.md`.

use std::path::Path;

crate::trials![
    a_folder_imports_only_from_the_rows_above_its_own,
    each_outside_concern_stays_in_its_folder,
];

/// A folder may import only from the rows above its own.
const ROWS: [&str; 13] = [
    "text sys",
    "files",
    "solver",
    "problems model",
    "judge",
    "scenario",
    "package",
    "exec",
    "project",
    "run",
    "bless contest",
    "stress report",
    "harness cli",
];

/// Each source file's top folder, its path and its code, without comments and tests.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .min_depth(2)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let (path, text) = (
            entry.path().strip_prefix(&root).unwrap(),
            std::fs::read_to_string(entry.path()).unwrap(),
        );
        let code = text
            .lines()
            .take_while(|line| *line != "mod tests {")
            .filter(|line| !line.trim_start().starts_with("//"));
        (
            path.iter().next().unwrap().display().to_string(),
            path.display().to_string(),
            code.collect(),
        )
    };
    files.map(read).collect()
}

fn a_folder_imports_only_from_the_rows_above_its_own() {
    let row = |folder: &str| ROWS.iter().position(|row| row.split(' ').any(|name| name == folder));
    let mut imports = 0;
    for (folder, path, code) in sources() {
        assert!(
            !code.contains("crate::{") && !code.contains("super::super"),
            "{path} hides its imports from this test"
        );
        for rest in code.split("crate::").skip(1) {
            let imported = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(
                imported == folder || row(imported).is_some_and(|above| Some(above) < row(&folder)),
                "{path} imports {imported}"
            );
            imports += 1;
        }
    }
    assert!(imports > 300);
}

fn each_outside_concern_stays_in_its_folder() {
    let for_systems = [
        "(unix)",
        "(windows)",
        "target_os",
        "casebook_posix",
        "std::os::",
        "libc::",
        "rustix::",
        "windows_sys",
    ];
    for (folder, path, code) in sources() {
        assert!(folder == "cli" || !code.contains("clap::"), "{path} uses clap");
        assert!(
            folder == "sys" || !for_systems.iter().any(|sign| code.contains(sign)),
            "{path} depends on the system"
        );
        assert!(
            folder != "judge"
                || !["std::process", "std::fs"].iter().any(|sign| code.contains(sign)),
            "{path} is not pure"
        );
    }
}
