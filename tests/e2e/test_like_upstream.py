"""Where nobody asked for continuous mode by name, LLVM's API does what it does with compiler-rt."""

import shutil

import pytest

from harness import CLANGS, CONTINUOUS, KILLED, NEWEST, PROFCC, named, need

PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#define QUIET __attribute__((no_profile_instrument_function))
#define WEAK __attribute__((weak))
WEAK void __llvm_profile_reset_counters(void), __llvm_profile_set_filename(const char *), __llvm_profile_set_dumped(void);
WEAK int __llvm_profile_write_file(void), __llvm_profile_dump(void), __llvm_profile_register_write_file_atexit(void);
WEAK char *__llvm_profile_begin_counters(void), *__llvm_profile_end_counters(void);
void __llvm_profile_initialize_file(void);
unsigned long __llvm_profile_get_size_for_buffer(void);
int __llvm_profile_write_buffer(char *), __llvm_profile_merge_from_buffer(const char *, unsigned long);
#define CALL(name, ...) __llvm_profile_##name(__VA_ARGS__)
#ifdef NO_FUNCTIONS
QUIET
#endif
void counted(void) {}
QUIET static inline void count(int calls) { while (calls--) counted(); }
QUIET static inline void print_range(void) {
    long sum = 0;
    for (long *at = (long *)CALL(begin_counters); at < (long *)CALL(end_counters); at++) sum += *at;
    printf("%ld ", sum); }
"""
BUFFER = """static char buffer[10000]; unsigned long size = CALL(get_size_for_buffer);
    printf("%lu %d", size, size > sizeof buffer ? -1 : CALL(write_buffer, buffer));
    FILE *file = fopen("buffer.profraw", "w"); fwrite(buffer, 1, size, file); fclose(file);"""
MANUAL = "int __llvm_profile_runtime;"

# What precedes main, main's body, and the profile's name.
STORIES = {
    "weak-reset": ("", "count(5); CALL(reset_counters); count(2);", "%m.profraw"),
    "range": ("", "count(1); print_range(); CALL(reset_counters); count(3); print_range(); CALL(write_file);"
                  "CALL(reset_counters); count(2); print_range();", "%m.profraw"),
    "dump": ("", "count(1); CALL(dump); count(10); CALL(dump);", "%m.profraw"),
    "dump-reset": ("", "count(1); CALL(dump); count(10); CALL(reset_counters); count(100);", "%m.profraw"),
    "set-dumped": ("", "count(1); CALL(write_file); count(10); CALL(set_dumped);", "%m.profraw"),
    "write-rename": ("", 'count(1); CALL(write_file); count(10); remove("b.profraw");'
                         'CALL(set_filename, "b.profraw"); count(100);', "a.profraw"),
    "buffer": ("", f"count(1); CALL(dump); count(10); {BUFFER}", "a.profraw"),
    "manual-silent": (MANUAL, "count(3);", "a.profraw"),
    "manual-write": (MANUAL, "CALL(initialize_file); count(3); CALL(write_file); count(10);", "a.profraw"),
    "manual-name": (MANUAL, 'count(3); remove("b.profraw"); CALL(set_filename, "b.profraw"); CALL(write_file);'
                            'if (getenv("NEVER")) CALL(initialize_file);', "a.profraw"),
    "manual-at-exit": (MANUAL, "count(1); CALL(initialize_file); CALL(register_write_file_atexit); count(10);", "a.profraw"),
    "temporary": ("", "count(1);", "%tdeep/a.profraw"),
}


def outcome(here, compiler, flags, pattern):
    """What two runs print, and the count in each profile. Those of %m are added up."""
    shutil.rmtree(here / "out", ignore_errors=True)
    (here / "out").mkdir()
    here.run(compiler, "-w -fprofile-instr-generate -Wl,--build-id", flags, "main.c")
    printed = [here.run("../a.out", cwd=here / "out", quiet=False, env=named(pattern, TMPDIR="tmp")).stdout for _ in range(2)]
    files = here.files() if "NO_FUNCTIONS" not in flags else []
    groups = {"%m": files} if "%m" in pattern else {path.relative_to(here.path): [path] for path in files}
    return printed, {name: here.count(files=paths) for name, paths in groups.items()}


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("clang", [CLANGS[0], NEWEST])
def test_the_outcome_is_that_of_compiler_rt(here, clang, story):
    before, body, pattern = STORIES[story]
    here.use(clang).write("main.c", f"{PRELUDE}{before}\nQUIET int main(void) {{ {body} }}")
    theirs = outcome(here, [need(clang)], "", pattern)
    assert outcome(here, [PROFCC, clang], "", pattern) == theirs and (theirs[1] or story == "manual-silent")


def test_a_module_with_no_functions_gives_a_buffer(here):
    here.write("main.c", f"{PRELUDE}QUIET int main(void) {{ {BUFFER} }}")
    theirs = outcome(here, [need(NEWEST)], "-DNO_FUNCTIONS", "a.profraw")
    assert outcome(here, [PROFCC, NEWEST], "-DNO_FUNCTIONS", "a.profraw") == theirs and here.counters() == {}


@pytest.mark.parametrize("flags", ["", "-flto -fuse-ld=lld"])
def test_a_weak_call_is_found_in_any_member_of_an_archive(here, flags):
    here.write("main.c", f"{PRELUDE}int main(void) {{ count(5); if (__llvm_profile_reset_counters) CALL(reset_counters); }}")
    here.write("other.c", "int other(void) { return 0; }")
    here.cc(CONTINUOUS, flags.split()[:1], "-c other.c main.c")
    here.run("llvm-ar-22 rc all.a other.o main.o")
    here.cc(flags, "all.a")
    here.run("./a.out")
    assert here.count() == 0


def test_asked_for_by_name_it_keeps_every_count(here):
    here.write("main.c", f"{PRELUDE}{MANUAL}\nint raise(int);\n"
               "int main(int argc, char **argv) { count(1); CALL(dump); count(10); if (argc > 1) raise(9); }")
    here.cc(CONTINUOUS, "main.c")
    here.run("./a.out")
    here.run("./a.out kill", status=KILLED)
    assert here.count() == 22
