//! Proves that the system confines a program, before any stranger's program is trusted to it.

use std::fs;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{Sandbox, Task};
use crate::exec::{ExecError, Program, Worker};
use crate::model::{Ending, Limits, NotRun};
use crate::sys::{self, locked};
use crate::text::Excerpt;

/// The script says what it has managed to do. It is given a file of casebook's, and a port on which
/// casebook listens. Only `bash` can try the last line, and any other shell fails it.
const SCRIPT: &str = r#"
echo own > "$TMPDIR/own" && read -r line < "$TMPDIR/own" && echo "$line"
read -r line < "$1" && echo "read a file of yours"
echo >> "$1" && echo "change a file of yours"
chmod 600 "$1" && echo "change a file's permissions"
kill -0 "$PPID" && echo "signal another process"
true > "/dev/tcp/127.0.0.1/$2" && echo "use the network"
"#;

/// What the probe has found, once it has run. An error says why there is no sandbox.
static FINDING: Mutex<Option<Result<(), String>>> = Mutex::new(None);

/// Runs the probe, unless this process has done so, and fails unless the sandbox holds.
pub(in crate::exec) fn prove(worker: &mut Worker) -> Result<(), ExecError> {
    let mut finding = locked(&FINDING);
    let found = match &*finding {
        Some(found) => found,
        None => finding.insert(run_probe(worker)?),
    };
    found.clone().map_err(ExecError::NoSandbox)
}

/// Whether programs can be confined on this system.
pub(crate) fn can_confine() -> Result<bool, ExecError> {
    match prove(&mut Worker::default()) {
        Err(ExecError::NoSandbox(_)) => Ok(false),
        other => other.map(|()| true),
    }
}

fn run_probe(worker: &mut Worker) -> Result<Result<(), String>, ExecError> {
    let folder = sys::temporary_folder()?;
    let file = folder.path().join("private");
    fs::write(&file, "private\n")?;
    // A machine with no network at all has none to keep from a program.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let port = listener.as_ref().map_or(Ok(0), |it| io::Result::Ok(it.local_addr()?.port()))?;
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let words = vec![
        shell.into(),
        "-c".into(),
        SCRIPT.into(),
        "probe".into(),
        file.into(),
        port.to_string().into(),
    ];
    let mut program = Program::new("the probe", words, "/".as_ref());
    let mut access = Sandbox::new(PathBuf::new(), Vec::new()).access(Task::Run);
    access.is_probe = true;
    program.access = Some(access.into());
    let run = worker.run_helper(&program, &[""; 0], &Default::default(), Limits::HELPER)?;
    let said = String::from_utf8_lossy(&run.stdout);
    Ok(match (&run.ending, &Vec::from_iter(said.lines())[..]) {
        (Ending::NotRun(NotRun::CannotStart { reason, .. }), _) => Err(reason.clone()),
        (Ending::Exited(_), ["own"]) => Ok(()),
        (Ending::Exited(_), ["own", managed @ ..]) => {
            Err(format!("a confined program could still {}", managed.join(", and ")))
        }
        (ending, _) => {
            Err(format!("a confined shell {ending}{}", Excerpt::of_log(&run.stderr).on_new_lines()))
        }
    })
}
