#!/usr/bin/env python3
"""Draws the performance chart from the benchmarks' CSV files.

A bar is the geometric mean of peer_us / ours_us over a family of work, and its line spans the
family's rows. Files that do not exist, as those of a skipped benchmark, are left out.
"""

import argparse
import csv
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator

SKIP = 77
SIZE_COLOURS = {"1080p": "#2a6fbb", "4K": "#e08a1e"}
NPP_FAMILY = re.compile(r"npp[is](Norm_L2|[A-Za-z]+)_")
TITLES = {
    "four together": "Sum + L2 + error + histogram",
    "four together x32": "The same, batch of 32",
}
YARDSTICKS = {"whole frame", "no message", "bare write"}
TICKS = [0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000]

# Ratios by label and size.
Ratios = dict[str, dict[str, list[float]]]


def read_ratios(paths: list[Path]) -> Ratios:
    ratios: Ratios = defaultdict(lambda: defaultdict(list))
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file)
            for row in rows:
                try:
                    add_row(ratios, row)
                except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
                    sys.exit(f"{path}:{rows.line_num}: not a benchmark row: {error!r}")
    return ratios


def add_row(ratios: Ratios, row: dict[str, str]) -> None:
    ratio = float(row["peer_us"]) / float(row["ours_us"])
    # What a feature costs beside the same work without it is no race with a peer.
    if row["size"] not in SIZE_COLOURS or row["peer"] in YARDSTICKS:
        return
    family = NPP_FAMILY.match(row["work"])
    names = ["All functions", family[1]] if family else [TITLES.get(row["work"], row["work"])]
    for name in names:
        ratios[f"{name}, against {row['peer']}"][row["size"]].append(ratio)


def draw(ratios: Ratios, title: str) -> Figure:
    figure = Figure(
        figsize=(9, 1.3 + 0.48 * len(ratios)),
        dpi=120,
        layout=ConstrainedLayoutEngine(w_pad=0.15, h_pad=0.12),
    )
    axes = figure.subplots()
    bars = {}
    for position, sizes in enumerate(ratios.values()):
        present = [size for size in SIZE_COLOURS if size in sizes]
        for index, size in enumerate(present):
            y = position + 0.38 * (index - (len(present) - 1) / 2)
            mean, low, high = geometric_mean(sizes[size]), min(sizes[size]), max(sizes[size])
            bars[size] = axes.barh(y, mean - 1, height=0.34, left=1, color=SIZE_COLOURS[size])
            axes.plot([low, high], [y, y], color="#333333", linewidth=0.7)
            place = axes.get_yaxis_transform()
            axes.text(1.06, y, f"{mean:.1f}x", transform=place, ha="right", va="center", size=9)

    axes.set_xscale("log")
    left, right = axes.get_xlim()
    ticks = [tick for tick in TICKS if left <= tick <= right]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yticks(range(len(ratios)), list(ratios), parse_math=False)
    axes.set_ylim(len(ratios) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.axvline(1, color="#333333", linewidth=1)
    axes.grid(axis="x", color="#dddddd")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    axes.set_xlabel("Times as fast (bar: geometric mean; line: worst to best)")
    figure.suptitle(title, weight="bold", parse_math=False)
    axes.legend(
        bars.values(),
        bars,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        frameon=False,
        borderpad=0,
    )
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, metavar="FILE.csv")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE.png")
    parser.add_argument("--title", default="gst-nppstats")
    arguments = parser.parse_args()
    for missing in (path for path in arguments.tables if not path.exists()):
        print(f"{missing} does not exist, and is left out", file=sys.stderr)
    ratios = read_ratios([path for path in arguments.tables if path.exists()])
    if not ratios:
        print("There are no 1080p or 4K rows to draw", file=sys.stderr)
        return SKIP
    draw(ratios, arguments.title).savefig(arguments.output)
    return 0


if __name__ == "__main__":
    sys.exit(main())
