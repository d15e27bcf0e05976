"""gcc: exact counts after every death, and the same files as libgcov writes."""

import re
import shutil

import pytest

from harness import CONTINUOUS, DEATHS, GCC, GCCS, KILLED, PROGRAMS, beside, major, need, need_file

SHAPES = [PROGRAMS / "shapes_main.cpp", PROGRAMS / "shapes_other.cpp"]
CLEANLY = {"EXIT_CLEANLY": "1"}


@pytest.mark.parametrize("flags", [CONTINUOUS, "--coverage -O2", "-fprofile-generate -O2 -ftest-coverage"])
@pytest.mark.parametrize("gcc", GCCS)
def test_every_death_keeps_exact_counts(here, gcc, flags):
    here.use(gcc).steps(flags)
    total = 0
    for calls, (death, status) in enumerate(DEATHS.items(), 1000):
        here.run("./steps count", calls, death, status=status)
        assert len(here.journals()) == (death != "exit")
        total += calls
        assert here.count() == total and here.journals() == []


def take_files(here):
    files = {str(path.relative_to(here.path)): path.read_bytes() for path in here.files("*.gcda")}
    for name in files:
        (here / name).unlink()
    return files


def pinned(here, objects):
    """Link options that give values.c's buffer one address, since that is profiled too."""
    here.run("objcopy --rename-section .bss.to=.pinned", objects[0])
    return [*objects, "-no-pie", "-Wl,--section-start=.pinned=0x20000000"]


def kinds(gcc):
    found = shutil.which(gcc) and major(gcc) or 0
    return ["--coverage", "-fprofile-generate -O2", "-fprofile-generate -O2 -fprofile-update=atomic",
            *["--coverage -fcondition-coverage"] * (found >= 14), *["--coverage -fpath-coverage"] * (found >= 15)]


@pytest.mark.parametrize("sources", [[PROGRAMS / "values.c"], [PROGRAMS / "conditions.c"], SHAPES],
                         ids=["values", "conditions", "cxx"])
@pytest.mark.parametrize("gcc, flags", [(gcc, flags) for gcc in GCCS for flags in kinds(gcc)])
def test_files_equal_those_of_libgcov(here, gcc, flags, sources):
    here.use(gcc)
    (here.cxx if sources == SHAPES else here.cc)(flags, "-c", sources)
    objects = pinned(here, here.files("*.o"))
    here.cxx(flags, objects, "-o ours")
    here.run([beside(gcc, "g++")], flags, objects, "-o stock")
    results = []
    for programs in ("stock", "stock", "stock"), ("ours", "ours", "ours"), ("ours", "stock", "ours"):
        for calls, program in enumerate(programs, 100):
            here.run(f"./{program}", calls, env=CLEANLY)
        results.append(take_files(here))
    assert len(results[0]) == len(sources) and results[0] == results[1] == results[2]
    assert here.journals() == [] and here.files("*.tmp") == []


@pytest.mark.parametrize("gcc, flags", [(gcc, flags) for gcc in GCCS for flags in kinds(gcc)])
def test_a_killed_run_gives_what_libgcov_gives_for_an_exit_at_that_point(here, gcc, flags):
    here.write("exit_instead.c", "#include <stdlib.h>\nint kill(int process, int signal) { exit(0); }\n")
    here.use(gcc).cc(flags, "-c", PROGRAMS / "values.c")
    here.run([gcc], "-c exit_instead.c")
    objects = pinned(here, ["values.o"])
    here.cc(flags, objects, "-o ours")
    here.run([gcc], flags, objects, "exit_instead.o -o stock")
    for calls in 100, 200:
        here.run("./stock", calls)
    expected = take_files(here)
    for calls in 100, 200:
        here.run("./ours", calls, status=KILLED)
    here.data("recover")
    assert take_files(here) == expected != {}


FORMS = ["-pie -fPIE", "-no-pie", "-static", "-flto -O2", "-O2 -ffunction-sections -Wl,--gc-sections -s"]


@pytest.mark.parametrize("linker, form", [
    (linker, form) for linker in ("bfd", "gold", "mold", "lld") for form in FORMS
    if not (linker == "lld" and "lto" in form)])  # gcc's LTO needs a plugin that lld does not load
