//! Finds the layouts that fit some inputs, the most likely first.
//!
//! Each part has a cost, which is lower the more usual that part is in contests. One small sample
//! fits many layouts, and the cheapest is mostly the one that its statement describes.

use std::collections::{BTreeMap, HashMap};

use super::layout::{Count, Field, InputPlace, Line, Part, Repetitions, integer};
use super::runs::vertices_connected_by;

/// The search ends after it has looked at this many lines. A search for blocks gets a share of
/// the first half.
const MOST_STEPS: usize = 3_000_000;
const SHARE_FOR_BLOCKS: usize = 4;
const MOST_LAYOUTS: usize = 6;
const MOST_PARTS: usize = 24;
const MOST_FIELDS_ON_A_LINE: usize = 26;
const MOST_KINDS: usize = 8;
/// Blocks, such as test cases, are looked for down to this depth.
const DEEPEST_BLOCK: usize = 2;
/// A line's form is guessed from this many of the rows that it is for.
const ROWS_LOOKED_AT: usize = 100;
/// The ways to count with a field: its factor, what is added, and the cost.
const COUNTINGS: [(i128, i128, usize); 4] = [(1, 0, 0), (1, -1, 7), (1, 1, 12), (2, 0, 14)];

/// The start of a layout, and where it leaves each input.
#[derive(Clone)]
struct Partial<'a> {
    parts: Vec<Part>,
    places: Vec<InputPlace<'a>>,
    /// The fields that count something.
    used: Vec<usize>,
    cost: usize,
}

struct Search {
    steps: usize,
    most_steps: usize,
}

pub(super) fn layouts(inputs: &[Vec<Vec<&str>>]) -> Vec<Vec<Part>> {
    let places = inputs.iter().map(|lines| InputPlace { lines, fields: Vec::new() }).collect();
    let start = Partial { parts: Vec::new(), places, used: Vec::new(), cost: 0 };
    let is_whole = |it: &Partial| it.places.iter().all(|place| place.lines.is_empty());
    let mut found =
        Search { steps: 0, most_steps: MOST_STEPS }.cheapest(start, 0, 3 * MOST_LAYOUTS, is_whole);
    for layout in &mut found {
        // A number alone on the first line nearly always counts something.
        let starts_idle = layout.parts.first() == Some(&Part::Line(Line::Fields(1)));
        if starts_idle && !layout.used.contains(&0) {
            layout.cost += 20;
        }
        // After one row too few, a last line of one number is mostly that row, of a kind of its own.
        if let [.., Part::Repeat(Repetitions::Counted(count), _), Part::Line(Line::Fields(1))] =
            layout.parts[..]
            && count.plus < 0
            && !inputs.iter().all(|lines| has_tree_before_last(lines))
        {
            layout.cost += 15;
        }
    }
    found.sort_by_key(|it| it.cost);
    found.into_iter().take(MOST_LAYOUTS).map(|layout| layout.parts).collect()
}

fn has_tree_before_last(lines: &[Vec<&str>]) -> bool {
    let edge = |line: &Vec<&str>| Some([integer(line.first()?)?, integer(line.get(1)?)?]);
    let edges = Vec::from_iter(lines.iter().rev().skip(1).map_while(edge));
    vertices_connected_by(&edges) == Some(edges.len() as i128 + 1)
}

