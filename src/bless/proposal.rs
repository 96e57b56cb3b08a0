//! Decides whether what a case produced may become its expectation.

use std::collections::HashSet;

use super::expected_files::FileChanges;
use crate::compare::{Expected, Requirements, check_expected_output, looks_like_a_crash};
use crate::files::Node;
use crate::model::{Case, Ending, Expectation, ExpectationKey, LineEnds, Rejection, Text, Verdict};
use crate::run::Produced;
use crate::scenario::CaseLabel;
use crate::solver::InputError;
use crate::sys::names_temporary_folder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlessMode {
    /// Replaces a registered solver's answer, and a transcript's output where nothing puts that in doubt.
    /// For a program it only fills in, so that a program under test cannot replace a trusted answer by a slip.
    Cautious,
    Missing,
    All,
}

/// The new expectations of one case, and the run that they come from.
pub(super) struct Proposal {
    pub label: CaseLabel,
    pub produced: Box<Produced>,
    pub exit_code: Option<i32>,
    pub texts: Vec<(ExpectationKey, Vec<u8>)>,
    pub files: FileChanges,
    /// The proposal only fills in, and replaces nothing that the case has stated.
    pub was_missing: bool,
}

/// `Ok(None)` if there is nothing to bless. The error is why something is not to be blessed.
pub(super) fn propose(
    label: CaseLabel,
    produced: Box<Produced>,
    mode: BlessMode,
) -> Result<Option<Proposal>, &'static str> {
    let has_no_output = matches!(produced.requirements.expected, Expected::Anything);
    let may_fill = has_no_output || produced.case.missing_side_file().is_some();
    // Only the user can tell a new way of ending from a fault, so that takes an explicit wish.
    let may_change_ending =
        mode == BlessMode::All || (has_no_output && !looks_like_a_crash(&produced.execution));
    let (texts, files) = (Vec::new(), FileChanges::default());
    let mut proposal =
        Proposal { label, produced, exit_code: None, texts, files, was_missing: false };
    let effect = match proposal.add_ending(may_change_ending) {
        Ok(true) => proposal.add_rest(),
        Ok(false) => return Ok(None),
        Err(why) => Err(why),
    };
    if effect.is_err() && mode == BlessMode::Missing && !may_fill {
        return Ok(None);
    }
    let replaces_rest = effect? == Effect::Replaces;
    let Produced { case, setup, .. } = &*proposal.produced;
    let changes_output = proposal.texts.iter().any(|(key, _)| *key != ExpectationKey::Stderr);
    let replaces_output =
        !has_no_output && (proposal.exit_code.is_some() || (changes_output && states_output(case)));
    proposal.was_missing = !replaces_output && !replaces_rest;
    match mode {
        _ if proposal.was_missing => {}
        BlessMode::Missing => return Ok(None),
        BlessMode::Cautious if setup.is_program() && case.step().is_none() => {
            return Err("only `--bless=all` lets a program replace an answer");
        }
        BlessMode::Cautious if !proposal.files.is_empty() => {
            return Err("only `--bless=all` or `--review` replaces the expected files");
        }
        BlessMode::Cautious if case.step().is_some() && proposal.drops_authors_line() => {
            return Err(
                "a line that would go looks like a command, a comment or a fence; mend the block, or use `--bless=all` if it is output",
            );
        }
        BlessMode::Cautious | BlessMode::All => {}
    }
    if proposal.contents().any(names_temporary_folder) {
        return Err(
            "it names a temporary folder, which differs at each run; with `compare = \"pattern\"`, blessing writes `[CWD]` for the case's own",
        );
    }
    Ok(Some(proposal))
}

/// An empty output may only be implied, as by an exit code.
fn states_output(case: &Case) -> bool {
    let is_unwritten = matches!(case.expectation, Expectation::Output(Text::Inline(_, None)));
    !is_unwritten || case.pair().is_some()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    FillsIn,
    Replaces,
}

impl Proposal {
    pub fn case(&self) -> &Case {
        &self.produced.case
    }

    pub fn line_ends(&self) -> LineEnds {
        self.produced.requirements.settings.line_ends()
    }

    /// Every text and file that would be written.
    fn contents(&self) -> impl Iterator<Item = &[u8]> {
        let files = self.files.nodes.values().filter_map(|node| match node {
            Some(Node::File { content, .. }) => Some(&content[..]),
            _ => None,
        });
        self.texts.iter().map(|(_, text)| &text[..]).chain(files)
    }

    /// After a slip in a transcript, what its author wrote stands where an output does.
    fn drops_authors_line(&self) -> bool {
        let old = &self.produced.requirements.expected;
        let (Expected::Output(old), [(_, new)]) = (old, &self.texts[..]) else {
            return false;
        };
        let lines = |text| {
            String::from_utf8_lossy(text)
                .lines()
                .map(|line| line.trim().to_owned())
                .collect::<HashSet<_>>()
        };
        let is_authors =
            |line: &String| ["$", "#", "```", "~~~"].iter().any(|start| line.starts_with(start));
        lines(old).difference(&lines(new)).any(is_authors)
    }

    fn rejection_for(&self, error: &InputError) -> Vec<u8> {
        let Produced { requirements, execution, .. } = &*self.produced;
        let old = match &requirements.expected {
            Expected::Rejection(Rejection::Whole(old)) => old,
            _ => "",
        };
        let error = error.to_string();
        let mut text =
            requirements.expectation_for(old.as_bytes(), &error.clone().into(), execution);
        // Updating a pattern ends its last line.
        text.pop_if(|last| *last == b'\n' && !error.ends_with('\n'));
        text
    }

