"""Lines that the compilers' own tools get wrong after a clean run."""

import pytest

from harness import BOTH, CLANGS, CONTINUOUS, GCC, GCCS, NEWEST, RUSTC, need, since
from marks import check_marks, shown_lines

ALL = [*CLANGS, GCC]


def check(here, compiler, name, source, options=""):
    build = here.use(compiler).cxx if name.endswith("pp") else here.use(compiler).cc
    build(CONTINUOUS, "-w", options, here.write(name, source))
    here.run("./a.out")
    check_marks(here, name)


def missed(here, name):
    return [line for line, count in shown_lines(here, name).items() if count in (0, "?")]


@pytest.mark.parametrize("compiler", ALL)
def test_cases_with_braces(here, compiler):
    check(here, compiler, "a.c", """volatile int sink;
        #define WHEN(n) case n:
        int pick(int n) {
            switch (n) {
            case 0: {
                sink++; // =1
                break;
            }
            case 1: sink += 2; break; // =0
            WHEN(2) {
                return sink; // =1
            }
            WHEN(3) sink++; // =1
            }
            return 0; // =2
        }
        int main(void) { pick(0); pick(2); pick(3); }""")
    assert missed(here, "a.c") == [9]


@pytest.mark.parametrize("compiler", ALL)
def test_statements_over_several_lines(here, compiler):
    check(here, compiler, "a.c", """#include <assert.h>
        volatile int sink;
        int yes(void) { return 1; }
        int main(void) {
            static void *labels[] = {&&second, &&first};
            sink = yes()
                ? yes() // =1
                : yes() + 1; // =%d
            if (yes()
                || yes() + 1) { // =0
                sink++; // =1
            } else if (yes()) { // =0
                sink++; // =0
            }
            if (!yes())
                assert(yes()); // =0
            if (!yes())
                { sink++; return 1; }; // =0
            for (;;) // =-
                if (yes()) // =1
                    break;
            goto *labels[!yes()];
        first: sink++; // =0
        second: sink++; // =1
        #if 0
            sink++; // =-
        #elif 1
            sink++; // =1
        #endif // =-
            return 0;
        }""" % (compiler == GCC))  # gcc gives that line the assignment


@pytest.mark.parametrize("clang", CLANGS)
def test_a_macros_arguments_have_the_counts_of_its_parameters(here, clang):
    check(here, clang, "a.c", """volatile int sink;
        int yes(void) { return 1; }
        #define REPORT(...) (sink += (__VA_ARGS__))
        #define CHECK(condition, ...) do { if (!(condition)) REPORT(__VA_ARGS__); } while (0)
        #define FIRST(one, other) (sink += (one))
        #define LEAVE(status) { sink = status; goto out; };
        int main(void) {
            CHECK( // =1
                yes(), // =1
                "only a message", // =-
                yes()); // =0
            CHECK(yes() ||
                yes(), 0); // =?
            FIRST(yes(),
                yes()); // =-
            if (!yes())
                FIRST( // =0
                    yes(), 0); // =0
            if (!yes())
                LEAVE(1); // =0
            sink++; // =1
        out:
            return 0;
        }""")
    assert "1 line may or may not have run, and counts as missed: the compiler gave some code" in here.data("report").stdout
    assert " 13?," in here.data("report --missing").stdout
    assert "   13|        ?|" in here.data("report --show a.c").stdout
    here.data("report --html pages")
    assert any('class="missed uncertain' in page.read_text() for page in here.files("*.html"))


@pytest.mark.parametrize("compiler", ALL)
def test_a_constant_if_that_jumps(here, compiler):
    check(here, compiler, "a.cpp", """volatile int sink;
        template <class T> int width(T value) {
            if constexpr (sizeof(T) == 1) {
                auto twice = [](int n) { return 2 * n; };
                if (value)
                    return twice(1); // =1
            } else if constexpr (sizeof(T) == 2) {
                return 2; // =1
            }
            sink++; // =1
            for (int i = 0; i < 3; i++) {
                if constexpr (sizeof(T) == 1)
                    continue;
                sink++; // =0-
            }
            return 0; // =1
        }
        int main() { width('a'); width('\\0'); width(short(1)); }""", "-std=c++17")


