//! The reason for an answer, as text with emphasis.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Emphasis {
    Plain,
    Heading,
    Marked,
    Faint,
}

/// What `casebook solve --explain` draws. It should read as well without colour.
///
/// ```
/// let mut explanation = casebook::Explanation::new();
/// explanation.heading("The sum").text("3 + 4 = ").marked(7).text("\n");
/// assert_eq!(explanation.to_string(), "The sum\n3 + 4 = 7\n");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub(crate) spans: Vec<(Emphasis, String)>,
}

impl Explanation {
    /// An empty explanation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a section: a line in bold, set off from what came before by a blank line.
    pub fn heading(&mut self, text: impl fmt::Display) -> &mut Self {
        if !self.spans.is_empty() {
            self.text('\n');
        }
        self.push(Emphasis::Heading, text).text('\n')
    }

    /// Adds ordinary text.
    pub fn text(&mut self, text: impl fmt::Display) -> &mut Self {
        self.push(Emphasis::Plain, text)
    }

    /// Adds text that should catch the eye.
    pub fn marked(&mut self, text: impl fmt::Display) -> &mut Self {
        self.push(Emphasis::Marked, text)
    }

    /// Adds text that should stay in the background.
    pub fn faint(&mut self, text: impl fmt::Display) -> &mut Self {
        self.push(Emphasis::Faint, text)
    }

    fn push(&mut self, emphasis: Emphasis, text: impl fmt::Display) -> &mut Self {
        match self.spans.last_mut() {
            Some((last, span)) if *last == emphasis => span.push_str(&text.to_string()),
            _ => self.spans.push((emphasis, text.to_string())),
        }
        self
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans.iter().try_for_each(|(_, text)| f.write_str(text))
    }
}
