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


def read_excuses(project: str, compiler: str) -> list[Excuse]:
    with EXCUSED.open() as file:
        return [Excuse(row["kinds"].split(), row["file"],
                       [range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1) for part in row["lines"].split()], row["reason"])
                for row in csv.DictReader(file, delimiter="\t") if row["project"] == project and row["compiler"] in (compiler, "any")]


def reason_for(excuses: list[Excuse], kind: str, line: Line) -> str:
    """Empty if there is none."""
    return next((excuse.reason for excuse in excuses
                 if kind in excuse.kinds and excuse.file == line[0] and any(line[1] in part for part in excuse.lines)), "")
