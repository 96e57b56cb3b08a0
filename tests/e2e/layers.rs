//! Holds the source to the layout in `docs/architecture.md`.

use std::path::Path;

crate::trials![each_outside_concern_stays_in_its_folder];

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
            folder != "compare"
                || !["std::process", "std::fs"].iter().any(|sign| code.contains(sign)),
            "{path} is not pure"
        );
    }
}
