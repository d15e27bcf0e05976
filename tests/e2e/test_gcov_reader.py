"""The reader of gcc's files, with each gcc's own gcov as its oracle."""

import os

import pytest

from gcov_reference import differences
from generator import DRIVER, Program, TerseProgram
from harness import BOTH, CONTINUOUS, GCC, GCCS, PROGRAMS, TOOLS, beside, need

NO_TOOLS = {"PATH": "/nowhere"}
EVERY_GCC = [*GCCS, str(TOOLS / "gcc/bin/x86_64-conda-linux-gnu-gcc")]
EACH_GCC = pytest.mark.parametrize("gcc", EVERY_GCC, ids=os.path.basename)
EACH_LEVEL = pytest.mark.parametrize("level", ["-O0", "-O2"])

# Exceptions, clean-ups, templates, lambdas, destructors of every kind, and loops within one line.
CXX = """#include <csetjmp>
#include <string>
struct base { virtual ~base() {} virtual int value() const { return 1; } };
struct derived : base {
    std::string name = "a name that is too long to be kept in place";
    ~derived() override {
        name.clear();
    }
};
template <class T> T twice(T x) {
    for (int i = 0; i < 3; i++) if (i && x > 1) x += x; else x++;
    return x;
}
static int use(char *text) { return *text; }
static int with_array(int x) {
    char buffer[8] = "ab";
    buffer[0] = (char)x;
    return use(buffer);
}
static void may_throw(int x) {
    std::string kept(40, 'x');
    if (x % 3 == 0)
        throw x;
}
static std::jmp_buf back;
int main(int count, char **) {
    auto add = [&](int x) { return count + x; }; auto unused = [](int x) {
        return x;
    };
    for (volatile int i = 0; i < 10; i = i + 1) {
        try {
            may_throw(i);
            delete static_cast<base *>(new derived);
        } catch (int thrown) {
            count = add(thrown) + with_array(thrown);
        }
        switch (i) { case 1: count += twice(i + 0); break; case 2: count += twice(2.0); [[fallthrough]]; default: count++; }
        if (!setjmp(back) && i == 4)
            std::longjmp(back, 1);
    }
    return count < 0 && unused(0);
}
"""


def compare(here):
    """gcov reads no source, so the report gets none either."""
    report = here.data(f"report --lcov - --path-map {here.path}=/nowhere", env=NO_TOOLS, quiet=False).stdout
    report = report.replace("SF:/nowhere", f"SF:{here.path}")
    compared, found = differences(report, beside(here.compiler, "gcov"), here.files("*.gcda"))
    assert found == []
    return compared


@EACH_GCC
@EACH_LEVEL
def test_c_agrees_with_gcov(here, gcc, level):
    here.run("cc -c", here.write("driver.c", DRIVER))
    for seed in range(6):
        source = here.write(f"program{seed}.c", (TerseProgram if seed % 2 else Program)(seed).source())
        here.use(gcc).cc(CONTINUOUS, level, "-w", source, "driver.o")
        here.run("./a.out")
    assert compare(here) > 500


@EACH_GCC
@EACH_LEVEL
def test_cxx_agrees_with_gcov(here, gcc, level):
    here.use(gcc).cxx(CONTINUOUS, level, "-std=c++17 -w", here.write("a.cpp", CXX))
    here.run("./a.out")
    assert compare(here) > 20


def test_files_of_the_other_byte_order_agree_with_gcov(here):
    here.use("s390x-linux-gnu-gcc").steps(CONTINUOUS, "-static")
    here.run(need("qemu-s390x"), "./steps count 3")
    assert compare(here) > 100


def test_who_agrees_with_the_report(here):
    here.use(GCC).cxx(CONTINUOUS, "-O2 -std=c++17 -w", here.write("a.cpp", CXX))
    here.data("run --name one ./a.out")
    for line, count in here.sources()["a.cpp"].lines.items():
        assert sum(run["count"] for run in here.data_json("who", f"--line a.cpp:{line}")["runs"]) == count


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("has_run", [True, False])
def test_notes_that_are_cut_short_pass_no_threshold(here, compiler, has_run):
    here.use(compiler).cc("--coverage -c", PROGRAMS / "library.c")
    here.steps("--coverage", "library.o" * has_run)
    here.run("./steps")
    whole = (here / "library.gcno").read_bytes()
    here.data("report --all --fail-under 1")
    for size in 6, len(whole) // 3, len(whole) - 8:
        here.write("library.gcno", whole[:size])
        assert "library.gc" in here.data("report --all --fail-under 1", status=2, quiet=False).stderr


@pytest.mark.parametrize("compiler", BOTH)
def test_a_line_past_the_limit_costs_only_itself(here, compiler):
    here.write("a.c", 'int f(void);\nint main(void) { return f(); }\n#line 2000000000 "made.y"\nint f(void) { return 0; }\n')
    here.use(compiler).cc("--coverage a.c")
    here.run("./a.out")
    result = here.data("report --lcov - --html pages", quiet=False)
    assert "DA:2,1\n" in result.stdout and "lines past number 16777216" in result.stderr
    here.data("report --fail-under 1", status=2, quiet=False)
