"""Code that never ran is in the figures, and code that is not the project's is not."""

import pytest

from harness import BOTH, CONTINUOUS, GCC, NEWEST, PROFCC, beside, need, since
from marks import check_marks

WAYS = [(NEWEST, CONTINUOUS), (GCC, CONTINUOUS), (NEWEST, "--coverage")]
EMPTY_MAIN = "int main(void) { return 0; }\n"
HEADER = """#ifndef PARTS_H
#define PARTS_H
#include <lib/whole.h>
namespace parts {
struct Stack : Base<int(char)> {
    int n = 0;
    Stack() : n{1} {}
    explicit Stack(int start) : n{start} {
        n++; // missed
    }
    void push() {
        n++; // ran
    }
    bool operator<(const Stack &other) const noexcept {
        return n < other.n; // missed
    }
    template <class T = int> auto peek(T fallback = {}) -> decltype(fallback) {
        return n ? n : fallback; // missed
    }
};
enum class Kind : int {
    first // none
};
constexpr int table[] = {
    sizeof(Stack), // none
};
#if 0
inline int disabled() {
    return 1; // none
}
#endif
#ifdef NOT_DEFINED
#include "absent.h"
template <class T> T other_system(T x) {
    return x; // none
}
#else
inline int chosen() {
    return 2; // ran
}
template <class T> T beside_chosen(T x) {
    return x; // missed
}
#endif
}
#endif
"""
WHOLE = "template <class T> struct Base {};\ntemplate <class T> T twice(T x) {\n    return x + x; // missed\n}\n"


def marked(here, sources, *names):
    """Each mark with the count on its line."""
    return {(line.rpartition("// ")[2], sources[name].lines.get(number) if name in sources else None) for name in names
            for number, line in enumerate((here / name).read_text().splitlines(), 1) if "; // " in line or "// none" in line}


def build_parts(here, *flags):
    here.write("include/lib/parts.h", HEADER)
    here.write("include/lib/whole.h", WHOLE)
    here.write("include/lib/absent.h", "inline int absent() {\n    return 3; // none\n}\n")
    here.write("src/main.cc", "#include <lib/parts.h>\nint main() { parts::Stack s; s.push(); return parts::chosen() - s.n; }\n")
    here.cxx(*flags, "-Iinclude src/main.cc")
    here.run("./a.out")
    return [f"include/lib/{name}.h" for name in ("parts", "whole", "absent")]


@pytest.mark.parametrize("compiler, flag", WAYS)
def test_inline_functions_and_templates_that_nothing_uses_are_missed(here, compiler, flag):
    headers = build_parts(here.use(compiler), flag)
    assert marked(here, here.sources(), *headers) == {("ran", 1), ("missed", 0), ("none", None)}
    assert not any(file["uncertain_lines"] for file in here.data_json("report")["files"])
    assert "include/lib/whole.h" not in here.sources("--only-run")
    assert "because of --only-run" in here.data("report --only-run").stdout


def test_a_function_that_gcc_may_have_inlined_is_uncertain(here):
    headers = build_parts(here.use(GCC), CONTINUOUS, "-O2")
    assert "-fno-early-inlining" in here.data("report").stdout
    assert {file["path"]: file["uncertain_lines"] for file in here.data_json("report --root .")["files"]}[headers[1]] == [[2, 4]]
    here.data("clean")
    build_parts(here, CONTINUOUS, "-O2 -fno-early-inlining")
    assert marked(here, here.sources(), *headers) == {("ran", 1), ("missed", 0), ("none", None)}


def test_code_that_gcc_has_optimised_before_counting_is_uncertain(here):
    here.use(GCC).cc(CONTINUOUS, "-O2", here.write("a.c", """int same(int x) {
            return x; // =?
        }
        int through(int x) {
            return same(x); // =?
        }
        int never(int x) {
            return x * 7; // =0
        }
        __attribute__((noipa)) int check(int x) {
            if (x < 0)
                return -1; // =?
            if (x > 1)
                return -2; // =-
            return x * 3;
        }
        int main(int count, char **words) { return check(through(count)) + check(2) - 1; }"""))
    here.run("./a.out")
    check_marks(here, "a.c")


