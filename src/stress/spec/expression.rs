//! Numbers, and the arithmetic in bounds, counts and conditions.
//!
//! An expression can be worked out exactly, or over an interval for each name. The second tells
//! whether a condition can still be met while some of its numbers are not known.

/// The largest number that a spec may mention or work out. Sums of such numbers still fit an `i128`.
pub(super) const LARGEST: i128 = 10_i128.pow(30);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    Constant(i128),
    Name(Name),
    Binary(Operator, Box<[Expression; 2]>),
    IsPrime(Box<Expression>),
}

/// Each holds a place in one of the spec's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Variable(usize),
    /// The number of this sequence's current row, from 1.
    Index(usize),
    Sum(usize),
    /// How many members this multiset has.
    Size(usize),
}

/// A comparison gives 1 if it holds and 0 if not, so `Min` is also "and", and `Max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Equal,
    Unequal,
}

/// Both ends are included. It is empty if `low` is above `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn width(self) -> i128 {
        self.high - self.low
    }

    /// Its number that is nearest to this one.
    pub fn nearest(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }

    pub fn overlap(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn including(self, value: i128) -> Self {
        Self::new(self.low.min(value), self.high.max(value))
    }
}

impl Operator {
    /// The parser refuses an expression that could overflow or divide by zero. The guards here are
    /// for the intervals by which it finds that out.
    fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Add => a.saturating_add(b),
            Self::Subtract => a.saturating_sub(b),
            Self::Multiply => a.saturating_mul(b),
            Self::Divide => a.div_euclid(b.max(1)),
            Self::Remainder => a.rem_euclid(b.max(1)),
            Self::Power => a.saturating_pow(b.clamp(0, 128) as u32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
        }
    }

    /// An interval that holds every result.
    pub fn over(self, a: Interval, b: Interval) -> Interval {
        if a.low == a.high && b.low == b.high {
            return Interval::point(self.apply(a.low, b.low));
        }
        match self {
            Self::Equal | Self::Unequal if a.overlap(b).is_empty() => {
                Interval::point(self.apply(a.low, b.low))
            }
            Self::Equal | Self::Unequal => Interval::new(0, 1),
            Self::Remainder => Interval::new(0, b.high.max(1) - 1),
            // The others only rise or only fall with each operand, so the extremes are at the corners.
            _ => Interval::point(self.apply(a.low, b.low))
                .including(self.apply(a.low, b.high))
                .including(self.apply(a.high, b.low))
                .including(self.apply(a.high, b.high)),
        }
    }
}

impl Expression {
    pub fn variable(id: usize) -> Self {
        Self::Name(Name::Variable(id))
    }

    pub fn with(self, operator: Operator, other: Self) -> Self {
        match (&self, &other) {
            (Self::Constant(a), Self::Constant(b)) => Self::Constant(operator.apply(*a, *b)),
            _ => Self::Binary(operator, Box::new([self, other])),
        }
    }

    pub fn plus(self, amount: i128) -> Self {
        if amount == 0 { self } else { self.with(Operator::Add, Self::Constant(amount)) }
    }

    pub fn value(&self, of: &impl Fn(Name) -> i128) -> i128 {
        match self {
            Self::Constant(value) => *value,
            Self::Name(name) => of(*name),
            Self::Binary(operator, sides) => operator.apply(sides[0].value(of), sides[1].value(of)),
            Self::IsPrime(number) => is_prime(number.value(of)).into(),
        }
    }

    pub fn interval(&self, of: &dyn Fn(Name) -> Interval) -> Interval {
        match self {
            Self::Constant(value) => Interval::point(*value),
            Self::Name(name) => of(*name),
            Self::Binary(operator, sides) => {
                operator.over(sides[0].interval(of), sides[1].interval(of))
            }
            Self::IsPrime(number) => match number.interval(of) {
                Interval { low, high } if low == high => Interval::point(is_prime(low).into()),
                Interval { high, .. } => Interval::new(0, (high >= 2).into()),
            },
        }
    }

    /// Whether the name occurs once, and under no operator but `+`, `-` and `*`.
    pub fn can_be_solved_for(&self, name: Name) -> bool {
        match self {
            Self::Name(own) => *own == name,
            Self::Binary(Operator::Add | Operator::Subtract | Operator::Multiply, sides) => {
                let mut holders = sides.iter().filter(|it| it.names().contains(&name));
                holders.next().is_some_and(|it| it.can_be_solved_for(name))
                    && holders.next().is_none()
            }
            _ => false,
        }
    }

    /// The value of the name that gives this result, if `can_be_solved_for` holds and there is
    /// exactly one.
    pub fn solved_for(&self, name: Name, result: i128, of: &impl Fn(Name) -> i128) -> Option<i128> {
        let Self::Binary(operator, sides) = self else { return Some(result) };
        let is_on_left = sides[0].names().contains(&name);
        let (own, other) = if is_on_left { (&sides[0], &sides[1]) } else { (&sides[1], &sides[0]) };
        let other = other.value(of);
        let own_result = match operator {
            Operator::Add => result - other,
            Operator::Subtract if is_on_left => result + other,
            Operator::Subtract => other - result,
            _ => result.checked_div(other).filter(|it| it * other == result)?,
        };
        own.solved_for(name, own_result, of)
    }

    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Name(name) => vec![*name],
            Self::Binary(_, sides) => sides.iter().flat_map(Self::names).collect(),
            Self::IsPrime(number) => number.names(),
        }
    }

    pub fn variables(&self) -> Vec<usize> {
        let variable = |name| if let Name::Variable(id) = name { Some(id) } else { None };
        self.names().into_iter().filter_map(variable).collect()
    }
}

pub(super) fn is_prime(number: i128) -> bool {
    u64::try_from(number).is_ok_and(primal_check::miller_rabin)
}

/// A number as an input writes it: with a point, or without one if `places` is 0.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    /// The number without its point.
    pub digits: i128,
    pub places: u32,
}

impl Decimal {
    /// Contests' validators refuse a plus sign, a leading zero and `-0`, and so does this.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        if whole.is_empty() || has_leading_zero || unsigned.ends_with('.') || fraction.len() > 30 {
            return None;
        }
        let mut digits = 0;
        for digit in whole.chars().chain(fraction.chars()) {
            digits = digits * 10 + i128::from(digit.to_digit(10)?);
            if digits > LARGEST {
                return None;
            }
        }
        let digits = if text.starts_with('-') { -digits } else { digits };
        (text != "-0").then_some(Self { digits, places: fraction.len() as u32 })
    }

    /// Its digits with this many places, unless it has more.
    pub fn scaled(self, places: u32) -> Option<i128> {
        let factor = 10_i128.checked_pow(places.checked_sub(self.places)?)?;
        self.digits.checked_mul(factor).filter(|it| it.abs() <= LARGEST)
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.places == 0 {
            return self.digits.fmt(f);
        }
        let (sign, unit) = (if self.digits < 0 { "-" } else { "" }, 10_i128.pow(self.places));
        let (whole, fraction) = (self.digits.abs() / unit, self.digits.abs() % unit);
        write!(f, "{sign}{whole}.{fraction:0width$}", width = self.places as usize)
    }
}
