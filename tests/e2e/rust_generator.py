"""Seeded Rust programs, each with a twin that counts its own lines. generator.DRIVER runs them."""

from generator import Program

HEAD = ["#![allow(warnings)]",
        'mod c { extern "C" { pub fn roll(n: i32) -> i32; pub fn step() -> i32; pub static mut lines: [i64; 9999]; } }',
        "fn roll(n: i32) -> i32 { unsafe { c::roll(n) } }",
        "fn step() -> i32 { unsafe { c::step() } }",
        "fn maybe() -> Option<i32> { Some(roll(5)).filter(|n| *n > 0) }",
        "fn hit(line: usize) { unsafe { c::lines[line] += 1 } }",
        '#[no_mangle] pub extern "C" fn top() -> i32 { f4().unwrap_or(0) }']


class RustProgram(Program):
    """In a line, @ marks where it is counted."""

    def __init__(self, seed):
        self.start(seed, HEAD)
        for self.function in range(5):
            self.rows += [f"fn f{self.function}() -> Option<i32> {{", "@let mut sink = roll(2);"]
            self.rows += [f"@sink += f{self.function - 1}().unwrap_or(0);"] if self.function else []
            self.block(3, False)
            self.rows += ["@Some(sink & 255)", "}", ""]

    def condition(self):
        return self.random.choice(["roll(3) > 0", "roll(2) > 0", "let Some(_n) = maybe()", "roll(3) > 0 && roll(3) > 0"])

    def simple(self, depth, in_loop):
        rows = ["@step();", "@sink += step();", "@sink += 1;"]
        rows += [f"@sink += f{self.random.randrange(self.function)}().unwrap_or(1);"] if self.function else []
        self.rows.append(self.random.choice(rows))

    def loop(self, depth, in_loop):
        rounds = self.random.randint(1, 3)
        first, last = self.random.choice([
            (f"for i in 0..{rounds} {{", []), (f"for _ in 0..{rounds} {{", []), ("while roll(2) > 0 {", []),
            ("loop {\n@if roll(3) == 0 {\n@break;\n}", []), ("loop {", ["@if roll(3) == 0 {", "@break;", "}"])])
        self.rows.append(first)
        self.block(depth, True)
        self.rows += [*last, "}"]

    def choice(self, depth, in_loop):
        self.rows.append(f"@if {self.condition()} {{")
        self.block(depth, in_loop)
        if self.random.random() < 0.5:
            self.rows.append("} else {")
            self.block(depth, in_loop)
        self.rows.append("}")

    def switch(self, depth, in_loop):
        self.rows.append("@match roll(3) {")
        for pattern in "0", "1", "_":
            self.rows.append(f"{pattern} => {{")
            self.block(min(depth, 1), in_loop)
            self.rows.append("}")
        self.rows.append("}")

    def leave(self, depth, in_loop):
        way = self.random.choice(["return None;", "?"] + ["break;", "continue;"] * in_loop)
        self.rows += ["@sink += maybe()?;"] if way == "?" else ["@if roll(4) == 0 {", "@sink += 1;", way, "}"]

    def source(self, counting=False):
        return "".join(row.replace("@", f"hit({number}); " if counting else "") + "\n" for number, row in self.numbered())
