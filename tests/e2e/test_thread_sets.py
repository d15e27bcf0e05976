"""On x86-64, code that addresses its counters directly is atomic on disk, and counts apart for each thread in memory."""

import re

import pytest

from cargo import rustc
from harness import CONTINUOUS, GCC, GCCS, KILLED, NEWEST, PROGRAMS, ROOT, need

MANY = 2_000_000
GCOV, REMAP = "--coverage", CONTINUOUS + "=remap"
I386_GCC = "i686-linux-gnu-gcc"
BUILDS = [(GCC, GCOV), (NEWEST, GCOV), (NEWEST, REMAP)]
FORMATS = [(GCC, GCOV), (NEWEST, REMAP)]

# It prints the prefix of the increment in counted() as memory has it, so that no test depends on timing.
COUNTING = f"""#define _GNU_SOURCE
    #include <pthread.h>
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    __attribute__((noinline)) static void counted(void) {{ __asm__ volatile(""); }}
    void show(void) {{
        const volatile unsigned char *at = (void *)counted;
        while (at[1] != 0x48 || at[3] != 5) at++;
        fputs(*at == 0x65 ? "gs " : *at == 0xf0 ? "lock " : "plain ", stdout), fflush(stdout); }}
    void *count(void *none) {{ for (int i = 0; i < {MANY}; i++) counted(); return none; }}
    void count_in_three(void) {{
        pthread_t threads[2];
        for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, count, 0);
        count(0);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], 0); }}
    """
MAIN = """#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void show(void), *count(void *), count_in_three(void);
    """
PLAIN = "show(), count_in_three(), show();"


def build(here, compiler, flags, body=PLAIN, before="", link=""):
    here.write("counting.c", COUNTING)
    here.write("main.c", f"{MAIN}\n{before}\nint main(void) {{ {body} raise(SIGKILL); }}")
    here.use(compiler).cc(flags, "main.c counting.c", link)


def library(here, source, name="other"):
    """One that knows nothing of profcc."""
    here.run(need(GCC), "-D_GNU_SOURCE -O1 -fPIC -shared", here.write(f"{name}.c", source), f"-o lib{name}.so")
    return f"-Wl,--no-as-needed ./lib{name}.so"


def expect(here, prefixes, calls=3 * MANY, before="", **options):
    assert here.run(before, "./a.out", status=KILLED, **options).stdout.split() == prefixes.split()
    assert here.reported()["counted"] == calls
    assert here.data_json("report")["raced_modules"] == []


def checked(here, binary="a.out"):
    return here.data_json("check", binary)["threads"]


@pytest.mark.parametrize("compiler, flags", [
    *BUILDS, (GCCS[0], f"{GCOV} -Os"), (GCC, f"{GCOV} -O2 -static"), (GCC, f"{GCOV} -O2 -flto -no-pie -fuse-ld=gold"),
    (GCC, f"{GCOV} -static-pie"), (GCC, f"{GCOV} -fuse-ld=mold -fno-asynchronous-unwind-tables"),
    (GCC, "-O2 -fprofile-generate -ftest-coverage"), (NEWEST, f"{GCOV} -O2 -flto -fuse-ld=lld -Wl,--gc-sections"),
    (NEWEST, f"{REMAP} -O2 -flto=thin -fuse-ld=lld"), (NEWEST, f"{REMAP} -static -fuse-ld=gold")])
def test_threads_count_apart_through_a_kill(here, compiler, flags):
    build(here, compiler, flags)
    expect(here, "gs gs")
    assert checked(here) == "per-thread"


def test_rust_threads_count_apart(here):
    rustc(here, f"""#[no_mangle] #[inline(never)] pub extern "C" fn counted() {{ std::hint::black_box(0); }}
        fn main() {{
            let all: Vec<_> = (0..3).map(|_| std::thread::spawn(|| for _ in 0..{MANY} {{ counted(); }})).collect();
            all.into_iter().for_each(|thread| thread.join().unwrap());
            let code = unsafe {{ std::slice::from_raw_parts(counted as *const u8, 64) }};
            print!("{{:x}}\\n", code.windows(4).find(|at| at[1] == 0x48 && at[3] == 5).unwrap()[0]);
            std::process::abort() }}""", "-Cinstrument-coverage -O")
    assert here.run("./main", status=-6).stdout == "65\n"
    assert here.count() == 3 * MANY and checked(here, "main") == "per-thread"


