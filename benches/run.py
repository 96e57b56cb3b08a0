#!/usr/bin/env python3
"""Measures casebook against its peers: python3 benches/run.py [WORKLOAD]...

Needs cargo, cc, g++ and GNU diff, and for `verify` the command verifyproblem, from problemtools.
Data and builds are kept in target/bench.
"""

import shutil
import statistics
import sys

sys.dont_write_bytecode = True
import commands
import contest
import data
import growth
import marking
import sandbox
import stress
from measure import Command, medians
from workspace import CASEBOOK, PEERS, ROOT, ROUNDS, WORK, build, prepared, show, show_memory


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
    show("10,000 scenarios", "libtest-mimic", time, mimic)
    show("", "datatest-stable", time, datatest)
    show("", "only reading", time, reading)
    show_memory(ours, peer=peers[0])


def many_scenarios():
    large = suite(100_000)
    show("100,000 scenarios", "casebook on 10,000", *medians([large, suite(10_000)], ROUNDS))
    show_memory(large)


def one_scenario():
    whole = suite(10_000)
    named = Command([CASEBOOK, "run", "scenarios/7/case-7.toml"], whole.folder)
    show("One of those, by name", "casebook on 10,000", *medians([named, whole], ROUNDS))

    def fill(folder):
        data.othello_suite(folder, 9_999)
        data.write(folder / "scenarios/wrong.toml", data.scenario("othello", "b 0\n", "8 9\n"))

    folder = prepared("one-failure", fill)
    whole, failed = (Command([CASEBOOK, "run", *flags], folder, exit_code=1) for flags in [[], ["--failed"]])
    assert "9999 passed, 1 failed" in whole.output() and "0 passed, 1 failed" in failed.output()
    show("--failed, with one failure", "casebook on 10,000", *medians([failed, whole], ROUNDS))


def program():
    folder = prepared("sum", lambda folder: data.sum_suites(folder, 1000))
    shutil.copy(PEERS / "sum", folder)
    ours = Command([CASEBOOK, "run", "--program", "./sum"], folder)
    peer = Command([PEERS / "try-cmd"], folder)
    assert "1000 passed" in ours.output() and peer.output().count(" ... ok") == 1000
    show("1,000 runs of a C program", "trycmd", *medians([ours, peer], ROUNDS))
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
    show("Wormhole, a million flips", "C++", time, theirs)
    show_memory(ours, peer=peer)
    factor = (tenfold.folder / "input").stat().st_size / (ours.folder / "input").stat().st_size
    show(f"  tenfold ({factor:.1f}x the bytes)", "casebook on the above", tenfold_time, time)


def achess():
    ours, peer = solvers("achess", "achess", lambda: data.achess(2000))
    show("ACHESS, 2,000 tests", "C++", *medians([ours, peer], ROUNDS))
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
    show("A million lines, 30% wrong", "GNU diff", *medians([ours, peer], 3))
    show_memory(ours)


def large_input():
    def fill(folder):
        _, peer = solvers("wormhole", "wormhole-100MB", lambda: data.wormhole(1000, 1000, 12_720_000))
        text = (peer.folder / "input").read_text()
        data.write(folder / "scenarios/large.toml", data.scenario("wormhole", text, peer.output()))

    ours = Command([CASEBOOK, "run"], prepared("large", fill))
    size, peak = (WORK / "data/wormhole-100MB/input").stat().st_size, ours.peak_bytes()
    sizes = f"{peak / 1e6:8.1f} MB {size / 1e6:9.1f} MB"
    print(f"{'A 100 MB input, memory':<36} {'its size':<22} {sizes} {peak / size:7.3f}")


def light_build():
    def cold_build(name, dependency, test, settings=""):
        def fill(folder):
            package = f"[package]\nname = 'user'\nedition = '2024'\n[workspace]\n[[test]]\nname = 'cases'\n{settings}"
            data.write(folder / "Cargo.toml", f"{package}\n[dev-dependencies]\n{dependency}\n")
            data.write(folder / "tests/cases.rs", test)

        folder = prepared(f"build-{name}", fill)
        Command(["cargo", "fetch"], folder).seconds()
        clean = lambda: shutil.rmtree(folder / "target", ignore_errors=True)
        return Command(["cargo", "test", "--no-run", "--offline", "--target-dir", "target"], folder, before=clean)

    main = "fn main() -> std::process::ExitCode { casebook::test_main(casebook::Registry::new()) }"
    ours = cold_build("casebook", f"casebook = {{ path = '{ROOT}', default-features = false }}", main, "harness = false")
    peer = cold_build("trycmd", "trycmd = '1'", '#[test] fn cases() { trycmd::TestCases::new().case("*.toml"); }')
    rounds = [[command.cpu_seconds() for command in [ours, peer]] for _ in range(3)]
    times = [statistics.median(column) for column in zip(*rounds)]
    crates = [(command.folder / "printed.txt").read_text().count("Compiling") - 1 for command in [ours, peer]]
    show(f"Cold build, CPU, {crates[0]} crates", f"trycmd, {crates[1]} crates", *times)


WORKLOADS = [small_scenarios, many_scenarios, one_scenario, program, wormhole, achess, diff, large_input, light_build]
WORKLOADS += commands.WORKLOADS + contest.WORKLOADS + marking.WORKLOADS + sandbox.WORKLOADS + stress.WORKLOADS + growth.WORKLOADS

if __name__ == "__main__":
    by_name = {workload.__name__: workload for workload in WORKLOADS}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(f"{__doc__}\nWorkloads: {' '.join(by_name)}")
    build()
    print(f"{'work':<36} {'peer':<22} {'casebook':>11} {'peer':>12} {'ratio':>7}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
