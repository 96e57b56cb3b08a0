//! A place in an input's text.
//!
//! Lines count, but stray spaces, blank lines and carriage returns do not.

use std::ops::Range;

use super::error::Fault;
use crate::text::quoted;

#[derive(Clone, Copy)]
pub(super) struct InputCursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Nothing has been taken from this line yet.
    is_at_line_start: bool,
}

impl<'a> InputCursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, is_at_line_start: true }
    }

    fn run_of(&self, start: usize, is_wanted: impl Fn(&u8) -> bool) -> Range<usize> {
        start..start + self.text.as_bytes()[start..].iter().take_while(|it| is_wanted(it)).count()
    }

    fn after_spaces(&self) -> usize {
        self.run_of(self.at, |byte| byte.is_ascii_whitespace() && *byte != b'\n').end
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.text.as_bytes().get(self.after_spaces()), None | Some(b'\n'))
    }

    /// The next token of this line, which is empty if there is none.
    pub fn peek(&self) -> Range<usize> {
        let start = if self.is_at_line_start {
            self.run_of(self.at, u8::is_ascii_whitespace).end
        } else {
            self.after_spaces()
        };
        self.run_of(start, |byte| !byte.is_ascii_whitespace())
    }

    /// The rest of this line, for a word that may hold spaces.
    pub fn peek_line(&self) -> Range<usize> {
        let has_separator = !self.is_at_line_start && self.text[self.at..].starts_with(' ');
        self.run_of(self.at + usize::from(has_separator), |byte| !b"\r\n".contains(byte))
    }

    pub fn take(&mut self, token: &Range<usize>) {
        (self.at, self.is_at_line_start) = (token.end, false);
    }

    /// A line that has nothing on it may be left out.
    pub fn end_line(&mut self) -> Result<(), Fault> {
        if self.is_at_line_end() {
            self.at = (self.after_spaces() + 1).min(self.text.len());
        } else if !self.is_at_line_start {
            return Err(self.expected("the end of the line"));
        }
        self.is_at_line_start = true;
        Ok(())
    }

    /// A fault of what has been taken, which is shown at the end of that.
    pub fn fault_behind(&self, message: String) -> Fault {
        let end = self.text[..self.at].trim_end().len();
        Fault::new(end..end, message)
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        let token = self.peek();
        let found = if !token.is_empty() {
            quoted(&self.text[token.clone()])
        } else if self.is_at_line_start {
            "the end of the input".to_owned()
        } else {
            "the end of the line".to_owned()
        };
        Fault::new(token, format!("expected {wanted}, found {found}"))
    }
}
