//! The programs that the tests run. Each is this executable under another name, on the tests' PATH.

mod act;
pub mod faults;
#[cfg(windows)]
mod mingw;
mod rogue;
mod sum;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::{env, fs};

use casebook::Registry;

pub fn is_under_wine() -> bool {
    cfg!(windows) && env::var_os("WINECONFIGDIR").is_some()
}

/// The roles that every system has.
pub const NAMES: [&str; 8] =
    ["act", "rogue", "harness", "bare-harness", "faulty", "adder", "heavy", "says-built"];

/// The folder in which the executable has each role's name.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let this = env::current_exe().unwrap();
    let folder = this.with_extension("roles");
    fs::create_dir_all(&folder).unwrap();
    let names = NAMES.into_iter();
    #[cfg(windows)]
    let names = names.chain(["cat"]).chain(["gcc", "g++"].into_iter().filter(|_| is_under_wine()));
    for link in names.map(|name| folder.join(name).with_extension(env::consts::EXE_EXTENSION)) {
        // nextest runs several tests' processes at once, so a link is put in place in one step.
        if !same_file::is_same_file(&this, &link).unwrap_or(false) {
            let draft = link.with_extension(std::process::id().to_string());
            fs::hard_link(&this, &draft).unwrap();
            let _ = (fs::rename(&draft, &link), fs::remove_file(&draft));
        }
    }
    folder
});

/// Gives each line in capitals, up to any `#`. A line with `!` is rejected, in a message of two lines.
fn shout(input: &str) -> Result<String, String> {
    let lines = input.lines().map(|line| line.split('#').next().unwrap().trim());
    let shouted = |line: &str| {
        if line.contains('!') {
            return Err(format!("too loud\n  --> {line}"));
        }
        Ok(line.to_uppercase() + "\n")
    };
    lines.filter(|line| !line.is_empty()).map(shouted).collect()
}

fn solvers() -> Registry {
    let repeat = |input: &str, args: &[String]| {
        args.first().map_or(Ok(1), |times| times.parse()).map(|times| input.repeat(times))
    };
    Registry::builtin()
        .with(rogue::Rogue)
        .with_fn("length", |input: &str| input.len())
        .with_fn("variable", |name: &str| env::var(name.trim()).unwrap_or("(unset)".into()))
        .with_try_fn("double", |input: &str| input.trim().parse::<i64>().map(|number| 2 * number))
        .with_args_fn("repeat", repeat)
        .with_try_fn("shout", shout)
        .with_path_fn("look", |path| {
            let file = if path.is_dir() { path.join("main") } else { path.to_owned() };
            let text = fs::read_to_string(file).map_err(|error| error.kind())?;
            Ok::<_, std::io::ErrorKind>(format!("{}: {text}", path.display()))
        })
        .with_bytes_fn("invert", |input| {
            Ok::<_, String>(Vec::from_iter(input.iter().map(|byte| !byte)))
        })
        .with_fn("anagram", |input: &str| String::from_iter(input.chars().rev()))
        .with_checker("anagram", |input, expected, actual| {
            assert!(input != "panic");
            let is_there =
                |letter| actual.matches(letter).count() == expected.matches(letter).count();
            expected
                .chars()
                .find(|&it| !is_there(it))
                .map_or(Ok(()), |it| Err(format!("{it} is amiss")))
        })
}

/// Plays the role that the executable's name stands for, if it stands for one.
pub fn play() -> Option<ExitCode> {
    let called = env::args_os().next()?;
    let name = Path::new(&called).file_stem()?.to_str()?.to_owned();
    crate::support::announce_alive();
    Some(match name.as_str() {
        "act" => act::perform(env::args().skip(1).collect()),
        "cat" => act::perform(vec!["cat".to_owned()]),
        "rogue" => casebook::main(solvers()),
        "harness" => casebook::test_main(solvers()),
        "bare-harness" => casebook::test_main(Registry::new().with_fn("length", str::len)),
        "faulty" => casebook::main(faults::registry()),
        "adder" => {
            casebook::main(Registry::new().with(sum::Sum("SUM", 0)).with(sum::Sum("sum", 100)))
        }
        "says-built" => {
            let name = env::args().skip_while(|word| word != "--test").nth(1);
            let target = serde_json::json!({ "name": name, "kind": ["test"] });
            println!(
                "{}",
                serde_json::json!({ "target": target, "executable": env::var("BUILT").ok() })
            );
            ExitCode::SUCCESS
        }
        "heavy" => {
            println!("noise before main");
            let _table = std::hint::black_box(vec![1_u8; 64 << 20]);
            casebook::main(solvers())
        }
        #[cfg(windows)]
        "gcc" | "g++" => mingw::compile(&name),
        // If a test's own program ran the tests, they would multiply without end.
        _ if env::var_os(crate::support::MARKER).is_some() => panic!("{name} is not a role"),
        _ => return None,
    })
}