@pytest.mark.parametrize("compiler", [*since(19), GCC])
def test_a_consteval_function_is_no_code(here, compiler):
    check(here, compiler, "a.cpp", """struct Page {
            static consteval int
            bytes(int shift) {
                return 1 << shift; // =-
            }
        };
        int main() { return Page::bytes(12) - 4096; }""", "-std=c++20")
    assert list(here.sources()["a.cpp"].functions) == ["main"]


COROUTINE = """#include <coroutine>
    volatile int sink;
    struct Job {
        struct promise_type {
            Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_always final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {}
        };
        std::coroutine_handle<> handle;
    };
    Job session() {
        sink = 1; // =1
        co_await std::suspend_always{};
        sink = 2; // =%s
        co_await std::suspend_always{};
        sink = 3; // =%s
    }
    int main() { Job job = session(); for (int i = 0; i < %d; i++) job.handle.resume(); job.handle.destroy(); }"""


@pytest.mark.parametrize("compiler, marks", [(NEWEST, ("?", "?", 1)), (NEWEST, (1, 1, 2)), *((gcc, (1, 0, 1)) for gcc in GCCS)])
def test_a_coroutines_lines(here, compiler, marks):
    check(here, compiler, "a.cpp", COROUTINE % marks, "-std=c++20")


@pytest.mark.parametrize("gcc", GCCS)
def test_gccs_blocks_for_clean_ups(here, gcc):
    check(here, gcc, "a.cpp", """#include <string>
        volatile int sink;
        void use(void *) { sink++; }
        std::string greeting() {
            std::string text;
            text += "hello"; // =1
            return text;
        } // =-
        void leaves(int n) {
            int place;
            if (n == 0)
                return; // =0
            use(&place);
            if (n == 1)
                return; // =1
            sink++; // =1
        }
        int main() { greeting(); leaves(1); leaves(2); }""")


