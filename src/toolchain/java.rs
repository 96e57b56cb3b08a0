//! Lets a Java solution have any class name, whatever its file is called.

use std::fs;
use std::path::Path;

use cafebabe::{MethodAccessFlags, ParseOptions, parse_class_with_options};
use walkdir::WalkDir;

use super::Sources;
use crate::exec::BuildError;
use crate::files::{has_extension, name_of};

/// The name that `javac` requires of a file, which is that of its top-level public class.
pub(super) fn required_file_name(source: &str) -> Option<String> {
    let code = top_level_code(source);
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_$;".contains(c));
    let words: Vec<&str> = words.filter(|it| !it.is_empty()).collect();
    let after_public = &words[words.iter().position(|&word| word == "public")?..];
    let kinds = ["class", "interface", "enum", "record"];
    let kind = after_public.iter().position(|word| kinds.contains(word))?;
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
        (None, _) => named("Main").or_else(|| named(&file.file_stem()?.to_string_lossy())),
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
