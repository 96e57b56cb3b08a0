//! The name, the arguments and the options of an item such as `list(n, 1..9, sorted)`.

use std::ops::{Range, RangeInclusive};

use super::arithmetic::FUNCTIONS;
use super::cursor::Cursor;
use crate::stress::spec::error::Fault;
use crate::text::{did_you_mean, nearest, quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CallKind {
    List,
    Permutation,
    Parents,
    Word,
    Brackets,
    Tree,
    Graph,
    Grid,
}

/// An item that changes or reads a multiset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MultisetCall {
    Add,
    From,
    Take,
    Drop,
}

const MULTISET_CALLS: [(&str, MultisetCall); 4] = [
    ("add", MultisetCall::Add),
    ("from", MultisetCall::From),
    ("take", MultisetCall::Take),
    ("drop", MultisetCall::Drop),
];

impl MultisetCall {
    /// Takes the name of the call that starts here, if one does, and stops at its bracket.
    pub fn parse(cursor: &mut Cursor) -> Option<Self> {
        let mut ahead = cursor.clone();
        let name = ahead.name().filter(|_| ahead.peek() == Some('('))?;
        let (_, call) = MULTISET_CALLS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name))?;
        *cursor = ahead;
        Some(*call)
    }
}

struct Signature {
    kind: CallKind,
    example: &'static str,
    arguments: RangeInclusive<usize>,
    options: &'static [&'static str],
}

impl Signature {
    const fn new(
        kind: CallKind,
        example: &'static str,
        arguments: RangeInclusive<usize>,
        options: &'static [&'static str],
    ) -> Self {
        Self { kind, example, arguments, options }
    }

    fn name(&self) -> &'static str {
        self.example.split('(').next().unwrap_or_default()
    }
}

const GRAPH_OPTIONS: &[&str] = &["connected", "directed", "sorted", "loops", "repeats", "from"];

const SIGNATURES: [Signature; 8] = [
    Signature::new(CallKind::List, "list(n, 1..9)", 2..=2, &["sorted", "distinct"]),
    Signature::new(CallKind::Permutation, "permutation(n)", 1..=1, &["from"]),
    Signature::new(CallKind::Parents, "parents(n)", 1..=1, &["from"]),
    Signature::new(CallKind::Word, "word(n, \"a-z\")", 2..=2, &["sorted", "distinct"]),
    Signature::new(CallKind::Brackets, "brackets(n)", 1..=1, &[]),
    Signature::new(CallKind::Tree, "tree(n)", 1..=usize::MAX, &["sorted", "from"]),
    Signature::new(CallKind::Graph, "graph(n, m)", 2..=usize::MAX, GRAPH_OPTIONS),
    Signature::new(CallKind::Grid, "grid(n, m, \".#\")", 3..=3, &["once"]),
];

pub(super) struct Call {
    pub kind: CallKind,
    pub span: Range<usize>,
    pub arguments: Vec<Range<usize>>,
    flags: Vec<&'static str>,
    /// The number of the first vertex or value, which `from=` gives.
    pub first: i128,
    /// The place of the letters that `once=` gives.
    pub once: Option<Range<usize>>,
}

impl Call {
    /// Takes the call that starts here, if one does.
    pub fn parse(cursor: &mut Cursor) -> Result<Option<Self>, Fault> {
        let (start, mut ahead) = (cursor.at, cursor.clone());
        let Some(name) = ahead.name().map(str::to_lowercase) else { return Ok(None) };
        let (name_span, is_called) = (start..ahead.at, ahead.peek() == Some('('));
        ahead.skip_spaces();
        let multiset_names = MULTISET_CALLS.map(|(name, _)| name);
        let is_other_call = FUNCTIONS.iter().chain(&multiset_names).any(|it| *it == name);
        if ahead.peek() != Some('(') || is_other_call {
            return Ok(None);
        }
        let Some(signature) = SIGNATURES.iter().find(|it| it.name() == name) else {
            let advice =
                did_you_mean(&name, SIGNATURES.iter().map(Signature::name).chain(multiset_names));
            let why = format!("unknown item {}; {advice}", quoted(&name));
            return if is_called { Err(Fault::new(name_span, why)) } else { Ok(None) };
        };
        let bracketed = ahead.bracketed()?;
        cursor.at = bracketed.end;
        let (kind, span) = (signature.kind, start..cursor.at);
        let mut call = Self { kind, span, arguments: vec![], flags: vec![], first: 1, once: None };
        for part in bracketed.parts {
            call.add(cursor.within(&part), signature)?;
        }
        if !signature.arguments.contains(&call.arguments.len()) {
            let why = format!("`{name}` is written as in `{}`", signature.example);
            return Err(Fault::new(call.span, why));
        }
        Ok(Some(call))
    }

    fn add(&mut self, mut part: Cursor, signature: &Signature) -> Result<(), Fault> {
        let (span, options) = (part.at..part.text.len(), signature.options);
        let has_enough = self.arguments.len() >= *signature.arguments.start();
        let name = part.name().filter(|_| has_enough && part.peek() != Some('('));
        let name = name.unwrap_or_default();
        let has_value = part.eat_spaced("=");
        match options.iter().copied().find(|option| option.eq_ignore_ascii_case(name)) {
            Some("from") if has_value && ["0", "1"].contains(&part.rest()) => {
                self.first = (part.rest() == "1").into();
            }
            Some("from") => return Err(Fault::new(span, "expected `from=0` or `from=1`")),
            Some("once") => self.once = Some(part.at..span.end),
            Some(flag) if part.rest().is_empty() => self.flags.push(flag),
            _ => {
                let is_full = self.arguments.len() == *signature.arguments.end();
                let is_misspelt =
                    name.len() > 3 && nearest(name, options.iter().copied()).is_some();
                if !name.is_empty() && (is_full || (is_misspelt && part.rest().is_empty())) {
                    let advice = did_you_mean(name, options.iter().copied());
                    let why = format!("unknown option {}; {advice}", quoted(name));
                    return Err(Fault::new(span, why));
                }
                self.arguments.push(span);
            }
        }
        Ok(())
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    pub fn takes_lines(&self) -> bool {
        matches!(self.kind, CallKind::Tree | CallKind::Graph | CallKind::Grid)
    }
}
