//! The assignment problem, by shortest augmenting paths (the Hungarian method).
//!
//! Rows join one at a time. Dijkstra's algorithm, over costs that prices keep non-negative, finds
//! the cheapest chain of reassignments that ends in a free column. No price or distance exceeds
//! the dearest cost by more than a small factor, so all fit in 16 bits and the inner loops run
//! on whole vectors of them.

/// For each row, its column in a cheapest assignment.
///
/// There must be no more rows than columns, and costs must be from 0 to 1000.
pub(super) fn cheapest(
    rows: usize,
    columns: usize,
    cost: impl Fn(usize, usize) -> i16,
) -> Vec<usize> {
    let mut costs = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        costs.extend((0..columns).map(|column| cost(row, column)));
    }
    let mut matching = Matching {
        costs,
        column_of: Vec::with_capacity(rows),
        row_of: vec![None; columns],
        price: vec![0; columns],
        distance: vec![0; columns],
        reached_from: vec![0; columns],
        rank: vec![0; columns],
    };
    for row in 0..rows {
        matching.add(row);
    }
    matching.column_of
}

/// Among columns at one distance a free one ranks first, as it ends the search. Ties are the
/// rule here, so this saves most of the work.
const FREE: i16 = 0;
const TAKEN: i16 = 1;
const SETTLED: i16 = i16::MAX;

struct Matching {
    costs: Vec<i16>,
    column_of: Vec<usize>,
    row_of: Vec<Option<u16>>,
    /// Each assigned row holds a column whose cost plus price is its lowest. Free columns are 0.
    price: Vec<i16>,
    distance: Vec<i16>,
    reached_from: Vec<u16>,
    rank: Vec<i16>,
}

impl Matching {
    fn add(&mut self, new_row: usize) {
        let free = self.search(new_row);
        let longest = self.distance[free];
        for ((price, rank), distance) in
            self.price.iter_mut().zip(&mut self.rank).zip(&self.distance)
        {
            *price += if *rank == SETTLED { longest - distance } else { 0 };
            *rank = (*rank).min(TAKEN);
        }
        self.rank[free] = TAKEN;

        self.column_of.push(free);
        let mut column = free;
        loop {
            let row = self.reached_from[column];
            self.row_of[column] = Some(row);
            column = std::mem::replace(&mut self.column_of[usize::from(row)], column);
            if usize::from(row) == new_row {
                return;
            }
        }
    }

    /// The nearest free column.
    fn search(&mut self, new_row: usize) -> usize {
        self.distance.fill(i16::MAX);
        self.relax(new_row, 0);
        loop {
            let column = self.nearest();
            let Some(row) = self.row_of[column].map(usize::from) else { return column };
            self.rank[column] = SETTLED;
            let held = self.costs[row * self.price.len() + column] + self.price[column];
            self.relax(row, self.distance[column] - held);
        }
    }

    fn relax(&mut self, row: usize, offset: i16) {
        let columns = self.price.len();
        let offers = self.costs[row * columns..][..columns].iter().zip(&self.price);
        let known = self.distance.iter_mut().zip(&mut self.reached_from);
        for ((cost, price), (distance, from)) in offers.zip(known) {
            let through_row = offset + cost + price;
            *from = if through_row < *distance { row as u16 } else { *from };
            *distance = through_row.min(*distance);
        }
    }

    fn nearest(&self) -> usize {
        const { assert!(FREE == 0 && TAKEN == 1, "a rank is the lowest bit of a key") };
        let keys =
            || self.distance.iter().zip(&self.rank).map(|(distance, rank)| (distance * 2) | rank);
        let least = keys().fold(SETTLED, i16::min);
        keys().position(|key| key == least).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An assignment is cheapest exactly when no cycle of exchanges lowers its cost. Free columns
    /// are held by imaginary rows to which every column costs the same.
    fn can_be_improved(costs: &[Vec<i16>], chosen: &[usize]) -> bool {
        let columns = costs[0].len();
        let exchange = |from: usize, to: usize| match chosen.iter().position(|&held| held == from) {
            Some(row) => i32::from(costs[row][to] - costs[row][from]),
            None => 0,
        };
        let exchanges: Vec<_> = (0..columns * columns)
            .map(|at| (at / columns, at % columns, exchange(at / columns, at % columns)))
            .collect();
        let mut gain = vec![0; columns];
        (0..=columns).all(|_| {
            let before = gain.clone();
            exchanges
                .iter()
                .for_each(|&(from, to, cost)| gain[to] = gain[to].min(gain[from] + cost));
            before != gain
        })
    }

    #[test]
    fn no_exchange_improves_an_assignment_of_full_size() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..150 {
            let rows = rng.usize(1..=64);
            let columns = rows + rng.choice([0, 0, 1, 20]).unwrap();
            let blocked = rng.u8(..100);
            let mut cost = |_| if rng.u8(..100) < blocked { 512 } else { rng.i16(0..=7) };
            let costs: Vec<Vec<i16>> =
                (0..rows).map(|_| (0..columns).map(&mut cost).collect()).collect();
            let chosen = cheapest(rows, columns, |row, column| costs[row][column]);
            assert_eq!(chosen.iter().collect::<std::collections::BTreeSet<_>>().len(), rows);
            assert!(!can_be_improved(&costs, &chosen));
        }
        assert!(can_be_improved(&[vec![1, 2], vec![1, 3]], &[0, 1]));
    }
}
