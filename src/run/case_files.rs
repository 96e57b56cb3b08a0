//! The files through which a checker or an interactor learns of a case and reports on it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use super::PreparedCase;
use crate::compare::{CheckerRun, Feedback};
use crate::files::ProgramFolder;
use crate::model::{CheckerFile, Ending, Execution, Protocol};
use crate::project::Helper;
use crate::sys::{TemporaryFolder, temporary_folder};

const FEEDBACK: [&str; 5] =
    ["judgemessage", "teammessage", "judgeerror", "score", "score_multiplier"];

pub(super) struct CaseFiles {
    folder: TemporaryFolder,
    /// The name of the helper that has run last, and its feedback. That stays for its next pass.
    last: Option<(String, [Option<String>; 5])>,
}

impl CaseFiles {
    pub fn new() -> io::Result<Self> {
        Ok(Self { folder: temporary_folder()?, last: None })
    }

    /// A helper may change all of it, and a later one must not be misled by that.
    pub fn folder(&self) -> ProgramFolder<'_> {
        ProgramFolder(self.folder.path())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<OsString> {
        self.folder().write(name, content).map(|()| self.path(name).into())
    }

    /// Reads a file and removes it, so that it cannot be taken for a later helper's.
    pub fn take(&self, name: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let content = self.folder().read(name, limit)?;
        self.folder().remove(name);
        Ok(content)
    }

    /// `output` is the file that a checker reads, or that a testlib interactor writes.
    pub fn arguments(
        &mut self,
        helper: &Helper,
        case: &PreparedCase,
        input: &[u8],
        answer: &[u8],
    ) -> io::Result<Vec<OsString>> {
        if self.last.take_if(|(name, _)| *name != helper.program.name).is_some() {
            for name in FEEDBACK {
                self.take(&format!("feedback/{name}.txt"), 0)?;
            }
        }
        let (input, answer) = (self.write("input", input)?, self.write("answer", answer)?);
        let mut arguments = Vec::new();
        for file in &helper.files {
            arguments.push(match file {
                CheckerFile::Input => input.clone(),
                CheckerFile::Output => self.path("output").into(),
                CheckerFile::Answer => answer.clone(),
                CheckerFile::FeedbackFolder => {
                    fs::create_dir_all(self.path("feedback"))?;
                    // The convention requires the folder's name to end in a separator.
                    self.path("feedback").join("").into()
                }
            });
        }
        if let Some(pair) = case.pair() {
            arguments.extend(pair.helper_args.iter().map(OsString::from));
        }
        Ok(arguments)
    }

    pub fn report(
        &mut self,
        role: &'static str,
        helper: &Helper,
        case: &PreparedCase,
        execution: Execution,
    ) -> io::Result<CheckerRun> {
        let feedback = match helper.protocol {
            Protocol::Kattis => self.read_feedback(helper, &execution)?,
            _ => Feedback::default(),
        };
        let mut score_rule = case.pair().map(|pair| pair.score).unwrap_or_default();
        // Only the last pass of a case has to give its score.
        if self.path("feedback/nextpass.in").exists() {
            score_rule = Default::default();
        }
        Ok(CheckerRun { role, protocol: helper.protocol, score_rule, execution, feedback })
    }

    fn read_feedback(&mut self, helper: &Helper, execution: &Execution) -> io::Result<Feedback> {
        let mut texts: [Option<String>; 5] = Default::default();
        for (text, name) in texts.iter_mut().zip(FEEDBACK) {
            let bytes = self.folder().read(format!("feedback/{name}.txt"), 64 << 10)?;
            *text = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        }
        let earlier = self.last.replace((helper.program.name.clone(), texts.clone()));
        let [earlier_message, _, _, earlier_score, earlier_multiplier] =
            earlier.unwrap_or_default().1;
        let [judge_message, for_team, error, mut score, mut score_multiplier] = texts;
        // A score that an earlier pass has left is not one for the output that is now rejected.
        if execution.ending == Ending::Exited(43) {
            score.take_if(|it| earlier_score.as_ref() == Some(it));
            score_multiplier.take_if(|it| earlier_multiplier.as_ref() == Some(it));
        }
        let judge_message = judge_message.unwrap_or_default();
        let earlier_length =
            earlier_message.filter(|it| judge_message.starts_with(it)).map_or(0, |it| it.len());
        let other_messages = for_team.into_iter().chain(error).collect();
        Ok(Feedback { judge_message, earlier_length, other_messages, score, score_multiplier })
    }
}
