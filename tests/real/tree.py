"""A copy of a project's source, in which it is built and tested with one compiler."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from projects import Project

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "build/real-sources"
PATH = f"{ROOT}/build/test/src:/usr/bin:/bin:/usr/sbin:/sbin"
COMPILERS = {"clang": ("clang-22", "clang++-22"), "gcc": ("gcc-12", "g++-12")}
GCOV = "gcov-12"
GCOV_DUMP = "gcov-dump-12"
COMMAND_SECONDS = 1200

# Lines are judged without optimisation, and valgrind does not read all of DWARF 5.
FLAGS_FOR_JUDGING = "-O0 -gdwarf-4"


class Failure(Exception):
    """A project does not get what profcc promises."""


@dataclass(frozen=True)
class Completed:
    status: int
    output: str
    seconds: float


@dataclass(frozen=True)
class Results:
    completed: Completed
    outcomes: Counter[tuple[str, str]]  # by name and result


class Tree:
    def __init__(self, project: Project, compiler: str, path: Path, is_covered: bool, update: str = "") -> None:
        shutil.copytree(SOURCES / project.package, path, symlinks=True)
        self.project = project
        self.path = path
        c, cxx = COMPILERS[compiler]
        self.environment = {"PATH": PATH, "HOME": str(path.parent), "LC_ALL": "C.UTF-8", "CC": c, "CXX": cxx,
                            "RUSTFLAGS": f"-Clinker={c}"}
        if project.is_deterministic:
            self.environment.update(CFLAGS=FLAGS_FOR_JUDGING, CXXFLAGS=FLAGS_FOR_JUDGING)
        if is_covered:  # the README's recipe
            self.environment.update(CC=f"profcc {c}", CXX=f"profcc {cxx}", RUSTC_WORKSPACE_WRAPPER="profcc",
                                    PROFCC_CONTINUOUS="1")
        if update:  # a value for -fprofile-update
            for variable, prefix in ("CC", ""), ("CXX", ""), ("RUSTFLAGS", "-Clink-arg="):
                self.environment[variable] += f" {prefix}-fprofile-update={update}"

    def words(self, command: str) -> list[str]:
        return shlex.split(command.format_map({"CFLAGS": "", **self.environment}))

    def run(self, command: str) -> Completed:
        """The output goes to a file, since a daemon would hold a pipe open."""
        log = self.path.with_suffix(".log")
        start = time.perf_counter()
        with log.open("wb") as output:
            process = subprocess.Popen(self.words(command), cwd=self.path, env=self.environment, start_new_session=True,
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            status = process.wait(COMMAND_SECONDS)
        except subprocess.TimeoutExpired as timeout:
            raise Failure(f"{command} does not end, in {self.path}") from timeout
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        return Completed(status, log.read_text(errors="replace"), time.perf_counter() - start)

    def require(self, command: str) -> Completed:
        completed = self.run(command)
        if completed.status != 0:
            raise Failure(f"{command} ends with {completed.status}, in {self.path}:\n{completed.output[-3000:]}")
        return completed

    def build(self) -> float:
        return sum(self.require(command).seconds for command in self.project.build)

    def test(self, launcher: str = "") -> Results:
        completed = self.run(f"{launcher} {self.project.test}")
        found = re.finditer(self.project.outcomes, completed.output, re.MULTILINE)
        return Results(completed, Counter((match["name"], match["result"]) for match in found))
