/* The plan for clang: which mechanism, which flags for the compile, and which for the link. */
#include "driver/plan.h"

#include "driver/inputs.h"
#include "format/profraw.h"

#include <string.h>

#define RELOCATION "runtime-counter-relocation"
#define DEFAULT_NAME "default_%m.profraw"

enum {
    OLDEST_CLANG = 13,
    NEWEST_CLANG = 23
};

/* lld puts LTO's output after the runtime's page marker, so its script has to do the padding. */
static const char lld_script[] =
    "SECTIONS {\n"
    "  __llvm_prf_cnts : ALIGN(%lu) { *(__llvm_prf_cnts) . = ALIGN(%lu); }\n"
    "  __llvm_prf_bits : ALIGN(%lu) { *(__llvm_prf_bits) . = ALIGN(%lu); }\n"
    "} INSERT BEFORE .bss;\n";

static bool is_pgo(const struct job *job)
{
    return job->generate.choice == CHOICE_ON || job->context.choice == CHOICE_ON;
}

static bool has_llvm_flag(const struct job *job)
{
    return is_pgo(job) || job->coverage.choice == CHOICE_ON;
}

/* "" for the bare option, "=value" for one with a value, NULL for another option. */
static const char *backend_setting(const struct span *span, const char *name)
{
    const char *rest = text_after(span->value + strspn(span->value, "-"), name);
    return rest && (!*rest || *rest == '=') ? rest : NULL;
}

static bool user_disables_relocation(const struct job *job)
{
    bool disabled = false;
    for (size_t i = 0; i < job->backend_options.count; i++) {
        const char *setting = backend_setting(&job->backend_options.items[i], RELOCATION);
        if (setting)
            disabled = text_matches_any(text_lower(setting), "=false =0");
    }
    return disabled;
}

/* Why relocation cannot be used in this command, or NULL. */
static const char *relocation_fault(const struct facts *facts)
{
    const struct job *job = &facts->job;
    int major = facts->compiler.major;
    if (major && major <= 14 && (is_pgo(job) || job->arcs.choice == CHOICE_ON))
        return text_format("clang %d miscompiles counter relocation together with %s", major,
                           is_pgo(job) ? "PGO instrumentation" : "--coverage");
    if (major && major <= 19 && job->mcdc)
        return text_format("clang %d does not relocate MC/DC bitmaps", major);
    if (user_disables_relocation(job))
        return "the command turns off -" RELOCATION;
    return NULL;
}

static void choose_runtime(const struct facts *facts, struct plan *plan)
{
    const struct compiler *compiler = &facts->compiler;
    if (compiler->major && compiler->major < OLDEST_CLANG) {
        plan_refuse(plan, text_format("clang %d is too old", compiler->major),
                    text_format("use clang %d or later", OLDEST_CLANG));
    } else if (compiler->major && plan->runtime == RUNTIME_PROFCC &&
               (compiler->major > NEWEST_CLANG || compiler->raw_format < PROFRAW_OLDEST ||
                compiler->raw_format > PROFRAW_NEWEST)) {
        plan->runtime = RUNTIME_TOOLCHAIN;
        plan->mechanism = MECHANISM_RELOCATE;
        plan->reason = text_format("profcc does not know the profile format of clang %s, so the "
                                   "toolchain's runtime is used",
                                   compiler->version);
        if (facts->job.links)
            plan->warning = plan->reason;
    }
}

static void choose_mechanism(const struct facts *facts, struct plan *plan)
{
    const char *asked = facts->job.continuous.value;
    bool has_both = plan->runtime == RUNTIME_PROFCC && facts->row->format == FORMAT_ELF;
    if (asked && !text_equal(asked, mechanism_names[plan->mechanism])) {
        if (!has_both) {
            plan_refuse(plan,
                        text_format("the %s mechanism is not available for this target", asked),
                        "use plain -fprofile-continuous");
            return;
        }
        plan->mechanism = text_equal(asked, "remap") ? MECHANISM_REMAP : MECHANISM_RELOCATE;
        plan->reason = "the command asks for it";
    }
    const char *fault = plan->mechanism == MECHANISM_RELOCATE ? relocation_fault(facts) : NULL;
    if (fault && has_both && !asked) {
        plan->mechanism = MECHANISM_REMAP;
        plan->reason = fault;
    } else if (fault) {
        plan_refuse(plan, fault,
                    has_both ? "use plain -fprofile-continuous" : "use clang 20 or later");
    }
}

