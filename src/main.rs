//! The `casebook` command, with the built-in problems.

fn main() -> std::process::ExitCode {
    casebook::main(casebook::Registry::builtin())
}
