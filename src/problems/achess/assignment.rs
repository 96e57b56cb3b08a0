//! A largest matching of pieces to squares at the least cost, by the primal-dual method.
//!
//! Each piece has a budget, and each square a price. A piece *affords* a square if the turns to it
//! and its price add up to the budget, and they never add up to less. Pieces are matched only to
//! squares that they afford. When no chain of such moves ends in a free square, the budgets and the
//! prices along all the chains go up by one. Sets of squares are 64-bit words, so finding all that
//! a piece affords takes eight steps.

/// For each number of turns, the squares that take a piece exactly so many.
pub(super) type SquaresByTurns = [u64; 8];

/// For each of the 64 squares, the number of its piece. Only the squares in `wanted` get one.
pub(super) fn cheapest(pieces: &[&SquaresByTurns], wanted: u64) -> [Option<usize>; 64] {
    let mut matching = Matching {
        pieces,
        budgets: vec![0; pieces.len()],
        squares_by_price: vec![wanted],
        holders: [None; 64],
        free_squares: wanted,
        visited: 0,
    };
    let mut free_pieces: Vec<usize> = (0..pieces.len()).collect();
    while matching.free_squares != 0 {
        let before = free_pieces.len();
        matching.visited = 0;
        free_pieces.retain(|&piece| !matching.place(piece));
        if free_pieces.len() == before && !matching.raise(&free_pieces, wanted) {
            break;
        }
    }
    matching.holders
}

struct Matching<'a> {
    pieces: &'a [&'a SquaresByTurns],
    budgets: Vec<usize>,
    /// A free square's price is always 0.
    squares_by_price: Vec<u64>,
    holders: [Option<usize>; 64],
    free_squares: u64,
    /// The squares through which a chain has been tried in this round.
    visited: u64,
}

impl Matching<'_> {
    fn afforded_by(&self, piece: usize) -> u64 {
        let by_falling_price = self.squares_by_price[..=self.budgets[piece]].iter().rev();
        self.pieces[piece].iter().zip(by_falling_price).fold(0, |all, (a, b)| all | (a & b))
    }

    /// Gives the piece a square, by moving the holder of that square on if need be.
    fn place(&mut self, piece: usize) -> bool {
        let afforded = self.afforded_by(piece);
        loop {
            let free = afforded & self.free_squares;
            let square = if free != 0 { free } else { afforded & !self.visited }.trailing_zeros();
            let Some(&holder) = self.holders.get(square as usize) else { return false };
            self.visited |= u64::from(holder.is_some()) << square;
            if holder.is_none_or(|holder| self.place(holder)) {
                self.holders[square as usize] = Some(piece);
                self.free_squares &= !(1 << square);
                return true;
            }
        }
    }

    /// Follows a round that placed no piece. It tells whether any chain can still get further.
    fn raise(&mut self, free_pieces: &[usize], wanted: u64) -> bool {
        let visited = (0..64).filter(|square| self.visited >> square & 1 == 1);
        let mut in_reach = 0;
        for piece in
            visited.filter_map(|square| self.holders[square]).chain(free_pieces.iter().copied())
        {
            self.budgets[piece] += 1;
            in_reach = self.pieces[piece].iter().fold(in_reach, |all, squares| all | squares);
        }
        self.squares_by_price.push(0);
        let mut raised = 0;
        for squares in &mut self.squares_by_price {
            (*squares, raised) = (*squares & !self.visited | raised, *squares & self.visited);
        }
        in_reach & wanted & !self.visited != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Dearer than any 64 real journeys, so that the cheapest full assignment is also a largest one.
    const BLOCKED: i32 = 512;

    /// An assignment is cheapest exactly when no cycle of exchanges lowers its cost.
    fn can_be_improved(costs: &[Vec<i32>], rows: &[usize]) -> bool {
        let mut gain = vec![0; rows.len()];
        (0..=rows.len()).all(|_| {
            let before = gain.clone();
            for (from, costs) in rows.iter().map(|&row| &costs[row]).enumerate() {
                for to in 0..rows.len() {
                    gain[to] = gain[to].min(gain[from] + costs[to] - costs[from]);
                }
            }
            before != gain
        })
    }

    #[test]
    fn no_exchange_improves_an_assignment_of_full_size() {
        const SIDE: usize = 84;
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..150 {
            let (pieces, squares) = (rng.usize(1..=SIDE), rng.usize(1..=64));
            let pieces = if rng.bool() { squares } else { pieces };
            let (mut costs, mut sets) = (vec![vec![BLOCKED; SIDE]; SIDE], vec![[0; 8]; pieces]);
            let blocked = rng.u8(..100);
            for (piece, square) in (0..pieces * squares).map(|at| (at / squares, at % squares)) {
                if rng.u8(..100) >= blocked {
                    costs[piece][square] = rng.i32(0..8);
                    sets[piece][costs[piece][square] as usize] |= 1 << square;
                }
            }
            let holders = cheapest(&Vec::from_iter(&sets), u64::MAX >> (64 - squares));
            // The pieces and the squares that are left over pair up at the blocked cost.
            let mut idle = (0..SIDE).filter(|&piece| !holders.contains(&Some(piece)));
            let row_of = |square| holders.get(square).copied().flatten().or_else(|| idle.next());
            let rows: Vec<usize> = (0..SIDE).filter_map(row_of).collect();
            assert!(rows.len() == SIDE && idle.next().is_none() && !can_be_improved(&costs, &rows));
            let is_real =
                |square: usize| holders[square].is_none_or(|it| costs[it][square] < BLOCKED);
            assert!((0..64).all(is_real));
        }
        assert!(can_be_improved(&[vec![1, 2], vec![1, 3]], &[0, 1]));
    }
}
