//! Lets a Java solution have any class name, whatever its file is called, and use the classes beside it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use cafebabe::{MethodAccessFlags, ParseOptions, parse_class_with_options};
use walkdir::WalkDir;

use super::{Origin, Sources};
use crate::exec::{Author, BuildError, Sandbox};
use crate::files::{entries_of, folder_of, has_extension, name_of, read_text};

const KINDS_OF_TYPE: [&str; 4] = ["class", "interface", "enum", "record"];

fn words_of(code: &str) -> Vec<&str> {
    code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c))
        .filter(|it| !it.is_empty())
        .collect()
}

/// The files beside a Java source that `javac` would take the classes from which it names and does
/// not declare, and so on for those files. A package says itself what its programs consist of.
pub(super) fn classes_beside(sources: &Sources, sandbox: Option<&Sandbox>) -> Vec<PathBuf> {
    let is_java = |path: &Path| has_extension(path, &["java"]) && path.is_file();
    if !is_java(&sources.path) || !matches!(sources.origin, Origin::User | Origin::Student(_)) {
        return Vec::new();
    }
    let mut neighbours = HashMap::new();
    for path in entries_of(folder_of(&sources.path)).iter().filter(|it| is_java(it)) {
        let (Some(class), Some(name)) = (path.file_stem(), path.file_name()) else { continue };
        neighbours.insert(class.to_string_lossy().into_owned(), sources.path.with_file_name(name));
    }
    // Beside a stranger's source may lie other people's solutions, and a link may lead to anything.
    // A student's folder holds only copies of the student's own files.
    let is_strangers = sandbox.is_some_and(|sandbox| sandbox.author == Author::Stranger)
        && matches!(sources.origin, Origin::User);
    let is_barred = |path: &PathBuf| {
        let has_main = || words_of(&read_text(path).unwrap_or_default()).contains(&"main");
        is_strangers && (path.is_symlink() || has_main())
    };
    let mut files = [std::slice::from_ref(&sources.path), &sources.companions].concat();
    neighbours.retain(|_, path| !files.contains(path));
    let (given, mut next) = (files.len(), 0);
    while let Some(file) = files.get(next) {
        let code = read_text(file).unwrap_or_default();
        let words = words_of(&code);
        let declarations = words.windows(2).filter(|pair| KINDS_OF_TYPE.contains(&pair[0]));
        let declared = HashSet::<&str>::from_iter(declarations.map(|pair| pair[1]));
        let named = words.iter().filter(|word| !declared.contains(*word));
        let found = named.filter_map(|word| neighbours.remove(*word));
        files.extend(found.filter(|path| !is_barred(path)));
        next += 1;
    }
    files.split_off(given)
}

/// The name that `javac` requires of a file, which is that of its top-level public class.
pub(super) fn required_file_name(source: &str) -> Option<String> {
    let code = top_level_code(source);
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_$;".contains(c));
    let words: Vec<&str> = words.filter(|it| !it.is_empty()).collect();
    let after_public = &words[words.iter().position(|&word| word == "public")?..];
    let kind = after_public.iter().position(|word| KINDS_OF_TYPE.contains(word))?;
    // No file could have a longer name, so it is left to `javac` to refuse the class.
    Some(format!("{}.java", after_public.get(kind + 1)?)).filter(|name| name.len() <= 255)
}

/// The source without comments, strings, or anything between braces.
fn top_level_code(mut source: &str) -> String {
    let (mut code, mut depth) = (String::new(), 0_usize);
    while let Some(c) = source.chars().next() {
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
        if let Some((open, close)) = skipped.into_iter().find(|(open, _)| source.starts_with(open))
        {
            source = &source[open.len()..];
            while !source.is_empty() && !source.starts_with(close) {
                let escaped = usize::from(source.starts_with('\\') && !open.starts_with('/'));
                source = source.char_indices().nth(1 + escaped).map_or("", |(at, _)| &source[at..]);
            }
            source = source.get(close.len()..).unwrap_or_default();
            code.push(' ');
            continue;
        }
        depth += usize::from(c == '{');
        code.push(if depth == 0 { c } else { ' ' });
        depth = depth.saturating_sub(usize::from(c == '}'));
        source = &source[c.len_utf8()..];
    }
    code
}

/// The class in the folder that has a `main` method. Of several, it is the entry point, `Main`, or
/// the one that `file` is named after.
pub(super) fn main_class(
    folder: &Path,
    sources: &Sources,
    file: &Path,
) -> Result<String, BuildError> {
    let paths =
        WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(|it| it.into_path());
    let mut found: Vec<MainMethod> = paths
        .filter(|path| has_extension(path, &["class"]))
        .filter_map(|it| main_method(&it))
        .collect();
    // A method in one of the newer forms may only happen to be called `main`.
    if found.iter().any(|it| it.is_classic) {
        found.retain(|it| it.is_classic);
    }
    let classes: Vec<&str> = found.iter().map(|it| it.class.as_str()).collect();
    let named = |wanted: &str| {
        classes.iter().find(|name| **name == wanted || name.rsplit('.').next() == Some(wanted))
    };
    let name = name_of(&sources.path);
    let chosen = match (&sources.entry_point, &classes[..]) {
        (_, []) => return Err(BuildError::Failed(format!("{name} has no `main` to start from"))),
        // A class may have inherited its `main`.
        (Some(wanted), _) => return Ok(named(wanted).map_or(wanted.clone(), |it| (*it).to_owned())),
        (None, [only]) => Some(only),
        (None, _) => {
            let own = file.file_stem().and_then(|stem| named(&stem.to_string_lossy()));
            // A companion's `Main` is not the program that has been asked for.
            if sources.companions.is_empty() {
                named("Main").or(own)
            } else {
                own.or(named("Main"))
            }
        }
    };
    chosen.map(|class| (*class).to_owned()).ok_or_else(|| {
        let why =
            format!("several of its classes have `main` ({}); call one `Main`", classes.join(", "));
        BuildError::NotAProgram { name, why }
    })
}

struct MainMethod {
    class: String,
    /// It is `public static void main(String[])`, the only form before Java 25.
    is_classic: bool,
}

fn main_method(class_file: &Path) -> Option<MainMethod> {
    let bytes = fs::read(class_file).ok()?;
    let class =
        parse_class_with_options(&bytes, ParseOptions::default().parse_bytecode(false)).ok()?;
    let classic_flags = MethodAccessFlags::PUBLIC | MethodAccessFlags::STATIC;
    let mains = class.methods.iter().filter(|method| method.name == "main");
    let forms = mains.filter_map(|method| match &*method.descriptor.to_string() {
        _ if method.access_flags.contains(MethodAccessFlags::PRIVATE) => None,
        "([Ljava/lang/String;)V" => Some(method.access_flags.contains(classic_flags)),
        "()V" => Some(false),
        _ => None,
    });
    Some(MainMethod { is_classic: forms.max()?, class: class.this_class.replace('/', ".") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_top_level_public_class_names_the_file() {
        let source = "// public class A\nclass B { char c = '{'; String s = \"\\\"}\"; public class C {} }\n/* public */ public final class D<T> {}";
        assert_eq!(required_file_name(source).unwrap(), "D.java");
        assert_eq!(
            required_file_name("class Main { public static void main(String[] a) {} }"),
            None
        );
    }
}
