"""Which tests a change needs. The answer errs on the safe side."""

import pytest

from harness import BOTH, CONTINUOUS, GCC, NEWEST, RUSTC, need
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


FAR_REACHING = {
    "an operator on a later line": ("&& owner", "|| owner"),
    "the type of a handler": ("catch (int)", "catch (long)"),
    "a deduced type": ("return 1;", "return 1L;")}


@pytest.mark.parametrize("compiler", BOTH)
def test_a_change_to_a_line_that_did_not_run_can_break_a_test(here, compiler):
    text = """bool admin = false, owner = true;
        auto id() {
            return 1;
        }
        int main() {
            if (admin
                && owner)
                return 2;
            if (admin)
                return 3;
            try {
                throw 1L;
            } catch (int) {
                return 4;
            } catch (...) {
            }
            return sizeof id() != sizeof(int);
        }
    """
    here.write("a.cc", text)
    commit(here)
    here.use(compiler).cxx(CONTINUOUS, "a.cc")
    here.data("run --name only ./a.out")
    for name, (old, new) in FAR_REACHING.items():
        here.run("c++ -o changed", here.write("a.cc", text.replace(old, new)))
        assert here.run("./changed", status=None).returncode, name
        assert selected(here, reason="deduced" if "deduced" in name else None) == ["only"], name
    here.write("a.cc", text.replace("return 3", "return 5"))
    assert selected(here) == []


def test_rust_has_examples_in_comments_and_types_from_other_lines(here):
    text = """/// Adds.
        /// ```
        /// add(1);
        /// ```
        fn add(reset: bool) {
            let mut total = Default::default();
            if reset {
                total = 0u32;
            }
            std::hint::black_box(total);
        }
        fn main() { add(false) }
    """
    here.write("a.rs", text)
    commit(here)
    here.profcc(need(RUSTC), "-Cinstrument-coverage a.rs")
    here.data("run --name only ./a")
    for old, new, expected, reason in [("Adds", "Sums", [], None), ("add(1)", "add(2)", ["only"], "an example"),
                                       ("0u32", "0u8", ["only"], None)]:
        here.write("a.rs", text.replace(old, new))
        assert selected(here, reason=reason) == expected, old


@pytest.mark.parametrize("compiler", BOTH)
def test_runs_that_are_older_than_the_base_are_selected(here, compiler):
    here.write("f.c", "int f(void) {\n    return 1;\n}\n")
    here.write("g.c", "int g(void) {\n    return 2;\n}\n")
    here.write("h.c", "int h(void) {\n    return 3;\n}\n")
    here.write("main.c",
               "int f(void), g(void), h(void);\nint main(int n, char **w) { *w[1] == 'f' ? f() : *w[1] == 'g' ? g() : h(); }\n")
    commit(here)
    here.use(compiler).cc(CONTINUOUS, "f.c g.c h.c main.c")
    for name in "fgh":
        here.data("run --name", name, "./a.out", name)
    here.write("f.c", "int g(void);\nint f(void) {\n    return g() - 1;\n}\n")
    git(here, "commit -qam pulled")
    here.write("g.c", "int g(void) {\n    return 4;\n}\n")
    assert selected(here, reason="f.c is selected, since it had another text") == ["f", "g"]


BREAKING_EDITS = {
    "a blank line in a string": ('const char text[] = R"(a\n\nb)";\nint main() { return sizeof text != 5; }\n', "a\n\n", "a\n"),
    "a label in a macro": ("#define ON(code) case code: return 1\nint main(int n, char **) {\n    switch (n) {\n"
                           "    ON(8);\n    }\n}\n", "ON(8", "ON(1"),
    "two statements in a macro": ("#define ONE(r) r++\n#define TWO(r) r++; r++\nint main(int n, char **) {\n    if (n > 1)\n"
                                  "        ONE(n);\n    return n - 1;\n}\n", " ONE(n)", " TWO(n)"),
    "constexpr far above the name": ("constexpr\nint\nnext(int a) {\n    return a + 1;\n}\nint main(int n, char **) {\n"
                                     "    constexpr int k = next(2);\n    return n > 1 ? next(n) : k != 3;\n}\n", "+ 1", "+ 2"),
    "a function without counters": ("__attribute__((no_profile_instrument_function)) int zero() {\n    return 0;\n}\n"
                                    "int main() { return zero(); }\n", "return 0", "return 1")}


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("name", BREAKING_EDITS)
def test_an_edit_that_acts_beyond_its_line_selects_the_test_that_it_breaks(here, compiler, name):
    text, old, new = BREAKING_EDITS[name]
    here.write("a.cc", text)
    commit(here)
    here.use(compiler).cc(CONTINUOUS, "a.cc")
    here.data("run --name test ./a.out")
    here.write("a.cc", text.replace(old, new))
    assert here.data("who --diff-base HEAD", quiet=False).stdout == "test\n"
    here.cc(CONTINUOUS, "a.cc")
    here.run("./a.out", status=1)


def test_a_source_that_only_the_figures_leave_out_still_selects(here):
    here.write("data.bin", "\0")
    start(here)
    here.write("profcc.yaml", "version: 1\nreport:\n  exclude: [app.c]\n")
    here.write("app.c", SOURCE.replace("v = 2", "v = 4"))
    assert selected(here) == [STRICT] and selected(here, "--diff-base HEAD --exclude app.c") == []
    (here / "data.bin").unlink()
    assert selected(here, reason="data.bin is removed") == ALL


@pytest.mark.parametrize("old, new, reason", [("== 1", "== 2", "an example"), ("= 3", "= 4", "the whole crate")])
def test_rust_has_indented_examples_and_items_within_functions(here, old, new, reason):
    text = ("///     assert!(1 == 1);\nstruct S;\nfn never() {\n    impl S { const K: i32 = 3; }\n}\n"
            "fn main() { assert!(S::K < 4); }\n")
    here.write("a.rs", text)
    commit(here)
    here.profcc(need(RUSTC), "-Cinstrument-coverage -Awarnings a.rs")
    here.data("run --name test ./a")
    here.write("a.rs", text.replace(old, new))
    assert selected(here, reason=reason) == ["test"]
