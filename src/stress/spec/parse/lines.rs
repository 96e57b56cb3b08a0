//! Parses a spec's lines and their items.

use std::ops::Range;

use super::arithmetic::{Arithmetic, Spacing};
use super::call::{Call, CallKind, MultisetCall};
use super::cursor::Cursor;
use super::multisets::Purpose;
use super::sequences::{self, alphabet};
use super::tables::{Block, Count, EARLY_SUM, Tables};
use crate::model::SpecSource;
use crate::stress::spec::error::{Fault, SpecError};
use crate::stress::spec::expression::{Decimal, Expression};
use crate::stress::spec::grammar::{Form, Member, Node, Order, Spec, Variable};

const LONGEST_SPEC: usize = 64 << 10;
const NEEDS_OWN_LINE: &str = "this describes lines of its own, so put `;` or a new line before it";

struct Parser<'a> {
    cursor: Cursor<'a>,
    tables: Tables,
    /// The places of the conditions that wait for their `repeat` to end, as they add it up.
    waiting: Vec<usize>,
    is_in_addition: bool,
}

impl Spec {
    pub(crate) fn parse(mut source: SpecSource) -> Result<Self, SpecError> {
        // Taken for a space, a lone CR would join two lines, or extend a comment over the second.
        source.text = source.text.replace("\r\n", "\n").replace('\r', "\n");
        let cursor = Cursor { text: &source.text, at: 0 };
        let tables = Tables::new(source.clone());
        let parser = Parser { cursor, tables, waiting: Vec::new(), is_in_addition: false };
        parser.whole().map_err(|fault| fault.in_spec(&source))
    }
}