@pytest.mark.parametrize("host, prefixes", [("linked", "gs gs"), ("relocate", "gs gs"), ("plain", "lock lock")])
@pytest.mark.parametrize("compiler, flags", FORMATS)
def test_a_library_counts_apart_only_where_the_program_sees_threads(here, compiler, flags, host, prefixes):
    here.use(compiler).cc(flags, "-fPIC -shared", here.write("counting.c", COUNTING), "-o libcounting.so")
    here.write("main.c", f"{MAIN} int main(void) {{ {PLAIN} raise(SIGKILL); }}")
    host_compiler, host_flags = {"linked": (compiler, flags), "relocate": (NEWEST, CONTINUOUS), "plain": (compiler, "")}[host]
    here.use(host_compiler).cc(host_flags, "main.c ./libcounting.so")
    expect(here.use(compiler), prefixes)


@pytest.mark.parametrize("compiler, flags", FORMATS)
def test_a_plugin_gets_the_sets_of_running_threads_and_gives_them_back(here, compiler, flags):
    here.use(compiler).cc(flags, "-fPIC -shared", here.write("counting.c", COUNTING), "-o plugin.so")
    here.cc(flags, here.write("main.c", MAIN + """#include <stdio.h>
        static pthread_barrier_t both;
        static void *plugin;
        static void *work(void *none) { for (;;) {
            pthread_barrier_wait(&both), ((void *(*)(void *))dlsym(plugin, "count"))(none), pthread_barrier_wait(&both); } }
        static int mappings(void) { FILE *maps = fopen("/proc/self/maps", "r"); int lines = 0;
            for (int c; (c = getc(maps)) != EOF;) lines += c == 10;
            return fclose(maps), lines; }
        int main(void) {
            pthread_t thread;
            int after[3];
            pthread_barrier_init(&both, 0, 2), pthread_create(&thread, 0, work, 0);
            for (int round = 0; round < 3; round++) {
                plugin = dlopen("./plugin.so", RTLD_NOW), ((void (*)(void))dlsym(plugin, "show"))();
                pthread_barrier_wait(&both), ((void *(*)(void *))dlsym(plugin, "count"))(0), pthread_barrier_wait(&both);
                dlclose(plugin), after[round] = mappings(); }
            if (after[1] == after[2]) raise(SIGKILL); }"""))
    expect(here, "gs gs gs", 6 * MANY)


@pytest.mark.parametrize("compiler, flags", FORMATS)
def test_children_count_apart_and_runs_add_up_in_the_same_room(here, compiler, flags):
    build(here, compiler, flags, "count_in_three(); int child = !fork(); count_in_three(); if (child) _exit(0); wait(0), show();")
    here.run("./a.out", status=KILLED)
    sizes = [sum(path.stat().st_size for path in here.journals() + here.files())]
    for _ in range(3):
        here.run("./a.out", status=KILLED)
    assert sum(path.stat().st_size for path in here.journals() + here.files()) <= 1.5 * sizes[0]
    expect(here, "gs", 5 * 9 * MANY)


@pytest.mark.parametrize("calls, total", [("__gcov_dump(), count(0);", 4), ("__gcov_reset(), count(0);", 1),
                                          ("__gcov_dump(), count_in_three(), __gcov_reset(), count(0);", 4),
                                          ('execl("/none", "none", NULL), count_in_three();', 6), ("exit(0);", 3)])
def test_the_calls_of_libgcov_cover_every_set(here, calls, total):
    build(here, GCC, GCOV, f"count_in_three(); {calls}", "#include <gcov.h>")
    for _ in range(2):
        here.run("./a.out", status=0 if "exit" in calls else KILLED)
    assert here.count() == 2 * total * MANY


UNSEEN = """#include <sched.h>
    #include <time.h>
    void *count(void *);
    static _Atomic int done;
    static int in_clone(void *none) { return count(none), done++, 0; }
    static void in_timer(union sigval none) { count(none.sival_ptr), done++; }
    """
STARTS = {
    "timer": """struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = in_timer}; timer_t timer;
        timer_create(CLOCK_MONOTONIC, &event, &timer),
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, 0);""",
    "clone": "static char stack[65536]; clone(in_clone, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, 0);"}


def unseen(kind):
    return f"""#include <signal.h>\n{UNSEEN}
        void count_beside_unseen(void) {{ {STARTS[kind]} count(0); while (!done) sched_yield(); }}"""


