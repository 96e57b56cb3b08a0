#!/usr/bin/env python3
"""Draws the README's picture from a real failure: docs/picture.py CASEBOOK > docs/failure.svg"""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCENARIO = """problem = "wormhole"
input = '''
2 3 1
BBB
OOO
1 1
'''
expected = '''
2
0
'''
"""
PLAIN, BACKGROUND = "#d8dee9", "#1e222a"
COLOURS = {31: "#f47067", 32: "#6bc46d", 33: "#daaa3f", 36: "#56d4dd"}
COLUMN, ROW, MARGIN = 8.4, 19, 16


def report(casebook):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "scenarios").mkdir()
        (Path(folder) / "scenarios/two-stripes.toml").write_text(SCENARIO)
        # It is started by its name, as the report repeats the command that started it.
        words = ["casebook", "run", "--color", "always"]
        environment = {"PATH": os.path.dirname(os.path.abspath(casebook)), "CASEBOOK_CACHE_DIR": folder}
        return subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8").stdout


def draw_line(line, top):
    """Every piece is placed by its column, so that the layout holds in any monospaced font."""
    codes, column = set(), 0
    for code, text in re.findall(r"\x1b\[(\d*)m|([^\x1b]+)", line):
        if not text:
            codes = codes | {int(code)} if code not in ("", "0") else set()
            continue
        colour = next((COLOURS[code] for code in codes if code in COLOURS), PLAIN)
        left, width = MARGIN + column * COLUMN, len(text) * COLUMN
        if 7 in codes:
            yield f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{ROW}" fill="{colour}"/>'
            colour = BACKGROUND
        style = ' font-weight="bold"' * (1 in codes) + ' opacity="0.6"' * (2 in codes)
        if text.strip():
            yield f'<text x="{left:.1f}" y="{top + 14}" fill="{colour}" xml:space="preserve"{style}>{html.escape(text)}</text>'
        column += len(text)


lines = ["$ casebook run", *report(sys.argv[1]).splitlines()]
columns = max(len(re.sub(r"\x1b\[\d*m", "", line)) for line in lines)
size = f'width="{columns * COLUMN + 2 * MARGIN:.0f}" height="{len(lines) * ROW + 2 * MARGIN}"'
print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="DejaVu Sans Mono, Menlo, monospace" font-size="14">')
print(f'<rect {size} rx="8" fill="{BACKGROUND}"/>')
for number, line in enumerate(lines):
    print(*draw_line(line, MARGIN + number * ROW), sep="")
print("</svg>")