impl Search {
    /// The cheapest ways to go on from `start` that are wanted.
    fn cheapest<'a>(
        &mut self,
        start: Partial<'a>,
        depth: usize,
        most: usize,
        is_wanted: impl Fn(&Partial) -> bool,
    ) -> Vec<Partial<'a>> {
        let (mut queue, mut queued) = (BTreeMap::from([((start.cost, 0), start)]), 0);
        let (mut found, mut visits) = (Vec::<Partial>::new(), HashMap::<Vec<usize>, usize>::new());
        while let Some((_, partial)) = queue.pop_first().filter(|_| found.len() < most) {
            if is_wanted(&partial) {
                found.push(partial.clone());
            }
            let visits = visits.entry(partial.places.iter().map(|it| it.lines.len()).collect());
            let visits = visits.and_modify(|it| *it += 1).or_insert(1);
            let is_far_worse =
                depth == 0 && found.first().is_some_and(|it| partial.cost > it.cost + 40);
            let has_lines = partial.places.iter().any(|it| !it.lines.is_empty());
            let most_parts = if depth == 0 { MOST_PARTS } else { MOST_PARTS / 3 };
            if is_far_worse {
                break;
            } else if *visits > 4 || partial.parts.len() == most_parts || !has_lines {
                continue;
            }
            for next in self.continuations(&partial, depth) {
                queued += 1;
                queue.insert((next.cost, queued), next);
            }
        }
        found
    }

    fn continuations<'a>(&mut self, partial: &Partial<'a>, depth: usize) -> Vec<Partial<'a>> {
        if self.steps > self.most_steps {
            return Vec::new();
        }
        let mut parts = Vec::new();
        for (line, cost) in line_forms(&partial.places, &partial.used, None) {
            parts.push((Part::Line(line), cost));
        }
        let mut blocks = None;
        for (repetitions, cost) in repetitions(partial, depth) {
            let rows = rows_of(&partial.places, repetitions);
            self.steps += rows.len() * 10;
            // A count that is always 1 is far more often one of tests than one of rows.
            let for_one_row = if rows.len() <= partial.places.len() { 12 } else { 0 };
            for (line, line_cost) in line_forms(&rows, &partial.used, Some(repetitions)) {
                let cost = cost + for_one_row;
                parts.push((Part::Repeat(repetitions, vec![Part::Line(line)]), cost + line_cost));
            }
            if depth >= DEEPEST_BLOCK || !may_count_blocks(partial, repetitions) {
                continue;
            }
            for block in blocks.get_or_insert_with(|| self.blocks(partial, depth)) {
                // Any number of lines of any length would fit every text, and so tell nothing.
                let is_open = block.parts.iter().all(|it| *it == Part::Line(Line::OpenList));
                if is_open && matches!(repetitions, Repetitions::ToEnd { .. }) {
                    continue;
                }
                parts.push((Part::Repeat(repetitions, block.parts.clone()), cost + block.cost));
            }
        }
        let mut continuations = Vec::new();
        for (part, cost) in parts {
            let moved = partial.places.iter().map(|place| {
                let mut place = place.clone();
                place.take(&part, &mut self.steps).map(|()| place)
            });
            let Some(places) = moved.collect::<Option<Vec<_>>>() else { continue };
            if places.iter().zip(&partial.places).any(|(a, b)| a.lines.len() < b.lines.len()) {
                let (mut parts, mut used) = (partial.parts.clone(), partial.used.clone());
                add_counts(&part, &mut used);
                used.retain(|&field| field < places[0].fields.len());
                parts.push(part);
                continuations.push(Partial { parts, places, used, cost: partial.cost + cost });
            }
        }
        continuations
    }

    /// The bodies of more than one line that the first repetition of a block could have.
    fn blocks<'a>(&mut self, partial: &Partial<'a>, depth: usize) -> Vec<Partial<'a>> {
        let mut places = partial.places.clone();
        places.retain(|it| !it.lines.is_empty());
        let start = Partial { parts: Vec::new(), places, used: partial.used.clone(), cost: 5 };
        let is_block = |it: &Partial| !matches!(it.parts[..], [] | [Part::Line(_)]);
        let most_steps = (self.most_steps / 2).saturating_sub(self.steps) / SHARE_FOR_BLOCKS;
        let mut search = Self { steps: 0, most_steps };
        let blocks = search.cheapest(start, depth + 1, if depth == 0 { 300 } else { 6 }, is_block);
        self.steps += search.steps;
        blocks
    }
}

/// Blocks are costly to look for, so that is done only where statements have them.
fn may_count_blocks(partial: &Partial, repetitions: Repetitions) -> bool {
    let Repetitions::Counted(Count { field, times, plus }) = repetitions else {
        return partial.parts.is_empty();
    };
    let is_on_first_line =
        matches!(partial.parts.first(), Some(Part::Line(it)) if field < it.fields());
    let is_alone_above = partial.parts.last() == Some(&Part::Line(Line::Fields(1)))
        && field + 1 == partial.places[0].fields.len();
    let is_placed_well = is_alone_above || (is_on_first_line && partial.parts.len() <= 2);
    is_placed_well && (times, plus) == (1, 0) && !partial.used.contains(&field)
}

fn add_counts(part: &Part, used: &mut Vec<usize>) {
    if let Part::Line(Line::List { count, .. }) | Part::Repeat(Repetitions::Counted(count), _) =
        part
    {
        used.push(count.field);
    }
    if let Part::Repeat(_, body) = part {
        body.iter().for_each(|part| add_counts(part, used));
    }
}

