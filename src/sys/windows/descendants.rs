//! The processes below a worker, as that worker starts, measures and ends them.
//!
//! The worker puts itself in a job object. Whatever it starts then belongs to the job from its
//! first instruction, and is killed when the worker's handle closes, however the worker ends.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::{Child, Command};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_TERMINATE, PROCESS_VM_READ, TerminateProcess,
};

use super::usage::{cpu_of, memory_of, transfers_of};
use super::{check, describe_exit, exit_at_once, own, this_process};
use crate::sys::sandbox::Launcher;
use crate::sys::{Confinement, EndedProgram, Sample, Tasks};

static JOB: OnceLock<OwnedHandle> = OnceLock::new();

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its entries.
#[repr(C)]
struct ProcessIds {
    assigned: u32,
    listed: u32,
    ids: [usize; 1024],
}

/// # Safety
///
/// `T` must be the structure that the class describes, and hold only integers.
unsafe fn query_job<T>(class: JOBOBJECTINFOCLASS) -> T {
    let job = JOB.get().map_or(std::ptr::null_mut(), AsRawHandle::as_raw_handle);
    // SAFETY: the call writes at most the size that it is given. If it fails, zeros are left.
    unsafe {
        let mut information: T = std::mem::zeroed();
        let (place, size) = ((&raw mut information).cast(), size_of::<T>() as u32);
        QueryInformationJobObject(job, class, place, size, std::ptr::null_mut());
        information
    }
}

/// The CPU time of every process that has ever been in the job, apart from the worker.
pub(super) fn descendants_cpu() -> Duration {
    // SAFETY: the structure belongs to the class.
    let job: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
        unsafe { query_job(JobObjectBasicAccountingInformation) };
    let total = Duration::from_nanos((job.TotalUserTime + job.TotalKernelTime) as u64 * 100);
    total.saturating_sub(cpu_of(this_process()))
}

fn running() -> impl Iterator<Item = (u32, OwnedHandle)> {
    // SAFETY: the structure belongs to the class.
    let list: ProcessIds = unsafe { query_job(JobObjectBasicProcessIdList) };
    let ids = list.ids.into_iter().take(list.listed as usize).map(|id| id as u32);
    ids.filter(|&id| id != std::process::id()).filter_map(|id| {
        let access = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_TERMINATE;
        // SAFETY: the handle is new.
        Some((id, unsafe { own(OpenProcess(access, 0, id)) }.ok()?))
    })
}

pub(crate) struct Descendants;

impl Descendants {
    /// Makes this process responsible for everything that it starts from now on.
    pub fn take_charge() -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the job's handle is new, and the structure belongs to the class.
        unsafe {
            // Children inherit this mode, so a crash ends at once and opens no dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            let job = own(CreateJobObjectW(std::ptr::null(), std::ptr::null()))?;
            let job = JOB.get_or_init(|| job).as_raw_handle();
            check(SetInformationJobObject(job, class, (&raw const limits).cast(), size))?;
            check(AssignProcessToJobObject(job, this_process()))?;
        }
        Ok(Self)
    }

    pub fn start(
        &self,
        mut command: Command,
        confinement: Option<&Arc<Confinement>>,
    ) -> io::Result<Child> {
        match confinement {
            Some(confinement) => Launcher::default().spawn(command, confinement),
            None => command.spawn(),
        }
    }

    /// Waits for a program, and then kills whatever it has left running.
    pub fn wait(&self, mut program: Child) -> io::Result<EndedProgram> {
        let before = descendants_cpu();
        let exit = describe_exit(program.wait()?);
        self.end_all();
        let handle = program.as_raw_handle();
        let cpu = descendants_cpu().saturating_sub(before).max(cpu_of(handle));
        Ok(EndedProgram { exit, cpu, peak_memory: memory_of(handle).PeakWorkingSetSize as u64 })
    }

    pub fn kill(&self) {
        for (_, process) in running() {
            // SAFETY: the handle is valid, and has the right to do this.
            unsafe { TerminateProcess(process.as_raw_handle(), 1) };
        }
    }

    pub fn exist(&self) -> bool {
        running().next().is_some()
    }

    pub fn sample(&self) -> Sample {
        let mut sample = Sample::default();
        for (id, process) in running() {
            sample.cpu += cpu_of(process.as_raw_handle());
            sample.resident += memory_of(process.as_raw_handle()).WorkingSetSize as u64;
            sample.transfers += transfers_of(process.as_raw_handle());
            sample.processes.push(id);
        }
        sample
    }

    /// Windows has no signal that asks a worker to end.
    pub fn is_asked_to_end(&self) -> bool {
        false
    }

    pub fn end_all(&self) {
        while self.exist() {
            self.kill();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn end_with_worker(&self) -> ! {
        self.end_all();
        exit_at_once(0)
    }
}

/// Only a confined program's tasks are counted, and there is none here.
pub(crate) fn count_tasks(_most_processes: usize) -> Tasks {
    Tasks::default()
}
