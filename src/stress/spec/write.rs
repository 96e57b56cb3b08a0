//! Writes an input's values as its text.
//!
//! An edit may leave a number outside its new bounds, or a sequence longer than its new count. The
//! number is then moved to the nearer bound, and the sequence loses its last rows. A member that is no
//! longer in its multiset gives way to another.

use std::collections::HashMap;
use std::ops::Range;

use super::expression::Decimal;
use super::grammar::{Addition, Form, Layout, Node, Spec};
use super::scope::Scope;

/// The most bytes that an input may have.
const MOST_BYTES: usize = 128 << 20;

struct Writer<'a> {
    scope: Scope<'a>,
    values: std::slice::Iter<'a, i128>,
    text: String,
    /// Something has been written on this line.
    needs_space: bool,
    /// Where the text of each member of a multiset is, by its key.
    members: HashMap<i128, Range<usize>>,
}

impl Spec {
    /// `None` if the text would be too long, or a range is empty.
    pub(super) fn write(&self, values: &[i128]) -> Option<String> {
        let (scope, text, members) = (Scope::new(self), String::new(), HashMap::new());
        let mut writer = Writer { scope, values: values.iter(), text, needs_space: false, members };
        writer.nodes(&self.body)?;
        Some(writer.text)
    }
}

impl Writer<'_> {
    fn nodes(&mut self, nodes: &[Node]) -> Option<()> {
        for node in nodes {
            match node {
                Node::Literal(text) if text.is_empty() => {}
                Node::Literal(text) => {
                    self.separate();
                    self.text += text;
                }
                Node::Variable(id) => self.variable(*id)?,
                Node::Let(id) => {
                    let value = *self.values.next()?;
                    self.take(*id, value)?;
                }
                Node::Sequence(id) => self.sequence(*id)?,
                Node::Choice(alternatives) => {
                    let chosen = *self.values.next()?;
                    self.nodes(alternatives.get(chosen as usize)?)?;
                }
                Node::Require(_) => {}
                Node::Add(addition) => self.addition(addition)?,
                Node::Member(member) => {
                    let key = self.scope.multiset(member.multiset).nearest(*self.values.next()?)?;
                    self.scope.use_member(*member, key);
                    self.separate();
                    self.text.extend_from_within(self.members.get(&key)?.clone());
                }
                Node::Drop(multiset) => self.scope.drop_member(*multiset)?,
                Node::LineEnd => {
                    self.text.push('\n');
                    self.needs_space = false;
                }
            }
        }
        (self.text.len() <= MOST_BYTES).then_some(())
    }

    fn addition(&mut self, Addition { multiset, item, keys }: &Addition) -> Option<()> {
        let (values, start) = (self.values.as_slice(), self.text.len());
        self.nodes(item)?;
        let key = keys.of(values[..values.len() - self.values.len()].iter().copied());
        self.scope.add_member(*multiset, key);
        let length = self.text[start..].trim_start().len();
        self.members.insert(key, self.text.len() - length..self.text.len());
        Some(())
    }

    fn separate(&mut self) {
        if std::mem::replace(&mut self.needs_space, true) {
            self.text.push(' ');
        }
    }

    fn take(&mut self, variable: usize, value: i128) -> Option<i128> {
        let bounds = Some(self.scope.bounds(variable)).filter(|it| !it.is_empty())?;
        self.scope.set(variable, bounds.nearest(value));
        Some(bounds.nearest(value))
    }

    fn variable(&mut self, id: usize) -> Option<()> {
        let value = *self.values.next()?;
        let digits = self.take(id, value)?;
        match &self.scope.spec.variables[id].form {
            Form::Integer => self.integer(digits),
            Form::Decimal { places } => {
                self.separate();
                self.text += &Decimal { digits, places: *places }.to_string();
            }
            Form::Letter { alphabet, .. } => self.text.push(alphabet[digits as usize]),
        }
        Some(())
    }

    fn integer(&mut self, number: i128) {
        self.separate();
        // Most numbers fit 64 bits, which are quicker to write.
        let mut buffer = itoa::Buffer::new();
        self.text += match i64::try_from(number) {
            Ok(narrow) => buffer.format(narrow),
            Err(_) => buffer.format(number),
        };
    }

    fn plain_numbers(&mut self, variable: usize, count: i128) -> Option<()> {
        let bounds = self.scope.bounds(variable);
        for _ in 0..count {
            let value = *self.values.next()?;
            if bounds.is_empty() || self.text.len() > MOST_BYTES {
                return None;
            }
            self.integer(bounds.nearest(value));
        }
        Some(())
    }

    fn sequence(&mut self, id: usize) -> Option<()> {
        let sequence = &self.scope.spec.sequences[id];
        let held = *self.values.next()?;
        let wanted = match sequence.open_count {
            Some(open) => self.take(open, held)?,
            None => self.scope.value(&sequence.count),
        };
        self.scope.start_sequence(id);
        if sequence.layout == Layout::Joined {
            self.separate();
        }
        if let Some(variable) = self.scope.spec.plain_number(id) {
            self.plain_numbers(variable, held.min(wanted))?;
        } else {
            for row in 0..held.min(wanted) {
                self.scope.start_row(id, row as usize);
                self.nodes(&sequence.body)?;
            }
        }
        (wanted.max(0)..held).try_for_each(|_| self.skip(&sequence.body))
    }

    fn skip(&mut self, nodes: &[Node]) -> Option<()> {
        for node in nodes {
            match node {
                Node::Variable(_) | Node::Let(_) | Node::Member(_) => _ = self.values.next()?,
                Node::Add(addition) => self.skip(&addition.item)?,
                Node::Sequence(id) => {
                    let body = &self.scope.spec.sequences[*id].body;
                    (0..*self.values.next()?).try_for_each(|_| self.skip(body))?;
                }
                Node::Choice(alternatives) => {
                    let chosen = *self.values.next()?;
                    self.skip(alternatives.get(chosen as usize)?)?;
                }
                Node::Literal(_) | Node::Require(_) | Node::Drop(_) | Node::LineEnd => {}
            }
        }
        Some(())
    }
}
