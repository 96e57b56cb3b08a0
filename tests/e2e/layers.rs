//! Holds the source to the layout in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

crate::trials![
    a_folder_imports_only_from_the_rows_above_its_own,
    no_files_import_each_other_in_a_circle,
    each_outside_concern_stays_in_its_folder,
];

/// A folder may import only from the rows above its own.
const ROWS: [&str; 13] = [
    "text sys",
    "files",
    "solver",
    "problems model",
    "judge spec",
    "scenario",
    "package",
    "exec",
    "project",
    "run",
    "bless contest",
    "stress report",
    "harness cli",
];

struct Source {
    /// The folder of `src/` that it lies in or below.
    folder: String,
    /// From `src/`, with `/` between its parts.
    path: String,
    /// Without comments and tests.
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root).min_depth(2).into_iter().map(Result::unwrap) {
        if entry.file_type().is_dir() || entry.file_name() == "tests.rs" {
            continue;
        }
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let lines = text.lines().take_while(|line| !line.ends_with("mod tests {"));
        let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let folder = path.split('/').next().unwrap().to_owned();
        sources.push(Source { folder, path, code: code.join("\n") });
    }
    sources
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl Source {
    fn parent(&self) -> &str {
        self.path.rsplit_once('/').unwrap().0
    }

    /// The name of its module, and of each item at its top level.
    fn definitions(&self) -> BTreeSet<&str> {
        let kinds = ["struct", "enum", "trait", "fn", "const", "static", "type"];
        let top_level = self.code.lines().filter(|line| line.starts_with(char::is_lowercase));
        let is_visible = |line: &&str| line.starts_with("pub") || self.path.ends_with("/mod.rs");
        let items = top_level.filter(is_visible).filter_map(|line| {
            words(line).skip_while(|word| !kinds.contains(word)).find(|word| !kinds.contains(word))
        });
        items.chain(words(self.path.rsplit('/').next().unwrap()).take(1)).collect()
    }

    /// The names that it takes from the other files of its top folder. One that it only passes on
    /// with `pub use` does not count, as the file that defines it is found by that name.
    fn imports(&self) -> BTreeSet<&str> {
        let modules = self.code.lines().filter_map(|line| line.strip_prefix("mod "));
        let mut starts: Vec<String> = modules.map(|name| name.replace(';', "::")).collect();
        starts.extend(["super::".to_owned(), format!("crate::{}::", self.folder)]);
        let mut names = BTreeSet::new();
        for statement in self.code.split_inclusive(';') {
            if ["pub use ", "pub(crate) use ", "pub(super) use "]
                .iter()
                .any(|it| statement.contains(it))
            {
                continue;
            }
            for (at, _) in starts.iter().flat_map(|start| statement.match_indices(start)) {
                let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
                let path = statement[at..].split(|c| !is_in_path(c)).next().unwrap();
                let has_list = statement[at + path.len()..].starts_with('{') && path.ends_with(':');
                names.extend(words(if has_list { &statement[at..] } else { path }));
            }
        }
        names.retain(|name| **name != self.folder);
        names
    }
}

/// The order of the rows rules out a circle through several folders.
fn no_files_import_each_other_in_a_circle() {
    let sources = sources();
    let definitions: Vec<_> = sources.iter().map(Source::definitions).collect();
    let mut imported: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for source in &sources {
        let names = source.imports();
        for (other, defined) in sources.iter().zip(&definitions) {
            // Folders that lie side by side, as `unix/` and `windows/` do, define the same names.
            let is_related = source.parent().starts_with(other.parent())
                || other.parent().starts_with(source.parent());
            if is_related && source.path != other.path && !names.is_disjoint(defined) {
                imported.entry(&source.path).or_default().push(&other.path);
            }
        }
    }
    assert!(imported["run/runner.rs"].contains(&"run/plan.rs"));
    // Files that import none of the rest, or that none of the rest import, are in no circle.
    loop {
        let before = imported.clone();
        imported.retain(|file, others| {
            others.retain(|other| before.contains_key(other));
            !others.is_empty() && before.values().any(|others| others.contains(file))
        });
        if imported == before {
            break;
        }
    }
    assert!(imported.is_empty(), "these files are in or between circles: {imported:#?}");
}

fn a_folder_imports_only_from_the_rows_above_its_own() {
    let row = |folder: &str| ROWS.iter().position(|row| row.split(' ').any(|name| name == folder));
    let mut imports = 0;
    for Source { folder, path, code } in sources() {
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
    for Source { folder, path, code } in sources() {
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
