"""A child that leaves by exec, or that is killed as it is born, costs its parent no line."""

import pytest

from harness import BOTH, CONTINUOUS, GCC, NEWEST
from marks import check_marks

EXECUTING = """#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int v;
int main(void) {
    char *words[] = {"true", 0};
    if (FORK() == 0) {
        EXEC; // =1
        v = 1; // =0
        _exit(127); // =0
    }
    wait(0); // =1
    return v; // =1
}
"""
OWN_EXECVPE = """#include <unistd.h>
int execvpe(const char *name, char *const words[], char *const variables[]) { return execvp(name, words); }
"""
WITH_VARIABLES = 'execvpe("true", words, environ)'


@pytest.mark.parametrize("observer", ["", "run"])
@pytest.mark.parametrize("compiler, flags", [(GCC, CONTINUOUS), (NEWEST, CONTINUOUS), (NEWEST, "--coverage")])
@pytest.mark.parametrize("fork, call, more", [
    ("fork", 'execl("/bin/true", "true", (char *)0)', ""), ("fork", 'execvp("true", words)', ""),
    ("fork", WITH_VARIABLES, ""), ("vfork", WITH_VARIABLES, ""), ("vfork", WITH_VARIABLES, "own.c"),
    ("fork", 'fexecve(open("/bin/true", O_RDONLY), words, environ)', ""),
    ("vfork", 'execveat(open("/bin", O_PATH), "true", words, environ, 0)', "")])
def test_the_lines_after_an_exec_did_not_run(here, compiler, flags, fork, call, more, observer):
    here.write("own.c", OWN_EXECVPE)
    here.use(compiler).cc(flags, here.write("a.c", EXECUTING.replace("FORK", fork).replace("EXEC", call)), more)
    here.data("run ./a.out") if observer else here.run("./a.out")
    check_marks(here, "a.c")
    assert not observer or "called exec" in here.data("report").stdout


@pytest.mark.parametrize("compiler, flags", [(GCC, CONTINUOUS), (NEWEST, CONTINUOUS), (NEWEST, "--coverage")])
def test_an_exec_by_descriptor_that_fails_gives_its_error_and_goes_on(here, compiler, flags):
    here.use(compiler).cc(flags, here.write("a.c", """#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
    fexecve(open("a.c", O_RDONLY), words, environ); // =1
    printf("%m\\n"); // =1
    execveat(AT_FDCWD, "link", words, environ, AT_SYMLINK_NOFOLLOW); // =1
    printf("%m\\n"); // =1
}
"""))
    (here / "link").symlink_to("/bin/true")
    assert here.run("./a.out").stdout == "Permission denied\nToo many levels of symbolic links\n"
    check_marks(here, "a.c")


@pytest.mark.parametrize("compiler", BOTH)
def test_children_that_are_killed_at_once(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", """#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
static void spawn(int delay) {
    pid_t child = fork();
    while (!child)
        pause();
    for (volatile int i = 0; i < delay; i++)
        continue;
    kill(child, SIGKILL);
    waitpid(child, 0, 0);
}
int main(void) {
    for (int i = 0; i < 300; i++)
        spawn(i % 30 * 3000);
    return 0; // =1
}
"""))
    here.data("run ./a.out")
    check_marks(here, "a.c")


@pytest.mark.parametrize("compiler", BOTH)
def test_a_crash_is_listed_among_any_number_of_exits(here, compiler):
    cases = "".join(f"    case {n}: {'raise(SIGSEGV)' if n == 110 else '_exit(1)'};\n" for n in range(250))
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", f"""#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {{
    int n = 0;
    while (n < 250 && fork())
        wait(0), n++;
    switch (n) {{
{cases}    }}
}}
"""))
    here.data("run ./a.out")
    assert "1 run ended by SIGSEGV" in here.data("report").stdout


@pytest.mark.parametrize("compiler", BOTH)
def test_an_execvpe_in_a_library_of_the_programs_own_is_the_one_that_runs(here, compiler):
    here.use(compiler).cc(CONTINUOUS, "-c", here.write("own.c", "int execvpe(void) { return 7; }\n"))
    here.run("ar rc libown.a own.o")
    here.cc(CONTINUOUS, here.write("a.c", "int execvpe(void);\nint main(void) { return execvpe(); }\n"), "libown.a")
    here.run("./a.out", status=7)
