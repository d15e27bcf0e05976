"""What a reviewer reads: deaths without noise, Markdown, and text that stays text."""

import re

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC, KILLED, NEWEST, need, read_lcov
from shop import run_shop
from test_formats import read_cobertura, read_sonar

ENDINGS = """#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static void spawn(void) { if (fork() == 0) _exit(0); wait(0); }
static void crash(void) { *(volatile int *)0 = 1; }
static void *idle(void *p) { for (;;) pause(); }
int main(int count, char **words) {
    int n = atoi(words[1]);
    pthread_t thread;
""" + "".join(f"    if (n == {n}) spawn();\n" for n in range(12)) + """\
    if (n >= 12) pthread_create(&thread, 0, idle, 0), usleep(50000);
    if (n == 13) crash();
}
"""


@pytest.mark.parametrize("compiler", BOTH)
def test_crashes_come_first_and_equal_places_are_one(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", ENDINGS))
    here.data("run", ["sh", "-c", "for n in $(seq 0 13); do ./a.out $n; done 2> /dev/null; true"])
    assert here.data("report --markdown r.md").stdout.split("\n\n")[1].splitlines() == [
        "1 run ended by SIGSEGV in crash at a.c:6.", "12 runs called _exit in spawn at a.c:5."]
    assert re.findall(r"^ *(\d+)\|.*died here", here.data("report --show a.c").stdout, re.M) == ["6"]
    assert re.findall(r"^- .* ended by .*", (here / "r.md").read_text(),
                      re.M) == ["- 1 run ended by `SIGSEGV` in `crash` at `a.c:6`"]
    assert {death["cause"] for death in here.data_json("report")["deaths"] if death["crash"]} == {"SIGSEGV"}


@pytest.mark.parametrize("link", ["", "-no-pie"])
def test_a_plugin_is_no_run_whatever_its_name(here, link):
    here.cc(CONTINUOUS, "-shared -fPIC", here.write("p.c", "int f(void) { return 0; }\n"), "-o p.node")
    here.cc(CONTINUOUS, link, here.write("m.c", '#include <dlfcn.h>\nint main(void) { return !dlopen("./p.node", RTLD_NOW); }\n'),
            "-o m.so")
    here.cc(CONTINUOUS, "-static-pie -fPIE", here.write("s.c", "int main(void) { return 0; }\n"), "-o static.so")
    here.run("./m.so")
    here.run("./static.so")
    assert here.data_json("report")["runs"] == 2


def test_markdown_has_the_totals_the_missed_changes_and_names_as_text(here):
    name = "lib/`x` [a](b) @me *c*.c"
    run_shop(here, price=name)
    text = here.data("report --markdown - --diff -", input=f"--- a/x\n+++ b/{name}\t\n@@ -3,0 +4,4 @@\n+\n+\n+\n+\n").stdout
    assert "| Lines | 2 | 4 | 50.0% |" in text and f"- `` {name} ``: 6-7\n" in text
    assert "`SIGKILL` in `main` at `main.c:8`" in text


def test_markdown_fits_into_a_comment(here):
    names = [f"{'long' * 30}{index}.py" for index in range(2000)]
    lines = "".join(f"DA:{line},{line % 2}\n" for line in range(1, 300))
    here.write("in.info", "".join(f"SF:{name}\n{lines}end_of_record\n" for name in names))
    here.write("d", "".join(f"--- /dev/null\n+++ {name}\n@@ -0,0 +1,299 @@\n" + "+\n" * 299 for name in names))
    text = here.data("report in.info --diff d --markdown -").stdout
    assert 30_000 < len(text) < 65_536 and re.search(r"- and \d+ more", text)


def test_no_control_character_reaches_the_terminal(here):
    name = "e\x1b[31m\x9b\x7f.c"
    here.cc(CONTINUOUS,
            here.write(name, 'int main(int n, char **w) { return n > 5 && *w == "\x1b[2J\x9b"; } /* LCOV_EXCL_STOP */\n'), "-w")
    here.data("run --name", [name], "./a.out")
    for command in ("report --functions --conditions --missing", ["report", "--show", name], "report --json --conditions",
                    "report --markdown -", ["who", "--line", f"{name}:1"], "status --detail",
                    ["report", "--include", f"x{name}", f"{name}x"]):
        result = here.data(command, quiet=False, status=None)
        assert result.stdout + result.stderr and not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]",
                                                               result.stdout + result.stderr), command


def test_only_one_form_goes_to_standard_output(here):
    assert "would both go to" in here.data_refused("report --lcov out --sonar ./out")
    run_shop(here)
    assert here.data("report --lcov /dev/stdout").stdout == here.data("report --lcov -").stdout
    for options in "--lcov - --cobertura /dev/stdout", "--markdown - --json", "--sonar - --show main.c":
        assert "would both go to standard output" in here.data_refused("report", options)
    here.run(["sh", "-c", '"$0" report --lcov /dev/null --sonar /dev/null > /dev/null', DATA])


