//! The seccomp filters. Each gives one answer, and the kernel takes the strictest of all of them.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use seccompiler::SeccompAction::{self, Allow, Errno, Trace};
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{BackendError, BpfProgram, SeccompCondition, SeccompFilter, SeccompRule};

use super::calls::{
    CHANGING_A_PROCESS, KNOWN, NAMING, OPENING, SIGNALLING, STARTING_A_TASK, UNSEEN_BY_LANDLOCK,
    UNSUPPORTED,
};

/// What keeps a program from sending a signal to a process that it has not started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SignalGuard {
    Landlock,
    Supervisor,
}

/// Loads the filters for the calling thread and all that it starts, and gives the file from which the
/// supervisor takes its requests.
///
/// A process can have only one supervisor. If it has one already, as under WSL's mirrored networking,
/// there is no such file, and the calls that would need it are refused.
pub(super) fn load(signals: SignalGuard, group_key: u64) -> io::Result<Option<OwnedFd>> {
    let mut supervised = guarded(signals, group_key)?;
    supervised.add_those_with_stand_ins()?;
    supervised.add_those_for_pacing()?;
    let listener = match load_with_listener(supervised.compile(Trace(0), Allow)?) {
        Ok(listener) => Some(listener),
        Err(error) if error.raw_os_error() == Some(libc::EBUSY) => None,
        Err(error) => return Err(error),
    };
    let error = |number: i32| Errno(number as u32);
    let known = [KNOWN, SIGNALLING, UNSEEN_BY_LANDLOCK, UNSUPPORTED].concat();
    let mut filters = vec![
        refused()?.compile(error(libc::EPERM), Allow)?,
        unsupported()?.compile(error(libc::EOPNOTSUPP), Allow)?,
        Calls::all_of(&known).compile(Allow, error(libc::ENOSYS))?,
    ];
    if listener.is_none() {
        filters.push(guarded(signals, group_key)?.compile(error(libc::EPERM), Allow)?);
    }
    for filter in filters {
        seccompiler::apply_filter(&filter).map_err(io::Error::other)?;
    }
    Ok(listener)
}

/// The calls that are never safe.
fn refused() -> io::Result<Calls> {
    let mut calls = Calls::default();
    // A datagram can be sent to any socket that has a name, without a connection.
    for call in [libc::SYS_socket, libc::SYS_socketpair] {
        calls.add(call, [argument(0, Ne, libc::AF_UNIX)])?;
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            calls.add(call, [argument(1, MaskedEq(0xf), kind)])?;
        }
    }
    // Older versions of Landlock take these for reading or for nothing, yet they empty the file.
    for &(call, flags) in OPENING {
        calls.add(call, [flags_are(flags, libc::O_ACCMODE | libc::O_TRUNC, libc::O_TRUNC)])?;
        calls.add(call, [flags_are(flags, libc::O_ACCMODE, libc::O_ACCMODE)])?;
    }
    // Any other namespace needs a privilege, which only this one could give.
    calls.add(libc::SYS_clone, [flags_are(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)])?;
    // The first two direct signals at a process, and a lease makes other processes wait for a file.
    const F_SETOWN_EX: i32 = 15;
    for command in [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE] {
        calls.add(libc::SYS_fcntl, [argument(1, Eq, command)])?;
    }
    // This would hide the program's memory and its files from the watchdog.
    calls.add(libc::SYS_prctl, [argument(0, Eq, libc::PR_SET_DUMPABLE)])?;
    calls.add(libc::SYS_setpriority, [argument(0, Ne, libc::PRIO_PROCESS as i32)])?;
    calls.add(libc::SYS_setpriority, [argument(1, Ne, 0)])?;
    Ok(calls)
}

