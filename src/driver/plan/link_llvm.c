#include "driver/plan/link_llvm.h"

#include "base/path.h"
#include "driver/command/inputs.h"
#include "driver/plan/link.h"
#include "driver/plan/link_unwind.h"
#include "driver/plan/llvm_options.h"
#include "driver/plan/llvm_threads.h"
#include "format/sections.h"
#include "format/versions.h"

/* lld keeps an archive of the toolchain's name out of a MinGW DLL's automatic exports. */
#define MINGW_RUNTIME "libclang_rt.profile" RUNTIME_SUFFIX

/* lld puts LTO's output after the runtime's page marker, so its script has to do the padding. */
static const char lld_script[] =
    "SECTIONS {\n"
    "  " ELF_COUNTERS " : ALIGN(%lu) { *(" ELF_COUNTERS ") . = ALIGN(%lu); }\n"
    "  " ELF_BITMAP " : ALIGN(%lu) { *(" ELF_BITMAP ") . = ALIGN(%lu); }\n"
    "} INSERT BEFORE .bss;\n";

static bool optimises_at_link(const struct facts *facts)
{
    return facts->job.lto || (facts->input_traits & INPUT_BITCODE &&
                              facts->toolchain->linker(facts).kind == LINKER_LLD);
}

static void add_lto_option(const struct facts *facts, struct plan *plan, const char *option)
{
    const char *prefix =
        facts->target.row->format == FORMAT_ELF ? "-Wl,-plugin-opt=" : "-Wl,-mllvm,";
    if (plan_is_msvc(facts))
        prefix = "-Wl,/mllvm:";
    list_add(&plan->link_flags, text_format("%s-%s", prefix, option));
}

/* LTO optimises loops again, and is where context-sensitive PGO instruments. */
void link_llvm_lto(const struct facts *facts, struct plan *plan)
{
    struct list loops = llvm_loop_options(facts);
    for (size_t i = 0; i < loops.count; i++)
        add_lto_option(facts, plan, loops.items[i]);
    if (facts->job.context.choice != CHOICE_ON)
        return;
    add_lto_option(facts, plan, "do-counter-promotion=false");
    if (plan->relocation)
        add_lto_option(facts, plan, RELOCATION);
    if (plan->runtime == RUNTIME_TOOLCHAIN)
        add_lto_option(facts, plan, "disable-vp");
}

const char *link_llvm_isolation_fault(const struct facts *facts)
{
    if (!facts->job.links || facts->job.partial_link || !optimises_at_link(facts))
        return NULL;
    if (facts->job.own_script && facts->toolchain->linker(facts).kind == LINKER_LLD)
        return "with a linker script, lld cannot give the counters pages of their own under LTO";
    return NULL;
}

static struct runtime_recipe llvm_recipe(const struct facts *facts)
{
    const char *windows = plan_is_msvc(facts) ? "profcc_llvm.lib" : MINGW_RUNTIME;
    struct runtime_recipe recipe = link_recipe(
        facts, "llvm", facts->target.row->format == FORMAT_ELF ? "llvm" RUNTIME_SUFFIX : windows);
    list_add(&recipe.flags, text_format("-DPROFCC_RAW_FORMAT=%d", plan_raw_format(facts)));
    if (facts->compiler.family == FAMILY_CLANG) /* more would double the build's time */
        list_add(&recipe.flags, "-finline-hint-functions");
    return recipe;
}

static const char *build_runtime(const struct facts *facts)
{
    struct runtime_recipe recipe = llvm_recipe(facts);
    return facts->toolchain->runtime(facts, &recipe);
}

/* What a source of this very command names is not known yet. */
static bool may_call_api(const struct facts *facts)
{
    const struct job *job = &facts->job;
    return facts->input_traits & INPUT_LLVM_API || facts->link_is_unknown ||
           (job->compiles && job->links && facts->target.row->format == FORMAT_ELF);
}

/* The symbols that pull in the archive's members. A weak reference to the API would not. */
static const char *wanted_parts(const struct facts *facts)
{
    return text_format(
        "__pcc_llvm_runtime%s%s%s", facts->demand == DEMAND_EXPLICIT ? " __pcc_llvm_explicit" : "",
        facts->rust_link && facts->rust_link->is_build_tool ? " __pcc_llvm_beside" : "",
        may_call_api(facts) ? " __pcc_llvm_api" : "");
}

