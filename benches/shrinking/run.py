#!/usr/bin/env python3
"""Measures how small the finds of `casebook stress` are: run.py CASEBOOK [PROBLEM]... [-- FLAG...]

Each problem is searched with its validator and without. It exits with 1 if a checked find
is invalid or does not fail, or has more than twice the tokens of the smallest.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
import problems


def tokens(text):
    """A number is one token, and so is each letter of a word."""
    return len(re.findall(r"-?\d+|\S", text))


def is_valid_and_fails(problem, text):
    try:
        return problem.right(*problems.parsed(problem, text)) != problem.wrong(*problems.parsed(problem, text))
    except (AssertionError, IndexError, ValueError):
        return False


def search(casebook, name, flags, is_checked):
    """The saved input, the generator's own if it was kept, and the seconds that it took."""

    def command(role):
        # Under -O, assertions are skipped. So only the validator checks, as in a real contest.
        options = "-S" if role == "validate" else "-SO"
        return shlex.join([sys.executable, options, problems.__file__, name, role])

    roles = {"--program": "wrong", "--reference": "right", "--generator": "generate"}
    roles.update({"--validator": "validate"} if is_checked else {})
    with tempfile.TemporaryDirectory() as folder:
        words = [casebook, "stress", "--seed", "1", "--save", "found", *flags]
        words += [word for flag, role in roles.items() for word in (flag, command(role))]
        started, environment = time.perf_counter(), {**os.environ, "CASEBOOK_CACHE_DIR": folder}
        run = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        assert run.returncode == 1, run.stdout + run.stderr
        scenario = next(Path(folder).glob("found/*.toml")).read_text()
        block, line = re.search(r"^input = (?:'''\n(.*?)'''|(\".*?\")$)", scenario, re.M | re.S).groups()
        saved = block or json.loads(line)
        original = [path.read_text() for path in Path(folder).glob("finds/*.in")]
        return saved, (original or [saved])[0], seconds


def main(casebook, *words):
    names, flags = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])
    print("| Problem | Shape | Generated | Smallest | With a validator | Seconds | Without one |")
    is_sound = True
    for name in names or problems.PROBLEMS:
        problem = problems.PROBLEMS[name]
        assert is_valid_and_fails(problem, problem.smallest), name
        found, _, seconds = search(os.path.abspath(casebook), name, flags, is_checked=True)
        unchecked, generated, _ = search(os.path.abspath(casebook), name, flags, is_checked=False)
        size = lambda text: f"{tokens(text)}{'' if is_valid_and_fails(problem, text) else ', invalid'}"
        cells = [name, problem.shape, size(generated), size(problem.smallest), size(found), f"{seconds:.1f}", size(unchecked)]
        print("|", " | ".join(cells), "|", flush=True)
        is_sound &= all(is_valid_and_fails(problem, text) for text in [found, generated])
        is_sound &= tokens(found) <= 2 * tokens(problem.smallest)
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
