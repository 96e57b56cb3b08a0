//! Reads and rewrites the expectations that stand in an input's own comments, after the markers of `inline`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::declaration::{Keys, Shape, Value, keys};
use super::document::Item;
use super::place::InlineValue;
use super::quote::newline_of;
use super::reader::{Placed, Reader};
use super::stated::{NewValue, Statement};
use crate::model::{ExpectationKey, Marker, Markers, Meaning};
use crate::text::{Diagnostic, LineIndex, line_places, line_start, quoted, spliced};

keys! {
    pub(super) struct MarkerKeys<'a> {
        #[mistakes("output", "stdout")]
        expected: Cow<'a, str>,
        #[mistakes("error")]
        expected_error: Cow<'a, str>,
        #[mistakes("stderr")]
        expected_stderr: Cow<'a, str>,
        #[mistakes("status")]
        exit_code: Cow<'a, str>,
        args: Cow<'a, str>,
    }
}

impl<'a> Value<'a> for Arc<Markers> {
    const SHAPE: Shape = Shape::Markers;

    fn read(reader: &mut Reader<'a>, item: Item<'a>) -> Option<Self> {
        let (span, wanted) = (item.span(), "a table such as { expected = \"// expect: \" }");
        let table = reader.table(item, wanted)?;
        if table.is_empty() {
            reader.error(&span, format_args!("expected {wanted}"));
        }
        let (keys, mut markers) = (MarkerKeys::read(reader, table), Vec::<Marker>::new());
        for (meaning, key) in [
            (Meaning::Expectation(ExpectationKey::Output), keys.expected),
            (Meaning::Expectation(ExpectationKey::Rejection), keys.expected_error),
            (Meaning::Expectation(ExpectationKey::Stderr), keys.expected_stderr),
            (Meaning::Expectation(ExpectationKey::ExitCode), keys.exit_code),
            (Meaning::Args, keys.args),
        ] {
            let Some(Placed { value: text, span }) = key else { continue };
            let text = text.trim_start().to_owned();
            if text.is_empty() || text.contains(['\n', '\r']) {
                reader.error(&span, "a marker is a part of one line, and not only spaces");
            } else if markers.iter().any(|other| other.text.trim_end() == text.trim_end()) {
                reader.error(&span, "another key has this marker too");
            } else {
                markers.push(Marker { meaning, text });
            }
        }
        Some(Arc::new(Markers(markers)))
    }
}

/// A line that has a marker.
struct MarkedLine<'m> {
    marker: &'m Marker,
    /// The offset of the marker.
    start: usize,
    /// What follows that, up to the line's end.
    rest: Range<usize>,
}

/// The first marker of a line counts, and of two that start together the longer.
fn marker_in<'m>(text: &str, line: &Range<usize>, markers: &'m Markers) -> Option<MarkedLine<'m>> {
    let content = text[line.clone()].trim_end_matches(['\r', '\n']);
    let find = |marker: &'m Marker| {
        // Editors drop the space after a marker that has no text.
        let bare = || content.trim_end().strip_suffix(marker.text.trim_end()).map(str::len);
        let at = content.find(&marker.text).or_else(bare)?;
        let rest =
            line.start + content.len().min(at + marker.text.len())..line.start + content.len();
        Some(MarkedLine { marker, start: line.start + at, rest })
    };
    markers.0.iter().filter_map(find).min_by_key(|it| (it.start, Reverse(it.marker.text.len())))
}

/// The words and the single signs of a text, by their offsets.
fn tokens(text: &str) -> Vec<(usize, &str)> {
    let mut tokens: Vec<(usize, &str)> = Vec::new();
    for (at, sign) in text.char_indices().filter(|(_, sign)| !sign.is_whitespace()) {
        let goes_on = sign.is_alphanumeric() && text[..at].ends_with(char::is_alphanumeric);
        let start = tokens.pop_if(|_| goes_on).map_or(at, |(start, _)| start);
        tokens.push((start, &text[start..at + sign.len_utf8()]));
    }
    tokens
}

/// A marker, as it is looked for in other spacing or letter case. To pass over that would drop a check.
struct LooseMarker<'m> {
    text: &'m str,
    tokens: Vec<(usize, &'m str)>,
    /// Its first word, in lower case. Most lines lack that, and need not be cut into tokens.
    word: String,
}

impl<'m> LooseMarker<'m> {
    /// A marker of signs alone, such as `#> `, is too likely to be a part of the language.
    fn of(Marker { text, .. }: &'m Marker) -> Option<Self> {
        let tokens = tokens(text);
        let (_, word) = tokens.iter().find(|(_, token)| token.starts_with(char::is_alphabetic))?;
        Some(Self { text, word: word.to_ascii_lowercase(), tokens })
    }