@pytest.mark.parametrize("compiler", ALL)
def test_functions_that_one_macro_defines_stay_apart(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", """#include <stddef.h>
        #define LIST(n) int n##_get(int *p) { return p == NULL; } int n##_put(int *p) { return p != NULL; }
        LIST(a)
        int main(void) { return a_put(0) + a_put(0); }"""))
    here.run("./a.out")
    assert here.sources()["a.c"].functions == {"a_get": 0, "a_put": 2, "main": 1}


@pytest.mark.parametrize("compiler", BOTH)
def test_builds_that_differ_in_a_functions_head_share_its_branches(here, compiler):
    here.write("a.c", "int sink;\n#ifdef HOT\n__attribute__((hot)) void f(int n) {\n#else\nvoid f(int n) {\n#endif\n"
               "    if (n > 1)\n        sink = 1;\n}\nint main(int count, char **words) { f(count); }\n")
    for name, arguments in ("COLD", ""), ("HOT", "x"):
        here.use(compiler).cc(CONTINUOUS, f"-D{name} a.c -o {name}")
        here.run(f"./{name}", arguments)
    assert here.sources()["a.c"].branches == {7: [1, 1]}


@pytest.mark.parametrize("compiler", BOTH)
def test_a_function_with_a_long_signature_is_excluded_in_a_shard_too(here, compiler):
    check(here, compiler, "a.cpp", """volatile int sink;
        struct Pair { int one, other; Pair(int, int); };
        Pair::Pair(int first, // GCOVR_EXCL_FUNCTION
                   int second)
            : one{first},
              other(second)
        {
            sink = first + second; // =-
        }
        int main() {
            return sink; // =1
        }""")
    here.data("report --no-markers --lcov shard.info")
    assert here.sources("shard.info")["a.cpp"].lines.keys() == here.sources()["a.cpp"].lines.keys()


def test_a_scanners_source_has_no_comments_of_c(here):
    here.write("scan.l", "%%\n[-+/*] { v = 1; }\n[0-9]+ { v = 2; }\n")
    here.use(GCC).cc(CONTINUOUS,
                     here.write("scan.c", 'volatile int v;\nint main(void) { if (v)\n#line 2 "scan.l"\nv = 1;\nv = 2; }'))
    here.run("./a.out")
    assert here.sources()["scan.l"].lines == {2: 0, 3: 1}


def test_the_body_of_an_async_closure_is_uncertain(here):
    here.profcc(need(RUSTC), "-Cinstrument-coverage --edition 2024",
                here.write("a.rs", """use std::{pin::pin, task::{Context, Waker}};
        async fn dispatch(handler: impl AsyncFnOnce(u32)) { handler(7).await }
        fn main() {
            let handler = async |id: u32| {
                println!("{id}"); // =?
            };
            let _ = pin!(dispatch(handler)).poll(&mut Context::from_waker(Waker::noop())); // =1
        }"""))
    here.run("./a")
    check_marks(here, "a.rs")


def test_the_brace_of_an_if_of_rust_has_run_if_either_way_passed_it(here):
    here.profcc(need(RUSTC), "-Cinstrument-coverage", here.write("a.rs", """fn main() {
        if std::env::args().count() == 1 {
            print!("");
        }
        if std::env::args().count() == 2 {
            print!("");
        }
    }"""))
    here.run("./a")
    assert [here.sources()["a.rs"].lines[line] for line in (3, 4, 6, 7)] == [1, 1, 0, 1]


def test_copies_of_an_inline_function_of_rust_add_up(here):
    here.profcc(need(RUSTC), "-Cinstrument-coverage -Ccodegen-units=8", here.write("a.rs", """#[inline(always)]
        fn twice(n: u32) -> u32 {
            2 * n // =2
        }
        mod one { pub fn f() -> u32 { crate::twice(1) } }
        mod other { pub fn f() -> u32 { crate::twice(2) } }
        fn main() { assert_eq!(one::f() + other::f(), 6); }"""))
    here.run("./a")
    check_marks(here, "a.rs")


@pytest.mark.parametrize("compiler", BOTH)
def test_a_count_that_is_derived_from_raced_counters_is_uncertain(here, compiler):
    here.use(compiler).cc(CONTINUOUS, "-fprofile-update=single", here.write("a.c", """#include <pthread.h>
        volatile int sink, turn;
        void *work(void *unused) {
            for (int i = 0; i < 3000000; i++) {
                if (i >= turn)
                    sink++;
                else
                    sink--;
            }
            return unused;
        }
        int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); work(0); return pthread_join(other, 0); }"""))
    here.run("./a.out")
    lines = shown_lines(here, "a.c")
    assert lines[8] in (0, "?") and lines[6] not in (0, "?")


@pytest.mark.parametrize("clang", CLANGS)
def test_macros_of_system_headers(here, clang):
    check(here, clang, "a.c", """\ufeff#define WHEN(condition, ...) if (condition) (void)(__VA_ARGS__)
        #include <assert.h>
        #include <errno.h>
        int yes(void) { return 1; }
        int early(int leaves) {
            if (leaves)
                return 0;
            assert(yes()); // =0
            return 1;
        }
        int main(void) {
            early(1);
            WHEN(!yes(),
                yes()); // =0
            if (!yes())
        #ifdef OTHER
                yes();
        #else
                errno = 1; // =0
        #endif
            return !yes() &&
                errno == EINTR; // =0
        }""")


def test_lambdas_that_clang_gives_no_lines(here):
    check(here, NEWEST, "a.cpp", """int sink;
        template <class F> void later(F) {}
        #define KEEP(f) later(f)
        int main() {
            later([](auto n) {
                sink += n; // =?
            });
            KEEP([] {
                sink++; // =?
            });
            sink++; // =1
        }""")


@pytest.mark.parametrize("clang", since(19))
def test_a_constant_if_that_is_left_by_a_macro_or_holds_a_class(here, clang):
    check(here, clang, "a.cpp", """int sink;
        #define LEAVE() return 0
        int left() {
            if constexpr (true) { LEAVE(); }
            return ++sink; // =0
        }
        int main() {
            if constexpr (true) { struct Local { int get() { return 1; } }; sink = Local().get(); }
            return left(); // =1
        }""", "-std=c++17")


def test_an_arc_that_clang_leaves_out_makes_lines_uncertain(here):
    here.cc("--coverage", here.write("a.c", """#include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void quit(void) { exit(0); }
        int main(void) {
            if (!fork())
                quit();
            wait(0);
            return 0;
        }"""))
    here.run("./a.out")
    assert shown_lines(here, "a.c")[8] in (1, "?")