def test_a_header_that_the_command_leaves_uncounted_is_not_missed(here):
    build_parts(here.use(GCC), CONTINUOUS, "-fprofile-exclude-files=include")
    assert list(here.sources()) == ["src/main.cc"]


@pytest.mark.parametrize("compiler, flags",
                         [(GCC, ""), (GCC, "-flto"), (NEWEST, ""), (NEWEST, "-flto=thin"), (NEWEST, "-flto -O2 -g"),
                          *((clang, "-flto") for clang in since(13)[:-1])])
def test_an_object_that_was_never_linked_is_missed(here, compiler, flags):
    here.use(compiler).cc(CONTINUOUS, here.write("main.c", EMPTY_MAIN))
    here.cc(CONTINUOUS, flags, "-c", here.write("idle.c", "int idle(int x)\n{\n    if (x)\n        x++;\n    return x;\n}\n"))
    here.run("ar rc libidle.a idle.o")
    (here / "idle.o").unlink()
    here.run("./a.out")
    idle = here.sources()["idle.c"]
    assert ({3, 4, 5} <= set(idle.lines), set(idle.lines.values()), idle.functions, idle.branches) == (
        True, {0}, {"idle": 0}, {3: [0, 0]})
    assert here.sources("--all").keys() == {"main.c", "idle.c"} and list(here.sources("--only-run")) == ["main.c"]
    here.data("report --fail-under 100 --only-run")
    here.data("report --fail-under 100", status=2, quiet=False)


def test_one_source_that_is_built_twice_has_the_functions_of_both(here):
    here.write("a.c", "#ifdef OTHER\nint other(void) { return 1; }\n#endif\n" + EMPTY_MAIN)
    here.cc(CONTINUOUS, "a.c -o first")
    here.cc(CONTINUOUS, "a.c -DOTHER -o second")
    here.run("./first")
    assert here.sources()["a.c"].functions == {"main": 1, "other": 0}


@pytest.mark.parametrize("compiler", BOTH)
def test_cmake_has_precompiled_headers_counted_and_probes_and_dependencies_left_out(here, compiler):
    here.write("own.h", "#include <cassert>\n#include <outside.h>\ninline int used(int x) {\n    return outside(x); // ran\n}\n"
               "inline int unused() {\n    return 1; // missed\n}\n")
    here.write("system/outside.h", "inline int outside(int x) { return x; }\n")
    here.write("main.cc", "int fetched();\nint main() { return used(0) + fetched(); }\n")
    here.write("built/_deps/other-src/other.cc", "int fetched() { return 0; }\nint idle() { return 1; }\n")
    here.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.16)
        project(p CXX)
        include(CheckCXXSourceRuns)
        check_cxx_source_runs("int main() { return 0; }" WORKS)
        add_executable(t main.cc built/_deps/other-src/other.cc)
        target_include_directories(t SYSTEM PRIVATE system)
        target_precompile_headers(t PRIVATE own.h <vector>)""")
    settings = {"CXX": f"{PROFCC} {beside(compiler, 'clang++' if compiler == NEWEST else 'g++')}", "PROFCC_CONTINUOUS": 1}
    here.data("run", need("cmake"), "-G Ninja -B built", env=settings)
    here.run("cmake --build built", env=settings)
    here.data("run built/t")
    sources = here.sources()
    assert sources.keys() == {"main.cc", "own.h"} and marked(here, sources, "own.h") == {("ran", 1), ("missed", 0)}
    assert here.sources("--include . --exclude system").keys() == sources.keys()
    assert list(here.sources("--include other-src")) == ["built/_deps/other-src/other.cc"]


def test_a_subproject_is_a_dependency_only_if_meson_fetched_it(here):
    paths = [here.write(f"subprojects/{name}/{name}.c", f"int {name}(void) {{ return 0; }}\n") for name in ("own", "fetched")]
    here.write("subprojects/fetched/.meson-subproject-wrap-hash.txt", "0\n")
    here.cc(CONTINUOUS, here.write("main.c", EMPTY_MAIN), paths)
    here.run("./a.out")
    assert here.sources().keys() == {"main.c", "subprojects/own/own.c"}
