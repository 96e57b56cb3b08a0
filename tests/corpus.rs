//! Each case under `scenarios/` as a test.

fn main() -> std::process::ExitCode {
    casebook::test_main(casebook::Registry::builtin())
}
