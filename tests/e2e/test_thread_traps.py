"""A bias for each thread must stop nothing that built and ran without one."""

import shutil

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, NEWEST, PROGRAMS, beside, need, since

SINGLE = "-fprofile-update=single"
IFUNC = """static int seven(void) { return 7; }
    void *resolve(void) { return seven; }
    int chosen(void) __attribute__((ifunc("resolve")));
    int (*volatile pointer)(void) = chosen;
    __thread char large[100000] = {1};
    int run(void) { return chosen() + pointer() - 13 - large[0]; }"""
MAIN = "int run(void); int main(void) { return run(); }"


@pytest.mark.parametrize("flags, emulator", [
    ("", ""), ("-static", ""), ("-O2 -static-pie", ""), ("-fPIC -static -fuse-ld=lld", ""), ("-m32 -static", ""),
    ("-m32 -fPIC -static-pie", ""), ("--target=aarch64-linux-gnu -static", "qemu-aarch64"),
    ("--target=s390x-linux-gnu -static", "qemu-s390x")])
@pytest.mark.parametrize("clang", [CLANGS[0], NEWEST])
def test_an_ifunc_resolver_runs_before_threads_exist(here, clang, flags, emulator):
    here.use(clang).cc(CONTINUOUS, flags, here.write("a.c", IFUNC + MAIN))
    here.run(emulator and need(emulator), "./a.out")
    assert here.count("resolve") >= 1 and here.count("seven") == 2


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_an_ifunc_resolver_in_a_library(here, linker):
    here.cc(CONTINUOUS, f"-fPIC -shared -fuse-ld={linker} -Wl,-z,now",
            here.write("a.c", IFUNC.replace("int chosen", "static int chosen")),
            "-o liba.so")
    here.cc(here.write("main.c", MAIN), "-L. -la -Wl,-rpath,$ORIGIN")
    here.run("./a.out")
    assert here.count("resolve") >= 1 and here.count("seven") == 2


def load_copies(here, copies):
    for index in range(copies):
        shutil.copy(here / "libfirst.so", here / f"lib{index}.so")
    return " ".join(f"load ./lib{index}.so plugin 1" for index in range(copies))


def test_hundreds_of_plugins(here):
    here.library("first", CONTINUOUS)
    here.steps(CONTINUOUS, "-DWITH_PLUGINS")
    here.run("./steps", load_copies(here, 400), "kill", status=KILLED, env={"PROFCC_LOG": ""})
    assert here.count("first") == 400


def test_an_instrumented_allocator_is_not_called_to_find_its_own_bias(here):
    here.write("allocator.c", """void *__libc_malloc(unsigned long), *__libc_realloc(void *, unsigned long), __libc_free(void *);
        void *malloc(unsigned long size) { return __libc_malloc(size); }
        void *realloc(void *old, unsigned long size) { return __libc_realloc(old, size); }
        void free(void *old) { __libc_free(old); }""")
    here.cc(CONTINUOUS, "-fPIC -shared allocator.c -o allocator.so")
    here.library("first", CONTINUOUS)
    here.steps("-DWITH_PLUGINS")
    here.run("./steps", load_copies(here, 40), "threads 1 plugin-thread", env={"LD_PRELOAD": here / "allocator.so"})
    assert here.count("first") > 40 and here.count("free") > 0


def test_a_library_that_mixes_ways_to_its_own_storage(here):
    here.write("a.c", '__thread int own; int one(void) { return ++own; }')
    here.write("b.c", "extern __thread int own; int one(void); int run(void) { one(); return own - 1; }")
    here.cc(CONTINUOUS, "-fPIC -c a.c")
    here.cc(CONTINUOUS, "-fPIC -ftls-model=initial-exec -c b.c")
    here.cc("-shared a.o b.o -o liba.so")
    here.cc(here.write("main.c", MAIN), "-L. -la -Wl,-rpath,$ORIGIN")
    here.run("./a.out")
    assert here.count("one") == here.count("run") == 1


