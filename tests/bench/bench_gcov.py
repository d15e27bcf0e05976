"""The cost of the gcc runtime, beside stock --coverage."""

import os
import subprocess
from pathlib import Path

from measure import DATA, GCC, HERE, PROFCC, WORKLOADS, Command, heading, instructions, paired, row, run, target

BUILDS: dict[str, Command] = {"none": [GCC], "stock": [GCC, "--coverage"], "profcc": [PROFCC, GCC, "--coverage"]}


def build_all(name: str, *arguments: str) -> dict[str, str]:
    for build, compiler in BUILDS.items():
        run(*compiler, *arguments, "-o", f"gcc-{name}-{build}")
    return {build: f"./gcc-{name}-{build}" for build in BUILDS}


def gcc_running() -> None:
    """Instructions and time while running, as ratios to no instrumentation."""
    for name, (short, long) in WORKLOADS.items():
        programs = build_all(name, "-O2", str(HERE / f"{name}.c"))
        counts = {build: instructions([program, short]) for build, program in programs.items()}
        times = paired({build: [program, long] for build, program in programs.items()}, 15)
        heading(name, *BUILDS)
        row("instructions", *(counts[build] / counts["none"] for build in BUILDS))
        row("wall time", *(times[build] / times["none"] for build in BUILDS))
        target("profcc / stock, instructions", counts["profcc"] / counts["stock"], 1.02)


def gcc_starting() -> None:
    """A tiny program's whole run."""
    times = paired({build: [path] for build, path in build_all("tiny", str(HERE / "forks.c")).items()}, 500)
    heading("start-up and exit", *BUILDS)
    row("microseconds", *(round(times[build] * 1e6) for build in BUILDS))
    target("milliseconds added to stock", (times["profcc"] - times["stock"]) * 1e3, 1)


def build_units(count: int) -> str:
    folder = Path(f"units{count}").resolve()
    folder.mkdir()
    for unit in range(count):
        (folder / f"{unit}.c").write_text("".join(
            f"int f{unit}_{i}(int x) {{ return x > {i} ? x : {i}; }}\n" for i in range(10)))
    (folder / "main.c").write_text("void _exit(int);\nint main(void) { _exit(0); }\n")
    subprocess.run([*BUILDS["profcc"], *sorted(os.listdir(folder)), "-o", "app"], cwd=folder, check=True)
    return str(folder)


def folding() -> None:
    """profcc-data recover, for one journal."""
    folders = {str(count): build_units(count) for count in (100, 1000)}

    def die(count: str) -> None:
        run(f"{folders[count]}/app")

    times = paired({count: [DATA, "recover", folder] for count, folder in folders.items()}, 15, die)
    heading("translation units", *folders)
    row("milliseconds", *(times[count] * 1e3 for count in folders))
    target("growth from 100 to 1,000 units", times["1000"] / times["100"], 10)


BENCHMARKS = [gcc_running, gcc_starting, folding]
