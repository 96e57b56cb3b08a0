//! Notices a failure whose output has the right answer all the same. This changes no verdict.

use crate::compare::Expected;
use crate::exec::ExecError;
use crate::model::Verdict;
use crate::run::{Evaluation, Executor, PreparedCase};

/// A program that prints more than this beyond the answer is not just asking for its input.
const LONGEST_PROMPTS: usize = 64 << 10;
/// The answer may follow one of these with no space between.
const PROMPT_ENDS: [char; 4] = [':', '=', '>', '?'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NearMiss {
    /// The answer stands after a prompt, or before a last line such as "Press Enter".
    AmongPrompts,
    /// The output is right, and then the program has crashed or has not ended.
    EndedBadly,
}

pub(super) fn find_near_miss(
    executor: &mut Executor,
    case: &PreparedCase,
    Evaluation { execution, judgement, .. }: &Evaluation,
) -> Result<Option<NearMiss>, ExecError> {
    let Expected::Output(answer) = &case.requirements.expected else { return Ok(None) };
    let has_room = execution.stdout.len() <= 2 * answer.len() + LONGEST_PROMPTS;
    let is_judged_by_output = case.setup.judging.interactor().is_none();
    let is_empty = [answer, &execution.stdout].iter().any(|text| text.trim_ascii().is_empty());
    if !judgement.verdict.is_solutions_failure() || !is_judged_by_output || !has_room || is_empty {
        return Ok(None);
    }
    let mut is_right =
        |output| Ok::<_, ExecError>(executor.judge_output(case, output)?.verdict == Verdict::Pass);
    if !execution.succeeded() && is_right(execution.stdout.clone())? {
        return Ok(Some(NearMiss::EndedBadly));
    }
    let [output, answer] = [&execution.stdout, answer].map(|text| String::from_utf8_lossy(text));
    for output in without_prompts(&output, &answer) {
        if is_right(output.into())? {
            return Ok(Some(NearMiss::AmongPrompts));
        }
    }
    Ok(None)
}

/// More numbers than the answer has are a mistake, and no prompt.
fn is_prompt(text: &str) -> bool {
    text.contains(|c: char| c.is_alphabetic() || PROMPT_ENDS.contains(&c))
}

/// The end of the output that has as many words as the answer, if only a prompt comes before that.
fn end_of<'a>(output: &'a str, answer: &str) -> Option<&'a str> {
    let is_gap = |c: char| c.is_whitespace() || PROMPT_ENDS.contains(&c);
    let mut start = output;
    for _ in answer.split(is_gap).filter(|word| !word.is_empty()) {
        start = start.trim_end_matches(is_gap).trim_end_matches(|c| !is_gap(c));
    }
    (start.trim().is_empty() || is_prompt(start)).then(|| output[start.len()..].trim_end())
}

/// What the output may be without its prompts, which may stand before all of it or before each line.
fn without_prompts(output: &str, answer: &str) -> Vec<String> {
    let output = output.trim_end();
    let before_farewell = output.rsplit_once('\n').filter(|(_, last)| is_prompt(last));
    let mut found = Vec::new();
    for text in [output].into_iter().chain(before_farewell.map(|(before, _)| before)) {
        found.extend(end_of(text, answer).map(|end| format!("{end}\n")));
        let [lines, wanted] = [text, answer]
            .map(|it| Vec::from_iter(it.lines().filter(|line| !line.trim().is_empty())));
        if lines.len() == wanted.len() {
            let ends = lines
                .iter()
                .zip(wanted)
                .map(|(line, wanted)| Some(format!("{}\n", end_of(line, wanted)?)));
            found.extend(ends.collect::<Option<String>>());
        }
    }
    found.dedup();
    found.retain(|text| text.trim() != output.trim());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_are_left_out_and_wrong_numbers_are_not() {
        for (output, answer, has_answer) in [
            ("Enter 2 numbers: 5\n", "5\n", true),
            ("a?b?Sum=-5", "-5\n", true),
            ("n: 1 2\n3\n", "1 2\n3\n", true),
            ("Next: 1 2\r\nNext: 3\r\n", "1 2\n3\n", true),
            ("> 5\nPress Enter to quit", "5\n", true),
            ("Input: Case #1: 5\n", "Case #1: 5\n", true),
            ("2 3 5\n", "5\n", false),
            ("Sum: 15\n", "5\n", false),
            ("Sum: -5\n", "5\n", false),
            ("5\n6\n", "5\n", false),
        ] {
            assert_eq!(
                without_prompts(output, answer).iter().any(|it| it == answer),
                has_answer,
                "{output}"
            );
        }
    }
}
