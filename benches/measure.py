"""Times commands against each other, and measures their memory."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

# One of the flags that Linux keeps for a process, from its `sched.h`.
PF_FORKNOEXEC = 0x40


@dataclass
class Command:
    words: list
    folder: Path
    exit_code: int = 0
    stop_after: Optional[float] = None
    # This puts the files back as they were, before each run and outside its time.
    before: Callable = lambda *_: None

    def start(self):
        stop = ["timeout", str(self.stop_after)] if self.stop_after else []
        with open(self.folder / "printed.txt", "wb") as out:
            return subprocess.Popen(stop + self.words, cwd=self.folder, stdout=out, stderr=out)

    def check(self, code):
        was_stopped = self.stop_after and code == 124
        if code != self.exit_code and not was_stopped:
            raise SystemExit(f"{self.words} exited with {code}; see {self.folder}/printed.txt")

    def seconds(self):
        self.before()
        started = time.perf_counter()
        self.check(self.start().wait())
        return time.perf_counter() - started

    def cpu_seconds(self):
        before = os.times()
        self.seconds()
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    def output(self):
        self.seconds()
        return (self.folder / "printed.txt").read_text()

    def peak_bytes(self):
        """The most that all its processes and in-memory files hold at once, sampled without pause."""
        self.before()
        process, peak = self.start(), 0
        while process.poll() is None:
            held = {key: size for pid in family(process.pid) for key, size in holdings(pid)}
            peak = max(peak, sum(held.values()))
        self.check(process.returncode)
        return peak


def family(pid):
    yield pid
    try:
        for task in os.listdir(f"/proc/{pid}/task"):
            for child in Path(f"/proc/{pid}/task/{task}/children").read_text().split():
                yield from family(child)
    except OSError:
        return


def is_between_fork_and_exec(pid):
    """Such a process has only its parent's pages, which must not be counted twice."""
    flags = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[6])
    return bool(flags & PF_FORKNOEXEC)


def holdings(pid):
    try:
        if is_between_fork_and_exec(pid):
            return
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith(("RssAnon:", "RssFile:")):
                yield (pid, line[:7]), int(line.split()[1]) << 10
        for fd in Path(f"/proc/{pid}/fd").iterdir():
            if os.readlink(fd).startswith("/memfd:"):
                yield fd.stat().st_ino, fd.stat().st_blocks * 512
    except OSError:
        return


def medians(commands, rounds, warms_up=True):
    """Each command's median time. They take turns, so that a noisy moment hits all alike."""
    if warms_up:
        for command in commands:
            command.seconds()
    times = [[command.seconds() for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]
