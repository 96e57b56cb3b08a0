//! Notes where each multiset is named, and works out from that when it starts empty.
//!
//! A `take` may stand before its `add` in the text, so this waits for the end of the spec.

use std::ops::Range;

use super::tables::{Block, Tables};
use crate::stress::spec::error::Fault;
use crate::stress::spec::expression::Expression;
use crate::stress::spec::grammar::{Addition, Form, Node, Order, Shape};
use crate::stress::spec::multiset::{INTEGER_KEYS, KEYS, Keys};
use crate::text::quoted;

/// One place where a spec names a multiset.
pub(super) struct Mention {
    multiset: usize,
    span: Range<usize>,
    blocks: Vec<Block>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Add(Keys),
    /// `from` or `take`.
    Member {
        is_named: bool,
    },
    Drop,
    Size,
}

impl Tables {
    /// Gives the number of the multiset whose name has this place.
    pub fn mention(&mut self, span: Range<usize>, purpose: Purpose) -> usize {
        let (text, names) = (&self.spec.source.text, &mut self.spec.multiset_names);
        let known = names.iter().position(|it| text[it.clone()] == text[span.clone()]);
        let multiset = known.unwrap_or(names.len());
        if known.is_none() {
            names.push(span.clone());
        }
        self.mentions.push(Mention { multiset, span, blocks: self.blocks.clone(), purpose });
        multiset
    }

    pub fn addition(&mut self, multiset_name: Range<usize>, item: Vec<Node>) -> Node {
        let is_integer = |id: usize| {
            let variable = &self.spec.variables[id];
            matches!(variable.form, Form::Integer)
                && INTEGER_KEYS.overlap(variable.limits) == variable.limits
        };
        let keys = match item[..] {
            [Node::Variable(id)] if is_integer(id) => Keys::Integers,
            _ => Keys::Hashed { seed: multiset_name.start as u64 },
        };
        Node::Add(Addition {
            multiset: self.mention(multiset_name, Purpose::Add(keys)),
            item,
            keys,
        })
    }

    /// Declares the variable that holds the key of a `from` or a `take`.
    pub fn member_variable(&mut self, span: Range<usize>) -> Result<usize, Fault> {
        self.declare(span, [KEYS.low, KEYS.high].map(Expression::Constant), Form::Integer)
    }

    pub(super) fn finish_multisets(&mut self) -> Result<(), Fault> {
        for multiset in 0..self.spec.multiset_names.len() {
            let mentions =
                Vec::from_iter(self.mentions.iter().filter(|it| it.multiset == multiset));
            for mention in &mentions {
                if let Some(why) = self.objection(mention, &mentions) {
                    let name = quoted(&self.spec.source.text[mention.span.clone()]);
                    return Err(Fault::new(mention.span.clone(), format!("{name} {why}")));
                }
            }
            let holds_all = |home: &&[Block]| mentions.iter().all(|it| it.blocks.starts_with(home));
            let homes = mentions.iter().map(|it| outside_own_sequence(&it.blocks));
            let home = homes.filter(holds_all).max_by_key(|home| home.len());
            if let Some([.., Block::Sequence(id)]) = home {
                self.spec.sequences[*id].multisets.push(multiset);
            }
        }
        Ok(())
    }

    /// What is wrong with one of a multiset's mentions, if anything.
    fn objection(&self, mention: &Mention, all: &[&Mention]) -> Option<&'static str> {
        let any = |is_it: fn(Purpose) -> bool| all.iter().any(|it| is_it(it.purpose));
        let is_sorted = |block: &&Block| {
            let Block::Sequence(id) = block else { return false };
            matches!(self.spec.sequences[*id].shape, Shape::List(Order { is_sorted: true, .. }))
        };
        let shares_sorted_rows = mention.blocks.iter().filter(is_sorted).any(|rows| {
            all.iter().any(|it| it.blocks.contains(rows) && it.adds() != mention.adds())
        });
        let is_sorted_size =
            mention.purpose == Purpose::Size && mention.blocks.iter().any(|it| is_sorted(&it));
        if !any(|it| matches!(it, Purpose::Add(_))) {
            Some("is never added to, as in `add(s, 1..9)`")
        } else if shares_sorted_rows || is_sorted_size {
            Some("depends on the order of its rows here, so they cannot be sorted")
        } else if mention.purpose == Purpose::Drop && any(|it| matches!(it, Purpose::Member { .. }))
        {
            Some(
                "cannot have `drop` as well as `from` or `take`, as nothing says which member goes",
            )
        } else if mention.purpose == (Purpose::Member { is_named: true })
            && any(|it| matches!(it, Purpose::Add(Keys::Hashed { .. })))
        {
            Some("has members that are not whole numbers of 64 bits, so they cannot be named")
        } else {
            None
        }
    }
}

impl Mention {
    fn adds(&self) -> bool {
        matches!(self.purpose, Purpose::Add(_))
    }
}

/// The blocks around the innermost `repeat` or list of these. A list in an alternative is part of
/// one query, so it counts as part of the `repeat` around it.
fn outside_own_sequence(blocks: &[Block]) -> &[Block] {
    let is_alternative = |block: &Block| matches!(block, Block::Alternative(_));
    let end = blocks.iter().position(is_alternative).unwrap_or(blocks.len());
    &blocks[..end.saturating_sub(1)]
}
