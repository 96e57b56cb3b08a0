//! An entry of `redact`: an expression whose matches are replaced by its name.

use std::sync::Arc;

use regex_lite::{Regex, RegexBuilder};

#[derive(Debug)]
pub(crate) struct Redaction {
    /// With its brackets.
    pub name: String,
    pub anywhere: Regex,
    /// The same expression, which matches only a whole text.
    pub whole: Regex,
}

/// The entries of one table, in their order.
pub(crate) type Redactions = Arc<[Arc<Redaction>]>;

impl Redaction {
    pub fn new(name: String, expression: &str) -> Result<Self, regex_lite::Error> {
        // The time of a search grows with the size of the expression, so that is kept small.
        let compile = |expression: &str| {
            RegexBuilder::new(expression).multi_line(true).crlf(true).size_limit(256 << 10).build()
        };
        let anywhere = compile(expression)?;
        // The line break ends any comment that the `x` flag has allowed.
        let whole = compile(&format!("\\A(?:{expression}(?x)\n)\\z"))?;
        Ok(Self { name, anywhere, whole })
    }
}
