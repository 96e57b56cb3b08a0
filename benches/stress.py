"""Measures how fast `stress` and `generate` make and try inputs."""

import os
import statistics
import sys

import contest
import data
from measure import Command, medians
from workspace import CASEBOOK, prepared, show, show_memory

TRIES = 500
GENERATOR = """import random, sys
random.seed(sys.argv[1])
size = random.randint(1, 20)
print(size)
print(*(random.randint(1, 10**9) for _ in range(size)))
"""
LOOP = f"""for seed in $(seq {TRIES}); do
    "$0" gen.py $seed >input && ./a <input >output && ./b <input >answer && cmp output answer || exit
done"""


def stress_tries():
    def fill(folder):
        data.write(folder / "gen.py", GENERATOR)
        for version, name in enumerate("ab"):
            data.write(folder / f"{name}.cpp", contest.solution(version))
            Command(["g++", "-O2", f"{name}.cpp", "-o", name], folder).seconds()

    folder = prepared("stress", fill)
    words = [CASEBOOK, "stress", "a.cpp", "b.cpp", "--spec", "n=1..20; list(n, 1..1e9)", "--runs", str(TRIES)]
    ours, on_one_core = Command(words, folder), Command([*words, "--jobs", "1"], folder)
    assert f"No failure on {TRIES} inputs" in ours.output()
    # `python3` may be a version manager's script, which would slow the loop down unfairly.
    peer = Command(["sh", "-c", LOOP, sys.executable], folder)
    time, one_core, loop = medians([ours, on_one_core, peer], 5)
    show(f"stress, {TRIES} inputs", "a shell loop", time, loop)
    show("  with one job", "a shell loop", one_core, loop)


def million_numbers():
    """TESTLIB_GENERATOR names a program that prints a million numbers from 1 to 10^9."""
    if "TESTLIB_GENERATOR" not in os.environ:
        return print("generating is left out, as TESTLIB_GENERATOR is not set")
    folder = prepared("generate", lambda folder: None)
    peer = Command([os.environ["TESTLIB_GENERATOR"], "1"], folder)
    words = [CASEBOOK, "generate", "--spec", "list(1e6, 1..1e9)", "--size", "100", "--seed"]
    # The seed chooses a style, such as sorted or equal numbers, and these differ in cost.
    by_seed = [Command([*words, str(seed)], folder) for seed in range(12)]
    assert all(len(command.output().split()) == 10**6 for command in [peer, *by_seed])
    theirs, *times = medians([peer, *by_seed], 11)
    show("A million numbers, median seed", "testlib", statistics.median(times), theirs)
    show("  the slowest seed", "testlib", max(times), theirs)


def million_tries():
    def search(runs):
        spec = "r=1..3 c=1..3 q=0..3; grid(r, c, 'BO'); repeat q { 1..r 1..c }"
        return Command([CASEBOOK, "stress", "wormhole", "--spec", spec, "--runs", str(runs)], prepared("tries", lambda _: None))

    many, few = search(10**6), search(10**5)
    assert "No failure on 100000 inputs" in few.output()
    show("stress, a million inputs", "casebook on 100,000", *medians([many, few], 1, warms_up=False))
    show_memory(many, few)


WORKLOADS = [stress_tries, million_numbers, million_tries]
