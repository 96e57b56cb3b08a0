//! The rules word for word, on a grid of letters. It shares no code with the solver.

/// `None` if the input is not a legal game.
pub(super) fn solve(input: &str) -> Option<String> {
    let mut words = input.split_whitespace();
    let start = words.next()?.to_lowercase();
    let numbers: Vec<i32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let squares: Vec<(i32, i32)> = (1..=8).flat_map(|r| (1..=8).map(move |c| (r, c))).collect();

    let mut discs = std::collections::BTreeMap::new();
    for &(r, c) in &squares {
        let (black, white) = match start.as_str() {
            "a" => ([(4, 5), (5, 4)].contains(&(r, c)), [(4, 4), (5, 5)].contains(&(r, c))),
            "b" => (c == r, c == 9 - r),
            "c" => (c == 3 || c == 4, c == 5 || c == 6),
            _ => return None,
        };
        if black || white {
            discs.insert((r, c), if black { 'B' } else { 'W' });
        }
    }

    for (square, mover) in numbers.get(1..)?.chunks_exact(2).zip("BW".chars().cycle()) {
        let placed = (square[0], square[1]);
        if !squares.contains(&placed) || discs.insert(placed, mover).is_some() {
            return None;
        }
        // Every stretch from the new disc to another of the mover's that is all opposing discs.
        let flipped: Vec<(i32, i32)> = (squares.iter())
            .filter(|end| discs.get(end) == Some(&mover))
            .map(|&end| between(placed, end))
            .filter(|run| run.iter().all(|at| discs.get(at).is_some_and(|&disc| disc != mover)))
            .flatten()
            .collect();
        if flipped.is_empty() {
            return None;
        }
        discs.extend(flipped.into_iter().map(|square| (square, mover)));
    }
    let count = |colour| discs.values().filter(|&&disc| disc == colour).count();
    Some(format!("{} {}\n", count('B'), count('W')))
}

/// The squares strictly between two that share a row, a column or a diagonal.
fn between(from: (i32, i32), to: (i32, i32)) -> Vec<(i32, i32)> {
    let (down, right) = (to.0 - from.0, to.1 - from.1);
    if down != 0 && right != 0 && down.abs() != right.abs() {
        return Vec::new();
    }
    let steps = 1..down.abs().max(right.abs());
    steps.map(|step| (from.0 + step * down.signum(), from.1 + step * right.signum())).collect()
}
