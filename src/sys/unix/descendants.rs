//! The processes below a worker, as that worker starts, measures and ends them.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions, getpgid, getpgrp, getpid, getrlimit,
    kill_process, kill_process_group, setrlimit, waitid,
};

use super::back_end::OrphanGuard;
use super::{
    ENDING_A_WORKER, descendants_of, describe_exit, exit_at_once, process_table, read_rusage,
    some_descendants_of,
};
use crate::sys::sandbox::Launcher;
use crate::sys::{Confinement, EndedProgram, STACK_SIZE, Sample, Tasks, WORKER_VARIABLE, locked};

pub(crate) struct Descendants {
    guard: OrphanGuard,
    can_be_followed: Result<(), &'static str>,
    /// The process group of the program that is running. It is locked while a program starts.
    group: Mutex<Option<Pid>>,
    signal: Arc<AtomicUsize>,
    launcher: Launcher,
    /// A confined program can join no process group that has someone else's processes.
    is_confined: AtomicBool,
}

impl Descendants {
    /// Makes this process responsible for everything that it starts from now on.
    pub fn take_charge() -> io::Result<Self> {
        let signal = Arc::new(AtomicUsize::new(0));
        for number in ENDING_A_WORKER {
            signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        }
        raise_stack_limit();
        let (guard, can_be_followed) = (OrphanGuard::new()?, process_table::check());
        let (group, launcher, is_confined) = Default::default();
        Ok(Self { guard, can_be_followed, group, signal, launcher, is_confined })
    }

    pub fn start(
        &self,
        mut command: Command,
        confinement: Option<&Arc<Confinement>>,
    ) -> io::Result<Child> {
        self.can_be_followed.map_err(io::Error::other)?;
        let mut group = locked(&self.group);
        command.env_remove(WORKER_VARIABLE);
        self.is_confined.store(confinement.is_some(), SeqCst);
        let child = match confinement {
            Some(confinement) => self.launcher.spawn(command, confinement)?,
            None => command.process_group(0).spawn()?,
        };
        self.guard.cover(*group.insert(Pid::from_child(&child)));
        Ok(child)
    }

    /// Waits for a program, and then kills whatever it has left running.
    pub fn wait(&self, program: Child) -> io::Result<EndedProgram> {
        let ended = reap(program.id() as libc::pid_t, 0)?.ok_or(io::ErrorKind::NotFound)?;
        if let Some(group) = locked(&self.group).take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
        Ok(EndedProgram { cpu: ended.cpu + self.reap_all(), ..ended })
    }

    pub fn kill(&self) {
        self.kill_all(*locked(&self.group));
    }

    /// Whether the worker has a child that it has not waited for.
    pub fn exist(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        waitid(WaitId::All, options).is_ok()
    }

    pub fn sample(&self) -> Sample {
        let mut sample = Sample { is_runnable: Some(false), ..Sample::default() };
        for pid in descendants_of(getpid()) {
            let info = process_table::info(pid);
            sample.cpu += info.cpu;
            sample.resident += info.resident;
            sample.transfers += info.transfers;
            sample.is_runnable =
                sample.is_runnable.map(|any| any || process_table::runnable_threads(pid) > 0);
            sample.processes.push(pid.as_raw_nonzero().get() as u32);
        }
        sample
    }

    /// Whether a signal has asked this worker to end.
    pub fn is_asked_to_end(&self) -> bool {
        self.signal.load(SeqCst) != 0
    }

    /// Ends every descendant, and lets no other start.
    pub fn end_all(&self) {
        let group = locked(&self.group);
        self.kill_all(*group);
        self.reap_all();
        std::mem::forget(group);
    }

    /// Ends the worker, by the signal that asked for it if one did, so that the runner can tell.
    pub fn end_with_worker(&self) -> ! {
        self.end_all();
        if self.is_asked_to_end() {
            let signal = self.signal.load(SeqCst) as libc::c_int;
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        exit_at_once(0)
    }

    fn kill_all(&self, group: Option<Pid>) {
        // A signal to a whole group is the only one that a multiplying program cannot outrun.
        if self.is_confined.load(SeqCst) {
            self.launcher.forbid_starts();
            let members = some_descendants_of(getpid(), 64).into_iter();
            for group in members.flat_map(|pid| getpgid(Some(pid))).filter(|&it| it != getpgrp()) {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
        for pid in some_descendants_of(getpid(), 1024) {
            let _ = kill_process(pid, Signal::KILL);
        }
        if let Some(group) = group {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    /// Kills and reaps every child, and gives their CPU time.
    fn reap_all(&self) -> Duration {
        let mut cpu = Duration::ZERO;
        // The error that ends this loop is that there are no children.
        while let Ok(reaped) = reap(-1, libc::WNOHANG) {
            match reaped {
                Some(reaped) => cpu += reaped.cpu,
                None => {
                    self.kill_all(None);
                    std::thread::sleep(Duration::from_micros(200));
                }
            }
        }
        cpu
    }
}

/// The tasks below this worker. The count ends early once it has passed `most_processes`.
pub(crate) fn count_tasks(most_processes: usize) -> Tasks {
    let found = some_descendants_of(getpid(), most_processes);
    let counted = if found.len() > most_processes { &[] } else { &found[..] };
    let threads = counted.iter().map(|&pid| process_table::thread_count(pid) as usize).sum();
    Tasks { processes: found.len(), threads }
}

/// No safe wrapper of `wait4` gives the child's usage.
fn reap(pid: libc::pid_t, options: libc::c_int) -> io::Result<Option<EndedProgram>> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, so zeros are valid, and both pointers outlive the call.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(pid, &raw mut status, options, &raw mut usage), usage)
    };
    let (cpu, peak_memory) = read_rusage(&usage);
    match reaped {
        ..0 => match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::Interrupted => reap(pid, options),
            error => Err(error),
        },
        0 => Ok(None),
        _ => {
            let exit = describe_exit(ExitStatus::from_raw(status));
            Ok(Some(EndedProgram { exit, cpu, peak_memory }))
        }
    }
}

/// The address space that `ulimit -v` or `ulimit -d` allows, if either is set.
fn address_space() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|limit| getrlimit(limit).current).min()
}

/// Programs inherit the limit, so deep recursion works for them as it does on a judge.
fn raise_stack_limit() {
    let maximum = getrlimit(Resource::Stack).maximum;
    // glibc reserves a finite limit in full for each thread, which a small address space cannot
    // afford. With no limit at all, it gives threads a small default instead.
    let current = match (address_space(), maximum) {
        (None, _) => Some(maximum.unwrap_or(u64::MAX).min(STACK_SIZE)),
        (Some(_), None) => None,
        (Some(_), Some(_)) => return,
    };
    let _ = setrlimit(Resource::Stack, Rlimit { current, maximum });
}

/// A solver's stack leaves most of a limited address space to its heap.
pub(crate) fn solver_stack_size() -> usize {
    address_space().map_or(STACK_SIZE, |space| STACK_SIZE.min(space / 8)) as usize
}

/// Whether a thread of this process, other than the caller, is running or waiting for a core.
pub(crate) fn has_other_runnable_thread() -> bool {
    process_table::runnable_threads(getpid()) > 1
}

/// Whether the page of this process that holds the address is in memory.
pub(crate) fn is_resident(address: usize) -> bool {
    let page = std::ptr::without_provenance_mut(address - address % rustix::param::page_size());
    let mut state = [0_u8];
    // SAFETY: the call does not touch the page, and it writes one byte for one page.
    unsafe { libc::mincore(page, 1, state.as_mut_ptr().cast()) == 0 && state[0] & 1 == 1 }
}
