//! A command as users write it: words, with no shell.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandLine {
    text: String,
    /// Never empty.
    words: Vec<String>,
}

impl CommandLine {
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The words to run under a memory limit.
    ///
    /// The JVM sizes itself by the machine, so left alone it piles up garbage far past a contest's
    /// limit, and overflows its stack long before a judge would.
    pub(super) fn words_within(&self, memory: u64) -> Vec<String> {
        let mut words = self.words.clone();
        let lacks = |option: &str| !self.words.iter().any(|word| word.starts_with(option));
        if Path::new(&words[0]).ends_with("java") {
            let mebibytes = memory >> 20;
            if lacks("-XX:") {
                words.insert(1, "-XX:+UseSerialGC".to_owned());
                if lacks("-Xm") {
                    let young = (mebibytes / 8).clamp(4, 64);
                    words.splice(1..1, [format!("-Xms{}m", 2 * young), format!("-Xmn{young}m")]);
                }
            }
            if lacks("-Xss") {
                words.insert(1, format!("-Xss{}m", (mebibytes / 2).clamp(1, 512)));
            }
        }
        words
    }
}

impl FromStr for CommandLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).ok_or("the command has a quote that is not closed")?;
        if words.is_empty() {
            return Err("the command is empty".to_owned());
        }
        // Passed on as arguments, these would fail in ways that hide the cause.
        let is_operator = |word: &&str| ["&&", "||", "|", "<", ">", ">>", ";"].contains(word);
        let mut unquoted = text.split_whitespace().filter(is_operator);
        if let Some(operator) = unquoted.find(|operator| words.iter().any(|word| word == operator))
        {
            return Err(format!("no shell runs commands, so `{operator}` needs `sh -c '…'`"));
        }
        Ok(Self { text: text.trim().to_owned(), words })
    }
}

impl TryFrom<String> for CommandLine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_syntax_is_refused_unless_quoted() {
        assert!("make && ./a".parse::<CommandLine>().unwrap_err().contains("sh -c"));
        assert_eq!("sh -c 'make && ./a'".parse::<CommandLine>().unwrap().words().len(), 3);
        assert_eq!("tr '|' x".parse::<CommandLine>().unwrap().words(), ["tr", "|", "x"]);
    }

    #[test]
    fn the_jvm_is_sized_unless_the_command_does_it() {
        let words = |text: &str| text.parse::<CommandLine>().unwrap().words_within(256 << 20);
        assert_eq!(
            words("/bin/java Main"),
            ["/bin/java", "-Xss128m", "-Xms64m", "-Xmn32m", "-XX:+UseSerialGC", "Main"]
        );
        assert_eq!(words("java -XX:+UseZGC -Xss1m M"), ["java", "-XX:+UseZGC", "-Xss1m", "M"]);
        assert_eq!(words("./notjava"), ["./notjava"]);
    }
}
