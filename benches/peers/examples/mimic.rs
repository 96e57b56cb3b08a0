use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let trial = |path: std::path::PathBuf| {
        let name = path.display().to_string();
        Trial::test(name, move || Ok(peers::check(&std::fs::read_to_string(path)?)?))
    };
    let trials = peers::files().into_iter().map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
