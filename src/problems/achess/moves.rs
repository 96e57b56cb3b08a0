//! How pieces move, and the table of turns from each square to each other.

use std::collections::VecDeque;
use std::fmt;
use std::sync::OnceLock;

/// Dearer than 64 journeys of 7 turns, the longest that any piece needs.
pub(super) const OUT_OF_REACH: i16 = 512;

/// Coordinates from 1 to 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Square {
    pub x: i8,
    pub y: i8,
}

impl Square {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (1..=8).flat_map(|x| (1..=8).map(move |y| Self { x, y }))
    }

    pub fn index(self) -> usize {
        // The remainder changes nothing, but spares a bounds check wherever this is an index.
        ((self.x - 1) * 8 + self.y - 1) as usize % 64
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    Pawn,
}

impl Kind {
    pub const NAMED: [(&str, Self); 6] = [
        ("king", Self::King),
        ("queen", Self::Queen),
        ("rook", Self::Rook),
        ("bishop", Self::Bishop),
        ("knight", Self::Knight),
        ("pawn", Self::Pawn),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The squares one turn away.
    fn reach(self, from: Square) -> impl Iterator<Item = Square> {
        Square::all().filter(move |to| {
            let (dx, dy) = (to.x.abs_diff(from.x), to.y.abs_diff(from.y));
            let (straight, diagonal) = ((dx == 0) != (dy == 0), dx == dy && dx > 0);
            match self {
                Self::King => dx.max(dy) == 1,
                Self::Queen => straight || diagonal,
                Self::Rook => straight,
                Self::Bishop => diagonal,
                Self::Knight => dx * dy == 2,
                Self::Pawn => dx == 1 && dy == 0,
            }
        })
    }

    /// A breadth-first search from each square.
    fn turn_table(self) -> Vec<[i16; 64]> {
        let reach: Vec<Vec<Square>> =
            Square::all().map(|from| self.reach(from).collect()).collect();
        let search = |start: Square| {
            let mut turns = [OUT_OF_REACH; 64];
            turns[start.index()] = 0;
            let mut queue = VecDeque::from([start]);
            while let Some(from) = queue.pop_front() {
                for &to in &reach[from.index()] {
                    if turns[to.index()] == OUT_OF_REACH {
                        turns[to.index()] = turns[from.index()] + 1;
                        queue.push_back(to);
                    }
                }
            }
            turns
        };
        Square::all().map(search).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub kind: Kind,
    pub at: Square,
}

impl Piece {
    /// The fewest turns to each square, by its index.
    pub fn turns(self) -> &'static [i16; 64] {
        static TABLES: [OnceLock<Vec<[i16; 64]>>; 6] = [const { OnceLock::new() }; 6];
        &TABLES[self.kind as usize].get_or_init(|| self.kind.turn_table())[self.at.index()]
    }

    /// The squares of a shortest route to a square within reach, both ends included.
    pub fn route(self, to: Square) -> Vec<Square> {
        let left = |at: Square| Self { at, ..self }.turns()[to.index()];
        let nearer = |&from: &Square| self.kind.reach(from).find(|&next| left(next) < left(from));
        std::iter::successors(Some(self.at), nearer).collect()
    }
}