impl Parser<'_> {
    fn whole(mut self) -> Result<Spec, Fault> {
        if self.cursor.text.len() > LONGEST_SPEC {
            return Err(Fault::new(0..0, "a spec may have at most 64 KiB; is this an input?"));
        }
        self.tables.spec.body = self.lines()?;
        if !self.cursor.rest().is_empty() {
            return Err(Fault::new(self.cursor.at..self.cursor.at + 1, "this closes nothing"));
        } else if self.tables.spec.body.is_empty() {
            return Err(Fault::new(0..0, "the spec is empty; try `n=1..10; list(n, 1..100)`"));
        }
        self.tables.finish()
    }

    /// Up to the end of the text, or a `}`.
    fn lines(&mut self) -> Result<Vec<Node>, Fault> {
        let mut nodes = Vec::new();
        loop {
            self.cursor.skip_spaces_and_lines();
            let start = self.cursor.at;
            if matches!(self.cursor.peek(), None | Some('}')) {
                return Ok(nodes);
            } else if self.cursor.eat(";") {
                continue;
            } else if self.cursor.eat_keyword("repeat") {
                nodes.extend(self.repeat(start)?);
                continue;
            } else if self.cursor.eat_keyword("require") {
                nodes.extend(self.require()?);
            } else if let Some(name) = self.cursor.let_definition() {
                nodes.push(self.unprinted(name)?);
            } else if let Some(call) = Call::parse(&mut self.cursor)?.filter(Call::takes_lines) {
                nodes.push(self.sequence(&call)?);
            } else {
                self.cursor.at = start;
                nodes.extend(self.alternatives()?);
                nodes.push(Node::LineEnd);
            }
            self.cursor.skip_spaces();
            if !matches!(self.cursor.peek(), None | Some('\n' | ';' | '}')) {
                return Err(self.cursor.expected("`;` or a new line"));
            }
        }
    }

    /// The repeat, and the requirements that have waited for it.
    fn repeat(&mut self, start: usize) -> Result<Vec<Node>, Fault> {
        self.cursor.skip_spaces();
        let count = self.count()?;
        let mut order = Order::default();
        for _ in 0..4 {
            order.is_unique |= self.cursor.eat_keyword("unique");
            order.is_increasing |= self.cursor.eat_keyword("increasing");
            order.is_sorted |= self.cursor.eat_keyword("sorted");
            order.is_distinct |= self.cursor.eat_keyword("distinct");
        }
        let span = start..self.cursor.at;
        self.cursor.skip_spaces_and_lines();
        let opening = self.cursor.at..self.cursor.at + 1;
        if !self.cursor.eat("{") {
            return Err(self.cursor.expected("`{`"));
        }
        let waiting_outside = std::mem::take(&mut self.waiting);
        let mut started = sequences::start_repeat(&mut self.tables, span, count, order)?;
        started.body = self.lines()?;
        if !self.cursor.eat("}") {
            return Err(Fault::new(opening, "this `{` is never closed"));
        } else if started.body.iter().all(|node| matches!(node, Node::Require(_) | Node::Let(_))) {
            return Err(Fault::new(opening, "this `repeat` describes no line"));
        }
        let mut nodes = vec![sequences::end(&mut self.tables, started)?];
        let end = self.cursor.at;
        for condition in std::mem::replace(&mut self.waiting, waiting_outside) {
            self.cursor.at = condition;
            nodes.extend(self.require()?);
        }
        self.cursor.at = end;
        Ok(nodes)
    }

    fn require(&mut self) -> Result<Option<Node>, Fault> {
        self.cursor.skip_spaces();
        let start = self.cursor.at;
        let mut arithmetic = Arithmetic::new(&mut self.cursor, &mut self.tables, Spacing::Free);
        let condition = arithmetic.condition()?;
        let is_early = arithmetic.has_early_sum;
        let span = start..start + self.cursor.text[start..self.cursor.at].trim_end().len();
        if is_early {
            self.waiting.push(start);
            return Ok(None);
        }
        Ok(self.tables.require(span, condition, None)?.map(Node::Require))
    }

    fn unprinted(&mut self, name: Range<usize>) -> Result<Node, Fault> {
        let id = self.whole_variable(Some(name), "`let` takes a whole number")?;
        self.tables.spec.unprinted.push(id);
        Ok(Node::Let(id))
    }

    /// Some items, or several alternatives of them.
    fn alternatives(&mut self) -> Result<Vec<Node>, Fault> {
        if !self.cursor.has_bar_ahead()? {
            return self.items();
        }
        let mut alternatives = Vec::new();
        loop {
            let start = self.cursor.at;
            self.tables.enter(Block::Alternative(start), start..start)?;
            alternatives.push(self.items()?);
            self.tables.blocks.pop();
            if !self.cursor.eat_bar() {
                return Ok(vec![Node::Choice(alternatives)]);
            }
        }
    }

    fn items(&mut self) -> Result<Vec<Node>, Fault> {
        let mut nodes = Vec::new();
        self.cursor.skip_spaces();
        loop {
            let start = self.cursor.at;
            if !nodes.is_empty() && self.cursor.eat_keyword("require") {
                let waiting = self.waiting.len();
                nodes.extend(self.require()?);
                if self.waiting.len() > waiting {
                    return Err(Fault::new(start..self.cursor.at, EARLY_SUM));
                }
            } else if self.cursor.eat_keyword("repeat") {
                return Err(Fault::new(start..self.cursor.at, NEEDS_OWN_LINE));
            } else if self.cursor.let_definition().is_some() {
                let why = "`let` stands on a line of its own, so put `;` before and after it";
                return Err(Fault::new(start..start + "let".len(), why));
            } else {
                nodes.extend(self.item()?);
                let is_ended = |it: char| it.is_whitespace() || ";|}#".contains(it);
                if !self.cursor.peek().is_none_or(is_ended) {
                    return Err(self.cursor.expected("a space between the items of a line"));
                }
            }
            self.cursor.skip_spaces();
            if matches!(self.cursor.peek(), None | Some('\n' | ';' | '|' | '}')) {
                return Ok(nodes);
            }
        }
    }

    fn item(&mut self) -> Result<Vec<Node>, Fault> {
        let start = self.cursor.at;
        if matches!(self.cursor.peek(), Some('"' | '\'')) {
            let words = self.cursor.quoted_text()?.split_whitespace();
            let mut nodes: Vec<Node> = words.map(|word| Node::Literal(word.to_owned())).collect();
            if nodes.is_empty() {
                nodes.push(Node::Literal(String::new()));
            }
            return Ok(nodes);
        } else if self.cursor.peek() == Some('(') {
            let bracketed = self.cursor.bracketed()?;
            if bracketed.has_bar {
                self.cursor.at = bracketed.end;
                return self.within(&(start + 1..bracketed.end - 1), Self::alternatives);
            }
        }
        let name = self.cursor.definition();
        if let Some(call) = MultisetCall::parse(&mut self.cursor) {
            return Ok(vec![self.multiset_item(call, name, start)?]);
        }
        let node = match (Call::parse(&mut self.cursor)?, name) {
            (Some(call), _) if call.takes_lines() => {
                return Err(Fault::new(call.span, NEEDS_OWN_LINE));
            }
            // Statements name their lists, so a name is welcome there, though nothing can use it.
            (Some(call), _) => self.sequence(&call)?,
            (None, name) => Node::Variable(self.variable(name, Spacing::Tight)?),
        };
        Ok(vec![node])
    }

    /// The cursor is at the call's bracket. `start` is the place of the whole item.
    fn multiset_item(
        &mut self,
        call: MultisetCall,
        name: Option<Range<usize>>,
        start: usize,
    ) -> Result<Node, Fault> {
        if let (MultisetCall::Add | MultisetCall::Drop, Some(name)) = (call, &name) {
            let why = "this call has no value to name; a name goes inside, as in `add(s, x=1..9)`";
            return Err(Fault::new(name.clone(), why));
        }
        if call == MultisetCall::Add {
            let (multiset, item) = self.cursor.multiset_arguments("add(s, 1..9)", 2)?;
            // An `add` opens no block, so that a name in it lasts, and this keeps the nesting shallow.
            if std::mem::replace(&mut self.is_in_addition, true) {
                return Err(Fault::new(start..self.cursor.at, "one `add` cannot hold another"));
            }
            let item = self.within(&item, Self::alternatives)?;
            self.is_in_addition = false;
            return Ok(self.tables.addition(multiset, item));
        }
        let example = format!("{}(s)", &self.cursor.text[start..self.cursor.at]);
        let (multiset, _) = self.cursor.multiset_arguments(&example, 1)?;
        if call == MultisetCall::Drop {
            return Ok(Node::Drop(self.tables.mention(multiset, Purpose::Drop)));
        }
        let multiset = self.tables.mention(multiset, Purpose::Member { is_named: name.is_some() });
        let variable = self.tables.member_variable(start..self.cursor.at)?;
        name.map_or(Ok(()), |name| self.tables.give_name(name, variable))?;
        Ok(Node::Member(Member { multiset, variable, is_taken: call == MultisetCall::Take }))
    }

    /// A range, or a single value, which is a range with nothing else in it.
    fn variable(&mut self, name: Option<Range<usize>>, spacing: Spacing) -> Result<usize, Fault> {
        let start = self.cursor.at;
        let (bounds, form) = if let Some((bounds, places)) = self.decimal_range() {
            (bounds.map(Expression::Constant), Form::Decimal { places })
        } else {
            let low = self.expression(spacing)?;
            let is_range = self.cursor.eat_spaced("..");
            let high = if is_range { self.expression(spacing)? } else { low.clone() };
            ([low, high], Form::Integer)
        };
        let id = self.tables.declare(start..self.cursor.at, bounds, form)?;
        name.map_or(Ok(()), |name| self.tables.give_name(name, id))?;
        Ok(id)
    }

    /// Takes plain numbers as bounds if either has a point, and gives them without it.
    fn decimal_range(&mut self) -> Option<([i128; 2], u32)> {
        let signed = |cursor: &mut Cursor| {
            let sign = if cursor.eat("-") { -1 } else { 1 };
            cursor.number().ok().map(|it| Decimal { digits: sign * it.digits, ..it })
        };
        let mut ahead = self.cursor.clone();
        let low = signed(&mut ahead)?;
        let high = if ahead.eat_spaced("..") { signed(&mut ahead)? } else { low };
        let places = Some(low.places.max(high.places)).filter(|&places| places > 0)?;
        let bounds = [low.scaled(places)?, high.scaled(places)?];
        self.cursor = ahead;
        Some((bounds, places))
    }

    fn expression(&mut self, spacing: Spacing) -> Result<Expression, Fault> {
        let start = self.cursor.at;
        let mut arithmetic = Arithmetic::new(&mut self.cursor, &mut self.tables, spacing);
        let expression = arithmetic.expression()?;
        if arithmetic.has_early_sum {
            return Err(Fault::new(start..self.cursor.at, EARLY_SUM));
        }
        Ok(expression)
    }

    fn count(&mut self) -> Result<Count, Fault> {
        let name = self.cursor.definition();
        let start = self.cursor.at;
        let rows = self.expression(Spacing::Free)?;
        if name.is_none() && !self.cursor.eat_spaced("..") {
            return Ok(Count::exactly(rows));
        }
        self.cursor.at = start;
        let open = self.whole_variable(name, "a count is a whole number")?;
        Ok(Count { rows: Expression::variable(open), open: Some(open) })
    }

    fn whole_variable(&mut self, name: Option<Range<usize>>, if_not: &str) -> Result<usize, Fault> {
        let id = self.variable(name, Spacing::Free)?;
        match &self.tables.spec.variables[id] {
            Variable { form: Form::Integer, .. } => Ok(id),
            other => Err(Fault::new(other.span.clone(), if_not)),
        }
    }

    fn sequence(&mut self, call: &Call) -> Result<Node, Fault> {
        let leading = if matches!(call.kind, CallKind::Graph | CallKind::Grid) { 2 } else { 1 };
        let (counts, mut others) = call.arguments.split_at(leading);
        let counts = counts.iter().map(|span| self.within(span, Self::count));
        let counts = counts.collect::<Result<Vec<_>, _>>()?;
        let mut letters = vec!['(', ')'];
        if matches!(call.kind, CallKind::Word | CallKind::Grid) {
            letters = alphabet(self.cursor.within(&others[0]))?;
            others = &[];
        }
        let marks = call.once.as_ref().map(|span| alphabet(self.cursor.within(span)));
        let marks = marks.transpose()?.unwrap_or_default();
        letters.retain(|letter| !marks.contains(letter));
        if letters.is_empty() {
            return Err(Fault::new(call.span.clone(), "every letter of this grid is in `once`"));
        }
        let letters = Form::Letter { marks: marks.len(), alphabet: [letters, marks].concat() };
        let mut started = sequences::start(&mut self.tables, call, &counts, letters)?;
        for span in others {
            started.body.extend(self.within(span, Self::alternatives)?);
        }
        if call.takes_lines() {
            started.body.push(Node::LineEnd);
        }
        sequences::end(&mut self.tables, started)
    }

    /// Parses the whole of one part of the text, and then goes on from where it was.
    fn within<T>(
        &mut self,
        span: &Range<usize>,
        parse: fn(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let inner = self.cursor.within(span);
        let outer = std::mem::replace(&mut self.cursor, inner);
        let parsed = parse(self)?;
        self.cursor.skip_spaces();
        if !self.cursor.rest().is_empty() {
            return Err(self.cursor.expected("`,` or `)`"));
        }
        self.cursor = outer;
        Ok(parsed)
    }
}
