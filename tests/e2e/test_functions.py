"""One source function is one function in a report, however it was compiled, and two are two."""

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, GCC, GCCS, NEWEST, need


def run_cxx(here, compiler, text):
    here.use(compiler).cxx(CONTINUOUS, here.write("t.cc", text))
    here.run("./a.out")
    return here.sources()["t.cc"]


@pytest.mark.parametrize("compiler", CLANGS + GCCS)
def test_the_instances_of_a_template_add_up(here, compiler):
    source = run_cxx(here, compiler, """template <class T> int positive(T x) {
        if (x > 0)
            return 1;
        return 0;
    }
    template int positive(char);
    int main() { return positive(3) + positive(-2L) + positive(short(-1)) - 1; }
    """)
    assert sorted(source.functions.values()) == [1, 3] and sorted(source.branches[2]) == [1, 2]
    assert [source.lines[line] for line in (2, 3, 4)] == [3, 1, 2]


@pytest.mark.parametrize("compiler", BOTH)
def test_a_destructor_runs_once_for_each_object(here, compiler):
    source = run_cxx(here, compiler, """volatile int v;
    struct Shape { virtual ~Shape() { v = 1; } virtual int sides() = 0; };
    struct Square : Shape {
        ~Square() override { v = 2; }
        int sides() override { return 4; }
    };
    int main() { Square s; Shape *p = new Square; delete p; return s.sides() - 4; }
    """)
    assert sorted(source.functions.values()) == [1, 1, 2, 2] and source.lines[4] == 2


@pytest.mark.parametrize("compiler", BOTH)
def test_functions_of_one_line_or_one_macro_are_apart(here, compiler):
    source = run_cxx(here, compiler, """#define DEFINE(n) int n(int x) { return x; } int n##_too() { return 1; }
    DEFINE(a) DEFINE(b)
    int f(int) { return 0; } int f(long) { return 1; }
    int main() {
        auto never = [](int y) {
            return y + 1;
        };
        return f(a(0)) + (a(0) && never(a(1)));
    }
    """)
    assert sorted(source.functions.values()) == [0, 0, 0, 0, 0, 1, 1, 2] and source.lines[6] == 0


@pytest.mark.parametrize("compiler", CLANGS + [GCC])
def test_a_header_that_one_program_does_not_use(here, compiler):
    here.write("h.h", "static inline int next(int x)\n{\n  /* a comment */\n\n#if 0\n  x--;\n#endif\n  return x + 1;\n}\n"
                      "static inline int idle(void)\n{\n\n  // nothing\n  return 0;\n}\n")
    for name, value in ("a", "next(-1)"), ("b", "0"):
        here.use(compiler).cc(CONTINUOUS, here.write(f"{name}.c", f'#include "h.h"\nint main(void) {{ return {value}; }}\n'),
                              "-o", name)
        here.run(f"./{name}")
    source = here.sources()["h.h"]
    missed = [line for line, count in source.lines.items() if not count]
    assert source.functions["next"] == 1 and missed == [10] * (compiler == GCC) + [11, 14, 15]


def build_twins(here, order):
    for folder in "net", "disk":
        here.write(f"{folder}/util.c", f"{'' if folder == 'net' else '//'}\nstatic int helper(void) {{ return 0; }}\n"
                                       f"int {folder}(void) {{ return helper(); }}\n")
        here.cc(CONTINUOUS, f"-c {folder}/util.c -o {folder}/util.o")
    here.cc(CONTINUOUS, here.write("m.c", "int net(void);\nint main(void) { return net() + net(); }\n"),
            [f"{folder}/util.o" for folder in order.split()])
    here.run("./a.out")


@pytest.mark.parametrize("order", ["net disk", "disk net"])
@pytest.mark.parametrize("compiler", CLANGS + [GCC])
def test_static_functions_in_files_of_one_name(here, compiler, order):
    build_twins(here.use(compiler), order)
    sources = here.sources()
    assert (sources["net/util.c"].functions["helper"], sources["disk/util.c"].functions["helper"]) == (2, 0)


def test_a_mapping_that_is_lost_with_its_object_is_missing_data(here):
    build_twins(here, "disk net")
    (here / "net/util.o").unlink()
    sources = here.sources(quiet=False)
    assert sources["disk/util.c"].functions["helper"] == 0 and "helper" not in sources["net/util.c"].functions
    assert "more than one function named util.c:helper" in here.data("report --fail-under 1", status=2, quiet=False).stderr


