//! Splits a transcript's command into the programs of its pipe, as a POSIX shell would.

use crate::model::{Destination, OutputFile, Stage, StageInput, Variable};
use crate::text::{QuoteRules, quoted, unquoted_operators};

/// The characters that a shell would act on. Passed on in arguments, they would hide the cause of a failure.
const OPERATORS: &str = "|&;<>()`";

/// This has its meaning on every system.
const NULL_DEVICE: &str = "/dev/null";

/// An operator that takes the word after it.
#[derive(Clone, Copy)]
enum Redirection {
    FromFile,
    FromDocument,
    ToFile {
        streams: Streams,
        appends: bool,
    },
    /// As in `2>&1`.
    ToStream(Streams),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Streams {
    Output,
    Errors,
    Both,
}

impl Redirection {
    fn of(operator: &str) -> Option<Self> {
        let (streams, rest) = match operator.split_at_checked(1)? {
            ("1", rest) => (Streams::Output, rest),
            ("2", rest) => (Streams::Errors, rest),
            ("&", rest) => (Streams::Both, rest),
            _ => (Streams::Output, operator),
        };
        match (operator, rest) {
            ("<", _) => Some(Self::FromFile),
            ("<<", _) => Some(Self::FromDocument),
            (_, ">" | ">>") => Some(Self::ToFile { streams, appends: rest == ">>" }),
            (_, ">&") if streams != Streams::Both => Some(Self::ToStream(streams)),
            _ => None,
        }
    }

    /// Redirections take effect from left to right, so `2>&1 > FILE` leaves the errors where the output was.
    fn apply<'d>(
        self,
        word: String,
        stage: &mut Stage,
        documents: &mut impl Iterator<Item = &'d String>,
    ) -> Result<(), String> {
        let (streams, destination) = match self {
            Self::FromFile | Self::FromDocument if stage.input.is_some() => {
                return Err("a program can have only one `<` or `<<`".to_owned());
            }
            Self::FromFile => {
                let is_empty = word == NULL_DEVICE;
                stage.input = Some(if is_empty {
                    StageInput::Text("".into())
                } else {
                    StageInput::File(word)
                });
                return Ok(());
            }
            Self::FromDocument if word.starts_with('-') => {
                return Err("`<<-` is not taken; write `<<`, and leave out the tabs".to_owned());
            }
            Self::FromDocument => {
                let end = quoted(format!("> {word}"));
                let why = || {
                    format!(
                        "the here-document is not closed; start each of its lines with `> `, and end it with {end}"
                    )
                };
                stage.input =
                    Some(StageInput::Text(documents.next().ok_or_else(why)?.as_str().into()));
                return Ok(());
            }
            Self::ToFile { streams, .. } if word == NULL_DEVICE => (streams, Destination::Nowhere),
            Self::ToFile { streams, appends } => {
                stage.output_files.push(OutputFile { name: word, appends });
                (streams, Destination::File(stage.output_files.len() - 1))
            }
            Self::ToStream(streams) if word == "1" => (streams, stage.output),
            Self::ToStream(streams) if word == "2" => (streams, stage.errors),
            Self::ToStream(_) => return Err("`>&` takes 1 or 2 after it".to_owned()),
        };
        if streams != Streams::Errors {
            stage.output = destination;
        }
        if streams != Streams::Output {
            stage.errors = destination;
        }
        Ok(())
    }
}

/// The word that ends each of the command's here-documents.
pub(super) fn document_ends(command: &str) -> Vec<String> {
    let parts = split_at_operators(command);
    let after_operators = parts.windows(2).filter(|pair| pair[0].1 == "<<").map(|pair| pair[1].0);
    after_operators.filter_map(|words| shlex::Shlex::new(words).next()).collect()
}

