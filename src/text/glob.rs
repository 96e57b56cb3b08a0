//! Patterns for the tests of a contest, in which `*` matches any part of a name and `{a,b}` either text.
//!
//! The glob crates also give a meaning to `?` and `[`, which are plain characters in these.

/// Whether the pattern matches the path, or a folder that holds it. Both use `/`.
pub(crate) fn glob_matches(pattern: &str, path: &str) -> bool {
    let mut names = path.split('/');
    let mut parts = pattern.trim_end_matches('/').split('/');
    if !pattern.contains('{') {
        return parts.all(|part| names.next().is_some_and(|name| name_matches(part, name)));
    }
    alternatives(pattern).iter().any(|pattern| glob_matches(pattern, path))
}

/// The pattern without braces, once for each choice. Choices multiply, so there is a limit.
pub(crate) fn alternatives(pattern: &str) -> Vec<String> {
    const MOST: usize = 1000;
    let (mut done, mut rest) = (vec![String::new()], pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((choices, after)) = after.split_once('}') else { return Vec::new() };
        let extend = |start: &String| {
            choices
                .split(',')
                .map(|choice| format!("{start}{before}{}", choice.trim()))
                .collect::<Vec<_>>()
        };
        done = done.iter().flat_map(extend).take(MOST).collect();
        rest = after;
    }
    done.into_iter().map(|start| start + rest).filter(|it| !it.contains('{')).collect()
}

fn name_matches(pattern: &str, name: &str) -> bool {
    let parts: Vec<&[u8]> = pattern.split('*').map(str::as_bytes).collect();
    super::has_parts(&parts, name.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stays_within_a_name_and_a_folder_covers_its_contents() {
        for (pattern, path, wanted) in [
            ("large/*", "large/1.toml", true),
            ("large", "large/deep/1.toml", true),
            ("large/*", "larger/1.toml", false),
            ("*.py", "accepted/a.py", false),
            ("*/{a,b*}.py", "accepted/bc.py", true),
            ("{a", "a", false),
        ] {
            assert_eq!(glob_matches(pattern, path), wanted, "{pattern} {path}");
        }
    }
}
