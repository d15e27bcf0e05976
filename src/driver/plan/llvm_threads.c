#include "driver/plan/llvm_threads.h"

#include "driver/command/inputs.h"
#include "driver/plan/link.h"
#include "driver/plan/llvm_options.h"
#include "driver/plan/threads.h"
#include "format/signature.h"

#include <string.h>

enum {
    FIRST_PER_THREAD_CLANG = 14,
    FIRST_PER_THREAD_LTO_CLANG = 19,
    FIRST_OPAQUE_POINTER_CLANG = 15,
    FIRST_ATOMIC_PGO_CLANG = 19,
    FIRST_BITMAP_BIAS_CLANG = 20,
    FIRST_LOCAL_ALIAS_CLANG =
        21 /* whose assembler binds an alias to the file's own weak definition */
};

static bool is_before(const struct facts *facts, int major)
{
    return facts->compiler.major && facts->compiler.major < major;
}

static bool is_for(const struct facts *facts, const char *triples)
{
    return text_matches_any(facts->target.triple.normal, triples);
}

/* Code for a shared library may be in a plugin, whose storage is at no fixed place. */
static bool has_dynamic_storage(const struct job *job)
{
    return job->pic && !(job->tls_model && text_ends(job->tls_model, "-exec"));
}

static bool uses_tls_descriptors(const struct job *job)
{
    return job->tls_dialect && text_matches_any(job->tls_dialect, "gnu2 desc");
}

/* Why this command's threads cannot have a bias each, or NULL. */
static const char *obstacle(const struct facts *facts, const struct plan *plan)
{
    const struct job *job = &facts->job;
    if (facts->target.row->support[FAMILY_CLANG].threads != THREADS_SEPARATE ||
        plan->runtime != RUNTIME_PROFCC ||
        !is_for(facts, "x86_64-* amd64-* i?86-* aarch64-* arm64-* s390x-*") ||
        is_for(facts, "*x32 *ilp32"))
        return "this target's runtime has no counters for each thread";
    if (plan->mechanism != MECHANISM_RELOCATE)
        return "the remap mechanism has no bias to give each thread";
    if (is_before(facts, job->lto ? FIRST_PER_THREAD_LTO_CLANG : FIRST_PER_THREAD_CLANG))
        return text_format("clang %d cannot give each thread a bias%s", facts->compiler.major,
                           job->lto ? " under LTO" : "");
    if (list_contains(job->sanitizers, "thread"))
        return "ThreadSanitizer would report a segment that passes from one thread to the next";
    if (list_contains(job->sanitizers, "memory"))
        return "MemorySanitizer may take a plugin's thread-local storage for uninitialised";
    if (job->lacks_tls)
        return "the code may run without thread-local storage, or on a device";
    if (facts->remote)
        return "the launcher may compile on another machine, which lacks profcc's files";
    if (has_dynamic_storage(job) && !is_for(facts, "x86_64-* amd64-* aarch64-* arm64-*"))
        return "on this processor, shared code cannot reach thread-local storage safely at all "
               "times";
    if (job->context.choice == CHOICE_ON)
        return "context-sensitive PGO may be instrumented in the linker";
    return NULL;
}

void llvm_threads_choose(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool is_training = job_has_pgo(job) && job->arcs.choice != CHOICE_ON;
    bool wants_atomics = !is_training || list_contains(job->sanitizers, "thread") ||
                         list_contains(job->sanitizers, "memory") ||
                         job->context.choice == CHOICE_ON ||
                         facts->target.row->support[FAMILY_CLANG].threads == THREADS_ATOMIC;
    const char *reason = obstacle(facts, plan);
    if (reason || job->update) {
        threads_choose(facts, plan, wants_atomics,
                       reason ? reason : "-fprofile-update asks for it");
    } else {
        plan->threads = THREADS_SEPARATE;
        plan->threads_reason = "each thread counts in a segment of its own";
    }
}

bool llvm_threads_have_biases(const struct plan *plan)
{
    return plan->threads == THREADS_SEPARATE && plan->relocation;
}

/* A module in LLVM's assembly language. It has no module flags, which would be merged into the
 * user's. */
struct bias_module {
    struct buffer text;
    struct list used;
    bool typed_pointers;
};

