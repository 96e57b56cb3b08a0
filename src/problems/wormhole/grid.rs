//! A grid that keeps count of its plain rows and columns.

/// A row and a column, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chamber {
    pub row: usize,
    pub column: usize,
}

/// All the rows, or all the columns.
pub(super) struct Lines {
    /// The orange chambers in each line. No input that fits the size limit overflows this.
    orange: Vec<u32>,
    length: u32,
    plain: usize,
}

impl Lines {
    fn new(orange: Vec<u32>, length: usize) -> Self {
        let mut lines = Self { orange, length: length as u32, plain: 0 };
        lines.plain = lines.plain_ones().count();
        lines
    }

    pub fn count(&self) -> usize {
        self.orange.len()
    }

    pub fn plain(&self) -> usize {
        self.plain
    }

    pub fn is_plain(&self, line: usize) -> bool {
        (self.orange[line] == 0) | (self.orange[line] == self.length)
    }

    fn plain_ones(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&line| self.is_plain(line))
    }

    #[inline(always)]
    fn recolour(&mut self, line: usize, to_orange: bool) {
        self.plain -= usize::from(self.is_plain(line));
        self.orange[line] = self.orange[line] + 2 * u32::from(to_orange) - 1;
        self.plain += usize::from(self.is_plain(line));
    }

    /// Whether these lines are stripes: all plain, in both colours, and longer than one chamber.
    fn are_stripes(&self, across: &Self) -> bool {
        self.plain == self.count() && across.plain == 0 && self.length > 1
    }

    /// The stripes whose first chambers to flip. One flip joins up the grid if another stripe has
    /// the same colour. Otherwise it would make the line across plain, so both stripes need one.
    fn stripes_to_break(&self) -> Vec<usize> {
        match self.orange[..] {
            [first, second, third, ..] => vec![usize::from(first != second && first != third)],
            _ => vec![0, 1],
        }
    }
}

pub(super) struct Grid {
    /// A bit for each chamber, as flips land at random and bits stay in the cache for longer.
    orange: Vec<u8>,
    pub rows: Lines,
    pub columns: Lines,
}

impl Grid {
    /// `orange` holds one or more whole rows of `width` chambers.
    pub fn new(orange: Vec<bool>, width: usize) -> Self {
        let mut in_column = vec![0; width];
        let count_row = |row: &[bool]| {
            in_column.iter_mut().zip(row).for_each(|(count, &is)| *count += u32::from(is));
            row.iter().map(|&is| u32::from(is)).sum()
        };
        let in_row: Vec<u32> = orange.chunks(width).map(count_row).collect();
        let height = in_row.len();
        let pack =
            |eight: &[bool]| eight.iter().rev().fold(0, |byte, &is| byte << 1 | u8::from(is));
        let orange = orange.chunks(8).map(pack).collect();
        Self { orange, rows: Lines::new(in_row, width), columns: Lines::new(in_column, height) }
    }

    pub fn is_orange(&self, Chamber { row, column }: Chamber) -> bool {
        let at = row * self.columns.count() + column;
        self.orange[at / 8] >> (at % 8) & 1 == 1
    }

    #[inline(always)]
    pub fn flip(&mut self, chamber @ Chamber { row, column }: Chamber) {
        let (at, to_orange) = (row * self.columns.count() + column, !self.is_orange(chamber));
        self.orange[at / 8] ^= 1 << (at % 8);
        self.rows.recolour(row, to_orange);
        self.columns.recolour(column, to_orange);
    }

    fn is_one_chamber(&self) -> bool {
        self.rows.count() == 1 && self.columns.count() == 1
    }

    pub fn is_striped(&self) -> bool {
        self.rows.are_stripes(&self.columns) || self.columns.are_stripes(&self.rows)
    }

    #[inline(always)]
    pub fn flips_needed(&self) -> usize {
        let (rows, columns) = (&self.rows, &self.columns);
        let to_break = |stripes: &Lines| if stripes.count() == 2 { 2 } else { 1 };
        if self.is_one_chamber() {
            0
        } else if rows.are_stripes(columns) {
            to_break(rows)
        } else if columns.are_stripes(rows) {
            to_break(columns)
        } else {
            rows.plain.min(columns.plain)
        }
    }

    /// A smallest set of flips that makes the grid solvable.
    pub fn repair(&self) -> Vec<Chamber> {
        let (rows, columns) = (&self.rows, &self.columns);
        let chamber = |(row, column)| Chamber { row, column };
        if self.is_one_chamber() {
            Vec::new()
        } else if rows.are_stripes(columns) {
            rows.stripes_to_break().into_iter().map(|row| chamber((row, 0))).collect()
        } else if columns.are_stripes(rows) {
            columns.stripes_to_break().into_iter().map(|column| chamber((0, column))).collect()
        } else {
            rows.plain_ones().zip(columns.plain_ones()).map(chamber).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::super::reference::Jumps;
    use super::*;

    /// For each colouring, its distance in flips from the nearest solvable one.
    fn search_all_colourings(jumps: &Jumps, chambers: usize) -> Vec<Option<usize>> {
        let solvable = |colouring| jumps.is_solvable(colouring).then_some(0);
        let mut distance: Vec<_> = (0..1 << chambers).map(solvable).collect();
        let mut queue: VecDeque<usize> =
            (0..1 << chambers).filter(|&at| distance[at].is_some()).collect();
        while let Some(at) = queue.pop_front() {
            for next in (0..chambers).map(|chamber| at ^ (1 << chamber)) {
                if distance[next].is_none() {
                    distance[next] = distance[at].map(|steps| steps + 1);
                    queue.push_back(next);
                }
            }
        }
        distance
    }

    #[test]
    fn every_grid_of_up_to_sixteen_chambers_matches_a_search() {
        for (rows, columns) in (1..=16).flat_map(|r| (1..=16 / r).map(move |c| (r, c))) {
            let chambers = rows * columns;
            let distance = search_all_colourings(&Jumps::new(rows, columns), chambers);
            let mut grid = Grid::new(vec![false; chambers], columns);
            let mut colouring = 0_usize;
            // A Gray code visits every colouring by single flips, which tests `flip` too.
            for step in 1_usize..=1 << chambers {
                let place = (rows, columns, colouring);
                assert_eq!(Some(grid.flips_needed()), distance[colouring], "{place:?}");
                let repair = grid.repair();
                let flipped: usize =
                    repair.iter().map(|at| 1 << (at.row * columns + at.column)).sum();
                assert_eq!(Some(repair.len()), distance[colouring], "{place:?}");
                assert_eq!(distance[colouring ^ flipped], Some(0), "{place:?}");

                let next = step.trailing_zeros() as usize % chambers;
                grid.flip(Chamber { row: next / columns, column: next % columns });
                colouring ^= 1 << next;
            }
        }
    }
}