    fn place_in(&self, line: &str) -> Option<Range<usize>> {
        if !line.to_ascii_lowercase().contains(&self.word) {
            return None;
        }
        let found = tokens(line);
        let is_alike = |part: &&[(usize, &str)]| {
            part.iter().zip(&self.tokens).all(|((_, a), (_, b))| a.eq_ignore_ascii_case(b))
        };
        let part = found.windows(self.tokens.len()).find(is_alike)?;
        let (last_start, last) = part.last()?;
        Some(part[0].0..last_start + last.len())
    }
}

#[derive(Default)]
pub(super) struct Comments {
    pub statements: Vec<Statement>,
    pub args: Vec<String>,
}

pub(super) fn read(text: &str, markers: &Markers) -> Result<Comments, Diagnostic> {
    let error = |span, why: String| LineIndex::new(text).error(span, why);
    let loose_markers = Vec::from_iter(markers.0.iter().filter_map(LooseMarker::of));
    let mut comments = Comments::default();
    for (number, line) in (1..).zip(line_places(text, 0..text.len())) {
        let Some(MarkedLine { marker, rest, .. }) = marker_in(text, &line, markers) else {
            for marker in &loose_markers {
                if let Some(part) = marker.place_in(&text[line.clone()]) {
                    let why = format!(
                        "this differs from the marker {} in its spaces or its letter case",
                        quoted(marker.text)
                    );
                    return Err(error(line.start + part.start..line.start + part.end, why));
                }
            }
            continue;
        };
        let others = markers.0.iter().filter(|other| *other != marker);
        if let Some(at) = others.filter_map(|other| text[rest.clone()].find(&other.text)).min() {
            let why = "this line has a second marker; give each a line of its own".to_owned();
            return Err(error(rest.start + at..rest.end, why));
        }
        comments
            .add(marker.meaning, &text[rest.clone()], number)
            .map_err(|why| error(rest, why))?;
    }
    Ok(comments)
}

impl Comments {
    fn add(&mut self, meaning: Meaning, rest: &str, number: usize) -> Result<(), String> {
        // All the lines below would count as this one's text, and blessing would replace them.
        if rest.contains('\r') {
            return Err("a line ends in CR alone after this marker; save the file with LF or CRLF"
                .to_owned());
        }
        let Meaning::Expectation(key) = meaning else {
            self.args.extend(
                shlex::split(rest).ok_or("these arguments have a quote that is not closed")?,
            );
            return Ok(());
        };
        let line = number..number + 1;
        // A rejection's last line has no line end.
        let (before, after) =
            if key == ExpectationKey::Rejection { ("\n", "") } else { ("", "\n") };
        match self.statements.iter_mut().find(|statement| statement.key == key) {
            Some(Statement { value: InlineValue::Text(text), lines, .. }) => {
                text.extend([before, rest, after]);
                lines.push(line);
            }
            Some(_) => return Err("an earlier line gives the exit code already".to_owned()),
            None => {
                let value = match key {
                    ExpectationKey::ExitCode => InlineValue::Exit(rest.parse()?),
                    _ => InlineValue::Text([rest, after].concat()),
                };
                self.statements.push(Statement { key, value, lines: vec![line] });
            }
        }
        Ok(())
    }
}

