"""File systems and programs that could make a count vanish, or appear twice."""

import itertools
import re
import shutil

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC, KILLED, NEWEST, named, need, release

MANY = 2_000_000


@pytest.mark.parametrize("failures", [1, 2])
@pytest.mark.parametrize("question", ["-dM", "-emit-llvm -o - -x c"])
def test_a_compiler_that_fails_for_a_while_is_asked_again(here, question, failures):
    here.environment["PROFCC_CACHE_DIR"] = here / "cache"
    here.write("failures", "\n" * failures)
    clang = here.script("bin/clang", f"""case "$*" in *"{question}"*)
        [ -s failures ] && sed -i 1d failures && kill -KILL $$; esac; exec {need(NEWEST)} "$@" """)
    first = here.profcc([clang], CONTINUOUS, "-c -x c /dev/null", status=None, quiet=False)
    assert (here / "failures").read_text() == "" and (failures == 2 or first.returncode == 0)
    assert here.json([clang], "--dry-run --json", CONTINUOUS, "-c a.c")["runtime"] == "profcc"


@pytest.mark.parametrize("compiler", BOTH)
def test_overlay_locks_hold_where_a_mapping_would_not_keep_them(here, root, fault, compiler):
    here.use(compiler).steps(CONTINUOUS)
    here.write("inside.sh", f"""set -e; mkdir lower upper work over; mkfifo go
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none over; cd over
        export GCOV_PREFIX=. GCOV_PREFIX_STRIP=99 LLVM_PROFILE_FILE=one.profraw FAULT=anonymous-zero
        with="env LD_PRELOAD={fault("")["LD_PRELOAD"]}"
        $with ../steps count 1 fork 1 count 10 end wait ready hold count 100 < ../go | {{
            read -r ready; $with ../steps count 1000; echo >&3; cat; }} 3> ../go
        cp * ..""")
    here.run("unshare -m sh inside.sh")
    shutil.rmtree(here / "upper")
    assert here.count() == 1111


@pytest.mark.parametrize("compiler", BOTH)
def test_a_lock_that_fails_is_not_taken_for_held(here, fault, compiler):
    here.use(compiler).steps(CONTINUOUS)
    variables = {**fault("no-locks"), **named("one.profraw"), "PROFCC_LOG": "log"}
    processes = [here.start_ready(f"./steps count 1 ready hold count {MANY}", env=variables) for _ in range(3)]
    assert release(processes) == [0] * 3
    assert "lock" in (here / "log").read_text() and here.count() == 3 * MANY + 3


@pytest.mark.parametrize("compiler", BOTH)
def test_without_shared_mappings_a_clean_exit_keeps_its_counts(here, fault, compiler):
    here.use(compiler).steps(CONTINUOUS, "-DWITH_API")
    for _ in range(2):
        message = here.run("./steps count 1 dump count 10 fork 1 count 100 end wait", env=fault("no-mappings"),
                           quiet=False).stderr
        assert "only on a clean exit" in message and message.count("\n") == 1
    assert here.count() == 222


@pytest.mark.parametrize("covered", ["out/deep", "out"])
@pytest.mark.parametrize("mount", ["-t tmpfs none", "--bind other"])
@pytest.mark.parametrize("compiler", BOTH)
def test_a_mount_over_the_folder_hides_no_childs_counts(here, root, compiler, mount, covered):
    here.use(compiler).steps(CONTINUOUS)
    here.write("inside.sh", f"""mkdir other; mkfifo go
        ./steps count 1 ready hold fork 1 count 10 end wait < go |
            {{ read -r ready; mount {mount} {covered}; echo >&3; cat; }} 3> go""")
    here.run("unshare -m sh inside.sh", quiet=False,
             env={**named("out/deep/%m.profraw"), "GCOV_PREFIX": "out/deep", "GCOV_PREFIX_STRIP": 99})
    assert here.reported("out")["counted"] == 11 and list((here / "other").iterdir()) == []


