//! A place in a spec's text.

use std::ops::Range;

use crate::stress::spec::error::Fault;
use crate::stress::spec::expression::Decimal;
use crate::text::quoted;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    /// While an argument is parsed, this ends where the argument does.
    pub text: &'a str,
    pub at: usize,
}

/// What lies between a pair of brackets, outside any further brackets or quotes.
pub(super) struct Bracketed {
    /// The parts between its commas, without the spaces around them.
    pub parts: Vec<Range<usize>>,
    pub has_bar: bool,
    /// The place after the closing bracket.
    pub end: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// A cursor for this part of the text alone.
    pub fn within(&self, span: &Range<usize>) -> Self {
        Self { text: &self.text[..span.end], at: span.start }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|letter| !is_wanted(letter)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Skips a comment too, but not the end of a line.
    pub fn skip_spaces(&mut self) {
        self.take_while(|letter| letter.is_whitespace() && letter != '\n');
        if self.peek() == Some('#') {
            self.take_while(|letter| letter != '\n');
        }
    }

    pub fn skip_spaces_and_lines(&mut self) {
        self.skip_spaces();
        while self.eat("\n") {
            self.skip_spaces();
        }
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        if is_there {
            self.at += sign.len();
        }
        is_there
    }

    /// Takes the sign and the spaces around it, or nothing.
    pub fn eat_spaced(&mut self, sign: &str) -> bool {
        self.eat_between(sign, Self::skip_spaces)
    }

    /// Takes the `|` between two alternatives, which may start or end a line of the spec.
    pub fn eat_bar(&mut self) -> bool {
        self.eat_between("|", Self::skip_spaces_and_lines)
    }

    fn eat_between(&mut self, sign: &str, skip: fn(&mut Self)) -> bool {
        let mut ahead = self.clone();
        skip(&mut ahead);
        let is_there = ahead.eat(sign);
        if is_there {
            skip(&mut ahead);
            *self = ahead;
        }
        is_there
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.peek().filter(|&first| first.is_alphabetic() || first == '_')?;
        Some(self.take_while(|letter| letter.is_alphanumeric() || letter == '_'))
    }

    /// Takes a word of the language in any letter case, and the spaces before it.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        ahead.skip_spaces();
        let is_there = ahead.name().is_some_and(|name| name.eq_ignore_ascii_case(keyword));
        if is_there {
            *self = ahead;
        }
        is_there
    }

    /// Takes `NAME=`, and gives the name's place.
    pub fn definition(&mut self) -> Option<Range<usize>> {
        let mut ahead = self.clone();
        let span = self.at..self.at + ahead.name()?.len();
        if !ahead.eat_spaced("=") || ahead.peek() == Some('=') {
            return None;
        }
        *self = ahead;
        Some(span)
    }

    /// Takes `let NAME=`, and gives the name's place.
    pub fn let_definition(&mut self) -> Option<Range<usize>> {
        let mut ahead = self.clone();
        if !ahead.eat_keyword("let") {
            return None;
        }
        ahead.skip_spaces();
        let name = ahead.definition()?;
        *self = ahead;
        Some(name)
    }

    /// A number such as `7`, `200_000`, `2.5e5` or `0.01`, without a sign.
    pub fn number(&mut self) -> Result<Decimal, Fault> {
        let start = self.at;
        let is_digit = |letter: char| letter.is_ascii_digit() || letter == '_';
        let digit_follows = |cursor: &Self, signs: &[char]| {
            cursor.rest().strip_prefix(signs).is_some_and(|rest| rest.starts_with(is_digit))
        };
        let mut digits = self.take_while(is_digit).replace('_', "");
        let mut places = 0;
        if digit_follows(self, &['.']) {
            self.at += 1;
            let fraction = self.take_while(is_digit).replace('_', "");
            places = fraction.len() as u32;
            digits += &fraction;
        }
        let mut exponent = Some(0_u32);
        if digit_follows(self, &['e', 'E']) {
            self.at += 1;
            exponent = self.take_while(is_digit).parse().ok();
        }
        let number = digits.parse().ok().zip(exponent).and_then(|(digits, exponent)| {
            let digits = Decimal { digits, places: 0 }.scaled(exponent.saturating_sub(places))?;
            Some(Decimal { digits, places: places.saturating_sub(exponent) })
        });
        number
            .filter(|number| number.places <= 30)
            .ok_or_else(|| Fault::new(start..self.at, "a number may have at most 30 digits"))
    }

