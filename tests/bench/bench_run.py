"""The cost of profcc-data run, beside the same command without it."""

import json
import shutil
import subprocess

from measure import CLANG, DATA, GCC, HERE, PROFCC, Command, heading, paired, row, run, seconds, target

ALONE = ["env", "LLVM_PROFILE_FILE=alone/%m.profraw"]
OBSERVED = [DATA, "run", "--"]


def build(compiler: str, name: str, *arguments: str) -> str:
    run(PROFCC, compiler, "-fprofile-continuous", "-pthread", str(HERE / f"{name}.c"), *arguments, "-o", f"{name}-{compiler}")
    return f"./{name}-{compiler}"


def added_to_each(command: Command, count: int) -> float:
    """In milliseconds. The command's last argument is how often it does its thing."""
    times = paired({"alone": [*ALONE, *command, str(count)], "observed": [*OBSERVED, *command, str(count)]}, 9)
    return (times["observed"] - times["alone"]) / count * 1e3


def observing() -> None:
    """What the observer adds to a program, a process, a thread and a signal."""
    busy = [build(CLANG, "interpreter", "-O2"), "36"]
    times = paired({"alone": [*ALONE, *busy], "observed": [*OBSERVED, *busy]}, 21)
    target("a CPU-bound program, observed / alone", times["observed"] / times["alone"], 1.02)
    shell = ["sh", "-c", 'for i in $(seq "$0"); do /bin/true; done']
    target("milliseconds for an uninstrumented process", added_to_each(shell, 1000), 0.3)
    for compiler in CLANG, GCC:
        target(f"milliseconds for a forked child, {compiler}", added_to_each([build(compiler, "forks")], 1000), 1)
        shell = ["sh", "-c", f'for i in $(seq "$0"); do ./forks-{compiler}; done']
        target(f"milliseconds for a new program, {compiler}", added_to_each(shell, 1000), 1)
        run(compiler, "-Dmain=workload", "-c", str(HERE / "kernel.c"))
        target(f"milliseconds for a thread, {compiler}", added_to_each([build(compiler, "threads", "kernel.o")], 1000), 1)
    signals = build(CLANG, "signals")
    heading("microseconds", "added")
    row("a signal", added_to_each([signals], 20_000) * 1e3)
    target("seconds for a stack overflow", seconds(["sh", "-c", f'("$0" run -o overflow {signals}; true) 2> log', DATA]), 1)
    assert json.loads(run(DATA, "report", "--json", "overflow"))["deaths"][0]["cause"] == "SIGSEGV"


def named_runs() -> None:
    """The disk and the time that 100 and 1,000 named runs take."""
    program = build(CLANG, "interpreter")
    heading("named runs", "MiB", "report, ms", "who, ms", "--html, ms")
    for count in 100, 1000:
        shutil.rmtree("named", ignore_errors=True)
        for index in range(count):
            subprocess.run([DATA, "run", "-o", "named", "--name", f"test {index}", program, "5"], check=True, capture_output=True)
        line = json.loads(run(DATA, "report", "--json", "--functions", "named"))["files"][0]["function_list"][-1]["line"]
        times = paired({"report": [DATA, "report", "named"], "who": [DATA, "who", f"--line=interpreter.c:{line}", "named"],
                        "html": [DATA, "report", "--html=named-pages", "named"]}, 3)
        row(count, int(run("du", "-sk", "named").split()[0]) / 1024, *(round(time * 1e3) for time in times.values()))


BENCHMARKS = [observing, named_runs]
