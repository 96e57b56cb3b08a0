//! Parses bounds, counts and conditions.

use super::cursor::Cursor;
use super::multisets::Purpose;
use super::tables::{Reach, Tables, check_size};
use crate::stress::spec::error::Fault;
use crate::stress::spec::expression::{Expression, Name, Operator};
use crate::text::{did_you_mean, quoted};

/// This keeps an expression shallow enough to be worked out by recursion.
const MOST_OPERANDS: usize = 50;

/// The calls that give a number.
pub(super) const FUNCTIONS: [&str; 4] = ["min", "max", "sum", "size"];

/// Between the items of a line a space is a separator, so a bound has none outside its brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    Tight,
    Free,
}

pub(super) struct Arithmetic<'p, 'a> {
    cursor: &'p mut Cursor<'a>,
    tables: &'p mut Tables,
    spacing: Spacing,
    reach: Reach,
    operands: usize,
    /// It has a sum over a `repeat` that has not ended yet, and which stands for its term so far.
    pub has_early_sum: bool,
}

impl<'p, 'a> Arithmetic<'p, 'a> {
    pub fn new(cursor: &'p mut Cursor<'a>, tables: &'p mut Tables, spacing: Spacing) -> Self {
        Self { cursor, tables, spacing, reach: Reach::Open, operands: 0, has_early_sum: false }
    }

    pub fn condition(&mut self) -> Result<Expression, Fault> {
        let mut either = self.all_of()?;
        while self.cursor.eat_keyword("or") || self.cursor.eat_spaced("||") {
            either = either.with(Operator::Max, self.all_of()?);
        }
        Ok(either)
    }

    fn all_of(&mut self) -> Result<Expression, Fault> {
        let mut all = self.comparison()?;
        while self.cursor.eat_keyword("and") || self.cursor.eat_spaced("&&") {
            all = all.with(Operator::Min, self.comparison()?);
        }
        Ok(all)
    }

    /// Comparisons may be chained, as in `a < b < c`.
    fn comparison(&mut self) -> Result<Expression, Fault> {
        self.cursor.skip_spaces();
        let start = self.cursor.at;
        if self.cursor.rest().starts_with("prime(") && self.cursor.eat("prime") {
            let [number] = self.arguments()?;
            if self.tables.spec.limits(&number).high > u64::MAX.into() {
                return Err(Fault::new(start..self.cursor.at, "`prime` takes numbers below 2^64"));
            }
            return Ok(Expression::IsPrime(Box::new(number)));
        }
        let mut left = self.expression()?;
        let mut links = Vec::new();
        while let Some(sign) = self.eat_one_of(&["<=", ">=", "==", "!=", "<", ">", "="]) {
            let right = self.expression()?;
            let (a, b) = (std::mem::replace(&mut left, right.clone()), right);
            links.push(match sign {
                "<" => a.with(Operator::Less, b),
                "<=" => a.with(Operator::AtMost, b),
                ">" => b.with(Operator::Less, a),
                ">=" => b.with(Operator::AtMost, a),
                "!=" => a.with(Operator::Unequal, b),
                _ => a.with(Operator::Equal, b),
            });
        }
        self.cursor.skip_spaces();
        let all = links.into_iter().reduce(|a, b| a.with(Operator::Min, b));
        all.ok_or_else(|| self.cursor.expected("a comparison such as `<=`"))
    }

    pub fn expression(&mut self) -> Result<Expression, Fault> {
        let start = self.cursor.at;
        let mut total = self.product()?;
        while let Some(sign) = self.eat_one_of(&["+", "-"]) {
            let operator = if sign == "+" { Operator::Add } else { Operator::Subtract };
            let term = self.product()?;
            total = self.checked(start, total, operator, term)?;
        }
        Ok(total)
    }

    fn product(&mut self) -> Result<Expression, Fault> {
        let start = self.cursor.at;
        let mut product = self.power()?;
        while let Some(sign) = self.eat_one_of(&["*", "/", "%"]) {
            let operator = match sign {
                "*" => Operator::Multiply,
                "/" => Operator::Divide,
                _ => Operator::Remainder,
            };
            let factor = self.power()?;
            product = self.checked(start, product, operator, factor)?;
        }
        Ok(product)
    }

