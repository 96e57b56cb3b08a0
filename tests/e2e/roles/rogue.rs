//! A solver that misbehaves as its input tells it to, and otherwise answers `ok`.

use std::hint::black_box;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use casebook::{InputError, Problem, Solver};

pub struct Rogue;

static SHARED: Mutex<()> = Mutex::new(());

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 8]);
    if depth == 0 { 0 } else { black_box(recurse(depth - 1)) + frame[0] % 2 }
}

fn spin() -> ! {
    loop {
        std::hint::spin_loop();
    }
}

impl Solver for Rogue {
    fn problem(&self) -> Problem {
        Problem::new("rogue")
    }

    fn solve(&self, input: &str) -> Result<String, InputError> {
        let _held = SHARED.lock().unwrap();
        let mut words = input.split_whitespace();
        let (deed, amount) = (
            words.next().unwrap_or(""),
            words.next().and_then(|n| n.parse().ok()).unwrap_or(0_usize),
        );
        match deed {
            "panic" => panic!("on purpose"),
            "abort" => std::process::abort(),
            "exit" => std::process::exit(amount as i32),
            "overflow" => _ = black_box(recurse(u64::MAX)),
            "recurse" => _ = black_box(recurse(amount as u64)),
            "spin" => {
                std::fs::write("spinning", "").unwrap();
                spin()
            }
            "sleep" => std::thread::sleep(Duration::from_millis(amount as u64)),
            "hog" => loop {
                black_box(vec![1_u8; 1 << 20].leak());
            },
            "use" => drop(black_box(vec![1_u8; amount << 20])),
            "leak" => _ = black_box(vec![1_u8; amount << 20].leak()),
            "absurd" => drop(black_box(vec![1_u8; 1 << 60])),
            "flood" => return Ok("x".repeat(amount << 20)),
            "thread" => drop(std::thread::spawn(|| spin())),
            "leave-child" => drop(Command::new("act").args(["use", "40", "spin"]).spawn()),
            "await-child" => drop(Command::new("act").args(["use", &amount.to_string()]).status()),
            "print" => {
                (0..=amount).for_each(|line| println!("said {amount}.{line}"));
                eprint!("last words {amount}");
            }
            "stdin" => assert_eq!(std::io::read_to_string(std::io::stdin()).unwrap(), ""),
            "meet" => {
                // Ends only if another case runs at the same time.
                std::fs::write(format!("here-{amount}"), "").unwrap();
                while !std::fs::exists(format!("here-{}", 1 - amount)).unwrap() {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            "debug" => _ = dbg!(amount),
            "pid" => return Ok(std::process::id().to_string()),
            _ => {}
        }
        Ok("ok\n".to_owned())
    }
}
