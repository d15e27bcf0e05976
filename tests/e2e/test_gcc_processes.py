"""gcc: what processes do to themselves, and what happens to their disk."""

import pytest

from harness import CONTINUOUS, GCC, GCCS, KILLED, PROGRAMS, release

MANY = 3_000_000


@pytest.fixture(params=GCCS)
def gcc(here, request):
    here.use(request.param)


STORIES = {
    "fork": (f"count 5 fork 4 count {MANY} end wait count 1", 4 * MANY + 6),
    "killed-children": (f"count 5 fork 4 count {MANY} kill end wait", 4 * MANY + 5),
    "grandchildren": ("count 1 fork 2 count 10 fork 2 count 100 _exit end wait end wait", 421),
    "vfork": ("count 1 vfork count 10 exit wait count 100", 111),
    "spawn": ("count 1 spawn count 10 kill wait count 100", 111),
    "daemon": ("count 1 daemon count 10", 11),
    "threads": ("threads 100000", 400000),
    "dump": ("count 1 dump count 10 dump dump count 100", 111),
    "dump-then-fork": ("count 1 dump count 10 fork 1 count 100 dump kill end wait", 111),
    "reset": ("count 1 reset count 10", 10),
    "dump-and-reset": ("count 1 dump count 10 reset count 100 dump count 1000 own-reset count 2", 103),
    "own-folder": ("count 1 chdir / umask 777 fork 1 count 10 end wait", 11),
    "descriptors": ("count 1 close-all fork 1 count 10 end wait use-up-descriptors count 100", 111),
    **{form: (f"count 1 {form} count 10", 11) for form in "execl execlp execle execv execvp execve".split()},
}


def test_process_events_are_exact(here, gcc):
    here.steps(CONTINUOUS, "-DWITH_API -pthread")
    total = 0
    for name, (steps, calls) in STORIES.items():
        for death in "exit", "kill":
            here.run("./steps", steps, death, status=0 if death == "exit" or name == "daemon" else KILLED)
            total += calls
            assert here.count() == total, (name, death)
            assert here.journals() == []


def test_a_clean_exit_leaves_no_journal_of_any_child(here, gcc):
    here.steps(CONTINUOUS)
    here.run("./steps fork 3 count 1 _exit end fork 1 count 10 execv count 100 kill end wait")
    assert here.journals() == [] and here.gcov_count() == 113


def test_a_failed_exec_goes_on_counting(here, gcc):
    here.write("main.c", """#include <signal.h>
        #include <unistd.h>
        void counted(void) {}
        int main(void) { counted(); execl("/nowhere", "x", (char *)0); counted(); raise(SIGKILL); }""")
    here.cc(CONTINUOUS, "main.c")
    here.run("./a.out", status=KILLED)
    assert here.count() == 2


def test_dump_writes_at_once_for_every_module(here, gcc):
    here.library("first", CONTINUOUS)
    here.steps(CONTINUOUS, "-DWITH_API -DWITH_PLUGINS")
    process = here.start_ready("./steps load ./libfirst.so plugin 4 count 3 dump count 20 ready hold")
    assert (here.gcov_count(), here.gcov_count("first")) == (3, 4)
    assert release([process]) == [0] and (here.gcov_count(), here.gcov_count("first")) == (23, 4)


def test_the_own_calls_name_the_journal(here, gcc):
    here.steps(CONTINUOUS, "-DWITH_API")
    assert here.run("./steps own-status kill", status=KILLED).stdout == f"1 0 {here.journals()[0]}\n"


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate -ftest-coverage"])
def test_plugins_come_and_go_without_a_leak(here, gcc, flags):
    here.library("first", flags)
    here.steps(flags, "-DWITH_PLUGINS")
    cycle = "load ./libfirst.so plugin 2 unload "
    mappings = []
    for cycles in 2, 50:
        printed = here.run("./steps", cycle * cycles, "maps load ./libfirst.so plugin 1 kill", status=KILLED).stdout
        mappings.append(printed.count("\n"))
        here.data("recover")  # an adopted journal has one mapping more
    assert mappings[0] == mappings[1] and here.count("first") == 106
    here.run("./steps load ./libfirst.so plugin-thread exit")
    assert here.count("first") > 106


