"""The cost of the driver."""

import json
import shutil
from pathlib import Path

from measure import CLANG, GCC, PROFCC, heading, paired, row, run, target

FLAGS = ["-fprofile-instr-generate", "-fcoverage-mapping"]


def compiler_that_does_nothing() -> str:
    """It hands profcc's own questions and the runtime's build to the real clang."""
    Path("idle").mkdir(exist_ok=True)
    Path("idle.c").write_text(f"""#include <string.h>
        #include <unistd.h>
        int main(int c, char **v) {{
            if (c > 1 && (strstr(v[1], "idle") || strstr(v[1], "build-id"))) return 0;
            return execvp(v[0] = "{CLANG}", v); }}""")
    run(GCC, "-O2", "idle.c", "-o", "idle/clang")
    return "idle/clang"


def driving() -> None:
    """What profcc adds to a command."""
    idle = compiler_that_does_nothing()
    Path("line.c").write_text("int main(void) { return 0; }\n")
    run(PROFCC, CLANG, *FLAGS, "-c", "line.c", "-o", "idle.o")
    Path("bare.c").write_text("#include <unistd.h>\nint main(int c, char **v) { return execv(v[1], v + 1); }\n")
    run(GCC, "-O2", "bare.c", "-o", "bare")
    times = paired({"alone": [idle, "idle.o"], "a wrapper that only execs": ["./bare", idle, "idle.o"],
                    "passed through": [PROFCC, idle, "idle.c", "-c"],
                    "compile": [PROFCC, idle, "idle.c", "-c", *FLAGS], "link": [PROFCC, idle, "idle.o", *FLAGS]}, 2000)
    heading("a compiler that does nothing", *times)
    row("microseconds", *(round(seconds * 1e6) for seconds in times.values()))
    target("milliseconds added to a command", (max(times.values()) - times["alone"]) * 1e3, 1)

    compile_it = [CLANG, *FLAGS, "-c", "line.c"]
    planned = json.loads(run(PROFCC, "--dry-run", "--json", *compile_it))["command"]
    times = paired({"alone": planned, "profcc": [PROFCC, *compile_it]}, 1000)
    target("one-line clang compile, profcc / alone", times["profcc"] / times["alone"], 1.03)


def first_link() -> None:
    """What an empty cache adds to a link."""
    Path("line.c").write_text("int main(void) { return 0; }\n")
    for compiler in CLANG, GCC:
        link = [PROFCC, compiler, "-fprofile-continuous", "line.c"]
        times = paired({"cold": ["env", "PROFCC_CACHE_DIR=cold", *link], "warm": ["env", *link]}, 5,
                       lambda _: shutil.rmtree("cold", ignore_errors=True))
        target(f"seconds added, {compiler}", times["cold"] - times["warm"], 1)


def long_links() -> None:
    """Planning a link of many objects."""
    Path("line.c").write_text("int main(void) { return 0; }\n")
    run(PROFCC, CLANG, *FLAGS, "-c", "line.c")
    sizes = (10_000, 100_000)
    for size in sizes:
        Path(f"{size}.rsp").write_text("-fprofile-continuous " + "line.o -L. -lm -Wl,-z,now " * (size // 4))
    times = paired({str(size): [PROFCC, CLANG, "--dry-run", f"@{size}.rsp"] for size in sizes}, 9)
    heading("arguments", *times)
    row("milliseconds", *(seconds * 1e3 for seconds in times.values()))
    target("growth from 10,000 to 100,000 arguments", times["100000"] / times["10000"], 10)


BENCHMARKS = [driving, first_link, long_links]
