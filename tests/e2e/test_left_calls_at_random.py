"""Counts after exceptions, jumps and panics, with no observer, against programs that count for themselves."""

import os

import pytest

from harness import CONTINUOUS, NEWEST, RUSTC, need
from leaving_generator import DRIVER, AwaitingProgram, JumpingProgram, PanickingProgram, TemplateProgram, ThrowingProgram
from marks import shown_lines

# PROFCC_TEST_LEAVING=30 gives the figures of docs/counting.md.
PROGRAMS = int(os.environ.get("PROFCC_TEST_LEAVING", 5))
RUNS_EACH = 5


def build_twins(here, program, level, flag=CONTINUOUS):
    suffix = program.suffix
    driver = "driver.cpp" if suffix == "cpp" else "driver.c"
    if not (here / "driver.o").exists():
        here.run("cc -c", here.write(driver, DRIVER))
    for name, counting in ("program", False), ("twin", True):
        here.write(f"{name}.{suffix}", "#![no_main] " * (suffix == "rs") + program.source(counting))
    if suffix == "rs":
        link = "--edition=2021 -Clink-arg=driver.o -Cprefer-dynamic -Crpath"
        here.run(need(RUSTC), "twin.rs", link)
        here.profcc(RUSTC, f"-Cinstrument-coverage -Copt-level={level[-1]} program.rs", link)
    else:
        here.run(f"c++ -x {suffix.replace('pp', '++')} twin.{suffix} -x none driver.o -o twin")
        here.cxx(flag, level, f"-w -c -x {suffix.replace('pp', '++')} program.{suffix}")
        here.cxx(flag, "program.o driver.o -o program")


def judge_run(here, program, seed, flag=CONTINUOUS):
    """Gives the counts that are wrong, and the lines that are shown as run though they never ran."""
    printed = here.run("./twin", str(seed)).stdout.splitlines()
    truth = {line: counts for line, *counts in (map(int, row.split()) for row in printed)}
    here.data("clean")
    here.run("./program", str(seed))
    source = here.sources()[f"program.{program.suffix}"]
    wrong = [(line, source.lines[line], truth.get(line, [0])[0]) for line in program.counted_lines()
             if line in source.lines and source.lines[line] != truth.get(line, [0])[0]]
    false = [line for line, count, expected in wrong if count and not expected]
    if isinstance(program, AwaitingProgram):  # in whose loops the way to a call is in doubt
        marks = shown_lines(here, "program.rs")
        wrong = [error for error in wrong if marks[error[0]] != "?"]
    if flag == "--coverage":  # which counts the line of a condition again when a jump or a clean-up has that line
        wrong = [error for error in wrong if error[0] not in program.branch_lines()]
    for line in program.branch_lines() if program.suffix != "rs" else []:
        sides = truth.get(line, [0, 0, 0])[1:]
        if len(source.branches.get(line, [])) == 2 and sorted(source.branches[line]) != sorted(sides):
            wrong.append((line, source.branches[line], sides))
    return wrong, false


@pytest.mark.parametrize("level, least", [("-O0", 0.99), ("-O2", 0.90)])
@pytest.mark.parametrize("kind, flag", [(ThrowingProgram, CONTINUOUS), (JumpingProgram, CONTINUOUS),
                                        (PanickingProgram, CONTINUOUS), (ThrowingProgram, "--coverage"),
                                        (JumpingProgram, "--coverage"), (AwaitingProgram, CONTINUOUS),
                                        (TemplateProgram, CONTINUOUS)])
def test_random_programs_are_reported_exactly(here, kind, flag, level, least):
    inexact, false, runs = {}, {}, 0
    if kind is AwaitingProgram:
        least = 0.90
    for seed in range(PROGRAMS):
        program = kind(seed)
        build_twins(here.use(NEWEST), program, level, flag)
        for run in range(1, RUNS_EACH + 1):
            runs += 1
            wrong, lines = judge_run(here, program, run, flag)
            inexact |= {(seed, run): wrong[:3]} if wrong else {}
            false |= {(seed, run): lines} if lines else {}
    print(f"{kind.__name__} {flag} {level}: {len(inexact)} of {runs} runs have a wrong count, and {len(false)} a false line")
    assert len(inexact) <= round((1 - least) * runs) and not false, (false, inexact)


@pytest.mark.parametrize("seed, run", [pytest.param(1, 1, id="a rethrow lacks its arc"),
                                       pytest.param(9, 3, id="only the exceptions tell the flow of a lost arc"),
                                       pytest.param(6, 3, id="an empty label has the line before it")])
def test_faults_in_clangs_graphs_are_mended(here, seed, run):
    program = ThrowingProgram(seed)
    build_twins(here.use(NEWEST), program, "-O0", "--coverage")
    assert judge_run(here, program, run, "--coverage") == ([], [])
