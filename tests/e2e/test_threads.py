"""Each thread of a clang program counts in a segment of its own."""

import re

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, NEWEST, PROGRAMS, major, named, need, need_file, since

THREADS = PROGRAMS / "threads.cpp"
MANY = 3_000_000
KINDS = ["posix", "std", "c11"]
HOST = "int run(int, char **); int main(int argc, char **argv) { return run(argc, argv); }"
LOADER = """#include <dlfcn.h>
    int main(int argc, char **argv) {
        return ((int (*)(int, char **))dlsym(dlopen("./librun.so", RTLD_NOW), "run"))(argc, argv); }"""


def segments(here):
    return sum(path.read_bytes().count(b"profccn1") for path in here.files())


def raced(here):
    return here.data_json("report")["raced_modules"]


def assert_exact(here, kinds, before=""):
    """The number of segments shows it even where the threads happen not to overlap."""
    for runs, kind in enumerate(kinds, 1):
        here.run(before, f"./a.out {kind} 1 3 {MANY}", status=KILLED, quiet=not before)
        assert here.count() == runs * 3 * MANY and segments(here) >= 3, kind


@pytest.mark.parametrize("flags", ["", "-O2 -static", "-static-pie", "-no-pie -fno-pic -fuse-ld=gold", "-O2 -fPIC -fuse-ld=lld",
                                   "-fuse-ld=mold -Wl,--gc-sections", "-fno-integrated-as"])
@pytest.mark.parametrize("clang", CLANGS)
def test_every_kind_of_thread_is_exact_through_a_kill(here, clang, flags):
    here.use(clang).cxx(CONTINUOUS, "-pthread", flags, THREADS)
    assert_exact(here, KINDS)
    answer = here.data_json("report")
    assert (answer["runs"], answer["raced_modules"], segments(here)) == (3, [], 4)
    assert here.data_json("check", "a.out")["threads"] == "per-thread"


@pytest.mark.parametrize("flags", ["-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld", "-flto", "-flto -fuse-ld=mold"])
@pytest.mark.parametrize("clang", CLANGS)
def test_lto(here, clang, flags):
    here.use(clang).cxx(CONTINUOUS, "-O2 -pthread", flags, THREADS)
    here.run(f"./a.out std 1 3 {MANY}", status=KILLED)
    assert (here.count(), segments(here), raced(here)) == (3 * MANY, 4 if major(clang) >= 19 else 1, [])


@pytest.mark.parametrize("clang", since(15))
def test_pgo_loses_no_value(here, clang):
    here.use(clang).cxx("-O2 -fprofile-generate", THREADS)
    assert_exact(here, ["std"])
    assert here.values("--ic-targets", "work") == {"counted": 3 * MANY}


def test_openmp(here):
    here.cxx(CONTINUOUS, "-fopenmp", THREADS)
    assert_exact(here, ["openmp"])


@pytest.mark.parametrize("flags", ["-fsanitize=address", "-fsanitize=thread", "-fsanitize=address -shared-libasan"])
@pytest.mark.parametrize("clang", [CLANGS[0], NEWEST])
def test_sanitizers_keep_their_interceptors(here, clang, flags):
    folder = here.run([need(clang)], "-print-runtime-dir").stdout.strip()
    here.use(clang).cxx(CONTINUOUS, flags, f"-Wl,-rpath,{folder},-rpath,{folder}/../linux", THREADS)
    here.run("setarch -R ./a.out std 2 3 100000", status=KILLED)
    assert here.count() == 600_000 and raced(here) == []
    assert segments(here) == 1 if "thread" in flags else segments(here) >= 4


@pytest.mark.parametrize("host, host_flags", [(HOST, CONTINUOUS), (HOST, ""), (LOADER, CONTINUOUS), (LOADER, "")],
                         ids=["linked", "linked-plain", "loaded", "loaded-plain"])
@pytest.mark.parametrize("clang, linker", [(CLANGS[0], "bfd"), *((NEWEST, linker) for linker in ("bfd", "gold", "lld", "mold"))])
def test_libraries_and_plugins_in_any_host(here, clang, linker, host, host_flags):
    here.use(clang).cxx(CONTINUOUS, f"-O1 -fPIC -shared -Dmain=run -fuse-ld={linker}", THREADS, "-o librun.so")
    here.cc(host_flags, here.write("host.c", host), "-L. -lrun -Wl,-rpath,$ORIGIN" * (host == HOST))
    assert_exact(here, KINDS)
    assert raced(here) == []


