//! The time and memory of processes.

use std::time::Duration;

use windows_sys::Win32::Foundation::{FILETIME, HANDLE};
use windows_sys::Win32::System::ProcessStatus::{
    K32GetProcessMemoryInfo, K32QueryWorkingSetEx, PROCESS_MEMORY_COUNTERS,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetProcessIoCounters, GetProcessTimes, GetThreadTimes, IO_COUNTERS,
};

use super::this_process;
use crate::sys::STACK_SIZE;

pub(super) fn cpu_of(process: HANDLE) -> Duration {
    cpu_from(GetProcessTimes, process)
}

/// The CPU time that the calling thread has used.
pub(crate) fn thread_cpu() -> Duration {
    // SAFETY: this only returns a constant that stands for the calling thread.
    cpu_from(GetThreadTimes, unsafe { GetCurrentThread() })
}

type Time = *mut FILETIME;

fn cpu_from(
    get_times: unsafe extern "system" fn(HANDLE, Time, Time, Time, Time) -> i32,
    handle: HANDLE,
) -> Duration {
    let mut times = [FILETIME::default(); 4];
    let [created, exited, kernel, user] = times.each_mut().map(std::ptr::from_mut);
    // SAFETY: the call checks the handle, and the four places outlive it.
    unsafe { get_times(handle, created, exited, kernel, user) };
    let ticks =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(times[2..].iter().map(ticks).sum::<u64>() * 100)
}

pub(super) fn memory_of(process: HANDLE) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the call checks the handle, and writes at most `size` bytes.
    unsafe { K32GetProcessMemoryInfo(process, &raw mut counters, size) };
    counters
}

pub(super) fn transfers_of(process: HANDLE) -> u64 {
    let mut counters = IO_COUNTERS::default();
    // SAFETY: the call checks the handle, and the structure outlives it.
    unsafe { GetProcessIoCounters(process, &raw mut counters) };
    counters.ReadOperationCount + counters.WriteOperationCount
}

/// The system does not tell which threads are waiting for a core.
pub(crate) fn has_other_runnable_thread() -> bool {
    false
}

pub(crate) fn solver_stack_size() -> usize {
    STACK_SIZE as usize
}

/// Whether the page of this process that holds the address is in memory.
pub(crate) fn is_resident(address: usize) -> bool {
    // This is `PSAPI_WORKING_SET_EX_INFORMATION`: an address, and flags of which the lowest is set
    // for a page in memory.
    let mut page = [address, 0];
    let size = size_of_val(&page) as u32;
    // SAFETY: the call does not touch the page, and it writes at most `size` bytes.
    unsafe { K32QueryWorkingSetEx(this_process(), page.as_mut_ptr().cast(), size) };
    page[1] & 1 == 1
}
