"""The main job: exact counts, however the program dies."""

import re
import struct

import pytest

from harness import CLANGS, CONTINUOUS, DEATHS, KILLED, PROGRAMS, major

MODES = {"coverage": CONTINUOUS, "pgo": "-fprofile-generate", "remap": CONTINUOUS + "=remap"}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("clang", CLANGS)
def test_every_death_keeps_exact_counts(here, clang, mode, level):
    here.use(clang).steps(MODES[mode], level)
    total = 0
    for calls, (death, status) in enumerate(DEATHS.items(), 1000):
        here.run("./steps count", calls, death, status=status)
        total += calls
        assert here.count() == total
    assert len(here.files()) == 1
    if mode != "pgo":
        functions = {item["name"]: item["count"] for item in here.coverage("steps")["functions"]}
        assert (functions["counted"], functions["main"]) == (total, len(DEATHS))


@pytest.mark.parametrize("clang", CLANGS)
def test_a_kill_from_outside_and_a_read_while_alive(here, clang):
    here.use(clang).steps(CONTINUOUS)
    process = here.start_ready("./steps count 7 ready hold count 4 ready hold")
    assert here.count() == 7
    print(file=process.stdin, end="x", flush=True)
    assert process.stdout.readline() == "ready\n"
    process.kill()
    assert process.wait() == KILLED
    assert here.count() == 11


@pytest.mark.parametrize("clang", CLANGS)
def test_the_relocate_mechanism_by_itself(here, clang):
    here.use(clang).steps(CONTINUOUS + "=relocate")
    here.run("./steps count 5 kill", status=KILLED)
    assert here.count() == 5 and here.data_json("check", "steps")["mechanism"] == "relocate"


@pytest.mark.parametrize("clang", CLANGS)
def test_the_format_is_the_compilers_and_its_library_is_not_linked(here, clang):
    here.use(clang).steps(CONTINUOUS, "-Wl,-Map=map")
    assert "clang_rt.profile" not in (here / "map").read_text()
    here.run("./steps")
    version = major(clang)
    expected = 7 + sum(version >= first for first in (14, 18, 19, 23))
    assert struct.unpack("<QQ", here.files()[0].read_bytes()[:16]) == (0xFF6C70726F667281, expected)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("clang", CLANGS)
def test_cxx_inline_functions_from_two_files(here, clang, mode):
    here.use(clang).cxx(MODES[mode], "-O1", PROGRAMS / "shapes_main.cpp",
                        PROGRAMS / "shapes_other.cpp", "-o shapes")
    here.run("./shapes", status=KILLED)
    assert here.count("_Z13shared_inlinei") == 7


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread", "memory"])
def test_sanitizers_find_nothing_in_the_runtime(here, sanitizer):
    here.use("clang-22").steps(CONTINUOUS, f"-fsanitize={sanitizer} -DWITH_API")
    here.run("./steps count 9 reset count 3 fork 1 count 4 end wait")
    assert here.count() == 7


def test_clang_gcov_beside_coverage_says_what_is_not_continuous(here):
    for clang in CLANGS:
        warning = here.use(clang).cc("-fprofile-instr-generate --coverage -D_GNU_SOURCE",
                                     PROGRAMS / "steps.c", "-o steps", quiet=False).stderr
        assert re.fullmatch(r"profcc: warning: .*\.gcda.*clean exit\n", warning)
        name = {"LLVM_PROFILE_FILE": f"{major(clang)}.profraw"}
        here.run("./steps count 6 kill", status=KILLED, env=name)
        assert here.count(files=[name["LLVM_PROFILE_FILE"]]) == 6
