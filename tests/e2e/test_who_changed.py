"""Which tests a change needs. The answer errs on the safe side."""

import pytest

from harness import BOTH, CONTINUOUS, GCC, NEWEST
from test_gates import commit, git

SOURCE = """#define LIMIT 3
volatile int v;
int table[] = {1, 2};
static void parse(int strict) {
    v = 1; /* one */
    if (strict) {
        v = 2;
    }
}
static void print(void) {
    v = table[0] + LIMIT;
}
static void never(void) { v = 9; }
int main(int count, char **words) {
    if (count > 5)
        never();
    words[1][1] == 'a' ? parse(count > 2) : print();
    return 0;
}
"""
PARSE, STRICT, PRINT = ALL = ["./app parse", "./app parse strict", "./app print"]
CHANGES = {
    "a statement that moves the rest": ("    v = 1;", "    v = 5;\n    v++;\n    v++;", [PARSE, STRICT], None),
    "a statement in one branch": ("v = 2", "v = 4", [STRICT], None),
    "a condition": ("if (strict)", "if (!strict)", [PARSE, STRICT], None),
    "a brace that moves": ("        v = 2;\n    }\n", "    }\n        v = 2;\n", [PARSE, STRICT], None),
    "a removed line": ("    v = table[0] + LIMIT;\n", "", [PRINT], None),
    "a function that never ran": ("v = 9", "v = 8", [], None),
    "a comment": ("/* one */", "/* two */\n", [], None),
    "a macro": ("LIMIT 3", "LIMIT 4", ALL, "a macro"),
    "a variable": ("{1, 2}", "{2, 1}", ALL, "a declaration"),
    "a signature": ("void never(void)", "int never(void)", ALL, "a declaration"),
    "a comment that opens": ("/* one */", "/* one", ALL, "a comment")}


def start(here, *flags):
    here.write(".gitignore", "*.gc*\nprofcc-profiles\napp\n")
    here.write("app.c", SOURCE)
    here.write("Makefile", "app:\n")
    commit(here)
    here.cc(CONTINUOUS, *flags, "app.c -o app")
    for command in ALL:
        here.data("run --auto-name --", command)


def selected(here, *options, reason=None, **more):
    result = here.data("who", *(options or ["--diff-base HEAD"]), quiet=not reason, **more)
    assert not reason or reason in result.stderr
    return result.stdout.splitlines()


@pytest.mark.parametrize("compiler", BOTH)
def test_each_change_selects_the_runs_that_it_could_affect(here, compiler):
    start(here.use(compiler))
    for name, (old, new, expected, reason) in CHANGES.items():
        here.write("app.c", SOURCE.replace(old, new))
        assert selected(here, reason=reason) == expected, name
        diff = git(here, "diff")
        here.write("app.c", SOURCE)
        assert selected(here, "--diff -", reason=reason, input=diff) == expected, name


def test_other_files_select_all_unless_they_are_excluded_or_untracked(here):
    start(here)
    here.write("notes.txt", "words\n")
    assert selected(here) == []
    here.write("Makefile", "app: app.c\n")
    assert selected(here, reason="Makefile is no source") == ALL
    here.write("profcc.yaml", "version: 1\nreport:\n  exclude: [Makefile]\n")
    assert selected(here) == []
    here.write("new.c", "int f(void) { return 1; }\n")
    assert selected(here, reason="new.c is new") == ALL


@pytest.mark.parametrize("compiler", BOTH)
def test_data_that_does_not_fit_the_diff_selects_more(here, compiler):
    start(here.use(compiler))
    here.write("app.c", "\n\n\n" + SOURCE)
    git(here, "commit -qam moved")
    here.write("app.c", "\n\n\n" + SOURCE.replace("v = 2", "v = 4"))
    assert selected(here, reason="had another text") == ALL
    here.cc(CONTINUOUS, "app.c -o app")
    assert selected(here, reason="ask before you rebuild") == ALL


def test_code_that_gcc_may_have_inlined_selects_the_runs_of_its_file(here):
    start(here.use(GCC), "-O2")
    here.write("app.c", SOURCE.replace("v = 2", "v = 4"))
    assert selected(here, reason="may have inlined") == ALL


def test_a_function_that_the_compiler_runs_selects_all(here):
    text = "constexpr int size() {\n    return 1;\n}\nint main() { constexpr int n = size(); return n - 1; }\n"
    here.write("a.cc", text)
    commit(here)
    here.use(NEWEST).cxx(CONTINUOUS, "a.cc")
    here.data("run --name only ./a.out")
    here.write("a.cc", text.replace("return 1", "return 2"))
    assert selected(here, reason="the compiler may run") == ["only"]


@pytest.mark.parametrize("compiler", BOTH)
def test_a_range_of_lines_and_a_report_of_some_names(here, compiler):
    start(here.use(compiler))
    here.run("./app print")
    assert selected(here, "--line app.c:7-7") == [STRICT] and selected(here, "--line app.c:7-11") == ALL
    assert here.reported("--name", [PRINT])["print"] == 1
    both = here.reported("--name", [PARSE], "--name", [STRICT])
    assert (both["parse"], both["print"], both["app.c", 7]) == (2, 0, 1)
    assert "no run named 'other'" in here.data_refused("report --name other")
    assert "not both" in here.data_refused("run --name a --auto-name true")
