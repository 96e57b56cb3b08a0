//! Makes trees, graphs and bracket sequences, with the extreme shapes among them.

use std::collections::HashSet;

use super::draw::Random;
use crate::stress::spec::expression::Interval;
use crate::stress::spec::grammar::GraphRules;

#[derive(Clone, Copy)]
enum TreeShape {
    Random,
    Path,
    Star,
    /// A path with leaves all along it.
    Caterpillar,
    /// A path with leaves at its end.
    Broom,
    Binary,
    /// Each parent is one of the last few vertices.
    Deep,
}

/// The parent of each vertex from 1 on, which is an earlier vertex.
pub(super) fn parents(random: &mut Random, vertices: usize) -> Vec<i128> {
    use TreeShape::{Binary, Broom, Caterpillar, Deep, Path, Random, Star};
    let shape =
        random.pick(&[Random, Random, Random, Path, Star, Caterpillar, Broom, Binary, Deep]);
    let spine = vertices.div_ceil(2);
    let parent = |vertex: usize| match shape {
        Random => random.below(vertex),
        Star => 0,
        Binary => (vertex - 1) / 2,
        Deep => vertex - 1 - random.below(vertex.min(3)),
        Caterpillar if vertex >= spine => random.below(spine),
        Broom if vertex >= spine => spine - 1,
        Path | Caterpillar | Broom => vertex - 1,
    };
    (1..vertices).map(parent).map(|parent| parent as i128).collect()
}

/// So many edges between vertices from 0. The rules must allow that many.
pub(super) fn edges(
    random: &mut Random,
    vertices: i128,
    count: usize,
    rules: GraphRules,
) -> Vec<[i128; 2]> {
    let mut edges = Vec::new();
    if rules.is_connected || random.one_in(2) {
        let in_tree = vertices.min(count as i128 + 1).max(0) as usize;
        edges.extend(parents(random, in_tree).into_iter().zip(1..).map(<[i128; 2]>::from));
    }
    if edges.len() < count {
        add_any_edges(random, &mut edges, vertices, count, rules);
    }
    // Solutions often start from the first vertex, so some graphs keep their root there.
    if !random.one_in(3) && vertices <= 2 * count as i128 + 1000 {
        let mut labels: Vec<i128> = (0..vertices).collect();
        random.shuffle(&mut labels);
        edges.iter_mut().flatten().for_each(|end| *end = labels[*end as usize]);
    }
    if !random.one_in(3) {
        random.shuffle(&mut edges);
    }
    let turns_some = !rules.is_directed && !random.one_in(3);
    for edge in &mut edges {
        if rules.is_sorted {
            edge.sort_unstable();
        } else if turns_some && random.one_in(2) {
            edge.reverse();
        }
    }
    edges
}

fn add_any_edges(
    random: &mut Random,
    edges: &mut Vec<[i128; 2]>,
    vertices: i128,
    count: usize,
    rules: GraphRules,
) {
    let mut seen: HashSet<[i128; 2]> = edges.iter().map(|&edge| rules.identity(edge)).collect();
    let mut is_allowed = |edge: &[i128; 2]| {
        (rules.allows_loops || edge[0] != edge[1])
            && (rules.allows_repeats || seen.insert(rules.identity(*edge)))
    };
    let missing = count - edges.len();
    // In a dense graph, drawing pairs would mostly meet those that are taken.
    if !rules.allows_repeats && vertices.saturating_mul(vertices) <= 4 * count as i128 + 4 {
        let pairs = (0..vertices).flat_map(|from| (0..vertices).map(move |to| [from, to]));
        let mut free: Vec<[i128; 2]> = pairs.filter(is_allowed).collect();
        random.shuffle(&mut free);
        edges.extend(free.into_iter().take(missing));
    } else {
        let any = Interval::new(0, vertices - 1);
        let pairs = std::iter::repeat_with(|| [random.within(any), random.within(any)]);
        edges.extend(pairs.filter(&mut is_allowed).take(missing));
    }
}

/// 0 opens and 1 closes. The length must be even.
pub(super) fn brackets(random: &mut Random, length: usize) -> Vec<i128> {
    let opens_in_ten = random.pick(&[0, 3, 5, 5, 5, 7, 10]);
    let mut depth = 0;
    let bracket = |at: usize| {
        let opens = depth == 0 || (depth < length - at && random.below(10) < opens_in_ten);
        depth = if opens { depth + 1 } else { depth - 1 };
        i128::from(!opens)
    };
    (0..length).map(bracket).collect()
}
