//! Replaces the parts of a text that differ from run to run by their names.

use std::sync::Arc;
use std::time::{Duration, Instant};

use regex_lite::Match;
use serde::de::IgnoredAny;

use super::Requirements;
use super::line_search::TooCostly;
use crate::model::{Compare, Redaction};
use crate::text::{SharedBytes, json_pieces, json_string};

impl Requirements {
    /// What the solution has produced, as it is compared and blessed.
    pub(super) fn redacted(&self, actual: &SharedBytes) -> Result<SharedBytes, TooCostly> {
        if self.redactions.is_empty() {
            return Ok(actual.clone());
        }
        let actual = self.settings.line_ends().apply(actual);
        let redactor = Redactor::new(&self.redactions, actual.len());
        let is_json = self.settings.compare == Some(Compare::Json)
            && serde_json::from_slice::<IgnoredAny>(&actual).is_ok();
        if is_json && let Ok(json) = str::from_utf8(&actual) {
            return redactor.in_json(json).map(SharedBytes::from);
        }
        let mut redacted = Vec::with_capacity(actual.len());
        for chunk in actual.utf8_chunks() {
            redacted.extend(redactor.in_text(chunk.valid())?.as_bytes());
            redacted.extend(chunk.invalid());
        }
        Ok(redacted.into())
    }

    /// The same, or the text as it is if that is too costly. No such text is ever accepted by a comparison.
    pub fn redacted_or_plain(&self, actual: &SharedBytes) -> SharedBytes {
        self.redacted(actual).unwrap_or_else(|TooCostly| actual.clone())
    }
}

struct Redactor<'r> {
    redactions: &'r [Arc<Redaction>],
    /// Each search takes linear time. But an expression such as `a.*b|a` reads the rest of the line
    /// again for each of its matches, and only the clock can tell that.
    deadline: Instant,
}

impl<'r> Redactor<'r> {
    fn new(redactions: &'r [Arc<Redaction>], bytes: usize) -> Self {
        let per_byte = Duration::from_micros(if cfg!(debug_assertions) { 30 } else { 3 });
        let work = u32::try_from(bytes * redactions.len()).unwrap_or(u32::MAX);
        Self { redactions, deadline: Instant::now() + Duration::from_secs(5) + per_byte * work }
    }

    /// The match that starts first is replaced, or among equals that of the first entry. A name that
    /// has been put in is never searched.
    fn in_text(&self, text: &str) -> Result<String, TooCostly> {
        let (mut redacted, mut copied) = (String::new(), 0);
        let mut upcoming = Vec::new();
        for redaction in self.redactions {
            upcoming.push((self.next_match(redaction, text, 0)?, redaction));
        }
        loop {
            let found =
                upcoming.iter().filter_map(|(found, redaction)| Some(((*found)?, redaction)));
            let Some((first, redaction)) = found.min_by_key(|(found, _)| found.start()) else {
                return Ok(redacted + &text[copied..]);
            };
            redacted.extend([&text[copied..first.start()], &redaction.name]);
            copied = first.end();
            for (found, redaction) in &mut upcoming {
                if found.is_some_and(|found| found.start() < copied) {
                    *found = self.next_match(redaction, text, copied)?;
                }
            }
        }
    }

    /// The first match from an offset on that is not empty.
    fn next_match<'t>(
        &self,
        redaction: &Redaction,
        text: &'t str,
        mut from: usize,
    ) -> Result<Option<Match<'t>>, TooCostly> {
        while Instant::now() < self.deadline {
            match redaction.anywhere.find_at(text, from) {
                Some(found) if found.is_empty() => match text[found.end()..].chars().next() {
                    Some(next) => from = found.end() + next.len_utf8(),
                    None => return Ok(None),
                },
                found => return Ok(found),
            }
        }
        Err(TooCostly)
    }

    /// The result is JSON too, in the same layout.
    fn in_json(&self, json: &str) -> Result<String, TooCostly> {
        let mut redacted = String::with_capacity(json.len());
        for piece in json_pieces(json) {
            let mut replacement = None;
            if piece.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
                let redaction = self.redactions.iter().find(|it| it.whole.is_match(piece));
                replacement = redaction.map(|redaction| json_string(&redaction.name));
            } else if piece.starts_with('"')
                && let Ok(old) = serde_json::from_str::<String>(piece)
            {
                let new = self.in_text(&old)?;
                replacement = (new != old).then(|| json_string(&new));
            }
            redacted += replacement.as_deref().unwrap_or(piece);
        }
        Ok(redacted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::Expected;
    use crate::model::Settings;

    fn entries(entries: &[(&str, &str)]) -> Vec<Arc<Redaction>> {
        let entry = |(name, expression): &(&str, &str)| {
            Arc::new(Redaction::new(format!("[{name}]"), expression).unwrap())
        };
        entries.iter().map(entry).collect()
    }

    fn redacted(compare: Compare, table: &[(&str, &str)], text: &[u8]) -> String {
        let settings = Settings { compare: Some(compare), ..Settings::default() };
        let redactions = entries(table);
        let requirements =
            Requirements { redactions, ..Requirements::new(Expected::Anything, settings) };
        String::from_utf8_lossy(&requirements.redacted(&text.to_vec().into()).unwrap()).into()
    }

    #[test]
    fn the_first_match_wins_and_no_name_is_searched() {
        let table = [("ID2", "0x[0-9a-f]+"), ("N", r"\d*"), ("WORD", "^[A-Z]+$")];
        let text = redacted(Compare::Lines, &table, b"0x1f 20x3\r\nAB\r\n\xc3\xa9\xff7 AB");
        assert_eq!(text, "[ID2] [N]x[N]\n[WORD]\né\u{fffd}[N] AB");
    }

    #[test]
    fn json_stays_json() {
        let table = [("ID", r"(?x) \d{3} | \d{3}\.\d # a comment"), ("SAID", "\"[a-z]+\"")];
        let json = br#"{"a": [123, 123.5, 1234, "x\u0031234"], "456": "\"hi\"", "\u00e9": true}"#;
        let wanted = r#"{"a": ["[ID]", "[ID]", 1234, "x[ID]4"], "[ID]": "[SAID]", "\u00e9": true}"#;
        assert_eq!(redacted(Compare::Json, &table, json), wanted);
        assert_eq!(redacted(Compare::Json, &table, b"no JSON: 1234"), "no JSON: [ID]4");
    }

    #[test]
    fn searching_ends_at_its_deadline() {
        let redactor = Redactor { redactions: &entries(&[("A", "a")]), deadline: Instant::now() };
        assert_eq!(redactor.in_text("a"), Err(TooCostly));
    }
}
