"""Whatever links with the toolchain's runtime links with ours, under the same names."""

import itertools
import re
import shutil

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, GCC, KILLED, NEWEST, PROFCC, beside, need

COVERAGE = "-fprofile-instr-generate -fcoverage-mapping"
LINKERS = ["bfd", "gold", "lld", "mold"]

# The flags of the compile, and of the link.
OUTPUTS = {"pie": ("-fPIE", "-pie"), "fixed": ("-fno-PIE", "-no-pie"), "static": ("", "-static"),
           "shared": ("-fPIC", "-shared"), "shared-without-pic": ("", "-shared")}
OPTIONS = ["-ffunction-sections -fdata-sections -Wl,--gc-sections", "-O1 -flto", "-fvisibility=hidden"]
EVERY_CHOICE = [" ".join(choice) for size in range(4) for choice in itertools.combinations(OPTIONS, size)]
NONE_AND_ALL = [EVERY_CHOICE[0], EVERY_CHOICE[-1]]

WORK = """__attribute__((noinline)) static void counted(void) { __asm__ volatile(""); }
    __attribute__((visibility("default"))) void work(void) { for (int i = 0; i < 3; i++) counted(); }"""
MAIN = "#include <signal.h>\nvoid work(void);\nint main(void) { work(); raise(SIGKILL); }"


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("compiler, instrumentation, choices", [
    (NEWEST, COVERAGE, EVERY_CHOICE), (GCC, "--coverage", EVERY_CHOICE), (CLANGS[0], COVERAGE, NONE_AND_ALL),
    (NEWEST, "--coverage", NONE_AND_ALL)], ids=["clang", "gcc", "old-clang", "clang-gcov"])
def test_every_kind_of_link(here, compiler, instrumentation, choices, linker):
    need(f"ld.{linker}")
    here.write("work.c", WORK)
    here.run([need(compiler)], "-c -fPIE", here.write("main.c", MAIN))
    here.run([compiler], "-shared -fPIC work.c -o libwork.so")
    here.run([compiler], "main.o ./libwork.so -o host")
    linked = 0
    for (kind, (compile_flags, link_flags)), options in itertools.product(OUTPUTS.items(), choices):
        if compiler == GCC and linker == "lld" and "-flto" in options:
            continue  # lld cannot read gcc's LTO, and makes an empty library of it
        output = "-o libwork.so" if "shared" in kind else "main.o -o program"
        command = [compiler], instrumentation, compile_flags, options, f"-fuse-ld={linker}", link_flags, "work.c", output
        result = here.profcc(*command, status=None, quiet=False)
        if result.returncode != 0:
            assert here.run(*command, status=None, quiet=False).returncode != 0, (kind, options, result.stderr)
            continue
        here.run("./host" if "shared" in kind else "./program", status=KILLED)
        assert here.use(compiler).reported()["work"] == 1, (kind, options)
        for path in here.files() + here.files("*.gc??") + here.journals():
            path.unlink()
        linked += 1
    assert linked >= 2 * len(choices)


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_bitcode_without_pic_goes_into_a_library(here, lto):
    here.cc(CONTINUOUS, lto, "-c", here.write("work.c", WORK))
    here.cc("-shared -fuse-ld=lld work.o -o libwork.so")
    here.cc(CONTINUOUS, here.write("main.c", MAIN), "./libwork.so")
    here.run("./a.out", status=KILLED)
    assert here.count() == 3 and here.data_json("report")["raced_modules"] == []


@pytest.mark.parametrize("clang", CLANGS)
def test_an_archive_without_pic_goes_into_a_library(here, clang):
    here.use(clang).cc(CONTINUOUS, "-c", here.write("work.c", WORK))
    here.run("ar rc parts.a work.o")
    here.cc("-shared -Wl,--whole-archive parts.a -Wl,--no-whole-archive -o libwork.so")
    here.cc(CONTINUOUS, here.write("main.c", MAIN), "./libwork.so")
    here.run("./a.out", status=KILLED)
    assert here.count() == 3


