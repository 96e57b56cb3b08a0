//! Reads what a checker or an interactor has said, by the convention that it follows.

use super::{Judgement, Requirements};
use crate::model::{Credit, Ending, Execution, Protocol, ScoreRule, Verdict};
use crate::text::{Window, quoted};

/// The files that a Kattis validator has left in its feedback folder.
#[derive(Default)]
pub(crate) struct Feedback {
    pub judge_message: String,
    /// The length of the start of that which earlier passes have written.
    pub earlier_length: usize,
    pub other_messages: String,
    pub score: Option<String>,
    pub score_multiplier: Option<String>,
}

pub(crate) struct CheckerRun {
    /// `checker` or `interactor`, for messages.
    pub role: &'static str,
    pub protocol: Protocol,
    pub score_rule: ScoreRule,
    pub execution: Execution,
    pub feedback: Feedback,
}

/// What a checker has decided.
enum Decision {
    Accepted(Option<Credit>),
    Rejected,
    /// The output is not accepted, unless this share is the whole.
    Partial(f64),
}

/// An interpreter that cannot run its script exits with 1 or 2, which are also testlib's codes for
/// a wrong answer. Only these words tell the two apart.
const SIGNS_OF_FAILURE: [&str; 17] = [
    "Traceback (most recent call last)",
    ": can't open file ",
    "SyntaxError: ",
    "IndentationError: ",
    "TabError: ",
    ": No module named ",
    "Exception in thread \"",
    "Could not find or load main class",
    "Unable to access jarfile",
    "\nNode.js v",
    "Cannot find module",
    "\ngoroutine ",
    "Can't open perl script",
    "(LoadError)",
    ": 0: cannot open ",
    ": Syntax error: ",
    ": syntax error",
];

/// Whether a program's exit code comes from its runtime, and is not one that it chose.
pub(crate) fn looks_like_a_crash(execution: &Execution) -> bool {
    let stderr = String::from_utf8_lossy(&execution.stderr);
    let has_died =
        SIGNS_OF_FAILURE.iter().chain(&[" panicked at "]).any(|sign| stderr.contains(sign));
    // A shell gives the higher codes for a command that it cannot start, or that a signal has ended.
    matches!(execution.ending, Ending::Exited(code) if code != 0 && (has_died || !(0..126).contains(&code)))
}

pub(crate) fn judge_checker(run: &CheckerRun) -> Judgement {
    const LONGEST_REMARKS: usize = 64 << 10;
    let Execution { stdout, stderr, .. } = &run.execution;
    let Feedback { judge_message, earlier_length, other_messages, .. } = &run.feedback;
    let said = [judge_message.as_bytes(), other_messages.as_bytes(), stderr, stdout];
    let remarks: Vec<u8> = said.into_iter().flatten().take(LONGEST_REMARKS).copied().collect();
    let (role, gist) = (run.role, gist(remarks.get(*earlier_length..).unwrap_or_default()));
    let decision = match (&run.execution.ending, run.protocol) {
        (Ending::Exited(code), Protocol::Testlib) => testlib(*code, run),
        (Ending::Exited(code), Protocol::Kattis) => kattis(*code, run),
        (Ending::Exited(code), Protocol::Cms) => cms(*code, &run.execution),
        (Ending::Exited(7), Protocol::Coci) => coci_fraction(&run.execution),
        (Ending::Exited(code), Protocol::Coci) => testlib(*code, run),
        (Ending::Exited(code), Protocol::Peg) if !looks_like_a_crash(&run.execution) => {
            peg(*code, &run.execution)
        }
        (Ending::Exited(0), Protocol::ZeroOrOne) => Ok(Decision::Accepted(None)),
        (Ending::Exited(1), Protocol::ZeroOrOne) if !looks_like_a_crash(&run.execution) => {
            Ok(Decision::Rejected)
        }
        (ending, _) => Err(ending.to_string()),
    };
    let judgement = match decision {
        Ok(Decision::Accepted(credit)) => Judgement { credit, ..Judgement::pass() },
        Ok(Decision::Partial(1.0..)) => Judgement::pass(),
        Ok(Decision::Partial(share)) => {
            let message = format!("only partly right, says the {role}{gist}");
            let credit = Some(Credit::Share(share));
            Judgement { credit, ..Judgement::new(Verdict::WrongAnswer, message) }
        }
        Ok(Decision::Rejected) => {
            let rest = format!("says the {role}{gist}");
            Judgement::with_lead(Verdict::WrongAnswer, "wrong answer, ", rest)
        }
        Err(cause) => Judgement::helper_failed(role, cause + &gist),
    };
    let could_not_start = run.execution.could_not_start();
    Judgement { remarks, judge_message: judge_message.clone(), could_not_start, ..judgement }
}

