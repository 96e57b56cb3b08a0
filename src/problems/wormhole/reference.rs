//! A search written from the rules: try every set of 0, 1, 2, … flips until the grid is solvable.
//!
//! A colouring is a set of bits, one for each chamber, in reading order.

const MOST_CHAMBERS: usize = 25;
const MOST_FLIPS: usize = 50;

/// `None` if the input is malformed or too large.
pub(super) fn solve(input: &str) -> Option<String> {
    let words: Vec<&str> = input.split_whitespace().collect();
    let number = |at: usize| words.get(at)?.parse::<usize>().ok();
    let (rows, columns, flips) = (number(0)?, number(1)?, number(2)?);
    let chambers = rows.checked_mul(columns)?;
    if !(1..=MOST_CHAMBERS).contains(&chambers) || flips > MOST_FLIPS {
        return None;
    }
    let letters = words.get(3..3 + rows)?.concat().to_uppercase();
    let orange = letters.bytes().take(chambers).enumerate().filter(|(_, letter)| *letter == b'O');
    let mut colouring: u32 = orange.map(|(chamber, _)| 1 << chamber).sum();

    let jumps = Jumps::new(rows, columns);
    let mut output = format!("{}\n", jumps.fewest_flips(colouring)?);
    for at in (0..flips).map(|flip| 3 + rows + 2 * flip) {
        let row = number(at).filter(|row| (1..=rows).contains(row))?;
        let column = number(at + 1).filter(|column| (1..=columns).contains(column))?;
        colouring ^= 1 << ((row - 1) * columns + column - 1);
        output += &format!("{}\n", jumps.fewest_flips(colouring)?);
    }
    Some(output)
}

pub(super) struct Jumps {
    /// For each chamber, those in its row or column.
    in_line: Vec<u32>,
}

impl Jumps {
    pub fn new(rows: usize, columns: usize) -> Self {
        let aligned = |a: usize, b: usize| a / columns == b / columns || a % columns == b % columns;
        let in_line = |a| (0..rows * columns).filter(|&b| aligned(a, b)).map(|b| 1_u32 << b).sum();
        Self { in_line: (0..rows * columns).map(in_line).collect() }
    }

    /// A jump can be made in either direction, so any starting chamber is as good as another.
    pub fn is_solvable(&self, orange: u32) -> bool {
        let (mut reached, mut explored) = (1_u32, 0_u32);
        while reached != explored {
            let from = (reached & !explored).trailing_zeros();
            let other_colour = if orange >> from & 1 == 1 { !orange } else { orange };
            reached |= self.in_line[from as usize] & other_colour;
            explored |= 1 << from;
        }
        reached.count_ones() as usize == self.in_line.len()
    }

    fn fewest_flips(&self, orange: u32) -> Option<usize> {
        (0..=self.in_line.len()).find(|&flips| self.is_solvable_after(orange, flips, 0))
    }

    /// Whether some `flips` of the chambers from `first` on make the grid solvable.
    fn is_solvable_after(&self, orange: u32, flips: usize, first: usize) -> bool {
        if flips == 0 {
            return self.is_solvable(orange);
        }
        (first..self.in_line.len())
            .any(|chamber| self.is_solvable_after(orange ^ (1 << chamber), flips - 1, chamber + 1))
    }
}
