//! `act STEP...` does what its words say, in order. It stands in for a shell script on every system.

use std::hint::black_box;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{fs, thread};

fn input() -> Vec<u8> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).unwrap();
    bytes
}

/// In a text that is written, an underscore stands for a space, which spares a level of quoting.
fn spaced(word: String) -> String {
    word.replace('_', " ")
}

fn append(path: &str, line: String) {
    let mut file = fs::File::options().create(true).append(true).open(path).unwrap();
    writeln!(file, "{}", spaced(line)).unwrap();
}

pub fn perform(words: Vec<String>) -> ExitCode {
    let (mut words, mut out) = (words.into_iter(), io::stdout());
    while let Some(step) = words.next() {
        let mut next = || words.next().unwrap();
        match step.as_str() {
            "say" => writeln!(out, "{}", spaced(next())).unwrap(),
            "say-byte" => out.write_all(&[next().parse().unwrap()]).unwrap(),
            "say-rest" => words.by_ref().for_each(|word| println!("[{word}]")),
            "say-file" => out.write_all(&fs::read(next()).unwrap()).unwrap(),
            "obey" => {
                let text = fs::read_to_string(next()).unwrap();
                let lines = text.trim_start_matches('\u{feff}').lines();
                let steps =
                    lines.flat_map(|line| line.split('#').next().unwrap().split_whitespace());
                return perform(steps.map(String::from).chain(words).collect());
            }
            "say-file-in" => {
                out.write_all(&fs::read(std::env::var_os(next()).unwrap()).unwrap()).unwrap()
            }
            "say-variable" => println!("{}", std::env::var(next()).unwrap_or("(unset)".into())),
            "say-folder" => println!("{}", std::env::current_dir().unwrap().display()),
            "warn" => eprintln!("{}", spaced(next())),
            "cat" => drop(io::copy(&mut io::stdin(), &mut out)),
            "rewind-input" => {
                let stdin = same_file::Handle::stdin().unwrap();
                let mut file = stdin.as_file();
                println!("{}", file.metadata().unwrap().len());
                for _ in 0..2 {
                    io::copy(&mut file, &mut out).and_then(|_| file.rewind()).unwrap();
                }
            }
            "read-line" => drop(io::stdin().read_line(&mut String::new())),
            "count-lines" => println!(
                "{}",
                input().iter().filter(|&&byte| byte == b'\n').take(next().parse().unwrap()).count()
            ),
            "count-to" => {
                let [seed, size] = [next(), next()].map(|word| word.parse::<u64>().unwrap());
                (1..=seed % size + 1).for_each(|number| println!("{number}"));
            }
            "flood" => while out.write_all(&[b'y'; 1 << 16]).is_ok() {},
            "flood-file" => drop(io::copy(
                &mut io::repeat(b'y').take(1 << 30),
                &mut fs::File::create(next()).unwrap(),
            )),
            "flood-errors" => {
                drop(io::copy(&mut io::repeat(b'y').take(100 << 20), &mut io::stderr()))
            }
            "save-input" => fs::write(next(), input()).unwrap(),
            "append" => append(&next(), next()),
            // A file that a build command names counts among its sources, so this names none.
            "note-build" => append("builds", next()),
            "create" => drop(fs::File::create_new(next()).unwrap()),
            "remove" => fs::remove_file(next()).unwrap(),
            "remove-folder" => fs::remove_dir_all(next()).unwrap(),
            "make-folder" => fs::create_dir(next()).unwrap(),
            #[cfg(unix)]
            "link" => std::os::unix::fs::symlink(next(), next()).unwrap(),
            "copy" => drop(fs::copy(next(), next()).unwrap()),
            "stop-if-new" if fs::File::create_new(next()).is_ok() => break,
            "stop-if-new" => {}
            "await" => {
                let path = next();
                crate::support::eventually("a file appears", || fs::exists(&path).unwrap());
            }
            "sleep" => thread::sleep(Duration::from_millis(next().parse().unwrap())),
            "spin" => loop {
                std::hint::spin_loop();
            },
            "use" => _ = black_box(vec![1_u8; next().parse::<usize>().unwrap() << 20].leak()),
            // The remaining steps of these two are a child's, up to the word `end`.
            "start" | "call" => {
                let steps: Vec<String> = words.by_ref().take_while(|word| word != "end").collect();
                let mut child = Command::new("act").args(steps).spawn().unwrap();
                let waiting = thread::spawn(move || child.wait());
                (step == "call").then(|| waiting.join());
            }
            "abort" => std::process::abort(),
            "exit" => return next().parse::<u8>().unwrap().into(),
            "check-length" => return check_length(words.collect()),
            other => panic!("unknown step {other}"),
        }
        let _ = out.flush();
    }
    ExitCode::SUCCESS
}

/// A checker that accepts any output of the answer's length, in either convention.
fn check_length(files: Vec<String>) -> ExitCode {
    let read = |at: usize| fs::read(&files[at]).unwrap();
    let is_kattis = files[2].ends_with(['/', '\\']);
    let is_right = read(1).len() == if is_kattis { input().len() } else { read(2).len() };
    let message = format!("bad length for {}", String::from_utf8(read(0)).unwrap());
    match (is_kattis, is_right) {
        (false, true) => return ExitCode::SUCCESS,
        (true, true) => return 42.into(),
        (false, false) => eprintln!("{message}"),
        (true, false) => fs::write(format!("{}judgemessage.txt", files[2]), message).unwrap(),
    }
    if is_kattis { 43.into() } else { 2.into() }
}
