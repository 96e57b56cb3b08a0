//! The Windows back end.

mod channel;
mod descendants;
mod files;
mod meter;
mod pump;
mod shell;
mod usage;
mod worker;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::process::ExitStatus;
use std::sync::OnceLock;

pub(crate) use channel::{Channel, pipe};
pub(crate) use descendants::{Descendants, count_tasks};
pub(crate) use files::*;
pub(crate) use meter::OwnMeter;
pub(crate) use pump::Pump;
pub(crate) use shell::*;
pub(crate) use usage::*;
use windows_sys::Win32::Foundation::{self as foundation, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
use windows_sys::core::BOOL;
pub(crate) use worker::{WorkerChannels, WorkerProcess};

pub(crate) use super::basic::*;
use super::{Exit, OnInterrupt, interrupt};

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes what a call that opens a handle has returned.
///
/// # Safety
///
/// If the handle is valid, nothing else may own it.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is valid, and the caller hands it over.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn this_process() -> HANDLE {
    // SAFETY: this returns a constant.
    unsafe { GetCurrentProcess() }
}

pub(crate) fn handle_signals(response: OnInterrupt) -> io::Result<()> {
    static RESPONSE: OnceLock<OnInterrupt> = OnceLock::new();
    extern "system" fn on_event(_event: u32) -> BOOL {
        // The exit code is the one that Ctrl-C gives on the other systems.
        interrupt(130, *RESPONSE.get_or_init(|| OnInterrupt::Exit));
        1
    }
    RESPONSE.get_or_init(|| response);
    // SAFETY: the handler lives for ever, and Windows calls it on a thread of its own.
    check(unsafe { SetConsoleCtrlHandler(Some(on_event), 1) })
}

/// Ends this process without running any handler, which another thread could be blocking.
pub(crate) fn exit_at_once(code: i32) -> ! {
    // SAFETY: the handle is valid. The call does not return if it succeeds.
    unsafe { TerminateProcess(this_process(), code as u32) };
    std::process::exit(code)
}

fn describe_exit(status: ExitStatus) -> Exit {
    let code = status.code().unwrap_or(1);
    let described = |what: &str| format!("ended by {what} (code {code:#X})");
    Exit::Fault(described(match code {
        foundation::STATUS_ACCESS_VIOLATION => "an access violation",
        foundation::STATUS_STACK_OVERFLOW => "a stack overflow",
        foundation::STATUS_INTEGER_DIVIDE_BY_ZERO => "a division by zero",
        foundation::STATUS_ILLEGAL_INSTRUCTION => "an illegal instruction",
        foundation::STATUS_HEAP_CORRUPTION => "a corrupted heap",
        foundation::STATUS_STACK_BUFFER_OVERRUN => "an abort",
        foundation::STATUS_DLL_NOT_FOUND => "the lack of a DLL that it needs",
        foundation::STATUS_CONTROL_C_EXIT => return Exit::Killed(described("Ctrl-C")),
        _ => return Exit::Code(code),
    }))
}