/// `documents` are the texts of its here-documents.
pub(super) fn stages(command: &str, documents: &[String]) -> Result<Vec<Stage>, String> {
    let backslashes = command.len() - command.trim_end_matches('\\').len();
    let parts = split_at_operators(command);
    if backslashes % 2 == 1 || matches!(parts[..], [.., (_, "|"), ("", _)]) {
        let last = &command[command.len() - 1..];
        return Err(format!(
            "the line ends in `{last}`; to continue the command, start the next line with `> `"
        ));
    }
    let (mut stages, mut documents) = (vec![Stage::default()], documents.iter());
    let mut previous_operator = "";
    for (text, operator) in parts {
        let mut words =
            shlex::split(text).ok_or("the command has a quote that is not closed")?.into_iter();
        let Some(stage) = stages.last_mut() else { break };
        if let Some(redirection) = Redirection::of(previous_operator) {
            let word = words
                .next()
                .ok_or_else(|| format!("`{previous_operator}` needs a name after it"))?;
            redirection.apply(word, stage, &mut documents)?;
        }
        for word in words {
            match word.split_once('=') {
                _ if !stage.program.is_empty() => stage.args.push(word),
                Some((name, value)) => stage
                    .variables
                    .push(Variable { name: name.to_owned(), value: Some(value.to_owned()) }),
                None => stage.program = word,
            }
        }
        if operator == "|" {
            stages.push(Stage::default());
        } else if !operator.is_empty() && Redirection::of(operator).is_none() {
            return Err(format!(
                "no shell runs a transcript, so only `|` and redirections work; put {} in quotes if it is an argument",
                quoted(operator)
            ));
        }
        previous_operator = operator;
    }
    if stages.iter().any(|stage| stage.program.is_empty()) {
        return Err("the name of a program is missing".to_owned());
    } else if stages[1..].iter().any(|stage| stage.input.is_some()) {
        return Err("a program cannot read both a pipe and a file".to_owned());
    }
    Ok(stages)
}

/// Each stretch of words, with the operator that follows it.
fn split_at_operators(command: &str) -> Vec<(&str, &str)> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, operator) in unquoted_operators(command, OPERATORS, QuoteRules::Posix) {
        let words = &command[start..at];
        // In `2>`, the number is part of the operator.
        let before_number = words.trim_end_matches(|it: char| it.is_ascii_digit());
        let has_number =
            operator.starts_with(['<', '>']) && before_number.ends_with(char::is_whitespace);
        let words = if has_number { before_number } else { words };
        let end = at + operator.len();
        parts.push((words, &command[start + words.len()..end]));
        start = end;
    }
    parts.push((&command[start..], ""));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(command: &str) -> String {
        let stage = |it: &Stage| {
            format!("{} {} {:?} {:?}", it.variables.len(), it.program, it.args, it.input)
        };
        stages(command, &[])
            .map_or_else(|why| why, |stages| Vec::from_iter(stages.iter().map(stage)).join("; "))
    }

    #[test]
    fn only_an_operator_outside_quotes_and_comments_counts() {
        assert_eq!(
            shown("A='1 2' a b=c '|' \"x | y\" \\| x # d | e"),
            r#"1 a ["b=c", "|", "x | y", "|", "x"] None"#
        );
        assert_eq!(
            shown("a < 'in put' -x |\nb"),
            r#"0 a ["-x"] Some(File("in put")); 0 b [] None"#
        );
        assert_eq!(shown("a 2 <in|b x\\\\"), r#"0 a ["2"] Some(File("in")); 0 b ["x\\"] None"#);
        for (command, why) in [
            ("a & b", "no shell"),
            ("a <<< b", "put `<<<` in quotes"),
            ("a 3>b", "put `3>` in quotes"),
            ("a >&b", "takes 1 or 2"),
            ("a <<END", "end it with `> END`"),
            ("a <<-END", "is not taken"),
            ("a <b <c", "only one"),
            ("a 2<b", "put `2<` in quotes"),
            ("a b;c", "put `;` in quotes"),
            ("a||b", "put `||` in quotes"),
            ("a $(b)", "put `(` in quotes"),
            ("a b \\", "start the next line with `> `"),
            ("a |", "start the next line"),
            ("| a", "is missing"),
            ("a <", "needs a name"),
            ("a 'b", "not closed"),
            ("a | b < c", "both"),
        ] {
            assert!(shown(command).contains(why), "{command}");
        }
    }
}