@pytest.mark.parametrize("place", ["program", "static", "library", "plugin"])
@pytest.mark.parametrize("kind", STARTS)
def test_threads_that_start_unseen_keep_the_code_atomic(here, kind, place):
    body, before, link = "count_beside_unseen(), show();", unseen(kind), "-static -s" * (place == "static")
    if place in ("library", "plugin"):
        before, link = "void count_beside_unseen(void);", library(here, unseen(kind))
    if place == "plugin":
        body = 'show(), ((void (*)(void))dlsym(dlopen("./libother.so", RTLD_NOW), "count_beside_unseen"))(), show();'
        link = "-rdynamic"
    build(here, GCC, GCOV, body, before, link)
    expect(here, "gs lock" if place == "plugin" else "lock", 2 * MANY)
    assert place != "program" or checked(here) == "atomic"


@pytest.mark.parametrize("place", ["program", "static", "library"])
@pytest.mark.parametrize("kind", STARTS)
def test_with_relocation_the_report_names_a_module_that_an_unseen_thread_ran(here, kind, place):
    before, link = unseen(kind), "-static" * (place == "static")
    if place == "library":
        before, link = "void count_beside_unseen(void);", library(here, unseen(kind))
    build(here, NEWEST, CONTINUOUS, 'count_in_three(); if (getenv("UNSEEN")) count_beside_unseen();', before, link)
    for _ in range(2):
        here.run("./a.out", status=KILLED)
    assert here.data_json("report")["raced_modules"] == [str(here / "a.out")] * ((kind, place) == ("clone", "static"))
    for variables in {"UNSEEN": 1}, {}:
        here.run("./a.out", status=KILLED, env=variables)
        assert here.data_json("report")["raced_modules"] == [str(here / "a.out")]


THREAD_LIBRARY = """#include <pthread.h>
    #include <semaphore.h>
    static pthread_t threads[2];
    static sem_t go;
    static pthread_barrier_t done; // or one thread could end first, and leave its segment to the other
    static void *(*job)(void *);
    static void *work(void *none) { return sem_wait(&go), job(none), pthread_barrier_wait(&done), none; }
    WHEN void start(void) {
        sem_init(&go, 0, 0), pthread_barrier_init(&done, 0, 2);
        for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0); }
    void run(void *(*given)(void *)) {
        job = given, sem_post(&go), sem_post(&go), job(0), pthread_join(threads[0], 0), pthread_join(threads[1], 0); }"""


@pytest.mark.parametrize("hiding", ["", "-Wl,--exclude-libs,ALL", "-Wl,--version-script=hide.map"],
                         ids=["constructor", "exclude-libs", "version-script"])
@pytest.mark.parametrize("compiler, flags", [(GCC, GCOV), (NEWEST, CONTINUOUS)])
def test_threads_from_a_constructor_or_behind_a_hidden_hook(here, compiler, flags, hiding):
    here.write("hide.map", "{ local: *; };")
    link = library(here, THREAD_LIBRARY.replace("WHEN", "" if hiding else "__attribute__((constructor))"))
    build(here, compiler, flags, "start();" * bool(hiding) + "run(count);" + "show();" * (compiler == GCC),
          "void start(void), run(void *(*)(void *));", f"{link} {hiding}")
    expect(here, "lock" * (compiler == GCC))
    assert compiler == GCC or here.files()[0].read_bytes().count(b"profccn1") == 3


USES_OF_GS = {
    "instruction": '__asm__ volatile("wrgsbase %0" : : "r"(own))',
    "call": "syscall(SYS_arch_prctl, 0x1001, own)",
    "hidden call": "static volatile long number = SYS_arch_prctl, code = 0x1000; syscall(number, code + 1, own)"}


@pytest.mark.parametrize("place, use", [*(("program", use) for use in USES_OF_GS),
                                        ("library", "instruction"), ("library", "call")])
def test_a_program_that_uses_gs_has_it_to_itself(here, place, use):
    source = f"""#include <sys/syscall.h>\n#include <unistd.h>
        void take_gs(void) {{ static long own[1]; {USES_OF_GS[use]}; }}"""
    before, link = (source, "") if place == "program" else ("void take_gs(void);", library(here, source))
    build(here, GCC, GCOV, "take_gs(), count_in_three(), show();", before, link)
    expect(here, "lock")


@pytest.mark.parametrize("fork, link", [
    ("_Fork()", ""), ("_Fork()", "-static"), ("syscall(SYS_fork)", ""), ("split()", "library"),
    ('({ long id = SYS_fork; __asm__ volatile("syscall" : "+a"(id) : : "rcx", "r11"); id; })', "")])
