"""Programs with shared libraries and plugins."""

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, PROGRAMS, need

PATTERNS = ["%m.profraw", "%p.profraw", "one.profraw"]
LINK_FIRST = "-L. -Wl,--no-as-needed,-rpath,$ORIGIN -lfirst"


def write_large_library(here, flags):
    here.write("large.c", "".join(f"void large{i}(void) {{}}\n" for i in range(2000)) +
               "void in_library(long calls) { while (calls--) large1999(); }")
    here.cc(flags, "-fPIC -shared large.c -o liblarge.so")


@pytest.mark.parametrize("flags", [CONTINUOUS, "-fprofile-generate"])
@pytest.mark.parametrize("clang", CLANGS)
def test_a_program_its_library_and_its_plugins(here, clang, flags):
    here.use(clang).library("first", flags)
    here.library("second", flags)
    write_large_library(here, flags)
    here.steps(flags, "-DWITH_PLUGINS", LINK_FIRST)
    steps = ("count 2 library 3 " + "load ./libsecond.so plugin 5 unload " * 3 +
             "load ./liblarge.so plugin 7 fork 1 count 1 library 1 plugin 1 kill end wait kill")
    for pattern in PATTERNS:
        for runs in 1, 2:
            here.run("./steps", steps, status=KILLED, env={"LLVM_PROFILE_FILE": pattern})
            counters = here.counters()
            times = 1 if pattern == "one.profraw" else runs
            assert [counters[name][0] for name in ("counted", "first", "second", "large1999")] == [
                3 * times, 4 * times, 15 * times, 8 * times], pattern
        assert pattern != "one.profraw" or len(here.files()) == 1
        for path in here.files():
            path.unlink()


def test_modules_land_in_one_file_in_load_order(here):
    here.library("first", CONTINUOUS)
    here.library("second", CONTINUOUS)
    here.steps(CONTINUOUS, "-DWITH_PLUGINS", LINK_FIRST)
    here.run("./steps load ./libsecond.so", env={"LLVM_PROFILE_FILE": "one.profraw"})
    content = (here / "one.profraw").read_bytes()
    assert content.index(b"/libfirst.so\0") < content.index(b"/steps\0") < content.index(b"/libsecond.so\0")


def test_a_plugin_of_an_uninstrumented_program_adds_up(here):
    here.library("second", CONTINUOUS)
    here.steps("-DWITH_PLUGINS")
    here.run("./steps", "load ./libsecond.so plugin 5 unload " * 3, env={"LLVM_PROFILE_FILE": "one.profraw"})
    assert here.count("second") == 15


def test_modules_of_different_kinds_get_different_files(here):
    here.library("first", "-fprofile-generate")
    here.steps(CONTINUOUS, LINK_FIRST)
    message = here.run("./steps count 2 library 3 kill", status=KILLED, quiet=False,
                       env={"LLVM_PROFILE_FILE": "one.profraw"}).stderr
    assert "another kind" in message and message.count("\n") == 1
    assert here.count("first", ["one.profraw"]) == 3 and here.count("counted", ["one.1.profraw"]) == 2


@pytest.mark.parametrize("flags", [CONTINUOUS, CONTINUOUS + "=relocate", "-fprofile-generate"])
def test_unloading_leaks_nothing(here, flags):
    here.library("second", flags, "-Wl,-u,profcc_reset")
    here.steps("-DWITH_PLUGINS")
    cycle = "load ./libsecond.so plugin 1 unload "
    before = here.run("./steps", cycle, "maps").stdout
    after = here.run("./steps", cycle * 50, "maps fork 1 end wait").stdout
    assert ".profraw" not in after and after.count("\n") == before.count("\n")
    assert here.count("second") == 51 and len(here.files()) == 1


@pytest.mark.parametrize("flags", [CONTINUOUS + "=relocate", "-fprofile-generate"])
@pytest.mark.parametrize("link", ["", LINK_FIRST], ids=["loaded", "linked"])
def test_a_thread_may_run_in_a_library_while_the_program_exits(here, flags, link):
    here.write("slow.c", "#include <unistd.h>\n"
               "__attribute__((destructor)) static void linger(void) { usleep(50000); }")
    here.cc("-fPIC -shared slow.c -o libslow.so")
    here.library("first", flags, "-L. -Wl,--no-as-needed,-rpath,$ORIGIN -lslow")
    here.steps("-DWITH_PLUGINS -pthread", link)
    here.run("./steps load ./libfirst.so plugin-thread exit")
    assert here.count("first") > 0


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("clang", CLANGS)
def test_a_library_exports_nothing_of_ours(here, clang, linker):
    need(f"ld.{linker}")
    here.use(clang).write("local.map", "{ global: in_library; local: *; };")
    for script in "", "-Wl,--version-script=local.map":
        exports = []
        for flags in "", CONTINUOUS, "-fprofile-generate -Wl,-u,profcc_reset":
            here.library("first", flags, script, f"-fuse-ld={linker} -Wl,-z,defs" if flags else f"-fuse-ld={linker}")
            listing = here.run("readelf --dyn-syms -W libfirst.so").stdout.splitlines()[3:]
            exports.append({line.split()[7] for line in listing
                            if " UND" not in line and " DEFAULT " in line and " LOCAL " not in line
                            or " PROTECTED " in line})
        assert exports[0] == exports[1] == exports[2]


@pytest.mark.parametrize("clang", CLANGS)
def test_a_library_without_counters_stays_silent(here, clang):
    here.use(clang).cc("-fPIC -c", PROGRAMS / "library.c")
    here.cc(CONTINUOUS, "-shared library.o -o libfirst.so")
    here.steps(LINK_FIRST)
    here.run("./steps library 3")
    assert here.files() == []
