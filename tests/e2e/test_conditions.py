"""Conditions have their text, their counts, and the values that a further test needs."""

import itertools
import random
import re

import pytest

from harness import BOTH, CONTINUOUS, GCC, NEWEST, NEWEST_GCC, beside

WITH_MCDC = [(NEWEST, f"{CONTINUOUS} -fcoverage-mcdc"), (NEWEST_GCC, "--coverage -fcondition-coverage")]
ALLOWED = """int allowed(int adult, int member, int paid) {
    if (adult /* ! */ && (member ||
                          paid == 'y'))
        return 1;
    return 0;
}
int main(int count, char **words) {
    for (char **word = words + 1; *word; word++)
        allowed(word[0][0] == 'T', word[0][1] == 'T', word[0][2] == 'T' ? 'y' : 'n');
}
"""
TEXTS = ["adult", "member", "paid == 'y'"]


def conditions(here, *options, **more):
    return here.data_json("report --conditions", *options, **more)["files"][0]["conditions"]


@pytest.mark.parametrize("compiler, flags", WITH_MCDC)
def test_conditions_are_named_and_the_tests_that_they_ask_for_complete_them(here, compiler, flags):
    here.use(compiler).cc(flags, here.write("a.c", ALLOWED))
    here.run("./a.out TTT TFF")
    assert [(item["line"], item["text"], item["true"], item["false"], item["decides"]) for item in conditions(here)[:3]] == [
        (2, "adult", 2, 0, False), (2, "member", 1, 1, True), (3, "paid == 'y'", 0, 1, False)]
    assert "needs a test in which adult is true, member is false, paid == 'y' is true" in here.data("report --conditions").stdout
    for item in conditions(here)[:3]:
        if "needs" in item:
            here.run("./a.out", "".join("F" if f"{text} is false" in item["needs"] else "T" for text in TEXTS))
    assert [(item["decides"], "needs" in item) for item in conditions(here)[:3]] == [(True, False)] * 3


def test_the_conditions_of_gcc_are_those_of_its_gcov(here):
    here.use(NEWEST_GCC).cc("--coverage -fcondition-coverage", here.write("a.c", ALLOWED))
    for values in map("".join, itertools.product("TF", repeat=3)):
        here.run("./a.out", values)
        shown = here.run([beside(NEWEST_GCC, "gcov")], "--conditions -t a.gcda").stdout
        total = sum(int(count) for count in re.findall(r"condition outcomes covered \d+/(\d+)", shown)) // 2
        ours = here.data_json("report")["total"]["mcdc"]
        assert (ours["covered"], ours["total"]) == (total - shown.count("not covered"), total)


def test_a_diff_keeps_the_conditions_on_its_lines(here):
    here.cc(CONTINUOUS, "-fcoverage-mcdc", here.write("a.c", ALLOWED))
    here.run("./a.out TTT")
    report = here.data_json("report --conditions --diff -", input="--- a/a.c\n+++ b/a.c\n@@ -3 +3 @@\n-x\n+y\n")
    assert report["total"]["mcdc"]["total"] == 1 and [item["text"] for item in report["files"][0]["conditions"]] == [TEXTS[2]]


def test_a_condition_in_a_macro_names_the_macro(here):
    here.cc(CONTINUOUS, here.write("a.c", "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
                                   "int main(int n, char **w) { return MAX(n, 0) - 1; }\n"))
    here.run("./a.out")
    assert [(item["line"], item["text"]) for item in conditions(here)] == [(2, "(a) > (b) in MAX")]


def expression(chance, names, depth):
    if not depth or chance.random() < 0.25:
        return chance.choice(["bit(x, {})", "!bit(x, {})", "bit(x, {}) > 0", "bit(x, {}) == 0"]).format(next(names))
    joined = chance.choice([" && ", " || ", " &&\n", "\n|| "]).join(
        expression(chance, names, depth - 1) for _ in range(chance.randint(2, 3)))
    return chance.choice(["({})", "({})", "!({})"]).format(joined)


FORMS = ["if ({})\nv++;", "if ({}) {{\nv++;\n}} else {{\nv--;\n}}", "if ({})\nreturn 1;",
         "while ({}) {{\nx = x * 5 + 1;\nif (++n > 9)\nbreak;\n}}",
         "v = {};", "use({});", "v = {} ? 3 : v;", "v = {} ? v : use(1);", "if ({}) {{\n}} else\nv++;", "if ({})\ngoto end;",
         "for (int i = 0; i < 3; i++) {{\nif ({})\ncontinue;\nv++;\n}}",
         "do {{\nx = x * 5 + 1;\nif (++n > 9)\nbreak;\n}} while ({});"]


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("compiler, flags, least",
                         [(GCC, "-O0", 0.9), (NEWEST_GCC, "-O0", 0.9), (GCC, "-O2", 0.3), (NEWEST, "-O0", 0.5)])
