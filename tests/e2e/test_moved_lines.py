"""Where a compiler moves a line's count to other code, the line is mended or marked."""

import pytest

from harness import CONTINUOUS, GCC, NEWEST, RUSTC, need
from marks import check_marks

OPTIMISED = {
    "a line with an inlined call": ("-O2", """#include <stdio.h>
struct reader { int next; };
__attribute__((noinline)) static void advance(struct reader *reader) { reader->next = getchar(); }
static int accept(struct reader *reader, int wanted) {
    if (reader->next == wanted) {
        advance(reader);
        return 1;
    }
    return 0;
}
__attribute__((noinline)) int parse(struct reader *reader) {
    if (accept(reader, '^')) return puts("start"); // =?
    else if (accept(reader, '$')) return puts("end"); // =?
    else if (accept(reader, 0)) return puts("nothing"); // =1
    return puts("other"); // =0
}
int main(void) { parse(&(struct reader){0}); }
"""),
    "a condition that a jump goes round": ("-O2", """#include <stdio.h>
__attribute__((noinline)) int levels(int count) {
    int n = count > 1 ? getchar() : 1;
    if (n <= 0) // =?
        puts("bad"); // =0
    return n; // =1
}
int main(int count, char **words) { return levels(count) - 1; }
"""),
    "an arm with the value of another": ("-g -O2", """#include <stdlib.h>
__attribute__((noinline)) int decode(const char *text) {
    int number = -1;
    if (*text == '1') {
        number = atoi(text);
        if (number >= 65)
            number = -1; // =?
    }
    return number; // =1
}
int main(int count, char **words) { return decode(words[0]) + 1; }
"""),
    "an arm whose line is where the ways join": ("-g -O2", """volatile int v;
__attribute__((noinline)) void choose(int count, int unused) {
    v = 1;
    if (count > 5) {
        if (v)
            unused = 3; // =?
    }
    v = 2; // =1
}
int main(int count, char **words) { choose(count, 0); }
"""),
    "an arm of a later condition": ("-g -O2", """volatile int v;
__attribute__((noinline)) void choose(int count, int unused) {
    if (count > 5)
        v = 1; // =1
    else if (count > 3)
        unused = 3; // =?
    v = 2; // =2
}
int main(int count, char **words) { choose(count, 0); choose(count + 9, 0); }
"""),
    "labels that a macro writes": ("-O2", """#include <stdio.h>
#define ON(code) case code:
__attribute__((noinline)) void step(int code) {
    switch (code) {
    ON(0)
        puts("zero"); // =0
        break; // =0
    ON(1) {
        puts("one"); // =1
    }
    }
}
int main(int count, char **words) { step(count); }
"""),
    "a function whose inlined copy did not run": ("-g -O2", """#include <stdio.h>
void finish(void) {
    puts("end"); // =1
} // =1
void fail(int count) {
    if (count)
        finish();
    puts("failed"); // =0
}
void (*volatile action)(void) = finish;
int main(void) { action(); }
"""),
    "a function that ran only inlined": ("-g -O2", """#include <stdio.h>
void print(int length, int most, int is_limited) {
    if (is_limited && most < length) // =1
        length = most; // =?
    printf("%d\\n", length); // =1
}
int main(int count, char **words) { print(3, 5, count - 1); }
""")}


@pytest.mark.parametrize("name", OPTIMISED)
def test_gcc_has_optimised(here, name):
    flags, text = OPTIMISED[name]
    here.use(GCC).cc(CONTINUOUS, flags, here.write("a.c", text))
    here.run("./a.out", input="")
    check_marks(here, "a.c")


@pytest.mark.parametrize("compiler", [GCC, NEWEST])
def test_the_line_after_a_try_block_that_only_its_handler_leaves(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.cc", """#include <stdlib.h>
struct Guard { ~Guard() {} };
int load() { return 0; }
int main() {
    bool has_thrown = false;
    try {
        Guard guard;
        if (!load()) throw 1;
        abort(); // =0
    } catch (int) {
        has_thrown = true; // =1
    }
    if (!has_thrown) abort(); // =1
    return load(); // =1
}
"""), "-lstdc++")
    here.run("./a.out")
    check_marks(here, "a.cc")


@pytest.mark.parametrize("compiler", [GCC, NEWEST])
def test_a_statement_expression_after_a_jump(here, compiler):
    here.use(compiler).cc(CONTINUOUS, here.write("a.c", """int n;
#define RAISE ({ n++; (void)0; })
#define AGAIN RAISE
void f(int p) {
    if (!p)
        return;
    RAISE; // =1
    if (p)
        return;
    AGAIN; // =0
}
int main(void) { f(0); f(1); }
"""))
    here.run("./a.out")
    check_marks(here, "a.c")


def test_an_unused_copy_of_a_constructor_and_what_a_system_macro_defines(here):
    here.write("system/mock.h", "#define MOCK(name) void name() {} void name##_spare() {}\n")
    here.write("h.h", """namespace NS {
struct Base { Base(int) {} };
struct Derived : Base {
    Derived(int i) : Base(i)
    {
        call(); // =1
    }
    MOCK(call) // =-
};
}
""")
    here.cc(CONTINUOUS, "-isystem system", here.write(
        "a.cc", '#include <mock.h>\n#define NS one\n#include "h.h"\n#undef NS\n#define NS two\n#include "h.h"\n'
                "int main() { one::Derived d(1); }\n"))
    here.run("./a.out")
    check_marks(here, "h.h")


def test_the_head_of_a_match_with_nested_patterns(here):
    here.profcc(need(RUSTC), "-Cinstrument-coverage -Awarnings", here.write("a.rs", """enum E { A, B(i32) }
fn f(r: Result<i32, E>) -> i32 {
    match r { // =1
        Ok(x) => x, // =1
        Err(E::A) => 1, // =0
        Err(E::B(y)) => y, // =0
    }
}
fn main() { f(Ok(1)); }
"""))
    here.run("./a")
    check_marks(here, "a.rs")
