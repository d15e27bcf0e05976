"""A threshold judges by what is proved, and by figures that the data has."""

import json
import os
import random
import shutil

import pytest

from cargo import rustc
from generator import DRIVER, Program
from harness import BOTH, CONTINUOUS, GCC, KILLED, NEWEST, PROGRAMS

WAYS = [(NEWEST, CONTINUOUS), (GCC, CONTINUOUS), (NEWEST, "--coverage")]
REST = "".join(f"    v = {n};\n" for n in range(12))
HEAD = "#include <signal.h>\n#include <pthread.h>\n#include <unistd.h>\nvolatile int v;\n"
KILLED_EARLY = {
    "at once": f"int main(void) {{\n    raise(SIGKILL);\n{REST}}}\n",
    "by a fault": f"int main(void) {{\n    *(volatile int *)(long)v = 1;\n{REST}}}\n",
    "deep in a recursion": f"void down(int n);\nvoid up(int n) {{\n    down(n - 1);\n{REST}}}\nvoid down(int n) {{\n"
                           f"    if (!n)\n        raise(SIGKILL);\n    up(n);\n{REST}}}\nint main(void) {{ up(500); }}\n",
    "with waiting threads": f"void *work(void *p) {{\n    pause();\n{REST}    return p;\n}}\nint main(void) {{\n"
                            "    pthread_t t;\n"
                            "    for (int i = 0; i < 8; i++) pthread_create(&t, 0, work, 0);\n"
                            "    usleep(100000);\n    raise(SIGKILL);\n}\n"}


def percent(here, *options):
    return here.data_json("report", *options)["total"]["lines"]["percent"]


@pytest.mark.parametrize("compiler, flag", WAYS)
@pytest.mark.parametrize("name", KILLED_EARLY)
def test_deleting_the_record_of_deaths_lifts_no_gate(here, compiler, flag, name):
    here.use(compiler).cc(flag, here.write("a.c", HEAD + KILLED_EARLY[name]))
    here.data("run ./a.out", status=None)
    (here / "profcc-profiles/profcc.deaths").unlink()
    refusal = here.data("report --fail-under 50", status=2, quiet=False).stderr
    assert percent(here) < 50 or ("is not proved" in refusal and "'profcc-data run'" in refusal)


@pytest.mark.parametrize("compiler, flag", WAYS)
def test_what_a_killed_program_has_proved_still_passes(here, compiler, flag):
    here.use(compiler).cc(flag, here.write("a.c", f"{HEAD}void step(void) {{\n{REST}}}\nint main(void) {{\n{REST}"
                                           "    for (int i = 0; i < 100; i++)\n        step();\n    raise(SIGKILL);\n}\n"))
    here.run("./a.out", status=KILLED)
    here.data("report --fail-under 85")


@pytest.mark.parametrize("compiler, flag", WAYS)
@pytest.mark.parametrize("seed", range(3))
def test_no_unobserved_death_passes_above_what_ran(here, compiler, flag, seed):
    here.run("cc -c", here.write("driver.c", DRIVER))
    here.use(compiler).cc(flag, "-w", here.write("program.c", Program(seed).source()), "driver.o")
    for step in random.Random(seed).sample(range(1, 40), 5):
        here.data("run --clean ./a.out", str(step), status=None)
        true = percent(here)
        (here / "profcc-profiles/profcc.deaths").unlink()
        here.data("report --fail-under", str(min(100, true + 0.02)), status=2, quiet=False)


def test_regions_are_those_of_llvm_cov(here):
    here.cc(CONTINUOUS, PROGRAMS / "conditions.c", here.write("macro.c", "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
            "#define LIMIT(x) MAX(x, 0)\nint limit(int x) { return LIMIT(x) + MAX(x, 1); }\n"))
    here.data("run ./a.out", status=None)
    theirs = here.coverage("a.out")["totals"]["regions"]
    ours = here.data_json("report")["total"]["regions"]
    assert (ours["covered"], ours["total"]) == (theirs["covered"], theirs["count"]) and ours["covered"] < ours["total"]
    here.data("report --fail-under-regions", str(ours["percent"]))
    assert "region coverage is under" in here.data("report --fail-under-regions", str(ours["percent"] + 0.02),
                                                   status=2, quiet=False).stderr


