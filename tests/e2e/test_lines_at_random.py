"""Generated programs that mix the constructs which compilers count wrongly, against twins that count for themselves."""

import pytest

from generator import DRIVER, HEAD, Program
from harness import CLANGS, CONTINUOUS, GCC


class AwkwardProgram(Program):
    """@, counts an operand."""

    def start(self, seed, rows):
        super().start(seed, ["#include <assert.h>", 'extern "C" {', *HEAD, "int top(void); }", "#define WHEN(n) case n:",
                             "#define UNLESS(condition, action) do { if (!(condition)) (void)(action); } while (0)"])

    def simple(self, depth, in_loop):
        self.labels += 1
        label = self.labels
        self.rows += self.random.choice([
            ["@sink += roll(2)", "    ? (@,step())", "    : (@,step() + 1);"],
            ["@sink += roll(2)", "    || (@,step() - 1)", "    || (@,step());"],
            ["@UNLESS(roll(2),", "    (@,step()));"],
            ["@if (<roll(2)>)", "    @!assert(step());"],
            ["@if (<roll(2)>)", "    { @step(); };"],
            ["{ @if constexpr (true) {", "@if (<!roll(9)>)", "    @!return 0;", "} }", "@sink++;"],
            ["for (;;) {", "@if (<roll(2)>)", "    @!break;", "}", "@step();"],
            [f"{{ static void *ways[] = {{&&one{label}, &&two{label}}};", "@goto *ways[roll(2)]; }",
             f"one{label}: @step();", f"two{label}: @step();"],
            ["#if 0", "sink--;", "#elif 1", "@step();", "#endif"],
            [f"@sink += f{self.random.randrange(self.function)}();" if self.function else "@step();"]])

    def loop(self, depth, in_loop):
        """No computed goto may enter the scope of a variable."""
        self.rows.append("while (@,<roll(2)>) {")
        self.block(depth, True)
        self.rows.append("}")

    def switch(self, depth, in_loop):
        self.rows.append("@switch (roll(4)) {")
        for label in "case 0:", "WHEN(1)", "default:":
            if self.random.random() < 0.4:
                self.rows.append(f"{label} @step(); break;")
                continue
            self.rows.append(f"{label} {{")
            self.block(min(depth, 1), in_loop)
            self.rows += [self.random.choice(["break;", "@return 1;"]), "}"]
        self.rows.append("}")


@pytest.mark.parametrize("compiler", [*CLANGS, GCC])
def test_the_lines_that_ran_are_those_shown_as_run(here, compiler):
    here.run("cc -c", here.write("driver.c", DRIVER))
    judged = 0
    for seed in range(8):
        program = AwkwardProgram(seed)
        here.run("c++ -std=c++17 -w driver.o -o twin", here.write("twin.cpp", program.source(counting=True)))
        here.use(compiler).cxx(CONTINUOUS, "-std=c++17 -w driver.o", here.write(f"{seed}.cpp", program.source()))
        here.data("clean")
        here.run("./a.out")
        ran = {int(row.split()[0]) for row in here.run("./twin").stdout.splitlines()[:-1]}
        lines = here.sources()[f"{seed}.cpp"].lines
        rows = dict(program.numbered())
        # gcc counts a macro at its name, gives the arms of ?: the code of their operators, and may have no code for a jump.
        wanted = [line for line in program.counted_lines() if "constexpr" not in rows[line]
                  and (compiler != GCC or (line in lines and not rows[line].startswith(("    ?", "    :", "    |"))))]
        assert [(line, rows[line]) for line in wanted if (lines.get(line, 0) > 0) != (line in ran)] == [], seed
        judged += len(wanted)
    assert judged > 1000
