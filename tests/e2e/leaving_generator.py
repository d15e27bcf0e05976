"""Seeded programs whose calls are left by exceptions, jumps and panics. Each run goes its own way, by the seed in its argument.
With the seed 0, nothing is thrown in C++ and no jump is made."""

import itertools
import re

from generator import HEAD, Program
from rust_generator import HEAD as RUST_HEAD, RustProgram

DRIVER = r"""
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
extern "C" {
#endif
long lines[9999], sides[9999][2];
jmp_buf *handler;
static unsigned state;
static int cell, is_calm;
int top(void);
int roll(int sides) { return (int)((state = state * 1103515245u + 12345u) >> 16) % sides; }
int *place(void) { return &cell; }
int side(int line, int value) { return sides[line][!!value]++, value; }
#ifdef __cplusplus
int step(void) { if (!is_calm && !roll(6)) { if (roll(3)) throw 1; throw 'c'; } return 1; }
}
static void attempt(void) { try { top(); } catch (...) {} }
#else
int step(void) { if (!is_calm && !roll(6)) longjmp(*handler, 1); return 1; }
static void attempt(void) { jmp_buf outermost; handler = &outermost; if (!setjmp(outermost)) top(); }
#endif
int main(int argc, char **argv) {
    state = (unsigned)atol(argv[1]);
    is_calm = !state;
    for (int i = 0; i < 6; i++)
        attempt();
    for (int i = 0; i < 9999; i++)
        if (lines[i])
            printf("%d %ld %ld %ld\n", i, lines[i], sides[i][1], sides[i][0]);
}
"""


class Attempts:
    """Adds a statement that stops what a call has started."""

    def block(self, depth, in_loop):
        super().block(depth, in_loop)
        if depth and self.random.random() < 0.4:
            self.attempt(depth - 1, in_loop)
            self.simple(depth, in_loop)


class ThrowingProgram(Attempts, Program):
    suffix = "cpp"

    def start(self, seed, rows):
        super().start(seed, ['extern "C" {', *HEAD, "int top(void); }", "struct Guard { ~Guard() { sink += roll(2); } };",
                             "struct Part {", "int value;", "Part() : value(step())", "{", "@sink++;", "}", "};"])

    def simple(self, depth, in_loop):
        if self.random.random() < 0.15:
            self.rows += ["{", "Guard guard;", self.random.choice(["@step();", "@Part part;"]), "@sink++;", "}"]
        else:
            super().simple(depth, in_loop)

    def attempt(self, depth, in_loop):
        self.rows.append("try {")
        if self.random.random() < 0.15:
            self.rows.append("@sink++;")
        else:
            self.rows.append("@step();")
            self.block(depth, in_loop)
        for caught in self.random.choice([["int"], ["..."], ["int", "char"]]):
            self.rows += [f"}} catch ({caught}) {{", "@sink++;"]
            self.rows += self.random.choice([[], [], ["@step();", "@sink++;"], ["@if (<roll(2)>) {", "@throw;", "}", "@sink++;"]])
        self.rows.append("}")


class JumpingProgram(Attempts, Program):
    """Nothing else leaves a block whose handler is set."""

    suffix = "c"
    attempts = 0

    def start(self, seed, rows):
        super().start(seed, ["#include <setjmp.h>", *HEAD, "extern jmp_buf *handler;"])

    def leave(self, depth, in_loop):
        (self.simple if self.attempts else super().leave)(depth, in_loop)

    def attempt(self, depth, in_loop):
        self.attempts += 1
        self.rows += ["{", "jmp_buf own, *const outer = handler;", "@handler = &own;", "if (!setjmp(own)) {"]
        self.block(depth, False)
        self.rows += self.random.choice([[], ["} else {", "@sink++;"]]) + ["}", "@handler = outer;", "}"]
        self.attempts -= 1


class PanickingProgram(Attempts, RustProgram):
    suffix = "rs"
    attempts = 0

    def start(self, seed, rows):
        super().start(seed, [row for row in RUST_HEAD if "fn step() -> i32 {" not in row and "fn top" not in row] + [
            "fn step() -> i32 { if roll(6) == 0 { std::panic::resume_unwind(Box::new(0)) } 1 }",
            "struct Guard; impl Drop for Guard { fn drop(&mut self) { roll(2); } }",
            '#[no_mangle] pub extern "C" fn top() -> i32 { std::panic::catch_unwind(f4).is_ok() as i32 }'])

    def leave(self, depth, in_loop):
        (self.simple if self.attempts else super().leave)(depth, in_loop)

    def attempt(self, depth, in_loop):
        self.attempts += 1
        self.rows += ["let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {", "@let _guard = Guard;"]
        self.block(depth, False)
        self.rows.append("}));")
        self.attempts -= 1


class AwaitingProgram(RustProgram):
    """Each function is async, each step may wait and then panic, and other calls may panic too."""
    suffix = "rs"

    def start(self, seed, rows):
        super().start(seed, [row for row in RUST_HEAD if "fn step() -> i32 {" not in row and "fn top" not in row] + [
            "use std::{future::*, panic::*, task::*};",
            "fn poll(_: &mut Context) -> Poll<i32> { match roll(8) { 0 => resume_unwind(Box::new(0)), 1 => Poll::Pending, "
            "_ => Poll::Ready(1) } }",
            "fn risk() -> i32 { if roll(9) == 0 { resume_unwind(Box::new(0)) } 1 }",
            "fn step() -> impl Future<Output = i32> { poll_fn(poll) }",
            "fn drive() { let mut all = Box::pin(f4()); "
            "while all.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {} }",
            '#[no_mangle] pub extern "C" fn top() -> i32 { catch_unwind(drive).is_ok() as i32 }'])
        self.first_row = len(self.rows)

    def source(self, counting=False):
        rows = super().source(counting).split("\n")
        body = re.sub(r"(?<!fn )\b(step|f\d)\(\)", r"\1().await", "\n".join(rows[self.first_row:]))
        body = re.sub(r"(?m)(^|; )step\(\)", r"\1let _value = step()", body)
        return "\n".join([*rows[:self.first_row], body.replace("fn f", "async fn f").replace("sink += 1", "sink += risk()")])


class TemplateProgram(ThrowingProgram):
    """Each function is a template, and each of its calls has one of three instances."""

    def source(self, counting=False):
        numbers = itertools.count()
        text = re.sub(r"(static )?int (f\d)\(void\)", r"template <int> int \2(void)", super().source(counting))
        return re.sub(r"\b(f\d)\(\)", lambda call: f"{call[1]}<{next(numbers) % 3}>()", text)
