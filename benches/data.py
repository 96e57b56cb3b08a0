"""Makes the benchmark's data, the same every time."""

import random

KINDS = ["king", "queen", "rook", "bishop", "knight", "pawn"]
SQUARES = [(x, y) for x in range(1, 9) for y in range(1, 9)]


def scenario(problem, text, expected):
    return f"problem = \"{problem}\"\ninput = '''\n{text}'''\nexpected = '''\n{expected}'''\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def othello_suite(folder, cases):
    """The statement's samples, over and over, in 100 folders."""
    samples = [("a 1 5 6\n", "4 1\n"), ("b 0\n", "8 8\n"), ("c 3 1 7 2 2 2 1\n", "22 13\n")]
    for case in range(cases):
        path = folder / f"scenarios/{case % 100}/case-{case}.toml"
        write(path, scenario("othello", *samples[case % 3]))


def sum_suites(folder, cases):
    """The same cases for casebook and for trycmd."""
    for case in range(cases):
        text, answer = f"{case} {3 * case}\n", f"{4 * case}\n"
        write(folder / f"scenarios/{case}.toml", scenario("sum", text, answer))
        trycmd = f"bin.name = 'sum'\nstdin = '''\n{text}'''\nstdout = '''\n{answer}'''\n"
        write(folder / f"trycmd/{case}.toml", trycmd)


def wormhole(rows, columns, flips):
    """A plain grid, and random flips of which half undo an earlier one."""
    rng, made = random.Random(1), []
    lines = [f"{rows} {columns} {flips}\n"] + ["B" * columns + "\n"] * rows
    for _ in range(flips):
        if made and rng.random() < 0.5:
            lines.append(made.pop())
        else:
            made.append(f"{1 + int(rng.random() * rows)} {1 + int(rng.random() * columns)}\n")
            lines.append(made[-1])
    return "".join(lines)


def achess(tests):
    rng, lines = random.Random(2), [f"{tests}\n"]
    for _ in range(tests):
        lines.append("64 64\n")
        lines += ["%d %d %s\n" % (*rng.choice(SQUARES), rng.choice(KINDS)) for _ in range(64)]
        lines += ["%d %d\n" % square for square in rng.sample(SQUARES, 64)]
    return "".join(lines)


def spoil(answer, share):
    """The answer with a share of its lines changed."""
    rng = random.Random(3)
    return "".join(f"{int(line) + (rng.random() < share)}\n" for line in answer.splitlines())