@pytest.mark.parametrize("has_git", [False, True])
def test_paths_for_other_readers_are_right_from_a_build_folder(here, has_git):
    if has_git:
        here.run(need("git"), "init -q")
    here.write("src/a.c", "int main(void) { return 0; }\nint never(void) { return 1; }\n")
    (here / "out/debug").mkdir(parents=True)
    here.cc(CONTINUOUS, "../../src/a.c", cwd=here / "out/debug")
    here.data("run ./a.out", cwd=here / "out/debug")
    here.data("report --cobertura ../../c.xml --sonar ../../s.xml", cwd=here / "out/debug")
    root, files = read_cobertura(here / "c.xml")
    assert list(files) == list(read_sonar(here / "s.xml")) == ["src/a.c"] and root.findtext("sources/source") == str(here.path)
    diff = f"--- a/x\n+++ {here.path}/src/a.c\n@@ -1,0 +2 @@\n+\n"
    assert "- `src/a.c`: 2\n" in here.data("report --markdown - --diff -", input=diff, cwd=here / "out/debug").stdout


EXTENTS = """volatile int v;
struct Base { virtual void f() = 0; };
void never() {
    v = 1;
}
#define BUMP() do { v++; } while (0)
int main() {
    struct Local : Base {
        void f() override {
            v = 1;
        }
    } local;
    auto unused = [] {
        v = 2;
    };
    BUMP();
    return v > 5 ? (unused(), 1) : 0;
}
"""


@pytest.mark.parametrize("compiler", BOTH)
def test_version_2_of_lcov_gives_no_function_a_line_that_contradicts_it(here, compiler):
    here.use(compiler).cxx(CONTINUOUS, here.write("a.cc", EXTENTS))
    here.run("./a.out")
    text = here.data("report --lcov - --lcov-version 2").stdout
    source, = read_lcov(text).values()
    extents = re.findall(r"^FN:(\d+),(\d+),(.*)", text, re.M)
    assert len(extents) >= 4
    for first, last, name in extents:
        assert bool(source.functions[name]) == any(source.lines.get(line) for line in range(int(first), int(last) + 1)), name
    assert "1|2" in here.data_refused("report --lcov-version 3")


def test_a_shard_keeps_its_branches_for_exceptions_apart_or_says_that_it_cannot(here):
    here.use(GCC).cxx(CONTINUOUS, here.write("a.cc", "struct G { ~G() {} };\nvoid work() {}\nvoid (*volatile call)() = work;\n"
                                             "int main(int n, char **) {\n    G g;\n    call();\n"
                                             "    if (n > 1)\n        call();\n}\n"))
    here.run("./a.out")
    own = here.sources("--exclude-throw-branches")["a.cc"].branches
    here.data("report --lcov one.info")
    here.data("report --lcov two.info --lcov-version 2")
    assert here.sources("two.info --exclude-throw-branches")["a.cc"].branches == own != here.sources("two.info")["a.cc"].branches
    assert "does not mark" in here.data("report one.info --exclude-throw-branches", quiet=False).stderr


PATTERNS = """#include <signal.h>
volatile int v;
static void debug_dump(void) {
    v = 1;
}
int main(int count, char **words) {
    if (count > 5)
        debug_dump();
    v = count > 3 ? 1 : v;
    if (count > 4) {
        v = 7; // GCOVR_EXCL_BR_SOURCE
    }
    return raise(SIGKILL);
}
"""


@pytest.mark.parametrize("compiler", [NEWEST, GCC])
def test_the_options_and_the_marker_of_gcovr(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", PATTERNS))
    here.data("run ./a.out", status=KILLED)
    assert here.sources()["a.c"].branches[10] == [1] and len(here.sources("--no-markers")["a.c"].branches[10]) == 2
    for name in "debug_dump", "/debug_.*/":
        source = here.sources(["--exclude-function", name, "--exclude-lines-by-pattern", r"\s*debug_\w+\(",
                               "--exclude-branches-by-pattern", r".*> \d \?"])["a.c"]
        assert (list(source.functions), {4, 8} & set(source.lines), sorted(source.branches)) == (["main"], set(), [7, 10])
        assert 9 in source.lines
    assert "is no regular expression" in here.data_refused("report --exclude-lines-by-pattern (")


@pytest.mark.parametrize("compiler", [NEWEST, GCC])
def test_markers_hold_for_a_default_label_and_in_a_shard(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", """int idle(void) { // GCOVR_EXCL_FUNCTION
    return 1;
}
int main(int count, char **words) {
    switch (count) {
    case 1:
        return 0;
    default: // GCOVR_EXCL_BR_SOURCE
        return 1;
    }
}
"""))
    here.run("./a.out")
    marked, plain = (here.data_json("report", option)["total"]["branches"] for option in ("", "--no-markers"))
    assert marked["covered"] == plain["covered"] and plain["total"] - marked["total"] == (1 if compiler == GCC else 2)
    here.data("report --lcov shard/a.info")
    assert "warning" not in here.data("report a.info --root ..", cwd=here / "shard").stdout