def test_no_name_in_gcovs_files_differs_from_clangs_own(here, compiler, flags, least, language):
    chance, names = random.Random(1), itertools.count()
    bodies = [form.format(expression(chance, names, chance.randrange(3))) for form in FORMS * 12]
    here.write("bit.c", "int bit(unsigned x, int n) { return (x * 2654435761u + n * 40503u) * (2 * n + 1) >> 29 < 3; }\n"
               "int use(int x) { return x; }\n")
    here.write("a.c", "#ifdef __cplusplus\nextern \"C\"\n#endif\nint bit(unsigned, int), use(int);\nvolatile int v;\n" + "".join(
        f"int f{i}(unsigned x) {{\nint n = 0;\n{body}\nv += n;\nend:\nreturn 0;\n}}\n" for i, body in enumerate(bodies))
        + "int main() {\nfor (unsigned x = 0; x < 37; x++) {\n" + "".join(f"f{i}(x);\n" for i in range(len(bodies))) + "}\n}\n")
    here.run("cc -c bit.c")
    found = []
    for one, options in (NEWEST, CONTINUOUS), (compiler, f"--coverage {flags}"):
        here.use(one).cc(options, "-w -fno-exceptions bit.o -x", language, "a.c")
        here.data("run --clean ./a.out")
        found.append({(item["line"], item["text"].strip("()")): (item["true"], item["false"])
                      for item in conditions(here, quiet=False)})
    by_number = [{re.search(r"bit\(x, \d+", text)[0]: (text, counts) for (_, text), counts in side.items() if "bit" in text}
                 for side in found]
    assert {name: item for name, item in by_number[1].items() if item != by_number[0][name]} == {}
    assert len(by_number[1]) > least * len(by_number[0]) > 100


@pytest.mark.parametrize("compiler", BOTH)
def test_a_template_is_named_as_one(here, compiler):
    here.use(compiler).cxx(CONTINUOUS, here.write("a.cc", """template <class T> T larger(T a, T b) { return a > b ? a : b; }
        namespace n { template <class T, int N> struct Box { ~Box() {} bool operator<(Box) { return N; } }; }
        int main(int n, char **) { n::Box<char, 0> b;
            return n > 5 ? larger(1.0, 2.0) : larger(0, 0) + larger(0L, 0L) + (b < b); }"""))
    here.run("./a.out")
    functions = {item["name"]: item for item in here.data_json("report --functions")["files"][0]["function_list"]}
    assert functions.keys() == {"larger<>", "n::Box<>::~Box", "n::Box<>::operator<", "main"}
    assert {item["name"].split()[0]: item["calls"] for item in functions["larger<>"]["instances"]} == {"double": 0, "int": 1,
                                                                                                       "long": 1}
    assert here.reported()["larger<>"] == 2 and "0    double larger<double>" in here.data("report --functions").stdout


def test_conditions_of_one_extent_stay_apart_and_no_impossible_test_is_asked_for(here):
    here.write("system/check.h", "#define SURE(x) if (!(x)) __builtin_trap()\n")
    here.cc(CONTINUOUS, "-fcoverage-mcdc -isystem system", here.write("a.c", """#include <check.h>
        #define CHECK(e) if (!(e)) return 0
        int f(int a, int b, int c) {
            SURE(a >= 0 && b >= 0);
            CHECK(a || c);
            return (a || b) && (a || c);
        }
        int main(void) { f(1, 1, 0); f(1, 0, 1); return f(0, 0, 1); }"""))
    here.run("./a.out")
    found = here.data_json("report --conditions")["files"][0]["conditions"]
    assert all(one["true"] + one["false"] == 3 for one in found if one["line"] == 4)
    assert [(one["text"], one["true"], one["false"]) for one in found if one["line"] == 5] == [
        ("part 1 of e in CHECK", 2, 1), ("part 2 of e in CHECK", 1, 0)]
    assert not [one for one in found if re.search("a is true[^;]*a is false", one.get("needs") or "")]


