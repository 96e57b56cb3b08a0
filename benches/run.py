#!/usr/bin/env python3
"""Measures casebook against its peers: python3 benches/run.py [WORKLOAD]...

Needs cargo, cc, c++ and GNU diff. Data and builds are kept in target/bench.
"""

import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
import data
from measure import Command, medians

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/bench"
PEERS = WORK / "peers/release/examples"
CASEBOOK = WORK / "casebook/release/casebook"
ROUNDS = 21


def build():
    cargo = ["cargo", "build", "--release", "--quiet", "--locked", "--target-dir"]
    subprocess.run(cargo + [WORK / "casebook"], cwd=ROOT, check=True)
    subprocess.run(cargo + [WORK / "peers", "--examples"], cwd=ROOT / "benches/peers", check=True)
    for compiler, source in [("cc", "sum.c"), ("c++", "wormhole.cpp"), ("c++", "achess.cpp")]:
        source = ROOT / "benches/peers" / source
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


def verdict(figure, target):
    return "" if target is None else f"target {target}: {'met' if figure <= target else 'MISSED'}"


def show(work, peer, ours, theirs, target=None):
    ratio = ours / theirs
    times = f"{ours * 1e3:8.1f} ms {theirs * 1e3:9.1f} ms"
    print(f"{work:<28} {peer:<22} {times} {ratio:7.3f}  {verdict(ratio, target)}", flush=True)


def show_memory(command, target=None, peer=None):
    mebibytes = command.peak_bytes() / 2**20
    theirs = f"{peer.peak_bytes() / 2**20:8.1f} MiB" if peer else ""
    print(f"{'  peak memory':<51}{mebibytes:8.1f} MiB{theirs:<12}{'':10}{verdict(mebibytes, target)}")


def suite(cases):
    folder = prepared(f"suite-{cases}", lambda folder: data.othello_suite(folder, cases))
    ours = Command([CASEBOOK, "run"], folder)
    assert ours.output() == f"{cases} passed, 0 failed\n"
    return ours


def small_scenarios():
    ours = suite(10_000)
    peers = [Command([PEERS / name, "--quiet"], ours.folder) for name in ["mimic", "datatest"]]
    assert all("10000 passed" in peer.output() for peer in peers)
    reader = Command([PEERS / "read-only"], ours.folder)
    time, mimic, datatest, reading = medians([ours, *peers, reader], ROUNDS)
    show("10,000 scenarios", "libtest-mimic", time, mimic, 1.0)
    show("", "datatest-stable", time, datatest, 1.0)
    show("", "only reading", time, reading)
    show_memory(ours, peer=peers[0])


def many_scenarios():
    large = suite(100_000)
    show("100,000 scenarios", "casebook on 10,000", *medians([large, suite(10_000)], ROUNDS), 11)
    show_memory(large, 64)


def program():
    folder = prepared("sum", lambda folder: data.sum_suites(folder, 1000))
    shutil.copy(PEERS / "sum", folder)
    ours = Command([CASEBOOK, "run", "--program", "./sum"], folder)
    peer = Command([PEERS / "try-cmd"], folder)
    assert "1000 passed" in ours.output() and peer.output().count(" ... ok") == 1000
    show("1,000 runs of a C program", "trycmd", *medians([ours, peer], ROUNDS), 1.0)
    show_memory(ours)


def solvers(problem, name, make):
    """casebook and the C++ peer, on an input to which they give the same answer."""
    folder = prepared(name, lambda folder: data.write(folder / "input", make()))
    ours = Command([CASEBOOK, "solve", problem, "input"], folder)
    peer = Command(["sh", "-c", 'exec "$0" < input', PEERS / problem], folder)
    assert ours.output() == peer.output()
    return ours, peer


def million_flips():
    return solvers("wormhole", "wormhole", lambda: data.wormhole(1000, 1000, 10**6))


def wormhole():
    ours, peer = million_flips()
    tenfold, _ = solvers("wormhole", "wormhole-10", lambda: data.wormhole(3162, 3162, 10**7))
    time, theirs, tenfold_time = medians([ours, peer, tenfold], ROUNDS)
    show("Wormhole, a million flips", "C++", time, theirs, 0.2)
    show_memory(ours, peer=peer)
    growth = (tenfold.folder / "input").stat().st_size / (ours.folder / "input").stat().st_size
    show(f"  tenfold ({growth:.1f}x the bytes)", "casebook on the above", tenfold_time, time, round(growth, 1))


def achess():
    ours, peer = solvers("achess", "achess", lambda: data.achess(2000))
    show("ACHESS, 2,000 tests", "C++", *medians([ours, peer], ROUNDS), 0.5)
    show_memory(ours, peer=peer)


def diff():
    def fill(folder):
        _, peer = million_flips()
        actual, text = peer.output(), (peer.folder / "input").read_text()
        expected = data.spoil(actual, 0.3)
        data.write(folder / "actual", actual)
        data.write(folder / "expected", expected)
        data.write(folder / "scenarios/wrong.toml", data.scenario("wormhole", text, expected))

    folder = prepared("diff", fill)
    ours = Command([CASEBOOK, "run"], folder, exit_code=1)
    peer = Command(["diff", "expected", "actual"], folder, exit_code=1, stop_after=20)
    show("A million lines, 30% wrong", "GNU diff", *medians([ours, peer], 3), 0.05)
    show_memory(ours)


def large_input():
    def fill(folder):
        _, peer = solvers("wormhole", "wormhole-100MB", lambda: data.wormhole(1000, 1000, 12_720_000))
        text = (peer.folder / "input").read_text()
        data.write(folder / "scenarios/large.toml", data.scenario("wormhole", text, peer.output()))

    ours = Command([CASEBOOK, "run"], prepared("large", fill))
    size, peak = (WORK / "data/wormhole-100MB/input").stat().st_size, ours.peak_bytes()
    sizes = f"{peak / 1e6:8.1f} MB {size / 1e6:9.1f} MB"
    print(f"{'A 100 MB input, memory':<28} {'its size':<22} {sizes} {peak / size:7.3f}  {verdict(peak / size, 4)}")


WORKLOADS = [small_scenarios, many_scenarios, program, wormhole, achess, diff, large_input]

if __name__ == "__main__":
    by_name = {workload.__name__: workload for workload in WORKLOADS}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(f"{__doc__}\nWorkloads: {' '.join(by_name)}")
    build()
    print(f"{'work':<28} {'peer':<22} {'casebook':>11} {'peer':>12} {'ratio':>7}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
