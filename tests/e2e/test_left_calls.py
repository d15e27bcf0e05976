"""Calls that are left or return twice, as the runtime records them with no observer."""

import pytest

from harness import CLANGS, CONTINUOUS, GCC, KILLED, NEWEST, RUSTC, beside, need, need_file
from marks import check_marks, shown_lines

EACH_FORMAT = pytest.mark.parametrize("flag", [CONTINUOUS, "--coverage"])
EACH_LEVEL = pytest.mark.parametrize("level", ["-O0", "-O2"])

THROWS = """#include <stdexcept>
#include <string>
#include <signal.h>
volatile int sink;
void fail(int really);
struct Part {
    int value;
    Part() : value((fail(1), 0)) {
        sink++; // =0
    }
};
void passes_on() {
    std::string text = "long enough to need the heap and a clean-up";
    fail(1); // =1
    sink++; // =0
}
void rethrows() {
    try {
        passes_on(); // =1
        sink++; // =0
    } catch (...) {
        sink++; // =1
        throw; // =1
    }
    sink++; // =0-
}
struct Whole {
    Part part;
    Whole()
    {
        sink++; // =0
    }
};
void builds() {
    Whole whole; // =1
    sink += whole.part.value; // =0
}
int main(int count, char **) {
    try {
        rethrows(); // =1
        sink++; // =0
    } catch (const std::exception &) {
        sink++; // =1
    }
    try {
        builds(); // =1
        sink++; // =0
    } catch (...) {
        sink++; // =1
    }
    try {
        sink++; // =1
    } catch (...) {
        sink++; // =0-
    }
    sink++; // =1
    if (count > 1)
        raise(SIGKILL);
}
"""
FAIL = '#include <stdexcept>\nvoid fail(int really) { if (really) throw std::runtime_error("as expected"); }\n'


def build_throws(here, *flags):
    here.run("c++ -fPIC -c", here.write("fail.cpp", FAIL))
    here.cxx(*flags, "-c", here.write("a.cpp", THROWS))
    here.cxx(*flags, "a.o fail.o")


@EACH_FORMAT
@pytest.mark.parametrize("options", ["-O0", "-O2", "-static", "-static-libstdc++ -static-libgcc", "-no-pie", "-fsanitize=address",
                                     "-fsanitize=thread", "-fuse-ld=lld", "-fuse-ld=mold"])
def test_exceptions_leave_no_false_line(here, flag, options):
    build_throws(here, flag, "-Wno-unused-command-line-argument", options)
    here.run("./a.out")
    check_marks(here, "a.cpp")
    assert here.data_json("report")["unfollowed_modules"] == []


@pytest.mark.parametrize("clang", CLANGS[:-1])
def test_exceptions_with_older_clangs(here, clang):
    build_throws(here.use(clang), CONTINUOUS)
    here.run("./a.out")
    check_marks(here, "a.cpp")


def test_exceptions_with_llvms_own_library(here):
    need_file("/usr/lib/llvm-22/lib/libc++.so")
    here.cxx(CONTINUOUS, "-stdlib=libc++", here.write("a.cpp", THROWS), here.write("fail.cpp", FAIL))
    here.run("./a.out")
    check_marks(here, "a.cpp")


@EACH_FORMAT
def test_the_record_goes_where_the_counts_go(here, flag):
    build_throws(here, flag)
    here.run("./a.out kill", status=KILLED)
    check_marks(here, "a.cpp")
    here.data("snapshot -o first")
    here.run("./a.out")
    here.data("run ./a.out")
    check_marks(here, "a.cpp", times=3)
    check_marks(here, "a.cpp", "--since first", times=2)
    check_marks(here, "a.cpp", "first")
    here.data("clean")
    for name in "one", "two":
        here.data("run --name", name, "./a.out")
    check_marks(here, "a.cpp", times=2)
    never = THROWS.split("\n").index("    sink += whole.part.value; // =0") + 1
    assert "one" in here.data(f"who --line a.cpp:{never - 1}").stdout
    assert "one" not in here.data(f"who --line a.cpp:{never}", status=None, quiet=False).stdout


