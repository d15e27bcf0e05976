#include "driver/explain.h"

#include "base/json.h"
#include "base/path.h"
#include "driver/plan/make.h"
#include "driver/plan/rustc.h"
#include "driver/target/rustc.h"

#include <stdio.h>
#include <string.h>

static const char *const tested_meanings[] = {
    [TESTED_NOT] = "profcc's tests do not cover it",
    [TESTED_LINKED] = "profcc's tests link programs but cannot run them",
    [TESTED_EMULATED] = "profcc's tests run and kill programs under qemu or Wine",
    [TESTED_RUN] = "profcc's tests run and kill programs",
};

/* Those that by default cannot add to eight bytes atomically. A real command asks its compiler. */
#define NARROW_PROCESSORS                                                                          \
    "arm-*eabi armeb-* armv4* armv5* thumbv6m* i486-* mips-* mipsel-* powerpc-* powerpcle-* "      \
    "ppc-* riscv32-* sparc-* m68k-* sh4* xtensa-* microblaze* or1k-* csky-* arc-* loongarch32-*"

struct explanation {
    enum family column;
    struct facts facts;
    struct plan compile, link;
};

static const char *name_runtime(const struct facts *facts, const struct runtime_recipe *recipe)
{
    (void)facts;
    return path_join("<cache>", recipe->archive);
}

static const char *name_file(const char *name, const char *content)
{
    (void)content;
    return path_join("<cache>", name);
}

static const char *name_bitcode(const struct facts *facts, const char *name, const char *source)
{
    (void)facts;
    return name_file(name, source);
}

static struct linker assume_linker(const struct facts *facts)
{
    (void)facts;
    return (struct linker){LINKER_BFD, "<ld>"};
}

static struct plan plan_example(struct facts *facts, const char *example)
{
    const char *error;
    struct command command = command_expand(text_split(example, ' '), QUOTING_GNU, &error);
    facts->job = classify(&command, facts->compiler.syntax);
    struct plan plan = plan_make(facts, &command);
    plan.command = NULL;
    list_extend(&plan.early_link_flags, plan.link_flags);
    plan.link_flags = plan.early_link_flags;
    return plan;
}

static struct explanation explanation_for(const struct table *table, struct triple triple,
                                          struct compiler compiler, enum family column)
{
    static const struct toolchain names_only = {.runtime = name_runtime,
                                                .file = name_file,
                                                .linker = assume_linker,
                                                .bitcode = name_bitcode};
    struct explanation explanation = {.column = column,
                                      .facts = {.demand = DEMAND_EXPLICIT,
                                                .compiler = compiler,
                                                .target.triple = triple,
                                                .own_path = "<profcc>",
                                                .toolchain = &names_only}};
    explanation.facts.target.row = triple_find_row(table, &triple, column);
    explanation.facts.compiler.wide_atomics = !text_matches_any(triple.normal, NARROW_PROCESSORS);
    if (column == FAMILY_RUSTC) {
        explanation.compile = explanation.link =
            rust_plan(&explanation.facts, &(struct rust_job){.compiles = true, .links = true});
        return explanation;
    }
    const char *flag = column == FAMILY_CLANG_GCOV ? "--coverage " : "";
    explanation.compile = plan_example(&explanation.facts, text_format("%s-c main.c", flag));
    explanation.link = plan_example(&explanation.facts, text_format("%smain.o", flag));
    return explanation;
}

static enum tested tested_of(const struct explanation *explanation)
{
    const struct support *support = &explanation->facts.target.row->support[explanation->column];
    return explanation->compile.runtime == support->runtime ? support->tested : TESTED_NOT;
}

