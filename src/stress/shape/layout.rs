//! The arrangement of an input's lines.

use std::collections::BTreeMap;

/// The place of a token in the layout. All the tokens of a column mean the same kind of thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    pub part: usize,
    /// Which kind of row it is in, where rows are of several kinds.
    pub kind: usize,
    pub field: usize,
}

/// How many items a list has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Count {
    /// The latest number in this column, plus -1, 0 or 1.
    Stated(Column, i64),
    /// As many as there are, up to the end of the token, the line or the input.
    Unstated,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// A line of `fields` tokens, and then perhaps a list whose items have so many tokens each.
    Row {
        fields: usize,
        list: Option<(Count, usize)>,
    },
    /// A line whose first token says how many it has, as a query's type does.
    RowByKind(Vec<(String, usize)>),
    Repeat(Count, Vec<Part>),
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub id: usize,
    pub form: Form,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub parts: Vec<Part>,
    /// The columns whose tokens are lists of letters.
    pub strings: BTreeMap<Column, Count>,
}