def test_merged_gcov_files_keep_their_calls(here):
    build_throws(here, "--coverage")
    for shard in "one", "two":
        here.run("./a.out", env={"GCOV_PREFIX": here / shard})
    here.data("merge -o merged one two")
    (here / "merged" / here.path.relative_to("/") / "a.gcda").rename(here / "a.gcda")
    check_marks(here, "a.cpp", "a.gcda", times=2)


def test_the_stock_tools_read_the_files(here):
    build_throws(here, CONTINUOUS)
    here.run("./a.out")
    assert here.count("main") == 1
    build_throws(here, "--coverage")
    here.run("./a.out")
    assert "        1:   38:int main" in here.run(beside(NEWEST, "llvm-cov"), "gcov -t a.gcda").stdout


def test_calls_of_an_earlier_link_make_lines_uncertain(here):
    build_throws(here, "--coverage")
    here.run("./a.out")
    here.cxx("--coverage fail.o a.o")
    here.run("./a.out")
    lines = shown_lines(here, "a.cpp")
    never = [number for number, row in enumerate(THROWS.split("\n"), 1) if row.endswith("=0")]
    assert {lines[number] for number in never} == {0, "?"}
    assert "may or may not have run" in here.data("report").stdout


@EACH_FORMAT
def test_a_full_table_makes_lines_uncertain_and_never_wrong(here, flag):
    sites = 1500
    here.run("c++ -c", here.write("fail.cpp", FAIL))
    cases = "".join(f"case {site}:\nfail(1);\nsink += {site};\nbreak;\n" for site in range(sites))
    here.write("a.cpp", "volatile int sink; void fail(int);\nvoid pick(int n) { switch (n) {\n" + cases + "}}\n"
               f"int main() {{ for (int n = 0; n < {sites}; n++) try {{ pick(n); }} catch (...) {{}} }}")
    here.cxx(flag, "fail.o a.cpp")
    here.run("./a.out")
    lines = shown_lines(here, "a.cpp")
    assert {lines[5 + 4 * site] for site in range(sites)} == {0, "?"}


@EACH_FORMAT
def test_a_million_throws_take_no_room(here, flag):
    here.cxx(flag, "-O2", here.write("a.cpp", """#include <cstdlib>
        __attribute__((noinline)) void fail() { throw 1; }
        int main(int, char **words) { for (int n = atoi(words[1]); n; n--) try { fail(); } catch (int) {} }"""))
    sizes = []
    for throws in "1", "100000":
        here.run("./a.out", throws)
        sizes.append([path.stat().st_size for path in here.files() + here.files("*.gcda")])
    assert sizes[0] == sizes[1]


LIBRARY = """volatile int sink;
void calls_back(void (*callback)(void)) {
    callback(); // =1
    sink++; // =0
}
"""
HOST = """#include <stdlib.h>
#include <dlfcn.h>
static int compare(const void *, const void *) { throw 1; }
static void sorts() { int two[2] = {}; qsort(two, 2, sizeof *two, compare); }
int main() {
    auto calls_back = (void (*)(void (*)()))dlsym(dlopen("./lib.so", RTLD_NOW), "calls_back");
    try { calls_back(sorts); } catch (int) {}
}
"""


@EACH_FORMAT
def test_an_exception_through_a_plugin_and_the_c_library(here, flag):
    here.cc(flag, "-fexceptions -fPIC -shared -o lib.so", here.write("lib.c", LIBRARY))
    here.cxx(flag, here.write("a.cpp", HOST))
    here.run("./a.out")
    check_marks(here, "lib.c")