static void add_variable(struct bias_module *module, const char *name, const char *properties,
                         const char *type, const char *value)
{
    buffer_add_text(&module->text, text_format("@%s = %s %s %s\n", name, properties, type, value));
    list_add(&module->used, module->typed_pointers
                                ? text_format("i8* bitcast (%s* @%s to i8*)", type, name)
                                : text_format("ptr @%s", name));
}

static void add_mark(struct bias_module *module, const char *name, const char *text)
{
    add_variable(module, name, "weak hidden constant", text_format("[%zu x i8]", strlen(text) + 1),
                 text_format("c\"%s\\00\"", text));
}

static void add_assembly(struct bias_module *module, const char *line)
{
    buffer_add_text(&module->text, text_format("module asm \"%s\"\n", line));
}

/* The name ends in a zero byte. So the assembler takes it for another symbol, and leaves the alias
 * to the linker, which takes it for the same. That does not survive being printed as assembly. */
static void add_disguised_storage(struct bias_module *module, const char *own)
{
    const char *name = text_format("\\22%s\\00\\22", own);
    add_assembly(
        module,
        text_format(".pushsection .tbss.%s,\\22awTG\\22,%%nobits,%s.storage,comdat", own, own));
    add_assembly(module,
                 text_format(".weak %s; .hidden %s; .type %s,%%tls_object", name, name, name));
    add_assembly(module, text_format(".balign 8; %s: .zero 8; .popsection", name));
}

/* clang's instrumentation uses a bias that the module has already. This one is thread-local, and
 * the assembler gives it another name, so that the object links beside ones with the plain bias.
 * The object also brings storage for it, which stays 0, for a link that goes around profcc. */
static void add_bias(const struct facts *facts, struct bias_module *module, const char *plain,
                     const char *own)
{
    const struct job *job = &facts->job;
    bool dynamic = has_dynamic_storage(job);
    bool has_weak_storage = !job->lto && is_before(facts, FIRST_LOCAL_ALIAS_CLANG);
    own = text_format("%s%s", own, dynamic ? SHARED_CODE : "");
    add_assembly(module,
                 text_format("%s %s, %s", has_weak_storage ? ".weakref" : ".set", plain, own));
    if (has_weak_storage)
        add_variable(module, own, "weak hidden thread_local global", "i64", "0");
    else if (!job->lto && !job->writes_assembly)
        add_disguised_storage(module, own);
    add_assembly(module, text_format(".type %s,%%tls_object", own));
    add_assembly(module, text_format(".hidden %s", own));
    /* A hidden one would be found from the start of the library's storage, and not by its own name.
     * Without -fPIC it would be taken to be in a program, and could go into no library. */
    add_variable(module, plain,
                 dynamic ? "external thread_local global"
                         : "external thread_local(initialexec) global",
                 "i64", "");
}

static const char *write_module(const struct facts *facts, bool has_biases)
{
    struct bias_module module = {.typed_pointers = is_before(facts, FIRST_OPAQUE_POINTER_CLANG)};
    if (!has_biases) {
        add_mark(&module, ATOMIC_MARK, ATOMIC_TEXT);
    } else {
        add_mark(&module, PER_THREAD_MARK, PER_THREAD_TEXT);
        if (!has_dynamic_storage(&facts->job) || uses_tls_descriptors(&facts->job))
            add_mark(&module, FIXED_BIAS_MARK, FIXED_BIAS_TEXT);
        add_bias(facts, &module, PLAIN_COUNTER_BIAS, THREAD_COUNTER_BIAS);
        if (!is_before(facts, FIRST_BITMAP_BIAS_CLANG))
            add_bias(facts, &module, PLAIN_BITMAP_BIAS, THREAD_BITMAP_BIAS);
    }
    return text_format(
        "%s@llvm.compiler.used = appending global [%zu x %s] [%s], section \"llvm.metadata\"\n",
        buffer_text(&module.text), module.used.count, module.typed_pointers ? "i8*" : "ptr",
        list_join(module.used, ", "));
}

