#include "driver/build_rust.h"

#include "base/path.h"
#include "base/process.h"
#include "binary/kept_programs.h"
#include "driver/plan/rustc.h"
#include "driver/rust_sources.h"
#include "driver/steps.h"
#include "driver/target/rustc.h"
#include "driver/toolchain/toolchain.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct plan plan_command(struct facts *facts, const struct rust_job *job)
{
    struct plan untouched = {.reason = "the command needs no continuous profile"};
    facts->demand = rust_demand(job, step_read_variable());
    if (facts->demand == DEMAND_NONE)
        return untouched;
    const char *path = facts->compiler.path;
    facts->compiler = probe_rustc(path, job->toolchain, job->target);
    if (!facts->compiler.known && facts->demand == DEMAND_INPUTS)
        return untouched;
    if (!facts->compiler.known)
        fail("'%s -vV' does not give the versions of rustc and its LLVM", path);
    facts->target = target_learn(&facts->compiler);
    struct plan plan = rust_plan(facts, job);
    if (facts->demand != DEMAND_INPUTS)
        step_report(facts, &plan);
    return plan;
}

/* A later option wins, but none may follow "--". */
static struct list add_flags(struct list given, const struct plan *plan)
{
    size_t end = 0;
    while (end < given.count && !text_equal(given.items[end], "--"))
        end++;
    struct list arguments = {0};
    list_extend(&arguments, (struct list){given.items, end});
    list_extend(&arguments, plan->compile_flags);
    list_extend(&arguments, plan->link_flags);
    list_extend(&arguments, (struct list){given.items + end, given.count - end});
    return arguments;
}

static _Noreturn void run(struct list command, const struct rust_job *job)
{
    if (job->compiles || job->links)
        rust_sources_announce(job->input);
    if (!job->compiles || !job->dependency_file || !process_variable("CARGO_CRATE_NAME")) {
        process_replace(command);
    } else if (process_replace_until_success(command)) {
        rust_sources_list(job->dependency_file);
        rust_sources_mark(job->dependency_file);
        exit(0);
    }
    fail("cannot run %s: %s", command.items[0], strerror(errno));
}

void build_rust(const struct request *request)
{
    if (request->action == ACTION_LINK_FLAGS)
        fail("--print-link-flags is for a C compiler; link a static library of Rust with profcc");
    const char *compiler = step_find_compiler(request);
    struct rust_job job = {0};
    struct list words = rust_expand(request->arguments);
    if (request->profile_folder ? list_contains(words, "--test")
                                : !text_equal(path_program_name(compiler), "clippy-driver"))
        job = rust_classify(words);
    if (request->profile_folder)
        process_set_variable(KEEPING_VARIABLE, request->profile_folder);
    struct facts facts = {.job = {.compiles = job.compiles, .links = job.links},
                          .compiler.path = compiler,
                          .own_path = request->own_path,
                          .toolchain = &real_toolchain};
    struct plan plan = plan_command(&facts, &job);
    struct list command = step_command(request, compiler, add_flags(request->arguments, &plan));
    if (request->action == ACTION_RUN)
        run(command, &job);
    step_show(request, &facts, &plan, command);
}