@EACH_FORMAT
def test_a_module_that_can_unwind_in_another_host_is_named(here, flag):
    here.cxx(flag, "-fPIC -shared -o lib.so",
             here.write("lib.cpp", 'extern "C" void calls_back(void (*f)()) { try { f(); } catch (long) {} }'))
    here.run("c++", here.write("a.cpp", HOST))
    here.run("./a.out")
    assert here.data_json("report")["unfollowed_modules"] == [str(here / "lib.so")]
    assert "Exceptions and jumps could not all be followed in lib.so" in here.data("report").stdout


ENDS = """#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
volatile int sink;
static sigjmp_buf back;
static void on_signal(int number) { siglongjmp(back, number); }
static void leave(void) {
    WAY; // =1
}
static void *work(void *unused) {
    leave(); // =1
    sink++; // =0
    return unused;
}
int main(void) {
    pthread_t thread;
    signal(SIGUSR1, on_signal);
    if (IN_THREAD && !pthread_create(&thread, 0, work, 0))
        pthread_join(thread, 0);
    else if (!sigsetjmp(back, 1))
        work(0);
    sink++; // =GOES_ON
    return 0;
}
"""


@EACH_FORMAT
@pytest.mark.parametrize("launcher, options", [("", "-O0"), ("", "-O2 -D_FORTIFY_SOURCE=2"), ("", "-static"), ("run", "-O0")])
def test_each_way_to_leave_a_call(here, flag, launcher, options):
    ways = {"siglongjmp(back, 1)": 1, "raise(SIGUSR1)": 1, "pthread_exit(0)": 1, "pthread_cancel(pthread_self()), pause()": 1,
            "exit(0)": 0, "quick_exit(0)": 0, "_exit(0)": 0, "abort()": 0, "assert(sink)": 0,
            'execl("/bin/true", "true", (char *)0)': 0}
    for way, goes_on in ways.items():
        if "exec" in way and flag == "--coverage":
            goes_on = "?"  # clang leaves an arc out of the graphs of a unit that calls exec
        source = ENDS.replace("WAY", f"if (!sink) {way}").replace("GOES_ON", str(goes_on))
        source = source.replace("IN_THREAD", str(int("pthread" in way)))
        here.cc(flag, options, "-w", here.write("a.c", source))
        here.data("clean")
        (here.data if launcher else here.run)(launcher, "./a.out", status=None, quiet=False)
        check_marks(here, "a.c")


TWICE = """#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
static int split(void) {
    int child = SPLIT(); // =1
    if (!child)
        execl("/nowhere", "x", (char *)0), _exit(0);
    sink++; // =1
    return child;
}
static int goes_on(void) {
    int child = fork(); // =1
    sink++; // =2
    return child;
}
int main(void) {
    waitpid(split(), 0, 0); // =1
    int child = goes_on(); // =1
    sink++; // =2
    if (child)
        wait(0); // =1
    else
        sink++; // =1
    return 0; // =2
}
"""


@EACH_FORMAT
@pytest.mark.parametrize("launcher", ["", "run"])
@pytest.mark.parametrize("call", ["fork", "vfork"])
def test_calls_that_return_twice(here, flag, launcher, call):
    here.cc(flag, "-w", here.write("a.c", TWICE.replace("SPLIT", call)))
    (here.data if launcher else here.run)(launcher, "./a.out")
    check_marks(here, "a.c")


