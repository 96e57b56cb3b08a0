//! `casebook run --review`: one key for each wrong or missing expectation.

use std::io::{self, IsTerminal};

use console::{Key, Term};

use crate::bless::Decision;
use crate::report::{Colour, paint};
use crate::run::RunError;

pub(crate) fn check_can_ask() -> Result<(), RunError> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return Ok(());
    }
    let why = "`--review` needs a terminal; without one, use `--bless --dry-run` and `--bless`";
    Err(RunError::Refused(why.to_owned()))
}

pub(crate) fn ask_to_bless(colour: Colour) -> io::Result<Decision> {
    let (terminal, palette) = (Term::stdout(), colour.for_stdout());
    let choices = [("a", "ccept"), ("r", "eject"), ("s", "kip"), ("q", "uit")];
    let choices = choices.map(|(key, rest)| format!("[{}]{rest}", paint(palette.notice, key)));
    terminal.write_str(&format!("  {}? ", choices.join("  ")))?;
    let (decision, word) = loop {
        match terminal.read_key_raw()? {
            Key::Char('a' | 'A' | 'y' | 'Y') => break (Decision::Accept, "accepted"),
            Key::Char('r' | 'R' | 'n' | 'N') => break (Decision::Decline, "rejected"),
            Key::Char('s' | 'S') => break (Decision::Decline, "skipped"),
            Key::Char('q' | 'Q' | '\x04') | Key::CtrlC | Key::Escape => {
                break (Decision::Quit, "quit");
            }
            _ => {}
        }
    };
    terminal.write_str(&format!("{word}\n\n"))?;
    Ok(decision)
}
