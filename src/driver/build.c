#include "driver/build.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "driver/command/inputs.h"
#include "driver/plan/make.h"
#include "driver/target/target.h"
#include "driver/toolchain/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WRAPPER_DEPTH = 8
};

/* Another wrapper on PATH may take profcc for the real compiler, just as profcc takes it. */
static void count_depth(const char *compiler)
{
    const char *marker = process_variable("PROFCC_DEPTH");
    long depth = marker ? strtol(marker, NULL, 10) : 0;
    if (depth >= MAX_WRAPPER_DEPTH)
        fail("profcc and %s keep calling each other; give the real compiler's full path, as in "
             "'profcc /usr/bin/clang'",
             compiler);
    process_set_variable("PROFCC_DEPTH", text_format("%ld", depth + 1));
}

static const char *find_compiler(const struct request *request)
{
    const char *path = request_find_compiler(request);
    if (path)
        return path;
    if (request->compiler)
        fail("cannot find the compiler '%s', which %s names", request->compiler,
             request->compiler_source);
    fail("found neither %s on PATH; install one, or name a compiler first or in %s",
         request->cxx ? "clang++ nor c++" : "clang nor cc",
         request->cxx ? "PROFCC_CXX" : "PROFCC_CC");
}

static enum choice read_variable(void)
{
    const char *value = process_variable("PROFCC_CONTINUOUS");
    if (!value)
        return CHOICE_UNSAID;
    if (!text_matches_any(value, "0 1"))
        fail("PROFCC_CONTINUOUS is '%s'; allowed: 0, 1", value);
    return *value == '1' ? CHOICE_ON : CHOICE_OFF;
}

static void consume_own_flags(const struct job *job, struct command *command)
{
    for (size_t i = 0; i < job->own_flags.count; i++) {
        const struct span *flag = &job->own_flags.items[i];
        if (flag->value && !text_matches_any(flag->value, "relocate remap"))
            fail("unknown mechanism in '%s'; allowed: relocate, remap",
                 command->words[flag->start].text);
        command_replace(command, flag->start, NULL);
    }
}

static void report_outcome(const struct facts *facts, const struct plan *plan)
{
    if (plan->warning)
        warn("%s", plan->warning);
    if (plan->mechanism != MECHANISM_NONE)
        return;
    if (facts->demand == DEMAND_EXPLICIT || plan->stops)
        fail("no continuous profile for %s: %s; %s", facts->target.triple.normal, plan->reason,
             plan->way_out);
    if (facts->job.links)
        warn("counts will not survive a kill on %s: %s; %s", facts->target.triple.normal,
             plan->reason, plan->way_out);
}

/* A build that uses a profile has to allow for the way in which it was made. */
static void adapt_profile_use(struct facts *facts, enum choice variable, struct command *command)
{
    const struct job *job = &facts->job;
    enum choice choice = job->continuous.choice ? job->continuous.choice : variable;
    if (!job->uses_profile || !job->compiles || job->malformed || choice == CHOICE_OFF ||
        probe_compiler(&facts->compiler) != NULL)
        return;
    if (facts->compiler.known) {
        facts->target = target_learn(&facts->compiler);
        command_insert(command, job->options_end, plan_profile_use(facts));
    }
}

static struct plan plan_command(struct facts *facts, struct command *command)
{
    enum choice variable = read_variable();
    adapt_profile_use(facts, variable, command);
    facts->demand = plan_demand(&facts->job, variable);
    if (facts->demand != DEMAND_NONE && facts->job.links)
        facts->input_traits = inputs_scan(&facts->job);
    if (facts->demand == DEMAND_NONE ||
        (facts->demand == DEMAND_INPUTS && !(facts->input_traits & INPUT_COUNTERS)))
        return (struct plan){.reason = "the command needs no continuous profile"};
    facts->target = target_learn(&facts->compiler);
    struct plan plan = plan_make(facts, command);
    report_outcome(facts, &plan);
    return plan;
}

