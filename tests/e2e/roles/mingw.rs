//! Under Wine there is no Windows compiler, so `gcc` and `g++` hand their work to the host's MinGW.

use std::io::Write;
use std::process::{Command, ExitCode};
use std::{env, fs};

/// A word as the host's shell must get it. Wine keeps a link for each drive.
fn for_host(word: &str) -> String {
    let prefix = env::var("WINECONFIGDIR").unwrap().replace('\\', "/");
    let prefix = prefix.split_once(':').unwrap().1;
    let word = match word.replace('\\', "/").split_once(":/") {
        Some((drive, path)) => format!("{prefix}/dosdevices/{}:/{path}", drive.to_lowercase()),
        None => word.replace('\\', "/"),
    };
    shlex::try_quote(&word).unwrap().into_owned()
}

pub fn compile(compiler: &str) -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let [out, log, code, script] =
        ["out", "log", "code", "script"].map(|name| folder.path().join(name));
    let [host_out, host_log, host_code, here] = [&out, &log, &code, &env::current_dir().unwrap()]
        .map(|path| for_host(path.to_str().unwrap()));
    let words: Vec<String> = env::args().skip(1).map(|word| for_host(&word)).collect();
    let compile = format!("x86_64-w64-mingw32-{compiler} -static {}", words.join(" "));
    fs::write(&script, format!("export PATH=/usr/bin:/bin TMPDIR=/tmp; cd {here}; {compile} >{host_out} 2>{host_log}; echo $? >{host_code}")).unwrap();
    // Wine starts a host's program but gives nothing to wait on, so the script's last file is awaited.
    let _ = Command::new(r"Z:\bin\sh.")
        .args(["-c", &format!(". {}", for_host(script.to_str().unwrap()))])
        .spawn();
    let exit_code = || fs::read_to_string(&code).ok()?.trim().parse::<u8>().ok();
    crate::support::eventually("the host's compiler ends", || exit_code().is_some());
    std::io::stdout().write_all(&fs::read(out).unwrap()).unwrap();
    std::io::stderr().write_all(&fs::read(log).unwrap()).unwrap();
    exit_code().unwrap().into()
}
