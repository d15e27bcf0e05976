"""The cost of profcc-data report, beside the tools that one would type by hand."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_tools import FLAGS
from measure import CLANG, DATA, GCC, HERE, PROFCC, ROOT, cpu_seconds, heading, paired, peak_kib, row, run, seconds, target

RELEASED_DATA = str(ROOT / "build/released/build/release/src/profcc-data")
BY_HAND = ('llvm-profdata-22 merge "$0"/*.profraw -o hand.profdata && '
           'exec llvm-cov-22 report -instr-profile hand.profdata "$@"')


def write_unit(path: str, functions: int) -> str:
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(
        f"int f{Path(path).stem}_{i}(int x)\n{{\n    if (x > {i} && x % 2)\n        x--;\n    return x;\n}}\n"
        for i in range(functions)))
    return path


def compile_units(compiler: list[str], folder: str, units: int, functions: int) -> list[str]:
    sources = [write_unit(f"{folder}/{unit}.c", functions) for unit in range(units)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda source: run(*compiler, "-c", source, "-o", f"{source[:-1]}o"), sources))
    return [f"{source[:-1]}o" for source in sources]


def one_binary(scale: int) -> tuple[str, list[str]]:
    folder = f"binary{scale}"
    objects = compile_units([PROFCC, CLANG, *FLAGS], folder, 20 * scale, 500)
    run(PROFCC, CLANG, *FLAGS, str(HERE / "forks.c"), *objects, "-o", f"{folder}/app")
    run("env", f"LLVM_PROFILE_FILE={folder}/%m.profraw", f"{folder}/app")
    return folder, [f"{folder}/app"]


def many_modules(scale: int) -> tuple[str, list[str]]:
    """Copies of one program, each with a build id of its own."""
    folder, marker = f"modules{scale}", "0123456789abcdef" * 2
    os.mkdir(folder)
    run(PROFCC, CLANG, *FLAGS, str(HERE / "interpreter.c"), f"-Wl,--build-id=0x{marker}", "-o", "original")
    programs = [f"{folder}/app{index}" for index in range(200 * scale)]
    for index, program in enumerate(programs):
        Path(program).write_bytes(Path("original").read_bytes().replace(bytes.fromhex(marker), index.to_bytes(16, "big")))
        os.chmod(program, 0o755)
        run("env", f"LLVM_PROFILE_FILE={folder}/%m.profraw", program, "5")
    return folder, programs


def many_profiles(scale: int) -> tuple[str, list[str]]:
    folder = f"profiles{scale}"
    os.mkdir(folder)
    run(PROFCC, CLANG, *FLAGS, str(HERE / "interpreter.c"), "-o", f"{folder}/app")
    run("env", f"LLVM_PROFILE_FILE={folder}/0.profraw", f"{folder}/app", "5")
    for index in range(1, 10_000 * scale):
        shutil.copy(f"{folder}/0.profraw", f"{folder}/{index}.profraw")
    return folder, [f"{folder}/app"]


def gcc_project(files: int) -> str:
    folder = f"project{files}"
    objects = compile_units([PROFCC, GCC, "--coverage"], folder, files, 10)
    run(PROFCC, GCC, "--coverage", str(HERE / "forks.c"), *objects, "-o", f"{folder}/app")
    run(f"{folder}/app")
    return folder


LLVM_INPUTS = {"10,000 functions": one_binary, "200 modules": many_modules, "10,000 profiles": many_profiles}


def reporting() -> None:
    """CPU time and memory beside llvm-profdata merge and llvm-cov report, and the growth at ten times the size."""
    for name, make in LLVM_INPUTS.items():
        commands = {}
        for scale in 10, 1:
            folder, binaries = make(scale)
            commands[f"report {scale}"] = [DATA, "report", folder]
            commands[f"named {scale}"] = [DATA, "report", folder, *(f"--binary={binary}" for binary in binaries)]
        commands["hand"] = ["sh", "-c", BY_HAND, folder, binaries[0], *(f"-object={binary}" for binary in binaries[1:])]
        times = paired(commands, 5, clock=cpu_seconds)
        memory = {key: peak_kib(commands[key]) for key in ("hand", "report 1")}
        heading(name, *times)
        row("CPU milliseconds", *(round(time * 1e3) for time in times.values()))
        target("report / by hand, CPU time", times["report 1"] / times["hand"], 0.5)
        target(f"the same for memory, {memory['report 1']} KiB", memory["report 1"] / memory["hand"], 1)
        for kind in "report", "named":
            target(f"{kind}, growth at ten times the size", times[f"{kind} 10"] / times[f"{kind} 1"], 12)


def beside_release() -> None:
    """The report beside that of the last release: gcc's at 1,000 units and ten times that, and LLVM's."""
    run(str(ROOT / "scripts/build-released"))
    small, large = gcc_project(1000), gcc_project(10_000)
    commands = {"released": [RELEASED_DATA, "report", small], "now": [DATA, "report", small], "large": [DATA, "report", large]}
    times = paired(commands, 9)
    target(f"gcc, {times['now']:.3f} s, to the release's {times['released']:.3f} s", times["now"] / times["released"], 1 / 3)
    cpu_times = paired({key: commands[key] for key in ("released", "now")}, 9, clock=cpu_seconds)
    target("gcc, CPU time", cpu_times["now"] / cpu_times["released"], 1 / 3)
    target("gcc, memory", peak_kib(commands["now"]) / peak_kib(commands["released"]), 1)
    target("gcc, growth at ten times the size", times["large"] / times["now"], 12)
    for name, make in LLVM_INPUTS.items():
        folder, _ = make(1)
        times = paired({"released": [RELEASED_DATA, "report", folder], "now": [DATA, "report", folder]}, 21, clock=cpu_seconds)
        target(f"{name}, CPU time", times["now"] / times["released"], 1.1)
        target(f"{name}, memory", peak_kib([DATA, "report", folder]) / peak_kib([RELEASED_DATA, "report", folder]), 1.1)


def reporting_live() -> None:
    """A gcc program of 2,000 units with 32 live workers."""
    objects = compile_units([PROFCC, GCC, "--coverage"], "live", 2000, 20)
    Path("workers.c").write_text("#include <unistd.h>\nint main(void) { for (int i = 1; i < 32 && fork(); i++) {}\n"
                                 "char c = 0; return write(1, &c, 1) + read(0, &c, 1) < 0; }\n")
    run(PROFCC, GCC, "--coverage", "workers.c", *objects, "-o", "live/workers")
    with subprocess.Popen(["live/workers"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as workers:
        assert workers.stdout and len(workers.stdout.read(32)) == 32
        report = [DATA, "report", "live"]
        target("peak memory, MB", peak_kib(report) * 1024 / 1e6, 150)
        heading("seconds", "wall", "CPU")
        row("report", seconds(report), cpu_seconds(report))
        os.killpg(workers.pid, 9)


BENCHMARKS = [reporting, beside_release, reporting_live]