/* Leaves the command with one occurrence of an LLVM option, as clang 14 demands, or with none.
 * The user's own value wins. `setting` is as for backend_setting. */
static void set_backend_option(const struct facts *facts, struct plan *plan, const char *name,
                               const char *setting)
{
    const struct spans *given = &facts->job.backend_options;
    bool kept = false;
    for (size_t i = given->count; i-- > 0;) {
        const struct span *span = &given->items[i];
        if (!backend_setting(span, name))
            continue;
        for (size_t word = 0; word < span->count && (kept || !setting); word++)
            command_replace(plan->command, span->start + word, NULL);
        kept = true;
    }
    if (setting && !kept) {
        list_add(&plan->compile_flags, "-mllvm");
        list_add(&plan->compile_flags, text_format("-%s%s", name, setting));
    }
}

static void add_percent_c(struct plan *plan, const struct flag *flag, const char *fallback)
{
    if (flag->choice != CHOICE_ON || (flag->value && strstr(flag->value, "%c")))
        return;
    const char *word = plan->command->words[flag->index].text;
    const char *name = flag->value && *flag->value ? flag->value : fallback;
    command_replace(plan->command, flag->index,
                    text_format("%.*s=%s%%c", (int)strcspn(word, "="), word, name));
}

static void plan_compile(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (!has_llvm_flag(job))
        list_add_words(&plan->compile_flags,
                       "-fprofile-instr-generate=" DEFAULT_NAME "%c -fcoverage-mapping");
    add_percent_c(plan, &job->coverage, DEFAULT_NAME);
    add_percent_c(plan, &job->generate, ".");
    add_percent_c(plan, &job->context, ".");
    set_backend_option(facts, plan, RELOCATION, plan->relocation ? "" : NULL);

    /* Each of these would keep a loop's counts in registers, where a kill loses them. The second
     * turns a counter into a sum, which the vectoriser of clang 15 and later stores only once. */
    set_backend_option(facts, plan, "disable-licm-promotion", "");
    set_backend_option(facts, plan, "enable-load-in-loop-pre", "=false");
    if (is_pgo(job))
        set_backend_option(facts, plan, "do-counter-promotion", "=false");
    /* The toolchain's continuous profiles are unreadable once they have a value site. */
    if (is_pgo(job) && plan->runtime == RUNTIME_TOOLCHAIN)
        set_backend_option(facts, plan, "disable-vp", "");
}

static bool optimises_at_link(const struct facts *facts)
{
    if (facts->job.syntax == SYNTAX_CL)
        return false;
    return facts->job.lto ||
           (facts->input_traits & INPUT_BITCODE && facts->workshop->linker(facts) == LINKER_LLD);
}

static void add_lto_option(const struct facts *facts, struct plan *plan, const char *option)
{
    const char *prefix = facts->row->format == FORMAT_MACHO ? "-Wl,-mllvm," : "-Wl,-plugin-opt=";
    list_add(&plan->link_flags, text_format("%s-%s", prefix, option));
}

/* LTO optimises loops again, and is where context-sensitive PGO instruments. */
static void plan_lto(const struct facts *facts, struct plan *plan)
{
    add_lto_option(facts, plan, "disable-licm-promotion");
    add_lto_option(facts, plan, "enable-load-in-loop-pre=false");
    if (facts->job.context.choice != CHOICE_ON)
        return;
    add_lto_option(facts, plan, "do-counter-promotion=false");
    if (plan->relocation)
        add_lto_option(facts, plan, RELOCATION);
    if (plan->runtime == RUNTIME_TOOLCHAIN)
        add_lto_option(facts, plan, "disable-vp");
}

/* Why this link cannot give the counters pages of their own, or NULL. */
static const char *isolation_fault(const struct facts *facts)
{
    if (!facts->job.links || facts->job.partial_link || !optimises_at_link(facts))
        return NULL;
    if (facts->job.own_script && facts->workshop->linker(facts) == LINKER_LLD)
        return "with a linker script, lld cannot give the counters pages of their own under LTO";
    return NULL;
}

