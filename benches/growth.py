"""Shows time and memory at one size and at ten times that size, where they could grow too fast."""

import data
from measure import Command, medians
from workspace import CASEBOOK, prepared, show, show_memory


def tenfold(work, size, fill, words, exit_code, before=lambda folder, size: None):
    """`fill` makes the data of a size, and `words` gives casebook's arguments for it."""

    def command(size):
        folder = prepared(f"{work.replace(' ', '-')}-{size}", lambda folder: fill(folder, size))
        return Command([CASEBOOK, "run", *words(size)], folder, exit_code, before=lambda: before(folder, size))

    large, small = command(10 * size), command(size)
    show(f"{10 * size:,} {work}", f"casebook on {size:,}", *medians([large, small], 3))
    show_memory(large, small)


def wrong_files():
    def plain(folder, size):
        data.write(folder / "big.in", "1 2\n" * (size // 4))

    def unquoted(folder, size):
        data.write(folder / "scenarios/a.toml", "problem = 'othello'\ninput =\n" + "1 2\n" * (size // 4))

    tenfold("bytes of no TOML", 4_000_000, plain, lambda _: ["big.in"], 2)
    tenfold("bytes with no quotes", 4_000_000, unquoted, lambda _: [], 2)


def many_cases():
    def tables(folder, size):
        data.write(folder / "a.toml", "problem = 'othello'\n" + "[[case]]\ninput = 'b 0'\nexpected = '8 8'\n" * size)

    def side_files(folder, size):
        cases = (f"[[case]]\ninput = 'b 0'\nexpected_file = '{case}.out'\n" for case in range(size))
        data.write(folder / "a.toml", "problem = 'othello'\n" + "".join(cases))

    def spoil(folder, size):
        for case in range(size):
            data.write(folder / f"{case}.out", "wrong\n")

    tenfold("side files blessed", 300, side_files, lambda _: ["a.toml", "--bless"], 0, before=spoil)
    tenfold("cases named", 2_000, tables, lambda size: [f"a.toml::{case + 1}" for case in range(size)], 0)
    tenfold("case tables", 100_000, tables, lambda _: ["a.toml"], 0)


def large_differences():
    def texts(separator, keys):
        def fill(folder, size):
            actual = "".join(f"{number % 10**5:05}\n" for number in range(size // 6))
            data.write(folder / "actual", actual.replace("\n", separator))
            data.write(folder / "expected", data.spoil(actual, 0.3).replace("\n", separator))
            data.write(folder / "a.toml", f"problem = 'p'\ninput_file = 'actual'\nexpected_file = 'expected'\n{keys}")

        return fill

    words = ["a.toml", "--program", "cat"]
    tenfold("bytes in a full diff", 1_000_000, texts("\n", ""), lambda _: [*words, "--full-diff"], 1)
    tenfold("bytes in one line", 3_000_000, texts(" ", "compare = 'tokens'"), lambda _: words, 1)


def costly_expectations():
    def through_cat(folder, actual, expected, compare):
        data.write(folder / "actual", actual)
        data.write(folder / "expected", expected)
        keys = f"input_file = 'actual'\nexpected_file = 'expected'\ncompare = '{compare}'"
        data.write(folder / "a.toml", f"problem = 'p'\n{keys}")

    def deep_json(folder, size):
        start = "[" * 400 + "".join(f"{number % 10**5}," for number in range(size - 1))
        through_cat(folder, start + "1" + "]" * 400, start + "2" + "]" * 400, "json")

    def long_pattern(folder, size):
        through_cat(folder, "ax\n" * size, "...\n" + "a[..]\n" * (size // 2) + "b\n...\n", "pattern")

    def removed_paths(folder, size):
        paths = [f"d/{number}" for number in range(size)]
        files = "".join(f"'{path}' = ''\n" for path in paths)
        keys = f"expected_files = {{}}\nexpected_removed = {paths}"
        data.write(folder / "a.toml", f"problem = 'p'\n{keys}\n[files]\n{files}")

    def words(program):
        return lambda _: ["a.toml", "--program", program]

    tenfold("numbers in deep JSON", 200_000, deep_json, words("cat"), 1)
    tenfold("lines against a pattern", 50_000, long_pattern, words("cat"), 1)
    tenfold("paths removed", 2_000, removed_paths, words("find d -type f -delete"), 0)


WORKLOADS = [wrong_files, many_cases, large_differences, costly_expectations]
