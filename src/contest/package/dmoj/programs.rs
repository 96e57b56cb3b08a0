//! The programs that `init.yml` and `test.yml` name.

use std::path::PathBuf;

use yaml_rust2::Yaml;

use crate::contest::package::Package;
use crate::contest::package::yaml::{items, scalar};
use crate::files::{folder_of, has_extension};
use crate::text::quoted;
use crate::toolchain::Sources;

/// The sources with the language of one of DMOJ's executors, such as `CPP17` or `PYPY3`.
pub(super) fn in_language(mut sources: Sources, executor: &Yaml) -> Sources {
    let Some(executor) = scalar(executor).map(|it| it.trim().to_lowercase()) else {
        return sources;
    };
    let name = executor.trim_end_matches(|c: char| c.is_ascii_digit());
    let version = &executor[name.len()..];
    let language = match name {
        "py" | "pypy" if version == "3" => "python",
        "py" | "pypy" => "python2",
        "clang" => "c",
        "clangx" => "cpp",
        "nodejs" => "javascript",
        name => name,
    };
    sources.language = Some(language.to_owned());
    sources.compiler.standard =
        (name == "cpp" && !version.is_empty()).then(|| format!("-std=gnu++{version}"));
    sources.compiler.preferred_tool = (executor == "pypy3").then_some("pypy3");
    sources
}

/// A checker or a generator of one or more files.
pub(super) fn helper(
    package: &Package,
    files: &Yaml,
    executor: &Yaml,
    flags: &Yaml,
) -> Result<Sources, String> {
    let (mut sources, mut headers) = (Vec::<PathBuf>::new(), Vec::new());
    for name in items(files) {
        let path = package.inside(&name)?;
        if !path.is_file() {
            return Err(format!("it names the file {}, which is missing", quoted(name)));
        } else if has_extension(&path, &["h", "hpp"]) {
            headers.push(folder_of(&path).to_owned());
        } else {
            sources.push(path);
        }
    }
    let (path, companions) =
        sources.split_first().ok_or("a checker or a generator has no source")?;
    let mut sources = package.program(path.clone());
    sources.companions = companions.to_vec();
    sources.additions.header_folders = headers;
    sources.compiler.c_options = items(flags);
    Ok(in_language(sources, executor))
}
