//! A spec once it has been parsed.
//!
//! The language's many items come down to a few nodes. A word is a sequence of letters, a letter is
//! a number that is shown in another form, and a tree is a sequence of pairs with a shape.
//!
//! An input is held as a flat list of values, in the order of its text. A number gives its value, a
//! choice gives the number of its alternative, and a sequence gives its count of rows before them.
//! A member of a multiset gives its key.

use std::ops::Range;

use super::error::MOST_ITEMS;
use super::expression::{Expression, Interval, Name};
use super::multiset::Keys;
use crate::model::SpecSource;

pub(crate) struct Spec {
    pub(super) source: SpecSource,
    pub(super) body: Vec<Node>,
    /// In the order of the spec's text, so a lower id is drawn or read earlier.
    pub(super) variables: Vec<Variable>,
    pub(super) sequences: Vec<Sequence>,
    pub(super) sums: Vec<Sum>,
    pub(super) requirements: Vec<Requirement>,
    /// The variables that `let` defines.
    pub(super) unprinted: Vec<usize>,
    /// Where each multiset is first named.
    pub(super) multiset_names: Vec<Range<usize>>,
}

/// Each number is a place in the spec's table of that kind.
pub(super) enum Node {
    Literal(String),
    Variable(usize),
    /// A variable that is not printed.
    Let(usize),
    Sequence(usize),
    Choice(Vec<Vec<Node>>),
    Require(usize),
    Add(Addition),
    Member(Member),
    /// This multiset loses a member, which is not printed.
    Drop(usize),
    LineEnd,
}

/// A `from` or a `take`.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub multiset: usize,
    /// This variable holds the member's key.
    pub variable: usize,
    pub is_taken: bool,
}

/// An item that also joins a multiset.
pub(super) struct Addition {
    pub multiset: usize,
    pub item: Vec<Node>,
    pub keys: Keys,
}

/// Any number or letter that varies, whether it has a name or not.
pub(super) struct Variable {
    pub span: Range<usize>,
    pub low: Expression,
    pub high: Expression,
    pub form: Form,
    /// These hold whatever the other variables are.
    pub limits: Interval,
    /// An input grows with it.
    pub is_count: bool,
    /// The count that bounds it from above, so that it is likely a position or a vertex.
    pub indexes: Option<usize>,
    /// The requirements that its value has a bearing on.
    pub requirements: Vec<usize>,
    /// The sums that gain a term whenever it gets a value.
    pub sums: Vec<usize>,
}

#[derive(Clone)]
pub(super) enum Form {
    Integer,
    /// The value is the number times ten to the power of `places`.
    Decimal {
        places: u32,
    },
    /// The value is a place in the alphabet. A grid's marks come last, and are not drawn freely.
    Letter {
        alphabet: Vec<char>,
        marks: usize,
    },
}

pub(super) struct Sequence {
    pub span: Range<usize>,
    pub count: Expression,
    /// If the count is a range, this variable holds it. It is not printed.
    pub open_count: Option<usize>,
    pub body: Vec<Node>,
    pub layout: Layout,
    pub shape: Shape,
    /// The ids of the variables in its body.
    pub variables: Range<usize>,
    /// What its count must meet for its shape to be possible.
    pub preconditions: Vec<usize>,
    /// The sums that start from zero whenever it starts.
    pub sums: Vec<usize>,
    /// The multisets that start empty in each of its rows.
    pub multisets: Vec<usize>,
}

/// What comes between two rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Joined,
    Spaced,
    /// Each row ends its own lines.
    Lines,
}

/// What the rows must be as a whole.
pub(super) enum Shape {
    List(Order),
    Brackets,
    /// The row of each vertex but the first holds an earlier vertex.
    Parents(Vertices),
    /// Each row starts with the two ends of an edge.
    Graph(Vertices, GraphRules),
    /// Each row is a word, and each of these letters occurs once in all.
    Grid {
        marks: Range<i128>,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    pub is_sorted: bool,
    pub is_distinct: bool,
    /// The first number of each row is greater than that of the row before.
    pub is_increasing: bool,
    /// No two rows start with the same number or word.
    pub is_unique: bool,
}

pub(super) struct Vertices {
    pub count: Expression,
    pub first: i128,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GraphRules {
    pub is_connected: bool,
    /// `u v` and `v u` are different edges.
    pub is_directed: bool,
    /// The lower end comes first.
    pub is_sorted: bool,
    pub allows_loops: bool,
    pub allows_repeats: bool,
}

pub(super) struct Sum {
    pub term: Expression,
    /// The term is added whenever this variable gets a value.
    pub last_variable: usize,
    /// The sequences that it runs over, the outermost first.
    pub over: Vec<usize>,
    /// The term is in an alternative, so a row may have none.
    pub is_optional: bool,
    pub limits: Interval,
}

pub(super) struct Requirement {
    pub span: Range<usize>,
    pub condition: Expression,
    /// What is wrong if it fails. `None` for a `require`, which speaks for itself.
    pub cause: Option<&'static str>,
}

impl Requirement {
    pub fn why_unmet(&self) -> &'static str {
        self.cause.unwrap_or("this `require` cannot be met")
    }
}

impl Shape {
    pub fn vertices(&self) -> Option<&Vertices> {
        match self {
            Self::Parents(vertices) | Self::Graph(vertices, _) => Some(vertices),
            _ => None,
        }
    }
}

impl Spec {
    /// The variable of a list of integers, if nothing ties it to its row or to a sum. Most of a large
    /// input is such lists, so they are drawn and written without a look at the spec for each number.
    pub(super) fn plain_number(&self, sequence: usize) -> Option<usize> {
        let [Node::Variable(id)] = self.sequences[sequence].body[..] else { return None };
        let variable = &self.variables[id];
        let is_plain = matches!(variable.form, Form::Integer)
            && variable.requirements.is_empty()
            && variable.is_alike_in_each_row(sequence);
        is_plain.then_some(id)
    }

    /// The values of a row that must differ from those of the sequence's other rows, if any must.
    pub(super) fn distinct_part<'v>(&self, sequence: usize, row: &'v [i128]) -> Option<&'v [i128]> {
        let Sequence { shape: Shape::List(order), body, .. } = &self.sequences[sequence] else {
            return None;
        };
        match body.first() {
            // A word's first value is its length.
            Some(Node::Sequence(_)) if order.is_unique => row.get(..=row[0] as usize),
            _ if order.is_unique => row.get(..1),
            _ => order.is_distinct.then_some(row),
        }
    }

    /// What an expression can be in any input.
    pub(super) fn limits(&self, expression: &Expression) -> Interval {
        expression.interval(&|name| self.limits_of(name))
    }

    pub(super) fn limits_of(&self, name: Name) -> Interval {
        match name {
            Name::Variable(id) => self.variables[id].limits,
            Name::Index(id) => Interval::new(1, self.limits(&self.sequences[id].count).high.max(1)),
            Name::Sum(id) => self.sums[id].limits,
            Name::Size(_) => Interval::new(0, MOST_ITEMS as i128),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text
    }
}

impl Variable {
    /// Whether its bounds are the same in every row of this sequence, and no sum limits it.
    pub fn is_alike_in_each_row(&self, sequence: usize) -> bool {
        let mut names = [&self.low, &self.high].into_iter().flat_map(Expression::names);
        self.sums.is_empty() && names.all(|it| it != Name::Index(sequence))
    }
}
