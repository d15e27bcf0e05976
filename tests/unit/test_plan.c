#include "unit.h"

#include "driver/plan/make.h"

#include <string.h>

#define RELOCATE "-mllvm -runtime-counter-relocation "
#define LOOPS                                                                                      \
    "-mllvm -disable-licm-promotion -mllvm -enable-load-in-loop-pre=false "                        \
    "-mllvm -force-vector-width=1 -mllvm -force-vector-interleave=1 "                              \
    "-mllvm -disable-loop-idiom-all -Wno-pass-failed"
#define ATOMIC "-Xclang -fprofile-update=atomic "
#define PGO_LOOPS LOOPS " -mllvm -do-counter-promotion=false"
#define THREADS(name)                                                                              \
    " -Xclang -mlink-bitcode-file -Xclang per-thread.bc -Xclang -fprofile-instrument-path=" name
#define UNWIND                                                                                     \
    "-Wl,--wrap=_Unwind_SetIP,--wrap=__cxa_begin_catch -Wl,-u,__pcc_call_recorder -Wl,RUNTIME "
#define RUNTIME RUNTIME_WITH(UNWIND)
#define RUNTIME_WITH(unwind)                                                                       \
    "-Wl,-u,__pcc_thread_start -Wl,RUNTIME " unwind                                                \
    "-Wl,--wrap=execv,--wrap=execvp,--wrap=execve,--wrap=execl,--wrap=execlp,--wrap=execle "       \
    "-Wl,--wrap=prctl -Wl,--wrap=syscall -Wl,--wrap=dlopen -Wl,--wrap=dlsym -Wl,dl.ld "            \
    "-Wl,-u,__pcc_llvm_runtime -Wl,-u,__pcc_llvm_pages -Wl,RUNTIME"

static const char *name_runtime(const struct facts *facts, const struct runtime_recipe *recipe)
{
    (void)facts;
    (void)recipe;
    return "RUNTIME";
}

static const char *name_file(const char *name, const char *content)
{
    (void)content;
    return name;
}

static const char *name_bitcode(const struct facts *facts, const char *name, const char *source)
{
    (void)facts;
    return name_file(name, source);
}

static struct linker name_linker(const struct facts *facts)
{
    bool lld = list_contains(facts->job.linker_choice, "-fuse-ld=lld");
    return (struct linker){lld ? LINKER_LLD : LINKER_BFD, "ld"};
}

/* The planned command, or "refused: " and the reason. */
static const char *plan_line(const char *triple, int major, const char *line)
{
    static const struct toolchain toolchain = {name_runtime, name_file, name_linker, name_bitcode,
                                               NULL,         NULL,      NULL};
    const char *error;
    const struct table *table = table_load();
    struct command command = command_expand(text_split(line, ' '), QUOTING_GNU, &error);
    struct facts facts = {
        .job = classify(&command, SYNTAX_GNU),
        .compiler =
            {.known = true, .major = major, .version = "X", .raw_format = 10, .wide_atomics = true},
        .toolchain = &toolchain,
    };
    ck_assert(triple_parse(table, triple, &facts.target.triple));
    facts.target.row = triple_find_row(table, &facts.target.triple, FAMILY_CLANG);
    facts.demand = plan_demand(&facts.job, CHOICE_UNSAID);
    struct plan plan = plan_make(&facts, &command);
    if (plan.mechanism == MECHANISM_NONE)
        return text_format("refused: %s", plan.reason);
    return list_join(command_render(&command), " ");
}

