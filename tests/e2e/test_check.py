"""profcc-data check, and the program's own command line."""

import re

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, GCC, KILLED, PROGRAMS

VERBS = "report merge recover status check snapshot watch clean".split()


def facts(answer):
    return [answer[key] for key in ("survives", "mechanism", "runtime", "writes")]


@pytest.mark.parametrize("flags, mechanism, writes", [
    (CONTINUOUS, "relocate", "default_%m.profraw"),
    (CONTINUOUS + "=relocate -s -Wl,--gc-sections", "relocate", "default_%m.profraw"),
    (CONTINUOUS + "=remap -fprofile-instr-generate=/tmp/mine", "remap", "/tmp/mine"),
    (CONTINUOUS + "=remap -s -fuse-ld=lld -Wl,--gc-sections", "remap", "default_%m.profraw")])
@pytest.mark.parametrize("clang", CLANGS)
def test_clang_programs(here, clang, flags, mechanism, writes):
    here.use(clang).steps(flags)
    assert facts(here.data_json("check", "steps")) == [True, mechanism, "profcc", writes]


def test_a_gcc_program(here):
    here.use(GCC).steps(CONTINUOUS)
    assert facts(here.data_json("check", "steps")) == [True, "remap", "profcc", f"{here.path}/"]
    text = here.data("check steps").stdout
    assert text.startswith("Yes: ") and f"under {here.path}/, unless GCOV_PREFIX" in text and "libc.so.6" in text


@pytest.mark.parametrize("compiler, flags, expected", [
    ("clang-22", "", [False, "none", "none", None]),
    ("clang-22", "-fprofile-instr-generate", [False, "none", "toolchain", "default.profraw"]),
    ("clang-22", "-fprofile-instr-generate=%c.profraw", [False, "none", "toolchain", "%c.profraw"]),
    ("clang-22", "-fprofile-instr-generate -fprofile-continuous", [True, "relocate", "toolchain", "%c"]),
    ("gcc-12", "--coverage", [False, "none", "toolchain"])])
def test_programs_built_without_profcc(here, compiler, flags, expected):
    here.run([compiler], flags, "-D_GNU_SOURCE", PROGRAMS / "steps.c")
    answer = here.data_json("check", "a.out", status=0 if expected[0] else 2)
    assert facts(answer)[:3] == expected[:3] and (expected[0] or "build it with 'profcc" in answer["reason"])


def test_objects_for_the_other_mechanism_survive(here):
    here.cc(CONTINUOUS + "=remap -D_GNU_SOURCE -c", PROGRAMS / "steps.c")
    here.cc(CONTINUOUS + "=relocate steps.o")
    assert here.data_json("check", "a.out")["mechanism"] == "remap"
    here.run("./a.out count 3 kill", status=KILLED)
    assert here.count() == 3


@pytest.mark.parametrize("compiler", BOTH)
def test_libraries_that_are_not_continuous_are_named(here, compiler):
    stock = "-fprofile-generate -fno-profile-continuous"
    here.use(compiler).library("deep", stock)
    here.library("gone")
    here.library("good", CONTINUOUS, "-Wl,--no-as-needed,-rpath,$ORIGIN -L. -ldeep")
    here.steps(CONTINUOUS, "-Wl,--no-as-needed,-rpath,$ORIGIN -L. -lgood -lgone")
    (here / "libgone.so").unlink()
    answer = here.data_json("check", "steps", status=2)
    assert answer["continuous"] and not answer["survives"]
    assert {item["name"]: item["continuous"] for item in answer["libraries"] if item["instrumented"]} == {
        "libgood.so": True, "libdeep.so": False}
    text = here.data("check steps", status=2).stdout
    assert "libdeep.so: not continuous" in text and "not found, so not checked: libgone.so" in text


def test_what_is_no_binary_is_refused(here):
    here.script("wrapper", "")
    assert "is a script" in here.data_refused("check wrapper")
    assert "No such file" in here.data_refused("check nothing")
    assert "neither a program nor" in here.data_refused("check", PROGRAMS / "steps.c")
    assert "name one program" in here.data_refused("check")


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_has_help_with_an_example(here, verb):
    assert re.search(rf"--json .*\nExample:\n  profcc-data {verb} ", here.data(verb, "--help").stdout, re.S)
    assert f"\n  {verb} " in here.data("--help").stdout
    assert f"{verb} has no option '--nonsense'; allowed: " in here.data_refused(verb, "--nonsense")


def test_faulty_commands_name_the_cause(here):
    for command, cause in {"": "a verb is needed", "repot": "unknown verb 'repot'; allowed: run, report, ",
                           "merge": "say where to write", "report --lcov": "--lcov needs FILE",
                           "report --path-map old": "needs OLD=NEW", "status --json=yes": "takes no value",
                           "watch --interval 0": "a number from 0.01"}.items():
        assert cause in here.data_refused(command)