@pytest.mark.parametrize("target, emulator", [("i686", ""), ("aarch64", "qemu-aarch64"), ("s390x", "qemu-s390x")])
def test_other_processors(here, target, emulator):
    here.steps(CONTINUOUS, f"--target={target}-linux-gnu -static")
    here.run(emulator and need(emulator), "./steps threads 300000 fork 1 threads 1 end wait")
    assert here.count() == 1_200_004 and here.data_json("report")["raced_modules"] == []


def musl(here, *arguments):
    folder = need_file("/usr/lib/x86_64-linux-musl")
    here.write("musl/usr/.keep", "")
    for name, place in ("lib", folder), ("include", "/usr/include/x86_64-linux-musl"):
        if not (here / f"musl/usr/{name}").exists():
            (here / f"musl/usr/{name}").symlink_to(place)
    libgcc = here.run("gcc -print-file-name=").stdout.strip()
    here.cc(CONTINUOUS, f"--target=x86_64-linux-musl --sysroot=musl -B{libgcc} -L{libgcc} -static-libgcc -D_GNU_SOURCE",
            *arguments)


@pytest.mark.parametrize("flags", ["-static", "-DWITH_PLUGINS"])
def test_musl_and_its_dlopen(here, flags):
    musl(here, "-fPIC -shared", PROGRAMS / "library.c", "-o plugin.so")
    musl(here, flags, PROGRAMS / "steps.c")
    here.run("./a.out", "load ./plugin.so plugin 2" * ("PLUGINS" in flags), f"threads {MANY} kill", status=KILLED)
    assert here.count() == 4 * MANY and raced(here) == []
    assert flags == "-static" or here.count("library_counted") == 2


def test_a_child_of_any_thread_counts_apart_from_its_parent(here):
    here.write("main.c", f"""#include <pthread.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void counted(void) {{}}
        static void *count(void *none) {{ for (int i = 0; i < {MANY}; i++) counted(); return none; }}
        void *split(void *none) {{
            pthread_t thread;
            int child = fork() == 0;
            pthread_create(&thread, 0, count, 0);
            for (int i = 0; i < {MANY}; i++)
                counted();
            pthread_join(thread, 0);
            if (child) _exit(0);
            return wait(0), none; }}
        int main(void) {{ pthread_t thread; pthread_create(&thread, 0, split, 0); pthread_join(thread, 0); }}""")
    here.cc(CONTINUOUS, "main.c")
    here.run("./a.out")
    assert here.count() == 4 * MANY and here.counters()["split"][:2] == [1, 2 * MANY] and raced(here) == []


@pytest.mark.parametrize("clang", since(20))
def test_each_thread_has_bitmaps_of_its_own(here, clang):
    here.write("main.c", """#include <pthread.h>
        static pthread_barrier_t all;
        static void *decide(void *bits) { int both = ((long)bits & 1) && ((long)bits & 2);
            pthread_barrier_wait(&all); return (void *)(long)both; }
        int main(void) {
            pthread_t threads[4];
            pthread_barrier_init(&all, 0, 4);
            for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, decide, (void *)i);
            for (long i = 0; i < 4; i++) pthread_join(threads[i], 0); }""")
    here.use(clang).cc(CONTINUOUS, "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc main.c")
    here.run("./a.out")
    assert segments(here) == 5 and here.coverage("a.out")["totals"]["mcdc"]["percent"] == 100


@pytest.mark.parametrize("flags, threads, is_flagged", [
    ("-fprofile-update=atomic", "atomic", False), ("-fprofile-update=single", "shared", True),
    ("-fprofile-update=single -pthread", "shared", True), ("-ffreestanding", "atomic", False)])
def test_flags_keep_their_meaning_and_the_report_knows(here, flags, threads, is_flagged):
    assert here.json([NEWEST], "--dry-run --json", CONTINUOUS, flags, "-c a.c")["threads"] == threads
    here.steps(CONTINUOUS, flags)
    here.run("./steps count 1")
    assert raced(here) == [] and here.data_json("check", "steps")["threads"] == threads
    here.run(f"./steps threads {MANY} kill", status=KILLED)
    assert segments(here) == 1 and raced(here) == [str(here / "steps")] * is_flagged
    assert ("-fprofile-update=atomic" in here.data("report").stdout) == is_flagged
    assert is_flagged or here.count() == 4 * MANY + 1