static void show(const struct request *request, const struct facts *facts, const struct plan *plan,
                 struct list words)
{
    if (!request->json) {
        puts(quote_for_shell(words));
        return;
    }
    cJSON *document = json_document();
    json_add_list(document, request->action == ACTION_DRY_RUN ? "command" : "flags", words);
    cJSON_AddBoolToObject(document, "compiles", facts->job.compiles);
    cJSON_AddBoolToObject(document, "links", facts->job.links);
    cJSON_AddBoolToObject(document, "continuous", plan->mechanism != MECHANISM_NONE);
    json_add_text(document, "triple", facts->target.triple.normal);
    json_add_text(document, "mechanism", mechanism_names[plan->mechanism]);
    json_add_text(document, "runtime", runtime_names[plan->runtime]);
    json_add_text(document, "threads", threading_names[plan->threads]);
    json_add_text(document, "threads_reason", plan->threads_reason);
    json_add_text(document, "reason", plan->reason);
    json_print(document);
}

static struct list whole_command(const struct request *request, const char *compiler,
                                 struct list arguments)
{
    struct list words = {0};
    if (request->launcher)
        list_add(&words, request->launcher);
    list_add(&words, compiler);
    list_extend(&words, arguments);
    return words;
}

static _Noreturn void run(const struct request *request, const char *compiler,
                          const struct command *command)
{
    struct list arguments = command_render(command);
    struct list words = whole_command(request, compiler, arguments);
    process_replace(words);
    if (errno == E2BIG) {
        /* These two say how to read a response file, so they count only outside of one. */
        struct list brief = {0};
        for (size_t i = 0; i < arguments.count; i++)
            if (text_matches_any(arguments.items[i], "--driver-mode=* --rsp-quoting=*"))
                list_add(&brief, arguments.items[i]);
        struct bytes content = text_bytes(quote_join(arguments, command->quoting));
        list_add(&brief, text_format("@%s", process_private_file(content)));
        process_replace(whole_command(request, compiler, brief));
    }
    fail("cannot run %s: %s", words.items[0], strerror(errno));
}

static bool may_compile_remotely(const struct request *request, const char *compiler)
{
    const char *prefix = process_variable("CCACHE_PREFIX");
    const char *programs[] = {request->launcher ? request->launcher : "", prefix ? prefix : "",
                              file_real_path(compiler)};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (text_matches_any(path_program_name(programs[i]), "distcc icecc sccache"))
            return true;
    return false;
}

void build(const struct request *request)
{
    const char *compiler = find_compiler(request);
    count_depth(compiler);

    struct list arguments = request->arguments;
    if (request->action == ACTION_LINK_FLAGS) {
        arguments = (struct list){0};
        list_add_words(&arguments, "-fprofile-continuous program.o");
        list_extend(&arguments, request->arguments);
    }
    enum syntax syntax = classify_syntax(compiler, arguments);
    const char *error;
    struct command command = command_expand(arguments, classify_quoting(syntax, arguments), &error);
    if (error)
        fail("%s", error);

    struct facts facts = {.job = classify(&command, syntax),
                          .own_path = request->own_path,
                          .remote = may_compile_remotely(request, compiler),
                          .link_is_unknown = request->action == ACTION_LINK_FLAGS,
                          .toolchain = &real_toolchain};
    facts.compiler = (struct compiler){
        .path = compiler, .syntax = syntax, .target_flags = facts.job.target_flags};
    consume_own_flags(&facts.job, &command);
    struct plan plan = plan_command(&facts, &command);

    if (request->action == ACTION_RUN)
        run(request, compiler, &command);
    struct list link_flags = plan.early_link_flags;
    list_extend(&link_flags, plan.link_flags);
    show(request, &facts, &plan,
         request->action == ACTION_DRY_RUN
             ? whole_command(request, compiler, command_render(&command))
             : link_flags);
}
