//! All that an execution is held against, and the judging of one by comparison.

use std::sync::Arc;

use super::files::text_in;
use super::spelling::count_wildcards;
use super::{Difference, FileFault, FileRequirements, Judgement, PatternRules, Stream, texts};
use crate::model::{
    Compare, Credit, CustomComparison, Ending, Execution, LimitExceeded, Placeholder, Placeholders,
    Redaction, Rejection, Settings, Verdict, WantedExit,
};
use crate::text::{SharedBytes, quoted};

#[derive(Clone, Debug)]
pub(crate) enum Expected {
    Output(SharedBytes),
    Rejection(Rejection),
    /// Any output will do, unless a checker objects to it.
    Anything,
}

/// Everything that an execution is held against.
#[derive(Clone, Debug)]
pub(crate) struct Requirements {
    pub expected: Expected,
    pub stderr: Option<SharedBytes>,
    pub exit_code: WantedExit,
    pub files: Option<Arc<FileRequirements>>,
    pub settings: Settings,
    pub placeholders: Option<Arc<Placeholders>>,
    pub redactions: Vec<Arc<Redaction>>,
}

impl Requirements {
    pub fn new(expected: Expected, settings: Settings) -> Self {
        Self {
            expected,
            stderr: None,
            exit_code: WantedExit::SUCCESS,
            files: None,
            settings,
            placeholders: None,
            redactions: Vec::new(),
        }
    }

    /// Judges by comparing the texts.
    pub fn judge(&self, execution: &Execution) -> Judgement {
        let mut judgement = self
            .judge_ending(execution)
            .unwrap_or_else(|| self.judge_results(self.output_difference(execution), execution));
        if let Some(Compare::Custom(CustomComparison { share: Some(share), .. })) =
            self.settings.compare
            && judgement.verdict.is_solutions_failure()
            && let Expected::Output(expected) = &self.expected
        {
            let letter_case = self.settings.letter_case.unwrap_or_default();
            let [expected, actual] =
                [expected, &execution.stdout].map(|text| texts::fold(letter_case, text));
            judgement.credit = Some(Credit::Share(share(&expected, &actual)));
        }
        judgement
    }

    /// Judges standard error and the files, for a case whose output has been accepted.
    pub fn judge_rest(&self, execution: &Execution) -> Judgement {
        self.judge_results(None, execution)
    }

    fn judge_results(&self, of_output: Option<Difference>, execution: &Execution) -> Judgement {
        let differences: Vec<_> =
            of_output.into_iter().chain(self.stderr_difference(execution)).collect();
        let file_faults = self.file_faults(execution);
        let of_files = file_faults.iter().filter_map(FileFault::difference);
        if let Some(why) = differences.iter().chain(of_files).find_map(Difference::why_undecided) {
            return Judgement::new(Verdict::Invalid, why);
        }
        let judgement = match (differences.first().map(Difference::headline), &file_faults[..]) {
            (Some((lead, rest)), _) => Judgement::with_lead(Verdict::WrongAnswer, lead, rest),
            (None, []) => Judgement::pass(),
            (None, [only]) => Judgement::wrong(only.headline()),
            (None, [first, rest @ ..]) => Judgement::wrong(format_args!(
                "{}, and there are {} faults in all",
                first.headline(),
                rest.len() + 1
            )),
        };
        Judgement { differences, file_faults, ..judgement }
    }

