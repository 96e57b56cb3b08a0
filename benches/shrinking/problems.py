"""Wrong solutions for `casebook stress` to shrink: problems.py PROBLEM ROLE [SEED]

ROLE is generate, validate, right or wrong. Each problem has a smallest failing input, which was
worked out by reasoning, and its description gives the reason why nothing smaller fails. `read`
raises an exception on an input that breaks the problem's rules.
"""

import sys


class Input:
    def __init__(self, text):
        self.lines = [line.split() for line in reversed(text.splitlines())]

    def numbers(self, count, least, most):
        numbers = [int(word) for word in self.lines.pop()]
        assert len(numbers) == count and all(least <= number <= most for number in numbers)
        return numbers

    def size(self, least=1):
        return self.numbers(1, least, 1000)[0]

    def word(self, letters):
        (word,) = self.lines.pop()
        assert set(word) <= set(letters)
        return word


def text(*rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def array(values):
    return [len(values)], values


def distances(size, edges, start):
    """Bellman and Ford's method, on edges (a, b, length) that go both ways."""
    best = {start: 0}
    for _ in range(size):
        before = dict(best)
        for a, b, length in edges:
            for here, there in [(a, b), (b, a)]:
                if here in best and best[here] + length < best.get(there, 10**9):
                    best[there] = best[here] + length
        if best == before:
            break
    return best


def random_tree(rng, size):
    labels = rng.sample(range(1, size + 1), size)
    return [(labels[at], labels[rng.randrange(at)]) for at in range(1, size)]


def is_simple(edges):
    return len({frozenset(edge[:2]) for edge in edges if edge[0] != edge[1]}) == len(edges)


class BestRun:
    """The greatest sum of a run. The fault starts afresh after two negative numbers in a row,
    which matters only if there is a positive number on each side of them."""

    shape, smallest = "array", "4\n3 -1 -1 3\n"

    def generate(rng):
        return text(*array([rng.randint(-100, 100) for _ in range(rng.randint(50, 100))]))

    def read(given):
        return (given.numbers(given.size(), -100, 100),)

    def right(values):
        return max(sum(values[start:end]) for end in range(len(values) + 1) for start in range(end + 1))

    def wrong(values):
        best = total = last = 0
        for value in values:
            total = 0 if value < 0 and last < 0 else max(0, total + value)
            best, last = max(best, total), value
        return best


class Rising:
    """The longest strictly rising subsequence. The fault allows equal values, and that takes two."""

    shape, smallest = "array", "2\n1 1\n"

    def generate(rng):
        return text(*array([rng.randint(1, 100) for _ in range(rng.randint(50, 100))]))

    def read(given):
        return (given.numbers(given.size(), 1, 100),)

    def right(values, step=1):
        lengths = []
        for value in values:
            earlier = [length for other, length in zip(values, lengths) if other + step <= value]
            lengths.append(1 + max(earlier, default=0))
        return max(lengths)

    def wrong(values):
        return Rising.right(values, step=0)


class WidestGap:
    """The widest gap in a sorted array of at least two numbers. The fault misses the last gap."""

    shape, smallest = "sorted array", "2\n1 2\n"

    def generate(rng):
        return text(*array(sorted(rng.randint(1, 10**6) for _ in range(rng.randint(50, 100)))))

    def read(given):
        values = given.numbers(given.size(least=2), 1, 10**6)
        assert values == sorted(values)
        return (values,)

    def right(values):
        return max((b - a for a, b in zip(values, values[1:])), default=0)

    def wrong(values):
        return WidestGap.right(values[:-1])


class Swaps:
    """The fewest swaps that sort a permutation. The fault has each swap place two numbers. Up to
    three numbers there is only one cycle to undo, and half its length rounded up is right."""

    shape, smallest = "permutation", "4\n2 3 4 1\n"

    def generate(rng):
        size = rng.randint(50, 100)
        return text(*array(rng.sample(range(1, size + 1), size)))

    def read(given):
        size = given.size()
        values = given.numbers(size, 1, size)
        assert len(set(values)) == size
        return (values,)

    def right(values):
        swaps = 0
        for at in range(len(values)):
            other = values.index(at + 1)
            values[at], values[other] = values[other], values[at]
            swaps += other != at
        return swaps

    def wrong(values):
        return (sum(value != at for at, value in enumerate(values, 1)) + 1) // 2


class Meetings:
    """The most intervals that do not overlap. The fault takes them by their starts, which loses
    only if one interval shuts out two others."""

    shape, smallest = "pairs", "3\n1 4\n2 3\n3 4\n"

    def generate(rng):
        size = rng.randint(50, 100)
        return text([size], *(sorted(rng.sample(range(1, 1001), 2)) for _ in range(size)))

    def read(given):
        intervals = [given.numbers(2, 1, 1000) for _ in range(given.size())]
        assert all(start < end for start, end in intervals)
        return (intervals,)

    def right(intervals, by=1):
        count = free_from = 0
        for start, end in sorted(intervals, key=lambda interval: (interval[by], interval)):
            if start >= free_from:
                count, free_from = count + 1, end
        return count

    def wrong(intervals):
        return Meetings.right(intervals, by=0)


class Knapsack:
    """The greatest value within a weight. The fault is greedy, which is right for one item."""

    shape, smallest = "pairs", "2 2\n1 2\n2 3\n"

    def generate(rng):
        items = [(rng.randint(1, 100), rng.randint(1, 100)) for _ in range(rng.randint(50, 100))]
        return text([len(items), rng.randint(100, 500)], *items)

    def read(given):
        size, room = given.numbers(2, 1, 500)
        return room, [given.numbers(2, 1, 100) for _ in range(size)]

    def right(room, items):
        best = [0] * (room + 1)
        for weight, value in items:
            for left in range(room, weight - 1, -1):
                best[left] = max(best[left], best[left - weight] + value)
        return best[room]

    def wrong(room, items):
        total = 0
        for weight, value in sorted(items, key=lambda item: item[0] / item[1]):
            if weight <= room:
                room, total = room - weight, total + value
        return total


class Palindrome:
    """The longest palindrome in a word. The fault finds only odd ones, so it takes two letters."""

    shape, smallest = "string", "aa\n"

    def generate(rng):
        return "".join(rng.choices("abcde", k=rng.randint(50, 100))) + "\n"

    def read(given):
        return (given.word("abcde"),)

    def right(word, step=1):
        ends = range(len(word) + 1)
        parts = (word[start:end] for start in ends for end in ends[start + 1 :: step])
        return max(len(part) for part in parts if part == part[::-1])

    def wrong(word):
        return Palindrome.right(word, step=2)


class Brackets:
    """The longest balanced part. The fault counts every matched pair, which is too many only if
    a bracket without a match stands between two pairs."""

    shape, smallest = "string with its length", "5\n()(()\n"

    def generate(rng):
        size = rng.randint(50, 100)
        return text([size], ["".join(rng.choices("()", k=size))])

    def read(given):
        size, word = given.size(), given.word("()")
        assert len(word) == size
        return (word,)

    def right(word):
        best = 0
        for start in range(len(word)):
            depth = 0
            for length, bracket in enumerate(word[start:], 1):
                depth += 1 if bracket == "(" else -1
                if depth < 0:
                    break
                best = max(best, length if depth == 0 else 0)
        return best

    def wrong(word):
        rest = word
        while "()" in rest:
            rest = rest.replace("()", "")
        return len(word) - len(rest)


class Islands:
    """The number of islands. The fault spreads only down and right, which is enough in a single
    row or column."""

    shape, smallest = "grid of letters", "2 2\n.#\n##\n"

    def generate(rng):
        rows, columns = rng.randint(7, 10), rng.randint(8, 10)
        return text([rows, columns], *(["".join(rng.choices(".#", k=columns))] for _ in range(rows)))

    def read(given):
        rows, columns = given.numbers(2, 1, 100)
        grid = [given.word(".#") for _ in range(rows)]
        assert all(len(row) == columns for row in grid)
        return ({(y, x) for y in range(rows) for x in range(columns) if grid[y][x] == "#"},)

    def right(land, steps=((0, 1), (1, 0), (0, -1), (-1, 0))):
        count = 0
        while land:
            count, reached = count + 1, {min(land)}
            while reached:
                land -= reached
                reached = land & {(y + down, x + right) for y, x in reached for down, right in steps}
        return count

    def wrong(land):
        return Islands.right(land, steps=((0, 1), (1, 0)))


class CheapestPath:
    """The cheapest way down and right through a grid. The fault takes the cheaper next cell. In a
    line there is no choice, and in a square of four the one choice is all that differs."""

    shape, smallest = "grid of numbers", "2 3\n0 1 0\n0 2 0\n"

    def generate(rng):
        rows, columns = rng.randint(7, 10), rng.randint(8, 10)
        return text([rows, columns], *(rng.choices(range(100), k=columns) for _ in range(rows)))

    def read(given):
        rows, columns = given.numbers(2, 1, 100)
        grid = [given.numbers(columns, 0, 99) for _ in range(rows)]
        return ({(y, x): grid[y][x] for y in range(rows) for x in range(columns)},)

    def right(cost):
        for y, x in sorted(cost):
            cost[y, x] += min((cost[at] for at in [(y - 1, x), (y, x - 1)] if at in cost), default=0)
        return cost[max(cost)]

    def wrong(cost):
        y, x, total = 0, 0, cost[0, 0]
        while (y, x) != max(cost):
            y, x = min((at for at in [(y + 1, x), (y, x + 1)] if at in cost), key=cost.get)
            total += cost[y, x]
        return total


class Diameter:
    """The longest path in a tree. The fault takes the longest through vertex 1. A path that misses
    it is longer only with two edges on each side of where vertex 1 joins it: six vertices."""

    shape, smallest = "tree", "6\n1 2\n2 3\n3 4\n2 5\n5 6\n"

    def generate(rng):
        size = rng.randint(50, 100)
        return text([size], *random_tree(rng, size))

    def read(given):
        size = given.size()
        edges = [(*given.numbers(2, 1, size), 1) for _ in range(size - 1)]
        assert len(distances(size, edges, 1)) == size
        return size, edges

    def right(size, edges):
        depth = distances(size, edges, 1)
        return max(distances(size, edges, max(depth, key=depth.get)).values())

    def wrong(size, edges):
        rest = [edge for edge in edges if 1 not in edge[:2]]
        children = [a + b - 1 for a, b, _ in edges if 1 in (a, b)]
        return sum(sorted(1 + max(distances(size, rest, child).values()) for child in children)[-2:])


class ShortestPath:
    """The distance from the first vertex to the last, in a simple connected graph. The fault keeps
    the first distance that it finds, and a second way needs a cycle: three edges."""

    shape, smallest = "weighted graph", "3 3\n1 2 1\n2 3 1\n1 3 3\n"

    def generate(rng):
        size, count = rng.randint(20, 40), rng.randint(50, 100)
        edges = {frozenset(edge) for edge in random_tree(rng, size)}
        while len(edges) < count:
            edges.add(frozenset(rng.sample(range(1, size + 1), 2)))
        return text([size, count], *((*rng.sample(sorted(edge), 2), rng.randint(1, 100)) for edge in edges))

    def read(given):
        size, count = given.numbers(2, 1, 100)
        edges = [given.numbers(3, 1, 100) for _ in range(count)]
        assert is_simple(edges) and set(distances(size, edges, 1)) == set(range(1, size + 1))
        assert all(max(a, b) <= size for a, b, _ in edges)
        return size, edges

    def right(size, edges):
        return distances(size, edges, 1)[size]

    def wrong(size, edges):
        found, queue = {1: 0}, [1]
        for here in queue:
            for a, b, length in edges:
                if here in (a, b) and a + b - here not in found:
                    found[a + b - here] = found[here] + length
                    queue.append(a + b - here)
        return found[size]


class Components:
    """The components of a simple graph. The fault joins a vertex and not its root, which loses an
    earlier edge of that vertex: two edges."""

    shape, smallest = "graph", "3 2\n1 2\n1 3\n"

    def generate(rng):
        size, count = rng.randint(50, 100), rng.randint(50, 100)
        pairs = [(a, b) for b in range(1, size + 1) for a in range(1, b)]
        return text([size, count], *(rng.sample(pair, 2) for pair in rng.sample(pairs, count)))

    def read(given):
        size, count = given.numbers(2, 1, 100)
        edges = [given.numbers(2, 1, size) for _ in range(count)]
        assert is_simple(edges)
        return size, edges

    def right(size, edges, joins_roots=True):
        parent = {}

        def root(vertex):
            return root(parent[vertex]) if vertex in parent else vertex

        for a, b in edges:
            if root(a) != root(b):
                parent[root(a) if joins_roots else a] = root(b)
        return size - len(parent)

    def wrong(size, edges):
        return Components.right(size, edges, joins_roots=False)


class RangeSums:
    """`1 i v` sets a value and `2 l r` asks for a sum. The fault forgets what it has set, which
    shows after two changes of one value and a question: one value and three queries."""

    shape, smallest = "queries", "1 3\n1\n1 1 2\n1 1 2\n2 1 1\n"

    def generate(rng):
        size, count = rng.randint(50, 100), rng.randint(50, 100)
        change = lambda: (1, rng.randint(1, size), rng.randint(1, 1000))
        question = lambda: (2, *sorted(rng.choices(range(1, size + 1), k=2)))
        queries = [rng.choice([change, question])() for _ in range(count)]
        return text([size, count], rng.choices(range(1, 1001), k=size), *queries)

    def read(given):
        size, count = given.numbers(2, 1, 100)
        values, queries = given.numbers(size, 1, 1000), [given.numbers(3, 1, 1000) for _ in range(count)]
        assert all(a <= size if kind == 1 else kind == 2 and a <= b <= size for kind, a, b in queries)
        return values, queries

    def right(values, queries, remembers=True):
        answers, known = [], list(values)
        for kind, a, b in queries:
            if kind == 1:
                values[a - 1] += b - known[a - 1]
                known[a - 1] = b if remembers else known[a - 1]
            else:
                answers.append(sum(values[a - 1 : b]))
        return answers

    def wrong(values, queries):
        return RangeSums.right(values, queries, remembers=False)


class Distinct:
    """The number of distinct values in each test. The fault keeps its set between tests: two tests."""

    shape, smallest = "several tests", "2\n1\n1\n1\n2\n"

    def generate(rng):
        tests = [rng.choices(range(1, 101), k=rng.randint(10, 14)) for _ in range(rng.randint(5, 7))]
        return text([len(tests)], *(row for values in tests for row in array(values)))

    def read(given):
        return ([given.numbers(given.size(), 1, 100) for _ in range(given.size())],)

    def right(tests):
        return [len(set(values)) for values in tests]

    def wrong(tests):
        return [len(set().union(*tests[: at + 1])) for at in range(len(tests))]


PROBLEMS = {name: value for name, value in globals().items() if hasattr(value, "smallest")}


def parsed(problem, given):
    given = Input(given)
    parts = problem.read(given)
    assert not given.lines
    return parts


if __name__ == "__main__":
    problem, role = PROBLEMS[sys.argv[1]], sys.argv[2]
    if role == "generate":
        import random

        print(problem.generate(random.Random(int(sys.argv[3]))), end="")
    elif role == "validate":
        parsed(problem, sys.stdin.read())
    else:
        print(getattr(problem, role)(*problem.read(Input(sys.stdin.read()))))
