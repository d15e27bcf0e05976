"""MinGW gcc, by the snapshot mechanism, under Wine."""

import subprocess
import time

import pytest

from harness import CONTINUOUS, FAULTED, PROGRAMS, TERMINATED, release

STEPS = PROGRAMS / "windows_steps.c"


@pytest.fixture(autouse=True)
def mingw(here, wine):
    here.use("x86_64-w64-mingw32-gcc")


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate -ftest-coverage -O2"])
def test_a_crash_and_exit_process_are_exact(here, flags):
    here.cc(flags, "-shared", PROGRAMS / "library.c", "-o plugin.dll")
    here.cc(flags, STEPS)
    for runs, (death, status) in enumerate({"fault": FAULTED, "exit-process": 7, "": 0}.items(), 1):
        here.run("wine a.exe count 1000 load plugin.dll plugin 2 load plugin.dll plugin 2", death, status=status)
        assert len(here.journals()) == (death == "fault")
        assert [here.count(name) for name in ("counted", "construct", "library_counted")] == [
            1000 * runs, runs, 4 * runs]
    assert here.reported()["counted"] == 3000
    exports = here.run("x86_64-w64-mingw32-objdump -p plugin.dll").stdout.split("[Ordinal/Name Pointer]")[1]
    assert "pcc_" not in exports and "gcov" not in exports.split("\n\n")[0] and "in_library" in exports


def test_unloading_a_dll_leaves_the_loader_sound(here):
    here.cc(CONTINUOUS, "-shared", PROGRAMS / "library.c", "-o plugin.dll")
    here.cc("-shared", PROGRAMS / "windows_loader.c", "-o loader.dll")
    here.cc(STEPS)
    process = here.start("wine a.exe load loader.dll hold", stderr=subprocess.STDOUT,
                         env={"WINEDEBUG": "-all,err+sync"})  # Wine then names a lock that is stuck
    assert process.stdout.readline() == "ready\n" and release([process]) == [0]
    assert here.journals() == [] and here.gcov_count("library_counted") == 3


def test_terminate_process_keeps_what_a_snapshot_has_seen(here):
    here.cc(CONTINUOUS, STEPS)
    process = here.start_ready("wine a.exe count 1000 ready hold count 5 terminate")
    while here.reported()["counted"] < 1000:
        time.sleep(0.02)
    assert release([process]) == [TERMINATED]
    here.run("wine a.exe")
    assert here.journals() == [] and 1000 <= here.gcov_count() <= 1005


def test_concurrent_processes_are_exact(here):
    here.cc(CONTINUOUS, STEPS)
    processes = [here.start(f"wine a.exe ready hold count 3000000 {death}") for death in ("", "", "exit-process")]
    assert all(process.stdout.readline() == "ready\n" for process in processes)
    assert release(processes) == [0, 0, 7]
    assert here.gcov_count() == 9_000_000 and sorted(path.suffix for path in here.files("a*")) == [".exe", ".gcda", ".gcno"]


def test_cxx_inline_functions_from_two_files(here):
    here.cxx(CONTINUOUS, "-static -DSHAPES_FAULT", PROGRAMS / "shapes_main.cpp", PROGRAMS / "shapes_other.cpp")
    here.run("wine a.exe", status=FAULTED)
    assert here.count("_Z13shared_inlinei") == 7


def test_explain_and_check_say_that_the_promise_is_weaker(here):
    answer = here.json([here.compiler], "--explain --json")
    assert answer["mechanism"] == "snapshot" and "a weaker promise" in answer["reason"]
    here.cc(CONTINUOUS, STEPS)
    answer = here.data_json("check", "a.exe")
    assert answer["mechanism"] == "snapshot" and "100 ms" in answer["reason"]
    assert "KERNEL32.dll" in [library["name"] for library in answer["libraries"]]