static void print_json(const struct explanation *explanation)
{
    const struct facts *facts = &explanation->facts;
    const struct plan *plan = &explanation->compile;
    cJSON *document = json_document();
    json_add_text(document, "triple", facts->target.triple.normal);
    json_add_text(document, "object_format", format_names[facts->target.row->format]);
    json_add_text(document, "compiler", family_names[facts->compiler.family]);
    json_add_text(document, "compiler_version", facts->compiler.version);
    cJSON_AddBoolToObject(document, "supported", plan->mechanism != MECHANISM_NONE);
    json_add_text(document, "mechanism", mechanism_names[plan->mechanism]);
    cJSON_AddBoolToObject(document, "append_percent_c", plan->percent_c);
    cJSON_AddBoolToObject(document, "counter_relocation", plan->relocation);
    json_add_text(document, "runtime", runtime_names[plan->runtime]);
    json_add_text(document, "threads", threading_names[plan->threads]);
    json_add_text(document, "threads_reason", plan->threads_reason);
    json_add_text(document, "tested", tested_names[tested_of(explanation)]);
    json_add_text(document, "reason", plan->reason);
    json_add_list(document, "compile_flags", plan->compile_flags);
    json_add_list(document, "thread_flags", plan->thread_flags);
    json_add_list(document, "link_flags", explanation->link.link_flags);
    json_add_text(document, "row", facts->target.row->name);
    json_add_text(document, "row_source",
                  text_format("%s:%zu", facts->target.row->file, facts->target.row->line));
    json_print(document);
}

static void print_threads(const struct plan *plan)
{
    printf("  threads    %s: %s\n", threading_names[plan->threads], plan->threads_reason);
    if (plan->threads == THREADS_SEPARATE && plan->relocation)
        puts("             they count atomically with distcc, icecc, sccache, -ffreestanding,\n"
             "             -femulated-tls, device code, context-sensitive PGO, LTO before clang "
             "19,\n"
             "             or -fPIC on i386 and s390x");
}

static void print_text(const struct explanation *explanation)
{
    const struct compiler *compiler = &explanation->facts.compiler;
    const struct row *row = explanation->facts.target.row;
    const struct plan *plan = &explanation->compile;
    bool supported = plan->mechanism != MECHANISM_NONE;
    printf("\n%s%s%s: %s\n", family_names[compiler->family],
           explanation->column == FAMILY_CLANG_GCOV ? " --coverage" : "",
           compiler->version ? text_format(" %s (%s)", compiler->version, compiler->path) : "",
           supported ? "supported" : "not supported");
    printf("  why        %s\n", plan->reason);
    if (supported) {
        printf("  mechanism  %s\n", mechanism_names[plan->mechanism]);
        printf("  runtime    %s\n", runtime_names[plan->runtime]);
        print_threads(plan);
        if (plan->runtime == RUNTIME_TOOLCHAIN)
            puts("  beware     an LLVM_PROFILE_FILE without %c leaves an empty file after a kill");
        printf("  compile    %s\n", list_join(plan->compile_flags, " "));
        if (plan->thread_flags.count)
            printf("             %s\n", list_join(plan->thread_flags, " "));
        printf("  link       %s\n", list_join(explanation->link.link_flags, " "));
        printf("  tested     %s: %s\n", tested_names[tested_of(explanation)],
               tested_meanings[tested_of(explanation)]);
    } else {
        printf("  instead    %s\n", plan->way_out);
    }
    printf("  table row  %s (%s:%zu)\n", row->name, row->file, row->line);
}

/* The compiler is asked if it was named, or is needed for its target. */
static struct compiler identify(const struct request *request, bool needs_target)
{
    if (request->compiler && is_rust_name(request->compiler)) {
        const char *path = request_find_compiler(request);
        struct compiler rustc = path ? probe_rustc(path, NULL, NULL) : (struct compiler){0};
        return rustc.known ? rustc : (struct compiler){.known = true, .family = FAMILY_RUSTC};
    }
    const char *name = request->compiler ? path_program_name(request->compiler) : "clang";
    struct compiler assumed = {
        .known = true,
        .family = strstr(name, "clang") || text_equal(name, "cl") ? FAMILY_CLANG : FAMILY_GCC,
        .syntax = classify_syntax(name, (struct list){0}),
    };
    struct compiler asked = {.syntax = assumed.syntax};
    asked.path = request->compiler || needs_target ? request_find_compiler(request) : NULL;
    if (!asked.path || probe_compiler(&asked) || !asked.known)
        return assumed;
    assumed.triple = asked.triple;
    return request->compiler ? asked : assumed;
}