fn testlib(code: i32, run: &CheckerRun) -> Result<Decision, String> {
    let Execution { stdout, stderr, .. } = &run.execution;
    let [stderr, stdout] = [stderr, stdout].map(|text| String::from_utf8_lossy(text));
    // The codes of partial credit collide with the others, so the words are read first.
    let after = |start: &str| {
        let mut lines = stderr.lines().chain(stdout.lines());
        lines.find_map(|line| line.trim_start().strip_prefix(start))
    };
    let share = |number: Option<&str>, out_of: f64| {
        let number = number.unwrap_or_default().trim();
        let points = number.parse().unwrap_or(f64::NAN);
        if !(0.0..=out_of * (1.0 + 1e-9)).contains(&points) {
            let number = quoted(number);
            return Err(format!("it gave {number} as a score, where a case is worth {out_of}"));
        }
        Ok(Decision::Partial(if points > out_of * (1.0 - 1e-9) { 1.0 } else { points / out_of }))
    };
    if let Some(rest) = after("partially correct (") {
        return share(rest.split(')').next(), 100.0);
    }
    let is_testlib_message =
        ["wrong answer", "wrong output format"].iter().any(|start| stderr.starts_with(start));
    let has_died = !is_testlib_message && SIGNS_OF_FAILURE.iter().any(|sign| stderr.contains(sign));
    let points = after("points ").map(|rest| rest.split_whitespace().next());
    let credit = |number: Option<&str>| {
        let given = number
            .and_then(|given| given.parse::<f64>().ok())
            .filter(|given| (0.0..f64::MAX).contains(given));
        match (run.score_rule, given) {
            (ScoreRule::OutOf(most), _) => share(number, most),
            (ScoreRule::AcceptedUpTo(most), Some(given)) => accepted_with(given, most),
            (ScoreRule::Required { .. }, Some(given)) => {
                Ok(Decision::Accepted(Some(Credit::Points(given))))
            }
            (ScoreRule::AsJury(Some(most)), Some(given)) if given >= most * (1.0 - 1e-9) => {
                Ok(Decision::Partial(1.0))
            }
            (ScoreRule::AsJury(Some(most)), _) => share(number, most),
            (ScoreRule::AsJury(None), Some(1.0..)) if run.role == "checker" => {
                Ok(Decision::Partial(0.0))
            }
            _ => share(number, 1.0),
        }
    };
    match (code, points) {
        (7, Some(number)) => credit(number),
        (0, Some(number)) if stderr.starts_with("points ") => credit(number),
        (0, _) if !is_testlib_message && !stderr.starts_with("FAIL ") => {
            Ok(Decision::Accepted(None))
        }
        (1 | 2, _) if !has_died && !stderr.starts_with("FAIL ") => Ok(Decision::Rejected),
        (8, _) if stderr.starts_with("unexpected eof") => Ok(Decision::Rejected),
        (42 | 43, _) => {
            Err(format!("exited with code {code}; is it for `--{}-protocol kattis`?", run.role))
        }
        _ => Err(format!("exited with code {code}")),
    }
}

fn kattis(code: i32, run: &CheckerRun) -> Result<Decision, String> {
    let Feedback { score, score_multiplier, .. } = &run.feedback;
    let number = |text: &str, file: &str, least: f64, most: f64| {
        let number = text.trim().parse::<f64>().ok().filter(|score| (least..=most).contains(score));
        number.ok_or_else(|| {
            format!("{file} holds {}, which is no score for this case", quoted(text.trim()))
        })
    };
    let credit = match (code, score, score_multiplier, run.score_rule) {
        (43, None, None, _)
        | (43, Some(_), None, ScoreRule::Unstated | ScoreRule::Required { .. }) => {
            return Ok(Decision::Rejected);
        }
        (43, ..) => return Err("it gave a score to an output that it rejected".to_owned()),
        (0, ..) => {
            return Err("exited with code 0; a Kattis validator exits with 42 or 43".to_owned());
        }
        (..=41 | 44.., ..) => return Err(format!("exited with code {code}")),
        (_, None, _, ScoreRule::Required { .. }) => return Err("it wrote no score.txt".to_owned()),
        (_, None, None, _) => None,
        (.., ScoreRule::Forbidden) => {
            return Err("it gave a score, which this case does not take".to_owned());
        }
        (_, Some(_), Some(_), _) => {
            return Err("it wrote both score.txt and score_multiplier.txt".to_owned());
        }
        (_, Some(text), _, ScoreRule::OutOf(most)) => {
            Some(Credit::Points(number(text, "score.txt", 0.0, most * (1.0 + 1e-9))?))
        }
        (_, Some(text), _, ScoreRule::Required { least }) => {
            Some(Credit::Points(number(text, "score.txt", least, f64::MAX)?))
        }
        (_, Some(text), ..) => Some(Credit::Points(number(text, "score.txt", f64::MIN, f64::MAX)?)),
        (_, _, Some(text), _) => {
            Some(Credit::Share(number(text, "score_multiplier.txt", 0.0, 1.0)?))
        }
    };
    Ok(Decision::Accepted(credit))
}

