"""Under `run`, a process that tracing would harm is not traced, wherever the code in question lies."""

import shutil

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC, KILLED, need

NOBODY = 65534
PROBES = {
    "uses ptrace": """#include <sys/ptrace.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int is_traced(void) {
            int status;
            if (fork() == 0)
                _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) != 0);
            wait(&status);
            return status != 0;
        }""",
    "looks for a tracer": """#include <stdio.h>
        int is_traced(void) {
            char line[256];
            int tracer = 0;
            for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
                sscanf(line, "TracerPid:\\t%d", &tracer);
            return tracer != 0;
        }""",
}
CALLER = "int is_traced(void); int main(void) { return is_traced(); }"
LOADER = """#include <dlfcn.h>
    int main(void) { return ((int (*)(void))dlsym(dlopen("./probe.so", RTLD_NOW), "is_traced"))(); }"""
PLACES = {"program": (CALLER, "probe.c"), "stripped": (CALLER, "probe.c -s"), "static": (CALLER, "probe.c -static"),
          "library": (CALLER, "./probe.so"), "plugin": (LOADER, "")}


def warning(here, *command, **options):
    errors = here.data("run", *command, quiet=False, **options).stderr
    assert errors.count("\n") == 1 and "not corrected" in errors
    return errors


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("probe", PROBES)
def test_a_program_that_minds_a_tracer_finds_none(here, probe, place):
    here.run([need(GCC)], "-shared -fPIC -s", here.write("probe.c", PROBES[probe]), "-o probe.so")
    source, flags = PLACES[place]
    for compiler in BOTH:
        here.use(compiler).cc(CONTINUOUS, here.write("main.c", source), flags)
        assert probe in warning(here, "--clean sh -c ./a.out")


def test_the_rest_of_such_a_suite_is_observed(here):
    here.cc(CONTINUOUS, here.write("main.c", CALLER), here.write("probe.c", PROBES["uses ptrace"]))
    here.steps(CONTINUOUS)
    here.data("run sh -c", ["./a.out && exec ./steps count 2 kill"], status=KILLED, quiet=False)
    assert "1 run ended by SIGKILL in die" in here.data("report", quiet=False).stdout


@pytest.mark.parametrize("compiler", BOTH)
def test_leak_checks_work(here, compiler):
    here.use(compiler).steps(CONTINUOUS, "-fsanitize=address")
    for options in "", "detect_leaks=0:detect_leaks=1":
        assert "LeakSanitizer" in warning(here, "./steps", env={"ASAN_OPTIONS": options})
    here.data("run ./steps kill", env={"ASAN_OPTIONS": "detect_leaks=0"}, status=KILLED)
    assert here.data_json("report")["uncorrected_runs"] == 0


def test_a_preloaded_leak_check_works(here):
    here.use(GCC).steps(CONTINUOUS)
    library = here.run([GCC], "-print-file-name=libasan.so").stdout.strip()
    assert "LeakSanitizer" in warning(here, f"env LD_PRELOAD={library} ./steps")


def test_a_debugger_works_inside_and_outside(here):
    here.steps(CONTINUOUS)
    here.data("run", need("strace"), "-o trace ./steps count 1", quiet=False)
    assert "exit_group" in (here / "trace").read_text()
    errors = here.run("strace -f -o /dev/null", DATA, "run ./steps count 2", quiet=False).stderr
    assert errors.count("\n") == 1 and "not corrected" in errors and here.reported()["counted"] == 3


STARTER = """#include <spawn.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    extern char **environ;
    int main(int argc, char **argv) {
        pid_t child;
        system(argv[1]);
        posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ);
        wait(NULL);
        execv(argv[1], argv + 1);
    }"""
IDENTITY = """#include <stdio.h>
    #include <unistd.h>
    int main(int argc, char **argv) { printf("%d %d %s\\n", (int)geteuid(), argc, argv[argc - 1]); }"""


@pytest.mark.parametrize("mode, command", [(0o4755, "./identity"), (0o4711, "./identity"), (0o4755, "./script")],
                         ids=["plain", "unreadable", "interpreter"])
@pytest.mark.parametrize("user", ["throughout", "inside"])
def test_a_set_user_id_program_keeps_its_privileges(here, open_to_all, user, mode, command):
    """Inside, `run` is root without CAP_SYS_PTRACE, as in a container."""
    shutil.copy(DATA, here / "data")
    here.cc(CONTINUOUS, here.write("starter.c", STARTER), "-o starter")
    here.run([need(GCC)], here.write("identity.c", IDENTITY), "-o identity")
    shutil.chown(here / "identity", 12345)
    (here / "identity").chmod(mode)
    here.write("script", f"#!{here / 'identity'}\n").chmod(0o755)
    here.path.chmod(0o777)
    (here / "profcc-profiles").mkdir()
    (here / "profcc-profiles").chmod(0o777)
    as_nobody = f"{need('setpriv')} --reuid {NOBODY} --regid {NOBODY} --clear-groups"
    run = f"{as_nobody} ./data run" if user == "throughout" else f"setpriv --bounding-set -sys_ptrace ./data run -- {as_nobody}"
    for starter in "", "./starter":
        alone = here.run(as_nobody, starter, command).stdout
        assert alone.startswith("12345 ") and here.run(run, starter, command, quiet=user == "throughout").stdout == alone
