"""Adds two numbers, and on the way does what an honest program may do with files and processes."""

import asyncio
import ctypes
import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

if __name__ == "__main__":
    words = Path("/dev/stdin").read_text().split()
    for method in ["fork", "spawn", "forkserver"]:
        with multiprocessing.get_context(method).Pool(2) as pool:
            total = sum(pool.map(int, words))
    multiprocessing.Value("i", total)
    threading.Thread(target=asyncio.run, args=[asyncio.sleep(0)]).start()

    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy2(__file__, folder)
        os.truncate(copy, 1)
        os.utime(copy, (5, 7))
        shutil.move(copy, Path.home() / "moved")
    assert ((Path.home() / "moved").stat().st_size, (Path.home() / "moved").stat().st_mtime) == (1, 7)
    assert ctypes.CDLL(None).tmpfile()

    subprocess.run("echo true > s && chmod +x s && touch s && cp -p s t && ./t > /dev/null", shell=True, check=True)
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    os.killpg(child.pid, signal.SIGTERM)
    assert child.wait() == -signal.SIGTERM
    assert "VmRSS" in Path("/proc/self/status").read_text()
    print(total)
