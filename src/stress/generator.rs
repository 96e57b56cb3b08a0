//! Calls an outside generator.

use super::error::{StressError, helper_failed};
use crate::exec::{Program, Word, Worker};
use crate::model::{Ending, Limits};
use crate::text::SharedBytes;

pub(super) fn run(
    worker: &mut Worker,
    generator: &Program,
    seed: u64,
    size: usize,
) -> Result<String, StressError> {
    let values = [seed.to_string(), size.to_string()];
    let fill = |text: &str| text.replace("{seed}", &values[0]).replace("{size}", &values[1]);
    let mut program = generator.clone();
    for word in &mut program.words {
        if let Word::Plain(text) = word
            && let Some(text) = text.to_str()
        {
            *word = fill(text).into();
        }
    }
    let (appended, shown) = if program.words == generator.words {
        (&values[..], format!("{} {seed} {size}", generator.name))
    } else {
        (&[][..], fill(&generator.name))
    };
    let execution =
        worker.run_helper(&program, appended, &SharedBytes::default(), Limits::HELPER)?;
    let text = execution.stdout.clone().without_bom().with_lf();
    let cause = match (&execution.ending, str::from_utf8(&text)) {
        (Ending::Exited(0), Ok(text)) => return Ok(text.to_owned()),
        (Ending::Exited(0), Err(_)) => format!("`{shown}` wrote an input that is not UTF-8"),
        (Ending::NotRun(why), _) => why.to_string(),
        (ending, _) => format!("`{shown}` {ending}"),
    };
    Err(helper_failed("generator", cause, &execution.stderr, None))
}
