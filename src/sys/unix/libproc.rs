//! What macOS says of running processes. A process that has just ended reads as nothing.

use std::time::Duration;

use mach2::mach_time::mach_timebase_info;
use rustix::process::Pid;

use crate::sys::Sample;

pub(super) fn check() -> Result<(), &'static str> {
    Ok(())
}

pub(super) fn children(pid: Pid) -> Vec<Pid> {
    let mut ids: [libc::pid_t; 1024] = [0; 1024];
    let size = size_of_val(&ids) as libc::c_int;
    // SAFETY: the call writes at most `size` bytes. The entries that it leaves alone stay zero.
    unsafe { libc::proc_listchildpids(pid.as_raw_nonzero().get(), ids.as_mut_ptr().cast(), size) };
    ids.into_iter().filter_map(Pid::from_raw).collect()
}

/// The CPU time includes that of the children which it has waited for.
pub(super) fn info(pid: Pid) -> Sample {
    // SAFETY: both structures hold only integers, so zeros are valid, and the flavour that is
    // asked for is the one that `rusage_info_v2` describes.
    let (usage, timebase) = unsafe {
        let mut usage: libc::rusage_info_v2 = std::mem::zeroed();
        let mut timebase: mach_timebase_info = std::mem::zeroed();
        let id = pid.as_raw_nonzero().get();
        libc::proc_pid_rusage(id, libc::RUSAGE_INFO_V2, (&raw mut usage).cast());
        mach_timebase_info(&raw mut timebase);
        (usage, timebase)
    };
    // The times are in Mach ticks, which are nanoseconds on Intel but not on Apple silicon.
    let own = usage.ri_user_time + usage.ri_system_time;
    let ticks = own + usage.ri_child_user_time + usage.ri_child_system_time;
    let cpu = Duration::from_nanos(ticks) * timebase.numer / timebase.denom.max(1);
    Sample { cpu, resident: usage.ri_resident_size, ..Sample::default() }
}

fn task_info(pid: Pid) -> libc::proc_taskinfo {
    // SAFETY: the structure holds only integers, and the call writes at most its size.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let (id, size) = (pid.as_raw_nonzero().get(), size_of_val(&task) as libc::c_int);
        libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
        task
    }
}

/// How many threads are running or waiting for a core.
pub(super) fn runnable_threads(pid: Pid) -> usize {
    task_info(pid).pti_numrunning as usize
}

pub(super) fn thread_count(pid: Pid) -> u64 {
    task_info(pid).pti_threadnum as u64
}
