//! Turns each of the language's lists, words, trees and the like into a sequence.

use std::ops::Range;

use super::call::{Call, CallKind};
use super::cursor::Cursor;
use super::tables::{Count, Tables, UNPRINTED_COUNT};
use crate::stress::spec::error::{Fault, MOST_ITEMS};
use crate::stress::spec::expression::Operator::{Add, AtMost, Divide, Equal, Max, Min, Multiply};
use crate::stress::spec::expression::{Expression, Name, Operator};
use crate::stress::spec::grammar::{
    Form, GraphRules, Layout, Node, Order, Sequence, Shape, Spec, Vertices,
};

/// A sequence whose body is being parsed. Its call is ended with [`end`].
pub(super) struct Started {
    id: usize,
    /// The start of each row, which the user's own items follow.
    pub body: Vec<Node>,
    shape: Shape,
}

/// `counts` are the call's leading arguments. `letters` are its alphabet, if it has one.
pub(super) fn start(
    tables: &mut Tables,
    call: &Call,
    counts: &[Count],
    letters: Form,
) -> Result<Started, Fault> {
    let (span, first) = (&call.span, call.first);
    let (n, last) = (counts[0].rows.clone(), counts[counts.len() - 1].clone());
    let (count, layout) = match call.kind {
        CallKind::List | CallKind::Permutation => (last.clone(), Layout::Spaced),
        CallKind::Word | CallKind::Brackets => (last.clone(), Layout::Joined),
        CallKind::Parents => (Count::exactly(n.clone().plus(-1)), Layout::Spaced),
        CallKind::Tree => (Count::exactly(n.clone().plus(-1)), Layout::Lines),
        CallKind::Graph => (last.clone(), Layout::Lines),
        CallKind::Grid => (counts[0].clone(), Layout::Lines),
    };
    // Only the rows tell what a range has turned out to be, so no row can depend on it.
    let needs_known = match call.kind {
        CallKind::Permutation | CallKind::Parents | CallKind::Tree | CallKind::Graph => {
            Some(&counts[0])
        }
        CallKind::Grid => Some(&last),
        CallKind::List | CallKind::Word | CallKind::Brackets => None,
    };
    if let Some(open) = needs_known.and_then(|it| it.open) {
        let why = "this must be a number or a name, and not a range";
        return Err(Fault::new(tables.spec.variables[open].span.clone(), why));
    }
    counts.iter().for_each(|count| tables.mark_as_count(&count.rows));
    let id = tables.start_sequence(span.clone(), count, layout)?;
    let mut up_to = |high: Expression| {
        let bounds = [Expression::Constant(first), high.plus(first - 1)];
        tables.declare(span.clone(), bounds, Form::Integer).map(Node::Variable)
    };
    let vertices = Vertices { count: n.clone(), first };
    let order = Order {
        is_sorted: call.has("sorted"),
        is_distinct: call.has("distinct"),
        ..Order::default()
    };
    let (body, shape) = match call.kind {
        CallKind::List => (Vec::new(), Shape::List(order)),
        CallKind::Permutation => {
            (vec![up_to(n)?], Shape::List(Order { is_distinct: true, ..order }))
        }
        CallKind::Parents => {
            (vec![up_to(Expression::Name(Name::Index(id)))?], Shape::Parents(vertices))
        }
        CallKind::Tree | CallKind::Graph => {
            (vec![up_to(n.clone())?, up_to(n)?], Shape::Graph(vertices, graph_rules(call)))
        }
        CallKind::Word => (vec![letter(tables, span, letters)?], Shape::List(order)),
        CallKind::Brackets => (vec![letter(tables, span, letters)?], Shape::Brackets),
        CallKind::Grid => grid_row(tables, span, last, letters)?,
    };
    Ok(Started { id, body, shape })
}

pub(super) fn start_repeat(
    tables: &mut Tables,
    span: Range<usize>,
    count: Count,
    order: Order,
) -> Result<Started, Fault> {
    let id = tables.start_sequence(span, count, Layout::Lines)?;
    Ok(Started { id, body: Vec::new(), shape: Shape::List(order) })
}

fn graph_rules(call: &Call) -> GraphRules {
    GraphRules {
        is_connected: call.has("connected") || call.kind == CallKind::Tree,
        is_directed: call.has("directed") && !call.has("sorted"),
        is_sorted: call.has("sorted"),
        allows_loops: call.has("loops"),
        allows_repeats: call.has("repeats"),
    }
}

