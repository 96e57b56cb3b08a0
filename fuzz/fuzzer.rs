#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("fuzz/run names the target"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| casebook::fuzzing::run(&TARGET, bytes));
