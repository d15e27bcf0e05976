"""windows-msvc, under Wine, with windows_startup.c in place of Microsoft's C library."""

import shutil

import pytest

from harness import CLANGS, CONTINUOUS, FAULTED, PROFCC, PROGRAMS, TERMINATED, beside, named, need, need_file, since

STEPS = PROGRAMS / "windows_steps.c"
TARGET = "--target=x86_64-pc-windows-msvc"
BUILDS = [(clang, CONTINUOUS) for clang in CLANGS] + [(clang, "-fprofile-generate") for clang in since(15)]


@pytest.fixture(autouse=True)
def sdk(here, wine):
    folder = here / "sdk"
    here.write("sdk/crt.def", "LIBRARY msvcrt.dll\nEXPORTS\n__getmainargs\nmemset\nstrcmp\nstrtol\n_read\n_write\n")
    clang = [need(here.compiler), TARGET, "-O1", "-c", PROGRAMS / "windows_startup.c"]
    here.run(clang, "-o program.obj", cwd=folder)
    here.run(clang, "-DFOR_DLL -o dll.obj", cwd=folder)
    here.run([beside(here.compiler, "llvm-dlltool")], "-m i386:x86-64 -d crt.def -l imports.lib", cwd=folder)
    shutil.copy(need_file("/usr/x86_64-w64-mingw32/lib/libkernel32.a"), folder / "kernel32.lib")
    for name, startup in ("libcmt", "program"), ("msvcrt", "program"), ("dllcrt", "dll"):
        here.run([beside(here.compiler, "llvm-lib")], f"/out:{name}.lib {startup}.obj imports.lib kernel32.lib", cwd=folder)
    (folder / "oldnames.lib").write_bytes(b"!<arch>\n")
    here.environment["LIB"] = folder


def cl(here, *arguments, **options):
    return here.profcc([beside(here.compiler, "clang-cl")], "/nologo /WX /GS-", *arguments, **options)


@pytest.mark.parametrize("clang, flags", BUILDS)
def test_clang_cl_compiles_and_links_a_program_and_a_dll(here, clang, flags):
    shutil.copy(PROGRAMS / "library.c", here.path)
    cl(here.use(clang), flags, "/O2 /LD /Zl -fuse-ld=lld library.c /Feplugin.dll /link dllcrt.lib /export:in_library")
    cl(here, flags, "/MD -fuse-ld=lld /Fesettle.exe --", STEPS)
    for runs, (death, status) in enumerate({"terminate": TERMINATED, "fault": FAULTED, "": 0}.items(), 1):
        here.run("wine settle.exe count 1000", "load plugin.dll plugin 2 " * 2, death, status=status)
        assert [here.count(name) for name in ("counted", "construct", "library_counted")] == [
            1000 * runs, runs, 4 * runs]
    assert len(here.files()) == 2
    if flags == CONTINUOUS:
        assert here.coverage("settle.exe")["totals"]["functions"]["covered"] == 4
    else:
        assert here.values("--ic-targets", "in_library") == {"library_counted": 12}


@pytest.mark.parametrize("clang, flags", BUILDS)
def test_objects_bring_the_runtime_to_a_linker_that_is_run_directly(here, clang, flags):
    here.use(clang).environment["PROFCC_CACHE_DIR"] = here / "a cache"
    for name in "shapes_main", "shapes_other":
        cl(here, flags, f"/c /GR- /Gy /Fo{name}.obj --", PROGRAMS / f"{name}.cpp")
    here.write("pure.c", "void _purecall(void) {}")
    cl(here, "/c pure.c")
    here.run([beside(clang, "llvm-lib")], "/out:other.lib shapes_other.obj")
    here.run([beside(clang, "lld-link")], "/opt:ref,icf shapes_main.obj other.lib pure.obj /out:a.exe")
    here.run("wine a.exe", status=TERMINATED)
    assert here.count("?shared_inline@@YAHH@Z") == 7


@pytest.mark.parametrize("clang", CLANGS)
def test_the_gnu_style_driver_and_a_users_own_name(here, clang):
    here.use(clang).cc(TARGET, "-fprofile-instr-generate=mine.profraw -fcoverage-mapping -c", STEPS, "-o a.obj")
    here.cc(TARGET, "-fprofile-instr-generate -fuse-ld=lld a.obj -o a.exe")
    here.run("wine a.exe count 4 terminate", status=TERMINATED)
    assert here.files() == [here / "mine.profraw"] and here.count() == 4
    assert here.coverage("a.exe")["totals"]["functions"]["count"] == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flags_in_a_windows_response_file(here, encoding):
    shutil.copy(STEPS, here / "it's grüß.c")
    here.write("flags.rsp", f'/clang:{CONTINUOUS}\r\n/DPATH=C:\\a\\b "it\'s grüß.c"\r/Fea.exe'.encode(encoding))
    cl(here, "-fuse-ld=lld -flto @flags.rsp /link /opt:ref")
    here.run("wine a.exe count 4 terminate", status=TERMINATED, env=named("one.profraw"))
    assert here.count() == 4


def test_cmake_builds_with_its_own_link_step(here):
    here.write("CMakeLists.txt", f'cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(a "{STEPS}")\n')
    here.run(need("cmake"), "-G Ninja -B out -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_BUILD_TYPE=Release",
             "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_C_STANDARD_LIBRARIES=",
             ["-DCMAKE_EXE_LINKER_FLAGS=/manifest:no", f"-DCMAKE_C_FLAGS=/GS- {CONTINUOUS}",
              f"-DCMAKE_C_COMPILER_LAUNCHER={PROFCC}", f"-DCMAKE_C_COMPILER={beside(here.compiler, 'clang-cl')}",
              f"-DCMAKE_LINKER={beside(here.compiler, 'lld-link')}", f"-DCMAKE_AR={beside(here.compiler, 'llvm-lib')}",
              "-DCMAKE_RC_COMPILER=true", "-DCMAKE_MT=true"])
    here.run("cmake --build out")
    here.run("wine out/a.exe count 4 terminate", status=TERMINATED)
    assert here.count() == 4


@pytest.mark.parametrize("arch", ["x86_64", "i686", "aarch64"])
def test_the_runtime_needs_only_kernel32(here, arch):
    command = here.dry_run(f"--target={arch}-pc-windows-msvc", CONTINUOUS, "-c a.c")
    library, = (word.split("=")[1] for word in command if word.startswith("--dependent-lib="))
    listing = here.run([beside(here.compiler, "llvm-nm")], "-u -A", [library]).stdout.splitlines()
    # Member 2 has the two calls of LLVM's API that take a FILE and give memory to free.
    needed = {line.split()[-1].lstrip("_").split("@")[0] for line in listing if "profcc2.o" not in line}
    kernel32 = here.run("x86_64-w64-mingw32-nm sdk/kernel32.lib").stdout
    others = {name for name in needed if not name.startswith(("pcc_", "llvm_profile_"))
              and f" __imp_{name.removeprefix('imp_').lstrip('_')}\n" not in kernel32}
    assert others == {"ImageBase", "atexit"}  # The linker defines one, and the other is optional.
