#include "driver/build.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/kept_programs.h"
#include "binary/proof.h"
#include "driver/command/inputs.h"
#include "driver/gcno_files.h"
#include "driver/plan/make.h"
#include "driver/rust_sources.h"
#include "driver/steps.h"
#include "driver/target/target.h"
#include "driver/toolchain/linker_wrapper.h"
#include "driver/toolchain/toolchain.h"

#include <errno.h>
#include <string.h>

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
    enum choice variable = step_read_variable();
    if (facts->rust_link) /* the crate may be exempt from the variable */
        variable = facts->rust_link->is_explicit ? CHOICE_ON : CHOICE_UNSAID;
    adapt_profile_use(facts, variable, command);
    facts->demand = plan_demand(&facts->job, variable);
    if (facts->demand != DEMAND_NONE && facts->job.links)
        facts->input_traits = inputs_scan(&facts->job, &facts->incompatible);
    if (facts->demand == DEMAND_NONE ||
        (facts->demand == DEMAND_INPUTS && !(facts->input_traits & INPUT_COUNTERS)))
        return (struct plan){.reason = "the command needs no continuous profile"};
    facts->target = target_learn(&facts->compiler);
    struct plan plan = plan_make(facts, command);
    step_report(facts, &plan);
    return plan;
}

/* Only a command that profcc has more to do after returns. */
static bool replace_process(struct list words, const struct plan *plan)
{
    if (plan->proving != PROVING_NONE || plan->writes_gcno || plan->lists_rust_sources)
        return process_replace_until_success(words);
    process_replace(words);
    return false;
}

static void run(const struct request *request, const char *compiler, const struct command *command,
                const struct plan *plan)
{
    struct list arguments = command_render(command);
    struct list words = step_command(request, compiler, arguments);
    if (replace_process(words, plan))
        return;
    if (errno == E2BIG) {
        /* These two say how to read a response file, so they count only outside of one. */
        struct list brief = {0};
        for (size_t i = 0; i < arguments.count; i++)
            if (text_matches_any(arguments.items[i], "--driver-mode=* --rsp-quoting=*"))
                list_add(&brief, arguments.items[i]);
        struct bytes content = text_bytes(quote_join(arguments, command->quoting));
        list_add(&brief, text_format("@%s", process_private_file(content)));
        if (replace_process(step_command(request, compiler, brief), plan))
            return;
    }
    fail("cannot run %s: %s", words.items[0], strerror(errno));
}

/* The code is exact without a proof, so an output that cannot be read or written is no error. */
static void write_proof(const char *output, const struct plan *plan)
{
    struct bytes file;
    if (file_status(output).kind != FILE_REGULAR || !file_map(output, &file))
        return;
    struct object object = object_read(file);
    struct bytes note = proof_find(&object);
    if (!note.size || proof_verdict(&object) != PROOF_MISSING)
        return;
    struct bytes proof = proof_make(&object, note, plan->proving == PROVING_DECLINED);
    size_t offset = (size_t)(note.data - file.data);
    file_unmap(file);
    file_write_at(output, offset, proof);
}

static void run_and_complete(const struct request *request, const struct facts *facts,
                             const struct command *command, const struct plan *plan)
{
    const char *output = facts->job.output ? facts->job.output : "a.out";
    struct gcno_files notes = {0};
    if (plan->writes_gcno)
        notes = gcno_files_expect(&facts->job, command);
    /* Or after a change to a comment, ccache would give an object with the old text's digest. */
    if (plan->writes_mapping && request->launcher && !process_variable("CCACHE_NOCOMMENTS"))
        process_set_variable("CCACHE_COMMENTS", "1");
    run(request, facts->compiler.path, command, plan);
    gcno_files_complete(notes, facts, command);
    if (plan->proving != PROVING_NONE)
        write_proof(output, plan);
    if (plan->lists_rust_sources)
        rust_sources_append(&facts->job, output);
    if (plan->lists_rust_sources && process_variable(KEEPING_VARIABLE))
        kept_program_add(process_variable(KEEPING_VARIABLE), output);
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
    const char *compiler = step_find_compiler(request);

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
                          .rust_link = request->rust_link,
                          .own_path = request->own_path,
                          .remote = may_compile_remotely(request, compiler),
                          .link_is_unknown = request->action == ACTION_LINK_FLAGS,
                          .toolchain = &real_toolchain};
    facts.compiler = (struct compiler){
        .path = compiler, .syntax = syntax, .target_flags = facts.job.target_flags};
    consume_own_flags(&facts.job, &command);
    struct plan plan = plan_command(&facts, &command);

    if (request->action == ACTION_RUN && plan.repairs_inputs)
        link_repaired(compiler, command_render(&command));
    if (request->action == ACTION_RUN) {
        run_and_complete(request, &facts, &command, &plan);
        return;
    }
    struct list link_flags = plan.early_link_flags;
    list_extend(&link_flags, plan.link_flags);
    step_show(request, &facts, &plan,
              request->action == ACTION_DRY_RUN
                  ? step_command(request, compiler, command_render(&command))
                  : link_flags);
}
