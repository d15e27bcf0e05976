"""Counts at the point of death, against programs that count for themselves."""

import os
import random

import pytest

from generator import DRIVER, Program, TerseProgram
from harness import CLANGS, CONTINUOUS, GCC, NEWEST, RUSTC, need
from rust_generator import RustProgram

# PROFCC_TEST_DEATHS=50 gives the figures of docs/counting.md.
EXACT_PROGRAMS = 20
PROGRAMS = int(os.environ.get("PROFCC_TEST_DEATHS", EXACT_PROGRAMS))
DEATHS_EACH = 10


def build_twins(here, program, level, flag):
    here.write("driver.c", DRIVER)
    here.write("program.c", program.source())
    here.write("twin.c", program.source(counting=True))
    if not (here / "driver.o").exists():
        here.run("cc -c driver.c")
    here.run("cc twin.c driver.o -o twin")
    here.cc(flag, level, "-w -c program.c")
    here.cc(flag, "program.o driver.o -o program")


def build_rust_twins(here, program, level, flag):
    here.write("driver.c", DRIVER)
    here.write("program.rs", "#![no_main] " + program.source())
    here.write("twin.rs", "#![no_main] " + program.source(counting=True))
    if not (here / "driver.o").exists():
        here.run("cc -c driver.c")
    here.run(need(RUSTC), "twin.rs -Clink-arg=driver.o -Cprefer-dynamic -Crpath")
    here.profcc(RUSTC, flag, f"-Copt-level={level[-1]} program.rs -Clink-arg=driver.o -Cprefer-dynamic -Crpath")


def errors_of_death(here, program, step, with_branches):
    printed = here.run("./twin", str(step), status=None).stdout.splitlines()
    truth = {line: counts for line, *counts in (map(int, row.split()) for row in printed)}
    here.data("run --clean ./program", str(step), status=None)
    source = next(iter(here.sources().values()))
    errors = [(line, source.lines[line], truth.get(line, [0])[0]) for line in program.counted_lines()
              if line in source.lines and source.lines[line] != truth.get(line, [0])[0]]
    for line in program.branch_lines() if with_branches else []:
        sides = truth.get(line, [0, 0, 0])[1:]
        if len(source.branches.get(line, [])) == 2 and sorted(source.branches[line]) != sorted(sides):
            errors.append((line, source.branches[line], sides))
    return errors


def errors_of_clean_run(here, program):
    """Where a compiler counts in a way of its own even without a death, as gcc does once it optimises."""
    truth = {int(row.split()[0]): int(row.split()[1]) for row in here.run("./twin").stdout.splitlines()[:-1]}
    here.data("run --clean ./program")
    lines = next(iter(here.sources().values())).lines
    return {line for line in program.counted_lines() if lines.get(line) != truth.get(line, 0)}


def count_wrong_deaths(here, kind, flag, level, programs):
    """Returns the errors of each death that has any, and how many of those deaths had a warning."""
    is_rust = kind is RustProgram
    wrong, warned = {}, 0
    for seed in range(programs):
        program = kind(seed)
        (build_rust_twins if is_rust else build_twins)(here, program, level, flag)
        unlike = errors_of_clean_run(here, program)
        assert not unlike or (level, here.compiler) == ("-O2", GCC) or flag != CONTINUOUS
        steps = int(here.run("./twin").stdout.split()[-1])
        for step in random.Random(seed).choices(range(1, steps + 1), k=DEATHS_EACH):
            errors = [error for error in errors_of_death(here, program, step, not is_rust) if error[0] not in unlike]
            if errors:
                wrong[seed, step, len(wrong)] = errors
                warned += here.data_json("report")["uncorrected_runs"]
    print(f"{here.compiler} {flag} {level}: {len(wrong)} of {programs * DEATHS_EACH} deaths have a wrong count,",
          f"{warned} of them with a warning")
    return wrong, warned


@pytest.mark.parametrize("compiler", [*CLANGS, GCC])
def test_deaths_in_macros_and_in_bodies_without_braces(here, compiler):
    assert count_wrong_deaths(here.use(compiler), TerseProgram, CONTINUOUS, "-O0", PROGRAMS // 2) == ({}, 0)


@pytest.mark.parametrize("level, least", [("-O0", 0.99), ("-O2", 0.90)])
@pytest.mark.parametrize("compiler, flag", [(NEWEST, CONTINUOUS), (GCC, CONTINUOUS), (NEWEST, "--coverage"),
                                            (RUSTC, "-Cinstrument-coverage")])
def test_random_deaths_are_reported_exactly(here, compiler, flag, level, least):
    wrong, warned = count_wrong_deaths(here.use(compiler), RustProgram if compiler == RUSTC else Program, flag, level, PROGRAMS)
    deaths = PROGRAMS * DEATHS_EACH
    if compiler == RUSTC:
        least = min(least, 0.98)
        assert warned == len(wrong), wrong
    assert not [seed for seed, _, _ in wrong if seed < EXACT_PROGRAMS] and len(wrong) <= round((1 - least) * deaths), wrong


@pytest.mark.parametrize("compiler", [GCC, NEWEST])
def test_many_runs_count_what_each_counts_alone(here, compiler):
    """In their sum, the counters no longer tell in which of a line's blocks a run died."""
    here.write("a.c", """int yes, no;
        void f(int *p, int x) {
            if (x && *p)
                yes++;
            else
                no++;
        }
        int main(int count, char **words) {
            int one = 1;
            if (count == 1)
                f(&one, 0);
            f(count == 1 ? &one : 0, 1);
            return 0;
        }
    """)
    here.use(compiler).cc("--coverage a.c")

    def counts(*runs):
        for index, arguments in enumerate(runs):
            here.data("run", "--clean" * (index == 0), "./a.out", arguments, status=-11 if arguments else 0)
        source = here.sources()["a.c"]
        return [*source.lines.values(), *source.branches[3]]

    clean, dead = counts(""), counts("die")
    assert dead[1:4] == [1, 0, 0] and sum(dead[-4:]) == 1
    assert counts("", "die", "die") == [one + 2 * other for one, other in zip(clean, dead)]
