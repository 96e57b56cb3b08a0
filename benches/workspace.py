"""Where the benchmark keeps its builds and its data, and how it prints a figure."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/bench"
PEERS = WORK / "peers/release/examples"
CASEBOOK = ROOT / "target/release/casebook"
CACHE = WORK / "cache"
ROUNDS = 21


def build():
    os.environ["CASEBOOK_CACHE_DIR"] = str(CACHE)
    cargo = ["cargo", "build", "--release", "--quiet", "--locked", "--target-dir"]
    subprocess.run(cargo + [ROOT / "target"], cwd=ROOT, check=True)
    subprocess.run(cargo + [WORK / "peers", "--examples"], cwd=ROOT / "benches/peers", check=True)
    for source in (ROOT / "benches/peers").glob("*.c*"):
        compiler = "cc" if source.suffix == ".c" else "g++"
        subprocess.run([compiler, "-O2", source, "-o", PEERS / source.stem], check=True)


def prepared(name, fill):
    """A folder of data, made once."""
    folder = WORK / "data" / name
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        (folder / "complete").touch()
    return folder


def show(work, peer, ours, theirs):
    print(f"{work:<36} {peer:<22} {ours * 1e3:8.1f} ms {theirs * 1e3:9.1f} ms {ours / theirs:7.3f}", flush=True)


def show_memory(command, peer=None):
    theirs = f"{peer.peak_bytes() / 2**20:8.1f} MiB" if peer else ""
    print(f"{'  peak memory':<60}{command.peak_bytes() / 2**20:8.1f} MiB{theirs}", flush=True)
