#!/usr/bin/env python3
"""Runs `haloport plan` on a list of cases, recounts each cost, and prints it with the time and the memory.

A case has "ranks", "periodic" and "machine", and may have the costs of other mappers beside them.
"""

import argparse
import json
import math
import multiprocessing
import os
import pathlib
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]


def extents(text: str) -> list[int]:
    return [int(extent) for extent in text.split("x")]


def read_machine(spec: str) -> tuple[list[int], Callable[[int, int], int]]:
    """The slots of each node, and the hops between two nodes."""
    kind, body = spec.split(":")
    if kind == "cluster":
        runs = map(extents, body.split("+"))
        return [slots for nodes, slots in runs for _ in range(nodes)], lambda a, b: 1
    box, _, each = body.partition("/")
    shape = extents(box)

    def hops(a: int, b: int) -> int:
        total = 0
        for extent in reversed(shape):
            direct = abs(a % extent - b % extent)
            total += min(direct, extent - direct) if kind == "torus" else direct
            a, b = a // extent, b // extent
        return total

    return [int(each or 1)] * math.prod(shape), hops


def recount(case: Record, nodes: list[int]) -> int:
    slots, hops = read_machine(case["machine"])
    if any(held > slots[node] for node, held in Counter(nodes).items()):
        raise ValueError(f"{case}: a node is overfull")
    cost, stride = 0, math.prod(extents(case["ranks"]))
    for extent in extents(case["ranks"]):
        stride //= extent
        for rank, node in enumerate(nodes):
            last = rank // stride % extent == extent - 1
            other = nodes[rank + (1 - extent if last else 1) * stride]
            if other != node and (case["periodic"] or not last):
                cost += hops(node, other)
    return cost


def plan(command: str, case: Record, options: list[str]) -> tuple[Record, float, float]:
    """The checked plan without its lists of ranks, and the seconds and the MiB that it took."""
    words = [command, "plan", "--json", "--ranks", case["ranks"], *options]
    words += ["--machine", case["machine"], "--periodic", str(int(case["periodic"]))]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise ValueError(f"{case}: haloport plan failed")
    seconds = time.perf_counter() - start
    found = json.loads(text)
    cost = recount(case, found.pop("node_of_rank"))
    if cost != found["chosen"]["cost"]:
        raise ValueError(f"{case}: the cost is {cost}, not {found['chosen']['cost']}")
    del found["slot_of_rank"]
    return found, seconds, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("haloport")
    parser.add_argument("cases", type=pathlib.Path)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for haloport plan")
    arguments = parser.parse_args()
    ratios: dict[str, list[float]] = {}
    for case in json.loads(arguments.cases.read_text())["cases"]:
        # A child's peak memory starts at its parent's, so each case gets a fresh parent.
        with multiprocessing.Pool(1) as fresh:
            found, seconds, memory = fresh.apply(plan, (arguments.haloport, case, arguments.options))
        cost = found["chosen"]["cost"]
        others = {"default": found["default"]["cost"], "bound": found["lower_bound"]}
        others.update({k: v for k, v in case.items() if type(v) is int})
        for name, other in others.items():
            ratios.setdefault(name, []).append(cost / other)
        print(
            f"{case['ranks']:>12} {case['machine']:<28} {seconds:5.2f} s {memory:4.0f} MiB",
            f" cost {cost},",
            ", ".join(f"{name} {other}" for name, other in others.items()),
            f"({found['strategy']})",
            flush=True,
        )
    for name, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"cost / {name}: geometric mean {mean:.3f}, worst {max(values):.3f}")


if __name__ == "__main__":
    main()
