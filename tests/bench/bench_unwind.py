"""The cost of recording the calls that are left."""

from pathlib import Path

from measure import CLANG, PROFCC, instructions, run, target

SOURCE_BASED = ["-fprofile-instr-generate", "-fcoverage-mapping"]
PROGRAM = """#include <csetjmp>
    #include <cstdlib>
    volatile int sink; std::jmp_buf back;
    struct Guard { ~Guard() { sink = 1; } };
    #define OWN __attribute__((noinline))
    OWN void leave(char way) { if (way == 't') throw 1; if (way == 'j') std::longjmp(back, 1); if (way == 'e') std::exit(0); }
    OWN void guarded(char way) { Guard guard; leave(way); }
    OWN void plain(char way) { leave(way); sink = 2; }
    OWN void once(char way) {
        try { if (way == 't') guarded(way); else if (way != 'j' || !setjmp(back)) plain(way); } catch (int) {} }
    OWN void descend(int depth, char way, int times) {
        if (depth) descend(depth - 1, way, times); else while (times--) once(way);
        sink = 3;
    }
    int main(int, char **words) { descend(std::atoi(words[1]), *words[2], std::atoi(words[3])); }"""
TIMES = 1000


def each(program: str, depth: int, way: str) -> float:
    few, many = (instructions([program, str(depth), way, str(times)]) for times in (TIMES, 2 * TIMES))
    return (many - few) / TIMES


def size_of_profiles() -> int:
    return sum(path.stat().st_size for path in Path().glob("*.profraw"))


def leaving_calls() -> None:
    """Instructions for a call that is left two frames below its handler, beside the stock runtime's."""
    Path("a.cpp").write_text(PROGRAM)
    command = [CLANG.replace("clang", "clang++"), "-O2", "-gdwarf-4", *SOURCE_BASED, "a.cpp", "-o"]
    run(*command, "stock")
    run(PROFCC, *command, "ours")
    for program in "./stock", "./ours":
        run(program, "2", "return", "1")
    few, many = (instructions(["--toggle-collect=*pcc_*", "./ours", "2", "return", str(times)]) for times in (TIMES, 2 * TIMES))
    target("the runtime's instructions for each call that returns", round((many - few) / TIMES), 0)
    start = instructions(["--toggle-collect=start_recording", "./ours", "2", "return", "1"])
    print(f"- setting the hooks at the start of a program of C++: {start} instructions")
    for depth in 2, 1000:
        target(f"a throw, {depth} frames deep", each("./ours", depth, "throw") / each("./stock", depth, "throw"), 2.5)
        print(f"- a longjmp, {depth} frames deep: {each('./ours', depth, 'jump'):.0f} instructions, "
              f"for {each('./stock', depth, 'jump'):.0f}")
    shallow, deep = (instructions(["./ours", str(depth), "exit", "1"]) - instructions(["./ours", str(depth), "return", "1"])
                     for depth in (2, 1002))
    print(f"- an exit: {(deep - shallow) / 1000:.0f} instructions for each frame")
    before = size_of_profiles()
    run("./ours", "2", "throw", "1000000")
    target("the profile's size after a million throws", size_of_profiles() / before, 1.0)


BENCHMARKS = [leaving_calls]