def test_a_threshold_on_a_figure_that_the_data_lacks_is_an_error(here):
    here.use(GCC).cc(CONTINUOUS, here.write("c/a.c", "int main(void) { return 0; }\n"), "-o c/a")
    here.run("c/a")
    here.data("report c --fail-under-branches 100")
    assert "source-based coverage" in here.data_refused("report c --fail-under-regions 1")
    here.write("lines.info", "SF:c/a.c\nDA:1,1\nend_of_record\n")
    assert "--branch-coverage" in here.data_refused("report lines.info --fail-under-branches 1")
    assert "no functions" in here.data_refused("report lines.info --fail-under-functions 1")
    rustc(here, "fn main() {}\n", "-Cinstrument-coverage")
    here.run("./main")
    assert "--fail-under-regions" in here.data_refused("report --fail-under-branches 1")
    here.data("report --fail-under-branches 1 --allow-skipped")
    here.data_refused("report --include main.rs --fail-under-branches 1 --allow-skipped")


def attack(folder, chance):
    """Changes one file that is no source, or a source's time or text."""
    path = chance.choice(sorted(path for path in folder.rglob("*") if path.is_file()))
    way = chance.choice(["age", "edit"] if path.suffix == ".c" else ["delete", "truncate", "duplicate", "age", "move"])
    if way == "delete":
        path.unlink()
    elif way == "truncate":
        path.write_bytes(path.read_bytes()[:chance.randrange(path.stat().st_size + 1)])
    elif way == "edit":
        path.write_text("\n".join(path.read_text().splitlines()[:chance.randrange(4)]))
    elif way == "age":
        os.utime(path, (chance.choice([1, 2e9]),) * 2)
    else:
        (folder / "elsewhere").mkdir(exist_ok=True)
        (shutil.copy2 if way == "duplicate" else shutil.move)(path, folder / "elsewhere" / f"{chance.randrange(9)}-{path.name}"
                                                              if path.parent.name == "elsewhere"
                                                              else folder / "elsewhere" / path.name)
    return f"{way} {path.name}"


def build_three_programs(here):
    """Most of `poor` never runs, and `killed` seems to run to its end unless its death is known."""
    (here / "work").mkdir()
    for name, body in ("good", REST), ("poor", f"    if (v) {{\n{REST}    }}\n"), ("killed", f"    raise(SIGKILL);\n{REST}"):
        here.write(f"work/{name}.c", f"{HEAD}int main(void) {{\n{body}}}\n")
        here.cc(CONTINUOUS, f"-c {name}.c", cwd=here / "work")
        here.cc(f"{name}.o -o {name}", cwd=here / "work")
        here.data(f"run ./{name}", cwd=here / "work", status=None)
    here.run("cp -a work start")


def restore(here):
    here.run("rm -r work")
    here.run("cp -a start work")


@pytest.mark.parametrize("compiler", BOTH)
def test_no_tampering_makes_a_failing_project_pass(here, compiler):
    build_three_programs(here.use(compiler))
    assert 40 < percent(here, "work") < 50
    for seed in range(150):
        chance = random.Random(seed)
        story = [attack(here / "work", chance) for _ in range(chance.randint(1, 3))]
        verdict = here.data("report --json --fail-under 55", cwd=here / "work", status=None, quiet=False)
        # The data alone cannot show that all the files of a unit are gone.
        is_unseen = verdict.returncode == 0 and len(json.loads(verdict.stdout)["files"]) < 3
        assert verdict.returncode in (1, 2) or (is_unseen and sum(step.split()[0] in ("delete",
                                                                                      "truncate") for step in story) > 1), (
            seed, story, verdict.stderr)
        restore(here)


@pytest.mark.parametrize("compiler", BOTH)
def test_harmless_changes_keep_a_passing_project_passing(here, compiler):
    build_three_programs(here.use(compiler))
    changes = [lambda path: os.utime(path, (1, 1)), lambda path: os.utime(path, (2e9, 2e9)),
               lambda path: shutil.copy(path, f"{path}.orig"), lambda path: path.with_name(f"link-{path.name}").symlink_to(path),
               lambda path: path.with_name("notes.txt").write_text("words"), lambda path: path.chmod(0o555)]
    for seed in range(40):
        chance = random.Random(seed)
        for path in chance.sample(sorted(path for path in (here / "work").rglob("*") if path.is_file()), 5):
            chance.choice(changes)(path)
        here.data("report --fail-under 40", cwd=here / "work")
        restore(here)