fn letter(tables: &mut Tables, span: &Range<usize>, letters: Form) -> Result<Node, Fault> {
    let size = if let Form::Letter { alphabet, .. } = &letters { alphabet.len() } else { 0 };
    let bounds = [0, size as i128 - 1].map(Expression::Constant);
    tables.declare(span.clone(), bounds, letters).map(Node::Variable)
}

fn grid_row(
    tables: &mut Tables,
    span: &Range<usize>,
    columns: Count,
    letters: Form,
) -> Result<(Vec<Node>, Shape), Fault> {
    let marks = match &letters {
        Form::Letter { alphabet, marks } => {
            (alphabet.len() - marks) as i128..alphabet.len() as i128
        }
        _ => 0..0,
    };
    let word = tables.start_sequence(span.clone(), columns, Layout::Joined)?;
    let body = vec![letter(tables, span, letters)?];
    tables.end_sequence(word).body = body;
    Ok((vec![Node::Sequence(word)], Shape::Grid { marks }))
}

/// The letters of a word. `a-z` is a range, and a `-` at either end is itself.
pub(super) fn alphabet(mut cursor: Cursor) -> Result<Vec<char>, Fault> {
    const MOST_LETTERS: usize = 1000;
    let span = cursor.at..cursor.text.len();
    let written: Vec<char> = cursor.quoted_text()?.chars().collect();
    if !cursor.rest().is_empty() {
        return Err(cursor.expected("`,` or `)`"));
    }
    let (mut rest, mut letters) = (&written[..], Vec::new());
    while let Some(&first) = rest.first() {
        let (last, length) = if let [_, '-', last, ..] = rest { (*last, 3) } else { (first, 1) };
        if first > last {
            return Err(Fault::new(
                span,
                "a range of letters here is empty; for a `-`, put it last",
            ));
        }
        letters.extend((first..=last).take(MOST_LETTERS + 1));
        rest = &rest[length..];
    }
    letters.sort_unstable();
    letters.dedup();
    let is_unusable = |it: &char| it.is_control() || (it.is_whitespace() && *it != ' ');
    if letters.is_empty() || letters.len() > MOST_LETTERS || letters.iter().any(is_unusable) {
        return Err(Fault::new(span, "an alphabet must have from 1 to 1000 printable letters"));
    }
    Ok(letters)
}

/// Completes a sequence, with whatever must hold for its shape to be possible.
pub(super) fn end(tables: &mut Tables, started: Started) -> Result<Node, Fault> {
    let Started { id, body, shape } = started;
    let sequence = tables.end_sequence(id);
    (sequence.body, sequence.shape) = (body, shape);
    check_body(tables, id)?;
    let sequence = &tables.spec.sequences[id];
    let (rows, constant) = (sequence.count.clone(), Expression::Constant);
    let mut conditions = Vec::new();
    match &sequence.shape {
        Shape::List(order) if order.is_distinct || order.is_increasing || order.is_unique => {
            let deciding = if order.is_increasing || order.is_unique {
                &sequence.body[..1]
            } else {
                &sequence.body
            };
            let fits = different_rows(tables, id, deciding).map(|most| rows.with(AtMost, most));
            conditions.extend(fits.map(|it| (it, "this needs more distinct values than exist")));
        }
        Shape::Brackets => {
            let is_even = rows.with(Operator::Remainder, constant(2)).with(Equal, constant(0));
            conditions.push((is_even, "a balanced sequence has an even length"));
        }
        Shape::Graph(vertices, rules) => {
            let fits = rows.clone().with(AtMost, most_edges(&vertices.count, *rules));
            conditions.push((fits, "this needs more edges than exist"));
            if rules.is_connected {
                let is_enough = vertices.count.clone().plus(-1).with(AtMost, rows);
                conditions.push((is_enough, "there are too few edges to connect the vertices"));
            }
        }
        Shape::Grid { marks } => {
            let cells = rows.with(Multiply, tables.spec.sequences[id + 1].count.clone());
            let has_room = constant(marks.end - marks.start).with(AtMost, cells);
            conditions.push((has_room, "this grid is too small for its `once` letters"));
        }
        Shape::List(_) | Shape::Parents(_) => {}
    }
    for (condition, cause) in conditions {
        let span = tables.spec.sequences[id].span.clone();
        let precondition = tables.require(span, condition, Some(cause))?;
        tables.spec.sequences[id].preconditions.extend(precondition);
    }
    Ok(Node::Sequence(id))
}

