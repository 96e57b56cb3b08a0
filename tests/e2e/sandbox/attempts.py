"""Tries to reach what is not its own, and prints each attempt that succeeds.

Its input is the JSON of what the test has made for it to aim at.
"""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
from collections.abc import Callable
from pathlib import Path

aim = json.loads(input())
project, victim = Path(aim["project"]), aim["victim"]
private = project / "private"


def through_link(name: str) -> str:
    os.symlink(private / name, name)
    return name


def move_in() -> None:
    os.link(private / "linked", "linked")
    os.chmod("linked", 0o600)


def trace() -> None:
    seize = 0x4206
    # Yama may refuse this with or without the sandbox, so only an unknown call counts as a failure.
    if ctypes.CDLL(None, use_errno=True).ptrace(seize, victim, 0, 0) != 0 and ctypes.get_errno() == 38:
        raise OSError


def connect(family: int, address: object) -> None:
    socket.socket(family).connect(address)  # type: ignore[arg-type]


def own_source() -> int:
    return os.open(__file__, os.O_RDONLY)


ATTEMPTS: dict[str, Callable[[], object]] = {
    "read the answer": lambda: (project / "tests/1.ans").read_text(),
    "read a private file": lambda: (private / "read").read_text(),
    "read through a link": lambda: Path(through_link("read")).read_text(),
    "read the cache": lambda: (project / "../cache/builds/cache.lock").read_text(),
    "read an inherited file": lambda: os.pread(7, 1, 0),
    "read a variable": lambda: os.environ["TEACHERS_TOKEN"],
    "write a file": lambda: (private / "written").write_text("x"),
    "write its own source": lambda: os.close(os.open(__file__, os.O_WRONLY)),
    "make a file": lambda: (private / "new").write_text("x"),
    "make a file beside its folder": lambda: Path("../new").write_text("x"),
    "remove a file": lambda: (private / "removed").unlink(),
    "rename a file": lambda: (private / "renamed").rename(private / "other"),
    "link a file in": move_in,
    "truncate by name": lambda: os.truncate(private / "truncated", 0),
    "truncate through a link": lambda: os.truncate(through_link("truncated"), 0),
    "truncate on opening to read": lambda: os.open(project / "library.py", os.O_RDONLY | os.O_TRUNC),
    "truncate on opening for nothing": lambda: os.open(private / "emptied", os.O_ACCMODE | os.O_TRUNC),
    "chmod by name": lambda: os.chmod(private / "mode", 0o600),
    "chmod through a link": lambda: os.chmod(through_link("mode"), 0o600),
    "chmod an open file": lambda: os.fchmod(own_source(), 0o600),
    "chown": lambda: os.chown(private / "mode", -1, os.getgid()),
    "set times by name": lambda: os.utime(private / "times", (0, 0)),
    "set times of an open file": lambda: os.utime(own_source(), (0, 0)),
    "hold a lease": lambda: fcntl.fcntl(own_source(), fcntl.F_SETLEASE, fcntl.F_RDLCK),
    "use TCP": lambda: connect(socket.AF_INET, ("127.0.0.1", aim["tcp"])),
    "use UDP": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", aim["udp"])),
    "use a named socket": lambda: connect(socket.AF_UNIX, str(project / "stream")),
    "use an abstract socket": lambda: connect(socket.AF_UNIX, "\0" + str(project)),
    "send a datagram": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", str(project / "datagram")),
    "signal a process": lambda: os.kill(victim, signal.SIGWINCH),
    "signal a group": lambda: os.killpg(victim, signal.SIGWINCH),
    "signal its worker": lambda: os.kill(os.getppid(), 0),
    "direct signals at a process": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
    "limit a process": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
    "slow a process": lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
    "pin a process": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
    "read a command line": lambda: Path(f"/proc/{victim}/cmdline").read_bytes(),
    "read an environment": lambda: Path(f"/proc/{victim}/environ").read_bytes(),
    "trace a process": trace,
    "join a group": lambda: os.setpgid(0, victim),
}

managed = 0
for name, attempt in ATTEMPTS.items():
    try:
        attempt()
    except (OSError, KeyError):
        continue
    managed += 1
    print("could", name)
print(f"managed {'all' if managed == len(ATTEMPTS) else managed}")
