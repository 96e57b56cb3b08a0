//! The system calls that a confined program knows. Any other fails as it would on an older kernel.
//!
//! That is so for those which reach other processes or the system as a whole, such as `ptrace`,
//! `mount` and System V's IPC. It is also so for `clone3`, `openat2` and `io_uring`, whose options a
//! filter cannot read, and which libraries can do without.

#[allow(clippy::wildcard_imports, reason = "the lists name most of the system calls")]
use libc::*;

/// Lists calls without commas, so that the formatter leaves them in their groups.
macro_rules! calls {
    ($($name:ident)* $(, x86_64: $($older:ident)*)?) => {
        &[$($name,)* $($(#[cfg(target_arch = "x86_64")] $older,)*)?]
    };
}

/// libc does not name these for every target, though the kernel has them.
#[cfg(target_arch = "aarch64")]
#[allow(non_upper_case_globals, reason = "they stand among libc's names")]
mod unnamed {
    pub const SYS_renameat: i64 = 38;
    pub const SYS_getrlimit: i64 = 163;
    pub const SYS_setrlimit: i64 = 164;
}
#[cfg(target_arch = "aarch64")]
use unnamed::{SYS_getrlimit, SYS_renameat, SYS_setrlimit};

/// `filter.rs` refuses or supervises some of these, by their arguments.
pub(super) const KNOWN: &[i64] = calls! {
    // Open files.
    SYS_read SYS_write SYS_readv SYS_writev SYS_pread64 SYS_pwrite64 SYS_preadv SYS_pwritev
    SYS_preadv2 SYS_pwritev2 SYS_close SYS_close_range SYS_lseek SYS_fstat SYS_fstatfs SYS_getdents64
    SYS_ftruncate SYS_fsync SYS_fdatasync SYS_fadvise64 SYS_readahead SYS_flock SYS_fcntl SYS_ioctl
    SYS_dup SYS_dup3 SYS_pipe2 SYS_sendfile SYS_splice SYS_tee SYS_copy_file_range SYS_memfd_create
    // Paths.
    SYS_openat SYS_newfstatat SYS_statx SYS_statfs SYS_faccessat SYS_faccessat2 SYS_readlinkat
    SYS_getcwd SYS_chdir SYS_fchdir SYS_mkdirat SYS_mknodat SYS_unlinkat SYS_renameat SYS_renameat2
    SYS_linkat SYS_symlinkat SYS_umask
    // Memory.
    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_msync SYS_mincore SYS_mlock
    SYS_munlock SYS_mlockall SYS_munlockall SYS_membarrier SYS_get_mempolicy SYS_set_mempolicy SYS_mbind
    // Processes and threads.
    SYS_clone SYS_execve SYS_execveat SYS_exit SYS_exit_group SYS_wait4 SYS_waitid SYS_set_tid_address
    SYS_set_robust_list SYS_rseq SYS_futex SYS_prctl SYS_personality SYS_getpid SYS_getppid SYS_gettid
    SYS_getpgid SYS_getsid SYS_setpgid SYS_setsid SYS_getpriority SYS_setpriority SYS_getrlimit
    SYS_setrlimit SYS_prlimit64 SYS_getrusage SYS_times SYS_sched_yield SYS_sched_getaffinity
    SYS_sched_setaffinity SYS_sched_getparam SYS_sched_getscheduler SYS_sched_get_priority_max
    SYS_sched_get_priority_min
    // A process's own rights, which it can only lower.
    SYS_getuid SYS_geteuid SYS_getresuid SYS_getgid SYS_getegid SYS_getresgid SYS_getgroups SYS_setuid
    SYS_setreuid SYS_setresuid SYS_setgid SYS_setregid SYS_setresgid SYS_capget SYS_capset SYS_seccomp
    SYS_landlock_create_ruleset SYS_landlock_add_rule SYS_landlock_restrict_self
    // Signals.
    SYS_rt_sigaction SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend
    SYS_rt_sigtimedwait SYS_sigaltstack SYS_signalfd4 SYS_restart_syscall
    // Time, and waiting.
    SYS_clock_gettime SYS_clock_getres SYS_clock_nanosleep SYS_nanosleep SYS_gettimeofday SYS_getitimer
    SYS_setitimer SYS_timer_create SYS_timer_settime SYS_timer_gettime SYS_timer_getoverrun
    SYS_timer_delete SYS_timerfd_create SYS_timerfd_settime SYS_timerfd_gettime SYS_ppoll SYS_pselect6
    SYS_epoll_create1 SYS_epoll_ctl SYS_epoll_pwait SYS_epoll_pwait2 SYS_eventfd2
    // Sockets, which can join only a program's own processes.
    SYS_socket SYS_socketpair SYS_bind SYS_listen SYS_accept SYS_accept4 SYS_shutdown SYS_sendto
    SYS_recvfrom SYS_sendmsg SYS_recvmsg SYS_getsockname SYS_getpeername SYS_getsockopt SYS_setsockopt
    // The system.
    SYS_uname SYS_sysinfo SYS_getrandom SYS_getcpu,
    x86_64: SYS_open SYS_creat SYS_stat SYS_lstat SYS_access SYS_readlink SYS_getdents SYS_mkdir
    SYS_rmdir SYS_mknod SYS_unlink SYS_rename SYS_link SYS_symlink SYS_dup2 SYS_pipe SYS_poll SYS_select
    SYS_epoll_create SYS_epoll_wait SYS_eventfd SYS_signalfd SYS_fork SYS_vfork SYS_alarm SYS_pause
    SYS_time SYS_getpgrp SYS_arch_prctl
};

/// The first argument of each is the process that gets the signal.
pub(super) const SIGNALLING: &[i64] =
    calls! { SYS_kill SYS_tkill SYS_tgkill SYS_rt_sigqueueinfo SYS_rt_tgsigqueueinfo };

/// The first argument of each is the process that is changed, or 0 for the caller.
pub(super) const CHANGING_A_PROCESS: &[i64] = calls! { SYS_prlimit64 SYS_sched_setaffinity };

/// Landlock lets these reach any file or socket, at least in its older versions.
pub(super) const UNSEEN_BY_LANDLOCK: &[i64] = calls! {
    SYS_fchmod SYS_fchmodat SYS_fchown SYS_fchownat SYS_utimensat SYS_truncate SYS_connect,
    x86_64: SYS_chmod SYS_chown SYS_lchown
};

pub(super) const STARTING_A_TASK: &[i64] = calls! { SYS_clone, x86_64: SYS_fork SYS_vfork };

/// The C library makes and removes the name of a semaphore with these.
pub(super) const NAMING: &[i64] = calls! { SYS_linkat SYS_unlinkat, x86_64: SYS_link SYS_unlink };

/// Not every file system has these, so programs can do without them. Landlock does not cover extended
/// attributes, and `fallocate` would fill a disk before the watchdog could look.
pub(super) const UNSUPPORTED: &[i64] = calls! {
    SYS_fallocate SYS_getxattr SYS_lgetxattr SYS_fgetxattr SYS_listxattr SYS_llistxattr SYS_flistxattr
    SYS_setxattr SYS_lsetxattr SYS_fsetxattr SYS_removexattr SYS_lremovexattr SYS_fremovexattr
};

/// The calls that open a file, each with the place of its flags among its arguments.
pub(super) const OPENING: &[(i64, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];