/// The ways to count with these fields, with what each costs. Statements use their counts in order,
/// and mostly once.
fn counts(fields: usize, used: &[usize]) -> impl Iterator<Item = (Count, usize)> {
    (fields.saturating_sub(12)..fields).flat_map(move |field| {
        let is_out_of_order = used.iter().any(|&other| other > field);
        let for_field = 5 * usize::from(used.contains(&field)) + 3 * usize::from(is_out_of_order);
        COUNTINGS.map(|(times, plus, cost)| (Count { field, times, plus }, cost + for_field))
    })
}

fn repetitions(partial: &Partial, depth: usize) -> Vec<(Repetitions, usize)> {
    let mut all = Vec::new();
    for (count, cost) in counts(partial.places[0].fields.len(), &partial.used) {
        let rows = |place: &InputPlace| {
            count
                .value(&place.fields)
                .filter(|&it| it <= place.lines.len() || place.lines.is_empty())
        };
        let rows: Option<Vec<usize>> = partial.places.iter().map(rows).collect();
        match rows.and_then(|it| it.into_iter().max()) {
            None | Some(0) => {}
            // With so few rows, some field or other is bound to fit.
            Some(1) => all.push((Repetitions::Counted(count), 12 + 3 * cost)),
            Some(rows) if count.plus > 0 || (rows == 2 && count.times > 1) => {
                all.push((Repetitions::Counted(count), 8 + 3 * cost))
            }
            Some(_) => all.push((Repetitions::Counted(count), 8 + cost)),
        }
    }
    if depth == 0 {
        let lines = partial.places[0].lines.len();
        let are_few_and_fixed =
            lines <= 6 && partial.places.iter().all(|it| it.lines.len() == lines);
        all.push((Repetitions::ToEnd { lines_left: 0 }, if are_few_and_fixed { 120 } else { 65 }));
        if partial.places.iter().all(|it| it.lines.last().is_some_and(|line| is_zeros(line))) {
            all.push((Repetitions::ToEnd { lines_left: 1 }, 35));
        }
    }
    all
}

fn is_zeros(line: &[&str]) -> bool {
    !line.is_empty() && line.iter().all(|token| *token == "0")
}

/// The place of each row, if each is one line.
fn rows_of<'a>(places: &[InputPlace<'a>], repetitions: Repetitions) -> Vec<InputPlace<'a>> {
    let mut rows = Vec::new();
    for place in places {
        let count = match repetitions {
            Repetitions::Counted(count) => count.value(&place.fields).unwrap_or(0),
            Repetitions::ToEnd { lines_left } => place.lines.len().saturating_sub(lines_left),
        };
        let row = |row: usize| InputPlace { lines: &place.lines[row..], ..place.clone() };
        rows.extend((0..count.min(ROWS_LOOKED_AT).min(place.lines.len())).map(row));
    }
    rows
}

