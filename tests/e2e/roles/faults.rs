//! Wrong solutions of the built-in problems, from blatant to rare.

use casebook::{InputError, Problem, Registry, Solver};

/// Each fault as `problem-fault`. Any other name after the dash is a right solution.
pub const FAULTS: [&str; 13] = [
    "othello-no_up_left",
    "othello-crosses_gaps",
    "othello-farthest_disc",
    "othello-runs_of_five",
    "wormhole-no_stripes",
    "wormhole-rows_for_columns",
    "wormhole-stale_stripes",
    "wormhole-narrow_count",
    "achess-pawn_forwards",
    "achess-greedy",
    "achess-knight_corner",
    "achess-cheap_miss",
    "achess-stale_pieces",
];

struct Faulty(&'static str);

pub fn registry() -> Registry {
    let right = ["othello-right", "wormhole-right", "achess-right"];
    FAULTS
        .into_iter()
        .chain(right)
        .fold(Registry::new(), |registry, name| registry.with(Faulty(name)))
}

impl Solver for Faulty {
    fn problem(&self) -> Problem {
        Problem::new(self.0)
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let words: Vec<&str> = input.split_whitespace().collect();
        Ok(match self.0.split_once('-').unwrap() {
            ("othello", fault) => othello(&words, fault),
            ("wormhole", fault) => wormhole(&words, fault),
            (_, fault) => achess(&words, fault),
        })
    }
}

fn othello(words: &[&str], fault: &str) -> String {
    // 1 is black, -1 white, and 2 the border.
    let mut board = [[2; 10]; 10];
    for (r, c) in (1..=8).flat_map(|r| (1..=8).map(move |c| (r, c))) {
        let centre = (4..=5).contains(&r) && (4..=5).contains(&c);
        board[r][c] = match words[0] {
            "a" => i32::from(centre) * if r == c { -1 } else { 1 },
            "b" => i32::from(r == c) - i32::from(r + c == 9),
            _ => [0, 0, 0, 1, 1, -1, -1, 0, 0][c],
        };
    }
    for (square, mover) in words[2..].chunks(2).zip([1, -1].into_iter().cycle()) {
        let (row, column): (usize, usize) =
            (square[0].parse().unwrap(), square[1].parse().unwrap());
        board[row][column] = mover;
        for (down, right) in (0..9)
            .filter(|&way| way != 4 && (way, fault) != (0, "no_up_left"))
            .map(|way| (way / 3, way % 3))
        {
            let (mut run, mut enclosed, mut at) = (Vec::new(), 0, (row, column));
            loop {
                at = (at.0 + down - 1, at.1 + right - 1);
                match board[at.0][at.1] {
                    0 if fault == "crosses_gaps" => {}
                    0 | 2 => break,
                    disc if disc != mover => run.push(at),
                    _ if fault == "farthest_disc" => enclosed = run.len(),
                    _ => {
                        break enclosed =
                            if fault == "runs_of_five" && run.len() > 5 { 0 } else { run.len() };
                    }
                }
            }
            run[..enclosed].iter().for_each(|&(r, c)| board[r][c] = mover);
        }
    }
    let count = |disc| board.iter().flatten().filter(|&&at| at == disc).count();
    format!("{} {}\n", count(1), count(-1))
}

fn wormhole(words: &[&str], fault: &str) -> String {
    let number = |at: usize| words[at].parse::<usize>().unwrap();
    let (height, width) = (number(0), number(1));
    let mut grid: Vec<Vec<bool>> = words[3..3 + height]
        .iter()
        .map(|row| row.bytes().map(|letter| letter == b'O').collect())
        .collect();
    let mut in_row: Vec<usize> =
        grid.iter().map(|row| row.iter().filter(|&&orange| orange).count()).collect();
    let mut in_column: Vec<usize> =
        (0..width).map(|c| grid.iter().filter(|row| row[c]).count()).collect();
    let mut output = String::new();
    for flip in 0..=number(2) {
        if flip > 0 {
            let (r, c) = (number(1 + height + 2 * flip) - 1, number(2 + height + 2 * flip) - 1);
            grid[r][c] ^= true;
            for count in [&mut in_row[r], &mut in_column[c]] {
                *count = if grid[r][c] { *count + 1 } else { *count - 1 };
            }
        }
        let kept = if fault == "narrow_count" { 256 } else { usize::MAX };
        let plain = |counts: &[usize], length| {
            counts.iter().filter(|&&count| count % kept == 0 || count % kept == length).count()
        };
        let (rows, columns) = (plain(&in_row, width), plain(&in_column, height));
        let sees_stripes = fault != "no_stripes" && (fault != "stale_stripes" || flip == 0);
        let answer = if height * width == 1 {
            0
        } else if sees_stripes && rows == height && columns == 0 && width > 1 {
            1 + usize::from(height == 2)
        } else if sees_stripes && columns == width && rows == 0 && height > 1 {
            1 + usize::from(if fault == "rows_for_columns" { height } else { width } == 2)
        } else {
            rows.min(columns)
        };
        output += &format!("{answer}\n");
    }
    output
}

const FAR: i32 = 1000;

fn turns(kind: &str, from: (i32, i32), to: (i32, i32), fault: &str) -> i32 {
    let (dx, dy) = ((from.0 - to.0).abs(), (from.1 - to.1).abs());
    let (long, short) = (dx.max(dy), dx.min(dy));
    let is_corner = |(x, y): (i32, i32)| x % 7 == 1 && y % 7 == 1;
    match kind {
        _ if long == 0 => 0,
        "king" => long,
        "queen" => 2 - i32::from(short == 0 || dx == dy),
        "rook" => 2 - i32::from(short == 0),
        "bishop" if (dx + dy) % 2 == 0 => 2 - i32::from(dx == dy),
        "pawn" if dy == 0 && (to.0 > from.0 || fault != "pawn_forwards") => dx,
        "knight" => match (long, short) {
            (1, 0) => 3,
            (2, 2) => 4,
            (1, 1) if (is_corner(from) || is_corner(to)) && fault != "knight_corner" => 4,
            _ => {
                (1..).find(|n| 2 * n >= long && 3 * n >= dx + dy && (n + dx + dy) % 2 == 0).unwrap()
            }
        },
        _ => FAR,
    }
}

fn achess(words: &[&str], fault: &str) -> String {
    let number = |at: usize| words[at].parse::<i32>().unwrap();
    let (mut output, mut at, mut pieces) = (String::new(), 1, Vec::new());
    for test in 1..=number(0) {
        let (count, magic) = (number(at) as usize, number(at + 1) as usize);
        pieces.truncate(if fault == "stale_pieces" { 1 } else { 0 });
        pieces.extend(
            (0..count)
                .map(|piece| at + 2 + 3 * piece)
                .map(|at| (words[at + 2], (number(at), number(at + 1)))),
        );
        at += 2 + 3 * count;
        let size = pieces.len().max(magic);
        let cost = |piece: usize, square: usize| match pieces.get(piece) {
            Some(&(kind, from)) if square < magic => {
                turns(kind, from, (number(at + 2 * square), number(at + 2 * square + 1)), fault)
            }
            _ => FAR,
        };
        let costs: Vec<Vec<i32>> =
            (0..size).map(|piece| (0..size).map(|square| cost(piece, square)).collect()).collect();
        let chosen = assign(&costs, fault);
        let paid = || {
            costs.iter().zip(&chosen).map(|(row, &square)| row[square]).filter(|&cost| cost < FAR)
        };
        output += &format!("Case {test}: Secret reveals after moving {} pieces ", paid().count());
        output += &format!("with minimum number of moves {}.\n", paid().sum::<i32>());
        at += 2 * magic;
    }
    output
}

/// Adds each piece by the cheapest chain of reassignments, found by Bellman and Ford's method.
fn assign(costs: &[Vec<i32>], fault: &str) -> Vec<usize> {
    let cost = |piece: usize, square: usize| {
        costs[piece][square].min(if fault == "cheap_miss" { 10 } else { FAR })
    };
    let mut chosen: Vec<usize> = Vec::new();
    for piece in 0..costs.len() {
        let mut best: Vec<(i32, usize)> =
            (0..costs.len()).map(|square| (cost(piece, square), piece)).collect();
        let mut improved = fault != "greedy";
        while std::mem::take(&mut improved) {
            for (other, &held) in chosen.iter().enumerate() {
                for square in 0..costs.len() {
                    let through = best[held].0 - cost(other, held) + cost(other, square);
                    if through < best[square].0 {
                        (best[square], improved) = ((through, other), true);
                    }
                }
            }
        }
        let mut square = (0..costs.len())
            .filter(|square| !chosen.contains(square))
            .min_by_key(|&square| best[square].0)
            .unwrap();
        while best[square].1 != piece {
            square = std::mem::replace(&mut chosen[best[square].1], square);
        }
        chosen.push(square);
    }
    chosen
}