@pytest.mark.parametrize("library", ["library.o", "-L. -lold"])
@pytest.mark.parametrize("lto, linker", [("", "bfd"), ("-flto", "bfd"), ("-flto", "lld"), ("-flto=thin", "lld")])
@pytest.mark.parametrize("clang", since(19))
def test_objects_with_the_plain_bias_link_beside_them(here, clang, lto, linker, library):
    here.use(clang).cc(CONTINUOUS, SINGLE, "-O2 -c", lto, PROGRAMS / "library.c")
    here.run([beside(clang, "llvm-ar")], "rc libold.a library.o")
    before = (here / "library.o").read_bytes()
    here.steps(CONTINUOUS, "-O2 -c", lto, output="steps.o")
    here.cc(lto, f"-fuse-ld={linker} -Wl,-u,in_library steps.o", library)
    here.run("./a.out library 5 threads 100000 kill", status=KILLED)
    assert (here.count(), here.count("library_counted"), (here / "library.o").read_bytes()) == (400_000, 5, before)
    assert here.data_json("report")["raced_modules"] == [str(here / "a.out")]
    assert "%fs:" in here.run("objdump --disassemble=counted a.out").stdout


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("clang", CLANGS)
def test_a_link_that_goes_around_profcc_still_gives_a_program(here, clang, linker):
    here.use(clang).steps(CONTINUOUS, "-c", output="steps.o")
    here.cc(CONTINUOUS, "-fPIC -c", PROGRAMS / "library.c")
    here.run([clang], f"-fuse-ld={linker} steps.o library.o")
    assert here.run("./a.out threads 10 library 1 ready").stdout == "ready\n"


@pytest.mark.parametrize("flags", ["", "-static"])
def test_the_printed_link_flags_serve_any_kind_of_link(here, flags):
    here.steps(CONTINUOUS, "-c", output="steps.o")
    here.run([NEWEST], "steps.o", flags, here.json([NEWEST], "--print-link-flags --json", flags)["flags"])
    here.run("./a.out threads 1000000 kill", status=KILLED)
    assert here.count() == 4_000_000


@pytest.mark.parametrize("flags", ["", "-Wl,--wrap=pthread_create -Dpthread_create=__wrap_pthread_create"])
def test_a_program_may_have_its_own_pthread_create(here, flags):
    here.write("own.c", "int pthread_create(void *t, void *a, void *f, void *v) { return 42; }")
    here.write("main.c",
               "int pthread_create(void *, void *, void *, void *); int main(void) { return pthread_create(0, 0, 0, 0); }")
    here.cc(CONTINUOUS, "-w", flags, "own.c main.c")
    here.run("./a.out", status=42)


def test_a_coroutine_outlives_the_thread_that_started_it(here):
    here.write("main.cpp", """#include <coroutine>
        #include <thread>
        struct task { struct promise_type {
            task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {} }; std::coroutine_handle<> handle; };
        task hop() {
            for (int i = 0; i < 9; i++)
                co_await std::suspend_always{};
        }
        int main() {
            task it;
            std::thread([&] { it = hop(); }).join();
            for (int i = 0; i < 9; i++) std::thread([&] { it.handle.resume(); }).join(); }""")
    here.cxx(CONTINUOUS, "-std=c++20 -O2 main.cpp")
    here.run("./a.out")
    assert here.reported()["main.cpp", 11] == 9


def test_ccache_finds_the_object_again(here):
    here.environment["CCACHE_DIR"] = here / "ccache"
    for _ in range(2):
        here.profcc(need("ccache"), [NEWEST], CONTINUOUS, "-c", PROGRAMS / "library.c")
    assert "direct_cache_hit\t1" in here.run("ccache --print-stats").stdout
    assert b"pcc_counter_bias" in (here / "library.o").read_bytes()


@pytest.mark.parametrize("launcher, variables", [("distcc", {}), ("icecc", {}), ("ccache", {"CCACHE_PREFIX": "distcc"})])
def test_a_compile_that_may_go_to_another_machine_names_no_file_of_ours(here, launcher, variables):
    answer = here.json(launcher, [NEWEST], "--dry-run --json", CONTINUOUS, "-pthread -c a.c", env=variables)
    assert answer["threads"] == "atomic" and "another machine" in answer["threads_reason"]
    assert not any("cache/" in word for word in answer["command"])


@pytest.mark.parametrize("flags", ["-E", "-S", "-save-temps -c", "-emit-llvm -c", "-x c-header"])
def test_other_outputs_are_still_made(here, flags):
    here.cc(CONTINUOUS, flags, PROGRAMS / "library.c", "-MD -MF deps -o made")
    assert (here / "made").stat().st_size and ".bc" not in (here / "deps").read_text()
    if flags == "-S":
        here.run([NEWEST], "-c -x assembler made")


@pytest.mark.parametrize("clang", [CLANGS[0], NEWEST])
def test_the_toolchains_runtime_still_writes_a_profile(here, clang):
    here.use(clang).cc(CONTINUOUS, "-c", here.write("a.c", "int run(void) { return 0; }" + MAIN))
    here.run([need(clang)], "-fprofile-instr-generate a.o")
    here.run("./a.out")
    assert "at exit" in here.data_json("check", "a.out", status=2)["reason"] and len(here.files()) == 1
    assert here.count("run") == 1