/// The forms that the next line may have at all these places. `around` is the repeat that it would
/// be the only line of.
fn line_forms(
    places: &[InputPlace],
    used: &[usize],
    around: Option<Repetitions>,
) -> Vec<(Line, usize)> {
    let lines: Vec<&[&str]> =
        places.iter().filter_map(|it| it.lines.first()).map(|it| &it[..]).collect();
    let Some(longest) = lines.iter().map(|line| line.len()).max() else { return Vec::new() };
    let is_even = lines.iter().all(|line| line.len() == longest);
    let counted_by = match around {
        Some(Repetitions::Counted(count)) => Some(count.field),
        _ => None,
    };
    let mut forms = Vec::new();
    if is_even && longest <= MOST_FIELDS_ON_A_LINE {
        let for_rows = 18 + 3 * longest + 6 * longest.saturating_sub(4);
        let for_header = 10 + 10 * longest - 6 * (longest.clamp(3, 6) - 3);
        let mut cost = if around.is_some() { for_rows } else { for_header };
        // In `n m`, rows of a few numbers are mostly counted by m, and the rows of a grid by n.
        let is_text = lines.iter().any(|line| line.len() == 1 && integer(line[0]).is_none());
        if let Some(field) = counted_by {
            cost += usize::from(is_text == (field + 1 == places[0].fields.len()));
        }
        cost += if is_text && !is_length_given(places) { 10 } else { 0 };
        let is_mixed = |column: usize| are_mixed(lines.iter().map(|line| &line[column]));
        cost += if (0..longest).any(is_mixed) { 15 } else { 0 };
        forms.push((Line::Fields(longest), cost));
    }
    if places.iter().all(|it| it.lines.len() == 1 && is_zeros(&it.lines[0])) && around.is_none() {
        forms.extend(
            (used.is_empty() && places[0].fields.is_empty()).then_some((Line::Zeros(longest), 10)),
        );
    }
    for fields in (0..=4.min(longest)).filter(|&fields| !has_mixed_items(&lines, fields)) {
        let in_reach = places[0].fields.len();
        for (count, mut cost) in counts(in_reach + fields, used) {
            let line = Line::List { fields, count };
            if !places.iter().all(|place| place.clone().take_line(line).is_some()) {
                continue;
            }
            let is_counted_here = count.field >= in_reach;
            cost += match longest - fields {
                0 => continue,
                1 => 25,
                // `1 x` and `2 l r` are two kinds of query far more often than two lists.
                2 if is_counted_here => 35,
                2 if count.plus > 0 => 10,
                _ if is_counted_here && is_even && around.is_some() => 12,
                _ if is_counted_here && is_even => 22,
                _ => 0,
            };
            cost += if around.is_some() && count.plus != 0 { 10 } else { 0 };
            cost += if fields > 0 && !is_counted_here { 25 } else { 0 };
            // A matrix's width directly follows its height.
            let is_apart = |height: usize| count.field != height + 1 && !is_counted_here;
            cost += if counted_by.is_some_and(is_apart) { 13 } else { 0 };
            cost += usize::from(count.field > 0 && !used.contains(&(count.field - 1)));
            forms.push((line, 16 + 10 * fields + cost));
        }
    }
    // The lines of a block's first repetition may all be of one kind.
    let recur = |kinds: &usize| 2 * kinds <= lines.len() || (counted_by.is_some() && *kinds <= 5);
    if let Some(kinds) = kinds(&lines).filter(|kinds| around.is_some() && recur(kinds)) {
        forms.push((Line::Kinds, 30 + 7 * kinds + 3 * longest));
    }
    let is_uneven = !is_even || longest > MOST_FIELDS_ON_A_LINE;
    if is_uneven && !has_mixed_items(&lines, 0) && (around.is_none() || counted_by.is_some()) {
        forms.push((Line::OpenList, 85));
    }
    forms
}

/// Whether one field has the length of the word at each of these places, as it has for a grid's rows.
fn is_length_given(places: &[InputPlace]) -> bool {
    let has_length_of = |field: usize, place: &InputPlace| {
        let word = place.lines.first().and_then(|line| line.first());
        word.is_none_or(|word| place.fields[field].integer == Some(Field::of(word).length))
    };
    (0..places[0].fields.len()).any(|field| places.iter().all(|place| has_length_of(field, place)))
}

/// Whether numbers stand among words after so many fields. They would then have places of their own,
/// which a list would not keep.
fn has_mixed_items(lines: &[&[&str]], fields: usize) -> bool {
    are_mixed(lines.iter().flat_map(|line| line.iter().skip(fields)))
}

fn are_mixed<'a>(mut tokens: impl Iterator<Item = &'a &'a str> + Clone) -> bool {
    tokens.clone().any(|token| token.contains(char::is_alphabetic))
        && tokens.any(|token| integer(token).is_some())
}

/// How many kinds of lines there are, if each one's length follows from a word or a small number at
/// its start.
fn kinds(lines: &[&[&str]]) -> Option<usize> {
    let mut lengths = HashMap::new();
    for line in lines {
        let is_kind =
            integer(line.first()?).is_none_or(|it| (0..=MOST_KINDS as i128).contains(&it));
        let length = *lengths.entry(line[0]).or_insert(line.len());
        if !is_kind || length != line.len() || length > MOST_FIELDS_ON_A_LINE {
            return None;
        }
    }
    let numbers = Vec::from_iter(lengths.keys().filter_map(|kind| integer(kind)));
    let are_consecutive = numbers.iter().all(|&kind| kind <= numbers.len() as i128 + 1);
    (are_consecutive && lengths.len() <= MOST_KINDS).then_some(lengths.len())
}
