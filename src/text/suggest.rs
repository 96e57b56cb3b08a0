//! Suggestions for mistyped names.

use super::{folded, quoted};

/// Longer texts are not mistyped names, and comparing them would take long.
const LONGEST_NAME: usize = 100;

/// Suggests the name nearest to `typed`, or lists the names when none is near.
pub(crate) fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let typed = folded(typed);
    let names: Vec<&str> = names.into_iter().collect();
    let nearest = names
        .iter()
        .filter(|name| typed.len().max(name.len()) <= LONGEST_NAME)
        .map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .min_by(|a, b| b.0.total_cmp(&a.0));
    match nearest {
        Some((_, name)) => format!("did you mean {}?", quoted(name)),
        None if names.is_empty() => "there are none to choose from".to_owned(),
        None => {
            let listed: Vec<String> = names.iter().take(LISTED).map(quoted).collect();
            let more = if names.len() > LISTED { ", …" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}

/// The option that `typed` names, in any letter case.
pub(crate) fn choose_by_name<T: Copy>(
    kind: &str,
    typed: &str,
    options: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let options = || options.iter().copied();
    options().find(|&option| name(option) == folded(typed)).ok_or_else(|| {
        format!("unknown {kind} {}; {}", quoted(typed), did_you_mean(typed, options().map(name)))
    })
}
