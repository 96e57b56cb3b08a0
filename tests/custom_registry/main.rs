//! Tests casebook as a library. This executable plays the downstream program too: with a role
//! set, it hands its own solvers to `casebook::main` in place of running the tests.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod faults;
mod isolation;
mod library;
mod rogue;
mod shrinking;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use casebook::Registry;
use libtest_mimic::{Arguments, Trial};

/// Lists functions as tests.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(crate::trial(stringify!($test), $test)),*]
        }
    };
}
use trials;

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

fn main() -> ExitCode {
    match std::env::var(support::ROLE).as_deref() {
        Ok("rogue") => casebook::main(Registry::builtin().with(rogue::Rogue)),
        Ok("harness") => casebook::test_main(Registry::new().with(rogue::Rogue)),
        Ok("faulty") => casebook::main(faults::registry()),
        Ok("sum") => casebook::main(
            Registry::new().with(library::Sum("SUM", 0)).with(library::Sum("sum", 100)),
        ),
        Ok("heavy") => {
            println!("noise before main");
            let _table = std::hint::black_box(vec![1_u8; 64 << 20]);
            casebook::main(Registry::new().with(rogue::Rogue))
        }
        _ => {
            let trials =
                [isolation::trials(), library::trials(), shrinking::trials()].into_iter().flatten();
            libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
        }
    }
}