def test_a_library_exports_only_the_calls_of_gcov(here, gcc):
    def exports(*flags):
        here.library("first", *flags)
        return here.run("nm -D --defined-only --format=just-symbols libfirst.so").stdout

    assert exports("-fprofile-generate") == exports(CONTINUOUS) == "__gcov_dump\n__gcov_reset\n" + exports()


def test_constructors_and_destructors_are_counted(here, gcc):
    here.steps(CONTINUOUS, PROGRAMS / "lifetime.c")
    here.run("./steps")
    assert here.gcov_count() == 5


def test_the_process_looks_as_it_does_without_the_runtime(here, gcc):
    here.steps(CONTINUOUS)
    here.steps(output="plain")
    assert here.run("./steps state").stdout == here.run("./plain state").stdout


def test_an_object_from_plain_gcc_keeps_its_counts_on_a_clean_exit(here, gcc):
    here.run([here.compiler], "--coverage -c", PROGRAMS / "library.c")
    here.steps(CONTINUOUS, "library.o")
    message = here.run("./steps count 1 library 2 fork 1 library 10 end wait", quiet=False).stderr
    assert "library.gcda" in message and "only on a clean exit" in message and message.count("\n") == 1
    assert (here.gcov_count(), here.gcov_count("library_counted")) == (1, 12)
    assert "compiled without profcc" in here.data_json("check", "steps", status=2)["reason"]


def test_a_library_with_libgcov_works_beside_the_runtime(here, gcc):
    here.run([here.compiler], "-fprofile-generate -ftest-coverage -fPIC -shared", PROGRAMS / "library.c", "-o libplain.so")
    here.steps("-fprofile-generate -ftest-coverage -Wl,--no-as-needed,-rpath,$ORIGIN -L. -lplain")
    here.run("./steps count 1 library 2")
    assert (here.gcov_count(), here.gcov_count("library_counted")) == (1, 2)


@pytest.mark.parametrize("step", ["setuid 65534", "chroot empty"])
def test_giving_up_access_loses_nothing(here, open_to_all, step):
    here.use(GCC).steps(CONTINUOUS, "-DWITH_PRIVILEGES")
    (here / "empty").mkdir()
    message = here.run("./steps count 1", step, "count 10 fork 1 count 100 end wait", quiet=False).stderr
    assert "profcc: " in message and here.count() == 111 and not list((here / "empty").iterdir())


def test_a_full_disk_at_the_start_gives_one_message(here, root):
    here.use(GCC).steps(CONTINUOUS)
    here.write("inside.sh", """set -e
        mkdir disk; mount -t tmpfs -o size=64k none disk; head -c 65536 /dev/zero > disk/filler
        GCOV_PREFIX=disk GCOV_PREFIX_STRIP=99 ./steps count 3 ready fork 1 count 1 end wait; ls -A disk""")
    result = here.run("unshare -m sh inside.sh", quiet=False)
    assert result.stdout == "ready\nfiller\n" and result.stderr.count("\n") == 1
    assert f"{here.path}/disk/" in result.stderr and "No space left on device" in result.stderr


def test_a_disk_that_fills_later_keeps_the_counts_in_the_journal(here, root):
    here.use(GCC).steps(CONTINUOUS)
    here.write("inside.sh", """mkdir disk; mount -t tmpfs -o size=256k none disk; mkfifo go
        export GCOV_PREFIX=disk GCOV_PREFIX_STRIP=99
        ./steps ready hold count 3 < go | {
            read -r ready; cat /dev/zero > disk/filler 2> /dev/null; echo >&3; cat; } 3> go
        cp disk/* .""")
    message = here.run("unshare -m sh inside.sh", quiet=False).stderr
    assert message.count("\n") == 1 and "No space left on device" in message and "profcc-data recover" in message
    assert here.files("*.gcda") == [] and here.count() == 3