@pytest.mark.parametrize("gcc", GCCS)
def test_linkers_and_kinds_of_program(here, gcc, linker, form):
    flags = [CONTINUOUS, f"-fuse-ld={linker}", *form.split()]
    if linker == "mold" and major(gcc) < 12:  # it has no such name yet
        (here / "ld").symlink_to(need("mold"))
        flags[1] = "-B."
    here.use(gcc)
    if "static" in form:
        here.steps(flags, PROGRAMS / "library.c")
    else:
        here.library("library_counted", flags[:2], "-flto -O2" if "lto" in form else "")
        here.steps(flags, "-Wl,--no-as-needed,-rpath,$ORIGIN -L. -llibrary_counted")
    here.run("./steps count 7 library 2 fork 1 count 3 library 4 kill end wait kill", status=KILLED)
    assert (here.count(), here.count("library_counted")) == (10, 6)
    assert here.data_json("check", "steps")["survives"]


@pytest.mark.parametrize("linker", ["bfd", "gold", "mold", "lld"])
def test_the_programs_own_data_stays_private(here, linker):
    here.write("main.c", """#include <sys/wait.h>
        #include <unistd.h>
        char before[5000], after[5000]; static volatile char own[9000];
        int main(void) { int child = fork(), sum = 0; wait(0);
            for (int i = 0; i < 5000; i++) if (child) sum += before[i] + after[i] + own[i];
                                           else before[i] = after[i] = own[i] = 1;
            return sum != 0; }""")
    here.use(GCC).cc(CONTINUOUS, f"-fuse-ld={linker} -fcommon main.c")
    here.run("./a.out")
    assert here.count("main") == 1


