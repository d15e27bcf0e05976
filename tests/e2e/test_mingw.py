"""windows-gnu, under Wine."""

import hashlib
import itertools
import re
import struct
import subprocess

import pytest

from harness import (CLANGS, CONTINUOUS, FAULTED, PROGRAMS, ROOT, TERMINATED, beside, major, named, need,
                     release, since)

pytestmark = pytest.mark.usefixtures("wine")

LINKERS = ["lld", "bfd"]
BUILDS = [(clang, CONTINUOUS) for clang in CLANGS] + [(clang, "-fprofile-generate") for clang in since(15)]
STEPS = PROGRAMS / "windows_steps.c"
SHAPES = [PROGRAMS / "shapes_main.cpp", PROGRAMS / "shapes_other.cpp"]
TARGET = "--target=x86_64-w64-mingw32"
MANY = 5_000_000


def link(linker):
    # clang 14 does not find Debian's libgcc by itself.
    libgcc = subprocess.check_output(["x86_64-w64-mingw32-gcc", "-print-file-name="], text=True).strip()
    return f"{TARGET} -fuse-ld={linker} -L{libgcc}" if linker == "lld" else f"{TARGET} -L{libgcc}"


def regions(here, binary):
    return {item["name"]: len(item["regions"]) for item in here.coverage(binary)["functions"]}


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("clang, flags", BUILDS)
def test_a_program_with_an_archive_and_a_dll(here, clang, flags, linker):
    collected = "-O1 -ffunction-sections -fdata-sections"
    here.use(clang).cc(TARGET, flags, collected, "-Dlibrary_counted=archived -c", PROGRAMS / "library.c")
    here.run("x86_64-w64-mingw32-ar rc libarchive.a library.o")
    before = hashlib.sha256((here / "libarchive.a").read_bytes()).digest()
    here.cc(link(linker), flags, "-shared", PROGRAMS / "library.c", "-o plugin.dll")
    here.cc(link(linker), flags, collected, "-Wl,--gc-sections -DWITH_LIBRARY", STEPS, "-L. -larchive")
    assert hashlib.sha256((here / "libarchive.a").read_bytes()).digest() == before

    for runs, (death, status) in enumerate({"terminate": TERMINATED, "fault": FAULTED, "": 0}.items(), 1):
        here.run("wine a.exe count 1000 library 3", "load plugin.dll plugin 2 " * 2, death, status=status)
        counters = here.counters()
        assert [counters[name][0] for name in ("counted", "construct", "archived", "library_counted")] == [
            1000 * runs, runs, 3 * runs, 4 * runs]
    assert len(here.files()) == 2
    exports = here.run("x86_64-w64-mingw32-objdump -p plugin.dll").stdout.split("[Ordinal/Name Pointer]")[1]
    assert "pcc_" not in exports and "in_library" in exports
    if flags == CONTINUOUS:
        here.cc("-c -DWITH_LIBRARY -fdeclspec -w -O1", CONTINUOUS, STEPS, "-o elf.o")
        assert regions(here, "a.exe").items() > regions(here, "elf.o").items() and len(regions(here, "a.exe")) == 6
    else:
        assert here.values("--ic-targets", "in_library") == {"archived": 9, "library_counted": 12}


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("clang, flags", BUILDS)
def test_cxx_inline_functions_from_two_files(here, clang, flags, linker):
    here.use(clang).cxx(link(linker), flags, "-static -ffunction-sections -Wl,--gc-sections", SHAPES)
    here.run("wine a.exe", status=TERMINATED)
    assert here.count("_Z13shared_inlinei") == here.count("_Z5twiceIiET_S0_") == 7
    if flags == CONTINUOUS:
        counts = {item["name"]: item["count"] for item in here.coverage("a.exe")["functions"]}
        assert len(counts) == 5 and counts["_Z13shared_inlinei"] == 7 and counts["_ZNK6Square5sidesEv"] == 4


def test_the_absolute_counter_addresses_of_clang_13(here):
    here.use(need("clang-13")).cc(link("bfd"), CONTINUOUS, STEPS)
    here.run("wine a.exe count 7 terminate", status=TERMINATED)
    assert next(iter(here.sources().values())).functions["counted"] == 7


