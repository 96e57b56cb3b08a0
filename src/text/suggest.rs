//! Suggestions for mistyped names.

use super::{folded, quoted};

/// Longer texts are not mistyped names, and comparing them would take long.
const LONGEST_NAME: usize = 100;

/// The name that `typed` is most like, if it is like any.
pub(crate) fn nearest<'a>(
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = folded(typed);
    let short = names.into_iter().filter(|name| typed.len().max(name.len()) <= LONGEST_NAME);
    let likenesses = short.map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name));
    let alike = likenesses.filter(|(likeness, _)| *likeness > 0.8);
    alike.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// Suggests the name nearest to `typed`, or lists the names when none is near.
pub(crate) fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 20;
    let names: Vec<&str> = names.into_iter().collect();
    match nearest(typed, names.iter().copied()) {
        Some(name) => format!("did you mean {}?", quoted(name)),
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