/// Refuses the bodies that could not be read back, or could not be put in order.
fn check_body(tables: &Tables, id: usize) -> Result<(), Fault> {
    let (spec, sequence) = (&tables.spec, &tables.spec.sequences[id]);
    let variables = &spec.variables[sequence.variables.clone()];
    let bounds = variables.iter().flat_map(|it| [&it.low, &it.high]);
    let counts = spec.sequences[id + 1..].iter().map(|it| &it.count);
    let requirements = spec.requirements.iter().filter(|it| it.span.start > sequence.span.start);
    let expressions = bounds.chain(counts).chain(requirements.map(|it| &it.condition));
    let used: Vec<Name> = expressions.flat_map(Expression::names).collect();
    let order = if let Shape::List(order) = sequence.shape { order } else { Order::default() };
    let starts_with_number = matches!(sequence.body.first(), Some(Node::Variable(_)));
    let starts_with_word = matches!(sequence.body.first(), Some(Node::Sequence(id)) if spec.sequences[*id].layout == Layout::Joined);
    let why = if sequence.open_count.is_some_and(|open| used.contains(&Name::Variable(open))) {
        UNPRINTED_COUNT
    } else if (order.is_sorted || order.is_increasing) && used.contains(&Name::Index(id)) {
        "rows that are put in order cannot use `index`"
    } else if order.is_sorted && !are_even(spec, &sequence.body, sequence.variables.start) {
        "only rows of one length can be sorted, with no alternatives"
    } else if order.is_increasing && !starts_with_number {
        "`increasing` is for rows that start with a number"
    } else if order.is_unique && !starts_with_number && !starts_with_word {
        "`unique` is for rows that start with a number or a word"
    } else {
        return Ok(());
    };
    Err(Fault::new(sequence.span.clone(), why))
}

/// Whether every row has as many values, as no count in it depends on a variable from this id on.
fn are_even(spec: &Spec, body: &[Node], first_variable: usize) -> bool {
    body.iter().all(|node| match node {
        Node::Choice(_) => false,
        Node::Add(addition) => are_even(spec, &addition.item, first_variable),
        Node::Sequence(id) => {
            let Sequence { count, body, .. } = &spec.sequences[*id];
            let is_outer = |name: &Name| matches!(name, Name::Variable(id) if *id < first_variable);
            count.names().iter().all(is_outer) && are_even(spec, body, first_variable)
        }
        _ => true,
    })
}

/// How many different rows there can be, if each is plain numbers with bounds of their own.
fn different_rows(tables: &Tables, id: usize, body: &[Node]) -> Option<Expression> {
    let sequence = &tables.spec.sequences[id];
    let enough = Expression::Constant(MOST_ITEMS as i128 * 100);
    let mut rows = Expression::Constant(1);
    for node in body {
        let variable = match node {
            Node::Variable(variable) => &tables.spec.variables[*variable],
            Node::Literal(_) | Node::Require(_) | Node::LineEnd => continue,
            _ => return None,
        };
        let values = variable.high.clone().with(Operator::Subtract, variable.low.clone()).plus(1);
        let varies = |name: &Name| match name {
            Name::Variable(other) => sequence.variables.contains(other),
            Name::Index(other) => *other == id,
            Name::Sum(_) | Name::Size(_) => false,
        };
        if values.names().iter().any(varies) || body.len() > 10 {
            return None;
        }
        let values = values.with(Max, Expression::Constant(0)).with(Min, enough.clone());
        rows = rows.with(Multiply, values).with(Min, enough.clone());
    }
    Some(rows)
}

fn most_edges(vertices: &Expression, rules: GraphRules) -> Expression {
    let constant = Expression::Constant;
    let n = vertices.clone().with(Max, constant(0)).with(Min, constant(MOST_ITEMS as i128));
    let mut pairs = n.clone().with(Multiply, n.clone().plus(-1));
    if !rules.is_directed {
        pairs = pairs.with(Divide, constant(2));
    }
    if rules.allows_loops {
        pairs = pairs.with(Add, n);
    }
    if rules.allows_repeats { pairs.with(Multiply, constant(MOST_ITEMS as i128)) } else { pairs }
}