static void link_elf_runtime(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    /* Objects compiled for remap may reach a link that was not told so, and a thread that has no
     * segment counts in the sections. Isolating their pages costs nothing, so it is always done. */
    enum linker_kind lto_linker =
        optimises_at_link(facts) ? facts->toolchain->linker(facts).kind : LINKER_UNKNOWN;
    list_add(&plan->early_link_flags, "-Wl,--build-id");
    llvm_threads_link(facts, plan);
    if (!job_has_pgo(job) || job->coverage.choice == CHOICE_ON)
        link_unwind(facts, plan);
    struct runtime_recipe recipe = llvm_recipe(facts);
    link_watched_calls(facts, plan, &recipe);
    /* Rust's standard library imports these for every program that starts another. */
    bool has_rust = facts->rust_link || facts->input_traits & INPUT_RUST;
    if (has_rust)
        list_add(&plan->link_flags, "-Wl,-u,__pcc_llvm_access,--wrap=setuid,--wrap=seteuid,--wrap="
                                    "setreuid,--wrap=setresuid,--wrap=chroot");
    link_runtime(facts, plan, facts->toolchain->runtime(facts, &recipe),
                 text_format("%s __pcc_llvm_pages%s", wanted_parts(facts),
                             lto_linker == LINKER_MOLD ? " __pcc_llvm_fences" : ""));
    if (lto_linker == LINKER_LLD && !job->own_script) {
        unsigned long page = facts->target.row->page_size;
        const char *script = text_format(lld_script, page, page, page, page);
        link_add_word(&plan->link_flags,
                      text_format("--script=%s", facts->toolchain->file("llvm.ld", script)));
    }
}

static void link_mingw_runtime(const struct facts *facts, struct plan *plan)
{
    link_runtime(facts, plan, build_runtime(facts), wanted_parts(facts));
    /* Nothing refers to the records, names and coverage maps, so collection would drop them. */
    list_add(&plan->link_flags, "-Wl,--no-gc-sections");
    if (facts->toolchain->linker(facts).kind != LINKER_BFD)
        return;
    list_add(&plan->link_flags, "-Wl,--exclude-libs," MINGW_RUNTIME);
    plan->repairs_inputs = facts->compiler.family == FAMILY_GCC; /* which takes no other ld */
    if (plan->repairs_inputs)
        return;
    link_add_word(&plan->link_flags,
                  text_format(LINKER_WRAPPER_OPTION "%s", facts->toolchain->linker(facts).path));
    list_add(&plan->link_flags, text_format("--ld-path=%s", facts->own_path));
}

bool link_llvm_hides_flags(const struct facts *facts, const struct plan *plan)
{
    return plan_is_msvc(facts) && plan->runtime == RUNTIME_PROFCC && facts->job.compiles &&
           facts->compiler.major && (facts->compiler.major < 19 || facts->job.names_runtimes);
}

void link_llvm_embed_runtime(const struct facts *facts, struct plan *plan)
{
    struct list *flags = &plan->compile_flags;
    if (!link_llvm_hides_flags(facts, plan))
        list_add(flags, "-fno-rtlib-defaultlib");
    list_add(flags, "-Xclang");
    list_add(flags, text_format("--dependent-lib=%s", build_runtime(facts)));
    struct list parts = text_split(wanted_parts(facts), ' ');
    for (size_t i = 0; i < parts.count; i++)
        list_add_words(flags, text_format("-Xclang --linker-option=/include:%s", parts.items[i]));
}

/* A link that names the toolchain's runtime, and forces it in, would get two. Behind ours, it gives
 * only what ours lacks. Returns the words that it has taken out. */
