//! The board and the rule for a move.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Colour {
    Black,
    White,
}

impl Colour {
    fn other(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Black => "black",
            Self::White => "white",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Centre,
    Diagonals,
    Columns,
}

impl Start {
    pub const NAMED: [(&str, Self); 3] =
        [("a", Self::Centre), ("b", Self::Diagonals), ("c", Self::Columns)];

    /// Black's discs and white's. A byte is a row, and its lowest bit is column 1.
    fn discs(self) -> [u64; 2] {
        match self {
            Self::Centre => [0x0000_0008_1000_0000, 0x0000_0010_0800_0000],
            Self::Diagonals => [0x8040_2010_0804_0201, 0x0102_0408_1020_4080],
            Self::Columns => [0x0c0c_0c0c_0c0c_0c0c, 0x3030_3030_3030_3030],
        }
    }
}

/// A row and a column, each from 1 to 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Square {
    pub row: i8,
    pub column: i8,
}

impl Square {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (1..=8).flat_map(|row| (1..=8).map(move |column| Self { row, column }))
    }

    pub fn bit(self) -> u64 {
        1 << ((self.row - 1) * 8 + self.column - 1)
    }

    fn step(self, (down, right): (i8, i8)) -> Option<Self> {
        let (row, column) = (self.row + down, self.column + right);
        ((1..=8).contains(&row) && (1..=8).contains(&column)).then_some(Self { row, column })
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.column)
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Illegal {
    #[error("the square is occupied")]
    Occupied,
    #[error("it flips nothing")]
    FlipsNothing,
}

const DIRECTIONS: [(i8, i8); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Board {
    discs: [u64; 2],
    mover: Colour,
}

impl Board {
    pub fn new(start: Start) -> Self {
        Self { discs: start.discs(), mover: Colour::Black }
    }

    pub fn mover(&self) -> Colour {
        self.mover
    }

    pub fn count(&self, colour: Colour) -> u32 {
        self.discs[colour as usize].count_ones()
    }

    pub fn disc(&self, square: Square) -> Option<Colour> {
        let holds = |colour: &Colour| self.discs[*colour as usize] & square.bit() != 0;
        [Colour::Black, Colour::White].into_iter().find(holds)
    }

    /// The discs that a move on `square` would flip.
    pub fn flips(&self, square: Square) -> Result<u64, Illegal> {
        if self.disc(square).is_some() {
            return Err(Illegal::Occupied);
        }
        match DIRECTIONS.iter().fold(0, |flips, &way| flips | self.enclosed_run(square, way)) {
            0 => Err(Illegal::FlipsNothing),
            flips => Ok(flips),
        }
    }

    /// Plays the next move, and gives the discs that it flipped.
    pub fn play(&mut self, square: Square) -> Result<u64, Illegal> {
        let flips = self.flips(square)?;
        self.discs[self.mover as usize] |= flips | square.bit();
        self.mover = self.mover.other();
        self.discs[self.mover as usize] &= !flips;
        Ok(flips)
    }

    fn enclosed_run(&self, mut square: Square, direction: (i8, i8)) -> u64 {
        let mut run = 0;
        while let Some(next) = square.step(direction) {
            match self.disc(next) {
                None => break,
                Some(colour) if colour == self.mover => return run,
                Some(_) => run |= next.bit(),
            }
            square = next;
        }
        0
    }
}
