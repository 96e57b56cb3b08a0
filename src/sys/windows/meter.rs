//! What a worker itself has used.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::time::Duration;

use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};

use super::descendants::{Descendants, descendants_cpu};
use super::usage::{cpu_of, memory_of};
use super::{own, this_process};
use crate::sys::OwnUsage;

pub(crate) struct OwnMeter;

impl OwnMeter {
    pub fn new() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn usage(&self) -> io::Result<OwnUsage> {
        let memory = memory_of(this_process());
        Ok(OwnUsage {
            cpu: cpu_of(this_process())
                + descendants_cpu().saturating_sub(Descendants.sample().cpu),
            resident: memory.WorkingSetSize as u64,
            peak: memory.PeakWorkingSetSize as u64,
            children_peak: 0,
        })
    }

    /// Counting threads takes a list of every process on the machine, which is too slow to get
    /// after each quick case.
    pub const THREAD_CHECK_AFTER: Duration = Duration::from_micros(100);

    pub fn threads(&self) -> u64 {
        let mut entry = PROCESSENTRY32W::default();
        entry.dwSize = size_of_val(&entry) as u32;
        // SAFETY: the snapshot's handle is new, and the entry states its own size.
        unsafe {
            let Ok(snapshot) = own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) else {
                return 0;
            };
            let mut found = Process32FirstW(snapshot.as_raw_handle(), &raw mut entry);
            while found != 0 && entry.th32ProcessID != std::process::id() {
                found = Process32NextW(snapshot.as_raw_handle(), &raw mut entry);
            }
        }
        entry.cntThreads.into()
    }
}
