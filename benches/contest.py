"""The workloads of contestants, coaches and setters."""

import itertools
import os
import shutil

import data
from measure import Command, medians
from workspace import CACHE, CASEBOOK, PEERS, prepared, show, show_memory

SOLUTION = """#include <bits/stdc++.h>
using namespace std;
int main() {
    int size;
    cin >> size;
    vector<long long> values(size);
    for (auto &value : values) cin >> value;
    sort(values.begin(), values.end());
    cout << accumulate(values.begin(), values.end(), %dLL) - %d << endl;
}
"""


def solution(version):
    """Each version is right, and is a different program to a compiler."""
    return SOLUTION % (version, version)


def write_tests(folder, count):
    for test in range(count):
        values = range(test, test + 1000)
        data.write(folder / f"{test:03}.in", f"{len(values)}\n{' '.join(map(str, values))}\n")
        data.write(folder / f"{test:03}.ans", f"{sum(values)}\n")


def empty_cache():
    shutil.rmtree(CACHE, ignore_errors=True)


def edit_to_verdict(first_line=""):
    folder, versions = prepared("edit", lambda folder: write_tests(folder, 5)), itertools.count()
    edit = lambda: data.write(folder / "a.cpp", first_line + solution(next(versions)))
    ours = Command([CASEBOOK, "judge", "a.cpp"], folder, before=edit)
    script = "g++ -O2 a.cpp -o a && for test in *.in; do ./a <$test | cmp - ${test%.in}.ans || exit; done"
    # By the end of these builds, the header has been precompiled.
    empty_cache()
    first = [f"{ours.seconds():.1f}" for _ in range(5)]
    show("The same after a #pragma" if first_line else "Edit to verdict", "g++ -O2, then the runs", *medians([ours, Command(["sh", "-c", script], folder)], 7))
    print(f"  the first five builds took {', '.join(first)} s")


def edit_with_pragma():
    edit_to_verdict('#pragma GCC optimize("O3")\n')


def verify():
    def fill(folder):
        manifest = "problem_format_version: legacy\nname: Sum\n"
        data.write(folder / "sum/problem.yaml", manifest)
        write_tests(folder / "sum/data/secret", 200)
        for version in range(8):
            data.write(folder / f"sum/submissions/accepted/{version}.cpp", solution(version))

    folder = prepared("verify", fill)
    words = [CASEBOOK, "verify", "sum", "--time-limit", "1s"]
    cold, cached = Command(words, folder, before=empty_cache), Command(words, folder)
    peer = Command(["verifyproblem", "sum", "-p", "submissions", "-t", "1", "-j", str(os.cpu_count())], folder)
    assert "8 solutions as labelled" in cold.output() and peer.output().count(" OK: AC") == 8
    cold_time, cached_time, theirs = medians([cold, cached, peer], 3, warms_up=False)
    show("verify, empty cache", "verifyproblem", cold_time, theirs)
    show("verify, builds cached", "verifyproblem", cached_time, theirs)


def interaction():
    folder = prepared("interaction", lambda folder: data.write(folder / "scenarios/a.toml", "problem = 'p'\ninput = '100000'"))
    data.write(folder / "input", "100000")
    ours = Command([CASEBOOK, "run", "--program", PEERS / "answerer", "--interactor", PEERS / "asker"], folder)
    script = 'rm -f pipe; mkfifo pipe; "$0" <pipe | "$1" input >pipe'
    peer = Command(["sh", "-c", script, PEERS / "answerer", PEERS / "asker"], folder)
    show("100,000 exchanges", "bare pipes", *medians([ours, peer], 11))


def marking():
    def students(count):
        def fill(folder):
            for test in range(10):
                data.write(folder / f"tests/{test}.in", "1 2\n")
                data.write(folder / f"tests/{test}.ans", "3\n")
            # Each is wrong at length, so that outputs which were kept would show in the memory.
            for student in range(count):
                data.write(folder / f"students/{student}", f"#!/bin/sh\nseq {student} 100000\n")
                (folder / f"students/{student}").chmod(0o755)

        folder = prepared(f"students-{count}", fill)
        names = [f"students/{student}" for student in range(count)]
        return Command([CASEBOOK, "judge", *names, "--tests", "tests", "--format", "csv"], folder, exit_code=1)

    many, few = students(300), students(30)
    show("Marking 300 solutions", "casebook on 30", *medians([many, few], 3))
    show_memory(many, few)


WORKLOADS = [edit_to_verdict, edit_with_pragma, verify, interaction, marking]
