//! How pieces move, and the table of turns from each square to each other.

use std::fmt;
use std::sync::OnceLock;

use super::assignment::SquaresByTurns;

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
pub(super) enum PieceKind {
    King,
    Queen,
    Rook,
    Bishop,
    Knight,
    Pawn,
}

impl PieceKind {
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

    /// A breadth-first search from each square. No piece needs more than seven turns.
    fn turn_table(self) -> Vec<SquaresByTurns> {
        let one_turn: Vec<u64> =
            Square::all().map(|from| self.reach(from).map(|to| 1 << to.index()).sum()).collect();
        let search = |start: Square| {
            let (mut newest, mut seen) = (1_u64 << start.index(), 0);
            std::array::from_fn(|_| {
                let squares = newest;
                seen |= squares;
                let from = (0..64).filter(|square| squares >> square & 1 == 1);
                newest = from.fold(0, |all, square| all | one_turn[square]) & !seen;
                squares
            })
        };
        Square::all().map(search).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub kind: PieceKind,
    pub at: Square,
}

impl Piece {
    pub fn squares_by_turns(self) -> &'static SquaresByTurns {
        static TABLES: [OnceLock<Vec<SquaresByTurns>>; 6] = [const { OnceLock::new() }; 6];
        &TABLES[self.kind as usize].get_or_init(|| self.kind.turn_table())[self.at.index()]
    }

    /// `None` if the square is out of reach.
    pub fn turns_to(self, to: Square) -> Option<usize> {
        self.squares_by_turns().iter().position(|squares| squares >> to.index() & 1 == 1)
    }

    /// The squares of a shortest route to a square within reach, both ends included.
    pub fn route(self, to: Square) -> Vec<Square> {
        let left = |at: Square| Self { at, ..self }.turns_to(to);
        let nearer = |&from: &Square| self.kind.reach(from).find(|&next| left(next) < left(from));
        std::iter::successors(Some(self.at), nearer).collect()
    }
}
