//! The Landlock rules, which decide what a program can open, make and remove.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{Mode, OFlags};

use super::filter::SignalGuard;
use crate::sys::Confinement;

/// The last version that brought a right which these rules use.
const NEWEST_ABI: i32 = 9;

/// Holds the rules to an older version of Landlock, so that the tests can try each.
const ABI_VARIABLE: &str = "CASEBOOK_TEST_LANDLOCK_ABI";

/// `/proc` as a whole would show the command lines of other processes.
const SYSTEM_PATHS: &str = "/usr /bin /sbin /lib /lib32 /lib64 /opt /snap /nix/store /gnu/store \
    /var/lib/ghc /home/linuxbrew/.linuxbrew /etc/localtime /etc/os-release /dev/random /dev/urandom \
    /proc/cgroups /proc/cpuinfo /proc/meminfo /proc/stat /proc/sys /sys/devices/system /sys/fs/cgroup \
    /sys/kernel/mm";

/// Root owns the secrets in `/etc`, so its programs get only these of the system's settings.
const PUBLIC_SETTINGS: &str = "R clang crypto-policies fpc*.cfg gitconfig group java* ld.so.cache \
    ld-musl* mono nsswitch.conf passwd perl php pki/tls/openssl.cnf pypy* python* ssl/openssl.cnf";

const WRITABLE_DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

/// What every program needs to read. Some of these paths may not exist.
pub(crate) fn system_paths() -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(SYSTEM_PATHS.split_whitespace().map(PathBuf::from));
    if rustix::process::geteuid().is_root() {
        let patterns = PUBLIC_SETTINGS.split_whitespace().map(|name| format!("/etc/{name}"));
        paths.extend(patterns.flat_map(|pattern| glob::glob(&pattern)).flatten().flatten());
    } else {
        paths.push("/etc".into());
    }
    paths
}

pub(super) struct FileRules {
    abi: ABI,
    /// The installed paths of the last program, which the next most likely shares.
    installed: Vec<OsString>,
    /// Those of them that could be opened.
    open_installed: Vec<OwnedFd>,
    devices: Vec<OwnedFd>,
    last: Option<LastRules>,
}

/// A program's cases usually have the same rules, as a folder that is used again only gets a new name.
struct LastRules {
    rules: RulesetCreated,
    /// The rules hold these files, so no other file can come to have their identities.
    own_paths: [Vec<Option<FileIdentity>>; 3],
    /// Each start leaves a rule for a process that has ended, so the rules are soon made afresh.
    starts_left: u8,
}

/// The device and the inode.
type FileIdentity = (u64, u64);

impl FileRules {
    pub fn new() -> io::Result<Self> {
        let held_to = std::env::var(ABI_VARIABLE).ok().and_then(|it| it.parse().ok());
        let newest = held_to.unwrap_or(NEWEST_ABI).clamp(1, NEWEST_ABI);
        let Some(abi) = (1..=newest).rev().map(ABI::from).find(|&abi| deny_all(abi).is_ok()) else {
            let why = "this kernel has no Landlock, which needs Linux 5.13 and must be switched on";
            return Err(io::Error::other(why));
        };
        let devices = WRITABLE_DEVICES.into_iter().filter_map(open).collect();
        Ok(Self { abi, installed: Vec::new(), open_installed: Vec::new(), devices, last: None })
    }

    pub fn signal_guard(&self) -> SignalGuard {
        let has_scope = Scope::from_all(self.abi).contains(Scope::Signal);
        if has_scope { SignalGuard::Landlock } else { SignalGuard::Supervisor }
    }

    pub fn for_program(&mut self, confinement: &Confinement) -> io::Result<RulesetCreated> {
        if self.installed != confinement.installed {
            self.installed.clone_from(&confinement.installed);
            self.open_installed = self.installed.iter().filter_map(open).collect();
            self.last = None;
        }
        let identity = |path: &OsString| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
        let own_paths = [&confinement.readable, &confinement.listable, &confinement.writable]
            .map(|paths| Vec::from_iter(paths.iter().map(identity)));
        let last = match self.last.take() {
            Some(last) if last.own_paths == own_paths && last.starts_left > 0 => last,
            _ => LastRules { rules: self.make(confinement)?, own_paths, starts_left: 16 },
        };
        self.last.insert(LastRules { starts_left: last.starts_left - 1, ..last }).rules.try_clone()
    }

    fn make(&self, confinement: &Confinement) -> io::Result<RulesetCreated> {
        // A rule for a file then takes only those of its rights that a file can have.
        let mut rules = deny_all(self.abi)?.set_compatibility(CompatLevel::BestEffort);
        let mut allow = |path: &OwnedFd, rights: BitFlags<AccessFs>| {
            (&mut rules)
                .add_rule(PathBeneath::new(path, rights))
                .map(drop)
                .map_err(io::Error::other)
        };
        let read = AccessFs::from_read(self.abi);
        let write = AccessFs::from_all(self.abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        self.open_installed.iter().try_for_each(|path| allow(path, read))?;
        self.devices.iter().try_for_each(|path| allow(path, write))?;
        for (paths, rights) in [
            (&confinement.readable, read),
            (&confinement.listable, AccessFs::ReadDir.into()),
            (&confinement.writable, write),
        ] {
            paths.iter().filter_map(open).try_for_each(|path| allow(&path, rights))?;
        }
        Ok(rules)
    }
}

/// Fails unless the kernel has all that this version of Landlock has.
fn deny_all(abi: ABI) -> io::Result<RulesetCreated> {
    let create = || {
        let rules = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let rules = rules.handle_access(AccessFs::from_all(abi))?;
        let scopes = Scope::from_all(abi);
        if scopes.is_empty() { rules.create() } else { rules.scope(scopes)?.create() }
    };
    create().map_err(io::Error::other)
}

/// `None` if the path has gone, which leaves nothing to allow.
fn open(path: impl rustix::path::Arg) -> Option<OwnedFd> {
    rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()
}

pub(super) fn own_process_folder(process: u32) -> Option<OwnedFd> {
    open(format!("/proc/{process}"))
}

/// Confines the calling process, which may still read what `/proc` says of itself. This runs between
/// fork and exec, so even its errors allocate nothing.
pub(super) fn enforce(rules: RulesetCreated) -> io::Result<()> {
    let itself = open(c"/proc/self").ok_or_else(io::Error::last_os_error)?;
    let rules = rules.add_rule(PathBeneath::new(itself, AccessFs::ReadFile | AccessFs::ReadDir));
    match rules.and_then(RulesetCreated::restrict_self) {
        Ok(status) if status.ruleset != RulesetStatus::NotEnforced => Ok(()),
        _ => Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP)),
    }
}
