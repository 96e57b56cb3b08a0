//! Asks an outside checker whether an output is right.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;

use serde::Deserialize;

use super::Verdict;
use crate::exec::{CommandLine, Ending, ExecError, Exit, Limits, Worker};
use crate::text::{Window, choose_by_name};

#[derive(Clone, Copy, Debug, Default, Deserialize, clap::ValueEnum)]
#[serde(try_from = "String")]
pub(crate) enum Protocol {
    // `CMD input output answer`; exit 0 accepts, 1 and 2 reject
    #[default]
    Testlib,
    // `CMD input answer feedback_dir/ < output`; exit 42 accepts, 43 rejects
    Kattis,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Testlib => "testlib",
            Self::Kattis => "kattis",
        }
    }
}

impl TryFrom<String> for Protocol {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        choose_by_name("protocol", &name, &[Self::Testlib, Self::Kattis], Self::name)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Checker {
    pub command: CommandLine,
    pub protocol: Protocol,
}

pub(super) struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub said: Vec<u8>,
}

impl Checker {
    pub(super) fn rule(
        &self,
        input: &str,
        output: &[u8],
        answer: &[u8],
        worker: &mut Worker,
    ) -> Result<Ruling, ExecError> {
        const LONGEST_MESSAGE: u64 = 64 << 10;
        let folder = tempfile::Builder::new().prefix("casebook-").tempdir()?;
        let file = |name: &str, content: &[u8]| {
            let path = folder.path().join(name);
            fs::write(&path, content).map(|()| OsString::from(path))
        };
        let (input, answer) = (file("input", input.as_bytes())?, file("answer", answer)?);
        let feedback = folder.path().join("feedback/");
        let (arguments, piped) = match self.protocol {
            Protocol::Testlib => ([input, file("output", output)?, answer], &[][..]),
            Protocol::Kattis => {
                fs::create_dir(&feedback)?;
                ([input, answer, feedback.clone().into()], output)
            }
        };
        let finished = worker.run_command(&self.command, &arguments, piped, Limits::HELPER)?;

        let mut said = Vec::new();
        for name in ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"] {
            if feedback.join(name).is_file() {
                File::open(feedback.join(name))?.take(LONGEST_MESSAGE).read_to_end(&mut said)?;
            }
        }
        said.extend(
            finished.errors.iter().chain(finished.output.iter().take(LONGEST_MESSAGE as usize)),
        );
        let code =
            if let Ending::Exit(Exit::Code(code)) = finished.ending { Some(code) } else { None };
        let (verdict, message) = match (self.protocol, code) {
            (Protocol::Testlib, Some(0)) | (Protocol::Kattis, Some(42)) => {
                (Verdict::Pass, String::new())
            }
            (Protocol::Testlib, Some(1 | 2)) | (Protocol::Kattis, Some(43)) => {
                (Verdict::WrongAnswer, format!("wrong answer, says the checker{}", gist(&said)))
            }
            (protocol, _) => {
                let hint = match (protocol, code) {
                    (Protocol::Testlib, Some(42 | 43)) => {
                        "; is it for `--checker-protocol kattis`?".to_owned()
                    }
                    (Protocol::Kattis, Some(0)) => {
                        "; a Kattis checker exits with 42 or 43".to_owned()
                    }
                    _ => gist(&said),
                };
                (Verdict::CheckerError, format!("the checker failed: {}{hint}", finished.ending))
            }
        };
        Ok(Ruling { verdict, message, said })
    }
}

/// The first line of what a checker said, for the end of a headline.
fn gist(said: &[u8]) -> String {
    let first =
        said.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
    if first.is_empty() {
        String::new()
    } else {
        format!(": {}", Window::around(first, 0, 100).show(first))
    }
}
