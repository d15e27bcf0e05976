"""The cost of a segment for each thread, beside the ways in which threads share counters."""

import statistics

from bench_llvm import BUILDS as LLVM_BUILDS
from measure import HERE, WORKLOADS, Command, cpu_seconds, heading, instructions, paired, row, run, target

BUILDS: dict[str, Command] = {
    **{build: LLVM_BUILDS[build] for build in ("none", "exit-time", "upstream")},
    "atomic": [*LLVM_BUILDS["relocate"], "-fprofile-update=atomic"],
    "shared": [*LLVM_BUILDS["relocate"], "-fprofile-update=single"],
    "per-thread": LLVM_BUILDS["relocate"],
}


def build(mode: str, workload: str, *library_flags: str) -> str:
    """With flags for a library, the workload goes into a shared one."""
    name = f"{workload}-{mode}{''.join(library_flags)}".replace("=", "")
    part = f"./{name}.so" if library_flags else f"{name}.o"
    run(*BUILDS[mode], "-O2", "-Dmain=workload", str(HERE / f"{workload}.c"), *(library_flags or ["-c"]), "-o", part)
    run(*BUILDS[mode], "-O2", str(HERE / "threads.c"), part, "-o", name)
    return f"./{name}"


def one_thread() -> None:
    """Instructions, as ratios to shared counters."""
    for workload, (short, _) in WORKLOADS.items():
        for place, flags, limit in [("a program", "", 1.01), ("a shared library", "-shared -fPIC", 1.10),
                                    ("the same with initial-exec", "-shared -fPIC -ftls-model=initial-exec", 1.10)]:
            own, shared = (instructions([build(mode, workload, *flags.split()), "1", short]) for mode in ("per-thread", "shared"))
            target(f"{workload}, {place}", own / shared, limit)


def two_threads() -> None:
    """The CPU time of the interpreter's work, on one thread and on each of two."""
    programs = {mode: build(mode, "interpreter") for mode in BUILDS}
    samples: dict[tuple[str, int], list[float]] = {(mode, count): [] for mode in BUILDS for count in (1, 2)}
    for _ in range(9):
        for (mode, count), times in samples.items():
            times.append(cpu_seconds([programs[mode], str(count), "30"]) / count)
    median = {key: statistics.median(times) for key, times in samples.items()}
    heading("CPU time to none's on one thread", *BUILDS)
    for count in 1, 2:
        row(f"{count} at once", *(median[mode, count] / median["none", 1] for mode in BUILDS))
    target("per-thread, two threads / one", median["per-thread", 2] / median["per-thread", 1], 1.15)


def starting_threads() -> None:
    """What a thread's start and end cost on a reused segment."""
    count = 10_000
    times = paired({mode: [build(mode, "interpreter"), str(count)] for mode in ("none", "per-thread")}, 9)
    target("microseconds added to a thread", (times["per-thread"] - times["none"]) / count * 1e6, 20)


BENCHMARKS = [one_thread, two_threads, starting_threads]
