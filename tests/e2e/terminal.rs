//! What happens only at a terminal. These tests use a POSIX pseudo-terminal, which Windows lacks.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::support::{Project, Running, eventually, failing, passing, scenario};

crate::trials![
    a_review_takes_one_key_for_each_case_and_quitting_keeps_what_was_accepted,
    add_asks_for_the_input_and_offers_the_solvers_answer,
    add_takes_an_input_that_breaks_the_spec_only_as_a_rejection,
    an_interruption_takes_the_progress_bar_down,
    each_round_of_a_watch_starts_on_a_clear_screen,
];

struct Terminal {
    running: Running,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    /// How much of the screen has been waited for.
    seen: usize,
}

impl Terminal {
    fn start(project: &Project, line: &str) -> Self {
        let near = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&near).and_then(|()| unlockpt(&near)).unwrap();
        let far = File::options()
            .read(true)
            .write(true)
            .open(ptsname(&near, Vec::new()).unwrap().to_str().unwrap())
            .unwrap();
        tcsetwinsize(&far, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let copy = || far.try_clone().unwrap();
        let running = Running::spawn(
            project.command(line).env("TERM", "xterm").stdin(copy()).stdout(copy()).stderr(copy()),
        );
        let (keyboard, screen) = (File::from(near), Arc::<Mutex<Vec<u8>>>::default());
        let (mut display, shown) = (keyboard.try_clone().unwrap(), Arc::clone(&screen));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self { running, keyboard, screen, seen: 0 }
    }

    /// Waits until the text is shown after whatever was last waited for, and then types the keys.
    fn answer(&mut self, text: &str, keys: &str) -> &mut Self {
        eventually(&format!("{text:?} is shown"), || {
            let at =
                memchr::memmem::find(&self.screen.lock().unwrap()[self.seen..], text.as_bytes());
            at.inspect(|at| self.seen += at + text.len()).is_some()
        });
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }
}

fn a_review_takes_one_key_for_each_case_and_quitting_keeps_what_was_accepted() {
    let project = Project::new();
    ["a", "b", "c", "e", "f"].iter().fold(&project, |project, name| project.case(name, failing()));
    project
        .case("d", "problem = 'othello'\ninput = 'b 0'")
        .run("run --review")
        .exits(2)
        .warns("needs a terminal");
    let mut terminal = Terminal::start(&project, "run --review --color never");
    for key in ["a", "r", "s", "a", "q"] {
        terminal.answer("+ 8 8", "").answer("[q]uit? ", key);
    }
    terminal.running.finish().exits(1);
    project.run("run --format json").verdicts(&[
        "pass",
        "wrong-answer",
        "wrong-answer",
        "pass",
        "wrong-answer",
        "wrong-answer",
    ]);
}

fn add_asks_for_the_input_and_offers_the_solvers_answer() {
    let project = Project::new();
    let mut terminal = Terminal::start(&project, "add othello");
    terminal
        .answer("the input", "b 0\n\x04")
        .answer("8 8", "")
        .answer("[Y/n]", "\n")
        .answer("1 passed", "");
    let mut terminal = Terminal::start(&project, "add othello mine");
    terminal
        .answer("the input", "b 0\n\x04")
        .answer("[Y/n]", "n\n")
        .answer("the expected output", "9 9\n\x04")
        .answer("1 failed", "");
    assert!(
        project.read("scenarios/othello/1.toml").contains("8 8")
            && project.read("scenarios/othello/mine.toml").contains("9 9")
    );
}

fn add_takes_an_input_that_breaks_the_spec_only_as_a_rejection() {
    let project = Project::new();
    project.write("casebook.toml", "[problem.othello]\nspec = \"word(1, 'abc') 0\"");
    for (key, ending) in [("n\n", "nothing was added"), ("y\n", "1 passed")] {
        Terminal::start(&project, "add othello")
            .answer("the input", "z 0\n\x04")
            .answer("breaks the spec", "")
            .answer("reject it? [Y/n]", key)
            .answer(ending, "");
    }
    assert!(project.read("scenarios/othello/1.toml").contains("`z`\"\ncompare = \"lines\""));
}

fn an_interruption_takes_the_progress_bar_down() {
    let project = Project::new();
    project.case("a", scenario("p", "", "", ""));
    let mut terminal = Terminal::start(&project, "run --program 'act sleep 600000'");
    terminal.answer("[  ", "").running.signal(rustix::process::Signal::INT);
    terminal.answer("interrupted", "");
    let screen = String::from_utf8(terminal.screen.lock().unwrap().clone()).unwrap();
    assert!(!screen.rsplit_once("\r\x1b[K").unwrap().1.contains("[  "), "{screen:?}");
}

fn each_round_of_a_watch_starts_on_a_clear_screen() {
    let project = Project::new();
    project.case("a", failing());
    let mut terminal = Terminal::start(&project, "run --watch --color never");
    terminal.answer("0 passed, 1 failed", "").answer("watching", "");
    project.case("a", passing());
    terminal.answer("\x1b[2J", "").answer("changed", "").answer("1 passed, 0 failed", "");
}
