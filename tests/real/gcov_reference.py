"""Compares a report with what gcov makes of the same files."""

import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Container
from pathlib import Path

Line = tuple[str, int]


class Counts:
    """Sums for each line, over all instances and units."""

    def __init__(self) -> None:
        self.lines: Counter[Line] = Counter()
        self.branches: Counter[Line] = Counter()
        self.calls: Counter[str] = Counter()  # by source


def read_report(lcov: str) -> Counts:
    counts, path = Counts(), ""
    for row in lcov.splitlines():
        kind, _, rest = row.partition(":")
        fields = rest.split(",")
        if kind == "SF":
            path = rest
        elif kind == "DA":
            counts.lines[path, int(fields[0])] = int(fields[1])
        elif kind == "BRDA":
            counts.branches[path, int(fields[0])] += int(fields[3])
        elif kind == "FNDA":
            counts.calls[path] += int(fields[0])
    return counts


def ask_gcov(gcov: str, files: list[Path]) -> defaultdict[bool, Counts]:
    """By whether they are of a deleting destructor, which the report leaves out where it only calls another."""
    counts: defaultdict[bool, Counts] = defaultdict(Counts)
    output = subprocess.run([gcov, "--json-format", "--stdout", "--branch-probabilities", *files], check=True,
                            capture_output=True, text=True, errors="replace").stdout
    for unit in map(json.loads, output.splitlines()):
        for source in unit["files"]:
            path = os.path.realpath(os.path.join(unit["current_working_directory"], source["file"]))
            for function in source["functions"]:
                counts[function["name"].endswith("D0Ev")].calls[path] += max(function["execution_count"], 0)
            for line in source["lines"]:
                own = counts[line.get("function_name", "").endswith("D0Ev")]
                own.lines[path, line["line_number"]] += max(line["count"], 0)
                own.branches[path, line["line_number"]] += sum(max(branch["count"], 0) for branch in line["branches"])
    return counts


def inlined_lines(gcov_dump: str, notes: Path) -> set[Line]:
    """The lines that a function of the unit has outside its own text."""
    dump = subprocess.run([gcov_dump, "--long", notes], check=True, capture_output=True, text=True, errors="replace").stdout
    lines: set[Line] = set()
    folder, home, extent = "", "", range(0)
    for row in dump.splitlines():
        if match := re.search(r":cwd: (.*)", row):
            folder = match[1]
        elif match := re.search(r":FUNCTION .*' (.*):(\d+):\d+-(\d+):\d+", row):
            home, extent = match[1], range(int(match[2]), int(match[3]) + 1)
        for file, numbers in re.findall(r"`([^']*)':([\d, ]+)", row):
            lines |= {(os.path.realpath(os.path.join(folder, file)), number) for number in map(int, re.findall(r"\d+", numbers))
                      if file != home or number not in extent}
    return lines


def differences(lcov: str, gcov: str, files: list[Path], inlined: Container[Line] = ()) -> tuple[int, list[str]]:
    """How many lines were compared, and each difference. The report is without markers and without corrections.

    A line that has been `inlined` may be 0 for gcov though it ran, since a copy that did not run hides the others.
    """
    ours, theirs = read_report(lcov), ask_gcov(gcov, files)
    plain, deleting = theirs[False], theirs[True]
    found = [f"{path} has {calls} calls, and {plain.calls[path]} by gcov" for path, calls in ours.calls.items()
             if not 0 <= calls - plain.calls[path] <= deleting.calls[path]]
    for line in sorted(ours.lines.keys() | {line for line in plain.lines if line[0] in ours.calls}):
        if line not in ours.lines or not (line in plain.lines or line in deleting.lines):
            found.append(f"{line} is a line only for {'the report' if line in ours.lines else 'gcov'}")
        elif line in inlined and not plain.lines[line]:
            continue
        elif not 0 <= ours.lines[line] - plain.lines[line] <= deleting.lines[line]:
            found.append(f"{line} has {ours.lines[line]}, and {plain.lines[line]} by gcov")
        elif ours.lines[line] and not 0 <= ours.branches[line] - plain.branches[line] <= deleting.branches[line]:
            found.append(f"{line} has branches of {ours.branches[line]}, and of {plain.branches[line]} by gcov")
    return len(ours.lines), found
