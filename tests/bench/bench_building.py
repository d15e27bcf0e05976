"""What profcc adds to the whole build of a real project."""

import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_tools import FLAGS
from measure import CLANG, GCC, PROFCC, ROOT, Command, heading, paired, row, run, target

LIBRARY = ["blocksort", "huffman", "crctable", "randtable", "compress", "decompress", "bzlib"]
STOCK = {CLANG: FLAGS, GCC: ["--coverage"]}
LINE_TABLES = {"-gline-tables-only", "-g1"}


def steps(compiler: str, level: str) -> list[Command]:
    """The compiles and the link that bzip2's makefile has for its program."""
    start = [compiler, *level.split(), "-w", *STOCK[compiler]]
    units = [*LIBRARY, "bzip2"]
    return [*([*start, "-c", f"{unit}.c"] for unit in units), [*start, *(f"{unit}.o" for unit in units), "-o", "bzip2"]]


def instructions_of_all(command: Command) -> int:
    """Of the command and its descendants. A process counts from its last exec."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes", "--read-inline-info=no",
                        f"--cachegrind-out-file={folder}/%p", *command], check=True, capture_output=True)
        return sum(int(path.read_text(errors="replace").rsplit("summary:")[-1]) for path in Path(folder).iterdir())


def total(commands: list[Command]) -> int:
    with ThreadPoolExecutor(2) as pool:
        return sum(pool.map(instructions_of_all, commands[:-1])) + instructions_of_all(commands[-1])


def planned(command: Command) -> Command:
    return list(json.loads(run(PROFCC, "--dry-run", "--json", *command))["command"])


def without_bitcode(command: Command) -> Command:
    if "-mlink-bitcode-file" not in command:
        return command
    at = command.index("-mlink-bitcode-file")
    return command[:at - 1] + command[at + 3:]


def break_down(compiler: str, level: str) -> None:
    """Each row adds one thing to the row before it."""
    stock = steps(compiler, level)
    wrapped = [[PROFCC, *command] for command in stock]
    for command in wrapped:
        run(*command)
    flagged = [planned(command) for command in stock]
    no_bitcode = [*map(without_bitcode, flagged[:-1]), flagged[-1]]
    bare = [[word for word in command if word not in LINE_TABLES] for command in no_bitcode]
    counts = {"stock": total(stock)}
    previous, count = stock, counts["stock"]
    stages = {"the flags for continuous counts, and the runtime": bare, "line tables": no_bitcode, "bitcode": flagged}
    for name, commands in stages.items():
        if commands != previous:
            previous, count = commands, total(commands)
        counts[name] = count
    if compiler == GCC:
        counts["the driver, with its lists of sources and its proof"] = total(wrapped)
    else:
        counts["the driver"] = counts["bitcode"] + total([[PROFCC, "--dry-run", *command] for command in stock])
    heading(f"{compiler} {level}", "share of the stock build's instructions")
    values = list(counts.values())
    for name, before, after in zip(list(counts)[1:], values, values[1:]):
        row(name, f"{100 * (after - before) / values[0]:.2f}%")
    target("instructions, to the stock build's", values[-1] / values[0], 1.03)
    scripts = {"stock": stock, "profcc": wrapped}
    times = paired({name: ["sh", "-ec", "\n".join(map(" ".join, commands))] for name, commands in scripts.items()}, 5)
    print(f"- time: {times['profcc']:.2f} s for {times['stock']:.2f} s, which is {times['profcc'] / times['stock']:.3f}")


def fetch_project() -> None:
    run(str(ROOT / "scripts/debian-sources"), str(ROOT / "build/real-sources"), "bzip2")
    shutil.copytree(ROOT / "build/real-sources/bzip2", ".", dirs_exist_ok=True)


def building() -> None:
    """bzip2 at -O0 with no -g, beside the same instrumentation without profcc."""
    fetch_project()
    for compiler in STOCK:
        break_down(compiler, "-O0")


def building_optimised() -> None:
    """The same with the flags of its makefile."""
    fetch_project()
    for compiler in STOCK:
        break_down(compiler, "-O2 -g")


BENCHMARKS = [building, building_optimised]