    fn power(&mut self) -> Result<Expression, Fault> {
        let start = self.cursor.at;
        self.operands += 1;
        if self.operands > MOST_OPERANDS {
            return Err(Fault::new(start..start, "this expression is too long"));
        } else if self.cursor.eat("-") {
            return Ok(Expression::Constant(0).with(Operator::Subtract, self.power()?));
        }
        let base = self.operand()?;
        if self.eat_one_of(&["^", "**"]).is_none() {
            return Ok(base);
        }
        let exponent = self.power()?;
        self.checked(start, base, Operator::Power, exponent)
    }

    fn operand(&mut self) -> Result<Expression, Fault> {
        let start = self.cursor.at;
        if self.cursor.peek() == Some('(') {
            return self.arguments().map(|[inner]| inner);
        } else if self.cursor.peek().is_some_and(|first| first.is_ascii_digit()) {
            let number = self.cursor.number()?;
            if number.places > 0 {
                let why = "both ends of a range of decimals must be plain numbers";
                return Err(Fault::new(start..self.cursor.at, why));
            }
            return Ok(Expression::Constant(number.digits));
        }
        let Some(name) = self.cursor.name() else {
            let is_spaced = self.cursor.peek() == Some(' ') && self.spacing == Spacing::Tight;
            if is_spaced {
                let why = "a bound has no spaces, as they separate the items of a line";
                return Err(Fault::new(start..start + 1, why));
            }
            return Err(self.cursor.expected("a number or a name"));
        };
        let span = start..self.cursor.at;
        if self.cursor.peek() != Some('(') {
            return self.tables.look_up(span, self.reach).map(Expression::Name);
        }
        match &*name.to_lowercase() {
            "min" => self.arguments().map(|[a, b]| a.with(Operator::Min, b)),
            "max" => self.arguments().map(|[a, b]| a.with(Operator::Max, b)),
            "sum" => self.sum(start),
            "size" => {
                let (name, _) = self.cursor.multiset_arguments("size(s)", 1)?;
                Ok(Expression::Name(Name::Size(self.tables.mention(name, Purpose::Size))))
            }
            _ => {
                let advice = did_you_mean(name, FUNCTIONS);
                Err(Fault::new(span, format!("{} gives no number; {advice}", quoted(name))))
            }
        }
    }

    fn sum(&mut self, start: usize) -> Result<Expression, Fault> {
        let outer = std::mem::replace(&mut self.reach, Reach::EndedToo);
        let [term] = self.arguments()?;
        self.reach = outer;
        let sum = self.tables.sum(start..self.cursor.at, &term)?;
        self.has_early_sum |= sum.is_none() && self.tables.innermost_sequence().is_some();
        Ok(sum.map_or(term, Expression::Name))
    }

    /// So many expressions, in brackets.
    fn arguments<const N: usize>(&mut self) -> Result<[Expression; N], Fault> {
        let outer = std::mem::replace(&mut self.spacing, Spacing::Free);
        let mut arguments = [const { Expression::Constant(0) }; N];
        for (at, argument) in arguments.iter_mut().enumerate() {
            if !self.cursor.eat_spaced(if at == 0 { "(" } else { "," }) {
                return Err(self.cursor.expected("`,`"));
            }
            *argument = self.expression()?;
        }
        self.cursor.skip_spaces();
        self.spacing = outer;
        if self.cursor.eat(")") { Ok(arguments) } else { Err(self.cursor.expected("`)`")) }
    }

    fn eat_one_of(&mut self, signs: &[&'static str]) -> Option<&'static str> {
        signs.iter().copied().find(|sign| match self.spacing {
            Spacing::Tight => self.cursor.eat(sign),
            Spacing::Free => self.cursor.eat_spaced(sign),
        })
    }

    /// Refuses what could go wrong in some input, so that nothing can when the spec is used.
    fn checked(
        &self,
        start: usize,
        left: Expression,
        operator: Operator,
        right: Expression,
    ) -> Result<Expression, Fault> {
        let span = start..self.cursor.at;
        let [a, b] = [&left, &right].map(|it| self.tables.spec.limits(it));
        if matches!(operator, Operator::Divide | Operator::Remainder) && b.low < 1 {
            return Err(Fault::new(span, "a divisor must be sure to be at least 1"));
        } else if operator == Operator::Power && a.low.min(b.low) < 0 {
            return Err(Fault::new(span, "neither side of a power may be negative"));
        }
        check_size(span, operator.over(a, b))?;
        Ok(left.with(operator, right))
    }
}
