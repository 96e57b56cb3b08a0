//! What Canvas, browsers and editors add to the name of a student's file.

use crate::toolchain::Languages;

/// A name without its extension and without the number that a browser gives to a second copy, and
/// that number. `sum (2)` gives `sum` and 2.
pub(super) fn without_copy_number(stem: &str) -> (&str, u64) {
    let split = stem.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    match split.and_then(|(name, number)| Some((name.trim_end(), number.parse().ok()?))) {
        Some((name, number)) if !name.is_empty() => (name, number),
        _ => (stem.trim(), 0),
    }
}

/// The name without what Canvas puts before the extensions of a file whose name the student has used
/// before, even in another assignment. That is `-1` to `-7`, and then a UUID.
pub(super) fn without_canvas_suffix(name: &str) -> Option<String> {
    const UUID: &str = "-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let fits = |(byte, model): (u8, u8)| {
        if model == b'x' { byte.is_ascii_hexdigit() } else { byte == model }
    };
    let suffix_length = |stem: &str| match stem.as_bytes() {
        [_, .., b'-', b'1'..=b'7'] => Some(2),
        bytes if bytes.len() > UUID.len() => {
            stem.bytes().rev().zip(UUID.bytes().rev()).all(fits).then_some(UUID.len())
        }
        _ => None,
    };
    let mut ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
    ends.find_map(|end| Some([&name[..end - suffix_length(&name[..end])?], &name[end..]].concat()))
}

/// A file's name as the student meant it.
pub(super) struct PlainName {
    pub stem: String,
    /// With its dot, if it has one.
    pub extension: String,
    pub copy_number: u64,
}

impl PlainName {
    /// Notepad saves `sum.py` as `sum.py.txt`, and a second download of that is `sum.py (1).txt`.
    pub fn of(name: &str, languages: &Languages) -> Self {
        let split = |name: &str| {
            let (stem, extension) =
                name.split_at(name.rfind('.').filter(|&at| at > 0).unwrap_or(name.len()));
            let (stem, copy_number) = without_copy_number(stem);
            Self { stem: stem.to_owned(), extension: extension.trim().to_owned(), copy_number }
        };
        let outer = split(name);
        let is_doubled =
            outer.extension.eq_ignore_ascii_case(".txt") || outer.stem.ends_with(&outer.extension);
        if outer.extension.is_empty() || !is_doubled || !languages.is_source(outer.stem.as_ref()) {
            return outer;
        }
        let inner = split(&outer.stem);
        Self { copy_number: inner.copy_number.max(outer.copy_number), ..inner }
    }

    pub fn file_name(&self) -> String {
        format!("{}{}", self.stem, self.extension)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canvas_adds_a_digit_or_a_uuid_before_all_extensions() {
        for (name, plain) in [
            ("sum-1.py", Some("sum.py")),
            ("exercise-2-7.py.txt", Some("exercise-2.py.txt")),
            ("utils-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab.py", Some("utils.py")),
            ("Makefile-2", Some("Makefile")),
            ("hw-12.py", None),
            ("-1.py", None),
        ] {
            assert_eq!(without_canvas_suffix(name).as_deref(), plain, "{name}");
        }
    }

    #[test]
    fn what_editors_and_browsers_add_is_taken_off() {
        for (name, plain, number) in [
            ("sum.py.txt", "sum.py", 0),
            ("sum (1).py", "sum.py", 1),
            ("sum(2).py.TXT", "sum.py", 2),
            ("sum.py (3).txt", "sum.py", 3),
            ("sum.py.py", "sum.py", 0),
            ("notes.txt", "notes.txt", 0),
            ("(1).py", "(1).py", 0),
        ] {
            let found = PlainName::of(name, &Languages::default());
            assert_eq!((&*found.file_name(), found.copy_number), (plain, number));
        }
    }
}