def as_big_object(small):
    """clang writes this form only past 65,279 sections, which GNU ld takes a minute to link."""
    machine, sections, stamp, table, count = struct.unpack_from("<HHIII", small)
    growth = 36
    big = bytearray(struct.pack("<HHHHI16s16xIII", 0, 0xFFFF, 2, machine, stamp,
                                bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8"), sections, table + growth, count))
    big += small[20:table]
    for field in (56 + 40 * section + offset for section in range(sections) for offset in (20, 24)):
        position, = struct.unpack_from("<I", big, field)
        struct.pack_into("<I", big, field, position and position + growth)
    auxiliary = 0
    for entry in (small[at:at + 18] for at in range(table, table + 18 * count, 18)):
        big += entry + bytes(2) if auxiliary else struct.pack("<12si4s", *struct.unpack("<12sh4s", entry))
        auxiliary = auxiliary - 1 if auxiliary else entry[17]
    return bytes(big) + small[table + 18 * count:]


def test_gnu_ld_with_big_objects_thin_archives_and_a_long_command(here):
    here.cxx(TARGET, CONTINUOUS, "-c", SHAPES)
    here.write("shapes_main.o", as_big_object((here / "shapes_main.o").read_bytes()))
    here.run("x86_64-w64-mingw32-ar rcT thin.a shapes_other.o")
    here.write("long.rsp", f"-Wl,-rpath-link={'x' * 4000}\n" * 700)
    here.cxx(link("bfd"), "-static shapes_main.o thin.a @long.rsp")
    here.run("wine a.exe", status=TERMINATED)
    assert here.count("_Z13shared_inlinei") == 7 and len(regions(here, "a.exe")) == 5


def build_with_a_runtime_from_gcc(here, linker):
    """The driver's own command, with its archive replaced by one that MinGW GCC compiled."""
    llvm = ROOT / "src/runtime/llvm"
    rows = re.findall(r"^llvm \S*msvc +\w+ +(.*)", (ROOT / "src/runtime/sources.txt").read_text(), re.M)
    sources = [ROOT / "src" / name for row in rows for name in row.split()]
    raw_format = 7 + sum(major(here.compiler) >= first for first in (14, 18, 19, 23))
    gcc = ["x86_64-w64-mingw32-gcc", "-O2", "-c", f"-I{ROOT}/src", f"-I{ROOT}/include",
           f"-DPROFCC_RAW_FORMAT={raw_format}", '-DPROFCC_COMPILER="gcc"']
    here.run(gcc, sources)
    for name in "raw_version", "bitmap_bias":
        here.run(gcc, f"-DPROFCC_SYMBOL=__llvm_profile_{name} -o {name}.o", llvm / "default_coff.c")
    here.run("x86_64-w64-mingw32-ar rc from_gcc.a", here.files("*.o"))
    command = here.dry_run(link(linker), CONTINUOUS, STEPS)
    here.run([here.compiler], [re.sub(r"-Wl,/.*clang_rt.profile.a", "-Wl,from_gcc.a", word) for word in command])


@pytest.mark.parametrize("linker", LINKERS)
def test_regression_a_gcc_built_runtime_misread_padded_records(here, linker):
    build_with_a_runtime_from_gcc(here.use(CLANGS[0]), linker)
    here.run("wine a.exe count 12 terminate", status=TERMINATED)
    assert here.count() == 12 and set(here.counters()) == {"counted", "construct", "step_with_value", "main"}


@pytest.mark.parametrize("linker", LINKERS)
def test_regression_a_gcc_built_runtime_gave_empty_function_names(here, linker):
    build_with_a_runtime_from_gcc(here, linker)
    here.run("wine a.exe count 12 fault", status=FAULTED)
    assert "counted:" in here.run([beside(here.compiler, "llvm-profdata")], "show --all-functions", here.files()).stdout
    assert {"counted", "main"} < set(regions(here, "a.exe"))


def test_regression_a_program_linked_by_binutils_would_not_start(here):
    command = here.use("clang-22").dry_run(link("bfd"), CONTINUOUS, STEPS)
    unrepaired = [word for word in command if "--ld-path" not in word and "--profcc-linker" not in word]
    assert "below image base" in here.run([here.compiler], unrepaired, quiet=False).stderr
    here.run([here.compiler], command)
    here.run("wine a.exe count 3 terminate", status=TERMINATED)
    assert here.count() == 3


@pytest.mark.parametrize("pattern, files", [("%m.profraw", 3), ("%2m.profraw", 2), ("one.profraw", 1)])
def test_concurrent_processes_are_exact(here, pattern, files):
    here.cc(link("lld"), CONTINUOUS, STEPS)
    for rounds in 1, 2:
        processes = [here.start("wine a.exe ready hold count", MANY, "terminate", env=named(pattern))
                     for _ in range(3)]
        assert all(process.stdout.readline() == "ready\n" for process in processes)
        assert release(processes) == [TERMINATED] * 3
        assert here.count() == 3 * MANY * (rounds if "%" in pattern else 1)
    assert len(here.files()) == files and here.files("*.tmp") == []


def test_a_program_and_its_dll_share_a_long_unicode_name(here):
    here.cc(link("lld"), CONTINUOUS, "-shared", PROGRAMS / "library.c", "-o plugin.dll")
    here.cc(link("lld"), CONTINUOUS, "-DWITH_API", STEPS)
    name = f"{'long' * 50}/{'path' * 50}/grüße 日本.profraw"
    here.run("wine a.exe count 9 reset count 2 load plugin.dll plugin 3 terminate", status=TERMINATED,
             env=named(name))
    assert here.files() == [here / name] and (here.count(), here.count("library_counted")) == (2, 3)


def test_a_name_from_one_variable_expands_another(here):
    here.cc(link("lld"), CONTINUOUS, STEPS)
    # Set from inside, since Debian's Wine looks for its server in the host's TMPDIR.
    here.run("wine cmd /c set TMPDIR=scratch&& a.exe count 4 terminate", status=TERMINATED,
             env=named("%t/in-%t.profraw"))
    assert here.files() == [here / "scratch/in-scratch.profraw"] and here.count() == 4


def test_a_rebuilt_program_gets_a_new_file(here):
    for constant in 7, 8:
        here.write("main.c", f"int main(int c, char **v) {{ return c > 1 ? {constant} : 0; }}")
        here.cc(link("bfd"), CONTINUOUS, "main.c -Wl,--no-insert-timestamp")
        here.run("wine a.exe")
    assert len(here.files()) == 2


@pytest.mark.parametrize("situation", ["create", "reuse", "append"])
def test_a_kill_at_any_step_of_start_up_leaves_only_whole_files(here, situation):
    here.cc(TARGET, "-c", PROGRAMS / "windows_kill_at.c")
    here.cc(link("lld"), CONTINUOUS, STEPS, "windows_kill_at.o")
    for step in itertools.count(1):
        name = named(f"{step}/%1m.profraw")
        holder = situation != "create" and here.start_ready("wine a.exe count 5 ready hold", env=name)
        if situation == "reuse":
            release([holder])
            here.await_unlocking()
        result = here.run("wine a.exe ready", status=None, env={**name, "KILL_AT": step})
        assert (result.returncode, result.stdout) in ((TERMINATED, ""), (0, "ready\n"))
        here.run("wine a.exe count 2", env=name)
        assert here.count(files=here.files(f"{step}/*.profraw")) == 2 + 5 * bool(holder)
        if situation == "append":
            release([holder])
        if result.stdout:
            break
    assert step > 5  # so that many kills came before main


def test_faults_give_one_message(here):
    here.cc(link("lld"), CONTINUOUS, STEPS)
    message = here.run("wine a.exe", env=named("a.exe/x.profraw"), quiet=False).stderr
    assert re.fullmatch(r"profcc: Z:.*a\.exe/x\.profraw: cannot write the profile: .*\n", message)
    here.run("wine a.exe count 5")
    here.files()[0].write_bytes(b"garbage")
    here.run("wine a.exe count 2", env={"PROFCC_LOG": "log"})
    assert here.count() == 2 and (here / "log").read_text().count("is damaged") == 1


def test_lto_with_lld(here):
    here.cc(link("lld"), CONTINUOUS, "-O2 -flto=thin", STEPS)
    here.run("wine a.exe count 5 terminate", status=TERMINATED)
    assert here.count() == 5


def test_what_clang_would_miscompile_is_refused(here):
    assert "clang 14 miscompiles" in here.refused([need("clang-14")], TARGET, CONTINUOUS, "-fprofile-generate -c a.c")


@pytest.mark.parametrize("gcc", [False, True])
def test_a_scanner_that_holds_new_files_costs_no_run(here, gcc):
    here.cc(TARGET, "-c", PROGRAMS / "windows_scanner.c")
    if gcc:
        here.use("x86_64-w64-mingw32-gcc")
    here.cc("" if gcc else link("lld"), CONTINUOUS, STEPS, "windows_scanner.o")
    for _ in range(2):
        here.run("wine a.exe count 3", env=named("%p.profraw"))
    assert here.count() == 6