CROSS = {
    "aarch64": ("aarch64-linux-gnu-gcc", "", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
    "aarch64-64k": ("aarch64-linux-gnu-gcc", "-static", "qemu-aarch64 -p 65536"),
    "s390x": ("s390x-linux-gnu-gcc", "", "qemu-s390x -L /usr/s390x-linux-gnu"),
    "i386": ("gcc-12", "-m32 -idirafter /usr/include/x86_64-linux-gnu", ""),
    "musl": ("gcc-12", "-static -specs /usr/lib/x86_64-linux-musl/musl-gcc.specs", ""),
}


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate -ftest-coverage -O1"])
@pytest.mark.parametrize("target", CROSS)
def test_other_targets(here, target, flags):
    compiler, options, emulator = CROSS[target]
    need(emulator.split()[0]) if emulator else need_file("/usr/lib32/libc.a")
    here.use(compiler).steps(options, flags, PROGRAMS / "library.c")
    for _ in range(2):
        here.run(emulator, "./steps count 1000 library 3 fork 2 count 10 kill end wait kill", status=KILLED)
    if target == "s390x":
        assert "the other byte order" in here.data_refused("recover")
        here.run(emulator, "./steps")
    assert (here.count(), here.count("library_counted")) == (2040, 6)
    assert here.reported()["counted"] == 2040


@pytest.mark.parametrize("variables", [
    {"GCOV_PREFIX": "{}/out"}, {"GCOV_PREFIX": "out/", "GCOV_PREFIX_STRIP": "2"},
    {"GCOV_PREFIX": "{}/out", "GCOV_PREFIX_STRIP": "99"}, {"GCOV_PREFIX_STRIP": "1"},
    {"GCOV_PREFIX": "{}/%q{{NAME}}", "NAME": "mine"}], ids=str)
def test_gcov_prefix_gives_the_paths_that_libgcov_does(here, variables):
    variables = {name: value.format(here.path) for name, value in variables.items()}
    here.use(GCC).cc("--coverage -D_GNU_SOURCE -c", PROGRAMS / "steps.c")
    here.cc("steps.o -o ours")
    here.run([GCC], "--coverage steps.o -o stock")
    here.run("./stock count 3", env=variables)
    expected = take_files(here)
    here.run("./ours count 3", env=variables)
    assert take_files(here) == expected and list(expected) != ["steps.gcda"]
    here.run("./ours count 4 kill", env=variables, status=KILLED)
    assert here.reported()["counted"] == 4 and list(take_files(here)) == list(expected)


def crashing_program(statements):
    """Branches with no calls between them. Run with N, the Nth read through a pointer faults."""
    body = "".join(f"if (s & {1 << i % 3}) {{ s += READ;\n if (s & {1 << i % 4}) s += READ; }}\n"
                   f"else {{ s -= READ;\n for (int k = 0; k < (s & 1); k++) s ^= 2 * READ; }}\n"
                   for i in range(statements))
    return ("#include <stdlib.h>\nstatic volatile int one = 1, *place[2] = {&one};\n#define READ *place[!--left]\n"
            f"int main(int c, char **v) {{ int s = c, left = atoi(v[1]);\n{body}return 0; }}\n")


def gcov_counts(here):
    return [count for source in here.gcov() for line in source["lines"]
            for count in [line["count"], *(branch["count"] for branch in line["branches"])]]


@pytest.mark.parametrize("level", ["-O1", "-O2"])
@pytest.mark.parametrize("gcc", GCCS)
def test_no_negative_count_reaches_gcov_lcov_or_gcovr(here, gcc, level):
    here.write("crash.c", crashing_program(16))
    here.use(gcc).cc(CONTINUOUS, level, "-c crash.c")
    here.cc("crash.o")
    gcov, negative_unrepaired = beside(gcc, "gcov"), []
    for fault in range(1, 17):
        for repaired in False, True:  # the repair needs the .gcno
            take_files(here)
            here.run("./a.out", fault, status=-11)
            notes = (here / "crash.gcno").rename(here / ("crash.gcno" if repaired else "hidden"))
            here.data("recover")
            notes.rename(here / "crash.gcno")
            if not all(0 <= count < 1000 for count in gcov_counts(here)):
                assert not repaired
                negative_unrepaired.append(fault)
    assert negative_unrepaired
    take_files(here)
    here.run("./a.out", negative_unrepaired[0], status=-11)
    here.data("recover")
    if major(gcc) <= 12:  # Debian's lcov and gcovr predate later formats
        here.run(need("lcov"), "-q -c -d . -o out.info --rc lcov_branch_coverage=1 --gcov-tool", gcov, quiet=False)
        assert "DA:" in (here / "out.info").read_text() and not re.search(r",-\d", (here / "out.info").read_text())
        assert "crash.c" in here.run(need("gcovr"), "--gcov-executable", gcov).stdout


@pytest.mark.parametrize("gcc", GCCS)
def test_train_kill_recover_and_optimise(here, gcc):
    here.use(gcc)
    for name, arguments in ("values", "5000"), ("hot_loop", ""):
        source = PROGRAMS / f"{name}.c"
        here.cc("-O2 -fprofile-generate", source, "-o", name)
        here.run(f"./{name}", arguments, status=KILLED)
        here.data("recover")
        here.cc(f"-O2 -fprofile-use -Wmissing-profile -fdump-ipa-profile_estimate={name}.log", source, "-o", name)
    assert re.search(r"Indirect call -> direct call from other module.* => hot/\d+, prob 1.00",
                     (here / "values.log").read_text())
    assert "-fprofile-correction" not in here.dry_run("-c a.c -fprofile-use -fno-profile-correction")


def test_what_cannot_work_is_refused(here):
    for version in 10, 17:
        other = here.script(f"gcc-{version}",
                            f'{need("gcc-12")} "$@" | sed "s/__GNUC__ 12/__GNUC__ {version}/"')
        assert f"gcc {version}; use gcc 11 to 16" in here.refused(other, CONTINUOUS, "-c a.c")
    assert "not available with this gcc" in here.refused([GCC], CONTINUOUS + "=relocate -c a.c")
    assert "hides the counters" in here.refused([GCC], CONTINUOUS, "-fprofile-info-section -c a.c")


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_sanitizers_find_nothing_in_the_runtime(here, sanitizer):
    here.use("gcc-12").steps(CONTINUOUS, f"-fsanitize={sanitizer} -DWITH_API")
    here.run("setarch -R ./steps count 9 reset count 3 dump fork 1 count 4 end wait")
    assert here.count() == 7