@pytest.mark.parametrize("compiler", BOTH)
def test_a_child_that_shares_its_parents_counters_cannot_reset_them(here, compiler):
    here.write("main.c", """#define _GNU_SOURCE
        #include <sys/wait.h>
        #include <unistd.h>
        void profcc_reset(void);
        void counted(void) {}
        int main(int argc, char **argv) {
            counted();
            if ((argc > 1 ? _Fork() : fork()) == 0) profcc_reset(), _exit(0);
            wait(0); }""")
    here.use(compiler).cc(CONTINUOUS, "main.c")
    here.run("./a.out bare", quiet=False)
    here.run("./a.out", env={"PROFCC_SANDBOX": 1})
    assert here.count() == 2


def test_a_kill_at_any_system_call_of_set_filename_loses_nothing(here, kill_at):
    here.steps("-fprofile-instr-generate -static -DWITH_API")
    total = 0
    for call in itertools.count(1):
        result = here.run(kill_at, call, f"./steps ready count 5 rename {call}.profraw", status=None)
        total += 5 * (result.stdout == "ready\n")
        assert not here.files() or here.count() == total
        if result.returncode == 3:
            break
    assert total > 50 and here.count(files=[f"{call}.profraw"]) == 5


@pytest.mark.parametrize("compiler, verb", [(BOTH[0], "snapshot"), (GCC, "snapshot"), (GCC, "merge")])
def test_a_verb_that_is_killed_leaves_no_copy_that_counts(here, compiler, verb):
    here.use(compiler).steps(CONTINUOUS)
    here.run("./steps count 5")
    here.data(verb, "-o out")
    for call in itertools.count(1):
        result = here.run(need("strace"), f"-o /dev/null -e inject=unlink,rmdir,rename:signal=KILL:when={call}", DATA, verb,
                          "-o out", status=None, quiet=False, env={"TMPDIR": here.path})
        assert here.reported()["counted"] == 5
        if result.returncode == 0:
            break
    assert call > 2


def test_earlier_runs_are_on_the_disk_before_their_file_is_replaced(here):
    here.use(GCC).steps(CONTINUOUS)
    for expected in ["renameat"], ["fdatasync", "renameat"]:
        here.run(need("strace"), "-o log -e trace=fdatasync,renameat,sendfile -e inject=sendfile:error=ENOSYS ./steps")
        assert re.findall(r"^(\w+)\(", (here / "log").read_text(), re.M) == ["sendfile", *expected]


@pytest.mark.parametrize("form", ["execl", "execlp", "execle", "execv", "execvp", "execve"])
@pytest.mark.parametrize("pattern", ["%p.profraw", "%p-%m.profraw"])
def test_children_that_exec_leave_no_profile_of_their_own(here, pattern, form):
    here.library("first", CONTINUOUS)
    here.write("main.c", f"""#include <sys/wait.h>
        #include <unistd.h>
        void in_library(long);
        void counted(void) {{}}
        int main(void) {{
            char *words[] = {{"true", 0}};
            for (int i = 0; i < 30; i++, wait(0))
                if (fork() == 0) counted(), in_library(2), {form}("/bin/true", {"words" if "v" in form else '"true", (char *)0'}
                                                                  {", words + 1" * form.endswith("e")}); }}""")
    here.cc(CONTINUOUS, "main.c -L. -lfirst -Wl,-rpath,$ORIGIN")
    here.run("./a.out", env=named(pattern))
    assert (here.count(), here.count("first")) == (30, 60) and len(here.files()) == (4 if "%m" in pattern else 1)
    assert sum(path.stat().st_size for path in here.files()) < 100_000


def test_children_of_a_program_with_many_libraries_are_exact(here):
    here.library("first", CONTINUOUS)
    for index in range(9):
        shutil.copy(here / "libfirst.so", here / f"lib{index}.so")
    here.steps(CONTINUOUS, "-DWITH_PLUGINS")
    process = here.start_ready("./steps", [word for index in range(9) for word in ("load", f"./lib{index}.so")],
                               f"fork 4 count {MANY} plugin {MANY} kill end wait " * 2, "ready hold kill")
    answer = here.data_json("report")
    assert answer["abrupt_runs"] >= 8 and answer["raced_modules"] == []
    assert [row["runs"] - row["abrupt_runs"] for row in here.data_json("status")["profiles"]
            if row["module"].endswith("steps") and row["live"]] == [1]
    assert release([process]) == [KILLED] and here.count() == here.count("first") == 8 * MANY
