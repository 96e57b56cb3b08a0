//! Splits a transcript's command into the programs of its pipe, as a POSIX shell would.

use crate::model::{Stage, Variable};
use crate::text::{QuoteRules, quoted, unquoted_operators};

/// The characters that a shell would act on. Passed on in arguments, they would hide the cause of a failure.
const OPERATORS: &str = "|&;<>()`";

pub(super) fn stages(command: &str) -> Result<Vec<Stage>, String> {
    let backslashes = command.len() - command.trim_end_matches('\\').len();
    let parts = split_at_operators(command);
    if backslashes % 2 == 1 || matches!(parts[..], [.., (_, "|"), ("", _)]) {
        let last = &command[command.len() - 1..];
        return Err(format!(
            "the line ends in `{last}`; to continue the command, start the next line with `> `"
        ));
    }
    let mut stages = vec![Stage::default()];
    let mut is_after_redirection = false;
    for (text, operator) in parts {
        let mut words =
            shlex::split(text).ok_or("the command has a quote that is not closed")?.into_iter();
        let Some(stage) = stages.last_mut() else { break };
        if is_after_redirection {
            let file = words.next().ok_or("`<` needs the name of a file after it")?;
            if stage.input_file.replace(file).is_some() {
                return Err("a program can have only one `<`".to_owned());
            }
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
        is_after_redirection = operator == "<";
        match operator {
            "|" => stages.push(Stage::default()),
            "<" | "" => {}
            other => {
                return Err(format!(
                    "no shell runs a transcript, so only `|` and `<` work; put {} in quotes if it is an argument",
                    quoted(other)
                ));
            }
        }
    }
    if stages.iter().any(|stage| stage.program.is_empty()) {
        return Err("the name of a program is missing".to_owned());
    } else if stages[1..].iter().any(|stage| stage.input_file.is_some()) {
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
            format!("{} {} {:?} {:?}", it.variables.len(), it.program, it.args, it.input_file)
        };
        stages(command)
            .map_or_else(|why| why, |stages| Vec::from_iter(stages.iter().map(stage)).join("; "))
    }

    #[test]
    fn only_an_operator_outside_quotes_and_comments_counts() {
        assert_eq!(
            shown("A='1 2' a b=c '|' \"x | y\" \\| x # d | e"),
            r#"1 a ["b=c", "|", "x | y", "|", "x"] None"#
        );
        assert_eq!(shown("a < 'in put' -x |\nb"), r#"0 a ["-x"] Some("in put"); 0 b [] None"#);
        assert_eq!(shown("a 2 <in|b x\\\\"), r#"0 a ["2"] Some("in"); 0 b ["x\\"] None"#);
        for (command, why) in [
            ("a > b", "no shell"),
            ("a >b", "put `>` in quotes"),
            ("a 2>/dev/null", "put `2>` in quotes"),
            ("a 2<b", "put `2<` in quotes"),
            ("a b;c", "put `;` in quotes"),
            ("a||b", "put `||` in quotes"),
            ("a $(b)", "put `(` in quotes"),
            ("a b \\", "start the next line with `> `"),
            ("a |", "start the next line"),
            ("| a", "is missing"),
            ("a <", "needs the name"),
            ("a 'b", "not closed"),
            ("a | b < c", "both"),
        ] {
            assert!(shown(command).contains(why), "{command}");
        }
    }
}
