"""The cost of the clang runtime, beside exit-time profiling and clang's own continuous mode."""

from pathlib import Path

from measure import CLANG, HERE, PROFCC, WORKLOADS, Command, heading, instructions, paired, peak_kib, row, run, target

REMAP_TARGETS = {"interpreter": 1.01, "kernel": 1.10}
LOOPS_IN_REGISTERS = ("-mllvm", "-disable-licm-promotion=false")
WITH_API = "api"  # a command that both compiles and links brings in the profile API
BUILDS: dict[str, Command] = {
    "none": [CLANG],
    "exit-time": [CLANG, "-fprofile-instr-generate=exit-%m.profraw"],
    "upstream": [CLANG, "-fprofile-instr-generate=upstream-%m.profraw", "-fprofile-continuous"],
    "relocate": [PROFCC, CLANG, "-fprofile-instr-generate", "-fprofile-continuous"],
    "remap": [PROFCC, CLANG, "-fprofile-instr-generate", "-fprofile-continuous=remap"],
}


def build_all(name: str, *arguments: str) -> dict[str, str]:
    for build, compiler in BUILDS.items():
        run(*compiler, *arguments, "-o", f"{name}-{build}")
    return {build: f"./{name}-{build}" for build in BUILDS}


def running() -> None:
    """Instructions and time while running, as ratios to no instrumentation."""
    for name, (short, long) in WORKLOADS.items():
        programs = build_all(name, "-O2", str(HERE / f"{name}.c"))
        counts = {build: instructions([program, short]) for build, program in programs.items()}
        run(*BUILDS["remap"], "-O2", *LOOPS_IN_REGISTERS, str(HERE / f"{name}.c"), "-o", "loose")
        times = paired({build: [program, long] for build, program in programs.items()}, 15)
        heading(name, *BUILDS)
        row("instructions", *(counts[build] / counts["none"] for build in BUILDS))
        row("wall time", *(times[build] / times["none"] for build in BUILDS))
        target("remap / exit-time, instructions", counts["remap"] / counts["exit-time"], REMAP_TARGETS[name])
        target("the same with loop counts in registers", instructions(["./loose", short]) / counts["exit-time"], 1.01)
        target("relocate / upstream, instructions", counts["relocate"] / counts["upstream"], 1.02)


def build_large(functions: int) -> dict[str, str]:
    name = f"large{functions}"
    if not Path(f"{name}-remap").exists():
        Path(f"{name}.c").write_text("".join(
            f"int f{i}(int x) {{ return x > {i} ? x : {i}; }}\n" for i in range(functions)))
        for build, compiler in BUILDS.items():
            run(*compiler, "-c", f"{name}.c", str(HERE / "forks.c"))
            run(*compiler, f"{name}.o", "forks.o", "-o", f"{name}-{build}")
        run(*BUILDS["relocate"], f"{name}.c", str(HERE / "forks.c"), "-o", f"{name}-{WITH_API}")
    return {build: f"./{name}-{build}" for build in (*BUILDS, WITH_API)}


def starting() -> None:
    """Start-up plus exit of a repeat run."""
    sizes = (1, 10_000, 100_000)
    programs = {size: build_large(size) for size in sizes}
    times = {size: paired({build: [path] for build, path in programs[size].items()}, 1000) for size in sizes}
    heading("start-up and exit, microseconds", *programs[1])
    for size in sizes:
        row(f"{size} functions", *(round(time * 1e6) for time in times[size].values()))
    counts = {build: instructions([path]) for build, path in programs[100_000].items()}
    row("100000 functions, thousand instructions", *(count // 1000 for count in counts.values()))
    row("100000 functions, peak KiB", *(peak_kib([path]) for path in programs[100_000].values()))
    for size in sizes:
        worst = max(times[size]["relocate"], times[size]["remap"])
        target(f"profcc / upstream, {size} functions", worst / times[size]["upstream"], 1.05)
    target("growth from 10,000 to 100,000 functions", times[100_000]["relocate"] / times[10_000]["relocate"], 10)


def forking() -> None:
    """What a fork costs beyond that of an uninstrumented program."""
    forks = 1000
    heading("fork, exit and wait, microseconds", *BUILDS, WITH_API)
    extra = {}
    for size in (1, 100_000):
        times = paired({build: [path, str(forks)] for build, path in build_large(size).items()}, 9)
        row(f"{size} functions", *(round(time / forks * 1e6) for time in times.values()))
        extra[size] = (max(times["relocate"], times["remap"]) - times["none"]) / forks * 1e6
    target("microseconds added to a small program's fork", extra[1], 150)


def forking_with_libraries() -> None:
    """A fork in a program that has 200 instrumented libraries."""
    forks = 50
    Path("part.c").write_text("int part(int x) { return x ? 1 : 2; }\n")
    for build in "exit-time", "relocate":
        run(*BUILDS[build], "-fPIC", "-c", "part.c")
        libraries = [f"./lib{build}{index}.so" for index in range(200)]
        for library in libraries:
            run(*BUILDS[build], "-shared", "-fuse-ld=lld", "part.o", f"-Wl,-soname,{library}", "-o", library)
        run(*BUILDS[build], str(HERE / "forks.c"), "-Wl,--no-as-needed", *libraries, "-o", f"many-{build}")
    times = paired({f"{build} {count}": [f"./many-{build}", str(count)]
                    for build in ("exit-time", "relocate") for count in (0, forks)}, 5)
    each = {build: (times[f"{build} {forks}"] - times[f"{build} 0"]) / forks for build in ("exit-time", "relocate")}
    heading("fork, exit and wait", *each)
    row("milliseconds", *(time * 1e3 for time in each.values()))
    target("profcc / exit-time", each["relocate"] / each["exit-time"], 4)


BENCHMARKS = [running, starting, forking, forking_with_libraries]
