"""Which lines a change is held to, however git was asked for it."""

import pytest

from harness import BOTH, CONTINUOUS, DATA, GCC
from test_gates import changed, commit, git

SOURCE = "volatile int v;\nint main(void) {\n    if (v)\n        v = 1;\n    return 0;\n}\n"
CALL = """volatile int v;
static void retry(const char *what, int times, int delay) { v = times * delay; }
int main(int n, char **a) {
    if (n > 1)
        retry("upload",
              3,
              250);
    retry("start",
          4,
          500);
    return 0;
}
"""


def change_and_run(here, path, old="v = 1", new="v = 2"):
    (here / path).write_text((here / path).read_text().replace(old, new))
    here.cc(CONTINUOUS, here / path)
    here.data("run --clean ./a.out")


def start(here, path, text=SOURCE):
    here.write(".gitignore", "*.gc*\nprofcc-profiles\na.out\n")
    here.write(path, text)
    commit(here)


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("number, status", [("250", 2), ("500", 0)])
def test_a_changed_argument_belongs_to_its_statement(here, compiler, number, status):
    start(here.use(compiler), "a.c", CALL)
    change_and_run(here, "a.c", number, "9")
    assert changed(here, "--diff-base HEAD")["a.c"][:2] == (int(not status), 1)
    here.data("report --diff-base HEAD --fail-under 100", status=status, quiet=not status)


@pytest.mark.parametrize("options", ["", "--no-prefix", "--src-prefix=old/tree/ --dst-prefix=new/tree/", "--color",
                                     "--src-prefix=x/ --dst-prefix=x/", "--src-prefix=old- --dst-prefix=new-", "-U0 --stat -p"])
def test_every_prefix_and_a_folder_of_one_letter(here, options):
    start(here.use(GCC), "c/a.c")
    here.write("a.c", SOURCE)
    here.write("c/notes", "words\n")
    git(here, "add c")
    change_and_run(here, "c/a.c")
    assert changed(here, "--diff -", input=git(here, "diff HEAD", options)) == {"c/a.c": (0, 1, [[4, 4]])}


def test_a_source_that_git_takes_for_binary(here):
    here.write(".gitattributes", "*.c -diff\n")
    start(here.use(GCC), "a b.c")
    change_and_run(here, "a b.c")
    assert changed(here, "--diff-base HEAD") == {"a b.c": (0, 1, [[4, 4]])}
    for options in "", "--binary":
        refusal = here.data("report --diff - --fail-under 1", input=git(here, "diff HEAD", options), status=2, quiet=False)
        assert "hides the changed lines of a b.c" in refusal.stderr and "--text" in refusal.stderr


def test_a_link_neither_adds_lines_nor_hides_them(here):
    start(here.use(GCC), "src/a.c")
    (here / "z.c").symlink_to("src/a.c")
    change_and_run(here, "src/a.c")
    expected = {"src/a.c": (0, 1, [[4, 4]])}
    assert changed(here, "--diff-base HEAD") == expected
    git(here, "add z.c")
    assert changed(here, "--diff-base HEAD") == changed(here, "--diff -", input=git(here, "diff HEAD")) == expected


def test_the_changes_within_a_submodule(here):
    here.write("inner/a.c", SOURCE)
    for words in "init -q", "add a.c", "commit -qm start":
        git(here, "-C inner", words)
    here.write(".gitignore", "*.gc*\nprofcc-profiles\na.out\n/inner\n")
    commit(here.use(GCC))
    git(here, "-c protocol.file.allow=always submodule add -q ./inner lib")
    change_and_run(here, "lib/a.c", "v = 1", "v = 1")
    assert changed(here, "--diff-base HEAD") == {"lib/a.c": (3, 4, [[4, 4]])}
    git(here, "commit -qm added")
    change_and_run(here, "lib/a.c")
    expected = {"lib/a.c": (0, 1, [[4, 4]])}
    assert changed(here, "--diff-base HEAD") == expected
    git(here, "-C lib commit -qam changed")
    assert changed(here, "--diff-base HEAD") == changed(here, "--diff -",
                                                        input=git(here, "diff --submodule=diff HEAD")) == expected
    for form in "short", "log":
        assert "hides the changed lines of lib" in here.data(
            "report --diff - --fail-under 1", input=git(here, f"diff --submodule={form} HEAD"), status=2, quiet=False).stderr


def test_a_change_to_declarations_alone_passes(here):
    here.write("unbuilt.h", "struct point {\n    int x;\n};\nstatic inline int f(void) {\n    return 1;\n}\n")
    start(here.use(GCC), "a.c")
    change_and_run(here, "a.c", "v = 1", "v = 1")
    here.write("unbuilt.h", (here / "unbuilt.h").read_text().replace("int x", "long x"))
    here.data("report --diff-base HEAD --fail-under 100")
    here.write("unbuilt.h", (here / "unbuilt.h").read_text().replace("return 1", "return 2"))
    here.data("report --diff-base HEAD --fail-under 100", status=2, quiet=False)


def test_an_oversized_diff_is_refused_before_it_is_read(here):
    with open(here / "large", "wb") as file:
        file.truncate(1100 << 20)
    limited = ["sh", "-c", 'ulimit -v 300000; exec "$@" < large', "sh"]
    for name in "large", "-":
        assert "at most 1 GiB" in here.run(limited, DATA, "report --diff", name, status=1, quiet=False).stderr