fn unsupported() -> io::Result<Calls> {
    use libc::{FIOCLEX, FIONBIO, FIONCLEX, FIONREAD, TCGETS, TCGETS2, TIOCGPGRP, TIOCGWINSZ};
    let mut calls = Calls::all_of(UNSUPPORTED);
    // Some of the other requests change a file that is open only for reading.
    let harmless = [TCGETS, TCGETS2, TIOCGPGRP, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    calls.add(libc::SYS_ioctl, harmless.map(|request| argument(1, Ne, request as i32)))?;
    Ok(calls)
}

/// The calls that are safe only on the program's own files and processes.
fn guarded(signals: SignalGuard, group_key: u64) -> io::Result<Calls> {
    let mut calls = Calls::all_of(&[UNSEEN_BY_LANDLOCK, &[libc::SYS_setsid]].concat());
    calls.add(libc::SYS_setpgid, [SeccompCondition::new(2, Qword, Ne, group_key)])?;
    let signalling = if signals == SignalGuard::Supervisor { SIGNALLING } else { &[] };
    for &call in CHANGING_A_PROCESS.iter().chain(signalling) {
        calls.add(call, [argument(0, Ne, 0)])?;
    }
    Ok(calls)
}

type Condition = Result<SeccompCondition, BackendError>;

/// The kernel reads only the low half of an argument that is an `int`, so only that is compared.
fn argument(place: u8, comparison: SeccompCmpOp, value: i32) -> Condition {
    SeccompCondition::new(place, Dword, comparison, u64::from(value as u32))
}

fn flags_are(place: u8, mask: i32, value: i32) -> Condition {
    argument(place, MaskedEq(mask as u64), value)
}

/// The calls that one filter matches. One with no rules matches whatever its arguments are.
#[derive(Default)]
struct Calls(BTreeMap<i64, Vec<SeccompRule>>);

impl Calls {
    fn all_of(calls: &[i64]) -> Self {
        Self(calls.iter().map(|&call| (call, Vec::new())).collect())
    }

    /// Matches the call if all these conditions hold.
    fn add<const N: usize>(&mut self, call: i64, conditions: [Condition; N]) -> io::Result<()> {
        let rule = conditions.into_iter().collect::<Result<_, _>>().and_then(SeccompRule::new);
        self.0.entry(call).or_default().push(rule.map_err(io::Error::other)?);
        Ok(())
    }

    /// These are safe, as Landlock covers them. The supervisor only helps those that it would refuse.
    fn add_those_with_stand_ins(&mut self) -> io::Result<()> {
        self.0.extend(Self::all_of(NAMING).0);
        OPENING.iter().try_for_each(|&(call, flags)| {
            self.add(call, [flags_are(flags, libc::O_ACCMODE, libc::O_RDWR)])
        })
    }

    /// These are safe too. `pacing.rs` says why the supervisor sees them.
    fn add_those_for_pacing(&mut self) -> io::Result<()> {
        self.0.extend(Self::all_of(STARTING_A_TASK).0);
        let has_action = SeccompCondition::new(1, Qword, Ne, 0);
        self.add(libc::SYS_rt_sigaction, [argument(0, Eq, libc::SIGCHLD), has_action])
    }

    fn compile(self, on_match: SeccompAction, otherwise: SeccompAction) -> io::Result<BpfProgram> {
        let compile = || {
            let architecture = std::env::consts::ARCH.try_into()?;
            SeccompFilter::new(self.0, otherwise, on_match, architecture)?.try_into()
        };
        compile().map_err(|error: BackendError| io::Error::other(error))
    }
}

/// seccompiler knows no supervisor, so the filter is compiled for a tracer and that answer is replaced.
fn load_with_listener(mut filter: BpfProgram) -> io::Result<OwnedFd> {
    const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
    for instruction in &mut filter {
        if instruction.code == RETURN && instruction.k == libc::SECCOMP_RET_TRACE {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    rustix::thread::set_no_new_privs(true)?;
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: seccompiler's instructions have the kernel's layout, and the kernel only copies them.
    match unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the call has just opened this descriptor, so nothing else owns it.
        descriptor => Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) }),
    }
}
