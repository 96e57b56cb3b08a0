//! Lets a Java solution have any class name, whatever its file is called.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::files::{has_extension, name_of};

/// The name that `javac` requires of a file, which is that of its top-level public class.
pub(super) fn required_file_name(source: &str) -> Option<String> {
    let code = top_level_code(source);
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_$;".contains(c));
    let words: Vec<&str> = words.filter(|it| !it.is_empty()).collect();
    let after_public = &words[words.iter().position(|&word| word == "public")?..];
    let kinds = ["class", "interface", "enum", "record"];
    let kind = after_public.iter().position(|word| kinds.contains(word))?;
    Some(format!("{}.java", after_public.get(kind + 1)?))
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

/// The compiled class that has `main`. Of several, one of the `preferred` names is taken.
pub(super) fn main_class(folder: &Path, preferred: &[&str]) -> Option<String> {
    // This is how a class file's table of constants spells the method's name.
    const MAIN: &[u8] = b"\x01\x00\x04main";
    let files = WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path());
    let classes = files.filter(|file| has_extension(file, &["class"]));
    let with_main = classes.filter(|file| {
        fs::read(file).is_ok_and(|bytes| memchr::memmem::find(&bytes, MAIN).is_some())
    });
    let names = with_main.filter_map(|file| {
        Some(name_of(&file.strip_prefix(folder).ok()?.with_extension("")).replace('/', "."))
    });
    names.min_by_key(|name| {
        let is_it = |wanted: &&str| name == wanted || name.rsplit('.').next() == Some(wanted);
        let rank = preferred.iter().position(is_it);
        (rank.unwrap_or(usize::MAX), name.contains('$'), name.clone())
    })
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
