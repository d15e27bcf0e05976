"""profcc.exe, under Wine, against a compiler that records its arguments."""

import fcntl
import json
import subprocess

import pytest

from harness import CONTINUOUS, FAULTED, PROGRAMS, ROOT, need

EXE = ROOT / "build/windows/src/profcc.exe"
AWKWARD = ["a b.c", "", '-DS="x y"', "C:\\dir with space\\", 'back\\"slash', "tab\there", "grüße 日本", "%PATH%", "a&b|c"]


@pytest.fixture(scope="session")
def built(shared):
    need("apt-get"), need("x86_64-w64-mingw32-gcc"), need("dpkg-source")
    with open(shared / "windows.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([ROOT / "scripts/build-windows"], check=True)


@pytest.fixture(autouse=True)
def compiler(here, wine, built):
    (here / "my tools").mkdir()
    here.run("x86_64-w64-mingw32-gcc", PROGRAMS / "windows_recorder.c", "-o", ["my tools/clang.exe"])
    here.environment.update(WINEPATH=f"Z:{here.path}/my tools".replace("/", "\\"), PROFCC_CACHE_DIR="cäche")


def recorded(here):
    return (here / "recorded").read_bytes().decode("utf-16-le").split("\0")


@pytest.mark.parametrize("status", [0, 7])
def test_arguments_and_status_pass_through(here, status):
    here.run("wine", EXE, AWKWARD, status=status, env={"STATUS": status})
    assert recorded(here) == [*AWKWARD, ""]


def test_the_plan_is_the_same_as_on_other_hosts(here):
    here.write("flags.rsp", f"{CONTINUOUS} -Dé".encode("utf-16"))
    for _ in range(2):
        here.run("wine", EXE, "clang -c a.c @flags.rsp")
        flags = here.json("--explain --json x86_64-w64-mingw32")["compile_flags"]
        assert recorded(here) == ["-c", "a.c", "-Dé", *flags, ""]
    assert len(list((here / "cäche").rglob("compiler"))) == 1
    assert json.loads(here.run("wine", EXE, "--explain --json").stdout)["triple"] == "x86_64-w64-windows-gnu"


def test_a_long_command_goes_through_a_response_file(here):
    inputs = [f"file{i}.o" for i in range(5000)]
    here.write("inputs.rsp", " ".join(["-fno-profile-continuous", *inputs]))
    here.run("wine", EXE, "@inputs.rsp")
    name, content = recorded(here)
    assert name.startswith("@") and content.split() == inputs


def test_a_missing_compiler_is_named(here):
    assert "cannot find the compiler 'gcc-99'" in here.run("wine", EXE, "gcc-99 a.c", status=1, quiet=False).stderr


def test_profcc_data_recovers_checks_and_cleans(here):
    tool = EXE.with_name("profcc-data.exe")
    here.use("x86_64-w64-mingw32-gcc").cc(CONTINUOUS, PROGRAMS / "windows_steps.c")
    here.run("wine a.exe count 5 fault", status=FAULTED)
    assert here.run("wine", tool, "recover").stdout == "Recovered 1 journal; 0 live, 0 skipped.\n"
    assert here.gcov_count() == 5 and here.run("wine", tool, "check a.exe").stdout.startswith("Yes")
    here.run("wine a.exe count 5 fault", status=FAULTED)
    here.run("wine", tool, "clean")
    assert here.files("*.gcda") + here.journals() == []