/// The number on the first line of a checker's output, where CMS looks for the score.
pub(crate) fn printed_score(execution: &Execution) -> Option<f64> {
    String::from_utf8_lossy(&execution.stdout).lines().next()?.trim().parse().ok()
}

fn cms(code: i32, execution: &Execution) -> Result<Decision, String> {
    match printed_score(execution) {
        _ if code != 0 => {
            Err(format!("exited with code {code}; a CMS checker always exits with 0"))
        }
        Some(0.0) => Ok(Decision::Rejected),
        Some(share @ 0.0..=1.0) => Ok(Decision::Partial(share)),
        _ => Err("it printed no score from 0 to 1".to_owned()),
    }
}

/// This reads the `partial 1/3` that goes with exit code 7.
fn coci_fraction(execution: &Execution) -> Result<Decision, String> {
    let said = String::from_utf8_lossy(&execution.stderr);
    let mut fractions = said.lines().filter_map(|line| {
        let (earned, most) = line.strip_prefix("partial ")?.split_once('/')?;
        Some([earned.parse::<u64>().ok()?, most.parse().ok()?])
    });
    match fractions.find(|[_, most]| *most > 0) {
        Some([earned, most]) => accepted_with(earned as f64, most as f64),
        None => Err("it exited with code 7, and gave no fraction such as `partial 1/3`".to_owned()),
    }
}

fn peg(code: i32, execution: &Execution) -> Result<Decision, String> {
    let said = String::from_utf8_lossy(&execution.stdout);
    let numbers = Vec::from_iter(said.lines().map(|line| line.trim().parse::<f64>().ok()));
    let mut pairs = numbers.windows(2).filter_map(|pair| Some([pair[0]?, pair[1]?]));
    match (code, pairs.find(|&[earned, most]| earned > 0.0 && most > 0.0)) {
        (0 | 1, Some([earned, most])) => accepted_with(earned, most),
        (0, None) => Ok(Decision::Accepted(None)),
        (1, None) => Ok(Decision::Rejected),
        _ => Err(format!("exited with code {code}")),
    }
}

/// DMOJ accepts an output that has earned only some of its points.
fn accepted_with(earned: f64, most: f64) -> Result<Decision, String> {
    if !(0.0..=most).contains(&earned) {
        return Err(format!("it gave {} as a score, out of {most}", quoted(earned.to_string())));
    }
    Ok(Decision::Accepted((earned < most).then(|| Credit::Share(earned / most))))
}

/// Blames the side that failed first. `solution_ended_first` is whether the solution had ended
/// before the interactor came to its decision.
pub(crate) fn judge_interaction(
    requirements: &Requirements,
    solution: &Execution,
    interactor: &CheckerRun,
    solution_ended_first: bool,
) -> Judgement {
    let decision = judge_checker(interactor);
    let never_started = matches!(interactor.execution.ending, Ending::NotRun(_));
    let interactor_decides =
        decision.verdict != Verdict::Pass && (!solution_ended_first || never_started);
    match requirements.judge_ending(solution) {
        // What the interactor says once its input has been cut short would only mislead.
        Some(failure) if !interactor_decides => failure,
        _ => decision,
    }
}

