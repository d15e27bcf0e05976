"""The rows of excused.tsv: lines on which the line table, or valgrind, is at fault and the report is not."""

import csv
from dataclasses import dataclass
from pathlib import Path

from truth import Line

EXCUSED = Path(__file__).with_name("excused.tsv")


@dataclass(frozen=True)
class Excuse:
    kinds: list[str]
    file: str
    lines: list[range]
    reason: str


def read_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def read_excuses(project: str, compiler: str) -> list[Excuse]:
    with EXCUSED.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [Excuse(row["kinds"].split(), row["file"], [read_range(part) for part in row["lines"].split()], row["reason"])
            for row in rows if row["project"] == project and row["compiler"] in (compiler, "any")]


def reason_for(excuses: list[Excuse], kind: str, line: Line) -> str:
    """Empty if there is none."""
    return next((excuse.reason for excuse in excuses
                 if kind in excuse.kinds and excuse.file == line[0] and any(line[1] in part for part in excuse.lines)), "")
