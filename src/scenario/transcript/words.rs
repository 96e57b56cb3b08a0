//! Splits a transcript's command into the programs of its pipe, as a POSIX shell would.

use crate::model::{Stage, Variable};
use crate::text::quoted;

/// What only a shell could do. Passed on as arguments, these would fail in ways that hide the cause.
const SHELL_OPERATORS: [&str; 10] = ["&&", "||", ";", "&", ">", ">>", "<<", "2>", "2>&1", "&>"];

pub(super) fn stages(command: &str) -> Result<Vec<Stage>, String> {
    let mut stages = vec![Stage::default()];
    let mut is_after_redirection = false;
    for (text, operator) in split_at_operators(command) {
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

/// Each stretch of words, with the operator that follows it. An operator stands between spaces.
fn split_at_operators(command: &str) -> Vec<(&str, &str)> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for word in command
        .split_ascii_whitespace()
        .filter(|it| ["|", "<"].contains(it) || SHELL_OPERATORS.contains(it))
    {
        let at = word.as_ptr().addr() - command.as_ptr().addr();
        // It is outside quotes and comments if a word in its place would stand alone.
        let words = shlex::split(&format!("{}x", &command[start..at]));
        if words.is_some_and(|words| {
            words.last().is_some_and(|last| last == "x")
                && Some(words.len()) > shlex::split(&command[start..at]).map(|it| it.len())
        }) {
            parts.push((&command[start..at], word));
            start = at + word.len();
        }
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
        for (command, why) in [
            ("a > b", "no shell"),
            ("a |", "is missing"),
            ("a <", "needs the name"),
            ("a 'b", "not closed"),
            ("a | b < c", "both"),
        ] {
            assert!(shown(command).contains(why), "{command}");
        }
    }
}