/// The line of a checker's words that says the most, for the end of a headline.
fn gist(said: &[u8]) -> String {
    let mut lines = said.trim_ascii().split(|&byte| byte == b'\n');
    let line = if said.starts_with(b"Traceback") { lines.next_back() } else { lines.next() };
    match line.unwrap_or_default().trim_ascii() {
        [] => String::new(),
        line => format!(": {}", Window::around(line, 0, 100).show(line)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(
        protocol: Protocol,
        code: i32,
        stderr: &str,
        feedback: Feedback,
        score_rule: ScoreRule,
    ) -> (Verdict, Option<Credit>) {
        let execution =
            Execution { stderr: stderr.into(), ..Execution::empty(Ending::Exited(code)) };
        let run = CheckerRun { role: "checker", protocol, score_rule, execution, feedback };
        let judgement = judge_checker(&run);
        (judgement.verdict, judgement.credit)
    }

    #[test]
    fn testlibs_words_are_read_before_its_exit_code() {
        let partly = |share| (Verdict::WrongAnswer, Some(Credit::Share(share)));
        let (pass, wrong, broken) =
            ((Verdict::Pass, None), (Verdict::WrongAnswer, None), (Verdict::CheckerError, None));
        for (code, said, wanted) in [
            (0, "ok 3 numbers", pass),
            (0, "partially correct (0) nothing", partly(0.0)),
            (3, "partially correct (3)", partly(0.03)),
            (75, "partially correct (25)", partly(0.25)),
            (7, "points 0.5 nearly", partly(0.5)),
            (7, "points 1", pass),
            (7, "points 40", broken),
            (7, "points points_info=x", broken),
            (1, "wrong answer found `SyntaxError: x`", wrong),
            (2, "too short", wrong),
            (8, "unexpected eof", wrong),
            (0, "wrong answer 1st words differ", broken),
            (3, "FAIL the jury is wrong", broken),
            (1, "Traceback (most recent call last):\nValueError", broken),
            (2, "python3: can't open file 'nosuch.py'", broken),
            (1, "Exception in thread \"main\" java.lang.Error", broken),
        ] {
            let found =
                judged(Protocol::Testlib, code, said, Feedback::default(), ScoreRule::Unstated);
            assert_eq!(found, wanted, "{said}");
        }
        for (jury, wanted) in [(Some(20.0), partly(0.25)), (Some(4.0), pass), (None, partly(0.0))] {
            let found = judged(
                Protocol::Testlib,
                7,
                "points 5",
                Feedback::default(),
                ScoreRule::AsJury(jury),
            );
            assert_eq!(found, wanted, "{jury:?}");
        }
        let of_twenty =
            judged(Protocol::Testlib, 7, "points 5", Feedback::default(), ScoreRule::OutOf(20.0));
        assert_eq!(of_twenty, partly(0.25));
    }

    #[test]
    fn a_kattis_score_must_suit_its_case() {
        let broken = (Verdict::CheckerError, None);
        let earns = |credit| (Verdict::Pass, Some(credit));
        for (code, score, multiplier, rule, wanted) in [
            (
                42,
                Some("2.5\n"),
                None,
                ScoreRule::Required { least: 0.0 },
                earns(Credit::Points(2.5)),
            ),
            (42, None, Some("0.5"), ScoreRule::OutOf(9.0), earns(Credit::Share(0.5))),
            (42, None, None, ScoreRule::Required { least: 0.0 }, broken),
            (42, Some("1"), None, ScoreRule::Forbidden, broken),
            (42, Some("10"), None, ScoreRule::OutOf(9.0), broken),
            (42, Some("1"), Some("1"), ScoreRule::OutOf(9.0), broken),
            (42, Some("nan"), None, ScoreRule::Required { least: 0.0 }, broken),
            (43, Some("1"), None, ScoreRule::OutOf(9.0), broken),
            (0, None, None, ScoreRule::Unstated, broken),
        ] {
            let [score, score_multiplier] = [score, multiplier].map(|text| text.map(String::from));
            let feedback = Feedback { score, score_multiplier, ..Feedback::default() };
            let found = judged(Protocol::Kattis, code, "", feedback, rule);
            assert_eq!(found, wanted, "{code} {rule:?}");
        }
    }

    #[test]
    fn a_printed_score_is_read_by_its_protocol() {
        let (pass, wrong) = ((Verdict::Pass, None), (Verdict::WrongAnswer, None));
        let (broken, quarter) = ((Verdict::CheckerError, None), Some(Credit::Share(0.25)));
        for (protocol, code, said, wanted) in [
            (Protocol::Cms, 0, "1.0\n", pass),
            (Protocol::Cms, 0, "0\r\n", wrong),
            (Protocol::Cms, 0, "0.25", (Verdict::WrongAnswer, quarter)),
            (Protocol::Cms, 0, "", broken),
            (Protocol::Cms, 0, "nan", broken),
            (Protocol::Cms, 0, "2", broken),
            (Protocol::Cms, 1, "1.0", broken),
            (Protocol::Coci, 7, "partial 1/4", (Verdict::Pass, quarter)),
            (Protocol::Coci, 7, "partial 5/4", broken),
            (Protocol::Coci, 7, "partial 1/0", broken),
            (Protocol::Coci, 1, "", wrong),
            (Protocol::Peg, 1, "well\n1\n4\n", (Verdict::Pass, quarter)),
            (Protocol::Peg, 1, "0\n4\n", wrong),
            (Protocol::Peg, 0, "", pass),
            (Protocol::Peg, 1, "Traceback (most recent call last)", broken),
        ] {
            let (stdout, stderr) = (said.into(), said.into());
            let execution = Execution { stdout, stderr, ..Execution::empty(Ending::Exited(code)) };
            let (score_rule, feedback) = Default::default();
            let run = CheckerRun { role: "checker", protocol, score_rule, execution, feedback };
            let judgement = judge_checker(&run);
            assert_eq!((judgement.verdict, judgement.credit), wanted, "{protocol:?} {said}");
        }
    }
}