def test_a_child_that_gets_no_counters_of_its_own_loses_no_count(here, fork, link):
    if link == "library":
        link = library(here, "#include <unistd.h>\nlong split(void) { return syscall(56, 17, 0, 0, 0, 0); }")
    build(here, GCC, f"{GCOV} -O1", f"int child = !{fork}; count(0); if (child) _exit(0); wait(0), show();",
          "#include <sys/syscall.h>\nlong split(void);", link)
    expect(here, "lock", 2 * MANY)


OBSTACLES = {
    "no room": """for (unsigned long at = 60UL << 40; at < 80UL << 40; at += 1UL << 40)
        mmap((void *)at, 1UL << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);""",
    "no file": "signal(SIGXFSZ, SIG_IGN), setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});",
    "sandbox": "syscall(157, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);",
    "own patches": """volatile char *code = (void *)((unsigned long)main & -4096UL);
        mprotect((void *)code, 1, PROT_READ | PROT_WRITE | PROT_EXEC), prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), *code = *code;""",
    "looked up": 'dlsym(RTLD_NEXT, "pthread_create");',
    "many threads": """pthread_t idle; for (int i = 0; i < 300; i++)
        pthread_create(&idle, 0, (void *(*)(void *))(void *)pause, 0);
        usleep(500000);"""}


@pytest.mark.parametrize("obstacle", OBSTACLES)
@pytest.mark.parametrize("compiler, flags", FORMATS)
def test_the_locks_come_back_when_a_thread_can_have_no_set(here, compiler, flags, obstacle):
    build(here, compiler, flags, f"show(); {OBSTACLES[obstacle]} count_in_three(), show();",
          "#include <sys/mman.h>\n#include <sys/prctl.h>\n#include <sys/resource.h>")
    expect(here, "gs lock", before="setarch -R")


def test_code_that_may_not_be_written_stays_atomic(here):
    here.run(need(GCC), here.write("forbid.c", """#include <sys/prctl.h>\n#include <unistd.h>
        int main(int count, char **words) { return prctl(65, 1, 0, 0, 0) ? 77 : execv(words[1], words + 1); }"""), "-o forbid")
    if here.run("./forbid /bin/true", status=None).returncode == 77:
        pytest.skip("missing: Linux 6.3, which can forbid writable code")
    build(here, GCC, GCOV)
    expect(here, "lock lock", before="./forbid")


def test_under_valgrind_and_beside_a_library_that_loads_others_the_code_stays_atomic(here):
    build(here, GCC, GCOV, "show();")
    expect(here, "lock", 0, before=f"{need('valgrind')} -q --tool=none")
    library(here, "#include <dlfcn.h>\nvoid *load(const char *name) { return dlopen(name, RTLD_NOW); }")
    expect(here, "lock", 0, env={"LD_PRELOAD": "./libother.so"})


@pytest.mark.parametrize("lto", ["", "-flto"])
@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_an_object_that_asks_for_atomics_is_never_changed(here, compiler, flags, lto):
    here.use(compiler).cc(flags, lto, "-fprofile-update=atomic -c", here.write("counting.c", COUNTING))
    here.cc(flags, lto, here.write("main.c", f"{MAIN} int main(void) {{ {PLAIN} raise(SIGKILL); }}"), "counting.o")
    expect(here, "lock lock")
    assert checked(here) == "atomic"


def test_bytes_that_only_look_like_an_increment_are_left_alone(here):
    """`mov %esi, %eax` ends in the byte of the lock prefix."""
    build(here, GCC, GCOV, "if (second(1, 42) == 42) count_in_three(), show();", r"""int second(int, int);
        __asm__(".text\n.type second,@function\nsecond: .cfi_startproc\nmov %esi, %eax\n"
                "addq $0, __gcov0.main(%rip)\nret\n.cfi_endproc\n.size second, . - second");""")
    expect(here, "lock")


def test_the_decoder_finds_the_instructions_that_objdump_finds(here):
    here.run(need(GCC), "-O1 -I", ROOT / "src", ROOT / "src/binary/x86.c", here.write("main.c", """#include "binary/x86.h"
        #include <stdio.h>
        int main(void) { unsigned char code[32] = {0};
            for (size_t size; (size = (size_t)getchar()) <= 15 && fread(code, 1, size, stdin) == size;)
                putchar((int)x86_instruction_length((struct bytes){code, sizeof code}) + 64); }"""))
    libraries = [here.run(GCC, f"-print-file-name={name}").stdout.strip() for name in ("libc.so.6", "libm.so.6")]
    listing = here.run("objdump -d --insn-width=15", libraries).stdout
    # objdump joins fwait, 9b, to the next instruction.
    codes = sorted({bytes.fromhex(code) for code in re.findall(r":\t((?!9b )(?:\w\w )+) *\t(?!\(bad\))", listing)})
    with here.write("codes", b"".join(bytes([len(code)]) + code for code in codes)).open() as given:
        lengths = here.run("./a.out", stdin=given).stdout
    assert len(codes) == len(lengths) > 50_000
    assert [code.hex() for code, length in zip(codes, lengths) if ord(length) - 64 != len(code)] == []