void explain(const struct request *request)
{
    if (request->arguments.count > 1)
        fail("--explain takes one triple, but '%s' follows it", request->arguments.items[1]);
    const struct table *table = table_load();
    const char *text = request->arguments.count ? request->arguments.items[0] : NULL;
    struct compiler compiler = identify(request, !text);
    if (!text)
        text = compiler.triple ? compiler.triple : PROFCC_HOST_TRIPLE;
    struct triple triple;
    if (!triple_parse(table, text_starts(text, "--target=") ? strchr(text, '=') + 1 : text,
                      &triple))
        fail("'%.*s' is not a target triple; one looks like x86_64-linux-gnu or arm64-apple-macos",
             TRIPLE_MAX_LENGTH, text);

    struct explanation explanation = explanation_for(table, triple, compiler, compiler.family);
    if (request->json) {
        print_json(&explanation);
        return;
    }
    printf("%s (%s)\n", triple.normal, format_names[explanation.facts.target.row->format]);
    for (enum family column = 0; column < FAMILY_COUNT; column++) {
        struct compiler other = {.known = true,
                                 .family = column == FAMILY_CLANG_GCOV ? FAMILY_CLANG : column};
        explanation = explanation_for(table, triple,
                                      other.family == compiler.family ? compiler : other, column);
        print_text(&explanation);
    }
}

static void add_row_json(cJSON *item, const struct row *row)
{
    json_add_text(item, "name", row->name);
    json_add_text(item, "source", text_format("%s:%zu", row->file, row->line));
    cJSON *match = cJSON_AddObjectToObject(item, "match");
    for (int part = 0; part < PART_COUNT; part++)
        if (row->match[part].count)
            json_add_list(match, part_names[part], row->match[part]);
    json_add_text(item, "object_format", format_names[row->format]);
    for (int family = 0; family < FAMILY_COUNT; family++) {
        const struct support *support = &row->support[family];
        if (!support->reason)
            continue;
        cJSON *entry = cJSON_AddObjectToObject(item, family_names[family]);
        cJSON_AddBoolToObject(entry, "supported", support->mechanism != MECHANISM_NONE);
        json_add_text(entry, "mechanism", mechanism_names[support->mechanism]);
        json_add_text(entry, "runtime", runtime_names[support->runtime]);
        json_add_text(entry, "threads", threading_names[support->threads]);
        json_add_text(entry, "tested", tested_names[support->tested]);
        json_add_text(entry, "reason", support->reason);
    }
}

static const char *summarise(const struct support *support)
{
    if (!support->reason)
        return "(later rows)";
    if (support->mechanism == MECHANISM_NONE)
        return "-";
    return text_format("%s, %s, %s%s", mechanism_names[support->mechanism],
                       runtime_names[support->runtime], tested_names[support->tested],
                       support->threads ? text_format(", %s", threading_names[support->threads])
                                        : "");
}

void list_targets(const struct request *request)
{
    if (request->arguments.count)
        fail("--list-targets takes no argument, but '%s' follows it", request->arguments.items[0]);
    const struct table *table = table_load();
    if (request->json) {
        cJSON *document = json_document();
        cJSON *rows = cJSON_AddArrayToObject(document, "targets");
        for (size_t i = 0; i < table->row_count; i++)
            add_row_json(json_add_item(rows), &table->rows[i]);
        json_print(document);
        return;
    }
    printf("%-20s %-8s %-38s %-27s %-27s %s\n", "ROW", "FORMAT", "CLANG", "GCC", "CLANG --coverage",
           "RUSTC");
    for (size_t i = 0; i < table->row_count; i++) {
        const struct row *row = &table->rows[i];
        printf("%-20s %-8s %-38s %-27s %-27s %s\n", row->name, format_names[row->format],
               summarise(&row->support[FAMILY_CLANG]), summarise(&row->support[FAMILY_GCC]),
               summarise(&row->support[FAMILY_CLANG_GCOV]), summarise(&row->support[FAMILY_RUSTC]));
    }
    puts("\nEach entry gives mechanism, runtime and testing; '-' is unsupported.\n"
         "With per-thread, clang's code has a bias for each thread.\n"
         "'profcc --explain TRIPLE' gives the flags, the reason, and how threads count.");
}
