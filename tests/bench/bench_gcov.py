"""The cost of the gcc runtime, beside stock --coverage."""

import os
import signal
import subprocess
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Iterator

from bench_report import compile_units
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


def build_units(build: str, units: int) -> str:
    """Returns a folder with two programs: `forks`, and `workers`, which leaves as many abrupt runs as its argument says."""
    folder = f"{build}{units}"
    objects = compile_units(BUILDS[build], folder, units - 1, 10)
    Path(folder).mkdir(exist_ok=True)
    run(*BUILDS[build], str(HERE / "forks.c"), *objects, "-o", f"{folder}/forks")
    run(*BUILDS[build], str(HERE / "workers.c"), *objects, "-o", f"{folder}/workers")
    return folder


@contextmanager
def busy_disk() -> Iterator[None]:
    loop = "while :; do dd if=/dev/zero of=ballast bs=1M count=256 conv=fsync status=none; done"
    with subprocess.Popen(["sh", "-c", loop], start_new_session=True) as writer:
        try:
            yield
        finally:
            os.killpg(writer.pid, signal.SIGKILL)


def gcc_exiting() -> None:
    """A whole run that does next to nothing and exits cleanly, as ratios to libgcov's."""
    for units in 1, 50, 1000:
        commands = {build: [f"{build_units(build, units)}/forks"] for build in ("stock", "profcc")}
        for disk, load in ("idle", nullcontext()), ("busy", busy_disk()):
            with load:
                times = paired(commands, 300 if units < 1000 else 40)
            target(f"{units} units, {disk} disk, {times['profcc'] * 1e3:.2f} ms", times["profcc"] / times["stock"], 1.5)


def gcc_starting() -> None:
    """Reaching main, and forking, at 500 units."""
    stock, ours = build_units("stock", 500), build_units("profcc", 500)

    def leave_runs(killed: str) -> None:
        run(DATA, "clean", ours)
        for _ in range(int(killed) // 32):
            run(f"{ours}/workers", "32")

    times = paired({str(killed): [f"{ours}/workers", "1"] for killed in (0, 32, 320)}, 25, leave_runs)
    heading("earlier runs killed", *times)
    row("milliseconds to start", *(seconds * 1e3 for seconds in times.values()))
    target("after 32 killed workers / a first start", times["32"] / times["0"], 1.2)
    for forks in 100, 1000:
        times = paired({folder: [f"{folder}/forks", str(forks)] for folder in (stock, ours)}, 9)
        target(f"milliseconds added to each of {forks} forks", (times[ours] - times[stock]) / forks * 1e3, 1)


def folding() -> None:
    """profcc-data recover, for one journal."""
    folders = {str(count): build_units("profcc", count) for count in (100, 1000)}

    def die(count: str) -> None:
        run(f"{folders[count]}/workers", "1")

    times = paired({count: [DATA, "recover", folder] for count, folder in folders.items()}, 15, die)
    heading("translation units", *folders)
    row("milliseconds", *(times[count] * 1e3 for count in folders))
    target("growth from 100 to 1,000 units", times["1000"] / times["100"], 10)


BENCHMARKS = [gcc_running, gcc_exiting, gcc_starting, folding]