    /// The judgement that the ending alone calls for. `None` if it all depends on the output.
    pub fn judge_ending(&self, execution: &Execution) -> Option<Judgement> {
        let ending = &execution.ending;
        Some(match (ending, &self.expected) {
            (Ending::NotRun(why), _) => Judgement {
                could_not_start: execution.could_not_start(),
                ..Judgement::new(Verdict::Invalid, why.to_string())
            },
            (_, Expected::Output(_) | Expected::Anything) if self.exit_code.accepts(ending) => {
                return None;
            }
            (Ending::Limit(exceeded), _) => {
                Judgement::new(verdict_for(*exceeded), ending.to_string())
            }
            (Ending::NoAnswer(reason), _) => Judgement::wrong(reason),
            (Ending::Rejected(error), Expected::Rejection(Rejection::Whole(wanted))) => {
                let [wanted, found] =
                    [wanted.to_string(), error.to_string()].map(SharedBytes::from);
                self.judge_results(
                    self.difference(Stream::Rejection, &wanted, &found, execution),
                    execution,
                )
            }
            (Ending::Rejected(error), Expected::Rejection(Rejection::Containing(wanted))) => {
                let error = self.redacted_or_plain(&error.to_string().into());
                let error = String::from_utf8_lossy(&error);
                if self.contains(&error, wanted.trim()) {
                    self.judge_rest(execution)
                } else {
                    self.wrong_rejection(wanted.trim(), &error)
                }
            }
            (Ending::Rejected(error), _) => {
                // The evidence has the whole of a longer rejection, where nothing breaks it up.
                let error = error.to_string();
                let first_line = error.trim_start().lines().next().unwrap_or_default();
                Judgement::with_lead(Verdict::BadInput, "input rejected: ", first_line)
            }
            (Ending::Exited(_), Expected::Rejection(wanted)) if self.exit_code.accepts(ending) => {
                let wanted = quoted(wanted.text().trim());
                Judgement::wrong(format_args!("solved, but expected a rejection with {wanted}"))
            }
            (Ending::Exited(_), _) if self.exit_code != WantedExit::SUCCESS => {
                Judgement::wrong(format_args!("{ending}, but `exit_code` is {}", self.exit_code))
            }
            (Ending::Exited(_) | Ending::Crashed(_), _) => {
                Judgement::with_lead(Verdict::Crash, "crash: ", ending)
            }
        })
    }

    fn wrong_rejection(&self, wanted: &str, error: &str) -> Judgement {
        if !wanted.contains('\n') {
            return Judgement::wrong(format_args!(
                "the rejection does not contain {}",
                quoted(wanted)
            ));
        }
        let Settings { letter_case, .. } = self.settings;
        let exact = Settings { compare: Some(Compare::Exact), letter_case, ..Settings::default() };
        let [wanted, error] = [wanted, error.trim()].map(|text| format!("{text}\n").into());
        Judgement {
            differences: Vec::from_iter(Difference::between(
                Stream::Rejection,
                &exact,
                Vec::new,
                &wanted,
                &error,
            )),
            ..Judgement::wrong("the rejection does not contain the lines of `expected_error`")
        }
    }

    pub fn output_difference(&self, execution: &Execution) -> Option<Difference> {
        let Expected::Output(expected) = &self.expected else { return None };
        self.difference(Stream::Output, expected, &execution.stdout, execution)
    }

    pub fn stderr_difference(&self, execution: &Execution) -> Option<Difference> {
        self.difference(Stream::Errors, self.stderr.as_ref()?, &execution.stderr, execution)
    }

    pub(super) fn difference(
        &self,
        stream: Stream,
        expected: &SharedBytes,
        actual: &SharedBytes,
        execution: &Execution,
    ) -> Option<Difference> {
        let Ok(actual) = self.redacted(actual) else {
            return Some(Difference::unredacted(stream, expected, actual));
        };
        Difference::between(
            stream,
            &self.settings,
            || self.placeholders(execution),
            expected,
            &actual,
        )
    }

    fn placeholders(&self, execution: &Execution) -> Vec<Placeholder> {
        let folder = execution.folder.as_deref();
        self.placeholders.as_ref().map(|all| all.in_folder(folder)).unwrap_or_default()
    }

    /// The expectation that a text of this execution would meet. It keeps what it can of the old one.
    pub fn expectation_for(
        &self,
        old: &[u8],
        actual: &SharedBytes,
        execution: &Execution,
    ) -> Vec<u8> {
        let actual = self.settings.line_ends().apply(&self.redacted_or_plain(actual));
        if self.settings.compare.is_some_and(Compare::is_pattern) {
            PatternRules::new(&self.settings, self.placeholders(execution)).updated(old, &actual)
        } else {
            actual.to_vec()
        }
    }