static const struct {
    const char *triple;
    int major;
    const char *line, *planned;
} plans[] = {
    {"x86_64-linux", 22, "-c a.c -fprofile-instr-generate=p",
     "-c a.c -fprofile-instr-generate=p%c " RELOCATE LOOPS THREADS("p")},
    {"x86_64-linux", 22, "-c a.c -fprofile-instr-generate=%cp " RELOCATE LOOPS,
     "-c a.c -fprofile-instr-generate=%cp " RELOCATE LOOPS " -Wno-pass-failed" THREADS("p")},
    {"x86_64-linux", 22, "-c a.c -fprofile-instr-generate=%c -mllvm -disable-licm-promotion=0",
     "-c a.c -fprofile-instr-generate=%c -mllvm -disable-licm-promotion=0 -mllvm "
     "-runtime-counter-relocation" THREADS("default_%m.profraw")},
    {"x86_64-linux", 14, "-c a.c -fprofile-instr-generate= " RELOCATE RELOCATE "-O2",
     "-c a.c -fprofile-instr-generate=default_%m.profraw%c " RELOCATE
     "-O2 " LOOPS THREADS("default_%m.profraw")},
    {"x86_64-linux", 22,
     "-c a.c -fprofile-instr-generate=%c -Xclang -mllvm -Xclang -runtime-counter-relocation",
     "-c a.c -fprofile-instr-generate=%c -Xclang -mllvm -Xclang "
     "-runtime-counter-relocation " LOOPS THREADS("default_%m.profraw")},
    {"x86_64-linux", 22, "-c a.c -fprofile-generate=d",
     "-c a.c -fprofile-generate=d%c " RELOCATE PGO_LOOPS THREADS("d/default_%m.profraw")},
    {"x86_64-linux", 14, "-c a.c " RELOCATE "-fprofile-generate",
     "-c a.c -fprofile-generate=.%c " ATOMIC
     "-Xclang -record-command-line -Xclang -fprofile-update=prefer-atomic "
     "-mllvm -instrprof-atomic-counter-update-all " PGO_LOOPS
     " -Xclang -mlink-bitcode-file -Xclang atomic.bc"},
    {"x86_64-linux", 22, "a.o -fprofile-generate",
     "-Wl,--build-id a.o -fprofile-generate -noprofilelib " RUNTIME_WITH("")},
    {"x86_64-linux", 22, "a.o", "-Wl,--build-id a.o " RUNTIME},
    {"x86_64-linux", 22, "-r a.o -fprofile-generate", "-r a.o -fprofile-generate -noprofilelib"},
    {"x86_64-linux", 22, "-- a.o -b.o", "-Wl,--build-id a.o ./-b.o " RUNTIME},
    {"x86_64-linux", 22, "-nostdlib a.o -lc", "-Wl,--build-id -nostdlib a.o -lc " RUNTIME " -lc"},
    {"x86_64-linux", 22, "-nostdlib a.o",
     "refused: the runtime needs the C library, which this link leaves out"},
    {"x86_64-linux", 22, "a.o -flto -fuse-ld=lld",
     "-Wl,--build-id a.o -flto -fuse-ld=lld -Wl,-plugin-opt=-disable-licm-promotion "
     "-Wl,-plugin-opt=-enable-load-in-loop-pre=false -Wl,-plugin-opt=-force-vector-width=1 "
     "-Wl,-plugin-opt=-force-vector-interleave=1 "
     "-Wl,-plugin-opt=-disable-loop-idiom-all " RUNTIME " -Wl,--script=llvm.ld"},
    {"x86_64-linux", 12, "a.o", "refused: clang 12 is too old"},
    {"x86_64-linux", 24, "a.o -fprofile-generate", "a.o -fprofile-generate"},
    {"x86_64-linux", 24, "-c a.c -fprofile-generate",
     "-c a.c -fprofile-generate=.%c " RELOCATE PGO_LOOPS " -mllvm -disable-vp"},
    {"x86_64-freebsd", 22, "a.o", "a.o -fprofile-instr-generate"},
    {"x86_64-freebsd", 14, "-c a.c -fprofile-generate",
     "refused: clang 14 miscompiles counter relocation together with PGO instrumentation"},
    {"arm64-apple-macos", 22, "-c a.c -fprofile-instr-generate=p",
     "-c a.c -fprofile-instr-generate=p%c " ATOMIC LOOPS},
    {"wasm32-wasi", 22, "-c a.c -fprofile-generate",
     "refused: WebAssembly cannot map a file into its memory"},
};

START_TEST(commands_get_what_their_phases_use)
{
    ck_assert_str_eq(plan_line(plans[_i].triple, plans[_i].major, plans[_i].line),
                     plans[_i].planned);
}
END_TEST

TCase *plan_tests(void)
{
    TCase *tests = tcase_create("plan");
    tcase_add_loop_test(tests, commands_get_what_their_phases_use, 0, COUNT_OF(plans));
    return tests;
}
