"""profcc among other programs: launchers, wrappers, make and the terminal."""

import os
import re
import signal

import pytest

from harness import BOTH, CONTINUOUS, KILLED, PROFCC, need, on_terminal


@pytest.fixture(autouse=True, params=BOTH)
def compiler(here, request):
    here.use(request.param).write("a.c", "int raise(int);\nint main(void) { return raise(9); }\n")
    return need(request.param)


def test_ccache_gets_hits(here, compiler):
    env = {"CCACHE_DIR": here / "ccache"}
    for _ in range(3):
        here.profcc(need("ccache"), compiler, CONTINUOUS, "-c a.c", env=env)
    assert "direct_cache_hit\t2\n" in here.run("ccache --print-stats", env=env).stdout
    here.profcc("ccache", compiler, CONTINUOUS, "a.o", env=env)
    here.run("./a.out", status=KILLED)
    assert here.count("main") == 1


@pytest.mark.parametrize("behind", ["nothing", "ccache"])
def test_a_link_with_the_compilers_name_works(here, behind):
    for folder, program in ("ours", PROFCC), ("ccache", need("ccache")):
        (here / folder).mkdir()
        (here / folder / here.compiler).symlink_to(program)
    path = f"{here / 'ours'}:{here / behind}:{here.environment['PATH']}"
    here.run(["sh", "-c", f"{here.compiler} {CONTINUOUS} a.c"], env={"PATH": path, "CCACHE_DIR": here / "store"})
    here.run("./a.out", status=KILLED)
    assert here.count("main") == 1


@pytest.mark.parametrize("flags", ["", CONTINUOUS])
def test_two_wrappers_that_find_each_other_end_in_an_error(here, flags):
    here.script("other/cc", f'exec "{here.path}/ours/cc" "$@"')
    (here / "ours").mkdir()
    (here / "ours/cc").symlink_to(PROFCC)
    result = here.run("ours/cc -c a.c", flags, env={"PATH": f"{here / 'ours'}:{here / 'other'}"}, status=1, quiet=False)
    assert "keep calling each other; give the real compiler's full path" in result.stderr


def test_status_diagnostics_and_colour_are_the_compilers(here, compiler):
    here.write("bad.c", "int main(void) { return nothing; }")
    ours, theirs = (here.run(*command, "-c bad.c", status=1, quiet=False).stderr
                    for command in ((PROFCC, compiler, CONTINUOUS), (compiler,)))
    assert ours == theirs
    here.write("warns.c", '#warning "hello"\n')
    assert "\033[" in on_terminal(here, PROFCC, compiler, CONTINUOUS, "-c warns.c")


def test_the_compiler_takes_over_the_process_and_its_signals(here, compiler, fault):
    stalls = here.script("cc", f'case "$*" in *a.c*) echo $$; exec cat;; esac; exec {compiler} "$@"')
    here.profcc(stalls, CONTINUOUS, "-c", here.write("b.c", ""))
    process = here.start(PROFCC, stalls, CONTINUOUS, "-c a.c", env=fault("slow-parent"))
    own_id = int(process.stdout.readline())
    assert own_id == process.pid or "gcc" in compiler  # profcc waits for gcc, to list the sources in the .gcno
    process.send_signal(signal.SIGTERM)
    assert process.wait() == -signal.SIGTERM and not os.path.exists(f"/proc/{own_id}")


def test_makes_jobserver_and_no_other_descriptor_gets_through(here, compiler):
    lists = here.script("cc", f'case "$*" in *a.c*) echo "$MAKEFLAGS" /proc/self/fd/*; exit;; esac; exec {compiler} "$@"')
    here.write("Makefile", f"all:\n\t+@$(WRAPPER) {lists} {CONTINUOUS} a.c\n")
    ours, theirs = (here.run(need("make"), "-j3", env={"WRAPPER": wrapper, "PROFCC_CACHE_DIR": "empty"}).stdout
                    for wrapper in (PROFCC, ""))
    assert ours == theirs and "--jobserver" in ours


@pytest.mark.parametrize("arguments", ["-c a.c", "a.o"])
def test_a_warm_cache_needs_no_other_process(here, compiler, arguments):
    here.cc(CONTINUOUS, "-c a.c")
    here.cc(CONTINUOUS, arguments)
    here.run(need("strace"), "-o trace -e trace=process", PROFCC, compiler, CONTINUOUS, arguments)
    calls = re.findall(r"^(\w+)\(", (here / "trace").read_text(), re.M)
    if "gcc" in str(compiler):  # profcc waits, to list the sources or to prove the increments
        assert len([call for call in calls if call.startswith(("clone", "vfork"))]) == 1
    else:
        assert calls[:2] == ["execve", "execve"]