@pytest.mark.parametrize("target, threads", [("x86_64-linux-gnu", "per-thread"), ("x86_64-w64-mingw32", "atomic"),
                                             ("arm64-apple-macos", "atomic"), ("riscv32-linux-gnu", "shared")])
def test_explain_says_how_threads_count(here, target, threads):
    assert here.json("--explain --json", target)["threads"] == threads
    assert re.search(f"threads +{threads}: ", here.profcc("--explain", target).stdout)
    assert ("-fprofile-update=atomic" in here.dry_run(f"--target={target}", CONTINUOUS, "-c a.c")) == (threads == "atomic")


@pytest.mark.parametrize("steps, counts", [
    ("threads 100 reset threads 10", [40]), ("threads 100 dump threads 10 reset threads 1", [404]),
    ("threads 100 buffer z.profraw threads 1", [404, 400]), ("threads 100 rename z%c.profraw threads 1", [0, 404])])
def test_the_api_covers_all_threads(here, steps, counts):
    here.steps(CONTINUOUS, "-DWITH_API")
    here.run("./steps threads 1000", env=named("a%1m.profraw"))
    here.run("./steps", steps, "kill", status=KILLED, env=named("a%1m.profraw"))
    assert [here.count(files=[path]) for path in here.files()] == [4000 + counts[0], *counts[1:]]


@pytest.mark.parametrize("begin, end", [("__llvm_profile_begin_counters()", "__llvm_profile_end_counters()"),
                                        ("__start___llvm_prf_cnts", "__stop___llvm_prf_cnts")])
def test_a_program_that_reads_the_counters_sees_every_thread(here, begin, end):
    here.write("main.c", f"""#include <pthread.h>
        #define QUIET __attribute__((no_profile_instrument_function))
        long *__llvm_profile_begin_counters(void), *__llvm_profile_end_counters(void);
        extern long __start___llvm_prf_cnts[], __stop___llvm_prf_cnts[];
        void *counted(void *none) {{ return none; }}
        QUIET static void run(void) {{ pthread_t thread; pthread_create(&thread, 0, counted, 0); pthread_join(thread, 0); }}
        QUIET int main(void) {{
            run();
            long sum = 0, *at = {begin}, *end = {end};
            run(), run();
            while (at < end) sum += *at++;
            return sum; }}""")
    here.cc(CONTINUOUS, "-c main.c")
    here.cc("main.o")
    here.run("./a.out", status=3)
    assert here.count() == 3


def test_short_threads_need_the_disk_of_their_peak(here):
    here.cxx(CONTINUOUS, "-O1", THREADS)
    here.run("./a.out posix 50000 2 1", status=KILLED)
    assert here.count() == 100_000 and segments(here) <= 8


def test_past_the_cap_threads_share_with_one_message(here):
    here.cxx(CONTINUOUS, THREADS)
    message = here.run("./a.out posix 1 257 1", status=KILLED, quiet=False).stderr
    assert message.count("\n") == 1 and "too many threads" in message
    assert (here.count(), segments(here), raced(here)) == (257, 257, [str(here / "a.out")])


def test_a_full_disk_gives_one_message_and_no_signal(here, root):
    here.steps(CONTINUOUS)
    here.write("inside.sh", """mkdir disk; mount -t tmpfs -o size=256k none disk; cd disk; mkfifo ../go
        ../steps ready hold threads 1 threads 1 < ../go |
            { read -r ready; cat /dev/zero > filler 2> /dev/null; echo >&3; cat; } 3> ../go
        cp *.profraw ..""")
    message = here.run("unshare -m sh inside.sh", quiet=False).stderr
    assert message.count("\n") == 1 and "cannot add a segment" in message
    assert 2 <= here.count() <= 8 and raced(here) == [str(here / "steps")]


def test_a_server_that_gives_up_its_access_still_has_segments_for_threads(here, open_to_all):
    here.steps(CONTINUOUS, "-DWITH_PRIVILEGES")
    here.run(f"./steps setuid 65534 threads {MANY} kill", status=KILLED)
    assert here.count() == 4 * MANY and raced(here) == []