    /// Adds the run's ending and its output, and tells whether that can be blessed at all.
    fn add_ending(&mut self, may_change_ending: bool) -> Result<bool, &'static str> {
        let Produced { case, setup, requirements, execution, was_refused } = &*self.produced;
        match (&execution.ending, &requirements.expected) {
            (Ending::Rejected(error), Expected::Rejection(_)) => {
                let of_rejection = Requirements { stderr: None, ..requirements.clone() };
                if of_rejection.judge(execution).verdict != Verdict::Pass {
                    self.texts.push((ExpectationKey::Rejection, self.rejection_for(error)));
                }
            }
            (Ending::Rejected(_), _) if !may_change_ending => {
                return Err("only `--bless=all` lets a rejection replace an answer");
            }
            (Ending::Rejected(error), _) => {
                self.texts.push((ExpectationKey::Rejection, self.rejection_for(error)))
            }
            (Ending::Exited(_), Expected::Rejection(_)) if !may_change_ending => {
                return Err("the case expects a rejection, which only `--bless=all` replaces");
            }
            (ending @ &Ending::Exited(code), old) => {
                let has_new_code = !requirements.exit_code.accepts(ending);
                if *was_refused {
                    return Err("the checker did not accept it");
                } else if has_new_code && case.pair().is_some() {
                    return Ok(false);
                } else if has_new_code && !may_change_ending {
                    return Err("only `--bless=all` takes this exit code to be right");
                }
                self.exit_code = has_new_code.then_some(code);
                let old = if let Expected::Output(old) = old { Some(&**old) } else { None };
                // An empty output may only be implied by the old exit code.
                let is_stated = old.is_some() && (states_output(case) || !has_new_code);
                if !is_stated
                    || (setup.judging.is_comparison()
                        && requirements.output_difference(execution).is_some())
                {
                    let text = requirements.expectation_for(
                        old.unwrap_or_default(),
                        &execution.stdout,
                        execution,
                    );
                    check_expected_output(&text, &requirements.settings)
                        .map_err(|_| "the output is not JSON")?;
                    self.texts.push((ExpectationKey::Output, text));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds standard error and the files.
    fn add_rest(&mut self) -> Result<Effect, &'static str> {
        let Produced { case, requirements, execution, .. } = &*self.produced;
        let is_missing = |text: &Text| text.side_file().is_some_and(|file| file.metadata.is_none());
        let lacks_stderr = case.expected_stderr.as_ref().is_some_and(is_missing);
        let is_stderr_unstated =
            lacks_stderr || matches!(case.expected_stderr, Some(Text::Inline(_, None)));
        let stderr_differs = requirements.stderr_difference(execution).is_some();
        // Without its message, any other failure with the same code would pass.
        let explains_failure = self.exit_code.is_some_and(|code| code != 0)
            && requirements.stderr.is_none()
            && case.source_of(ExpectationKey::ExitCode).is_none()
            && !execution.stderr.trim_ascii().is_empty();
        if lacks_stderr || stderr_differs || explains_failure {
            let old = requirements.stderr.as_deref().unwrap_or_default();
            let text = requirements.expectation_for(old, &execution.stderr, execution);
            self.texts.push((ExpectationKey::Stderr, text));
        }
        self.files = FileChanges::of(&self.produced)?;
        let mut file_sources = case.expected_files().into_iter().flat_map(|files| &files.sources);
        let has_stated_files = !file_sources.clone().any(|(_, text)| is_missing(text))
            || !file_sources.all(|(_, text)| is_missing(text));
        let replaces =
            (stderr_differs && !is_stderr_unstated) || (!self.files.is_empty() && has_stated_files);
        Ok(if replaces { Effect::Replaces } else { Effect::FillsIn })
    }
}

pub(super) const AFTER_FAILURE: &str =
    "an earlier command has failed, so the folder may not be as it should";

/// What is known of the commands of one transcript that have run so far.
#[derive(Default)]
pub(super) struct Page {
    /// How many have passed, or are being blessed.
    pub accepted: usize,
    pub has_failure: bool,
    pub has_invalid: bool,
}

impl Page {
    /// An invalid page may not be read as its author meant it, so nothing in it is safe to replace.
    pub fn check_is_valid(&self, proposal: &Proposal) -> Result<(), &'static str> {
        match proposal.case().step() {
            Some(step) if step.transcript.has_faults || self.has_invalid => {
                Err("something else in the file is invalid; mend that first")
            }
            _ => Ok(()),
        }
    }

    pub fn check_allows(&self, proposal: &Proposal, mode: BlessMode) -> Result<(), &'static str> {
        self.check_is_valid(proposal)?;
        let Some(step) = proposal.case().step() else { return Ok(()) };
        // A command finds what those before it have left, so after a failure its output is in doubt.
        let folder = proposal.produced.execution.folder.as_ref();
        let follows_failure =
            self.has_failure || folder.is_some_and(|folder| folder.follows_failure);
        if follows_failure && mode != BlessMode::All {
            return Err(
                "an earlier command has failed; mend that, or use `--bless=all` or `--review`",
            );
        }
        if proposal.files.is_empty() {
            return Ok(());
        }
        // The folder at the end is the work of every command, so each must be known to have done right.
        let earlier = step.transcript.commands[..step.index].iter();
        if self.has_failure {
            Err(AFTER_FAILURE)
        } else if self.accepted < earlier.filter(|command| !command.is_skipped).count() {
            Err("the expected files are replaced only by a run of the whole transcript")
        } else {
            Ok(())
        }
    }
}