static struct recipe elf_recipe(const struct facts *facts)
{
    struct recipe recipe = {.name = "libprofcc_llvm.a"};
    list_add(
        &recipe.members,
        "runtime/text.c runtime/os_linux.c runtime/module_elf.c runtime/llvm/sections_elf.c "
        "runtime/llvm/image.c runtime/llvm/values.c runtime/llvm/name.c runtime/llvm/segments.c "
        "runtime/llvm/claim.c runtime/llvm/standby.c runtime/llvm/profile.c");
    list_add(&recipe.members, "runtime/libc_linux.c runtime/llvm/api.c");
    list_add(&recipe.members, "runtime/llvm/explicit.c");
    list_add(&recipe.members, "runtime/llvm/pages_elf.c");
    list_add(&recipe.members, "runtime/llvm/fences_elf.c");
    list_add(&recipe.flags, text_format("-DPROFCC_RAW_FORMAT=%d", facts->compiler.raw_format));
    list_add(&recipe.flags, text_format("-DPROFCC_PAGE_SIZE=%lu", facts->row->page_size));
    return recipe;
}

/* The symbols that pull in the archive's members. A weak reference to the API would not. */
static const char *wanted_parts(const struct facts *facts)
{
    return text_format("pcc_llvm_runtime%s%s",
                       facts->demand == DEMAND_EXPLICIT ? " pcc_llvm_explicit" : "",
                       facts->input_traits & INPUT_LLVM_API ? " pcc_llvm_api" : "");
}

static void link_elf_runtime(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    /* Objects compiled for remap may reach a link that was not told so. Isolating the pages costs
     * nothing, so it is left out only on request. */
    bool isolate = !job->continuous.value || plan->mechanism == MECHANISM_REMAP;
    enum linker lto_linker =
        isolate && optimises_at_link(facts) ? facts->workshop->linker(facts) : LINKER_UNKNOWN;
    struct recipe recipe = elf_recipe(facts);
    list_add(&plan->early_link_flags, "-Wl,--build-id");
    plan_link_runtime(facts, plan, facts->workshop->runtime(facts, &recipe),
                      text_format("%s%s%s", wanted_parts(facts), isolate ? " pcc_llvm_pages" : "",
                                  lto_linker == LINKER_MOLD ? " pcc_llvm_fences" : ""));
    if (lto_linker == LINKER_LLD && !job->own_script) {
        unsigned long page = facts->row->page_size;
        const char *script = text_format(lld_script, page, page, page, page);
        plan_add_linker_word(&plan->link_flags,
                             text_format("--script=%s", facts->workshop->file("llvm.ld", script)));
    }
}

static void plan_link(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    bool adds_stock_runtime = job->compiles ? facts->demand != DEMAND_INPUTS : has_llvm_flag(job);
    if (adds_stock_runtime && (job->partial_link || plan->runtime == RUNTIME_PROFCC))
        list_add(&plan->link_flags, "-noprofilelib");
    if (optimises_at_link(facts))
        plan_lto(facts, plan);
    if (job->partial_link)
        return;
    if (plan->runtime == RUNTIME_PROFCC)
        link_elf_runtime(facts, plan);
    else if (!adds_stock_runtime)
        list_add(&plan->link_flags, "-fprofile-instr-generate");
    if (job->arcs.choice == CHOICE_ON)
        plan->warning = "clang writes the .gcda files of --coverage only on a clean exit";
}

void plan_llvm(const struct facts *facts, struct plan *plan)
{
    const struct job *job = &facts->job;
    if (job->arcs.choice == CHOICE_ON && !has_llvm_flag(job)) {
        plan_refuse(plan, "clang's gcov-style coverage (--coverage) has no continuous mode",
                    "use -fprofile-instr-generate -fcoverage-mapping instead, or build with gcc");
        return;
    }
    if (job->compiles && job->uses_profile && !has_llvm_flag(job) &&
        facts->demand == DEMAND_EXPLICIT) {
        plan_refuse(plan, "clang cannot add coverage to a build that has -fprofile-use",
                    "add -fno-profile-continuous, or -fcs-profile-generate to train again");
        return;
    }
    choose_runtime(facts, plan);
    if (plan->mechanism != MECHANISM_NONE)
        choose_mechanism(facts, plan);
    const char *fault = plan->mechanism == MECHANISM_REMAP && plan->runtime == RUNTIME_PROFCC
                            ? isolation_fault(facts)
                            : NULL;
    if (fault)
        plan_refuse(plan, fault, "link with -fuse-ld=bfd or -fuse-ld=gold, or without LTO");
    if (plan->mechanism == MECHANISM_NONE)
        return;

    plan->percent_c = true;
    plan->relocation = plan->mechanism == MECHANISM_RELOCATE;
    if (job->compiles && facts->demand != DEMAND_INPUTS)
        plan_compile(facts, plan);
    if (job->links)
        plan_link(facts, plan);
}