@pytest.mark.parametrize("compiler, flags", [(NEWEST, ""), (NEWEST, "-fcoverage-mcdc"), (NEWEST, "-std=c11"), ("clang-19", "")])
def test_an_operand_that_is_never_evaluated_has_no_conditions(here, compiler, flags):
    """glibc's assert has its argument twice, but only in GNU's dialect of C."""
    here.use(compiler).cc(CONTINUOUS, flags, here.write("a.c", """#include <assert.h>
#define SMALL(x) ((x) > 0 && (x) < 9)
#define OFF(x) ((void)sizeof (x))
#define CHECK(x) assert(x); assert(b || a || x)
int f(int a, int b) {
    assert(a > 0);
    assert(a > 1 || b);
    CHECK(a);
    OFF(a && b);
    return (int)sizeof(SMALL(b));
}
int never(int a, int b) { assert(a && b && a > b && b > 1); assert(a ? b : !b); return 0; }
int main(void) { return !f(1, 1) + !f(2, 0) + !f(2, 0); }
"""))
    here.run("./a.out")
    assert [(item["line"], item["text"], item["true"], item["false"]) for item in conditions(here)][:7] == [
        (6, "assert(a > 0)", 3, 0), (7, "part 1 of assert(a > 1 || b)", 2, 1), (7, "part 2 of assert(a > 1 || b)", 1, 0),
        *[(8, f"part {part + 1} of CHECK(a)", *counts) for part, counts in enumerate([(3, 0), (1, 2), (2, 0), (0, 0)])]]
    assert [item["line"] for item in conditions(here)][7:] == [12] * 6


def test_the_length_of_an_array_is_evaluated_within_sizeof(here):
    here.cc(CONTINUOUS, here.write("a.c", "int main(int n, char **words) { return sizeof(char[n > 0 ? n : 2]) - 1; }\n"))
    here.run("./a.out")
    assert [(item["text"], item["true"], item["false"]) for item in conditions(here)] == [("n > 0", 1, 0)]


def test_two_like_conditions_in_a_system_macro_both_count(here):
    here.write("system/pair.h", "#define SUM(a, b) ((a) + (b))\n")
    here.cc(CONTINUOUS, "-isystem system", here.write(
        "a.c", "#include <pair.h>\nint main(int n, char **words) { return SUM(n > 1 ? 1 : 0, n > 2 ? 1 : 0); }\n"))
    here.run("./a.out")
    assert [(item["true"], item["false"]) for item in conditions(here)] == [(0, 1), (0, 1)]


@pytest.mark.parametrize("folder", ["-I", "-isystem"])
def test_two_decisions_in_one_argument_have_their_own_vectors(here, folder):
    here.write("macros/once.h", "#define ONCE(x) (x)\n")
    here.cc(CONTINUOUS, "-fcoverage-mcdc", folder, "macros", here.write("a.c", """#include <once.h>
void use(int one, int other) {}
void f(int a, int b, int c) { ONCE(use(a && b, a || b || c)); }
int main(void) { f(1, 1, 0); f(1, 0, 0); f(0, 0, 0); }
"""))
    here.run("./a.out")
    assert [(item["true"], item["false"], item["decides"]) for item in conditions(here)] == [
        (2, 1, True), (1, 1, True), (2, 1, True), (0, 1, False), (0, 1, False)]


def test_an_assert_of_cxx_keeps_conditions_that_look_alike(here):
    here.cc(CONTINUOUS, here.write(
        "a.cc", "#include <assert.h>\nint main(int n, char **) { assert((n > 1 ? 1 : 0) + (n > 0 ? 1 : 0) == 1); }\n"))
    here.run("./a.out")
    assert [(item["true"], item["false"]) for item in conditions(here)] == [(0, 1), (1, 0), (1, 0)]


def test_parts_are_in_the_order_of_the_text_and_a_range_has_a_name(here):
    here.cc(CONTINUOUS, "-fcoverage-mcdc", here.write("a.cc", """#define CHECK(x) if (x) n++
int n, all[2];
void f(bool a, bool b, bool c) { CHECK(a || (b && c)); }
int main() {
    for (int one : all)
        f(one, 1, 1);
    f(0, 0, 0), f(1, 0, 0);
}
"""))
    here.run("./a.out")
    assert [(item["text"], item["true"], item["false"]) for item in conditions(here)] == [
        ("part 1 of x in CHECK", 1, 3), ("part 2 of x in CHECK", 2, 1), ("part 3 of x in CHECK", 2, 0),
        ("the range has another element", 2, 1)]


def test_the_parts_of_any_argument_are_the_conditions_of_the_same_text_outside_a_macro(here):
    chance = random.Random(5)
    texts = [expression(chance, itertools.cycle(range(11)), 3).replace("\n", " ").replace("!(", "(") for _ in range(12)]
    head = "#define SAME(x) (x)\nint n; int bit(int x, int at) { return x >> at & 1; }\nvoid f(int x) {\n"
    here.cc(CONTINUOUS, "-w", here.write("a.c", head + "".join(
        f"    if ({text}) n++;\n    if (SAME({text})) n++;\n" for text in texts)
        + "}\nint main(void) { for (int x = 0; x < 1500; x++) f(x * 37); }\n"))
    here.run("./a.out")
    found = conditions(here)
    for line in range(4, 4 + 2 * len(texts), 2):
        plain, parts = ([(item["true"], item["false"]) for item in found if item["line"] == at] for at in (line, line + 1))
        assert plain == parts != []
