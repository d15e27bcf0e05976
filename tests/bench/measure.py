"""Ways to measure a command, and to print figures beside their targets."""

import os
import re
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable, Optional

Command = list[str]

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
PROFCC = str(ROOT / "build/release/src/profcc")
DATA = str(ROOT / "build/release/src/profcc-data")
CLANG = "clang-22"
GCC = "gcc-12"

# Each program's argument for counting instructions, and for timing.
WORKLOADS = {"interpreter": ("25", "33"), "kernel": ("3", "40")}


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def instructions(command: Command) -> int:
    log = subprocess.run(["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", *command],
                         check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"Collected : (\d+)", log)[0])


def seconds(command: Command) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=silence), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{command} ended with status {status}")
    return elapsed


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_kib(command: Command) -> int:
    """GNU time is small, so the figure is the command's own and not inherited from Python."""
    log = subprocess.run(["/usr/bin/time", "-f%M", *command], check=True, capture_output=True, text=True)
    return int(log.stderr.split()[-1])


def paired(commands: dict[str, Command], rounds: int,
           before: Optional[Callable[[str], None]] = None, clock: Callable[[Command], float] = seconds) -> dict[str, float]:
    """Median seconds. The commands take turns, so that a busy moment hits them all."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for turn in range(rounds + 1):
        for name in sorted(commands, reverse=turn % 2 == 1):
            if before:
                before(name)
            times[name].append(clock(commands[name]))
    return {name: statistics.median(samples[1:]) for name, samples in times.items()}


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
          flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def target(what: str, value: float, limit: float) -> None:
    print(f"- {what}: {value:.3f} (target {limit}: {'met' if value <= limit else 'MISSED'})", flush=True)
