//! Where a C or C++ compiler looks for headers.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use memchr::memmem;

use super::Toolchain;
use super::compile::Compilation;
use super::compiler::Compiler;
use super::precompiled::{HEADER, leading_pragmas, options_to_use, precompile};
use crate::exec::{ExecError, Worker};
use crate::files::folder_of;

/// The headers of the standard library, less those that only a warning or another library would need.
const STANDARD_HEADERS: &str = "algorithm any array atomic barrier bit bitset cassert cctype cerrno \
    cfenv cfloat charconv chrono cinttypes climits clocale cmath compare complex concepts \
    condition_variable csetjmp csignal cstdarg cstddef cstdint cstdio cstdlib cstring ctime cwchar \
    cwctype deque exception expected filesystem format forward_list fstream functional future \
    initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map \
    memory mutex new numbers numeric optional ostream print queue random ranges ratio regex \
    semaphore set shared_mutex source_location span sstream stack stdexcept streambuf string \
    string_view system_error thread tuple type_traits typeindex typeinfo unordered_map \
    unordered_set utility valarray variant vector version";

#[derive(Default)]
pub(super) struct Headers {
    /// The options that lead a compiler to them.
    pub options: Vec<OsString>,
    /// The folders of those that casebook has made.
    pub cached_folders: Vec<PathBuf>,
}

impl Compilation<'_> {
    /// Where a C or C++ compiler finds its headers. `words` are the template once it
    /// has been filled in, and `checks` are the options of a debug build.
    pub(super) fn header_options(
        &self,
        worker: &mut Worker,
        template: &[String],
        words: &[OsString],
        checks: &[OsString],
    ) -> Result<Headers, ExecError> {
        let is_c = self.files.is("c") || self.files.is("cpp");
        if !is_c {
            return Ok(Headers::default());
        }
        let identity = self.build_tool.as_ref().map_or("", |tool| &tool.identity);
        let (folders, mut cached_folders) = (self.header_folders(), Vec::new());
        let mut options: Vec<OsString> =
            folders.iter().flat_map(|folder| ["-I".into(), folder.into()]).collect();
        let includes_all = |path| {
            fs::read(path).is_ok_and(|text| memmem::find(&text, HEADER.as_bytes()).is_some())
        };
        // The user's own files can change, so they must never be part of what is precompiled.
        let named = self.named_paths();
        let has_own_files =
            named.iter().chain(&folders).any(|it| it.is_file() || it.join(HEADER).exists());
        if identity.contains("g++")
            && !identity.contains("clang")
            && !has_own_files
            && self.files.files.values().any(includes_all)
            && let Some(last) = template[1..].iter().position(|it| it.contains('{') || it == "-o")
        {
            let build = [&words[..=last], checks].concat();
            let pragmas = self.leading_pragmas().unwrap_or_default();
            if let Some(folder) = precompile(self, worker, &build, identity, &pragmas) {
                options.extend(options_to_use(&folder, &pragmas));
                cached_folders.push(folder);
            }
        }
        // A copy must still find the headers that lie beside its original. `-I` would also let a
        // neighbour called `queue` take the place of `<queue>`.
        if self.files.needs_copy
            && let Ok(beside) = std::path::absolute(folder_of(&self.sources.path))
        {
            let option = if self.compiler == Compiler::Gcc { "-iquote" } else { "-I" };
            options.extend([option.into(), beside.into()]);
        }
        if self.compiler == Compiler::Gcc && self.files.is("cpp") {
            let folder = folder_of_substitute(self.toolchain)?;
            options.extend(["-idirafter".into(), folder.clone().into()]);
            cached_folders.push(folder);
        }
        Ok(Headers { options, cached_folders })
    }

    /// An included header would reach every source, so this is only for a program of one file.
    fn leading_pragmas(&self) -> Option<String> {
        let [path] = Vec::from_iter(self.files.files.values())[..] else { return None };
        leading_pragmas(&String::from_utf8_lossy(&fs::read(path).ok()?))
    }
}

/// Only GCC's library has `<bits/stdc++.h>`, so Clang on macOS lacks it. This folder is searched last.
fn folder_of_substitute(toolchain: &Toolchain) -> Result<PathBuf, ExecError> {
    let include = |name| format!("#if __has_include(<{name}>)\n#include <{name}>\n#endif\n");
    let text: String = STANDARD_HEADERS.split_whitespace().map(include).collect();
    let (folder, _) = toolchain.cached([text.clone()], |folder| {
        let header = folder.join(HEADER);
        fs::create_dir_all(folder_of(&header))?;
        fs::write(header, &text)?;
        Ok::<_, ExecError>(Vec::new())
    })?;
    Ok(folder)
}
