"""A gate through what a team does to a project: several builds, moves, and code that nothing uses."""

import os
import shutil
import time

import pytest

from editing import saving_during_compile
from harness import BOTH, CONTINUOUS, GCC
from test_gates import commit

UNUSED = {
    "a function that returns an enum":
        "enum E { A };\nstatic inline enum E f(int a)\n{\n    return (enum E)(a + 1);\n}\nint main() {}\n",
    "an initialiser": "struct S {\n    int b;\n    S(int a)\n        : b(a + 1)\n    {\n    }\n};\nint main() {}\n",
    "a lambda": "int main()\n{\n    auto f = [](int a) {\n        return a + 1;\n    };\n    (void)f;\n}\n",
    "a method of a local class": "int main()\n{\n    struct S {\n        int used() { return 0; }\n        int f(int a)\n"
                                 "        {\n            return a + 1;\n        }\n    } s;\n    return s.used();\n}\n"}


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("name", UNUSED)
def test_a_change_to_code_that_nothing_uses_fails(here, compiler, name):
    here.write("a.cc", UNUSED[name].replace("+ 1", "+ 2"))
    commit(here)
    here.use(compiler).cc(CONTINUOUS, here.write("a.cc", UNUSED[name]))
    here.run("./a.out")
    assert "under 1%" in here.data("report --diff-base HEAD --fail-under 1", status=2, quiet=False).stderr


@pytest.mark.parametrize("compiler", BOTH)
def test_a_table_of_functions_is_no_function_and_a_called_lambda_is_used(here, compiler):
    here.use(compiler).cc(CONTINUOUS, "-std=c++17 -fno-exceptions", here.write("a.cc", """int one(int a) { return a; }
int (*table[])(int) {
    one,
};
int main()
{
    auto f = [](int a) {
        return table[0](a);
    };
    auto idle = [](int a) {
        (void)a;
    };
    idle(1);
    struct Pair { int first; struct { int a; } second; };
    struct Pair pair{one(1),
                     {
                         2,
                     }};
    class Local final : public Pair {
    public:
        Local() = default;
        ~Local()
        {
        }
        int get() const { return 0; }
    } local;
    local.get();
    const int zero = [] {
        return 0;
    }();
    if constexpr (false) {
        auto discarded = [](int a) {
            return a;
        };
    }
    return f(zero);
}
"""))
    here.run("./a.out")
    here.data("report --fail-under 100")


def test_the_branches_of_an_optimised_build_do_not_fill_in_for_others(here):
    here.write("f.c", "int f(int a, int b)\n{\n    if (a > 100)\n        return -1;\n    return a + b;\n}\n")
    here.write("t.c", "int f(int, int); int main(void) { return f(1, 2) - 3; }\n")
    for level in "02":
        here.use(GCC).cc(CONTINUOUS, f"-O{level} f.c t.c -o t{level}")
        here.run(f"./t{level}")
    branches = here.data_json("report")["total"]["branches"]
    assert 2 * branches["covered"] == branches["total"]


@pytest.mark.parametrize("compiler", BOTH)
def test_sources_that_have_moved_are_missing_data(here, compiler):
    here.write("old/a.cc", "template <class T> T unused(T a)\n{\n    return a;\n}\nint main() {}\n")
    here.use(compiler).cc(CONTINUOUS, here / "old/a.cc")
    here.run("./a.out")
    (here / "old").rename(here / "new")
    assert "--path-map" in here.data("report --fail-under 80", status=2, quiet=False).stderr
    here.data("report --fail-under 10 --path-map", f"{here.path}/old={here.path}/new")


@pytest.mark.parametrize("compiler", BOTH)
def test_the_objects_of_a_renamed_folder_are_leftovers(here, compiler):
    here.write("Makefile", "")
    here.write("tests/t.c", "int f(void); int main(void) { return f(); }\n")
    here.write("src/f.c", "int f(void) { return 0; }\n")
    here.use(compiler).cc(CONTINUOUS, "-c src/f.c -o old.o")
    shutil.move(here / "src", here / "lib")
    here.cc(CONTINUOUS, "lib/f.c tests/t.c")
    here.run("./a.out")
    assert sorted(here.sources("--fail-under 100")) == ["lib/f.c", "tests/t.c"]


@pytest.mark.parametrize("compiler", BOTH)
def test_a_named_run_from_before_lines_moved_is_a_leftover(here, compiler):
    text = "int main(void) { return 0; }\n"
    here.use(compiler).cc("--coverage", here.write("a.c", text))
    here.data("run --name old ./a.out")
    here.cc("--coverage", here.write("a.c", "\n" + text))
    assert here.reported(quiet=False)["main"] == 0
    here.data("run --name new ./a.out")
    assert here.reported("--fail-under 100", quiet=False)["main"] == 1


@pytest.mark.parametrize("compiler", BOTH)
def test_a_source_whose_clock_is_ahead_is_known_by_its_text(here, compiler):
    os.utime(here.write("a.c", "int main(void) { return 0; }\n"), (time.time() + 100,) * 2)
    here.use(compiler).cc("--coverage a.c")
    here.run("./a.out")
    here.data("report --fail-under 100")


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("name", ["a.c", "a.h"])
def test_a_source_that_is_saved_during_its_compile_passes_no_threshold(here, compiler, name):
    here.write("a.h", "static int f(void) { return 0; }\n")
    here.write("a.c", '#include "a.h"\n#include "late.h"\nint main(void) { return f() + 0; }\n')
    with saving_during_compile(here, name, "late.h"):
        here.use(compiler).cc("--coverage a.c")
    here.run("./a.out")
    assert f"present text of {name}" in here.data("report --fail-under 100", status=2, quiet=False).stderr
