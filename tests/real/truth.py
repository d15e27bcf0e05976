"""Which lines have instructions and which of them ran, by valgrind, and how a report differs from that."""

import functools
import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

Line = tuple[str, int]  # a path from the top of the tree, and a number

# What is left of a line that does nothing of its own, once its comment and punctuation are gone.
BARE_WORDS = re.compile(r"(else|do|for|try|break|('\w+: *)?loop|unsafe|default *:|case\b.*:|catch\b.*|#.*)?")
COMMENT_OR_PUNCTUATION = re.compile(r"//.*|/\*.*|[][(){};,]")


@dataclass(frozen=True)
class Verdict:
    judged: int
    false: list[Line]  # shown as run, though none of its instructions ran
    hidden: list[Line]  # shown as missed, though it ran
    absent: list[Line]  # has instructions, is not a function's head, and is left out
    uncertain: list[Line]  # marked so by the report, and none of the above


@functools.cache
def from_top(top: Path, path: str) -> str:
    return os.path.relpath(os.path.realpath(top / path), top)


@functools.cache
def source_lines(path: Path) -> list[str]:
    return path.read_text(errors="replace").split("\n") if path.is_file() else []


def text_of(top: Path, line: Line) -> str:
    return "".join(source_lines(top / line[0])[line[1] - 1:line[1]]).strip()


def is_statement(top: Path, line: Line) -> bool:
    words = COMMENT_OR_PUNCTUATION.sub(" ", text_of(top, line)).strip()
    return not line[0].startswith("../") and not BARE_WORDS.fullmatch(words)


def is_program(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.X_OK) or ".so" in path.suffixes:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def put_under_valgrind(top: Path, traces: Path) -> None:
    """Replaces each program with a script, so that any test runner will do and is not itself slowed."""
    traces.mkdir()
    options = ["-q", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no", f"--log-file={traces}/log",
               f"--callgrind-out-file={traces}/%p.trace"]
    for program in [path for path in top.rglob("*") if is_program(path)]:
        status = program.stat()
        moved = program.rename(f"{program}.real")
        program.write_text(f'#!/bin/sh\nexec valgrind {shlex.join([*options, str(moved)])} "$@"\n')
        program.chmod(status.st_mode)
        os.utime(program, ns=(status.st_atime_ns, status.st_mtime_ns))  # or it would be built again


def read_traces(top: Path, traces: Path) -> tuple[set[Line], set[str]]:
    """The lines that ran, and the modules that were loaded. `fl` names a function's file, `fi` and `fe` an inlined one."""
    lines, modules = set(), set()
    for trace in traces.glob("*.trace"):
        functions_file = file = ""
        for row in trace.read_text(errors="replace").splitlines():
            kind, _, name = row.partition("=")
            if row[:1].isdigit():
                lines.add((file, int(row.split()[0])))
            elif kind == "ob":
                modules.add(from_top(top, name))
            elif kind == "fl":
                functions_file = file = from_top(top, name)
            elif kind in ("fi", "fe"):
                file = from_top(top, name)
            elif kind == "fn":
                file = functions_file
    return lines, modules


def lines_with_instructions(top: Path, module: str) -> tuple[set[Line], set[Line]]:
    """All of them, and those at which a function starts."""
    listing = subprocess.run(["llvm-objdump-22", "--disassemble", "--line-numbers", "--no-show-raw-insn", top / module],
                             check=True, capture_output=True, text=True, errors="replace").stdout
    lines, heads = set(), set()
    for function in listing.split("\n\n"):
        found = [(from_top(top, path), int(number)) for path, number in re.findall(r"^; (/.*):(\d+)$", function, re.MULTILINE)]
        lines.update(found)
        heads.update(found[:1])
    return lines, heads


def read_lcov(top: Path, report: Path) -> dict[Line, int]:
    counts, file = {}, ""
    for row in report.read_text(errors="replace").splitlines():
        kind, _, fields = row.partition(":")
        if kind == "SF":
            file = from_top(top, fields)
        elif kind == "DA":
            number, count = fields.split(",")[:2]
            counts[file, int(number)] = int(count)
    return counts


def read_uncertain(top: Path, report: Path) -> set[Line]:
    return {(from_top(top, file["path"]), number) for file in json.loads(report.read_text(errors="replace"))["files"]
            for first, last in file["uncertain_lines"] for number in range(first, last + 1)}


def judge(top: Path, traces: Path, counts: dict[Line, int], uncertain: set[Line]) -> Verdict:
    ran, modules = read_traces(top, traces)
    code: set[Line] = set()
    heads: set[Line] = set()
    for module in modules:
        if not module.startswith("../") and (top / module).is_file():
            lines, starts = lines_with_instructions(top, module)
            code |= lines
            heads |= starts
    statements = sorted(line for line in code if is_statement(top, line))
    return Verdict(judged=len(statements),
                   false=[line for line in statements if counts.get(line, 0) > 0 and line not in ran],
                   hidden=[line for line in statements if counts.get(line) == 0 and line in ran and line not in uncertain],
                   absent=[line for line in statements if line not in counts and line not in heads],
                   uncertain=sorted(uncertain & counts.keys()))