    /// How many wildcards all its patterns have.
    pub fn wildcards(&self) -> usize {
        if !self.settings.compare.is_some_and(Compare::is_pattern) {
            return 0;
        }
        let output = match &self.expected {
            Expected::Output(text) => &text[..],
            Expected::Rejection(Rejection::Whole(text)) => text.as_bytes(),
            Expected::Rejection(Rejection::Containing(_)) | Expected::Anything => &[],
        };
        let trees = self.files.iter().flat_map(|files| &files.expected);
        let files = trees.flat_map(|tree| tree.iter()).filter_map(|(_, node)| text_in(node));
        let others = self.stderr.iter().chain(files).map(|text| count_wildcards(text));
        count_wildcards(output) + others.sum::<usize>()
    }

    fn contains(&self, whole: &str, part: &str) -> bool {
        let letter_case = self.settings.letter_case.unwrap_or_default();
        let [whole, part] = [whole, part].map(|text| texts::fold(letter_case, text.as_bytes()));
        memchr::memmem::find(&whole, &part).is_some()
    }
}

fn verdict_for(exceeded: LimitExceeded) -> Verdict {
    match exceeded {
        LimitExceeded::CpuTime { .. }
        | LimitExceeded::WallClock { .. }
        | LimitExceeded::Deadlock => Verdict::TimeLimit,
        LimitExceeded::Memory { .. } | LimitExceeded::Allocation => Verdict::MemoryLimit,
        LimitExceeded::Output { .. } | LimitExceeded::Written { .. } => Verdict::OutputLimit,
        LimitExceeded::Processes { .. } | LimitExceeded::Threads { .. } => Verdict::Crash,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::InputError;

    #[test]
    fn the_ending_outranks_a_right_output() {
        let rejected = || Ending::Rejected(InputError::new("too big").at(1, 2));
        let output = || Expected::Output("5\n".into());
        let part = |text: &str| Expected::Rejection(Rejection::Containing(text.into()));
        for (ending, expected, exit_code, verdict) in [
            (Ending::Exited(0), output(), 0, Verdict::Pass),
            (Ending::Exited(3), output(), 0, Verdict::Crash),
            (Ending::Exited(3), output(), 3, Verdict::Pass),
            (Ending::Exited(0), output(), 3, Verdict::WrongAnswer),
            (Ending::Crashed("a signal".into()), output(), 3, Verdict::Crash),
            (Ending::Limit(LimitExceeded::Allocation), output(), 0, Verdict::MemoryLimit),
            (
                Ending::NotRun(crate::model::NotRun::Unsuited("gone".into())),
                output(),
                0,
                Verdict::Invalid,
            ),
            (rejected(), output(), 0, Verdict::BadInput),
            (rejected(), part("column 2: too"), 0, Verdict::Pass),
            (rejected(), part("small"), 0, Verdict::WrongAnswer),
            (Ending::Exited(0), part("big"), 0, Verdict::WrongAnswer),
        ] {
            let execution = Execution { stdout: "5\r\n".into(), ..Execution::empty(ending) };
            let requirements = Requirements {
                exit_code: WantedExit::Code(exit_code),
                ..Requirements::new(expected, Settings::default())
            };
            assert_eq!(
                requirements.judge(&execution).verdict,
                verdict,
                "{execution:?} {requirements:?}"
            );
        }
    }

    #[test]
    fn xfail_covers_only_the_solutions_own_failures() {
        let marked = |verdict| Judgement::new(verdict, "").expecting_failure("known").verdict;
        let verdicts = [Verdict::Pass, Verdict::Crash, Verdict::CheckerError, Verdict::Invalid];
        let wanted = [Verdict::Xpass, Verdict::Xfail, Verdict::CheckerError, Verdict::Invalid];
        assert_eq!(verdicts.map(marked), wanted);
    }
}
