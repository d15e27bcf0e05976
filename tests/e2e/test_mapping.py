"""The reader of LLVM's coverage mapping, with llvm-cov as its oracle."""

import re
import struct

import pytest

from generator import DRIVER, Program
from harness import CLANGS, CONTINUOUS, KILLED, NEWEST, PROGRAMS, ROOT, beside, named, need, read_lcov, since

NO_TOOLS = {"PATH": "/nowhere"}


def branches_of(function):
    """llvm-cov's branches of a function, each on the line that uses any macro around it."""
    users = {region[6]: region for region in function["regions"] if region[7] == 1}
    for branch in function["branches"]:
        line, file = branch[0], branch[6]
        while file in users:
            line, file = users[file][0], users[file][5]
        yield function["filenames"][file], line, branch[4], branch[5]


def compare(here, binary):
    """Allows just the differences that docs/counting.md lists. Returns how many lines were compared."""
    ours = read_lcov(here.data("report --lcov - --no-markers", env=NO_TOOLS).stdout)
    theirs = read_lcov(here.llvm_cov("export", binary, "-format=lcov"))
    assert sorted(ours) == sorted(theirs)
    taken, counts = {}, {}
    for function in here.coverage(binary)["functions"]:
        for region in function["regions"]:
            if region[7] <= 1:
                counts.setdefault((function["filenames"][region[5]], region[0]), []).append(region[4])
        for path, line, *sides in branches_of(function):
            taken[path, line] = taken.get((path, line), 0) + sum(sides)
    for path, source in ours.items():
        text = re.sub(r"/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), open(path).read(), flags=re.S).split("\n")
        expected = {line: count for line, count in theirs[path].lines.items()
                    if not re.fullmatch(r" *(#(?!define).*)?", text[line - 1])}
        for line, count in source.lines.items():
            own = counts.get((path, line), [])
            if text[line - 1].startswith("#define") and count < expected[line] <= 2 * count:
                expected[line] = count
            elif own and count in (*own, sum(own)) and count < expected.get(line, count + 1):
                expected[line] = count  # llvm-cov has that of the space before the line's code
            elif expected.get(line) == 0 and text[line - 2].startswith("} while"):
                expected[line] = count  # and here that of a gap that cannot run
        assert source.lines == expected, path
        assert sum(source.functions.values()) == sum(theirs[path].functions.values())
        assert {line: sum(sides) for line, sides in source.branches.items() if sum(sides)} == {
            line: count for (name, line), count in taken.items() if name == path and count and source.lines.get(line) != 0}
    return sum(len(source.lines) for source in ours.values())


@pytest.mark.parametrize("clang", CLANGS)
def test_generated_programs_agree_with_llvm_cov(here, clang):
    here.use(clang).run([clang], "-c", here.write("driver.c", DRIVER))
    compared = 0
    for seed in range(8):
        here.cc(CONTINUOUS, "-w", here.write(f"{seed}.c", Program(seed, rich=True).source()), "driver.o")
        here.run("./a.out", env=named("one.profraw"))
        compared += compare(here, "a.out")
    assert compared > 1500


@pytest.mark.parametrize("clang", CLANGS)
@pytest.mark.parametrize("sources, arguments", [("steps.c", "count 9"), ("values.c", "5 others"), ("threads.cpp", "posix 1 2 5"),
                                                ("shapes_main.cpp shapes_other.cpp", ""), ("../../bench/interpreter.c", "9")])
def test_the_suites_programs_agree_with_llvm_cov(here, clang, sources, arguments):
    build = here.use(clang).cxx if sources.endswith("pp") else here.use(clang).cc
    build(CONTINUOUS, "-D_GNU_SOURCE -pthread -I", ROOT / "include", [PROGRAMS / name for name in sources.split()])
    here.run("./a.out", arguments, status=None, quiet=False, env={"EXIT_CLEANLY": 1})
    assert compare(here, "a.out") > 10


def test_a_macro_counts_once_for_each_use(here):
    here.write("m.c", "#define ODD(n) (n % 2 == 1)\nint main(int c, char **v) {\n"
               "    if (ODD(c))\n        c++;\n    return ODD(c) || ODD(c);\n}\n")
    here.cc(CONTINUOUS, "m.c")
    here.run("./a.out")
    assert here.sources()["m.c"].lines[1] == 3


@pytest.mark.parametrize("clang", CLANGS)
def test_a_macro_that_ends_an_operand_counts_only_when_it_is_evaluated(here, clang):
    here.write("m.c", "#define IS_ODD(n) ((n) % 2 == 1)\n#define NONE (1 << 0)\nint main(int c, char **v) {\n"
               "    if (c > 5 && IS_ODD(c))\n        c++;\n    c = c ? 0 : NONE;\n    return c;\n}\n")
    here.use(clang).cc(CONTINUOUS, "m.c")
    here.run("./a.out")
    lines = here.sources()["m.c"].lines
    assert (lines[1], lines[2]) == (0, 0)


@pytest.mark.parametrize("clang", CLANGS)
def test_clangs_slips_around_macros_are_mended(here, clang):
    here.write("m.c", """_Noreturn void abort(void);
#define HALT() abort()
#define CHECKED(n) ((sizeof(n) > 9 && (n) > 9 ? HALT() : (void)0), (n))
#define TWICE(n) (2 * (n))
#define HAS(n, bit) ((n) & (bit))
#define IS_ODD(n) HAS(n, 1)
#define BYTE(n) ((char)(n))
int main(int c, char **v) {
    c = CHECKED(c);
    c++;
    while (c > 5)
        c -= TWICE(1);
    while (IS_ODD(BYTE(c + 1))) c++;
    return 0;
}
#define MORE(n) 1 + TWICE(n)
#define EVEN_MORE(n) 1 + MORE(n)
__attribute__((constructor)) static void before(void) {
    for (int c = 0; c > 5;)
        EVEN_MORE(c++);
}
""")
    here.use(clang).cc(CONTINUOUS, "-w m.c")
    here.run("./a.out")
    source = here.sources()["m.c"]
    assert (source.lines[10], source.lines[12], source.lines[4]) == (1, 0, 0)
    assert [source.lines[line] for line in (16, 17, 20)] == [0, 0, 0]
    assert [1, 1] in (source.branches.get(13), source.branches.get(5))


def test_a_local_method_that_is_never_used_is_missed_to_its_end(here):
    here.write("m.cpp", "int main() {\n    struct local {\n        int unused() {\n            return 1;\n        }\n    };\n}\n")
    here.cxx(CONTINUOUS, "m.cpp")
    here.run("./a.out")
    assert here.sources()["m.cpp"].lines == {1: 1, 2: 1, 3: 1, 4: 0, 5: 0, 6: 1, 7: 1}


@pytest.mark.parametrize("target", ["i686-linux-gnu", "s390x-linux-gnu", "x86_64-w64-mingw32", "x86_64-pc-windows-msvc",
                                    "arm64-apple-macos11"])
def test_objects_of_every_format_are_read(here, target):
    here.write("a.c", "static int twice(int x) {\n    return x ? 2 * x : 0;\n}\n\nint used(int x) { return twice(x); }\n")
    here.run([NEWEST], f"--target={target} -fprofile-instr-generate -fcoverage-mapping -c a.c -o a.o")
    source = here.sources("--all", env=NO_TOOLS)["a.c"]
    assert (source.lines, source.functions, source.branches) == ({1: 0, 2: 0, 3: 0, 5: 0}, {"twice": 0, "used": 0}, {2: [0, 0]})


def test_a_universal_binary_is_read(here):
    here.write("a.c", "int main(void) {\n    return 0;\n}\n")
    for processor in "arm64", "x86_64":
        here.run([NEWEST], f"--target={processor}-apple-macos11 -fprofile-instr-generate -fcoverage-mapping -c a.c -o", processor)
    here.run([beside(NEWEST, "llvm-lipo")], "-create arm64 x86_64 -output both.o")
    assert here.sources("--all", env=NO_TOOLS)["a.c"].lines == {1: 0, 2: 0, 3: 0}


def section_offset(here, binary, name):
    return int(re.search(rf"{name} +\w+ +\w+ (\w+)", here.run(need("readelf"), "-SW", binary).stdout)[1], 16)


def patch(path, offset, data):
    content = path.read_bytes()
    path.write_bytes(content[:offset] + data + content[offset + len(data):])


@pytest.fixture
def ran(here):
    here.steps(CONTINUOUS)
    here.run("./steps count 7 kill", status=KILLED)
    return here


def test_a_later_version_is_refused_by_its_number(ran):
    patch(ran / "steps", section_offset(ran, "steps", "__llvm_covmap") + 12, struct.pack("<I", 40))
    assert re.search("steps: .*mapping has version 41.*llvm-cov, or a later profcc", ran.data_refused("report"))


@pytest.mark.parametrize("section, offset", [("__llvm_covmap", 7), ("__llvm_covmap", 24), ("__llvm_covfun", 11),
                                             ("__llvm_covfun", 22), ("__llvm_covfun", 28), ("", 0)])
def test_a_damaged_binary_is_an_error(ran, section, offset):
    if section:
        # One of these bytes is of a hash of the folder's path, and may have any value already.
        at = section_offset(ran, "steps", section) + offset
        patch(ran / "steps", at, b"\xfd" if (ran / "steps").read_bytes()[at] == 0xfe else b"\xfe")
    else:
        ran.write("steps", (ran / "steps").read_bytes()[:20000])
    assert re.search(r"cannot read .*steps: .*damaged", ran.data_refused("report"))


def test_a_profile_with_damaged_names_costs_only_its_own_counts(ran):
    profile, = ran.files()
    names = section_offset(ran, "steps", "__llvm_prf_names")
    content = profile.read_bytes()
    copy = ran.write("a.profraw", content)
    patch(copy, content.index((ran / "steps").read_bytes()[names:names + 20]) + 12, b"\0\1\2")
    assert ran.reported(quiet=False)["counted"] == 7
    assert [item["path"] for item in ran.data_json("report", quiet=False)["skipped"]] == ["a.profraw"]


@pytest.mark.parametrize("correlation", ["-mllvm -profile-correlate=binary", "-g -mllvm -profile-correlate=debug-info"])
def test_a_profile_that_needs_correlating_is_refused(here, correlation):
    here.write("m.c", "int main(void) { return 0; }\n")
    here.run([NEWEST], "-fprofile-instr-generate -fcoverage-mapping", correlation, "m.c")
    here.run("./a.out")
    assert "needs correlating" in here.data_refused("report --binary a.out")


def test_single_byte_coverage_says_what_ran(here):
    here.steps(CONTINUOUS, "-mllvm -enable-single-byte-coverage")
    for _ in range(2):
        here.run("./steps count 7")
    counts = here.reported()
    assert counts["counted"] == 1 and set(counts.values()) == {0, 1}


DECISIONS = """#include <stdlib.h>
#define BOTH(x, y) ((x) && (y))
int main(int argc, char **argv) {
    int n = atoi(argv[1]), a = n & 1, b = n & 2, c = n & 4, d = n & 8, e = n & 16, sum = 0;
    if ((a && b) || (c && d) || e)
        sum++;
    sum += (a || b) && (c || !d) && BOTH(e, a);
    sum += a && 1 && (b || c);
    return sum > 9;
}
"""


@pytest.mark.parametrize("clang", since(18))
def test_mcdc_of_all_segments_agrees_with_llvm_cov(here, clang):
    here.use(clang).cc(CONTINUOUS, "-w -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc", here.write("d.c", DECISIONS))
    seen = set()
    for run in 0, 3, 16, 21, 12, 5, 1, 18, 25, 17, 22, 29:
        here.run("./a.out", run, env=named(f"{run}.profraw"))
        ours, theirs = here.data_json("report")["total"]["mcdc"], here.coverage("a.out")["totals"]["mcdc"]
        assert (ours["covered"], ours["total"]) == (theirs["covered"], theirs["count"])
        seen.add(ours["covered"])
    assert len(seen) > 5 and here.data("report").stdout.splitlines()[0].split()[-2] == "MC/DC"


def test_mcdc_pairs_may_come_from_two_programs(here):
    here.write("h.h", "static inline int both(int a, int b) {\n    return a && b;\n}\n")
    for name, call in ("yes", "both(1, 1) - 1"), ("no", "both(1, 0)"):
        here.write(f"{name}.c", f'#include "h.h"\nint main(void) {{ return {call}; }}\n')
        here.cc(CONTINUOUS, f"-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc {name}.c -o {name}")
        here.run(f"./{name}")
    assert here.data_json("report")["total"]["mcdc"] == {"covered": 1, "total": 2, "percent": 50}


def test_there_is_no_mcdc_unless_it_was_built(ran):
    assert "mcdc" not in ran.data_json("report")["total"] and "MC/DC" not in ran.data("report").stdout


@pytest.mark.parametrize("clang", CLANGS)
def test_a_system_header_within_a_function_hides_nothing_else(here, clang):
    here.write("vendor/step.inc", "total += 2;\n")
    here.write("s.c", '#define UP(x) if (x) x++;\nint main(void) {\n    int total = 0;\n#include "step.inc"\n    UP(total)\n'
                      "    return total - 3;\n}\n")
    here.use(clang).cc(CONTINUOUS, "-isystem vendor s.c")
    here.run("./a.out")
    source = here.sources()["s.c"]
    assert [source.lines[line] for line in (1, 3, 5, 6)] == [1] * 4 and source.branches == {5: [1, 0]}


def test_a_case_that_never_ran_has_neither_a_count_nor_a_branch(here):
    here.write("m.c", "int main(int c, char **v) {\nswitch (c) {\ncase 0:\nreturn 1;\ndefault:\nreturn 0;\n}\n}\n")
    here.cc(CONTINUOUS, "m.c")
    here.run("./a.out")
    source = here.sources()["m.c"]
    assert (source.lines[3], source.branches[3], source.lines[5]) == (0, [0, 0], 1)