/// The input with these values. No line of its code moves, as an output may give line numbers: further
/// lines go at the end, and a marker that is left over leaves its line behind.
pub(super) fn rewritten(
    text: &str,
    markers: &Markers,
    values: &[NewValue],
) -> Result<String, String> {
    let lines = line_places(text, 0..text.len());
    let marked = Vec::from_iter(lines.filter_map(|line| marker_in(text, &line, markers)));
    let (newline, mut splices, mut added) = (newline_of(text), Vec::new(), String::new());
    for NewValue { key, value } in values {
        let Some(marker) = markers.of(*key) else { continue };
        let new = match value {
            Some(InlineValue::Text(text)) => text.clone(),
            Some(InlineValue::Exit(code)) => code.to_string(),
            _ => String::new(),
        };
        let with_marker = |line: &str| match line {
            "" => marker.text.trim_end().to_owned(),
            _ => [&marker.text, line].concat(),
        };
        // An empty text that is to be stated takes one bare marker.
        let mut new_lines = new.lines().chain((new.is_empty() && value.is_some()).then_some(""));
        for MarkedLine { start, rest, .. } in marked.iter().filter(|it| it.marker == marker) {
            let new_line = new_lines.next();
            if new_line == Some(&text[rest.clone()]) {
                continue;
            }
            // The rest of such a line may be code, which must not be lost.
            if text[line_start(text.as_bytes(), *start)..*start].matches('"').count() % 2 == 1
                && text[rest.clone()].contains('"')
            {
                let line = LineIndex::new(text).line_of(*start);
                return Err(format!(
                    "the marker in line {line} of the input seems to stand within a string"
                ));
            }
            splices.push(match new_line {
                Some(line) => (*start..rest.end, with_marker(line)),
                None => {
                    (text[..*start].trim_end_matches([' ', '\t']).len()..rest.end, String::new())
                }
            });
        }
        for line in new_lines {
            if marker.text.starts_with(char::is_alphanumeric) {
                let marker = quoted(&marker.text);
                return Err(format!(
                    "a new line of {marker} would be no comment; start the marker with the comment's sign"
                ));
            }
            added.extend([&with_marker(line), newline]);
        }
    }
    let mut new = spliced(text, splices);
    // The lines that have been emptied at the very end hold no code in place.
    let lines_left = new.trim_end().lines().count();
    if lines_left < text.trim_end().lines().count() {
        let last = line_places(&new, 0..new.len()).take(lines_left).last();
        new.truncate(last.map_or(0, |line| line.end));
    }
    if !added.is_empty() && !new.is_empty() && !new.ends_with('\n') {
        new += newline;
    }
    Ok(new + &added)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markers() -> Markers {
        let marker =
            |key, text: &str| Marker { meaning: Meaning::Expectation(key), text: text.to_owned() };
        Markers(vec![
            marker(ExpectationKey::Output, "// out: "),
            marker(ExpectationKey::Stderr, "// out: err "),
        ])
    }

    fn with_output(input: &str, output: &str) -> String {
        let value = Some(InlineValue::Text(output.to_owned()));
        rewritten(input, &markers(), &[NewValue { key: ExpectationKey::Output, value }]).unwrap()
    }

    #[test]
    fn no_line_of_code_moves() {
        let input = "a // out: 1\r\n  // out:\r\nb // out: err x\r\n// out: 3\r\n";
        assert_eq!(with_output(input, "5\n"), "a // out: 5\r\n\r\nb // out: err x\r\n");
        let longer = "a // out:\r\n  // out: 6\r\nb // out: err x\r\n// out: 7\r\n// out: 8\r\n";
        assert_eq!(with_output(input, "\n6\n7\n8\n"), longer);
        assert_eq!(with_output("a", "1"), "a\n// out: 1\n");
    }

    #[test]
    fn a_mistyped_marker_is_refused_and_other_comments_are_not() {
        for line in ["a //out: 1", "// Out: 1", "// out:1", "//\tout : 1"] {
            assert!(read(line, &markers()).is_err(), "{line}");
        }
        for line in ["// output: 1", "// out of range: 1", "/ out: 1"] {
            assert!(read(line, &markers()).unwrap().statements.is_empty(), "{line}");
        }
    }

    #[test]
    fn lines_that_end_in_cr_alone_are_refused() {
        assert!(read("a // out: 1\rb // out: 2\r", &markers()).is_err());
    }

    #[test]
    fn what_may_be_code_or_another_check_is_not_rewritten() {
        let values = [NewValue { key: ExpectationKey::Output, value: None }];
        assert!(rewritten("say(\"// out: a\") // out: 9\n", &markers(), &values).is_err());
        assert!(rewritten("say(\"a\") // out: \"a\"\n", &markers(), &values).is_ok());
        assert!(read("a // out: 1 // out: err 2\n", &markers()).is_err());
    }

    #[test]
    fn any_lines_read_back_and_leave_the_code_as_it_is() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut lines = |choices: &[&str]| {
                String::from_iter((0..random.usize(1..5)).map(|_| *random.choice(choices).unwrap()))
            };
            let input =
                lines(&["a\n", "b // out: x\n", "\n", "\t// out:\r\n", "é // out: // out: \n"]);
            let output = lines(&["1\n", "\n", " 2 \n", "// out: 3\n", "// out:\n"]);
            let new = with_output(&input, &output);
            let statements = read(&new, &markers()).unwrap().statements;
            assert_eq!(statements[0].value, InlineValue::Text(output), "{new:?}");
            let code = |text: &str| {
                let lines = text.lines().map(|line| line.split("//").next().unwrap().trim());
                Vec::from_iter(lines).join("\n").trim_end().to_owned()
            };
            assert_eq!(code(&new), code(&input));
        }
    }
}
