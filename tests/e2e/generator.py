"""Seeded C programs of every kind of control flow, each with a twin that counts its own lines and branches."""

import random

# The program's only contact with the world. At the step in argv[1], or never, it is killed in a call or made to
# read through a null pointer. The twin's counts are printed first.
DRIVER = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
long lines[9999], sides[9999][2];
static long steps, fatal;
static unsigned state;
static int cell;
int top(void);
static void print(void) {
    for (int i = 0; i < 9999; i++)
        if (lines[i])
            printf("%d %ld %ld %ld\n", i, lines[i], sides[i][1], sides[i][0]);
    fflush(stdout);
}
int roll(int sides) { return (int)((state = state * 1103515245u + 12345u) >> 16) % sides; }
int step(void) { return ++steps == fatal ? print(), raise(SIGKILL) : 1; }
int *place(void) { return ++steps == fatal ? print(), NULL : &cell; }
int side(int line, int value) { return sides[line][!!value]++, value; }
int main(int argc, char **argv) {
    fatal = argc > 1 ? atol(argv[1]) : 0;
    for (int i = 0; i < 4; i++)
        top();
    print();
    printf("%ld\n", steps);
}
"""
HEAD = ["int roll(int), step(void), *place(void), side(int, int);", "extern long lines[];", "volatile int sink;"]
MACROS = ["#define ONE_IN(n) (roll(n) == 0)", "#define EITHER(a, b) \\", "    do { \\", "        if (ONE_IN(2)) \\",
          "            a; \\", "        else \\", "            b; \\", "    } while (0)"]


class Program:
    """In a line, @ marks where it is counted, and <...> is a condition whose sides are counted."""

    def __init__(self, seed, rich=False):
        self.start(seed, HEAD + (MACROS if rich else []))
        self.rich = rich
        for self.function in range(5):
            name = "int top" if self.function == 4 else f"{self.random.choice(['static ', ''])}int f{self.function}"
            self.rows += [f"{name}(void)", "{"]
            self.rows += [f"@sink += f{self.function - 1}();"] if self.function else []
            self.block(3, False)
            self.rows += ["@return sink;", "}", ""]

    def start(self, seed, rows):
        self.random, self.rows, self.labels = random.Random(seed), list(rows), 0

    def condition(self):
        plain = f"roll({self.random.randint(2, 4)})"
        if not self.rich:
            return f"<{plain}>"
        return self.random.choice([plain, f"{plain} && roll(2)", f"ONE_IN(3) || ({plain} &&\n!roll(2))", "roll(2) ? roll(2) : 1"])

    def block(self, depth, in_loop):
        for _ in range(self.random.randint(1, 3) + (depth == 3)):
            kinds = ["simple"] * 2 + (["choice", "choice", "loop", "switch", "leave"] if depth else [])
            getattr(self, self.random.choice(kinds))(depth - 1, in_loop)

    def simple(self, depth, in_loop):
        rows = ["@step();", "@sink += *place();", "@sink++;"]
        rows += [f"@sink += f{self.random.randrange(self.function)}();"] if self.function else []
        rows += ["", "/* a\n comment */", "#if 0\nsink--;\n#endif", "EITHER(step(), sink++);",
                 "if (ONE_IN(2)) sink++; else sink--;"] if self.rich else []
        self.rows.append(self.random.choice(rows))

    def choice(self, depth, in_loop):
        self.rows.append(f"@if ({self.condition()}) {{")
        self.block(depth, in_loop)
        if self.random.random() < 0.5:
            self.rows.append("} else {")
            self.block(depth, in_loop)
        self.rows.append("}")

    def loop(self, depth, in_loop):
        first, last = self.random.choice([(f"for (int i = 0; @,<i < {self.random.randint(1, 3)}>; i++) {{", "}"),
                                          ("while (@,<roll(2)>) {", "}"), ("do {", "} while (<!roll(3)>);")])
        self.rows.append(first)
        self.block(depth, True)
        self.rows.append(last)

    def switch(self, depth, in_loop):
        self.rows.append("@switch (roll(3)) {")
        for label in "case 0:;", "case 1:;", "default:;":
            self.rows.append(label)
            self.block(min(depth, 1), in_loop)
            self.rows += ["break;"] if self.random.random() < 0.7 else []
        self.rows.append("}")

    def leave(self, depth, in_loop):
        self.labels += 1
        label = f"after{self.labels}"
        way = self.random.choice(["return 0;", f"goto {label};"] + ["break;", "continue;"] * in_loop)
        self.rows += ["@if (<!roll(4)>) {", "@sink++;", way, "}"]
        if way.startswith("goto"):
            self.block(0, in_loop)
            self.rows.append(f"{label}:;")

    def numbered(self):
        return list(enumerate("\n".join(self.rows).split("\n"), 1))

    def source(self, counting=False):
        def spell(number, row):
            if "(<" in row or ",<" in row:
                start, end = row.index("<"), row.rindex(">")
                inside = row[start + 1:end]
                row = row[:start] + (f"side({number}, {inside})" if counting else inside) + row[end + 1:]
            if not counting:
                return row.replace("@,", "").replace("@!", "").replace("@", "")
            row = row.replace("@!", f"if (lines[{number}]++, 0) {{}} else ")
            return row.replace("@,", f"lines[{number}]++, ").replace("@", f"lines[{number}]++; ")
        return "".join(spell(*row) + "\n" for row in self.numbered())

    def counted_lines(self):
        return [number for number, row in self.numbered() if "@" in row]

    def branch_lines(self):
        return [number for number, row in self.numbered() if "@" in row and "<" in row]


class TerseProgram(Program):
    """As much real C is: bodies without braces, which @! counts, and calls within macros."""

    PREAMBLE = ["int other;", "#define STEP() step()", "#define ADD(n) (sink += (n))", "#define NESTED(n) ADD(STEP() + (n))",
                "#define BLOCK(n) do { sink++; ADD(n); } while (0)", "#define WRAPPED(n) NESTED(n)"]

    def start(self, seed, rows):
        super().start(seed, rows + self.PREAMBLE)

    def statement(self):
        call = f"f{self.random.randrange(self.function)}()" if self.function else "step()"
        return self.random.choice([f"{call};", "STEP();", "sink = STEP();", f"ADD({call});", "other -= NESTED(1);",
                                   f"BLOCK({call});", "ADD(*place());", "NESTED(3);", f"WRAPPED({call});",
                                   "other = NESTED(2) + 1;"])

    def simple(self, depth, in_loop):
        head = self.random.choice(["", "@if (<roll(2)>)", "@if (<STEP() * roll(2)>)", "while (@,<roll(2)>)",
                                   "for (int i = 0; @,<i < 2>; i++)"])
        self.rows += [head, "    @!" + self.statement()]
        if head.startswith("@if") and self.random.random() < 0.5:
            self.rows += ["else", "    @!" + self.statement()]
