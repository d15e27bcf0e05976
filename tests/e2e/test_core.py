"""The promise, with the oldest and the newest of each compiler. scripts/test-compilers gives all the others."""

import os
import re

import pytest

from harness import CONTINUOUS, DEATHS, KILLED, NEWEST_GCC, ROOT, TOOLS, major

ENDS = ["clang-13", str(TOOLS / "clang/bin/clang"), "gcc-11", str(NEWEST_GCC)]
COMPILERS = os.environ.get("PROFCC_TEST_COMPILERS", "").split() or ENDS


@pytest.fixture(params=COMPILERS)
def each(here, request):
    return here.use(request.param)


def test_ci_has_the_versions_that_the_readme_promises():
    promised = re.search(r"clang (\d+) to (\d+), gcc (\d+) to (\d+)", (ROOT / "README.md").read_text())
    assert [major(compiler) for compiler in ENDS] == [int(version) for version in promised.groups()]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_every_death_keeps_exact_counts(each, level):
    each.steps(CONTINUOUS, "-pthread -ldl", level, "-fno-inline")
    for death, status in DEATHS.items():
        each.run("./steps count 1000", death, status=status)
    counts = each.reported()
    assert (counts["counted"], counts["main"]) == (1000 * len(DEATHS), len(DEATHS))


def test_threads_forks_and_a_library_count_exactly(each):
    each.cc(CONTINUOUS, "-shared -fPIC", each.write("part.c", "void part(void) {}\n"), "-o libpart.so")
    each.cc(CONTINUOUS, each.write("a.c", """#include <pthread.h>
        #include <signal.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void part(void);
        static void *work(void *p) { for (int i = 0; i < 100000; i++) part(); return p; }
        int main(void) {
            pthread_t threads[4];
            if (fork()) wait(0);
            for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
            for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
            raise(SIGKILL);
        }"""), "-pthread ./libpart.so")
    each.run("./a.out", status=KILLED)
    assert each.reported()["part"] == 800_000


def test_no_line_after_a_death_or_a_throw_is_shown_as_run(each):
    each.cxx(CONTINUOUS, each.write("a.cc", """#include <signal.h>
        volatile int v;
        static void fail() { throw 1; }
        static void attempt() {
            fail();
            v = 1;
        }
        int main() {
            try { attempt(); } catch (int) { v = 2; }
            raise(SIGKILL);
            v = 3;
        }"""))
    each.data("run ./a.out", status=KILLED)
    counts = each.reported()
    assert [counts["a.cc", line] for line in (5, 6, 10, 11)] == [1, 0, 1, 0]
    assert "1 run ended by SIGKILL in main at a.cc:10." in each.data("report").stdout


def test_a_changed_source_fails_a_gate(each):
    each.cc(CONTINUOUS, each.write("a.c", "int main(void) { return 0; }\n"))
    each.run("./a.out")
    each.data("report --fail-under 100")
    each.write("a.c", "int main(void) { return 1; }\n")
    assert "present text" in each.data("report --fail-under 100", status=2, quiet=False).stderr