@pytest.mark.parametrize("compiler", BOTH)
@pytest.mark.parametrize("kind", ["", "-shared -fPIC"])
def test_the_runtime_takes_only_reserved_names(here, compiler, kind):
    """Beside those it has the calls of profcc.h and of clang's code, and weak names, which a program's own replace."""
    here.write("a.c", "int pcc_open(void) { return 0; }\nint main(void) { return pcc_open(); }")
    here.use(compiler).cc(CONTINUOUS, kind, "a.c")
    here.cc(CONTINUOUS, "-fPIC -c a.c")
    archives = {word.removeprefix("-Wl,") for word in here.dry_run(kind, "a.o") if word.endswith(".runtime")}
    listing = here.run("nm --extern-only --defined-only", sorted(archives), quiet=False).stdout
    names = re.findall(r"^\w+ [^WV] (\S+)$", listing, re.MULTILINE)
    assert len(names) > 100 and [name for name in names if not re.match(r"_[_A-Z]|profcc_|llvm_(gcda|gcov)_", name)] == []


def test_an_object_that_names_an_earlier_runtime_is_refused(here):
    here.cc(CONTINUOUS, "-c", here.write("a.c", "int main(void) { return 0; }"))
    here.run("objcopy --redefine-sym __pcc_per_thread=pcc_llvm_per_thread a.o")
    assert re.search(r"a\.o .*earlier profcc.*rebuild", here.refused([NEWEST], "a.o"))


@pytest.mark.parametrize("compiler", BOTH)
def test_a_host_finds_the_calls_of_gcov_in_a_plugin(here, compiler):
    here.use(compiler).cc("--coverage -fPIC -shared", here.write("work.c", WORK), "-o plugin.so")
    here.run([compiler], here.write("host.c", """#include <dlfcn.h>
        #include <signal.h>
        int main(void) {
            void *plugin = dlopen("./plugin.so", RTLD_NOW);
            const char *names[] = {"work", "__gcov_reset", "work", "__gcov_dump"};
            for (int i = 0; i < 4; i++)
                ((void (*)(void))dlsym(plugin, names[i]))();
        }"""))
    here.run("./a.out")
    assert here.reported()["work"] == 1


@pytest.mark.parametrize("update", ["", "-fprofile-update=atomic"])
def test_a_name_given_to_the_front_end_holds(here, update):
    here.steps(update, "-fprofile-generate -Xclang -fprofile-instrument-path=chosen.profraw")
    here.run("./steps count 2 kill", status=KILLED)
    assert here.files() == [here / "chosen.profraw"] and here.count() == 2


@pytest.mark.parametrize("compiler", BOTH)
def test_cmake_learns_nothing_of_ours(here, compiler):
    here.write("source/helper.c", "int helper(void) { return 0; }")
    here.write("source/library.cc", 'extern "C" int helper(void); int library() { return helper(); }')
    here.write("source/main.cc", "int library(); int main() { return library(); }")
    here.write("source/CMakeLists.txt", """cmake_minimum_required(VERSION 3.16)
        project(mixed C CXX)
        add_library(library SHARED library.cc helper.c)
        add_executable(program main.cc)
        target_link_libraries(program library)""")
    cache = here / "cache"
    env = {"CC": f"{PROFCC} {need(compiler)}", "CXX": f"{PROFCC} {beside(compiler, 'g++' if compiler == GCC else 'clang++')}",
           "PROFCC_CONTINUOUS": "1", "PROFCC_CACHE_DIR": cache}
    here.run(need("cmake"), "-S source -B out", env=env)
    here.run("cmake --build out", env=env)
    learned = [path for path in (here / "out").rglob("*") if path.suffix in (".cmake", ".make", ".txt")]
    assert len(learned) > 10 and [path for path in learned if str(cache) in path.read_text()] == []
    shutil.rmtree(cache)
    (here / "source/main.cc").touch()
    here.run("cmake --build out", env=env)
    here.data("run --clean out/program")
    assert here.reported()["helper"] == 1