@EACH_FORMAT
def test_a_call_in_tail_position(here, flag):
    here.run("c++ -c", here.write("fail.cpp", FAIL))
    here.cxx(flag, "-O2 fail.o", here.write("a.cpp", """void fail(int);
        __attribute__((noinline)) void jumps_on(int really) {
            fail(really); // =1
            return; // =0
        }
        int main(int count, char **) { try { jumps_on(count); } catch (...) {} }"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


@EACH_FORMAT
def test_threads_that_throw_at_once(here, flag):
    here.run("c++ -c", here.write("fail.cpp", FAIL))
    here.cxx(flag, "fail.o", here.write("a.cpp", """#include <thread>
        void fail(int); volatile int sink;
        void each(int n) {
            fail(n % 4); // =8000
            sink = 1; // =2000
        }
        void work() { for (int n = 0; n < 2000; n++) try { each(n); } catch (...) {} }
        int main() { std::thread all[] = {std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
                     for (auto &one : all) one.join(); }"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


@EACH_LEVEL
def test_the_line_that_clang_gives_to_the_end_of_unwinding(here, level):
    here.run("c++ -c", here.write("fail.cpp", FAIL))
    here.cxx("--coverage", level, "fail.o", here.write("a.cpp", """volatile int sink;
        void fail(int);
        struct Guard { ~Guard() { sink++; } };
        void work() {
            if (sink) {
                for (int i = 0; i < 2; i++) { // =0
                    Guard guard;
                    fail(0); // =0
                }
            }
            Guard guard;
            fail(1); // =1
            sink++; // =0
        }
        int main() { try { work(); } catch (...) {} }"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


def test_the_brace_after_a_throw_is_not_missed(here):
    here.cxx(CONTINUOUS, here.write("a.cpp", """void check(bool good) {
            if (!good) {
                throw 1; // =1
            } // =-
        }
        int main() { check(true); try { check(false); } catch (int) {} }"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


@pytest.mark.parametrize("clang", CLANGS)
def test_braces_instances_and_initialisers_after_an_exception(here, clang):
    here.use(clang).cxx(CONTINUOUS, "-std=c++17", here.write("a.cpp", """volatile int sink;
        int fail(int code) { if (code) throw code; return 0; }
        void handles() {
            try {
                fail(1);
            } catch (char) {
                sink++; // =0
            } catch (int) { // =1
                sink++; // =1
            }
        } // =1
        void passes_on() {
            try {
                fail(1);
            } catch (char) {
                sink++; // =0
            }
        } // =0-
        template <class T> int pick(T code) {
            if constexpr (sizeof(T) == 1) {
                return fail(code); // =1
            } else {
                fail(code); // =1
                sink++; // =0
            }
            return sink; // =0
        }
        struct Whole {
            int part = fail(1);
            Whole() {
                sink++; // =?
            }
        };
        struct Other {
            Other() {
                sink++; // =1
            }
        };
        int main() {
            handles();
            try { passes_on(); } catch (int) {}
            try { pick('a'); } catch (int) {}
            try { pick(1); } catch (int) {}
            try { Other other; Whole whole; } catch (int) {}
            return 0;
        } // =1"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


@pytest.mark.parametrize("level", ["0", "3"])
def test_a_panic_through_an_await(here, level):
    here.profcc(need(RUSTC), f"--test --edition=2021 -Cinstrument-coverage -Copt-level={level}",
                here.write("a.rs", """use std::{future::Future, hint::black_box, pin::pin, task::*};
        async fn inner(n: u32) -> u32 {
            assert!(n > 0); // =5
            n // =3
        }
        async fn outer(n: u32) -> u32 {
            let first = inner(n).await; // =3
            black_box(first); // =2
            if inner(n - 1).await > 0 { // =2
                return 1; // =1
            }
            black_box(2) // =0
        }
        fn start(n: u32) { let _ = pin!(outer(black_box(n))).poll(&mut Context::from_waker(Waker::noop())); }
        async fn sum(all: [u32; 2]) -> u32 {
            let mut sum = 0;
            for n in all {
                std::future::ready(()).await;
                sum += 6 / black_box(n); // =2
            }
            sum // =0
        }
        #[test] #[should_panic] fn loops() { let _ = pin!(sum([1, 0])).poll(&mut Context::from_waker(Waker::noop())); }
        #[test] fn passes() { start(2); }
        #[test] #[should_panic] fn second() { start(1); }
        #[test]
        #[should_panic]
        fn first() {
            start(0); // =1
        } // =-"""))
    here.run("./a")
    check_marks(here, "a.rs")


@pytest.mark.parametrize("level", ["0", "3"])
def test_a_rust_test_that_should_panic(here, level):
    here.profcc(need(RUSTC), f"--test -Cinstrument-coverage -Copt-level={level}",
                here.write("a.rs", """fn checked(n: usize) -> usize {
            assert!(n < 10); // =1
            n + 1 // =0
        }
        #[test]
        #[should_panic]
        fn too_large() {
            let all = vec![std::hint::black_box(10)]; // =1
            checked(all[0]); // =1
            println!("never"); // =0
        }"""))
    here.run("./a")
    check_marks(here, "a.rs")


@pytest.mark.parametrize("compiler, flag", [(NEWEST, CONTINUOUS), (NEWEST, "--coverage"), (GCC, CONTINUOUS)])
def test_a_death_in_one_of_two_files_of_one_name(here, compiler, flag):
    body = """volatile int sink{0}; void die(int, int);
        void f{0}(void) {{
            die({0}, /* ) */ // =1
                0);
            sink{0}++; // ={1}
        }}"""
    for number in 0, 1:
        here.use(compiler).cc(flag, f"-c -o {number}/util.o", here.write(f"{number}/util.c", body.format(number, 1 - number)))
    here.cc(flag, "0/util.o 1/util.o", here.write("a.c", """#include <signal.h>
        void f0(void), f1(void);
        void die(int really, int unused) { if (really) raise(SIGKILL); }
        int main(void) { f0(); f1(); }"""))
    here.data("run ./a.out", status=KILLED)
    for number in 0, 1:
        check_marks(here, f"{number}/util.c")


def test_a_death_in_the_head_of_a_rust_for(here):
    here.profcc(need(RUSTC), "-Cinstrument-coverage", here.write("a.rs", """extern "C" { fn raise(signal: i32) -> i32; }
        fn main() {
            let mut sum = 0;
            let numbers = (0..5).map(|n| { if n == 2 { unsafe { raise(9); } } n });
            for n in numbers {
                sum += n; // =2
            }
            println!("{sum}"); // =0
        }"""))
    here.data("run ./a", status=KILLED)
    check_marks(here, "a.rs")


@EACH_FORMAT
def test_exceptions_after_the_end_of_a_thread_or_of_main(here, flag):
    here.run("c++ -fPIC -c", here.write("fail.cpp", FAIL))
    here.cxx(flag, "-fPIC -shared fail.o -o lib.so", here.write("lib.cpp", """#include <pthread.h>
        void fail(int); volatile int sink;
        void passes_on() {
            fail(1); // =2
            sink++; // =0
        }
        struct Late { ~Late() { try { passes_on(); } catch (...) {} } } global;
        void *work(void *) { Late own; pthread_exit(nullptr); }"""))
    here.cxx(flag, here.write("a.cpp", """#include <pthread.h>
        void *work(void *);
        int main() { pthread_t thread; pthread_create(&thread, nullptr, work, nullptr);
                     pthread_join(thread, nullptr); }"""), "./lib.so")
    here.run("./a.out")
    check_marks(here, "lib.cpp")


@EACH_FORMAT
def test_an_exception_through_a_clean_up_in_c(here, flag):
    here.cc(flag, "-fexceptions -c", here.write("lib.c", "static void done(int *unused) {}\n" + LIBRARY.replace(
        "    callback();", "    __attribute__((cleanup(done))) int guard = 0;\n    callback();")))
    here.cxx(flag, "lib.o", here.write("a.cpp", 'extern "C" void calls_back(void (*)());\n'
                                       "int main() { try { calls_back([] { throw 1; }); } catch (int) {} }"))
    here.run("./a.out")
    assert shown_lines(here, "lib.c")[6] == 0


def test_a_system_headers_macro_that_catches(here):
    here.write("system/check.h", """#define EXPECT_THROW(code, type) \\
        switch (0) default: if (true) { try { code; } catch (type) { caught++; } catch (...) {} } else caught--
        int caught;""")
    here.cxx(CONTINUOUS, "-isystem system -w", here.write("a.cpp", """#include <check.h>
        int fail(int code) { if (code) throw code; return 0; }
        void loops() {
            for (int i = 1; i < 3; i++) {
                EXPECT_THROW(fail(i), int); // =2
                fail(0); // =2
            } // =2
            fail(0); // =1
        } // =1
        void ends() {
            EXPECT_THROW({
                fail(1); // =1
                fail(0); // =?
            }, int); // =1
        } // =1
        int main() { loops(); ends(); return caught - 3; }"""))
    here.run("./a.out")
    check_marks(here, "a.cpp")


def test_a_setjmp_within_a_macro(here):
    here.cc(CONTINUOUS, here.write("a.c", """#include <setjmp.h>
        #include <stdlib.h>
        #define EXPECT_FAIL(code) do { if (!setjmp(back)) { code; abort(); } } while (0)
        #define TRY do { if (!setjmp(back)) {
        #define CATCH } else {
        #define END } } while (0)
        static jmp_buf back;
        volatile int sink;
        static void fail(void) { longjmp(back, 1); }
        static void expects(void) {
            EXPECT_FAIL(fail());
            sink++; // =1
            EXPECT_FAIL(fail());
            sink++; // =1
        }
        int main(void) {
            expects();
            TRY
                fail(); // =1
                sink++; // =0
            CATCH
                sink++; // =1
            END;
            return 0; // =1
        }"""))
    here.run("./a.out")
    check_marks(here, "a.c")


@pytest.mark.parametrize("target", ["0", "0x12345678", "&sink"])
@pytest.mark.parametrize("compiler, flag", [(NEWEST, CONTINUOUS), (NEWEST, "--coverage"), (GCC, CONTINUOUS)])
def test_a_call_through_a_wild_pointer(here, compiler, flag, target):
    here.use(compiler).cc(flag, "-w", here.write("a.c", f"""volatile int sink;
        void call(void (*function)(void)) {{
            function(); // =1
            sink++; // =0
        }}
        int main(void) {{
            call((void (*)(void)){target}); // =1
            return sink; // =0
        }}"""))
    here.data("run ./a.out", status=-11)
    check_marks(here, "a.c")
    assert "SIGSEGV in call at a.c:3" in here.data("report").stdout


@pytest.mark.parametrize("clang", CLANGS)
def test_a_macro_of_the_projects_own_that_catches(here, clang):
    here.use(clang).cc(CONTINUOUS, here.write("a.cc", """int n;
bool is_on = true;
void work(int fails) { if (fails) throw fails; }
#define IN_IF(e) do { if (is_on) { try { e; } catch (int) { n++; } } } while (0)
#define IN_LAMBDA(e) [&] { try { e; } catch (int) { n++; } }()
#define NESTED(e) IN_IF(e)
void test(int fails) {
    IN_IF(work(fails));
    n++; // =3
    IN_LAMBDA(work(fails));
    n++; // =3
    NESTED(work(fails));
    n++; // =3
    work(fails > 1);
    n++; // =2
}
int main() { test(0); test(1); try { test(2); } catch (int) {} }
"""), "-lstdc++")
    here.run("./a.out")
    check_marks(here, "a.cc")


@pytest.mark.parametrize("head", ["if (int *p = get(i))", "while (int *p = get(i))", "for (; int *p{get(i)};)"])
def test_a_throw_from_a_condition_that_declares_takes_neither_branch(here, head):
    here.cc(CONTINUOUS, here.write("a.cc", f"""int *get(int i) {{ static int v; if (i) throw 1; return &v; }}
int f(int i) {{
    {head}
        return 1;
    return 0;
}}
int main() {{ f(0); try {{ f(1); }} catch (int) {{}} }}
"""), "-lstdc++")
    here.run("./a.out")
    source = here.sources()["a.cc"]
    assert (source.branches[3], source.lines[3], source.lines[5]) == ([1, 0], 2, 0)