def test_libraries_past_the_budget_stay_atomic_and_many_threads_still_run(here):
    here.use(GCC).cc(GCOV, "-fPIC -shared -Wl,-Bsymbolic", here.write("counting.c", COUNTING), "-o 0.so")
    for number in range(1, 40):
        here.write(f"{number}.so", (here / "0.so").read_bytes())
    here.cc(GCOV, here.write("main.c", MAIN + """#include <stdio.h>
        int main(void) { char name[16]; void *plugin;
            for (int i = 0; i < 40; i++)
                sprintf(name, "./%d.so", i), plugin = dlopen(name, RTLD_NOW), ((void (*)(void))dlsym(plugin, "show"))();
            ((void (*)(void))dlsym(plugin, "count_in_three"))(), raise(SIGKILL); }"""))
    expect(here, "gs " * 31 + "lock " * 9)


@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_ccache_gets_hits_and_links_are_reproducible(here, compiler, flags):
    here.environment["CCACHE_DIR"] = here / "ccache"
    here.write("main.c", f"{COUNTING} int main(void) {{ {PLAIN} raise(SIGKILL); }}")
    for output in "first", "a.out":
        here.profcc(need("ccache"), need(compiler), flags, "-c main.c")
        here.use(compiler).cc("main.o -o", output)
    assert re.search(r"^direct_cache_hit\t1$", here.run("ccache --print-stats").stdout, re.M)
    assert (here / "first").read_bytes() == (here / "a.out").read_bytes()
    assert here.run("./a.out", status=KILLED).stdout == "gs gs "


@pytest.mark.parametrize("gcc, flags, threads", [(I386_GCC, "-static", "atomic"), (I386_GCC, "-static -march=i486", "shared"),
                                                 (GCC, "-fprofile-update=single", "shared")])
@pytest.mark.parametrize("ending", ["kill", "exit"])
def test_gcc_without_sets_is_atomic_or_the_report_says_so(here, gcc, flags, threads, ending):
    assert here.json(need(gcc), "--dry-run --json", GCOV, flags, "-c a.c")["threads"] == threads
    here.use(gcc).cc(GCOV, flags, "-D_GNU_SOURCE -c", PROGRAMS / "steps.c")
    here.cc(flags.replace("-fprofile-update=single", ""), "steps.o")
    here.run("./a.out count 1")
    assert (checked(here), here.data_json("report")["raced_modules"]) == (threads, [])
    here.run(f"./a.out threads {MANY} {ending}", status=None)
    here.run("./a.out count 1")
    assert here.data_json("report")["raced_modules"] == [str(here / "steps.gcda")] * (threads == "shared")
    assert threads == "shared" or here.reported()["counted"] == 4 * MANY + 2


@pytest.mark.parametrize("target, flags, threads", [
    ("x86_64-linux-gnu", GCOV, "per-thread"), ("x86_64-linux-gnu", f"{GCOV} -fsanitize=address", "atomic"),
    ("x86_64-linux-gnu", f"-fprofile-generate {REMAP}", "per-thread"), ("aarch64-linux-gnu", GCOV, "atomic"),
    ("aarch64-linux-gnu", f"-fprofile-generate {REMAP}", "shared"), ("riscv32-linux-gnu", CONTINUOUS, "shared"),
    ("x86_64-w64-mingw32", CONTINUOUS, "atomic"), ("x86_64-w64-mingw32", "-fprofile-generate", "shared"),
    ("arm64-apple-macos", CONTINUOUS, "atomic")])
def test_coverage_is_atomic_at_least_and_training_only_where_that_is_free(here, target, flags, threads):
    here.write("a.c", "void counted(void) {}")
    here.cc(f"--target={target}", flags, "-S -emit-llvm a.c")
    assert ("atomicrmw" in (here / "a.ll").read_text()) == (threads != "shared")
    assert here.json([NEWEST], f"--dry-run --json --target={target}", flags, "-c a.c")["threads"] == threads
