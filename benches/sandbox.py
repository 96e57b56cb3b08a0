"""What the sandbox costs: each workload confined, against the same under `--no-sandbox`."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import data
from marking import PROBLEMS, judge, write_download, write_homework
from measure import Command, medians
from workspace import CASEBOOK, PEERS, ROUNDS, prepared, show

from contest import empty_cache, solution, write_tests

SUM = '#include <stdio.h>\nint main(void) { long a, b; scanf("%ld %ld", &a, &b); printf("%ld\\n", a + b); }\n'


def compare(work: str, confined: Command, rounds: int) -> None:
    free = replace(confined, words=[*confined.words, "--no-sandbox"])
    show(work, "--no-sandbox", *medians([confined, free], rounds))


def confined_cases() -> None:
    def fill(folder: Path) -> None:
        data.write(folder / "sum.c", SUM)
        for number in range(1000):
            data.write(folder / f"tests/{number}.in", f"{number} 7\n")
            data.write(folder / f"tests/{number}.ans", f"{number + 7}\n")

    confined = Command([CASEBOOK, "judge", "sum.c", "--tests", "tests"], prepared("confined-cases", fill))
    assert "1000 passed" in confined.output()
    compare("1,000 cases, confined", confined, ROUNDS)


def confined_scenarios() -> None:
    folder = prepared("sum", lambda folder: data.sum_suites(folder, 1000))
    shutil.copy(PEERS / "sum", folder)
    free = Command([CASEBOOK, "run", "--program", "./sum"], folder)
    confined = replace(free, words=[*free.words, "--sandbox"])
    assert "1000 passed" in confined.output()
    show("1,000 scenarios, confined", "no --sandbox", *medians([confined, free], ROUNDS))


def confined_class() -> None:
    students = 40

    def fill(folder: Path) -> None:
        write_homework(folder)
        write_download(folder / "class.zip", students, lambda student, at: solution(student * len(PROBLEMS) + at))

    folder = prepared("confined-class", fill)
    assert judge(folder, "class.zip").output().count(",pass,15,15,") == students
    compare("A class, builds cached, confined", judge(folder, "class.zip"), 7)
    compare("A class, empty cache, confined", judge(folder, "class.zip", before=empty_cache), 3)


def confined_edit() -> None:
    folder, versions = prepared("edit", lambda folder: write_tests(folder, 5)), itertools.count()

    def edit() -> None:
        data.write(folder / "a.cpp", solution(next(versions)))

    confined = Command([CASEBOOK, "judge", "a.cpp"], folder, before=edit)
    # By the end of these builds, the header has been precompiled.
    empty_cache()
    for _ in range(5):
        confined.seconds()
    compare("Edit to verdict, confined", confined, ROUNDS)


WORKLOADS = [confined_cases, confined_scenarios, confined_class, confined_edit]
