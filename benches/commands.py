"""Measures the testing of commands beside trycmd, and how suites of matches and of rows grow."""

import json
import os
import re
import shutil
from pathlib import Path

import data
from measure import Command, medians
from workspace import CASEBOOK, PEERS, ROUNDS, prepared, show, show_memory


def fixtures():
    """Each case has ten files of its own. The program adds up the numbers in one, into a new file."""

    def fill(folder):
        for case in range(1000):
            start = {f"{'inner/' * (file % 2)}{file}.txt": f"{case} {file}\n" * 20 for file in range(10)}
            for name, text in start.items():
                data.write(folder / f"trycmd/{case}.in/{name}", text)
            data.write(folder / f"trycmd/{case}.out/total.txt", f"{20 * (case + 2)}\n")
            keys = 'bin.name = "total"\nargs = ["2.txt", "total.txt"]\nstdout = "done\\n"\nstderr = ""\n'
            data.write(folder / f"trycmd/{case}.toml", keys)
        data.write(folder / "casebook.toml", '[problem.total]\nprogram = "./total {args}"\n')
        Command([CASEBOOK, "import", "trycmd"], folder).seconds()

    folder = prepared("fixtures", fill)
    shutil.copy(PEERS / "total", folder)
    ours, peer = Command([CASEBOOK, "run"], folder), Command([PEERS / "try-cmd"], folder)
    # trycmd reports a case's command and its files apart.
    assert "1000 passed" in ours.output() and peer.output().count(" ... ok") == 2000
    show("1,000 cases with ten files each", "trycmd", *medians([ours, peer], ROUNDS))


def transcripts():
    """CLAP names a checkout of clap that has the `casebook.toml` of docs/trycmd.md."""
    if "CLAP" not in os.environ:
        return print("clap's transcripts are left out, as CLAP is not set")
    clap = Path(os.environ["CLAP"])
    ours = Command([CASEBOOK, "run", "examples"], clap)
    # The driver has Cargo check that the examples are up to date, as casebook does.
    features = "derive cargo wrap_help env unicode string"
    as_test = Command(["cargo", "test", "--features", features, "--test", "examples"], clap)
    printed = as_test.output()
    driver = Command([re.search(r"Running .* \((.*)\)", printed)[1]], clap)
    steps = printed.count(" ... ok") - 1
    assert f"{steps} passed, 0 failed" in ours.output()
    time, alone, under_cargo = medians([ours, driver, as_test], ROUNDS)
    show(f"clap's transcripts, {steps} commands", "trycmd's executable", time, alone)
    show("", "it under cargo test", time, under_cargo)


def for_each():
    keys = "input_file = '{path}'\nexpected_file = '{base}.out'\n"
    tenfold_matches("100,000 matches of for_each", "for-each", keys, "out", "8 8\n")


def outcomes():
    tenfold_matches("100,000 outcome files", "outcomes", "outcome_file = '{base}.toml'\n", "toml", "expected = '8 8'\n")


def tenfold_matches(title, name, keys, extension, answer):
    """Each input has a file beside it, with this extension, that holds `answer`."""

    def command(cases):
        def fill(folder):
            for case in range(cases):
                data.write(folder / f"scenarios/inputs/{case}.in", "b 0\n")
                data.write(folder / f"scenarios/inputs/{case}.{extension}", answer)
            data.write(folder / "scenarios/all.toml", f"problem = 'othello'\nfor_each = 'inputs/*.in'\n{keys}")

        return passing(cases, prepared(f"{name}-{cases}", fill))

    large, small = command(100_000), command(10_000)
    show(title, "casebook on 10,000", *medians([large, small], 7))
    show_memory(large, small)


def passing(cases, folder):
    ours = Command([CASEBOOK, "run"], folder)
    assert ours.output() == f"{cases} passed, 0 failed\n"
    return ours


def rows():
    """The same case as rows of one JSON file, and as a scenario file each."""

    def as_rows(cases):
        def fill(folder):
            data.write(folder / "scenarios/rows.json", json.dumps([{"in": "b 0", "out": "8 8"}] * cases, indent=2))
            keys = "for_each_row = 'rows.json'\ninput = '{in}'\nexpected = '{out}'\n"
            data.write(folder / "scenarios/rows.toml", f"problem = 'othello'\n{keys}")

        return passing(cases, prepared(f"rows-{cases}", fill))

    def fill_files(folder):
        for case in range(100_000):
            data.write(folder / f"scenarios/{case // 100}/{case}.toml", data.scenario("othello", "b 0\n", "8 8\n"))

    large, small, files = as_rows(100_000), as_rows(10_000), passing(100_000, prepared("rows-as-files", fill_files))
    time, tenth, as_files = medians([large, small, files], 11)
    show("100,000 rows", "as scenario files", time, as_files)
    show("", "casebook on 10,000", time, tenth)
    show_memory(large, small)


WORKLOADS = [fixtures, transcripts, for_each, rows, outcomes]