    /// A text in either kind of quotes, so that one kind can be used inside a shell's other kind.
    pub fn quoted_text(&mut self) -> Result<&'a str, Fault> {
        let Some(quote @ ('"' | '\'')) = self.peek() else {
            return Err(self.expected("a text in quotes, such as `\"a-z\"`"));
        };
        let start = self.at;
        self.at += 1;
        let text = self.take_while(|letter| letter != quote && letter != '\n');
        if self.peek() != Some(quote) {
            return Err(Fault::new(start..self.at, "this quote is never closed"));
        }
        self.at += 1;
        Ok(text)
    }

    /// Looks through the brackets that open here, and does not move.
    pub fn bracketed(&self) -> Result<Bracketed, Fault> {
        let mut ahead = Self { at: self.at + 1, ..self.clone() };
        let (mut parts, mut start, mut depth, mut has_bar) = (Vec::new(), ahead.at, 0, false);
        while let Some(letter) = ahead.peek().filter(|&letter| letter != '\n') {
            if letter == '"' || letter == '\'' {
                ahead.quoted_text()?;
                continue;
            } else if depth == 0 && (letter == ',' || letter == ')') {
                let part = &self.text[start..ahead.at];
                let first = ahead.at - part.trim_start().len();
                parts.push(first..first + part.trim().len());
                start = ahead.at + 1;
            }
            ahead.at += letter.len_utf8();
            match letter {
                '(' => depth += 1,
                ')' if depth == 0 => return Ok(Bracketed { parts, has_bar, end: ahead.at }),
                ')' => depth -= 1,
                '|' if depth == 0 => has_bar = true,
                _ => {}
            }
        }
        Err(Fault::new(self.at..self.at + 1, "this bracket is not closed on its line"))
    }

    /// Takes the brackets of a call like the example, which has so many arguments. Gives the places
    /// of the first, which is a multiset's name, and of the last.
    pub fn multiset_arguments(
        &mut self,
        example: &str,
        arguments: usize,
    ) -> Result<(Range<usize>, Range<usize>), Fault> {
        let Bracketed { parts, end, .. } = self.bracketed()?;
        let mut first = self.within(&parts[0]);
        if parts.len() != arguments || first.name().is_none() || !first.rest().is_empty() {
            return Err(Fault::new(self.at..end, format!("this is written as in `{example}`")));
        }
        self.at = end;
        Ok((parts[0].clone(), parts[arguments - 1].clone()))
    }

    /// Whether the items that start here are one of several alternatives.
    pub fn has_bar_ahead(&self) -> Result<bool, Fault> {
        let mut ahead = self.clone();
        loop {
            ahead.skip_spaces();
            match ahead.peek() {
                Some('"' | '\'') => _ = ahead.quoted_text()?,
                Some('(') => ahead.at = ahead.bracketed()?.end,
                Some('|') if ahead.eat("||") => {}
                None | Some('\n' | ';' | '|' | '}') => return Ok(ahead.eat_bar()),
                Some(other) => ahead.at += other.len_utf8(),
            }
        }
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        let found = self.rest().split(char::is_whitespace).next().unwrap_or_default();
        let shown = if found.is_empty() { "nothing".to_owned() } else { quoted(found) };
        Fault::new(self.at..self.at + found.len(), format!("expected {wanted}, found {shown}"))
    }
}