static struct list take_out_stock_runtime(struct command *command)
{
    struct list taken = {0};
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i].text;
        if (!word)
            continue;
        bool is_list = text_starts(word, "-Wl,");
        struct list parts = is_list ? text_split(word, ',') : (struct list){&word, 1};
        struct list left = {0};
        for (size_t part = 0; part < parts.count; part++) {
            bool is_stock = text_matches_any(
                path_base(parts.items[part]),
                "libclang_rt.profile*.a -lclang_rt.profile* -l:libclang_rt.profile*.a");
            list_add(is_stock ? &taken : &left, parts.items[part]);
        }
        if (left.count == parts.count)
            continue;
        command_replace(command, i, left.count > is_list ? list_join(left, ",") : NULL);
        if (!left.count && i && command->words[i - 1].text &&
            text_equal(command->words[i - 1].text, "-Xlinker"))
            command_replace(command, i - 1, NULL);
    }
    return taken;
}

/* rustc names its runtime in each link, and puts it into each static library. */
static void take_out_rust_runtime(const struct facts *facts, struct plan *plan)
{
    for (size_t i = 0; i < plan->command->count; i++) {
        const char *word = plan->command->words[i].text;
        if (word && text_matches(path_base(word), "libprofiler_builtins*.rlib"))
            command_replace(plan->command, i, NULL);
    }
    if (facts->input_traits & INPUT_RUST_RUNTIME)
        plan_replace_inputs(facts, plan, facts->toolchain->copy_without_runtime);
}

/* The runtime would read such an object's records at the wrong places. */
static bool refuses_formats(const struct facts *facts, struct plan *plan)
{
    int format = plan_raw_format(facts);
    if (plan->runtime != RUNTIME_PROFCC || facts->job.partial_link ||
        inputs_fit(facts->input_traits, format))
        return false;
    plan_refuse(plan,
                text_format("%s was instrumented by another LLVM than the rest of the link, and is "
                            "not in its raw profile format, %d",
                            facts->incompatible.paths[format - PROFRAW_OLDEST], format),
                text_format("compile it with %s",
                            format == PROFRAW_NEWEST
                                ? text_format("clang %d", profraw_first_clang(format))
                                : text_format("clang %d to %d", profraw_first_clang(format),
                                              profraw_first_clang(format + 1) - 1)));
    plan->stops = true;
    return true;
}

/* Its threads would race without a word in the report. */
static bool refuses_outdated(const struct facts *facts, struct plan *plan)
{
    if (!facts->incompatible.outdated)
        return false;
    plan_refuse(plan,
                text_format("%s was compiled by an earlier profcc", facts->incompatible.outdated),
                "rebuild it");
    plan->stops = true;
    return true;
}

void link_llvm(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (refuses_outdated(facts, plan) || refuses_formats(facts, plan))
        return;
    if (plan->runtime == RUNTIME_PROFCC && !job->partial_link)
        take_out_rust_runtime(facts, plan);
    bool adds_stock_runtime =
        job->compiles ? facts->demand != DEMAND_INPUTS && !link_llvm_hides_flags(facts, plan)
                      : job_has_llvm_flag(job);
    if (adds_stock_runtime && (job->partial_link || plan->runtime == RUNTIME_PROFCC))
        list_add(&plan->link_flags, "-noprofilelib");
    if (optimises_at_link(facts))
        link_llvm_lto(facts, plan);
    if (job->partial_link)
        return;
    if (plan->runtime == RUNTIME_TOOLCHAIN && !adds_stock_runtime)
        list_add(&plan->link_flags, "-fprofile-instr-generate");
    else if (plan->runtime == RUNTIME_PROFCC && facts->target.row->format == FORMAT_ELF)
        link_elf_runtime(facts, plan);
    else if (plan->runtime == RUNTIME_PROFCC && plan_is_mingw(facts))
        link_mingw_runtime(facts, plan);
    else if (plan->runtime == RUNTIME_PROFCC)
        link_runtime(facts, plan, build_runtime(facts), wanted_parts(facts));
    struct list stock =
        plan->runtime == RUNTIME_PROFCC ? take_out_stock_runtime(plan->command) : (struct list){0};
    for (size_t i = 0; i < stock.count; i++)
        link_add_word(&plan->link_flags, stock.items[i]);
    if (plan_is_msvc(facts)) /* which /DEBUG turns on, and which pads the sections */
        list_add(&plan->link_flags, "-Wl,/incremental:no");
    if (job->arcs.choice == CHOICE_ON || facts->input_traits & INPUT_CLANG_GCOV)
        plan->warning = "beside LLVM's own counters, the .gcda files of --coverage are written "
                        "only on a clean exit";
}