@pytest.mark.parametrize("order", ["weak.o strong.o", "strong.o weak.o"])
@pytest.mark.parametrize("compiler", CLANGS + [GCC])
def test_a_weak_definition_does_not_get_the_strong_ones_counts(here, compiler, order):
    here.write("weak.c", "__attribute__((weak)) int hook(void) {\n    return 1;\n}\n")
    here.write("strong.c", "int hook(void) {\n    return 0;\n}\n")
    here.use(compiler).cc(CONTINUOUS, "-c weak.c strong.c",
                          here.write("m.c", "int hook(void);\nint main(void) { return hook(); }\n"))
    here.cc("m.o", order)
    here.run("./a.out")
    sources = here.sources()
    assert (sources["weak.c"].lines[2], sources["strong.c"].lines[2]) == (0, 1)


@pytest.mark.parametrize("compiler", CLANGS + [GCC])
def test_one_source_built_with_different_macros(here, compiler):
    here.write("v.c", """static int pick(int x) {
    #if WIDE
        if (x > 1)
            x--;
    #else
        x++;
    #endif
        return x;
    }
    int NAME(int x) { return pick(x); }
    """)
    for wide, name in enumerate(["narrow", "wide"]):
        here.use(compiler).cc(CONTINUOUS, f"-DWIDE={wide} -DNAME={name} -c v.c -o {name}.o")
    here.write("m.c", "int narrow(int), wide(int);\nint main(void) { return narrow(1) + wide(2) + wide(1) - 4; }\n")
    here.cc(CONTINUOUS, "m.c narrow.o wide.o")
    here.run("./a.out")
    source = here.sources()["v.c"]
    assert source.functions == {"pick": 3, "narrow": 3} and [source.lines[line] for line in (3, 4, 6, 8)] == [2, 1, 1, 3]


@pytest.mark.parametrize("compiler", BOTH)
def test_the_arms_of_an_if_directive_define_two_functions(here, compiler):
    here.write("m.c", "#if A\nint f(void) { return 0; }\n#else\nint f(void) { return 1; }\n#endif\n"
               "int main(void) { return A && f(); }\n")
    for value in 0, 1:
        here.use(compiler).cc(CONTINUOUS, f"-DA={value} m.c -o m{value}")
        here.run(f"./m{value}")
    assert here.sources()["m.c"].functions == {"f": 1, "f.4": 0, "main": 2}


def test_two_compilers_share_functions_but_no_branch(here):
    here.write("m.c", "int main(int argc, char **argv)\n{\n  if (argc == 1 ||\n      argv == 0)\n    return 0;\n  return 1;\n}\n")
    for compiler in NEWEST, GCC:
        here.use(compiler).cc(CONTINUOUS, "m.c -o", compiler)
        here.run(f"./{compiler}")
    source = here.sources()["m.c"]
    assert source.functions == {"main": 2} and sorted(source.branches[3]) == [0, 0, 0, 0, 1, 1]


def test_a_line_past_the_end_of_its_file_is_no_line(here):
    here.write("short.y", "one\ntwo\n")
    here.write("m.c", '#line 1 "short.y"\nint main(int c, char **v) {\n    if (c > 5)\n        c++;\n    return 0;\n}\n')
    here.use(need(GCC)).cc(CONTINUOUS, "m.c")
    here.run("./a.out")
    assert here.sources()["short.y"].lines == {1: 1, 2: 1}


RESETS = """void __llvm_profile_reset_counters(void), __gcov_reset(void);
volatile int v;
int main(void) {
    RESET();
    v++;
    return 0;
}
"""


@pytest.mark.parametrize("compiler, call", [(NEWEST, "__llvm_profile_reset_counters"), (GCC, "__gcov_reset")])
def test_a_reset_in_mid_function_is_flagged(here, compiler, call):
    here.use(compiler).cc(CONTINUOUS, f"-DRESET={call}", here.write("r.c", RESETS))
    here.run("./a.out")
    assert "may be off by one for each call that was under way" in here.data("report").stdout


@pytest.mark.parametrize("compiler", BOTH)
def test_only_a_snapshot_of_a_running_program_is_flagged(here, compiler):
    here.use(compiler).steps(CONTINUOUS)
    here.run("./steps count 1")
    here.data("snapshot -o idle")
    process = here.start_ready("./steps ready hold count 2")
    here.data("snapshot -o busy")
    assert process.communicate("")[0] == "" and process.returncode == 0
    assert ["under way" in here.data("report --since", name).stdout for name in ("idle", "busy")] == [False, True]
