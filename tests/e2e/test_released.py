"""What the last release stored gives the report that it gave."""

import fcntl
import json
import random
import subprocess

import pytest

from generator import DRIVER, Program
from harness import CONTINUOUS, DATA, GCC, KILLED, NEWEST, ROOT, missing, need, read_lcov
from shop import MAIN, PRICE

RELEASED = ROOT / "build/released/build/release/src"


@pytest.fixture(scope="session")
def released(shared):
    with open(shared / "released.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if subprocess.run([ROOT / "scripts/build-released"], capture_output=True).returncode != 0:
            missing("a build of the last release, from git's history")


def reports(here, program, *options):
    """The counts of the statements, the branches and the functions, and the deaths."""
    lines = read_lcov(here.run(program, "report --lcov -", *options).stdout)[str(here / "program.c")]
    answer = json.loads(here.run(program, "report --json", *options).stdout)
    statements = {line: lines.lines.get(line) for line in Program(3).counted_lines()}
    deaths = [(death["cause"], death["count"], death["threads"]) for death in answer["deaths"]]
    return [statements, lines.branches, lines.functions, sorted(deaths, key=str), answer["uncorrected_runs"]]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler, flag", [(NEWEST, CONTINUOUS), (GCC, CONTINUOUS), (NEWEST, "--coverage")])
def test_its_records_of_deaths_correct_as_they_did(here, released, compiler, flag, level):
    old = RELEASED / "profcc-data"
    here.run("cc -c", here.write("driver.c", DRIVER))
    here.run(RELEASED / "profcc", need(compiler), flag, level, "-w", here.write("program.c", Program(3).source()), "driver.o")
    for turn, step in enumerate(random.Random(0).sample(range(1, 60), 12)):
        here.run(old, "run ./a.out", str(step), status=None)
        if turn == 5:
            here.run(old, "snapshot -o half")
    record = here / "profcc-profiles/profcc.deaths"
    expected = reports(here, old) + reports(here, old, "--since half")
    assert record.read_text().startswith("profcc deaths 1 ") and expected[3]
    assert reports(here, DATA) + reports(here, DATA, "--since half") == expected
    here.data("run true")
    assert record.read_text().startswith("profcc deaths 2 ")
    assert reports(here, DATA) + reports(here, DATA, "--since half") == expected


@pytest.mark.parametrize("compiler", [NEWEST, GCC])
def test_its_named_runs_live_files_and_configuration_open_whole(here, released, compiler):
    old = RELEASED / "profcc-data"
    here.write("profcc.yaml", "version: 1\nreport:\n  all: true\n  exclude: [nothing]\n")
    here.run(RELEASED / "profcc", need(compiler), CONTINUOUS, here.write("price.c", PRICE), here.write("main.c", MAIN))
    here.run(old, "run --name small ./a.out 1 2", status=KILLED)
    here.run(old, "run --name large ./a.out 200", status=KILLED)
    here.run("./a.out 3", status=KILLED)
    assert here.reported("--strict")["price"] == 4
    assert here.data("who --line price.c:4").stdout == "large\n" and here.reported("--name small")["price"] == 2
    here.data("merge -o merged --strict")