void llvm_threads_compile(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool has_biases = llvm_threads_have_biases(plan);
    /* Context-sensitive PGO has the option below already, which PGO needs in older clangs. */
    if (!has_biases && job->context.choice != CHOICE_ON)
        threads_compile(facts, plan);
    if (!has_biases && plan->threads != THREADS_SHARED && job->generate.choice == CHOICE_ON &&
        job->context.choice != CHOICE_ON && is_before(facts, FIRST_ATOMIC_PGO_CLANG))
        llvm_option_set(facts, plan, "instrprof-atomic-counter-update-all", "");
    bool can_mark = plan->runtime == RUNTIME_PROFCC && facts->target.row->format == FORMAT_ELF &&
                    !facts->remote && !job->lacks_tls;
    if (plan->threads == THREADS_SHARED || !can_mark)
        return;
    const char *name = has_biases ? "per-thread.bc" : "atomic.bc";
    list_add_words(&plan->thread_flags, "-Xclang -mlink-bitcode-file -Xclang");
    list_add(&plan->thread_flags,
             facts->toolchain->bitcode(facts, name, write_module(facts, has_biases)));
}

/* LTO cannot join the two kinds of bias under one name, so the plain one gets another. It stays 0,
 * and that code counts in the sections, which show the process's segment. */
static void rename_plain_biases(const struct facts *facts, struct plan *plan)
{
    bool has_thread_bitcode =
        facts->input_traits & INPUT_THREAD_BITCODE ||
        (facts->job.compiles && facts->job.lto && llvm_threads_have_biases(plan));
    if (!has_thread_bitcode || !(facts->input_traits & INPUT_PLAIN_BITCODE))
        return;
    plan_replace_inputs(facts, plan, facts->toolchain->renamed_copy);
    list_add(&plan->link_flags, "-Wl,-u,__pcc_llvm_mixed");
}

/* lld tells LTO that the bias is the module's own, and code without -fPIC then takes it for a
 * program's. lld says no such thing of a symbol that its command line defines. */
static void hide_bias_from_lto(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool has_fixed_bitcode =
        facts->input_traits & INPUT_FIXED_BITCODE ||
        (job->compiles && job->lto && llvm_threads_have_biases(plan) && !job->pic);
    if (job->shared_library && has_fixed_bitcode &&
        facts->toolchain->linker(facts).kind == LINKER_LLD)
        list_add(&plan->link_flags,
                 "-Wl,--defsym=" PLAIN_COUNTER_BIAS "=__pcc_unused_bias,--defsym=" PLAIN_BITMAP_BIAS
                 "=__pcc_unused_bitmap_bias");
}

/* Objects that could not be given the mark, as rustc's, get it from the link. */
static void link_marks(const struct facts *facts, struct plan *plan)
{
    unsigned traits = facts->input_traits;
    bool has_own_atomics = (facts->job.update || facts->job.compiles) &&
                           plan->threads != THREADS_SHARED && !llvm_threads_have_biases(plan);
    if (has_own_atomics || traits & (INPUT_UPDATE_ATOMIC | INPUT_UPDATE_PREFER_ATOMIC))
        list_add(&plan->link_flags, "-Wl,-u," ATOMIC_MARK);
    if (traits & INPUT_UPDATE_SINGLE)
        list_add(&plan->link_flags, "-Wl,-u,__pcc_llvm_mixed");
    if (traits & INPUT_READS_COUNTERS)
        list_add(&plan->link_flags, "-Wl,-u,__pcc_llvm_reader");
}

void llvm_threads_link(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    struct runtime_recipe recipe = threads_recipe(facts, "llvm-threads");
    list_add(&recipe.flags, text_format("-DPROFCC_RAW_FORMAT=%d", plan_raw_format(facts)));
    if (uses_tls_descriptors(job)) /* under LTO, the link decides */
        list_add(&recipe.flags, "-DPROFCC_TLS_DESCRIPTORS");
    rename_plain_biases(facts, plan);
    hide_bias_from_lto(facts, plan);
    link_marks(facts, plan);
    if (text_equal(recipe.system, "static"))
        list_add(&plan->link_flags, "-Wl,--wrap=__libc_start_main");
    threads_plan_proof(facts, plan,
                       facts->input_traits & INPUT_DIRECT_COUNTERS || !plan->relocation);
    /* After a -lc, our __tls_get_addr would take the place of glibc's, and then call itself. */
    threads_link(facts, plan, &recipe,
                 job->shared_library ? &plan->early_link_flags : &plan->link_flags);
}
