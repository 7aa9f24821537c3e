#!/usr/bin/env python3
"""Draws the halo's times and the heat step's gain, from the launches of ./dev bench, as SVG.

Usage: chart.py LAUNCHES.json
"""

import json
import math
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Curves = dict[str, dict[int, float]]

COLOURS = ["#c2410c", "#1d4ed8", "#0f766e", "#7e22ce", "#6b7280"]
WIDTH, HEIGHT, TOP = 330, 250, 44


def tables(text: str, title: str) -> Iterator[Any]:
    while text.strip():
        launch, end = json.JSONDecoder().raw_decode(text.lstrip())
        text = text.lstrip()[end:]
        yield from (table for table in launch["tables"] if table["title"] == title)


def times(text: str, title: str) -> Curves:
    """For each contender and side: the geometric mean over its cases of the median of the launches."""
    found: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for table in tables(text, title):
        for row in table["rows"]:
            for column, value in zip(table["columns"], row["values"], strict=True):
                found[column, int(row["case"].split("^")[0])][row["case"]].append(value)
    if not found:
        sys.exit(f'chart.py: the launches have no table "{title}"; run ./dev bench halo steps')
    curves: Curves = defaultdict(dict)
    for (column, side), cases in found.items():
        curves[column][side] = statistics.geometric_mean(map(statistics.median, cases.values()))
    return curves


def panel(left: int, title: str, curves: Curves, ticks: list[float]) -> Iterator[str]:
    """Each contender's time over Haloport's, on logarithmic axes."""
    ours = curves["Haloport"]

    def x(side: int) -> float:
        return left + WIDTH * math.log(side / min(ours), max(ours) / min(ours))

    def y(ratio: float) -> float:
        return TOP + HEIGHT * (1 - math.log(ratio / ticks[0], ticks[-1] / ticks[0]))

    yield f'<text x="{left}" y="24" font-weight="bold">{title}</text>'
    for tick in ticks:
        yield f'<path d="M{left} {y(tick):.1f}h{WIDTH}" stroke="#ddd"/>'
        yield f'<text x="{left - 8}" y="{y(tick) + 4:.1f}" text-anchor="end">{tick:g}x</text>'
    for side in ours:
        yield f'<text x="{x(side):.1f}" y="{TOP + HEIGHT + 20}" text-anchor="middle">{side}&#179;</text>'
    for number, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        points = " ".join(f"{x(side):.1f},{y(time / ours[side]):.1f}" for side, time in curve.items())
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
        place = f'x="{left + number % 2 * 150}" y="{TOP + HEIGHT + 46 + number // 2 * 18}"'
        yield f'<text {place} fill="{colour}">&#9632; {name}</text>'


def main(path: str) -> None:
    text = Path(path).read_text()
    font = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="830" height="392" {font}>')
    print('<rect width="100%" height="100%" fill="white"/>')
    print(
        *panel(
            50,
            "A halo: time over Haloport's, by cells a rank",
            times(text, "halo on a node"),
            [0.5, 1, 2, 4, 8, 16, 32],
        ),
        sep="\n",
    )
    print(
        *panel(470, "A whole heat step: the same", times(text, "heat step"), [0.8, 1, 1.25, 1.5, 2, 2.5]),
        sep="\n",
    )
    print("</svg>")


if __name__ == "__main__":
    main(sys.argv[1])
