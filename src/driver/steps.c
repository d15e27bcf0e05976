#include "driver/steps.h"

#include "base/json.h"
#include "base/message.h"
#include "base/process.h"
#include "base/quote.h"

#include <stdio.h>
#include <stdlib.h>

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

const char *step_find_compiler(const struct request *request)
{
    const char *path = request_find_compiler(request);
    if (path) {
        count_depth(path);
        return path;
    }
    if (request->compiler)
        fail("cannot find the compiler '%s', which %s names", request->compiler,
             request->compiler_source);
    fail("found neither %s on PATH; install one, as by 'apt install clang', or name a compiler "
         "first or in %s",
         request->cxx ? "clang++ nor c++" : "clang nor cc",
         request->cxx ? "PROFCC_CXX" : "PROFCC_CC");
}

enum choice step_read_variable(void)
{
    const char *value = process_variable("PROFCC_CONTINUOUS");
    if (!value)
        return CHOICE_UNSAID;
    if (!text_matches_any(value, "0 1"))
        fail("PROFCC_CONTINUOUS is '%s'; allowed: 0, 1", value);
    return *value == '1' ? CHOICE_ON : CHOICE_OFF;
}

void step_report(const struct facts *facts, const struct plan *plan)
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

void step_show(const struct request *request, const struct facts *facts, const struct plan *plan,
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

struct list step_command(const struct request *request, const char *compiler, struct list arguments)
{
    struct list words = {0};
    if (request->launcher)
        list_add(&words, request->launcher);
    list_add(&words, compiler);
    list_extend(&words, arguments);
    return words;
}
